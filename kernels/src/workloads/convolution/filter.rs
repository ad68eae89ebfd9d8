//! A filter's nine coefficients: by name, written out in a suite, or in a text file.

use std::fmt;

/// Row by row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Filter(pub [f32; 9]);

/// `dense` has no zero, no power of two and no symmetry, so that a compiler can fold nothing.
const NAMED: [(&str, Filter); 2] = [
    ("sobel", Filter([-1.0, -2.0, -1.0, 0.0, 0.0, 0.0, 1.0, 2.0, 1.0])),
    ("dense", Filter([0.11, -0.23, 0.37, -0.41, 0.59, 0.67, 0.73, -0.83, 0.97])),
];

/// Within this, no sum of nine products overflows FP32.
const LARGEST: f32 = 1e30;
const HOW_TO_WRITE: &str = "A filter is `sobel`, `dense`, nine numbers such as \"1 2 1; 2 4 2; 1 2 1\", or a text file with three rows of three numbers";

impl Filter {
    /// What a suite wrote: a name, nine numbers, or the path of a file, which `read` reads.
    pub fn resolve(
        written: &str,
        read: impl FnOnce(&str) -> Result<String, String>,
    ) -> Result<Self, String> {
        let written = written.trim();
        let named = NAMED.iter().find(|(name, _)| name.eq_ignore_ascii_case(written));
        let filter = if let Some((_, filter)) = named {
            Ok(*filter)
        } else if written.contains(|c: char| c.is_alphabetic() && !matches!(c, 'e' | 'E' | 'f')) {
            read(written)
                .and_then(|text| Self::parse(&text).map_err(|why| format!("{written}: {why}")))
        } else {
            Self::parse(written)
        };
        filter.map_err(|why| format!("{why}. {HOW_TO_WRITE}"))
    }

    /// Three rows of three numbers, or all nine in one row or one column, below any titles.
    fn parse(text: &str) -> Result<Self, String> {
        let lines = text.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'));
        let lines = (1..).zip(lines.map(fields)).filter(|(_, fields)| !fields.is_empty());
        let mut rows = Vec::new();
        for (line, fields) in lines.skip_while(|(_, fields)| is_title(fields)) {
            let numbers: Result<Vec<f32>, String> =
                fields.iter().map(|field| number(field)).collect();
            rows.push((line, numbers.map_err(|why| format!("on line {line}, {why}"))?));
        }
        let per_row = match rows.len() {
            count @ (1 | 3 | 9) => 9 / count,
            count => return Err(format!("there are {count} rows of numbers")),
        };
        if let Some((line, row)) = rows.iter().find(|(_, row)| row.len() != per_row) {
            return Err(format!("line {line} has {} numbers, not {per_row}", row.len()));
        }
        Ok(Self(std::array::from_fn(|tap| rows[tap / per_row].1[tap % per_row])))
    }

    pub fn magnitude(&self) -> f64 {
        self.0.iter().map(|&weight| f64::from(weight.abs())).sum()
    }
}

/// A comma separates fields, unless something else already parts the line into three or nine
/// with at most one comma each: then it is a decimal comma.
fn fields(line: &str) -> Vec<&str> {
    let code =
        ["#", "//"].iter().fold(line, |line, comment| line.split(comment).next().unwrap_or(line));
    let is_separator = |c: char| c.is_whitespace() || ";|[]{}\"'".contains(c);
    let words = code.split(is_separator).map(|word| word.trim_matches(','));
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    if matches!(words.len(), 3 | 9) && words.iter().all(|word| word.matches(',').count() <= 1) {
        return words;
    }
    words.iter().flat_map(|word| word.split(',')).filter(|field| !field.is_empty()).collect()
}

/// A line that starts with a word and is mostly words, such as `Sobel 3 x 3` or `left,centre,right`.
fn is_title(fields: &[&str]) -> bool {
    let is_word = |field: &&&str| field.contains(char::is_alphabetic) && decimal(field).is_none();
    let words = fields.iter().filter(is_word).count();
    words >= fields.len().min(2)
        || fields.iter().all(|field| !field.contains(char::is_alphanumeric))
}

