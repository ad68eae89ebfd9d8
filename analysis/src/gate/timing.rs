//! The verdicts on cases that have timings on both sides.

use rayon::prelude::*;
use records::{CaseResult, median};

use super::baseline::{Drift, Series};
use super::contrast::{Contrast, Moments, centre, robust_spread};
use super::moderation::moderate;
use super::scale::Scale;
use super::{CaseComparison, Decision, FALSE_ALARM_RATE, Options, POWER, Verdict};
use crate::history::Night;
use crate::stats::holm;

/// The chance that an interval misses the true ratio.
const INTERVAL_MISS: f64 = 0.05;
/// A drift is looked for anew every night, so it gets only this share of the false alarms.
const DRIFT_SHARE: f64 = 0.25;
/// A normal variable lies below this with the chance [`POWER`].
const POWER_IN_DEVIATIONS: f64 = 1.2816;
/// So that a slowdown of exactly the threshold counts, whatever the rounding.
const ROUNDING: f64 = 1e-9;

pub(super) struct Timed<'a> {
    pub(super) row: CaseComparison,
    /// The case on each night that timed it on this device, oldest first. Never empty.
    pub(super) earlier: Vec<(&'a Night, &'a CaseResult)>,
    /// Where in `earlier` the user started the baseline afresh.
    pub(super) accepted: Vec<usize>,
    pub(super) new: &'a CaseResult,
    pub(super) setup_changes: Vec<String>,
}

/// A case's rounds on its scale, night by night, the new run last.
struct Rounds {
    scale: Scale,
    nights: Vec<Vec<f64>>,
    spread: f64,
}

struct Evidence {
    row: CaseComparison,
    scale: Scale,
    contrast: Contrast,
    across_nights: bool,
    /// The noise is known from a single difference of two nights. Such a test misses even a gross
    /// slowdown, which must not pass for that.
    is_weak: bool,
    drift: Option<Drift>,
}

pub(super) fn judge(cases: Vec<Timed>, options: &Options) -> Vec<CaseComparison> {
    let rounds: Vec<Rounds> = cases.iter().map(Rounds::of).collect();
    let spreads = rounds.iter().filter(|it| it.scale.is_logarithmic()).map(|it| it.spread);
    let usual_spread = median(&spreads.collect::<Vec<_>>()).unwrap_or_default();
    let weigh = |(case, rounds)| Evidence::of(case, rounds, usual_spread, options);
    let mut evidence: Vec<Evidence> = cases.into_par_iter().zip(rounds).map(weigh).collect();
    for across_nights in [false, true] {
        let alike =
            |it: &&mut Evidence| it.across_nights == across_nights && it.scale.is_logarithmic();
        moderate(evidence.iter_mut().filter(alike).map(|it| &mut it.contrast).collect());
    }
    let (tested, untested): (Vec<_>, Vec<_>) =
        evidence.into_iter().partition(|it| it.contrast.freedom > 0.0);
    let corrected =
        |sign| holm(&tested.iter().map(|it| it.contrast.p_value(sign)).collect::<Vec<_>>());
    let (p_values, count) = (corrected(1.0).into_par_iter().zip(corrected(-1.0)), tested.len());
    let tested = tested.into_par_iter().zip(p_values).map(|(it, p)| it.tested(p, count, options));
    tested.chain(untested.into_par_iter().map(Evidence::untested)).collect()
}

/// The ratio is shown, but it compares two machines.
pub(super) fn across_devices(
    mut row: CaseComparison,
    base: &CaseResult,
    new: &CaseResult,
) -> CaseComparison {
    let scale = Scale::of(&[base, new]);
    let position = |result: &CaseResult| result.value().map(|value| scale.position(value));
    row.ratio = position(new).zip(position(base)).map(|(new, base)| scale.ratio(new - base));
    (row.base, row.base_rounds) = (base.value(), base.rounds.len());
    row.deciding(Decision::Undecided)
}

impl Rounds {
    fn of(case: &Timed) -> Self {
        let results: Vec<_> = case.earlier.iter().map(|(_, it)| *it).chain([case.new]).collect();
        let scale = Scale::of(&results[results.len() - 2..]);
        let scale = if scale.is_logarithmic() { Scale::of(&results) } else { scale };
        let nights = scale.rounds(&results);
        let last_two: Vec<&[f64]> = nights.iter().rev().take(2).map(Vec::as_slice).collect();
        Self { scale, spread: robust_spread(&last_two), nights }
    }

    /// The new run against one night.
    fn against(&self, night: usize) -> Contrast {
        let (base, new) = (&self.nights[night], &self.nights[self.nights.len() - 1]);
        Contrast::between(
            Moments::without_outliers(base, centre(new), self.spread),
            Moments::without_outliers(new, centre(base), self.spread),
        )
    }

    fn levels(&self) -> Vec<f64> {
        let level = |it: &Vec<f64>| Moments::without_outliers(it, centre(it), self.spread).mean;
        self.nights.iter().map(level).collect()
    }
}

