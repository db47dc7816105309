//! What a model holds, what it says of graphs, and why.
//!
//! ```
//! use gknn_trainer::data::synth::Motif;
//! use gknn_trainer::explain::Explanation;
//! use gknn_trainer::train::{Preset, Quiet, TrainOptions, train};
//!
//! let data = Motif::Wheel.dataset(20, 1);
//! let options = TrainOptions::default().preset(Preset::Paper).epochs(2);
//! let model = train(&data, &data, &options, &mut Quiet)?.model;
//!
//! let warn = &mut |warning: &str| eprintln!("{warning}");
//! let page = Explanation::new(&model, &data, warn)?.graph("3", warn)?.page()?;
//! assert!(page.html().contains("<svg"));
//! # Ok::<(), gknn_trainer::Error>(())
//! ```

mod chart;
mod color;
mod drawing;
mod explanation;
mod json;
mod layout;
mod page;
mod ranking;
mod reasons;
mod responses;
mod summary;
mod table;
mod unknown;
mod walk;

pub use explanation::Explanation;
pub use page::Page;
pub use summary::{ModelSummary, is_model_file};
pub use table::Table;
pub(crate) use unknown::UnknownLabels;

use crate::Result;
use crate::data::Dataset;
use crate::train::Trained;

/// The page of `gknn train --report`: that of an [`Explanation`] on `data`, with the loss curves
/// and the masks' evolution.
///
/// # Errors
/// If the data lacks the labels or attributes that the model reads.
pub fn training_report(trained: &Trained, data: &Dataset) -> Result<String> {
    // Training has already warned of whatever is odd in its data.
    let explanation = Explanation::new(&trained.model, data, &mut |_| {})?;
    Ok(Page::new(&explanation, Some(&trained.history))?.html())
}

fn render(template: &impl askama::Template) -> String {
    template
        .render()
        .expect("the templates format only numbers and text")
}

/// A count with its noun and with its thousands set off: `1 mask`, `4,110 graphs`.
fn counted(count: usize, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        grouped(count),
        if count == 1 { "" } else { "s" }
    )
}

fn grouped(count: usize) -> String {
    match count / 1000 {
        0 => count.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), count % 1000),
    }
}

/// The first few of users' names, quoted and with control characters escaped, for a terminal.
fn listed<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    let mut names = names.into_iter();
    let mut shown: Vec<String> = names
        .by_ref()
        .take(12)
        .map(|name| format!("{name:?}"))
        .collect();
    shown.extend(names.next().map(|_| "...".to_owned()));
    shown.join(", ")
}
