//! Makes a column of a window's cells, once it is known how they read.

use std::collections::HashMap;

use gbt_table::{Column, ColumnType, Kind, Vocabulary};
use rayon::prelude::*;

use super::evidence::Spot;
use super::piece::Joined;
use super::survey::Verdict;
use super::typing::{Reading, Subject};
use crate::cell::{self, Class, Date, is_missing};
use crate::dictionary::{Dictionary, MISSING, text_column};
use crate::error::quote;
use crate::{Cells, Error, Origin, source};

pub(super) fn column(
    subject: Subject<'_>,
    cells: Joined<'_>,
    reading: &Reading,
    verdict: &Verdict,
    origin: &Origin,
) -> Result<Column<'static>, Error> {
    // The survey found that every cell fits, so one that does not has come since.
    let changed = || source::changed(origin.files().next().map_or("".as_ref(), |file| file.0));
    let column_type = match reading.class {
        Class::Date => ColumnType::Time,
        Class::Boolean => ColumnType::Boolean,
        _ if reading.is_whole => ColumnType::Integer,
        _ => ColumnType::Float,
    };
    let texts = match cells {
        Joined::Unfit => return Err(changed()),
        Joined::Plain { column, .. } => return Ok(column.with_type(column_type)),
        Joined::Text(texts) if reading.class == Class::Word => {
            return categories(subject, texts, origin);
        }
        Joined::Text(texts) => texts,
    };
    let value = |level: usize| {
        let cell = &*texts.levels[level];
        let value = match reading.class {
            Class::Boolean => cell::boolean(cell),
            Class::Clock => cell::clock(cell),
            Class::Date => Date::parse(cell).and_then(|date| date.value(reading.order)),
            _ => verdict.mark.parse(cell),
        };
        value.or_else(|| cell::is_placeholder(cell).then_some(f64::NAN))
    };
    let values = (0..texts.levels.len()).into_par_iter().with_min_len(1024).map(value);
    let values: Vec<f64> = values.collect::<Option<_>>().ok_or_else(changed)?;
    let rows: Vec<f64> = texts.codes.iter().map(|&code| values[code as usize]).collect();
    Ok(Column::new(rows).with_type(column_type))
}

pub(super) fn copy(cells: Joined<'_>) -> Option<Cells> {
    let Joined::Text(texts) = cells else { return None };
    Some(Cells::texts(texts.codes.iter().map(|&code| &*texts.levels[code as usize])))
}

fn categories(
    subject: Subject<'_>,
    mut texts: Dictionary<'_>,
    origin: &Origin,
) -> Result<Column<'static>, Error> {
    let no_vocabulary = Vocabulary::default();
    let vocabulary = match subject.kind {
        Some(Kind::Category(vocabulary)) => vocabulary,
        _ => &no_vocabulary,
    };
    let is_level = |cell: &str| !is_missing(cell) || vocabulary.code(cell).is_some();
    // A model from other input can know levels with the padding that cells lose here.
    let mut padded = HashMap::<&str, Vec<&str>>::new();
    for level in vocabulary.levels().iter().filter(|level| level.trim() != *level) {
        let bare = || Vec::from_iter(vocabulary.code(level.trim()).map(|_| level.trim()));
        padded.entry(level.trim()).or_insert_with(bare).push(level);
    }
    if padded.is_empty() && texts.levels.iter().all(|cell| is_level(cell)) {
        return Ok(texts.into_column());
    }
    let (mut levels, mut kept) = (Vec::new(), Vec::new());
    for (at, cell) in texts.levels.iter().enumerate() {
        let level = match padded.get(&**cell).map(Vec::as_slice) {
            Some([one, other, ..]) => {
                let spot =
                    Spot { place: origin.locate(texts.first_row(at)), cell: cell.to_string() };
                let problem = format!(
                    "could be the model's {} or its {}, since CSV cells lose their padding; give \
                     the data as Parquet",
                    quote(one),
                    quote(other)
                );
                return Err(subject.refuse(&spot, problem));
            }
            Some(&[only]) => Some(only),
            _ => Some(&**cell).filter(|cell| is_level(cell)),
        };
        kept.push(if level.is_some() { levels.len() as u32 } else { MISSING });
        levels.extend(level);
    }
    if levels.len() < kept.len() {
        texts.codes.iter_mut().for_each(|code| *code = kept[*code as usize]);
    }
    Ok(text_column(levels.into_iter().map(String::from), texts.codes))
}
