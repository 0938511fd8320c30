//! The stretches of days that a question names. Weeks start on Monday, and quarters in January.

use std::fmt;
use std::ops::Range;

use jiff::ToSpan;
use jiff::civil::Date;

use super::{Word, numbers};
use crate::dates::{self, Order};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Period {
    /// As the question has it.
    pub words: String,
    pub start: Option<Date>,
    /// The first day after it.
    pub end: Option<Date>,
    /// It depends on today's date.
    pub relative: bool,
    /// People draw its edges differently: "the last 30 days", "after 2020", "until May".
    pub inexact: bool,
    /// Words before it make it only a frame for what is meant: "the summer of 2024", "as of today".
    pub qualified: bool,
    /// Only four digits, which may be no year at all.
    pub bare_year: bool,
    pub(crate) place: Range<usize>,
}

impl fmt::Display for Period {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.start, self.end.and_then(|end| end.yesterday().ok())) {
            (Some(first), Some(last)) if first == last => write!(formatter, "{first}"),
            (Some(first), Some(last)) => write!(formatter, "{first} to {last}"),
            (Some(first), None) => write!(formatter, "{first} onwards"),
            (None, Some(last)) => write!(formatter, "up to {last}"),
            (None, None) => formatter.write_str("all time"),
        }
    }
}

/// A period without "since" or "before", and the number of words that it takes.
#[derive(Clone, Copy)]
struct Stretch {
    start: Date,
    end: Date,
    length: usize,
    relative: bool,
    inexact: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Day,
    Week,
    Months(i8),
}

pub(super) fn find(text: &str, words: &[Word], today: Date) -> Vec<Period> {
    let lower: Vec<&str> = words.iter().map(|it| it.lower.as_str()).collect();
    let mut periods = Vec::new();
    let mut at = 0;
    while at < lower.len() {
        let before = at.checked_sub(1).map_or("", |before| lower[before]);
        let is_amount = matches!(
            lower[at..],
            [
                _,
                "or",
                "more"
                    | "less"
                    | "fewer"
                    | "above"
                    | "below"
                    | "over"
                    | "under"
                    | "higher"
                    | "lower",
                ..
            ]
        );
        let Some(mut stretch) = stretch(&lower[at..], before, today).filter(|_| !is_amount) else {
            at += 1;
            continue;
        };
        let bare_year = year(lower[at]).is_some() && stretch.length == 1;
        if let Some(joined) = with_second_end(stretch, &lower[at..], before, today) {
            stretch = joined;
        }
        let or = |words: [&str; 2]| {
            let earlier = at.checked_sub(3).map(|from| &lower[from..at]);
            let later = &lower[at + stretch.length..];
            // In "after 2013 or before 2008", each word has a year of its own.
            matches!(earlier, Some([lead, "or", word]) if words.contains(word) && year(lead).is_none())
                || matches!(later, ["or" | "and", word, rest @ ..]
                    if words.contains(word) && self::stretch(rest, word, today).is_none())
        };
        let (first, after) = (Some(stretch.start), Some(stretch.end));
        let (start, end, inexact) = match before {
            _ if or(["after", "later"]) => (first, None, false),
            _ if or(["before", "earlier"]) => (None, after, false),
            "since" => (first, None, false),
            "after" => (after, None, true),
            "before" => (None, first, false),
            "until" | "till" | "by" | "to" | "through" | "thru" => (None, after, true),
            _ => (first, after, false),
        };
        let is_open = start.is_none() || end.is_none();
        let has_lead = at > 0 && (is_open || matches!(before, "between" | "from"));
        let place = words[at - usize::from(has_lead)].start..words[at + stretch.length - 1].end;
        let (relative, inexact) = (stretch.relative, inexact || stretch.inexact);
        let words = text[place.clone()].to_owned();
        let qualified = is_qualified(&lower[..at]);
        periods.push(Period { words, start, end, relative, inexact, qualified, bare_year, place });
        at += stretch.length;
    }
    periods
}

fn is_qualified(before: &[&str]) -> bool {
    const QUALIFIERS: [&str; 22] = [
        "as", "excluding", "except", "outside", "but", "than", "spring", "summer", "autumn",
        "fall", "winter", "early", "late", "mid", "end", "start", "beginning", "christmas",
        "fiscal", "fy", "half", "rest",
    ];
    let is_qualifier = |word: &&str| {
        QUALIFIERS.contains(word)
            || month(word).is_some()
            || (unit(word).is_some() && before.last() == Some(&"of"))
    };
    before.iter().rev().take(2).any(is_qualifier)
}

