//! One condition, as a comparison, a pattern, a test for NULL or a combination of those.

use sqlparser::ast::{BinaryOperator, Expr, InTarget, UnaryOperator};

use super::{Comparison, Condition, Match, Reader, Term};
use crate::Dialect;
use crate::bind::Literal;
use crate::catalog::Kind;
use crate::syntax::{self, unnested};

/// A comparison, with any constant on its right.
pub(super) struct Sides<'a> {
    pub left: &'a Expr,
    pub comparison: Comparison,
    pub right: &'a Expr,
    pub negated: bool,
}

impl<'a> Reader<'a> {
    /// One condition for each, but that the two bounds of a period make one.
    pub(super) fn conjunction(&self, conjuncts: &[&'a Expr]) -> Vec<Condition> {
        let mut conditions: Vec<Condition> = Vec::new();
        for conjunct in conjuncts.iter().filter(|it| !self.is_always_true(it)) {
            let condition = self.condition(conjunct);
            if !conditions.iter_mut().any(|earlier| close_period(earlier, &condition)) {
                conditions.push(condition);
            }
        }
        conditions
    }

    fn condition(&self, expr: &'a Expr) -> Condition {
        let expr = unnested(expr);
        let read = self.period(expr).or_else(|| self.rank(expr)).or_else(|| self.plain(expr));
        read.unwrap_or_else(|| Condition::sql(expr))
    }

    fn plain(&self, expr: &'a Expr) -> Option<Condition> {
        let truth = |tested: &'a Expr, value: bool| {
            (self.binding.column(tested).is_some() && self.binding.kind(tested) == Kind::Boolean)
                .then(|| {
                    Condition::OneOf(self.term(tested), vec![Term::Constant(value.to_string())])
                })
        };
        Some(match expr {
            Expr::BinaryOp { op: BinaryOperator::Or, .. } => any_of(
                syntax::chain(expr, &BinaryOperator::Or)
                    .into_iter()
                    .map(|it| self.condition(it))
                    .collect(),
            ),
            Expr::BinaryOp { op: BinaryOperator::And, .. } => {
                let mut all = self.conjunction(&syntax::conjuncts(Some(expr)));
                if all.len() > 1 { Condition::All(all) } else { all.pop()? }
            }
            Expr::BinaryOp { .. } => self.comparison(self.sides(expr)?)?,
            Expr::UnaryOp { op: UnaryOperator::Not, expr } => match self.condition(expr) {
                Condition::Sql(_) | Condition::Keeps { .. } => return None,
                inner => inner.negated_if(true),
            },
            Expr::IsNull(tested) => Condition::Missing(self.term(tested)),
            Expr::IsNotNull(tested) => Condition::Missing(self.term(tested)).negated_if(true),
            Expr::IsTrue(tested) => truth(tested, true)?,
            Expr::IsFalse(tested) => truth(tested, false)?,
            Expr::In { expr, target: InTarget::List(list), negated, .. } => {
                self.one_of(expr, &list.iter().collect::<Vec<_>>())?.negated_if(*negated)
            }
            Expr::In { expr, target: InTarget::Subquery(query), negated, .. } => {
                self.membership(expr, query)?.negated_if(*negated)
            }
            Expr::Exists { subquery, negated } => self.exists(subquery)?.negated_if(*negated),
            Expr::Between { expr, negated, low, high } => {
                let (low, high) = (self.operand(expr, low)?, self.operand(expr, high)?);
                Condition::Between(self.term(expr), low, high).negated_if(*negated)
            }
            Expr::Like { expr, pattern, negated, escape_char: None, any: false } => {
                self.like(expr, pattern, false)?.negated_if(*negated)
            }
            Expr::ILike { expr, pattern, negated, escape_char: None, any: false } => {
                self.like(expr, pattern, true)?.negated_if(*negated)
            }
            Expr::Like { expr, pattern, negated, escape_char: Some(escape), any: false } => {
                self.escaped_like(expr, pattern, escape)?.negated_if(*negated)
            }
            Expr::ILike { expr, pattern, negated, escape_char: Some(escape), any: false } => {
                let condition = Box::new(self.escaped_like(expr, pattern, escape)?);
                Condition::IgnoringCase(condition).negated_if(*negated)
            }
            _ => truth(expr, true)?,
        })
    }