/// A decimal, or a fraction such as `1/16`.
fn number(field: &str) -> Result<f32, String> {
    let shown: String = field.chars().take(40).flat_map(char::escape_debug).collect();
    if let Some((whole, decimals)) = field.split_once(',')
        && decimals.len() == 3
        && decimal(whole).is_some_and(|whole| whole != 0.0)
    {
        return Err(format!(
            "the comma in `{shown}` may mark decimals or thousands: write a point, or leave it out"
        ));
    }
    let value = match field.split_once('/') {
        Some((above, below)) => {
            decimal(above).zip(decimal(below)).map(|(above, below)| above / below)
        }
        None => decimal(field),
    };
    match value {
        // Adding zero turns −0 into 0, so that both name the same filter.
        Some(value) if value.abs() <= LARGEST => Ok(value + 0.0),
        Some(_) => Err(format!("`{shown}` is not between -{LARGEST:e} and {LARGEST:e}")),
        None => Err(format!("`{shown}` is not a number")),
    }
}

/// As typed, typeset or written in C: `0,5`, `−2`, `1.0f`.
fn decimal(text: &str) -> Option<f32> {
    let text = text.replace(',', ".").replace(['−', '–'], "-");
    text.parse().or_else(|_| text.trim_end_matches('f').parse()).ok()
}

/// The one spelling of these coefficients, which names a case.
impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match NAMED.iter().find(|(_, filter)| filter == self) {
            Some((name, _)) => f.write_str(name),
            None => f.write_str(&self.0.map(|weight| weight.to_string()).join(",")),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn from_file(text: &str) -> Result<String, String> {
        Filter::resolve("filter.txt", |_| Ok(text.to_owned())).map(|filter| filter.to_string())
    }

    #[test]
    fn files_as_people_save_them_give_the_same_filter() {
        for text in [
            "-1 -2 -1\n0 0 0\n1 2 1",
            "-1,-2,-1\r\n0,0,0\r\n1,2,1\r\n,,\r\n",
            "-1\t-2\t-1\r0\t-0\t0\r+1\t2.0\t1e0\r",
            "# edges\n\nSobel 3 x 3\n-----\n-1; -2; -1 # top\n\n0; 0; 0\n1; 2; 1 // bottom\n",
            "left,centre,right\n\"-1\",\"-2\",\"-1\"\n0,0,0,\n1, 2, 1,\n",
            "[[−1, −2, −1],\n [0, 0, 0],\n [1.0f, 2.f, 1]]",
            "-1,0;-2,0;-1,0\n0;0;0\n1,0 4/2 1,00",
            "-1 -2 -1 0 0 0 1 2 1",
            "-1,-2,-1; 0,0,0; 1,2,1",
            "-1\n-2\n-1\n0\n0\n0\n1\n2\n1\n",
        ] {
            assert_eq!(from_file(text).as_deref(), Ok("sobel"), "{text:?}");
        }
    }

    #[test]
    fn a_bad_file_is_named_with_its_fault() {
        for (text, fault) in [
            ("", "there are 0 rows"),
            ("1 2 3\n4 5 6\n", "there are 2 rows"),
            ("1 2 3\n4 5 6\n7 8 9\n1 2 3", "there are 4 rows"),
            ("1 2 3 4\n\n5 6\n7 8 9", "line 1 has 4 numbers, not 3"),
            ("1,2,3\r\n4,,6\r\n7,8,9", "line 2 has 2 numbers, not 3"),
            ("l 2 3\n4 5 6\n7 8 9", "on line 1, `l` is not a number"),
            ("(1),2,3\n4,5,6\n7,8,9", "on line 1, `(1)` is not a number"),
            ("1 2 3\n4 nan 6\n7 8 9", "on line 2, `nan` is not between"),
            ("1 2 3\n4 5 6\n7 8 1/0", "on line 3, `1/0` is not between"),
            ("1,000 2 3\n4 5 6\n7 8 9", "on line 1, the comma in `1,000` may mark"),
        ] {
            let message = from_file(text).unwrap_err();
            assert!(message.starts_with(&format!("filter.txt: {fault}")), "{message}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_filter_is_read_back_from_its_name(weights in prop::array::uniform9(-1e30_f32..1e30), scale in -70..=0) {
            let filter = Filter(weights.map(|weight| (f64::from(weight) * 10_f64.powi(scale)) as f32));
            prop_assert_eq!(Filter::resolve(&filter.to_string(), |_| unreachable!()), Ok(filter));
        }
    }
}
