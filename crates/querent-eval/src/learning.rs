//! Teaching from the `learn` split, with the verdicts that a person would give.

use std::time::{Duration, Instant};

use querent_agent::jobs::Until;
use querent_agent::{Answer, Error, Verdict};

use crate::Case;
use crate::examiner::Examiner;

/// For the jobs that one answer leaves behind it.
const UPKEEP: Duration = Duration::from_secs(30);

impl Examiner<'_> {
    pub async fn teach(&self, case: &Case, answer: &Answer, is_right: bool) -> Result<(), Error> {
        let Self { querent, caller, database, events, cancel, .. } = *self;
        let until = Until::Deadline(Instant::now() + UPKEEP);
        querent.work(Some((caller, database)), until, events, cancel).await?;
        let verdicts = match is_right {
            true => vec![Verdict::Right],
            // The right query may be another engine's, and then cannot be the correction.
            false => vec![Verdict::Wrong { sql: case.query.clone() }, Verdict::Wrong { sql: None }],
        };
        for verdict in verdicts {
            let giving =
                querent.feedback(caller, &answer.id, verdict, Some(database), events, cancel);
            match giving.await {
                Ok(_) | Err(Error::NothingToVerify | Error::UnknownAnswer(_)) => break,
                Err(Error::BadCorrection(_) | Error::Knowledge(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}
