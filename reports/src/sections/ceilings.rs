//! Shares of the measured ceilings, and the roofline.

use analysis::study::{Ceilings, Resource, Share, group};

use super::cells::{best_of, number};
use super::quoting::{Rows, among, implementation, problem};
use crate::model::{
    Axis, Cell, Figure, Lines, Number, Point, Scale, Section, Series, Style, Table, Tone, Unit,
};
use crate::wording::joined;

pub fn resource(resource: Resource) -> (&'static str, Unit) {
    match resource {
        Resource::Bandwidth => ("bandwidth", Unit::BytesPerSecond),
        Resource::Compute => ("compute", Unit::FlopPerSecond),
    }
}

pub fn add_to(section: &mut Section, device: &str, ceilings: &Ceilings) {
    let sentences = ceilings.bandwidth.iter().chain(&ceilings.compute).map(|ceiling| {
        let ((name, unit), summary) = (resource(ceiling.resource), ceiling.pick.summary);
        let among = among(ceiling.pick);
        let rate = number(ceiling.rate, unit).with_interval();
        format!(
            "The {name} ceiling is {rate}, measured by {}, {}{among}.",
            problem(summary),
            implementation(summary)
        )
    });
    section.paragraph(sentences.collect::<Vec<_>>().join(" "));
    for workload in group(&ceilings.shares, |share| [share.pick.summary.case.workload.clone()]) {
        section.push(shares(device, &workload));
    }
    if ceilings.shares.iter().any(Share::is_above_ceiling) {
        section.paragraph(
            "A share above 100% needs a cause: the data stayed in a cache (or was reused across sweeps), \
             tensor cores did the work, or the ceiling itself is below what the device can do.",
        );
    }
    if let Some(roofline) = roofline(ceilings) {
        let caption = format!(
            "Roofline of {device} from its measured ceilings, with each implementation at its best setting. Bytes are the fewest that an implementation must move."
        );
        section.push(Figure::new("roofline", caption, roofline));
    }
}

fn shares(device: &str, shares: &[&Share]) -> Table {
    let rows = Rows::of(shares.iter().map(|share| share.pick.summary));
    let workload = &shares[0].pick.summary.case.workload;
    let mut table = Table::new(
        format!("{workload} ceilings"),
        format!(
            "Rates of {workload} on {device}{}: each implementation against the measured ceiling that it comes nearest to.",
            rows.shared
        ),
        rows.columns(["Best of", "Bandwidth", "Compute", "Share", "Note"]),
    );
    for share in shares {
        let rate =
            |of| (share.resource == of).then(|| Number::new(share.rate.value, resource(of).1));
        table.push(
            rows.factors.cells(share.pick.summary).chain([
                best_of(share.pick),
                rate(Resource::Bandwidth).into(),
                rate(Resource::Compute).into(),
                number(share.fraction, Unit::Fraction).into(),
                share
                    .is_above_ceiling()
                    .then(|| Cell::badge("above the ceiling", Tone::Warning))
                    .into(),
            ]),
        );
    }
    table
}

fn roofline(ceilings: &Ceilings) -> Option<Lines> {
    let (bandwidth, compute) = (ceilings.bandwidth?.rate.value, ceilings.compute?.rate.value);
    let placed = ceilings.shares.iter().filter_map(|share| {
        let summary = share.pick.summary;
        let rate = summary.flop_per_second()?;
        let intensity = rate.value / summary.bytes_per_second()?.value;
        let name = joined([summary.case.workload.clone(), summary.case.variant.clone()], ", ");
        Some((name, Point::of(intensity, &number(rate, Unit::FlopPerSecond))))
    });
    let variants = group(placed, |(name, _)| [name.clone()]);
    let ridge = compute / bandwidth;
    let intensities = || variants.iter().flatten().map(|(_, point)| point.x);
    let corners = [
        intensities().fold(ridge, f64::min) / 2.0,
        ridge,
        intensities().fold(ridge, f64::max) * 2.0,
    ];
    let roof = corners.map(|intensity| Point::new(intensity, compute.min(intensity * bandwidth)));
    let mut lines = Lines::new(
        Axis::new("Arithmetic intensity (FLOP per byte)", Unit::Plain, Scale::Log),
        Axis::new("Rate", Unit::FlopPerSecond, Scale::Log),
    );
    lines.series.push(Series::new("ceilings", Style::Band, roof));
    let series = variants.iter().map(|points| {
        Series::new(&points[0].0, Style::Points, points.iter().map(|(_, point)| *point))
    });
    lines.series.extend(series);
    Some(lines)
}
