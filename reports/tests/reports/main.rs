//! Reports of runs whose right answers are known.

mod escaping;
mod findings;
mod fixtures;
mod formats;

mod programs;
mod sections;
