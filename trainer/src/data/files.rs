//! A set of named files, in a folder or in a zip.

use std::fs;
use std::path::{Path, PathBuf};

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
