//! A join that matches columns of different things: an album's id with an artist's.

use sqlparser::ast::{BinaryOperator, Expr, InTarget};

use crate::Dialect;
use crate::bind::{Link, Scope};
use crate::catalog::{Catalog, ColumnId};
use crate::check::context::Context;
use crate::check::{Finding, Severity};
use crate::mend::Mend;
use crate::mend::joins::{Joins, components};
use crate::mend::paths::{self, Path, sole};
use crate::syntax::{self, address, unnested};
use crate::words;

const CODE: &str = "join-off-key";
const MOST_STEPS: usize = 3;

pub(super) fn check(cx: &Context<'_>) {
    for scope in cx.understood_scopes() {
        for link in &scope.links {
            let (Some(left), Some(right)) =
                (cx.field(link.left).origin, cx.field(link.right).origin)
            else {
                continue;
            };
            let ends = [link.left.relation, link.right.relation];
            let is_filter = link.expr.is_some_and(|it| !is_the_only_link(cx, scope, it, ends));
            if is_filter && !cx.catalog.is_identifier(left) && !cx.catalog.is_identifier(right) {
                continue;
            }
            let Some(finding) = mismatch(cx, left, right) else { continue };
            let (hint, mend) = rejoin(cx, scope, link, [left, right]).unzip();
            let finding = finding.hint(hint.unwrap_or_else(|| key_hint(cx.catalog, left, right)));
            match link.expr {
                Some(expr) => cx.report(finding, expr, mend),
                None => cx.report(finding, cx.relation(link.right).factor, None),
            }
        }
        for (_, expr) in &scope.expressions {
            check_subquery(cx, scope, expr);
        }
    }
}

/// `a.x IN (SELECT y …)` and a correlated `a.x = b.y` are joins too.
fn check_subquery<'a>(cx: &Context<'a>, scope: &Scope<'a>, expr: &'a Expr) -> Option<()> {
    let (outer, inner, inner_scope): (&Expr, &Expr, _) = match expr {
        Expr::In { expr: outer, target: InTarget::Subquery(query), .. } => {
            let inner = cx.scope_of(query)?;
            (outer, sole(&inner.outputs)?.expr?, inner)
        }
        Expr::BinaryOp { left, op: BinaryOperator::Eq, right } => match syntax::subquery(right) {
            Some(query) => (left, sole(&cx.scope_of(query)?.outputs)?.expr?, cx.scope_of(query)?),
            None if cx.column(left)?.scope != scope.id => (left, right, scope),
            None if cx.column(right)?.scope != scope.id => (right, left, scope),
            None => return None,
        },
        _ => return None,
    };
    let (left, right) = (cx.origin(outer)?, cx.origin(inner)?);
    let finding = mismatch(cx, left, right)?;
    let path =
        best(paths::shortest(cx.catalog, &[left.table], |it| it == right.table, 1), &[left, right]);
    let mend = path.filter(|_| !inner_scope.is_grouped()).and_then(|path| {
        let (own, other) = sole(path.pairs(0))?;
        let respell = |side: &Expr, origin| {
            let column = cx.column(side)?;
            Some(cx.spell(cx.scopes[column.scope].column_from(column.relation, origin)?))
        };
        cx.mend().replace(outer, &respell(outer, own)?)?.replace(inner, &respell(inner, other)?)
    });
    cx.report(finding.hint(key_hint(cx.catalog, left, right)), expr, mend);
    Some(())
}

/// The column, and all that it refers to, directly or not.
fn lineage(catalog: &Catalog, column: ColumnId) -> Vec<ColumnId> {
    let mut lineage = vec![column];
    while let Some(parent) =
        lineage.iter().flat_map(|it| catalog.parents_of(*it)).find(|it| !lineage.contains(it))
    {
        lineage.push(parent);
    }
    lineage
}

