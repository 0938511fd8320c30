//! Comparisons with literals, in one form however they were written.

use sqlparser::ast::{BinaryOperator, Expr, InTarget};

use crate::bind::{Binding, Literal};
use crate::syntax::unnested;

pub(super) struct Comparison<'a> {
    pub scope: usize,
    pub expr: &'a Expr,
    /// The side that is not a literal.
    pub subject: &'a Expr,
    pub operator: Operator,
    /// `<>`, NOT IN, NOT LIKE or NOT BETWEEN.
    pub negated: bool,
    pub operands: Vec<(&'a Expr, Literal)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    /// `=`, or IN with a list.
    Equals,
    Below,
    AtMost,
    Above,
    AtLeast,
    Between,
    Like,
}

impl Operator {
    pub fn is_range(self) -> bool {
        !matches!(self, Self::Equals | Self::Like)
    }
}

impl Comparison<'_> {
    pub fn like_word(&self) -> &'static str {
        if matches!(self.expr, Expr::ILike { .. }) { "ILIKE" } else { "LIKE" }
    }

    /// The SQL for another subject and other values, under the same `=`, `<>` or IN.
    pub fn equating(&self, subject: &str, values: &[String]) -> String {
        match (values, self.negated) {
            ([value], false) => format!("{subject} = {value}"),
            ([value], true) => format!("{subject} <> {value}"),
            (_, false) => format!("{subject} IN ({})", values.join(", ")),
            (_, true) => format!("{subject} NOT IN ({})", values.join(", ")),
        }
    }

    /// Its operands as SQL, with one of them replaced by others.
    pub fn operands_with(&self, replaced: usize, others: &[String]) -> Vec<String> {
        let mut values: Vec<String> = Vec::new();
        for (at, (operand, _)) in self.operands.iter().enumerate() {
            let own = [operand.to_string()];
            for value in if at == replaced { others } else { &own } {
                values.extend((!values.contains(value)).then(|| value.clone()));
            }
        }
        values
    }
}

pub(super) fn all<'a>(binding: &Binding<'a>) -> Vec<Comparison<'a>> {
    let mut comparisons = Vec::new();
    for scope in binding.scopes.iter().filter(|it| it.understood) {
        for &(_, expr) in &scope.expressions {
            let Some((subject, operator, negated, operands)) = take_apart(binding, expr) else {
                continue;
            };
            let operands: Option<Vec<_>> =
                operands.into_iter().map(|it| Some((it, binding.literal(it)?))).collect();
            if let Some(operands) =
                operands.filter(|it| !it.is_empty() && binding.literal(subject).is_none())
            {
                comparisons.push(Comparison {
                    scope: scope.id,
                    expr,
                    subject: unnested(subject),
                    operator,
                    negated,
                    operands,
                });
            }
        }
    }
    comparisons
}

fn take_apart<'a>(
    binding: &Binding<'a>,
    expr: &'a Expr,
) -> Option<(&'a Expr, Operator, bool, Vec<&'a Expr>)> {
    use BinaryOperator as Op;
    Some(match expr {
        Expr::BinaryOp { left, op, right } => {
            let is_flipped = binding.literal(left).is_some();
            let operator = match (op, is_flipped) {
                (Op::Eq | Op::NotEq, _) => Operator::Equals,
                (Op::Lt, false) | (Op::Gt, true) => Operator::Below,
                (Op::LtEq, false) | (Op::GtEq, true) => Operator::AtMost,
                (Op::Gt, false) | (Op::Lt, true) => Operator::Above,
                (Op::GtEq, false) | (Op::LtEq, true) => Operator::AtLeast,
                _ => return None,
            };
            let (subject, operand) = if is_flipped { (right, left) } else { (left, right) };
            (subject, operator, *op == Op::NotEq, vec![operand])
        }
        Expr::In { expr, target: InTarget::List(list), negated, .. } => {
            (expr, Operator::Equals, *negated, list.iter().collect())
        }
        Expr::Between { expr, negated, low, high } => {
            (expr, Operator::Between, *negated, vec![low, high])
        }
        Expr::Like { expr, pattern, negated, escape_char: None, any: false }
        | Expr::ILike { expr, pattern, negated, escape_char: None, any: false } => {
            (expr, Operator::Like, *negated, vec![pattern])
        }
        _ => return None,
    })
}
