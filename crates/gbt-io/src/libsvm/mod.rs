//! LIBSVM text: on each line a label, then `index:value` entries.

mod chunk;

use std::sync::Arc;

use gbt_table::{Column, ColumnType, SparseRows, Table};
use rayon::prelude::*;

use self::chunk::{Chunk, number, words};
use crate::cell::is_whole;
use crate::origin::RowLines;
use crate::source::{Source, has_extension};
use crate::stream::{self, Step, Widening};
use crate::text::Text;
use crate::window::{Part, Window};
use crate::{Error, Format, Frame, Origin, ReadOptions, chunked, lines};

/// The memory that an entry and a row take on their way into a batch.
const ENTRY_BYTES: usize = 16;
const ROW_BYTES: usize = 96;

/// Whether the file's name or its first lines say that it is LIBSVM.
pub(crate) fn recognise(text: &Text, given: Option<Format>) -> bool {
    if let Some(format) = given {
        return format == Format::Libsvm;
    }
    let is_entry = |word: &str| {
        let (index, _) = word.split_once(':').unwrap_or_default();
        index == "qid" || index.parse::<u64>().is_ok()
    };
    // A header has neither a label nor an entry first, so CSV fails on its first line.
    let is_row = |line: &&str| words(line).take(1).all(|w| is_entry(w) || number(w).is_some());
    let mut rows = lines::split(text.lines()).take(1000).take_while(is_row);
    has_extension(text.path(), &["svm", "libsvm", "svmlight"])
        || rows.any(|line| words(line).take(2).any(is_entry))
}

pub(crate) struct Reader {
    window: Window<()>,
    options: ReadOptions,
    widening: Widening,
    growth: f64,
    /// What the rows so far show. It only grows, so it may outlast a rewind.
    shape: Shape,
    /// The place of the first row with a label.
    labelled: Option<String>,
    /// The first row without one.
    bare: Option<Origin>,
    has_rows: bool,
}

#[derive(Clone, Copy, Default)]
struct Shape {
    has_fractions: bool,
    has_queries: bool,
}

/// The chunks of a window, and how much they cover of each part.
type Parsed<'a> = (Vec<Chunk<'a>>, Origin, Vec<Covered>);

/// A number of bytes and of lines.
type Covered = (usize, usize);

impl Reader {
    pub fn new(
        sources: &[Arc<Source>],
        first: &Text,
        options: &ReadOptions,
        budget: usize,
        widening: Widening,
    ) -> Self {
        let sample = first.lines();
        let memory =
            sample.matches(':').count() * ENTRY_BYTES + lines::split(sample).count() * ROW_BYTES;
        let growth = memory as f64 / sample.len().max(1) as f64;
        Self {
            window: Window::new(sources, true, budget, growth),
            options: options.clone(),
            widening,
            growth,
            shape: Shape::default(),
            labelled: None,
            bare: None,
            has_rows: false,
        }
    }
}

impl stream::Reader for Reader {
    fn step(&mut self) -> Result<Step, Error> {
        if !self.window.fill(&self.options, |_| Ok(()))? {
            return Ok(Step::End);
        }
        let ((chunks, origin, parsed), before) = (parse(&self.window)?, self.shape);
        let labels = || chunks.iter().flat_map(|chunk| &chunk.labels);
        // Every row must have a label unless none does.
        if let (None, Some(row)) = (&self.labelled, labels().position(Option::is_some)) {
            self.labelled = Some(origin.locate(row));
        }
        if let (None, Some(row)) = (&self.bare, labels().position(Option::is_none)) {
            self.bare = Some(origin.only(row));
        }
        if let (Some(labelled), Some(bare)) = (&self.labelled, &self.bare) {
            return Err(bare.error(0, format!("the row has no label, but {labelled} has one")));
        }
        self.shape.has_fractions |= !labels().flatten().all(|&label| is_whole(label));
        self.shape.has_queries |= chunks.iter().flat_map(|c| &c.queries).any(Option::is_some);
        let is_revised = before.has_queries != self.shape.has_queries
            || (before.has_fractions != self.shape.has_fractions
                && self.widening == Widening::Restarts);
        let entries: usize = chunks.iter().map(|chunk| chunk.columns.len()).sum();
        let (rows, has_labels) = (origin.rows(), self.labelled.is_some());
        let step = match is_revised && self.has_rows {
            true => Step::Unsettled,
            false => Step::Batch(frame(chunks, origin, has_labels, self.shape)?),
        };
        self.has_rows |= rows > 0;
        self.window.advance(parsed, entries * ENTRY_BYTES + rows * ROW_BYTES);
        Ok(step)
    }

