//! Parameters and their valid combinations, as the caller numbers them.

use std::collections::HashSet;
use std::sync::Arc;

use crate::Error;
use crate::grid::{Grid, Level};

const MAX_PARAMETERS: usize = 256;
const MAX_VALUES: usize = Level::MAX as usize;
const MAX_POINTS: usize = 10_000_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    /// For messages only: no strategy sees it.
    pub name: String,
    pub values: Values,
}

/// What a parameter may be. A point holds an index into this list.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Numbers, listed in any order.
    Ordered(Vec<f64>),
    /// Choices with no order.
    Categorical(Vec<String>),
    /// Index 0 is false and index 1 is true.
    Boolean,
}

impl Values {
    pub fn count(&self) -> usize {
        match self {
            Self::Ordered(numbers) => numbers.len(),
            Self::Categorical(choices) => choices.len(),
            Self::Boolean => 2,
        }
    }

    fn count_distinct_and_finite(&self) -> usize {
        match self {
            Self::Ordered(numbers) => {
                let finite = numbers.iter().filter(|number| number.is_finite());
                // Adding zero turns -0 into 0.
                finite.map(|number| (number + 0.0).to_bits()).collect::<HashSet<_>>().len()
            }
            Self::Categorical(choices) => choices.iter().collect::<HashSet<_>>().len(),
            Self::Boolean => 2,
        }
    }
}

/// The valid points of a search, numbered from 0. There is at least one.
#[derive(Clone, Debug)]
pub struct Space {
    parameters: Vec<Parameter>,
    /// The value indices of one point after another.
    indices: Vec<Level>,
    pub(crate) grid: Arc<Grid>,
}

impl Space {
    /// The listed points, numbered in the order given. A row has a value index per parameter.
    pub fn from_rows(
        parameters: Vec<Parameter>,
        rows: impl IntoIterator<Item = impl AsRef<[usize]>>,
    ) -> Result<Self, Error> {
        check(&parameters)?;
        let mut indices = Vec::new();
        let mut size = 0;
        for row in rows {
            let row = row.as_ref();
            let listed = row.iter().zip(&parameters).all(|(at, each)| *at < each.values.count());
            if row.len() != parameters.len() || !listed {
                return Err(Error::BadPoint(size));
            }
            size += 1;
            within("valid points", size, MAX_POINTS)?;
            indices.extend(row.iter().map(|index| *index as Level));
        }
        if size == 0 {
            return Err(Error::EmptySpace);
        }
        let grid = Arc::new(Grid::new(&parameters, &indices, size)?);
        Ok(Self { parameters, indices, grid })
    }

    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// How many valid points there are.
    pub fn size(&self) -> usize {
        self.grid.size()
    }

    /// The value index of each parameter at `point`, which must be below [`Space::size`].
    pub fn indices(&self, point: usize) -> impl ExactSizeIterator<Item = usize> {
        let width = self.parameters.len();
        self.indices[point * width..][..width].iter().map(|index| usize::from(*index))
    }
}

fn check(parameters: &[Parameter]) -> Result<(), Error> {
    within("parameters", parameters.len(), MAX_PARAMETERS)?;
    for Parameter { name, values } in parameters {
        within("values of one parameter", values.count(), MAX_VALUES)?;
        if values.count_distinct_and_finite() != values.count() {
            return Err(Error::BadValues(name.clone()));
        }
    }
    Ok(())
}

fn within(what: &'static str, count: usize, limit: usize) -> Result<(), Error> {
    if count > limit { Err(Error::TooLarge { what, limit }) } else { Ok(()) }
}
