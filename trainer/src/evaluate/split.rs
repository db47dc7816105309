//! Random splits that keep the classes in proportion and the groups whole.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rand::seq::SliceRandom;

use crate::data::Dataset;
use crate::vector::random;
use crate::{Error, Result};

const FOLD_STREAM: u64 = 0x5F01;
const HOLD_OUT_STREAM: u64 = 0x5F02;

/// A class with fewer graphs than this needs them all for training.
const LEAST_TO_SHARE: usize = 4;

/// One fold's records, by index.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Split {
    pub training: Vec<usize>,
    pub validation: Vec<usize>,
    pub test: Vec<usize>,
}

/// Records that stay together.
struct Unit {
    members: Vec<usize>,
    /// The number of members in each class that has any.
    counts: BTreeMap<usize, usize>,
}

/// Each record's class.
pub fn classes(data: &Dataset) -> Result<Vec<usize>> {
    let class = |record: &crate::data::Record| {
        record
            .class
            .ok_or_else(|| Error::input(format_args!("graph {} has no class", record.id)))
    };
    data.records.iter().map(class).collect()
}

/// The size of each class among some records.
pub fn class_counts(data: &Dataset, indices: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut counts = vec![0; data.class_names.len()];
    let classes = indices
        .into_iter()
        .filter_map(|index| data.records[index].class);
    classes.for_each(|class| counts[class] += 1);
    counts
}

fn shuffled_units(data: &Dataset, indices: &[usize], seed: u64, stream: u64) -> Vec<Unit> {
    let (mut units, mut unit_of_group) = (Vec::new(), BTreeMap::new());
    for &index in indices {
        let record = &data.records[index];
        let next = units.len();
        let unit = record
            .group
            .map_or(next, |group| *unit_of_group.entry(group).or_insert(next));
        if unit == next {
            units.push(Unit {
                members: Vec::new(),
                counts: BTreeMap::new(),
            });
        }
        units[unit].members.push(index);
        if let Some(class) = record.class {
            *units[unit].counts.entry(class).or_default() += 1;
        }
    }
    units.shuffle(&mut random(seed, stream));
    units
}

/// Divides the records into `count` test parts, and holds a tenth of each remainder for validation.
pub fn folds(data: &Dataset, count: usize, seed: u64) -> Result<Vec<Split>> {
    let all: Vec<usize> = (0..data.records.len()).collect();
    let mut units = shuffled_units(data, &all, seed, FOLD_STREAM);
    if units.len() < count {
        let things = if units.len() < all.len() {
            "groups"
        } else {
            "graphs"
        };
        return Err(Error::input(format_args!(
            "{count} folds need as many {things}, and the data has {}; lower --folds",
            units.len()
        )));
    }
    // Large units go first, so that small ones can even out the folds.
    units.sort_by_key(|unit| {
        (
            Reverse(unit.members.len()),
            unit.counts.keys().next().copied(),
        )
    });
    let totals = class_counts(data, 0..all.len());
    let (mut held, mut sizes) = (vec![vec![0; totals.len()]; count], vec![0; count]);
    let mut fold_of = vec![0; all.len()];
    for unit in &units {
        let crowding = |fold: usize| -> f64 {
            let classes = unit.counts.iter();
            classes
                .map(|(&class, &added)| (added * held[fold][class]) as f64 / totals[class] as f64)
                .sum()
        };
        let emptier = |&a: &usize, &b: &usize| {
            crowding(a)
                .total_cmp(&crowding(b))
                .then(sizes[a].cmp(&sizes[b]))
        };
        let fold = (0..count).min_by(emptier).unwrap_or(0);
        unit.counts
            .iter()
            .for_each(|(&class, &added)| held[fold][class] += added);
        unit.members.iter().for_each(|&index| fold_of[index] = fold);
        sizes[fold] += unit.members.len();
    }
    let split = |fold: usize| {
        let (test, rest): (Vec<usize>, Vec<usize>) =
            all.iter().partition(|&&index| fold_of[index] == fold);
        Split {
            test,
            ..hold_out(data, &rest, seed, fold)
        }
    };
    Ok((0..count).map(split).collect())
}

