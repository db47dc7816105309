//! Finds points whose distances come close to their targets.
//!
//! Majorization alone stops at the first folded ring. So each of a few seeded starts is first
//! shaken out by moving one pair at a time in ever smaller steps, and the best of them is kept.

use rand::Rng;
use rand::seq::SliceRandom;

use super::targets::{Pair, Targets};
use super::{Point, attract, difference, length};
use crate::vector::{Random, random};

const ANNEALING_SWEEPS: usize = 30;
const MAJORIZATION_SWEEPS: usize = 60;
/// The stress that is as bad as two edges crossing.
const CROSSING_COST: f64 = 0.5;
/// Once the shape is found, distant pairs count only this much, or they would pull chains straight.
const FINAL_REACH: f64 = 0.1;

pub fn minimize(targets: &Targets, edges: &[[u16; 2]]) -> Vec<Point> {
    let starts = (targets.nodes / 2)
        .clamp(1, 16)
        .min(800 / targets.nodes + 1);
    let attempts = (0..starts as u64).map(|start| {
        let mut points = anneal(targets, &mut random(0, start));
        majorize(targets, 1.0, &mut points);
        (
            stress(targets, &points) + CROSSING_COST * crossings(&points, edges) as f64,
            points,
        )
    });
    let best = attempts.min_by(|a, b| a.0.total_cmp(&b.0));
    let (_, mut points) = best.expect("there is at least one start");
    majorize(targets, FINAL_REACH, &mut points);
    points
}

/// The distance between a pair's ends, kept from zero so that it can divide.
fn actual_distance(points: &[Point], &Pair { ends: [a, b], .. }: &Pair) -> f64 {
    length(difference(points[a], points[b])).max(1e-9)
}

fn anneal(targets: &Targets, random: &mut Random) -> Vec<Point> {
    let mut points: Vec<Point> = (0..targets.nodes)
        .map(|_| [random.random(), random.random()])
        .collect();
    let mut pairs = targets.pairs.clone();
    // At first every pair goes all the way to its target, and at last only the stiffest move much.
    let mut step = pairs
        .iter()
        .map(|pair| 1.0 / pair.weight)
        .fold(1.0, f64::max);
    let cooling = libm::pow(0.02 / step, 1.0 / ANNEALING_SWEEPS as f64);
    for _ in 0..ANNEALING_SWEEPS {
        pairs.shuffle(random);
        for pair in &pairs {
            let excess = 1.0 - pair.distance / actual_distance(&points, pair);
            attract(
                &mut points,
                pair.ends,
                (step * pair.weight).min(1.0) * excess / 2.0,
            );
        }
        step *= cooling;
    }
    points
}

/// Moves each node to the weighted mean of the places where the other nodes want it. The weights of
/// inexact pairs are multiplied by `reach`.
fn majorize(targets: &Targets, reach: f64, points: &mut [Point]) {
    let mut by_node = vec![Vec::new(); targets.nodes];
    for mut pair in targets.pairs.iter().copied() {
        pair.weight *= if pair.is_exact { 1.0 } else { reach };
        let [a, b] = pair.ends;
        by_node[a].push(pair);
        by_node[b].push(Pair {
            ends: [b, a],
            ..pair
        });
    }
    for _ in 0..MAJORIZATION_SWEEPS {
        for (node, pairs) in by_node
            .iter()
            .enumerate()
            .filter(|(_, pairs)| !pairs.is_empty())
        {
            let (mut sum, mut weight) = ([0.0; 2], 0.0);
            for pair in pairs {
                let (other, stretch) = (
                    points[pair.ends[1]],
                    pair.distance / actual_distance(points, pair),
                );
                let away = difference(points[node], other);
                sum = [0, 1]
                    .map(|axis| sum[axis] + pair.weight * (other[axis] + stretch * away[axis]));
                weight += pair.weight;
            }
            points[node] = sum.map(|value| value / weight);
        }
    }
}

fn stress(targets: &Targets, points: &[Point]) -> f64 {
    let term = |pair: &Pair| {
        let error = actual_distance(points, pair) - pair.distance;
        pair.weight * error * error
    };
    targets.pairs.iter().map(term).sum()
}

pub fn crossings(points: &[Point], edges: &[[u16; 2]]) -> usize {
    let lines: Vec<[Point; 2]> = edges
        .iter()
        .map(|edge| edge.map(|node| points[usize::from(node)]))
        .collect();
    let splits = |[from, to]: [Point; 2], ends: [Point; 2]| {
        let [x, y] = difference(to, from);
        let [first, second] = ends.map(|end| x * (end[1] - from[1]) - y * (end[0] - from[0]));
        first * second < 0.0
    };
    let crossed_by_earlier = |(index, &line): (usize, &[Point; 2])| {
        lines[..index]
            .iter()
            .filter(|&&other| splits(line, other) && splits(other, line))
            .count()
    };
    lines.iter().enumerate().map(crossed_by_earlier).sum()
}
