//! The course of an evaluation: which questions are asked of which database, and in what order.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use querent_agent::{
    Caller, CancellationToken, Database, Event, Events, Exchange, Lesson, ModelSettings, Prices,
    Querent, Settings, without_password,
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::examiner::Examiner;
use crate::progress::{Entry, Progress};
use crate::report::{Outcome, Playbook, Report, Setup, Summary};
use crate::{Case, EvalError, Mode, Split};

/// Results are compared up to this many rows, so the agent's own limit must be no lower.
const COMPARED_ROWS: usize = 200_000;

pub struct Evaluation<'a> {
    /// Before the mode is applied.
    pub settings: &'a Settings,
    pub mode: Mode,
    pub caller: &'a Caller,
    /// A source's name, in which `{db_id}` is replaced.
    pub source: &'a str,
    /// A PostgreSQL URL. The questions are then asked of a copy there.
    pub load_into: Option<&'a str>,
    pub allows_extra_columns: bool,
    /// A model that says whether each summary is true to its rows.
    pub judge: Option<ModelSettings>,
    pub prices: Option<Prices>,
    /// Holds the progress of evaluations that have not ended.
    pub folder: &'a Path,
    /// Go on from where the same evaluation stopped.
    pub resumes: bool,
    pub events: &'a Events,
    pub cancel: &'a CancellationToken,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    /// The holdout, with nothing learned yet.
    BeforeLearning,
    Learning,
    Scoring,
}

/// A case has its outcome.
pub struct Step<'a> {
    pub phase: Phase,
    pub done: usize,
    pub total: usize,
    pub outcome: &'a Outcome,
    /// It comes from the run that is resumed.
    pub is_earlier: bool,
}

/// A source's name and its folder of knowledge files.
type Site = (String, Option<PathBuf>);

/// Where a group of cases is asked.
struct Venue {
    caller: Caller,
    database: Database,
    /// What the right queries were written for, when `database` is a copy of it.
    original: Option<Database>,
}

