//! `bench-suite reproduce`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use records::Run;
use suite::Suite;

use super::selecting::Selecting;
use super::{compare, report, run};
use crate::exit::Exit;
use crate::output::{print, say};

/// Repeat a run from its folder alone, say what differs in the environment, and compare the two.
///
/// This runs the kernels and commands of the suite in the folder, so use it only on runs that you
/// trust. The exit status is that of `compare`.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bench-suite reproduce runs/2027-01-02T134500Z-paper")]
pub struct Arguments {
    /// A run folder, or the name of a recorded run
    run: PathBuf,
    /// The new run's folder. The default is a new one under `runs/`
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Use the kernels that `bench-suite build` wrote to this folder
    #[arg(long, value_name = "DIR")]
    kernels: Option<PathBuf>,
}

pub fn execute(arguments: Arguments) -> anyhow::Result<Exit> {
    let original = report::open(&arguments.run)?;
    let manifest = &original.manifest;
    let suite = Suite::of_run(manifest)?;
    let selecting = Selecting { suite: arguments.run.clone(), backend: Vec::new(), filter: None };
    let mut run = run::Arguments {
        out: arguments.out,
        kernels: arguments.kernels,
        ..run::Arguments::of(selecting)
    };
    run.take_selection_of(manifest)?;
    // On a machine with a GPU the suite would otherwise go back to its full sizes.
    if manifest.without_gpu && run.selecting.backend.is_empty() {
        run.selecting.backend = original
            .cases
            .iter()
            .filter_map(|result| result.case.target().parse().ok())
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect();
    }
    let (repeat, folder) = run::measure(&suite, run)?;
    say(&format!("The new run is in {}.", folder.display()));
    print(&differences(&original, &repeat))?;
    compare::two_runs((&arguments.run, original), (&folder, repeat))
}

fn differences(original: &Run, repeat: &Run) -> String {
    let (then, now) = (environment(original), environment(repeat));
    let names: BTreeSet<&String> = then.keys().chain(now.keys()).collect();
    let shown = |value: Option<&String>| value.map_or("none", String::as_str).to_owned();
    let changed = names.into_iter().filter(|name| then.get(*name) != now.get(*name));
    let lines: String = changed
        .map(|name| format!("  {name}: {} -> {}\n", shown(then.get(name)), shown(now.get(name))))
        .collect();
    if lines.is_empty() {
        "The environment is the same.\n\n".to_owned()
    } else {
        format!("The environment differs:\n{lines}\n")
    }
}

fn environment(run: &Run) -> BTreeMap<String, String> {
    let host = &run.manifest.host;
    let general = [
        ("bench-suite", run.manifest.program_version.clone()),
        ("host", host.name.clone()),
        ("system", host.system.clone()),
        ("processor", host.processor.clone()),
        ("threads", host.threads.to_string()),
    ];
    let mut facts: BTreeMap<String, String> = general
        .into_iter()
        .map(|(name, value)| (name.to_owned(), value))
        .chain(host.environment.clone())
        .collect();
    for result in &run.cases {
        let (target, setup) = (result.case.target(), run.setup_of(&result.case));
        let compiler = setup.compiler.as_ref().map(|compiler| {
            format!("{} {} {}", compiler.name, compiler.version, compiler.flags.join(" "))
        });
        let own = [
            ("device", setup.device.name.clone()),
            ("driver", setup.device.driver.clone()),
            ("compiler", compiler.unwrap_or_default()),
        ];
        facts.extend(own.map(|(name, value)| (format!("{target} {name}"), value)));
        if !result.case.data_hash.is_empty() {
            let name = format!("array files of {}", result.case.workload);
            facts.insert(name, result.case.data_hash.clone());
        }
    }
    facts
}
