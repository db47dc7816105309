//! Places a graph's nodes in the plane, so that rings look like rings and no two nodes overlap.
//!
//! Time is cubic in the nodes of a component, so callers pass a few hundred at most.

mod stress;
mod targets;

use super::walk::Neighbors;

pub(super) type Point = [f64; 2];

/// The least space between two nodes. It also absorbs the rounding to whole pixels.
const NODE_GAP: f64 = 5.0;
/// The space around a component, which leaves room for shading and for a root's ring.
const MARGIN: f64 = 7.0;
/// Up to this size, as in a mask, there is room to keep edges from passing behind nodes.
const MOST_NODES_TO_CLEAR: usize = 12;

/// The sizes of a graph's nodes, in pixels. Each is a circle, or a pill where it is wider.
pub(super) struct Shapes {
    pub widths: Vec<f64>,
    pub height: f64,
}

/// The center of each node, within a box whose corner is the origin.
pub(super) struct Layout {
    pub centers: Vec<Point>,
    pub size: Point,
}

impl Layout {
    /// The same graph always gets the same layout.
    pub fn new(edges: &[[u16; 2]], shapes: &Shapes) -> Self {
        let neighbors = Neighbors::new(shapes.widths.len(), edges);
        let mut components = neighbors.components();
        components.sort_by_key(|members| std::cmp::Reverse(members.len()));
        let pieces: Vec<Self> = components
            .iter()
            .map(|members| {
                let shapes = Shapes {
                    widths: members.iter().map(|&node| shapes.widths[node]).collect(),
                    height: shapes.height,
                };
                Self::connected(&neighbors.edges_among(members), &shapes)
            })
            .collect();
        let mut whole = Self {
            centers: vec![[0.0; 2]; shapes.widths.len()],
            size: [0.0; 2],
        };
        for ((members, piece), [left, top]) in components.iter().zip(&pieces).zip(pack(&pieces)) {
            for (&node, [x, y]) in members.iter().zip(&piece.centers) {
                whole.centers[node] = [left + x, top + y];
            }
            whole.size = [
                whole.size[0].max(left + piece.size[0]),
                whole.size[1].max(top + piece.size[1]),
            ];
        }
        whole
    }

    fn connected(edges: &[[u16; 2]], shapes: &Shapes) -> Self {
        let nodes = shapes.widths.len();
        let mut centers = stress::minimize(&targets::Targets::new(nodes, edges), edges);
        level(&mut centers, edges);
        let widest = shapes.widths.iter().copied().fold(shapes.height, f64::max);
        // A dense graph needs longer edges for them to be told apart.
        let density = (edges.len() as f64 / nodes as f64 / 1.2).max(1.0);
        scale(
            &mut centers,
            (shapes.height + 15.0).max(widest + NODE_GAP + 1.0) * density.sqrt(),
        );
        if nodes <= MOST_NODES_TO_CLEAR {
            clear_edges(&mut centers, edges, shapes);
        }
        separate(&mut centers, shapes);
        let mut size = [0.0; 2];
        for axis in 0..2 {
            let reach = |node: usize| [shapes.widths[node], shapes.height][axis] / 2.0 + MARGIN;
            let low = (0..nodes)
                .map(|node| centers[node][axis] - reach(node))
                .fold(f64::INFINITY, f64::min);
            for (node, center) in centers.iter_mut().enumerate() {
                center[axis] -= low;
                size[axis] = (center[axis] + reach(node)).max(size[axis]);
            }
        }
        Self { centers, size }
    }
}

fn difference(a: Point, b: Point) -> Point {
    [a[0] - b[0], a[1] - b[1]]
}

fn length([x, y]: Point) -> f64 {
    (x * x + y * y).sqrt()
}

fn scale(points: &mut [Point], factor: f64) {
    points
        .as_flattened_mut()
        .iter_mut()
        .for_each(|value| *value *= factor);
}

/// Moves two points toward each other by `share` of the way between them, each.
fn attract(points: &mut [Point], [a, b]: [usize; 2], share: f64) {
    let [x, y] = difference(points[a], points[b]).map(|value| value * share);
    points[a] = difference(points[a], [x, y]);
    points[b] = difference(points[b], [-x, -y]);
}

