//! Graphs with node features, and the Gaussians of their ego-nets.

use gknn_core::internal::laplacian::covariance::{Describer, Features, Regularizers};
use gknn_core::internal::laplacian::gaussian::{Gaussian, numbers};
use gknn_core::internal::{Ego, EgoWalker, Subgraph};

use super::table::{Float, OwnedGaussian, SIZED};
use crate::input::LabeledGraph;
use crate::kernel::scratch::with_arena;

/// The number of attributes of each node.
pub fn attribute_count(graph: &LabeledGraph) -> usize {
    graph.attributes.len() / graph.labels.len().max(1)
}

/// Lends out a walker of `graph`.
pub fn with_walker<T>(
    graph: Subgraph<'_>,
    work: impl FnOnce(&mut EgoWalker<'_>) -> Option<T>,
) -> T {
    with_arena(EgoWalker::bytes(graph.size(0)), |mut arena| {
        work(&mut EgoWalker::new(graph, &mut arena)?)
    })
    .expect(SIZED)
}

/// A graph with the features that its nodes have at one level.
pub struct Featured<'a, R> {
    pub graph: Subgraph<'a>,
    /// The numbers per node in `values`; 0 where the features are the labels.
    pub width: usize,
    pub values: Vec<R>,
}

impl<'a, R: Float> Featured<'a, R> {
    /// The base features: `width` attributes, or labels if that is 0.
    pub fn base(graph: Subgraph<'a>, attributes: &[f32], width: usize) -> Self {
        let used = &attributes[..graph.labels.len() * width];
        Self {
            graph,
            width,
            values: used.iter().map(|&value| R::from(value)).collect(),
        }
    }

    pub fn nodes(&self) -> usize {
        self.graph.labels.len()
    }

    pub fn of(&self, node: usize) -> &[R] {
        &self.values[node * self.width..][..self.width]
    }
}

/// How subgraphs become Gaussians.
#[derive(Clone, Copy)]
pub struct Lens<R> {
    pub regularizers: Regularizers<R>,
    /// Past this many distinct labels in a subgraph, the highest share an axis.
    pub label_axes: usize,
}

impl<R: Float> Lens<R> {
    fn with_describer<T>(
        &self,
        featured: &Featured<'_, R>,
        work: impl FnOnce(Describer<'_, R>, &mut [R]) -> T,
    ) -> T {
        let (nodes, labels) = (featured.nodes(), featured.graph.labels);
        let (features, axes) = match featured.width {
            0 => {
                let distinct = labels.iter().max().map_or(0, |&top| usize::from(top) + 1);
                (
                    Features::Labels(labels),
                    self.label_axes.min(nodes).min(distinct),
                )
            }
            width => (Features::Values(&featured.values, width), width),
        };
        let mut buffer = vec![R::ZERO; numbers(axes) + Describer::<R>::work(nodes, axes)];
        let (values, rest) = buffer.split_at_mut(numbers(axes));
        let labels = &mut vec![0; axes];
        work(
            Describer::new(self.regularizers, features, labels, values),
            rest,
        )
    }

    /// Shows `each` the Gaussian of the ego-net of each of `centers`.
    pub fn egos(
        &self,
        featured: &Featured<'_, R>,
        centers: impl IntoIterator<Item = usize>,
        radius: u8,
        mut each: impl FnMut(Gaussian<'_, R>),
    ) {
        self.with_describer(featured, |mut describer, work| {
            with_walker(featured.graph, |walker| {
                for center in centers {
                    each(describer.ego(walker, featured.nodes(), center, radius, work)?);
                }
                Some(())
            });
        });
    }

    /// The Gaussian of the whole graph.
    pub fn whole(&self, featured: &Featured<'_, R>) -> OwnedGaussian<R> {
        let ego = Ego {
            members: &(0..featured.nodes() as u16).collect::<Vec<_>>(),
            edges: featured.graph.edges,
        };
        self.with_describer(featured, |mut describer, work| {
            describer.subgraph(ego, work).expect(SIZED).into()
        })
    }
}
