//! How numbers are written: their prefix and their digits.

use super::{Number, Unit};

impl Unit {
    /// Each way to write the unit, with its size in the base unit, smallest first.
    fn multiples(&self) -> Vec<(f64, String)> {
        let steps = |first: f64, step: f64, prefixes: &[&str], base: &str| {
            let multiple = |(power, prefix)| (first * step.powi(power), format!("{prefix}{base}"));
            (0..).zip(prefixes).map(multiple).collect()
        };
        let decimal = ["", "k", "M", "G", "T", "P"];
        match self {
            Self::Seconds => [(1e-9, "ns"), (1e-6, "µs"), (1e-3, "ms"), (1.0, "s")]
                .map(|(size, symbol)| (size, symbol.to_owned()))
                .into(),
            Self::Bytes => steps(1.0, 1024.0, &["", "Ki", "Mi", "Gi", "Ti"], "B"),
            Self::FlopPerSecond => steps(1.0, 1e3, &decimal, "FLOP/s"),
            // Memory bandwidth is quoted in GB/s even above a thousand of them.
            Self::BytesPerSecond => steps(1.0, 1e3, &decimal[..4], "B/s"),
            Self::Cycles => vec![(1.0, "cycles".to_owned())],
            Self::Ratio => vec![(1.0, "×".to_owned())],
            Self::Fraction | Self::Change => vec![(0.01, "%".to_owned())],
            Self::Named(name) => vec![(1.0, name.clone())],
            Self::Count | Self::Probability | Self::Correlation | Self::Plain | Self::Exact => {
                vec![(1.0, String::new())]
            }
        }
    }
}

/// One prefix and one precision, for numbers that are read together.
#[derive(Clone, Debug)]
pub(crate) struct Notation {
    unit: Unit,
    /// The size of [`Notation::symbol`] in the base unit.
    pub(crate) size: f64,
    pub(crate) symbol: String,
    significant_digits: i32,
    /// Set where the numbers are close enough in size to line up on the decimal point.
    decimals: Option<usize>,
}

impl Notation {
    pub(crate) fn of(number: &Number) -> Self {
        let size = number.value.abs();
        Self::spanning(&number.unit, size, size, is_precise(number))
    }

    /// `None` if the numbers differ in unit, or too much in size for one prefix.
    pub(crate) fn shared(numbers: &[&Number]) -> Option<Self> {
        let unit = &numbers.first()?.unit;
        let (smallest, largest) = magnitudes(numbers.iter().map(|number| number.value));
        let one_prefix_fits = largest <= smallest * 1e4 || unit.multiples().len() == 1;
        (one_prefix_fits && numbers.iter().all(|number| number.unit == *unit))
            .then(|| Self::spanning(unit, smallest, largest, false).narrowed_to(numbers))
    }

    pub(crate) fn spanning(unit: &Unit, smallest: f64, largest: f64, is_precise: bool) -> Self {
        let mut multiples = unit.multiples();
        // Leading zeros are worth it only where they save the largest from five digits.
        let fits = |size: f64| {
            largest >= size * 0.9995
                && smallest >= size * if largest >= size * 10.0 { 0.01 } else { 0.1 }
        };
        let is_base = |size: f64| largest == 0.0 && size == 1.0;
        let index = multiples.iter().rposition(|(size, _)| fits(*size) || is_base(*size));
        let (size, symbol) = multiples.swap_remove(index.unwrap_or(0));
        Self { unit: unit.clone(), size, symbol, significant_digits: 3, decimals: None }
            .with_digits(smallest, largest, is_precise)
    }

    /// The digits that suit `numbers`, with the prefix of `self`.
    pub(crate) fn narrowed_to(&self, numbers: &[&Number]) -> Self {
        let (smallest, largest) = magnitudes(numbers.iter().map(|number| number.value));
        let precise = numbers.iter().filter(|number| is_precise(number)).count();
        self.clone().with_digits(smallest, largest, 2 * precise >= numbers.len())
    }

    fn with_digits(self, smallest: f64, largest: f64, is_precise: bool) -> Self {
        let significant_digits = if is_precise { 4 } else { 3 };
        let decimals = (largest < smallest * 10.0)
            .then(|| decimals_for(smallest / self.size, significant_digits));
        Self { significant_digits, decimals, ..self }
    }

    /// The digits alone.
    pub(crate) fn digits(&self, value: f64) -> String {
        self.digits_like(value, value)
    }

    pub(crate) fn with_symbol(&self, value: f64) -> String {
        self.attach_symbol(&self.digits(value))
    }

