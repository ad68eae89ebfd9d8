//! Recorded tuning spaces, and searches replayed on them. Nothing here measures anything.

mod json;
mod kernel_tuner;
mod landscape;
mod run;
mod score;
mod t4;
mod table;

use std::io::Read;
use std::path::Path;

use anyhow::{Context, ensure};
use flate2::read::MultiGzDecoder;
use records::Run;

pub use landscape::Landscape;
pub use run::landscapes_of;
pub use score::{Estimate, Score, Study};

const LIMIT_MIB: u64 = 1024;

/// The spaces of a run folder, or the one of a CSV file, a Kernel Tuner cache or T4 results.
pub fn read(path: &Path) -> anyhow::Result<Vec<Landscape>> {
    let cannot_replay = || format!("cannot replay {}", path.display());
    if path.is_dir() {
        return landscapes_of(&Run::open(path)?).with_context(cannot_replay);
    }
    let text = read_text(path)?;
    let recording = if text.trim_start().starts_with('{') {
        json::read(&text).with_context(cannot_replay)?
    } else {
        table::read(&text, path)?
    };
    Ok(vec![recording.into_landscape(path.display().to_string()).with_context(cannot_replay)?])
}

fn read_text(path: &Path) -> anyhow::Result<String> {
    if path.extension().is_none_or(|extension| extension != "gz") {
        return Ok(records::text::read(path, LIMIT_MIB)?);
    }
    let packed = records::text::read_bytes(path, LIMIT_MIB)?;
    let mut unpacked = MultiGzDecoder::new(&packed[..]).take((LIMIT_MIB << 20) + 1);
    let mut text = String::new();
    unpacked
        .read_to_string(&mut text)
        .with_context(|| format!("cannot unpack {}", path.display()))?;
    ensure!(unpacked.limit() > 0, "{} unpacks to more than {LIMIT_MIB} MiB", path.display());
    Ok(text)
}
