//! Delimited text with a header row.
//!
//! [`layout`] finds each file's delimiter and header, and [`scan`] reads a window's rows into
//! [`piece`]s. A [`survey`] gathers [`evidence`] from the pieces and judges it: [`decimal`] settles
//! the decimal mark, and [`typing`] what each column holds. Then [`convert`] makes the columns,
//! in which [`totals`] looks for rows that are not data, as [`heading`] does in the text.

mod convert;
mod decimal;
mod evidence;
mod heading;
mod layout;
mod piece;
mod records;
mod scan;
mod survey;
mod totals;
mod typing;

use std::collections::HashMap;
use std::sync::Arc;

use gbt_table::Table;
use rayon::prelude::*;

use self::layout::Layout;
use self::piece::Joined;
pub use self::records::MAX_CSV_COLUMNS;
use self::scan::{File, Progress, Wanted};
use self::survey::{Judgement, Survey, Verdict};
use self::totals::{Labels, Totals};
use crate::dictionary::Known;
use crate::source::Source;
use crate::stream::{self, Step, Widening};
use crate::text::Text;
use crate::window::Window;
use crate::{Error, Frame, Origin, ReadOptions, in_order};

/// Reads the kept columns, which it knows by their order among themselves.
pub(crate) struct Reader {
    window: Window<File>,
    survey: Survey,
    /// How the rows so far read.
    verdict: Option<Verdict>,
    /// Whether the verdict rests on all the rows.
    is_settled: bool,
    is_first_window: bool,
    widening: Widening,
    /// The memory that the first rows take in a table, for each byte of their text.
    growth: f64,
    totals: Totals,
    /// The levels so far of the text columns that have few.
    known: HashMap<usize, Known>,
}

/// Some columns of a window.
struct Parsed<'t> {
    columns: Vec<Joined<'t>>,
    origin: Origin,
    labels: Labels,
    progress: Vec<Progress>,
    memory: usize,
}

impl Reader {
    pub fn new(
        sources: &[Arc<Source>],
        mut first: Text,
        options: &ReadOptions,
        budget: usize,
        widening: Widening,
    ) -> Result<Self, Error> {
        let (layout, sample) = Layout::find(&mut first, options)?;
        let (survey, growth) = Survey::new(layout, &sample, options)?;
        let window = Window::new(sources, false, budget, growth);
        let (verdict, is_settled, totals, known) = Default::default();
        let is_first_window = true;
        Ok(Self {
            window,
            survey,
            verdict,
            is_settled,
            is_first_window,
            widening,
            growth,
            totals,
            known,
        })
    }

    fn fill(&mut self) -> Result<bool, Error> {
        let options = self.survey.options.clone();
        self.window.fill(&options, |text| self.survey.admit(Layout::find(text, &options)?.0))
    }

    fn advance(&mut self, progress: Vec<Progress>, memory: usize) {
        self.window.advance(progress.iter().map(|made| (made.bytes, made.lines)), memory);
        for (part, progress) in self.window.parts.iter_mut().zip(progress) {
            part.state.gap = progress.gap;
        }
    }

    /// Adds the listed columns of the remaining rows to the survey.
    fn survey_rest(&mut self, columns: &[usize]) -> Result<(), Error> {
        while self.fill()? {
            let parsed = parse(&self.window, &self.survey, &self.known, columns)?;
            self.survey.add(columns, &parsed.columns, &parsed.origin);
            let Parsed { progress, memory, .. } = parsed;
            self.advance(progress, memory);
        }
        Ok(())
    }
}

