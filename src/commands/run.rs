//! `bench-suite run`.

use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{fs, io};

use anyhow::{Context, bail, ensure};
use indicatif::HumanBytes;
use records::{CaseResult, Manifest, Run, Writer};
use suite::{Machine, Plan, Runner, Suite};

use super::RUNS_FOLDER;
use super::selecting::Selecting;
use crate::exit::{Exit, print, say};
use crate::{progress, signals};

/// Measure a suite into a run folder.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bench-suite run suites/paper.toml
  bench-suite run suites/paper.toml --backend cuda,sycl --filter gemm --out runs/gemm
  bench-suite run suites/paper.toml --out runs/gemm --resume")]
pub struct Arguments {
    #[command(flatten)]
    pub selecting: Selecting,
    /// The run folder. The default is a new one under `runs/`.
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Use the kernels that `bench-suite build` wrote to this folder.
    #[arg(long, value_name = "DIR")]
    pub kernels: Option<PathBuf>,
    /// Finish the run in `--out`, or the latest run of this suite, measuring only what it lacks.
    #[arg(long)]
    pub resume: bool,
    /// List the cases and the memory that they need, and measure nothing.
    #[arg(long)]
    pub dry_run: bool,
}

pub fn execute(arguments: Arguments) -> anyhow::Result<Exit> {
    let suite = Suite::load(&arguments.selecting.suite)?;
    let Some((run, folder)) = measure(&suite, arguments)? else { return Ok(Exit::Success) };
    print(&reports::summary(&run))?;
    say(&format!("The run is in {0}. See it with: bench-suite report {0}", folder.display()));
    Ok(if run.cases.iter().any(CaseResult::fails_the_run) { Exit::Failure } else { Exit::Success })
}

/// The finished run and its folder, or `None` after a dry run.
pub fn measure(suite: &Suite, mut arguments: Arguments) -> anyhow::Result<Option<(Run, PathBuf)>> {
    let started = Instant::now();
    let resumed = if arguments.resume { arguments.run_to_resume(suite)? } else { None };
    let interrupt = signals::watch()?;
    let mut machine = Machine::new(arguments.kernels.as_deref(), &interrupt)?;
    let (selection, plan) = arguments.selecting.plan(suite, |target| machine.probe(target))?;
    let manifest = Manifest {
        backends: arguments.selecting.backend.iter().map(ToString::to_string).collect(),
        filter: arguments.selecting.filter.clone(),
        ..suite::provenance::manifest(suite, &selection)
    };
    if manifest.without_gpu {
        say("This run uses no GPU: it measures the CPU, at the suite's `without_gpu` sizes.");
    }
    if arguments.dry_run {
        return print(&describe(&plan)).map(|()| None);
    }

    let (writer, folder) = match (resumed, arguments.out) {
        (Some((folder, earlier)), _) => {
            ensure!(
                earlier.without_gpu == manifest.without_gpu,
                "{} was begun {} a GPU, and cannot go on {} one",
                folder.display(),
                with(!earlier.without_gpu),
                with(!manifest.without_gpu)
            );
            (Writer::resume(&folder)?, folder)
        }
        (None, out) => {
            let folder = out.map_or_else(|| new_folder(&manifest, suite), Ok)?;
            (Writer::create(&folder, manifest)?, folder)
        }
    };
    let resume_hint = || {
        format!(
            "What was finished is in {0}. Go on with: bench-suite run {1} --out {0} --resume",
            folder.display(),
            arguments.selecting.suite.display()
        )
    };
    let run = Runner::new(suite, &mut machine, writer, &mut progress::Display::new(), started)
        .execute(&plan);
    drop(machine);
    if !run.as_ref().is_ok_and(Run::is_complete) {
        say(&resume_hint());
    }
    signals::pass_on(&interrupt)?;
    Ok(Some((run?, folder)))
}

fn with(has: bool) -> &'static str {
    if has { "with" } else { "without" }
}

