//! Finding and reading run folders.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::{Error, FORMAT_VERSION, Manifest, Run, text};

pub(crate) const MANIFEST_FILE: &str = "run.json";
pub(crate) const LOG_FILE: &str = "results.jsonl";

pub(crate) const MANIFEST_LIMIT_MIB: u64 = 64;
pub(crate) const LINE_LIMIT_BYTES: u64 = 512 << 20;

pub fn is_run_folder(path: &Path) -> bool {
    path.join(MANIFEST_FILE).is_file()
}

/// The run folders directly inside `parent`, oldest first.
pub fn runs_in(parent: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut runs = Vec::new();
    for entry in fs::read_dir(parent).map_err(Error::io("list", parent))? {
        let path = entry.map_err(Error::io("list", parent))?.path();
        if is_run_folder(&path) {
            runs.push((Manifest::read(&path)?.started, path));
        }
    }
    runs.sort();
    Ok(runs.into_iter().map(|(_, path)| path).collect())
}

/// The run in `parent` that started last.
pub fn latest_run(parent: &Path) -> Result<PathBuf, Error> {
    let runs = if parent.is_dir() { runs_in(parent)? } else { Vec::new() };
    runs.into_iter().next_back().ok_or_else(|| Error::NoRuns(parent.to_owned()))
}

impl Manifest {
    pub fn read(folder: &Path) -> Result<Self, Error> {
        if !is_run_folder(folder) {
            return Err(Error::NotARun(folder.to_owned()));
        }
        let path = folder.join(MANIFEST_FILE);
        Self::parse(&text::read(&path, MANIFEST_LIMIT_MIB)?, &path)
    }

    /// Parses the text of a `run.json`. `path` only names it in errors.
    pub fn parse(text: &str, path: &Path) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Versioned {
            format_version: u32,
        }
        let damaged = |error: serde_json::Error| Error::Damaged {
            path: path.to_owned(),
            line: error.line(),
            cause: error.to_string(),
        };
        // The version comes first: a newer manifest may not fit our fields at all.
        let found = serde_json::from_str::<Versioned>(text).map_err(damaged)?.format_version;
        if found > FORMAT_VERSION {
            return Err(Error::TooNew { path: path.to_owned(), found });
        }
        serde_json::from_str(text).map_err(damaged)
    }
}

impl Run {
    /// Reads a run folder, finished or not, without changing it.
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let manifest = Manifest::read(folder)?;
        let path = folder.join(LOG_FILE);
        let log = File::open(&path).map_err(Error::io("read", &path))?;
        Self::read(manifest, log, &path)
    }

    /// Reads a result log from anywhere. `path` only names it in errors.
    pub fn read(manifest: Manifest, log: impl Read, path: &Path) -> Result<Self, Error> {
        let mut run = Self::new(manifest);
        run.replay(log, path)?;
        run.drop_stale();
        Ok(run)
    }

    /// Applies each whole line, and returns the bytes that they fill. A last line with no line
    /// end is a write that was cut short, and is left out.
    pub(crate) fn replay(&mut self, log: impl Read, path: &Path) -> Result<u64, Error> {
        let mut log = BufReader::with_capacity(1 << 16, log);
        let mut bytes = Vec::new();
        let mut whole_bytes = 0;
        for line in 1.. {
            let damaged = |cause: String| Error::Damaged { path: path.to_owned(), line, cause };
            bytes.clear();
            let read = log.by_ref().take(LINE_LIMIT_BYTES).read_until(b'\n', &mut bytes);
            let length = read.map_err(Error::io("read", path))? as u64;
            if length == LINE_LIMIT_BYTES {
                return Err(damaged(format!(
                    "the line is longer than {} MiB",
                    LINE_LIMIT_BYTES >> 20
                )));
            }
            if bytes.last() != Some(&b'\n') {
                break;
            }
            if !bytes.trim_ascii().is_empty() {
                let entry =
                    serde_json::from_slice(&bytes).map_err(|error| damaged(error.to_string()))?;
                self.apply(entry).map_err(damaged)?;
            }
            whole_bytes += length;
        }
        Ok(whole_bytes)
    }
}
