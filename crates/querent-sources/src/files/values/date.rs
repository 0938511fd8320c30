//! Dates and times as people write them: `2024-01-31`, `1/31/24 3:05 PM`, `31 Jan 2024`.

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, Time};

use super::months;
use crate::files::DateOrder;

pub(in crate::files) const UNIX_EPOCH: DateTime = jiff::civil::datetime(1970, 1, 1, 0, 0, 0, 0);
/// A year of two digits is in this century if it is lower, as in Excel.
const PIVOT_YEAR: i16 = 50;
const LONGEST_BYTES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::files) enum Day {
    Certain(Date),
    /// It is a date in this order only.
    Proves(DateOrder, Date),
    Ambiguous {
        dmy: Date,
        mdy: Date,
    },
}

#[derive(Clone, Copy, Debug)]
pub(in crate::files) struct Moment {
    pub day: Day,
    pub time: Time,
    /// Ahead of UTC.
    pub offset_minutes: i16,
    pub has_short_year: bool,
}

#[derive(Clone, Copy)]
enum Part {
    /// Its value and its length.
    Digits(i16, usize),
    Month(i16),
}

struct Scanner<'a>(&'a str);

impl Moment {
    /// In UTC, if it has an offset.
    pub fn value(&self, order: DateOrder) -> DateTime {
        let date = match (self.day, order) {
            (Day::Certain(date) | Day::Proves(_, date), _) => date,
            (Day::Ambiguous { dmy, .. }, DateOrder::Dmy) => dmy,
            (Day::Ambiguous { mdy, .. }, DateOrder::Mdy) => mdy,
        };
        let local = date.to_datetime(self.time);
        match self.offset_minutes {
            0 => local,
            minutes => local.saturating_sub(SignedDuration::from_mins(minutes.into())),
        }
    }
}

pub(super) fn parse(text: &str) -> Option<Moment> {
    if text.len() > LONGEST_BYTES || !text.bytes().any(|it| it.is_ascii_digit()) {
        return None;
    }
    let mut scanner = Scanner(text);
    let (day, has_short_year) =
        scanner.iso_day().map(|it| (it, false)).or_else(|| scanner.day())?;
    let (mut time, mut offset_minutes) = (Time::midnight(), 0);
    if !scanner.0.is_empty() {
        [" at ", ", ", "T", " ", ":"].into_iter().find(|it| scanner.take(it))?;
        (time, offset_minutes) = (scanner.time()?, scanner.offset()?);
    }
    scanner.0.is_empty().then_some(Moment { day, time, offset_minutes, has_short_year })
}

/// Also whether its year has two digits.
fn day(parts: [Part; 3], gap: &str) -> Option<(Day, bool)> {
    use Part::{Digits, Month};
    let date = |year, month: i16, day: i16| Date::new(year, month as i8, day as i8).ok();
    let full = |year: i16, length| match length {
        4 => year,
        _ => year + if year < PIVOT_YEAR { 2000 } else { 1900 },
    };
    let is_numeric = matches!(gap, "-" | "/" | ".");
    match parts {
        [Digits(year, 4), Digits(month, ..=2), Digits(day, ..=2)] if is_numeric => {
            Some((Day::Certain(date(year, month, day)?), false))
        }
        [Digits(year, 4), Month(month), Digits(day, ..=2)] => {
            Some((Day::Certain(date(year, month, day)?), false))
        }
        [Digits(day, ..=2), Month(month), Digits(year, length @ (2 | 4))]
        | [Month(month), Digits(day, ..=2), Digits(year, length @ (2 | 4))] => {
            Some((Day::Certain(date(full(year, length), month, day)?), length == 2))
        }
        [Digits(one, a @ ..=2), Digits(other, b @ ..=2), Digits(year, length @ (2 | 4))] => {
            // `1.2.10` is a version, and `24-01-31` may start with its year.
            let allows_short_year = gap == "/" || gap == "." && (a, b) == (2, 2);
            if !is_numeric || length == 2 && !allows_short_year {
                return None;
            }
            let year = full(year, length);
            let day = match (date(year, other, one), date(year, one, other)) {
                (Some(dmy), Some(mdy)) if dmy == mdy => Day::Certain(dmy),
                (Some(dmy), Some(mdy)) => Day::Ambiguous { dmy, mdy },
                (Some(dmy), None) => Day::Proves(DateOrder::Dmy, dmy),
                (None, mdy) => Day::Proves(DateOrder::Mdy, mdy?),
            };
            Some((day, length == 2))
        }
        _ => None,
    }
}