impl stream::Reader for Reader {
    fn step(&mut self) -> Result<Step, Error> {
        if !self.fill()? {
            self.is_settled = true;
            return self.totals.check(&self.survey.options).map(|()| Step::End);
        }
        let all: Vec<_> = (0..self.survey.width() + self.survey.copies()).collect();
        let Parsed { mut columns, origin, labels, progress, mut memory } =
            parse(&self.window, &self.survey, &self.known, &all)?;
        if !self.is_settled {
            self.survey.add(&all, &columns, &origin);
            let verdict = loop {
                match self.survey.judge() {
                    Ok(Judgement::Verdict(verdict)) => break Some(verdict),
                    Ok(Judgement::Reread(wanted)) if self.is_first_window => {
                        self.survey.plan_as_text(&wanted);
                        let again = parse(&self.window, &self.survey, &self.known, &wanted)?;
                        self.survey.add(&wanted, &again.columns, &origin);
                        memory += again.memory;
                        wanted.iter().zip(again.columns).for_each(|(&at, new)| columns[at] = new);
                    }
                    // Later rows may yet explain what these leave in doubt.
                    _ => break None,
                }
            };
            let earlier = self.verdict.take().filter(|_| !self.is_first_window);
            self.verdict =
                verdict.filter(|new| earlier.is_none_or(|old| old.holds_under(new, self.widening)));
        }
        self.is_first_window &= origin.rows() == 0;
        let changed = |(index, column): (usize, &Joined<'_>)| match column {
            Joined::Text(texts) => (self.known.get(&index).map(Known::count)
                != Some(texts.levels.len()))
            .then(|| (index, Known::of(texts))),
            _ => None,
        };
        let changes: Vec<_> = columns.iter().enumerate().filter_map(changed).collect();
        let step = match &self.verdict {
            Some(verdict) => {
                let frame = frame(&self.survey, verdict, columns, origin)?;
                self.totals.add(&frame, labels);
                Step::Batch(frame)
            }
            None => Step::Unsettled,
        };
        for (index, known) in changes {
            match known {
                Some(known) => self.known.insert(index, known),
                None => self.known.remove(&index),
            };
        }
        self.advance(progress, memory);
        Ok(step)
    }

    fn is_settled(&self) -> bool {
        self.is_settled
    }

    fn settle(&mut self) -> Result<(), Error> {
        self.survey_rest(&(0..self.survey.width()).collect::<Vec<_>>())?;
        loop {
            match self.survey.judge()? {
                Judgement::Verdict(verdict) => {
                    (self.verdict, self.is_settled) = (Some(verdict), true);
                    return Ok(());
                }
                Judgement::Reread(wanted) => {
                    self.survey.plan_as_text(&wanted);
                    self.window.rewind();
                    self.survey_rest(&wanted)?;
                }
            }
        }
    }

    fn rewind(&mut self) {
        self.window.rewind();
        self.is_first_window = true;
        self.survey.forget();
        (self.totals, self.known) = Default::default();
    }

    fn table_bytes(&mut self) -> Result<Option<u64>, Error> {
        Ok(self.window.total_bytes().map(|text| (text as f64 * self.growth) as u64))
    }
}

/// Reads the listed columns of the window, each by its plan.
fn parse<'t>(
    window: &'t Window<File>,
    survey: &Survey,
    known: &'t HashMap<usize, Known>,
    listed: &[usize],
) -> Result<Parsed<'t>, Error> {
    let want =
        |&index: &usize| Wanted { index, plan: survey.plan(index), known: known.get(&index) };
    let wanted: Vec<_> = listed.iter().map(want).collect();
    let (mut origin, mut labels, mut progress) =
        (Origin::new("line"), Labels::default(), Vec::new());
    let mut pieces: Vec<_> = wanted.iter().map(|_| Vec::new()).collect();
    for (part, scanned) in window.parts.iter().zip(window.parse(|part| scan::scan(part, &wanted))?)
    {
        labels.append(scanned.labels, origin.rows());
        origin.push(part.text.path(), scanned.rows);
        progress.push(scanned.progress);
        pieces.iter_mut().zip(scanned.pieces).for_each(|(all, more)| all.extend(more));
    }
    let memory = pieces.iter().flatten().map(piece::Piece::memory).sum();
    let columns =
        pieces.into_par_iter().zip(wanted).map(|(of, column)| Joined::new(column.plan, of));
    Ok(Parsed { columns: columns.collect(), origin, labels, progress, memory })
}

fn frame(
    survey: &Survey,
    verdict: &Verdict,
    mut columns: Vec<Joined<'_>>,
    origin: Origin,
) -> Result<Frame, Error> {
    let copies = columns.split_off(survey.width()).into_iter().filter_map(convert::copy).collect();
    let kept = columns.into_par_iter().zip(&verdict.readings).enumerate();
    let named =
        kept.filter(|(_, (_, reading))| !reading.is_filler).map(|(at, (cells, reading))| {
            let subject = survey.subject(at);
            Ok::<_, Error>((
                subject.name,
                convert::column(subject, cells, reading, verdict, &origin)?,
            ))
        });
    let percentages = (0..survey.width()).filter(|&at| verdict.readings[at].is_percent);
    Ok(Frame {
        percentages: percentages.map(|at| survey.subject(at).name.into()).collect(),
        table: Table::from_named_columns(in_order(named)?)?,
        labels: None,
        queries: None,
        header: survey.header(verdict),
        copies,
        origin,
    })
}
