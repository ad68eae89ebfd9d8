//! Figures become pictures. plotters draws each panel once, into a [`Scene`] of plain shapes, which
//! is then written as SVG or as TikZ: the page and the paper show the same picture.

mod frame;
mod header;
mod heat_map;
mod lettering;
mod lines;
mod palette;
mod pen;
mod rows;
mod scene;
mod span;
mod svg;
mod tikz;

use plotters::prelude::IntoDrawingArea;

pub(crate) use palette::dark_theme_css;
pub(crate) use scene::Scene;

use self::header::Header;
use self::palette::Colours;
use self::pen::{Area, Drawn, Pen};
use self::rows::Rows;
use self::scene::{PIXEL, Recorder};
use crate::Error;
use crate::model::{Figure, Panel, Plot, Unit};

/// Narrow enough for a phone and for one column of a paper, with lettering that stays legible.
const WIDTH: i32 = 440 * PIXEL;

/// A picture of each panel that has data.
pub(crate) fn pictures(figure: &Figure) -> Result<Vec<Scene>, Error> {
    let colours = Colours::of(figure);
    let ratios = Ratios::of(figure);
    let panels = figure.panels.iter().filter(|panel| !panel.plot.is_empty());
    panels.map(|panel| picture(panel, &colours, &ratios)).collect()
}

/// The ratios of all bars and heat maps. Their panels share a scale, or equal lengths and colours
/// would stand for different ratios.
#[derive(Default)]
struct Ratios {
    values: Vec<f64>,
    intervals: Vec<(f64, f64)>,
}

impl Ratios {
    fn of(figure: &Figure) -> Self {
        let mut all = Self::default();
        for panel in &figure.panels {
            match &panel.plot {
                Plot::Bars(plot) if plot.value.unit == Unit::Ratio => {
                    all.values.extend(plot.bars.iter().map(|bar| bar.value));
                    all.intervals.extend(plot.bars.iter().filter_map(|bar| bar.interval));
                }
                Plot::HeatMap(map) if map.value.unit == Unit::Ratio => {
                    all.values.extend(map.measured())
                }
                _ => {}
            }
        }
        all
    }
}

fn picture(panel: &Panel, colours: &Colours, ratios: &Ratios) -> Result<Scene, Error> {
    let header = Header::of(panel, colours);
    let rows = |rows: Rows| {
        compose(&header, rows.height(), |area, pen| rows.draw(ratios, area, pen, colours))
    };
    match &panel.plot {
        Plot::Lines(plot) => {
            compose(&header, lines::HEIGHT, |area, pen| lines::draw(plot, area, pen, colours))
        }
        Plot::HeatMap(map) => compose(&header, heat_map::height(map), |area, pen| {
            heat_map::draw(map, &ratios.values, area, pen)
        }),
        Plot::Bars(bars) => rows(Rows::of_bars(bars)),
        Plot::Boxes(boxes) => rows(Rows::of_boxes(boxes)),
    }
}

fn compose(
    header: &Header,
    body_height: i32,
    draw_body: impl FnOnce(&Area, &Pen) -> Drawn,
) -> Result<Scene, Error> {
    let mut scene = Scene::new(WIDTH, header.height() + body_height);
    let drawn = {
        let root = Recorder(&mut scene).into_drawing_area();
        let (_, body) = root.split_vertically(header.height());
        let pen = Pen(root);
        header.draw(&pen).and_then(|()| draw_body(&body, &pen))
    };
    drawn.map(|()| scene).map_err(|error| Error::Figure(error.to_string()))
}

/// About how wide `text` is, in multiples of its font size.
pub(crate) fn text_width_em(text: &str) -> f64 {
    f64::from(lettering::width(text, 100)) / 100.0
}