impl<'a> Scanner<'a> {
    /// The commonest spelling, quickly. It takes nothing when it fails.
    fn iso_day(&mut self) -> Option<Day> {
        let [a, b, c, d, b'-', e, f, b'-', g, h, ..] = *self.0.as_bytes() else { return None };
        let pair = |tens: u8, ones: u8| {
            let are_digits = tens.is_ascii_digit() && ones.is_ascii_digit();
            are_digits.then(|| ((tens - b'0') * 10 + (ones - b'0')) as i8)
        };
        let year = i16::from(pair(a, b)?) * 100 + i16::from(pair(c, d)?);
        let date = Date::new(year, pair(e, f)?, pair(g, h)?).ok()?;
        self.0 = &self.0[10..];
        Some(Day::Certain(date))
    }

    fn day(&mut self) -> Option<(Day, bool)> {
        let start = self.0;
        if months::is_weekday(self.word()) {
            self.gap();
        } else {
            self.0 = start;
        }
        let (first, gap) = (self.part()?, self.gap());
        let (second, second_gap) = (self.part()?, self.gap());
        let parts = [first, second, self.part()?];
        match (gap, second_gap) {
            ("年", "月") if self.take("日") => day(parts, "-"),
            _ => day(parts, if gap == second_gap { gap.trim_end() } else { "" }),
        }
    }

    fn take(&mut self, start: &str) -> bool {
        let has_it = self.0.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start));
        self.0 = &self.0[if has_it { start.len() } else { 0 }..];
        has_it
    }

    fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.0) = self.0.split_at(self.0.find(|c| !is_wanted(c)).unwrap_or(self.0.len()));
        taken
    }

    fn word(&mut self) -> &'a str {
        self.take_while(char::is_alphabetic)
    }

    fn digits(&mut self) -> &'a str {
        self.take_while(|c| c.is_ascii_digit())
    }

    fn spaces(&mut self) {
        self.take_while(char::is_whitespace);
    }

    fn gap(&mut self) -> &'a str {
        let gap = self.take_while(|c| matches!(c, '-' | '/' | '.' | ',' | ' ' | '年' | '月'));
        let _ = gap == " " && (self.take("de ") || self.take("of "));
        gap
    }

    fn part(&mut self) -> Option<Part> {
        let digits = self.digits();
        if digits.is_empty() {
            return months::month(self.word()).map(Part::Month);
        }
        if self.0.starts_with(|c: char| c.is_ascii_lowercase()) {
            ["st", "nd", "rd", "th", "er"].into_iter().find(|ordinal| self.take(ordinal));
        }
        Some(Part::Digits(digits.parse().ok()?, digits.len()))
    }

    fn time(&mut self) -> Option<Time> {
        self.spaces();
        let mut hour: i8 = self.digits().parse().ok()?;
        let minute = self.take(":").then(|| self.digits())?.parse().ok()?;
        let second = if self.take(":") { self.digits().parse().ok()? } else { 0 };
        let mut nanoseconds = 0;
        if self.take(".") || self.take(",") {
            let digits = self.digits();
            let missing = 9_u32.checked_sub(digits.len() as u32)?;
            nanoseconds = digits.parse::<i32>().ok()? * 10_i32.pow(missing);
        }
        self.spaces();
        for (half, hours) in [("am", 0), ("a.m.", 0), ("pm", 12), ("p.m.", 12)] {
            if hour <= 12 && self.take(half) {
                hour = hour % 12 + hours;
            }
        }
        Time::new(hour, minute, second, nanoseconds).ok()
    }

    fn offset(&mut self) -> Option<i16> {
        self.spaces();
        ["Z", "UTC", "GMT"].into_iter().find(|zone| self.take(zone));
        let Some(sign) = ["+", "-"].into_iter().find(|sign| self.take(sign)) else {
            return Some(0);
        };
        let digits = self.digits();
        let (hours, minutes) = match digits.len() {
            4 => digits.split_at(2),
            1 | 2 if self.take(":") => (digits, self.digits()),
            1 | 2 => (digits, "0"),
            _ => return None,
        };
        let minutes = hours.parse::<i16>().ok()? * 60 + i16::from(minutes.parse::<i8>().ok()?);
        Some(if sign == "-" { -minutes } else { minutes })
    }
}

/// In the form that SQLite's own functions return, so that the two compare as text.
pub(in crate::files) fn write_iso(value: DateTime, with_time: bool, text: &mut String) {
    let mut write = |before: &str, number: i16| {
        text.push_str(before);
        text.extend([number / 10, number % 10].map(|digit| char::from(b'0' + digit as u8)));
    };
    let year = value.year().max(0);
    write("", year / 100);
    write("", year % 100);
    write("-", value.month().into());
    write("-", value.day().into());
    if with_time {
        write(" ", value.hour().into());
        write(":", value.minute().into());
        write(":", value.second().into());
        if value.subsec_nanosecond() > 0 {
            text.push_str(format!(".{:09}", value.subsec_nanosecond()).trim_end_matches('0'));
        }
    }
}
