//! Numbers as people and spreadsheets write them: `-1234.5`, `(1.234,50 €)`, `12%`, `$56.7M`.

use super::Decimal;

const MINUS: [char; 3] = ['-', '−', '–'];
const CURRENCY_SIGNS: &str = "$€£¥￥₹₽₩₪₺₫฿₴₦₱円元";
const CURRENCY_NAMES: &str = "USD EUR GBP JPY CHF CAD AUD NZD CNY RMB INR BRL MXN SEK NOK DKK PLN \
    CZK HUF RUB TRY ZAR SGD HKD KRW AED US$ R$ C$ CA$ A$ AU$ NZ$ HK$ S$ MX$ kr kr. zł Kč Ft Fr. Rs \
    Rs. Rp руб.";
const MAGNITUDES: [(&str, i32); 10] = [
    ("million", 6),
    ("billion", 9),
    ("bn", 9),
    ("mn", 6),
    ("MM", 6),
    ("B", 9),
    ("M", 6),
    ("m", 6),
    ("K", 3),
    ("k", 3),
];
/// What an `i128` always holds.
const MOST_DIGITS: usize = 38;

/// A decimal mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::files) enum Mark {
    Point,
    Comma,
}

/// What a number's own marks say about the decimal mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::files) enum Marks {
    Silent,
    Prove(Mark),
    /// It has this one, before three digits: `1,234` may be a thousand and more, or one and a bit.
    Ambiguous(Mark),
}

#[derive(Clone, Copy, Debug)]
pub(in crate::files) struct Number<'a> {
    /// With an ambiguous mark taken as decimal.
    decimal: Decimal,
    pub marks: Marks,
    /// A currency, a percent sign or nothing.
    pub unit: &'a str,
    /// It starts with a zero, or is a telephone number with its plus.
    pub is_code: bool,
    pub is_infinite: bool,
    pub has_too_many_digits: bool,
    pub has_magnitude: bool,
    pub has_brackets: bool,
}

impl Number<'_> {
    fn new(decimal: Decimal) -> Self {
        Self {
            decimal,
            marks: Marks::Silent,
            unit: "",
            is_code: false,
            is_infinite: false,
            has_too_many_digits: false,
            has_magnitude: false,
            has_brackets: false,
        }
    }

    pub fn value(&self, decimal_mark: Mark) -> Decimal {
        match self.marks {
            Marks::Ambiguous(own) if own != decimal_mark => {
                Decimal { exponent: self.decimal.exponent + 3, ..self.decimal }
            }
            _ => self.decimal,
        }
    }
}

/// `is_native` when the file stores it as a number, so that its point is no evidence and no doubt.
pub(super) fn parse(text: &str, is_native: bool) -> Option<Number<'_>> {
    let bytes = text.as_bytes();
    // Most numbers are plain integers.
    if (1..=18).contains(&bytes.len()) && bytes.iter().all(u8::is_ascii_digit) {
        let digits = bytes.iter().fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0')).into();
        let is_code = bytes[0] == b'0' && bytes.len() > 1;
        return Some(Number { is_code, ..Number::new(Decimal { digits, exponent: 0 }) });
    }
    let Some(mut start) = bytes.iter().position(u8::is_ascii_digit) else {
        return without_digits(text);
    };
    let end = bytes.iter().rposition(u8::is_ascii_digit)? + 1;
    if matches!(bytes[..start], [b'.'] | [.., b'-' | b'+' | b'$' | b'(', b'.']) {
        start -= 1;
    }
    let mut number = unsigned(&text[start..end], is_native)?;
    if end - start < text.len() {
        read_affixes(&mut number, &text[..start], &text[end..])?;
        let is_long_and_whole = number.marks == Marks::Silent && end - start >= 7;
        number.is_code |= bytes[0] == b'+' && is_long_and_whole;
    }
    if is_native {
        number.marks = Marks::Silent;
    }
    Some(number)
}

/// Infinity, and the `$ -` that an accounting format shows for zero.
fn without_digits(text: &str) -> Option<Number<'_>> {
    let (digits, word) = text.strip_prefix('-').map_or((1, text), |word| (-1, word));
    if ["inf", "infinity"].iter().any(|it| it.eq_ignore_ascii_case(word)) {
        let infinity = Number::new(Decimal { digits, exponent: 999 });
        return Some(Number { is_infinite: true, ..infinity });
    }
    let unit = text.strip_suffix('-').or(text.strip_prefix('-'))?.trim();
    is_currency(unit).then(|| Number { unit, ..Number::new(Decimal { digits: 0, exponent: 0 }) })
}

