//! A tree to a value. Whole numbers stay exact until a result is not whole.

use std::cmp::Ordering;

use records::Value;

use super::{Error, Kind, Node, Operator};

type Lookup<'a> = &'a dyn Fn(&str) -> Option<Value>;

impl Node {
    pub(super) fn evaluate(&self, value_of: Lookup<'_>) -> Result<Value, Error> {
        match &self.kind {
            Kind::Literal(value) => Ok(value.clone()),
            Kind::Name(name) => {
                value_of(name).ok_or_else(|| self.error(format!("`{name}` has no value here")))
            }
            Kind::Apply(operator, operands) => self.apply(*operator, operands, value_of),
        }
    }

    pub(super) fn truth(&self, value_of: Lookup<'_>) -> Result<bool, Error> {
        match self.evaluate(value_of)? {
            Value::Bool(truth) => Ok(truth),
            other => Err(self.error(format!(
                "this is `{other}`, where true or false is needed: compare it with something"
            ))),
        }
    }

    fn number(&self, value_of: Lookup<'_>) -> Result<Value, Error> {
        let value = self.evaluate(value_of)?;
        if value.as_number().is_some() {
            Ok(value)
        } else {
            Err(self.error(format!("this is `{value}`, where a number is needed")))
        }
    }

    fn error(&self, message: String) -> Error {
        Error { message, span: self.span.clone() }
    }

    fn apply(
        &self,
        operator: Operator,
        operands: &[Self],
        value_of: Lookup<'_>,
    ) -> Result<Value, Error> {
        let truth = |index: usize| operands[index].truth(value_of);
        let order = || {
            let (left, right) = (operands[0].evaluate(value_of)?, operands[1].evaluate(value_of)?);
            compare(&left, &right)
                .ok_or_else(|| self.error(format!("cannot compare `{left}` with `{right}`")))
        };
        let calculate = |operator, left: &Value, right: &Value| {
            arithmetic(operator, left, right).map_err(|message| self.error(message.to_owned()))
        };
        Ok(Value::Bool(match operator {
            Operator::Or => truth(0)? || truth(1)?,
            Operator::And => truth(0)? && truth(1)?,
            Operator::Not => !truth(0)?,
            Operator::Equal => order()?.is_eq(),
            Operator::NotEqual => order()?.is_ne(),
            Operator::Less => order()?.is_lt(),
            Operator::LessOrEqual => order()?.is_le(),
            Operator::Greater => order()?.is_gt(),
            Operator::GreaterOrEqual => order()?.is_ge(),
            Operator::Negate | Operator::Sqrt | Operator::Log2 => {
                return calculate(operator, &Value::Int(0), &operands[0].number(value_of)?);
            }
            _ => {
                let first = operands[0].number(value_of)?;
                return operands[1..].iter().try_fold(first, |left, right| {
                    calculate(operator, &left, &right.number(value_of)?)
                });
            }
        }))
    }
}

fn compare(left: &Value, right: &Value) -> Option<Ordering> {
    match (left, right) {
        (Value::Int(left), Value::Int(right)) => Some(left.cmp(right)),
        (Value::Bool(left), Value::Bool(right)) => Some(left.cmp(right)),
        (Value::Text(left), Value::Text(right)) => {
            Some(left.to_lowercase().cmp(&right.to_lowercase()))
        }
        _ => left.as_number()?.partial_cmp(&right.as_number()?),
    }
}

/// An operator of one operand takes it on the right, with zero on the left.
fn arithmetic(operator: Operator, left: &Value, right: &Value) -> Result<Value, &'static str> {
    use Operator::*;
    let (x, y) = (left.as_number().unwrap_or_default(), right.as_number().unwrap_or_default());
    if y == 0.0 && matches!(operator, Divide | FloorDivide | CeilDivide | Remainder) {
        return Err("this divides by zero");
    }
    if let (Value::Int(a), Value::Int(b)) = (left, right) {
        let (a, b) = (i128::from(*a), i128::from(*b));
        let floor_divide = |a: i128| (a * b.signum()).div_euclid(b.abs());
        let whole = match operator {
            Add => Some(a + b),
            Subtract | Negate => Some(a - b),
            Multiply => Some(a * b),
            Divide => (a % b == 0).then(|| a / b),
            FloorDivide => Some(floor_divide(a)),
            CeilDivide => Some(-floor_divide(-a)),
            Remainder => Some(a - b * floor_divide(a)),
            Power => u32::try_from(b).ok().map(|exponent| a.saturating_pow(exponent)),
            Min => Some(a.min(b)),
            Max => Some(a.max(b)),
            _ => None,
        };
        if let Some(whole) = whole {
            return i64::try_from(whole)
                .map(Value::Int)
                .map_err(|_| "the result is too large for 64 bits");
        }
    }
    let result = match operator {
        Add => x + y,
        Subtract | Negate => x - y,
        Multiply => x * y,
        Divide => x / y,
        FloorDivide => (x / y).floor(),
        CeilDivide => (x / y).ceil(),
        Remainder => x - y * (x / y).floor(),
        Power => x.powf(y),
        Min => x.min(y),
        Max => x.max(y),
        Sqrt => y.sqrt(),
        Log2 => y.log2(),
        _ => unreachable!("{operator:?} is not arithmetic"),
    };
    if result.is_finite() {
        Ok(Value::Float(result))
    } else {
        Err("the result is too large, or not a number")
    }
}
