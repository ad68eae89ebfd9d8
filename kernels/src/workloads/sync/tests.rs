//! What the program's own tests cannot see: the generated code, and the checks' power to fail.

use std::collections::HashMap;
use std::process::Command;

use records::{Cache, Outcome, Quantity, Status};

use super::catalogue::Primitive;
use super::differencing::{Body, Length, Rig};
use super::expected::Tally;
use super::*;
use crate::compile::{Artifact, Store, Toolchain};
use crate::device::host::HostDevice;
use crate::{Bench, Failure, Program};

fn point(target: Target, test: &str, type_name: &str, mode: Mode) -> Point {
    let problem = [("test", test.into()), ("type", type_name.into()), ("stride", 1.into())];
    let counts = [("blocks", 1.into()), ("threads", 2.into())];
    let named = |(name, value): (&str, Value)| (name.to_owned(), value);
    Point {
        workload: "sync".to_owned(),
        variant: "published".to_owned(),
        target,
        problem: problem.into_iter().chain(counts).map(named).collect(),
        parameters: Settings::from([named(("mode", mode.name().into()))]),
    }
}

/// Every test, type and mode that a target has.
fn experiments(target: Target) -> Vec<Experiment> {
    let of_test = |test: &'static Test| {
        let of_type = move |(name, _)| Mode::ALL.map(|mode| point(target, test.name, name, mode));
        TYPES.into_iter().flat_map(of_type)
    };
    TESTS.iter().flat_map(of_test).filter_map(|point| Experiment::at(&point).ok()).collect()
}

#[test]
fn each_back_end_has_its_tests() {
    let tests = |target| {
        let mut names: Vec<_> = experiments(target).iter().map(|one| one.test.name).collect();
        names.dedup();
        names.len()
    };
    let targets = [Target::Nvrtc, Target::SyclDriver, Target::OpenMp, Target::Cpu];
    assert_eq!(targets.map(tests), [23, 21, 16, 0]);
}

/// Two threads on one cell. A test body is 5 quicker than a baseline body, every other run is slow,
/// and all of them slow down.
struct Scripted {
    program: Program,
    lost_updates: u64,
}

impl Rig for Scripted {
    fn quantity(&self) -> Quantity {
        Quantity::CycleDifference
    }

    fn program(&self) -> &Program {
        &self.program
    }

    fn unroll(&self) -> usize {
        8
    }

    fn memory_bytes(&self) -> u64 {
        0
    }

    fn set_up(&mut self, _: &mut Bench, _: &mut Outcome) -> Result<f64, Failure> {
        Ok(600.0)
    }

    fn time(&mut self, _: &mut Bench, length: Length, order: &[Body]) -> Result<Vec<f64>, Failure> {
        let time = |(index, body): (usize, &Body)| {
            5 * length.repeats * (2 - *body as usize) + 640 * (index % 2) + 3 * index
        };
        Ok(order.iter().enumerate().map(time).map(|time| time as f64).collect())
    }

    fn tally(&mut self, _: &mut Bench, length: Length) -> Result<Vec<Tally>, Failure> {
        let tally = |body| {
            let cell = 7 + (1 + 2) * length.bodies() * (body as u64 + 1) - self.lost_updates;
            let checksums = [0, cell, 7].map(|value| value + 2 * value);
            Tally { body, bodies: length.bodies(), threads: 2, lanes: 1, checksums }
        };
        Ok(Body::BOTH.map(tally).to_vec())
    }
}

fn scripted(lost_updates: u64) -> (impl Job, Bench) {
    let point = point(Target::OpenMp, "omp_atomicadd_scalar", "int", Mode::Issue);
    let experiment = Experiment::at(&point).unwrap();
    let program = openmp::OpenMp::new(experiment).program().clone();
    let job = Differencing::new(experiment, Scripted { program, lost_updates });
    (job, Bench::new(Box::new(HostDevice::default()), 0))
}

#[test]
fn order_and_drift_cancel_and_a_negative_difference_is_kept() {
    let ((mut job, mut bench), mut outcome) = (scripted(0), Outcome::default());
    job.validate(&mut bench, &mut outcome).unwrap();
    assert_eq!(outcome.metrics["repeats"], 128.0);
    let mut take = |count| job.sample(&mut bench, count, Cache::Warm).unwrap();
    assert_eq!([take(1), take(69)].concat(), [-5.0; 70]);
}

