//! From one number per case to a figure: one factor becomes the axis, a few become series, and the
//! rest become panels.

use analysis::study::CaseSummary;
use records::Value;

use super::factors::{Factor, Factors};
use super::scales::{setting_scale, value_scale};
use crate::model::{
    Axis, Bars, Figure, Lines, Number, Panel, Point, Rule, Scale, Series, Style, Unit,
};
use crate::wording::listed;

const MOST_SERIES: usize = 8;
/// With more panels than this, only the extremes of the lesser factors are drawn.
const FEW_PANELS: usize = 12;
const MOST_PANELS: usize = 40;
const MOST_BARS: usize = 30;

pub(super) type Mark<'a> = (&'a CaseSummary<'a>, Number);
/// The marks of each panel.
type Panels<'m, 'a> = Vec<Vec<&'m Mark<'a>>>;

pub(super) struct Chart<'a> {
    pub name: String,
    /// What the numbers are, as an axis title.
    pub measure: &'a str,
    /// What they were measured of, and where.
    pub subject: String,
    /// Further sentences of the caption.
    pub remark: &'a str,
    pub factors: Factors,
    pub marks: Vec<Mark<'a>>,
    pub rules: Vec<Rule>,
}

impl<'a> Chart<'a> {
    /// Nothing if there is nothing to compare, or too much to draw.
    pub fn figures(&self) -> Vec<Figure> {
        if self.marks.len() < 2 {
            return Vec::new();
        }
        match self.axis() {
            Some(axis) if !self.needs_names() => self.line_figures(&axis),
            _ => self.bar_figure().into_iter().collect(),
        }
    }

    fn cases(&self) -> impl Iterator<Item = &'a CaseSummary<'a>> {
        self.marks.iter().map(|(summary, _)| *summary)
    }

    /// Whether some cases differ in nothing but their names, as imported ones may.
    fn needs_names(&self) -> bool {
        self.count(&self.factors) < self.marks.len()
    }

    fn is_numeric(&self, factor: &Factor) -> bool {
        self.cases()
            .filter_map(|summary| factor.value(summary))
            .all(|value| value.as_number().is_some())
    }

    /// The most values that `factor` takes within one variant on one back end. What differs only
    /// between them is no sweep.
    fn steps(&self, factor: &Factor) -> usize {
        let alike = Factors(vec![Factor::Variant, Factor::Target]).split(self.cases(), |one| one);
        alike.into_iter().map(|cases| factor.values(cases).len()).max().unwrap_or(0)
    }

    /// The numeric factor with the most values. Two values make bars, not a curve.
    pub fn axis(&self) -> Option<Factor> {
        let numeric = self.factors.0.iter().filter_map(|factor| {
            let count = self.steps(factor);
            let rank = (factor.names("threads"), count, factor.is_problem());
            (count > 2 && self.is_numeric(factor)).then_some((rank, factor))
        });
        numeric.max_by_key(|(rank, _)| *rank).map(|(_, factor)| factor.clone())
    }

    fn count(&self, factors: &Factors) -> usize {
        factors.split(self.cases(), |summary| summary).len()
    }

    /// What moves with the axis, such as the other side of a rectangle. It must not cut a curve
    /// into points.
    fn followers(&self, axis: &Factor) -> Factors {
        let curve = [Factor::Workload, Factor::Variant, Factor::Target, axis.clone()];
        let along_axis = self.count(&Factors(curve.to_vec()));
        self.factors.filter(|factor| {
            let with_it = Factors([&curve[..], std::slice::from_ref(factor)].concat());
            factor != axis && self.is_numeric(factor) && self.count(&with_it) == along_axis
        })
    }

    /// The factors that tell series apart, and those that tell panels apart.
    fn roles(&self, axis: &Factor, followers: &Factors) -> (Factors, Factors) {
        let mut others =
            self.factors.filter(|factor| factor != axis && !followers.0.contains(factor));
        let changes_work = |factor: &Factor| factor.is_problem() && !factor.names("type");
        others.0.sort_by_key(|factor| (changes_work(factor), factor.is_parameter()));
        let mut series = Factors::default();
        for factor in &others.0 {
            let is_alone = self.count(&series) == 1;
            series.0.push(factor.clone());
            if self.count(&series) > MOST_SERIES || changes_work(factor) && !is_alone {
                series.0.pop();
            }
        }
        let panels = others.filter(|factor| !series.0.contains(factor));
        (series, panels)
    }