impl Evidence {
    fn of(case: Timed, mut rounds: Rounds, usual_spread: f64, options: &Options) -> Self {
        // A case's own spread can be small by luck, and would then cut off sound rounds.
        rounds.spread = rounds.spread.max(usual_spread);
        let last = case.earlier.len() - 1;
        let (scale, contrast) = (rounds.scale, rounds.against(last));
        let mut evidence = Self {
            row: case.row,
            scale,
            contrast,
            across_nights: false,
            is_weak: false,
            drift: None,
        };
        evidence.row.base_rounds = rounds.nights[last].len();
        if last > 0 {
            evidence.weigh_history(&case.earlier, case.accepted, &rounds, options);
        }
        evidence
    }

    fn weigh_history(
        &mut self,
        earlier: &[(&Night, &CaseResult)],
        accepted: Vec<usize>,
        rounds: &Rounds,
        options: &Options,
    ) {
        let series = Series {
            levels: rounds.levels(),
            accepted,
            window: options.window,
            threshold: self.scale.shift(self.row.threshold),
        };
        let stretch = series.stretch();
        self.contrast = rounds.against(stretch.end - 1);
        if let Some((contrast, nights)) = series.contrast(&stretch, &self.contrast) {
            (self.contrast, self.across_nights) = (contrast, true);
            self.is_weak = contrast.freedom <= 1.0;
            let counted = &rounds.nights[stretch.end - nights..stretch.end];
            self.row.base_rounds = counted.iter().map(Vec::len).sum();
        }
        match earlier.get(stretch.end) {
            Some((slower, _)) => {
                let range = slower.since(earlier[stretch.end - 1].0);
                self.row.notes.push(format!("held against the runs before a slowdown in {range}"));
            }
            None => self.drift = series.drift(&stretch),
        }
    }

    /// The p-values of a slowdown and of a speed-up are corrected for the `count` cases.
    fn tested(
        mut self,
        (mut slower, faster): (f64, f64),
        count: usize,
        options: &Options,
    ) -> CaseComparison {
        let threshold = self.scale.shift(self.row.threshold) - ROUNDING;
        let detectable = self.contrast.detectable(threshold, count);
        let is_confirmed =
            |shift: f64, p_value: f64| shift >= threshold && p_value <= FALSE_ALARM_RATE;
        if let Some(drift) =
            self.drift.take().filter(|_| !is_confirmed(self.contrast.shift, slower))
        {
            let p_value = drift.p_value * count as f64 / DRIFT_SHARE;
            if is_confirmed(drift.contrast.shift, p_value) {
                (self.contrast, slower) = (drift.contrast, p_value);
                self.row.notes.push(format!("a drift over {} runs", drift.nights));
            }
        }
        let (scale, shift, margin) =
            (self.scale, self.contrast.shift, self.contrast.margin(INTERVAL_MISS / 2.0));
        let is_open = self.is_weak && shift >= threshold;
        let mut row = self.estimated();
        row.interval = Some([shift - margin, shift + margin].map(|shift| scale.ratio(shift)));
        row.p_value = Some(if shift < 0.0 { faster } else { slower });
        row.detectable_slowdown = Some(scale.ratio(detectable) - 1.0);
        (row.verdict, row.decision) = if is_confirmed(shift, slower) {
            (Verdict::Regressed, Decision::Fail)
        } else if is_confirmed(-shift, faster) {
            (Verdict::Improved, Decision::Pass)
        } else if shift + margin < threshold && -shift < threshold {
            (Verdict::Unchanged, Decision::Pass)
        } else if is_open {
            row.notes.push("two runs of one round are too few to confirm it".to_owned());
            (Verdict::Inconclusive, Decision::Undecided)
        } else if options.strict {
            (Verdict::Inconclusive, Decision::Undecided)
        } else {
            (Verdict::Inconclusive, Decision::Pass)
        };
        row
    }

    fn untested(self) -> CaseComparison {
        let threshold = self.scale.shift(self.row.threshold) - ROUNDING;
        let is_small = self.contrast.shift.abs() < threshold;
        let mut row = self.estimated().noting("not tested: one round a side");
        (row.verdict, row.decision) = match is_small {
            true => (Verdict::Unchanged, Decision::Pass),
            false => (Verdict::Inconclusive, Decision::Undecided),
        };
        row
    }

    fn estimated(self) -> CaseComparison {
        let Self { mut row, scale, contrast: Contrast { base, shift, .. }, .. } = self;
        (row.base, row.new) = (Some(scale.value(base)), Some(scale.value(base + shift)));
        row.ratio = Some(scale.ratio(shift));
        row.is_in_mean = scale.is_logarithmic();
        row.noise = (self.contrast.freedom > 0.0).then(|| self.contrast.variance.sqrt());
        row
    }
}

impl Contrast {
    /// The smallest true shift that is confirmed with the chance [`POWER`] among `count` cases: it
    /// must clear both the test and the threshold.
    pub(super) fn detectable(&self, threshold: f64, count: usize) -> f64 {
        let (test, luck) = (self.margin(FALSE_ALARM_RATE / count as f64), self.margin(1.0 - POWER));
        // The test's own margin varies too, with the variance that the rounds happen to show.
        let test_luck = POWER_IN_DEVIATIONS * test / (2.0 * self.freedom).sqrt();
        (test + luck.hypot(test_luck)).max(threshold + luck)
    }
}
