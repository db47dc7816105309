//! Graphs as kernels see them, and the ego-nets inside them.

use crate::arena::{Arena, Bytes, bytes_of};

/// Upper bounds on a graph, from which working memory follows.
#[derive(Clone, Copy, Debug)]
pub struct Size {
    /// The number of nodes.
    pub nodes: usize,
    /// The number of edges.
    pub edges: usize,
    /// Every label is below this. It includes the one label that stands for all unknown ones.
    pub labels: usize,
}

/// A whole graph, an ego-net or a mask.
#[derive(Clone, Copy, Debug)]
pub struct Subgraph<'a> {
    /// Each node's label.
    pub labels: &'a [u16],
    /// Each edge once, in no promised order or direction; no loops.
    pub edges: &'a [[u16; 2]],
}

impl Subgraph<'_> {
    /// This graph's size, given a bound on its labels.
    pub fn size(&self, labels: usize) -> Size {
        Size {
            nodes: self.labels.len(),
            edges: self.edges.len(),
            labels,
        }
    }
}

/// Each node's neighbors.
#[derive(Clone, Copy)]
pub struct Adjacency<'a> {
    starts: &'a [u32],
    neighbors: &'a [u16],
}

impl<'a> Adjacency<'a> {
    /// What [`Adjacency::new`] takes from the arena.
    pub fn bytes(size: Size) -> Bytes {
        bytes_of::<u32>(size.nodes + 1) + bytes_of::<[u16; 2]>(size.edges)
    }

    /// Sorts a graph's edges by node.
    pub fn new(graph: Subgraph<'_>, arena: &mut Arena<'a>) -> Option<Self> {
        let starts = arena.take_zeroed::<u32>(graph.labels.len() + 1)?;
        let neighbors = arena.take::<u16>(2 * graph.edges.len())?;
        for &node in graph.edges.as_flattened() {
            *starts.get_mut(usize::from(node))? += 1;
        }
        let mut end = 0;
        for start in starts.iter_mut() {
            end += *start;
            *start = end;
        }
        for &[a, b] in graph.edges {
            for (node, neighbor) in [(a, b), (b, a)] {
                let start = starts.get_mut(usize::from(node))?;
                *start -= 1;
                *neighbors.get_mut(*start as usize)? = neighbor;
            }
        }
        Some(Self { starts, neighbors })
    }

    /// The neighbors of a node; none for a node that the graph lacks.
    #[inline(always)]
    pub fn of(&self, node: usize) -> &'a [u16] {
        // Node numbers have 16 bits, which spares the compiler a check for overflow.
        let node = node.min(crate::MAX_NODES);
        match (self.starts.get(node + 1), self.starts.get(node)) {
            (Some(&end), Some(&start)) => self
                .neighbors
                .get(start as usize..end as usize)
                .unwrap_or_default(),
            _ => &[],
        }
    }
}

/// The subgraph induced by the nodes near a center.
#[derive(Clone, Copy, Debug)]
pub struct Ego<'a> {
    /// The graph's nodes, by rising distance from the center, which comes first.
    pub members: &'a [u16],
    /// The edges between them, as positions in `members`.
    pub edges: &'a [[u16; 2]],
}

impl<'a> Ego<'a> {
    /// The ego-net as a graph of its own, with the members' labels copied into `buffer`.
    #[inline]
    pub fn labeled(&self, labels: &[u16], buffer: &'a mut [u16]) -> Option<Subgraph<'a>> {
        let buffer = buffer.get_mut(..self.members.len())?;
        for (label, &member) in buffer.iter_mut().zip(self.members) {
            *label = *labels.get(usize::from(member))?;
        }
        Some(Subgraph {
            labels: buffer,
            edges: self.edges,
        })
    }
}

const OUTSIDE: u16 = u16::MAX;

/// Finds one ego-net after another, each in time proportional to its nodes' degrees.
pub struct EgoWalker<'a> {
    adjacency: Adjacency<'a>,
    /// Each node's position among the members. All are `OUTSIDE` between walks.
    positions: &'a mut [u16],
    members: &'a mut [u16],
    edges: &'a mut [[u16; 2]],
    /// How many members have had their edges listed, in the current walk.
    visited: usize,
    found: usize,
    edge_count: usize,
}

