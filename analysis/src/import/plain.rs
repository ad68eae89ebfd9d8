//! The plain CSV: `case`, `round` and a time with its unit, a row per sample.

use std::collections::HashMap;

use records::table::{Table, key};
use records::{Case, Outcome, Settings};

use super::collector::{Collector, case, setting, setup_on};
use super::{Error, Source, per_second, positive};

const TIME_COLUMNS: &str = "time_s, time_ms, time_us or time_ns";
/// Rows that differ in one of these time different things, whatever their `case` says.
const TELLING_COLUMNS: [&str; 6] =
    ["experiment", "workload", "variant", "backend", "toolchain", "compiler"];

pub(super) fn read(source: &Source, collector: &mut Collector) -> Result<bool, Error> {
    let is_header = |keys: &[String]| {
        has(keys, "case") && has(keys, "round") && keys.iter().any(|it| time_scale(it).is_some())
    };
    let Some(table) = Table::parse(&source.text, &source.path, is_header)? else {
        return Ok(false);
    };
    let (time_column, scale) = time_column(&table)?;
    let (names, rounds) = (labels(&table, "case")?, labels(&table, "round")?);
    let devices = table.column("device").map(|column| table.texts(column)).transpose()?;
    let times = table.numbers(time_column)?;
    let mut cases: Vec<(usize, Vec<Outcome>)> = Vec::new();
    let (mut case_index, mut round_index) = (HashMap::new(), HashMap::new());
    let mut case_of_row = Vec::with_capacity(times.len());
    let device = |row: usize| devices.as_ref().map_or("", |devices| devices[row]);
    for (row, time) in times.iter().enumerate() {
        let time =
            time.ok_or_else(|| "the time is empty. Fill it in, or remove the row".to_owned());
        let time = time.and_then(|time| positive("time", time));
        let case = *case_index.entry((names[row], device(row))).or_insert_with(|| {
            cases.push((row, Vec::new()));
            cases.len() - 1
        });
        case_of_row.push(case);
        let outcomes = &mut cases[case].1;
        // A spreadsheet may show round 3 as `3.0`.
        let label = rounds[row].strip_suffix(".0").unwrap_or(rounds[row]);
        let round = *round_index.entry((case, label)).or_insert_with(|| {
            outcomes.push(Outcome::default());
            outcomes.len() - 1
        });
        outcomes[round].samples.push(time.map_err(|cause| table.error_in_row(row, cause))? / scale);
    }
    refuse_mixed_cases(&table, &case_of_row)?;
    if source.ends_abruptly() {
        refuse_cut_number(source, &table, time_column, &names)?;
    }
    let mut spellings = HashMap::new();
    for (first_row, outcomes) in cases {
        let name = names[first_row];
        let first = *spellings.entry(name.to_lowercase()).or_insert(name);
        if first != name {
            let cause = format!(
                "`{name}` and `{first}` differ only in letter case, and count as two cases. If they are one, spell them alike"
            );
            collector.warn(table.error_in_row(first_row, cause).to_string());
        }
        collector.add_rounds(case_named(name), &setup_on(device(first_row)), outcomes);
    }
    Ok(true)
}

/// What is wrong with a table that was meant to be in this format.
pub(super) fn near_miss(source: &Source) -> Option<Error> {
    let is_time = |key: &str| key.starts_with("time");
    let is_header = |keys: &[String]| {
        let found = [has(keys, "case"), has(keys, "round"), keys.iter().any(|it| is_time(it))];
        found.into_iter().filter(|found| *found).count() >= 2
    };
    let table = match Table::parse(&source.text, &source.path, is_header) {
        Ok(table) => table?,
        Err(error) => return Some(error.into()),
    };
    let missing = ["case", "round"].into_iter().find(|name| table.column(name).is_none());
    let cause = match (missing, table.names().find(|name| is_time(&key(name)))) {
        (Some("round"), _) => "there is no column `round`. Add one that tells which process took \
                               each sample"
            .to_owned(),
        (Some(name), _) => format!("there is no column `{name}`"),
        (None, Some(name)) => {
            format!("the column `{name}` has no known unit. Name it {TIME_COLUMNS}")
        }
        (None, None) => format!("there is no column of times with a unit: {TIME_COLUMNS}"),
    };
    Some(table.error_in_header(cause).into())
}