/// "between March and May 2024", "from 2020 to 2022".
fn with_second_end(first: Stretch, words: &[&str], before: &str, today: Date) -> Option<Stretch> {
    let link = *words.get(first.length)?;
    let is_range =
        matches!(link, "to" | "through" | "thru" | "until") || (before, link) == ("between", "and");
    let second = stretch(&words[first.length + 1..], "in", today).filter(|_| is_range)?;
    // A start without a year takes that of the end.
    let first = match first.relative && !second.relative && month(words[0]).is_some() {
        true => stretch(words, "in", second.end.yesterday().ok()?)?,
        false => first,
    };
    let length = first.length + 1 + second.length;
    (first.start < second.end).then_some(Stretch { start: first.start, length, ..second })
}

fn stretch(words: &[&str], before: &str, today: Date) -> Option<Stretch> {
    part_of_year(words, before, today).or_else(|| relative(words, today)).or_else(|| {
        let word = *words.first()?;
        let leads_to_year = matches!(
            before,
            "in" | "for"
                | "during"
                | "year"
                | "years"
                | "since"
                | "before"
                | "after"
                | "from"
                | "between"
                | "until"
                | "through"
                | "thru"
                | "vs"
                | "versus"
                | "and"
                | "or"
                | "of"
                | "both"
                | "their"
                | "our"
                | "the"
                | ""
        );
        if let Some(year) = year(word).filter(|_| leads_to_year) {
            return whole(Unit::Months(12), Date::new(year, 1, 1).ok()?, 1, false);
        }
        if let Some((date, _)) = dates::readings(&format!("{word}-01")).first() {
            return whole(Unit::Months(1), *date, 1, false);
        }
        match dates::readings(word)[..] {
            [(date, _)] => whole(Unit::Day, date, 1, false),
            [(date, format), (other, _)] if date == other && format.order != Order::YearFirst => {
                whole(Unit::Day, date, 1, false)
            }
            _ => None,
        }
    })
}

/// A day, a month, a quarter or a half, with its year or else the latest that has begun.
fn part_of_year(words: &[&str], before: &str, today: Date) -> Option<Stretch> {
    let day = |word: &str| {
        let number = word.parse().ok().or_else(|| numbers::ordinal(word))?;
        i8::try_from(number).ok().filter(|day| (1..=31).contains(day))
    };
    let numbered = |word: &str| match word.as_bytes() {
        [b'q', number @ b'1'..=b'4'] => Some((3, (number - b'0') as i8)),
        [b'h', number @ b'1'..=b'2'] => Some((6, (number - b'0') as i8)),
        _ => None,
    };
    let word = |at: usize| words.get(at).copied().unwrap_or_default();
    if let (Some(year), Some((months, number))) = (year(word(0)), numbered(word(1))) {
        return whole(Unit::Months(months), Date::new(year, months * number, 1).ok()?, 2, false);
    }
    let month_at = 1 + usize::from(word(1) == "of");
    let (unit, month, day, length) = if let Some((months, number)) = numbered(word(0)) {
        (Unit::Months(months), months * number, 1, 1)
    } else if let (Some(number), "quarter" | "half") = (day(word(0)), word(1)) {
        let months: i8 = if word(1) == "half" { 6 } else { 3 };
        (Unit::Months(months), months.checked_mul(number)?, 1, 2)
    } else if let (Some(day), Some(month)) = (day(word(0)), month(word(month_at))) {
        (Unit::Day, month, day, month_at + 1)
    } else if let Some(day) = day(word(1)) {
        (Unit::Day, month(word(0))?, day, 2)
    } else {
        (Unit::Months(1), month(word(0))?, 1, 1)
    };

    let within =
        |year, length, relative| whole(unit, Date::new(year, month, day).ok()?, length, relative);
    let year_at = length + usize::from(matches!(word(length), "of" | "in"));
    // "Q1 98" and "feb 97", where the number cannot be a day.
    let short_year = || {
        let digits = Some(word(length)).filter(|it| it.len() == 2 && !matches!(unit, Unit::Day));
        let year = 2000 + digits?.parse::<i16>().ok()?;
        Some(if year > today.year() + 1 { year - 100 } else { year }).filter(|it| *it >= 1950)
    };
    match (year(word(year_at)).or_else(short_year), word(year_at), word(year_at + 1)) {
        (Some(year), ..) => within(year, year_at + 1, false),
        (_, "this", "year") => within(today.year(), year_at + 2, true),
        (_, "last", "year") => within(today.year() - 1, year_at + 2, true),
        // Without a lead, "May" and "Jan" are as likely a verb or a person.
        _ if matches!(before, "in" | "during" | "since" | "between" | "from" | "on") => {
            let this_year = within(today.year(), length, true).filter(|it| it.start <= today);
            let latest = this_year.or_else(|| within(today.year() - 1, length, true))?;
            Some(Stretch { inexact: true, ..latest })
        }
        _ => None,
    }
}

