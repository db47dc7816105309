//! Standardizes continuous node attributes and quantizes them before the first layer.

use serde::{Deserialize, Serialize};

use super::quantize;

/// The most attributes per node.
pub const MAX_ATTRIBUTES: usize = 4096;

/// What is removed from each graph's attributes before they are standardized.
///
/// It goes by the bounding box and not by the mean, since a floating-point sum would depend on
/// the order of the nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum PerGraph {
    /// Nothing.
    #[default]
    Keep,
    /// The center of the bounding box moves to zero.
    Center,
    /// After that, one factor brings the box's longest side to 2.
    CenterAndScale,
}

/// The stored form of the attribute stage.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Attributes<'a> {
    /// What is removed from each graph first.
    pub per_graph: PerGraph,
    /// For each attribute, two `f32`: its mean, and one over its standard deviation.
    pub scaling: &'a [u8],
    /// The centroids, each a byte per attribute, as [`coarse`] gives.
    pub centroids: &'a [u8],
}

/// A standardized attribute as the quantizer sees it: 256 steps from -4 to 4 deviations.
#[inline]
pub fn coarse(value: f32) -> u8 {
    (value * 32.0 + 128.5) as u8
}

impl Attributes<'_> {
    /// The number of attributes per node.
    pub fn count(&self) -> usize {
        self.scaling.len() / 8
    }

    fn scaling(&self) -> impl Iterator<Item = [f32; 2]> {
        self.scaling
            .as_chunks::<4>()
            .0
            .as_chunks::<2>()
            .0
            .iter()
            .map(|pair| pair.map(f32::from_le_bytes))
    }

    /// The number of centroids, if the stage is well formed.
    pub fn check(&self) -> Option<usize> {
        let sound = |[mean, scale]: [f32; 2]| mean.is_finite() && scale.is_finite() && scale > 0.0;
        (self.count() <= MAX_ATTRIBUTES && self.scaling().all(sound)).then_some(())?;
        quantize::count(self.centroids, self.count())
    }

    /// Standardizes a graph's finite values in place. Results lie within 8 deviations.
    pub fn standardize(&self, values: &mut [f32]) {
        self.per_graph.apply(values, self.count());
        let stride = self.count().max(1);
        for (column, [mean, scale]) in self.scaling().enumerate() {
            for value in values.iter_mut().skip(column).step_by(stride) {
                *value = ((*value - mean) * scale).clamp(-8.0, 8.0);
            }
        }
    }

    /// Splits each label by its node's nearest centroid. `unknown` is the label that stands for
    /// all unknown ones, and stays the last. `row` is working space of a byte per attribute.
    pub fn refine_labels(
        &self,
        mut standardized: &[f32],
        labels: &mut [u16],
        unknown: u16,
        row: &mut [u8],
    ) -> Option<()> {
        let clusters = self.centroids.len().checked_div(row.len())? as u16;
        for label in labels {
            let (values, rest) = standardized.split_at_checked(row.len())?;
            standardized = rest;
            row.iter_mut()
                .zip(values)
                .for_each(|(byte, &value)| *byte = coarse(value));
            let cluster = if *label == unknown {
                0
            } else {
                quantize::nearest(self.centroids, row)
            };
            *label = *label * clusters + cluster;
        }
        Some(())
    }
}

impl PerGraph {
    /// Centers and scales one graph's finite values, `count` to a node. They stay finite.
    pub fn apply(self, values: &mut [f32], count: usize) {
        if self == Self::Keep {
            return;
        }
        let (stride, mut extent) = (count.max(1), 0.0);
        for column in 0..count {
            let (mut low, mut high) = (f32::MAX, f32::MIN);
            for &value in values.iter().skip(column).step_by(stride) {
                low = if value < low { value } else { low };
                high = if value > high { value } else { high };
            }
            let center = low * 0.5 + high * 0.5;
            for value in values.iter_mut().skip(column).step_by(stride) {
                *value = (*value - center).clamp(f32::MIN, f32::MAX);
                extent = if value.abs() > extent {
                    value.abs()
                } else {
                    extent
                };
            }
        }
        if self == Self::CenterAndScale && extent > 0.0 {
            values.iter_mut().for_each(|value| *value /= extent);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_moved_and_enlarged_graph_gives_the_same_values() {
        for mut values in [
            [0.0, 0.0, 4.0, 1.0, 2.0, 2.0],
            [10.0, -8.0, 18.0, -6.0, 14.0, -4.0],
        ] {
            PerGraph::CenterAndScale.apply(&mut values, 2);
            assert_eq!(values, [-1.0, -0.5, 1.0, 0.0, 0.0, 0.5]);
        }
    }
}
