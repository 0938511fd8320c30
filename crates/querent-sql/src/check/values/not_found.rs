//! A value that its column never holds: it is spelled otherwise, or stored in another column.

use sqlparser::ast::Expr;

use super::{all_shown, shown};
use crate::Dialect;
use crate::bind::{ColumnRef, Literal};
use crate::catalog::{ColumnId, Kind};
use crate::check::comparison::{Comparison, Operator};
use crate::check::context::Context;
use crate::check::{Finding, Severity};
use crate::mend::Mend;
use crate::mend::paths::{self, sole};
use crate::profile::StoredValue;
use crate::{dates, matching, syntax, words};

const CODE: &str = "value-not-found";

/// One literal that is compared with one stored column.
struct Sought<'b, 'a> {
    comparison: &'b Comparison<'a>,
    operand: usize,
    column: ColumnRef,
    origin: ColumnId,
    /// LOWER, UPPER or TRIM around the column.
    wrapper: Option<String>,
    /// Without a pattern's wildcards.
    text: String,
}

pub(super) fn check(cx: &Context<'_>) {
    for comparison in cx.comparisons.iter().filter(|it| !it.operator.is_range()) {
        for operand in 0..comparison.operands.len() {
            if let Some(sought) =
                sought(cx, comparison, operand).filter(|it| is_absent(cx, it) == Some(true))
            {
                let (finding, mend) = diagnose(cx, &sought);
                cx.report(finding, comparison.operands[operand].0, mend);
            }
        }
    }
}

fn sought<'b, 'a>(
    cx: &Context<'a>,
    comparison: &'b Comparison<'a>,
    operand: usize,
) -> Option<Sought<'b, 'a>> {
    let wrapper = syntax::call(comparison.subject)
        .filter(|it| matches!(it.name.as_str(), "lower" | "upper" | "trim"));
    let inner: &Expr =
        wrapper.as_ref().map_or(Some(comparison.subject), |it| sole(it.arguments.clone()))?;
    let column = cx.column(inner)?;
    let is_open = |it: &ColumnId| !cx.catalog.holds_dates(*it) && !cx.catalog.column(*it).is_masked;
    let origin = cx.field(column).origin.filter(is_open)?;
    let holds_words = cx.field(column).kind == Kind::Text
        && cx.catalog.profile(origin).is_none_or(|it| !it.numbers_as_text);
    let text = match &comparison.operands[operand].1 {
        Literal::Text(pattern) if comparison.operator == Operator::Like => {
            pattern.trim_matches('%').to_owned()
        }
        Literal::Text(text) if holds_words || text.trim().parse::<f64>().is_err() => text.clone(),
        other @ (Literal::Number(_) | Literal::Boolean(_)) if holds_words => other.text(),
        _ => return None,
    };
    let wrapper = wrapper.map(|it| it.name.to_uppercase());
    // Comparing with '' is a precaution, and claims nothing about the data.
    (!text.trim().is_empty()).then_some(Sought {
        comparison,
        operand,
        column,
        origin,
        wrapper,
        text,
    })
}

/// The engine has the last word, since a collation may match what the index would not.
fn is_absent(cx: &Context<'_>, sought: &Sought<'_, '_>) -> Option<bool> {
    let (operand, literal) = &sought.comparison.operands[sought.operand];
    let profile = cx.catalog.profile(sought.origin);
    if sought.wrapper.is_none() && profile.is_some_and(|it| it.holds(&sought.text)) {
        return Some(false);
    }
    // The probe would fail as the query does. MySQL's enums follow a collation instead.
    let choices = &cx.catalog.column(sought.origin).choices;
    let is_no_label =
        cx.dialect == Dialect::Postgres && !choices.is_empty() && !choices.contains(&sought.text);
    let is_ill_typed =
        is_no_label || (cx.dialect != Dialect::Sqlite && cx.field(sought.column).kind.is_number());
    let value = if let Literal::Text(text) = literal {
        cx.dialect.text_literal(text)
    } else {
        operand.to_string()
    };
    let operator = if sought.comparison.operator == Operator::Like {
        sought.comparison.like_word()
    } else {
        "="
    };
    let subject = sought.wrapper.as_ref().map_or("{}".to_owned(), |it| format!("{it}({{}})"));
    Some(
        is_ill_typed
            || !cx.any_stored(CODE, sought.origin, &format!("{subject} {operator} {value}"))?,
    )
}

