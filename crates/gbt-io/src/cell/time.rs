//! Dates and times of day, in their usual spellings.

use chrono::{Month, NaiveDate, NaiveTime, Weekday};

use crate::DateOrder;

/// Rounds the same way for text and for every Arrow unit, so that equal times are equal numbers.
pub(crate) fn seconds(whole: i64, nanoseconds: u32) -> f64 {
    whole as f64 + f64::from(nanoseconds) / 1e9
}

/// A date, perhaps with a time, in seconds since 1970-01-01 UTC.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Date {
    /// Its value if days come before months. At least one of the two values exists.
    day_first: Option<f64>,
    month_first: Option<f64>,
    /// Three short numbers, as in 24/01/15, could also start with the year.
    pub short_year: bool,
}

impl Date {
    /// A month or a quarter is its first day.
    pub fn parse(cell: &str) -> Option<Self> {
        Self::of_day(cell).or_else(|| {
            let (year, month) = Cursor(cell.as_bytes()).period()?;
            let value = Some(seconds(midnight(year, month, 1)?, 0));
            Some(Self { day_first: value, month_first: value, short_year: false })
        })
    }

    fn of_day(cell: &str) -> Option<Self> {
        let mut text = Cursor(cell.as_bytes());
        text.skip_weekday();
        let first = text.date_part()?;
        // SAS and Stata write 31JAN2024.
        let is_packed = text.0.first().is_some_and(u8::is_ascii_alphabetic);
        let separator = |text: &mut Cursor<'_>| match is_packed {
            true => Some(b' '),
            false => text.date_separator(),
        };
        let (first_separator, second) = (separator(&mut text)?, text.date_part()?);
        let (second_separator, separator) = (separator(&mut text)?, first_separator);
        let (third, third_digits) = text.digits(4)?;
        let (time, nanoseconds) = text.time_after_date()?;
        let at = |year, month, day| Some(seconds(midnight(year, month, day)? + time, nanoseconds));
        let certain = |value| Self { day_first: value, month_first: value, short_year: false };
        let last_year = match third_digits {
            4 => Some(third),
            2 if !is_packed => Some(in_century(third)),
            _ => None,
        };
        let alike = separator == second_separator && separator != b' ';
        let date = match (first, second) {
            (Part::Year(year), Part::Short(month)) if alike => certain(at(year, month, third)),
            (Part::Year(year), Part::Month(month)) if !is_packed => certain(at(year, month, third)),
            (Part::Short(day), Part::Month(month)) | (Part::Month(month), Part::Short(day)) => {
                certain(at(last_year?, month, day))
            }
            // 1.2.10 is a version, where 01.02.10 is a date.
            (Part::Short(a), Part::Short(b))
                if alike && (separator == b'/' || third_digits == 4 || cell.len() >= 8) =>
            {
                let (day_first, month_first) = (at(last_year?, b, a), at(last_year?, a, b));
                Self { day_first, month_first, short_year: third_digits == 2 }
            }
            _ => return None,
        };
        date.day_first.or(date.month_first).map(|_| date)
    }

    pub fn value(self, order: DateOrder) -> Option<f64> {
        match order {
            DateOrder::DayFirst => self.day_first,
            DateOrder::MonthFirst => self.month_first,
        }
    }

    /// The value, if the order makes no difference.
    pub fn certain(self) -> Option<f64> {
        self.day_first.filter(|_| self.day_first == self.month_first && !self.short_year)
    }

    /// The one order in which this is a date, if there is only one.
    pub fn proves(self) -> Option<DateOrder> {
        match (self.day_first, self.month_first) {
            (Some(_), None) => Some(DateOrder::DayFirst),
            (None, Some(_)) => Some(DateOrder::MonthFirst),
            _ => None,
        }
    }
}

fn midnight(year: u32, month: u32, day: u32) -> Option<i64> {
    let date = NaiveDate::from_ymd_opt(year as i32, month, day)?;
    Some(date.and_time(NaiveTime::MIN).and_utc().timestamp())
}

/// The POSIX rule for a year of two digits.
fn in_century(year: u32) -> u32 {
    year + if year < 69 { 2000 } else { 1900 }
}

/// Whether it starts as `31.01.2024` does.
#[inline]
pub(crate) fn is_dotted(cell: &str) -> bool {
    matches!(cell.as_bytes(), [_, b'.', ..] | [_, _, b'.', ..])
}

/// Whether it is two years such as `2012-13`, which shows that `2011-12` beside it is no month.
pub(crate) fn is_season(cell: &str) -> bool {
    let mut text = Cursor(cell.as_bytes());
    let (Some((first, 4)), Some(_), Some((second, 2))) =
        (text.digits(4), text.date_separator(), text.digits(2))
    else {
        return false;
    };
    text.0.is_empty() && (first + 1) % 100 == second
}

/// A time of day, in seconds since midnight.
pub(crate) fn clock(cell: &str) -> Option<f64> {
    let mut text = Cursor(cell.as_bytes());
    let (whole, nanoseconds) = text.clock()?;
    text.0.is_empty().then(|| seconds(whole, nanoseconds))
}

#[derive(Clone, Copy)]
enum Part {
    Year(u32),
    Short(u32),
    Month(u32),
}