fn relative(words: &[&str], today: Date) -> Option<Stretch> {
    let count = |word: &str| {
        numbers::value_of(word).filter(|it| (1.0..1e4).contains(it)).map(|it| it as i64)
    };
    let moved = |unit: Unit, steps: i64| match unit {
        Unit::Day => today.checked_add(steps.days()).ok(),
        Unit::Week => today.checked_add(steps.weeks()).ok(),
        Unit::Months(months) => today.checked_add((steps * i64::from(months)).months()).ok(),
    };
    let rolling = |start: Date, end: Date, length| Stretch {
        start,
        end,
        length,
        relative: true,
        inexact: true,
    };
    let to_date = |unit, length| {
        Some(Stretch { end: today.tomorrow().ok()?, ..whole(unit, today, length, true)? })
    };
    let stepped =
        |word, steps, length| whole(unit(word)?, moved(unit(word)?, steps)?, length, true);
    match *words {
        ["today" | "todays", ..] => stepped("day", 0, 1),
        ["yesterday" | "yesterdays", ..] => stepped("day", -1, 1),
        ["tomorrow", ..] => stepped("day", 1, 1),
        ["ytd", ..] => to_date(Unit::Months(12), 1),
        ["qtd", ..] => to_date(Unit::Months(3), 1),
        ["mtd", ..] => to_date(Unit::Months(1), 1),
        [word, "to", "date", ..] => to_date(unit(word)?, 3),
        // "The last month of 2024" is not last month.
        ["last", _, "of", ..] => None,
        ["last" | "past" | "previous", number, word, ..] if count(number).is_some() => {
            let start = moved(unit(word)?, -count(number)?)?.tomorrow().ok()?;
            Some(rolling(start, today.tomorrow().ok()?, 3))
        }
        ["next", number, word, ..] if count(number).is_some() => {
            Some(rolling(today, moved(unit(word)?, count(number)?)?, 3))
        }
        ["past", word, ..] => {
            Some(rolling(moved(unit(word)?, -1)?.tomorrow().ok()?, today.tomorrow().ok()?, 2))
        }
        ["this" | "current", word, ..] => stepped(word, 0, 2),
        ["last" | "previous", word, ..] => stepped(word, -1, 2),
        ["next", word, ..] => stepped(word, 1, 2),
        [number, word, "ago", ..] => {
            Some(Stretch { inexact: true, ..stepped(word, -count(number)?, 3)? })
        }
        _ => None,
    }
}

/// The whole day, week or run of months in which `day` lies.
fn whole(unit: Unit, day: Date, length: usize, relative: bool) -> Option<Stretch> {
    let (start, span) = match unit {
        Unit::Day => (day, 1.day()),
        Unit::Week => {
            (day.checked_sub(day.weekday().to_monday_zero_offset().days()).ok()?, 1.week())
        }
        Unit::Months(months) => {
            let month = (day.month() - 1) / months * months + 1;
            (Date::new(day.year(), month, 1).ok()?, months.months())
        }
    };
    Some(Stretch {
        start,
        end: start.checked_add(span).ok()?,
        length,
        relative,
        inexact: unit == Unit::Week,
    })
}

fn unit(word: &str) -> Option<Unit> {
    match word.strip_suffix('s').unwrap_or(word) {
        "day" => Some(Unit::Day),
        "week" => Some(Unit::Week),
        "month" => Some(Unit::Months(1)),
        "quarter" => Some(Unit::Months(3)),
        "year" => Some(Unit::Months(12)),
        _ => None,
    }
}

fn month(word: &str) -> Option<i8> {
    let is_called = |name: &&str| {
        [name, &name[..3]].iter().any(|it| word.eq_ignore_ascii_case(it))
            || (word, *name) == ("sept", "September")
    };
    crate::dates::MONTH_NAMES.iter().position(is_called).map(|at| at as i8 + 1)
}

pub(crate) fn year(word: &str) -> Option<i16> {
    word.parse().ok().filter(|year| (1900..=2100).contains(year))
}
