//! The options of every command that reads a dataset.

use std::path::Path;

use gknn_trainer::Result;
use gknn_trainer::data::{Dataset, ReadOptions};

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Data options")]
pub struct DataOptions {
    /// The column, property or graph attribute that holds the class
    #[arg(long, value_name = "NAME")]
    pub target: Option<String>,
    /// The CSV column that holds the SMILES
    #[arg(long, value_name = "NAME")]
    smiles: Option<String>,
    /// The column, property or graph attribute that identifies a record
    #[arg(long, value_name = "NAME")]
    id: Option<String>,
    /// The node property that holds the label, or `none`
    #[arg(long, value_name = "NAME")]
    node_label: Option<String>,
    /// The numeric node properties to learn from, or `all` or `none` [default: all, if the nodes
    /// have no labels]
    #[arg(long, value_name = "NAME,NAME", value_delimiter = ',')]
    node_attributes: Vec<String>,
    /// Report unreadable records and leave them out, instead of stopping at the first
    #[arg(long)]
    skip_invalid: bool,
}

impl DataOptions {
    pub fn read_options(&self) -> ReadOptions {
        let mut options = ReadOptions::default()
            .node_attributes(&self.node_attributes)
            .skip_invalid(self.skip_invalid);
        if let Some(name) = &self.target {
            options = options.target(name);
        }
        if let Some(name) = &self.smiles {
            options = options.smiles(name);
        }
        if let Some(name) = &self.id {
            options = options.id(name);
        }
        if let Some(name) = &self.node_label {
            options = options.node_label(name);
        }
        options
    }
}

/// Reads the graphs to learn from, and says where their classes came from, which may be a guess.
pub fn read_classified(path: &Path, options: &ReadOptions) -> Result<Dataset> {
    let data = Dataset::read(path, options, &mut crate::warn)?;
    let summary = data.summary();
    let source = summary.target.map(|name| format!(", from {name:?}"));
    crate::note(format_args!(
        "graphs: {}; classes: {}{}",
        summary.graphs,
        summary.classes.len(),
        source.unwrap_or_default()
    ));
    Ok(data)
}
