//! Walks the whole tree for writes, locks, calls and forbidden tables.

use std::ops::ControlFlow;

use sqlparser::ast::{
    AccessExpr, Expr, FunctionArg, FunctionArgExpr, Ident, InTarget, ObjectName, Query, Select,
    SelectItem, SetExpr, Statement, TableFactor, Value, ValueWithSpan, Visitor,
};

use super::refusal::{Refusal, RefusalKind};
use super::{Guard, clauses, functions, relations};
use crate::Dialect::{Duckdb, Mssql, Mysql, Oracle, Postgres};
use crate::syntax::visit;

const HARMLESS_TABLE_HINTS: &str =
    "forcescan forceseek index noexpand nolock nowait readcommitted readpast readuncommitted";

pub(super) fn check(guard: &Guard, sql: &str, tree: &Query) -> Result<(), Refusal> {
    visit::walk(tree, &mut Walk { guard, sql }).break_value().map_or(Ok(()), Err)
}

struct Walk<'a> {
    guard: &'a Guard,
    sql: &'a str,
}

type Verdict = ControlFlow<Refusal>;
const PASS: Verdict = ControlFlow::Continue(());

impl Visitor for Walk<'_> {
    type Break = Refusal;

    /// A statement inside a query is always a write.
    fn pre_visit_statement(&mut self, _: &Statement) -> Verdict {
        ControlFlow::Break(clauses::write())
    }

    fn pre_visit_query(&mut self, query: &Query) -> Verdict {
        if !query.locks.is_empty() {
            return ControlFlow::Break(clauses::locking_read());
        }
        if query.settings.is_some() || !query.pipe_operators.is_empty() {
            return ControlFlow::Break(unchecked_syntax());
        }
        let mut pending = vec![&*query.body];
        while let Some(body) = pending.pop() {
            match body {
                SetExpr::SetOperation { left, right, .. } => pending.extend([&**left, &**right]),
                // Where an engine has `TABLE name`, it was already rewritten as a SELECT.
                SetExpr::Table(_) => return ControlFlow::Break(unchecked_syntax()),
                _ => {}
            }
        }
        PASS
    }

    fn pre_visit_select(&mut self, select: &Select) -> Verdict {
        if select.into.is_some() {
            return ControlFlow::Break(clauses::select_into());
        }
        for item in &select.projection {
            // T-SQL's `@total = x` parses as an alias.
            if let SelectItem::ExprWithAlias { alias, .. } = item
                && self.guard.dialect == Mssql
                && alias.quote_style.is_none()
                && alias.value.starts_with('@')
            {
                return self.refuse(Some(clauses::assignment()), &[alias]);
            }
        }
        PASS
    }

    fn pre_visit_relation(&mut self, name: &ObjectName) -> Verdict {
        let name = parts(name)?;
        self.refuse(relations::refusal(self.guard, &name), &name)
    }

    fn pre_visit_table_factor(&mut self, table: &TableFactor) -> Verdict {
        match table {
            TableFactor::Table { name, args, with_hints, .. } => {
                if !with_hints.iter().all(is_harmless_hint) {
                    return self.refuse(Some(clauses::locking_read()), &parts(name)?);
                }
                match args {
                    Some(args) if !self.is_bare_hint(&parts(name)?, &args.args) => self.call(name),
                    _ => PASS,
                }
            }
            TableFactor::Function { name, .. } => self.call(name),
            TableFactor::SemanticView { .. } => ControlFlow::Break(unchecked_syntax()),
            _ => PASS,
        }
    }

    fn pre_visit_expr(&mut self, expr: &Expr) -> Verdict {
        match expr {
            Expr::Function(function) => self.call(&function.name),
            Expr::In { target: InTarget::Table { name, args: Some(_) }, .. } => self.call(name),
            Expr::Identifier(name) => self.column(&[name]),
            Expr::CompoundIdentifier(name) => self.column(&name.iter().collect::<Vec<_>>()),
            Expr::CompoundFieldAccess { root, access_chain } => self.fields(root, access_chain),
            _ => PASS,
        }
    }

    /// T-SQL reads `$` as an amount of money, and whatever follows as more SQL.
    fn pre_visit_value(&mut self, value: &ValueWithSpan) -> Verdict {
        match &value.value {
            Value::Placeholder(text)
                if self.guard.dialect == Mssql && text.contains(char::is_alphabetic) =>
            {
                ControlFlow::Break(unchecked_syntax().at(self.sql, value.span))
            }
            _ => PASS,
        }
    }
}

