//! Small questions about the syntax tree, and pieces of tree built from text.

pub(crate) mod visit;

use sqlparser::ast::{
    BinaryOperator, DuplicateTreatment, Expr, Function, FunctionArg, FunctionArgExpr,
    FunctionArgumentClause, FunctionArguments, GroupByExpr, Ident, InTarget, LimitClause,
    ObjectName, OrderByExpr, OrderByKind, OrderBySort, Query, Select, SetExpr, TableWithJoins,
    TopQuantity, Value, WindowType,
};
use sqlparser::parser::Parser;
use sqlparser::tokenizer::{Token, Tokenizer};

use crate::Dialect;

const AGGREGATES: &str = "any_value approx_count_distinct arg_max arg_min array_agg avg bit_and \
    bit_or bool_and bool_or corr count count_big count_if covar_pop covar_samp every first \
    group_concat json_agg json_arrayagg json_group_array json_group_object json_object_agg \
    jsonb_agg last list listagg max max_by median min min_by mode percentile_cont percentile_disc \
    product quantile_cont quantile_disc regr_intercept regr_slope std stddev stddev_pop \
    stddev_samp stdev stdevp string_agg sum total var var_pop var_samp variance varp";

/// A node's identity within one tree.
pub(crate) fn address<T>(node: &T) -> usize {
    std::ptr::from_ref(node).addr()
}

pub(crate) fn unnested(mut expr: &Expr) -> &Expr {
    while let Expr::Nested(inner) = expr {
        expr = inner;
    }
    expr
}

/// The operands of a chain of one operator, such as the conditions that AND joins.
pub(crate) fn chain<'a>(expr: &'a Expr, operator: &BinaryOperator) -> Vec<&'a Expr> {
    match unnested(expr) {
        Expr::BinaryOp { left, op, right } if op == operator => {
            let mut operands = chain(left, operator);
            operands.extend(chain(right, operator));
            operands
        }
        _ => vec![expr],
    }
}

pub(crate) fn conjuncts(condition: Option<&Expr>) -> Vec<&Expr> {
    condition.map_or_else(Vec::new, |it| chain(it, &BinaryOperator::And))
}

/// An expression's direct parts, subqueries aside. `None` for syntax that we do not look into.
pub(crate) fn parts(expr: &Expr) -> Option<Vec<&Expr>> {
    use Expr as E;
    Some(match expr {
        E::Identifier(_)
        | E::CompoundIdentifier(_)
        | E::Value(_)
        | E::TypedString(_)
        | E::Prefixed { .. }
        | E::Exists { .. }
        | E::Subquery(_)
        | E::Wildcard(_) => Vec::new(),
        E::IsFalse(expr)
        | E::IsNotFalse(expr)
        | E::IsTrue(expr)
        | E::IsNotTrue(expr)
        | E::IsNull(expr)
        | E::IsNotNull(expr)
        | E::IsUnknown(expr)
        | E::IsNotUnknown(expr)
        | E::Nested(expr)
        | E::UnaryOp { expr, .. }
        | E::Convert { expr, .. }
        | E::Cast { expr, .. }
        | E::Extract { expr, .. }
        | E::Ceil { expr, .. }
        | E::Floor { expr, .. }
        | E::Collate { expr, .. }
        | E::JsonAccess { value: expr, .. }
        | E::In { expr, target: InTarget::Subquery(_), .. } => vec![expr],
        E::IsDistinctFrom(left, right)
        | E::IsNotDistinctFrom(left, right)
        | E::BinaryOp { left, right, .. }
        | E::AnyOp { left, right, .. }
        | E::AllOp { left, right, .. }
        | E::Like { expr: left, pattern: right, .. }
        | E::ILike { expr: left, pattern: right, .. }
        | E::SimilarTo { expr: left, pattern: right, .. }
        | E::RLike { expr: left, pattern: right, .. }
        | E::AtTimeZone { timestamp: left, time_zone: right }
        | E::Position { expr: left, r#in: right } => {
            vec![left, right]
        }
        E::In { expr, target: InTarget::List(list), .. } => {
            [&**expr].into_iter().chain(list).collect()
        }
        E::Between { expr, low, high, .. } => vec![expr, low, high],
        E::Substring { expr, substring_from, substring_for, .. } => {
            [expr].into_iter().chain(substring_from).chain(substring_for).map(|it| &**it).collect()
        }
        E::Trim { expr, trim_what, trim_characters, .. } => [&**expr]
            .into_iter()
            .chain(trim_what.as_deref())
            .chain(trim_characters.iter().flatten())
            .collect(),
        E::Case { operand, conditions, else_result, .. } => {
            let arms = conditions.iter().flat_map(|arm| [&arm.condition, &arm.result]);
            operand.as_deref().into_iter().chain(arms).chain(else_result.as_deref()).collect()
        }
        E::GroupingSets(sets) | E::Cube(sets) | E::Rollup(sets) => sets.iter().flatten().collect(),
        E::Tuple(items) => items.iter().collect(),
        E::Array(array) => array.elem.iter().collect(),
        E::Interval(interval) => vec![&interval.value],
        E::Function(function) => function_parts(function),
        _ => return None,
    })
}

