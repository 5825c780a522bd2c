//! Charts as numbers, with nothing about how large they are drawn.

/// One picture.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Chart {
    /// What it shows.
    pub title: String,
    /// The axis across.
    pub x: Axis,
    /// The axis up.
    pub y: Axis,
    /// What is drawn, from the back.
    pub series: Vec<Series>,
}

/// One side of a chart.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Axis {
    /// What it measures.
    pub label: String,
    /// What its positions stand for.
    pub scale: Scale,
    /// Positions that it must reach, beside those of the points.
    pub reaches: Vec<f64>,
}

/// What the positions along an axis stand for.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Scale {
    /// Real numbers.
    #[default]
    Numbers,
    /// Whole numbers.
    Counts,
    /// Seconds since 1970-01-01 UTC.
    Times,
    /// Position `i` is the `i`th name, and the first is at the top.
    Names(Vec<String>),
}

/// Points that are drawn alike. All are finite.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    /// Its name in the legend, or empty.
    pub name: String,
    /// How it is drawn.
    pub mark: Mark,
    /// Each as `[x, y]`.
    pub points: Vec<[f64; 2]>,
}

/// How a series is drawn.
#[derive(Clone, Debug, PartialEq)]
pub enum Mark {
    /// A line through the points.
    Line,
    /// A grey dashed line, to compare with.
    Guide,
    /// A dot at each point.
    Dots,
    /// A dot at each point, with a shade from 0 for low to 1 for high, or NaN for grey.
    Shaded(Vec<f64>),
    /// A bar from 0 across to each point.
    Bars,
    /// The shape that the points enclose.
    Area,
}

impl Chart {
    pub(crate) fn new(title: impl Into<String>, x: impl Into<Axis>, y: impl Into<Axis>) -> Self {
        Self { title: title.into(), x: x.into(), y: y.into(), series: Vec::new() }
    }

    /// Adds a series, without the points that are not finite.
    pub(crate) fn with(
        mut self,
        mut mark: Mark,
        name: &str,
        points: impl IntoIterator<Item = [f64; 2]>,
    ) -> Self {
        let mut points: Vec<_> = points.into_iter().collect();
        let is_finite = |[x, y]: &[f64; 2]| x.is_finite() && y.is_finite();
        if let Mark::Shaded(shades) = &mut mark {
            let mut kept = points.iter().map(is_finite);
            shades.retain(|_| kept.next() == Some(true));
        }
        points.retain(is_finite);
        self.series.push(Series { name: name.into(), mark, points });
        self
    }

    /// Adds a level line across all that has been drawn.
    pub(crate) fn with_level(self, name: &str, y: f64) -> Self {
        let ends = self.extent(0).map(|x| [x, y]);
        self.with(Mark::Guide, name, ends)
    }

    /// Adds the line `y = x` across all that has been drawn.
    pub(crate) fn with_diagonal(self, name: &str) -> Self {
        let ends = self.extent(0).map(|x| [x, x]);
        self.with(Mark::Guide, name, ends)
    }

    /// The least and the greatest position on the x axis (0) or the y axis (1).
    pub(crate) fn extent(&self, side: usize) -> [f64; 2] {
        let points = self.series.iter().flat_map(|series| &series.points).map(|point| point[side]);
        extent(points.chain([&self.x, &self.y][side].reaches.iter().copied()))
    }
}

/// The least and the greatest finite value. Of none, they are infinite and in the wrong order.
pub(crate) fn extent(values: impl Iterator<Item = f64>) -> [f64; 2] {
    let none = [f64::INFINITY, f64::NEG_INFINITY];
    values.filter(|value| value.is_finite()).fold(none, |[low, high], x| [low.min(x), high.max(x)])
}

impl Axis {
    pub(crate) fn new(label: &str, scale: Scale) -> Self {
        Self { label: label.into(), scale, reaches: Vec::new() }
    }

    pub(crate) fn names(names: impl IntoIterator<Item = String>) -> Self {
        Self::new("", Scale::Names(names.into_iter().collect()))
    }

    /// An axis from 0 to 1.
    pub(crate) fn share(label: &str) -> Self {
        Self::from(label).reaching([0.0, 1.0])
    }

    pub(crate) fn reaching(self, positions: impl Into<Vec<f64>>) -> Self {
        Self { reaches: positions.into(), ..self }
    }
}

impl From<&str> for Axis {
    fn from(label: &str) -> Self {
        Self::new(label, Scale::Numbers)
    }
}

/// Fewer points of a curve in the unit square, which look the same. The ends are kept.
pub(crate) fn thinned(points: impl Iterator<Item = [f64; 2]>) -> Vec<[f64; 2]> {
    const STEP: f64 = 0.002;
    let (mut kept, mut skipped) = (Vec::<[f64; 2]>::new(), None);
    for point in points {
        let moved = |last: &[f64; 2]| (point[0] - last[0]).abs().max((point[1] - last[1]).abs());
        match kept.last().map(moved) {
            Some(distance) if distance < STEP => skipped = Some(point),
            // A jump must start where the curve was.
            Some(distance) if distance > 2.0 * STEP => {
                kept.extend(skipped.take().into_iter().chain([point]))
            }
            _ => (_, skipped) = (kept.push(point), None),
        }
    }
    kept.extend(skipped);
    kept
}
