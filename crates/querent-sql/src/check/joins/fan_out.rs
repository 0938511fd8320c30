//! A sum, an average or a count of rows that a one-to-many join has repeated.

use sqlparser::ast::{Distinct, Expr};

use super::pre_aggregate;
use crate::bind::{ColumnRef, Grain, Output, Scope};
use crate::check::context::Context;
use crate::check::{Finding, Severity};
use crate::mend::Mend;
use crate::mend::paths::sole;
use crate::syntax::{self, Call};
use crate::words;

const CODE: &str = "fan-out";
/// Measures of one use of a thing, which it makes sense to add up once for each use.
const PER_USE: [&str; 16] = [
    "price", "cost", "fee", "rate", "credit", "duration", "millisecond", "second", "minute",
    "hour", "length", "weight", "point", "calorie", "distance", "byte",
];

/// Rows of `relations` that come up more than once within a group.
struct Repeats {
    relations: Vec<usize>,
    /// The relations that repeat them.
    culprits: Vec<usize>,
    times: f64,
}

pub(super) fn check(cx: &Context<'_>) {
    for scope in cx.understood_scopes().filter(|it| it.groups_plainly()) {
        for (expr, call) in scope.aggregates().filter(|(_, call)| !call.distinct) {
            match call.name.as_str() {
                "sum" | "total" | "avg" => check_measure(cx, scope, expr, &call),
                "count" => check_count(cx, scope, expr, &call),
                _ => None,
            };
        }
    }
}

fn check_measure<'a>(
    cx: &Context<'a>,
    scope: &Scope<'a>,
    expr: &'a Expr,
    call: &Call<'a>,
) -> Option<()> {
    let measure = *call.arguments.first()?;
    let relations = cx.relations_in(scope, measure);
    let column = *cx.columns_in(measure).first()?;
    let is_constant = Grain::of(cx, scope).within_group(&[]);
    let only_flags = syntax::descendants(measure).iter().any(|it| match it {
        Expr::Case { conditions, .. } => {
            conditions.iter().all(|it| cx.literal(&it.result).is_some())
        }
        _ => false,
    });
    if only_flags
        || relations.is_empty()
        || (call.name == "avg" && relations.iter().all(|it| is_constant.rows[*it]))
    {
        return None;
    }
    let (inner, repeats) = match repeats(cx, scope, &relations) {
        Some(repeats) => (scope, repeats),
        None => repeats_within(cx, scope, sole(cx.columns_in(measure))?)?,
    };
    let stems = words::stems(&cx.field(column).name);
    let is_per_use = cx.columns_in(measure).len() == 1
        && stems.last().is_some_and(|it| PER_USE.contains(&it.as_str()));
    let names_culprit = repeats
        .culprits
        .iter()
        .filter_map(|it| inner.relations[*it].table)
        .any(|it| cx.question.is_some_and(|q| q.names(&cx.catalog.tables[it].name)));
    let severity = match (is_per_use, names_culprit) {
        (true, true) => Severity::Note,
        (true, false) => Severity::Warning,
        (false, _) => Severity::Error,
    };
    let mend = match inner.id == scope.id {
        _ if severity != Severity::Error => None,
        true => pre_aggregate::mend(cx, scope, &repeats.culprits),
        false => distinct_rows(cx, inner, &repeats),
    };
    let hint = "aggregate the other table in a subquery before joining it, or test it with EXISTS";
    cx.report(
        Finding::new(severity, CODE, describe(cx, inner, expr, &repeats)).hint(hint),
        expr,
        mend,
    );
    Some(())
}

fn check_count<'a>(
    cx: &Context<'a>,
    scope: &Scope<'a>,
    expr: &'a Expr,
    call: &Call<'a>,
) -> Option<()> {
    let table_of =
        |relation: usize| scope.relations[relation].table.map(|it| &cx.catalog.tables[it]);
    let is_counted = |relation: &usize| {
        table_of(*relation)
            .zip(cx.question)
            .is_some_and(|(table, question)| question.counts(&table.name))
    };
    let asked = sole((0..scope.relations.len()).filter(is_counted));
    let written = call
        .arguments
        .first()
        .and_then(|it| cx.column(it))
        .filter(|it| it.scope == scope.id)
        .map(|it| it.relation);
    let is_only_count =
        scope.aggregates().filter(|it| it.1.name == "count").all(|it| cx.same(it.0, expr));
    let relation = match call.arguments.is_empty() {
        true => asked.filter(|_| is_only_count)?,
        false => written?,
    };
    // Counting a group's own key is a common way to count the rows that join to it.
    if Grain::of(cx, scope).within_group(&[]).rows[relation] {
        return None;
    }
    let repeats = repeats(cx, scope, &[relation])?;
    let is_named = |relation: &usize| {
        table_of(*relation)
            .zip(cx.question)
            .is_some_and(|(table, question)| question.names(&table.name))
    };
    let counts_others = (0..scope.relations.len()).any(|it| it != relation && is_counted(&it))
        && asked != Some(relation);
    if counts_others && is_only_count {
        return None;
    }
    let is_sure =
        is_counted(&relation) || (is_named(&relation) && !repeats.culprits.iter().any(is_named));
    let key = sole(row_key(cx, scope, relation)?);
    let counts_key = call
        .arguments
        .first()
        .is_none_or(|it| cx.origin(it).is_some_and(|it| !cx.catalog.column(it).nullable));
    let fixed = key.filter(|_| counts_key).map(|it| format!("COUNT(DISTINCT {it})"));
    let finding = Finding::new(
        if is_sure { Severity::Error } else { Severity::Warning },
        CODE,
        describe(cx, scope, expr, &repeats),
    )
    .hint(fixed.as_ref().map_or("count distinct keys".to_owned(), |it| format!("use {it}")));
    // The same count in ORDER BY or HAVING must change with it.
    let mut alike = scope.aggregates().map(|it| it.0).filter(|it| cx.same(it, expr));
    let mend = fixed
        .filter(|_| is_sure)
        .and_then(|sql| alike.try_fold(cx.mend(), |mend, it| mend.replace(it, &sql)));
    cx.report(finding, expr, mend);
    Some(())
}

