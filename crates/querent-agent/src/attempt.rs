//! Takes one draft through the guard, the checker and the database.

use std::time::Instant;

use querent_models::Candidate;
use querent_sources::Rows;
use querent_sql::check::{Checked, Finding, Inspection, Severity, Subject};
use querent_sql::compose::Account;
use querent_sql::guard::{Refusal, RefusalKind};
use querent_sql::parts::Piece;
use querent_sql::words;

use crate::answer::timed;
use crate::view::View;
use crate::{Attempt, Cost, Error, Event, Stage, Timings, checking, reply};

pub(crate) struct Tried {
    /// The SQL in the model's reply, or else the reply's start.
    pub draft: String,
    pub outcome: Outcome,
    pub origin: Origin,
    /// Of the query that ran. Absent where rules cannot read the question.
    pub account: Option<Account>,
    /// The parts of that query, whatever its aliases and layout.
    pub meaning: Option<Vec<Piece>>,
}

pub(crate) enum Origin {
    Model {
        /// The reply's probability, or how often it was sampled.
        weight: f32,
        /// It is one of several candidates for one prompt.
        is_sampled: bool,
    },
    Composer {
        strain: f32,
        /// It read every word, without much strain.
        is_sure: bool,
        /// And with hardly any, and no other reading came close.
        is_plain: bool,
        assumptions: Vec<String>,
    },
}

pub(crate) enum Outcome {
    NoSql {
        cut_off: bool,
    },
    Refused(Refusal),
    Failed {
        checked: Checked,
        message: String,
    },
    /// Held back by the cost gate, until it proves to be the best attempt.
    Costly {
        checked: Checked,
        cost: Cost,
    },
    /// There are no rows when the query was only drafted.
    Ready {
        checked: Checked,
        rows: Option<Rows>,
    },
}

/// The draft in a reply, or what stands in for an attempt that has none.
pub(crate) fn read(view: &View<'_>, candidate: &Candidate) -> Result<String, Box<Tried>> {
    // What is left of a reply that was cut off may run, and lack its last condition.
    let is_whole = |sql: &String| !candidate.cut_off || reply::is_closed(&candidate.text, sql);
    reply::extract(&candidate.text, &view.guard()).filter(is_whole).ok_or_else(|| {
        let (draft, outcome) = (
            words::shortened(reply::without_reasoning(&candidate.text).trim(), 300),
            Outcome::NoSql { cut_off: candidate.cut_off },
        );
        Box::new(Tried::plain(draft, outcome))
    })
}

pub(crate) async fn outcome(
    view: &View<'_>,
    subject: &Subject,
    sql: &str,
    may_run: bool,
    timings: &mut Timings,
) -> Result<Outcome, Error> {
    let started = Instant::now();
    let admitted = subject.guard.admit(sql);
    timings.check += started.elapsed();
    let query = match admitted {
        Ok(query) => query,
        Err(refusal) => return Ok(Outcome::Refused(refusal)),
    };
    if !view.settings.uses(Stage::Checks) {
        let checked =
            Checked { query, is_mended: false, findings: Vec::new(), timings: Vec::new() };
        return settle(view, checked, may_run, timings).await;
    }
    view.events.send(Event::Checking);
    let inspection =
        Inspection::checking(subject.clone(), query).mending(view.settings.uses(Stage::Mends));
    let checked =
        view.stage("check").end(checking::inspect(view, inspection, may_run, timings).await)?;
    settle(view, checked, may_run, timings).await
}

/// Runs a checked query, unless it may not run or would cost too much.
pub(crate) async fn settle(
    view: &View<'_>,
    checked: Checked,
    may_run: bool,
    timings: &mut Timings,
) -> Result<Outcome, Error> {
    if !may_run {
        return Ok(match view.rejection(&checked.query).await? {
            Some(finding) => Outcome::Failed { checked, message: finding.message },
            None => Outcome::Ready { checked, rows: None },
        });
    }
    match timed(&mut timings.query, view.excess(&checked.query, Some(view.settings.max_rows)))
        .await?
    {
        Some(cost) => Ok(Outcome::Costly { checked, cost }),
        None => run(view, checked, timings).await,
    }
}

