//! Any sequence of entries makes a run that is sound, and that reads back as it was written.

use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::*;

fn manifest() -> Manifest {
    Manifest::new("test", Origin::Measured)
}

fn case(name: &str) -> Entry {
    Entry::Case(Case { name: name.to_owned(), planned_rounds: 1, ..Case::default() })
}

fn round(case: usize, round: u32, samples: Vec<f64>) -> Entry {
    Entry::Round(Round { case, round, outcome: Outcome::measured(samples) })
}

fn search(evaluations: Vec<usize>) -> Entry {
    let (strategy, traces) = ("random".to_owned(), vec![Trace { seed: 0, evaluations }]);
    Entry::Search(Search { strategy, budget: 2, mode: SearchMode::Live, space_size: 9, traces })
}

fn session(complete: bool) -> Entry {
    Entry::Session(Session { complete, ..Session::default() })
}

fn run_of(entries: impl IntoIterator<Item = Entry>) -> Run {
    let mut run = Run::new(manifest());
    run.apply(Entry::Setup(Setup::default())).unwrap();
    entries.into_iter().for_each(|entry| run.apply(entry).unwrap());
    run
}

fn evaluated_names(run: &Run) -> Vec<Vec<&str>> {
    let name = |case: &usize| run.cases[*case].case.name.as_str();
    run.searches
        .iter()
        .map(|search| search.traces[0].evaluations.iter().map(name).collect())
        .collect()
}

fn any_entry() -> impl Strategy<Value = Entry> {
    let index = || 0..6_usize;
    prop_oneof![
        1 => Just(Entry::Setup(Setup::default())),
        3 => any::<String>().prop_map(|name| case(&name)),
        8 => (index(), 0..4_u32, prop::collection::vec(prop_oneof![4 => 1e-9..1.0, 1 => prop::num::f64::ANY], 0..4))
            .prop_map(|(case, number, samples)| round(case, number, samples)),
        1 => prop::collection::vec(index(), 0..3).prop_map(search),
        1 => index().prop_map(|case| Entry::Stale { case }),
        1 => any::<bool>().prop_map(session),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

    #[test]
    fn what_a_writer_admits_reads_back_exactly(entries in prop::collection::vec(any_entry(), 0..60)) {
        let folder = tempfile::tempdir().unwrap();
        let (written, copy) = (folder.path().join("written"), folder.path().join("copy"));
        let mut writer = Writer::create(&written, manifest()).unwrap();
        entries.into_iter().for_each(|entry| drop(writer.append(entry)));
        let run = writer.finish().unwrap();
        prop_assert_eq!(&Run::open(&written).unwrap(), &run);
        run.save(&copy).unwrap();
        prop_assert_eq!(&Run::open(&copy).unwrap(), &run);
        prop_assert!(run.cases.iter().filter_map(CaseResult::value).all(|time| time > 0.0 && time.is_finite()));
    }

    #[test]
    fn the_median_is_that_of_the_sorted_values(mut values in prop::collection::vec(-1e3..1e3_f64, 1..30)) {
        let found = median(&values).unwrap();
        values.sort_by(f64::total_cmp);
        prop_assert_eq!(found, (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0);
    }
}

#[test]
fn a_withdrawn_case_takes_its_searches_and_the_others_keep_their_cases() {
    let folder = tempfile::tempdir().unwrap();
    let stale = Entry::Stale { case: 0 };
    let entries = [case("a"), case("b"), case("c"), search(vec![1, 0]), search(vec![2, 1]), stale];
    run_of(entries).save(folder.path()).unwrap();
    assert_eq!(evaluated_names(&Run::open(folder.path()).unwrap()), [["c", "b"]]);
}

#[test]
fn a_finished_run_is_partial_once_a_later_session_changes_it() {
    let finished = [case("a"), round(0, 0, vec![1.0]), session(true)];
    assert!(run_of(finished.clone()).is_complete());
    let again = [Entry::Stale { case: 0 }, case("a"), round(1, 0, vec![2.0])];
    assert!(!run_of(finished.into_iter().chain(again)).is_complete());
}

#[test]
fn merged_searches_keep_their_cases_and_a_tuning_run_is_foreign() {
    let part = |name: &str| (name.to_owned(), run_of([case(name), search(vec![0])]));
    assert_eq!(evaluated_names(&merge(vec![part("a"), part("b")]).unwrap()), [["a"], ["b"]]);
    let mut tuned = part("b");
    tuned.1.manifest.tune = Some(TuneRequest::default());
    assert!(merge(vec![part("a"), tuned]).unwrap_err().to_string().contains("b is foreign"));
}

#[test]
fn a_manifest_that_cannot_be_right_is_refused_with_the_cause() {
    let refusal = |manifest: Manifest| {
        let text = serde_json::to_string(&manifest).unwrap();
        Manifest::parse(&text, "run.json".as_ref()).unwrap_err().to_string()
    };
    assert!(
        refusal(Manifest { format_version: FORMAT_VERSION + 1, ..manifest() }).contains("Upgrade")
    );
    for (index, count) in [(0, 4), (5, 4), (1, u32::MAX)] {
        let shard = Some(Shard { index, count, plan: String::new() });
        assert!(refusal(Manifest { shard, ..manifest() }).contains("there is no shard"));
    }
}

#[test]
fn damage_before_the_last_line_is_named_and_never_skipped() {
    let folder = tempfile::tempdir().unwrap();
    run_of([case("a"), round(0, 0, vec![0.5]), session(true)]).save(folder.path()).unwrap();
    let log = folder.path().join("results.jsonl");
    fs::write(&log, fs::read_to_string(&log).unwrap().replace("0.5", "-0.5")).unwrap();
    assert!(matches!(Run::open(folder.path()), Err(Error::Damaged { line: 3, .. })));
}

#[test]
fn uncommitted_changes_in_any_part_mark_the_whole_run() {
    let part = |uncommitted_changes| Manifest {
        uncommitted_changes,
        ..Manifest::new("suite", Origin::Measured)
    };
    for (first, second, whole) in [(false, false, false), (true, false, true), (false, true, true)]
    {
        let scratch = tempfile::tempdir().unwrap();
        let folder = scratch.path().join("run");
        Run::new(part(first)).save(&folder).unwrap();
        drop(Writer::resume(&folder, &part(second)).unwrap());
        assert_eq!(Run::open(&folder).unwrap().manifest.uncommitted_changes, whole);

        let parts = [first, second].map(|edited| (edited.to_string(), Run::new(part(edited))));
        assert_eq!(merge(parts.into()).unwrap().manifest.uncommitted_changes, whole);
    }
}

#[test]
fn a_run_that_spans_commits_names_none() {
    let at = |commit: &str| Manifest {
        commit: Some(commit.to_owned()),
        ..Manifest::new("suite", Origin::Measured)
    };
    for (second, left) in [("a", Some("a")), ("b", None)] {
        let scratch = tempfile::tempdir().unwrap();
        let folder = scratch.path().join("run");
        Run::new(at("a")).save(&folder).unwrap();
        drop(Writer::resume(&folder, &at(second)).unwrap());
        assert_eq!(Run::open(&folder).unwrap().manifest.commit.as_deref(), left);

        let parts = ["a", second].map(|commit| (commit.to_owned(), Run::new(at(commit))));
        assert_eq!(merge(parts.into()).unwrap().manifest.commit.as_deref(), left);
    }
}
