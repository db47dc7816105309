//! Output paths, checked before any slow work.

use std::fs;
use std::path::{self, Path, PathBuf};

use gknn_trainer::{Error, ErrorKind, OutputFile, Result};

/// Checks that `path` can be written, and is none of the command's `other` files.
pub fn output_file(path: &Path, others: &[Option<&PathBuf>]) -> Result<OutputFile> {
    let file = OutputFile::new(path)?;
    let place = |path: &Path| {
        fs::canonicalize(path)
            .or_else(|_| path::absolute(path))
            .ok()
    };
    // Many outputs can share a device such as /dev/null.
    let is_device = path.exists() && !path.is_file();
    if !is_device
        && others
            .iter()
            .flatten()
            .any(|other| place(other) == place(path))
    {
        return Err(Error::new(
            ErrorKind::Usage,
            format_args!(
                "{}: the command uses this file already; write to another",
                path.display()
            ),
        ));
    }
    Ok(file)
}
