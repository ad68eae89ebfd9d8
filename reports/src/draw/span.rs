//! An axis fitted to its data: range, ticks and title.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};

use super::lettering::{self, SMALL};
use super::scene::PIXEL;
use crate::model::{Axis, Notation, Scale, Unit, fixed, magnitudes};

/// A setting with more values than this gets round ticks, not one at each value.
const MOST_VALUE_TICKS: usize = 14;

#[derive(Clone)]
pub(super) struct Span {
    pub low: f64,
    pub high: f64,
    is_log: bool,
    pub ticks: Vec<(f64, String)>,
    pub title: String,
    /// The unit that the title names, if it names one.
    pub notation: Option<Notation>,
}

impl Span {
    /// Covers `values`, and the ends of `intervals` that the scale can show.
    pub fn fit(axis: &Axis, values: &[f64], intervals: &[(f64, f64)]) -> Self {
        if let Scale::Categories(names) = &axis.scale {
            return Self::of_categories(&axis.label, names);
        }
        let mut values: Vec<f64> = values.iter().copied().filter(|one| one.is_finite()).collect();
        values.sort_by(f64::total_cmp);
        values.dedup();
        let is_log = axis.scale == Scale::Log && values.first().is_some_and(|least| *least > 0.0);
        let (least, most) = extent(&values, intervals, is_log, axis.scale == Scale::FromZero);
        let (low, high) = padded(least, most, is_log);
        let is_setting = matches!(axis.unit, Unit::Exact | Unit::Bytes);
        let mut positions = if is_setting && values.len() <= MOST_VALUE_TICKS {
            values
        } else if is_log {
            log_ticks(low, high, is_setting)
        } else {
            linear_ticks(low, high)
        };
        positions.retain(|tick| axis.unit != Unit::Count || tick.fract() == 0.0);
        let (ticks, notation) = labelled(&axis.unit, &positions, is_log);
        let title = notation.as_ref().map_or(axis.label.clone(), |unit| unit.title(&axis.label));
        Self { low, high, is_log, ticks, title, notation }
    }

    pub fn of_categories(title: &str, names: &[String]) -> Self {
        let ticks = (0..).map(f64::from).zip(names.iter().cloned()).collect();
        let high = names.len().max(1) as f64 - 0.5;
        Self { low: -0.5, high, is_log: false, ticks, title: title.to_owned(), notation: None }
    }

    /// Where `value` lies, from 0 at the low end to 1 at the high one.
    pub fn share(&self, value: f64) -> f64 {
        let scaled = |value: f64| if self.is_log { value.ln() } else { value };
        let inside = value.max(self.low).min(self.high);
        (scaled(inside) - scaled(self.low)) / (scaled(self.high) - scaled(self.low))
    }

