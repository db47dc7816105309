//! Published folds, in the two JSON layouts that graph benchmarks use.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::split::{self, Split};
use crate::data::Dataset;
use crate::{Error, Result};

#[derive(Deserialize)]
#[serde(untagged)]
enum Layout {
    /// That of the GKNN paper: training, validation and test.
    Lists([Vec<usize>; 3]),
    /// That of Errica et al. (2020).
    Named {
        test: Vec<usize>,
        model_selection: [Selection; 1],
    },
}

#[derive(Deserialize)]
struct Selection {
    train: Vec<usize>,
    validation: Vec<usize>,
}

/// Reads folds and checks them against the data. One with no validation part gets a random tenth.
pub fn read(path: &Path, data: &Dataset, seed: u64, warn: &dyn Fn(&str)) -> Result<Vec<Split>> {
    let text = std::fs::read_to_string(path).map_err(|cause| Error::in_file(path, cause))?;
    let splits = parse(&text, data, seed).map_err(|cause| Error::in_file(path, cause))?;
    if let Some(skew) = skew(&splits, data) {
        warn(&format!(
            "{}: the folds are far from stratified ({skew}); they may be meant for these graphs in another order",
            path.display()
        ));
    }
    Ok(splits)
}

fn parse(text: &str, data: &Dataset, seed: u64) -> Result<Vec<Split>, String> {
    let folds: Vec<Layout> = serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|cause| {
        let place = format!("line {}, column {}", cause.line(), cause.column());
        format!(
            "{place}: expected a JSON list of folds, each [train, validation, test] or \
             {{\"test\", \"model_selection\": [{{\"train\", \"validation\"}}]}}, holding graph positions from 0"
        )
    })?;
    // Positions count the records that were left out too, so that those do not shift the rest.
    let positions = data.records.iter().map(|record| record.position);
    let total = positions
        .chain(data.skipped.iter().map(|record| record.position))
        .max()
        .map_or(0, |last| last + 1);
    let mut record_at = vec![None; total];
    data.records
        .iter()
        .enumerate()
        .for_each(|(index, record)| record_at[record.position] = Some(index));
    let (mut splits, mut is_used) = (Vec::new(), vec![false; data.records.len()]);
    for (fold, layout) in folds.into_iter().enumerate() {
        let parts = match layout {
            Layout::Lists(parts) => parts,
            Layout::Named {
                test,
                model_selection: [inner],
            } => [inner.train, inner.validation, test],
        };
        let mut split = resolve(&parts, &record_at, data)
            .map_err(|fault| format!("fold {} {fault}", fold + 1))?;
        if split.validation.is_empty() {
            split = Split {
                test: split.test,
                ..split::hold_out(data, &split.training, seed, fold)
            };
        }
        let members = split
            .training
            .iter()
            .chain(&split.validation)
            .chain(&split.test);
        members.for_each(|&index| is_used[index] = true);
        splits.push(split);
    }
    match is_used.iter().filter(|&&used| used).count() {
        used if used == is_used.len() => Ok(splits),
        used => Err(format!(
            "the folds hold {used} graphs, and the data has {}; are they for another dataset?",
            is_used.len()
        )),
    }
}

fn resolve(
    parts: &[Vec<usize>; 3],
    record_at: &[Option<usize>],
    data: &Dataset,
) -> Result<Split, String> {
    let (mut is_listed, mut side_of_group) = (vec![false; record_at.len()], BTreeMap::new());
    let mut records = [const { Vec::new() }; 3];
    for (side, part) in parts.iter().enumerate() {
        for &position in part {
            let Some(&record) = record_at.get(position) else {
                return Err(format!(
                    "lists graph {position}, and the data has {}, counted from 0; are the folds for another dataset?",
                    record_at.len()
                ));
            };
            if std::mem::replace(&mut is_listed[position], true) {
                return Err(format!(
                    "lists graph {position} twice; its three parts must not overlap"
                ));
            }
            if let Some(group) = record.and_then(|index| data.records[index].group) {
                let (first_side, first) = *side_of_group.entry(group).or_insert((side, position));
                if first_side != side {
                    return Err(format!(
                        "parts graphs {first} and {position}, which are of one group; drop --group or --splits"
                    ));
                }
            }
            records[side].extend(record);
        }
    }
    let [training, validation, test] = records;
    if training.is_empty() || test.is_empty() {
        return Err("has no training graphs or no test graphs".to_owned());
    }
    Ok(Split {
        training,
        validation,
        test,
    })
}

/// Describes a class whose count in a test part misses its share by over 2 graphs and 5% of the part.
fn skew(splits: &[Split], data: &Dataset) -> Option<String> {
    let totals = split::class_counts(data, 0..data.records.len());
    splits.iter().zip(1..).find_map(|(split, fold)| {
        let (counts, size) = (
            split::class_counts(data, split.test.iter().copied()),
            split.test.len() as f64,
        );
        (0..totals.len()).find_map(|class| {
            let (count, share) = (
                counts[class],
                totals[class] as f64 * size / data.records.len() as f64,
            );
            ((count as f64 - share).abs() > (size / 20.0).max(2.0)).then(|| {
                let name = &data.class_names[class];
                format!(
                    "fold {fold} tests {count} graphs of class `{name}`, whose share is {share:.1}"
                )
            })
        })
    })
}

#[cfg(test)]
mod tests {
    use super::super::split::tests::dataset;
    use super::*;

    #[test]
    fn both_layouts_give_the_same_folds() {
        let data = dataset(&[2, 2], |_| None);
        let named = r#"[{"test": [3], "model_selection": [{"train": [0, 2], "validation": [1]}]}]"#;
        let expected = vec![Split {
            training: vec![0, 2],
            validation: vec![1],
            test: vec![3],
        }];
        assert_eq!(parse(named, &data, 0), Ok(expected.clone()));
        assert_eq!(
            parse("\u{feff}[[[0, 2], [1], [3]]]\r\n", &data, 0),
            Ok(expected)
        );
    }

    #[test]
    fn a_record_left_out_does_not_shift_the_others() {
        let data = dataset(&[3, 2], |_| None).subset(&[0, 2, 3, 4]);
        let expected = Split {
            training: vec![0, 2],
            validation: vec![1],
            test: vec![3],
        };
        assert_eq!(
            parse("[[[0, 1, 3], [2], [4]]]", &data, 0),
            Ok(vec![expected])
        );
    }

    #[test]
    fn folds_that_do_not_fit_are_refused() {
        let data = dataset(&[2, 2], |index| (index % 2 == 0).then_some(0));
        for (text, fault) in [
            ("[[[0, 2], [1], [4]]]", "graph 4, and the data has 4"),
            ("[[[0, 2], [], [1]]]", "hold 3 graphs"),
            ("[[[0, 2, 3], [1], [3]]]", "graph 3 twice"),
            ("[[[0, 1], [2], [3]]]", "one group"),
            ("[[[0, 2], [1, 3], []]]", "no test graphs"),
            ("[[[0, 2], [1], [-3]]]", "expected a JSON list"),
            ("[]", "hold 0 graphs"),
        ] {
            let message = parse(text, &data, 0).unwrap_err();
            assert!(message.contains(fault), "{message}");
        }
    }
}
