//! All that typing needs to know of a column, in a size that does not grow with its rows.

use std::collections::HashSet;
use std::hash::BuildHasher;
use std::path::PathBuf;

use rayon::prelude::*;

use super::decimal::Shape;
use super::piece::Joined;
use crate::cell::{self, Amount, Class, Clue, Date, Mark, is_whole};
use crate::dictionary::Dictionary;
use crate::{DateOrder, Origin};

/// Distinct cells are counted up to this many in each class.
const MOST_DISTINCT: usize = 1000;
const CLASSES: usize = Class::Word as usize + 1;

/// Something that a cell can show.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fact {
    Is(Class),
    Clue(Clue),
    NoNumberUnder(Mark),
    FractionUnder(Mark),
    NoDateUnder(DateOrder),
    /// A date that depends on the order.
    Uncertain,
    ShortYear,
    /// A number such as `007`.
    ZeroInFront,
    /// A number with a sign, a mark or an exponent.
    MoreThanDigits,
    NoSymbol,
    Money,
    Percent,
    /// A word such as `2012-13`.
    Season,
    /// A date such as `31.01.2024`.
    DottedDate,
    Shape(Shape),
}

impl Fact {
    fn bit(self) -> u32 {
        1 << match self {
            Self::Is(class) => class as u32,
            Self::Clue(Clue::Proves(mark)) => 8 + mark as u32,
            Self::Clue(Clue::Doubts(mark)) => 10 + mark as u32,
            Self::NoNumberUnder(mark) => 12 + mark as u32,
            Self::FractionUnder(mark) => 14 + mark as u32,
            Self::NoDateUnder(order) => 16 + order as u32,
            Self::Uncertain => 18,
            Self::ShortYear => 19,
            Self::ZeroInFront => 20,
            Self::MoreThanDigits => 21,
            Self::NoSymbol => 22,
            Self::Money => 23,
            Self::Percent => 24,
            Self::Season => 25,
            Self::DottedDate => 26,
            Self::Shape(shape) => 27 + shape as u32,
        }
    }

    /// The bits of all that a cell shows. The lowest is its class.
    fn all_of(cell: &str) -> u32 {
        let class = Class::of(cell);
        let mut bits = Self::Is(class).bit();
        let mut note = |fact: Self, holds: bool| bits |= if holds { fact.bit() } else { 0 };
        if class == Class::Number {
            let values = [Mark::Point, Mark::Comma].map(|mark| (mark, mark.parse(cell)));
            for (mark, value) in values {
                note(Self::NoNumberUnder(mark), value.is_none());
                note(Self::FractionUnder(mark), value.is_some_and(|value| !is_whole(value)));
            }
            note(Self::ZeroInFront, cell.len() > 1 && cell.starts_with('0'));
            note(Self::MoreThanDigits, !cell::is_digits(cell));
            let symbol = Amount::of(cell).and_then(|amount| amount.symbol);
            note(Self::NoSymbol, symbol.is_none());
            note(if symbol == Some("%") { Self::Percent } else { Self::Money }, symbol.is_some());
            let digits = cell.trim_matches(|c: char| !c.is_ascii_digit());
            let shapes = values[0].1.map_or(0, |value| Shape::all_of(digits, value));
            Shape::among(shapes).for_each(|shape| note(Self::Shape(shape), true));
            let clue = Clue::given(cell, |mark| values[mark as usize].1.is_some());
            clue.into_iter().for_each(|clue| note(Self::Clue(clue), true));
        } else if let Some(date) = (class == Class::Date).then(|| Date::parse(cell)).flatten() {
            for order in [DateOrder::DayFirst, DateOrder::MonthFirst] {
                note(Self::NoDateUnder(order), date.value(order).is_none());
            }
            note(Self::Uncertain, date.certain().is_none());
            note(Self::ShortYear, date.short_year);
            note(Self::DottedDate, cell::is_dotted(cell));
        } else {
            note(Self::Season, cell::is_season(cell));
        }
        bits
    }
}

/// A cell, and where it is.
#[derive(Clone)]
pub(super) struct Spot {
    pub place: String,
    pub cell: String,
}

#[derive(Default)]
pub(super) struct Evidence {
    /// Whether a cell did not fit the column's plan. Nothing else can then be relied on.
    pub is_unfit: bool,
    /// Whether any cell is more than a placeholder.
    pub is_filled: bool,
    /// The bits of the facts that any cell has shown.
    facts: u32,
    /// In row order, each cell that was the first to show some facts, with their bits.
    firsts: Vec<(u32, Spot)>,
    /// Only a column that is read as text has them.
    pub counts: Option<Box<Counts>>,
}

#[derive(Default)]
pub(super) struct Counts {
    pub rows: [usize; CLASSES],
    /// The hashes of distinct cells.
    distinct: [HashSet<u64>; CLASSES],
    /// Whether the words are not all numbers with one unit.
    pub has_other_words: bool,
    /// The first amount in another currency than the first.
    pub other_money: Option<Spot>,
}