    pub(super) fn sides(&self, expr: &'a Expr) -> Option<Sides<'a>> {
        let Expr::BinaryOp { left, op, right } = expr else { return None };
        let comparison = match op {
            BinaryOperator::Eq | BinaryOperator::NotEq => Comparison::Equal,
            BinaryOperator::Gt => Comparison::Above,
            BinaryOperator::GtEq => Comparison::AtLeast,
            BinaryOperator::Lt => Comparison::Below,
            BinaryOperator::LtEq => Comparison::AtMost,
            _ => return None,
        };
        let negated = *op == BinaryOperator::NotEq;
        Some(match self.binding.literal(left).is_some() {
            true => Sides { left: right, comparison: comparison.mirrored(), right: left, negated },
            false => Sides { left, comparison, right, negated },
        })
    }

    fn comparison(
        &self,
        Sides { left, comparison, right, negated }: Sides<'a>,
    ) -> Option<Condition> {
        if comparison == Comparison::Equal {
            let condition =
                self.same_as_outer(left, right).or_else(|| self.one_of(left, &[right]))?;
            return Some(condition.negated_if(negated));
        }
        let (term, other) = (self.term(left), self.operand(left, right)?);
        if matches!((&term, &other), (Term::Sql(_), Term::Sql(_))) {
            return None;
        }
        Some(Condition::Compares { term, comparison, other, in_time: self.is_time(left) })
    }

    fn same_as_outer(&self, left: &'a Expr, right: &'a Expr) -> Option<Condition> {
        let (one, other) = (self.binding.column(left)?, self.binding.column(right)?);
        let origin =
            self.binding.origin(left).filter(|it| Some(*it) == self.binding.origin(right))?;
        (one.scope != other.scope).then(|| Condition::Same(Term::Name(self.label(origin, None))))
    }

    fn one_of(&self, tested: &'a Expr, values: &[&'a Expr]) -> Option<Condition> {
        let caseless: Option<Vec<_>> = values.iter().map(|it| self.caseless(tested, it)).collect();
        if let Some(pairs) = caseless.filter(|it| !it.is_empty()) {
            let term = self.term(pairs[0].0);
            let texts = pairs.into_iter().map(|it| Term::Text(it.1)).collect();
            return Some(Condition::IgnoringCase(Box::new(Condition::OneOf(term, texts))));
        }
        let values: Vec<Term> =
            values.iter().map(|it| self.operand(tested, it)).collect::<Option<_>>()?;
        let term = self.term(tested);
        let is_all_sql = values.iter().chain([&term]).all(|it| matches!(it, Term::Sql(_)));
        (!values.is_empty() && !is_all_sql).then_some(Condition::OneOf(term, values))
    }

    /// What something is compared with. `None` where the comparison does not do what it seems to.
    fn operand(&self, tested: &'a Expr, other: &'a Expr) -> Option<Term> {
        match self.binding.literal(other) {
            Some(Literal::Null) => None,
            Some(_) if self.mixes_text_and_number(tested, other) => None,
            _ => Some(self.moment(tested, other).unwrap_or_else(|| self.term(other))),
        }
    }

