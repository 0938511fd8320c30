//! The syntax that a restricted caller may use. What is not listed here is refused.

use std::ops::ControlFlow;

use sqlparser::ast::{
    BinaryOperator, DataType, Expr, Function, FunctionArgumentClause, FunctionArguments, Ident,
    InTarget, Query, Select, SelectItem, SelectItemQualifiedWildcardKind, TableAlias, TableFactor,
    Value, ValueWithSpan, Visitor,
};

use super::functions::{self, is_among};
use super::{Denial, PREFIX, excerpt};
use crate::Dialect::{self, Duckdb, Mssql, Mysql, Oracle, Postgres, Sqlite};
use crate::catalog::Catalog;
use crate::syntax::{self, visit};

/// PostgreSQL cuts a longer name, so two that differ to us could be the same to it.
const POSTGRES_NAME_BYTES: usize = 63;

/// Where the parser takes one of these for a name, the engine may see a table that we do not.
fn keywords(dialect: Dialect) -> &'static str {
    match dialect {
        Postgres => "select from join table union intersect except lateral only",
        Duckdb => {
            "select from join table union intersect except lateral only describe show summarize
            pivot pivot_longer pivot_wider unpivot"
        }
        _ => "select from join table union intersect except",
    }
}

pub(super) fn check(query: &Query, permitted: &Catalog) -> Result<(), Denial> {
    let mut vetting = Vetting { dialect: permitted.dialect, permitted };
    visit::walk(query, &mut vetting).break_value().map_or(Ok(()), Err)
}

struct Vetting<'a> {
    dialect: Dialect,
    permitted: &'a Catalog,
}

type Verdict = ControlFlow<Denial>;
const PASS: Verdict = ControlFlow::Continue(());

fn allow_if(is_allowed: bool, syntax: &impl ToString) -> Verdict {
    if is_allowed { PASS } else { ControlFlow::Break(Denial::of(syntax.to_string())) }
}

impl Visitor for Vetting<'_> {
    type Break = Denial;

    fn pre_visit_query(&mut self, query: &Query) -> Verdict {
        // FOR BROWSE adds a table's keys to the result, whether or not they were selected.
        query.for_clause.iter().try_for_each(|it| allow_if(false, it))?;
        query.format_clause.iter().try_for_each(|it| allow_if(false, it))?;
        let mut ctes = query.with.iter().flat_map(|it| &it.cte_tables);
        ctes.try_for_each(|it| self.column_types(Some(&it.alias)))
    }

    fn pre_visit_select(&mut self, select: &Select) -> Verdict {
        let is_plain = select.lateral_views.is_empty()
            && select.prewhere.is_none()
            && select.connect_by.is_empty()
            && select.cluster_by.is_empty()
            && select.distribute_by.is_empty()
            && select.sort_by.is_empty()
            && select.exclude.is_none()
            && select.value_table_mode.is_none();
        allow_if(is_plain, select)?;
        select.projection.iter().try_for_each(|item| allow_if(self.is_plain(item), item))
    }

    fn pre_visit_table_factor(&mut self, factor: &TableFactor) -> Verdict {
        use TableFactor as T;
        match factor {
            T::Table { alias, version: None, json_path: None, .. }
            | T::Derived { alias, sample: None, .. }
            | T::Function { alias, .. }
            | T::UNNEST { alias, .. }
            | T::NestedJoin { alias, .. } => self.column_types(alias.as_ref()),
            T::JsonTable { .. } => allow_if(self.dialect == Mysql, factor),
            T::OpenJsonTable { .. } => allow_if(self.dialect == Mssql, factor),
            _ => allow_if(false, factor),
        }
    }

    fn pre_visit_expr(&mut self, expr: &Expr) -> Verdict {
        use Expr as E;
        let is_allowed = match expr {
            E::Function(function) => return self.call(function),
            E::Cast { data_type, .. } | E::Convert { data_type: Some(data_type), .. } => {
                return self.data_type(data_type);
            }
            E::TypedString(typed) => return self.data_type(&typed.data_type),
            E::BinaryOp { op, .. }
            | E::AnyOp { compare_op: op, .. }
            | E::AllOp { compare_op: op, .. } => {
                !matches!(op, BinaryOperator::PGCustomBinaryOperator(_))
            }
            E::In { target: InTarget::Table { .. }, .. } => self.dialect == Sqlite,
            E::CompoundFieldAccess { .. } => matches!(self.dialect, Postgres | Duckdb),
            E::Dictionary(_) | E::Map(_) | E::Lambda(_) => self.dialect == Duckdb,
            E::MatchAgainst { .. } | E::MemberOf(_) => self.dialect == Mysql,
            E::IsJson { .. }
            | E::IsNormalized { .. }
            | E::Overlay { .. }
            | E::OuterJoin(_)
            | E::QualifiedWildcard(..) => true,
            _ => syntax::parts(expr).is_some(),
        };
        allow_if(is_allowed, expr)
    }

    fn pre_visit_value(&mut self, value: &ValueWithSpan) -> Verdict {
        allow_if(!matches!(value.value, Value::Placeholder(_)), value)
    }

    fn pre_visit_ident(&mut self, name: &Ident) -> Verdict {
        let is_special = name.quote_style.is_none()
            && (name.value.starts_with(['@', '$'])
                || is_among(keywords(self.dialect), &name.value));
        let is_ours = name.value.to_lowercase().starts_with(PREFIX);
        let is_cut = self.dialect == Postgres && name.value.len() > POSTGRES_NAME_BYTES;
        allow_if(!is_special && !is_ours && !is_cut, name)
    }
}

