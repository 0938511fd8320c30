//! The type of an expression, as far as the checks need it.

use sqlparser::ast::{BinaryOperator, Expr, Value};

use super::Binding;
use crate::catalog::Kind;
use crate::syntax;

impl<'a> Binding<'a> {
    pub fn kind(&self, expr: &'a Expr) -> Kind {
        use BinaryOperator as Op;
        if let Some(column) = self.column(expr) {
            return self.field(column).kind;
        }
        let expr = self.meaning(expr);
        match expr {
            Expr::Value(literal) => match &literal.value {
                Value::Number(digits, _) if digits.contains(['.', 'e', 'E']) => Kind::Real,
                Value::Number(..) => Kind::Integer,
                _ => Kind::Unknown,
            },
            Expr::UnaryOp { expr, .. } => self.kind(expr),
            Expr::BinaryOp {
                left,
                op: Op::Plus | Op::Minus | Op::Multiply | Op::Divide | Op::Modulo,
                right,
            } => self.common_kind([&**left, &**right]),
            // SQLite sums truth values as ones and zeros.
            Expr::BinaryOp {
                op: Op::Eq | Op::NotEq | Op::Lt | Op::LtEq | Op::Gt | Op::GtEq | Op::And | Op::Or,
                ..
            }
            | Expr::IsNull(_)
            | Expr::IsNotNull(_)
            | Expr::In { .. }
            | Expr::Like { .. }
            | Expr::Between { .. } => Kind::Integer,
            Expr::Cast { data_type, .. } => match data_type.to_string().to_uppercase() {
                name if name.contains("INT") && !name.contains("INTERVAL") => Kind::Integer,
                _ => Kind::Unknown,
            },
            Expr::Case { conditions, else_result, .. } => self
                .common_kind(conditions.iter().map(|it| &it.result).chain(else_result.as_deref())),
            Expr::Subquery(query) => self
                .shape(query)
                .and_then(|it| it.fields.first())
                .map_or(Kind::Unknown, |it| it.kind),
            _ => syntax::call(expr).map_or(Kind::Unknown, |call| match call.name.as_str() {
                "count" | "length" | "len" | "row_number" | "rank" | "dense_rank" | "datediff" => {
                    Kind::Integer
                }
                // SQLite adds up text that spells integers as integers.
                "sum" if self.common_kind(call.arguments.first().copied()) == Kind::Text => {
                    Kind::Integer
                }
                "sum" | "min" | "max" | "abs" | "nullif" | "lag" | "lead" => {
                    self.common_kind(call.arguments.first().copied())
                }
                "coalesce" | "ifnull" | "isnull" => self.common_kind(call.arguments),
                "iif" => self.common_kind(call.arguments.into_iter().skip(1)),
                _ => Kind::Unknown,
            }),
        }
    }

    fn common_kind(&self, operands: impl IntoIterator<Item = &'a Expr>) -> Kind {
        let present =
            operands.into_iter().filter(|it| self.literal(it) != Some(super::Literal::Null));
        let common = present.map(|it| self.kind(it)).reduce(|one, other| match (one, other) {
            _ if one == other => one,
            _ if one.is_number() && other.is_number() => Kind::Real,
            _ => Kind::Unknown,
        });
        common.unwrap_or_default()
    }
}