    /// The operand of LOWER or UPPER, and the text in the same case that it is compared with.
    fn caseless(&self, tested: &'a Expr, other: &'a Expr) -> Option<(&'a Expr, String)> {
        let folded = |expr: &'a Expr| {
            let call = syntax::call(unnested(expr))?;
            let [argument] = call.arguments[..] else { return None };
            matches!(call.name.as_str(), "lower" | "upper").then_some((call.name, argument))
        };
        let (function, subject) = folded(tested)?;
        let both = folded(other).filter(|it| it.0 == function).map(|it| it.1);
        let Literal::Text(text) = self.binding.literal(both.unwrap_or(other))? else { return None };
        let same = if function == "lower" { text.to_lowercase() } else { text.to_uppercase() };
        (both.is_some() || same == text).then_some((subject, text))
    }

    fn like(&self, tested: &'a Expr, pattern: &'a Expr, ignores_case: bool) -> Option<Condition> {
        let caseless = self.caseless(tested, pattern);
        let ignores_case = ignores_case || caseless.is_some();
        let (tested, pattern) = match (caseless, self.binding.literal(pattern)) {
            (Some(pair), _) => pair,
            (None, Some(Literal::Text(text))) => (tested, text),
            _ => return None,
        };
        let (term, core) = (self.term(tested), pattern.trim_matches('%'));
        let has_classes = self.catalog.dialect == Dialect::Mssql && core.contains('[');
        let matching = |how, text: &str| Condition::Matches(term.clone(), how, text.to_owned());
        let condition = match (pattern.starts_with('%'), pattern.ends_with('%')) {
            _ if core.is_empty() || core.contains(['%', '_', '\\']) || has_classes => {
                matching(Match::Pattern, &pattern)
            }
            (true, true) => matching(Match::Contains, core),
            (false, true) => matching(Match::StartsWith, core),
            (true, false) => matching(Match::EndsWith, core),
            (false, false) => Condition::OneOf(term, vec![Term::Text(pattern)]),
        };
        Some(if ignores_case { Condition::IgnoringCase(Box::new(condition)) } else { condition })
    }

    /// Only where the wildcards are `%` at the ends.
    fn escaped_like(&self, tested: &'a Expr, pattern: &Expr, escape: &Expr) -> Option<Condition> {
        let escape: char = self.binding.literal(escape)?.text().parse().ok()?;
        let pattern = self.binding.literal(pattern)?.text();
        let (mut characters, mut text) = (pattern.trim_start_matches('%').chars(), String::new());
        let mut is_open_ended = false;
        while let Some(character) = characters.next() {
            match character {
                _ if character == escape => text.push(characters.next()?),
                '%' if characters.as_str().is_empty() => is_open_ended = true,
                '%' | '_' => return None,
                '[' if self.catalog.dialect == Dialect::Mssql => return None,
                _ => text.push(character),
            }
        }
        let how = match (pattern.starts_with('%'), is_open_ended) {
            _ if text.is_empty() || escape == '%' => return None,
            (true, true) => Match::Contains,
            (false, true) => Match::StartsWith,
            (true, false) => Match::EndsWith,
            (false, false) => return None,
        };
        Some(Condition::Matches(self.term(tested), how, text))
    }
}

/// "a is 1 or a is 2" becomes "a is 1 or 2".
fn any_of(alternatives: Vec<Condition>) -> Condition {
    let mut merged: Vec<Condition> = Vec::new();
    for alternative in alternatives {
        match (merged.last_mut(), alternative) {
            (Some(Condition::OneOf(one, values)), Condition::OneOf(other, more))
                if *one == other =>
            {
                values.extend(more);
            }
            (_, alternative) => merged.push(alternative),
        }
    }
    if merged.len() == 1 { merged.remove(0) } else { Condition::Any(merged) }
}

/// Gives a period that is open at one end the bound that `later` puts there.
fn close_period(earlier: &mut Condition, later: &Condition) -> bool {
    let (Condition::During(term, start, end), Condition::During(other, from, to)) =
        (earlier, later)
    else {
        return false;
    };
    match (*start, *end, *from, *to) {
        (Some(first), None, None, Some(after)) | (None, Some(after), Some(first), None)
            if term == other && first < after =>
        {
            (*start, *end) = (Some(first), Some(after));
            true
        }
        _ => false,
    }
}
