//! The gate's verdict, as a document of its own and as a section of a report.

mod junit;

use analysis::gate::{CaseComparison, Comparison, Decision, Verdict};

pub use junit::junit;

use crate::model::{
    Axis, Bars, Block, Cell, Document, Figure, Number, Rule, Scale, Section, Table, Tone, Unit,
    counted,
};

/// GitHub refuses a job summary of more than 1 MiB.
pub const SUMMARY_ROW_LIMIT: usize = 1000;
const FIGURE_ROW_LIMIT: usize = 30;

/// Tables end after `row_limit` rows each; the worst cases come first.
pub fn document(comparison: &Comparison, row_limit: usize) -> Document {
    Document { lead: blocks(comparison, row_limit), ..Document::new("Regression gate") }
}

pub fn section(comparison: &Comparison) -> Section {
    Section {
        blocks: blocks(comparison, usize::MAX),
        ..Section::new("Comparison with the baseline")
    }
}

fn blocks(comparison: &Comparison, row_limit: usize) -> Vec<Block> {
    let (calm, notable): (Vec<_>, Vec<_>) = comparison.cases.iter().partition(|case| {
        case.verdict == Verdict::Unchanged
            || comparison.baseline.is_empty() && case.verdict == Verdict::New
    });
    let mut blocks = vec![
        notice(comparison),
        facts(comparison),
        table("comparison", "Cases that differ, worst first", &notable, row_limit).into(),
        figure(comparison).into(),
        table("comparison-rest", "Cases with nothing to report", &calm, row_limit).detail().into(),
    ];
    blocks.retain(|block| !block.is_empty());
    blocks
}

fn notice(comparison: &Comparison) -> Block {
    let counts = comparison.counts().into_iter();
    let counts: Vec<String> =
        counts.map(|(it, count)| format!("{count} {}", it.as_str())).collect();
    let mut text =
        if counts.is_empty() { String::new() } else { format!("Cases: {}.", counts.join(", ")) };
    let (tone, title) = match comparison.decision {
        _ if comparison.baseline.is_empty() => {
            text = "There is no baseline yet: this first run becomes it.".to_owned();
            (Tone::Neutral, "Passed")
        }
        _ if comparison.accepted => (Tone::Warning, "Accepted as the new baseline"),
        Decision::Pass => (Tone::Good, "Passed"),
        Decision::Fail => (Tone::Bad, "Failed"),
        Decision::Undecided => {
            text = format!("{} {text}", why_undecided(comparison));
            (Tone::Warning, "Cannot decide")
        }
    };
    for change in &comparison.setup_changes {
        text += &format!(" Changed {change}.");
    }
    Block::notice(tone, title, text)
}

fn why_undecided(comparison: &Comparison) -> &'static str {
    let first = comparison.cases.iter().find(|case| case.decision == Decision::Undecided);
    match first {
        None => "No case has a timing of the same computation on both sides.",
        Some(case) if case.interval.is_some() => {
            "The noise leaves cases open, which --strict does not allow. Measure more rounds."
        }
        Some(_) if comparison.setup_changes.iter().any(|it| it.starts_with("device")) => {
            "The two sides ran on different devices. Measure the baseline on this one."
        }
        Some(_) => {
            "With one round a side, a difference cannot be told from chance. Run each side \
             several times, and compare the two folders of files."
        }
    }
}

fn facts(comparison: &Comparison) -> Block {
    let baseline = match comparison.baseline.as_slice() {
        [] => None,
        [only] => Some(only.clone()),
        all @ [first, .., last] => {
            Some(format!("{}, {first} to {last}", counted(all.len(), "run")))
        }
    };
    let mean = comparison.geometric_mean_ratio.map(|ratio| {
        let change = Number::new(ratio - 1.0, Unit::Change);
        format!("{change} in time, over {}", counted(comparison.cases_in_mean, "matched case"))
    });
    let detectable = comparison.detectable_slowdown.zip(comparison.worst_detectable_slowdown);
    let detectable =
        detectable.map_or("unknown, as no case could be tested".to_owned(), |(usual, worst)| {
            format!(
                "{} in the median case, {} in the noisiest",
                Number::fraction(usual),
                Number::fraction(worst)
            )
        });
    let has_own = comparison.cases.iter().any(|case| case.threshold != comparison.threshold);
    let own = if has_own { ", or an experiment's own" } else { "" };
    let has_baseline = baseline.is_some();
    let facts = [
        ("Baseline", baseline),
        ("New run", Some(comparison.new.clone())),
        ("Threshold", Some(format!("{}{own}", Number::fraction(comparison.threshold)))),
        ("Geometric mean", mean),
        ("Smallest slowdown caught 9 times in 10", has_baseline.then_some(detectable)),
    ];
    Block::facts(facts.map(|(name, value)| (name, value.unwrap_or_default())))
}

fn table(name: &str, caption: &str, cases: &[&CaseComparison], row_limit: usize) -> Table {
    let caption = match cases.len() > row_limit {
        true => format!("{caption}: the first {row_limit} of {}", cases.len()),
        false => caption.to_owned(),
    };
    let columns = ["Case", "Verdict", "Base", "New", "Change in time", "Rounds", "Notes"];
    let mut table = Table::new(name, caption, columns);
    for case in cases.iter().take(row_limit) {
        let value = |value: Option<f64>| value.map(|it| Number::new(it, Unit::of(&case.quantity)));
        table.push([
            (&case.case).into(),
            Cell::badge(case.verdict.as_str(), tone(case)),
            value(case.base).into(),
            value(case.new).into(),
            change(case).into(),
            format!("{} / {}", case.base_rounds, case.new_rounds).into(),
            case.notes.join("; ").into(),
        ]);
    }
    table
}

fn change(case: &CaseComparison) -> Option<Number> {
    let interval = case.interval.map(|[low, high]| (low - 1.0, high - 1.0));
    Some(Number::new(case.ratio? - 1.0, Unit::Change).within(interval))
}

fn tone(case: &CaseComparison) -> Tone {
    match case.verdict {
        _ if case.decision == Decision::Fail => Tone::Bad,
        Verdict::Improved => Tone::Good,
        Verdict::Unchanged | Verdict::New => Tone::Neutral,
        _ => Tone::Warning,
    }
}

fn figure(comparison: &Comparison) -> Figure {
    let mut changes: Vec<_> =
        comparison.cases.iter().filter_map(|it| Some((it, change(it)?))).collect();
    changes.sort_by(|(_, a), (_, b)| b.value.abs().total_cmp(&a.value.abs()));
    changes.truncate(FIGURE_ROW_LIMIT);
    changes.sort_by(|(_, a), (_, b)| b.value.total_cmp(&a.value));
    let mut bars = Bars::new(Axis::new("Change in time", Unit::Change, Scale::FromZero));
    bars.rules.push(Rule::new("Threshold", comparison.threshold));
    for (case, change) in &changes {
        bars.push(&case.case, "", change);
    }
    Figure::new("comparison", "The largest changes, with 95% intervals. Right is slower.", bars)
}
