//! Compares a board's answers with the host's.

use std::fmt;

use gknn_core::link::{self, Fault, FaultKind, Refusal, Reply, Request};
use serde::Serialize;

use super::Board;
use crate::data::{Dataset, Graph};
use crate::model::{Model, Outcome};
use crate::{Error, Result};

/// How many mismatches are described one by one.
const MISMATCHES_SHOWN: usize = 5;

/// How a board's answers compare with the host's.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Verification {
    /// The number of graphs, counting those skipped.
    pub graphs: usize,
    /// The graphs whose class, scores or confidence differ in any bit.
    pub mismatches: usize,
    /// The graphs that the board refused as over its capacity.
    pub skipped: usize,
    /// How often a graph was sent again because no reply had come.
    pub resent: usize,
    /// What classifying cost, on a board whose timer counts instructions.
    #[serde(flatten)]
    pub costs: Option<Costs>,
}

/// What classifying cost on an emulated board.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Costs {
    /// The instructions of one classification, without transport or loading.
    pub mean_instructions: u64,
    /// The firmware's flash, without the model.
    pub code_bytes: u32,
    /// The statics, the scratch and the deepest stack.
    pub ram_bytes: u32,
    /// The deepest stack.
    pub stack_bytes: u32,
}

impl Board {
    /// Has the board classify every graph, and compares its answers with `model`'s on the host.
    ///
    /// With `ticks_per_instruction`, the rate of an emulated board's timer, the result has costs.
    /// `warn` hears of the first mismatches and of skipped graphs.
    ///
    /// # Errors
    /// If the data does not suit the model, or the board has no usable model or stops answering.
    pub fn verify(
        &mut self,
        model: &Model,
        data: &Dataset,
        ticks_per_instruction: Option<f64>,
        warn: &mut dyn FnMut(&str),
    ) -> Result<Verification> {
        let (expected, translation) = (model.classify(data)?, model.translation(data)?);
        let status = self.status()?;
        if status
            .model
            .map_err(|fault| self.error(describe(fault, model)))?
            != link::model_id(model.bytes())
        {
            warn(
                "the board holds another model; flash this one, as `gknn export --format hex` writes it",
            );
        }
        let mut result = Verification {
            graphs: expected.len(),
            ..Verification::default()
        };
        let (mut instructions, resent_before) = (0, self.resent);
        for (record, expected) in data.records().iter().zip(&expected) {
            let difference = match self.classify(&translation.graph(record.graph()))? {
                Reply::Prediction {
                    class,
                    confidence,
                    ticks,
                    scores,
                } => {
                    instructions +=
                        (f64::from(ticks) / ticks_per_instruction.unwrap_or(1.0)).round() as u64;
                    difference(
                        expected,
                        class as usize,
                        f32::from_bits(confidence),
                        &scores,
                    )
                }
                Reply::Refused(Refusal::OverCapacity) => {
                    result.skipped += 1;
                    None
                }
                Reply::Refused(Refusal::NoModel) => Some("the board has lost its model".to_owned()),
                _ => Some("the board refused it".to_owned()),
            };
            if let Some(difference) = difference {
                result.mismatches += 1;
                if result.mismatches <= MISMATCHES_SHOWN {
                    warn(&format!("graph {}: {difference}", record.id()));
                }
            }
        }
        result.resent = self.resent - resent_before;
        if result.skipped > 0 {
            warn(&format!(
                "skipped {} of {} graphs, which are over the firmware's {} nodes or {} edges; build it with a higher GKNN_NODES or GKNN_EDGES",
                result.skipped, result.graphs, status.nodes, status.edges
            ));
        }
        if ticks_per_instruction.is_some() {
            let status = self.status()?;
            let classified = (result.graphs - result.skipped).max(1) as u64;
            result.costs = Some(Costs {
                mean_instructions: (instructions + classified / 2) / classified,
                code_bytes: status.code_bytes,
                ram_bytes: status.static_bytes.saturating_add(status.stack_bytes),
                stack_bytes: status.stack_bytes,
            });
        }
        Ok(result)
    }

    fn classify(&mut self, graph: &Graph) -> Result<Reply<Vec<i32>>> {
        let labels: Vec<u16> = graph.labels.iter().map(|label| label.0).collect();
        self.ask(&Request::Classify {
            labels: &labels,
            edges: &graph.edges,
            edge_labels: &[],
            attributes: &graph.attributes,
        })
    }
}

fn difference(host: &Outcome, class: usize, confidence: f32, scores: &[i32]) -> Option<String> {
    let same = class == host.class
        && scores == host.scores
        && confidence.to_bits() == host.confidence().to_bits();
    (!same).then(|| {
        format!(
            "the board gave class {class}, confidence {confidence} and scores {scores:?}; the host gave {}, {} and {:?}",
            host.class,
            host.confidence(),
            host.scores
        )
    })
}

fn describe(
    Fault {
        kind,
        model: found,
        firmware,
    }: Fault,
    model: &Model,
) -> String {
    let way_out = match kind {
        FaultKind::Erased | FaultKind::Damaged => {
            "flash it, as `gknn export --format hex` writes it".to_owned()
        }
        FaultKind::TooNew => format!(
            "it has format version {found} and the firmware reads up to {firmware}, so rebuild the firmware"
        ),
        FaultKind::MissingFeature => format!(
            "build the firmware with the features {}",
            model.features().join(",")
        ),
        FaultKind::WrongFingerprint => format!(
            "it has {found:#010X} and the firmware expects {firmware:#010X}, so retrain with --labels-from or rebuild the firmware"
        ),
        FaultKind::TooLittleRam => format!(
            "it takes {found} bytes and {firmware} are free, so lower GKNN_NODES and GKNN_EDGES or choose a smaller model"
        ),
    };
    format!("the board's model {}; {way_out}", kind.text())
}

impl Verification {
    /// Passes if some graph was compared, and none differed.
    ///
    /// # Errors
    /// Otherwise.
    pub fn check(&self) -> Result<()> {
        if self.mismatches > 0 {
            Err(Error::input(format_args!(
                "the board differs from the host on {} of {} graphs",
                self.mismatches, self.graphs
            )))
        } else if self.skipped == self.graphs {
            Err(Error::input(
                "no graph fits the board, so nothing was compared",
            ))
        } else {
            Ok(())
        }
    }
}

impl fmt::Display for Verification {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "graphs      {}", self.graphs)?;
        writeln!(f, "mismatches  {}", self.mismatches)?;
        writeln!(f, "skipped     {}", self.skipped)?;
        writeln!(f, "resent      {}", self.resent)
    }
}
