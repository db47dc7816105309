//! Curves over the epochs of a run, as SVG.

use askama::Template;

use super::color::Color;
use super::drawing::Figure;
use super::render;
use crate::train::{Epoch, History};

/// The plot's left and right sides, and its bottom and top, in a picture of 340 by 230.
const ACROSS: [f64; 2] = [50.0, 322.0];
const UP: [f64; 2] = [192.0, 30.0];
/// A longer run is thinned to about this many points.
const MOST_POINTS: usize = 500;

/// A curve's name, and its value in the epochs that have one.
pub(super) type Series = (&'static str, fn(&Epoch) -> Option<f32>);

#[derive(Template)]
#[template(path = "chart.svg")]
struct Chart<'a> {
    title: &'a str,
    across: Vec<(f64, String)>,
    up: Vec<(f64, String)>,
    curves: Vec<(&'static str, Color, String)>,
    /// Where the epoch whose model was kept lies.
    kept: f64,
}

/// Nothing, if no epoch has a value.
pub(super) fn draw(
    name: &str,
    title: &str,
    history: &History,
    series: &[Series],
) -> Option<Figure> {
    let points = |&(_, value): &Series| -> Vec<[f64; 2]> {
        let point = |epoch: &Epoch| {
            Some([
                epoch.number as f64,
                value(epoch).filter(|value| value.is_finite())?.into(),
            ])
        };
        history.epochs.iter().filter_map(point).collect()
    };
    let points: Vec<_> = series.iter().map(points).collect();
    let values = || points.iter().flatten().map(|point| point[1]);
    let up = Axis::new(
        [values().reduce(f64::min)?, values().reduce(f64::max)?],
        1e-4,
        UP,
    );
    let across = Axis::new([0.0, history.epochs.last()?.number as f64], 1.0, ACROSS);
    let curves = series
        .iter()
        .zip(&points)
        .enumerate()
        .map(|(index, (&(name, _), points))| {
            let thinned = points
                .iter()
                .step_by(points.len() / MOST_POINTS + 1)
                .chain(points.last());
            let places = thinned
                .map(|&[epoch, value]| format!("{},{} ", across.place(epoch), up.place(value)));
            (name, Color::of_class(index), places.collect())
        });
    let chart = Chart {
        title,
        across: across.ticks(),
        up: up.ticks(),
        curves: curves.collect(),
        kept: across.place(history.best_epoch as f64),
    };
    Some(Figure {
        name: name.into(),
        svg: render(&chart),
        width: 340,
        omission: None,
    })
}

/// A range that starts and ends on multiples of a round step.
struct Axis {
    step: f64,
    /// The ends, in steps.
    first: i64,
    last: i64,
    pixels: [f64; 2],
}

impl Axis {
    fn new([low, high]: [f64; 2], least_step: f64, pixels: [f64; 2]) -> Self {
        let wanted = ((high - low) / 5.0).max(least_step);
        let power = libm::exp10(libm::log10(wanted).floor());
        let step = [1.0, 2.0, 5.0]
            .into_iter()
            .find(|factor| factor * power >= wanted)
            .unwrap_or(10.0)
            * power;
        let first = (low / step).floor() as i64;
        Self {
            step,
            first,
            last: ((high / step).ceil() as i64).max(first.saturating_add(1)),
            pixels,
        }
    }

    fn place(&self, value: f64) -> f64 {
        let share = (value / self.step - self.first as f64) / (self.last - self.first) as f64;
        ((self.pixels[0] + share * (self.pixels[1] - self.pixels[0])) * 10.0).round() / 10.0
    }

    fn ticks(&self) -> Vec<(f64, String)> {
        let decimals = (-libm::log10(self.step * 1.01).floor()).max(0.0) as usize;
        let values = (self.first..=self.last).map(|steps| steps as f64 * self.step);
        values
            .map(|value| (self.place(value), format!("{value:.decimals$}")))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_cover_the_values_even_if_all_are_equal() {
        let ticks = |range| {
            Axis::new(range, 1e-4, UP)
                .ticks()
                .into_iter()
                .map(|tick| tick.1)
                .collect::<Vec<_>>()
        };
        assert_eq!(ticks([0.31, 0.69]), ["0.3", "0.4", "0.5", "0.6", "0.7"]);
        assert_eq!(ticks([-44.2, -38.5]), ["-46", "-44", "-42", "-40", "-38"]);
        assert_eq!(ticks([0.0, 0.0]), ["0.0000", "0.0001"]);
    }
}
