//! Published figures, shipped or a user's own.

use records::{Manifest, Selector, Value};

use crate::{Dimension, wire};

const SHIPPED: [(&str, &str); 5] = [
    ("bayesian-autotuning", include_str!("../published/bayesian-autotuning.toml")),
    ("kokkos-occupancy", include_str!("../published/kokkos-occupancy.toml")),
    ("prk-a100", include_str!("../published/prk-a100.toml")),
    ("specialization-constants", include_str!("../published/specialization-constants.toml")),
    ("syncperformance", include_str!("../published/syncperformance.toml")),
];

/// The names of the shipped references.
pub fn names() -> impl Iterator<Item = &'static str> {
    SHIPPED.iter().map(|(name, _)| *name)
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("there is no reference `{0}`. Name a reference file, or one of: {known}", known = names().collect::<Vec<_>>().join(", "))]
    Unknown(String),
    #[error("the reference `{name}` is not valid: {cause}")]
    Invalid { name: String, cause: String },
}

/// The figures of one work.
#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    /// As the suite gives it.
    pub name: String,
    pub title: String,
    pub source: String,
    /// What a reader must know before comparing.
    pub note: String,
    pub series: Vec<Series>,
}

/// Figures of one program on one device, along one axis.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    pub label: String,
    /// Empty where the work does not say.
    pub hardware: String,
    pub dimension: Dimension,
    /// The cases of a run that correspond to these figures.
    pub cases: Selector,
    /// The sizes that were published. Cases of other sizes compare in shape only.
    pub problem: Selector,
    /// A problem axis, a parameter, or another key of a [`Selector`].
    pub axis: String,
    /// Each figure is in the base unit of `dimension`.
    pub points: Vec<(Value, f64)>,
}

impl Reference {
    /// The shipped reference of this name.
    pub fn named(name: &str) -> Result<Self, Error> {
        let shipped = SHIPPED.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        let (name, text) = shipped.ok_or_else(|| Error::Unknown(name.to_owned()))?;
        Self::parse(name, text)
    }

    /// What an experiment of this run means by `name`: a file kept with its suite, or a shipped one.
    pub fn of_run(name: &str, manifest: &Manifest) -> Result<Self, Error> {
        match manifest.suite.as_ref().and_then(|suite| suite.attachments.get(name)) {
            Some(text) => Self::parse(name, text),
            None => Self::named(name),
        }
    }

    /// Parses the text of a reference file.
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        wire::parse(name, text).map_err(|cause| Error::Invalid { name: name.to_owned(), cause })
    }
}

impl Series {
    /// Whether `device` is the model that was published. An A100 on PCIe is not one on SXM.
    pub fn was_measured_on(&self, device: &str) -> bool {
        let model = |name: &str| {
            name.to_lowercase().replace("nvidia", "").replace(|c: char| !c.is_alphanumeric(), "")
        };
        !model(device).is_empty() && model(device) == model(&self.hardware)
    }
}
