//! One chart. Its marks are SVG that stretches to any width, and its texts are HTML, which keeps
//! their size.

use maud::{Markup, html};

use super::name;
use super::ticks::Ruler;
use crate::{Chart, Mark, Scale, Series};

/// The side of the square that marks are drawn in.
const SIDE: f64 = 1000.0;

/// The numbers of colours and of shades that the style sheet has.
const COLOURS: usize = 6;
const SHADES: usize = 7;

/// A line of up to this many points shows them.
const FEW_POINTS: usize = 20;

struct Frame {
    x: Ruler,
    y: Ruler,
}

impl Frame {
    fn place(&self, [x, y]: [f64; 2]) -> String {
        format!("{:.0} {:.0}", self.x.share(x) * SIDE, (1.0 - self.y.share(y)) * SIDE)
    }

    fn line(&self, points: &[[f64; 2]]) -> String {
        let steps = points.iter().enumerate();
        steps
            .map(|(at, &point)| format!("{}{}", if at == 0 { 'M' } else { 'L' }, self.place(point)))
            .collect()
    }

    /// A stroke of no length with round ends stays a circle however the chart is stretched.
    fn dots<'a>(&self, points: impl IntoIterator<Item = &'a [f64; 2]>) -> String {
        points.into_iter().map(|&point| format!("M{}h0", self.place(point))).collect()
    }

    fn marks(&self, Series { mark, points, .. }: &Series) -> Markup {
        let is_few = points.len() <= FEW_POINTS;
        match mark {
            Mark::Line => html! {
                path.line d=(self.line(points)) {}
                @if is_few { path.knots d=(self.dots(points)) {} }
            },
            Mark::Guide => html! { path.guide d=(self.line(points)) {} },
            Mark::Area => html! { path.area d=(self.line(points)) {} },
            Mark::Dots => html! { path.dots.large[is_few] d=(self.dots(points)) {} },
            Mark::Bars => {
                let bar = |&[x, y]: &[f64; 2]| self.line(&[[0.0, y], [x, y]]);
                html! { path.bars d=(points.iter().map(bar).collect::<String>()) {} }
            }
            Mark::Shaded(shades) => {
                let step = |shade: f64| {
                    (!shade.is_nan()).then(|| (shade * (SHADES - 1) as f64).round() as usize)
                };
                let of = |wanted| {
                    points.iter().zip(shades).filter(move |(_, shade)| step(**shade) == wanted)
                };
                html! {
                    @for wanted in [None].into_iter().chain((0..SHADES).map(Some)) {
                        @let class = wanted.map_or("dots grey".into(), |step| format!("dots s{step}"));
                        path class=(class) d=(self.dots(of(wanted).map(|(point, _)| point))) {}
                    }
                }
            }
        }
    }

    fn grid(&self) -> String {
        let down =
            self.x.ticks.iter().map(|(x, _)| format!("M{:.0} 0V{SIDE}", self.x.share(*x) * SIDE));
        let across = self
            .y
            .ticks
            .iter()
            .map(|(y, _)| format!("M0 {:.0}H{SIDE}", (1.0 - self.y.share(*y)) * SIDE));
        down.chain(across).collect()
    }
}

pub(super) fn draw(chart: &Chart) -> Markup {
    // On a phone, this many characters fit across. Names up the side take some of them.
    let room = if matches!(chart.y.scale, Scale::Names(_)) { 25.0 } else { 36.0 };
    let frame = Frame {
        x: Ruler::new(&chart.x.scale, chart.extent(0), room),
        y: Ruler::new(&chart.y.scale, chart.extent(1), f64::INFINITY),
    };
    let colours: Vec<String> = (chart.series.iter())
        .scan(0, |used, series| {
            let is_guide = series.mark == Mark::Guide;
            *used += usize::from(!is_guide);
            Some(if is_guide { "grey".into() } else { format!("c{}", (*used - 1) % COLOURS) })
        })
        .collect();
    let widest = frame.y.ticks.iter().map(|(_, text)| text.chars().count()).max().unwrap_or(0);
    // A label at either end of the x axis hangs over it by half its length.
    let overhang = frame.x.ticks.iter().map(|(_, text)| text.len() / 2).max().unwrap_or(0);
    let (gutter, end) = (overhang.max(widest + 1), overhang.saturating_sub(2).max(2));
    let lines = match &chart.y.scale {
        Scale::Names(names) => format!(";--lines:{}", names.len().max(9)),
        _ => String::new(),
    };
    let shades = chart.series.iter().find_map(|series| match &series.mark {
        Mark::Shaded(shades) => Some(shades),
        _ => None,
    });
    html! {
        figure {
            figcaption { (name(&chart.title)) }
            .chart style=(format!("--gutter:{gutter}ch;--end:{end}ch{lines}")) {
                .up { @if chart.y.label != chart.title { (chart.y.label) } }
                .y {
                    @for (y, text) in &frame.y.ticks {
                        span style=(format!("bottom:{:.1}%", 100.0 * frame.y.share(*y))) { (name(text)) }
                    }
                }
                svg viewBox=(format!("0 0 {SIDE} {SIDE}")) preserveAspectRatio="none" role="img" aria-label=(chart.title) {
                    path.grid d=(frame.grid()) {}
                    @for (series, colour) in chart.series.iter().zip(&colours) {
                        g class=(colour) { (frame.marks(series)) }
                    }
                }
                .x {
                    @for (x, text) in &frame.x.ticks {
                        span style=(format!("left:{:.1}%", 100.0 * frame.x.share(*x))) { (text) }
                    }
                }
                .across { (name(&chart.x.label)) }
            }
            ul.legend {
                @for (series, colour) in chart.series.iter().zip(&colours) {
                    @let shape = if series.mark == Mark::Dots { " round" } else { "" };
                    @if !series.name.is_empty() {
                        li { i class=(format!("{colour}{shape}")) {} (name(&series.name)) }
                    }
                }
                @if let Some(shades) = shades {
                    li { "low value" i.ramp {} "high" }
                    @if shades.iter().any(|shade| shade.is_nan()) { li { i.round.grey {} "category or missing" } }
                }
            }
        }
    }
}