/// The SQL for the columns that tell a relation's rows apart.
fn row_key<'a>(cx: &Context<'a>, scope: &Scope<'a>, at: usize) -> Option<Vec<String>> {
    let relation = &scope.relations[at];
    let spelled = |key: &Vec<usize>| {
        key.iter()
            .map(|field| cx.spell(ColumnRef { scope: scope.id, relation: at, field: *field }))
            .collect()
    };
    let row_id = || {
        Some(vec![format!("{}.rowid", relation.qualifier?)])
            .filter(|_| relation.table.is_some_and(|it| cx.catalog.tables[it].has_row_id))
    };
    relation.shape.keys.first().map(spelled).or_else(row_id)
}

fn repeats<'a>(cx: &Context<'a>, scope: &Scope<'a>, relations: &[usize]) -> Option<Repeats> {
    let culprits = Grain::of(cx, scope).within_group(relations).free_relations();
    if culprits.is_empty() {
        return None;
    }
    let Some(keys) = relations.iter().map(|it| row_key(cx, scope, *it)).collect::<Option<Vec<_>>>()
    else {
        cx.unchecked("the check for fan-out could not finish: the summed table has no key");
        return None;
    };
    let keys = keys.concat();
    // An outer join's empty rows are no repeats.
    let present: Vec<String> = keys.iter().take(1).map(|it| format!("{it} IS NOT NULL")).collect();
    let groups = format!(
        "SELECT COUNT(*) AS n {}{}",
        cx.source_rows(scope, &present),
        cx.grouping(scope, &keys)
    );
    let [rows, distinct] =
        cx.numbers(CODE, scope, &format!("SELECT SUM(n), COUNT(*) FROM ({groups}) g"))?;
    (rows > distinct).then(|| Repeats {
        relations: relations.to_vec(),
        culprits,
        times: rows / distinct,
    })
}

/// The repeats that a CTE or a subquery in FROM brings along.
fn repeats_within<'b, 'a>(
    cx: &'b Context<'a>,
    outer: &Scope<'a>,
    column: ColumnRef,
) -> Option<(&'b Scope<'a>, Repeats)> {
    let inner = &cx.scopes[cx.relation(column).shape.scope?];
    let output = inner.outputs.get(column.field)?;
    let relations = output.expr.map_or_else(
        || output.column.iter().map(|it| it.relation).collect(),
        |it| cx.relations_in(inner, it),
    );
    let outer_keys = outer
        .group_keys()
        .iter()
        .filter_map(|it| cx.column(it))
        .filter(|it| it.relation == column.relation);
    let grouped_by = outer_keys.filter_map(|it| inner.outputs.get(it.field)?.column);
    let is_settled = Grain::of(cx, inner).given(grouped_by, &relations).free_relations().is_empty();
    if inner.is_grouped()
        || inner.is_distinct()
        || relations.is_empty()
        || is_settled
        || inner.row_window().is_some()
    {
        return None;
    }
    repeats(cx, inner, &relations)
        .map(|it| (inner, it))
        .or_else(|| repeats_within(cx, inner, output.column?))
}

/// DISTINCT is exact when the subquery shows the repeated rows' key, and nothing of the others.
fn distinct_rows<'a>(cx: &Context<'a>, scope: &Scope<'a>, repeats: &Repeats) -> Option<Mend> {
    let shown = Grain::of(cx, scope).given(scope.outputs.iter().filter_map(|it| it.column), &[]);
    let reads_culprit = |it: &Output<'a>| {
        it.expr.is_none_or(|it| {
            cx.relations_in(scope, it).iter().any(|it| repeats.culprits.contains(it))
        })
    };
    if scope.outputs.iter().any(reads_culprit) {
        return None;
    }
    match repeats.relations.iter().all(|it| shown.rows[*it]) {
        true => Some(cx.mend().edit(scope.select, |it| it.distinct = Some(Distinct::Distinct))),
        false => pre_aggregate::mend(cx, scope, &repeats.culprits),
    }
}

fn describe<'a>(cx: &Context<'a>, scope: &Scope<'a>, expr: &Expr, repeats: &Repeats) -> String {
    let noun = |relation: &usize| cx.noun_of(&scope.relations[*relation]);
    let times = if repeats.times < 1.05 {
        "more than once in places".to_owned()
    } else {
        format!("{:.1} times", repeats.times)
    };
    format!(
        "in {}, each {} is counted {times}: once for each {}",
        cx.quote(expr),
        noun(&repeats.relations[0]),
        noun(&repeats.culprits[0])
    )
}
