#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("there is no strategy `{name}`. Choose one of {known}")]
    UnknownStrategy { name: String, known: String },
    #[error("the space has no valid point. Give each parameter a value, or loosen the constraints")]
    EmptySpace,
    #[error("the space has more than {limit} {what}. Drop some parameters or values")]
    TooLarge { what: &'static str, limit: usize },
    #[error("the values of `{0}` must be finite and differ from each other")]
    BadValues(String),
    #[error("point {0} does not have one of the listed values for each parameter")]
    BadPoint(usize),
    #[error("points {0} and {1} are the same configuration")]
    RepeatedPoint(usize, usize),
}
