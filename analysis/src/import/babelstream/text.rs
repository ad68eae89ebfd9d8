//! The default output, of one run or of many.

use records::{Settings, Setup};

use super::{Measurement, arrays_moved, bytes_in, device_in, problem_of, reports_wrong_answer};
use crate::import::collector::Collector;
use crate::import::{Error, Source, positive};

/// The array's size is printed to a tenth of its unit. From this figure on, that is within 0.1%.
const PRECISE_SIZE: f64 = 50.0;

/// What one run has printed so far.
#[derive(Default)]
struct Heading {
    implementation: Option<String>,
    setup: Setup,
    element_bytes: Option<f64>,
    elements: Option<f64>,
    /// The figure, and the bytes in its unit.
    array_size: Option<(f64, f64)>,
    /// The bytes in the unit of the table that is being read.
    table_unit: Option<f64>,
    failed: bool,
    has_results: bool,
}

pub(in crate::import) fn read(source: &Source, collector: &mut Collector) -> Result<bool, Error> {
    let is_banner = |line: &str| matches!(line, "BabelStream" | "GPU-STREAM");
    if !source.lines().any(|(_, line)| is_banner(line) || table_unit(line).is_some()) {
        return Ok(false);
    }
    let mut heading = Heading::default();
    let mut last_line = 0;
    for (number, line) in source.lines() {
        if is_banner(line) {
            if heading.element_bytes.is_some() && !heading.has_results {
                let path = source.path.display();
                collector
                    .warn(format!("{path}: the run that ends on line {last_line} has no results"));
            }
            heading = Heading::default();
        }
        heading.read(line, collector).map_err(|cause| source.invalid_line(number, cause))?;
        last_line = number;
    }
    let last_word = source.text.split_whitespace().next_back().unwrap_or_default();
    let ends_in_a_name = source.ends_abruptly() && last_word.chars().all(char::is_alphabetic);
    if !heading.has_results || ends_in_a_name && heading.table_unit.is_some() {
        let cause =
            "the file is truncated, or the program stopped: the last run's results are missing";
        return Err(source.invalid_line(last_line, cause));
    }
    Ok(true)
}

/// The bytes in the unit of `Function  MBytes/sec  Min (sec) ...`.
fn table_unit(line: &str) -> Option<f64> {
    let unit = line.strip_prefix("Function")?.split_whitespace().next()?;
    bytes_in(unit.split_once('/')?.0)
}

impl Heading {
    fn read(&mut self, line: &str, collector: &mut Collector) -> Result<(), String> {
        let (label, value) = line.split_once(':').map_or(("", ""), |(a, b)| (a, b.trim()));
        match label {
            "Implementation" => self.implementation = Some(value.to_lowercase()),
            "Driver" => self.setup.device.driver = value.to_owned(),
            "Precision" => self.element_bytes = Some(if value == "float" { 4.0 } else { 8.0 }),
            "Number of elements" => self.elements = value.parse().ok(),
            "Array size" => {
                let mut words = value.split_whitespace();
                let figure = words.next().and_then(|figure| figure.parse().ok());
                self.array_size = figure.zip(words.next().and_then(bytes_in));
            }
            _ => {}
        }
        self.failed |= reports_wrong_answer(line);
        if let Some(device) = device_in(line) {
            self.setup.device.name = device.to_owned();
        }
        let triad_unit = label.strip_prefix("Bandwidth (").and_then(|it| it.strip_suffix("/s)"));
        if let Some(unit) = triad_unit.and_then(bytes_in) {
            let bandwidth: f64 = value.parse().map_err(|_| "the bandwidth is not a number")?;
            return self.add("Triad", bandwidth * unit, None, collector);
        }
        let current_unit = self.table_unit;
        match current_unit {
            Some(unit) if self.read_row(line, unit, collector)? => {}
            _ => self.table_unit = table_unit(line),
        }
        Ok(())
    }

    /// Whether the table goes on.
    fn read_row(
        &mut self,
        line: &str,
        unit: f64,
        collector: &mut Collector,
    ) -> Result<bool, String> {
        let Some((kernel, rest)) = line.split_once(char::is_whitespace) else {
            return Ok(line.is_empty());
        };
        match numbers_in(rest).as_deref() {
            Some(&[bandwidth, fastest, _, average]) => {
                if fastest != 0.0 {
                    positive("time", fastest)?;
                }
                self.add(kernel, bandwidth * unit, Some(average), collector).map(|()| true)
            }
            _ if arrays_moved(kernel).is_some() => Err(format!(
                "the row of {kernel} needs a bandwidth and three times. Is the file truncated?"
            )),
            _ => Ok(false),
        }
    }

    fn add(
        &mut self,
        kernel: &str,
        bytes_per_second: f64,
        average_seconds: Option<f64>,
        collector: &mut Collector,
    ) -> Result<(), String> {
        let (problem, array_bytes) = self.size();
        let (is_fastest, is_valid) = (average_seconds.is_some(), !self.failed);
        let measurement = Measurement {
            kernel,
            problem,
            array_bytes,
            bytes_per_second,
            is_fastest,
            average_seconds,
            is_valid,
        };
        let (mut case, outcome) = measurement.into_round()?;
        case.backend = self.implementation.clone().unwrap_or(case.backend);
        collector.add(case, &self.setup, outcome);
        self.has_results = true;
        Ok(())
    }

    /// Older versions print only a rounded size. A power of two that rounds to it is taken for the
    /// true one, as the default is.
    fn size(&self) -> (Settings, Option<f64>) {
        let element_bytes = self.element_bytes.unwrap_or(8.0);
        let from_size = self.array_size.and_then(|(figure, unit)| {
            let power = (figure * unit).log2().round().exp2();
            let bytes = if figure >= 1.0 && (power / unit - figure).abs() <= 0.05 {
                power
            } else {
                (figure >= PRECISE_SIZE).then_some(figure * unit)?
            };
            Some((bytes / element_bytes).round())
        });
        match (self.elements.or(from_size), self.array_size) {
            (Some(elements), _) => {
                (problem_of(elements, element_bytes), Some(elements * element_bytes))
            }
            (None, Some((figure, unit))) => {
                (problem_of((figure * unit / element_bytes).round(), element_bytes), None)
            }
            (None, None) => (Settings::new(), None),
        }
    }
}

/// A bandwidth of eight digits fills its column, and runs into the time: `12345678.9010.00012`.
fn numbers_in(row: &str) -> Option<Vec<f64>> {
    let words = row.split_whitespace().flat_map(|word| match word.find('.') {
        Some(point) if word.matches('.').count() == 2 => {
            let (bandwidth, time) = word.split_at_checked(point + 4).unwrap_or((word, ""));
            vec![bandwidth, time]
        }
        _ => vec![word],
    });
    words.map(|word| word.parse().ok()).collect()
}
