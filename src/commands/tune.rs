//! `bench-suite tune`.

mod replay;

use clap::builder::{PossibleValue, PossibleValuesParser};

use crate::exit::Exit;

/// Search a tuning space.
///
/// With --replay, searches read recorded times and nothing is measured. Each is scored by the
/// fraction of the optimum that it reaches: the best recorded time over the best time found.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  bench-suite tune --replay gemm.csv --budget 50 --seeds 50\n  \
                        bench-suite tune --replay runs/study --strategy tpe --format json"
)]
pub struct Arguments {
    #[command(flatten)]
    replay: replay::Arguments,
    /// How to choose the points to evaluate
    #[arg(long, value_name = "NAME", default_value = tuning::DEFAULT_STRATEGY)]
    #[arg(value_parser = strategies())]
    strategy: String,
    /// Evaluations per search: distinct points, failures included
    #[arg(long, value_name = "N", default_value_t = 50)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    budget: u64,
    /// The seed of the first search
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u32,
    /// Only the spaces whose name contains this text
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

fn strategies() -> PossibleValuesParser {
    let values =
        tuning::STRATEGIES.iter().map(|it| PossibleValue::new(it.name).help(it.description));
    PossibleValuesParser::new(values)
}

pub fn execute(arguments: Arguments) -> anyhow::Result<Exit> {
    replay::execute(&arguments)
}
