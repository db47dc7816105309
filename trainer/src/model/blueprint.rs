//! Writes what training found as a model file.

use gknn_core::internal::format::{self, Section, StoredBank, section};

use super::describe::StoredMasks;
use super::head::RealHead;
use super::{Mask, Model, Origin, to_postcard};
use crate::input::InputStage;
use crate::kernel::KernelSpec;
use crate::kernel::compare::Comparer;
use crate::kmeans::Centroids;
use crate::{Error, Result};

/// A kernel with its masks.
#[derive(Clone)]
pub struct BankPlan<'a> {
    pub spec: &'a KernelSpec,
    pub comparer: &'a dyn Comparer,
    pub radius: u8,
    /// At least one.
    pub masks: Vec<Mask>,
}

/// A layer, and the centroids that label its nodes for the next one.
#[derive(Clone)]
pub struct LayerPlan<'a> {
    pub banks: Vec<BankPlan<'a>>,
    pub centroids: Option<Centroids>,
}

/// Everything that goes into a model. The head has a row for each mask, in the order given here.
#[derive(Clone)]
pub struct Blueprint<'a> {
    pub input: &'a InputStage,
    pub class_names: &'a [String],
    pub origin: &'a Origin,
    pub layers: Vec<LayerPlan<'a>>,
    pub head: RealHead,
}

impl Blueprint<'_> {
    /// The model, and the position here of each of its masks.
    pub fn build(&self) -> Result<(Model, Vec<usize>)> {
        let mut body = Vec::new();
        let mut add = |id: u16, bytes: &[u8]| {
            if !bytes.is_empty() {
                body.extend(to_postcard(&Section { id, bytes }));
            }
        };
        let names = |names: &[String]| names.iter().flat_map(to_postcard).collect::<Vec<u8>>();
        add(section::INPUT, &to_postcard(&self.input.input));
        add(section::CLASS_NAMES, &names(self.class_names));
        add(section::LABEL_NAMES, &names(&self.input.label_names));
        add(
            section::ATTRIBUTE_NAMES,
            &names(&self.input.attribute_names),
        );
        if let Some(attributes) = self.input.attributes() {
            add(section::ATTRIBUTES, &to_postcard(&attributes));
        }
        // A kernel may renumber its masks; the centroids and the head must follow.
        let (mut order, mut drawings) = (Vec::new(), Vec::new());
        for layer in &self.layers {
            let layer_start = order.len();
            for bank in &layer.banks {
                let encoded = bank.comparer.encode(&bank.masks)?;
                let kernel = bank
                    .spec
                    .id()
                    .expect("only kernels of the core have comparers");
                let masks = bank.masks.len() as u16;
                add(
                    section::BANK,
                    &to_postcard(&StoredBank {
                        kernel,
                        radius: bank.radius,
                        masks,
                        data: &encoded.data,
                    }),
                );
                drawings.extend(bank.drawings(&encoded.order));
                let bank_start = order.len();
                order.extend(encoded.order.iter().map(|mask| bank_start + mask));
            }
            if let Some(centroids) = &layer.centroids {
                let order = &order[layer_start..];
                let rows = centroids.bytes().chunks(order.len());
                let bytes: Vec<u8> = rows
                    .flat_map(|row| order.iter().map(move |mask| row[mask - layer_start]))
                    .collect();
                add(section::QUANTIZER, &bytes);
            }
        }
        add(section::HEAD, &self.head.encode(&order));
        add(section::MASKS, &drawings);
        add(section::ORIGIN, &to_postcard(self.origin));
        Model::from_bytes([format::header(&body).as_flattened(), &body].concat())
            .map(|model| (model, order))
            .map_err(|cause| {
                Error::input(format_args!(
                    "training made a model that the core refuses, which is a bug: {cause}"
                ))
            })
    }
}

impl BankPlan<'_> {
    /// This bank's part of the masks section.
    fn drawings(&self, order: &[usize]) -> Vec<u8> {
        let mut bits = Vec::new();
        order
            .iter()
            .for_each(|&mask| self.masks[mask].pack(&mut bits));
        let byte = |bits: &[bool]| {
            bits.iter()
                .rev()
                .fold(0, |byte, &bit| byte << 1 | u8::from(bit))
        };
        to_postcard(&StoredMasks {
            parameters: &self.spec.to_string()[self.spec.name().len()..],
            rooted: !self.comparer.levels().is_empty(),
            labeled: self.comparer.labeled(),
            bits: &bits.chunks(8).map(byte).collect::<Vec<u8>>(),
        })
    }
}
