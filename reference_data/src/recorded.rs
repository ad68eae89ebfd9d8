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
fn open_recorded(name: &str, archive: &[u8]) -> Result<Run, Error> {
    let path = Path::new(name);
    let mut lines = BufReader::new(GzDecoder::new(archive));
    let mut first = String::new();
    lines.read_line(&mut first).map_err(Error::io("unpack", path))?;
    let origin = Origin::Recorded { name: name.to_owned() };
    Run::read(Manifest { origin, ..Manifest::parse(&first, path)? }, lines, path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_archive_opens_as_a_recorded_run_unless_it_is_cut_short() {
        for (name, archive) in RECORDED {
            let run = recorded_run(name).unwrap().unwrap();
            assert_eq!(run.manifest.origin, Origin::Recorded { name: name.to_string() });
            assert!(run.is_complete() && !run.cases.is_empty());
            assert!(open_recorded(name, &archive[..archive.len() - 12]).is_err());
        }
    }
}
