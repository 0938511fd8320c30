//! What a check can see, and how it reports.

use std::cell::{OnceCell, RefCell};
use std::ops::Deref;

use sqlparser::ast::{Expr, Spanned};

use super::comparison::{self, Comparison};
use super::{Evidence, Finding, Subject, Timing, UNCHECKED};
use crate::bind::{Binding, Literal, Scope};
use crate::guard::ReadOnlyQuery;
use crate::mend::Mend;
use crate::question::Question;
use crate::syntax::{self, unnested};
use crate::{Dialect, Span, Value, words};

pub(super) struct Context<'a> {
    pub binding: Binding<'a>,
    pub dialect: Dialect,
    pub query: &'a ReadOnlyQuery,
    pub question: Option<&'a Question>,
    pub clock: Option<&'a jiff::ZonedDateTime>,
    /// Those of the scopes that are understood.
    pub comparisons: Vec<Comparison<'a>>,
    pub timings: RefCell<Vec<Timing>>,
    tokens: OnceCell<Vec<String>>,
    evidence: &'a Evidence,
    wanted: RefCell<Vec<String>>,
    reports: RefCell<Vec<Report>>,
}

pub(super) struct Report {
    pub finding: Finding,
    pub mend: Option<Mend>,
}

impl<'a> Deref for Context<'a> {
    type Target = Binding<'a>;

    fn deref(&self) -> &Binding<'a> {
        &self.binding
    }
}

impl<'a> Context<'a> {
    pub fn new(subject: &'a Subject, query: &'a ReadOnlyQuery, evidence: &'a Evidence) -> Self {
        let binding = Binding::of(query.tree(), &subject.catalog);
        Self {
            comparisons: comparison::all(&binding),
            binding,
            dialect: query.dialect(),
            query,
            question: subject.question.as_deref(),
            clock: subject.clock.as_ref(),
            timings: RefCell::default(),
            tokens: OnceCell::new(),
            evidence,
            wanted: RefCell::default(),
            reports: RefCell::default(),
        }
    }

    /// The reports, and the probes that some check is still waiting for.
    pub fn finish(self) -> (Vec<Report>, Vec<String>, Vec<Timing>) {
        if !self.query.tree_is_exact() {
            self.unchecked(
                "the query was not checked: it has syntax that the checker does not read",
            );
        } else if !self.gaps.is_empty() {
            let gaps = words::listed(&self.gaps, "or");
            self.unchecked(&format!(
                "part of the query was not checked: the checker does not look into {gaps}"
            ));
        }
        (self.reports.into_inner(), self.wanted.into_inner(), self.timings.into_inner())
    }

    pub fn understood_scopes(&self) -> impl Iterator<Item = &Scope<'a>> {
        self.scopes.iter().filter(|it| it.understood)
    }

    /// The scope that gives the answer, when the whole query is understood and is one SELECT.
    pub fn result_scope(&self) -> Option<&Scope<'a>> {
        self.scope_of(self.query.tree()).filter(|_| self.is_understood())
    }

    pub fn is_understood(&self) -> bool {
        self.scopes.iter().all(|it| it.understood)
    }

    /// The comparison that an expression is, if it is one.
    pub fn comparison(&self, expr: &Expr) -> Option<&Comparison<'a>> {
        self.comparisons.iter().find(|it| std::ptr::eq(it.expr, unnested(expr)))
    }

    pub fn asks(&self, phrases: &[&str]) -> bool {
        self.question.is_some_and(|it| it.says(phrases))
    }

    pub fn tokens(&self) -> &[String] {
        self.tokens.get_or_init(|| syntax::tokens(self.dialect, self.query.sql()))
    }

    /// Whether the query has these lower-case keywords or signs in a row, outside strings, quoted
    /// names and comments.
    pub fn writes(&self, phrase: &[&str]) -> bool {
        self.tokens().windows(phrase.len()).any(|it| it == phrase)
    }

    /// Every literal in the query's expressions.
    pub fn literals(&self) -> Vec<Literal> {
        self.expressions().filter_map(|it| self.literal(it)).collect()
    }

    pub fn mend(&self) -> Mend {
        Mend::new(self.dialect)
    }

    pub fn report(&self, finding: Finding, at: &impl Spanned, mend: Option<Mend>) {
        self.push(Finding { span: self.span(at.span()), ..finding }, mend);
    }

    pub fn push(&self, finding: Finding, mend: Option<Mend>) {
        self.reports.borrow_mut().push(Report { finding, mend });
    }

    /// Whether an earlier check has reported with this code.
    pub fn has_found(&self, code: &str) -> bool {
        self.reports.borrow().iter().any(|it| it.finding.code == code)
    }

    pub fn unchecked(&self, message: &str) {
        self.push(Finding::note(UNCHECKED, message), None);
    }

    /// The probe's rows. `None` until it has run, and when it fails, which is then reported.
    pub fn probe(&self, code: &str, sql: String) -> Option<&'a [Vec<Value>]> {
        match self.evidence.get(&sql) {
            Some(Ok(rows)) => return Some(rows),
            Some(Err(cause)) => {
                self.unchecked(&format!("the check for {code} could not finish: {cause}"))
            }
            None if self.wanted.borrow().contains(&sql) => {}
            None => self.wanted.borrow_mut().push(sql),
        }
        None
    }

    /// An expression as its author wrote it, shortened for a message.
    pub fn quote(&self, expr: &Expr) -> String {
        words::shortened(&expr.to_string(), 80)
    }

    /// The parser's spans stop short of a closing parenthesis, and start after an opening one.
    fn span(&self, located: sqlparser::tokenizer::Span) -> Option<Span> {
        let sql = self.query.sql();
        let mut span = Span::locate(sql, located)?;
        let (mut opened, mut unopened, mut in_text) = (0, 0, false);
        for character in span.text(sql).chars() {
            match character {
                '\'' => in_text = !in_text,
                '(' if !in_text => opened += 1,
                ')' if !in_text && opened > 0 => opened -= 1,
                ')' if !in_text => unopened += 1,
                _ => {}
            }
        }
        if sql[span.end..].starts_with("(*)") {
            span.end += 3;
        }
        for _ in 0..opened {
            span.end += sql[span.end..].find(')').map_or(0, |at| at + 1);
        }
        for _ in 0..unopened {
            span.start = sql[..span.start].rfind('(').unwrap_or(span.start);
        }
        Some(span)
    }
}
