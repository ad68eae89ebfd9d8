//! Runs that were measured earlier and ship with the program.

use std::io::{BufRead, BufReader};
use std::path::Path;

use flate2::read::GzDecoder;
use records::{Error, Manifest, Origin, Run};

/// A name and an archive for each run, as `("name", include_bytes!("../recorded/name.jsonl.gz"))`.
/// docs/reference-data.md has the command that makes an archive.
const RECORDED: &[(&str, &[u8])] = &[("h100", include_bytes!("../recorded/h100.jsonl.gz"))];

pub fn recorded_names() -> impl Iterator<Item = &'static str> {
    RECORDED.iter().map(|(name, _)| *name)
}

/// The recorded run of this name, if there is one.
pub fn recorded_run(name: &str) -> Option<Result<Run, Error>> {
    let (name, archive) = RECORDED.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
    Some(open_recorded(name, archive))
}

/// Opens a gzipped run: its `run.json` on one line, then its `results.jsonl`.
pub fn open_recorded(name: &str, archive: &[u8]) -> Result<Run, Error> {
    let path = Path::new(name);
    let mut lines = BufReader::new(GzDecoder::new(archive));
    let mut first = String::new();
    lines.read_line(&mut first).map_err(|cause| Error::Io {
        action: "unpack",
        path: path.to_owned(),
        cause,
    })?;
    let origin = Origin::Recorded { name: name.to_owned() };
    Run::read(Manifest { origin, ..Manifest::parse(&first, path)? }, lines, path)
}