fn has(keys: &[String], wanted: &str) -> bool {
    keys.iter().any(|key| key == wanted)
}

fn time_scale(key: &str) -> Option<f64> {
    per_second(key.strip_prefix("time_")?).ok()
}

fn time_column(table: &Table) -> Result<(usize, f64), records::Error> {
    let scaled = |(column, name)| Some((column, time_scale(&key(name))?));
    match table.names().enumerate().filter_map(scaled).collect::<Vec<_>>()[..] {
        [only] => Ok(only),
        _ => Err(table.error_in_header("there are several columns of times. Keep one")),
    }
}

fn labels<'a>(table: &'a Table, name: &str) -> Result<Vec<&'a str>, records::Error> {
    let cells = table.texts(table.required_column(name)?)?;
    match cells.iter().position(|cell| cell.is_empty()) {
        Some(row) => Err(table.error_in_row(row, format!("the `{name}` is empty. Fill it in"))),
        None => Ok(cells),
    }
}

/// An empty cell, as a spreadsheet leaves below a merged one, agrees with anything.
fn refuse_mixed_cases(table: &Table, case_of_row: &[usize]) -> Result<(), records::Error> {
    for name in TELLING_COLUMNS {
        let Some(column) = table.column(name) else { continue };
        let mut first_of_case = HashMap::new();
        let cells = table.texts(column)?.into_iter().enumerate();
        for (row, cell) in cells.filter(|(_, cell)| !cell.is_empty()) {
            if !first_of_case.entry(case_of_row[row]).or_insert(cell).eq_ignore_ascii_case(cell) {
                let cause = format!(
                    "the `{name}` differs from that of an earlier row of this case. Make it part \
                     of the `case`"
                );
                return Err(table.error_in_row(row, cause));
            }
        }
    }
    Ok(())
}

/// Many sound files lack the last line end. One that also stops at a time that is both shorter
/// than the case's others and far from them was cut inside that number.
fn refuse_cut_number(
    source: &Source,
    table: &Table,
    column: usize,
    names: &[&str],
) -> Result<(), records::Error> {
    let (cells, times) = (table.texts(column)?, table.numbers(column)?);
    let Some(last) = table.rows().checked_sub(1) else { return Ok(()) };
    let others: Vec<usize> = (0..last).filter(|&row| names[row] == names[last]).collect();
    let is_unlike = |&row: &usize| {
        let ratio = times[row].zip(times[last]).map_or(1.0, |(other, last)| other / last);
        cells[row].len() > cells[last].len() && !(0.2..5.0).contains(&ratio)
    };
    if source.text.ends_with(cells[last]) && !others.is_empty() && others.iter().all(is_unlike) {
        let cause = format!(
            "the file seems truncated inside the time `{}`. If that is right, end the line",
            cells[last]
        );
        return Err(table.error_in_row(last, cause));
    }
    Ok(())
}

/// The pairs in `gemm n=1024 type=f32` are its problem, in whatever order they stand.
fn case_named(name: &str) -> Case {
    let (mut words, mut problem) = (Vec::new(), Settings::new());
    for part in name.split(['/', ' ', ',', ';', '[', ']', '(', ')']).filter(|it| !it.is_empty()) {
        match part.split_once('=') {
            Some((key, value)) if !key.is_empty() && !problem.contains_key(key) => {
                problem.insert(key.to_owned(), setting(value));
            }
            _ => words.push(part),
        }
    }
    let workload = if problem.is_empty() { name.to_owned() } else { words.join(" ") };
    case("csv", name, &workload, problem)
}
