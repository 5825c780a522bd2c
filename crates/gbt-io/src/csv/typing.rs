//! Types a column from its distinct cells and their counts, so that row order cannot matter.

use std::collections::HashMap;

use gbt_table::{Column, ColumnType, Kind, Vocabulary};
use rayon::prelude::*;

use super::Refusal;
use super::decimal::Clues;
use crate::DateOrder;
use crate::cell::{self, Class, Date, Mark, is_missing, number_type};
use crate::dictionary::{Dictionary, MISSING, text_column};
use crate::error::{flag, quote};

/// A column of text, and what it has been found to hold.
pub(super) struct Typed<'a, 't> {
    name: &'a str,
    kind: Option<&'a Kind>,
    texts: Dictionary<'t>,
    /// [`Class::Word`] for a text column.
    class: Class,
    pub clues: Clues,
}

/// How many rows and how many distinct cells have a class.
#[derive(Clone, Copy, Default)]
struct Tally {
    rows: usize,
    distinct: usize,
}

impl<'a, 't> Typed<'a, 't> {
    pub fn new(
        name: &'a str,
        kind: Option<&'a Kind>,
        texts: Dictionary<'t>,
    ) -> Result<Self, Refusal> {
        let mut column = Self { name, kind, texts, class: Class::Word, clues: Clues::default() };
        if matches!(kind, Some(Kind::Category(_))) {
            return Ok(column);
        }
        let levels = 0..column.texts.levels.len();
        let classes: Vec<_> = levels.into_par_iter().map(|l| Class::of(column.level(l))).collect();
        column.class = column.choose_class(&classes);
        if column.class == Class::Word {
            return column.check_units(&classes).map(|()| column);
        }
        let is_stray = |&class: &Class| class != column.class && class != Class::Placeholder;
        if let Some(stray) = classes.iter().position(is_stray) {
            return Err(column.stray(stray));
        }
        if column.class == Class::Number {
            let mut clues = Clues::default();
            column.levels().enumerate().for_each(|(l, cell)| clues.note(cell, || column.row_of(l)));
            column.clues = clues;
        }
        Ok(column)
    }

    fn choose_class(&self, classes: &[Class]) -> Class {
        if self.kind.is_none()
            && classes.contains(&Class::Word)
            && !classes.iter().any(|c| c.is_value())
        {
            return Class::Word;
        }
        let mut tallies = [Tally::default(); Class::Word as usize + 1];
        classes.iter().for_each(|&class| tallies[class as usize].distinct += 1);
        for &code in &self.texts.codes {
            tallies[classes[code as usize] as usize].rows += 1;
        }
        let candidates = match self.kind {
            Some(Kind::Time) => &[Class::Date][..],
            Some(_) => &[Class::Clock, Class::Boolean, Class::Number],
            None => &[Class::Clock, Class::Boolean, Class::Date, Class::Number],
        };
        let tally = |class: Class| tallies[class as usize];
        let best = candidates.iter().copied().max_by_key(|&class| tally(class).rows);
        let (best, placeholders) = (best.unwrap_or(Class::Number), tally(Class::Placeholder));
        let other_rows = self.texts.codes.len() - placeholders.rows - tally(best).rows;
        let other_levels = classes.len() - placeholders.distinct - tally(best).distinct;
        // Many different numbers among one or two words, such as `unknown`, are still numbers.
        let mostly = tally(best).rows >= other_rows || tally(best).distinct >= 10 * other_levels;
        // True, false and a third answer make a fair category.
        let is_typed = other_rows == 0 || (mostly && best != Class::Boolean);
        if is_typed || self.kind.is_some() { best } else { Class::Word }
    }

    fn stray(&self, level: usize) -> Refusal {
        let what = match self.class {
            Class::Boolean => "true or false",
            Class::Date => "a date",
            Class::Clock => "a time of day",
            _ => "a number",
        };
        match self.kind {
            Some(_) => self.refuse(level, format!("is not {what}, as this column must be")),
            None => {
                let problem = format!("is not {what}, unlike others in the column; correct it");
                self.refuse(level, self.or_as_text(&problem))
            }
        }
    }

    /// Refuses numbers that all carry one unit, which as categories would lose their order.
    fn check_units(&self, classes: &[Class]) -> Result<(), Refusal> {
        let words = || (0..classes.len()).filter(|&level| classes[level] == Class::Word);
        let unit_of = |level| cell::unit(self.level(level));
        if let Some(first) = words().next()
            && let Some(unit) = unit_of(first)
            && words().count() >= 5
            && words().all(|level| unit_of(level) == Some(unit))
        {
            let problem = format!("is a number with the unit {}; remove the units", quote(unit));
            return Err(self.refuse(first, self.or_as_text(&problem)));
        }
        Ok(())
    }

