//! What the rows so far show of the kept columns, and how they must therefore be read.

use std::collections::HashSet;
use std::sync::Arc;

use rayon::prelude::*;

use super::evidence::{Evidence, Fact, Numbering};
use super::layout::{Layout, Rows};
use super::piece::{self, Joined, Plan};
use super::scan::File;
use super::typing::{Reading, Subject};
use super::{decimal, heading};
use crate::cell::{Class, Mark};
use crate::stream::Widening;
use crate::{EmptyRows, Error, Origin, ReadOptions};

pub(super) struct Survey {
    pub options: Arc<ReadOptions>,
    first: Layout,
    /// Where the columns are in the first file.
    kept: Vec<usize>,
    /// Where the columns to copy are. They come after the kept ones, and have no evidence.
    copied: Vec<usize>,
    plans: Vec<Plan>,
    evidence: Vec<Evidence>,
    /// Of the first column, if it has no name.
    numbering: Numbering,
    delimiters: HashSet<u8>,
}

pub(super) enum Judgement {
    Verdict(Verdict),
    /// These columns must first be surveyed again, as text.
    Reread(Vec<usize>),
}

pub(super) struct Verdict {
    pub mark: Mark,
    /// Whether any cell depends on the mark.
    mark_matters: bool,
    pub readings: Vec<Reading>,
}

impl Verdict {
    /// Whether rows that were read by this verdict would read the same by a later one. The order of
    /// dates is no concern: it stays open only while no date depends on it.
    pub fn holds_under(&self, later: &Self, widening: Widening) -> bool {
        let is_same = |(old, new): (&Reading, &Reading)| {
            (old.class, old.is_filler) == (new.class, new.is_filler)
                && (old.is_whole == new.is_whole || widening == Widening::Passes)
        };
        (self.mark == later.mark || !self.mark_matters)
            && self.readings.iter().zip(&later.readings).all(is_same)
    }
}

impl Survey {
    /// Also gives the memory that the sample takes to parse, for each byte of its text.
    pub fn new(first: Layout, sample: &Rows, options: &ReadOptions) -> Result<(Self, f64), Error> {
        let (kept, mark) = (options.columns.positions(&first.names), options.mark()?);
        if first.empty_rows != EmptyRows::Keep {
            heading::check_units(sample, &kept)
                .map_err(|problem| Error::line(&first.path, sample.first_line, problem))?;
        }
        let plan = |&position: &usize| {
            let cells = sample.cells.iter().filter_map(move |row| row.get(position));
            let cells = cells.map(|cell| &**cell);
            let subject = Subject::new(&first.names[position], options);
            let plan = match subject.may_be_padded(cells.clone()) {
                true => Plan::Text,
                false => Plan::choose(subject.kind, mark, cells.clone()),
            };
            (plan, piece::expected_memory(plan, cells))
        };
        let (mut plans, mut memory): (Vec<_>, Vec<_>) = kept.par_iter().map(plan).unzip();
        let copied = options.copied(&first.names);
        for &position in &copied {
            let cells = sample.cells.iter().filter_map(|row| row.get(position)).map(|cell| &**cell);
            plans.push(Plan::Text);
            memory.push(piece::expected_memory(Plan::Text, cells));
        }
        let growth = memory.iter().sum::<usize>() as f64 / sample.bytes.max(1) as f64;
        let mut survey = Self {
            options: Arc::new(options.clone()),
            first,
            kept,
            copied,
            plans,
            evidence: Vec::new(),
            numbering: Numbering::default(),
            delimiters: HashSet::new(),
        };
        survey.forget();
        Ok((survey, growth))
    }

    pub fn forget(&mut self) {
        self.evidence = self.kept.iter().map(|_| Evidence::default()).collect();
        self.numbering = Numbering::default();
    }

    /// Checks that a file has the first one's columns, and finds them.
    pub fn admit(&mut self, layout: Layout) -> Result<File, Error> {
        self.delimiters.insert(layout.delimiter);
        let positions =
            layout.header().align(self.first.header(), &[&self.kept[..], &self.copied].concat())?;
        Ok(File { layout, positions, gap: None })
    }