pub(crate) async fn run(
    view: &View<'_>,
    checked: Checked,
    timings: &mut Timings,
) -> Result<Outcome, Error> {
    match timed(&mut timings.query, view.run(&checked.query)).await {
        Ok(rows) => Ok(Outcome::Ready { checked, rows: Some(rows) }),
        Err(error) if error.is_about_the_query() => {
            Ok(Outcome::Failed { checked, message: error.to_string() })
        }
        Err(error) => Err(error.into()),
    }
}

impl Tried {
    pub fn plain(draft: String, outcome: Outcome) -> Self {
        let origin = Origin::Model { weight: 1.0, is_sampled: false };
        Self { draft, outcome, origin, account: None, meaning: None }
    }

    pub fn checked(&self) -> Option<&Checked> {
        match &self.outcome {
            Outcome::Failed { checked, .. }
            | Outcome::Costly { checked, .. }
            | Outcome::Ready { checked, .. } => Some(checked),
            Outcome::NoSql { .. } | Outcome::Refused(_) => None,
        }
    }

    pub fn findings(&self) -> &[Finding] {
        self.checked().map_or(&[], |it| &it.findings)
    }

    pub fn rows(&self) -> Option<&Rows> {
        if let Outcome::Ready { rows, .. } = &self.outcome { rows.as_ref() } else { None }
    }

    pub fn is_composed(&self) -> bool {
        matches!(self.origin, Origin::Composer { .. })
    }

    pub fn is_sampled(&self) -> bool {
        matches!(self.origin, Origin::Model { is_sampled: true, .. })
    }

    pub fn weight(&self) -> f32 {
        if let Origin::Model { weight, .. } = self.origin { weight } else { 0.0 }
    }

    /// It runs, no finding doubts it, and it has no gap in its account.
    pub fn is_sound(&self) -> bool {
        self.is_runnable()
            && self.doubts().next().is_none()
            && self.account.as_ref().is_none_or(|it| it.gaps() == 0)
    }

    /// The findings that another draft might put right.
    pub fn doubts(&self) -> impl Iterator<Item = &Finding> {
        self.findings().iter().filter(|it| it.is_open() && !it.is_for_the_asker)
    }

    /// Whether nothing stands against running it, its cost aside.
    pub fn is_runnable(&self) -> bool {
        matches!(self.outcome, Outcome::Costly { .. } | Outcome::Ready { .. })
    }

    pub fn error(&self) -> Option<String> {
        match &self.outcome {
            Outcome::NoSql { cut_off: true } => {
                Some("the reply was cut off at the length limit".to_owned())
            }
            Outcome::NoSql { cut_off: false } => Some("the reply holds no SQL query".to_owned()),
            Outcome::Refused(refusal) => Some(refusal.message.clone()),
            Outcome::Failed { message, .. } => Some(message.clone()),
            Outcome::Costly { .. } | Outcome::Ready { .. } => None,
        }
    }

    /// Lower is better. Whether there are rows plays no part: none may be the right answer.
    pub fn penalty(&self) -> (u8, u32, bool) {
        let stage = match &self.outcome {
            Outcome::Costly { .. } | Outcome::Ready { .. } => 0,
            // A write that was refused says more about the question than a later slip does.
            Outcome::Refused(refusal) if refusal.kind == RefusalKind::NotReadOnly => 1,
            Outcome::Failed { .. } => 2,
            Outcome::Refused(_) => 3,
            Outcome::NoSql { .. } => 4,
        };
        let weight = |finding: &Finding| if finding.severity == Severity::Error { 2 } else { 1 };
        (stage, self.doubts().map(weight).sum(), matches!(self.outcome, Outcome::Costly { .. }))
    }

    pub fn record(&self) -> Attempt {
        let sql = (!matches!(self.outcome, Outcome::NoSql { .. })).then(|| self.draft.clone());
        Attempt {
            sql,
            mended_sql: self
                .checked()
                .filter(|it| it.is_mended)
                .map(|it| it.query.statement().to_owned()),
            composed: self.is_composed(),
            error: self.error(),
            findings: self.findings().iter().map(|it| it.code).collect(),
        }
    }
}

/// A refusal with its hint, as one message.
pub(crate) fn in_words(refusal: &Refusal) -> String {
    match &refusal.hint {
        Some(hint) => format!("{}: {hint}", refusal.message),
        None => refusal.message.clone(),
    }
}
