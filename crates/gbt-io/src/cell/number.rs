//! Numbers with either decimal mark, and with thousands separators.

use super::amount::{Amount, is_sign};

/// A decimal mark. The other one can then separate thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    Point,
    Comma,
}

impl Mark {
    pub fn char(self) -> char {
        match self {
            Self::Point => '.',
            Self::Comma => ',',
        }
    }

    pub fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }

    /// A number as programs write it, with no thousands separators.
    #[inline]
    pub fn parse_plain(self, cell: &str) -> Option<f64> {
        if self == Self::Point {
            return fast_float2::parse(cell).ok();
        }
        let mut buffer = [0; 64];
        let swapped = buffer.get_mut(..cell.len())?;
        for (to, from) in swapped.iter_mut().zip(cell.bytes()) {
            *to = match from {
                b',' => b'.',
                b'.' => b',',
                other => other,
            };
        }
        fast_float2::parse(swapped).ok()
    }

    /// A number as people write it.
    pub fn parse(self, cell: &str) -> Option<f64> {
        let bare =
            |cell: &str| self.parse_plain(cell).or_else(|| self.parse_plain(&self.simplify(cell)?));
        bare(cell).or_else(|| {
            let Amount { symbol, is_negative, digits } = Amount::of(cell)?;
            let value = if is_negative { -bare(digits)? } else { bare(digits)? };
            Some(if symbol == Some("%") { shifted(value, -2) } else { value })
        })
    }

    /// Drops thousands separators that are in the right places, and makes a minus sign ASCII.
    fn simplify(self, cell: &str) -> Option<String> {
        let (sign, digits) = match cell.strip_prefix(['-', '−']) {
            Some(digits) => ("-", digits),
            None => ("", cell.strip_prefix('+').unwrap_or(cell)),
        };
        if !digits.starts_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let (whole, fraction) = digits.split_at(digits.find(self.char()).unwrap_or(digits.len()));
        let separators = [self.other().char(), ' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];
        let Some(separator) = whole.chars().find(|c| separators.contains(c)) else {
            return (sign == "-").then(|| format!("-{digits}"));
        };
        let groups: Vec<_> = whole.split(separator).collect();
        let [first, middle @ .., last] = &groups[..] else { return None };
        // India groups the digits above a thousand in twos.
        let in_twos = separator == ',' && middle.iter().all(|group| group.len() == 2);
        let regular = first.len() <= 3
            && !first.starts_with('0')
            && (in_twos || middle.iter().all(|group| group.len() == 3))
            && last.len() == 3
            && groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()));
        regular.then(|| format!("{sign}{}{fraction}", groups.concat()))
    }
}

/// `value` times a power of ten. Arithmetic would round twice, and 8.1% would differ from 0.081.
pub(crate) fn shifted(value: f64, places: i32) -> f64 {
    format!("{value}e{places}").parse().unwrap_or(value)
}

/// What a number tells about its file's decimal mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Clue {
    /// It is a number only under this mark, as 0.5 and 1,234,567 are under a point.
    Proves(Mark),
    /// It has this mark, which could also separate thousands, as in 1.234.
    Doubts(Mark),
}

impl Clue {
    pub fn of(number: &str) -> Option<Self> {
        Self::given(number, |mark| mark.parse(number).is_some())
    }

    /// The same, for a caller that knows under which marks the number `fits`.
    pub fn given(number: &str, fits: impl Fn(Mark) -> bool) -> Option<Self> {
        let written = match number.bytes().find(|byte| matches!(byte, b'.' | b','))? {
            b'.' => Mark::Point,
            _ => Mark::Comma,
        };
        match (fits(written), fits(written.other())) {
            (true, true) => Some(Self::Doubts(written)),
            (true, false) => Some(Self::Proves(written)),
            (false, true) => Some(Self::Proves(written.other())),
            (false, false) => None,
        }
    }
}

/// Whether a column of integers can hold this value. The spelling does not count, since programs
/// write 12 as 12.0.
#[inline]
pub(crate) fn is_whole(value: f64) -> bool {
    value as i64 as f64 == value || value.is_nan()
}

/// A few bare digits: the commonest cell of all, and exact without a float parser.
#[inline]
pub(crate) fn short_integer(cell: &str) -> Option<f64> {
    if !(1..=9).contains(&cell.len()) {
        return None;
    }
    let digit = |byte: u8| byte.is_ascii_digit().then(|| u32::from(byte - b'0'));
    cell.bytes().try_fold(0, |value, byte| Some(value * 10 + digit(byte)?)).map(f64::from)
}

/// The unit of a quantity such as `20°` or `3.5 kg`.
pub(crate) fn unit(cell: &str) -> Option<&str> {
    let is_symbol = |c| c == '°' || is_sign(c);
    let (number, unit) = cell.split_at(cell.find(|c| is_symbol(c) || c.is_alphabetic())?);
    // Without a space, 4G and 12A are more often names than quantities.
    let set_apart = unit.starts_with(is_symbol) || number.ends_with(char::is_whitespace);
    let unit = (set_apart || unit.chars().all(char::is_lowercase)).then_some(unit)?;
    Mark::Point.parse(number.trim()).or_else(|| Mark::Comma.parse(number.trim())).map(|_| unit)
}
