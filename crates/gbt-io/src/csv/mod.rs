//! Delimited text with a header row.
//!
//! [`layout`] finds each file's delimiter and header, [`scan`] reads its rows into [`piece`]s,
//! [`decimal`] settles the decimal mark, and [`typing`] decides what each column of text holds.

mod decimal;
mod layout;
mod piece;
mod records;
mod scan;
mod typing;

use gbt_table::{Column, ColumnType, Table};
use rayon::prelude::*;

use self::decimal::Clues;
use self::layout::Layout;
use self::piece::{Joined, Plan};
pub use self::records::MAX_CSV_COLUMNS;
use self::typing::Typed;
use crate::cell::Mark;
use crate::source::Text;
use crate::{Error, Frame, Origin, ReadOptions, in_order};

/// A cell that stops the reading, before its column and file are attached.
struct Refusal {
    row: usize,
    value: String,
    problem: String,
}

/// A column that waits for the decimal mark.
enum Pending<'a, 't> {
    Plain {
        plan: Plan,
        column: Column<'static>,
        clues: Clues,
    },
    Text(Typed<'a, 't>),
    /// It must be read again, as text.
    Unfit,
}

pub(crate) fn read(texts: &[Text<'_>], options: &ReadOptions) -> Result<Frame, Error> {
    let layouts = in_order(texts.par_iter().map(|text| Layout::find(text, options)))?;
    let first = &layouts[0];
    let kept = options.columns.positions(&first.names);
    let positions = in_order(layouts.par_iter().map(|l| l.header().align(first.header(), &kept)))?;
    let names = kept.iter().map(|&position| first.names[position].as_str()).collect();
    let reader = Reader { layouts: &layouts, positions, names, options };
    let (columns, origin) = reader.read_columns()?;

    let (mut named, mut header) = (Vec::new(), Vec::new());
    let mut columns = kept.into_iter().zip(columns).peekable();
    for (position, name) in first.names.iter().enumerate() {
        if let Some((_, column)) = columns.next_if(|column| column.0 == position) {
            // `Unnamed: 0` is what pandas calls its index once it has read it back.
            let unnamed = first.unnamed.binary_search(&position).is_ok() || name == "Unnamed: 0";
            let is_filler = || is_empty(&column) || (position == 0 && is_index(&column, &origin));
            if unnamed && !options.kinds.contains_key(name) && is_filler() {
                continue;
            }
            named.push((name, column));
        }
        header.push(name.clone());
    }
    Ok(Frame {
        table: Table::from_named_columns(named)?,
        labels: None,
        queries: None,
        header,
        dictionaries: Default::default(),
        origin,
    })
}

fn is_empty(column: &Column<'_>) -> bool {
    (0..column.len()).all(|row| column.text(row).is_none())
}

/// Whether a column numbers each file's rows, as pandas and R do. Filtering and shuffling keep the
/// numbers distinct, but not in order.
fn is_index(column: &Column<'_>, origin: &Origin) -> bool {
    let mut start = 0;
    *column.column_type() == ColumnType::Integer
        && origin.file_rows().all(|rows| {
            let mut numbers = vec![0.0; rows];
            column.values().read(start, &mut numbers);
            start += rows;
            numbers.par_sort_unstable_by(f64::total_cmp);
            numbers.iter().all(|&number| number >= 0.0) && numbers.is_sorted_by(|a, b| a < b)
        })
}

/// Reads the kept columns, which it knows by their order among themselves.
struct Reader<'a, 't> {
    layouts: &'a [Layout<'t>],
    /// For each file, where each column is.
    positions: Vec<Vec<usize>>,
    names: Vec<&'a str>,
    options: &'a ReadOptions,
}

