//! CUDA against SYCL. Every speedup here is SYCL's: above 1, SYCL is faster.

use std::collections::HashMap;

use records::{Route, Stage, describe};

use super::frame::{group, join};
use super::{CaseSummary, Pick, Speedup, Study};
use crate::stats::Description;

/// One SYCL toolchain against one CUDA toolchain, on one experiment, variant and problem.
#[derive(Clone, Debug)]
pub struct ModelComparison<'a> {
    /// At each setting of the parameters that both can quote. They are one family of tests.
    pub points: Vec<Speedup<'a>>,
    /// Each side at its own best setting. Those of the study are one family.
    pub best: Speedup<'a>,
    /// The speedups at the points of a tuning space that both screened, one round each.
    pub screened: Option<Description>,
}

/// The gap at one setting, as two factors whose product is `total`.
#[derive(Clone, Debug)]
pub struct GapSplit<'a> {
    /// SYCL's runtime route against CUDA.
    pub total: Speedup<'a>,
    /// SYCL's driver route against CUDA: the same launcher, other generated code.
    pub code_generation: Speedup<'a>,
    /// SYCL's runtime route against its driver route.
    pub runtime: Speedup<'a>,
    /// If the two routes used different compilers, `runtime` holds that difference too.
    pub same_compiler: bool,
}

impl Study<'_> {
    pub fn cuda_against_sycl(&self) -> Vec<ModelComparison<'_>> {
        let implementations = |backend: &str| {
            let timed = self.cases.iter().filter(|summary| summary.estimate.is_some());
            group(timed.filter(|summary| summary.case.backend == backend), |summary| {
                [summary.implementation()]
            })
        };
        let (cuda, sycl) = (implementations("cuda"), implementations("sycl"));
        let pairs = join(&cuda, &sycl, |cases| [computation(cases[0])]);
        let mut comparisons: Vec<_> =
            pairs.into_iter().filter_map(|(cuda, sycl)| compare(cuda, sycl)).collect();
        Speedup::judge(comparisons.iter_mut().map(|comparison| &mut comparison.best));
        comparisons
    }

    /// Wherever CUDA and both SYCL routes can quote the same setting.
    pub fn gap_splits(&self) -> Vec<GapSplit<'_>> {
        let both_models = self
            .quotable()
            .filter(|summary| matches!(summary.case.backend.as_str(), "cuda" | "sycl"));
        let points = group(both_models, |summary| {
            [computation(summary), describe(&summary.case.parameters)]
        });
        let mut splits: Vec<_> = points.iter().flat_map(|point| split(point)).collect();
        Speedup::judge(splits.iter_mut().map(|split| &mut split.total));
        Speedup::judge(splits.iter_mut().map(|split| &mut split.code_generation));
        Speedup::judge(splits.iter_mut().map(|split| &mut split.runtime));
        splits
    }
}

fn computation(summary: &CaseSummary) -> String {
    let case = summary.case;
    format!("{} {:?}", summary.conditions(), (&case.experiment, &case.variant, &case.problem))
}

fn compare<'a>(
    cuda: &[&'a CaseSummary<'a>],
    sycl: &[&'a CaseSummary<'a>],
) -> Option<ModelComparison<'a>> {
    let best = Speedup::new(Pick::best(sycl.iter().copied())?, Pick::best(cuda.iter().copied())?);
    let by_setting: HashMap<_, _> = sycl
        .iter()
        .map(|summary| ((summary.case.stage, &summary.case.parameters), *summary))
        .collect();
    let (mut points, mut screened) = (Vec::new(), Vec::new());
    for cuda in cuda {
        let Some(sycl) = by_setting.get(&(cuda.case.stage, &cuda.case.parameters)) else {
            continue;
        };
        if cuda.case.stage == Stage::Screening {
            screened.push(cuda.cost()? / sycl.cost()?);
        } else {
            points.push(Speedup::new(Pick::only(sycl), Pick::only(cuda)));
        }
    }
    Speedup::judge(&mut points);
    Some(ModelComparison { points, best, screened: Description::of(&screened).ok() })
}

fn split<'a>(point: &[&'a CaseSummary<'a>]) -> Vec<GapSplit<'a>> {
    let sycl = |route| {
        point.iter().filter(move |summary| {
            summary.case.backend == "sycl" && summary.setup.route == Some(route)
        })
    };
    let cuda = point.iter().find(|summary| summary.case.backend == "cuda");
    let (Some(cuda), Some(driver)) = (cuda, sycl(Route::Driver).next()) else { return Vec::new() };
    let against = |subject, baseline| Speedup::new(Pick::only(subject), Pick::only(baseline));
    let compiler = |summary: &'a CaseSummary| {
        summary.setup.compiler.as_ref().map(|compiler| (&compiler.name, &compiler.version))
    };
    sycl(Route::Runtime)
        .map(|runtime| GapSplit {
            total: against(runtime, cuda),
            code_generation: against(driver, cuda),
            runtime: against(runtime, driver),
            same_compiler: compiler(runtime) == compiler(driver),
        })
        .collect()
}
