//! Types a column from the evidence of its cells, so that row order cannot matter.

use std::collections::HashSet;

use gbt_table::Kind;

use super::evidence::{Counts, Evidence, Fact, Spot};
use super::piece::Plan;
use crate::cell::{self, Class, Mark};
use crate::error::{flag, quote};
use crate::{DateOrder, Error, ReadOptions};

/// A column, and the kind that it must have if that is known.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub name: &'a str,
    pub kind: Option<&'a Kind>,
    /// If it has labels of no known kind, the most of them that zeros in front make text.
    most_padded: Option<usize>,
}

/// How a column's cells are read.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    /// [`Class::Word`] for a text column.
    pub class: Class,
    /// Whether it has numbers, and only whole ones.
    pub is_whole: bool,
    /// Whether its numbers are written as `51%`.
    pub is_percent: bool,
    pub order: DateOrder,
    /// Whether it is left out, as an empty column or a row index that has no name.
    pub is_filler: bool,
}

impl<'a> Subject<'a> {
    pub fn new(name: &'a str, options: &'a ReadOptions) -> Self {
        let kind = options.kinds.get(name);
        let labels = options.labels.as_ref().filter(|labels| labels.0 == name && kind.is_none());
        Self { name, kind, most_padded: labels.map(|labels| labels.1) }
    }

