//! The small language of constraints and sizes: arithmetic, comparisons and logic over named values.

mod evaluate;
mod parse;

use std::ops::Range;

use records::Value;

#[derive(Clone, Debug)]
pub struct Expression {
    root: Node,
}

/// What is wrong, and where in the expression's text.
#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    pub message: String,
    pub span: Range<usize>,
}

#[derive(Clone, Debug)]
struct Node {
    kind: Kind,
    span: Range<usize>,
}

#[derive(Clone, Debug)]
enum Kind {
    Literal(Value),
    Name(String),
    Apply(Operator, Vec<Node>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Operator {
    Or,
    And,
    Not,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Negate,
    Multiply,
    Divide,
    FloorDivide,
    Remainder,
    Power,
    Min,
    Max,
    CeilDivide,
    Sqrt,
    Log2,
}

impl Expression {
    pub fn parse(text: &str) -> Result<Self, Error> {
        parse::parse(text).map(|root| Self { root })
    }

    /// Each name that it reads, with its place.
    pub fn names(&self) -> Vec<(&str, Range<usize>)> {
        let (mut names, mut pending) = (Vec::new(), vec![&self.root]);
        while let Some(node) = pending.pop() {
            match &node.kind {
                Kind::Name(name) => names.push((name.as_str(), node.span.clone())),
                Kind::Apply(_, operands) => pending.extend(operands.iter().rev()),
                Kind::Literal(_) => {}
            }
        }
        names
    }

    pub fn evaluate(&self, value_of: &dyn Fn(&str) -> Option<Value>) -> Result<Value, Error> {
        self.root.evaluate(value_of)
    }

    pub fn holds(&self, value_of: &dyn Fn(&str) -> Option<Value>) -> Result<bool, Error> {
        self.root.truth(value_of)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn evaluate(text: &str) -> Result<Value, String> {
        let value_of = |name: &str| match name {
            "n" => Some(Value::Int(10)),
            "shape" => Some("star".into()),
            _ => None,
        };
        Expression::parse(text)
            .and_then(|expression| expression.evaluate(&value_of))
            .map_err(|error| error.message)
    }

    #[test]
    fn values_are_those_of_ordinary_arithmetic() {
        let cases: [(&str, Value); 15] = [
            ("1 + 2 * 3 - 4", 3.into()),
            ("n - 3 - 2", 5.into()),
            ("n / 2", 5.into()),
            ("n / 4", 2.5.into()),
            ("n // 4", 2.into()),
            ("-n % 4", 2.into()),
            ("2 ** 3 ** 2", 512.into()),
            ("-2 ** 2", (-4).into()),
            ("ceil_div(n, 4) + min(1, n) * max(2, 3, 1)", 6.into()),
            ("1_000 * 1e-3", 1.0.into()),
            ("n / 4 * 4 == n", true.into()),
            ("not n < 5 AND shape == 'STAR'", true.into()),
            ("n == 10 || 1 // 0 == 0", true.into()),
            ("N >= 11 && true", false.into()),
            ("log2(8) + sqrt(16)", 7.0.into()),
        ];
        for (text, expected) in cases {
            assert_eq!(evaluate(text), Ok(expected), "{text}");
        }
    }

    #[test]
    fn mistakes_name_their_cause() {
        let deep = format!("{}1{}", "(".repeat(200), ")".repeat(200));
        let cases = [
            ("n = 10", "=="),
            ("1 < n < 20", "and"),
            ("n // 0", "zero"),
            ("9223372036854775807 + 1", "too large"),
            ("shape + 1", "number"),
            ("shape == 1", "compare"),
            ("(n", ")"),
            ("2 ^ 3", "**"),
            ("ceil(n)", "ceil_div"),
            (&deep, "nested"),
        ];
        for (text, cause) in cases {
            let message = evaluate(text).unwrap_err();
            assert!(message.contains(cause), "{text}: {message}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), cases: 2000, ..ProptestConfig::default() })]

        #[test]
        fn any_text_gives_a_value_or_an_error_within_it(text in r"([-+*/%(),<>!&|=' é.]|n|min|ceil_div|not|and|0|7|1e308|9223372036854775807){0,14}") {
            let result = Expression::parse(&text).and_then(|expression| expression.evaluate(&|_| Some(Value::Int(i64::MIN))));
            match result {
                Ok(value) => prop_assert!(value.as_number().is_none_or(f64::is_finite)),
                Err(error) => prop_assert!(text.get(error.span).is_some()),
            }
        }
    }
}
