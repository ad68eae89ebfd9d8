//! The output of the Parallel Research Kernels. Each run of a program is a round, whose one sample
//! is its average time.

use std::collections::HashMap;

use records::table::key;
use records::{Case, Outcome, Quantity, Settings, Status};

use super::collector::{Collector, case, setting, setup_on};
use super::{Error, Source, per_second, positive};

const BANNER: &str = "Parallel Research Kernels";
const VALIDATES: &str = "Solution validates";
const NO_BANNER: &str = "this run lacks its first line, `Parallel Research Kernels`";
/// The words that start a kernel's name in its title, and the name of its program.
const KERNELS: [(&str, &str); 7] = [
    ("stencil", "stencil"),
    ("matrix transpose", "transpose"),
    ("stream triad", "nstream"),
    ("dense matrix", "dgemm"),
    ("sparse matrix", "sparse"),
    ("pipeline", "p2p"),
    ("particle-in-cell", "pic"),
];

/// What one program has printed so far.
#[derive(Default)]
struct Program<'a> {
    title: Option<&'a str>,
    problem: Settings,
    parameters: Settings,
    device: &'a str,
    validates: bool,
    /// `Solution validates` has come, and its rate has not.
    awaits_rate: bool,
    error: Option<&'a str>,
    results: Vec<(Case, &'a str, Outcome)>,
}

pub(super) fn read(source: &Source, collector: &mut Collector) -> Result<bool, Error> {
    let is_ours = |line: &str| line.starts_with(BANNER) || line.starts_with(VALIDATES);
    if !source.lines().any(|(_, line)| is_ours(line)) {
        return Ok(false);
    }
    let mut preamble = source.lines().take_while(|(_, line)| !line.contains(BANNER));
    if let Some((number, _)) = preamble.find(|(_, line)| line.starts_with(VALIDATES)) {
        return Err(source.invalid_line(number, NO_BANNER));
    }
    let mut lines = source.lines().skip_while(|(_, line)| !line.contains(BANNER)).peekable();
    let mut work_of_problem = HashMap::new();
    while let Some((mut number, _)) = lines.next() {
        let mut program = Program::default();
        while let Some((next, line)) = lines.next_if(|(_, line)| !line.contains(BANNER)) {
            number = next;
            program.read(line).map_err(|cause| source.invalid_line(number, cause))?;
        }
        let may_be_cut = lines.peek().is_none() && source.ends_abruptly();
        let truncated = || source.invalid_line(number, "the file is truncated. Copy it again");
        if program.awaits_rate
            || may_be_cut && program.results.is_empty() && program.error.is_none()
        {
            return Err(truncated());
        }
        for (mut case, device, outcome) in program.finish() {
            // Rate times time is the same in every run of a problem, unless digits were lost.
            if let Some(work) = case.work.flop.or(case.work.bytes) {
                let first = *work_of_problem
                    .entry((case.workload.clone(), case.problem.clone()))
                    .or_insert(work);
                if may_be_cut && (work / first - 1.0).abs() > 1e-3 {
                    return Err(truncated());
                }
            }
            case.name = case.label();
            case.experiment = "prk".to_owned();
            collector.add(case, &setup_on(device), outcome);
        }
    }
    Ok(true)
}

impl<'a> Program<'a> {
    fn read(&mut self, line: &'a str) -> Result<(), String> {
        if line.is_empty() {
            return Ok(());
        }
        let device = line.split_once(':').filter(|(label, _)| {
            matches!(key(label).as_str(), "sycl_device" | "device_name" | "device")
        });
        if self.title.is_none() {
            self.title = Some(line);
        } else if line.starts_with(VALIDATES) {
            (self.validates, self.awaits_rate) = (true, true);
        } else if line.starts_with("ERROR") || line.starts_with("Solution does not validate") {
            self.validates = false;
            self.error.get_or_insert(line);
        } else if let Some((precision, rate)) = line.split_once("Rate (") {
            self.read_rate(precision.trim(), rate)?;
        } else if let Some((_, device)) = device {
            self.device = device.trim();
        } else if line.starts_with("Number of iterations") && !self.results.is_empty() {
            return Err(NO_BANNER.to_owned());
        } else if let Some((name, value)) = line.split_once('=') {
            self.read_setting(&key(name), value.trim());
        }
        Ok(())
    }

