//! Writing results so that no file is damaged and users' text stays text.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::{Error, Result};

/// A file that is replaced only by a complete new one.
///
/// Make it before the slow work, so that an unwritable path is found early.
#[derive(Debug)]
pub struct OutputFile {
    path: PathBuf,
}

impl OutputFile {
    /// Checks that `path` can be written, and leaves it as it is.
    ///
    /// # Errors
    /// If the path is a folder, is read-only, or lies in a folder that cannot be written.
    pub fn new(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        // Through a symbolic link, replace what it points to.
        let file = Self {
            path: fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()),
        };
        if path.is_dir()
            || path
                .as_os_str()
                .to_string_lossy()
                .ends_with(std::path::is_separator)
        {
            return Err(Error::in_file(
                path,
                "cannot write: it is a folder; name a file in it",
            ));
        }
        if path.is_file() {
            File::options()
                .append(true)
                .open(path)
                .map_err(|cause| file.error(cause))?;
        }
        if !file.is_device() {
            file.temporary().map_err(|cause| file.error(cause))?;
        }
        Ok(file)
    }

    /// Replaces the file with `bytes`.
    ///
    /// # Errors
    /// If writing fails. The old file is then untouched.
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        self.write_with(|out| out.write_all(bytes))
    }

    /// Replaces the file with what `fill` writes.
    ///
    /// # Errors
    /// If `fill` or writing fails. The old file is then untouched.
    pub fn write_with(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let fill = |file: &File| {
            let mut out = BufWriter::new(file);
            fill(&mut out)?;
            out.flush()
        };
        let replace = || {
            if self.is_device() {
                return fill(&File::create(&self.path)?);
            }
            let temporary = self.temporary()?;
            fill(temporary.as_file())?;
            if let Ok(old) = fs::metadata(&self.path) {
                temporary.as_file().set_permissions(old.permissions())?;
            }
            temporary.as_file().sync_all()?;
            temporary
                .persist(&self.path)
                .map(drop)
                .map_err(|failure| failure.error)
        };
        replace().map_err(|cause| self.error(cause))
    }

    /// Whether the path is something like `/dev/null` or a pipe, which must not be replaced.
    fn is_device(&self) -> bool {
        self.path.exists() && !self.path.is_file()
    }

    fn temporary(&self) -> io::Result<NamedTempFile> {
        let folder = self.path.parent().unwrap_or(Path::new(""));
        // An ordinary file, since a temporary one would be private to its owner.
        tempfile::Builder::new()
            .prefix(".gknn-")
            .make_in(folder, |path| File::create_new(path))
    }

    fn error(&self, cause: io::Error) -> Error {
        Error::in_file(&self.path, format_args!("cannot write: {cause}"))
    }
}

/// Users' text as a CSV cell that a spreadsheet will not run as a formula.
pub(crate) fn spreadsheet_text(text: &str) -> Cow<'_, str> {
    let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
    if text.trim_start().starts_with(['=', '+', '-', '@']) && !is_number {
        Cow::Owned(format!("'{text}"))
    } else {
        Cow::Borrowed(text)
    }
}

/// Writes one row of CSV.
pub(crate) fn write_row<W: Write, T: AsRef<str>>(
    table: &mut csv::Writer<W>,
    cells: impl IntoIterator<Item = T>,
) -> io::Result<()> {
    let write = || {
        for cell in cells {
            table.write_field(spreadsheet_text(cell.as_ref()).as_bytes())?;
        }
        table.write_record(None::<&[u8]>)
    };
    write().map_err(|error| match error.into_kind() {
        csv::ErrorKind::Io(cause) => cause,
        other => io::Error::other(format!("{other:?}")),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_no_litter() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("model");
        fs::write(&path, "old").unwrap();
        let file = OutputFile::new(&path).unwrap();
        let failed = file.write_with(|out| {
            out.write_all(b"half")?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert!(failed.unwrap_err().to_string().contains("cannot write"));
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
        file.write(b"new").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"new");
    }

    #[test]
    fn formulas_are_defused_and_numbers_are_not() {
        for (text, cell) in [
            ("=1+1", "'=1+1"),
            ("-1", "-1"),
            ("-inf", "'-inf"),
            ("a=b", "a=b"),
        ] {
            assert_eq!(spreadsheet_text(text), cell);
        }
    }
}