/// Holds a tenth of each class out for validation, as nearly as the groups allow. At least half of
/// every class stays in training, so tiny data may get no validation part.
pub fn hold_out(data: &Dataset, indices: &[usize], seed: u64, fold: usize) -> Split {
    let mut units = shuffled_units(data, indices, seed, HOLD_OUT_STREAM + fold as u64);
    let totals = class_counts(data, indices.iter().copied());
    let wanted = |class: usize| match totals[class] {
        ..LEAST_TO_SHARE => 0,
        total => ((total + 5) / 10).max(1),
    };
    let (mut held, mut is_held) = (vec![0; totals.len()], vec![false; data.records.len()]);
    let mut take = |units: &[Unit], helps: &dyn Fn(&Unit, &[usize]) -> bool| {
        for unit in units {
            let leaves_half = unit
                .counts
                .iter()
                .all(|(&class, &added)| 2 * (held[class] + added) <= totals[class]);
            if leaves_half && !is_held[unit.members[0]] && helps(unit, &held) {
                unit.counts
                    .iter()
                    .for_each(|(&class, &added)| held[class] += added);
                unit.members.iter().for_each(|&index| is_held[index] = true);
            }
        }
    };
    take(&units, &|unit, held| {
        let gain = |(&class, &added): (&usize, &usize)| {
            let miss = |count: usize| count.abs_diff(wanted(class)).pow(2) as f64;
            (miss(held[class]) - miss(held[class] + added)) / totals[class] as f64
        };
        unit.counts.iter().map(gain).sum::<f64>() > 0.0
    });
    // Where all of a class's groups are well over a tenth, the smallest is better than none.
    units.sort_by_key(|unit| unit.members.len());
    take(&units, &|unit, held| {
        unit.counts
            .keys()
            .any(|&class| held[class] == 0 && wanted(class) > 0)
    });
    let (validation, training) = indices.iter().partition(|&&index| is_held[index]);
    Split {
        training,
        validation,
        test: Vec::new(),
    }
}

#[cfg(test)]
pub(super) mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::data::{Graph, Record};

    /// Records sorted by class, with classes of these sizes.
    pub fn dataset(sizes: &[usize], group: impl Fn(usize) -> Option<usize>) -> Dataset {
        let classes = (0..sizes.len()).flat_map(|class| vec![class; sizes[class]]);
        let record = |(position, class): (usize, usize)| Record {
            id: position.to_string(),
            position,
            graph: Graph::default(),
            class: Some(class),
            group: group(position),
        };
        Dataset {
            records: classes.enumerate().map(record).collect(),
            class_names: (0..sizes.len()).map(|class| class.to_string()).collect(),
            ..Dataset::default()
        }
    }

    #[test]
    fn folds_partition_sorted_data_in_proportion() {
        let sizes = [125, 63, 7];
        let data = dataset(&sizes, |_| None);
        let splits = folds(&data, 10, 0).unwrap();
        let mut tested: Vec<usize> = splits.iter().flat_map(|split| split.test.clone()).collect();
        tested.sort_unstable();
        assert!(tested.into_iter().eq(0..195));
        for split in &splits {
            let mut all = [&split.training[..], &split.validation, &split.test].concat();
            all.sort_unstable();
            assert!(all.into_iter().eq(0..195) && (19..=20).contains(&split.test.len()));
            let counts = class_counts(&data, split.test.clone());
            assert!((0..3).all(|class| (10 * counts[class]).abs_diff(sizes[class]) < 10));
            assert_eq!(class_counts(&data, split.validation.clone()), [11, 6, 1]);
        }
        assert_ne!(splits, folds(&data, 10, 1).unwrap());
    }

    #[test]
    fn no_group_is_on_two_sides() {
        for groups in [5, 13, 70] {
            let data = dataset(&[120, 80], |index| Some(index % groups));
            for split in folds(&data, 5, 0).unwrap() {
                let sides = [split.training, split.validation, split.test].map(|part| {
                    part.iter()
                        .map(|index| index % groups)
                        .collect::<BTreeSet<_>>()
                        .len()
                });
                assert!(
                    sides.iter().sum::<usize>() == groups && !sides.contains(&0),
                    "{sides:?}"
                );
            }
        }
        let message = folds(&dataset(&[9, 9], |index| Some(index % 3)), 5, 0).unwrap_err();
        assert!(message.to_string().contains("groups, and the data has 3"));
    }

    #[test]
    fn tiny_classes_stay_in_training() {
        let data = dataset(&[1, 3, 4, 30], |_| None);
        let split = hold_out(&data, &(0..38).collect::<Vec<_>>(), 0, 0);
        assert_eq!(class_counts(&data, split.validation), [0, 0, 1, 3]);
    }
}
