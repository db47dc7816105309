//! The part on flash and RAM.

use super::Share;
use crate::data::DataSummary;
use crate::explain::{Explanation, ModelSummary};

pub struct Device {
    pub summary: ModelSummary,
    /// Each part of the file that is there: its title, its bytes and its share.
    pub parts: Vec<(&'static str, usize, Share)>,
    pub data: DataSummary,
    /// The scratch for the most nodes and edges in this data.
    pub data_scratch_bytes: usize,
}

impl Device {
    pub fn new(explanation: &Explanation<'_>) -> Self {
        let (summary, data) = (explanation.summary.clone(), explanation.data.summary());
        let scratch = explanation
            .model
            .core()
            .scratch_bytes(data.max_nodes, data.max_edges);
        let parts = summary.section_bytes.iter().filter(|part| part.bytes > 0);
        Self {
            parts: parts
                .map(|part| {
                    (
                        part.title,
                        part.bytes,
                        Share::of(part.bytes as f64, summary.model_bytes as f64),
                    )
                })
                .collect(),
            data,
            data_scratch_bytes: scratch,
            summary,
        }
    }
}
