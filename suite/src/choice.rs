//! A back end as a user names it: `sycl`, or `sycl:acpp`.

use std::fmt;
use std::str::FromStr;

use kernels::{Backend, Target};

use crate::mistake::suggest;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Choice {
    /// Whichever of its toolchains is preferred and at hand.
    Any(Backend),
    Exactly(Target),
}

impl Choice {
    fn all() -> impl Iterator<Item = Self> {
        Backend::ALL.map(Self::Any).into_iter().chain(Target::ALL.map(Self::Exactly))
    }

    pub(crate) fn backend(self) -> Backend {
        match self {
            Self::Any(backend) => backend,
            Self::Exactly(target) => target.backend(),
        }
    }

    /// The targets that it may come to, the preferred one first.
    pub(crate) fn targets(self) -> impl Iterator<Item = Target> {
        self.backend().targets().filter(move |target| {
            self == Self::Any(target.backend()) || self == Self::Exactly(*target)
        })
    }

    /// The narrower of two choices, if they overlap.
    pub(crate) fn within(self, other: Self) -> Option<Self> {
        match (self, other) {
            (Self::Any(backend), narrower) | (narrower, Self::Any(backend)) => {
                (narrower.backend() == backend).then_some(narrower)
            }
            _ => (self == other).then_some(self),
        }
    }
}

impl FromStr for Choice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = Self::all().find(|choice| choice.to_string().eq_ignore_ascii_case(text.trim()));
        found.ok_or_else(|| suggest(text, Self::all().map(|choice| choice.to_string())))
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any(backend) => backend.fmt(f),
            Self::Exactly(target) => target.fmt(f),
        }
    }
}
