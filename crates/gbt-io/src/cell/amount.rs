//! Amounts of money and percentages.

/// The currencies that are written in letters: the codes of the most traded, and some local forms.
const CURRENCIES: [&str; 53] = [
    "AED", "ARS", "AUD", "BDT", "BGN", "BRL", "CAD", "CHF", "CLP", "CNY", "COP", "CZK", "DKK",
    "EGP", "EUR", "GBP", "HKD", "HUF", "IDR", "ILS", "INR", "ISK", "JPY", "KES", "KRW", "KWD",
    "MAD", "MXN", "MYR", "NGN", "NOK", "NZD", "PEN", "PHP", "PKR", "PLN", "QAR", "RMB", "RON",
    "RUB", "SAR", "SEK", "SGD", "THB", "TRY", "TWD", "UAH", "USD", "VND", "ZAR", "kr", "zł", "Kč",
];

/// Whether it is the sign of a currency, or that of hundredths.
pub(super) fn is_sign(c: char) -> bool {
    matches!(c, '%' | '$' | '£' | '¥' | '฿' | '\u{20a0}'..='\u{20c0}')
}

fn is_symbol(text: &str) -> bool {
    match text.strip_suffix(is_sign) {
        // As in `R$` and `US$`.
        Some(land) if text.ends_with('$') => {
            land.len() <= 2 && land.bytes().all(|byte| byte.is_ascii_uppercase())
        }
        Some(before) => before.is_empty(),
        None => matches!(text.len(), 2 | 3) && CURRENCIES.contains(&text),
    }
}

/// A number as a spreadsheet shows it, such as `-$5`, `12,50 €`, `USD 110`, `8%` or `(28.50)`.
pub(crate) struct Amount<'a> {
    /// Its currency, or `%`.
    pub symbol: Option<&'a str>,
    pub(super) is_negative: bool,
    pub(super) digits: &'a str,
}

impl<'a> Amount<'a> {
    pub fn of(cell: &'a str) -> Option<Self> {
        let negated = |text: &'a str| {
            text.strip_prefix(['-', '−'])
                .or_else(|| text.strip_prefix('(')?.strip_suffix(')'))
                // As in the `28,50-` of ledgers. Without a mark, `2-` is a school's grade.
                .or_else(|| text.strip_suffix('-').filter(|digits| digits.contains(['.', ','])))
        };
        let outer = negated(cell);
        let rest = outer.unwrap_or(cell);
        let in_symbol = |c: char| c.is_alphabetic() || is_sign(c);
        let (after, before) =
            (rest.trim_start_matches(in_symbol), rest.trim_end_matches(in_symbol));
        let (symbol, digits) = match (&rest[..rest.len() - after.len()], &rest[before.len()..]) {
            (first, _) if is_symbol(first) => (Some(first), after.trim()),
            (_, last) if is_symbol(last) => (Some(last), before.trim()),
            // (1) and (0,5) are more often a label and a range than negative numbers.
            _ => (None, outer.filter(|digits| digits.contains('.') || cell.ends_with('-'))?),
        };
        let inner = negated(digits).filter(|_| outer.is_none());
        let (digits, is_negative) = (inner.unwrap_or(digits), outer.or(inner).is_some());
        let is_number = digits.starts_with(|c: char| c.is_ascii_digit());
        is_number.then_some(Self { symbol, is_negative, digits })
    }
}