fn diagnose<'a>(cx: &Context<'a>, sought: &Sought<'_, 'a>) -> (Finding, Option<Mend>) {
    let name = cx.catalog.name_of(sought.origin);
    let written = shown(&sought.comparison.operands[sought.operand].1.text());
    let respelled = spellings(cx, sought.origin, &sought.text);
    if !respelled.is_empty() {
        let finding = Finding::error(
            CODE,
            format!("{name} holds {}, not {written}", all_shown(&respelled, "and")),
        );
        return (
            finding.hint(format!("use {}", all_shown(&respelled, "and"))),
            respelling(cx, sought, &respelled),
        );
    }

    let holds = |name: &str| cx.catalog.profile(sought.origin).is_some_and(|it| it.holds(name));
    let is_of_the_calendar =
        |names: &&[&str]| names.contains(&sought.text.as_str()) && names.iter().any(|it| holds(it));
    if [&dates::WEEKDAY_NAMES[..], &dates::MONTH_NAMES].iter().any(is_of_the_calendar) {
        // It is spelled as its fellows are, and no other column or day can be meant.
        return (Finding::note(CODE, format!("{name} never holds {written}")), None);
    }

    let homes = homes(cx, sought);
    if let Some((home, values)) = homes.first() {
        let places: Vec<String> = homes.iter().take(3).map(|it| cx.catalog.name_of(it.0)).collect();
        let message = format!(
            "{name} never holds {written}, but {} holds {}",
            places[0],
            all_shown(values, "and")
        );
        let is_sole = homes.len() == 1 && !is_another_fact(cx, sought, *home, values);
        let mend = is_sole.then(|| moving(cx, sought, *home, values)).flatten();
        let severity = if mend.is_some() { Severity::Error } else { Severity::Warning };
        return (
            Finding::new(severity, CODE, message)
                .hint(format!("filter on {}", words::listed(&places, "or"))),
            mend,
        );
    }

    let profile = cx.catalog.profile(sought.origin);
    let near = profile.map(|it| matching::nearest(it, &sought.text, 3)).unwrap_or_default();
    let usual = profile.map(|it| it.commonest(6)).unwrap_or_default();
    let finding = Finding::new(
        if sought.comparison.negated && near.is_empty() {
            Severity::Note
        } else {
            Severity::Warning
        },
        CODE,
        match sought.comparison.operator {
            Operator::Like => format!("nothing in {name} is like {written}"),
            _ => format!("{name} never holds {written}"),
        },
    );
    let hint = match (&near[..], &usual[..]) {
        ([_, ..], _) => format!("did you mean {}?", all_shown(&near, "or")),
        ([], [_, ..]) => format!("its values include {}", all_shown(&usual, "and")),
        ([], []) => "it holds no text".to_owned(),
    };
    // When the question spells it so, an empty result may be the right answer.
    let is_for_the_asker = cx.question.is_some_and(|question| {
        question.spells(&sought.text)
            && !question
                .mentions
                .iter()
                .any(|it| words::fold(&it.words).contains(&words::fold(&sought.text)) && it.certain)
    });
    (Finding { is_for_the_asker, ..finding.hint(hint) }, None)
}

/// Whether the filter may be meant as written, and simply match nothing: a first name that is
/// someone's last name, a city shipped to that is another's home, a state's code that is a country's.
fn is_another_fact(
    cx: &Context<'_>,
    sought: &Sought<'_, '_>,
    home: ColumnId,
    values: &[&StoredValue],
) -> bool {
    let catalog = cx.catalog;
    if catalog.parents_of(sought.origin).any(|it| it.table == home.table) {
        return false;
    }
    let (written, other) = (&catalog.column(sought.origin).name, &catalog.column(home).name);
    let is_same_kind = words::stems(written).last() == words::stems(other).last();
    let is_asked = cx.question.is_some_and(|it| it.names(written) && !it.names(other));
    let is_code = sought.text.len() <= 2 && words::fold(&sought.text) != values[0].folded;
    is_same_kind || is_code || (is_asked && home.table == sought.origin.table)
}

/// The stored values that are surely what `text` means.
fn spellings<'a>(cx: &Context<'a>, column: ColumnId, text: &str) -> Vec<&'a StoredValue> {
    let Some(profile) = cx.catalog.profile(column) else { return Vec::new() };
    let same = matching::same_thing(profile, text);
    let is_whole = profile.has_all_values && cx.catalog.tables[column.table].is_fully_profiled();
    // "A/B" names one thing in two ways, whereas "A & B" is another thing than A.
    let alternative =
        sole(matching::with_part(profile, text)).filter(|it| is_whole && it.text.contains('/'));
    let is_one_thing = same.iter().all(|it| it.folded == same[0].folded) || same.len() <= 2;
    match same.is_empty() {
        true => alternative.into_iter().collect(),
        false if is_one_thing => same,
        false => Vec::new(),
    }
}

