//! A run in memory.

use crate::{Case, Entry, Manifest, Outcome, Round, Search, Session, Setup, Stage, Status, median};

#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub manifest: Manifest,
    pub setups: Vec<Setup>,
    pub cases: Vec<CaseResult>,
    pub searches: Vec<Search>,
    pub sessions: Vec<Session>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CaseResult {
    pub case: Case,
    /// Sorted by round number, each number once.
    pub rounds: Vec<(u32, Outcome)>,
    /// Only a run that is being written shows withdrawn cases, and the searches that used them.
    /// [`Run::open`] drops both.
    pub stale: bool,
}

impl CaseResult {
    /// The first round that gave no timing. One such round spoils the whole case: a kernel that
    /// is wrong once is not right.
    pub fn first_without_timing(&self) -> Option<&Outcome> {
        self.outcomes().find(|outcome| outcome.status != Status::Ok)
    }

    pub fn status(&self) -> Status {
        match self.first_without_timing() {
            Some(outcome) => outcome.status,
            None if self.rounds.is_empty() => Status::Pending,
            None => Status::Ok,
        }
    }

    /// Whether this case makes `run` exit with 1. A tuning point may fail to compile or launch,
    /// or be too slow for the time limit; it may never be wrong.
    pub fn fails_the_run(&self) -> bool {
        let status = self.status();
        let tolerated = self.case.stage == Stage::Screening
            && matches!(status, Status::CompileFailed | Status::LaunchFailed | Status::TimedOut);
        status.is_failure() && !tolerated
    }

    pub fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        self.rounds.iter().map(|(_, outcome)| outcome)
    }

    /// One value per round, the unit of evidence. Empty unless the status is `ok`.
    pub fn round_values(&self) -> Vec<f64> {
        if self.status() == Status::Ok {
            self.outcomes().filter_map(Outcome::value).collect()
        } else {
            Vec::new()
        }
    }

    /// The figure to quote: the median over rounds.
    pub fn value(&self) -> Option<f64> {
        median(&self.round_values())
    }

    pub fn has_round(&self, round: u32) -> bool {
        self.rounds.binary_search_by_key(&round, |(number, _)| *number).is_ok()
    }

    /// Whether no round is left to measure.
    pub fn is_finished(&self) -> bool {
        self.first_without_timing().is_some()
            || self.rounds.len() >= self.case.planned_rounds as usize
    }
}

impl Run {
    pub fn new(manifest: Manifest) -> Self {
        Self {
            manifest,
            setups: Vec::new(),
            cases: Vec::new(),
            searches: Vec::new(),
            sessions: Vec::new(),
        }
    }

    pub fn setup_of(&self, case: &Case) -> &Setup {
        &self.setups[case.setup]
    }

    /// Whether the last session measured everything that was planned.
    pub fn is_complete(&self) -> bool {
        self.sessions.last().is_some_and(|session| session.complete)
            && self.cases.iter().all(|result| result.stale || result.is_finished())
    }

    /// Adds one line of the log, or says why it does not fit. Every index in a run is valid, and
    /// every timing usable, because nothing enters it any other way.
    pub fn apply(&mut self, entry: Entry) -> Result<(), String> {
        self.admits(&entry)?;
        self.insert(entry);
        Ok(())
    }

    pub(crate) fn admits(&self, entry: &Entry) -> Result<(), String> {
        let known = |case: usize| {
            self.cases.get(case).ok_or_else(|| format!("case {case} is not declared"))
        };
        match entry {
            Entry::Case(case) if case.setup >= self.setups.len() => {
                Err(format!("setup {} is not declared", case.setup))
            }
            Entry::Round(round) => admits_round(known(round.case)?, round),
            Entry::Search(search) => {
                evaluated_cases(search).try_for_each(|case| known(case).map(drop))
            }
            Entry::Stale { case } => known(*case).map(drop),
            Entry::Setup(_) | Entry::Case(_) | Entry::Session(_) => Ok(()),
        }
    }

    pub(crate) fn insert(&mut self, entry: Entry) {
        // A later session found more to do, and may be killed before it can say so.
        if let (Entry::Case(_) | Entry::Stale { .. }, Some(last)) =
            (&entry, self.sessions.last_mut())
        {
            last.complete = false;
        }
        match entry {
            Entry::Setup(setup) => self.setups.push(setup),
            Entry::Case(case) => {
                self.cases.push(CaseResult { case, rounds: Vec::new(), stale: false })
            }
            Entry::Round(Round { case, round, outcome }) => {
                let rounds = &mut self.cases[case].rounds;
                rounds.insert(
                    rounds.partition_point(|(number, _)| *number < round),
                    (round, outcome),
                );
            }
            Entry::Search(search) => self.searches.push(search),
            Entry::Stale { case } => self.cases[case].stale = true,
            Entry::Session(session) => self.sessions.push(session),
        }
    }

    /// Drops the withdrawn cases, and the searches that evaluated them.
    pub(crate) fn drop_stale(&mut self) {
        let mut new_index = Vec::with_capacity(self.cases.len());
        let mut kept = 0;
        self.cases.retain(|result| {
            let stays = !result.stale;
            new_index.push(stays.then_some(kept));
            kept += usize::from(stays);
            stays
        });
        self.searches.retain_mut(|search| {
            let mut evaluations = search.traces.iter_mut().flat_map(|trace| &mut trace.evaluations);
            evaluations.all(|case| new_index[*case].map(|index| *case = index).is_some())
        });
    }

    /// The lines of a log that reads back as this run.
    pub(crate) fn entries(&self) -> impl Iterator<Item = Entry> {
        let results = self.cases.iter().enumerate().flat_map(|(case, result)| {
            let rounds = result.rounds.iter().map(move |(round, outcome)| {
                Entry::Round(Round { case, round: *round, outcome: outcome.clone() })
            });
            std::iter::once(Entry::Case(result.case.clone()))
                .chain(rounds)
                .chain(result.stale.then_some(Entry::Stale { case }))
        });
        let setups = self.setups.iter().cloned().map(Entry::Setup);
        let searches = self.searches.iter().cloned().map(Entry::Search);
        setups
            .chain(results)
            .chain(searches)
            .chain(self.sessions.iter().copied().map(Entry::Session))
    }
}

fn evaluated_cases(search: &Search) -> impl Iterator<Item = usize> {
    search.traces.iter().flat_map(|trace| trace.evaluations.iter().copied())
}

fn admits_round(result: &CaseResult, Round { round, outcome, .. }: &Round) -> Result<(), String> {
    let name = &result.case.name;
    let usable =
        |value: f64| value.is_finite() && (value > 0.0 || result.case.quantity.is_signed());
    if result.has_round(*round) {
        Err(format!("round {round} of `{name}` is there twice"))
    } else if let Some(sample) = outcome.samples.iter().find(|sample| !usable(**sample)) {
        Err(format!("`{name}` has the impossible sample {sample}"))
    } else if outcome.status == Status::Ok && !outcome.value().is_some_and(usable) {
        Err(format!("round {round} of `{name}` is `ok` but has no usable value"))
    } else if let Some((metric, _)) = outcome.metrics.iter().find(|(_, value)| !value.is_finite()) {
        Err(format!("the metric `{metric}` of `{name}` is not a number"))
    } else {
        Ok(())
    }
}
