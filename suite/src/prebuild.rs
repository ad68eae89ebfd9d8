//! Compiling a suite's kernels into a folder, on a machine that need not have the GPU.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Context;
use kernels::compile::Store;
use kernels::{Failure, Lane, Target};
use records::Case;

use crate::builder::{Builder, Unit};
use crate::plan::{Available, Plan, PlannedSpace};
use crate::toolchains::{Toolchains, write_index};
use crate::{Interrupt, Progress};

const MAX_SPACE: usize = 20_000;

pub struct Prebuilder(Toolchains);

pub struct Prebuilt {
    pub kernels: usize,
    /// Each kernel that did not compile, by the first case that needs it.
    pub failures: Vec<(Case, Failure)>,
    /// What the machine that runs them needs besides the folder.
    pub notes: Vec<String>,
}

impl Prebuilder {
    pub fn new(architecture: &str) -> anyhow::Result<Self> {
        Toolchains::new(Some(architecture.to_owned()), None).map(Self)
    }

    pub fn probe(&mut self, target: Target) -> Result<Available, String> {
        self.0.check(target).map(|()| Available {
            target,
            is_gpu: target.lane() != Lane::Host,
            compute_units: None,
        })
    }

    pub fn build(
        mut self,
        plan: &Plan,
        folder: &Path,
        progress: &dyn Progress,
        interrupt: &Interrupt,
    ) -> anyhow::Result<Prebuilt> {
        if let Some(space) = plan.spaces.iter().find(|space| space.size() > MAX_SPACE) {
            anyhow::bail!(
                "{} has {} points, and at most {MAX_SPACE} can be built ahead. Search it where \
                 its compiler is installed",
                space.name(),
                space.size()
            );
        }
        let units = self.units_of(plan).map_err(anyhow::Error::msg)?;
        anyhow::ensure!(
            !units.is_empty(),
            "there is nothing to build: no compiler for this suite's back ends is installed, and `cpu` needs none"
        );
        let store = Store::at(folder);
        write_index(&store, units.values().map(|(unit, _)| &*unit.toolchain))?;

        let builder = Builder::new(None, interrupt);
        builder.submit(units.values().map(|(unit, _)| unit.clone()));
        progress.expect(units.len());
        let mut failures = Vec::new();
        for (key, (_, case)) in &units {
            progress.begin(&case.name);
            match builder.wait_for(key)? {
                Ok(artifact) => store
                    .import(key, &artifact)
                    .with_context(|| format!("cannot write to {}", folder.display()))?,
                Err(failure) => failures.push((case.clone(), failure)),
            }
            progress.advance(1);
        }
        let notes = self.export_runtimes(plan, &builder, &store)?;
        Ok(Prebuilt { notes, kernels: units.len() - failures.len(), failures })
    }

    /// Each by its key, with the first case that needs it.
    fn units_of(&mut self, plan: &Plan) -> Result<BTreeMap<String, (Unit, Case)>, String> {
        let mut units = BTreeMap::new();
        for planned in plan.possible_cases() {
            let mut add = |unit: Unit| {
                units.entry(unit.key.clone()).or_insert_with(|| (unit, planned.case.clone()));
            };
            let target = planned.point.target;
            for program in planned.jobs().iter().flat_map(|job| job.programs()) {
                add(self.0.unit(target, program, planned.compile_time_limit)?);
            }
            self.0.support_unit(target.lane())?.into_iter().for_each(add);
        }
        Ok(units)
    }

    /// Copies the libraries of SYCL runtimes beside the kernels, and says which cannot go with them.
    fn export_runtimes(
        &mut self,
        plan: &Plan,
        builder: &Builder,
        store: &Store,
    ) -> anyhow::Result<Vec<String>> {
        let cases = plan.cases.iter().chain(plan.spaces.iter().map(PlannedSpace::example));
        let mut notes = Vec::new();
        for target in cases.map(|planned| planned.point.target).collect::<BTreeSet<_>>() {
            let Ok(Some(support)) = self.0.support_unit(target.lane()) else { continue };
            if let Ok(artifact) = builder.wait_for(&support.key)? {
                support.toolchain.export_runtime(&artifact, store).map_err(anyhow::Error::msg)?;
            }
            notes.extend(support.toolchain.reason_to_stay_installed().map(|reason| {
                format!("{target} must also be installed where these kernels run: {reason}")
            }));
        }
        Ok(notes)
    }
}