/// The text that is still to be read.
struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn take_while(&mut self, wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
        let (taken, rest) = self.0.split_at(self.0.iter().take_while(|b| wanted(b)).count());
        self.0 = rest;
        taken
    }

    /// Takes `word`, in any letter case, if it is next.
    fn eat(&mut self, word: &str) -> bool {
        let split = self.0.split_at_checked(word.len());
        let found = split.filter(|(next, _)| next.eq_ignore_ascii_case(word.as_bytes()));
        found.inspect(|(_, rest)| self.0 = rest).is_some()
    }

    /// A number of at most `most` digits, and how many it has.
    fn digits(&mut self, most: usize) -> Option<(u32, usize)> {
        let digits = self.take_while(u8::is_ascii_digit);
        let value = || digits.iter().fold(0, |value, digit| value * 10 + u32::from(digit - b'0'));
        (1..=most).contains(&digits.len()).then(|| (value(), digits.len()))
    }

    fn minutes_or_seconds(&mut self) -> Option<u32> {
        self.digits(2).filter(|&(value, digits)| digits == 2 && value <= 60).map(|found| found.0)
    }

    fn date_part(&mut self) -> Option<Part> {
        let letters = self.take_while(u8::is_ascii_alphabetic);
        if !letters.is_empty() {
            let letters = if letters.eq_ignore_ascii_case(b"sept") { b"sep" } else { letters };
            let month: Month = str::from_utf8(letters).ok()?.parse().ok()?;
            return Some(Part::Month(month.number_from_month()));
        }
        match self.digits(4)? {
            (year, 4) => Some(Part::Year(year)),
            (short, 1 | 2) => Some(Part::Short(short)),
            _ => None,
        }
    }

    fn skip_weekday(&mut self) {
        let mut rest = Self(self.0);
        let letters = rest.take_while(u8::is_ascii_alphabetic);
        if !letters.is_empty()
            && str::from_utf8(letters).is_ok_and(|name| name.parse::<Weekday>().is_ok())
            && rest.date_separator().is_some()
        {
            *self = rest;
        }
    }

    /// The year and the first month of `2023-07`, `7/2023`, `Jul-23`, `July 2023`, `2023Q3` or
    /// `Q3 2023`, which must be all that is left.
    fn period(mut self) -> Option<(u32, u32)> {
        let part = |text: &mut Self| match text.eat("Q") {
            true => text.digits(1)?.0.checked_sub(1).map(|before| Part::Month(3 * before + 1)),
            false => text.date_part(),
        };
        let first = part(&mut self)?;
        let separator = if self.0.starts_with(b"Q") { b' ' } else { self.date_separator()? };
        let is_padded = self.0.len() == 2;
        let (year, month) = match (first, separator, part(&mut self)?) {
            (Part::Year(year), b'-' | b'/', Part::Short(month)) if is_padded => (year, month),
            (Part::Short(month), b'-' | b'/', Part::Year(year))
            | (Part::Year(year), _, Part::Month(month))
            | (Part::Month(month), _, Part::Year(year)) => (year, month),
            // With a space, 23 is more often the day.
            (Part::Month(month), b'-', Part::Short(year)) if is_padded => (in_century(year), month),
            _ => return None,
        };
        // Further off, it is more likely the number of a part.
        (self.0.is_empty() && (1800..2200).contains(&year)).then_some((year, month))
    }

    fn date_separator(&mut self) -> Option<u8> {
        match self.take_while(|byte| matches!(byte, b'-' | b'/' | b'.' | b',' | b' ')) {
            &[separator] | &[separator, b' '] => Some(separator),
            _ => None,
        }
    }

    /// Seconds and nanoseconds after midnight UTC. They must be all that is left.
    fn time_after_date(&mut self) -> Option<(i64, u32)> {
        if self.0.is_empty() {
            return Some((0, 0));
        }
        if !self.eat("T") {
            self.take_while(|byte| matches!(byte, b',' | b' '));
        }
        let (whole, nanoseconds) = self.clock()?;
        let offset = self.zone_offset()?;
        self.0.is_empty().then_some((whole - offset, nanoseconds))
    }

    fn clock(&mut self) -> Option<(i64, u32)> {
        let (mut hour, _) = self.digits(2)?;
        let minute = self.eat(":").then(|| self.minutes_or_seconds())??;
        let (mut second, mut nanoseconds) = (0, 0);
        if self.eat(":") {
            second = self.minutes_or_seconds()?;
            if self.eat(".") || self.eat(",") {
                let (fraction, digits) = self.digits(9)?;
                nanoseconds = fraction * 10u32.pow(9 - digits as u32);
            }
        }
        let _ = self.eat(" ") || self.eat("\u{202f}");
        let afternoon = self.eat("PM");
        if afternoon || self.eat("AM") {
            hour = (hour <= 12).then_some(hour % 12 + if afternoon { 12 } else { 0 })?;
        }
        (hour < 24).then_some((i64::from(hour * 3600 + minute * 60 + second), nanoseconds))
    }

    /// Seconds ahead of UTC: none if no zone is given.
    fn zone_offset(&mut self) -> Option<i64> {
        self.eat(" ");
        if self.0.is_empty() || self.eat("Z") || self.eat("UTC") || self.eat("GMT") {
            return Some(0);
        }
        let sign = if self.eat("-") { -1 } else { self.eat("+").then_some(1)? };
        let (hours, minutes) = match self.digits(4)? {
            (both, 4) => (both / 100, both % 100),
            (hours, 2) if self.eat(":") => (hours, self.minutes_or_seconds()?),
            (hours, 2) => (hours, 0),
            _ => return None,
        };
        (hours < 24 && minutes < 60).then_some(sign * i64::from(hours * 3600 + minutes * 60))
    }
}
