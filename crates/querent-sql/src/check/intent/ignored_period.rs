//! A period that the question names, and that the query ignores or draws differently.

use jiff::civil::Date;
use sqlparser::ast::Expr;

use crate::bind::{ColumnRef, Scope};
use crate::catalog::ColumnId;
use crate::check::context::Context;
use crate::check::{Finding, Severity};
use crate::mend::paths::sole;
use crate::question::{Period, Question};
use crate::{syntax, words};

const MISMATCH: &str = "period-mismatch";
/// Starts of the names of functions that read the clock.
const CLOCKS: [&str; 5] = ["current_", "get_current_", "curdate", "getdate", "sysdate"];

/// A period of the question, and the dates that it was applied to.
#[derive(Clone, Debug)]
pub struct Timing {
    pub period: Period,
    /// The column's name and its last day, where that is known for certain.
    pub data_ends: Option<(String, Date)>,
    /// A probe found that the query keeps to exactly these days.
    pub confirmed: bool,
}

pub(super) fn check(cx: &Context<'_>) {
    let Some(question) = cx.question.filter(|_| cx.is_understood()) else { return };
    let is_date =
        |it: &ColumnRef| cx.field(*it).origin.is_some_and(|it| cx.catalog.holds_dates(it));
    let mut dated: Vec<(&Scope<'_>, ColumnRef, Vec<&Expr>)> = Vec::new();
    for scope in &cx.scopes {
        for filter in scope.conditions() {
            let mut columns = cx.columns_in(filter);
            columns.dedup();
            let has_subquery =
                syntax::descendants(filter).into_iter().any(|it| syntax::subquery(it).is_some());
            let Some(column) = sole(columns).filter(|it| {
                is_date(it)
                    && it.scope == scope.id
                    && !has_subquery
                    && !matches!(filter, Expr::IsNull(_) | Expr::IsNotNull(_))
            }) else {
                continue;
            };
            match dated.iter_mut().find(|it| it.1 == column) {
                Some((.., filters)) => filters.push(filter),
                None => dated.push((scope, column, vec![filter])),
            }
        }
    }

    for period in &question.periods {
        let confirmed = match &dated[..] {
            [(scope, column, filters)] if question.periods.len() == 1 => {
                compare(cx, question, period, scope, *column, filters)
            }
            [] if is_ignored(cx, period) && !(period.qualified && period.relative) => {
                report_ignored(cx, question, period);
                continue;
            }
            _ => Some(false),
        };
        let data_ends = dated.first().and_then(|it| last_day(cx, cx.field(it.1).origin?));
        cx.timings.borrow_mut().extend(confirmed.map(|confirmed| Timing {
            period: period.clone(),
            data_ends,
            confirmed,
        }));
    }
}

fn last_day(cx: &Context<'_>, column: ColumnId) -> Option<(String, Date)> {
    let (_, last) = cx
        .catalog
        .profile(column)?
        .date_range
        .filter(|_| cx.catalog.tables[column.table].is_fully_profiled())?;
    Some((cx.catalog.name_of(column), last))
}

/// The condition for a period, where the column compares in order of date.
fn within(cx: &Context<'_>, column: ColumnRef, period: &Period) -> Option<String> {
    let field = cx.field(column);
    let format = cx.catalog.profile(field.origin?).and_then(|it| it.date_format);
    if field.kind.is_number() || format.is_some_and(|it| !it.is_iso()) {
        return None;
    }
    let bound = |sign: &str, date: Date| {
        format!("{} {sign} {}", cx.spell(column), cx.dialect.date_literal(date))
    };
    Some(syntax::joined(
        period
            .start
            .map(|it| bound(">=", it))
            .into_iter()
            .chain(period.end.map(|it| bound("<", it))),
        " AND ",
    ))
}

/// Whether the filters are confirmed to keep the period's rows. `None` if they keep others.
fn compare<'a>(
    cx: &Context<'a>,
    question: &Question,
    period: &Period,
    scope: &Scope<'a>,
    column: ColumnRef,
    filters: &[&'a Expr],
) -> Option<bool> {
    let Some(asked) = within(cx, column, period) else { return Some(false) };
    let written = syntax::joined(filters.iter().map(|it| syntax::as_conjunct(it)), " AND ");
    let count = |condition: &str| format!("SUM(CASE WHEN {condition} THEN 1 ELSE 0 END)");
    let edge =
        |function: &str| format!("{function}(CASE WHEN {written} THEN {} END)", cx.spell(column));
    let sql = format!(
        "SELECT {}, {}, {}, {}, {} FROM {}",
        count(&written),
        count(&asked),
        count(&format!("{written} AND {asked}")),
        edge("MIN"),
        edge("MAX"),
        cx.relation(column).factor
    );
    let Some([row]) = cx.probe_in(MISMATCH, scope, &sql) else { return Some(false) };
    let [kept, wanted, shared] = [0, 1, 2].map(|at| row[at].number().unwrap_or(0.0));
    if kept == shared && wanted == shared {
        return Some(true);
    }
    let is_roughly_right = period.inexact && shared >= 0.5 * kept.max(wanted);
    // A comparison or a negation needs rows from outside the period too.
    let needs_more = question.is_negative()
        || question.says(&[
            "growth", "change", "compared", "previous", "prior", "increase", "decrease", "fiscal",
            "running", "cumulative", "yoy",
        ]);
    // A filter on weekdays or hours, or one that leaves days out, is no drawing of the period.
    let lower = written.to_lowercase();
    let is_other_filter = ["%w", "%h", "'%d'", "dow", "weekday", "hour", "<>", "not "]
        .iter()
        .any(|it| lower.contains(it));
    let is_other_number = period.bare_year
        && cx.comparisons.iter().any(|it| {
            it.operands.iter().any(|operand| period.words.contains(&operand.1.text()))
                && !cx.columns_in(it.subject).contains(&column)
        });
    if is_roughly_right || needs_more || is_other_filter || is_other_number || period.qualified {
        return Some(false);
    }

    let day = |at: usize| row[at].to_string().chars().take(10).collect::<String>();
    let has = if kept == 0.0 {
        "no rows".to_owned()
    } else {
        format!("the rows of {} to {}", day(3), day(4))
    };
    let message = format!("\"{}\" is {period}, but the query keeps {has}", period.words);
    let mend = filters[1..].iter().fold(cx.mend(), |mend, it| mend.remove(it));
    let mend = if cx.scopes[scope.id].conditions().len() == filters.len() {
        mend.replace(filters[0], &asked)
    } else {
        mend.replace(filters[0], &format!("({asked})"))
    };
    let severity = if period.inexact { Severity::Warning } else { Severity::Error };
    cx.report(
        Finding::new(severity, MISMATCH, message).hint(format!("write {asked}")),
        filters[0],
        mend.filter(|_| !period.inexact),
    );
    None
}

/// Whether nothing in the query could stand for it: no literal with its year, and no clock.
fn is_ignored(cx: &Context<'_>, period: &Period) -> bool {
    let sql = cx.query.tree().to_string();
    let mut years =
        [period.start, period.end].into_iter().flatten().flat_map(|it| [it.year(), it.year() - 1]);
    let is_picked = cx.comparisons.iter().any(|it| {
        it.operands
            .iter()
            .any(|operand| words::fold(&period.words).contains(&words::fold(&operand.1.text())))
    });
    let is_clock = |token: &String| {
        matches!(token.trim_matches(['\'', '"']), "now" | "today")
            || CLOCKS.iter().any(|it| token.starts_with(it))
    };
    let uses_latest =
        period.relative && (cx.tokens().iter().any(is_clock) || cx.writes(&["max", "("]));
    !(uses_latest || is_picked || years.any(|year| sql.contains(&year.to_string())))
}

fn report_ignored(cx: &Context<'_>, question: &Question, period: &Period) {
    let candidates = |scope: &Scope<'_>| -> Vec<ColumnRef> {
        let is_date =
            |origin: Option<ColumnId>| origin.is_some_and(|it| cx.catalog.holds_dates(it));
        scope.columns().filter(|(_, field)| is_date(field.origin)).map(|it| it.0).collect()
    };
    let is_plain = question.periods.len() == 1
        && !period.inexact
        && !period.qualified
        && !question.is_negative()
        && cx.scopes.len() == 1;
    let scope = cx.result_scope().filter(|it| is_plain && it.joins_are_inner());
    let column = scope.and_then(|it| sole(candidates(it))).filter(|it| {
        // A birth date is the wrong one for "sales in 2024", though it be the only one.
        let field = cx.field(*it);
        let is_event = words::stems(&field.name).iter().all(|word| {
            matches!(
                word.as_str(),
                "date" | "time" | "at" | "on" | "day" | "created" | "issued" | "timestamp"
            ) || question.has_stem(word)
                || field.origin.is_some_and(|it| {
                    words::stems(&cx.catalog.tables[it.table].name).contains(word)
                })
        });
        is_event
            && scope.is_some_and(|scope| {
                scope.columns().all(|(_, other)| !other.name.to_lowercase().contains("year"))
            })
    });
    let condition = column.and_then(|it| within(cx, it, period));
    let mend = scope
        .zip(condition.as_ref())
        .and_then(|(scope, it)| cx.mend().add_filter(scope.select, it));
    let message =
        format!("the question asks about \"{}\", and the query does not keep to it", period.words);
    let hint = condition.map_or_else(|| format!("keep only {period}"), |it| format!("add {it}"));
    cx.push(Finding::warning("period-ignored", message).hint(hint), mend);
}