fn mismatch(cx: &Context<'_>, left: ColumnId, right: ColumnId) -> Option<Finding> {
    let catalog = cx.catalog;
    let (left_lineage, right_lineage) = (lineage(catalog, left), lineage(catalog, right));
    if left_lineage.iter().any(|it| right_lineage.contains(it)) {
        return None;
    }
    // The table whose rows a column identifies, where the keys say so.
    let entity = |lineage: &[ColumnId]| {
        let root = lineage[lineage.len() - 1];
        (lineage.len() > 1 || catalog.is_referenced(root) || catalog.is_primary_key(root))
            .then_some(root.table)
    };
    let same_name =
        words::fold(&catalog.column(left).name) == words::fold(&catalog.column(right).name);
    let has_path =
        !paths::shortest(catalog, &[left.table], |it| it == right.table, MOST_STEPS).is_empty();
    let identifiers = [left, right].map(|it| catalog.is_identifier(it));
    if identifiers == [false, false] && (same_name || !has_path) {
        return None;
    }

    let (left_name, right_name) = (catalog.name_of(left), catalog.name_of(right));
    let other_column = cx.dialect.spell(&catalog.column(right).name);
    let other_table = catalog.tables[right.table].spelled(cx.dialect);
    let is_typed = cx.dialect != Dialect::Sqlite
        && catalog.column(left).kind.is_number() != catalog.column(right).kind.is_number();
    if is_typed
        || !cx.any_stored(
            CODE,
            left,
            &format!("{{}} IN (SELECT o.{other_column} FROM {other_table} o)"),
        )?
    {
        let is_filled = |id: ColumnId| catalog.profile(id).is_none_or(|it| it.distinct > 0);
        let message =
            format!("{left_name} and {right_name} have no value in common, so nothing matches");
        return (is_filled(left) && is_filled(right)).then(|| Finding::error(CODE, message));
    }
    let (one, other) = (entity(&left_lineage)?, entity(&right_lineage)?);
    let is_number = |id: ColumnId| {
        catalog
            .profile(id)
            .map_or(catalog.column(id).kind.is_number(), |it| it.number_range.is_some())
    };
    let is_extension = same_name && left_lineage.len() + right_lineage.len() == 2 && !has_path;
    if one == other || is_extension || !is_number(left) {
        return None;
    }
    let is_declared =
        |table: usize| catalog.relationships.iter().any(|it| it.declared && it.parent == table);
    let severity = if has_path && (is_declared(one) || is_declared(other)) {
        Severity::Error
    } else {
        Severity::Warning
    };
    let (one, other) =
        (words::plural(&catalog.tables[one].noun()), words::plural(&catalog.tables[other].noun()));
    let message = format!(
        "{left_name} identifies {one} and {right_name} identifies {other}: they match only by chance"
    );
    Some(Finding::new(severity, CODE, message))
}

fn key_hint(catalog: &Catalog, left: ColumnId, right: ColumnId) -> String {
    let ways = paths::shortest(catalog, &[left.table], |it| it == right.table, MOST_STEPS);
    let ways: Vec<String> = ways.iter().take(2).map(|it| it.describe(catalog)).collect();
    if ways.is_empty() {
        "no key links these tables".to_owned()
    } else {
        format!("join on {}", ways.join(", or on "))
    }
}

/// The only way, or the only one through a column that the author chose.
fn best<'a>(ways: Vec<Path<'a>>, chosen: &[ColumnId]) -> Option<Path<'a>> {
    let is_sole = ways.len() == 1;
    sole(ways.into_iter().filter(|way| is_sole || chosen.iter().any(|it| way.uses(*it))))
}

fn rejoin<'a>(
    cx: &Context<'a>,
    scope: &Scope<'a>,
    link: &Link<'a>,
    chosen: [ColumnId; 2],
) -> Option<(String, Mend)> {
    let (condition, ends) = (link.expr?, [link.left.relation, link.right.relation]);
    along_keys(cx, scope, condition, ends, chosen.map(|it| it.table), &chosen)
}

/// Replaces the one condition between two relations: in place, or else by way of other tables.
fn along_keys<'a>(
    cx: &Context<'a>,
    scope: &Scope<'a>,
    condition: &'a Expr,
    ends: [usize; 2],
    [from, to]: [usize; 2],
    chosen: &[ColumnId],
) -> Option<(String, Mend)> {
    is_the_only_link(cx, scope, condition, ends).then_some(())?;
    best(paths::shortest(cx.catalog, &[from], |it| it == to, 1), chosen)
        .and_then(|path| in_place(cx, scope, condition, ends, &path))
        .or_else(|| connect(cx, scope, Some(condition), ends, chosen))
}

