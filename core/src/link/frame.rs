//! Frames on a serial line: a version, a sequence number, a postcard message and a CRC-32, in COBS.
//!
//! Both directions stream, so a board never holds a whole frame.

use cobs::{DecodeResult, DecoderState};
use postcard::Error;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::model::format::Checksum;

/// The version of the messages. It and the sequence number start a frame in every version.
pub const VERSION: u8 = 1;

/// The most bytes that follow one COBS length byte.
const BLOCK_BYTES: usize = 254;

/// The CRC-32 of any bytes followed by their own CRC-32.
const RESIDUE: u32 = 0x2144_DF1C;

/// A frame whose checksum was right.
#[derive(Debug, PartialEq, Eq)]
pub struct Frame<T> {
    /// The sender's [`VERSION`].
    pub version: u8,
    /// The number of a request, which its reply repeats.
    pub sequence: u8,
    /// The message, unless it is of another version or makes no sense.
    pub message: Option<T>,
}

/// Sends one frame, byte by byte.
pub fn send(sequence: u8, message: &impl Serialize, mut write: impl FnMut(u8)) {
    // This ends whatever noise or text came before.
    write(0);
    let mut outgoing = Outgoing {
        write,
        block: heapless::Vec::new(),
        checksum: Checksum::new(),
    };
    // Writing cannot fail, and the messages are plain data.
    let _ = postcard::serialize_with_flavor(&(VERSION, sequence, message), &mut outgoing);
    outgoing.push_all(&outgoing.checksum.value().to_le_bytes());
    outgoing.end_block();
    (outgoing.write)(0);
}

/// Takes bytes up to the end of the next frame, and has `read` make a message of its fields.
///
/// Returns `None` for a damaged frame, in which case whatever `read` stored is not to be used.
pub fn receive<I: Iterator<Item = u8>, T>(
    bytes: I,
    read: impl FnOnce(&mut Fields<I>) -> Option<T>,
) -> Option<Frame<T>> {
    let mut fields = Fields {
        bytes,
        state: Some(DecoderState::Idle),
        checksum: Checksum::new(),
    };
    let (version, sequence) = (fields.byte()?, fields.byte()?);
    let message = (version == VERSION).then(|| read(&mut fields)).flatten();
    let mut unread = 0usize;
    while fields.byte().is_some() {
        unread = unread.saturating_add(1);
    }
    (fields.checksum.value() == RESIDUE).then_some(Frame {
        version,
        sequence,
        message: message.filter(|_| unread >= size_of::<u32>()),
    })
}

struct Outgoing<W> {
    write: W,
    block: heapless::Vec<u8, BLOCK_BYTES>,
    checksum: Checksum,
}

impl<W: FnMut(u8)> Outgoing<W> {
    #[inline(never)]
    fn push_all(&mut self, bytes: &[u8]) {
        self.checksum.update(bytes);
        for &byte in bytes {
            if byte == 0 || (self.block.push(byte).is_ok() && self.block.is_full()) {
                self.end_block();
            }
        }
    }

    #[inline(never)]
    fn end_block(&mut self) {
        (self.write)(self.block.len() as u8 + 1);
        self.block.iter().copied().for_each(&mut self.write);
        self.block.clear();
    }
}

impl<W: FnMut(u8)> postcard::ser_flavors::Flavor for &mut Outgoing<W> {
    type Output = ();

    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        self.push_all(bytes);
        Ok(())
    }

    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

/// The fields of a frame that is still arriving.
pub struct Fields<I> {
    bytes: I,
    /// `None` once the frame has ended.
    state: Option<DecoderState>,
    checksum: Checksum,
}

impl<I: Iterator<Item = u8>> Fields<I> {
    /// The next value. It cannot be a float or text, which postcard reads from a buffer.
    #[inline(never)]
    pub fn take<T: DeserializeOwned>(&mut self) -> Option<T> {
        T::deserialize(&mut postcard::Deserializer::from_flavor(self)).ok()
    }

    #[inline(never)]
    fn byte(&mut self) -> Option<u8> {
        loop {
            match self.state.as_mut()?.feed(self.bytes.next()?) {
                Ok(DecodeResult::DataContinue(byte)) => {
                    self.checksum.update(&[byte]);
                    return Some(byte);
                }
                Ok(DecodeResult::NoData | DecodeResult::DataStart) => {}
                Ok(DecodeResult::DataComplete) | Err(_) => self.state = None,
            }
        }
    }
}

impl<'a, I: Iterator<Item = u8>> postcard::de_flavors::Flavor<'a> for &'a mut Fields<I> {
    type Remainder = ();
    type Source = ();

    fn pop(&mut self) -> postcard::Result<u8> {
        self.byte().ok_or(Error::DeserializeUnexpectedEnd)
    }

    fn try_take_n(&mut self, _: usize) -> postcard::Result<&'a [u8]> {
        Err(Error::WontImplement)
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn framed(message: &impl Serialize) -> heapless::Vec<u8, 1024> {
        let mut line = heapless::Vec::new();
        send(7, message, |byte| line.push(byte).unwrap());
        line
    }

    #[test]
    fn a_frame_has_these_bytes() {
        // The checksum is zlib's `crc32(bytes([1, 7, 0, 0xAC, 2]))`.
        assert_eq!(
            framed(&(0u8, 300u32)),
            [0, 3, 1, 7, 7, 0xAC, 2, 0xDD, 0x74, 0x29, 0x8A, 0]
        );
    }

    #[test]
    fn runs_of_any_length_are_plain_cobs() {
        for length in 0..600 {
            let mut line = framed(&&[9u8; 600][..length]);
            let end = line.len() - 1;
            let decoded = cobs::decode_in_place(&mut line[1..end]).unwrap();
            let (fields, checksum): ((u8, u8, &[u8]), _) =
                postcard::take_from_bytes(&line[1..=decoded]).unwrap();
            assert_eq!(fields, (VERSION, 7, &[9; 600][..length]));
            assert_eq!(checksum.len(), 4);
        }
    }

    #[test]
    fn a_changed_or_dropped_byte_costs_only_its_own_frame() {
        let (bad, good) = (framed(&[1000u32, 0, 5]), framed(&[4u32, 5, 6]));
        for place in 1..bad.len() - 1 {
            for replacement in [
                None,
                Some(0),
                Some(bad[place] ^ 0x10),
                Some(bad[place] ^ 0xFF),
            ] {
                let damaged = bad[..place]
                    .iter()
                    .chain(&replacement)
                    .chain(&bad[place + 1..]);
                let mut line = damaged.chain(&good).copied().peekable();
                let mut messages = heapless::Vec::<[u32; 3], 2>::new();
                while line.peek().is_some() {
                    messages.extend(
                        receive(&mut line, Fields::take::<[u32; 3]>)
                            .and_then(|frame| frame.message),
                    );
                }
                // A last length byte that is too high changes none of the content.
                messages.retain(|message| *message != [1000, 0, 5]);
                assert_eq!(messages, [[4, 5, 6]], "{place} {replacement:?}");
            }
        }
    }

    #[test]
    fn the_checksum_is_never_taken_for_a_field() {
        let frame = receive(framed(&1u8).into_iter(), Fields::take::<[u8; 2]>);
        assert_eq!(frame.unwrap().message, None);
    }
}
