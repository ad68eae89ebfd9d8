//! The folder that a run goes into: a new one, or the one that `--resume` continues.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use anyhow::{Context, bail, ensure};
use records::{Manifest, Writer};
use suite::Suite;

use crate::commands::RUNS_FOLDER;

/// The run to continue. An `out` with no run in it yet gives none, so that a job script can pass
/// `--resume` from its first attempt on.
pub fn to_resume(out: Option<&Path>, suite: &Suite) -> anyhow::Result<Option<(PathBuf, Manifest)>> {
    let is_of_suite = |manifest: &Manifest| {
        manifest.suite.as_ref().is_some_and(|file| file.text == suite.file.text)
            && manifest.tune == suite.tune
            && manifest.seed == suite.seed
    };
    let folder = match out {
        Some(folder) if !records::is_run_folder(folder) => return Ok(None),
        Some(folder) => folder.to_owned(),
        None => {
            let mut runs =
                records::runs_in(Path::new(RUNS_FOLDER)).unwrap_or_default().into_iter().rev();
            let latest = runs
                .find(|folder| Manifest::read(folder).is_ok_and(|manifest| is_of_suite(&manifest)));
            latest.with_context(|| {
                format!(
                    "there is no run of this suite in {RUNS_FOLDER}/ to resume. Name its folder \
                     with --out"
                )
            })?
        }
    };
    let earlier = Manifest::read(&folder)?;
    ensure!(
        is_of_suite(&earlier),
        "{} is a run of another suite or command, or of this suite before it was edited. Start a new run",
        folder.display()
    );
    Ok(Some((folder, earlier)))
}

pub fn resume(folder: &Path, earlier: &Manifest, now: &Manifest) -> anyhow::Result<Writer> {
    let (name, had) = (folder.display(), if earlier.without_gpu { "no GPU" } else { "a GPU" });
    ensure!(
        earlier.without_gpu == now.without_gpu,
        "{name} was begun with {had}, and can only go on so"
    );
    ensure!(
        earlier.shard == now.shard,
        "{name} is a shard of another plan: this machine lacks a back end that it had, or has another device"
    );
    let is_lost = |(backend, _): &(&String, _)| !earlier.missing_backends.contains_key(*backend);
    if let Some((backend, reason)) = now.missing_backends.iter().find(is_lost) {
        bail!("{name} was begun with {backend}, and can only go on with it: {reason}");
    }
    Ok(Writer::resume(folder, now)?)
}

/// `runs/2027-01-02T134500Z-paper`, for a run that starts now.
pub fn default_name(label: &str) -> PathBuf {
    let time = humantime::format_rfc3339_seconds(SystemTime::now()).to_string().replace(':', "");
    let is_plain =
        |character: &char| character.is_ascii_alphanumeric() || "-_".contains(*character);
    let label: String = label.chars().filter(is_plain).take(60).collect();
    Path::new(RUNS_FOLDER).join(format!("{time}-{label}"))
}

/// Numbered if another run took the default name in the same second.
pub fn create(label: &str) -> anyhow::Result<PathBuf> {
    let name = default_name(label);
    let make = || {
        fs::create_dir_all(RUNS_FOLDER)?;
        let mut folder = name.clone();
        for number in 2.. {
            match fs::create_dir(&folder) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                    folder = name.with_added_extension(number.to_string())
                }
                created => return created.map(|()| folder),
            }
        }
        unreachable!("the numbers never end")
    };
    make().with_context(|| {
        format!("cannot make a folder under {RUNS_FOLDER}/. Choose one with --out")
    })
}