impl Evaluation<'_> {
    /// The report has the cases in the file's order.
    pub async fn run(
        &self,
        cases: &[Case],
        mut on_step: impl FnMut(Step<'_>),
    ) -> Result<Report, EvalError> {
        let mut settings = self.settings.clone();
        settings.max_rows = settings.max_rows.max(COMPARED_ROWS);
        self.mode.apply(&mut settings);
        let (setup, plan) = (self.setup(&settings), self.plan(cases)?);
        let users_own = Arc::new(Querent::new(settings.clone()));
        // A missing database should stop the run now, not an hour into it.
        for (site, steps) in &plan {
            self.open(&users_own, site, &cases[steps[0].1].db_id, self.events).await?;
        }

        let mut progress = self.progress(&setup, cases)?;
        let querent = match self.mode {
            Mode::Playbook => Arc::new(Querent::new(settings.kept_in(progress.store_folder()))),
            _ => Arc::clone(&users_own),
        };
        let judge =
            self.judge.clone().map(|model| Querent::new(Settings { model, ..settings.clone() }));
        let total = plan.values().map(Vec::len).sum();
        let (mut outcomes, mut lessons) = (BTreeMap::new(), Vec::new());
        for (site, steps) in &plan {
            let db_id = &cases[steps[0].1].db_id;
            let mut venue = self.open(&users_own, site, db_id, &Events::ignored()).await?;
            if self.mode == Mode::Playbook {
                querent.sources().adopt(&mut venue.database);
            }
            let examiner = Examiner {
                querent: &querent,
                judge: judge.as_ref(),
                caller: &venue.caller,
                database: &venue.database,
                original: venue.original.as_ref().map(|it| (self.caller, it)),
                allows_extra_columns: self.allows_extra_columns,
                events: self.events,
                cancel: self.cancel,
            };
            let mut dialogues: HashMap<_, Vec<Exchange>> = HashMap::new();
            for &(phase, place) in steps {
                let case = &cases[place];
                let history = match &case.dialogue {
                    Some(name) => dialogues.entry((phase, name.to_string())).or_default(),
                    None => &mut Vec::new(),
                };
                let earlier = progress.take_earlier(phase, place);
                let is_earlier = earlier.is_some();
                let Entry { outcome, exchange, .. } = match earlier {
                    Some(entry) => entry,
                    None => {
                        let examining = examiner.examine(case, history, phase == Phase::Learning);
                        let (outcome, exchange) = Box::pin(examining).await?;
                        let entry = Entry { phase, place, outcome, exchange };
                        progress.keep(&entry)?;
                        entry
                    }
                };
                history.push(exchange);
                let done = outcomes.len() + 1;
                on_step(Step { phase, done, total, outcome: &outcome, is_earlier });
                outcomes.insert((phase, place), outcome);
            }
            if self.mode == Mode::Playbook {
                lessons.extend(querent.lessons(&venue.caller, Some(&venue.database)).await?);
            }
        }
        drop(querent);
        progress.discard();
        Ok(self.report(setup, outcomes, lessons))
    }

    /// One database after another, so that the model's cached prompt is reused.
    fn plan(&self, cases: &[Case]) -> Result<BTreeMap<Site, Vec<(Phase, usize)>>, EvalError> {
        let phases: &[(Phase, Option<Split>)] = match self.mode {
            Mode::Playbook => &[
                (Phase::BeforeLearning, Some(Split::Holdout)),
                (Phase::Learning, Some(Split::Learn)),
                (Phase::Scoring, Some(Split::Holdout)),
            ],
            _ => &[(Phase::Scoring, None)],
        };
        let mut plan: BTreeMap<Site, Vec<_>> = BTreeMap::new();
        for &(phase, split) in phases {
            if let Some(split) = split.filter(|it| !cases.iter().any(|case| case.is_in(*it))) {
                return Err(EvalError::EmptySplit(split));
            }
            for (place, case) in cases.iter().enumerate() {
                if split.is_none_or(|it| case.is_in(it)) {
                    let own = |name: &str| name.replace("{db_id}", &case.db_id);
                    let knowledge = self.settings.knowledge.as_ref();
                    let knowledge = knowledge.map(|it| own(&it.to_string_lossy()).into());
                    plan.entry((own(self.source), knowledge)).or_default().push((phase, place));
                }
            }
        }
        Ok(plan)
    }

    async fn open(
        &self,
        querent: &Querent,
        (source, knowledge): &Site,
        db_id: &str,
        events: &Events,
    ) -> Result<Venue, EvalError> {
        let database = querent.open(self.caller, source, events, self.cancel).await?;
        let mut venue = Venue { caller: self.caller.clone(), database, original: None };
        if let Some(url) = self.load_into {
            let url = url.replace("{db_id}", db_id);
            let copy = querent.load_into(&venue.database, &url, events, self.cancel).await?;
            venue.caller.tables = venue.caller.tables.within_schema(&copy.schema);
            let copy = querent.open(self.caller, &copy.url, events, self.cancel).await?;
            venue.original = Some(std::mem::replace(&mut venue.database, copy));
        }
        venue.database.use_knowledge(knowledge.clone());
        Ok(venue)
    }

    fn setup(&self, settings: &Settings) -> Setup {
        Setup {
            version: env!("CARGO_PKG_VERSION"),
            mode: self.mode.to_string(),
            model: settings.model.choice.name().to_owned(),
            effort: format!("{:?}", settings.effort).to_lowercase(),
            repairs: settings.repairs,
            without: settings.without.iter().map(ToString::to_string).collect(),
            source: without_password(self.source),
            loaded_into: self.load_into.map(without_password),
            knowledge: settings.knowledge.as_ref().map(|it| it.display().to_string()),
            allows_extra_columns: self.allows_extra_columns,
            judge: self.judge.as_ref().map(|it| it.choice.name().to_owned()),
        }
    }

    /// Only a run with the same questions and settings finds it again.
    fn progress(&self, setup: &Setup, cases: &[Case]) -> Result<Progress, EvalError> {
        let Settings { tools, schema_tokens, shares_values, model_explains, asks_back, .. } =
            self.settings;
        let server = &self.settings.model.base_url;
        let others = (tools, schema_tokens, shares_values, model_explains, asks_back, server);
        let others = format!("{others:?} {:?} {:?}", self.caller.tables, std::env::current_dir());
        let digest = Sha256::digest(json!([setup, others, cases]).to_string());
        let progress = Progress::open(&self.folder.join(hex::encode(&digest[..12])), self.resumes)?;
        let notice = match progress.earlier_count() {
            _ if !progress.can_resume() => "This run cannot be resumed: the cache cannot be \
                written, or the same evaluation is running already."
                .to_owned(),
            _ if !self.resumes => return Ok(progress),
            0 => "No run with these questions and settings has stopped, so this one starts anew."
                .to_owned(),
            count => format!("Going on after the {count} that were scored before."),
        };
        self.events.send(Event::Notice(notice));
        Ok(progress)
    }

    fn report(
        &self,
        setup: Setup,
        outcomes: BTreeMap<(Phase, usize), Outcome>,
        lessons: Vec<Lesson>,
    ) -> Report {
        let (mut before_learning, mut learning, mut cases) = (Vec::new(), Vec::new(), Vec::new());
        for ((phase, _), outcome) in outcomes {
            match phase {
                Phase::BeforeLearning => before_learning.push(outcome),
                Phase::Learning => learning.push(outcome),
                Phase::Scoring => cases.push(outcome),
            }
        }
        let mut summary = Summary::of(&cases, self.prices);
        summary.playbook = (self.mode == Mode::Playbook)
            .then(|| Playbook::of(&before_learning, &learning, &cases, lessons));
        Report { created_at: Timestamp::now(), setup, summary, cases, before_learning, learning }
    }
}
