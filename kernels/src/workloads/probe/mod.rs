//! A kernel that takes a known time, and can be told to go wrong: it tests the harness itself.

use std::time::{Duration, Instant};

use records::Work;

use crate::Argument::{Input, Output};
use crate::array::{
    ArrayJob, Buffer, BufferId, Check, Element, Fill, HostMemory, Procedure, Tolerance,
};
use crate::{
    Axis, Backend, DefaultValue, Description, Domain, Job, Language, Launch, Point, Program,
    Variant, Workload, source_file,
};

const FROM: BufferId = BufferId(0);
const TO: BufferId = BufferId(1);
const LENGTH: usize = 256;
/// The element that a fault spoils.
const VICTIM: usize = 137;

const FAULTS: [&str; 6] = ["none", "wrong_element", "nan", "unwritten", "crash", "hang"];

pub struct Probe(Description);

impl Probe {
    pub fn new() -> Self {
        let time = Domain::Number { min: 0.0, max: 1e8 };
        let parameters = vec![
            Axis::new(
                "microseconds",
                "how long the kernel spins",
                time,
                DefaultValue::Value(1000.0.into()),
            ),
            Axis::choice("fault", "what the kernel does wrong", &FAULTS, "none"),
        ];
        Self(Description {
            name: "probe".to_owned(),
            summary:
                "spins for a known time, or goes wrong on purpose, to test the harness on a machine"
                    .to_owned(),
            problem: Vec::new(),
            variants: vec![Variant::new(
                "spin",
                "waits on the device's own clock, then copies 1 KiB",
                &[Backend::Cuda, Backend::Cpu],
                parameters,
            )],
        })
    }
}

impl Workload for Probe {
    fn description(&self) -> &Description {
        &self.0
    }

    fn job(&self, point: &Point) -> Result<Box<dyn Job>, String> {
        let (time, fault) = (
            Duration::from_secs_f64(point.number("microseconds") / 1e6),
            point.text("fault").to_owned(),
        );
        let buffers = vec![
            Buffer::new("from", Element::F32, LENGTH, Fill::random(0)),
            Buffer::new("to", Element::F32, LENGTH, Fill::Poison),
        ];
        let kernel = if point.target.backend() == Backend::Cpu {
            Procedure::host(move |memory, _| on_host(memory, time, &fault))
        } else {
            let program = Program::new(Language::Cuda, source_file!("probe.cu"), &[])
                .define("FAULT", fault)
                .define("VICTIM", VICTIM);
            let arguments = vec![Input(FROM), Output(TO), (time.as_nanos() as u64).into()];
            Procedure::device(
                program,
                vec![vec![Launch::covering("probe", [LENGTH, 1], [LENGTH, 1], arguments)]],
                &buffers,
            )
        };
        let checks = vec![Check::elements(TO, FROM, Tolerance::EXACT)];
        Ok(Box::new(ArrayJob {
            point: point.clone(),
            work: Work::default(),
            buffers,
            kernel,
            reference: None,
            checks,
        }))
    }
}

fn on_host(memory: &mut HostMemory, time: Duration, fault: &str) {
    let start = Instant::now();
    let [from, to] = memory.each([FROM, TO]);
    let (from, to) = (from.view::<f32>(), to.view_mut::<f32>());
    let poison = to[VICTIM];
    to.copy_from_slice(from);
    match fault {
        "wrong_element" => to[VICTIM] += 1e-3,
        "nan" => to[VICTIM] = f32::NAN,
        "unwritten" => to[VICTIM] = poison,
        "crash" => std::process::abort(),
        "hang" => std::thread::sleep(Duration::MAX),
        _ => {}
    }
    while start.elapsed() < time {
        std::hint::spin_loop();
    }
}