    pub(crate) fn attach_symbol(&self, digits: &str) -> String {
        let space = if self.symbol.is_empty() || self.is_suffix() { "" } else { "\u{a0}" };
        format!("{digits}{space}{}", self.symbol)
    }

    /// `Time (ms)`. A title that is the unit's own name is not repeated.
    pub(crate) fn title(&self, label: &str) -> String {
        match self.symbol.as_str() {
            _ if self.is_suffix() => label.to_owned(),
            symbol if symbol.is_empty() || symbol == label => label.to_owned(),
            symbol if label.is_empty() => symbol.to_owned(),
            symbol => format!("{label} ({symbol})"),
        }
    }

    /// The same prefix, for numbers that do not stand in a column.
    pub(crate) fn each_to_its_digits(&self) -> Self {
        Self { decimals: None, ..self.clone() }
    }

    /// Whether the symbol stays with the digits even in a table: `2.5×`, `10%`.
    pub(crate) fn is_suffix(&self) -> bool {
        matches!(self.unit, Unit::Ratio | Unit::Fraction | Unit::Change)
    }

    pub(crate) fn interval(&self, number: &Number) -> Option<String> {
        let (low, high) = number.interval?;
        let like = if number.value == 0.0 { high } else { number.value };
        Some(format!("[{}, {}]", self.digits_like(low, like), self.digits_like(high, like)))
    }

    /// `value`, to the decimal place that suits `like`.
    fn digits_like(&self, value: f64, like: f64) -> String {
        let (scaled, like) = (value / self.size, like / self.size);
        let usual = self.decimals.unwrap_or_else(|| decimals_for(like, self.significant_digits));
        match &self.unit {
            _ if value.is_nan() => "undefined".to_owned(),
            _ if value.is_infinite() => signed(value, "∞"),
            Unit::Exact => signed(value, &value.abs().to_string()),
            Unit::Probability if value < 0.001 => "<0.001".to_owned(),
            Unit::Probability => fixed(value, 3),
            Unit::Correlation => fixed(value, 2),
            Unit::Count | Unit::Bytes if scaled.fract() == 0.0 => fixed(scaled, 0),
            Unit::Change if fixed(scaled, 1) != "0.0" && value > 0.0 => {
                format!("+{}", fixed(scaled, 1))
            }
            Unit::Change => fixed(scaled, 1),
            Unit::Fraction => fixed(scaled, if (1e-9..1.0).contains(&like.abs()) { 2 } else { 1 }),
            Unit::Cycles => fixed(scaled, usual.min(2)),
            Unit::Ratio if (0.1..1e13).contains(&like) => fixed(scaled, usual.min(3)),
            _ if scaled != 0.0 && (scaled.abs() >= 1e13 || usual > 7) => {
                signed(scaled, &format!("{:.2e}", scaled.abs()).replace('-', "−"))
            }
            _ => fixed(scaled, usual.min(7)),
        }
    }
}

/// The smallest and the largest magnitude, zeros aside.
pub(crate) fn magnitudes(values: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    let sizes = values.map(f64::abs).filter(|size| size.is_normal());
    let largest = sizes.clone().fold(0.0, f64::max);
    (sizes.fold(largest, f64::min), largest)
}

/// Whether the interval is so narrow that three digits would hide it.
fn is_precise(number: &Number) -> bool {
    number.interval.is_some_and(|(low, high)| high - low < 0.01 * number.value.abs())
}

fn decimals_for(value: f64, significant_digits: i32) -> usize {
    if !value.is_normal() {
        return 0;
    }
    // 9.996 rounds to 10.0, which has one digit more before the point.
    let rounded_up = value.abs() / (1.0 - 0.5 * 10f64.powi(-significant_digits));
    (significant_digits - 1 - rounded_up.log10().floor() as i32).max(0) as usize
}

/// With commas from five digits on, a true minus sign, and no negative zero.
pub(crate) fn fixed(value: f64, decimals: usize) -> String {
    let mut digits = format!("{:.decimals$}", value.abs());
    let is_zero = digits.bytes().all(|digit| matches!(digit, b'0' | b'.'));
    let whole = digits.find('.').unwrap_or(digits.len());
    if whole > 4 {
        for position in (1..whole - 2).rev().step_by(3) {
            digits.insert(position, ',');
        }
    }
    if is_zero { digits } else { signed(value, &digits) }
}

fn signed(value: f64, digits: &str) -> String {
    if value < 0.0 { format!("−{digits}") } else { digits.to_owned() }
}
