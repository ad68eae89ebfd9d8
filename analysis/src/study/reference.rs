//! Our figures beside published ones.

use records::{Quantity, Value};
use reference_data::{Dimension, Reference, Series};

use super::case::{TUNING_MODE, describe_some};
use super::frame::group;
use super::{CaseSummary, Evidence, Study};
use crate::stats::{Estimate, Stat, Undefined, geometric_mean, spearman};

/// One experiment of one run against the reference that it names.
#[derive(Clone, Debug)]
pub struct ReferenceComparison<'a> {
    pub run: usize,
    pub experiment: &'a str,
    pub reference: Reference,
    /// A published series is here once for each toolchain and problem that corresponds to it, and
    /// not at all if nothing does.
    pub matched: Vec<SeriesComparison<'a>>,
}

#[derive(Clone, Debug)]
pub struct SeriesComparison<'a> {
    pub series: Series,
    /// One of our cases, which names the device, the back end and the problem.
    pub example: &'a CaseSummary<'a>,
    pub same_device: bool,
    pub same_problem: bool,
    /// The published points that we have too; never empty.
    pub points: Vec<ReferencePoint>,
}

/// Both figures are in the base unit of the series' dimension.
#[derive(Clone, Debug)]
pub struct ReferencePoint {
    pub at: Value,
    pub published: f64,
    pub ours: Estimate,
    /// As [`super::Pick::out_of`].
    pub out_of: usize,
}

impl SeriesComparison<'_> {
    /// Ours over published, as a geometric mean: only on the same device and problem.
    pub fn absolute_ratio(&self) -> Option<f64> {
        self.scale().ok().filter(|_| self.same_device && self.same_problem)
    }

    /// The factor that lays the published curve over ours.
    pub fn scale(&self) -> Stat<f64> {
        let ratios = self.points.iter().map(|point| point.ours.value / point.published);
        geometric_mean(&ratios.collect::<Vec<_>>())
    }

    /// The largest factor by which the curves part once they are laid over each other.
    pub fn shape_deviation(&self) -> Stat<f64> {
        if self.points.len() < 2 {
            return Err(Undefined::TooFew { needed: 2, found: self.points.len() });
        }
        let scale = self.scale()?;
        let deviations =
            self.points.iter().map(|point| (point.ours.value / point.published / scale).ln().abs());
        Ok(deviations.fold(0.0, f64::max).exp())
    }

    /// Spearman's correlation: 1 if both rank the points alike.
    pub fn rank_correlation(&self) -> Stat<f64> {
        let (ours, published): (Vec<_>, Vec<_>) =
            self.points.iter().map(|point| (point.ours.value, point.published)).unzip();
        spearman(&ours, &published)
    }

    /// Where the published figure is best, and where ours is.
    pub fn best_at(&self) -> Option<(&Value, &Value)> {
        let sign = if self.series.dimension.is_rate() { -1.0 } else { 1.0 };
        let best = |figure: fn(&ReferencePoint) -> f64| {
            self.points.iter().min_by(|a, b| (sign * figure(a)).total_cmp(&(sign * figure(b))))
        };
        Some((&best(|point| point.published)?.at, &best(|point| point.ours.value)?.at))
    }
}

impl Study<'_> {
    /// `None` if that experiment names no reference.
    pub fn reference(
        &self,
        run: usize,
        experiment: &str,
    ) -> Option<Result<ReferenceComparison<'_>, reference_data::Error>> {
        let manifest = &self.runs[run].manifest;
        let experiment = manifest.experiments.iter().find(|known| known.name == experiment)?;
        let reference = Reference::of_run(experiment.reference.as_ref()?, manifest);
        Some(reference.map(|reference| {
            let experiment = experiment.name.as_str();
            let matched = reference.series.iter().flat_map(|series| {
                let mut found = self.evidence(&series.cases);
                found.retain(|found| {
                    found.summary.run == run && found.summary.case.experiment == experiment
                });
                curves(series, found).into_iter().filter_map(|curve| compare(series, &curve))
            });
            ReferenceComparison { run, experiment, matched: matched.collect(), reference }
        }))
    }
}

/// Splits what corresponds to a series into curves along its axis.
fn curves<'a>(series: &Series, mut found: Vec<Evidence<'a>>) -> Vec<Vec<Evidence<'a>>> {
    let axis = series.axis.as_str();
    found.retain(|found| {
        found.get(axis).is_some()
            && (series.cases.names(TUNING_MODE)
                || axis == TUNING_MODE
                || !found.summary.is_online())
    });
    // The sides of a square problem grow together: they are one axis.
    let follows_axis = |key: &str| found.iter().all(|found| found.get(key) == found.get(axis));
    let keys = found.first().into_iter().flat_map(|found| found.summary.case.problem.keys());
    let moving: Vec<&String> = keys.filter(|key| follows_axis(key)).collect();
    group(found, |found| {
        let fixed = ["variant", "backend", "toolchain", "strategy", "budget"].into_iter();
        let fixed = fixed.filter(|key| *key != axis && (*key, axis) != ("toolchain", "backend"));
        [
            found.summary.conditions(),
            format!("{:?}", fixed.map(|key| found.text(key)).collect::<Vec<_>>()),
            describe_some(&found.summary.case.problem, |key| {
                !moving.iter().any(|moving| *moving == key)
            }),
        ]
    })
}

fn compare<'a>(series: &Series, curve: &[Evidence<'a>]) -> Option<SeriesComparison<'a>> {
    let point = |(at, published): &(Value, f64)| {
        let here = curve
            .iter()
            .filter(|found| found.get(&series.axis).is_some_and(|value| value.means(at)));
        let best = Evidence::best(here.cloned().collect())?;
        let ours = figure(&best, series.dimension)?;
        Some(ReferencePoint { at: at.clone(), published: *published, ours, out_of: best.out_of })
    };
    let points: Vec<_> = series.points.iter().filter_map(point).collect();
    let example = curve.first().filter(|_| !points.is_empty())?.summary;
    Some(SeriesComparison {
        series: series.clone(),
        example,
        same_device: series.was_measured_on(example.device()),
        same_problem: series.problem.matches(example.case),
        points,
    })
}

/// Our figure in the reference's dimension, if it has one: cycles never become seconds.
fn figure(evidence: &Evidence, dimension: Dimension) -> Option<Estimate> {
    let case = evidence.summary.case;
    let measured = match evidence.search {
        Some(_) => Estimate::mean_of(&evidence.costs).ok()?,
        None => evidence.summary.estimate?,
    };
    let rate = |work: Option<f64>| {
        let work = work?;
        let positive = measured.interval.and_then(|interval| {
            if interval.low > 0.0 { Ok(interval) } else { Err(Undefined::NotPositive) }
        });
        Some(Estimate { interval: positive, ..measured }.map(|seconds| work / seconds))
    };
    match (dimension, &case.quantity) {
        (Dimension::Seconds, Quantity::Time | Quantity::TimeDifference)
        | (Dimension::Cycles, Quantity::CycleDifference) => Some(measured),
        (Dimension::FlopPerSecond, Quantity::Time) => rate(case.work.flop),
        (Dimension::BytesPerSecond, Quantity::Time) => rate(case.work.bytes),
        _ => None,
    }
}
