//! One parameter's value in each row of a recording or of a space.

use std::collections::HashMap;

use records::Value;
use tuning::{Parameter, Values};

pub struct Column {
    pub name: String,
    /// The distinct values, sorted, so that the order of the rows does not show.
    pub values: Vec<Value>,
    /// An index into `values` for each row.
    pub indices: Vec<u32>,
}

impl Column {
    pub fn new(name: &str, cells: impl IntoIterator<Item = Value>) -> Self {
        Self::exact(name, cells.into_iter().map(whole_as_int))
    }

    /// For cells that already have their parameter's own type.
    pub fn exact(name: &str, cells: impl IntoIterator<Item = Value>) -> Self {
        let mut arrivals: HashMap<Value, u32> = HashMap::new();
        let arrival = |cell| {
            let next = arrivals.len() as u32;
            *arrivals.entry(cell).or_insert(next)
        };
        let mut indices: Vec<u32> = cells.into_iter().map(arrival).collect();
        let mut sorted: Vec<(Value, u32)> = arrivals.into_iter().collect();
        sorted.sort();
        let mut index_of_arrival = vec![0; sorted.len()];
        for (index, (_, arrival)) in sorted.iter().enumerate() {
            index_of_arrival[*arrival as usize] = index as u32;
        }
        indices.iter_mut().for_each(|index| *index = index_of_arrival[*index as usize]);
        let values = sorted.into_iter().map(|(value, _)| value).collect();
        Self { name: name.to_owned(), values, indices }
    }

    pub fn parameter(&self) -> Parameter {
        let values = match self.values.iter().map(Value::as_number).collect() {
            Some(numbers) => Values::Ordered(numbers),
            None if self.values == [false.into(), true.into()] => Values::Boolean,
            // The debug form tells the number 1 from the text "1".
            None => Values::Categorical(self.values.iter().map(|it| format!("{it:?}")).collect()),
        };
        Parameter { name: self.name.clone(), values }
    }
}

/// `32.0` and `32` are one value.
fn whole_as_int(value: Value) -> Value {
    match value {
        Value::Float(number) if number == number as i64 as f64 => Value::Int(number as i64),
        other => other,
    }
}

/// Numbers each row's combination of values, in the order in which they first appear. Also
/// returns how many combinations there are.
pub fn combinations<'a>(
    columns: impl IntoIterator<Item = &'a Column>,
    rows: usize,
) -> (Vec<u32>, usize) {
    let (mut numbers, mut count) = (vec![0; rows], rows.min(1));
    for column in columns {
        let mut seen = HashMap::new();
        for (number, index) in numbers.iter_mut().zip(&column.indices) {
            let next = seen.len() as u32;
            *number = *seen.entry((*number, *index)).or_insert(next);
        }
        count = seen.len();
    }
    (numbers, count)
}
