//! Counts of blocks and threads that depend on the device: `sms/2`, `2*sms`, `1..cores+4`.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use records::Value;
use regex::Regex;

/// More blocks than any GPU holds, and more threads than any processor has.
const MOST: i64 = 1 << 16;
const LONGEST_RANGE: i64 = 2048;

static SCALED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:(\d+)[*x]?)?(?:sms|cores)(?:/(\d+))?([+-]\d+)?$").expect("a valid pattern")
});

/// The counts that `value` means on a device of `units` multiprocessors or processor threads. A
/// range includes both ends, and is empty on a device too small for it.
pub fn counts(axis: &str, value: &Value, units: u32) -> Result<RangeInclusive<i64>, String> {
    if let Value::Int(count @ 1..=MOST) = *value {
        return Ok(count..=count);
    }
    let text: String = value.to_string().to_lowercase().split_whitespace().collect();
    let ends = match text.split_once("..") {
        Some((first, last)) => count(first, units).zip(count(last, units)),
        None => count(&text, units).map(|only| (only, only)),
    };
    ends.filter(|(first, last)| last - first < LONGEST_RANGE).map(|(first, last)| first..=last).ok_or_else(|| {
        format!(
            "`{axis}` cannot be {value}. Give a whole number from 1 to {MOST}, one that follows the \
             device such as \"sms/2\", \"2*sms\" or \"cores+4\", or a range of up to \
             {LONGEST_RANGE} such as \"1..cores\""
        )
    })
}

fn count(text: &str, units: u32) -> Option<i64> {
    let scaled = || {
        let parts = SCALED.captures(text)?;
        let part = |index, default| parts.get(index).map_or(default, |part| part.as_str());
        let factor = |index| part(index, "1").parse::<u16>().ok().filter(|factor| *factor > 0);
        let share = i64::from(factor(1)?) * i64::from(units) / i64::from(factor(2)?);
        Some((share + i64::from(part(3, "0").parse::<i32>().ok()?)).max(1))
    };
    text.parse().ok().or_else(scaled).filter(|count| (1..=MOST).contains(count))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_follow_the_device() {
        let on_132 = |value: Value| counts("blocks", &value, 132);
        assert_eq!(on_132(Value::Int(8)), Ok(8..=8));
        assert_eq!(on_132(Value::Float(8.0)), Ok(8..=8));
        assert_eq!(on_132("2 .. cores+4".into()), Ok(2..=136));
        let texts = [("sms/2", 66), ("2*sms", 264), (" 2 x SMs", 264), ("3*cores/4 + 4", 103)];
        for (text, count) in texts.into_iter().chain([("sms/500", 1), ("cores-1", 131)]) {
            assert_eq!(on_132(text.into()), Ok(count..=count), "{text}");
        }
        for text in ["0", "-1", "1.5", "sms/0", "0*sms", "sm", "", "999*sms", "1..", "1..9999"] {
            assert!(on_132(text.into()).is_err(), "{text}");
        }
    }
}
