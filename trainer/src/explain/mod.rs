//! What a model holds, what it says of graphs, and why.

mod summary;
mod table;
mod unknown;

pub use summary::{ModelSummary, is_model_file};
pub use table::Table;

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