    fn settle(&mut self) -> Result<(), Error> {
        while !matches!(self.step()?, Step::End) {}
        Ok(())
    }

    fn rewind(&mut self) {
        self.window.rewind();
        self.has_rows = false;
    }

    fn table_bytes(&mut self) -> Result<Option<u64>, Error> {
        Ok(self.window.total_bytes().map(|text| (text as f64 * self.growth) as u64))
    }
}

fn parse(window: &Window<()>) -> Result<Parsed<'_>, Error> {
    fn parse_part(part: &Part<()>) -> Result<(Vec<Chunk<'_>>, RowLines, Covered), Error> {
        let (text, ranges) = (&part.text, part.chunks(1 << 12));
        let bytes = ranges.last().map_or(0, |last| last.end);
        let parsed = ranges.into_par_iter().map(|range| Chunk::parse(&text.lines()[range]));
        let (mut chunks, mut rows, mut first_line) = (Vec::new(), RowLines::default(), text.line);
        for chunk in parsed.collect::<Vec<_>>() {
            let chunk = chunk
                .map_err(|(line, problem)| Error::line(text.path(), first_line + line, problem))?;
            rows.append(&chunk.rows, first_line);
            first_line += chunk.lines;
            chunks.push(chunk);
        }
        Ok((chunks, rows, (bytes, first_line - text.line)))
    }
    let (mut chunks, mut origin, mut parsed) = (Vec::new(), Origin::new("line"), Vec::new());
    for (part, (more, rows, covered)) in window.parts.iter().zip(window.parse(parse_part)?) {
        chunks.extend(more);
        origin.push(part.text.path(), rows);
        parsed.push(covered);
    }
    Ok((chunks, origin, parsed))
}

fn frame(
    chunks: Vec<Chunk<'_>>,
    origin: Origin,
    has_labels: bool,
    shape: Shape,
) -> Result<Frame, Error> {
    let labels = has_labels.then(|| {
        let labels = chunks.iter().flat_map(|chunk| chunk.labels.iter().flatten().copied());
        let column_type = if shape.has_fractions { ColumnType::Float } else { ColumnType::Integer };
        Column::new(labels.collect::<Vec<_>>()).with_type(column_type)
    });
    let queries = chunks.iter().flat_map(|chunk| chunk.queries.iter().copied());
    let queries = shape.has_queries.then(|| Column::from_texts(queries));
    let width = chunks.iter().map(|chunk| chunk.width).max().unwrap_or(0);
    let mut columns = Vec::with_capacity(chunks.iter().map(|chunk| chunk.columns.len()).sum());
    let (mut offsets, mut values) = (vec![0], Vec::new());
    for chunk in chunks {
        offsets.extend(chunk.ends.iter().map(|end| columns.len() + end));
        columns.extend(chunk.columns);
        values.push(Column::new(chunk.values));
    }
    let values = chunked::concat(values, ColumnType::Float);
    let table = Table::from_sparse(SparseRows::new(width, offsets, columns, values)?.open_ended())?;
    let (header, copies) = Default::default();
    Ok(Frame { table, labels, queries, header, copies, percentages: Vec::new(), origin })
}
