//! A suite file, read and checked. Nothing here runs a program or looks at the machine.

mod attachments;
mod design;
mod experiment;
mod formula;
mod grid;
mod measure;
mod own;
mod resolve;
mod search;
mod slurm;
mod spanned;
mod wire;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context as _;
use kernels::Workload;
use records::{Claim, Manifest, SuiteFile, TuneRequest};

pub use design::Design;
pub use experiment::Experiment;
pub use formula::Formula;
pub use grid::{Grid, defaults};
pub use measure::{Measure, parse_duration};
pub use search::{Online, Search, Tuning};

use self::attachments::Attachments;
use self::experiment::Context;
use self::wire::WireSuite;
use crate::mistake::Mistake;

const LIMIT_MIB: u64 = 4;
const DEFAULT_SEED: u64 = 1;

pub struct Suite {
    pub file: SuiteFile,
    /// What paths in the suite are relative to.
    pub(crate) folder: PathBuf,
    /// Whether it was read from `folder`, and is no copy that a run kept.
    pub(crate) is_in_folder: bool,
    pub(crate) title: String,
    pub seed: u64,
    pub(crate) experiments: Vec<Experiment>,
    /// Set by [`Suite::tune_everything`].
    pub tune: Option<TuneRequest>,
    pub slurm: crate::slurm::Resources,
    pub(crate) claims: Vec<Claim>,
    workloads: Vec<Arc<dyn Workload>>,
}

impl Suite {
    pub fn load(path: &Path) -> anyhow::Result<Self> {
        let text = records::text::read(path, LIMIT_MIB)?;
        let file_name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let file = SuiteFile { file_name, text, ..SuiteFile::default() };
        let suite = Self::parse(file, path.parent().unwrap_or(Path::new("")))?;
        Ok(Self { is_in_folder: true, ..suite })
    }

    /// The suite of an earlier run, with its seed and search. Files that a run does not keep are
    /// looked for from the current folder.
    pub fn of_run(manifest: &Manifest) -> anyhow::Result<Self> {
        let file = manifest
            .suite
            .clone()
            .context("this run was imported, so it has no suite to repeat")?;
        let mut suite = Self { seed: manifest.seed, ..Self::parse(file, Path::new(""))? };
        manifest.tune.clone().map(|request| suite.tune_everything(request)).transpose()?;
        Ok(suite)
    }

    /// Files that `file` already carries as attachments are not read again.
    pub fn parse(file: SuiteFile, folder: &Path) -> anyhow::Result<Self> {
        Self::check(&file, folder).map_err(|mistake| mistake.render(&file, folder))
    }

    fn check(file: &SuiteFile, folder: &Path) -> Result<Self, Mistake> {
        let wire: WireSuite =
            toml::from_str(&file.text).map_err(|error| Mistake::from_toml(&error, &file.text))?;
        if wire.experiment.is_empty() {
            return Err(Mistake::at(0..0, "the suite has no experiment").with_help(
                "add an [[experiment]] table with a `name` and a `workload`; `bench-suite init` \
                 writes examples",
            ));
        }
        let mut attachments = Attachments::new(folder, file.attachments.clone());
        let workloads = own::workloads(&wire, &mut attachments)?;
        let measure = Measure::default().overridden_by(wire.measure.as_ref())?;
        let measure_without_gpu = measure
            .clone()
            .overridden_by(wire.without_gpu.as_ref().map(|changes| &changes.measure))?;
        let mut context = Context {
            workloads: &workloads,
            measure: &measure,
            measure_without_gpu: &measure_without_gpu,
            attachments: &mut attachments,
        };
        let experiments: Vec<Experiment> = wire
            .experiment
            .iter()
            .map(|experiment| Experiment::check(experiment, &mut context))
            .collect::<Result<_, _>>()?;

        let mut names = HashSet::new();
        if let Some(repeat) =
            experiments.iter().find(|experiment| !names.insert(&experiment.name.value))
        {
            return Err(repeat
                .name
                .mistake("an earlier experiment has this name")
                .with_help("give each experiment a name of its own"));
        }
        let check_claim = |claim: &spanned::At<Claim>| {
            claim.check().map(|()| claim.value.clone()).map_err(|message| claim.mistake(message))
        };
        Ok(Self {
            file: SuiteFile { attachments: attachments.into_texts(), ..file.clone() },
            folder: folder.to_owned(),
            is_in_folder: false,
            title: wire.title.unwrap_or_else(|| file.file_name.clone()),
            seed: wire.seed.unwrap_or(DEFAULT_SEED),
            claims: wire.claim.iter().map(check_claim).collect::<Result<_, _>>()?,
            tune: None,
            slurm: wire
                .slurm
                .as_ref()
                .map(slurm::WireSlurm::check)
                .transpose()?
                .unwrap_or_default(),
            experiments,
            workloads,
        })
    }

    /// Makes every experiment one search for the best of its parameters. A strategy or a budget
    /// that is not given follows from the size of each space.
    pub fn tune_everything(&mut self, request: TuneRequest) -> anyhow::Result<()> {
        let strategy = request.strategy.as_deref().map(tuning::Strategy::named).transpose()?;
        let strategies = strategy.into_iter().map(|strategy| strategy.name).collect();
        let search = Search {
            strategies,
            budgets: request.budget.into_iter().collect(),
            ..Search::default()
        };
        self.experiments.iter_mut().for_each(|experiment| experiment.search_with(&search));
        self.tune = Some(request);
        Ok(())
    }

    pub(crate) fn workload(&self, name: &str) -> Option<&Arc<dyn Workload>> {
        self.workloads.iter().find(|workload| workload.description().name == name)
    }

    pub fn experiment_count(&self) -> usize {
        self.experiments.len()
    }

    /// The file's name without `.toml`.
    pub fn stem(&self) -> &str {
        self.file.file_name.strip_suffix(".toml").unwrap_or(&self.file.file_name)
    }

    pub(crate) fn explain(&self, mistake: &Mistake) -> anyhow::Error {
        mistake.render(&self.file, &self.folder)
    }

    /// The JSON schema of a suite, for editors.
    pub fn schema() -> String {
        let schema = schemars::generate::SchemaSettings::draft07()
            .into_generator()
            .into_root_schema_for::<WireSuite>();
        format!("{:#}\n", schema.as_value())
    }
}
