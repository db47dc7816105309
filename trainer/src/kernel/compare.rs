//! How training compares ego-nets with masks: in floating point, many masks at a time.
//!
//! A kernel implements [`Compare`] with types of its own; training holds it as a [`Comparer`].

use std::any::Any;

use gknn_core::internal::Subgraph;

use crate::Result;
use crate::model::Mask;
use crate::vector::Lanes;

/// A bank as the core reads it.
pub struct Encoded {
    pub data: Vec<u8>,
    /// For each of the core's masks in turn, its position among those given.
    pub order: Vec<usize>,
}

/// A kernel, fitted to one layer. Its responses must equal the core's, up to rounding.
pub trait Compare: Send + Sync + 'static {
    /// Whatever the kernel needs to know of all the ego-nets of one graph.
    type Egos: Send + Sync;
    /// The same, of one mask.
    type Mask: Send + Sync;
    /// Many masks, arranged to be compared at once.
    type Table: Default + Send + Sync;

    /// The levels that a rooted mask may have. None are listed for a kernel with no root.
    fn levels(&self) -> Vec<u8> {
        Vec::new()
    }

    /// Whether the kernel looks at labels.
    fn labeled(&self) -> bool {
        true
    }

    /// Describes a graph. If the result is `kept` for many steps, it is worth compacting.
    fn describe_egos(&self, graph: Subgraph<'_>, attributes: &[f32], kept: bool) -> Self::Egos;

    /// Describes a connected mask.
    fn describe_mask(&self, mask: &Mask) -> Self::Mask;

    /// Refills `table` with groups of [`LANES`](crate::vector::LANES) masks, some absent.
    fn arrange(&self, masks: &[Option<&Self::Mask>], table: &mut Self::Table);

    /// Writes responses from 0 to 1 over zeros: node after node, each with the table's groups.
    /// The lanes of absent masks stay zero.
    fn respond(&self, egos: &Self::Egos, table: &Self::Table, responses: &mut [Lanes]);

    /// The bank's bytes.
    fn encode(&self, masks: &[Mask]) -> Result<Encoded>;
}

/// A value of one of a [`Compare`]'s types.
pub type Opaque = Box<dyn Any + Send + Sync>;

/// A [`Compare`] with its types hidden.
pub trait Comparer: Send + Sync {
    fn levels(&self) -> Vec<u8>;
    fn labeled(&self) -> bool;
    fn describe_egos(&self, graph: Subgraph<'_>, attributes: &[f32], kept: bool) -> Opaque;
    fn describe_mask(&self, mask: &Mask) -> Opaque;
    fn new_table(&self) -> Opaque;
    fn arrange(&self, masks: &[Option<&Opaque>], table: &mut Opaque);
    fn respond(&self, egos: &Opaque, table: &Opaque, responses: &mut [Lanes]);
    fn encode(&self, masks: &[Mask]) -> Result<Encoded>;
}

const OWN: &str = "a comparer is given only what it made";

fn own<T: 'static>(value: &Opaque) -> &T {
    value.downcast_ref().expect(OWN)
}

impl<C: Compare> Comparer for C {
    fn levels(&self) -> Vec<u8> {
        Compare::levels(self)
    }

    fn labeled(&self) -> bool {
        Compare::labeled(self)
    }

    fn describe_egos(&self, graph: Subgraph<'_>, attributes: &[f32], kept: bool) -> Opaque {
        Box::new(Compare::describe_egos(self, graph, attributes, kept))
    }

    fn describe_mask(&self, mask: &Mask) -> Opaque {
        Box::new(Compare::describe_mask(self, mask))
    }

    fn new_table(&self) -> Opaque {
        Box::new(C::Table::default())
    }

    fn arrange(&self, masks: &[Option<&Opaque>], table: &mut Opaque) {
        let masks: Vec<Option<&C::Mask>> = masks.iter().map(|mask| mask.map(own)).collect();
        Compare::arrange(self, &masks, table.downcast_mut().expect(OWN));
    }

    fn respond(&self, egos: &Opaque, table: &Opaque, responses: &mut [Lanes]) {
        Compare::respond(self, own(egos), own(table), responses);
    }

    fn encode(&self, masks: &[Mask]) -> Result<Encoded> {
        Compare::encode(self, masks)
    }
}
