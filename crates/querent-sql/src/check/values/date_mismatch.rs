//! A date written in another form than the stored one, or a bare date against stored times.

use jiff::civil::Date;
use sqlparser::ast::Expr;

use super::shown;
use crate::bind::{Clause, Literal};
use crate::catalog::{ColumnId, Kind};
use crate::check::Finding;
use crate::check::comparison::{Comparison, Operator};
use crate::check::context::Context;
use crate::dates::{self, DateFormat, Order};
use crate::mend::paths::sole;
use crate::{Dialect, syntax};

const CODE: &str = "date-mismatch";

pub(super) fn check(cx: &Context<'_>) {
    for comparison in cx.comparisons.iter().filter(|it| it.operator != Operator::Like) {
        match cx.origin(comparison.subject).filter(|it| cx.catalog.holds_dates(*it)) {
            Some(origin) => check_form(cx, comparison, origin)
                .or_else(|| check_whole_years(cx, comparison, origin))
                .or_else(|| check_times(cx, comparison, origin)),
            None => check_formatted(cx, comparison),
        };
    }
    for scope in cx.understood_scopes() {
        for (clause, expr) in &scope.expressions {
            check_unreadable(cx, *clause, expr);
        }
    }
}

/// How the column spells its dates, if it holds them as text.
fn text_format(cx: &Context<'_>, column: ColumnId) -> Option<DateFormat> {
    let is_text = cx.dialect == Dialect::Sqlite || cx.catalog.column(column).kind == Kind::Text;
    cx.catalog.profile(column)?.date_format.filter(|_| is_text)
}

fn check_form<'a>(cx: &Context<'a>, comparison: &Comparison<'a>, origin: ColumnId) -> Option<()> {
    let stored = text_format(cx, origin)?;
    let name = cx.catalog.name_of(origin);
    if stored.order != Order::YearFirst && comparison.operator.is_range() {
        let message = format!(
            "{name} holds text such as {}, which does not compare in order of date",
            stored.pattern()
        );
        cx.report(
            Finding::error(CODE, message).hint("rearrange it to YYYY-MM-DD before comparing"),
            comparison.expr,
            None,
        );
        return Some(());
    }
    comparison.operands.iter().find_map(|(operand, literal)| {
        let text = literal.text();
        let mut readings = dates::readings(&text);
        let time = text.find([' ', 'T']).map(|at| &text[at + 1..]);
        let rewritten = |date: Date| match time {
            Some(time) => {
                format!("{}{}{time}", stored.write(date), stored.time_mark.unwrap_or(' '))
            }
            None => stored.write(date),
        };
        let is_stored = cx.catalog.profile(origin).is_some_and(|it| it.holds(&text));
        let is_unpadded_store = stored.order != Order::YearFirst
            && readings.iter().any(|it| it.1.order == stored.order);
        if readings.is_empty()
            || is_stored
            || is_unpadded_store
            || readings.iter().any(|it| rewritten(it.0) == text)
        {
            return None;
        }
        readings.dedup_by_key(|it| it.0);
        let periods = cx.question.iter().flat_map(|it| &it.periods);
        let edges: Vec<Date> = periods
            .flat_map(|it| [it.start, it.end, it.end.and_then(|end| end.yesterday().ok())])
            .flatten()
            .collect();
        let meant = sole(readings.iter().filter(|it| readings.len() == 1 || edges.contains(&it.0)))
            .map(|it| rewritten(it.0));
        let message = format!(
            "{name} holds text such as {}, so {} is not compared as a date",
            stored.pattern(),
            shown(&text)
        );
        let hint = format!(
            "write {}",
            meant.as_deref().map_or(format!("it as {}", stored.pattern()), shown)
        );
        let mend = meant.and_then(|it| cx.mend().replace(operand, &cx.dialect.text_literal(&it)));
        cx.report(Finding::error(CODE, message).hint(hint), *operand, mend);
        Some(())
    })
}

/// `day = 2024` or `day <= '2024-03'`: a whole year or month, compared with single days.
fn check_whole_years<'a>(
    cx: &Context<'a>,
    comparison: &Comparison<'a>,
    origin: ColumnId,
) -> Option<()> {
    if cx.field(cx.column(comparison.subject)?).kind.is_number()
        || text_format(cx, origin).is_some_and(|it| !it.is_iso())
    {
        return None;
    }
    let stretch = |literal: &Literal| {
        let text = literal.text();
        let (padding, span) = if text.len() == 4 {
            ("-01-01", jiff::Span::new().years(1))
        } else {
            ("-01", jiff::Span::new().months(1))
        };
        let start = sole(dates::readings(&format!("{text}{padding}")))?.0;
        Some((start, start.checked_add(span).ok()?))
    };
    let stretches: Vec<(Date, Date)> =
        comparison.operands.iter().map(|it| stretch(&it.1)).collect::<Option<_>>()?;
    let is_prefix = matches!(&comparison.operands[0].1, Literal::Text(text) if text.len() > 4)
        || cx.catalog.column(origin).kind == Kind::Text;
    if is_prefix
        && text_format(cx, origin).is_some()
        && matches!(comparison.operator, Operator::Below | Operator::AtLeast)
    {
        return None;
    }
    let sql = over_days(cx, comparison, &stretches);
    let message = format!(
        "{} holds whole dates, which do not compare with {}",
        cx.catalog.name_of(origin),
        comparison.operands[0].0
    );
    cx.report(
        Finding::error(CODE, message).hint(format!("write {sql}")),
        comparison.expr,
        cx.mend().replace(comparison.expr, &sql),
    );
    Some(())
}