/// Digits with their marks and exponent.
fn unsigned(text: &str, is_native: bool) -> Option<Number<'static>> {
    let (mut digits, mut length, mut exponent) = (0_i128, 0, None);
    // The digits before the first mark, between the last two, and since the last.
    let (mut leading, mut inner, mut run) = (0, 0, 0);
    let (mut marks, mut first, mut last) = (0, ' ', ' ');
    for (at, current) in text.char_indices() {
        match current {
            '0'..='9' => {
                digits = digits.wrapping_mul(10).wrapping_add((current as u8 - b'0').into());
                (length, run) = (length + 1, run + 1);
            }
            '.' | ',' | ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}' | '\'' | '’' => {
                if marks == 0 {
                    (leading, first) = (run, current);
                } else if last != first || !(run == 3 || run == 2 && first == ',') {
                    // Groups have three digits, or two as in India's 12,34,567.
                    return None;
                }
                (marks, last, inner, run) = (marks + 1, current, run, 0);
            }
            'e' | 'E' => {
                let power = &text[at + 1..];
                // `12E3` is more often a code.
                if current == 'E' && marks == 0 && !power.starts_with(['+', '-']) && !is_native {
                    return None;
                }
                exponent = Some(i32::from(power.parse::<i16>().ok()?));
                break;
            }
            _ => return None,
        }
    }
    let mark = |it| [('.', Mark::Point), (',', Mark::Comma)].into_iter().find(|(c, _)| *c == it);
    let decimal_mark = mark(last).map(|it| it.1).filter(|_| marks == 1 || last != first);
    let starts_with_zero = text.starts_with('0');
    let could_be_grouped = (1..=3).contains(&leading) && !starts_with_zero;
    let is_grouped = marks > usize::from(decimal_mark.is_some());
    let ends_groups = if decimal_mark.is_some() { inner == 3 } else { run == 3 && last == first };
    if is_grouped && !(could_be_grouped && ends_groups) {
        return None;
    }
    let places = if decimal_mark.is_some() { run } else { 0 };
    let marks_say = match (decimal_mark, first) {
        (Some(own), _) if marks == 1 && run == 3 && could_be_grouped && exponent.is_none() => {
            Marks::Ambiguous(own)
        }
        (Some(own), _) => Marks::Prove(own),
        (None, ',') => Marks::Prove(Mark::Point),
        (None, '.') => Marks::Prove(Mark::Comma),
        (None, _) => Marks::Silent,
    };
    let has_too_many_digits =
        length > MOST_DIGITS && text.trim_start_matches(['0', '.', ',']).len() > MOST_DIGITS;
    let digits = if has_too_many_digits { 0 } else { digits };
    Some(Number {
        marks: marks_say,
        is_code: starts_with_zero && length - places > 1,
        has_too_many_digits,
        ..Number::new(Decimal { digits, exponent: exponent.unwrap_or(0) - places as i32 })
    })
}

/// Signs, brackets, a unit and a magnitude, in any order that is in use.
fn read_affixes<'a>(number: &mut Number<'a>, before: &'a str, after: &'a str) -> Option<()> {
    let mut before = before.trim();
    let mut after = after.strip_prefix(",-").or(after.strip_prefix(".-")).unwrap_or(after).trim();
    number.has_brackets = take(&mut before, &['(']);
    if number.has_brackets != take(&mut after, &[')']) {
        return None;
    }
    let is_negative = number.has_brackets || take(&mut before, &MINUS) || take(&mut after, &MINUS);
    if is_negative {
        number.decimal.digits = -number.decimal.digits;
    } else {
        before = before.strip_prefix('+').unwrap_or(before);
    }
    // Without a currency, `5m` is as likely to be a length.
    for (word, power) in MAGNITUDES {
        let Some(rest) = after.strip_prefix(word).map(str::trim_start) else { continue };
        if rest.is_empty() && !before.is_empty() || is_currency(rest) {
            (after, number.has_magnitude) = (rest, true);
            number.decimal.exponent += power;
            break;
        }
    }
    number.unit = match (before, after) {
        ("", "" | "%") => after,
        ("", unit) | (unit, "") if is_currency(unit) => unit,
        _ => return None,
    };
    Some(())
}

/// Removes one of the characters from either end.
fn take(text: &mut &str, characters: &[char]) -> bool {
    let rest = text.strip_prefix(characters).or(text.strip_suffix(characters));
    rest.map(|rest| *text = rest.trim()).is_some()
}

fn is_currency(text: &str) -> bool {
    let mut characters = text.chars();
    match (characters.next(), characters.next()) {
        (Some(sign), None) => CURRENCY_SIGNS.contains(sign),
        _ => text.len() <= 8 && CURRENCY_NAMES.split(' ').any(|name| name == text),
    }
}
