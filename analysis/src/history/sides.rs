//! The two sides of a comparison, from whatever the user names.

use std::path::{Path, PathBuf};

use records::Run;

use super::{Night, RUN_LIMIT, Standing, folder_name, runs_in};
use crate::import::{self, Error, name_of};

/// Opens runs, histories and other programs' files, and gathers what the importers warn of.
#[derive(Default)]
pub struct Opener {
    pub warnings: Vec<String>,
}

impl Opener {
    /// A run with its folder or file: a run folder, the latest in a folder of runs, or anything
    /// that `import` reads.
    pub fn run(&mut self, path: &Path) -> Result<(PathBuf, Run), Error> {
        let path = runs_below(path)?.pop().unwrap_or_else(|| path.to_owned());
        if records::is_run_folder(&path) {
            return Run::open(&path).map(|run| (path, run)).map_err(Error::from);
        }
        let imported = import::read(std::slice::from_ref(&path))?;
        self.warnings.extend(imported.warnings);
        Ok((path, imported.run))
    }

    /// The runs or the result files in a folder, oldest first. Anything else is one night.
    pub fn nights(&mut self, path: &Path) -> Result<Vec<Night>, Error> {
        self.open_all(&parts_of(path)?)
    }

    /// The nights that count as the baseline of `new`, which lies at `new_path`. If it is itself
    /// in the history, only the runs before it count.
    pub fn baseline(
        &mut self,
        path: &Path,
        new_path: &Path,
        new: &Run,
    ) -> Result<Vec<Night>, Error> {
        let mut parts = parts_of(path)?;
        // A folder of files against a folder of files: each file is a round of its side.
        if parts == [path] || runs_below(path)?.is_empty() && is_folder_of_files(new_path)? {
            return Ok(vec![Night::new(name_of(path), self.run(path)?.1)]);
        }
        let (own_path, own_name) = (new_path.canonicalize().ok(), folder_name(new));
        let is_new =
            |part: &PathBuf| part.canonicalize().ok() == own_path || part.ends_with(&own_name);
        parts.truncate(parts.iter().position(is_new).unwrap_or(parts.len()));
        let mut nights = self.open_all(&parts)?;
        nights.retain(|night| night.standing != Standing::Rejected);
        Ok(nights)
    }

    fn open_all(&mut self, parts: &[PathBuf]) -> Result<Vec<Night>, Error> {
        let open = |part: &PathBuf| match records::is_run_folder(part) {
            true => Ok(Night::open(part)?),
            false => Ok(Night::new(name_of(part), self.run(part)?.1)),
        };
        parts.iter().map(open).collect()
    }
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
    let mut files =
        if is_folder_of_files(path)? { import::result_files(path)? } else { vec![path.to_owned()] };
    files.drain(..files.len().saturating_sub(RUN_LIMIT));
    Ok(files)
}

fn is_folder_of_files(path: &Path) -> Result<bool, Error> {
    Ok(!records::is_run_folder(path) && !import::result_files(path)?.is_empty())
}

fn runs_below(path: &Path) -> Result<Vec<PathBuf>, records::Error> {
    if path.is_dir() && !records::is_run_folder(path) { runs_in(path) } else { Ok(Vec::new()) }
}
