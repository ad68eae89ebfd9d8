//! A workload that runs another program.

use std::path::{Path, PathBuf};

use kernels::workloads::command::{CommandJob, Occurrence, Reading};
use kernels::{Backend, Description, Job, Point, Workload};
use records::Quantity;
use regex::{Regex, RegexBuilder};

use super::axes::{Axes, WorkFormulas, default_point};
use super::template::Template;
use super::wire::{WireCommand, WireReading};
use super::{check_identifier, entries};
use crate::file::spanned::At;
use crate::mistake::Mistake;

const TIME_UNITS: [(&str, f64); 5] =
    [("s", 1.0), ("ms", 1e-3), ("us", 1e-6), ("µs", 1e-6), ("ns", 1e-9)];
const OCCURRENCES: [(&str, Occurrence); 2] =
    [("first", Occurrence::First), ("last", Occurrence::Last)];

pub struct Command {
    description: Description,
    /// The program, and then its arguments.
    words: Vec<Template>,
    environment: Vec<(String, Template)>,
    folder: PathBuf,
    reading: Option<Reading>,
    expected: Option<Regex>,
    work: WorkFormulas,
}

impl Command {
    pub fn check(name: &At<String>, wire: &WireCommand, folder: &Path) -> Result<Self, Mistake> {
        let axes = Axes::check(&wire.problem, &wire.parameters)?;
        if let [only] = &wire.run.0[..]
            && only
                .0
                .as_text()
                .is_some_and(|text| text.contains(' ') && !folder.join(text).is_file())
        {
            return Err(only
                .mistake("no shell splits this into words")
                .with_help("write a list, such as [\"./program\", \"--size\", \"{n}\"]"));
        }
        let variable = |(name, value): &(At<String>, _)| {
            check_identifier(name)?;
            Ok((name.value.clone(), Template::check(value, &axes)?))
        };
        let words = wire.run.0.iter().map(|word| Template::check(word, &axes));
        let words = words.collect::<Result<_, _>>()?;
        let environment =
            entries(&wire.environment).iter().map(variable).collect::<Result<_, _>>()?;
        if let Some(name) = axes.unread().first() {
            return Err(name
                .mistake("the program never gets this value")
                .with_help(format!("put {{{}}} in `run` or in `environment`", name.value)));
        }
        let command = Self {
            description: axes.describe(name, "a command of this suite", &[Backend::Command]),
            words,
            environment,
            folder: std::path::absolute(folder.join("."))
                .map_err(|error| name.mistake(error.to_string()))?,
            reading: check_reading(wire)?,
            expected: wire.expect.as_ref().map(check_expected).transpose()?,
            work: WorkFormulas::check(&wire.flop, &wire.bytes, &axes)?,
        };
        command.job_at(&default_point(&command.description))?;
        Ok(command)
    }

    fn job_at(&self, point: &Point) -> Result<CommandJob, Mistake> {
        let variable = |(name, value): &(String, Template)| Ok((name.clone(), value.at(point)?));
        Ok(CommandJob {
            program: self.words[0].at(point)?,
            arguments: self.words[1..]
                .iter()
                .map(|word| word.at(point))
                .collect::<Result<_, _>>()?,
            environment: self.environment.iter().map(variable).collect::<Result<_, _>>()?,
            folder: self.folder.clone(),
            reading: self.reading.clone(),
            expected: self.expected.clone(),
            work: self.work.at(point)?,
        })
    }
}

impl Workload for Command {
    fn description(&self) -> &Description {
        &self.description
    }

    fn input_files(&self, point: &Point) -> Vec<PathBuf> {
        self.job_at(point).map(|job| job.program_files()).unwrap_or_default()
    }

    fn job(&self, point: &Point) -> Result<Box<dyn Job>, String> {
        Ok(Box::new(self.job_at(point).map_err(|mistake| mistake.message)?))
    }
}

/// `^` and `$` stand for the ends of a line.
fn check_pattern(written: &At<String>) -> Result<Regex, Mistake> {
    RegexBuilder::new(written).multi_line(true).crlf(true).build().map_err(|error| {
        let reason = error.to_string();
        let reason = reason.lines().last().unwrap_or_default().trim_start_matches("error: ");
        written.mistake(format!("this is not a regular expression: {reason}"))
    })
}

fn check_expected(written: &At<String>) -> Result<Regex, Mistake> {
    let pattern = check_pattern(written)?;
    if pattern.is_match("") {
        Err(written.mistake("this matches even a program that prints nothing"))
    } else {
        Ok(pattern)
    }
}

fn check_reading(wire: &WireCommand) -> Result<Option<Reading>, Mistake> {
    let (WireReading { pattern: written, occurrence, .. }, quantity, scale) =
        match (&wire.time, &wire.rate) {
            (None, None) => return Ok(None),
            (Some(time), None) => {
                (time, Quantity::Time, time.unit.choose("unit of time", TIME_UNITS)?)
            }
            (None, Some(rate)) => (rate, check_rate_unit(&rate.unit, wire)?, 1.0),
            (Some(_), Some(rate)) => {
                return Err(rate
                    .pattern
                    .mistake("a command has a `time` or a `rate`, not both")
                    .with_help("with `flop` or `bytes`, reports work out the rate from the time"));
            }
        };
    let pattern = check_pattern(written)?;
    if pattern.captures_len() != 2 {
        let mistake = written.mistake(format!(
            "the pattern has {} groups, and needs one, around the number",
            pattern.captures_len() - 1
        ));
        return Err(mistake
            .with_help(r"write \( and \) for brackets in the output, as in 'time \(s\): (\S+)'"));
    }
    let occurrence =
        occurrence.as_ref().map(|word| word.choose("occurrence", OCCURRENCES)).transpose()?;
    Ok(Some(Reading { pattern, quantity, scale, occurrence }))
}

fn check_rate_unit(unit: &At<String>, wire: &WireCommand) -> Result<Quantity, Mistake> {
    if let Some(count) = wire.flop.as_ref().or(wire.bytes.as_ref()) {
        return Err(
            count.mistake("this turns a time into a rate, and the command already gives a rate")
        );
    }
    if unit.trim().is_empty()
        || unit.contains(char::is_control)
        || unit.choose("unit", TIME_UNITS).is_ok()
    {
        return Err(unit
            .mistake("this is not the unit of a rate, such as \"GB/s\"")
            .with_help("a time goes in `time`"));
    }
    Ok(Quantity::Rate { unit: unit.trim().to_owned() })
}
