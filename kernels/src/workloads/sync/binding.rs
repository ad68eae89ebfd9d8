//! Where OpenMP threads are to run, and the proof that they do.

use std::collections::BTreeSet;

use super::catalogue::Test;
use crate::Failure;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    None,
    Close,
    Spread,
}

/// Where one thread found itself.
#[derive(Clone, Copy, Debug)]
pub struct Seat {
    /// Among OpenMP's places, which are the hardware threads in the order of their cores.
    pub place: i64,
    /// How many processors the operating system lets it run on.
    pub allowed: i64,
    pub processor: i64,
}

impl Binding {
    pub fn of(test: &Test) -> Self {
        let is_suffix = |binding: &Self| test.name.ends_with(binding.name());
        [Self::Close, Self::Spread].into_iter().find(is_suffix).unwrap_or(Self::None)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Close => "close",
            Self::Spread => "spread",
        }
    }

    /// Without these GCC's runtime ignores a `proc_bind` clause. It reads them once, as it loads.
    pub fn environment(self) -> Vec<(&'static str, &'static str)> {
        match self {
            Self::None => vec![("OMP_PROC_BIND", "false")],
            bound => vec![("OMP_PROC_BIND", bound.name()), ("OMP_PLACES", "threads")],
        }
    }

    /// Describes the seats, if they are what this binding promises.
    pub fn verify(self, places: i64, seats: &[Seat]) -> Result<String, Failure> {
        if seats.iter().any(|seat| seat.allowed < 0) {
            let asked = seats.len();
            return Err(Failure::unsupported(format!("OpenMP gave fewer than {asked} threads")));
        }
        if self == Self::None {
            return Ok(self.name().to_owned());
        }
        let processors: Vec<_> = seats.iter().map(|seat| seat.processor.to_string()).collect();
        let described = format!("{}, on processors {}", self.name(), processors.join(" "));
        if self.is_kept(places, seats) {
            return Ok(described);
        }
        Err(Failure::unsupported(format!(
            "the OpenMP runtime did not bind its threads as asked ({described}). Does this system allow sched_setaffinity?"
        )))
    }

    fn is_kept(self, places: i64, seats: &[Seat]) -> bool {
        let threads = seats.len() as i64;
        let used: BTreeSet<_> = seats.iter().map(|seat| seat.processor).collect();
        let is_in_step = |pair: &[Seat]| match pair[1].place - pair[0].place {
            step if self == Self::Close => step == 1,
            step => step >= places / threads,
        };
        seats.iter().all(|seat| seat.allowed == 1)
            && used.len() as i64 == threads.min(places)
            && (threads > places || seats.windows(2).all(is_in_step))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(binding: Binding, allowed: i64, places: &[i64]) -> bool {
        let seat = |&place: &i64| Seat { place, allowed, processor: place };
        binding.verify(8, &places.iter().map(seat).collect::<Vec<_>>()).is_ok()
    }

    #[test]
    fn only_a_binding_that_took_effect_passes() {
        assert!(passes(Binding::Close, 1, &[0, 1, 2]));
        assert!(passes(Binding::Spread, 1, &[0, 3, 6]));
        assert!(passes(Binding::Spread, 1, &[0, 1, 2, 3, 4, 5, 6, 7, 0, 1]));
        assert!(passes(Binding::None, 8, &[5, 5, 2]));

        assert!(!passes(Binding::Close, 8, &[0, 1, 2]), "the threads are free to move");
        assert!(!passes(Binding::Close, 1, &[0, 3, 6]));
        assert!(!passes(Binding::Spread, 1, &[0, 1, 2]));
        assert!(!passes(Binding::Spread, 1, &[0; 10]));
        assert!(!passes(Binding::None, -1, &[0, 1]), "the threads never ran");
    }
}
