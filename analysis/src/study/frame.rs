//! Grouping and joining on text keys, one row per case. The only module that sees polars.

use polars::prelude::{
    Column, DataFrame, DataFrameJoinOps, GroupsIndicator, IdxSize, PolarsResult,
};

const WELL_FORMED: &str = "a frame has the columns that it was just built with";

/// The items with equal keys, both groups and items in their order of first appearance.
pub fn group<T, const N: usize>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> [String; N],
) -> Vec<Vec<T>> {
    let items: Vec<T> = items.into_iter().collect();
    if items.is_empty() {
        return Vec::new();
    }
    let frame = frame(items.iter().map(key), "row").expect(WELL_FORMED);
    let grouped = frame.group_by_stable(key_names::<N>()).expect(WELL_FORMED);
    let groups = grouped.get_groups();
    let mut items: Vec<Option<T>> = items.into_iter().map(Some).collect();
    let mut take = |row: IdxSize| items[row as usize].take();
    groups
        .iter()
        .map(|rows| match rows {
            GroupsIndicator::Idx((_, rows)) => rows.iter().filter_map(|row| take(*row)).collect(),
            GroupsIndicator::Slice([first, count]) => {
                (first..first + count).filter_map(&mut take).collect()
            }
        })
        .collect()
}

/// Every pair with equal keys, in the order of `left` and then of `right`.
pub(super) fn join<'t, T, const N: usize>(
    left: &'t [T],
    right: &'t [T],
    key: impl Fn(&T) -> [String; N],
) -> Vec<(&'t T, &'t T)> {
    if left.is_empty() || right.is_empty() {
        return Vec::new();
    }
    let rows = || -> PolarsResult<Vec<(IdxSize, IdxSize)>> {
        let right = frame(right.iter().map(&key), "right")?;
        let joined = frame(left.iter().map(&key), "left")?.inner_join(
            &right,
            key_names::<N>(),
            key_names::<N>(),
        )?;
        let (left, right) = (joined.column("left")?.idx()?, joined.column("right")?.idx()?);
        Ok(left.into_no_null_iter().zip(right.into_no_null_iter()).collect())
    };
    let mut rows = rows().expect(WELL_FORMED);
    rows.sort_unstable();
    rows.into_iter().map(|(a, b)| (&left[a as usize], &right[b as usize])).collect()
}

fn key_names<const N: usize>() -> [String; N] {
    std::array::from_fn(|index| format!("key{index}"))
}

fn frame<const N: usize>(
    keys: impl Iterator<Item = [String; N]>,
    row_column: &str,
) -> PolarsResult<DataFrame> {
    let keys: Vec<[String; N]> = keys.collect();
    let column = |(index, name): (usize, String)| {
        Column::new(name.into(), keys.iter().map(|key| key[index].as_str()).collect::<Vec<_>>())
    };
    let mut columns: Vec<Column> = key_names::<N>().into_iter().enumerate().map(column).collect();
    columns.push(Column::new(row_column.into(), (0..keys.len() as IdxSize).collect::<Vec<_>>()));
    DataFrame::new(keys.len(), columns)
}
