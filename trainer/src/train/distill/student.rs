//! The student: the MLP that is deployed, on whichever masks remain.

use gknn_core::internal::head::{Activation, Pooling};
use rand::RngCore;

use super::lessons::Lessons;
use crate::model::head::RealHead;
use crate::train::adam::Adam;
use crate::train::judge::Logits;

use crate::train::mlp::{Input, Mlp, Pass};
use crate::vector::{Lanes, Random, total, vectorized};

/// How fast the student learns, and how strongly it is held back.
#[derive(Clone, Copy, Debug)]
pub struct Regimen {
    /// The learning rate at the start. It falls to zero in a straight line.
    pub rate: f32,
    weight_decay: f32,
    /// The group lasso on each mask's weights.
    lasso: f32,
    /// The share of a lesson's masks that is hidden.
    dropout: f32,
}

impl Regimen {
    /// With a teacher, and masks to choose among.
    pub const TAUGHT: Self = Self {
        rate: 0.01,
        weight_decay: 0.03,
        lasso: 0.01,
        dropout: 0.0,
    };
    /// With a teacher and few masks, the MLP has a curved function to fit, and needs freedom.
    pub const WIDE: Self = Self {
        rate: 0.03,
        weight_decay: 0.003,
        lasso: 0.001,
        dropout: 0.0,
    };
    pub const ALONE: Self = Self {
        rate: 0.01,
        weight_decay: 0.3,
        lasso: 0.01,
        dropout: 0.2,
    };
}

/// Weights start as if there were this many inputs: near zero, so that a mask must earn its place.
const FAN_IN: usize = 3000;

#[derive(Clone)]
pub struct Student {
    /// Its inputs are the masks, then the size.
    pub mlp: Mlp,
    adam: Adam,
    /// Each input's candidate.
    pub masks: Vec<usize>,
    /// The factor on the masks' inputs: half the root of the mean size, so that a single match in
    /// an average graph is 1/2.
    pub scale: f32,
    mean_log_size: f32,
}

impl Student {
    /// A student of all the candidates.
    pub fn new(
        candidates: usize,
        real: &Lessons,
        hidden: usize,
        activation: Activation,
        random: &mut Random,
    ) -> Self {
        let mlp = Mlp::new(
            candidates + 1,
            FAN_IN,
            hidden,
            real.target(0).len(),
            activation,
            random,
        );
        let mean_log_size = real.log_sizes.iter().sum::<f32>() / real.len() as f32;
        let scale = 0.5 * libm::exp2f(mean_log_size / 2.0);
        Self {
            adam: Adam::new(mlp.parameters.len()),
            mlp,
            masks: (0..candidates).collect(),
            scale,
            mean_log_size,
        }
    }

    #[inline]
    fn inputs(&self, lessons: &Lessons, lesson: usize, inputs: &mut Vec<Input>) {
        inputs.clear();
        inputs.extend(lessons.inputs(lesson, self.scale));
        inputs.push(self.size_input(lessons, lesson));
    }

    pub fn size_input(&self, lessons: &Lessons, lesson: usize) -> Input {
        (
            self.masks.len() as u32,
            lessons.log_sizes[lesson] - self.mean_log_size,
        )
    }

    /// One step of AdamW on a batch. Returns the batch's summed cross-entropy.
    pub fn study(
        &mut self,
        lessons: &Lessons,
        batch: &[u32],
        rate: f32,
        regimen: Regimen,
        random: &mut Random,
    ) -> f32 {
        let (mut pass, mut inputs, mut loss) = (Pass::default(), Vec::new(), 0.0);
        lessons.warm(batch);
        for lesson in batch.iter().map(|&lesson| lesson as usize) {
            self.inputs(lessons, lesson, &mut inputs);
            if regimen.dropout > 0.0 {
                drop_out(&mut inputs, regimen.dropout, random);
            }
            self.mlp.forward(&inputs, &mut pass);
            let target = lessons.target(lesson);
            loss += pass.cross_entropy(target);
            self.mlp.backward(
                &inputs,
                target,
                1.0 / batch.len() as f32,
                &mut pass,
                &mut self.adam.gradient,
            );
        }
        self.adam
            .step(&mut self.mlp.parameters, rate, regimen.weight_decay);
        let (rows, groups) = (
            self.mlp.first_row()..self.mlp.row(self.masks.len()).start,
            self.mlp.groups,
        );
        shrink(&mut self.mlp.parameters[rows], groups, rate * regimen.lasso);
        loss
    }

    pub fn logits(&self, lessons: &Lessons) -> Logits {
        let (mut pass, mut inputs) = (Pass::default(), Vec::new());
        let logits = |lesson: usize| {
            self.inputs(lessons, lesson, &mut inputs);
            self.mlp.forward(&inputs, &mut pass);
            pass.logits.clone()
        };
        (0..lessons.len()).map(logits).collect()
    }

    /// An estimate of what losing an input would cost: its squared weights, each times the mean
    /// squared gradient that Adam keeps.
    pub fn saliency(&self, input: usize) -> f32 {
        let row = self.mlp.row(input);
        let pairs = self.mlp.parameters[row.clone()]
            .as_flattened()
            .iter()
            .zip(self.adam.second[row].as_flattened());
        pairs.map(|(weight, second)| second * weight * weight).sum()
    }

    /// Keeps only these inputs, in this order, and the size.
    pub fn keep(&mut self, inputs: &[usize]) {
        let rows = inputs
            .iter()
            .copied()
            .chain([self.masks.len()])
            .flat_map(|input| self.mlp.row(input));
        let kept: Vec<usize> = (0..self.mlp.first_row()).chain(rows).collect();
        for values in [
            &mut self.mlp.parameters,
            &mut self.adam.gradient,
            &mut self.adam.first,
            &mut self.adam.second,
        ] {
            *values = kept.iter().map(|&index| values[index]).collect();
        }
        self.masks = inputs.iter().map(|&input| self.masks[input]).collect();
    }

    pub fn head(&self) -> RealHead {
        let mut standardization = vec![[0.0, self.scale]; self.masks.len()];
        standardization.push([self.mean_log_size, 1.0]);
        self.mlp.head(&standardization, Pooling::RootMean, false)
    }
}

/// Zeroes a share of the inputs, the size excepted, and scales up the rest.
fn drop_out(inputs: &mut [Input], share: f32, random: &mut Random) {
    let threshold = (share * 256.0) as u8;
    let kept = 256.0 / (256.0 - f32::from(threshold));
    let masks = inputs.len() - 1;
    for inputs in inputs[..masks].chunks_mut(8) {
        for ((_, value), draw) in inputs.iter_mut().zip(random.next_u64().to_le_bytes()) {
            *value *= if draw < threshold { 0.0 } else { kept };
        }
    }
}

vectorized! {
    /// Shortens each row by `amount`, or to zero: the proximal step of the group lasso.
    fn shrink(rows: &mut [Lanes], groups: usize, amount: f32) {
        for row in rows.chunks_exact_mut(groups) {
            let squared: f32 = row.iter().map(|lanes| total(std::array::from_fn(|lane| lanes[lane] * lanes[lane]))).sum();
            let factor = (1.0 - amount / (squared.sqrt() + 1e-12)).max(0.0);
            for lanes in row {
                *lanes = std::array::from_fn(|lane| lanes[lane] * factor);
            }
        }
    }
}
