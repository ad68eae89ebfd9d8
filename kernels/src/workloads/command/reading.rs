//! The number that a program prints.

use std::ops::Range;
use std::sync::LazyLock;

use records::Quantity;
use regex::Regex;
use serde::Deserialize;

#[derive(Clone, Debug)]
pub struct Reading {
    /// Its one group holds the number.
    pub pattern: Regex,
    pub quantity: Quantity,
    /// What brings the number to the unit of `quantity`.
    pub scale: f64,
    /// Without it, the pattern may give only one value.
    pub occurrence: Option<Occurrence>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Occurrence {
    First,
    Last,
}

impl Reading {
    pub fn of(&self, output: &str) -> Result<f64, String> {
        let pattern = &self.pattern;
        let mut found = self.captured(output);
        let chosen = if self.occurrence == Some(Occurrence::Last) {
            found.by_ref().last()
        } else {
            found.next()
        };
        let number = chosen.ok_or_else(|| format!("nothing in its output matches `{pattern}`"))?;
        let text = &output[number.clone()];
        if self.occurrence.is_none()
            && let Some(other) = found.map(|other| &output[other]).find(|other| *other != text)
        {
            return Err(format!(
                "`{pattern}` matches both {text} and {other}. Narrow it, or set occurrence = \"first\" or \"last\""
            ));
        }
        let value = self.parse(text).ok_or_else(|| {
            let hint = if text.contains(',') {
                ". For a program that follows the locale, set LC_ALL = \"C\" in `environment`"
            } else {
                ""
            };
            format!("`{pattern}` gave `{text}`, which is not a number above zero{hint}")
        });
        if is_part_of_longer(output, &number) {
            return Err(format!(
                "`{pattern}` takes {text} out of a longer number. Capture all of it, as (\\S+) does"
            ));
        }
        match doubtful_marks(output, &number).find(|mark| !self.spells_out(output, mark, &number)) {
            Some(mark) => Err(format!(
                "`{pattern}` takes {text} out of what may be a longer number. Capture all of it, or, if `{}` separates two, put it in the pattern",
                &output[mark]
            )),
            None => value,
        }
    }

    /// Where the group matches, without the spaces around it.
    fn captured(&self, output: &str) -> impl Iterator<Item = Range<usize>> {
        self.pattern.captures_iter(output).filter_map(|all| {
            let group = all.get(1)?;
            let start = group.end() - group.as_str().trim_start().len();
            Some(start..start + group.as_str().trim().len())
        })
    }

    /// Whether the pattern needs this mark, and not just any character, to find the number.
    fn spells_out(&self, output: &str, mark: &Range<usize>, number: &Range<usize>) -> bool {
        let mut changed = output.to_owned();
        changed.replace_range(mark.clone(), &"#".repeat(mark.len()));
        self.captured(&changed).all(|found| found != *number)
    }

    fn parse(&self, text: &str) -> Option<f64> {
        // Fortran writes the exponent of a double with a D.
        let plain = text.replace(['D', 'd'], "e").parse::<f64>().ok();
        let is_seconds = self.quantity == Quantity::Time && self.scale == 1.0;
        let value = plain.or_else(|| clock_seconds(text).filter(|_| is_seconds))?;
        (value.is_finite() && value > 0.0).then_some(value * self.scale)
    }
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// `1:02.5` or `1:00:02` as GNU time prints them, and `1m2.5s` as a shell does.
fn clock_seconds(text: &str) -> Option<f64> {
    static CLOCK: LazyLock<Regex> =
        LazyLock::new(|| regex(r"^(\d+(:\d\d){1,2}(\.\d+)?|(\d+h ?)?\d+m ?\d+(\.\d+)?s?)$"));
    let mut parts = CLOCK.find(text)?.as_str().trim_end_matches('s').split([':', 'h', 'm']);
    parts.try_fold(0.0, |total, part| Some(60.0 * total + part.trim().parse::<f64>().ok()?))
}

/// A number between `⟦` and `⟧`, with the text next to it.
fn surroundings(output: &str, number: &Range<usize>) -> String {
    const REACH_BYTES: usize = 24;
    let start = output.floor_char_boundary(number.start.saturating_sub(REACH_BYTES));
    let end = output.floor_char_boundary(number.end + REACH_BYTES);
    let (before, after) = (&output[start..number.start], &output[number.end..end]);
    format!("{before}⟦{}⟧{after}", &output[number.clone()])
}

/// `[\d.]+` takes 1.5 from 1.5e-3, and `.*(\d+)` takes 5 from 125.
fn is_part_of_longer(output: &str, number: &Range<usize>) -> bool {
    static LONGER: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"(?x)
              \d ⟦ | ⟧ \d                                                   # digits
            | (^|[^.]) \. ⟦ | ⟧ \. \d                                       # a point
            | (\d\.|\.\d+|\b\d+) [eEdD] [+-]? ⟦\d+⟧ | ⟧ [eEdD] [+-]? \d     # an exponent
            | (^|[\s=:(]) [-−] ⟦                                            # a sign
            | [1-9] \d* (h|(h\x20?\d+)?m(in)?) \x20? ⟦ [\d.]+ ⟧ \x20? s     # minutes before
            | ⟧ (h|m|min) \x20? [\d.]+ \x20? (s|m)                          # seconds after
            | [1-9] [\d:]* : ⟦ [\d.]+ ⟧ elapsed                             # GNU time's minutes
            | [1-9] \d* - ⟦ \d\d :                                          # Slurm's days",
        )
    });
    LONGER.is_match(&surroundings(output, number))
}

