//! Progress on standard error: a bar on a terminal, and plain lines in a log.

use std::io::{self, IsTerminal};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressState, ProgressStyle};

use crate::output::say;

const LINE_INTERVAL: Duration = Duration::from_secs(10);
const TEMPLATE: &str = "{bar:24} {pos}/{len} {left} {wide_msg}";

pub struct Display {
    /// Hidden off a terminal, where it only counts.
    bar: ProgressBar,
    last_line: Mutex<Instant>,
}

/// From the average so far. Rounds are shuffled, so that is a fair guess; a recent rate is not.
fn time_left(elapsed: Duration, done: u64, total: u64) -> String {
    if done == 0 {
        return String::new();
    }
    format!(
        "about {} left",
        HumanDuration(elapsed.mul_f64(total.saturating_sub(done) as f64 / done as f64))
    )
}

impl Display {
    pub fn new() -> Self {
        let bar =
            if io::stderr().is_terminal() { ProgressBar::new(0) } else { ProgressBar::hidden() };
        let left = |state: &ProgressState, text: &mut dyn std::fmt::Write| {
            let _ =
                text.write_str(&time_left(state.elapsed(), state.pos(), state.len().unwrap_or(0)));
        };
        bar.set_style(
            ProgressStyle::with_template(TEMPLATE)
                .expect("the template is valid")
                .with_key("left", left),
        );
        bar.set_length(0);
        bar.enable_steady_tick(Duration::from_millis(500));
        Self { bar, last_line: Mutex::new(Instant::now()) }
    }
}

impl suite::Progress for Display {
    fn expect(&self, steps: usize) {
        self.bar.inc_length(steps as u64);
    }

    fn begin(&self, case: &str) {
        self.bar.set_message(case.to_owned());
    }

    fn advance(&self, steps: usize) {
        self.bar.inc(steps as u64);
        let mut last_line = self.last_line.lock().unwrap_or_else(PoisonError::into_inner);
        if self.bar.is_hidden() && last_line.elapsed() >= LINE_INTERVAL {
            let (done, total) = (self.bar.position(), self.bar.length().unwrap_or(0));
            say(&format!("{done}/{total} done, {}", time_left(self.bar.elapsed(), done, total)));
            *last_line = Instant::now();
        }
    }

    fn note(&self, message: &str) {
        self.bar.suspend(|| say(message));
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
