//! One command's part of a run: from probing the machine to the last result.

use std::path::PathBuf;
use std::time::Instant;

use records::{Manifest, Run, Shard, Writer};
use suite::{Interrupt, Machine, Plan, Suite};

use super::{Arguments, folder};
use crate::output::say;
use crate::{progress, signals};

pub struct Session<'a> {
    pub plan: Plan,
    suite: &'a Suite,
    manifest: Manifest,
    machines: Vec<Machine>,
    out: Option<PathBuf>,
    /// The run to continue.
    resumed: Option<(PathBuf, Manifest)>,
    interrupt: Interrupt,
    started: Instant,
}

impl<'a> Session<'a> {
    /// Writes no run folder yet.
    pub fn prepare(suite: &'a Suite, mut arguments: Arguments) -> anyhow::Result<Self> {
        let started = Instant::now();
        let resumed = if arguments.resume {
            folder::to_resume(arguments.out.as_deref(), suite)?
        } else {
            None
        };
        resumed.iter().try_for_each(|(_, earlier)| arguments.take_selection_of(earlier))?;
        let interrupt = signals::watch()?;
        let mut machines = machines(&arguments, &interrupt)?;
        let Arguments { selecting, shard, out, .. } = arguments;
        let planned = selecting.plan(suite, |target| machines[0].probe(target));
        // Either would have made a back end seem missing.
        signals::pass_on(&interrupt)?;
        machines[0].check_cache()?;
        let (selection, mut plan) = planned?;
        let manifest = Manifest {
            backends: selecting.backend.iter().map(ToString::to_string).collect(),
            filter: selecting.filter,
            shard: shard.map(|(index, count)| Shard { index, count, plan: plan.fingerprint() }),
            ..suite::provenance::manifest(suite, &selection)
        };
        if let Some((index, count)) = shard {
            plan = plan.split(count as usize).swap_remove(index as usize - 1);
        }
        if manifest.without_gpu {
            say("This run uses no GPU: it measures the CPU, at the suite's `without_gpu` sizes.");
        }
        Ok(Self { plan, suite, manifest, machines, out, resumed, interrupt, started })
    }

    pub fn measure(self) -> anyhow::Result<(Run, PathBuf)> {
        let Self { plan, suite, manifest, mut machines, out, resumed, interrupt, started } = self;
        let (writer, folder) = match resumed {
            Some((folder, earlier)) => (folder::resume(&folder, &earlier, &manifest)?, folder),
            None => {
                let folder = out.map_or_else(|| folder::create(suite.stem()), Ok)?;
                (Writer::create(&folder, manifest)?, folder)
            }
        };
        let run =
            suite::execute(suite, plan, &mut machines, writer, &progress::Display::new(), started);
        drop(machines);
        if !run.as_ref().is_ok_and(Run::is_complete) {
            say(&format!(
                "What was finished is in {0}. To go on, repeat the command with: --out {0} --resume",
                folder.display()
            ));
        }
        signals::pass_on(&interrupt)?;
        Ok((run?, folder))
    }
}

/// One for each GPU in use.
fn machines(arguments: &Arguments, interrupt: &Interrupt) -> anyhow::Result<Vec<Machine>> {
    let (first, others) = arguments.devices.split_first().unwrap_or((&0, &[]));
    let mut machines = vec![Machine::new(*first, arguments.kernels.as_deref(), interrupt)?];
    for ordinal in others {
        machines.push(machines[0].with_gpu(*ordinal)?);
    }
    Ok(machines)
}
