//! Writes a caller's attributes into a filter, as literals of the type that they are compared with.

use sqlparser::ast::{BinaryOperator, Expr, InTarget};

use super::Attributes;
use super::edits::Edit;
use crate::bind::Binding;
use crate::catalog::Kind;
use crate::{Dialect, Span};

const MOST_DIGITS: usize = 38;

pub(super) struct Placeholder {
    pub name: String,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq)]
enum Position {
    InList,
    NotInList,
    AfterEquals,
    Alone,
}

/// `None` when the attribute has no value that can stand there, so that no row may be shown.
pub(super) fn edit(
    sql: &str,
    binding: &Binding<'_>,
    placeholder: &Placeholder,
    attributes: &Attributes,
) -> Option<Edit> {
    let values = attributes.get(&placeholder.name)?;
    // Not every engine reads these back as they were written.
    if values.iter().any(|it| it.contains(char::is_control)) {
        return None;
    }
    let mut span = placeholder.span;
    let is_it = |expr: &Expr| match expr {
        Expr::Value(value) => Span::locate(sql, value.span) == Some(placeholder.span),
        _ => false,
    };
    let comparison = binding.expressions().find_map(|expr| compared(expr, &is_it));
    let position = comparison.map_or(Position::Alone, |(position, _)| position);
    let other = comparison
        .map(|(_, other)| other)
        .filter(|it| binding.kind(it) != Kind::Unknown || !matches!(it, Expr::Value(_)));
    let kind = other.map_or(Kind::Text, |it| binding.kind(it));
    let literals: Vec<String> =
        values.iter().filter_map(|it| literal(binding.catalog.dialect, kind, it)).collect();
    let text = match (position, &literals[..]) {
        (Position::InList, []) if values.is_empty() => "NULL".to_owned(),
        (_, []) => return None,
        (Position::Alone, _) if values.len() > 1 => return None,
        (Position::AfterEquals, [_, _, ..]) => {
            span.start =
                sql[..span.start].trim_end().strip_suffix('=')?.trim_end_matches('=').len();
            format!(" IN ({})", literals.join(", "))
        }
        _ => literals.join(", "),
    };
    Some(Edit { span, text })
}

/// Where the placeholder stands in this comparison, and what it is compared with.
fn compared<'a>(expr: &'a Expr, is_it: &impl Fn(&Expr) -> bool) -> Option<(Position, &'a Expr)> {
    use BinaryOperator::{Eq, Gt, GtEq, Lt, LtEq, NotEq};
    match expr {
        Expr::BinaryOp { left, op: Eq, right } if is_it(right) => {
            Some((Position::AfterEquals, left))
        }
        Expr::BinaryOp { left, op: Eq | NotEq | Lt | LtEq | Gt | GtEq, right } => {
            let other = if is_it(right) { left } else { is_it(left).then_some(right)? };
            Some((Position::Alone, other))
        }
        Expr::In { expr, target: InTarget::List(list), negated, .. } if list.iter().any(is_it) => {
            Some((if *negated { Position::NotInList } else { Position::InList }, expr))
        }
        Expr::Between { expr, low, high, .. } if is_it(low) || is_it(high) => {
            Some((Position::Alone, expr))
        }
        _ => None,
    }
}

/// As text, `abc` would equal 0 in MySQL, exceed every number in SQLite and fail elsewhere.
fn literal(dialect: Dialect, kind: Kind, value: &str) -> Option<String> {
    match kind {
        _ if kind.is_number() => number(value),
        Kind::Unknown if dialect == Dialect::Sqlite => {
            number(value).or_else(|| Some(dialect.text_literal(value)))
        }
        Kind::Boolean => match value.to_ascii_lowercase().as_str() {
            "true" | "1" => Some("'1'".to_owned()),
            "false" | "0" => Some("'0'".to_owned()),
            _ => None,
        },
        Kind::Date | Kind::Timestamp => {
            let moment: jiff::civil::DateTime = value.parse().ok()?;
            let is_a_day = value == moment.date().to_string();
            Some(if is_a_day {
                dialect.date_literal(moment.date())
            } else {
                dialect.text_literal(value)
            })
        }
        _ => Some(dialect.text_literal(value)),
    }
}

fn number(value: &str) -> Option<String> {
    let digits = value.strip_prefix('-').unwrap_or(value);
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, "0"));
    let is_plain = |part: &str| {
        (1..=MOST_DIGITS).contains(&part.len()) && part.bytes().all(|it| it.is_ascii_digit())
    };
    (is_plain(whole) && is_plain(fraction)).then(|| format!("({value})"))
}
