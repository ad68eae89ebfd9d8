//! The rules that every strategy obeys, and what each is good for.

mod support;

use std::collections::HashSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use support::space_of;
use tuning::{Error, Parameter, Plan, STRATEGIES, Search, Space, Trace, Values};

fn ordered(numbers: impl IntoIterator<Item = u32>) -> Parameter {
    let values = Values::Ordered(numbers.into_iter().map(f64::from).collect());
    Parameter { name: "size".into(), values }
}

fn choices(count: usize) -> Parameter {
    let values = Values::Categorical((0..count).map(|at| format!("method {at}")).collect());
    Parameter { name: "method".into(), values }
}

fn flag() -> Parameter {
    Parameter { name: "flag".into(), values: Values::Boolean }
}

fn plan(strategy: &str, budget: usize, seed: u64) -> Plan<'_> {
    Plan { strategy, budget, seed }
}

/// A whole search on one cost per point.
fn replay(space: &Space, costs: &[Option<f64>], plan: Plan) -> Trace {
    let mut search = Search::new(space, plan).unwrap();
    while let Some(point) = search.ask() {
        search.tell(costs[point]);
    }
    search.trace()
}

fn points(trace: &Trace) -> Vec<usize> {
    trace.evaluations.iter().map(|evaluation| evaluation.point).collect()
}

fn rows(space: &Space) -> Vec<Vec<usize>> {
    (0..space.size()).map(|point| space.indices(point).collect()).collect()
}

/// A slanted valley with a constraint and a failing corner. The optimum costs 1, and is neither a
/// power of two nor central, so the expectations of `bayes` mislead it.
fn valley() -> (Space, Vec<Option<f64>>) {
    let parameters =
        vec![ordered((1..=24).map(|step| 8 * step)), ordered(1..=12), choices(4), flag()];
    let space = space_of(parameters, |at| at[0] + at[1] < 30);
    let cost = |at: &Vec<usize>| {
        let (x, y) = (at[0] as f64 - 19.0, at[1] as f64 - 2.0);
        let bowl = (x + y).powi(2) / 100.0 + y * y / 30.0;
        (at[0] > 3 || at[1] < 8)
            .then(|| 1.0 + bowl + [0.4, 0.0, 0.7, 0.2][at[2]] + 0.3 * at[3] as f64)
    };
    let costs = rows(&space).iter().map(cost).collect();
    (space, costs)
}

fn mean_fraction(strategy: &str, budget: usize) -> f64 {
    let (space, costs) = valley();
    let best = |seed| replay(&space, &costs, plan(strategy, budget, seed)).best().unwrap();
    (0..30).map(|seed| 1.0 / best(seed).1).sum::<f64>() / 30.0
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 96,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_strategy_spends_a_fair_budget(
        lengths in (1u32..7, 1usize..4),
        // Few distinct costs give flat spaces, and spaces where everything fails.
        palette in prop::collection::vec(prop::option::of(prop_oneof![-2.0..9.0, Just(0.0), Just(f64::NAN)]), 1..6),
        budget in prop_oneof![0usize..4, 4usize..60],
        seed: u64,
    ) {
        let parameters = vec![ordered(1..=lengths.0), choices(lengths.1), flag()];
        let space = space_of(parameters, |at| at[0] % 3 != 2 - at[2] * 2);
        let costs: Vec<_> = palette.iter().copied().cycle().take(space.size()).collect();
        for strategy in STRATEGIES {
            let plan = plan(strategy.name, budget, seed);
            let trace = replay(&space, &costs, plan);
            let asked = points(&trace);
            let distinct = asked.iter().collect::<HashSet<_>>().len();
            prop_assert!(asked.len() == budget || (asked.len() < budget && distinct == space.size()));
            prop_assert!(strategy.charges_repeats || distinct == asked.len());
            let timed = asked.iter().filter_map(|point| costs[*point]).filter(|cost| !cost.is_nan());
            let lowest = timed.reduce(f64::min);
            prop_assert_eq!(trace.best().map(|(point, _)| costs[point].unwrap()), lowest);
            prop_assert_eq!(trace, replay(&space, &costs, plan));
        }
    }
}

#[test]
fn upcoming_points_are_asked_for_whatever_the_costs() {
    let (space, costs) = valley();
    for strategy in STRATEGIES {
        let mut search = Search::new(&space, plan(strategy.name, 40, 3)).unwrap();
        let mut promises = Vec::new();
        while let Some(point) = search.ask() {
            promises.push(search.upcoming().collect::<Vec<_>>());
            search.tell(costs[point]);
        }
        let trace = search.trace();
        for (at, promised) in promises.iter().enumerate() {
            assert!(points(&trace)[at..].starts_with(promised), "{}", strategy.name);
        }
        assert_eq!(trace, replay(&space, &costs, plan(strategy.name, 40, 3)));
        assert_eq!(promises[0].len() == 40, ["random", "exhaustive"].contains(&strategy.name));
    }
}

