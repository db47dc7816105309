//! Tells the formats apart, and runs the right reader.

use std::path::Path;

use super::collect::{Collector, EachBatch};
use super::files::Folder;
use super::text::Text;
use super::{Dataset, ReadOptions, gin, tu};
use crate::Result;

impl Dataset {
    /// Reads a file or folder in any supported format; the path `-` is standard input.
    ///
    /// `warn` hears of whatever was left out or simplified.
    ///
    /// # Errors
    /// If the input cannot be read, is ambiguous, has no usable record, or is past a limit.
    pub fn read(path: &Path, options: &ReadOptions, warn: &mut dyn FnMut(&str)) -> Result<Self> {
        read(path, options, warn, None)
    }

    /// Reads as [`Dataset::read`] does, but gives the records to `each` in input order, a few
    /// thousand at a time. Every batch numbers its own labels and classes.
    ///
    /// Only a TU dataset is held in memory as a whole.
    ///
    /// # Errors
    /// Those of [`Dataset::read`] and of `each`, possibly after some batches.
    pub fn read_in_batches(
        path: &Path,
        options: &ReadOptions,
        warn: &mut dyn FnMut(&str),
        each: &mut dyn FnMut(&Dataset) -> Result<()>,
    ) -> Result<()> {
        read(path, options, warn, Some(each)).map(drop)
    }
}

fn read<'a>(
    path: &Path,
    options: &'a ReadOptions,
    warn: &'a mut dyn FnMut(&str),
    each: Option<EachBatch<'a>>,
) -> Result<Dataset> {
    let mut out = Collector::new(path.display().to_string(), options, warn, each);
    if path.is_dir() {
        let mut files = Folder::list(path, 0)?;
        let prefix = tu::find(&files).map_err(|cause| out.error(cause))?;
        let prefix = prefix.ok_or_else(|| out.error("there is no TU dataset here"))?;
        tu::read(&mut files, &prefix, &mut out)?;
    } else {
        gin::read(Text::open(path)?, &mut out)?;
    }
    out.finish()
}