/// The marks beside a number that may join it to more digits, as in `1,234.5`, `0,5` and `1:02.5`,
/// or may only part two columns.
fn doubtful_marks(output: &str, number: &Range<usize>) -> impl Iterator<Item = Range<usize>> {
    static BEFORE: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"(?x)
              \d [,'’\u{a0}\u{202f}] ⟦ \d{3} [.⟧]  # thousands
            | \d , ⟦ \d+ [⟧eEdD]                   # decimals
            | [1-9] [\d:]* : ⟦ \d\d [.:⟧]          # minutes",
        )
    });
    static AFTER: LazyLock<Regex> =
        LazyLock::new(|| regex(r"⟦[\d:]+⟧([,'’\u{a0}\u{202f}]\d|:\d\d)"));
    let text = surroundings(output, number);
    let width = |mark: Option<char>| mark.map_or(0, char::len_utf8);
    let before = number.start - width(output[..number.start].chars().next_back())..number.start;
    let after = number.end..number.end + width(output[number.end..].chars().next());
    BEFORE
        .is_match(&text)
        .then_some(before)
        .into_iter()
        .chain(AFTER.is_match(&text).then_some(after))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(pattern: &str, occurrence: Option<Occurrence>, output: &str) -> Result<f64, String> {
        let pattern = Regex::new(pattern).unwrap();
        Reading { pattern, quantity: Quantity::Time, scale: 1.0, occurrence }.of(output)
    }

    #[test]
    fn numbers_are_read_as_programs_print_them() {
        for (output, value) in
            [("t: 0.25\r\n", 0.25), ("t:   2.5E-01 s", 0.25), ("t: 0.25D+02", 25.0)]
        {
            assert_eq!(read(r"t:\s*(\S+)", None, output), Ok(value));
        }
        for (output, value) in [
            ("t: 1:02.50", 62.5),
            ("t: 2:00:02", 7202.0),
            ("t: 1m2.500s", 62.5),
            ("t: 1h1m1s", 3661.0),
        ] {
            assert_eq!(read(r"t: (\S+)", None, output), Ok(value));
        }
    }

    #[test]
    fn a_neighbouring_column_is_no_part_of_the_number() {
        let cases = [
            (r"^add,\d+,(\d+),", "add,64,12,3", 12.0),
            (r",([\d.]+)$", "add,64,234.5", 234.5),
            (r"([\d.]+)$", "add,64,34.5", 34.5),
            (r"add,([\d.]+)", "add,1.234,5", 1.234),
            (r"([\d.]+) s", "threads 8 234.5 s", 234.5),
            (r"rank \d+:([\d.]+)", "rank 3:12.5", 12.5),
            (r"([\d.]+)s", "real 0m2.500s", 2.5),
            (r"([\d.]+)$", "Elapsed 0:02.50", 2.5),
            (r"(\d+) s", "time.....12 s", 12.0),
            (r"(\d+) s", "size-1 run-12 s", 12.0),
            (r"conv2d-([\d.]+)", "conv2d-15", 15.0),
            (r"t\d( +\d+)", "t1  12", 12.0),
        ];
        for (pattern, output, value) in cases {
            assert_eq!(read(pattern, None, output), Ok(value), "{pattern}");
        }
    }

    #[test]
    fn part_of_a_number_is_never_taken_for_it() {
        let cases = [
            (r"t: ([\d.]+)", "t: 1.5e-03"),
            (r"t: (\d+)", "t: 1.5"),
            (r"t: ([\d.]+)", "t: 1,234.5"),
            (r"t.*(\d+) ms", "t: 125 ms"),
            (r"(\d+) ms", "t: 1.25 ms"),
            (r"([\d.]+) s", "t: 1.5e-03 s"),
            (r"([\d.]+) s", "t: 1.5D-03 s"),
            (r"([\d.]+) s", "t: 1,234.5 s"),
            (r"t: .*?([\d.]+) s", "t: 1,234.5 s"),
            (r"([\d.]+) s", "t: 1'234.5 s"),
            (r"([\d.]+) s", "t: 1\u{202f}234.5 s"),
            (r"([\d.]+) s", "t: 1,5 s"),
            (r"(\d+) s", "t: .5 s"),
            (r"([\d.]+) s", "t: -1.5 s"),
            (r"([\d.]+)$", "Elapsed 1:02.50"),
            (r"([\d.]+)$", "Elapsed 1:00:02"),
            (r"Elapsed ([\d.]+)", "Elapsed 1:02.50"),
            (r"([\d.]+)s", "real 1m2.500s"),
            (r"\d+m([\d.]+)s", "real 10m2.500s"),
            (r"real (\d+)", "real 1m2.500s"),
            (r"([\d.e+-]+) s,", "kopiert, 3,1245e-05 s,"),
            (r"\d+:([\d.]+)elapsed", "1:02.50elapsed"),
            (r"([\d.]+)s", "1min 2.5s"),
            (r"([\d.]+)s", "1h 2.5s"),
            (r"([\d.]+) s", "1m 2.5 s"),
            (r"([\d:]+)$", "1-02:03:04"),
        ];
        for (pattern, output) in cases {
            assert!(
                read(pattern, None, output).unwrap_err().contains("longer number"),
                "{pattern} {output}"
            );
        }
    }

    #[test]
    fn several_values_need_a_choice() {
        let output = "t=3 t=2 t=1";
        assert!(read(r"t=(\d)", None, output).unwrap_err().contains("both 3 and 2"));
        assert_eq!(read(r"t=(\d)", Some(Occurrence::First), output), Ok(3.0));
        assert_eq!(read(r"t=(\d)", Some(Occurrence::Last), output), Ok(1.0));
    }

    #[test]
    fn only_a_positive_number_is_a_reading() {
        for output in ["t=0", "t=-1", "t=nan", "t=inf", "t=fast"] {
            assert!(read(r"t=(\S+)", None, output).unwrap_err().contains("above zero"));
        }
    }
}
