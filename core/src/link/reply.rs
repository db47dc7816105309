//! Sends a board's replies in little flash.

use serde::ser::{Serialize, SerializeTuple, Serializer};

use super::{Fault, Reply, Status, send};

impl Reply<&[i32]> {
    /// Sends the same bytes as [`send`] would, with one copy of postcard's integer encoder in
    /// place of one for each field.
    #[inline(never)]
    pub fn send(&self, sequence: u8, write: impl FnMut(u8)) {
        let (numbers, scores): (&[u32], &[i32]) = match *self {
            Self::Status(Status {
                model,
                nodes,
                edges,
                code_bytes,
                static_bytes,
                stack_bytes,
            }) => match model {
                Ok(id) => (
                    &[
                        0,
                        0,
                        id,
                        nodes,
                        edges,
                        code_bytes,
                        static_bytes,
                        stack_bytes,
                    ],
                    &[],
                ),
                Err(Fault {
                    kind,
                    model,
                    firmware,
                }) => (
                    &[
                        0,
                        1,
                        kind as u32,
                        model,
                        firmware,
                        nodes,
                        edges,
                        code_bytes,
                        static_bytes,
                        stack_bytes,
                    ],
                    &[],
                ),
            },
            Self::Prediction {
                class,
                confidence,
                ticks,
                scores,
            } => (&[1, class, confidence, ticks, scores.len() as u32], scores),
            Self::Refused(refusal) => (&[2, refusal as u32], &[]),
        };
        send(sequence, &Numbers(numbers, scores), write);
    }
}

/// Integers that follow one another, with no count before them.
struct Numbers<'a>(&'a [u32], &'a [i32]);

impl Serialize for Numbers<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut tuple = serializer.serialize_tuple(self.0.len() + self.1.len())?;
        self.0
            .iter()
            .try_for_each(|number| tuple.serialize_element(number))?;
        self.1
            .iter()
            .try_for_each(|number| tuple.serialize_element(number))?;
        tuple.end()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::link::{FaultKind, Refusal};

    #[test]
    fn the_bytes_are_those_of_the_derived_encoding() {
        let status = |model| {
            Reply::Status(Status {
                model,
                nodes: 128,
                edges: 256,
                code_bytes: 12_000,
                static_bytes: 5000,
                stack_bytes: 700,
            })
        };
        for reply in [
            status(Ok(u32::MAX)),
            status(Err(Fault {
                kind: FaultKind::TooNew,
                model: 9,
                firmware: 1,
            })),
            Reply::Prediction {
                class: 2,
                confidence: 1 << 30,
                ticks: 0,
                scores: &[i32::MIN, -1, 300][..],
            },
            Reply::Refused(Refusal::BadGraph),
        ] {
            let [mut short, mut derived] = [const { heapless::Vec::<u8, 64>::new() }; 2];
            reply.send(3, |byte| short.push(byte).unwrap());
            send(3, &reply, |byte| derived.push(byte).unwrap());
            assert_eq!(short, derived);
        }
    }
}
