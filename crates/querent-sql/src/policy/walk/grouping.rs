//! PostgreSQL lets a query that groups by a table's primary key select the table's other columns.
//! A stand-in has no key, so those columns are grouped by as well, which makes the same groups.

use sqlparser::ast::{Expr, Ident, Select, SelectItem, Spanned};

use super::{Relation, Walk};
use crate::catalog::{Column, Kind};
use crate::policy::edits::Edit;
use crate::policy::{Denial, functions};
use crate::{Dialect, Span, syntax};

/// Types of no known kind that can be compared. `json` is one that cannot.
const COMPARABLE: &str = "inet interval jsonb money uuid";
const ELEMENTS: &str = "bigint boolean date integer numeric smallint text";

impl Walk<'_> {
    pub(super) fn widen_grouping(&mut self, select: &Select) -> Result<(), Denial> {
        if self.dialect != Dialect::Postgres || syntax::group_keys(select).is_empty() {
            return Ok(());
        }
        for relation in self.scope().clone() {
            self.widening(select, &relation).map_or(Ok(()), |edit| self.edit(edit))?;
        }
        Ok(())
    }

    fn widening(&self, select: &Select, relation: &Relation<'_>) -> Option<Edit> {
        let (table, alias) = (relation.replaced?, self.dialect.folded(relation.name.as_ref()?));
        let key_for = |column: usize| {
            let is = |name: &Ident, stored: &str| self.dialect.refers_to(name, stored);
            let column = &table.columns[column].name;
            syntax::group_keys(select).iter().find(|key| {
                match syntax::unnested(meaning(select, key)) {
                    Expr::Identifier(name) => is(name, column),
                    Expr::CompoundIdentifier(parts) => {
                        matches!(&parts[..], [.., own, name] if is(own, &alias) && is(name, column))
                    }
                    _ => false,
                }
            })
        };
        let keys: Vec<&Expr> =
            table.primary_key.iter().map(|it| key_for(*it)).collect::<Option<_>>()?;
        let mut after = Span::locate(self.sql, keys.first()?.span())?.end;
        // The parser's span stops short of closing parentheses.
        let mut key = *keys.first()?;
        while let Expr::Nested(inner) = key {
            after += self.sql[after..].find(')')? + 1;
            key = inner;
        }

        let (text, has_star) = (self.sql.to_lowercase(), select.projection.iter().any(is_star));
        let is_wanted = |it: &&Column| {
            (has_star || text.contains(&it.name.to_lowercase()))
                && (it.kind != Kind::Unknown || is_comparable(&it.declared_type))
        };
        let spelled = |it: &Column| {
            format!(", {}.{}", self.dialect.spell(&alias), self.dialect.spell(&it.name))
        };
        Some(Edit::insertion(after, table.columns.iter().filter(is_wanted).map(spelled).collect()))
    }
}

fn is_comparable(declared_type: &str) -> bool {
    match declared_type.strip_suffix("[]") {
        Some(element) => {
            functions::is_among(COMPARABLE, element) || functions::is_among(ELEMENTS, element)
        }
        None => functions::is_among(COMPARABLE, declared_type),
    }
}

/// What a key stands for, if it is an ordinal.
fn meaning<'a>(select: &'a Select, key: &'a Expr) -> &'a Expr {
    let ordinal = syntax::whole_number(key).filter(|_| matches!(key, Expr::Value(_)));
    match ordinal.and_then(|it| select.projection.get(..it)) {
        Some(
            [before @ .., SelectItem::UnnamedExpr(expr) | SelectItem::ExprWithAlias { expr, .. }],
        ) if !before.iter().any(is_star) => expr,
        _ => key,
    }
}

fn is_star(item: &SelectItem) -> bool {
    matches!(item, SelectItem::Wildcard(_) | SelectItem::QualifiedWildcard(..))
}
