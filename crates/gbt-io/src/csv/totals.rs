//! Refuses a spreadsheet's rows of totals, which would be the largest outliers of every column.
//!
//! Such a row gives itself away by its label or, in any language, by adding up.

use std::collections::BTreeMap;

use gbt_table::{Column, ColumnType, Kind};
use rayon::prelude::*;

use super::evidence::Spot;
use crate::{Error, Frame, Origin, ReadOptions};

/// How far a total can be from the sum of rounded cells, as a share of it: in the first or the last
/// row, and in one of the many between.
const NEAR: f64 = 1e-3;
const NEAR_BETWEEN: f64 = 1e-4;

/// The powers of ten to which chance must be against a row, for each column that could have added up.
const ODDS: f64 = 3.0;
const ODDS_BETWEEN: f64 = 5.0;

/// The rows whose first filled cell is a label such as `Total`.
#[derive(Default)]
pub(super) struct Labels {
    count: usize,
    /// The row, the column and the cell of the latest.
    latest: Option<(usize, String, String)>,
}

impl Labels {
    #[inline]
    pub fn note(&mut self, row: usize, column: &str, cell: &str) {
        if let [a, b, c, ..] = *cell.as_bytes()
            && matches!(&[a | 32, b | 32, c | 32], b"tot" | b"sub" | b"sum" | b"gra" | b"ges")
            && is_label(cell)
        {
            (self.count, self.latest) = (self.count + 1, Some((row, column.into(), cell.into())));
        }
    }

    /// Adds those of later rows, which count from `first_row`.
    pub fn append(&mut self, later: Self, first_row: usize) {
        self.count += later.count;
        if let Some((row, column, cell)) = later.latest {
            self.latest = Some((first_row + row, column, cell));
        }
    }
}

fn is_label(cell: &str) -> bool {
    const LABELS: [&str; 13] = [
        "total",
        "totals",
        "totale",
        "totaal",
        "total général",
        "grand total",
        "subtotal",
        "sub-total",
        "sum",
        "summe",
        "gesamt",
        "gesamtsumme",
        "gesamtergebnis",
    ];
    let words = cell.split(['(', ':']).next().unwrap_or_default().trim_end();
    LABELS.iter().any(|label| label.eq_ignore_ascii_case(words))
}

/// A cell that is about the sum of others.
#[derive(Clone)]
struct Match {
    row: usize,
    place: String,
    value: f64,
    sum: f64,
    /// How many of the others are not 0.
    terms: usize,
}

impl Match {
    /// Whether `value` is near a `sum` of enough `terms`, of which the `largest` has this size.
    #[inline]
    fn holds(value: f64, sum: f64, terms: usize, largest: f64) -> bool {
        (value - sum).abs() <= NEAR * sum.abs()
            && terms >= 3
            && value.abs() > largest
            // In 1, 2, 4, 8 and so on, each number is nearly the sum of those before it.
            && value.abs() != 2.0 * largest
    }

    fn error(&self) -> f64 {
        (self.value / self.sum - 1.0).abs()
    }

    /// How many digits agree. Zeros at the end do not count, since all the cells may have them.
    fn digits(&self) -> f64 {
        let written = format!("{:e}", self.value);
        let significant = written.bytes().take_while(|&b| b != b'e').filter(u8::is_ascii_digit);
        let whole = significant.fold(0.0, |whole, digit| 10.0 * whole + f64::from(digit - b'0'));
        whole.log10().min(-self.error().log10())
    }
}

/// One column's numbers so far.
#[derive(Default)]
struct Tally {
    name: String,
    first: f64,
    /// The sum of the rest, how many of them are not 0, and the size of the largest.
    sum: f64,
    terms: usize,
    largest: f64,
    /// The cells that are the sum of those above. Each doubles it, so they are few.
    matches: Vec<Match>,
}

impl Tally {
    /// Takes in the rows of a batch, whose first is `first_row` of all.
    fn add(&mut self, column: &Column<'_>, first_row: usize, origin: &Origin) {
        let mut block = [0.0; 256];
        for start in (0..column.len()).step_by(block.len()) {
            let count = (column.len() - start).min(block.len());
            column.values().read(start, &mut block[..count]);
            block[count..].fill(0.0);
            block.iter_mut().for_each(|value| *value = if value.is_nan() { 0.0 } else { *value });
            if first_row + start == 0 {
                self.first = std::mem::take(&mut block[0]);
            }
            // A total is larger than all before it, which few blocks have, so most are summed at once.
            if !block.iter().fold(false, |any, value| any | (value.abs() > self.largest)) {
                let add =
                    |sums: [f64; 8], next: &[f64; 8]| std::array::from_fn(|i| sums[i] + next[i]);
                self.sum += block.as_chunks().0.iter().fold([0.0; 8], add).iter().sum::<f64>();
                self.terms += block.iter().filter(|&&value| value != 0.0).count();
                continue;
            }
            for (at, &value) in (start..).zip(&block) {
                let (sum, terms) =
                    (self.first + self.sum, self.terms + usize::from(self.first != 0.0));
                if Match::holds(value, sum, terms, self.largest.max(self.first.abs())) {
                    let (row, place) = (first_row + at, origin.locate(at));
                    self.matches.push(Match { row, place, value, sum, terms });
                }
                self.sum += value;
                self.terms += usize::from(value != 0.0);
                self.largest = self.largest.max(value.abs());
            }
        }
    }

