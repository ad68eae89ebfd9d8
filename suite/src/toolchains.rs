//! The compiler of each target: installed here, or the one that built a `--kernels` folder.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use kernels::compile::{Store, Toolchain};
use kernels::{Backend, Lane, Language, Program, Target};

use crate::builder::Unit;
use crate::file::Measure;

/// In a folder that `build` wrote: the compilers that it used.
const INDEX_FILE: &str = "toolchains.json";

#[derive(Clone)]
pub struct Toolchains {
    /// Such as `sm_90`; `None` with no NVIDIA GPU.
    architecture: Option<String>,
    prebuilt: Vec<Toolchain>,
    found: HashMap<Target, Result<Arc<Toolchain>, String>>,
}

impl Toolchains {
    pub fn new(
        architecture: Option<String>,
        prebuilt_folder: Option<&Path>,
    ) -> anyhow::Result<Self> {
        let prebuilt = prebuilt_folder.map(read_index).transpose()?.unwrap_or_default();
        if let Some((here, built_for)) = architecture
            .as_ref()
            .zip(prebuilt.iter().find_map(|toolchain| toolchain.architecture.as_ref()))
        {
            ensure!(
                here == built_for,
                "the kernels were built for {built_for}, but this GPU is {here}. Build them again with `--arch {here}`"
            );
        }
        Ok(Self { architecture, prebuilt, found: HashMap::new() })
    }

    /// The error says what is missing and how to get it.
    pub fn get(&mut self, target: Target) -> Result<Arc<Toolchain>, String> {
        let find = || {
            let installed = Toolchain::find(target, self.architecture.as_deref());
            match self.prebuilt.iter().find(|prebuilt| prebuilt.target == target) {
                // The very same compiler may add what the folder lacks; any other would mix two.
                Some(prebuilt) => Ok(installed
                    .ok()
                    .filter(|installed| installed.compiler == prebuilt.compiler)
                    .unwrap_or_else(|| prebuilt.clone())),
                None => installed,
            }
        };
        self.found.entry(target).or_insert_with(|| find().map(Arc::new)).clone()
    }

    /// Whether kernels for `target` can be built, with all that they need beside them.
    pub fn check(&mut self, target: Target) -> Result<(), String> {
        if !matches!(target, Target::Cpu | Target::Command) {
            self.get(target)?;
        }
        self.support_unit(target.lane()).map(drop)
    }

    /// Harness kernels and references are CUDA, on the `driver` route too.
    fn any_cuda(&mut self) -> Result<Arc<Toolchain>, String> {
        self.get(Target::Nvrtc).or_else(|reason| self.get(Target::Nvcc).map_err(|_| reason))
    }

    pub fn unit(
        &mut self,
        target: Target,
        program: &Program,
        time_limit: Duration,
    ) -> Result<Unit, String> {
        let is_foreign = program.language == Language::Cuda && target.backend() != Backend::Cuda;
        let toolchain = if is_foreign { self.any_cuda() } else { self.get(target) }?;
        Ok(Unit { key: toolchain.key(program), toolchain, program: program.clone(), time_limit })
    }

    pub fn support_unit(&mut self, lane: Lane) -> Result<Option<Unit>, String> {
        let target = if let Lane::SyclRuntime(target) = lane { target } else { Target::SyclDriver };
        kernels::device::support_program(lane)
            .map(|program| self.unit(target, &program, Measure::default().compile_time_limit))
            .transpose()
    }
}

fn read_index(folder: &Path) -> anyhow::Result<Vec<Toolchain>> {
    let read =
        || anyhow::Ok(serde_json::from_str(&records::text::read(&folder.join(INDEX_FILE), 1)?)?);
    read().with_context(|| {
        format!("{} holds no prebuilt kernels; `bench-suite build` makes them", folder.display())
    })
}

/// Adds `used` to the folder's index, in place of any earlier compilers of the same targets.
pub fn write_index<'a>(
    store: &Store,
    used: impl Iterator<Item = &'a Toolchain>,
) -> anyhow::Result<()> {
    let mut index = read_index(store.folder()).unwrap_or_default();
    for toolchain in used {
        index.retain(|earlier| {
            earlier.target != toolchain.target && earlier.architecture == toolchain.architecture
        });
        index.push(Toolchain { location: None, ..toolchain.clone() });
    }
    store
        .write(&store.folder().join(INDEX_FILE), &serde_json::to_vec_pretty(&index)?)
        .with_context(|| format!("cannot write to {}", store.folder().display()))
}
