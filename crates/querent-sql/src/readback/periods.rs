//! Conditions on dates as periods, however the query takes the year or the month.
//!
//! A period is named only when its edges are exact: `at <= '2024-12-31'` leaves out most of that day.

use jiff::ToSpan;
use jiff::civil::Date;
use sqlparser::ast::{DataType, Expr};

use super::conditions::Sides;
use super::{Comparison, Condition, Function, Reader, Term};
use crate::Dialect;
use crate::bind::Literal;
use crate::catalog::Kind;
use crate::syntax::{self, unnested};

/// How much of a date an expression keeps.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Unit {
    Year,
    YearAndMonth,
    /// 1 to 12, in any year.
    Month,
    Day,
    /// The first day of each run of so many months.
    Start(i8),
    Moment,
    /// Text with a time, which sorts after its own date.
    MomentAsText,
}

struct Dated<'a> {
    column: &'a Expr,
    unit: Unit,
    /// The year or the month is text, which SQLite holds unequal to every number.
    is_text: bool,
}

impl<'a> Reader<'a> {
    pub(super) fn period(&self, expr: &'a Expr) -> Option<Condition> {
        let (tested, start, end, negated) = match expr {
            Expr::Between { expr, negated, low, high } => {
                let start = self.bounds(expr, Comparison::AtLeast, low)?.0;
                (&**expr, start, self.bounds(expr, Comparison::AtMost, high)?.1, *negated)
            }
            Expr::Like { expr, pattern, negated, escape_char: None, any: false } => {
                self.stored_unit(expr)?;
                let pattern = self.binding.literal(pattern)?.text();
                let prefix = pattern.strip_suffix('%')?.trim_end_matches('-');
                let units = [Unit::Year, Unit::YearAndMonth, Unit::Day];
                let (start, end) = units.into_iter().find_map(|unit| stretch(unit, prefix))?;
                (&**expr, Some(start), Some(end), *negated)
            }
            _ => {
                let Sides { left, comparison, right, negated } = self.sides(expr)?;
                let (start, end) = self.bounds(left, comparison, right)?;
                (left, start, end, negated)
            }
        };
        let is_empty = start.zip(end).is_some_and(|(start, end)| start >= end);
        let term = self.term(self.dated(tested)?.column);
        (!is_empty).then(|| Condition::During(term, start, end).negated_if(negated))
    }

    fn bounds(
        &self,
        tested: &'a Expr,
        comparison: Comparison,
        other: &'a Expr,
    ) -> Option<(Option<Date>, Option<Date>)> {
        let dated = self.dated(tested).filter(|_| !self.mixes_text_and_number(tested, other))?;
        let text = self.date_text(other)?;
        if matches!(dated.unit, Unit::Moment | Unit::MomentAsText) {
            let (day, time) = text.split_at_checked(10)?;
            let (day, next) = stretch(Unit::Day, day)?;
            let is_text = dated.unit == Unit::MomentAsText;
            let is_spaced = self
                .binding
                .origin(dated.column)
                .and_then(|it| self.catalog.profile(it)?.date_format?.time_mark)
                != Some('T');
            return match (comparison, time) {
                (Comparison::AtLeast, "" | " 00:00:00") => Some((Some(day), None)),
                (Comparison::Below, "" | " 00:00:00") => Some((None, Some(day))),
                (Comparison::Above, "") if is_text => Some((Some(day), None)),
                (Comparison::AtMost, "") if is_text => Some((None, Some(day))),
                (Comparison::AtMost, " 23:59:59") if is_spaced => Some((None, Some(next))),
                _ => None,
            };
        }
        let (start, end) = stretch(dated.unit, &text)?;
        Some(match comparison {
            Comparison::Equal => (Some(start), Some(end)),
            Comparison::Above => (Some(end), None),
            Comparison::AtLeast => (Some(start), None),
            Comparison::Below => (None, Some(start)),
            Comparison::AtMost => (None, Some(end)),
        })
    }

    /// A bare date that a time of day is compared with, as the midnight that it stands for.
    pub(super) fn moment(&self, tested: &'a Expr, other: &'a Expr) -> Option<Term> {
        self.dated(tested).filter(|it| matches!(it.unit, Unit::Moment | Unit::MomentAsText))?;
        let (day, _) = stretch(Unit::Day, &self.date_text(other)?)?;
        Some(Term::Constant(format!("{day} 00:00")))
    }

    /// "The year of", "the month of", or a date without its time.
    pub(super) fn date_part(&self, expr: &'a Expr) -> Option<Term> {
        let dated = self.dated(expr)?;
        let function = match dated.unit {
            Unit::Year => Function::Year,
            Unit::Month => Function::Month,
            _ => return None,
        };
        Some(Term::Of(function, Box::new(self.term(dated.column))))
    }

    pub(super) fn is_time(&self, expr: &'a Expr) -> bool {
        self.dated(expr).is_some_and(|it| it.unit != Unit::Month)
    }

    pub(super) fn mixes_text_and_number(&self, tested: &'a Expr, other: &'a Expr) -> bool {
        self.catalog.dialect == Dialect::Sqlite
            && matches!(self.binding.literal(other), Some(Literal::Number(_)))
            && self.dated(tested).is_some_and(|it| it.is_text)
    }

