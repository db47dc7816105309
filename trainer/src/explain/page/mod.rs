//! The page. Each part has a module that gathers its facts, and a template that words them.

mod device;
mod graphs;
mod masks;
mod scores;
mod training;
mod why;

use std::fmt;
use std::path::Path;

use askama::Template;
use gknn_core::internal::format::{Input, section};
use rayon::prelude::*;

use super::color::Color;
use super::drawing::{Figure, Sketch};
use super::{Explanation, counted, grouped, render};
use crate::train::History;
use crate::{Error, OutputFile, Result};

/// A report with all its drawings. It has no script and fetches nothing.
#[derive(Template)]
#[template(path = "page.html")]
pub struct Page {
    graphs: usize,
    /// Every mask, in the core's order.
    drawings: Vec<Figure>,
    masks: masks::Masks,
    why: Option<why::Why>,
    scores: Option<scores::Scores>,
    training: Option<training::Training>,
    device: device::Device,
    has_degree_labels: bool,
    has_attribute_labels: bool,
    has_later_layers: bool,
}

impl Page {
    pub(super) fn new(explanation: &Explanation<'_>, history: Option<&History>) -> Result<Self> {
        let Explanation { model, summary, .. } = explanation;
        let draw = |(index, mask)| {
            Sketch::of_mask(mask).draw(format!("mask-{index}"), &format!("Mask {index}"))
        };
        let input = model
            .section(section::INPUT)
            .and_then(|bytes| postcard::from_bytes(bytes).ok());
        Ok(Self {
            graphs: explanation.readings.len(),
            drawings: summary.masks.par_iter().enumerate().map(draw).collect(),
            masks: masks::Masks::new(explanation)?,
            why: explanation
                .chosen
                .map(|index| why::Why::new(explanation, index))
                .transpose()?,
            scores: explanation
                .has_classes()
                .then(|| scores::Scores::new(explanation)),
            training: history.map(|history| training::Training::new(explanation, history)),
            device: device::Device::new(explanation),
            has_degree_labels: matches!(input, Some(Input::Degrees { .. })),
            has_attribute_labels: model.section(section::ATTRIBUTES).is_some(),
            has_later_layers: summary.masks.iter().any(|mask| mask.layer > 1),
        })
    }

    /// The page as one HTML file.
    pub fn html(&self) -> String {
        render(self)
    }

    /// Writes every mask and every graph of the page as an SVG file in `folder`, which is made if
    /// it is missing.
    ///
    /// # Errors
    /// If the folder or a file cannot be written.
    pub fn write_drawings(&self, folder: &Path) -> Result<()> {
        std::fs::create_dir_all(folder).map_err(|cause| {
            Error::in_file(folder, format_args!("cannot make the folder: {cause}"))
        })?;
        let examples = self
            .masks
            .top
            .iter()
            .flat_map(|card| &card.examples)
            .map(|example| &example.figure);
        let of_graph = self.why.iter().flat_map(|why| {
            why.reasons
                .iter()
                .map(|reason| &reason.figure)
                .chain([&why.figure])
        });
        for figure in self.drawings.iter().chain(examples).chain(of_graph) {
            OutputFile::new(folder.join(format!("{}.svg", figure.name)))?
                .write(figure.svg.as_bytes())?;
        }
        Ok(())
    }
}

/// A class as the page shows it.
#[derive(Clone)]
struct Class {
    name: String,
    color: Color,
}

impl Explanation<'_> {
    fn class(&self, class: usize) -> Class {
        Class {
            name: self.summary.classes[class].clone(),
            color: Color::of_class(class),
        }
    }
}

/// A share from 0 to 1, shown in percent. Only none is 0% and only all is 100%.
#[derive(Clone, Copy)]
struct Share(f64);

impl Share {
    fn of(part: f64, whole: f64) -> Self {
        Self(if whole > 0.0 {
            (part / whole).clamp(0.0, 1.0)
        } else {
            0.0
        })
    }

    /// The length of a bar, for CSS.
    fn width(self) -> String {
        format!("{:.1}%", 100.0 * self.0)
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match 100.0 * self.0 {
            percent @ (0.0 | 100.0) => write!(f, "{percent:.0}%"),
            ..0.1 => f.write_str("<0.1%"),
            99.9.. => f.write_str(">99.9%"),
            percent => write!(f, "{percent:.1}%"),
        }
    }
}

/// A number with its sign, to about three figures.
fn signed(value: f64) -> String {
    let decimals = [100.0, 10.0, 1.0, 0.1]
        .iter()
        .filter(|&&limit| value.abs() < limit)
        .count();
    format!("{value:+.decimals$}").replace('-', "−")
}

/// What the templates call, as in `count|counted("mask")`.
mod filters {
    use askama::{Result, Values};

    #[askama::filter_fn]
    pub fn counted(
        count: impl std::borrow::Borrow<usize>,
        _: &dyn Values,
        noun: &str,
    ) -> Result<String> {
        Ok(super::counted(*count.borrow(), noun))
    }

    #[askama::filter_fn]
    pub fn grouped(count: impl std::borrow::Borrow<usize>, _: &dyn Values) -> Result<String> {
        Ok(super::grouped(*count.borrow()))
    }
}
