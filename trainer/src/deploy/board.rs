//! The host's end of the serial link.

use std::io::{self, BufRead, BufReader, Write};
use std::time::{Duration, Instant};

use gknn_core::link::{self, Fields, Frame, Reply, Request, Status};
use serialport::SerialPort;

use crate::{Error, Result};

/// The least time that a reply is given before the request is sent again.
const LEAST_PATIENCE: Duration = Duration::from_millis(200);
/// A start bit, eight data bits and a stop bit.
const BITS_PER_BYTE: u32 = 10;
/// Input this long with no end of frame is text or noise, and is dropped.
const MAX_FRAME_BYTES: usize = 1 << 20;

/// A board that runs the example firmware, at the other end of a serial port.
pub struct Board {
    port: BufReader<Box<dyn SerialPort>>,
    path: String,
    baud: u32,
    timeout: Duration,
    sequence: u8,
    /// The start of a frame that is still arriving.
    partial: Vec<u8>,
    /// How long the board took over its slowest graph.
    slowest: Duration,
    /// The bytes that came since the last request or sound frame.
    heard_bytes: usize,
    pub(super) resent: usize,
}

impl Board {
    /// Opens a serial port. A request that has no reply within `timeout` will be an error.
    ///
    /// # Errors
    /// If the port cannot be opened.
    pub fn open(path: &str, baud: u32, timeout: Duration) -> Result<Self> {
        let port = serialport::new(path, baud).open().map_err(|cause| {
            Error::input(format_args!(
                "{path}: cannot open it as a serial port: {cause}"
            ))
        })?;
        Ok(Self {
            port: BufReader::new(port),
            path: path.to_owned(),
            baud: baud.max(1),
            timeout,
            sequence: 0,
            partial: Vec::new(),
            slowest: Duration::ZERO,
            heard_bytes: 0,
            resent: 0,
        })
    }

    pub(super) fn status(&mut self) -> Result<Status> {
        match self.ask(&Request::Status)? {
            Reply::Status(status) => Ok(status),
            _ => Err(self.error("the board did not understand a request for its status")),
        }
    }

    /// Sends a request until its reply arrives. The wait doubles each time, so that a board which
    /// is only slow is not flooded.
    pub(super) fn ask(&mut self, request: &Request<'_>) -> Result<Reply<Vec<i32>>> {
        self.sequence = self.sequence.wrapping_add(1);
        self.heard_bytes = 0;
        let mut frame = Vec::new();
        link::send(self.sequence, request, |byte| frame.push(byte));
        let on_the_line = Duration::from_secs(frame.len() as u64) * BITS_PER_BYTE / self.baud;
        let deadline = Instant::now() + self.timeout + on_the_line;
        let mut patience = LEAST_PATIENCE.max(2 * self.slowest).min(self.timeout / 4) + on_the_line;
        loop {
            let sent = Instant::now();
            let answer = self
                .write(&frame)
                .and_then(|()| self.await_reply(deadline.min(sent + patience)));
            match answer {
                Ok(Frame {
                    message: Some(reply),
                    ..
                }) => {
                    self.slowest = self.slowest.max(sent.elapsed());
                    return Ok(reply);
                }
                Ok(Frame { version, .. }) => {
                    return Err(self.error(format_args!(
                        "the reply is in version {version} of the protocol and cannot be read as version {}; build the firmware from this release of gknn",
                        link::VERSION
                    )));
                }
                Err(cause) if cause.kind() != io::ErrorKind::TimedOut => {
                    return Err(self.error(format_args!("the connection was lost: {cause}")));
                }
                Err(_) if Instant::now() >= deadline => return Err(self.timed_out()),
                Err(_) => {
                    self.resent += 1;
                    patience *= 2;
                }
            }
        }
    }

    fn write(&mut self, frame: &[u8]) -> io::Result<()> {
        let port = self.port.get_mut();
        port.set_timeout(self.timeout)?;
        port.write_all(frame)
    }

    /// Passes over noise, and replies to earlier requests.
    fn await_reply(&mut self, deadline: Instant) -> io::Result<Frame<Reply<Vec<i32>>>> {
        loop {
            let remaining = deadline.checked_duration_since(Instant::now());
            self.port
                .get_mut()
                .set_timeout(remaining.ok_or(io::ErrorKind::TimedOut)?)?;
            let arrived = self.port.fill_buf()?;
            if arrived.is_empty() {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            let end = arrived.iter().position(|&byte| byte == 0);
            let taken = end.map_or(arrived.len(), |end| end + 1);
            self.partial.extend(&arrived[..taken]);
            self.port.consume(taken);
            self.heard_bytes += taken;
            if end.is_some() || self.partial.len() > MAX_FRAME_BYTES {
                let frame = link::receive(self.partial.drain(..), Fields::take);
                match frame {
                    Some(frame) if frame.sequence == self.sequence => return Ok(frame),
                    Some(_) => self.heard_bytes = 0,
                    None => {}
                }
            }
        }
    }

    fn timed_out(&self) -> Error {
        let advice = if self.heard_bytes == 0 {
            "check the port, the cable and that the gknn firmware is running, or raise --timeout"
        } else {
            "bytes arrived but made no sense, so check --baud and that the board runs the gknn firmware"
        };
        self.error(format_args!(
            "timed out: no reply from the board in {:?}; {advice}",
            self.timeout
        ))
    }

    pub(super) fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::input(format_args!("{}: {cause}", self.path))
    }
}
