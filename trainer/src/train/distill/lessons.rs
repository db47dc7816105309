//! What the student is shown: graphs as sparse inputs, each with the probabilities to give it.

use super::candidates::Candidates;
use super::catalog::Counts;
use crate::train::mlp::{Input, log_size};

#[derive(Clone, Default)]
pub struct Lessons {
    /// Where each lesson's items end.
    ends: Vec<usize>,
    /// A mask, and the root of its share of the nodes times 65,535.
    items: Vec<[u16; 2]>,
    /// The base-2 logarithm of each graph's size.
    pub log_sizes: Vec<f32>,
    targets: Vec<f32>,
    classes: usize,
}

impl Lessons {
    pub fn push(&mut self, counts: &Counts, candidates: &Candidates, target: &[f32]) {
        let scale = 65_535.0 / (counts.nodes as f32).sqrt();
        self.items
            .extend(counts.items.iter().filter_map(|&(pattern, count)| {
                Some([
                    candidates.of_pattern[pattern as usize]?,
                    (f32::from(count).sqrt() * scale + 0.5) as u16,
                ])
            }));
        self.ends.push(self.items.len());
        self.log_sizes.push(log_size(counts.nodes));
        self.targets.extend(target);
        self.classes = target.len();
    }

    pub fn append(&mut self, other: &Self) {
        let start = self.items.len();
        self.ends.extend(other.ends.iter().map(|end| start + end));
        self.items.extend(&other.items);
        self.log_sizes.extend(&other.log_sizes);
        self.targets.extend(&other.targets);
        self.classes = self.classes.max(other.classes);
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn items(&self, lesson: usize) -> &[[u16; 2]] {
        &self.items[lesson.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[lesson]]
    }

    /// A lesson's masks, each with the root of its share of the nodes times `scale`.
    pub fn inputs(&self, lesson: usize, scale: f32) -> impl Iterator<Item = Input> {
        let scale = scale / 65_535.0;
        self.items(lesson)
            .iter()
            .map(move |&[mask, value]| (mask.into(), f32::from(value) * scale))
    }

    /// Touches the memory of these lessons. Loads that depend on nothing overlap, so this is much
    /// quicker than missing the cache lesson by lesson.
    pub fn warm(&self, lessons: &[u32]) {
        let all: Vec<&[[u16; 2]]> = lessons
            .iter()
            .map(|&lesson| self.items(lesson as usize))
            .collect();
        let lines = all
            .iter()
            .flat_map(|items| items.iter().step_by(16).chain(items.last()));
        let rest = lessons
            .iter()
            .map(|&lesson| self.log_sizes[lesson as usize] + self.target(lesson as usize)[0]);
        std::hint::black_box((
            lines.fold(0, |bits, item| bits ^ item[0]),
            rest.sum::<f32>(),
        ));
    }

    pub fn target(&self, lesson: usize) -> &[f32] {
        &self.targets[lesson * self.classes..][..self.classes]
    }

    /// A copy of at most `count` lessons, evenly spread.
    pub fn sample(&self, count: usize) -> Self {
        let mut sample = Self {
            classes: self.classes,
            ..Self::default()
        };
        for lesson in (0..self.len()).step_by(self.len().div_ceil(count)) {
            sample.items.extend(self.items(lesson));
            sample.ends.push(sample.items.len());
            sample.log_sizes.push(self.log_sizes[lesson]);
            sample.targets.extend(self.target(lesson));
        }
        sample
    }

    /// A copy in which each mask has a new number, or is dropped.
    pub fn renumbered(&self, numbers: &[Option<u16>]) -> Self {
        let (mut items, mut ends, mut kept) =
            (Vec::new(), Vec::with_capacity(self.len()), Vec::new());
        for lesson in 0..self.len() {
            // Written so that whether an item is kept is no branch, which would be unpredictable.
            let mut count = 0;
            kept.resize(kept.len().max(self.items(lesson).len()), [0; 2]);
            for &[mask, value] in self.items(lesson) {
                let number = numbers[usize::from(mask)];
                kept[count] = [number.unwrap_or(0), value];
                count += usize::from(number.is_some());
            }
            items.extend(&kept[..count]);
            ends.push(items.len());
        }
        Self {
            ends,
            items,
            log_sizes: self.log_sizes.clone(),
            targets: self.targets.clone(),
            classes: self.classes,
        }
    }
}