impl Walk<'_> {
    fn call(&self, name: &ObjectName) -> Verdict {
        let name = parts(name)?;
        self.refuse(functions::refusal(self.guard, &name), &name)
    }

    /// What looks like a column can be a sequence, or a call without parentheses.
    fn column(&self, name: &[&Ident]) -> Verdict {
        let is_sequence = matches!(self.guard.dialect, Oracle | Mysql)
            && name.iter().skip(1).any(|part| {
                is_named(&Ident::new(deunicode::deunicode(&part.value)), "nextval currval")
            });
        if is_sequence {
            return self.refuse(Some(clauses::sequence()), name);
        }
        self.refuse(functions::hidden_call_refusal(self.guard, name), name)
    }

    fn fields(&self, root: &Expr, chain: &[AccessExpr]) -> Verdict {
        let dialect = self.guard.dialect;
        let qualifier = if let Expr::Identifier(name) = root { Some(name) } else { None };
        for access in chain {
            match access {
                AccessExpr::Subscript(_) => {}
                // PostgreSQL reads `(x).f` as `f(x)` when x has no such field.
                AccessExpr::Dot(Expr::Identifier(field)) if dialect == Postgres => {
                    if !may_have_fields(root) || functions::is_system_function(&field.value) {
                        self.refuse(functions::refusal(self.guard, &[field]), &[field])?;
                    }
                }
                AccessExpr::Dot(Expr::Identifier(field)) => {
                    self.column(&qualifier.into_iter().chain([field]).collect::<Vec<_>>())?;
                }
                AccessExpr::Dot(_) if dialect == Duckdb => {}
                AccessExpr::Dot(Expr::Function(function)) => {
                    let name: Vec<_> =
                        qualifier.into_iter().chain(parts(&function.name)?).collect();
                    self.refuse(functions::refusal(self.guard, &name), &name)?;
                }
                AccessExpr::Dot(Expr::Value(_)) => {}
                _ if qualifier.is_some_and(|schema| is_named(schema, "pg_catalog")) => {}
                // `schema.trim(x)` parses as the built-in syntax, but calls that schema's function.
                AccessExpr::Dot(_) => return ControlFlow::Break(unchecked_syntax()),
            }
        }
        PASS
    }

    /// T-SQL's `orders (NOLOCK)` parses as a call.
    fn is_bare_hint(&self, table: &[&Ident], arguments: &[FunctionArg]) -> bool {
        let [FunctionArg::Unnamed(FunctionArgExpr::Expr(Expr::Identifier(hint)))] = arguments
        else {
            return false;
        };
        self.guard.dialect == Mssql
            && is_named(hint, "nolock")
            && !table.iter().any(|part| is_named(part, "sys") || part.value.starts_with("fn_"))
    }

    fn refuse(&self, refusal: Option<Refusal>, name: &[&Ident]) -> Verdict {
        let Some(refusal) = refusal else { return PASS };
        let span = sqlparser::tokenizer::Span::union_iter(name.iter().map(|part| part.span));
        ControlFlow::Break(refusal.at(self.sql, span))
    }
}

fn parts(name: &ObjectName) -> ControlFlow<Refusal, Vec<&Ident>> {
    let parts: Option<Vec<_>> = name.0.iter().map(|part| part.as_ident()).collect();
    parts.map_or_else(|| ControlFlow::Break(unchecked_syntax()), ControlFlow::Continue)
}

fn may_have_fields(expr: &Expr) -> bool {
    match expr {
        Expr::Nested(inner) => may_have_fields(inner),
        Expr::CompoundFieldAccess { root, .. } => may_have_fields(root),
        Expr::Identifier(_) | Expr::CompoundIdentifier(_) | Expr::Function(_) => true,
        _ => false,
    }
}

fn is_harmless_hint(hint: &Expr) -> bool {
    let name = match hint {
        Expr::Identifier(name) => Some(name),
        Expr::Function(function) => function.name.0.first().and_then(|part| part.as_ident()),
        Expr::BinaryOp { left, .. } => return is_harmless_hint(left),
        _ => None,
    };
    name.is_some_and(|name| is_named(name, HARMLESS_TABLE_HINTS))
}

fn is_named(name: &Ident, names: &str) -> bool {
    names.split(' ').any(|candidate| candidate.eq_ignore_ascii_case(&name.value))
}

fn unchecked_syntax() -> Refusal {
    let message = "the query uses syntax that cannot be checked";
    Refusal::new(RefusalKind::Syntax, message, "write it as a plain SELECT")
}