#[test]
fn names_orders_constants_and_the_unit_of_cost_do_not_change_a_search() {
    let (space, costs) = valley();
    let mut parameters = vec![flag(), ordered([7]), choices(4), ordered((1..=12).rev())];
    parameters.push(space.parameters()[0].clone());
    parameters.iter_mut().for_each(|parameter| parameter.name = "other".into());
    let rewritten = rows(&space).into_iter().rev().map(|at| [at[3], 0, at[2], 11 - at[1], at[0]]);
    let other = Space::from_rows(parameters, rewritten).unwrap();
    let scaled: Vec<_> = costs.iter().rev().map(|cost| cost.map(|cost| cost / 1024.0)).collect();
    for strategy in STRATEGIES {
        let plan = plan(strategy.name, 40, 5);
        let asked = points(&replay(&other, &scaled, plan));
        let mapped_back: Vec<usize> = asked.iter().map(|point| space.size() - 1 - point).collect();
        assert_eq!(points(&replay(&space, &costs, plan)), mapped_back, "{}", strategy.name);
    }
}

#[test]
fn strategies_with_a_model_beat_random_search_and_the_flat_one_does_not() {
    let random = mean_fraction("random", 60);
    for strategy in ["tpe", "annealing", "genetic"] {
        let fraction = mean_fraction(strategy, 60);
        assert!(fraction > random + 0.04, "{strategy}: {fraction} against {random}");
    }
    let (bayes, flat) = (mean_fraction("bayes", 60), mean_fraction("tpe-flat", 60));
    assert!(bayes > 0.98, "{bayes}");
    assert!((flat - random).abs() < 0.05, "{flat} against {random}");
}

#[test]
fn a_long_search_goes_on_past_the_size_of_the_model() {
    let (space, costs) = valley();
    let trace = replay(&space, &costs, plan("bayes", 500, 0));
    assert_eq!(points(&trace).into_iter().collect::<HashSet<_>>().len(), 500);
    assert_eq!(trace.best().unwrap().1, 1.0);
}

/// The paper's runs held 14.9 to 17.6 distinct points in 20 trials, on spaces of 93 to 264.
#[test]
fn tpe_flat_repeats_itself_as_often_as_published() {
    let space = space_of(vec![ordered(0..150)], |_| true);
    let costs: Vec<_> = (0..150).map(|point| Some(f64::from(point * 37 % 150))).collect();
    let distinct = |seed| {
        let trace = replay(&space, &costs, plan("tpe-flat", 20, seed));
        points(&trace).into_iter().collect::<HashSet<_>>().len()
    };
    let mean = (0..200).map(distinct).sum::<usize>() as f64 / 200.0;
    assert!((14.9..17.6).contains(&mean), "{mean}");
}

#[test]
fn a_space_of_one_point_is_searched_once() {
    for parameters in [vec![], vec![ordered([3])]] {
        let space = space_of(parameters, |_| true);
        for strategy in STRATEGIES {
            let trace = replay(&space, &[Some(2.0)], plan(strategy.name, usize::MAX, 0));
            assert_eq!(points(&trace), [0]);
        }
    }
}

#[test]
fn bad_spaces_and_plans_are_refused() {
    let listed = |rows: &[&[usize]]| Space::from_rows(vec![flag()], rows).unwrap_err();
    assert_eq!(listed(&[]), Error::EmptySpace);
    assert_eq!(listed(&[&[0], &[2]]), Error::BadPoint(1));
    assert_eq!(listed(&[&[0, 0]]), Error::BadPoint(0));
    assert_eq!(listed(&[&[1], &[0], &[1]]), Error::RepeatedPoint(0, 2));
    let first_only = |parameters: Vec<Parameter>| {
        let row = vec![0; parameters.len()];
        Space::from_rows(parameters, [row]).unwrap_err()
    };
    assert_eq!(first_only(vec![ordered([1, 1])]), Error::BadValues("size".into()));
    assert!(matches!(first_only(vec![flag(); 257]), Error::TooLarge { .. }));

    let unknown = Search::new(&valley().0, plan("best", 5, 0)).err().unwrap();
    assert!(unknown.to_string().contains("bayes, tpe"), "{unknown}");
}
