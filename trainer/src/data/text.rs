//! An input as text, read a line at a time.

use std::fmt::{self, Display};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use super::limits::{self, MAX_RECORD_BYTES};
use crate::{Error, Result};

/// How much of a file is looked at to learn its format and layout.
const HEAD_BYTES: u64 = 1 << 20;

/// A line of a file, as messages give it.
#[derive(Clone, Copy)]
pub(super) struct Place<'a>(pub &'a str, pub usize);

impl Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.0, self.1)
    }
}

/// A named stream of text.
pub(super) struct Text<'a> {
    pub name: String,
    /// Always valid UTF-8.
    reader: BufReader<Box<dyn Read + 'a>>,
    line: Vec<u8>,
    /// The number of the last line read, from 1.
    pub line_number: usize,
    after_carriage_return: bool,
}

impl<'a> Text<'a> {
    pub fn new(name: impl Display, bytes: impl Read + 'a) -> Self {
        let decoded = encoding_rs_io::DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true)
            .build(bytes);
        Self {
            name: name.to_string(),
            reader: BufReader::new(Box::new(decoded)),
            line: Vec::new(),
            line_number: 0,
            after_carriage_return: false,
        }
    }

    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(|cause| Error::in_file(path, cause))?;
        Ok(Self::new(path.display(), file))
    }

    /// The start of the text, which is left to be read again. It may end in mid-line.
    pub fn head(&mut self) -> Result<String> {
        let mut head = Vec::new();
        let read = self.reader.by_ref().take(HEAD_BYTES).read_to_end(&mut head);
        read.map_err(|cause| Error::input(format_args!("{}: {cause}", self.name)))?;
        let text = String::from_utf8_lossy(&head).into_owned();
        let rest = std::mem::replace(&mut self.reader, BufReader::new(Box::new(io::empty())));
        self.reader = BufReader::new(Box::new(io::Cursor::new(head).chain(rest)));
        Ok(text)
    }

    /// All of the text, for a format that cannot be read in pieces.
    pub fn whole(&mut self) -> Result<String> {
        let mut whole = Vec::new();
        let read = self
            .reader
            .by_ref()
            .take(MAX_RECORD_BYTES as u64 + 1)
            .read_to_end(&mut whole);
        let error = |cause: &dyn Display| Error::input(format_args!("{}: {cause}", self.name));
        read.map_err(|cause| error(&cause))?;
        limits::check(
            whole.len(),
            MAX_RECORD_BYTES,
            "bytes in a GraphML or JSON file; use JSON Lines",
        )
        .map_err(|cause| error(&cause))?;
        String::from_utf8(whole).map_err(|cause| error(&cause))
    }

    /// A fault in the last line read.
    pub fn error(&self, cause: impl Display) -> Error {
        Error::input(format_args!(
            "{}: {cause}",
            Place(&self.name, self.line_number.max(1))
        ))
    }

    /// Moves to the next line, if there is one. Lines end in LF, CRLF or CR.
    pub fn advance(&mut self) -> Result<bool> {
        self.line.clear();
        self.line_number += 1;
        loop {
            let buffer = match self.reader.fill_buf() {
                Ok(buffer) => buffer,
                Err(cause) => return Err(self.error(cause)),
            };
            if buffer.is_empty() {
                self.line_number -= usize::from(self.line.is_empty());
                return Ok(!self.line.is_empty());
            }
            if std::mem::take(&mut self.after_carriage_return) && buffer[0] == b'\n' {
                self.reader.consume(1);
                continue;
            }
            let end = buffer
                .iter()
                .position(|&byte| byte == b'\n' || byte == b'\r');
            let length = end.unwrap_or(buffer.len());
            self.line.extend_from_slice(&buffer[..length]);
            self.after_carriage_return = buffer.get(length) == Some(&b'\r');
            self.reader.consume(length + usize::from(end.is_some()));
            limits::check(self.line.len(), MAX_RECORD_BYTES, "bytes in a line")
                .map_err(|cause| self.error(cause))?;
            if end.is_some() {
                return Ok(true);
            }
        }
    }

    /// Moves to the next line that is not blank, if there is one.
    pub fn advance_past_blanks(&mut self) -> Result<bool> {
        while self.advance()? {
            if !self.line.trim_ascii().is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The current line, without its end.
    pub fn line(&self) -> &str {
        std::str::from_utf8(&self.line).unwrap_or_default()
    }
}