#[test]
fn one_lost_update_is_a_wrong_answer() {
    let (mut job, mut bench) = scripted(1);
    let failure = job.validate(&mut bench, &mut Outcome::default()).unwrap_err();
    assert_eq!(failure.status, Status::WrongAnswer);
    assert!(failure.message.contains("first cells"), "{failure}");
}

fn compile(target: Target, programs: &[Program]) -> (Vec<Artifact>, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let (toolchain, store) =
        (Toolchain::find(target, Some("sm_90")).unwrap(), Store::at(folder.path()));
    let batches = programs.chunk_by(|one, next| one.batches_with(next));
    (batches.flat_map(|batch| toolchain.compile(batch, &store).unwrap()).collect(), folder)
}

/// The text of each function in a disassembly, which starts at `marker` with its name.
fn functions(disassembler: &mut Command, marker: &str) -> HashMap<String, String> {
    let output = disassembler.output().expect("the disassembler is installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout).unwrap();
    let parts = text.split(marker).filter_map(|part| part.split_once('\n'));
    parts.map(|(name, code)| (name.trim().to_owned(), code.to_owned())).collect()
}

fn count(pattern: &str, code: &str) -> usize {
    regex::Regex::new(pattern).unwrap().find_iter(code).count()
}

/// The instruction of a primitive on Hopper, and how many of them the timed region holds besides.
fn sass_of(experiment: &Experiment) -> (&'static str, usize) {
    use Primitive::*;
    let is_cuda = experiment.target == Target::Nvrtc;
    let is_aggregated =
        experiment.element == Element::I32 && experiment.test.cells == Cells::Common;
    match experiment.test.primitive {
        Barrier => (r"BAR\.SYNC", 2),
        WarpBarrier => ("NOP", 0),
        AtomicAdd if experiment.mode == Mode::Issue && is_cuda => (r"REDG\.E\.ADD", 0),
        // Of the two ways that integers on a common cell take, the one for a whole warp.
        AtomicAdd if is_aggregated && experiment.mode == Mode::Latency => (r"SHFL\.IDX", 1),
        AtomicAdd if experiment.mode == Mode::Issue => (r"REDG\.E\.ADD|ATOMG\.E\.ADD\S* PT, RZ", 0),
        AtomicAdd => (r"ATOMG\.E\.ADD", 1),
        Exchange => (r"ATOMG\.E\.EXCH", 1),
        CasPass | CasPassInVariables | CasFail => (r"ATOMG\.E\.CAS", 1),
        BlockFence => (r"MEMBAR\.SC\.CTA", 0),
        DeviceFence => (r"MEMBAR\.SC\.GPU", 0),
        SystemFence => (r"MEMBAR\.SC\.SYS", 0),
        Shuffle => (r"SHFL\.IDX", 0),
        ShuffleUp => (r"SHFL\.UP", 0),
        ShuffleDown => (r"SHFL\.DOWN", 0),
        ShuffleXor => (r"SHFL\.BFLY", 0),
        VoteAll => (r"VOTEU?\.ALL", 0),
        VoteAny | Ballot => (r"VOTEU?\.ANY", 0),
        MatchAny => (r"MATCH\.ANY", 0),
        MatchAll => (r"MATCH\.ALL", 0),
        other => unreachable!("{other:?} is OpenMP's"),
    }
}

/// What differs from the source's calls, between the last two readings of the clock.
fn gpu_mismatch(experiment: &Experiment, body: Body, kernel: &str) -> Option<String> {
    let timed = kernel.rsplit("SR_CLOCKLO").nth(1).unwrap();
    let (instruction, besides) = sass_of(experiment);
    // The unrolled loop, and the one for the remainder.
    let calls = gpu::CALLS_PER_TRIP + experiment.chains();
    let words = if instruction.starts_with("SHFL") { experiment.element.bytes() / 4 } else { 1 };
    let expected = match instruction.starts_with("MEMBAR") {
        true => {
            vec![(instruction, calls * body as usize), ("LDG", 2 * calls), ("STG", 2 * calls + 1)]
        }
        false => vec![(instruction, besides + words * calls * (body as usize + 1))],
    };
    let Experiment { test, type_name, mode, .. } = experiment;
    expected.into_iter().find_map(|(instruction, expected)| {
        let found = count(instruction, timed);
        // The call that gives an atomic's result may become one more trip of the remainder's loop.
        let is_folded = besides == 1 && body == Body::Baseline && *mode == Mode::Latency;
        (found != expected && !(is_folded && found + 1 == expected)).then(|| {
            format!(
                "{} {type_name} {mode:?} {body:?}: {found} {instruction}, not {expected}",
                test.name
            )
        })
    })
}

fn assert_gpu_primitives_are_kept(target: Target) {
    let experiments = experiments(target);
    let programs: Vec<_> =
        experiments.iter().map(|one| gpu::Gpu::new(*one).program().clone()).collect();
    let (artifacts, _folder) = compile(target, &programs);
    let mut binaries = HashMap::new();
    let mut mismatches = Vec::new();
    for (experiment, artifact) in experiments.iter().zip(&artifacts) {
        let kernels = binaries.entry(&artifact.path).or_insert_with(|| {
            functions(Command::new("nvdisasm").arg("-c").arg(&artifact.path), "\n.text.")
        });
        for body in Body::BOTH {
            let kernel = &kernels[&artifact.symbol(&format!("sync_{}:", body.name()))];
            mismatches.extend(gpu_mismatch(experiment, body, kernel));
        }
    }
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}

#[test]
#[ignore = "needs NVRTC and nvdisasm"]
fn nvrtc_keeps_every_primitive() {
    assert_gpu_primitives_are_kept(Target::Nvrtc);
}

#[test]
#[ignore = "needs DPC++, ptxas and nvdisasm"]
fn dpcpp_keeps_every_primitive() {
    assert_gpu_primitives_are_kept(Target::SyclDriver);
}

/// GCC's code for a primitive, and how often a baseline and a test body hold it.
#[cfg(target_arch = "x86_64")]
fn x86_of(experiment: &Experiment) -> (&'static str, [usize; 2]) {
    match experiment.test.primitive {
        Primitive::Barrier => (r"call.*GOMP_barrier", [1, 2]),
        Primitive::AtomicUpdate | Primitive::AtomicCapture => (r"lock (add|xadd|cmpxchg)", [1, 2]),
        Primitive::CriticalAdd => (r"call.*GOMP_critical_start", [1, 2]),
        Primitive::Flush => (r"mfence|lock or", [0, 1]),
        // Relaxed loads and stores are plain moves, and the cells' addresses have no offset.
        Primitive::AtomicRead => (r"mov\w* +\(%r\w+(,%r\w+,\d)?\),", [1, 1]),
        Primitive::AtomicWrite => (r"mov\w* +%\w+,\(%r\w+\)", [1, 2]),
        other => unreachable!("{other:?} is a GPU's"),
    }
}

#[test]
#[ignore = "needs g++ and objdump"]
#[cfg(target_arch = "x86_64")]
fn gcc_keeps_every_primitive() {
    let experiments = experiments(Target::OpenMp);
    let program = openmp::OpenMp::new(experiments[0]).program().clone();
    let (artifacts, _folder) = compile(Target::OpenMp, &[program]);
    let functions = functions(Command::new("objdump").arg("-dC").arg(&artifacts[0].path), "\n\n");
    for experiment in &experiments {
        let Experiment { test, element, mode, .. } = experiment;
        let primitive = match test.primitive.modes() {
            [_] => format!("{:?}", test.primitive),
            _ => format!("{:?}<{}>", test.primitive, *mode == Mode::Latency),
        };
        let (pattern, per_body) = x86_of(experiment);
        for (is_test, calls) in [false, true].into_iter().zip(per_body) {
            let name = format!("repeat<{primitive}, {is_test}, {}>(", element.cpp_name());
            let (_, code) = functions.iter().find(|(label, _)| label.contains(&name)).expect(&name);
            // The remainder's loop may come twice, and a move of the thread's state may look alike.
            let least = calls * (openmp::UNROLL + 1);
            let most = least + calls + usize::from(pattern.starts_with("mov"));
            let found = count(pattern, code);
            assert!((least..=most).contains(&found), "{name} has {found} of `{pattern}`:\n{code}");
        }
    }
}
