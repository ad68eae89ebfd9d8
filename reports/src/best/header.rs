//! The best configurations as a C header.

use std::collections::HashSet;

use analysis::study::CaseSummary;
use records::{Run, Value, describe};

use super::{Best, each_best};

/// A macro for each parameter, named for its experiment and for whatever else tells its space apart.
pub fn header(run: &Run) -> String {
    each_best(run, |_, bests| {
        let mut text =
            "/* The best configurations that `bench-suite tune` found. */\n#pragma once\n"
                .to_owned();
        let mut taken = HashSet::new();
        for best in &bests {
            text += &comment(best);
            let prefix = prefix(best.winner, &bests);
            for (parameter, value) in &best.winner.case.parameters {
                let bare = bare_words(value).map(|words| ("_BARE", words.to_owned()));
                for (suffix, value) in std::iter::once(("", literal(value))).chain(bare) {
                    let mut name = identifier(&format!("TUNED_{prefix}_{parameter}{suffix}"));
                    while !taken.insert(name.clone()) {
                        name.push('_');
                    }
                    text += &format!("#define {name} {value}\n");
                }
            }
        }
        text
    })
}

fn comment(best: &Best<'_>) -> String {
    let (case, device) = (best.winner.case, best.winner.device());
    let about =
        format!("{} {} on {device}: {}", case.workload, describe(&case.problem), best.verdict());
    let is_unsafe = |letter: char| !(letter.is_alphanumeric() || " =:.,()-_".contains(letter));
    format!("\n/* {} */\n", about.replace(is_unsafe, "_"))
}

fn prefix(winner: &CaseSummary<'_>, bests: &[Best<'_>]) -> String {
    let labels = |summary: &CaseSummary<'_>| {
        let case = summary.case;
        let problem = case.problem.iter().map(|(axis, value)| format!("{axis}{value}"));
        let cache = case.cache.map(|cache| format!("{cache:?}"));
        [case.variant.clone(), case.target()]
            .into_iter()
            .chain(problem)
            .chain(cache)
            .collect::<Vec<_>>()
    };
    let siblings =
        bests.iter().filter(|best| best.winner.case.experiment == winner.case.experiment);
    let siblings: Vec<_> = siblings.map(|best| labels(best.winner)).collect();
    let telling = labels(winner)
        .into_iter()
        .filter(|label| siblings.iter().any(|sibling| !sibling.contains(label)));
    std::iter::once(winner.case.experiment.clone()).chain(telling).collect::<Vec<_>>().join("_")
}

fn identifier(words: &str) -> String {
    words.to_ascii_uppercase().replace(|character: char| !character.is_ascii_alphanumeric(), "_")
}

/// A type or a name, as a user's kernel got it. Any other text could be code, and stays a string.
fn bare_words(value: &Value) -> Option<&str> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b" _:".contains(&byte);
    value.as_text().filter(|text| text.bytes().all(is_plain))
}

fn literal(value: &Value) -> String {
    match value {
        Value::Int(number) if *number < 0 => format!("({number})"),
        Value::Int(number) => number.to_string(),
        Value::Float(number) => format!("({number:?})"),
        Value::Bool(truth) => u8::from(*truth).to_string(),
        Value::Text(text) => {
            let escape = |byte: u8| {
                if byte.is_ascii_alphanumeric() || b" _-".contains(&byte) {
                    char::from(byte).to_string()
                } else {
                    format!("\\{byte:03o}")
                }
            };
            format!("\"{}\"", text.bytes().map(escape).collect::<String>())
        }
    }
}
