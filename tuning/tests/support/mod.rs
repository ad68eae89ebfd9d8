use tuning::{Parameter, Space};

/// The combinations of value indices that `is_valid` accepts, the last parameter varying fastest.
pub fn space_of(parameters: Vec<Parameter>, is_valid: impl Fn(&[usize]) -> bool) -> Space {
    let mut rows = vec![Vec::new()];
    for parameter in &parameters {
        let longer = |row: Vec<usize>| {
            (0..parameter.values.count()).map(move |index| [&row[..], &[index]].concat())
        };
        rows = rows.into_iter().flat_map(longer).collect();
    }
    rows.retain(|row| is_valid(row));
    Space::from_rows(parameters, rows).expect("a valid space")
}
