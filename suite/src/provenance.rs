//! What a run records about its suite and its host.

use std::collections::HashSet;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use kernels::device::processor;
use records::{Host, Manifest, Origin};

use crate::file::{Design, Suite};
use crate::plan::Selection;

/// They can change a timing or say where it was taken, and none holds a secret.
const RECORDED_VARIABLES: [&str; 14] = [
    "ACPP_ADAPTIVITY_LEVEL",
    "ACPP_VISIBILITY_MASK",
    "CUDA_DEVICE_ORDER",
    "CUDA_LAUNCH_BLOCKING",
    "CUDA_MODULE_LOADING",
    "CUDA_VISIBLE_DEVICES",
    "NVIDIA_TF32_OVERRIDE",
    "OMP_NUM_THREADS",
    "OMP_PLACES",
    "OMP_PROC_BIND",
    "ONEAPI_DEVICE_SELECTOR",
    "RAYON_NUM_THREADS",
    "SLURM_JOB_ID",
    "SLURM_JOB_PARTITION",
];

pub fn manifest(suite: &Suite, selection: &Selection) -> Manifest {
    let experiments = suite.experiments.iter().map(|experiment| records::Experiment {
        name: experiment.name.value.clone(),
        workload: experiment.workload.description().name.clone(),
        description: experiment.description.clone(),
        reference: experiment.reference.clone(),
        threshold: experiment.threshold,
        axes: varying_axes(experiment.design(selection.has_gpu)),
    });
    let commit = suite.is_in_folder.then(|| git(&suite.folder, &["rev-parse", "HEAD"])).flatten();
    Manifest {
        suite: Some(suite.file.clone()),
        seed: suite.seed,
        host: host(),
        uncommitted_changes: commit.is_some() && has_uncommitted_changes(suite),
        commit,
        without_gpu: !selection.has_gpu
            && suite.experiments.iter().any(|experiment| experiment.scales_down),
        missing_backends: selection.missing.clone(),
        experiments: experiments.collect(),
        tune: suite.tune.clone(),
        claims: suite.claims.clone(),
        ..Manifest::new(&suite.title, Origin::Measured)
    }
}

fn varying_axes(design: &Design) -> Vec<String> {
    let mut axes: Vec<String> = Vec::new();
    for grids in [&design.problems, &design.sweeps] {
        let mut seen = HashSet::new();
        for (name, values) in grids.iter().flat_map(|grid| &grid.0) {
            if seen.insert(name) && grids.iter().any(|grid| grid.values(name) != Some(&values[..1]))
            {
                axes.push(name.clone());
            }
        }
    }
    axes
}

fn host() -> Host {
    let kernel = |name: &str| {
        fs::read_to_string(Path::new("/proc/sys/kernel").join(name))
            .unwrap_or_default()
            .trim()
            .to_owned()
    };
    let processor = processor::describe();
    Host {
        name: kernel("hostname"),
        system: format!("{} {} {}", env::consts::OS, kernel("osrelease"), env::consts::ARCH),
        processor: processor.name,
        threads: processor.compute_units,
        memory_bytes: processor.memory_bytes,
        environment: RECORDED_VARIABLES
            .iter()
            .filter_map(|name| Some(((*name).to_owned(), env::var(name).ok()?)))
            .collect(),
    }
}

/// Of untracked files only the suite counts: earlier runs are among the others.
fn has_uncommitted_changes(suite: &Suite) -> bool {
    let lists_any = |arguments| git(&suite.folder, arguments).is_some_and(|list| !list.is_empty());
    let is_tracked = ["--literal-pathspecs", "ls-files", "--", &suite.file.file_name];
    !lists_any(&is_tracked) || lists_any(&["status", "--porcelain", "--untracked-files=no"])
}

fn git(folder: &Path, arguments: &[&str]) -> Option<String> {
    let output = Command::new("git")
        .arg("-C")
        .arg(folder)
        // `status` would lock the index, and leave a file monitor running.
        .args(["--no-optional-locks", "-c", "core.fsmonitor="])
        .args(arguments)
        // Git sets these for its hooks, and they would name another repository.
        .env_remove("GIT_DIR")
        .env_remove("GIT_COMMON_DIR")
        .env_remove("GIT_INDEX_FILE")
        .env_remove("GIT_WORK_TREE")
        .stdin(Stdio::null())
        .output()
        .ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