impl Vetting<'_> {
    fn is_plain(&self, item: &SelectItem) -> bool {
        match item {
            // To these engines, `regtype 'payroll'` is a value of that type.
            SelectItem::ExprWithAlias { alias, .. } => {
                alias.quote_style != Some('\'') || !matches!(self.dialect, Postgres | Duckdb)
            }
            SelectItem::UnnamedExpr(_)
            | SelectItem::Wildcard(_)
            | SelectItem::QualifiedWildcard(SelectItemQualifiedWildcardKind::ObjectName(_), _) => {
                true
            }
            _ => false,
        }
    }

    /// The guard has already held it to the built-in functions.
    fn call(&self, function: &Function) -> Verdict {
        let name = syntax::last_ident(&function.name).map_or("", |it| &it.value);
        // In T-SQL, a method of a column and a function of a schema look the same.
        let may_be_a_users = self.dialect == Mssql && function.name.0.len() > 1;
        if may_be_a_users || functions::is_revealing(self.dialect, name) {
            let name = excerpt(&function.name);
            return ControlFlow::Break(Denial::Unsupported(format!("the function `{name}`")));
        }
        let FunctionArguments::List(arguments) = &function.args else { return PASS };
        arguments.clauses.iter().try_for_each(|clause| match clause {
            FunctionArgumentClause::JsonReturningClause(it) => self.data_type(&it.data_type),
            _ => PASS,
        })
    }

    fn column_types(&self, alias: Option<&TableAlias>) -> Verdict {
        let columns = alias.into_iter().flat_map(|it| &it.columns);
        columns.filter_map(|it| it.data_type.as_ref()).try_for_each(|it| self.data_type(it))
    }

    /// Each PostgreSQL table is a type too, which lists its columns, and `regclass` lists the tables.
    fn data_type(&self, data_type: &DataType) -> Verdict {
        if !matches!(self.dialect, Postgres | Duckdb | Oracle) {
            return PASS;
        }
        let is_known = visit::walk(data_type, &mut KnownTypes(self.permitted)).is_continue();
        if is_known && !data_type.to_string().contains("REGCLASS") {
            return PASS;
        }
        ControlFlow::Break(Denial::Unsupported(format!("the type `{}`", excerpt(data_type))))
    }
}

/// Breaks at the name of a type that is neither built in nor that of a permitted column.
struct KnownTypes<'a>(&'a Catalog);

impl Visitor for KnownTypes<'_> {
    type Break = ();

    fn pre_visit_ident(&mut self, name: &Ident) -> ControlFlow<()> {
        let spelled = self.0.dialect.spell(&self.0.dialect.folded(name));
        let mut columns = self.0.tables.iter().flat_map(|it| &it.columns);
        let is_known = is_among(functions::TYPES, &name.value)
            || columns.any(|it| it.declared_type == spelled);
        if is_known { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}