impl Arguments {
    /// Also takes over that run's selection of cases. An `--out` with no run in it yet starts one,
    /// so that a job script can pass `--resume` from its first attempt on.
    fn run_to_resume(&mut self, suite: &Suite) -> anyhow::Result<Option<(PathBuf, Manifest)>> {
        let is_of_suite = |manifest: &Manifest| {
            manifest.suite.as_ref().is_some_and(|file| file.text == suite.file.text)
        };
        let folder = match &self.out {
            Some(folder) if !records::is_run_folder(folder) => return Ok(None),
            Some(folder) => folder.clone(),
            None => {
                let mut runs =
                    records::runs_in(Path::new(RUNS_FOLDER)).unwrap_or_default().into_iter().rev();
                let latest = runs.find(|folder| {
                    Manifest::read(folder).is_ok_and(|manifest| is_of_suite(&manifest))
                });
                latest.with_context(|| format!("there is no run of this suite in {RUNS_FOLDER}/ to resume. Name its folder with --out"))?
            }
        };
        let earlier = Manifest::read(&folder)?;
        ensure!(
            is_of_suite(&earlier),
            "{} is a run of another suite, or of this one before it was edited. Start a new run",
            folder.display()
        );
        let backends: Vec<_> = earlier
            .backends
            .iter()
            .map(|name| name.parse())
            .collect::<Result<_, String>>()
            .map_err(anyhow::Error::msg)?;
        let Selecting { backend, filter, .. } = &mut self.selecting;
        if (!backend.is_empty() && *backend != backends)
            || (filter.is_some() && *filter != earlier.filter)
        {
            bail!(
                "{} was begun with another --backend or --filter. Leave them out to go on with it",
                folder.display()
            );
        }
        (*backend, *filter) = (backends, earlier.filter.clone());
        Ok(Some((folder, earlier)))
    }
}

/// `runs/2027-01-02T134500Z-paper`, numbered if another run took that name in the same second.
fn new_folder(manifest: &Manifest, suite: &Suite) -> anyhow::Result<PathBuf> {
    let time = manifest.started.split('.').next().unwrap_or_default().replace(':', "");
    let stem: String = suite
        .stem()
        .chars()
        .filter(|character| character.is_ascii_alphanumeric() || "-_".contains(*character))
        .take(60)
        .collect();
    let create = || {
        fs::create_dir_all(RUNS_FOLDER)?;
        for number in 1.. {
            let suffix = if number == 1 { String::new() } else { format!("-{number}") };
            let folder = Path::new(RUNS_FOLDER).join(format!("{time}Z-{stem}{suffix}"));
            match fs::create_dir(&folder) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                created => return created.map(|()| folder),
            }
        }
        unreachable!("the numbers never end")
    };
    create().with_context(|| {
        format!("cannot make a folder under {RUNS_FOLDER}/. Choose one with --out")
    })
}

fn describe(plan: &Plan) -> String {
    let listed = plan.cases.iter().map(|planned| (planned, planned.case.name.clone()));
    let searched = plan.spaces.iter().map(|space| {
        (
            space.example(),
            format!(
                "{}: a search that measures up to {} of {} points",
                space.name(),
                space.screened(),
                space.size()
            ),
        )
    });
    let rows: Vec<_> = listed.chain(searched).collect();
    let most = HumanBytes(rows.iter().map(|(planned, _)| planned.memory_bytes).max().unwrap_or(0));
    let mut text = format!("{:>11}  rounds  case\n", "memory");
    for (planned, name) in rows {
        let memory = HumanBytes(planned.memory_bytes).to_string();
        text += &format!("{memory:>11}  {:>6}  {name}\n", planned.case.planned_rounds);
    }
    let (cases, ruled_out) = (plan.case_count(), plan.ruled_out);
    text + &format!(
        "\n{cases} cases; {ruled_out} combinations are ruled out. The largest needs {most} of memory.\n"
    )
}
