//! A table that the database does not have.

use sqlparser::ast::{Expr, ObjectName, TableAlias, TableFactor};

use super::{is_respelling, is_typo, nearest};
use crate::bind::{Problem, Scope};
use crate::catalog::Table;
use crate::check::Finding;
use crate::check::context::Context;
use crate::mend::Mend;
use crate::mend::paths::sole;
use crate::{syntax, words};

pub(super) fn check(cx: &Context<'_>) {
    for problem in &cx.problems {
        let Problem::UnknownTable { scope, relation, name } = problem else { continue };
        let written = syntax::last_ident(name).map_or("", |it| &it.value);
        let tables = || cx.catalog.tables.iter();
        let meant = sole(tables().filter(|it| is_respelling(written, &it.name)))
            .or_else(|| sole(tables().filter(|it| is_typo(written, &it.name))));
        let near = nearest(written, tables().map(|it| (it.name.clone(), it.full_name())));
        let hint = match meant {
            Some(table) => format!("use {}", table.spelled(cx.dialect)),
            None if near.is_empty() => {
                let names: Vec<String> = tables().take(12).map(Table::full_name).collect();
                format!("the tables include {}", words::listed(&names, "and"))
            }
            None => format!("did you mean {}?", words::listed(&near, "or")),
        };
        let finding =
            Finding::error("unknown-table", format!("there is no table {name}")).hint(hint);
        cx.report(
            finding,
            *name,
            meant.and_then(|it| renaming(cx, &cx.scopes[*scope], *relation, it)),
        );
    }
}

/// The old name stays on as an alias, if the columns use it.
fn renaming(cx: &Context<'_>, scope: &Scope<'_>, relation: usize, table: &Table) -> Option<Mend> {
    let wrong = &scope.relations[relation];
    let is_used = cx.expressions().any(|expr| match expr {
        Expr::CompoundIdentifier(parts) => cx.is_called(wrong, &parts[0]),
        _ => false,
    });
    let real = ObjectName::from(table.path().map(|it| cx.dialect.ident(it)).collect::<Vec<_>>());
    let mut factor = wrong.factor.clone();
    let TableFactor::Table { name, alias, .. } = &mut factor else { return None };
    let kept = TableAlias {
        explicit: false,
        name: wrong.qualifier?.clone(),
        columns: Vec::new(),
        at: None,
    };
    (*name, *alias) = (real, alias.take().or(is_used.then_some(kept)));
    Some(cx.mend().replace_factor(scope.select, wrong.factor, factor))
}
