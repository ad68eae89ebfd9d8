//! Figures as data. Values are in base units; the drawing code picks prefixes, ranges and ticks.

use serde::Serialize;

use super::{Number, Unit};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Figure {
    /// Gives the file name, the label and the anchor, once made safe and unique.
    pub name: String,
    pub caption: String,
    /// Shown side by side where there is room. Empty ones are left out.
    pub panels: Vec<Panel>,
}

impl Figure {
    pub fn new(name: impl Into<String>, caption: impl Into<String>, plot: impl Into<Plot>) -> Self {
        Self::with_panels(name, caption, [Panel::new("", plot)])
    }

    pub fn with_panels(
        name: impl Into<String>,
        caption: impl Into<String>,
        panels: impl IntoIterator<Item = Panel>,
    ) -> Self {
        Self { name: name.into(), caption: caption.into(), panels: panels.into_iter().collect() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Panel {
    pub title: String,
    pub plot: Plot,
}

impl Panel {
    pub fn new(title: impl Into<String>, plot: impl Into<Plot>) -> Self {
        Self { title: title.into(), plot: plot.into() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Plot {
    Lines(Lines),
    Bars(Bars),
    HeatMap(HeatMap),
    Boxes(Boxes),
}

impl Plot {
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Lines(lines) => lines.series.iter().all(|series| series.points.is_empty()),
            Self::Bars(bars) => bars.bars.is_empty(),
            Self::HeatMap(map) => map.measured().next().is_none(),
            Self::Boxes(boxes) => boxes.boxes.is_empty(),
        }
    }
}

macro_rules! into_plot {
    ($($kind:ident),*) => {$(
        impl From<$kind> for Plot {
            fn from(plot: $kind) -> Self {
                Self::$kind(plot)
            }
        }
    )*};
}
into_plot!(Lines, Bars, HeatMap, Boxes);

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Axis {
    /// Without the unit, which is added.
    pub label: String,
    pub unit: Unit,
    pub scale: Scale,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Scale {
    /// Linear, over the range of the data.
    Linear,
    /// Linear, and includes zero.
    FromZero,
    /// Drawn as [`Scale::Linear`] if any value is zero or negative.
    Log,
    /// Value `i` stands for the `i`th name.
    Categories(Vec<String>),
}

impl Axis {
    pub fn new(label: impl Into<String>, unit: Unit, scale: Scale) -> Self {
        Self { label: label.into(), unit, scale }
    }
}

/// A dotted line at one value of the value axis, such as a ratio of 1 or a ceiling.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Rule {
    /// For the legend. May be empty.
    pub label: String,
    pub value: f64,
}

impl Rule {
    pub fn new(label: impl Into<String>, value: f64) -> Self {
        Self { label: label.into(), value }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Lines {
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
    pub rules: Vec<Rule>,
}

impl Lines {
    pub fn new(x: Axis, y: Axis) -> Self {
        Self { x, y, series: Vec::new(), rules: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Series {
    /// For the legend. May be empty.
    pub label: String,
    pub style: Style,
    /// Picks colour and marker, so that related series can share them. By default a label gets
    /// the same ones in every panel of its figure.
    pub colour: Option<usize>,
    /// Joined in this order.
    pub points: Vec<Point>,
}

impl Series {
    pub fn new(
        label: impl Into<String>,
        style: Style,
        points: impl IntoIterator<Item = Point>,
    ) -> Self {
        Self { label: label.into(), style, colour: None, points: points.into_iter().collect() }
    }

    pub fn coloured(self, colour: usize) -> Self {
        Self { colour: Some(colour), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Style {
    /// A line with markers and error bars.
    Line,
    /// Markers and error bars alone.
    Points,
    /// A line without markers, in a shaded band of its intervals if it has any.
    Band,
    /// A dashed line with hollow markers: figures that someone else published.
    Reference,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<(f64, f64)>,
}

impl Point {
    pub fn new(x: f64, y: f64) -> Self {
        Self { x, y, interval: None }
    }

    /// The value and the interval of `y`, at `x`.
    pub fn of(x: f64, y: &Number) -> Self {
        Self { x, y: y.value, interval: y.interval }
    }
}

/// Horizontal bars, grouped by category and coloured by series, both in order of first mention.
/// A logarithmic axis has no zero for a bar to start from, so there each is a marker.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Bars {
    pub value: Axis,
    pub bars: Vec<Bar>,
    pub rules: Vec<Rule>,
}

impl Bars {
    pub fn new(value: Axis) -> Self {
        Self { value, bars: Vec::new(), rules: Vec::new() }
    }

    pub fn push(&mut self, category: impl Into<String>, series: impl Into<String>, of: &Number) {
        let (category, series) = (category.into(), series.into());
        self.bars.push(Bar { category, series, value: of.value, interval: of.interval });
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Bar {
    pub category: String,
    /// For the legend. May be empty.
    pub series: String,
    pub value: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<(f64, f64)>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct HeatMap {
    pub x_label: String,
    pub y_label: String,
    pub columns: Vec<String>,
    /// From the bottom up.
    pub rows: Vec<String>,
    /// `values[row][column]`; `None` where nothing was measured.
    pub values: Vec<Vec<Option<f64>>>,
    /// The colour bar.
    pub value: Axis,
}

impl HeatMap {
    pub fn measured(&self) -> impl Iterator<Item = f64> {
        self.values.iter().flatten().flatten().copied()
    }
}

/// Horizontal box plots.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Boxes {
    pub value: Axis,
    pub boxes: Vec<BoxPlot>,
    pub rules: Vec<Rule>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BoxPlot {
    pub category: String,
    /// For the legend. May be empty.
    pub series: String,
    /// The ends of the whiskers. The caption says what they are.
    pub whiskers: (f64, f64),
    pub quartiles: (f64, f64),
    pub median: f64,
}
