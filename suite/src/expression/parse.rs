//! Text to a tree, by precedence climbing.

use std::ops::Range;

use records::Value;

use super::{Error, Kind, Node, Operator};

const MAX_LENGTH: usize = 2000;
const MAX_DEPTH: usize = 64;

const NOT: u8 = 3;
const COMPARISON: u8 = 4;
const NEGATION: u8 = 7;

/// Longer spellings come first, and a higher number binds tighter.
const INFIX: [(&str, Operator, u8); 17] = [
    ("or", Operator::Or, 1),
    ("||", Operator::Or, 1),
    ("and", Operator::And, 2),
    ("&&", Operator::And, 2),
    ("==", Operator::Equal, COMPARISON),
    ("!=", Operator::NotEqual, COMPARISON),
    ("<=", Operator::LessOrEqual, COMPARISON),
    (">=", Operator::GreaterOrEqual, COMPARISON),
    ("<", Operator::Less, COMPARISON),
    (">", Operator::Greater, COMPARISON),
    ("+", Operator::Add, 5),
    ("-", Operator::Subtract, 5),
    ("**", Operator::Power, 8),
    ("*", Operator::Multiply, 6),
    ("//", Operator::FloorDivide, 6),
    ("/", Operator::Divide, 6),
    ("%", Operator::Remainder, 6),
];

const FUNCTIONS: [(&str, Operator, Range<usize>); 5] = [
    ("min", Operator::Min, 2..usize::MAX),
    ("max", Operator::Max, 2..usize::MAX),
    ("ceil_div", Operator::CeilDivide, 2..3),
    ("sqrt", Operator::Sqrt, 1..2),
    ("log2", Operator::Log2, 1..2),
];

pub fn parse(text: &str) -> Result<Node, Error> {
    if text.len() > MAX_LENGTH {
        return Err(Error {
            message: format!("an expression may have {MAX_LENGTH} characters at most"),
            span: 0..0,
        });
    }
    let mut parser = Parser { text, position: 0, depth: 0 };
    let root = parser.expression(0)?;
    match parser.rest().chars().next() {
        None => Ok(root),
        Some('=') => Err(parser.error_here("write `==` to compare")),
        Some('^') => Err(parser.error_here("write `**` for a power")),
        Some(_) => Err(parser.error_here("expected an operator")),
    }
}

fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

struct Parser<'a> {
    text: &'a str,
    position: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    /// What is left, after white space.
    fn rest(&mut self) -> &'a str {
        let rest = self.text[self.position..].trim_start();
        self.position = self.text.len() - rest.len();
        rest
    }

    fn looks_at(&mut self, token: &str) -> bool {
        let Some((head, tail)) = self.rest().split_at_checked(token.len()) else { return false };
        head.eq_ignore_ascii_case(token)
            && !(token.starts_with(is_word_character) && tail.starts_with(is_word_character))
    }

    fn take(&mut self, token: &str) -> bool {
        let found = self.looks_at(token);
        self.position += if found { token.len() } else { 0 };
        found
    }

    fn error_here(&mut self, message: &str) -> Error {
        let length = self.rest().chars().next().map_or(0, char::len_utf8);
        Error { message: message.to_owned(), span: self.position..self.position + length }
    }

    fn close(&mut self) -> Result<(), Error> {
        if self.take(")") { Ok(()) } else { Err(self.error_here("expected `)`")) }
    }

    fn expression(&mut self, weakest: u8) -> Result<Node, Error> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(
                self.error_here(&format!("an expression may be nested {MAX_DEPTH} deep at most"))
            );
        }
        let mut left = self.operand()?;
        let mut compared = false;
        while let Some((token, operator, strength)) = INFIX
            .into_iter()
            .find(|(token, ..)| self.looks_at(token))
            .filter(|(.., strength)| *strength >= weakest)
        {
            if compared && strength == COMPARISON {
                return Err(self.error_here("comparisons do not chain: join them with `and`"));
            }
            compared = strength == COMPARISON;
            self.take(token);
            let right =
                self.expression(if operator == Operator::Power { NEGATION } else { strength + 1 })?;
            left = Node {
                span: left.span.start..right.span.end,
                kind: Kind::Apply(operator, vec![left, right]),
            };
        }
        self.depth -= 1;
        Ok(left)
    }

    fn operand(&mut self) -> Result<Node, Error> {
        let (rest, start) = (self.rest(), self.position);
        let kind = if self.take("(") {
            let inner = self.expression(0)?;
            self.close()?;
            inner.kind
        } else if self.take("not") || self.take("!") {
            Kind::Apply(Operator::Not, vec![self.expression(NOT)?])
        } else if self.take("-") {
            Kind::Apply(Operator::Negate, vec![self.expression(NEGATION)?])
        } else {
            match rest.chars().next() {
                Some(quote @ ('\'' | '"')) => {
                    let (text, _) = rest[1..]
                        .split_once(quote)
                        .ok_or_else(|| self.error_here("this quote is never closed"))?;
                    self.position += text.len() + 2;
                    Kind::Literal(text.into())
                }
                Some('0'..='9' | '.') => self.number()?,
                Some(first) if is_word_character(first) => self.word()?,
                _ => return Err(self.error_here("expected a number, a name or `(`")),
            }
        };
        Ok(Node { kind, span: start..self.position })
    }

    fn take_while(&mut self, mut belongs: impl FnMut(char) -> bool) -> (&'a str, Range<usize>) {
        let (rest, start) = (self.rest(), self.position);
        self.position += rest.find(|character| !belongs(character)).unwrap_or(rest.len());
        (&self.text[start..self.position], start..self.position)
    }

    fn number(&mut self) -> Result<Kind, Error> {
        let mut previous = ' ';
        let (text, span) = self.take_while(|character| {
            let after_exponent = matches!(std::mem::replace(&mut previous, character), 'e' | 'E');
            is_word_character(character)
                || character == '.'
                || (after_exponent && matches!(character, '+' | '-'))
        });
        let digits = text.replace('_', "");
        let value = digits.parse().ok().map(Value::Int).or_else(|| {
            digits.parse().ok().filter(|number: &f64| number.is_finite()).map(Value::Float)
        });
        value.map(Kind::Literal).ok_or(Error { message: format!("`{text}` is not a number"), span })
    }

    fn word(&mut self) -> Result<Kind, Error> {
        let (word, span) = self.take_while(is_word_character);
        let word = word.to_ascii_lowercase();
        if !self.looks_at("(") {
            self.position = span.end;
            return Ok(word
                .parse()
                .map_or(Kind::Name(word), |truth| Kind::Literal(Value::Bool(truth))));
        }
        self.take("(");
        let Some((_, operator, counts)) = FUNCTIONS.into_iter().find(|(name, ..)| *name == word)
        else {
            let names = FUNCTIONS.map(|(name, ..)| name).join(", ");
            return Err(Error {
                message: format!("there is no function `{word}`; the functions are {names}"),
                span,
            });
        };
        let mut arguments = vec![self.expression(0)?];
        while self.take(",") {
            arguments.push(self.expression(0)?);
        }
        self.close()?;
        if !counts.contains(&arguments.len()) {
            return Err(Error {
                message: format!("`{word}` cannot take {} argument(s)", arguments.len()),
                span,
            });
        }
        Ok(Kind::Apply(operator, arguments))
    }
}
