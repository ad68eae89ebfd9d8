//! BabelStream's text and CSV output. Each run of the program is a round, whose one sample is its
//! fastest iteration: the one that its bandwidth belongs to. That time is worked out from the
//! bandwidth, because the printed times are rounded, sometimes to zero.

mod csv;
mod text;

use records::{Case, Outcome, Quantity, Settings, Status, describe};

pub(super) use csv::read as read_csv;
pub(super) use text::read as read_text;

use super::collector::case;
use super::positive;

/// One kernel of one run.
struct Measurement<'a> {
    kernel: &'a str,
    problem: Settings,
    /// The size of one array, where it is known well enough to give a time.
    array_bytes: Option<f64>,
    bytes_per_second: f64,
    /// `--triad-only` gives the bandwidth of all iterations together.
    is_fastest: bool,
    average_seconds: Option<f64>,
    is_valid: bool,
}

impl Measurement<'_> {
    fn into_round(self) -> Result<(Case, Outcome), String> {
        if self.kernel.is_empty() {
            return Err("the `function` is empty. Fill it in".to_owned());
        }
        let suffix = if self.is_fastest { "" } else { " (mean)" };
        let workload = format!("{}{suffix}", self.kernel);
        let name = format!("{workload}/{}", describe(&self.problem));
        let mut case = case("babelstream", name.trim_end_matches('/'), &workload, self.problem);
        case.work.bytes = self.array_bytes.zip(arrays_moved(self.kernel)).map(|(a, b)| a * b);
        let sample = match case.work.bytes {
            Some(bytes) => bytes / self.bytes_per_second,
            None => {
                case.quantity = Quantity::Rate { unit: "MB/s".to_owned() };
                self.bytes_per_second / 1e6
            }
        };
        if !self.is_valid {
            return Ok((case, Outcome::without_timing(Status::WrongAnswer, "validation failed")));
        }
        positive("bandwidth", self.bytes_per_second)?;
        let mut outcome = Outcome::measured(vec![positive("time", sample)?]);
        let statistic =
            if self.is_fastest { "fastest iteration" } else { "mean of the iterations" };
        outcome.facts.insert("sample".to_owned(), statistic.to_owned());
        if let Some(average) = self.average_seconds.filter(|average| *average != 0.0) {
            outcome.metrics.insert("average_s".to_owned(), positive("time", average)?);
        }
        Ok((case, outcome))
    }
}

fn arrays_moved(kernel: &str) -> Option<f64> {
    match kernel.to_lowercase().as_str() {
        "copy" | "mul" | "dot" => Some(2.0),
        "add" | "triad" => Some(3.0),
        "nstream" => Some(4.0),
        _ => None,
    }
}

fn problem_of(elements: f64, element_bytes: f64) -> Settings {
    let pairs = [("elements", elements), ("element_bytes", element_bytes)];
    pairs.into_iter().map(|(name, value)| (name.to_owned(), (value as i64).into())).collect()
}

/// The bytes in `MB`, `MiB`, `MBytes`, `gibytes` and the like.
fn bytes_in(unit: &str) -> Option<f64> {
    let unit = unit.to_lowercase();
    let prefix = unit.strip_suffix("bytes").or_else(|| unit.strip_suffix('b'))?;
    let (letter, base) = prefix.strip_suffix('i').map_or((prefix, 1e3), |it| (it, 1024_f64));
    let power = ["k", "m", "g", "t"].iter().position(|it| *it == letter)?;
    Some(base.powi(power as i32 + 1))
}

/// The program says so on standard error, before it prints its results all the same.
fn reports_wrong_answer(line: &str) -> bool {
    line.contains("Validation failed") || line.contains("FAILED validation")
}

/// The device in `Using CUDA device TITAN Xp`.
fn device_in(line: &str) -> Option<&str> {
    let (_, name) = line.strip_prefix("Using ")?.split_once(" device")?;
    Some(name.trim_start_matches([':', ' ']))
}