    fn read_setting(&mut self, name: &str, value: &str) {
        if self.validates || self.error.is_some() || !self.results.is_empty() {
            return;
        }
        let (settings, name) = match name {
            "number_of_iterations" => (&mut self.problem, "iterations"),
            "grid_size" | "matrix_order" | "vector_length" => (&mut self.problem, "n"),
            "type_of_stencil" => (&mut self.problem, "shape"),
            "radius_of_stencil" => (&mut self.problem, "radius"),
            "tile_size" | "block_size" if !self.parameters.contains_key("tile") => {
                (&mut self.parameters, "tile")
            }
            _ if ["tile", "block", "chunk", "threads", "ranks"]
                .iter()
                .any(|it| name.contains(it)) =>
            {
                (&mut self.parameters, name.trim_start_matches("number_of_"))
            }
            _ => (&mut self.problem, name.trim_start_matches("number_of_")),
        };
        settings.insert(name.to_owned(), setting(value));
    }

    /// `rate` is the rest of a line such as `64B Rate (MFlops/s): 46322.8 Avg time (s): 0.048`.
    fn read_rate(&mut self, precision: &str, rate: &str) -> Result<(), String> {
        let incomplete = "the line of the rate is incomplete. Is the file truncated?";
        let (unit, rest) = rate.split_once(')').ok_or(incomplete)?;
        let (variant, rest) = rest.split_once(':').ok_or(incomplete)?;
        let (rate, rest) = leading_number(rest).ok_or(incomplete)?;
        let mut case = self.case();
        case.variant = variant.trim().to_owned();
        if !precision.is_empty() && !precision.contains("64") {
            case.problem.insert("precision".to_owned(), precision.into());
        }
        let (counts_bytes, counts_flop) = (unit == "MB/s", unit.starts_with("MF"));
        let sample = match seconds_in(rest)? {
            Some(seconds) => {
                let work = positive("rate", rate)? * 1e6 * seconds;
                case.work.bytes = counts_bytes.then_some(work);
                case.work.flop = counts_flop.then_some(work);
                seconds
            }
            None if counts_bytes || counts_flop => return Err(incomplete.into()),
            None => {
                case.quantity = Quantity::Rate { unit: unit.to_owned() };
                positive("rate", rate)?
            }
        };
        let outcome = if self.validates { Outcome::measured(vec![sample]) } else { self.failure() };
        self.results.push((case, self.device, outcome));
        self.awaits_rate = false;
        Ok(())
    }

    fn case(&self) -> Case {
        let title = self.title.unwrap_or_default().to_ascii_lowercase();
        let known = KERNELS.iter().find_map(|(words, name)| Some((title.find(words)?, *name)));
        let (model, kernel) = match known {
            Some((start, name)) => (title[..start].trim(), name),
            None => title.split_once(' ').unwrap_or(("", &title)),
        };
        let workload = format!("prk-{}", key(kernel));
        let mut case = case(&workload, "", &workload, self.problem.clone());
        case.parameters = self.parameters.clone();
        let language = model.split_once('/').filter(|(language, _)| language.starts_with("c++"));
        if !model.is_empty() {
            case.backend = language.map_or(model, |(_, model)| model).to_owned();
        }
        case
    }

    fn failure(&self) -> Outcome {
        let message = self.error.unwrap_or("the run did not print `Solution validates`");
        Outcome::without_timing(Status::Failed, message)
    }

    /// A SYCL program tries several devices and precisions, and does not say which one failed.
    fn finish(mut self) -> Vec<(Case, &'a str, Outcome)> {
        let all_valid = self.results.iter().all(|(_, _, outcome)| outcome.status == Status::Ok);
        if self.results.is_empty() || self.error.is_some() && all_valid {
            let mut case = self.case();
            if !self.results.is_empty() {
                case.variant = "another precision".to_owned();
            }
            self.results.push((case, self.device, self.failure()));
        }
        self.results
    }
}

/// The time in ` Avg time (s): 0.048`, if the line goes on to give one.
fn seconds_in(text: &str) -> Result<Option<f64>, String> {
    if text.trim().is_empty() {
        return Ok(None);
    }
    let (label, value) =
        text.split_once(':').ok_or("the time is missing. Is the file truncated?")?;
    let scale = per_second(key(label).rsplit('_').next().unwrap_or_default());
    let scale = scale.or(Err("the time has no unit"))?;
    let (time, _) = leading_number(value).ok_or("the time is missing. Is the file truncated?")?;
    Ok(Some(positive("time", time)? / scale))
}

fn leading_number(text: &str) -> Option<(f64, &str)> {
    let text = text.trim_start();
    let (number, rest) = text.split_once([' ', '\t', ',']).unwrap_or((text, ""));
    Some((number.parse().ok().filter(|number: &f64| number.is_finite())?, rest))
}