    fn line_figures(&self, axis: &Factor) -> Vec<Figure> {
        let followers = self.followers(axis);
        let (series, panels) = self.roles(axis, &followers);
        let moving: Vec<_> = followers.filter(|factor| self.steps(factor) > 1).titles().collect();
        let against = match listed(&moving).as_str() {
            "" => format!(" against {}", axis.title()),
            moving => format!(" against {}, with {moving} changing too,", axis.title()),
        };
        let figure = |suffix: &str, remark: String, groups: Vec<Vec<&Mark>>| {
            let omitted = match groups.len().saturating_sub(MOST_PANELS) {
                0 => String::new(),
                count => format!(" {count} more panels are left out."),
            };
            let drawn = groups.iter().take(MOST_PANELS).map(|marks| {
                Panel::new(panels.label(marks[0].0), self.lines(marks, axis, &series))
            });
            let caption = self.caption(&against) + &remark + &omitted;
            Figure::with_panels(format!("{}{suffix}", self.name), caption, drawn)
        };
        let mut groups = panels.split(&self.marks, |mark| mark.0);
        let has_curve = |marks: &Vec<&Mark>| axis.values(marks.iter().map(|mark| mark.0)).len() > 1;
        if !groups.iter().any(has_curve) {
            return self.bar_figure().into_iter().collect();
        }
        groups.retain(|marks| marks.iter().any(|mark| axis.value(mark.0).is_some()));
        if groups.len() <= FEW_PANELS || panels.0.len() == 1 {
            return vec![figure("", String::new(), groups)];
        }
        let rank = |factor: &&Factor| (!self.is_numeric(factor), factor.values(self.cases()).len());
        let leading = Factors(panels.0.iter().max_by_key(rank).cloned().into_iter().collect());
        let sizes = panels.filter(|factor| !leading.0.contains(factor) && self.is_numeric(factor));
        let (least, most) = extremes(&leading, &sizes, groups);
        let at = |end: &str| match listed(&sizes.titles().collect::<Vec<_>>()).as_str() {
            "" => " The table has the settings that are not drawn.".to_owned(),
            sizes => {
                format!(" Each panel is at its {end} {sizes}; the table has the other settings.")
            }
        };
        vec![figure("", at("smallest"), least), figure(" largest", at("largest"), most)]
    }

    fn lines(&self, marks: &[&Mark], axis: &Factor, series: &Factors) -> Lines {
        let place = |mark: &Mark| axis.value(mark.0).as_ref().and_then(Value::as_number);
        let values = axis.values(marks.iter().map(|mark| mark.0));
        let places: Vec<f64> = values.iter().filter_map(Value::as_number).collect();
        let x = Axis::new(axis.title(), axis.unit(), setting_scale(&places));
        let mut plot = Lines::new(x, self.value_axis(marks));
        plot.rules.clone_from(&self.rules);
        for marks in series.split(marks.iter().copied(), |mark| mark.0) {
            let label = series.label(marks[0].0);
            let mut points: Vec<_> =
                marks.iter().filter_map(|mark| Some(Point::of(place(mark)?, &mark.1))).collect();
            points.sort_by(|a, b| a.x.total_cmp(&b.x));
            plot.series.push(if points.is_empty() {
                // A variant without this parameter is a level to compare the others with.
                let ends = places.first().into_iter().chain(places.last());
                Series::new(label, Style::Band, ends.map(|x| Point::of(*x, &marks[0].1)))
            } else {
                Series::new(label, Style::Line, points)
            });
        }
        plot
    }

    fn bar_figure(&self) -> Option<Figure> {
        let mut panels = self.factors.filter(Factor::is_problem);
        if self.marks.len() < 3 * self.count(&panels) {
            panels = Factors::default();
        }
        let mut series = self.factors.filter(|factor| *factor == Factor::Target);
        let mut categories =
            self.factors.filter(|factor| !panels.0.contains(factor) && !series.0.contains(factor));
        if categories.0.is_empty() {
            std::mem::swap(&mut series, &mut categories);
        }
        let needs_names = self.needs_names();
        let groups = panels.split(&self.marks, |mark| mark.0);
        let fits =
            groups.len() <= FEW_PANELS && groups.iter().all(|marks| marks.len() <= MOST_BARS);
        let drawn = groups.iter().map(|marks| {
            let mut bars = Bars { rules: self.rules.clone(), ..Bars::new(self.value_axis(marks)) };
            for (summary, number) in marks {
                let name = needs_names.then(|| summary.case.name.clone());
                bars.push(
                    name.unwrap_or_else(|| categories.label(summary)),
                    series.label(summary),
                    number,
                );
            }
            Panel::new(panels.label(marks[0].0), bars)
        });
        fits.then(|| Figure::with_panels(&self.name, self.caption(""), drawn))
    }

    fn caption(&self, against: &str) -> String {
        let has_intervals = self.marks.iter().any(|(_, number)| number.interval.is_some());
        let intervals =
            if has_intervals { " Error bars are 95% intervals over rounds." } else { "" };
        format!("{}{against} in {}.{}{intervals}", self.measure, self.subject, self.remark)
    }

    fn value_axis(&self, marks: &[&Mark]) -> Axis {
        let unit = marks[0].1.unit.clone();
        let scale = match unit {
            Unit::Ratio => Scale::Log,
            _ => value_scale(marks.iter().map(|(_, number)| number.value)),
        };
        Axis::new(self.measure, unit, scale)
    }
}

/// For each value of `leading`, the first panel with the smallest `sizes` and, if they differ, the
/// first with the largest.
fn extremes<'m, 'a>(
    leading: &Factors,
    sizes: &Factors,
    panels: Panels<'m, 'a>,
) -> (Panels<'m, 'a>, Panels<'m, 'a>) {
    let (mut least, mut most) = (Vec::new(), Vec::new());
    for mut alike in leading.split(panels, |marks| marks[0].0) {
        alike.sort_by_cached_key(|marks| sizes.key(marks[0].0));
        alike.dedup_by_key(|marks| sizes.key(marks[0].0));
        let mut alike = alike.into_iter();
        least.extend(alike.next());
        most.extend(alike.next_back());
    }
    (least, most)
}
