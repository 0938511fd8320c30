//! Resolves the names in expressions, by each dialect's rules for aliases and outer queries.

use sqlparser::ast::{Expr, Ident};

use super::queries::Place;
use super::{Binding, Clause, ColumnRef, Problem, Relation, Role};
use crate::Dialect;
use crate::syntax::{self, address, unnested};
use crate::words;

/// Words that stand where a column could, and are none.
const PSEUDO_COLUMNS: &str = "rowid _rowid_ oid ctid xmin tableoid rownum level sysdate \
    systimestamp true false current_date current_time current_timestamp current_user user";
/// Functions whose first argument is a word such as `day`.
const TAKING_A_UNIT: &str = "dateadd datediff datediff_big datename datepart datetrunc \
    date_bucket timestampadd timestampdiff get_format";
/// The checks follow aliases, and each link of a chain can double their work.
const MOST_ALIASES: usize = 32;

impl<'a> Binding<'a> {
    /// A key of GROUP BY or ORDER BY, which may be an output's ordinal or alias.
    pub(super) fn bind_key(&mut self, scope: usize, clause: Clause, key: &'a Expr) {
        let by_ordinal = syntax::whole_number(key).and_then(|it| it.checked_sub(1));
        let by_alias = || match unnested(key) {
            Expr::Identifier(name) if clause == Clause::OrderBy => {
                self.output_called(scope, name, false)
            }
            _ => None,
        };
        match by_ordinal.filter(|it| *it < self.scopes[scope].outputs.len()).or_else(by_alias) {
            Some(output) => {
                self.outputs.insert(address(unnested(key)), (scope, output));
                self.scopes[scope].expressions.push((clause, unnested(key)));
            }
            None => self.bind_expr(scope, clause, key),
        }
    }

    /// How many aliases there would be to replace, if this output were written out.
    fn aliases_behind(&self, scope: usize, output: usize) -> usize {
        let parts =
            self.scopes[scope].outputs[output].expr.into_iter().flat_map(syntax::descendants);
        let named = parts.filter_map(|it| self.outputs.get(&address(it)));
        named.map(|&(scope, output)| 1 + self.aliases_behind(scope, output)).sum()
    }

    pub(super) fn bind_expr(&mut self, scope: usize, clause: Clause, expr: &'a Expr) {
        self.scopes[scope].expressions.push((clause, expr));
        match expr {
            Expr::Identifier(name) => self.bind_name(scope, clause, expr, None, name),
            Expr::CompoundIdentifier(parts) => {
                if let [.., qualifier, name] = &parts[..] {
                    self.bind_name(scope, clause, expr, Some(qualifier), name);
                }
            }
            _ => {}
        }
        let Some(parts) = syntax::parts(expr) else {
            return self.gap(scope, format!("`{}`", words::shortened(&expr.to_string(), 40)));
        };
        let takes_unit = self.catalog.dialect != Dialect::Duckdb
            && parts.len() > 1 + usize::from(self.catalog.dialect == Dialect::Mysql)
            && syntax::call(expr)
                .is_some_and(|call| TAKING_A_UNIT.split(' ').any(|it| it == call.name));
        for part in parts.into_iter().skip(usize::from(takes_unit)) {
            self.bind_expr(scope, clause, part);
        }
        if let Some(query) = syntax::subquery(expr) {
            let place = Place {
                outer: Some(scope),
                role: Role::Operand,
                ctes: self.scopes[scope].ctes.clone(),
            };
            let shape = self.bind_query(query, &place);
            self.absorb(scope, &shape);
        }
    }