impl<'a> EgoWalker<'a> {
    /// What [`EgoWalker::new`] takes from the arena.
    pub fn bytes(size: Size) -> Bytes {
        let per_node = bytes_of::<u16>(size.nodes);
        Adjacency::bytes(size) + per_node + per_node + bytes_of::<[u16; 2]>(size.edges)
    }

    /// Prepares to walk `graph`.
    pub fn new(graph: Subgraph<'_>, arena: &mut Arena<'a>) -> Option<Self> {
        let positions = arena.take(graph.labels.len())?;
        positions.fill(OUTSIDE);
        Some(Self {
            positions,
            members: arena.take(graph.labels.len())?,
            edges: arena.take(graph.edges.len())?,
            adjacency: Adjacency::new(graph, arena)?,
            visited: 0,
            found: 0,
            edge_count: 0,
        })
    }

    /// The graph's neighbor lists.
    pub fn adjacency(&self) -> &Adjacency<'a> {
        &self.adjacency
    }

    /// The ego-net of `center`.
    pub fn ego(&mut self, center: usize, radius: u8) -> Option<Ego<'_>> {
        self.nested(center, radius, |_, _| Some(()))
    }

    /// The ego-net of `center`, after showing `each` the one of every radius from 0 to `radius`.
    /// Each of those starts with the members and edges of the one before.
    #[inline]
    pub fn nested(
        &mut self,
        center: usize,
        radius: u8,
        mut each: impl FnMut(u8, Ego<'_>) -> Option<()>,
    ) -> Option<Ego<'_>> {
        *self.positions.get_mut(center)? = 0;
        *self.members.first_mut()? = center as u16;
        (self.visited, self.found, self.edge_count) = (0, 1, 0);
        let mut distance = 0;
        loop {
            if distance < radius {
                self.visit_ring::<true>()?;
            } else {
                self.visit_ring::<false>()?;
            }
            each(distance, self.visited_part()?)?;
            if distance == radius {
                break;
            }
            distance += 1;
        }
        for &member in self.members.get(..self.found)? {
            *self.positions.get_mut(usize::from(member))? = OUTSIDE;
        }
        self.visited_part()
    }

    #[inline]
    fn visited_part(&self) -> Option<Ego<'_>> {
        Some(Ego {
            members: self.members.get(..self.visited)?,
            edges: self.edges.get(..self.edge_count)?,
        })
    }

    /// Lists the edges from the members that were found last to earlier ones and, if `GROW`, finds
    /// the next ring. It is a function apart so that its loops have all the registers.
    #[inline(never)]
    fn visit_ring<const GROW: bool>(&mut self) -> Option<()> {
        let (adjacency, positions, edges) =
            (self.adjacency, &mut *self.positions, &mut *self.edges);
        let members = self.members.get_mut(..positions.len())?;
        let (mut found, mut edge_count) = (self.found, self.edge_count);
        let ring = self.visited..found.min(members.len());
        self.visited = found;
        for visited in ring {
            for &neighbor in adjacency.of(usize::from(*members.get(visited)?)) {
                let position = positions.get_mut(usize::from(neighbor))?;
                if usize::from(*position) < visited {
                    *edges.get_mut(edge_count)? = [*position, visited as u16];
                    edge_count += 1;
                } else if GROW && *position == OUTSIDE {
                    *position = found as u16;
                    *members.get_mut(found)? = neighbor;
                    found += 1;
                }
            }
        }
        (self.found, self.edge_count) = (found, edge_count);
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ego_net_keeps_the_edges_between_its_outermost_nodes() {
        // A triangle with a tail of two edges, and an isolated node.
        let graph = Subgraph {
            labels: &[0; 6],
            edges: &[[0, 1], [0, 2], [1, 2], [2, 3], [3, 4]],
        };
        let mut scratch = [0; 256];
        let mut walker = EgoWalker::new(graph, &mut Arena::new(&mut scratch)).unwrap();
        for (center, radius, nodes, edges) in [
            (0, 0, 1, 0),
            (0, 1, 3, 3),
            (4, 2, 3, 2),
            (4, 9, 5, 5),
            (5, 3, 1, 0),
        ] {
            let ego = walker.ego(center, radius).unwrap();
            assert_eq!((ego.members.len(), ego.edges.len()), (nodes, edges));
            assert_eq!(usize::from(ego.members[0]), center);
        }
    }
}
