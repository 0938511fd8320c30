//! A business term that the question names, and that the query works out in some other way.

use std::collections::HashSet;

use sqlparser::ast::{BinaryOperator, Expr};

use crate::check::Finding;
use crate::check::context::Context;
use crate::{syntax, words};

pub(super) fn check(cx: &Context<'_>) {
    let Some(question) = cx.question.filter(|_| cx.is_understood()) else { return };
    let columns = cx.expressions().filter_map(|it| cx.column(it));
    let read: HashSet<String> = columns.map(|it| cx.field(it).name.to_lowercase()).collect();
    let literals: Vec<String> = cx.literals().iter().map(|it| words::fold(&it.text())).collect();
    for term in &question.background.terms {
        // A whole query can be rewritten in too many ways to compare.
        let Some(sql) = &term.sql else { continue };
        let Some(definition) = syntax::parse_expr(cx.dialect, sql) else { continue };
        if let Some(gone) = syntax::descendants(&definition).into_iter().find(|it| is_gone(cx, it))
        {
            let message = format!("\"{}\" is defined with {gone}, which does not exist", term.name);
            let finding =
                Finding::warning("term-outdated", message).hint("see `querent knowledge check`");
            cx.push(Finding { is_for_the_asker: true, ..finding }, None);
            continue;
        }
        let is_column = |name: &String| {
            cx.catalog.tables.iter().any(|table| table.column_named(name).is_some())
        };
        let missing = |part: &Expr| {
            let name = match part {
                Expr::Identifier(name) => name,
                Expr::CompoundIdentifier(names) => names.last()?,
                Expr::Value(value) => {
                    let text = value.value.clone().into_string()?;
                    let is_word = text.chars().all(|it| it.is_alphabetic() || it == ' ');
                    return (is_word && !literals.contains(&words::fold(&text)))
                        .then(|| part.to_string());
                }
                Expr::BinaryOp { left, op, right } if is_threshold(left, op) => {
                    let number = right.to_string().parse().ok()?;
                    let is_used = cx.literals().iter().any(|it| it.number() == Some(number));
                    return (!is_used).then(|| part.to_string());
                }
                _ => return None,
            };
            Some(name.value.to_lowercase()).filter(|it| !read.contains(it) && is_column(it))
        };
        if let Some(missing) = syntax::descendants(&definition).into_iter().find_map(missing) {
            let message = format!(
                "\"{}\" is defined with {missing}, which the query does not use",
                term.name
            );
            let hint = format!("write it as {}", words::shortened(sql.trim(), 300));
            cx.push(Finding::warning("term-ignored", message).hint(hint), None);
        }
    }
}

/// A number of days, or one in a formula, may rightly be written in another way.
fn is_threshold(subject: &Expr, operator: &BinaryOperator) -> bool {
    use BinaryOperator::{Eq, Gt, GtEq, Lt, LtEq, NotEq};
    matches!(subject, Expr::Identifier(_) | Expr::CompoundIdentifier(_))
        && matches!(operator, Eq | NotEq | Lt | LtEq | Gt | GtEq)
}

fn is_gone(cx: &Context<'_>, part: &Expr) -> bool {
    let Expr::CompoundIdentifier(names) = part else { return false };
    let [.., table, column] = &names[..] else { return false };
    let mut tables =
        cx.catalog.tables.iter().filter(|it| it.name.eq_ignore_ascii_case(&table.value)).peekable();
    tables.peek().is_some() && tables.all(|it| it.column_named(&column.value).is_none())
}
