//! Runs the probes that the checker asks for, within a budget.

use std::time::{Duration, Instant};

use querent_sources::{Limits, Rows, SourceError};
use querent_sql::Value;
use querent_sql::check::{Checked, Inspection, PROBE_ROWS, Step};

use crate::view::View;
use crate::{Error, Timings};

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
                true => match view.run_within(&probe, Limits::new(PROBE_ROWS, time)).await {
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

/// No rows, or one row of nothing but zeros and NULLs.
pub(crate) fn is_blank(result: &Rows) -> bool {
    let is_nothing = |cell: &Value| cell.is_null() || cell.number() == Some(0.0);
    !result.truncated && result.rows.len() <= 1 && result.rows.iter().flatten().all(is_nothing)
}
