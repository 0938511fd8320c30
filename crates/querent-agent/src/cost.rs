//! The cost gate: a query whose plan predicts too much work waits for a person's yes.

use std::fmt;

use querent_sql::check::Finding;
use tokio::sync::oneshot;

const CODE: &str = "too-costly";

/// Work past the limit, in rows handled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cost {
    pub predicted: f64,
    pub limit: f64,
}

/// Asks whether a costly query should run. Dropping it says no.
#[derive(Debug)]
pub struct Approval {
    pub sql: String,
    pub cost: Cost,
    granted: oneshot::Sender<()>,
}

impl Approval {
    pub(crate) fn of(sql: &str, cost: Cost) -> (Self, oneshot::Receiver<()>) {
        let (granted, answer) = oneshot::channel();
        (Self { sql: sql.to_owned(), cost, granted }, answer)
    }

    pub fn grant(self) {
        let _ = self.granted.send(());
    }
}

impl Cost {
    const HINT: &str = "narrow it, or raise --max-cost (`--max-cost off` runs anything)";

    pub(crate) fn finding(self) -> Finding {
        Finding::error(CODE, self.to_string()).hint(Self::HINT)
    }

    pub(crate) fn refusal(self) -> String {
        format!("the query was not run, because {self}: {}", Self::HINT)
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (predicted, limit) = (roughly(self.predicted), roughly(self.limit));
        write!(
            formatter,
            "its plan predicts the work of {predicted} rows, and the limit is {limit}"
        )
    }
}

fn roughly(number: f64) -> String {
    let units = [(1e12, "trillion"), (1e9, "billion"), (1e6, "million")];
    match units.into_iter().find(|(size, _)| number >= *size) {
        _ if number >= 1e15 => format!("{number:.1e}"),
        Some((size, name)) => format!("{} {name}", (number / size * 10.0).round() / 10.0),
        None => format!("{number:.0}"),
    }
}
