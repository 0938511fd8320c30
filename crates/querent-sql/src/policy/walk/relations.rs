//! Walks FROM, and puts a stand-in where a restricted table was named.

use std::mem;

use sqlparser::ast::{
    Ident, JoinConstraint, JoinOperator, ObjectName, TableAlias, TableFactor, TableWithJoins,
};

use super::{Columns, Relation, Walk};
use crate::Dialect;
use crate::catalog::Table;
use crate::policy::{Denial, excerpt, functions};
use crate::syntax;

impl<'a> Walk<'a> {
    /// Adds the item's tables to the innermost scope.
    pub(super) fn joins(&mut self, item: &TableWithJoins) -> Result<(), Denial> {
        use JoinOperator as J;
        let start = self.scope().len();
        self.factor(&item.relation, false)?;
        for join in &item.joins {
            let constraint = match &join.join_operator {
                J::Join(it)
                | J::Inner(it)
                | J::Left(it)
                | J::LeftOuter(it)
                | J::Right(it)
                | J::RightOuter(it)
                | J::FullOuter(it)
                | J::CrossJoin(it)
                | J::Semi(it)
                | J::Anti(it)
                | J::StraightJoin(it) => Some(it),
                J::CrossApply | J::OuterApply => None,
                _ => return Err(Denial::of(join)),
            };
            self.factor(&join.relation, constraint.is_none())?;
            match constraint {
                // An ON sees the tables that it joins, and not those before a comma.
                Some(JoinConstraint::On(condition)) => {
                    let earlier: Vec<_> = self.scope().drain(..start).collect();
                    self.expressions(condition)?;
                    self.scope().splice(..0, earlier);
                }
                Some(JoinConstraint::UsingAlias(..)) => return Err(Denial::of(join)),
                _ => {}
            }
        }
        Ok(())
    }

    fn factor(&mut self, factor: &TableFactor, is_applied: bool) -> Result<(), Denial> {
        let (mut own_name, mut replaced) = (None, None);
        let (columns, alias) = match factor {
            TableFactor::Table { name, alias, args: None, sample, with_hints, .. } => {
                self.expressions(sample)?;
                self.expressions(with_hints)?;
                let (columns, table) = self.table(name, alias.is_none())?;
                if table.is_some() && !is_plain(factor) {
                    return Err(Denial::of(factor));
                }
                (own_name, replaced) = (syntax::last_ident(name), table);
                (columns, alias)
            }
            TableFactor::Table { name, alias, .. } | TableFactor::Function { name, alias, .. } => {
                own_name = syntax::last_ident(name);
                (self.table_function(factor, name, alias.as_ref())?, alias)
            }
            TableFactor::UNNEST { alias, .. }
            | TableFactor::JsonTable { alias, .. }
            | TableFactor::OpenJsonTable { alias, .. } => {
                self.expressions(factor)?;
                (Vec::new(), alias)
            }
            TableFactor::Derived { subquery, alias, lateral, .. } if *lateral || is_applied => {
                (self.query(subquery, None)?, alias)
            }
            TableFactor::Derived { subquery, alias, .. } => {
                let siblings = mem::take(self.scope());
                let columns = self.apart(|walk| walk.query(subquery, None))?;
                *self.scope() = siblings;
                (columns, alias)
            }
            TableFactor::NestedJoin { table_with_joins, alias } => {
                let start = self.scope().len();
                self.joins(table_with_joins)?;
                if alias.is_none() {
                    return Ok(());
                }
                (self.scope().drain(start..).flat_map(|it| it.columns).collect(), alias)
            }
            _ => return Err(Denial::of(factor)),
        };
        let unnest = matches!(factor, TableFactor::UNNEST { .. }).then(|| Ident::new("unnest"));
        let relation = Relation {
            name: alias.as_ref().map(|it| &it.name).or(own_name).cloned().or(unnest),
            columns: self.renamed(columns, alias.as_ref()),
            replaced: replaced.filter(|_| alias.as_ref().is_none_or(|it| it.columns.is_empty())),
        };
        self.scope().push(relation);
        Ok(())
    }

    fn table_function(
        &mut self,
        factor: &TableFactor,
        name: &ObjectName,
        alias: Option<&TableAlias>,
    ) -> Result<Columns, Denial> {
        let alias = alias.map(|it| self.dialect.folded(&it.name));
        let mut columns = functions::table_columns(name, alias.as_deref())
            .ok_or_else(|| Denial::Unsupported(format!("the function `{}`", excerpt(name))))?;
        if let TableFactor::Table { with_ordinality: true, .. }
        | TableFactor::Function { with_ordinality: true, .. } = factor
        {
            columns.push("ordinality".to_owned());
        }
        self.expressions(factor)?;
        Ok(columns)
    }

    /// The columns of a CTE or a table, and the table if a stand-in now takes its place.
    pub(super) fn table(
        &mut self,
        name: &ObjectName,
        needs_alias: bool,
    ) -> Result<(Columns, Option<&'a Table>), Denial> {
        let parts = parts(name)?;
        let cte = self.ctes.iter().rev().find(|cte| {
            cte.is_visible && matches!(parts[..], [only] if self.dialect.refers_to(only, &cte.name))
        });
        if let Some(cte) = cte {
            let (our_name, columns) = (cte.our_name.clone(), cte.columns.clone());
            self.rename(&parts, our_name, needs_alias)?;
            return Ok((columns, None));
        }
        let enforcer = self.enforcer;
        let Some((table, stand_in)) = enforcer.table(&parts) else {
            return match enforcer.is_dual(&parts) {
                true => Ok((Vec::new(), None)),
                false => Err(Denial::NoTable(excerpt(name))),
            };
        };
        // One for each use, since an engine would copy out the rows of one that is read twice.
        if let Some(stand_in) = stand_in {
            let our_name = self.new_name();
            self.stand_ins.push((our_name.clone(), stand_in.definition.clone()));
            self.hides_rows |= stand_in.hides_rows;
            self.rename(&parts, our_name, needs_alias)?;
        }
        Ok((table.columns.iter().map(|it| it.name.clone()).collect(), stand_in.map(|_| table)))
    }

    /// The old name stays as an alias, for the columns that are qualified by it.
    fn rename(&mut self, old: &[&Ident], new: String, needs_alias: bool) -> Result<(), Denial> {
        let (Some(first), Some(last)) = (old.first(), old.last()) else { return Ok(()) };
        let span = self.span(first, last)?;
        if !needs_alias {
            return self.replace(span, new);
        }
        let alias = self.span(last, last)?.text(self.sql);
        if self.dialect == Dialect::Duckdb {
            // It names a column after its own printing of the query, which quotes only at need.
            let printed = self.dialect.spell(&last.value);
            self.originals.push((format!("{new} AS {printed}"), printed));
        }
        self.originals.push((new.clone(), span.text(self.sql).to_owned()));
        let joint = if self.dialect == Dialect::Oracle { " " } else { " AS " };
        self.replace(span, format!("{new}{joint}{alias}"))
    }
}

pub(super) fn parts(name: &ObjectName) -> Result<Vec<&Ident>, Denial> {
    name.0.iter().map(|it| it.as_ident()).collect::<Option<_>>().ok_or_else(|| Denial::of(name))
}

/// Whether it asks nothing that only a stored table can give.
fn is_plain(factor: &TableFactor) -> bool {
    matches!(
        factor,
        TableFactor::Table { sample: None, inheritance: None, partitions, index_directives, .. }
            if partitions.is_empty() && index_directives.is_empty()
    )
}
