use records::{Settings, Value};
use serde::{Deserialize, Serialize};

use crate::Target;

/// One way to run one problem of a workload.
///
/// Every axis of the workload's [`crate::Description`] has a value within its domain, so a
/// workload reads its own axes without checking them again.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Point {
    pub workload: String,
    pub variant: String,
    pub target: Target,
    pub problem: Settings,
    pub parameters: Settings,
}

impl Point {
    pub fn get(&self, axis: &str) -> Option<&Value> {
        self.problem.get(axis).or_else(|| self.parameters.get(axis))
    }

    pub fn size(&self, axis: &str) -> usize {
        self.get(axis)
            .and_then(Value::as_int)
            .and_then(|value| value.try_into().ok())
            .unwrap_or_else(|| self.undeclared(axis))
    }

    pub fn number(&self, axis: &str) -> f64 {
        self.get(axis).and_then(Value::as_number).unwrap_or_else(|| self.undeclared(axis))
    }

    pub fn text(&self, axis: &str) -> &str {
        self.get(axis).and_then(Value::as_text).unwrap_or_else(|| self.undeclared(axis))
    }

    fn undeclared(&self, axis: &str) -> ! {
        unreachable!(
            "`{}` reads `{axis}`, which its description does not declare so",
            self.workload
        )
    }
}
