//! Counts of blocks and threads that may depend on the device: `8`, `sms/2`, `2*sms`, `cores+4`.

use std::sync::LazyLock;

use records::Value;
use regex::Regex;

/// `times * units / over + plus`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Count {
    times: u32,
    over: u32,
    plus: i32,
}

static FORM: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:(\d+)[*x]?)?(?:sms|cores)(?:/(\d+))?([+-]\d+)?$").expect("a valid pattern")
});

impl Count {
    pub fn parse(axis: &str, value: &Value) -> Result<Self, String> {
        let text: String = value.to_string().to_lowercase().split_whitespace().collect();
        let fixed =
            || Some(Self { times: 0, over: 1, plus: text.parse().ok().filter(|n| *n > 0)? });
        let scaled = || {
            let parts = FORM.captures(&text)?;
            let part = |index, default| parts.get(index).map_or(default, |part| part.as_str());
            let factor = |index| part(index, "1").parse().ok().filter(|factor| *factor > 0);
            Some(Self { times: factor(1)?, over: factor(2)?, plus: part(3, "0").parse().ok()? })
        };
        fixed().or_else(scaled).ok_or_else(|| {
            format!(
                "{axis} must be a whole number above 0, or a count of the device's units such as \
                 \"sms/2\", \"2*sms\" or \"cores+4\"; `{value}` is neither"
            )
        })
    }

    pub fn fixed(self) -> Option<usize> {
        (self.times == 0).then(|| self.on(0))
    }

    /// On a device of `units` multiprocessors or processor threads. Never less than 1.
    pub fn on(self, units: u32) -> usize {
        let scaled = u64::from(self.times) * u64::from(units) / u64::from(self.over);
        scaled.saturating_add_signed(self.plus.into()).max(1) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_follow_the_device() {
        let on_132 = |value: Value| Count::parse("blocks", &value).map(|count| count.on(132));
        assert_eq!(on_132(Value::Int(8)), Ok(8));
        assert_eq!(on_132(Value::Float(8.0)), Ok(8));
        let texts = [("sms/2", 66), ("2*sms", 264), (" 2 x SMs", 264), ("3*cores/4 + 4", 103)];
        for (text, count) in texts.into_iter().chain([("sms/500", 1), ("cores-1", 131)]) {
            assert_eq!(on_132(text.into()), Ok(count), "{text}");
        }
        for text in ["0", "-1", "1.5", "sms/0", "0*sms", "warps", "", "99999999999*sms"] {
            assert!(on_132(text.into()).is_err(), "{text}");
        }
    }
}