/// Turns the long axis to the horizontal, and then a little more, so that the edges of a
/// honeycomb or of a square grid stand upright.
fn level(points: &mut [Point], edges: &[[u16; 2]]) {
    let mean = [0, 1]
        .map(|axis| points.iter().map(|point| point[axis]).sum::<f64>() / points.len() as f64);
    // The sum of vectors with their angles multiplied, which is long if they share that symmetry.
    let agreement = |vectors: &[Point], symmetry: f64| {
        vectors.iter().fold([0.0; 2], |[x, y], &vector| {
            let (sine, cosine) = libm::sincos(symmetry * libm::atan2(vector[1], vector[0]));
            let weight = length(vector) * length(vector);
            [x + weight * cosine, y + weight * sine]
        })
    };
    let spokes: Vec<Point> = points
        .iter()
        .map(|&point| difference(point, mean))
        .collect();
    let [x, y] = agreement(&spokes, 2.0);
    let axis = libm::atan2(y, x) / 2.0;
    let sides: Vec<Point> = edges
        .iter()
        .map(|&[a, b]| difference(points[usize::from(a)], points[usize::from(b)]))
        .collect();
    let symmetry = if length(agreement(&sides, 4.0)) > length(agreement(&sides, 6.0)) {
        4.0
    } else {
        6.0
    };
    let [x, y] = agreement(&sides, symmetry);
    let (side, step) = (
        libm::atan2(y, x) / symmetry,
        std::f64::consts::TAU / symmetry,
    );
    // In steps of 30 degrees a honeycomb stands on a corner or on a side; either looks right.
    let step = if symmetry == 6.0 { step / 2.0 } else { step };
    let (sine, cosine) = libm::sincos(side + ((axis - side) / step).round() * step);
    for (point, [x, y]) in points.iter_mut().zip(spokes) {
        *point = [x * cosine + y * sine, y * cosine - x * sine];
    }
}

/// Pushes nodes off the edges of other nodes, where one edge would be read as two.
fn clear_edges(centers: &mut [Point], edges: &[[u16; 2]], shapes: &Shapes) {
    for _ in 0..30 {
        for [a, b] in edges.iter().map(|edge| edge.map(usize::from)) {
            for node in (0..centers.len()).filter(|&node| node != a && node != b) {
                let side = difference(centers[b], centers[a]);
                let span = length(side).max(1e-9);
                let ([x, y], offset) = (
                    side.map(|value| value / span),
                    difference(centers[node], centers[a]),
                );
                let (along, across) =
                    (offset[0] * x + offset[1] * y, offset[1] * x - offset[0] * y);
                let lack = shapes.height / 2.0 + NODE_GAP - across.abs();
                if lack > 0.0 && (0.0..span).contains(&along) {
                    let push = (lack / 3.0).copysign(across);
                    for (moved, push) in [(node, push), (a, -push / 2.0), (b, -push / 2.0)] {
                        centers[moved] = difference(centers[moved], [y * push, -x * push]);
                    }
                }
            }
        }
        separate(centers, shapes);
    }
}

/// Pushes overlapping nodes apart, and enlarges the drawing whenever that is not enough.
fn separate(centers: &mut [Point], shapes: &Shapes) {
    for round in 1.. {
        let mut is_clear = true;
        for (a, b) in (0..centers.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
            let [x, y] = difference(centers[a], centers[b]);
            let straight_parts = (shapes.widths[a] + shapes.widths[b]) / 2.0 - shapes.height;
            let lack = shapes.height + NODE_GAP - length([(x.abs() - straight_parts).max(0.0), y]);
            if lack > 0.0 {
                is_clear = false;
                match length([x, y]) {
                    0.0 => centers[a][1] += lack,
                    distance => attract(centers, [a, b], -(lack / 2.0 + 0.1) / distance),
                }
            }
        }
        if is_clear {
            return;
        }
        if round % 5 == 0 {
            scale(centers, 1.05);
        }
    }
}