    pub fn width(&self) -> usize {
        self.kept.len()
    }

    pub fn copies(&self) -> usize {
        self.copied.len()
    }

    pub fn plan(&self, index: usize) -> Plan {
        self.plans[index]
    }

    pub fn subject(&self, index: usize) -> Subject<'_> {
        Subject::new(&self.first.names[self.kept[index]], &self.options)
    }

    /// The name of every column but the fillers.
    pub fn header(&self, verdict: &Verdict) -> Vec<String> {
        let is_filler =
            |at| self.kept.binary_search(&at).is_ok_and(|i| verdict.readings[i].is_filler);
        let names = self.first.names.iter().enumerate();
        names.filter(|(at, _)| !is_filler(*at)).map(|(_, name)| name.clone()).collect()
    }

    pub fn plan_as_text(&mut self, columns: &[usize]) {
        for &index in columns {
            (self.plans[index], self.evidence[index]) = (Plan::Text, Evidence::default());
        }
    }

    /// Takes in the next rows of the listed columns.
    pub fn add(&mut self, listed: &[usize], columns: &[Joined<'_>], origin: &Origin) {
        if listed.first() == Some(&0) && self.kept.first() == Some(&0) && self.is_unnamed(0) {
            self.numbering.add(&columns[0], origin);
        }
        let mut evidence = std::mem::take(&mut self.evidence);
        evidence.par_iter_mut().enumerate().for_each(|(index, evidence)| {
            if let Ok(at) = listed.binary_search(&index)
                && !self.subject(index).is_category()
            {
                evidence.add(&columns[at], origin);
            }
        });
        self.evidence = evidence;
    }

    /// Whether a column has no name, and nobody has asked for it by the one that was made up.
    fn is_unnamed(&self, index: usize) -> bool {
        let Subject { name, kind, .. } = self.subject(index);
        // `Unnamed: 0` is what pandas calls its index once it has read it back.
        (self.first.unnamed.binary_search(&self.kept[index]).is_ok() || name == "Unnamed: 0")
            && kind.is_none()
    }

    pub fn judge(&self) -> Result<Judgement, Error> {
        let reread = |is_wanted: &dyn Fn(usize) -> bool| {
            let wanted: Vec<_> = (0..self.width()).filter(|&index| is_wanted(index)).collect();
            (!wanted.is_empty()).then_some(Judgement::Reread(wanted))
        };
        if let Some(unfit) = reread(&|index| self.evidence[index].is_unfit) {
            return Ok(unfit);
        }
        let class =
            |index: usize| self.subject(index).class(self.plans[index], &self.evidence[index]);
        let classes: Vec<_> = (0..self.width()).map(class).collect::<Result<_, _>>()?;
        let numbers = (0..self.width()).filter(|&index| classes[index] == Class::Number);
        let numbers: Vec<_> = numbers.map(|at| (self.subject(at), &self.evidence[at])).collect();
        let has_dotted_dates = (0..self.width()).any(|index| {
            classes[index] == Class::Date && self.evidence[index].shows(Fact::DottedDate)
        });
        let mark = match self.options.mark()? {
            Some(mark) => mark,
            None => decimal::settle(&numbers, &self.delimiters, has_dotted_dates)?,
        };
        let has_other_mark = |index: usize| {
            self.plans[index] == Plan::Numbers(mark.other()) && self.evidence[index].has_clues()
        };
        if let Some(misread) = reread(&has_other_mark) {
            return Ok(misread);
        }
        let reading = |(index, class): (usize, Class)| {
            let (evidence, order) = (&self.evidence[index], self.options.date_order);
            let reading = self.subject(index).reading(class, evidence, mark, order)?;
            let is_index = self.kept[index] == 0 && reading.is_whole && self.numbering.holds();
            let is_filler = self.is_unnamed(index) && (!evidence.is_filled || is_index);
            Ok(Reading { is_filler, ..reading })
        };
        let readings =
            classes.into_iter().enumerate().map(reading).collect::<Result<_, Error>>()?;
        let mark_matters = numbers.iter().any(|(_, evidence)| evidence.has_clues());
        Ok(Judgement::Verdict(Verdict { mark, mark_matters, readings }))
    }
}