    pub fn contains(&self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    pub fn widest_label(&self) -> i32 {
        self.ticks.iter().map(|(_, label)| lettering::width(label, SMALL)).max().unwrap_or(0)
    }

    /// Drops ticks until their labels do not touch, along `length`. `size_of` measures a label.
    pub fn thinned(mut self, length: i32, size_of: impl Fn(&str) -> i32) -> Self {
        // Evenly spaced ticks stay so if each is given the room of the largest.
        let largest = self.ticks.iter().map(|(_, label)| size_of(label)).max().unwrap_or(0);
        let mut free_from = f64::NEG_INFINITY;
        for (value, label) in std::mem::take(&mut self.ticks) {
            let middle = self.share(value) * f64::from(length);
            let size = if self.is_log { size_of(&label) } else { largest };
            let half = f64::from(size + 4 * PIXEL) / 2.0;
            if middle - half >= free_from {
                free_from = middle + half;
                self.ticks.push((value, label));
            }
        }
        self
    }
}

fn extent(sorted: &[f64], intervals: &[(f64, f64)], is_log: bool, from_zero: bool) -> (f64, f64) {
    let (least, most) = (*sorted.first().unwrap_or(&0.0), *sorted.last().unwrap_or(&1.0));
    // The interval of two noisy rounds can be vast; it must not flatten everything else.
    let reach = least.abs().max(most.abs());
    let limits = if is_log { (least / 3.0, most * 3.0) } else { (least - reach, most + reach) };
    let floor = if least > 0.0 { limits.0.max(0.0) } else { limits.0 };
    let ends = intervals.iter().flat_map(|(low, high)| [*low, *high]).filter(|end| !end.is_nan());
    let ends = ends.map(|end| end.clamp(floor, limits.1)).chain(from_zero.then_some(0.0));
    ends.fold((least, most), |(least, most), end| (least.min(end), most.max(end)))
}

/// Leaves room for markers at both ends, but never crosses zero for that.
fn padded(least: f64, most: f64, is_log: bool) -> (f64, f64) {
    if is_log {
        let factor = ((most.ln() - least.ln()) * 0.05).exp().max(1.02);
        return ((least / factor).max(f64::from_bits(1)), (most * factor).min(f64::MAX));
    }
    let margin = (most * 0.05 - least * 0.05).max(most.abs() * 1e-3);
    let margin = if margin.is_normal() { margin } else { 1.0 };
    (if least == 0.0 { 0.0 } else { least - margin }, most + margin)
}

fn linear_ticks(low: f64, high: f64) -> Vec<f64> {
    let least_step = (high - low) / 7.0;
    let power = 10f64.powf(least_step.log10().floor());
    let step = [1.0, 2.0, 5.0].map(|factor| factor * power).into_iter();
    let step = step.filter(|step| *step >= least_step).fold(10.0 * power, f64::min);
    let first = (low / step).ceil();
    (0..9).map(|index| (first + f64::from(index)) * step).filter(|tick| *tick <= high).collect()
}

fn log_ticks(low: f64, high: f64, is_binary: bool) -> Vec<f64> {
    let (base, factors): (f64, &[f64]) = match high / low {
        6.0.. if is_binary => (2.0, &[1.0]),
        3.0..6.0 if !is_binary => (10.0, &[1.0, 1.5, 2.0, 3.0, 5.0, 7.0]),
        ..6.0 => return linear_ticks(low, high),
        ..500.0 => (10.0, &[1.0, 2.0, 5.0]),
        _ => (10.0, &[1.0]),
    };
    let powers =
        (low.log(base).floor() as i32..=high.log(base).ceil() as i32).map(|n| base.powi(n));
    let ticks = powers.flat_map(|power| factors.iter().map(move |factor| factor * power));
    ticks.filter(|tick| (low..=high).contains(tick)).collect()
}

/// The label of each tick, and their notation if one prefix serves all and can go into the title.
fn labelled(unit: &Unit, ticks: &[f64], is_log: bool) -> (Vec<(f64, String)>, Option<Notation>) {
    let (smallest, largest) = magnitudes(ticks.iter().copied());
    let notation_of = |least: f64, most: f64| Notation::spanning(unit, least, most, false);
    let shared = notation_of(smallest, largest);
    let prefixes_differ = notation_of(largest, largest).size != shared.size;
    let unit_on_ticks =
        shared.is_suffix() || is_log && prefixes_differ && largest / shared.size >= 1000.0;
    let common_decimals = ticks.iter().map(|tick| decimals_in(tick / shared.size)).max();
    let label = |tick: f64| {
        let notation =
            if unit_on_ticks { notation_of(tick.abs(), tick.abs()) } else { shared.clone() };
        let scaled = tick / notation.size;
        let decimals = if is_log { None } else { common_decimals };
        let digits = if scaled == 0.0 || (1e-6..1e10).contains(&scaled.abs()) {
            fixed(scaled, decimals.unwrap_or_else(|| decimals_in(scaled)))
        } else {
            format!("{scaled:.2e}").replace(".00", "").replace('-', "−")
        };
        (tick, if unit_on_ticks { notation.attach_symbol(&digits) } else { digits })
    };
    (ticks.iter().copied().map(label).collect(), (!unit_on_ticks).then_some(shared))
}

/// The fewest decimals that give `value` to about four digits.
fn decimals_in(value: f64) -> usize {
    let suffice = |decimals: &usize| {
        let shifted = value * 10f64.powi(*decimals as i32);
        (shifted - shifted.round()).abs() <= shifted.abs() * 1e-4
    };
    (0..12).find(suffice).unwrap_or(0)
}

impl Ranged for Span {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (start, end): (i32, i32)) -> i32 {
        start + (self.share(*value) * f64::from(end - start)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, _hint: Hint) -> Vec<f64> {
        self.ticks.iter().map(|(value, _)| *value).collect()
    }

    fn range(&self) -> Range<f64> {
        self.low..self.high
    }
}

impl ValueFormatter<f64> for Span {
    fn format_ext(&self, value: &f64) -> String {
        let tick = self.ticks.iter().find(|(tick, _)| tick == value);
        tick.map(|(_, label)| label.clone()).unwrap_or_default()
    }
}
