//! The layout of a model file: a fixed header, then a postcard sequence of sections.
//!
//! Postcard knows fields by position, so a change to any type here needs a new format version.
//! `docs/model-format.md` is the specification.

use crc::{CRC_32_ISO_HDLC, Crc, NoTable};
use serde::{Deserialize, Serialize};

use super::{FORMAT_VERSION, LoadError};

/// The first bytes of every model.
pub const MAGIC: [u8; 4] = *b"GKNN";
/// The magic, the version, the file's length and the checksum, of four bytes each.
pub const HEADER_BYTES: usize = 16;

/// The most masks in a model. With 12-bit inputs, the head's 32-bit sums cannot overflow.
pub const MAX_MASKS: usize = 4096;
/// The most layers in a model.
pub const MAX_LAYERS: usize = 16;

/// The permanent ids of the sections.
pub mod section {
    /// An [`Input`](super::Input).
    pub const INPUT: u16 = 0;
    /// Strings, one after another.
    pub const CLASS_NAMES: u16 = 1;
    /// Strings, one after another.
    pub const LABEL_NAMES: u16 = 2;
    /// Strings, one after another.
    pub const ATTRIBUTE_NAMES: u16 = 3;
    /// How attributes become labels.
    pub const ATTRIBUTES: u16 = 4;
    /// A [`StoredBank`](super::StoredBank).
    pub const BANK: u16 = 5;
    /// The centroids that end a layer and label the nodes for the next.
    pub const QUANTIZER: u16 = 6;
    /// The MLP.
    pub const HEAD: u16 = 7;
    /// Sections from this id on do not affect the scores, and a reader may skip them.
    pub const FIRST_OPTIONAL: u16 = 64;
    /// The masks as graphs, for people to look at.
    pub const MASKS: u16 = 64;
    /// How the training data was read, and its largest graph.
    pub const ORIGIN: u16 = 65;
}

/// A length-prefixed part of the body.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Section<'a> {
    /// One of [`section`].
    pub id: u16,
    /// The content.
    pub bytes: &'a [u8],
}

/// Where the first layer's labels come from, before attributes refine them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Input {
    /// The graph's own labels.
    Labels,
    /// Each node's degree, up to a cap.
    Degrees {
        /// Higher degrees count as this one.
        cap: u16,
    },
    /// The same label for every node.
    Uniform,
}

/// A kernel and its masks.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct StoredBank<'a> {
    /// The kernel's id.
    pub kernel: u16,
    /// The radius of the ego-nets.
    pub radius: u8,
    /// The number of masks.
    pub masks: u16,
    /// The kernel's own bytes.
    pub data: &'a [u8],
}

/// Postcard values that follow one another.
#[derive(Clone, Debug)]
pub struct Sequence<'a, T> {
    rest: &'a [u8],
    item: core::marker::PhantomData<T>,
}

impl<'a, T> Sequence<'a, T> {
    /// Reads `bytes` until they end or stop making sense.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self {
            rest: bytes,
            item: core::marker::PhantomData,
        }
    }

    /// Whether every byte has been read.
    pub fn is_finished(&self) -> bool {
        self.rest.is_empty()
    }

    /// How many bytes have not been read.
    pub fn remaining_bytes(&self) -> usize {
        self.rest.len()
    }
}

impl<'a, T: Deserialize<'a>> Iterator for Sequence<'a, T> {
    type Item = T;

    #[inline(never)]
    fn next(&mut self) -> Option<T> {
        let (item, rest) = postcard::take_from_bytes(self.rest).ok()?;
        self.rest = rest;
        Some(item)
    }
}

/// The CRC-32 of zip and PNG, computed with no table to save flash.
pub(crate) struct Checksum(u32);

impl Checksum {
    pub fn new() -> Self {
        Self(0)
    }

    #[inline(never)]
    pub fn update(&mut self, bytes: &[u8]) {
        // A digest that is resumed, not kept, has constant parameters and so far less code.
        const CRC: Crc<u32, NoTable> = Crc::<u32, NoTable>::new(&CRC_32_ISO_HDLC);
        let mut digest = CRC.digest_with_initial((!self.0).reverse_bits());
        digest.update(bytes);
        self.0 = digest.finalize();
    }

    pub fn value(&self) -> u32 {
        self.0
    }
}

/// The CRC-32 of the parts in turn.
pub fn checksum(parts: &[&[u8]]) -> u32 {
    let mut checksum = Checksum::new();
    parts.iter().for_each(|part| checksum.update(part));
    checksum.value()
}

/// The header that belongs before `body`.
pub fn header(body: &[u8]) -> [[u8; 4]; 4] {
    let [version, length] =
        [FORMAT_VERSION, (HEADER_BYTES + body.len()) as u32].map(u32::to_le_bytes);
    [
        MAGIC,
        version,
        length,
        checksum(&[&MAGIC, &version, &length, body]).to_le_bytes(),
    ]
}

/// Checks the header, and returns the body. Bytes past the stated length are ignored.
pub fn body(bytes: &[u8]) -> Result<&[u8], LoadError> {
    let truncated = |needed_bytes| LoadError::Truncated {
        needed_bytes,
        given_bytes: bytes.len(),
    };
    match bytes.first_chunk() {
        Some(&MAGIC) => {}
        Some([0xFF, 0xFF, 0xFF, 0xFF] | [0, 0, 0, 0]) => return Err(LoadError::Erased),
        _ => return Err(LoadError::NotAModel),
    }
    let &[_, version, length, stated, ..] = bytes.as_chunks::<4>().0 else {
        return Err(truncated(HEADER_BYTES));
    };
    match u32::from_le_bytes(version) {
        FORMAT_VERSION => {}
        // What flash holds when writing stops just after the magic.
        0 | u32::MAX => return Err(LoadError::BadChecksum),
        found => {
            return Err(LoadError::TooNew {
                found,
                supported: FORMAT_VERSION,
            });
        }
    }
    let total = u32::from_le_bytes(length) as usize;
    let body = bytes
        .get(..total)
        .ok_or(truncated(total))?
        .get(HEADER_BYTES..);
    let intact =
        |body: &&[u8]| checksum(&[&MAGIC, &version, &length, body]).to_le_bytes() == stated;
    body.filter(intact).ok_or(LoadError::BadChecksum)
}
