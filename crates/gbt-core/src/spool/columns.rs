//! Columns that grow a batch at a time, in one buffer.

use std::collections::HashMap;
use std::sync::Arc;

use gbt_kernel::paging::Paging;
use gbt_kernel::{Buffer, BufferWriter, jump, pace};
use gbt_table::{Column, ColumnType, Values};

use crate::Error;

const CHUNK_ROWS: usize = 1 << 16;
/// What a text takes in a dictionary, beside its bytes.
const LEVEL_BYTES: usize = 80;

/// Some rows of every column, one column after another.
struct Chunk {
    first_row: usize,
    rows: usize,
    /// Its first word in the buffer.
    offset: usize,
    /// The words that a row takes before each column, and in all. A column that `f32` holds exactly
    /// takes one, and any other two.
    words: Arc<[u32]>,
}

/// What is known of one column so far.
struct Known {
    name: String,
    /// The type of its values or, while all are missing, of its first batch.
    column_type: Option<ColumnType>,
    has_values: bool,
    is_wide: bool,
    codes: HashMap<String, u32>,
}

pub(super) struct ColumnSpool {
    words: BufferWriter<f32>,
    chunks: Vec<Chunk>,
    columns: Vec<Known>,
    /// The bytes that dictionaries may still take.
    level_room: usize,
}

impl ColumnSpool {
    /// The `names` are for errors. It keeps up to `bytes` in memory.
    pub fn new(names: impl IntoIterator<Item = String>, paging: &Paging, bytes: usize) -> Self {
        let known = |name| Known {
            name,
            column_type: None,
            has_values: false,
            is_wide: false,
            codes: HashMap::new(),
        };
        let level_room =
            if paging.is_strict { paging.share + paging.resident / 3 } else { usize::MAX };
        let (words, columns) =
            (BufferWriter::new(paging, bytes), names.into_iter().map(known).collect());
        Self { words, chunks: Vec::new(), columns, level_room }
    }