impl Counts {
    pub fn distinct(&self, class: usize) -> usize {
        self.distinct[class].len()
    }
}

impl Evidence {
    pub fn shows(&self, fact: Fact) -> bool {
        self.facts & fact.bit() != 0
    }

    /// The first cell that shows any of these facts.
    pub fn first(&self, facts: impl IntoIterator<Item = Fact>) -> Option<&Spot> {
        let bits = facts.into_iter().fold(0, |bits, fact| bits | fact.bit());
        self.firsts.iter().find(|(shown, _)| shown & bits != 0).map(|(_, spot)| spot)
    }

    pub fn has_clues(&self) -> bool {
        let clues = [Mark::Point, Mark::Comma].map(|mark| [Clue::Proves(mark), Clue::Doubts(mark)]);
        clues.as_flattened().iter().any(|&clue| self.shows(Fact::Clue(clue)))
    }

    /// Takes in the next rows.
    pub fn add(&mut self, cells: &Joined<'_>, origin: &Origin) {
        match cells {
            Joined::Unfit => self.is_unfit = true,
            Joined::Plain { clues, is_whole, is_filled, .. } => {
                self.is_filled |= is_filled;
                if !is_whole {
                    let [point, comma] = [Mark::Point, Mark::Comma].map(Fact::FractionUnder);
                    self.facts |= point.bit() | comma.bit();
                }
                Shape::among(clues.shapes).for_each(|shape| self.facts |= Fact::Shape(shape).bit());
                for (clue, row, cell) in &clues.found {
                    self.note(Fact::Clue(*clue).bit(), || spot(origin, *row, cell));
                }
            }
            Joined::Text(texts) => self.add_texts(texts, origin),
        }
    }

    fn note(&mut self, bits: u32, spot: impl FnOnce() -> Spot) {
        if bits & !self.facts != 0 {
            self.firsts.push((bits & !self.facts, spot()));
            self.facts |= bits;
        }
    }

    fn add_texts(&mut self, texts: &Dictionary<'_>, origin: &Origin) {
        let levels = (0..texts.levels.len()).into_par_iter().with_min_len(1024);
        let facts: Vec<_> = levels.map(|level| Fact::all_of(&texts.levels[level])).collect();
        let (mut counts, rows) = (self.counts.take().unwrap_or_default(), texts.counts());
        for (level, (cell, bits)) in texts.levels.iter().zip(facts).enumerate() {
            self.note(bits, || spot(origin, texts.first_row(level), cell));
            let class = bits.trailing_zeros() as usize;
            self.is_filled |= class != Class::Placeholder as usize;
            counts.rows[class] += rows[level];
            if counts.distinct[class].len() < MOST_DISTINCT {
                let hash = foldhash::quality::FixedState::default().hash_one(cell);
                counts.distinct[class].insert(hash);
            }
            if class == Class::Word as usize && !counts.has_other_words {
                let unit = self.first([Fact::Is(Class::Word)]).and_then(|s| cell::unit(&s.cell));
                counts.has_other_words = unit.is_none() || unit != cell::unit(cell);
            }
            if bits & Fact::Money.bit() != 0
                && counts.other_money.is_none()
                && self.currency() != Amount::of(cell).and_then(|amount| amount.symbol)
            {
                counts.other_money = Some(spot(origin, texts.first_row(level), cell));
            }
        }
        self.counts = Some(counts);
    }

    /// That of the first amount of money.
    pub fn currency(&self) -> Option<&str> {
        Amount::of(&self.first([Fact::Money])?.cell)?.symbol
    }
}

fn spot(origin: &Origin, row: usize, cell: &str) -> Spot {
    Spot { place: origin.locate(row), cell: cell.to_owned() }
}

/// Whether a column numbers each file's rows, as pandas and R do. Filtering and shuffling keep the
/// numbers distinct, but not in order.
#[derive(Default)]
pub(super) struct Numbering {
    is_broken: bool,
    file: PathBuf,
    /// The numbers of the file's first rows.
    seen: HashSet<u64>,
}

impl Numbering {
    const DISTINCT_ROWS: usize = 50_000;

    pub fn holds(&self) -> bool {
        !self.is_broken
    }

    pub fn add(&mut self, cells: &Joined<'_>, origin: &Origin) {
        let Joined::Plain { column, .. } = cells else { return self.is_broken = true };
        let mut numbers = column.to_vec().into_iter();
        for (path, rows) in origin.files() {
            if path != self.file {
                (self.file, self.seen) = (path.to_owned(), HashSet::new());
            }
            self.is_broken = self.is_broken
                || !numbers.by_ref().take(rows).all(|number| {
                    let is_checked = self.seen.len() < Self::DISTINCT_ROWS;
                    number >= 0.0 && (!is_checked || self.seen.insert(number as u64))
                });
        }
    }
}
