//! The number that a program prints.

use records::Quantity;
use regex::{Match, Regex};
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
        let mut found =
            pattern.captures_iter(output).filter_map(|all| Some((all.get(1)?, all.get(0)?.end())));
        let chosen = if self.occurrence == Some(Occurrence::Last) {
            found.by_ref().last()
        } else {
            found.next()
        };
        let (number, end) =
            chosen.ok_or_else(|| format!("nothing in its output matches `{pattern}`"))?;
        let text = number.as_str().trim();
        if self.occurrence.is_none()
            && let Some((other, _)) = found.find(|(other, _)| other.as_str().trim() != text)
        {
            return Err(format!(
                "`{pattern}` matches both {text} and {}. Narrow it, or set occurrence = \"first\" or \"last\"",
                other.as_str()
            ));
        }
        if is_cut_short(output, number, end) {
            return Err(format!(
                "`{pattern}` takes {text} out of a longer number. Capture all of it, as (\\S+) does"
            ));
        }
        // Fortran writes the exponent of a double with a D.
        match text.replace(['D', 'd'], "e").parse::<f64>() {
            Ok(value) if value.is_finite() && value > 0.0 => Ok(value * self.scale),
            _ => Err(format!("`{pattern}` gave `{text}`, which is not a number above zero")),
        }
    }
}

/// `[\d.]+` takes 1.5 from 1.5e-3, and `.*(\d+)` takes 5 from 125. A comma that the pattern does
/// not spell out may be a decimal or a thousands mark.
fn is_cut_short(output: &str, number: Match<'_>, match_end: usize) -> bool {
    let (before, after) =
        (&output.as_bytes()[..number.start()], &output.as_bytes()[number.end()..]);
    let starts_late = matches!(
        before,
        [.., b'0'..=b'9'] | [.., b'0'..=b'9', b'.'] | [.., b'0'..=b'9', b'e' | b'E', b'+' | b'-']
    );
    let ends_early = matches!(
        after,
        [b'0'..=b'9', ..]
            | [b'.', b'0'..=b'9', ..]
            | [b'e' | b'E' | b'd' | b'D', b'+' | b'-', b'0'..=b'9', ..]
            | [b'e' | b'E', b'0'..=b'9', ..]
    );
    let ends_at_comma = match_end == number.end()
        && !number.as_str().contains('.')
        && matches!(after, [b',', b'0'..=b'9', ..]);
    (starts_late && !number.as_str().starts_with(' ')) || ends_early || ends_at_comma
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
        assert_eq!(read(r"^add,\d+,(\d+),", None, "add,64,12,3"), Ok(12.0));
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
        ];
        for (pattern, output) in cases {
            assert!(
                read(pattern, None, output).unwrap_err().contains("longer number"),
                "{pattern}"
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