    /// A literal, or one cast to a date.
    fn date_text(&self, expr: &'a Expr) -> Option<String> {
        match unnested(expr) {
            Expr::Cast { expr, data_type: DataType::Date, format: None, .. }
                if self.catalog.dialect != Dialect::Sqlite =>
            {
                self.date_text(expr).filter(|it| it.len() == 10)
            }
            _ => self.binding.literal(expr).map(|it| it.text()),
        }
    }

    /// How fine the dates are that a column stores, if they sort as dates.
    fn stored_unit(&self, expr: &'a Expr) -> Option<Unit> {
        let origin = self.binding.origin(expr)?;
        let (kind, profile) = (self.catalog.column(origin).kind, self.catalog.profile(origin));
        let is_text = self.catalog.dialect == Dialect::Sqlite || kind == Kind::Text;
        match (profile.filter(|_| is_text), kind) {
            (Some(profile), _) => {
                let format = profile.date_format.filter(|it| it.is_iso())?;
                Some(if format.time_mark.is_some() { Unit::MomentAsText } else { Unit::Day })
            }
            (None, Kind::Date) if !is_text && self.catalog.dialect != Dialect::Oracle => {
                Some(Unit::Day)
            }
            (None, Kind::Date | Kind::Timestamp) => Some(Unit::Moment),
            _ => None,
        }
    }

    fn dated(&self, expr: &'a Expr) -> Option<Dated<'a>> {
        let expr = self.binding.meaning(expr);
        if let Some(unit) = self.stored_unit(expr) {
            return Some(Dated { column: expr, unit, is_text: false });
        }
        let is_sqlite = self.catalog.dialect == Dialect::Sqlite;
        let (column, part, is_text) = match expr {
            Expr::Extract { field, expr, .. } => (&**expr, field.to_string(), false),
            Expr::Cast { expr, data_type: DataType::Date, .. }
                if !is_sqlite && self.catalog.dialect != Dialect::Oracle =>
            {
                (&**expr, "date".to_owned(), false)
            }
            Expr::Cast { expr: inner, .. } if self.binding.kind(expr) == Kind::Integer => {
                let inner =
                    self.dated(inner).filter(|it| matches!(it.unit, Unit::Year | Unit::Month))?;
                return Some(Dated { is_text: false, ..inner });
            }
            Expr::Substring {
                expr,
                substring_from: Some(from),
                substring_for: Some(length),
                ..
            } if syntax::whole_number(from) == Some(1) => {
                (&**expr, format!("first {}", syntax::whole_number(length)?), true)
            }
            _ => {
                let call = syntax::call(expr)?;
                let word = |it: &Expr| {
                    self.binding.literal(it).map_or_else(|| it.to_string(), |it| it.text())
                };
                match (call.name.as_str(), &call.arguments[..]) {
                    ("year" | "month" | "date", [column]) => (*column, call.name.clone(), false),
                    ("date_part" | "datepart", [part, column]) => (*column, word(part), false),
                    ("date_trunc" | "datetrunc", [part, column]) => {
                        (*column, format!("start of {}", word(part)), false)
                    }
                    ("strftime", [format, column]) if self.binding.literal(format).is_some() => {
                        (*column, word(format), true)
                    }
                    ("strftime" | "to_char" | "date_format", [column, format]) => {
                        (*column, word(format), true)
                    }
                    _ => return None,
                }
            }
        };
        self.stored_unit(column)?;
        // In a format, `%y` is not `%Y`, and `%M` is not `%m`.
        let part = if part.starts_with('%') { part } else { part.to_lowercase() };
        let unit = match part.as_str() {
            "year" if !is_text => Unit::Year,
            "month" if !is_text => Unit::Month,
            "%Y" | "yyyy" | "first 4" => Unit::Year,
            "%Y-%m" | "yyyy-mm" | "first 7" => Unit::YearAndMonth,
            "%m" | "mm" => Unit::Month,
            "date" | "%Y-%m-%d" | "yyyy-mm-dd" | "first 10" | "start of day" => Unit::Day,
            "start of month" => Unit::Start(1),
            "start of quarter" => Unit::Start(3),
            "start of year" => Unit::Start(12),
            _ => return None,
        };
        Some(Dated { column, unit, is_text })
    }
}

/// The first day of what a text names, and the first day after it.
fn stretch(unit: Unit, text: &str) -> Option<(Date, Date)> {
    let (day, length) = match unit {
        Unit::Year => (format!("{text}-01-01"), 1.year()),
        Unit::YearAndMonth => (format!("{text}-01"), 1.month()),
        Unit::Day => (text.to_owned(), 1.day()),
        Unit::Start(months) => (text.to_owned(), months.months()),
        Unit::Month | Unit::Moment | Unit::MomentAsText => return None,
    };
    let start: Date = day.parse().ok().filter(|it: &Date| it.to_string() == day)?;
    let is_aligned = match unit {
        Unit::Start(months) => start.day() == 1 && (start.month() - 1) % months == 0,
        _ => true,
    };
    Some((start, start.checked_add(length).ok()?)).filter(|_| is_aligned)
}