/// The corner of each piece, when they are set in rows that fill a box wider than it is high.
fn pack(pieces: &[Layout]) -> Vec<Point> {
    let area: f64 = pieces
        .iter()
        .map(|piece| piece.size[0] * piece.size[1])
        .sum();
    let width = pieces
        .iter()
        .map(|piece| piece.size[0])
        .fold((2.0 * area).sqrt(), f64::max);
    let (mut corners, mut top, mut rest) = (Vec::new(), 0.0, pieces);
    while !rest.is_empty() {
        let mut used = 0.0;
        let fitting = rest.iter().take_while(|piece| {
            used += piece.size[0];
            used <= width
        });
        let (row, later) = rest.split_at(fitting.count());
        let height = row.iter().map(|piece| piece.size[1]).fold(0.0, f64::max);
        let mut left = 0.0;
        for piece in row {
            corners.push([left, top + (height - piece.size[1]) / 2.0]);
            left += piece.size[0];
        }
        (top, rest) = (top + height, later);
    }
    corners
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    fn circles(nodes: usize) -> Shapes {
        Shapes {
            widths: vec![26.0; nodes],
            height: 26.0,
        }
    }

    #[test]
    fn fused_rings_with_side_chains_are_regular_polygons() {
        // A steroid's four rings, with two methyl groups, a hydroxyl group and a tail.
        let rings: [&[u16]; 4] = [
            &[0, 1, 2, 3, 4, 9],
            &[4, 5, 6, 7, 8, 9],
            &[7, 13, 12, 11, 10, 8],
            &[12, 13, 14, 15, 16],
        ];
        let mut edges = vec![
            [12, 17],
            [9, 18],
            [2, 19],
            [16, 20],
            [20, 21],
            [20, 22],
            [22, 23],
        ];
        for ring in rings {
            edges.extend((0..ring.len()).map(|at| [ring[at], ring[(at + 1) % ring.len()]]));
        }
        edges.iter_mut().for_each(|edge| edge.sort_unstable());
        edges.sort_unstable();
        edges.dedup();
        let centers = Layout::new(&edges, &circles(24)).centers;
        assert_eq!(stress::crossings(&centers, &edges), 0);
        for ring in rings {
            let corners: Vec<Point> = ring
                .iter()
                .map(|&node| centers[usize::from(node)])
                .collect();
            let middle = [0, 1].map(|axis| {
                corners.iter().map(|corner| corner[axis]).sum::<f64>() / ring.len() as f64
            });
            let radius = 20.0 / libm::sin(std::f64::consts::PI / ring.len() as f64);
            for corner in corners {
                let ratio = length(difference(corner, middle)) / radius;
                assert!((0.92..1.08).contains(&ratio), "{ring:?}: {ratio}");
            }
        }
    }

    #[test]
    fn nodes_never_overlap_and_stay_in_the_box() {
        let mut random = crate::vector::random(1, 0);
        let star = (1..60).map(|leaf| [0, leaf]).collect();
        let mut graphs: Vec<(u16, Vec<[u16; 2]>)> =
            vec![(60, star), (1, vec![]), (2, vec![[0, 1]])];
        for (nodes, density) in [(12, 1.0), (30, 0.0), (30, 0.05), (40, 0.1), (25, 0.5)] {
            let pairs = (0..nodes).flat_map(|b| (0..b).map(move |a| [a, b]));
            graphs.push((
                nodes,
                pairs.filter(|_| random.random_bool(density)).collect(),
            ));
        }
        for (nodes, edges) in graphs {
            let widths: Vec<f64> = (0..nodes)
                .map(|_| random.random_range(26.0..80.0))
                .collect();
            let Layout { centers, size } = Layout::new(
                &edges,
                &Shapes {
                    widths: widths.clone(),
                    height: 26.0,
                },
            );
            for (b, &[x, y]) in centers.iter().enumerate() {
                assert!(
                    x > widths[b] / 2.0
                        && x < size[0] - widths[b] / 2.0
                        && y > 13.0
                        && y < size[1] - 13.0
                );
                for a in 0..b {
                    let [x, y] = difference(centers[a], centers[b]);
                    let beyond_straight_parts =
                        (x.abs() + 26.0 - (widths[a] + widths[b]) / 2.0).max(0.0);
                    assert!(
                        length([beyond_straight_parts, y]) > 26.0,
                        "{nodes} nodes: {a} and {b}"
                    );
                }
            }
        }
    }
}