    /// The cells that add up, and the first if it is the sum of those below. It is at `top`.
    fn matches(&self, top: &str) -> impl Iterator<Item = Match> {
        let Self { first: value, sum, terms, largest, .. } = *self;
        let first = Match::holds(value, sum, terms, largest);
        let first = first.then(|| Match { row: 0, place: top.into(), value, sum, terms });
        first.into_iter().chain(self.matches.iter().cloned())
    }
}

/// What the batches so far show.
#[derive(Default)]
pub(super) struct Totals {
    rows: usize,
    /// Where the first row is.
    top: String,
    labelled: usize,
    /// The last row's label and its column, if it has one.
    last_label: Option<(Spot, String)>,
    tallies: Vec<Tally>,
}

impl Totals {
    pub fn add(&mut self, frame: &Frame, labels: Labels) {
        let (table, origin, rows) = (&frame.table, &frame.origin, frame.origin.rows());
        if rows == 0 {
            return;
        }
        if self.rows == 0 {
            let tally = |name: &String| Tally { name: name.clone(), ..Tally::default() };
            self.tallies = table.names().unwrap_or_default().iter().map(tally).collect();
            self.top = origin.locate(0);
        }
        let columns = self.tallies.par_iter_mut().zip(table.columns().unwrap_or_default());
        columns.for_each(|(tally, column)| {
            if matches!(column.column_type(), ColumnType::Integer | ColumnType::Float) {
                tally.add(column, self.rows, origin);
            }
        });
        let last = labels.latest.filter(|latest| latest.0 + 1 == rows);
        self.last_label =
            last.map(|(row, name, cell)| (Spot { place: origin.locate(row), cell }, name));
        (self.rows, self.labelled) = (self.rows + rows, self.labelled + labels.count);
    }

    /// Judges the rows, once there are no more.
    pub fn check(&self, options: &ReadOptions) -> Result<(), Error> {
        if options.keep_totals {
            return Ok(());
        }
        let Some((Spot { place, cell: value }, column, sign)) =
            self.by_label(options).or_else(|| self.by_sums())
        else {
            return Ok(());
        };
        let problem = format!("{sign}; delete every such row, or pass --keep-totals if it is data");
        Err(Error::Cell { place, column, value, problem })
    }

    /// The last row, if it alone has such a label and that is not known as a category.
    fn by_label(&self, options: &ReadOptions) -> Option<(Spot, String, &'static str)> {
        let (spot, column) = self.last_label.clone()?;
        let is_level = matches!(options.kinds.get(&column), Some(Kind::Category(known))
            if known.levels().is_empty() || known.code(&spot.cell).is_some());
        (self.labelled == 1 && self.rows > 1 && !is_level).then_some((
            spot,
            column,
            "marks the last row as a row of totals",
        ))
    }

    /// The first row whose cells add up too well for chance.
    fn by_sums(&self) -> Option<(Spot, String, &'static str)> {
        let mut rows = BTreeMap::<usize, Vec<(&str, Match)>>::new();
        for tally in &self.tallies {
            for found in tally.matches(&self.top) {
                rows.entry(found.row).or_default().push((&tally.name, found));
            }
        }
        let chances = (self.tallies.iter().filter(|tally| tally.terms >= 3).count() as f64).log10();
        let (row, mut cells) = rows.into_iter().find(|(row, cells)| {
            let cells = cells.iter().map(|cell| &cell.1);
            if *row == 0 || row + 1 == self.rows {
                // The more rows it outweighs, the less likely such a value is in that one place.
                let odds = cells.map(|cell| cell.digits() + (cell.terms as f64).log10());
                return odds.sum::<f64>() >= ODDS + chances;
            }
            let odds = cells.filter(|cell| cell.error() <= NEAR_BETWEEN).map(Match::digits);
            odds.sum::<f64>() >= ODDS_BETWEEN + chances
        })?;
        let (column, Match { place, value, .. }) = cells.swap_remove(0);
        let sign = match row {
            0 => "is the sum of the cells below it, so this looks like a row of totals",
            _ => "is the sum of the cells above it, so this looks like a row of totals",
        };
        Some((Spot { place, cell: value.to_string() }, column.into(), sign))
    }
}
