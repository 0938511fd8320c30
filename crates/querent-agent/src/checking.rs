//! Runs the probes that the checker asks for, within a budget.

use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::ZonedDateTime;
use jiff::tz::TimeZone;
use querent_sources::{Limits, Rows, SourceError};
use querent_sql::Value;
use querent_sql::catalog::Catalog;
use querent_sql::check::{Checked, Inspection, PROBE_ROWS, Step, Subject};
use querent_sql::guard::ReadOnlyQuery;
use querent_sql::question::Question;

use crate::view::View;
use crate::{Error, Timings, spans};

/// One slow probe may take this share of the budget, which leaves time for the others.
const PROBE_SHARE: f64 = 0.4;

/// With `may_probe` off, nothing is run, and the checks that need data say that they did not finish.
pub(crate) async fn inspect(
    view: &View<'_>,
    mut inspection: Inspection,
    may_probe: bool,
    timings: &mut Timings,
) -> Result<Checked, Error> {
    let budget = view.settings.probe_budget;
    let mut spent = Duration::ZERO;
    loop {
        let started = Instant::now();
        let step = inspection.advance();
        timings.check += started.elapsed();
        let probes = match step {
            Step::Probe(probes) => probes,
            Step::Done(checked) => {
                timings.probes += spent;
                return Ok(checked);
            }
        };
        for probe in probes {
            let time = budget
                .saturating_sub(spent)
                .min(budget.mul_f64(PROBE_SHARE))
                .min(view.settings.query_timeout);
            let started = Instant::now();
            let outcome = match may_probe {
                false => Err("no query may run".to_owned()),
                true if time.is_zero() => Err("--probe-seconds ran out".to_owned()),
                true if view.excess(&probe, Some(PROBE_ROWS)).await?.is_some() => {
                    Err("its probe would cost more than --max-cost".to_owned())
                }
                true => match run_probe(view, &probe, time).await {
                    Ok(result) => Ok(result.rows),
                    Err(SourceError::Timeout(_)) => Err("--probe-seconds ran out".to_owned()),
                    Err(error) if error.is_about_the_query() => Err(error.to_string()),
                    Err(error) => return Err(error.into()),
                },
            };
            spent += started.elapsed();
            inspection.record(&probe, outcome);
        }
    }
}

async fn run_probe(
    view: &View<'_>,
    probe: &ReadOnlyQuery,
    time: Duration,
) -> Result<Rows, SourceError> {
    let running = view.run_within(probe, Limits::new(PROBE_ROWS, time));
    view.statement(spans::PROBE, probe).end_statement(running.await, |it| it.rows.len() as u64)
}

/// No rows, or one row of nothing but zeros and NULLs.
pub(crate) fn is_blank(result: &Rows) -> bool {
    let is_nothing = |cell: &Value| cell.is_null() || cell.number() == Some(0.0);
    !result.truncated && result.rows.len() <= 1 && result.rows.iter().flatten().all(is_nothing)
}

impl View<'_> {
    pub fn now(&self) -> ZonedDateTime {
        self.settings.now.clone().unwrap_or_else(ZonedDateTime::now)
    }

    /// What a query is checked against.
    pub fn subject(&self, catalog: &Arc<Catalog>, question: Option<Question>) -> Subject {
        let now = question.as_ref().map_or_else(|| self.now(), |it| it.now.clone());
        // SQLite's clock is in UTC, where it may be another day.
        let is_other_day = now.date() != now.with_time_zone(TimeZone::UTC).date();
        let clock =
            (self.settings.now.is_some() || (is_other_day && question.is_some())).then_some(now);
        Subject {
            catalog: Arc::clone(catalog),
            guard: self.guard(),
            question: question.map(Arc::new),
            clock,
        }
    }
}
