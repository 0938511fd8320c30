//! Turns a row filter into a condition that means the same wherever it stands.
//!
//! Every column is tied to an alias of ours. One that was dropped is then an error, and never a
//! column of some other table or of the caller's query.

use std::ops::ControlFlow;

use sqlparser::ast::{Expr, Ident, TableFactor};
use sqlparser::tokenizer::{Token, TokenWithSpan, Tokenizer};

use super::edits::{self, Edit};
use super::rules::Filter;
use super::values::{self, Placeholder};
use super::{Attributes, PREFIX, excerpt, stand_in};
use crate::bind::{Binding, Problem};
use crate::catalog::{Catalog, Table};
use crate::guard::Guard;
use crate::syntax::{self, visit};
use crate::{Dialect, Span};

const NO_ROWS: &str = "(1 = 0)";

/// The condition, in parentheses. An error is the cause, and the fix, in words.
pub(super) fn condition(
    filter: &Filter<'_>,
    table: &Table,
    catalog: &Catalog,
    guard: &Guard,
    attributes: &Attributes,
) -> Result<String, String> {
    let dialect = catalog.dialect;
    let (name, alias) = (table.spelled(dialect), dialect.spell(filter.table_name));
    let head = format!("SELECT 1 FROM {name} {alias} WHERE ");
    let (sql, placeholders) = as_query(dialect, &head, filter.condition)?;
    let query = guard.admit(&sql).map_err(|refusal| refusal.to_string())?;
    if !query.tree_is_exact() {
        return Err("some of its syntax cannot be checked. Write it more plainly".to_owned());
    }
    let binding = Binding::of(query.tree(), catalog);
    check_names(&binding)?;

    let mut edits = table_edits(&sql, &binding)?;
    let tied = visit::expressions(query.tree(), |expr| match column_edit(&sql, &binding, expr) {
        Ok(edit) => {
            edits.extend(edit);
            ControlFlow::Continue(())
        }
        Err(cause) => ControlFlow::Break(cause),
    });
    tied.break_value().map_or(Ok(()), Err)?;
    for placeholder in &placeholders {
        match values::edit(&sql, &binding, placeholder, attributes) {
            Some(edit) => edits.push(edit),
            None => return Ok(NO_ROWS.to_owned()),
        }
    }
    let text = edits::applied(&sql, edits).ok_or("it cannot be read. Write it more plainly")?;
    Ok(text[head.len()..].to_owned())
}

/// The condition after `head`, with an empty string where each placeholder was.
fn as_query(
    dialect: Dialect,
    head: &str,
    condition: &str,
) -> Result<(String, Vec<Placeholder>), String> {
    let tokens = Tokenizer::new(dialect.grammar(), condition).tokenize_with_location();
    let tokens = tokens.map_err(|error| excerpt(error.message).to_lowercase())?;
    check_parentheses(&tokens)?;
    let (mut sql, mut placeholders, mut done) = (format!("{head}("), Vec::new(), 0);
    for (at, pair) in tokens.windows(2).enumerate() {
        let (Token::Colon, Token::Word(word)) = (&pair[0].token, &pair[1].token) else { continue };
        // As in `tags[1:n]`.
        let is_slice = at > 0 && matches!(tokens[at - 1].token, Token::Word(_) | Token::Number(..));
        let span = Span::locate(condition, pair[0].span.union(&pair[1].span));
        let Some(span) = span.filter(|_| !is_slice && word.quote_style.is_none()) else { continue };
        sql.push_str(&condition[done..span.start]);
        let place = Span { start: sql.len(), end: sql.len() + 2 };
        placeholders.push(Placeholder { name: word.value.clone(), span: place });
        sql.push_str("''");
        done = span.end;
    }
    // The line break ends a comment.
    Ok((format!("{sql}{}\n)", &condition[done..]), placeholders))
}

/// `a) OR (b` would get out of the parentheses that it is put in.
fn check_parentheses(tokens: &[TokenWithSpan]) -> Result<(), String> {
    let depth = tokens.iter().try_fold(0_usize, |depth, it| match it.token {
        Token::LParen => Some(depth + 1),
        Token::RParen => depth.checked_sub(1),
        _ => Some(depth),
    });
    if depth == Some(0) { Ok(()) } else { Err("its parentheses do not match".to_owned()) }
}

fn check_names(binding: &Binding<'_>) -> Result<(), String> {
    let cause = match (binding.problems.first(), binding.gaps.first()) {
        (Some(Problem::UnknownTable { name, .. }), _) => {
            format!("there is no table `{}`", excerpt(name))
        }
        (Some(Problem::UnknownColumn { name, .. }), _) => no_column(name),
        (Some(Problem::AmbiguousColumn { expr, .. }), _) => {
            format!("several tables have `{}`. Put the table's name before it", excerpt(expr))
        }
        (None, Some(gap)) => format!("{gap} cannot be checked. Write it without that"),
        (None, None) if binding.scopes.iter().any(|it| !it.ctes.is_empty()) => {
            "it has a WITH clause. Use a subquery".to_owned()
        }
        (None, None) => return Ok(()),
    };
    Err(cause)
}

fn no_column(name: &Ident) -> String {
    let name = excerpt(&name.value);
    format!("there is no column `{name}`. Write text as '{name}', and an attribute as :{name}")
}

fn alias(scope: usize, relation: usize) -> String {
    if scope == 0 { stand_in::row_alias() } else { format!("{PREFIX}_{scope}_{relation}") }
}

/// Gives each table of a subquery its alias.
fn table_edits(sql: &str, binding: &Binding<'_>) -> Result<Vec<Edit>, String> {
    let mut edits = Vec::new();
    for scope in binding.scopes.iter().skip(1) {
        for (at, relation) in scope.relations.iter().enumerate() {
            if !relation.merged.is_empty() {
                return Err("it has a join with USING or NATURAL. Use ON".to_owned());
            }
            let span = relation.qualifier.and_then(|it| edits::span_of(sql, it, it));
            let span = span.ok_or("a subquery in FROM has no alias. Give it one")?;
            edits.push(match relation.factor {
                TableFactor::Table { alias: None, .. } => {
                    Edit::insertion(span.end, format!(" {}", alias(scope.id, at)))
                }
                _ => Edit { span, text: alias(scope.id, at) },
            });
        }
    }
    Ok(edits)
}

fn column_edit(sql: &str, binding: &Binding<'_>, expr: &Expr) -> Result<Option<Edit>, String> {
    let parts = match expr {
        Expr::Identifier(name) => std::slice::from_ref(name),
        Expr::CompoundIdentifier(parts) => &parts[..],
        _ => return Ok(None),
    };
    let (Some(first), Some(last)) = (parts.first(), parts.last()) else { return Ok(None) };
    match (binding.column(expr), edits::span_of(sql, first, last)) {
        _ if binding.output_named_by(syntax::unnested(expr)).is_some() => Ok(None),
        (Some(column), Some(span)) => {
            let name = binding.catalog.dialect.spell(&binding.field(column).name);
            let text = format!("{}.{name}", alias(column.scope, column.relation));
            Ok(Some(Edit { span, text }))
        }
        // A word such as `day` or `sysdate`. On a server, no outer query can lend it a meaning.
        _ if binding.catalog.dialect.runs_on_a_server() && parts.len() == 1 => Ok(None),
        _ => Err(no_column(last)),
    }
}
