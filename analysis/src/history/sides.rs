//! The two sides of a comparison, from whatever the user names.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use rayon::prelude::*;
use records::{Manifest, Run};

use super::{Night, RUN_LIMIT, Standing, folder_name};
use crate::import::{self, Error, name_of};

/// Opens runs, histories and other programs' files, and gathers what the importers warn of.
#[derive(Default)]
pub struct Opener {
    warnings: Mutex<Vec<String>>,
}

impl Opener {
    /// The [`Opener::baseline`] in `base`, and the run at `new`, read at the same time.
    pub fn sides(&self, base: &Path, new: &Path) -> Result<(Vec<Night>, Run), Error> {
        let (baseline, run) = rayon::join(|| self.baseline(base, new), || self.run(new));
        Ok((baseline?, run?))
    }

    /// The runs or the result files in a folder, oldest first. Anything else is one night.
    pub fn nights(&self, path: &Path) -> Result<Vec<Night>, Error> {
        self.open_latest(&parts_of(path)?)
    }

    /// The nights in `path` that count as the baseline of the run at `new`. If that is itself in
    /// the history, only the runs before it count.
    pub fn baseline(&self, path: &Path, new: &Path) -> Result<Vec<Night>, Error> {
        if is_vacant(path) {
            return Ok(Vec::new());
        }
        let parts = parts_of(path)?;
        // A folder of files against a folder of files: each file is a round of its side.
        if parts == [path] || runs_below(path)?.is_empty() && is_folder_of_files(new)? {
            return Ok(vec![Night::new(name_of(path), self.run(path)?)]);
        }
        let (own_path, copy) =
            (new.canonicalize().ok(), Manifest::read(new).ok().map(|it| folder_name(&it)));
        let is_new = |part: &PathBuf| {
            part.canonicalize().ok() == own_path
                || copy.as_ref().is_some_and(|it| part.ends_with(it))
        };
        let mut counted = Vec::new();
        for part in parts.into_iter().take_while(|part| !is_new(part)) {
            if Standing::of(&part)? != Standing::Rejected {
                counted.push(part);
            }
        }
        self.open_latest(&counted)
    }

    pub fn into_warnings(self) -> Vec<String> {
        let mut warnings = self.warnings.into_inner().unwrap_or_default();
        warnings.sort();
        warnings
    }

    /// A run folder, or anything that `import` reads.
    fn run(&self, path: &Path) -> Result<Run, Error> {
        if records::is_run_folder(path) {
            return Ok(Run::open(path)?);
        }
        let imported = import::read(&[path.to_owned()])?;
        self.warnings.lock().expect("adding a warning cannot panic").extend(imported.warnings);
        Ok(imported.run)
    }

    fn open_latest(&self, parts: &[PathBuf]) -> Result<Vec<Night>, Error> {
        let open = |part: &PathBuf| {
            Ok(Night {
                standing: Standing::of(part)?,
                ..Night::new(name_of(part), self.run(part)?)
            })
        };
        parts[parts.len().saturating_sub(RUN_LIMIT)..].par_iter().map(open).collect()
    }
}

/// The latest run of a folder of runs. Any other path stands for itself.
pub fn latest_in(path: &Path) -> Result<PathBuf, Error> {
    Ok(runs_below(path)?.pop().unwrap_or_else(|| path.to_owned()))
}

/// Whether a history has yet to get its first run.
pub fn is_vacant(path: &Path) -> bool {
    let is_hidden =
        |entry: std::fs::DirEntry| entry.file_name().as_encoded_bytes().starts_with(b".");
    !path.exists() || path.read_dir().is_ok_and(|entries| entries.flatten().all(is_hidden))
}

/// Whether runs may be added: a history is a folder of runs, or nothing yet.
pub fn is_history(path: &Path) -> Result<bool, Error> {
    Ok(is_vacant(path) || !runs_below(path)?.is_empty())
}

fn parts_of(path: &Path) -> Result<Vec<PathBuf>, Error> {
    let runs = runs_below(path)?;
    if !runs.is_empty() {
        return Ok(runs);
    }
    if is_folder_of_files(path)? { import::result_files(path) } else { Ok(vec![path.to_owned()]) }
}

fn is_folder_of_files(path: &Path) -> Result<bool, Error> {
    Ok(!records::is_run_folder(path) && !import::result_files(path)?.is_empty())
}

fn runs_below(path: &Path) -> Result<Vec<PathBuf>, records::Error> {
    if path.is_dir() && !records::is_run_folder(path) {
        records::runs_in(path)
    } else {
        Ok(Vec::new())
    }
}
