//! The output of `--csv`, of one run or of many, with any columns that the user added.

use records::table::{Table, key};

use super::{Measurement, bytes_in, device_in, problem_of, reports_wrong_answer};
use crate::import::collector::{Collector, setting, setup_on};
use crate::import::{Error, Source, positive};

/// Words in the names of the program's own columns, and of columns that only count repetitions.
const NOT_A_SETTING: [&str; 22] = [
    "function",
    "times",
    "elements",
    "sizeof",
    "sec",
    "runtime",
    "rep",
    "repeat",
    "repetition",
    "run",
    "round",
    "trial",
    "iteration",
    "iter",
    "sample",
    "index",
    "time",
    "timestamp",
    "date",
    "remarks",
    "notes",
    "comment",
];

/// What the lines above a row say about it.
#[derive(Clone, Copy, Default)]
struct Context<'a> {
    device: &'a str,
    failed: bool,
}

pub(in crate::import) fn read(source: &Source, collector: &mut Collector) -> Result<bool, Error> {
    let is_header = |keys: &[String]| {
        keys.iter().any(|it| it == "function") && keys.iter().any(|it| it == "n_elements")
    };
    let mut opening = source.lines().take(200).map(|(_, line)| key(line));
    if !source.json.is_null() || !opening.any(|line| line.contains("n_elements")) {
        return Ok(false);
    }
    let (text, contexts) = without_chatter(source);
    let Some(table) = Table::parse(&text, &source.path, is_header)? else { return Ok(false) };
    let (bandwidth_column, unit_bytes, is_fastest) = bandwidth_column(&table)?;
    let kernels = table.texts(table.required_column("function")?)?;
    let elements = positives(&table, table.required_column("n_elements")?, "number of elements")?;
    let sizes = positives(&table, table.required_column("sizeof")?, "element size")?;
    let bandwidths = positives(&table, bandwidth_column, "bandwidth")?;
    let averages = table.column("avg_runtime").map(|it| table.numbers(it)).transpose()?;
    refuse_negative_times(&table)?;
    let settings = added_settings(&table)?;
    for (row, kernel) in kernels.into_iter().enumerate() {
        let context = contexts.get(table.line(row) - 1).copied().unwrap_or_default();
        let mut problem = problem_of(elements[row], sizes[row]);
        problem.extend(settings.iter().map(|(name, cells)| (name.clone(), setting(cells[row]))));
        let measurement = Measurement {
            kernel,
            problem,
            array_bytes: Some(elements[row] * sizes[row]),
            bytes_per_second: bandwidths[row] * unit_bytes,
            is_fastest,
            average_seconds: averages.as_ref().and_then(|averages| averages[row]),
            is_valid: !context.failed,
        };
        let (case, outcome) = measurement.into_round().map_err(|it| table.error_in_row(row, it))?;
        collector.add(case, &setup_on(context.device), outcome);
    }
    Ok(true)
}

/// Blanks what the program prints between the tables of several runs: its device, its complaints
/// and the timings of its set-up. Gives each line's context too.
fn without_chatter(source: &Source) -> (String, Vec<Context<'_>>) {
    let (mut text, mut contexts) = (String::new(), Vec::new());
    let (mut context, mut complained) = (Context::default(), false);
    for line in source.text.split_inclusive('\n') {
        let mut cells = line.split([',', ';', '\t']).map(key);
        if cells.any(|cell| cell == "function") {
            context.failed = std::mem::take(&mut complained);
        }
        complained |= reports_wrong_answer(line);
        context.device = device_in(line.trim()).unwrap_or(context.device);
        let is_set_up =
            ["phase,", "Init,", "Read,", "Using "].iter().any(|it| line.starts_with(it));
        let is_prose = line.ends_with('\n') && !line.contains([',', ';', '\t']);
        text += if is_set_up || is_prose || reports_wrong_answer(line) { "\n" } else { line };
        contexts.push(context);
    }
    (text, contexts)
}

/// The column, the bytes in its unit, and whether it is of the fastest iteration.
fn bandwidth_column(table: &Table) -> Result<(usize, f64, bool), records::Error> {
    let found = table.names().map(key).enumerate().find_map(|(column, key)| {
        let unit = key.strip_suffix("_per_sec")?;
        let bytes = bytes_in(unit.strip_prefix("max_").unwrap_or(unit))?;
        Some((column, bytes, unit.starts_with("max_")))
    });
    found.ok_or_else(|| {
        table.error_in_header("there is no bandwidth with a unit, such as `max_mbytes_per_sec`")
    })
}

fn positives(table: &Table, column: usize, what: &str) -> Result<Vec<f64>, records::Error> {
    let checked = |(row, number): (usize, Option<f64>)| {
        let number = number.ok_or_else(|| format!("the {what} is empty"));
        number.and_then(|it| positive(what, it)).map_err(|cause| table.error_in_row(row, cause))
    };
    table.numbers(column)?.into_iter().enumerate().map(checked).collect()
}

fn refuse_negative_times(table: &Table) -> Result<(), records::Error> {
    for column in ["min_runtime", "max_runtime"].into_iter().filter_map(|it| table.column(it)) {
        for (row, time) in table.numbers(column)?.into_iter().enumerate() {
            let time = time.filter(|time| *time != 0.0).map(|time| positive("time", time));
            time.transpose().map_err(|cause| table.error_in_row(row, cause))?;
        }
    }
    Ok(())
}

/// Added columns that vary, such as `transport` or `threads`: rows that differ in one are
/// different cases, not rounds of one. A column of fractions is taken for a measurement.
fn added_settings(table: &Table) -> Result<Vec<(String, Vec<&str>)>, records::Error> {
    let mut settings = Vec::new();
    for (column, name) in table.names().map(key).enumerate() {
        if name.is_empty() || name.split('_').any(|word| NOT_A_SETTING.contains(&word)) {
            continue;
        }
        let cells = table.texts(column)?;
        let is_measured = table
            .numbers(column)
            .is_ok_and(|numbers| numbers.into_iter().flatten().any(|number| number.fract() != 0.0));
        if !is_measured && cells.iter().any(|cell| *cell != cells[0]) {
            settings.push((name, cells));
        }
    }
    Ok(settings)
}
