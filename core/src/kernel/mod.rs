//! The kernels, and the interface through which a model runs them.
//!
//! A layer holds one or more banks. A bank is a kernel with its masks, stored in whatever form
//! suits that kernel. Every mask gives each node one response, from 0 to [`RESPONSE_ONE`].

// Which of the shared parts are used depends on the kernels that are enabled.
#![cfg_attr(not(feature = "all-kernels"), allow(dead_code, unused_imports))]

pub mod counting;
pub mod key;
pub mod laplacian;
pub mod sharp;
pub mod table;

use crate::RESPONSE_ONE;
use crate::arena::{Arena, Bytes};
use crate::ego::{Size, Subgraph};

/// The kernels' names, which are also their Cargo features. A name's position is the kernel's id
/// in a model file, so names are only ever appended.
pub const KERNEL_NAMES: [&str; 12] = [
    "rooted-wl",
    "ego-match",
    "wl",
    "wl-oa",
    "wl-edge",
    "shortest-path",
    "graphlet",
    "random-walk",
    "propagation",
    "pyramid",
    "flg",
    "mlg",
];

/// The largest radius of an ego-net, and the most rounds of refinement.
pub const MAX_RADIUS: u8 = 31;

/// A kernel's masks and settings, as they lie in the model.
#[derive(Clone, Copy, Debug)]
pub struct Bank<'a> {
    /// The radius of the ego-nets that are compared with the masks.
    pub radius: u8,
    /// The number of masks.
    pub masks: usize,
    /// The labels of this layer's input are below this; the last of them means "unknown".
    pub labels: usize,
    /// The number of attributes per node that [`Kernel::respond`] is given.
    pub attributes: usize,
    /// The kernel's own bytes.
    pub data: &'a [u8],
}

/// A kernel as a model runs it. None of these functions may panic, whatever the bank's bytes.
pub trait Kernel {
    /// Whether responses are all 0 or 1 and given to [`Responses::hit`], not [`Responses::row`].
    const SHARP: bool = false;

    /// Checks a bank on loading, so that `respond` succeeds on every graph in bounded time.
    fn check(bank: &Bank<'_>) -> Option<()>;

    /// What `respond` takes from the arena, at most, for any graph within `size`.
    fn scratch_bytes(bank: &Bank<'_>, size: Size) -> Option<Bytes>;

    /// Gives every node's response to every mask. `attributes` are standardized, node after node.
    fn respond(
        bank: &Bank<'_>,
        graph: Subgraph<'_>,
        attributes: &[f32],
        arena: Arena<'_>,
        responses: &mut Responses<'_>,
    ) -> Option<()>;
}

type Respond = fn(&Bank<'_>, Subgraph<'_>, &[f32], Arena<'_>, &mut Responses<'_>) -> Option<()>;

/// A [`Kernel`] in a list.
pub struct Plugin {
    id: u16,
    pub(crate) sharp: bool,
    pub(crate) check: fn(&Bank<'_>) -> Option<()>,
    pub(crate) scratch_bytes: fn(&Bank<'_>, Size) -> Option<Bytes>,
    pub(crate) respond: Respond,
}

impl Plugin {
    /// Lists `K` under its position in [`KERNEL_NAMES`].
    pub const fn of<K: Kernel>(id: u16) -> Self {
        Self {
            id,
            sharp: K::SHARP,
            check: K::check,
            scratch_bytes: K::scratch_bytes,
            respond: K::respond,
        }
    }

    pub(crate) fn find(id: u16) -> Option<&'static Self> {
        let within = |family: &'static [Self]| family.iter().find(|plugin| plugin.id == id);
        within(sharp::PLUGINS)
            .or_else(|| within(counting::PLUGINS))
            .or_else(|| within(laplacian::PLUGINS))
    }
}

/// Told of each response that is not zero: the node, the mask, and the response.
pub type Observer<'a> = &'a mut dyn FnMut(usize, usize, u16);

/// Where a bank's responses go. They are summed over the nodes as they arrive.
pub struct Responses<'a> {
    /// For a sharp kernel, how many nodes matched each mask. Half the RAM of `sums`.
    pub(crate) counts: &'a mut [u16],
    pub(crate) sums: &'a mut [u32],
    pub(crate) observer: Option<Observer<'a>>,
}

impl Responses<'_> {
    /// Reports that a node matches a mask.
    #[inline]
    pub fn hit(&mut self, node: usize, mask: usize) {
        if let Some(count) = self.counts.get_mut(mask) {
            *count = count.wrapping_add(1);
            if let Some(observer) = &mut self.observer {
                observer(node, mask, RESPONSE_ONE);
            }
        }
    }

    /// Reports a node's response to each mask in turn, once per node. Values past
    /// [`RESPONSE_ONE`] count as that.
    #[inline]
    pub fn row(&mut self, node: usize, row: impl IntoIterator<Item = u32>) {
        let row = row
            .into_iter()
            .map(|response| response.min(u32::from(RESPONSE_ONE)));
        let pairs = self.sums.iter_mut().zip(row);
        let Some(observer) = &mut self.observer else {
            return pairs.for_each(|(sum, response)| *sum += response);
        };
        for (mask, (sum, response)) in pairs
            .enumerate()
            .filter(|(_, (_, response))| *response != 0)
        {
            *sum += response;
            observer(node, mask, response as u16);
        }
    }
}
