//! `bench-suite tune --replay`.

use std::path::PathBuf;

use anyhow::ensure;
use records::{Settings, describe};
use serde::Serialize;
use suite::replay::{self, Estimate, Landscape, Score, Study};

use super::Format;
use crate::exit::Exit;
use crate::output::{json, print};

const MAX_SEEDS: i64 = 100_000;

#[derive(clap::Args)]
#[group(id = "replay_arguments")]
pub struct Arguments {
    /// CSV files, Kernel Tuner caches, T4 results, run folders or names of recorded runs
    #[arg(long = "replay", value_name = "SPACE", num_args = 1..)]
    spaces: Vec<PathBuf>,
    /// How many searches to replay on each space
    #[arg(long, value_name = "N", default_value_t = 20)]
    #[arg(conflicts_with = "suite", value_parser = clap::value_parser!(u32).range(1..=MAX_SEEDS))]
    seeds: u32,
}

#[derive(Serialize)]
struct Summary<'a> {
    mode: &'static str,
    strategy: &'a str,
    budget: u64,
    seeds: u32,
    first_seed: u32,
    mean_fraction_of_optimum: f64,
    standard_error: Option<f64>,
    spaces: Vec<SpaceSummary<'a>>,
}

#[derive(Serialize)]
struct SpaceSummary<'a> {
    name: &'a str,
    parameters: Vec<&'a str>,
    points: usize,
    failed_points: usize,
    optimum_time: f64,
    time_unit: &'a str,
    optimum: Settings,
    notes: &'a [String],
    mean_fraction_of_optimum: f64,
    standard_error: Option<f64>,
    random_expectation: f64,
    share_within_5_percent: f64,
    fraction_by_seed: &'a [f64],
    mean_fraction_by_evaluation: &'a [f64],
}

pub fn execute(arguments: &super::Arguments) -> anyhow::Result<Exit> {
    let strategy = arguments.strategy.as_deref().unwrap_or(tuning::DEFAULT_STRATEGY);
    let budget = arguments.budget.unwrap_or(tuning::DEFAULT_BUDGET.into());
    let (seed, seeds) = (arguments.seed.unwrap_or(0), arguments.replay.seeds);
    let landscapes = read(&arguments.replay.spaces, arguments.filter.as_deref().unwrap_or(""))?;
    let first = u64::from(seed);
    let study =
        Study { strategy, budget: budget.try_into()?, seeds: first..first + u64::from(seeds) };
    let scores = landscapes.iter().map(|it| study.score(it)).collect::<Result<Vec<_>, _>>()?;
    let overall = Estimate::of(&scores);
    let summary = Summary {
        mode: "replay",
        strategy,
        budget,
        seeds,
        first_seed: seed,
        mean_fraction_of_optimum: overall.mean,
        standard_error: overall.standard_error,
        spaces: landscapes.iter().zip(&scores).map(SpaceSummary::new).collect(),
    };
    print(&match arguments.format {
        Format::Text => summary.text(),
        Format::Json => json(&summary)?,
        Format::Header => {
            anyhow::bail!("a replay tunes nothing, so it has no header. Use text or json")
        }
    })?;
    Ok(Exit::Success)
}

fn read(paths: &[PathBuf], filter: &str) -> anyhow::Result<Vec<Landscape>> {
    let mut landscapes = Vec::new();
    for path in paths {
        // A file or folder wins over a recorded run of the same name.
        let name = path.to_str().filter(|_| !path.exists());
        landscapes.extend(match name.and_then(reference_data::recorded_run) {
            Some(run) => replay::landscapes_of(&run?)?,
            None => replay::read(path)?,
        });
    }
    let (kept, others): (Vec<_>, Vec<_>) =
        landscapes.into_iter().partition(|landscape| landscape.name.contains(filter));
    let names: Vec<&str> = others.iter().map(|landscape| landscape.name.as_str()).collect();
    ensure!(
        !kept.is_empty(),
        "no space's name contains `{filter}`. There are:\n  {}",
        names.join("\n  ")
    );
    Ok(kept)
}

impl Summary<'_> {
    fn text(&self) -> String {
        let Self { strategy, budget, seeds, spaces, .. } = self;
        let mut parts = vec![format!(
            "Replay on recorded times; nothing was measured. Strategy {strategy}, budget {budget}, \
             seeds {seeds}.\n"
        )];
        parts.extend(spaces.iter().map(SpaceSummary::text));
        if spaces.len() > 1 {
            let mean = with_error(self.mean_fraction_of_optimum, self.standard_error);
            parts.push(format!(
                "Mean fraction of the optimum over {} spaces: {mean}\n",
                spaces.len()
            ));
        }
        parts.join("\n")
    }
}

impl<'a> SpaceSummary<'a> {
    fn new((landscape, score): (&'a Landscape, &'a Score)) -> Self {
        let estimate = Estimate::of(std::slice::from_ref(score));
        Self {
            name: &landscape.name,
            parameters: landscape.space.parameters().iter().map(|it| it.name.as_str()).collect(),
            points: landscape.space.size(),
            failed_points: landscape.times.iter().filter(|time| time.is_none()).count(),
            optimum_time: landscape.optimum.1,
            time_unit: &landscape.unit,
            optimum: landscape.settings(landscape.optimum.0),
            notes: &landscape.notes,
            mean_fraction_of_optimum: estimate.mean,
            standard_error: estimate.standard_error,
            random_expectation: score.random_expectation,
            share_within_5_percent: score.share_near_optimum,
            fraction_by_seed: &score.fractions,
            mean_fraction_by_evaluation: &score.curve,
        }
    }

    fn text(&self) -> String {
        // Single precision drops the digits that no clock resolves.
        let time = format!("{} {}", self.optimum_time as f32, self.time_unit);
        let rows = [
            ("points", format!("{} ({} failed)", self.points, self.failed_points)),
            ("optimum", format!("{} at {}", time.trim_end(), describe(&self.optimum))),
            ("fraction of optimum", with_error(self.mean_fraction_of_optimum, self.standard_error)),
            ("random search expects", format!("{:.3}", self.random_expectation)),
            ("seeds within 5%", format!("{:.0}%", 100.0 * self.share_within_5_percent)),
        ];
        let notes = self.notes.iter().map(|note| ("note", note.clone()));
        let lines =
            rows.into_iter().chain(notes).map(|(label, text)| format!("  {label:23}{text}\n"));
        format!("{}\n{}", self.name, lines.collect::<String>())
    }
}

fn with_error(mean: f64, standard_error: Option<f64>) -> String {
    match standard_error {
        Some(error) => format!("{mean:.3} (standard error {error:.3})"),
        None => format!("{mean:.3}"),
    }
}
