//! The candidates of a search, and one machine's share of the work.

use std::str::FromStr;

use rand::seq::index;

use crate::kernel::KernelSpec;
use crate::train::{Preset, TrainOptions};
use crate::vector::random;
use crate::{Error, Result};

const SEARCH_STREAM: u64 = 0x5EA2;

/// Which candidates to try, of those that differ in the options left unset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Search {
    /// All of them: `grid`.
    Grid,
    /// This many, drawn without repeats: `random:N`.
    Random(std::num::NonZeroUsize),
}

impl FromStr for Search {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim().to_ascii_lowercase();
        let count = text
            .strip_prefix("random:")
            .and_then(|count| count.trim().parse().ok());
        let search = count
            .map(Self::Random)
            .or((text == "grid").then_some(Self::Grid));
        search.ok_or_else(|| Error::usage("write `grid`, or `random:N` with N from 1"))
    }
}

/// The `I`th of `N` shares of the runs, written `I/N` and counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    number: usize,
    count: usize,
}

impl Shard {
    pub(super) const WHOLE: Self = Self {
        number: 1,
        count: 1,
    };

    pub(super) fn holds(self, run: usize) -> bool {
        run % self.count == self.number - 1
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = || {
            let (number, count) = text.split_once('/')?;
            let (number, count) = (number.trim().parse().ok()?, count.trim().parse().ok()?);
            (1..=count)
                .contains(&number)
                .then_some(Self { number, count })
        };
        parse().ok_or_else(|| Error::usage("write I/N with I from 1 to N, as in 2/8"))
    }
}

/// One point of a search.
pub(super) struct Candidate<T> {
    /// The command-line options that select it.
    pub name: String,
    pub setting: T,
}

struct Axis {
    flag: &'static str,
    field: fn(&mut TrainOptions) -> &mut Option<usize>,
    values: &'static [usize],
}

const RADIUS: Axis = Axis {
    flag: "--radius",
    field: |options| &mut options.radius,
    values: &[1, 2, 3],
};

/// Section 4.3 of the GKNN paper.
const PAPER_AXES: &[Axis] = &[
    Axis {
        flag: "--layers",
        field: |options| &mut options.layers,
        values: &[1, 2, 3],
    },
    Axis {
        flag: "--masks",
        field: |options| &mut options.masks,
        values: &[8, 16, 32],
    },
    Axis {
        flag: "--mask-nodes",
        field: |options| &mut options.mask_nodes,
        values: &[6, 8],
    },
    RADIUS,
];

/// The default preset fills its byte budget with masks, so their number and size are not choices.
const DEFAULT_AXES: &[Axis] = &[
    RADIUS,
    Axis {
        flag: "--hidden",
        field: |options| &mut options.hidden,
        values: &[16, 32, 64],
    },
];

/// The training options to try. With no search, those given.
pub(super) fn models(
    options: &TrainOptions,
    search: Option<Search>,
) -> Vec<Candidate<TrainOptions>> {
    let axes = match (search, options.preset) {
        (None, _) => &[],
        (_, Preset::Paper) => PAPER_AXES,
        (_, Preset::Default) => DEFAULT_AXES,
    };
    let mut grid = vec![Candidate {
        name: String::new(),
        setting: options.clone(),
    }];
    for axis in axes
        .iter()
        .filter(|axis| (axis.field)(&mut options.clone()).is_none())
    {
        grid = cross(&grid, axis.flag, axis.values, |options, &value| {
            *(axis.field)(options) = Some(value)
        });
    }
    sample(grid, search, options.seed)
}

/// The lists of kernels to try in an SVM. With no search, the one given.
pub(super) fn kernels(
    given: &[KernelSpec],
    search: Option<Search>,
    seed: u64,
) -> Vec<Candidate<Vec<KernelSpec>>> {
    let mut grid = vec![Candidate {
        name: String::new(),
        setting: Vec::new(),
    }];
    for kernel in given {
        let variants = search.map_or_else(|| vec![kernel.clone()], |_| kernel.search_grid());
        grid = cross(&grid, "--kernel", &variants, |kernels, variant| {
            kernels.push(variant.clone())
        });
    }
    sample(grid, search, seed)
}

/// Every candidate with every value of one more option.
fn cross<T: Clone, V: std::fmt::Display>(
    grid: &[Candidate<T>],
    flag: &str,
    values: &[V],
    set: impl Fn(&mut T, &V),
) -> Vec<Candidate<T>> {
    let pairs = grid
        .iter()
        .flat_map(|candidate| values.iter().map(move |value| (candidate, value)));
    pairs
        .map(|(candidate, value)| {
            let mut setting = candidate.setting.clone();
            set(&mut setting, value);
            let name = format!("{} {flag} {value}", candidate.name);
            Candidate {
                name: name.trim_start().to_owned(),
                setting,
            }
        })
        .collect()
}

/// Keeps the grid's order. A larger draw holds every smaller one, so a journal can be extended.
fn sample<T>(grid: Vec<T>, search: Option<Search>, seed: u64) -> Vec<T> {
    let Some(Search::Random(count)) = search else {
        return grid;
    };
    let ranks = index::sample(&mut random(seed, SEARCH_STREAM), grid.len(), grid.len());
    let drawn = grid
        .into_iter()
        .zip(ranks)
        .filter(|&(_, rank)| rank < count.get());
    drawn.map(|(candidate, _)| candidate).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(options: &TrainOptions, search: &str) -> Vec<String> {
        let candidates = models(options, Some(search.parse().unwrap()));
        candidates
            .into_iter()
            .map(|candidate| candidate.name)
            .collect()
    }

    #[test]
    fn the_grid_is_the_papers_less_what_the_user_set() {
        let paper = TrainOptions::default().preset(Preset::Paper);
        assert_eq!(names(&paper, "grid").len(), 54);
        let fixed = paper.layers(1).masks(5).radius(2);
        assert_eq!(names(&fixed, "grid"), ["--mask-nodes 6", "--mask-nodes 8"]);
        let last = &models(&fixed, Some(Search::Grid))[1].setting;
        assert_eq!((last.masks, last.mask_nodes), (Some(5), Some(8)));
    }

    #[test]
    fn a_larger_draw_holds_a_smaller_one() {
        let paper = TrainOptions::default().preset(Preset::Paper);
        let (five, ten) = (names(&paper, "random:5"), names(&paper, "random:10"));
        assert!(five.len() == 5 && ten.len() == 10 && five.iter().all(|name| ten.contains(name)));
        assert_ne!(five, names(&paper.clone().seed(1), "random:5"));
        assert_eq!(names(&paper, "random:99"), names(&paper, "grid"));
    }
}
