//! Units and digits.

use super::{Cell, Document, Number, Table, Unit};
use crate::render;

#[test]
fn a_number_gets_a_sensible_prefix_and_digits() {
    let cases = [
        (0.000_762_4, Unit::Seconds, "762 µs"),
        (0.000_999_7, Unit::Seconds, "1.00 ms"),
        (9.996e-3, Unit::Seconds, "10.0 ms"),
        (119.064, Unit::Seconds, "119 s"),
        (-2.5e-10, Unit::Seconds, "−0.250 ns"),
        (0.0, Unit::Seconds, "0 s"),
        (3.012e12, Unit::BytesPerSecond, "3012 GB/s"),
        (5.1e13, Unit::FlopPerSecond, "51.0 TFLOP/s"),
        (1_070_300.0, Unit::Named("MFLOP/s".into()), "1,070,300 MFLOP/s"),
        (f64::from(50 << 20), Unit::Bytes, "50 MiB"),
        (2.514, Unit::Ratio, "2.51×"),
        (0.125, Unit::Fraction, "12.5%"),
        (0.125, Unit::Change, "+12.5%"),
        (-1e-6, Unit::Change, "0.0%"),
        (-0.001, Unit::Cycles, "0.00 cycles"),
        (12_000.0, Unit::Count, "12,000"),
        (0.000_2, Unit::Probability, "<0.001"),
        (46_340.0, Unit::Exact, "46340"),
        (1e300, Unit::Seconds, "1.00e300 s"),
        (f64::NAN, Unit::Plain, "undefined"),
    ];
    for (value, unit, expected) in cases {
        assert_eq!(Number::new(value, unit).to_string().replace('\u{a0}', " "), expected);
    }
}

#[test]
fn a_narrow_interval_gets_a_fourth_digit() {
    let time =
        |low, high| Number::new(1.2344e-3, Unit::Seconds).within((low, high)).with_interval();
    assert_eq!(time(1.1e-3, 1.4e-3), "1.23\u{a0}ms [1.10, 1.40]");
    assert_eq!(time(1.233e-3, 1.236e-3), "1.234\u{a0}ms [1.233, 1.236]");
}

fn column(times: &[f64]) -> Vec<String> {
    let mut table = Table::new("", "", ["Time", "Unused"]);
    times
        .iter()
        .for_each(|time| table.push([Number::new(*time, Unit::Seconds).into(), Cell::Empty]));
    let text = render::text(&Document { lead: vec![table.into()], ..Document::default() });
    text.lines().filter(|line| !line.starts_with('-')).map(|line| line.trim().to_owned()).collect()
}

#[test]
fn a_column_shares_one_unit_unless_its_values_are_far_apart() {
    assert_eq!(column(&[7.6e-4, 1.35e-3]), ["Time (ms)", "0.760", "1.350"]);
    assert_eq!(column(&[2e-9, 3.0]), ["Time", "2.00 ns", "3.00 s"]);
}

#[test]
fn lining_up_a_column_adds_at_most_one_digit() {
    assert_eq!(column(&[7.149e-4, 2.064_97e-2]), ["Time (ms)", "0.715", "20.6"]);
}

#[test]
fn what_is_printed_is_within_half_a_percent_of_the_value() {
    for step in 0..4000 {
        let value = 1e-10 * 1.009f64.powi(step);
        let text = Number::new(value, Unit::Seconds).to_string().replace(',', "");
        let (digits, symbol) = text.split_once('\u{a0}').unwrap();
        let power = ["s", "ms", "µs", "ns"].iter().position(|known| *known == symbol).unwrap();
        let read = digits.parse::<f64>().unwrap() / 1000f64.powi(power as i32);
        assert!((read / value - 1.0).abs() <= 0.005, "{value} became {text}");
    }
}
