//! A folder of runs: the gate's baseline, and the trends in it.

mod sides;
pub(crate) mod steps;
mod trends;

use std::fs;
use std::path::{Path, PathBuf};

use records::{Error, Manifest, Run, Summary};
use serde::Serialize;

use crate::gate::scale::mean_of;
pub use sides::{Opener, is_history, is_vacant, latest_in};
pub use trends::{Change, Point, Trend, Trends, trends};

/// Older runs are not read.
pub const RUN_LIMIT: usize = 400;
/// In a run's folder. It holds one word.
const STANDING_FILE: &str = "standing";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    #[default]
    Ordinary,
    /// The baseline starts afresh with this run.
    Accepted,
    /// It failed the gate. It shows in the trends, and is no part of the baseline.
    Rejected,
}

/// A run with a name, and with each round cut down to what the gate reads of it.
#[derive(Clone, Debug)]
pub struct Night {
    pub name: String,
    pub standing: Standing,
    pub run: Run,
}

impl Night {
    pub fn new(name: impl Into<String>, mut run: Run) -> Self {
        let outcomes = run.cases.iter_mut().flat_map(|result| &mut result.rounds);
        for (_, outcome) in outcomes.filter(|(_, outcome)| outcome.samples.len() > 1) {
            let (median, mean) = (outcome.value(), mean_of(outcome));
            outcome.summary = Some(Summary { median, mean, ..Summary::default() });
            outcome.samples = Vec::new();
        }
        Self { name: name.into(), standing: Standing::Ordinary, run }
    }

    /// Where to look for what happened between an `earlier` night and this one: a range for
    /// `git log`, or else the two runs.
    pub fn since(&self, earlier: &Self) -> String {
        let short = |commit: &String| commit.chars().take(12).collect::<String>();
        match (&earlier.run.manifest.commit, &self.run.manifest.commit) {
            (Some(from), Some(to)) if from != to => format!("{}..{}", short(from), short(to)),
            (Some(_), Some(_)) => format!("{} to {}, with no new commit", earlier.name, self.name),
            _ => format!("{} to {}", earlier.name, self.name),
        }
    }
}

impl Standing {
    fn of(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(STANDING_FILE);
        if !path.exists() {
            return Ok(Self::Ordinary);
        }
        match records::text::read(&path, 1)?.trim().to_lowercase().as_str() {
            "accepted" => Ok(Self::Accepted),
            "rejected" => Ok(Self::Rejected),
            _ => Err(Error::Damaged {
                path,
                line: 1,
                cause: "it says neither `accepted` nor `rejected`".into(),
            }),
        }
    }

    pub fn give_to(self, folder: &Path) -> Result<(), Error> {
        let path = folder.join(STANDING_FILE);
        let written = match self {
            Self::Ordinary if path.exists() => fs::remove_file(&path),
            Self::Ordinary => Ok(()),
            Self::Accepted => fs::write(&path, "accepted\n"),
            Self::Rejected => fs::write(&path, "rejected\n"),
        };
        written.map_err(Error::io("write to", &path))
    }
}

/// Adds a copy of a run to a history. A run that is there already only gets its new standing.
pub fn record(history: &Path, run: &Run, standing: Standing) -> Result<PathBuf, Error> {
    let unwritable = || Error::io("write to", history);
    fs::create_dir_all(history).map_err(unwritable())?;
    let folder = find(history, run)?.unwrap_or_else(|| history.join(folder_name(&run.manifest)));
    if records::is_run_folder(&folder) {
        return standing.give_to(&folder).map(|()| folder);
    }
    // It appears whole, with its standing, or not at all: a job can be cancelled at any moment.
    let workspace = tempfile::tempdir_in(history).map_err(unwritable())?;
    let unfinished = workspace.path().join("run");
    run.save(&unfinished)?;
    standing.give_to(&unfinished)?;
    fs::rename(&unfinished, &folder).map_err(unwritable())?;
    Ok(folder)
}

/// The folder of a history that holds this very run, whatever its name.
fn find(history: &Path, run: &Run) -> Result<Option<PathBuf>, Error> {
    for folder in records::runs_in(history)? {
        if Manifest::read(&folder)? == run.manifest && Run::open(&folder)? == *run {
            return Ok(Some(folder));
        }
    }
    Ok(None)
}

/// The name of a run's copy in a history: the time at which it started.
fn folder_name(manifest: &Manifest) -> String {
    manifest.started.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-")
}
