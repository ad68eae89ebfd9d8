//! Other programs' result files, read as runs.
//!
//! A round is a process. Whatever one process measured is one round, however many samples it took.

mod babelstream;
mod collector;
mod criterion;
mod google_benchmark;
mod hyperfine;
mod json;
mod nvbench;
mod plain;
mod prk;
mod source;

use std::fs;
use std::path::{Path, PathBuf};

use records::{Manifest, Origin, Run};

use collector::Collector;
use source::Source;

/// The back end of a case whose file names none.
pub(crate) const UNKNOWN_BACKEND: &str = "imported";
const FILE_LIMIT_MIB: u64 = 256;

/// Each reader says whether the file was its program's. The first that says so has read it.
const FORMATS: [(&str, Reader); 7] = [
    ("Google Benchmark", google_benchmark::read),
    ("nvbench", nvbench::read),
    ("hyperfine", hyperfine::read),
    ("BabelStream", babelstream::read_csv),
    ("plain CSV", plain::read),
    ("BabelStream", babelstream::read_text),
    ("Parallel Research Kernels", prk::read),
];

type Reader = fn(&Source, &mut Collector) -> Result<bool, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Records(#[from] records::Error),
    #[error("{}, {place}: {cause}", path.display())]
    Invalid { path: PathBuf, place: String, cause: String },
    #[error("{} holds no results. Check that the program that wrote it ran to its end", .0.display())]
    Empty(PathBuf),
    #[error(
        "{} is in no format that bench-suite reads. These are: the JSON of Google Benchmark, nvbench \
         and hyperfine; a criterion folder; the output of BabelStream and the Parallel Research \
         Kernels; a CSV with the columns case, round and time_s", .0.display()
    )]
    Unknown(PathBuf),
    #[error("{} comes from {found}, and the files before it from {expected}. Import them apart", path.display())]
    Mixed { path: PathBuf, found: &'static str, expected: &'static str },
}

pub struct Imported {
    pub run: Run,
    /// What the user should know about the files.
    pub warnings: Vec<String>,
}

/// Reads files of one program as one run: each file adds its rounds. A folder is criterion's, or
/// stands for the result files in it.
pub fn read(paths: &[PathBuf]) -> Result<Imported, Error> {
    let mut collector = Collector::default();
    let mut program = None;
    for path in paths {
        let files = result_files(path)?;
        for path in if files.is_empty() { std::slice::from_ref(path) } else { &files } {
            let found = read_one(path, &mut collector)?;
            let expected = *program.get_or_insert(found);
            if found != expected {
                return Err(Error::Mixed { path: path.clone(), found, expected });
            }
        }
    }
    let names: Vec<String> = paths.iter().map(|path| name_of(path)).collect();
    let (program, file) = (program.unwrap_or_default().to_owned(), names.join(", "));
    let title = format!("{file} ({program})");
    Ok(collector.finish(Manifest::new(title, Origin::Imported { program, file }))?)
}

/// The result files directly in a folder, by name. None for a file, or for criterion's folder.
pub(crate) fn result_files(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    if !folder.is_dir() || !criterion::benchmarks_in(folder)?.is_empty() {
        return Ok(Vec::new());
    }
    let is_result = |path: &PathBuf| {
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        path.is_file() && ["json", "csv", "tsv", "txt", "log", "out"].iter().any(|it| ending == *it)
    };
    Ok(entries_of(folder)?.into_iter().filter(is_result).collect())
}

/// The last part of a path: all that a run keeps of where its files lay.
pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

fn read_one(path: &Path, collector: &mut Collector) -> Result<&'static str, Error> {
    let rounds_before = collector.rounds();
    let program = if path.is_dir() {
        criterion::read(path, collector)?;
        "criterion"
    } else {
        read_file(&Source::open(path)?, collector)?
    };
    if collector.rounds() == rounds_before {
        Err(Error::Empty(path.to_owned()))
    } else {
        Ok(program)
    }
}

fn read_file(source: &Source, collector: &mut Collector) -> Result<&'static str, Error> {
    for (program, read) in FORMATS {
        if read(source, collector)? {
            return Ok(program);
        }
    }
    if source.text.trim().is_empty() {
        return Err(Error::Empty(source.path.clone()));
    }
    Err(plain::near_miss(source).unwrap_or_else(|| Error::Unknown(source.path.clone())))
}

/// In the order that people count in: `night-9` comes before `night-10`.
fn entries_of(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let listed = fs::read_dir(folder).and_then(|entries| {
        entries.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()
    });
    let mut paths = listed.map_err(records::Error::io("list", folder))?;
    paths.sort_by_cached_key(|path| {
        let name = name_of(path);
        let parts = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        let digits = |part: &[u8]| if part[0].is_ascii_digit() { part.len() } else { usize::MAX };
        parts.map(|part| (digits(part), part.to_vec())).collect::<Vec<_>>()
    });
    Ok(paths)
}

/// How many of a unit of time make a second.
fn per_second(unit: &str) -> Result<f64, String> {
    match unit {
        "s" | "sec" | "second" | "seconds" => Ok(1.0),
        "ms" | "millisecond" | "milliseconds" => Ok(1e3),
        "us" | "microsecond" | "microseconds" => Ok(1e6),
        "ns" | "nanosecond" | "nanoseconds" => Ok(1e9),
        _ => Err(format!("`{unit}` is no unit of time")),
    }
}

/// `value`, if a `what` (a time, a bandwidth) can have it.
fn positive(what: &str, value: f64) -> Result<f64, String> {
    if value.is_normal() && value > 0.0 {
        Ok(value)
    } else if value < 0.0 {
        Err(format!("the {what} {value} is negative. Correct or remove it"))
    } else {
        Err(format!("the {what} is {value}, and must be above zero. Correct or remove it"))
    }
}