    /// Appends these `rows` of each column.
    pub fn push(
        &mut self,
        columns: &[&Column<'_>],
        rows: std::ops::Range<usize>,
    ) -> Result<(), Error> {
        let each = self.columns.iter_mut().zip(columns);
        let codes = each.map(|(known, column)| known.add_levels(column, &mut self.level_room));
        let codes = codes.collect::<Result<Vec<_>, _>>()?;
        let (mut values, mut singles) = (Vec::new(), Vec::new());
        for start in rows.clone().step_by(CHUNK_ROWS) {
            let (count, offset) = (CHUNK_ROWS.min(rows.end - start), self.words.count());
            let mut words = vec![0];
            // An even number of rows keeps every column aligned for `f64`.
            values.resize(count.next_multiple_of(2), f64::NAN);
            for ((known, column), codes) in self.columns.iter_mut().zip(columns).zip(&codes) {
                pace();
                values[count..].fill(f64::NAN);
                column.values().read(start, &mut values[..count]);
                if let Some(codes) = codes {
                    let code =
                        |value: f64| <[f64]>::get(codes, value as usize).filter(|_| value >= 0.0);
                    values.iter_mut().for_each(|it| *it = code(*it).copied().unwrap_or(f64::NAN));
                }
                if values.iter().any(|value| !value.is_nan()) {
                    known.add_type(column.column_type())?;
                }
                if !known.is_wide {
                    singles.clear();
                    singles.extend(values.iter().map(|&value| value as f32));
                    let differs = |(&value, &single): (&f64, &f32)| {
                        value != f64::from(single) && !value.is_nan()
                    };
                    known.is_wide =
                        values.iter().zip(&singles).fold(false, |any, pair| any | differs(pair));
                }
                self.words.push(if known.is_wide {
                    bytemuck::cast_slice(&values)
                } else {
                    &singles
                })?;
                words.push(words[words.len() - 1] + 1 + u32::from(known.is_wide));
            }
            let last = self.chunks.last();
            let words = last
                .filter(|it| *it.words == words)
                .map_or_else(|| words.into(), |it| it.words.clone());
            let first_row = last.map_or(0, |last| last.first_row + last.rows);
            self.chunks.push(Chunk { first_row, rows: count, offset, words });
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Vec<Column<'static>>, Error> {
        let store = Arc::new(Store { words: self.words.finish()?, chunks: self.chunks });
        let column = |(position, known): (usize, Known)| {
            let column_type = match known.column_type {
                Some(ColumnType::Text(_)) => {
                    let mut levels = vec![String::new(); known.codes.len()];
                    known.codes.into_iter().for_each(|(text, code)| levels[code as usize] = text);
                    ColumnType::Text(levels.into())
                }
                other => other.unwrap_or(ColumnType::Float),
            };
            Column::new(Spooled { store: store.clone(), position }).with_type(column_type)
        };
        Ok(self.columns.into_iter().enumerate().map(column).collect())
    }
}

impl Known {
    /// For a batch of texts, each of its levels' codes among all batches'.
    fn add_levels(
        &mut self,
        column: &Column<'_>,
        room: &mut usize,
    ) -> Result<Option<Vec<f64>>, Error> {
        self.column_type.get_or_insert_with(|| column.column_type().clone());
        let ColumnType::Text(levels) = column.column_type() else { return Ok(None) };
        let code = |level: &String| {
            if let Some(&code) = self.codes.get(level) {
                return Ok(f64::from(code));
            }
            let code = self.codes.len() as u32;
            *room = room.checked_sub(level.len() + LEVEL_BYTES).ok_or_else(|| {
                gbt_kernel::Error::Memory(format!(
                    "{} has over {code} different texts, and the memory limit has room for no more; \
                     leave it out if it is an id, or raise `memory_limit`",
                    self.name
                ))
            })?;
            self.codes.insert(level.clone(), code);
            Ok(f64::from(code))
        };
        levels.iter().map(code).collect::<Result<_, _>>().map(Some)
    }

    fn add_type(&mut self, found: &ColumnType) -> Result<(), Error> {
        let noun = |column_type: &ColumnType| match column_type {
            ColumnType::Text(_) => "texts",
            ColumnType::Time => "times",
            _ => "numbers",
        };
        let known =
            self.column_type.take().filter(|_| self.has_values).unwrap_or_else(|| found.clone());
        if noun(&known) != noun(found) {
            let (name, known, found) = (&self.name, noun(&known), noun(found));
            return Err(Error::Data(format!(
                "{name} has {known} in one batch, but {found} in a later one"
            )));
        }
        let is_mixed = noun(found) == "numbers" && known != *found;
        (self.column_type, self.has_values) =
            (Some(if is_mixed { ColumnType::Float } else { known }), true);
        Ok(())
    }
}

struct Store {
    words: Buffer<f32>,
    chunks: Vec<Chunk>,
}

struct Spooled {
    store: Arc<Store>,
    position: usize,
}

impl Spooled {
    fn chunk(&self, row: usize) -> &Chunk {
        let chunks = &self.store.chunks;
        &chunks[chunks.partition_point(|chunk| chunk.first_row <= row) - 1]
    }

    /// Fills `out` with the rows from `start` on, all of which are in `chunk`.
    #[inline]
    fn read_in(&self, chunk: &Chunk, start: usize, out: &mut [f64]) {
        let [before, through] = [0, 1].map(|at| chunk.words[self.position + at] as usize);
        let (rows, start) = (chunk.rows.next_multiple_of(2), start - chunk.first_row);
        let words = &self.store.words[chunk.offset..][before * rows..through * rows];
        if through - before == 2 {
            out.copy_from_slice(&bytemuck::cast_slice(words)[start..][..out.len()]);
        } else {
            out.iter_mut().zip(&words[start..]).for_each(|(to, &from)| *to = from.into());
        }
    }
}

impl Values for Spooled {
    fn column_type(&self) -> ColumnType {
        ColumnType::Float
    }

    fn len(&self) -> usize {
        self.store.chunks.last().map_or(0, |last| last.first_row + last.rows)
    }

    fn get(&self, row: usize) -> f64 {
        let (chunk, mut value) = (self.chunk(row), [0.0]);
        if row == chunk.first_row {
            jump();
        }
        self.read_in(chunk, row, &mut value);
        value[0]
    }

    fn read(&self, mut start: usize, mut out: &mut [f64]) {
        while !out.is_empty() {
            let chunk = self.chunk(start);
            if start == chunk.first_row {
                jump()
            } else {
                pace()
            }
            let (now, later) =
                out.split_at_mut(out.len().min(chunk.first_row + chunk.rows - start));
            self.read_in(chunk, start, now);
            (start, out) = (start + now.len(), later);
        }
    }

    fn gather(&self, rows: &[usize], out: &mut [f64]) {
        let mut last: Option<&Chunk> = None;
        for (value, &row) in out.iter_mut().zip(rows) {
            last = last.filter(|it| (it.first_row..it.first_row + it.rows).contains(&row));
            let chunk = last.get_or_insert_with(|| {
                jump();
                self.chunk(row)
            });
            self.read_in(chunk, row, std::slice::from_mut(value));
        }
    }
}
