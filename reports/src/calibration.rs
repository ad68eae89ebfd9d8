//! What a machine's noise lets the gate see, as a document.

use analysis::gate::calibration::Calibration;

use crate::model::{Block, Cell, Document, Number, Table, Tone, counted};

pub fn document(calibration: &Calibration) -> Document {
    let Calibration { comparisons, false_alarms, false_alarm_rate, slowdown, .. } = *calibration;

    let noise = |noise: Option<f64>| {
        noise.map_or("unknown".to_owned(), |it| {
            format!("{} in the median case", Number::fraction(it))
        })
    };
    let rounds =
        |rounds: Option<u32>| rounds.map_or(Cell::from("out of reach"), |it| (it as usize).into());
    let facts = vec![
        ("Noise between rounds".to_owned(), noise(calibration.round_noise)),
        ("Further noise between runs".to_owned(), noise(calibration.run_noise)),
        (
            "False-alarm rate".to_owned(),
            format!(
                "{} ({false_alarms} of {})",
                Number::fraction(false_alarm_rate),
                counted(comparisons, "self-comparison")
            ),
        ),
        (
            format!(
                "Rounds needed to catch a slowdown of {} in every case",
                Number::fraction(slowdown)
            ),
            calibration.rounds_needed.map_or("out of reach".to_owned(), |it| it.to_string()),
        ),
    ];
    let columns = ["Case", "Rounds", "Round noise", "Run noise", "Catches now", "Rounds needed"];
    let caption = "Noisiest first. A slowdown is caught if the gate fails 9 times in 10.";
    let mut table = Table::new("calibration", caption, columns);
    for case in &calibration.cases {
        table.push([
            (&case.case).into(),
            case.rounds.into(),
            Number::fraction(case.round_noise).into(),
            Number::fraction(case.run_noise).into(),
            Number::fraction(case.detectable_slowdown).into(),
            rounds(case.rounds_needed),
        ]);
    }
    let advice = (false_alarms > 0).then(|| {
        let text = "Whole runs differ here by more than their rounds show, and more rounds will not \
                    help. Use a history as the baseline, or raise the threshold.";
        Block::notice(Tone::Warning, "Unchanged code failed the gate", text)
    });
    let lead = [Block::Facts { facts }].into_iter().chain(advice).chain([table.into()]).collect();
    Document {
        lead,
        ..Document::new(format!("Calibration over {}", counted(calibration.runs, "run")))
    }
}