/// Between tables that are joined anyway, an equality is a filter, which no mend may replace.
fn is_the_only_link(
    cx: &Context<'_>,
    scope: &Scope<'_>,
    condition: &Expr,
    ends: [usize; 2],
) -> bool {
    let groups = components(cx, scope, Some(condition));
    groups[ends[0]] != groups[ends[1]]
}

fn in_place<'a>(
    cx: &Context<'a>,
    scope: &Scope<'a>,
    condition: &Expr,
    ends: [usize; 2],
    path: &Path<'_>,
) -> Option<(String, Mend)> {
    let equality = |(own, other)| {
        Some(format!(
            "{} = {}",
            cx.spell(scope.column_from(ends[0], own)?),
            cx.spell(scope.column_from(ends[1], other)?)
        ))
    };
    let sql = path.pairs(0).map(equality).collect::<Option<Vec<_>>>()?.join(" AND ");
    Some((format!("join on {sql}"), cx.mend().replace(condition, &sql)?))
}

/// Links the groups of relations around `ends` along keys, in place of a wrong condition.
pub(super) fn connect<'a>(
    cx: &Context<'a>,
    scope: &Scope<'a>,
    wrong: Option<&'a Expr>,
    ends: [usize; 2],
    chosen: &[ColumnId],
) -> Option<(String, Mend)> {
    let groups = components(cx, scope, wrong);
    let tables_around = |end: usize| -> Vec<usize> {
        let members =
            scope.relations.iter().zip(&groups).filter(|(_, group)| **group == groups[end]);
        members.filter_map(|(relation, _)| relation.table).collect()
    };
    let (starts, goals) = (tables_around(ends[0]), tables_around(ends[1]));
    let path =
        best(paths::shortest(cx.catalog, &starts, |it| goals.contains(&it), MOST_STEPS), chosen)?;
    // A long way that also changes direction is as likely a sign of the wrong table.
    let ascents =
        path.steps.iter().zip(&path.tables).filter(|(step, from)| step.child == **from).count();
    if path.steps.len() > 2 && (1..path.steps.len()).contains(&ascents) {
        return None;
    }
    let mut joins = Joins::of(cx, scope)?;
    wrong.into_iter().for_each(|it| joins.drop_condition(it));
    // A table on the way may be in FROM already, joined to neither side.
    let mut near = joins.member_for(path.tables[0])?;
    for at in 0..path.steps.len() {
        let step = Path { tables: path.tables[at..at + 2].to_vec(), steps: vec![path.steps[at]] };
        near = joins.follow(&step, near, joins.member_for(step.end()))?;
    }
    Some((format!("join on {}", path.describe(cx.catalog)), joins.into_mend()?))
}

/// The join along keys, for an equality between two tables in which `unknown` names no column.
pub(in crate::check) fn for_broken_condition<'a>(
    cx: &Context<'a>,
    scope: &Scope<'a>,
    unknown: &Expr,
) -> Option<(String, Mend)> {
    let (condition, left, right) =
        scope.conditions().into_iter().find_map(|condition| match unnested(condition) {
            Expr::BinaryOp { left, op: BinaryOperator::Eq, right }
                if [address(&**left), address(&**right)].contains(&address(unknown)) =>
            {
                Some((condition, left, right))
            }
            _ => None,
        })?;
    let relation = |side: &Expr| match side {
        Expr::CompoundIdentifier(parts) => {
            scope.relations.iter().position(|it| cx.is_called(it, &parts[0]))
        }
        _ => None,
    };
    let ends = [relation(left)?, relation(right)?];
    let tables = [scope.relations[ends[0]].table?, scope.relations[ends[1]].table?];
    let chosen: Vec<ColumnId> = [left, right].into_iter().filter_map(|it| cx.origin(it)).collect();
    along_keys(cx, scope, condition, ends, tables, &chosen)
}
