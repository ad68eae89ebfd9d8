//! `bench-suite tune`.

mod live;
mod replay;

use clap::builder::{PossibleValue, PossibleValuesParser};

use crate::exit::Exit;

/// Find the best parameters of a suite's kernels, or replay searches on recorded times.
///
/// Each experiment's `space` is searched, or else its `sweep`, or else the variant's own space. The
/// leaders and the default are then measured again, and the best is given with its gain.
///
/// With --replay nothing is measured. Each search is scored by the fraction of the optimum that it
/// reaches: the best recorded time over the best time found.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bench-suite tune suites/quick.toml --filter gemm
  bench-suite tune suites/peak.toml --backend cuda --format header > tuned.h
  bench-suite tune --replay gemm.csv --budget 50 --seeds 50
  bench-suite tune --replay h100 --strategy tpe --format json")]
pub struct Arguments {
    #[command(flatten)]
    live: live::Arguments,
    #[command(flatten)]
    replay: replay::Arguments,
    /// How to choose the points to evaluate. The default is `bayes`, but without --replay or
    /// --budget a space of up to 256 points is measured whole
    #[arg(long, value_name = "NAME", value_parser = strategies())]
    strategy: Option<String>,
    /// Evaluations per search: distinct points, failures included. The default is 50
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    budget: Option<u64>,
    /// The seed of the first search. The default is the suite's, or 0 with --replay
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// Only the spaces whose name contains this text
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    #[arg(long, value_enum, ignore_case = true, default_value_t = Format::Text)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    /// A C header with a macro for each parameter
    Header,
}

fn strategies() -> PossibleValuesParser {
    let values =
        tuning::STRATEGIES.iter().map(|it| PossibleValue::new(it.name).help(it.description));
    PossibleValuesParser::new(values)
}

pub fn execute(arguments: Arguments) -> anyhow::Result<Exit> {
    match arguments.live.suite.clone() {
        Some(suite) => live::execute(suite, arguments),
        None => replay::execute(&arguments),
    }
}