impl<'a, 't> Reader<'a, 't> {
    fn read_columns(&self) -> Result<(Vec<Column<'static>>, Origin), Error> {
        let given_mark = self.options.mark()?;
        let plans = (0..self.names.len()).into_par_iter().map(|column| {
            let position = self.positions[0][column];
            let sample = self.layouts[0].sample.iter().filter_map(|row| row.get(position));
            let kind = self.options.kinds.get(self.names[column]);
            (column, Plan::choose(kind, given_mark, sample.map(|cell| &**cell)))
        });
        let (mut columns, origin) = self.pass(&plans.collect::<Vec<_>>())?;
        self.read_as_text(&mut columns, |column| matches!(column, Pending::Unfit))?;

        let mark = given_mark.map_or_else(|| self.settle_mark(&columns, &origin), Ok)?;
        self.read_as_text(&mut columns, |column| {
            matches!(column, Pending::Plain { plan, clues, .. }
                if *plan == Plan::Numbers(mark.other()) && !clues.is_empty())
        })?;
        let columns = columns.into_par_iter().enumerate().map(|(index, column)| match column {
            Pending::Plain { column, .. } => Ok(column),
            Pending::Text(typed) => typed
                .into_column(mark, self.options.date_order)
                .map_err(|refusal| self.error(index, refusal, &origin)),
            Pending::Unfit => unreachable!("every cell fits a text column"),
        });
        Ok((in_order(columns)?, origin))
    }

    /// Reads the listed columns of every file, each by its plan.
    fn pass(&self, plans: &[(usize, Plan)]) -> Result<(Vec<Pending<'a, 't>>, Origin), Error> {
        let files = self.layouts.par_iter().zip(&self.positions).map(|(layout, positions)| {
            let columns: Vec<_> = plans.iter().map(|&(at, plan)| (positions[at], plan)).collect();
            scan::scan(layout, &columns)
        });
        let mut origin = Origin::new("line");
        let mut pieces: Vec<_> = plans.iter().map(|_| Vec::new()).collect();
        for (layout, (columns, rows)) in self.layouts.iter().zip(in_order(files)?) {
            origin.push(layout.path, rows);
            pieces.iter_mut().zip(columns).for_each(|(all, more)| all.extend(more));
        }
        let columns = pieces.into_par_iter().zip(plans).map(|(pieces, &(index, plan))| {
            let pending = self.pending(index, Joined::new(plan, pieces));
            pending.map_err(|refusal| self.error(index, refusal, &origin))
        });
        Ok((in_order(columns)?, origin))
    }

    fn pending(&self, index: usize, joined: Joined<'t>) -> Result<Pending<'a, 't>, Refusal> {
        Ok(match joined {
            Joined::Plain { plan, column, clues } => Pending::Plain { plan, column, clues },
            Joined::Unfit => Pending::Unfit,
            Joined::Text(texts) => {
                let name = self.names[index];
                let typed = Typed::new(name, self.options.kinds.get(name), texts)?;
                if self.positions[0][index] == 0 {
                    typed.check_totals()?;
                }
                Pending::Text(typed)
            }
        })
    }

    fn read_as_text(
        &self,
        columns: &mut [Pending<'a, 't>],
        is_wanted: impl Fn(&Pending<'a, 't>) -> bool,
    ) -> Result<(), Error> {
        let wanted = (0..columns.len()).filter(|&index| is_wanted(&columns[index]));
        let plans: Vec<_> = wanted.map(|index| (index, Plan::Text)).collect();
        if !plans.is_empty() {
            for (&(index, _), column) in plans.iter().zip(self.pass(&plans)?.0) {
                columns[index] = column;
            }
        }
        Ok(())
    }

    fn settle_mark(&self, columns: &[Pending<'a, 't>], origin: &Origin) -> Result<Mark, Error> {
        let clues = columns.iter().map(|column| match column {
            Pending::Plain { clues, .. } => Some(clues),
            Pending::Text(typed) => Some(&typed.clues),
            Pending::Unfit => None,
        });
        let named: Vec<_> = self.names.iter().copied().zip(clues).collect();
        let delimiters: Vec<_> = self.layouts.iter().map(|layout| layout.delimiter).collect();
        decimal::settle(&named, &delimiters)
            .map_err(|(index, refusal)| self.error(index, refusal, origin))
    }

    fn error(&self, index: usize, refusal: Refusal, origin: &Origin) -> Error {
        let Refusal { row, value, problem } = refusal;
        Error::Cell { place: origin.locate(row), column: self.names[index].into(), value, problem }
    }
}