fn function_parts(function: &Function) -> Vec<&Expr> {
    let mut parts = arguments(function);
    if let FunctionArguments::List(list) = &function.args {
        for clause in &list.clauses {
            if let FunctionArgumentClause::OrderBy(keys) = clause {
                parts.extend(keys.iter().map(|key| &key.expr));
            }
        }
    }
    parts.extend(function.within_group.iter().map(|key| &key.expr));
    parts.extend(function.filter.as_deref());
    if let Some(WindowType::WindowSpec(window)) = &function.over {
        parts.extend(window.partition_by.iter().chain(window.order_by.iter().map(|key| &key.expr)));
    }
    parts
}

fn arguments(function: &Function) -> Vec<&Expr> {
    let FunctionArguments::List(list) = &function.args else { return Vec::new() };
    let values = list.args.iter().filter_map(|argument| {
        let (FunctionArg::Unnamed(arg)
        | FunctionArg::Named { arg, .. }
        | FunctionArg::ExprNamed { arg, .. }) = argument;
        if let FunctionArgExpr::Expr(expr) = arg { Some(expr) } else { None }
    });
    values.collect()
}

/// The expression and all its parts, outermost first, without entering subqueries.
pub(crate) fn descendants(expr: &Expr) -> Vec<&Expr> {
    descendants_until(expr, |_| false)
}

/// The same, leaving out the parts of any expression that `is_closed`.
pub(crate) fn descendants_until<'a>(
    expr: &'a Expr,
    is_closed: impl Fn(&'a Expr) -> bool,
) -> Vec<&'a Expr> {
    let (mut found, mut waiting) = (Vec::new(), vec![expr]);
    while let Some(next) = waiting.pop() {
        found.push(next);
        if !is_closed(next) {
            waiting.extend(parts(next).into_iter().flatten().rev());
        }
    }
    found
}

pub(crate) fn subquery(expr: &Expr) -> Option<&Query> {
    match expr {
        Expr::Subquery(query)
        | Expr::Exists { subquery: query, .. }
        | Expr::In { target: InTarget::Subquery(query), .. }
        | Expr::Function(Function { args: FunctionArguments::Subquery(query), .. }) => Some(query),
        _ => None,
    }
}

pub(crate) struct Call<'a> {
    /// In lower case, without a schema.
    pub name: String,
    pub arguments: Vec<&'a Expr>,
    pub distinct: bool,
    pub function: &'a Function,
}

pub(crate) fn call(expr: &Expr) -> Option<Call<'_>> {
    let Expr::Function(function) = expr else { return None };
    let distinct = matches!(&function.args, FunctionArguments::List(list)
        if list.duplicate_treatment == Some(DuplicateTreatment::Distinct));
    let name = last_ident(&function.name)?.value.to_lowercase();
    Some(Call { name, arguments: arguments(function), distinct, function })
}

/// A call that folds a group's rows into one value. Window functions are not among them.
pub(crate) fn aggregate(expr: &Expr) -> Option<Call<'_>> {
    call(expr).filter(|it| {
        let is_scalar = matches!(it.name.as_str(), "min" | "max") && it.arguments.len() > 1;
        it.function.over.is_none()
            && !is_scalar
            && AGGREGATES.split(' ').any(|name| name == it.name)
    })
}

