//! Writes Gaussians and levels in the 16-bit form that the core's bank reads.

use gknn_core::internal::laplacian::bank::{STEPS, StoredGaussian};
use gknn_core::internal::laplacian::gaussian::{Gaussian, numbers};
use gknn_core::internal::laplacian::triangle::{entries, pivot_roots};

use super::nystrom::{Level, Rounding};
use super::table::{OwnedGaussian, SIZED};

/// The step at which the largest of `values` just fits an `i16`.
fn step_for(values: &[f32]) -> f32 {
    let largest = values.iter().fold(0.0, |most, value| value.abs().max(most));
    (largest / f32::from(i16::MAX)).clamp(*STEPS.start(), *STEPS.end())
}

fn units(value: f32, step: f32) -> i16 {
    (value / step + 0.5f32.copysign(value)) as i16
}

pub fn write_gaussian(gaussian: Gaussian<'_, f32>, bytes: &mut Vec<u8>) {
    let axes = gaussian.roots.len();
    let (mut factor, mut roots) = (gaussian.matrix.to_vec(), vec![0.0; axes]);
    pivot_roots(&mut factor, &mut roots).expect(SIZED);
    for axis in 0..axes {
        let row = &mut factor[entries(axis)..entries(axis + 1)];
        row[axis] = 1.0;
        (row.iter_mut().zip(&roots)).for_each(|(cell, root)| *cell *= root);
    }
    let step = step_for(&factor);
    for axis in 0..axes {
        factor[entries(axis) + axis] = roots[axis].max(step);
    }
    bytes.push(axes as u8);
    bytes.extend(step.to_le_bytes());
    bytes.extend(gaussian.labels.iter().flat_map(|label| label.to_le_bytes()));
    bytes.extend((factor.iter()).flat_map(|&cell| units(cell, step).to_le_bytes()));
}

pub fn write_level(level: &Level<f32>, bytes: &mut Vec<u8>) {
    bytes.extend([level.radius, level.rank as u8]);
    bytes.extend((level.landmarks.len() as u16).to_le_bytes());
    bytes.extend(level.step.to_le_bytes());
    for feature in 0..level.rank {
        let weights = level.weights.iter().skip(feature).step_by(level.rank);
        bytes.extend(weights.flat_map(|&weight| (weight as i16).to_le_bytes()));
    }
    for landmark in &level.landmarks {
        write_gaussian(landmark.view(), bytes);
    }
}

/// A Gaussian as the device will see it.
pub fn round(gaussian: Gaussian<'_, f32>) -> OwnedGaussian<f32> {
    let axes = gaussian.roots.len();
    let mut bytes = Vec::with_capacity(5 + 2 * numbers(axes));
    write_gaussian(gaussian, &mut bytes);
    let (labels, values) = (&mut vec![0; axes], &mut vec![0.0; numbers(axes)]);
    StoredGaussian::take(&mut &bytes[..], !gaussian.labels.is_empty())
        .and_then(|stored| stored.expand(labels, values))
        .expect("the core reads what was just written")
        .into()
}

impl Rounding for f32 {
    const EIGENVALUE_FLOOR: f64 = 1e-4;

    fn round_landmark(landmark: &OwnedGaussian<f32>) -> OwnedGaussian<f32> {
        round(landmark.view())
    }

    fn round_weights(weights: Vec<f64>) -> (Vec<f32>, f32) {
        let weights: Vec<f32> = weights.into_iter().map(|weight| weight as f32).collect();
        let step = step_for(&weights);
        let round = |weight: f32| f32::from(units(weight, step));
        (weights.into_iter().map(round).collect(), step)
    }
}
