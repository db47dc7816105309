//! A set of named files, in a folder or in a zip.

use std::fs;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::limits::{MAX_ZIP_RATIO, SMALL_ZIP_BYTES};
use super::text::Text;
use crate::{Error, Result};

/// Files that belong together.
pub(super) trait Files {
    /// Their paths below the top, in order, with `/` between the parts. Hidden ones are left out.
    fn names(&self) -> &[String];

    /// Opens the file at this position among the names.
    fn open(&mut self, index: usize) -> Result<Text<'_>>;
}

/// Whether a file or folder is one that an operating system or editor leaves behind.
fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || name == "__MACOSX"
}

/// The files in a folder, and in the folders below it.
pub(super) struct Folder {
    names: Vec<String>,
    paths: Vec<PathBuf>,
}

impl Folder {
    /// Lists files that are at most `depth` folders below `top`.
    pub fn list(top: &Path, depth: usize) -> Result<Self> {
        let mut found = Vec::new();
        let mut pending = vec![(String::new(), top.to_owned(), depth)];
        while let Some((prefix, folder, depth)) = pending.pop() {
            let error = |cause| Error::in_file(&folder, cause);
            let readable = if folder.as_os_str().is_empty() {
                Path::new(".")
            } else {
                &folder
            };
            for entry in fs::read_dir(readable).map_err(error)? {
                let name = entry.map_err(error)?.file_name();
                let (path, name) = (folder.join(&name), name.to_string_lossy());
                if is_hidden(&name) {
                    continue;
                }
                if !path.is_dir() {
                    found.push((format!("{prefix}{name}"), path));
                } else if depth > 0 {
                    pending.push((format!("{prefix}{name}/"), path, depth - 1));
                }
            }
        }
        found.sort();
        let (names, paths) = found.into_iter().unzip();
        Ok(Self { names, paths })
    }
}

impl Files for Folder {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn open(&mut self, index: usize) -> Result<Text<'_>> {
        Text::open(&self.paths[index])
    }
}

/// The files in a zip, which are never written to disk.
pub(super) struct Zip<R> {
    name: String,
    archive: zip::ZipArchive<R>,
    names: Vec<String>,
    entries: Vec<usize>,
}

impl<R: Read + Seek> Zip<R> {
    pub fn new(name: &str, mut bytes: R) -> Result<Self> {
        let error = |cause| Error::input(format_args!("{name}: cannot read the zip: {cause}"));
        let size = bytes
            .seek(SeekFrom::End(0))
            .map_err(|cause| error(cause.into()))?;
        let mut archive = zip::ZipArchive::new(bytes).map_err(error)?;
        let mut found = Vec::new();
        let mut expanded = 0_u64;
        for index in 0..archive.len() {
            let entry = archive.by_index_raw(index).map_err(error)?;
            let parts = entry
                .name()
                .split(['/', '\\'])
                .filter(|part| !["", "."].contains(part));
            let parts = Vec::from_iter(parts);
            if !entry.is_dir() && !parts.iter().copied().any(is_hidden) {
                expanded = expanded.saturating_add(entry.size());
                found.push((parts.join("/"), index));
            }
        }
        if expanded > size.saturating_mul(MAX_ZIP_RATIO).max(SMALL_ZIP_BYTES) {
            return Err(Error::input(format_args!(
                "{name}: past the limit on zip expansion, {MAX_ZIP_RATIO} times its size; if you trust it, unpack it first"
            )));
        }
        found.sort();
        let (names, entries) = found.into_iter().unzip();
        Ok(Self {
            name: name.into(),
            archive,
            names,
            entries,
        })
    }
}

impl<R: Read + Seek> Files for Zip<R> {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn open(&mut self, index: usize) -> Result<Text<'_>> {
        let name = format!("{}/{}", self.name, self.names[index]);
        let entry = self.archive.by_index(self.entries[index]);
        let entry = entry
            .map_err(|cause| Error::input(format_args!("{name}: {cause}; unpack the zip first")))?;
        Ok(Text::new(
            name,
            AsDeclared {
                remaining: entry.size(),
                entry,
            },
        ))
    }
}

/// Holds a zip entry to the size that it declares, on which the limit on expansion relies.
struct AsDeclared<R> {
    entry: R,
    remaining: u64,
}

impl<R: Read> Read for AsDeclared<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.entry.read(buffer)?;
        let remaining = self.remaining.checked_sub(count as u64);
        self.remaining = remaining
            .ok_or_else(|| io::Error::other("the zip expands past the size that it declares"))?;
        Ok(count)
    }
}