/// A bare date means that day's first instant, so `<=` loses the rest of the day and `>` keeps it.
fn check_times<'a>(cx: &Context<'a>, comparison: &Comparison<'a>, origin: ColumnId) -> Option<()> {
    let stored = text_format(cx, origin);
    let has_times = stored.map_or(cx.catalog.column(origin).kind == Kind::Timestamp, |it| {
        it.is_iso() && it.time_mark.is_some()
    });
    if !has_times || matches!(comparison.operator, Operator::Below | Operator::AtLeast) {
        return None;
    }
    let day = |literal: &Literal| {
        let (date, _) = sole(dates::readings(&literal.text()))
            .filter(|it| it.1.is_iso() && it.1.time_mark.is_none())?;
        Some((date, date.tomorrow().ok()?))
    };
    let days: Vec<(Date, Date)> =
        comparison.operands.iter().map(|it| day(&it.1)).collect::<Option<_>>()?;
    let edges = if comparison.operator == Operator::Between { &days[1..] } else { &days[..] };
    let column = cx.dialect.spell(&cx.catalog.column(origin).name);
    let (edge, _) = edges.iter().take(4).find(|(day, next)| {
        let condition = format!(
            "{{}} > {} AND {column} < {}",
            cx.dialect.date_literal(*day),
            cx.dialect.date_literal(*next)
        );
        cx.any_stored(CODE, origin, &condition) == Some(true)
    })?;
    let effect =
        if comparison.operator == Operator::Above { "count as after it" } else { "are missed" };
    let message = format!(
        "{} holds times of day, so the rows of {edge} itself {effect}",
        cx.catalog.name_of(origin)
    );
    let sql = over_days(cx, comparison, &days);
    cx.report(
        Finding::error(CODE, message).hint(format!("write {sql}")),
        comparison.expr,
        cx.mend().replace(comparison.expr, &sql),
    );
    Some(())
}

/// The comparison, with each operand taken as all of a stretch of days.
fn over_days(cx: &Context<'_>, comparison: &Comparison<'_>, stretches: &[(Date, Date)]) -> String {
    let subject = comparison.subject;
    let from = |date: Date| format!("{subject} >= {}", cx.dialect.date_literal(date));
    let before = |date: Date| format!("{subject} < {}", cx.dialect.date_literal(date));
    let (start, end) = (stretches[0].0, stretches[stretches.len() - 1].1);
    let within = match comparison.operator {
        Operator::Below => return before(start),
        Operator::AtMost => return before(end),
        Operator::Above => return from(end),
        Operator::AtLeast => return from(start),
        Operator::Between => format!("{} AND {}", from(start), before(end)),
        _ => syntax::joined(
            stretches.iter().map(|(start, end)| format!("{} AND {}", from(*start), before(*end))),
            " OR ",
        ),
    };
    format!("{}({within})", if comparison.negated { "NOT " } else { "" })
}

/// SQLite's `strftime` gives text with leading zeros, which equals no number and no '3'.
fn check_formatted<'a>(cx: &Context<'a>, comparison: &Comparison<'a>) -> Option<()> {
    let call = syntax::call(comparison.subject)
        .filter(|it| it.name == "strftime" && cx.dialect == Dialect::Sqlite)?;
    let width = match cx.literal(call.arguments.first()?)?.text().as_str() {
        "%Y" => 4,
        "%m" | "%d" | "%H" | "%M" | "%W" => 2,
        "%w" => 1,
        _ => return None,
    };
    let padded = |literal: &Literal| Some(format!("{:0width$}", literal.number()? as u32));
    let wrong = comparison
        .operands
        .iter()
        .filter(|(_, it)| padded(it).is_some_and(|text| *it != Literal::Text(text)));
    let wrong: Vec<(&Expr, String)> =
        wrong.filter_map(|(operand, it)| Some((*operand, shown(&padded(it)?)))).collect();
    let (first, right) = wrong.first()?;
    let mend =
        wrong.iter().try_fold(cx.mend(), |mend, (operand, text)| mend.replace(operand, text));
    let message = format!(
        "{} gives text such as {right}, which never equals {first}",
        cx.quote(comparison.subject)
    );
    cx.report(Finding::error(CODE, message).hint(format!("write {right}")), comparison.expr, mend);
    Some(())
}

/// Dates that are not ISO 8601 sort wrongly, and SQLite's date functions give NULL for them.
fn check_unreadable<'a>(cx: &Context<'a>, clause: Clause, expr: &'a Expr) -> Option<()> {
    let (column, is_sorted) = match syntax::call(expr) {
        Some(call) => match call.name.as_str() {
            "date" | "datetime" | "julianday" | "unixepoch" => (*call.arguments.first()?, false),
            "strftime" => (*call.arguments.get(1)?, false),
            "min" | "max" => (sole(call.arguments)?, true),
            _ => return None,
        },
        None if clause == Clause::OrderBy
            && cx
                .scopes
                .iter()
                .flat_map(|it| it.sort_keys())
                .any(|it| std::ptr::eq(&it.expr, expr)) =>
        {
            (expr, true)
        }
        None => return None,
    };
    let origin = cx.origin(column)?;
    let stored = text_format(cx, origin)
        .filter(|it| if is_sorted { it.order != Order::YearFirst } else { !it.is_iso() })?;
    let effect =
        if is_sorted { "which does not sort by date" } else { "which date functions do not read" };
    let message =
        format!("{} holds text such as {}, {effect}", cx.catalog.name_of(origin), stored.pattern());
    cx.report(Finding::error(CODE, message).hint("rearrange it to YYYY-MM-DD first"), expr, None);
    Some(())
}