/// The nearest other columns that hold the value: in the same table, in FROM, or a join or two away.
fn homes<'a>(cx: &Context<'a>, sought: &Sought<'_, 'a>) -> Vec<(ColumnId, Vec<&'a StoredValue>)> {
    let catalog = cx.catalog;
    if sought.text.len() < 2 || sought.text.parse::<f64>().is_ok() {
        return Vec::new();
    }
    let within = |tables: &[usize]| {
        let columns =
            tables.iter().flat_map(|it| catalog.columns_of(*it)).filter(|it| *it != sought.origin);
        let mut homes: Vec<_> = columns
            .map(|it| (it, spellings(cx, it, &sought.text)))
            .filter(|it| !it.1.is_empty())
            .collect();
        if homes.iter().any(|it| it.1.iter().any(|value| value.text == sought.text)) {
            homes.retain(|it| it.1.iter().any(|value| value.text == sought.text));
        }
        homes
    };
    let parents: Vec<usize> = catalog.parents_of(sought.origin).map(|it| it.table).collect();
    let mut joined = cx.scopes[sought.column.scope].tables();
    joined.sort_unstable();
    joined.dedup();
    let nearby = || {
        let mut tables: Vec<usize> =
            paths::shortest(catalog, &joined, |it| !within(&[it]).is_empty(), 2)
                .iter()
                .map(|it| it.end())
                .collect();
        tables.sort_unstable();
        tables.dedup();
        within(&tables)
    };
    [&parents[..], &[sought.origin.table], &joined]
        .into_iter()
        .map(within)
        .find(|it| !it.is_empty())
        .unwrap_or_else(nearby)
}

fn literals(cx: &Context<'_>, values: &[&StoredValue]) -> Vec<String> {
    values.iter().map(|it| cx.dialect.text_literal(&it.text)).collect()
}

fn respelling<'a>(
    cx: &Context<'a>,
    sought: &Sought<'_, 'a>,
    values: &[&StoredValue],
) -> Option<Mend> {
    let comparison = sought.comparison;
    let stored = |value: &&StoredValue| match sought.wrapper.as_deref() {
        Some("LOWER") => value.text.to_lowercase(),
        Some("UPPER") => value.text.to_uppercase(),
        Some(_) => value.text.trim().to_owned(),
        None => value.text.clone(),
    };
    if comparison.operator == Operator::Like {
        let (operand, pattern) = &comparison.operands[0];
        let pattern =
            pattern.text().replacen(&sought.text, &stored(&sole(values.iter().copied())?), 1);
        return cx.mend().replace(operand, &cx.dialect.text_literal(&pattern));
    }
    let values: Vec<String> =
        values.iter().map(|it| cx.dialect.text_literal(&stored(it))).collect();
    let all = comparison.operands_with(sought.operand, &values);
    match &values[..] {
        [value] if all.len() == comparison.operands.len() => {
            cx.mend().replace(comparison.operands[sought.operand].0, value)
        }
        _ => cx
            .mend()
            .replace(comparison.expr, &comparison.equating(&comparison.subject.to_string(), &all)),
    }
}

/// Points the comparison at the column that holds its values.
fn moving<'a>(
    cx: &Context<'a>,
    sought: &Sought<'_, 'a>,
    home: ColumnId,
    values: &[&StoredValue],
) -> Option<Mend> {
    let (comparison, catalog) = (sought.comparison, cx.catalog);
    let mut all = Vec::new();
    for (at, (_, literal)) in comparison.operands.iter().enumerate() {
        let found = if at == sought.operand {
            values.to_vec()
        } else {
            spellings(cx, home, &literal.text())
        };
        (!found.is_empty()).then_some(())?;
        all.extend(literals(cx, &found));
    }
    let scope = &cx.scopes[sought.column.scope];
    let own = scope.column_from(sought.column.relation, home);
    let by_key = catalog
        .relationships
        .iter()
        .find(|it| it.parent == home.table && it.pairs().any(|pair| pair.0 == sought.origin));
    let is_joined_here = |it: &ColumnRef| {
        by_key.is_none()
            || scope.links.iter().any(|link| {
                [(link.left, link.right), (link.right, link.left)]
                    .iter()
                    .any(|(a, b)| *a == sought.column && b.relation == it.relation)
            })
    };
    let joined = || scope.sole_column_from(home).filter(is_joined_here);
    if let Some(column) = own.filter(|_| by_key.is_none()).or_else(joined) {
        let is_bare =
            scope.relations.len() == 1 && matches!(comparison.subject, Expr::Identifier(_));
        let subject =
            if is_bare { cx.dialect.spell(&cx.field(column).name) } else { cx.spell(column) };
        return cx.mend().replace(comparison.expr, &comparison.equating(&subject, &all));
    }

    let starts = scope.tables();
    let path = match by_key {
        Some(step) => paths::Path::up(step),
        None => sole(paths::shortest(catalog, &starts, |it| it == home.table, 2))
            .filter(|it| !it.has_peak())?,
    };
    // Negating across a one-to-many link could mean "none" or "some other".
    (path.only_ascends() || !comparison.negated).then_some(())?;
    let (start, _) = sole(path.pairs(0))?;
    let start = scope
        .column_from(sought.column.relation, start)
        .or_else(|| scope.sole_column_from(start))?;
    let condition = comparison.equating(&cx.dialect.spell(&catalog.column(home).name), &all);
    cx.mend()
        .replace(comparison.expr, &paths::reaching(catalog, &path, &cx.spell(start), &condition)?)
}