    /// Whether its first cells leave open that it has labels such as `01`.
    pub fn may_be_padded<'c>(self, sample: impl Iterator<Item = &'c str>) -> bool {
        self.most_padded.is_some_and(|most| {
            let distinct: HashSet<_> = sample.filter(|cell| !cell::is_placeholder(cell)).collect();
            distinct.len() <= most && distinct.iter().all(|cell| cell::is_digits(cell))
        })
    }

    pub fn is_category(self) -> bool {
        matches!(self.kind, Some(Kind::Category(_)))
    }

    /// What the cells are. Fails if some are something else.
    pub fn class(self, plan: Plan, evidence: &Evidence) -> Result<Class, Error> {
        let counts = match (plan, &evidence.counts) {
            (Plan::Numbers(_), _) => return Ok(Class::Number),
            (Plan::Dates, _) => return Ok(Class::Date),
            (Plan::Text, Some(counts)) if !self.is_category() => counts,
            (Plan::Text, _) => return Ok(Class::Word),
        };
        let class = match self.choose_class(counts) {
            Class::Date if self.kind.is_none() && evidence.shows(Fact::Season) => Class::Word,
            class => class,
        };
        let others = Class::FILLED.into_iter().filter(|&other| other != class).map(Fact::Is);
        if class == Class::Word {
            self.check_units(evidence, counts)?;
        } else if let Some(stray) = evidence.first(others) {
            return Err(self.stray(class, stray));
        } else {
            self.check_symbols(evidence, counts)?;
        }
        let is_padded = class == Class::Number
            && evidence.shows(Fact::ZeroInFront)
            && !evidence.shows(Fact::MoreThanDigits)
            && self.most_padded.is_some_and(|most| counts.distinct(class as usize) <= most);
        Ok(if is_padded { Class::Word } else { class })
    }

    fn choose_class(self, counts: &Counts) -> Class {
        let candidates = match self.kind {
            Some(Kind::Time) => &[Class::Date][..],
            Some(_) => &[Class::Clock, Class::Boolean, Class::Number],
            None => &[Class::Clock, Class::Boolean, Class::Date, Class::Number],
        };
        let best = candidates.iter().copied().max_by_key(|&class| counts.rows[class as usize]);
        let best = best.unwrap_or(Class::Number);
        // However many a spreadsheet's errors are, they are no sign of text.
        let others = Class::FILLED.into_iter().filter(|&it| it != best && it != Class::Fault);
        let others = others.map(|class| class as usize);
        let other_rows: usize = others.clone().map(|class| counts.rows[class]).sum();
        let other_levels: usize = others.map(|class| counts.distinct(class)).sum();
        // Many different numbers among one or two words, such as `unknown`, are still numbers.
        let mostly = counts.rows[best as usize] >= other_rows
            || counts.distinct(best as usize) >= 10 * other_levels;
        // True, false and a third answer make a fair category.
        let is_typed = other_rows == 0 || (mostly && best != Class::Boolean);
        if is_typed || self.kind.is_some() { best } else { Class::Word }
    }

    fn stray(self, class: Class, stray: &Spot) -> Error {
        let what = match class {
            Class::Boolean => "true or false",
            Class::Date => "a date",
            Class::Clock => "a time of day",
            _ => "a number",
        };
        match self.kind {
            Some(_) if class == Class::Date && Class::of(&stray.cell) == Class::Number => {
                let advice = "if it is a spreadsheet's count of days, format the column as dates";
                self.refuse(stray, format!("is not {what}, as this column must be; {advice}"))
            }
            Some(_) => self.refuse(stray, format!("is not {what}, as this column must be")),
            None if Class::of(&stray.cell) == Class::Fault => {
                let problem = format!("is a spreadsheet's error, not {what}; correct or empty it");
                self.refuse(stray, self.or_as_text(&problem))
            }
            None => {
                let problem = format!("is not {what}, unlike others in the column; correct it");
                self.refuse(stray, self.or_as_text(&problem))
            }
        }
    }

    /// Refuses numbers that all carry one unit, which as categories would lose their order.
    fn check_units(self, evidence: &Evidence, counts: &Counts) -> Result<(), Error> {
        if let Some(first) = evidence.first([Fact::Is(Class::Word)])
            && let Some(unit) = cell::unit(&first.cell)
            && counts.distinct(Class::Word as usize) >= 5
            && !counts.has_other_words
        {
            let problem = format!("is a number with the unit {}; remove the units", quote(unit));
            return Err(self.refuse(first, self.or_as_text(&problem)));
        }
        Ok(())
    }

    /// Refuses two currencies, and 5 among percentages, which could be 5% or 500%.
    fn check_symbols(self, evidence: &Evidence, counts: &Counts) -> Result<(), Error> {
        let facts = [Fact::Percent, Fact::Money, Fact::NoSymbol];
        let (first, other) = match evidence.first(facts) {
            Some(first) if evidence.shows(Fact::Percent) => {
                let is_other =
                    |&fact: &Fact| evidence.first([fact]).is_some_and(|it| it.cell != first.cell);
                (Some(first), evidence.first(facts.into_iter().filter(is_other)))
            }
            _ => (evidence.first([Fact::Money]), counts.other_money.as_ref()),
        };
        let Some((first, other)) = first.zip(other) else { return Ok(()) };
        let problem = format!("is in another unit than {}; convert it", quote(&first.cell));
        Err(self.refuse(other, self.or_as_text(&problem)))
    }

    /// Fails on a cell that cannot be read under `mark`, or under any one order of dates.
    pub fn reading(
        self,
        class: Class,
        evidence: &Evidence,
        mark: Mark,
        given: Option<DateOrder>,
    ) -> Result<Reading, Error> {
        let is_number = class == Class::Number;
        if let Some(spot) = evidence.first([Fact::NoNumberUnder(mark)]).filter(|_| is_number) {
            let problem = format!("is not a number under --decimal {}; correct it", mark.char());
            return Err(self.refuse(spot, self.or_as_text(&problem)));
        }
        let order = if class == Class::Date { self.date_order(evidence, given)? } else { None };
        Ok(Reading {
            class,
            is_whole: is_number && evidence.is_filled && !evidence.shows(Fact::FractionUnder(mark)),
            is_percent: is_number && evidence.shows(Fact::Percent),
            order: order.unwrap_or(DateOrder::DayFirst),
            is_filler: false,
        })
    }

    /// `None` if no date depends on it.
    fn date_order(
        self,
        evidence: &Evidence,
        given: Option<DateOrder>,
    ) -> Result<Option<DateOrder>, Error> {
        let proof =
            evidence.first([DateOrder::DayFirst, DateOrder::MonthFirst].map(Fact::NoDateUnder));
        let proof = proof.filter(|_| !evidence.shows(Fact::ShortYear));
        let Some(order) = given.or_else(|| cell::Date::parse(&proof?.cell)?.proves()) else {
            let problem = "could be more than one date; pass --date-order dmy if the day comes \
                           first, or --date-order mdy if the month does";
            let uncertain = evidence.first([Fact::Uncertain]);
            return uncertain.map_or(Ok(None), |spot| Err(self.refuse(spot, problem.into())));
        };
        let Some(spot) = evidence.first([Fact::NoDateUnder(order)]) else { return Ok(Some(order)) };
        let first = if order == DateOrder::DayFirst { "day" } else { "month" };
        let says = if given.is_some() { "--date-order says" } else { "it does in other rows" };
        Err(self.refuse(spot, format!("is not a date if the {first} comes first, as {says}")))
    }

    pub fn refuse(self, spot: &Spot, problem: String) -> Error {
        let (place, value) = (spot.place.clone(), spot.cell.clone());
        Error::Cell { place, column: self.name.into(), value, problem }
    }

    /// Adds the ways round a problem, if the column's kind is still open.
    fn or_as_text(self, problem: &str) -> String {
        if self.kind.is_some() {
            return problem.to_owned();
        }
        let [text, ignore] = ["--categorical", "--ignore"].map(|name| flag(name, self.name));
        format!("{problem}, or pass {text} to read the column as text or {ignore} to leave it out")
    }
}
