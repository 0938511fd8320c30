//! The checker: finds SQL that runs and is wrong, and mends it where only one reading makes sense.
//!
//! It does no I/O. A check that needs data names a probe and gives up for now; the caller runs
//! the probes that [`Inspection::advance`] returns, and the checks run again with the answers.

mod comparison;
mod context;
mod empty_result;
mod finding;
mod intent;
mod joins;
mod names;
mod probes;
mod results;
mod values;

use std::collections::HashMap;
use std::sync::Arc;

pub use finding::{Finding, Severity, UNCHECKED};
pub use intent::ignored_period::Timing;

use crate::bind::Binding;
use crate::catalog::Catalog;
use crate::guard::{Guard, ReadOnlyQuery};
use crate::mend::paths::sole;
use crate::question::Question;
use crate::{Span, Value};
use context::{Context, Report};

/// The rows that a probe may return. Those that need more count them instead.
pub const PROBE_ROWS: usize = 8;
const MOST_PROBES: usize = 80;
const MOST_MENDS: usize = 24;

type Check = fn(&Context<'_>);
type Evidence = HashMap<String, Result<Vec<Vec<Value>>, String>>;

/// In the order in which their mends are tried: a later one may depend on an earlier.
const CHECKS: [&[Check]; 5] =
    [names::CHECKS, joins::CHECKS, values::CHECKS, intent::CHECKS, results::CHECKS];

#[derive(Clone)]
pub struct Subject {
    pub catalog: Arc<Catalog>,
    pub guard: Guard,
    pub question: Option<Arc<Question>>,
    /// The moment that "now" means, where the engine's clock would say otherwise.
    pub clock: Option<jiff::ZonedDateTime>,
}

#[derive(Clone, Debug)]
pub struct Checked {
    /// The query that was given, or its mended form.
    pub query: ReadOnlyQuery,
    pub is_mended: bool,
    /// Their spans point into the query that was given.
    pub findings: Vec<Finding>,
    /// The question's periods, where the query does keep to them.
    pub timings: Vec<Timing>,
}

pub enum Step {
    /// Run these, pass each outcome to [`Inspection::record`], and advance again.
    Probe(Vec<ReadOnlyQuery>),
    Done(Checked),
}

pub struct Inspection {
    subject: Subject,
    checks: Vec<Check>,
    mends: bool,
    /// The query as given, then after each mend.
    versions: Vec<ReadOnlyQuery>,
    findings: Vec<Finding>,
    evidence: Evidence,
}

impl Inspection {
    pub fn checking(subject: Subject, query: ReadOnlyQuery) -> Self {
        Self::with(CHECKS.concat(), subject, query)
    }

    /// Finds out why a query gave no rows, a zero or a NULL. It mends nothing.
    pub fn explaining_emptiness(subject: Subject, query: ReadOnlyQuery) -> Self {
        Self::with(vec![empty_result::explain], subject, query)
    }

    #[must_use]
    pub fn mending(self, mends: bool) -> Self {
        Self { mends, ..self }
    }

    fn with(checks: Vec<Check>, subject: Subject, query: ReadOnlyQuery) -> Self {
        Self {
            subject,
            checks,
            mends: true,
            versions: vec![query],
            findings: Vec::new(),
            evidence: Evidence::new(),
        }
    }

    /// An `Err` says in a few words why the probe gave no rows.
    pub fn record(&mut self, probe: &ReadOnlyQuery, outcome: Result<Vec<Vec<Value>>, String>) {
        self.evidence.insert(probe.sql().to_owned(), outcome);
    }

    pub fn advance(&mut self) -> Step {
        loop {
            let query = self.versions[self.versions.len() - 1].clone();
            let context = Context::new(&self.subject, &query, &self.evidence);
            if query.tree_is_exact() {
                self.checks.iter().for_each(|check| check(&context));
            }
            let problems = context.binding.problems.len();
            let (reports, wanted, timings) = context.finish();
            if !wanted.is_empty() {
                match self.admit(wanted) {
                    probes if probes.is_empty() => continue,
                    probes => return Step::Probe(probes),
                }
            }

            let mended = self.first_mend(&reports, &query, problems);
            self.keep(reports, &query, mended.as_ref().map(|it| it.0));
            match mended {
                Some((_, query)) => self.versions.push(query),
                None => {
                    let (findings, is_mended) =
                        (std::mem::take(&mut self.findings), self.versions.len() > 1);
                    return Step::Done(Checked { query, is_mended, findings, timings });
                }
            }
        }
    }

    /// Probes pass the guard like any other query. One that may not run has failed.
    fn admit(&mut self, wanted: Vec<String>) -> Vec<ReadOnlyQuery> {
        let mut probes = Vec::new();
        for sql in wanted {
            let admitted = match self.evidence.len() + probes.len() < MOST_PROBES {
                true => self.subject.guard.admit(&sql).map_err(|refusal| refusal.message),
                false => Err(format!("the limit of {MOST_PROBES} probes was reached")),
            };
            match admitted {
                Ok(probe) => probes.push(probe),
                Err(cause) => drop(self.evidence.insert(sql, Err(cause))),
            }
        }
        probes
    }

    fn first_mend(
        &self,
        reports: &[Report],
        query: &ReadOnlyQuery,
        problems: usize,
    ) -> Option<(usize, ReadOnlyQuery)> {
        let is_progress = |mended: &ReadOnlyQuery| {
            self.versions.iter().all(|earlier| earlier.tree() != mended.tree())
                && (problems > 0
                    || Binding::of(mended.tree(), &self.subject.catalog).problems.is_empty())
        };
        let apply = |(at, report): (usize, &Report)| {
            Some((at, report.mend.as_ref()?.apply(query, &self.subject.guard).filter(is_progress)?))
        };
        (self.mends && self.versions.len() <= MOST_MENDS)
            .then(|| reports.iter().enumerate().find_map(apply))
            .flatten()
    }

    /// Keeps all that the given query had wrong, all that was mended, and all that still stands.
    fn keep(&mut self, reports: Vec<Report>, query: &ReadOnlyQuery, mended: Option<usize>) {
        let is_first = self.versions.len() == 1;
        for (at, Report { mut finding, .. }) in reports.into_iter().enumerate() {
            let is_last = mended.is_none();
            if !is_last && mended != Some(at) && !(is_first && finding.is_open()) {
                continue;
            }
            // What is kept before the last round counts as fixed, unless that round finds it again.
            finding.fixed = !is_last;
            if !is_first {
                finding.span = finding
                    .span
                    .and_then(|it| find_once(self.versions[0].sql(), it.text(query.sql())));
            }
            let is_same = |it: &&mut Finding| {
                it.code == finding.code
                    && (it.message == finding.message
                        || (!is_first && it.span.is_some() && it.span == finding.span))
            };
            match self.findings.iter_mut().find(is_same) {
                Some(earlier) => *earlier = Finding { span: earlier.span, ..finding },
                None => self.findings.push(finding),
            }
        }
    }
}

fn find_once(sql: &str, text: &str) -> Option<Span> {
    let (start, _) = sole(sql.match_indices(text))?;
    Some(Span { start, end: start + text.len() })
}