    /// Refuses a spreadsheet's row of totals, which would be the largest outlier of every column.
    pub fn check_totals(&self) -> Result<(), Refusal> {
        const LABELS: [&str; 4] = ["total", "totals", "grand total", "sum"];
        if let [earlier @ .., last] = &self.texts.codes[..]
            && self.kind.is_none()
            && LABELS.contains(&self.level(*last as usize).to_lowercase().trim_end_matches(':'))
            && !earlier.is_empty()
            && !earlier.contains(last)
        {
            let problem = self.or_as_text("marks the last row as a row of totals; delete it");
            return Err(self.refuse(*last as usize, problem));
        }
        Ok(())
    }

    pub fn into_column(
        self,
        mark: Mark,
        order: Option<DateOrder>,
    ) -> Result<Column<'static>, Refusal> {
        let (values, column_type) = match self.class {
            Class::Word | Class::Placeholder => return Ok(self.into_categories()),
            Class::Boolean => (self.values(cell::boolean, "")?, ColumnType::Boolean),
            Class::Clock => (self.values(cell::clock, "")?, ColumnType::Float),
            Class::Date => (self.dates(order)?, ColumnType::Time),
            Class::Number => {
                let problem = format!("is not a number under --decimal {}", mark.char());
                let problem = self.or_as_text(&format!("{problem}; correct it"));
                let values = self.values(|cell| mark.parse(cell), &problem)?;
                let any = values.iter().any(|value| !value.is_nan());
                let column_type = if any { number_type(&values) } else { ColumnType::Float };
                (values, column_type)
            }
        };
        let rows: Vec<f64> = self.texts.codes.iter().map(|&code| values[code as usize]).collect();
        Ok(Column::new(rows).with_type(column_type))
    }

    /// The value of each level. One that `parse` cannot read is refused with `problem`.
    fn values(
        &self,
        parse: impl Fn(&str) -> Option<f64>,
        problem: &str,
    ) -> Result<Vec<f64>, Refusal> {
        let value = |(level, cell)| {
            let value = parse(cell).or_else(|| cell::is_placeholder(cell).then_some(f64::NAN));
            value.ok_or_else(|| self.refuse(level, problem.to_owned()))
        };
        self.levels().enumerate().map(value).collect()
    }

    fn dates(&self, given: Option<DateOrder>) -> Result<Vec<f64>, Refusal> {
        let dates = || self.levels().filter_map(Date::parse);
        let short_year = dates().any(|date| date.short_year);
        let proven = || dates().find_map(Date::proves).filter(|_| !short_year);
        let Some(order) = given.or_else(proven) else {
            let problem = "could be more than one date; pass --date-order dmy if the day comes \
                           first, or --date-order mdy if the month does";
            return self.values(|cell| Date::parse(cell)?.certain(), problem);
        };
        let first = if order == DateOrder::DayFirst { "day" } else { "month" };
        let says = if given.is_some() { "--date-order says" } else { "it does in other rows" };
        let problem = format!("is not a date if the {first} comes first, as {says}");
        self.values(|cell| Date::parse(cell)?.value(order), &problem)
    }

    fn into_categories(self) -> Column<'static> {
        let no_vocabulary = Vocabulary::default();
        let vocabulary = match self.kind {
            Some(Kind::Category(vocabulary)) => vocabulary,
            _ => &no_vocabulary,
        };
        // A model from other input can know a level with the padding that cells lose here.
        let padded = vocabulary.levels().iter().filter(|level| level.trim() != *level);
        let padded: HashMap<_, _> = padded.map(|level| (level.trim(), level.as_str())).collect();
        let mut levels = Vec::new();
        let mut keep = |cell: &str| {
            let known = vocabulary.code(cell).map(|_| cell).or_else(|| padded.get(cell).copied());
            let Some(level) = known.or((!is_missing(cell)).then_some(cell)) else { return MISSING };
            levels.push(level.to_owned());
            levels.len() as u32 - 1
        };
        let kept: Vec<u32> = self.texts.levels.iter().map(|cell| keep(cell)).collect();
        let mut codes = self.texts.codes;
        codes.iter_mut().for_each(|code| *code = kept[*code as usize]);
        text_column(levels.into_iter(), codes)
    }

    fn level(&self, level: usize) -> &str {
        &self.texts.levels[level]
    }

    fn levels(&self) -> impl Iterator<Item = &str> {
        self.texts.levels.iter().map(|level| &**level)
    }

    fn row_of(&self, level: usize) -> usize {
        self.texts.codes.iter().position(|&code| code as usize == level).unwrap_or(0)
    }

    fn refuse(&self, level: usize, problem: String) -> Refusal {
        Refusal { row: self.row_of(level), value: self.level(level).to_owned(), problem }
    }

    /// Adds the ways round a problem, if the column's kind is still open.
    fn or_as_text(&self, problem: &str) -> String {
        if self.kind.is_some() {
            return problem.to_owned();
        }
        let [text, ignore] = ["--categorical", "--ignore"].map(|name| flag(name, self.name));
        format!("{problem}, or pass {text} to read the column as text or {ignore} to leave it out")
    }
}
