//! Safe, unique names for files, anchors and macros, from any text.

use std::collections::{BTreeMap, BTreeSet};

const LONGEST_NAME: usize = 80;
const DIGITS: [&str; 10] =
    ["Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine"];

#[derive(Default)]
pub(super) struct Names {
    taken: BTreeSet<String>,
    /// How often each first choice has been asked for.
    uses: BTreeMap<String, usize>,
}

impl Names {
    /// Lower-case ASCII words joined by hyphens.
    pub fn slug(&mut self, text: &str) -> String {
        let mut slug = words(text).collect::<Vec<_>>().join("-").to_ascii_lowercase();
        slug.truncate(LONGEST_NAME);
        let slug = if slug.is_empty() { "unnamed" } else { &slug };
        self.unique(|count| if count == 1 { slug.to_owned() } else { format!("{slug}-{count}") })
    }

    /// Letters alone, as TeX requires: `gemm 64` gives `benchGemmSixFour`.
    pub fn command(&mut self, text: &str) -> String {
        self.unique(|count| {
            let text = if count == 1 { text.to_owned() } else { format!("{text} number {count}") };
            format!("bench{}", words(&text).map(capitalised).collect::<String>())
        })
    }

    fn unique(&mut self, candidate: impl Fn(usize) -> String) -> String {
        let uses = self.uses.entry(candidate(1)).or_default();
        loop {
            *uses += 1;
            let name = candidate(*uses);
            if self.taken.insert(name.clone()) {
                return name;
            }
        }
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

fn capitalised(word: &str) -> String {
    let spell = |(index, letter): (usize, char)| match letter.to_digit(10) {
        Some(digit) => DIGITS[digit as usize].to_owned(),
        None if index == 0 => letter.to_ascii_uppercase().to_string(),
        None => letter.to_ascii_lowercase().to_string(),
    };
    word.chars().enumerate().map(spell).collect()
}
