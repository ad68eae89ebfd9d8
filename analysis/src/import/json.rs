//! JSON as benchmark programs write it.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::Value;

use super::{Error, Source};

/// What C++ streams print for numbers that JSON lacks, longest first.
const BARE_WORDS: [&str; 8] =
    ["-Infinity", "Infinity", "-NaN", "-nan", "-inf", "NaN", "nan", "inf"];

pub(super) fn parse(source: &Source) -> Result<Value, Error> {
    serde_json::from_str(&without_bare_words(&source.text)).map_err(|error| {
        let place = format!("line {}, column {}", error.line(), error.column());
        if error.is_eof() {
            return source
                .invalid(place, "the file is truncated: its JSON ends early. Export it again");
        }
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        source.invalid(place, format!("this is not valid JSON ({cause}). Export it again"))
    })
}

/// The items of the list `key`, each with its place for errors: `results[3]`.
pub(super) fn items<'a, T: Deserialize<'a>>(
    source: &'a Source,
    key: &str,
) -> Result<Vec<(String, T)>, Error> {
    let list = source.json[key].as_array().map_or(&[][..], Vec::as_slice);
    let item = |(index, value)| {
        let place = format!("{key}[{index}]");
        T::deserialize(value).map_err(|it| source.invalid(&place, it)).map(|item| (place, item))
    };
    list.iter().enumerate().map(item).collect()
}

/// A string without its quotes, or any other value as it is written.
pub(super) fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Turns `NaN` and `Infinity` outside strings into `null`.
fn without_bare_words(text: &str) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    let (mut mended, mut copied) = (String::new(), 0);
    let (mut at, mut in_string) = (0, false);
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' if in_string => at += 1,
            b'-' | b'I' | b'N' | b'i' | b'n' if !in_string => {
                if let Some(word) = BARE_WORDS.iter().find(|word| text[at..].starts_with(**word)) {
                    mended.push_str(&text[copied..at]);
                    mended.push_str("null");
                    copied = at + word.len();
                    at = copied - 1;
                }
            }
            _ => {}
        }
        at += 1;
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(mended + &text[copied..]) }
}
