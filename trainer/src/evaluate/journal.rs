//! A folder of finished runs, from which a search resumes and shards merge.
//!
//! Each process appends to a file of its own, so none needs a lock, and files from several machines
//! can be copied together. A file is JSON Lines: an [`Identity`], and then a [`Trial`] a line.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use super::contest::Trial;
use super::split::Split;
use crate::data::Dataset;
use crate::model::to_postcard;
use crate::{Error, Result};

const PREFIX: &str = "runs-";
const SUFFIX: &str = ".jsonl";

/// Checksums of all that a run's result depends on, besides its fold and candidate.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    version: String,
    data: u64,
    folds: u64,
    options: u64,
}

impl Identity {
    pub fn new(datasets: &[&Dataset], splits: &[Split], options: impl std::fmt::Debug) -> Self {
        let crc = crc::Crc::<u64>::new(&crc::CRC_64_XZ);
        let mut digest = crc.digest();
        for data in datasets {
            let names = (&data.class_names, &data.label_names, &data.attribute_names);
            digest.update(&to_postcard(&(data.records.len(), names, &data.columns)));
            for record in &data.records {
                let graph = &record.graph;
                let labels: Vec<u16> = graph.labels.iter().map(|label| label.0).collect();
                digest.update(&to_postcard(&(
                    record.class,
                    labels,
                    &graph.edges,
                    &graph.attributes,
                )));
            }
        }
        Self {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            data: digest.finalize(),
            folds: crc.checksum(&to_postcard(&splits)),
            options: crc.checksum(format!("{options:?}").as_bytes()),
        }
    }

    fn difference(&self, other: &Self) -> Option<&'static str> {
        [
            (self.version != other.version, "another version of gknn"),
            (self.data != other.data, "other data"),
            (
                self.options != other.options,
                "other options or another seed",
            ),
            (self.folds != other.folds, "other folds"),
        ]
        .into_iter()
        .find_map(|(differs, what)| differs.then_some(what))
    }
}

pub struct Journal {
    folder: PathBuf,
    identity: Identity,
    file: Option<Mutex<File>>,
}

impl Journal {
    /// Gives every recorded run to `each`, which refuses one that makes no sense.
    pub fn read(
        folder: &Path,
        identity: Identity,
        each: &mut dyn FnMut(Trial) -> bool,
    ) -> Result<Self> {
        let list = || -> io::Result<Vec<PathBuf>> {
            fs::create_dir_all(folder)?;
            fs::read_dir(folder)?
                .map(|entry| Ok(entry?.path()))
                .collect()
        };
        let mut paths = list().map_err(|cause| {
            Error::in_file(
                folder,
                format_args!("cannot be the journal's folder: {cause}"),
            )
        })?;
        paths.sort();
        for path in paths {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if name.starts_with(PREFIX) && name.ends_with(SUFFIX) {
                read_file(&path, &identity, each).map_err(|cause| Error::in_file(&path, cause))?;
            }
        }
        Ok(Self {
            folder: folder.to_owned(),
            identity,
            file: None,
        })
    }

    /// Starts this process's file.
    pub fn start(&mut self) -> Result<()> {
        let mut builder = tempfile::Builder::new();
        let made = builder
            .prefix(PREFIX)
            .suffix(SUFFIX)
            .rand_bytes(12)
            .make_in(&self.folder, |path| File::create_new(path));
        let (file, _) = made
            .and_then(|file| Ok(file.keep()?))
            .map_err(|cause| self.error(cause))?;
        self.file = Some(Mutex::new(file));
        self.append(&self.identity)
    }

    pub fn append(&self, value: &impl Serialize) -> Result<()> {
        let write = || {
            let mut line = serde_json::to_vec(value)?;
            line.push(b'\n');
            let file = self.file.as_ref().expect("started before any run");
            file.lock().expect("no writer panics").write_all(&line)
        };
        write().map_err(|cause| self.error(cause))
    }

    fn error(&self, cause: io::Error) -> Error {
        Error::in_file(
            &self.folder,
            format_args!("cannot write the journal: {cause}"),
        )
    }
}

fn read_file(path: &Path, identity: &Identity, each: &mut dyn FnMut(Trial) -> bool) -> Result<()> {
    let (mut file, mut line) = (BufReader::new(File::open(path)?), Vec::new());
    for number in 1.. {
        line.clear();
        file.read_until(b'\n', &mut line)?;
        // A line with no end was cut short by a kill, or is being written now.
        if !line.ends_with(b"\n") {
            break;
        }
        let damaged = || {
            Error::input(format_args!(
                "line {number} is damaged; delete this file, and its runs are made again"
            ))
        };
        if number == 1 {
            let found = serde_json::from_slice(&line).map_err(|_| damaged())?;
            if let Some(difference) = identity.difference(&found) {
                return Err(Error::input(format_args!(
                    "this journal was made with {difference}; give --journal a new folder"
                )));
            }
        } else if !serde_json::from_slice(&line).is_ok_and(&mut *each) {
            return Err(damaged());
        }
    }
    Ok(())
}