    fn bind_name(
        &mut self,
        scope: usize,
        clause: Clause,
        expr: &'a Expr,
        qualifier: Option<&'a Ident>,
        name: &'a Ident,
    ) {
        let mut searched = Some(scope);
        while let Some(current) = searched {
            let (candidates, is_open) = self.columns_called(current, qualifier, name);
            match candidates[..] {
                [column] => {
                    self.columns.insert(address(expr), column);
                    return self.scopes[scope]
                        .borrowed
                        .extend((current != scope).then_some(column));
                }
                [_, _, ..] => {
                    self.scopes[scope].understood = false;
                    return self.problems.push(Problem::AmbiguousColumn { expr, candidates });
                }
                [] if is_open => return,
                [] => {}
            }
            let sees_aliases =
                qualifier.is_none() && (current != scope || self.sees_aliases(clause));
            if let Some(output) = self.output_called(current, name, true).filter(|_| sees_aliases) {
                if self.aliases_behind(current, output) > MOST_ALIASES {
                    return self.gap(scope, "a long chain of aliases");
                }
                self.outputs.insert(address(expr), (current, output));
                if current != scope {
                    // An outer query's alias brings in the columns that it is made of.
                    let columns = self.columns_in(expr);
                    self.scopes[scope].borrow_each(columns);
                }
                return;
            }
            searched = self.scopes[current].outer;
        }

        let dialect = self.catalog.dialect;
        let is_pseudo = PSEUDO_COLUMNS.split(' ').any(|it| it.eq_ignore_ascii_case(&name.value))
            || name.value.starts_with('@');
        let is_whole_row =
            || self.scopes[scope].relations.iter().any(|it| self.is_called(it, name));
        let is_struct =
            || qualifier.is_some_and(|it| !self.columns_called(scope, None, it).0.is_empty());
        if is_pseudo {
            return;
        }
        if dialect == Dialect::Sqlite && qualifier.is_none() && name.quote_style == Some('"') {
            self.strings.insert(address(expr));
        } else if matches!(dialect, Dialect::Postgres | Dialect::Duckdb)
            && ((qualifier.is_none() && is_whole_row()) || is_struct())
        {
            self.gap(scope, format!("`{expr}`"));
        } else {
            self.scopes[scope].understood = false;
            self.problems.push(Problem::UnknownColumn { scope, expr: Some(expr), qualifier, name });
        }
    }

    /// The columns that a name could mean in one scope, and whether there may be others.
    fn columns_called(
        &self,
        id: usize,
        qualifier: Option<&Ident>,
        name: &Ident,
    ) -> (Vec<ColumnRef>, bool) {
        let (mut candidates, mut is_open) = (Vec::new(), false);
        for (at, relation) in self.scopes[id].relations.iter().enumerate() {
            let is_nameless = relation.qualifier.is_none() && relation.shape.open;
            if qualifier.is_some_and(|it| !self.is_called(relation, it)) && !is_nameless {
                continue;
            }
            is_open |= relation.shape.open;
            let field = relation
                .shape
                .fields
                .iter()
                .position(|it| self.catalog.dialect.refers_to(name, &it.name));
            let field = field.filter(|it| qualifier.is_some() || !relation.merged.contains(it));
            candidates.extend(field.map(|field| ColumnRef { scope: id, relation: at, field }));
        }
        (candidates, is_open)
    }

    fn output_called(&self, scope: usize, name: &Ident, must_be_alias: bool) -> Option<usize> {
        let is_called = |it: &super::Output<'_>| {
            (it.aliased || !must_be_alias) && self.catalog.dialect.refers_to(name, &it.name)
        };
        self.scopes[scope].outputs.iter().position(is_called)
    }

    pub fn is_called(&self, relation: &Relation<'_>, name: &Ident) -> bool {
        let dialect = self.catalog.dialect;
        relation.qualifier.is_some_and(|it| dialect.refers_to(name, &dialect.folded(it)))
    }

    fn sees_aliases(&self, clause: Clause) -> bool {
        match self.catalog.dialect {
            Dialect::Duckdb => true,
            Dialect::Sqlite => clause != Clause::Select,
            Dialect::Mysql | Dialect::Oracle => {
                matches!(clause, Clause::GroupBy | Clause::Having | Clause::OrderBy)
            }
            Dialect::Postgres => clause == Clause::GroupBy,
            Dialect::Mssql => false,
        }
    }
}