pub(crate) fn has_aggregate(expr: &Expr) -> bool {
    descendants(expr).into_iter().any(|it| aggregate(it).is_some())
}

pub(crate) fn last_ident(name: &ObjectName) -> Option<&Ident> {
    name.0.last()?.as_ident()
}

pub(crate) fn group_keys(select: &Select) -> &[Expr] {
    match &select.group_by {
        GroupByExpr::Expressions(keys, _) => keys,
        GroupByExpr::All(_) => &[],
    }
}

pub(crate) fn sort_keys(query: &Query) -> &[OrderByExpr] {
    match query.order_by.as_ref().map(|it| &it.kind) {
        Some(OrderByKind::Expressions(keys)) => keys,
        _ => &[],
    }
}

pub(crate) fn is_descending(key: &OrderByExpr) -> bool {
    matches!(key.options.sort, Some(OrderBySort::Desc))
}

pub(crate) fn whole_number(expr: &Expr) -> Option<usize> {
    match unnested(expr) {
        Expr::Value(literal) => match &literal.value {
            Value::Number(digits, _) => digits.parse().ok(),
            _ => None,
        },
        _ => None,
    }
}

/// The rows that a query skips and then keeps, in any dialect's words, unless it keeps ties.
pub(crate) fn row_window(query: &Query) -> Option<(usize, usize)> {
    let (offset, limit) = match &query.limit_clause {
        Some(LimitClause::LimitOffset { limit, offset, .. }) => {
            (offset.as_ref().map(|it| &it.value), limit.as_ref())
        }
        Some(LimitClause::OffsetCommaLimit { offset, limit }) => (Some(offset), Some(limit)),
        None => (None, None),
    };
    let fetched = || {
        let fetch = query.fetch.as_ref().filter(|it| !it.with_ties && !it.percent)?;
        fetch.quantity.as_ref().map_or(Some(1), whole_number)
    };
    let top = || {
        let SetExpr::Select(select) = &*query.body else { return None };
        match select.top.as_ref().filter(|it| !it.with_ties && !it.percent)?.quantity.as_ref()? {
            TopQuantity::Constant(rows) => usize::try_from(*rows).ok(),
            TopQuantity::Expr(rows) => whole_number(rows),
        }
    };
    let kept = limit.and_then(whole_number).or_else(fetched).or_else(top)?;
    Some((offset.map_or(Some(0), whole_number)?, kept))
}

/// As SQL text, in parentheses where AND would otherwise take it apart.
pub(crate) fn as_conjunct(expr: &Expr) -> String {
    match expr {
        Expr::BinaryOp { op: BinaryOperator::Or | BinaryOperator::Xor, .. } => format!("({expr})"),
        _ => expr.to_string(),
    }
}

pub(crate) fn joined<T: ToString>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    items.into_iter().map(|it| it.to_string()).collect::<Vec<_>>().join(separator)
}

/// In lower case and without comments. Strings and quoted names keep their quotes.
pub(crate) fn tokens(dialect: Dialect, sql: &str) -> Vec<String> {
    let tokens = Tokenizer::new(dialect.grammar(), sql).tokenize().unwrap_or_default();
    let written = tokens.iter().filter(|it| !matches!(it, Token::Whitespace(_)));
    written.map(|it| it.to_string().to_lowercase()).collect()
}

pub(crate) fn parse_expr(dialect: Dialect, text: &str) -> Option<Expr> {
    parse(dialect, text, Parser::parse_expr)
}

pub(crate) fn parse_from(dialect: Dialect, text: &str) -> Option<Vec<TableWithJoins>> {
    parse(dialect, text, |parser| parser.parse_comma_separated(Parser::parse_table_and_joins))
}

fn parse<T, E>(
    dialect: Dialect,
    text: &str,
    read: impl FnOnce(&mut Parser<'static>) -> Result<T, E>,
) -> Option<T> {
    let mut parser = Parser::new(dialect.grammar()).try_with_sql(text).ok()?;
    read(&mut parser).ok().filter(|_| parser.peek_token().token == Token::EOF)
}
