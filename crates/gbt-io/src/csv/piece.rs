//! One column's share of a chunk of rows.
//!
//! Most columns are plain numbers or plain dates, which go straight to `f64`. Any other is kept as
//! text until all its distinct cells are known. The plan decides only the speed: a column that does
//! not fit its plan is read again as text, and text that is plain numbers gives the same values.

use std::borrow::Cow;
use std::collections::HashSet;

use gbt_table::{Column, ColumnType, Kind};

use super::decimal::{Clues, Shape};
use crate::cell::{self, Date, Mark, is_placeholder, is_whole, short_integer};
use crate::chunked;
use crate::dictionary::{Coding, Dictionary, Known, LEVEL_BYTES};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Plan {
    Numbers(Mark),
    Dates,
    Text,
}

impl Plan {
    /// The quickest plan that suits a column's kind and its first cells.
    pub fn choose<'a>(
        kind: Option<&Kind>,
        mark: Option<Mark>,
        sample: impl Iterator<Item = &'a str> + Clone,
    ) -> Self {
        let [point, comma] = [Mark::Point, Mark::Comma].map(|m| Self::Numbers(mark.unwrap_or(m)));
        let plans = match kind {
            None => &[point, comma, Self::Dates][..],
            Some(Kind::Number | Kind::Code) => &[point, comma],
            Some(Kind::Time) => &[Self::Dates],
            Some(Kind::Category(_)) => &[],
        };
        let suits = |plan: &Self| sample.clone().all(|cell| plan.parse(cell).is_some());
        plans.iter().copied().find(suits).unwrap_or(Self::Text)
    }

    #[inline]
    fn parse(self, cell: &str) -> Option<f64> {
        let value = match self {
            Self::Numbers(mark) => mark.parse_plain(cell),
            // A date with points is evidence of the decimal mark, which only text gathers.
            Self::Dates if cell::is_dotted(cell) => None,
            Self::Dates => Date::parse(cell).and_then(Date::certain),
            Self::Text => None,
        };
        value.or_else(|| is_placeholder(cell).then_some(f64::NAN))
    }
}

/// What a row of a text column costs: its code twice over, or its code and its number.
const TEXT_ROW_BYTES: usize = 16;

/// About the memory that a sample's cells take to read. Where most differ, later ones will too.
pub(super) fn expected_memory<'a>(
    plan: Plan,
    cells: impl Iterator<Item = &'a str> + Clone,
) -> usize {
    let rows = cells.clone().count();
    if plan != Plan::Text {
        return rows * size_of::<f64>();
    }
    let levels: HashSet<_> = cells.collect();
    let new_levels = if levels.len() * 2 > rows { level_memory(levels.into_iter()) } else { 0 };
    rows * TEXT_ROW_BYTES + new_levels
}

fn level_memory<'a>(levels: impl Iterator<Item = &'a str>) -> usize {
    levels.map(|level| LEVEL_BYTES + level.len()).sum()
}

pub(super) enum Piece<'t> {
    Plain {
        plan: Plan,
        values: Vec<f64>,
        clues: Clues,
        whole: bool,
    },
    /// A plain piece that has all its rows.
    Finished {
        column: Column<'static>,
        clues: Clues,
        is_whole: bool,
        is_filled: bool,
    },
    Text(Coding<'t>),
    /// A cell did not fit the plan.
    Unfit,
}

impl<'t> Piece<'t> {
    /// With room for this many rows. Text can start from levels that are `known`.
    pub fn new(plan: Plan, rows: usize, known: Option<&'t Known>) -> Self {
        if plan == Plan::Text {
            return Self::Text(Coding::new(known, rows));
        }
        Self::Plain { plan, values: Vec::with_capacity(rows), clues: Clues::default(), whole: true }
    }

    #[inline]
    pub fn extend<C: AsRef<str> + Into<Cow<'t, str>>>(&mut self, cells: impl Iterator<Item = C>) {
        let (plan, values, clues, whole) = match self {
            Self::Plain { plan, values, clues, whole } => (*plan, values, clues, whole),
            Self::Text(texts) => return texts.extend(cells),
            Self::Finished { .. } | Self::Unfit => return,
        };
        for cell in cells {
            let cell = cell.as_ref();
            // A column that has been whole so far is likely to stay so.
            if *whole
                && plan != Plan::Dates
                && let Some(value) = short_integer(cell)
            {
                clues.shapes |= Shape::of_bare(value);
                values.push(value);
                continue;
            }
            let Some(value) = plan.parse(cell) else { return *self = Self::Unfit };
            if let Plan::Numbers(mark) = plan {
                clues.note_plain(values.len(), cell, value, mark);
                *whole = *whole && is_whole(value);
            }
            values.push(value);
        }
    }

    /// Narrows the numbers while they are still in the cache.
    pub fn finish(&mut self) {
        if let Self::Plain { values, clues, whole, .. } = self {
            let (values, clues) = (std::mem::take(values), std::mem::take(clues));
            let is_filled = values.iter().any(|value| !value.is_nan());
            let column = chunked::narrow(values);
            *self = Self::Finished { column, clues, is_whole: *whole, is_filled };
        }
    }

    /// About the most that it takes on its way into a batch.
    pub fn memory(&self) -> usize {
        match self {
            Self::Finished { column, .. } if !column.is_empty() => {
                size_of::<Self>() + column.len() * size_of::<f64>()
            }
            Self::Text(texts) => texts.rows() * TEXT_ROW_BYTES + level_memory(texts.new_levels()),
            _ => 0,
        }
    }
}

/// All the pieces of a column, joined.
pub(super) enum Joined<'t> {
    Plain { column: Column<'static>, clues: Clues, is_whole: bool, is_filled: bool },
    Text(Dictionary<'t>),
    Unfit,
}

impl<'t> Joined<'t> {
    pub fn new(plan: Plan, pieces: Vec<Piece<'t>>) -> Self {
        let (mut texts, mut columns) = (Vec::new(), Vec::new());
        let (mut all_clues, mut rows, mut all_whole, mut any) = (Clues::default(), 0, true, false);
        for piece in pieces {
            match piece {
                Piece::Finished { column, clues, is_whole, is_filled } => {
                    all_clues.append(clues, rows);
                    rows += column.len();
                    (all_whole, any) = (all_whole && is_whole, any || is_filled);
                    columns.push(column);
                }
                Piece::Text(piece) => texts.push(piece),
                Piece::Plain { .. } | Piece::Unfit => return Self::Unfit,
            }
        }
        if plan == Plan::Text {
            return Self::Text(Coding::join(texts));
        }
        let column = chunked::concat(columns, ColumnType::Float);
        Self::Plain { column, clues: all_clues, is_whole: all_whole, is_filled: any }
    }
}
