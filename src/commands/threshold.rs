//! The gate's threshold, shared by the commands that judge runs.

use analysis::gate::{self, Options};

#[derive(clap::Args)]
pub struct Threshold {
    /// The smallest slowdown that counts, for experiments that set none [default: 2%]
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    threshold: Option<f64>,
}

impl Threshold {
    pub fn options(&self) -> Options {
        Options {
            threshold: self.threshold.unwrap_or(gate::DEFAULT_THRESHOLD),
            ..Options::default()
        }
    }
}

/// `5%` or `5` as a fraction. A bare `0.05` could mean either.
pub fn percentage(text: &str) -> Result<f64, String> {
    let number = text.trim_end().trim_end_matches('%').trim().parse::<f64>().ok();
    let percent =
        number.filter(|it| (0.0..=1e4).contains(it)).ok_or("write a percentage, such as 5%")?;
    if percent > 0.0 && percent < 1.0 && !text.contains('%') {
        return Err(format!(
            "write {percent}% or {}%, whichever you mean",
            (percent * 1e8).round() / 1e6
        ));
    }
    Ok(percent / 100.0)
}
