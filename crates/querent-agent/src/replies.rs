//! A file of a model's replies, so that an evaluation can run again without the model.
//!
//! It is JSON lines, each appended as it arrives, so a kill loses no more than one.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use async_trait::async_trait;
use jiff::ZonedDateTime;
use querent_models::{Message, Model, ModelError, ModelInfo, Prompt, Reply, Reporter, Request};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};
use tokio_util::sync::CancellationToken;

use crate::json_lines;
use crate::text_file::cause;
use crate::threads::locked;

const LARGEST_BYTES: u64 = 1 << 30;

#[derive(Debug, thiserror::Error)]
pub enum RepliesError {
    #[error("cannot use {path}: {}. Check the path, or choose another --replies", cause(.error))]
    File { path: PathBuf, error: io::Error },
    #[error("line {line} of {path} is no recorded reply. Choose another --replies")]
    Foreign { path: PathBuf, line: usize },
    #[error(
        "{path} has no reply from {model}. Give the --model that it was recorded with, or leave \
         out --replay-only"
    )]
    OtherModel { path: PathBuf, model: String },
    #[error(
        "{path} has no reply to this prompt, which is new or has changed. Leave out --replay-only \
         to ask the model for it"
    )]
    Missing { path: PathBuf },
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Line {
    Began(ZonedDateTime),
    Model(Description),
    Call { key: String, ms: u64, response: Response },
}

/// What a turn needs to know of a model to write its prompt.
#[derive(Serialize, Deserialize)]
struct Description {
    /// As `--model` gave it.
    choice: String,
    name: String,
    embedded: bool,
    chats: bool,
    context_tokens: Option<usize>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Response {
    Reply(Reply),
    /// It is kept because the turn goes on, with a shorter prompt.
    TooLong(String),
}

/// What to put right in the times of answers, so that a live run and its replay are alike.
#[derive(Clone, Copy, Debug, Default)]
pub struct Replayed {
    /// What the model once took over the calls that the file has answered.
    pub time: Duration,
    /// Spent on loading the model, and on its reading the stable parts of prompts.
    pub warm_up: Duration,
}

pub struct Replies {
    path: PathBuf,
    began: Option<ZonedDateTime>,
    models: HashMap<String, Arc<dyn Model>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Absent when replies are only replayed.
    file: Option<File>,
    calls: HashMap<String, (Duration, Response)>,
    /// The choices that the file describes.
    described: HashSet<String>,
    /// The warm-up that the embedded model had last.
    warmed_by: String,
    replayed: Replayed,
}

/// A file tells its size beforehand. A pipe does not.
fn read_whole(path: &Path) -> io::Result<Vec<u8>> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    if file.metadata()?.len() > LARGEST_BYTES
        || file.take(LARGEST_BYTES + 1).read_to_end(&mut bytes)? as u64 > LARGEST_BYTES
    {
        return Err(io::Error::other("it is larger than 1 GB"));
    }
    Ok(bytes)
}

impl Replies {
    /// With `only_replays` the file must exist, and no model is ever loaded.
    pub fn open(path: &Path, only_replays: bool) -> Result<Self, RepliesError> {
        let unusable = |error| RepliesError::File { path: path.to_owned(), error };
        let bytes = match read_whole(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound && !only_replays => Vec::new(),
            outcome => outcome.map_err(unusable)?,
        };
        let lines = json_lines::parse::<Line>(&bytes)
            .map_err(|line| RepliesError::Foreign { path: path.to_owned(), line })?;
        let mut began: Option<ZonedDateTime> = None;
        let (mut models, mut state) = (HashMap::new(), State::default());
        for line in lines {
            match line {
                Line::Began(moment) => began = began.or(Some(moment)),
                Line::Model(Description { choice, name, embedded, chats, context_tokens }) => {
                    let info = ModelInfo { name, embedded, chats, context_tokens };
                    state.described.insert(choice.clone());
                    models.insert(choice, Arc::new(Unloaded(info)) as Arc<dyn Model>);
                }
                Line::Call { key, ms, response } => {
                    state.calls.insert(key, (Duration::from_millis(ms), response));
                }
            }
        }
        if !only_replays {
            state.file = Some(json_lines::open_to_append(path, &bytes).map_err(unusable)?);
        }
        let replies = Self { path: path.to_owned(), began, models, state: Mutex::new(state) };
        if replies.began.is_none() {
            replies.append(&Line::Began(ZonedDateTime::now()))?;
        }
        Ok(replies)
    }

    /// When the recording began, if that was on another day. Prompts hold the date.
    pub fn earlier_day(&self) -> Option<ZonedDateTime> {
        self.began.clone().filter(|it| it.date() != ZonedDateTime::now().date())
    }

    pub fn replayed(&self) -> Replayed {
        self.state().replayed
    }

    /// A model that can only describe itself. Absent when the real one must be loaded for that.
    pub(crate) fn stand_in(&self, choice: &str) -> Result<Option<&dyn Model>, RepliesError> {
        match self.models.get(choice) {
            None if self.state().file.is_none() => {
                Err(RepliesError::OtherModel { path: self.path.clone(), model: choice.to_owned() })
            }
            model => Ok(model.map(|it| &**it)),
        }
    }

    pub(crate) fn describe(&self, choice: &str, info: &ModelInfo) -> Result<(), RepliesError> {
        if !self.state().described.insert(choice.to_owned()) {
            return Ok(());
        }
        self.append(&Line::Model(Description {
            choice: choice.to_owned(),
            name: info.name.clone(),
            embedded: info.embedded,
            chats: info.chats,
            context_tokens: info.context_tokens,
        }))
    }

    /// Absent when the model must be asked.
    pub(crate) fn find(
        &self,
        key: &str,
    ) -> Result<Option<Result<Reply, ModelError>>, RepliesError> {
        let mut state = self.state();
        let Some((time, response)) = state.calls.get(key).cloned() else {
            return match state.file {
                Some(_) => Ok(None),
                None => Err(RepliesError::Missing { path: self.path.clone() }),
            };
        };
        state.replayed.time += time;
        Ok(Some(match response {
            Response::Reply(reply) => Ok(reply),
            Response::TooLong(detail) => Err(ModelError::PromptTooLong { detail }),
        }))
    }

    /// A request for one token after this one's stable part, unless the model has just read that.
    pub(crate) fn warm_up_for(&self, request: &Request) -> Option<Request> {
        let prompt = match &request.prompt {
            Prompt::Chat { stable, .. } => {
                Prompt::Chat { stable: stable.clone(), rest: vec![Message::user("?")] }
            }
            Prompt::Completion { stable, .. } => {
                Prompt::Completion { stable: stable.clone(), rest: "?".to_owned() }
            }
        };
        let warm_up = Request::new(prompt, 1);
        let mark = fingerprint("", &warm_up, false);
        let last = std::mem::replace(&mut self.state().warmed_by, mark.clone());
        (last != mark).then_some(warm_up)
    }

    pub(crate) fn count_warm_up(&self, time: Duration) {
        self.state().replayed.warm_up += time;
    }

    /// Failures that may pass are not kept.
    pub(crate) fn keep(
        &self,
        key: String,
        time: Duration,
        outcome: &Result<Reply, ModelError>,
    ) -> Result<(), RepliesError> {
        let response = match outcome {
            Ok(reply) => Response::Reply(reply.clone()),
            Err(ModelError::PromptTooLong { detail }) => Response::TooLong(detail.clone()),
            Err(_) => return Ok(()),
        };
        self.state().calls.insert(key.clone(), (time, response.clone()));
        self.append(&Line::Call { key, ms: time.as_millis() as u64, response })
    }

    fn append(&self, line: &Line) -> Result<(), RepliesError> {
        let written = self.state().file.as_mut().map_or(Ok(()), |it| json_lines::append(it, line));
        written.map_err(|error| RepliesError::File { path: self.path.clone(), error })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        locked(&self.state)
    }
}

/// Of all that decides a reply but the constraint, which is code. Only its absence counts.
pub(crate) fn fingerprint(model: &str, request: &Request, is_constrained: bool) -> String {
    let prompt = match &request.prompt {
        Prompt::Chat { stable, rest } => json!([stable, rest]),
        Prompt::Completion { stable, rest } => json!([stable, rest]),
    };
    let Request { reply_start, candidates, max_tokens, tools, may_call_tools, .. } = request;
    let limits = json!([candidates, max_tokens, may_call_tools, is_constrained]);
    let whole = json!([model, prompt, reply_start, tools, limits]);
    hex::encode(&Sha256::digest(whole.to_string())[..16])
}

/// A turn asks the real model for whatever the file lacks, so this one is never called.
struct Unloaded(ModelInfo);

#[async_trait]
impl Model for Unloaded {
    fn info(&self) -> &ModelInfo {
        &self.0
    }

    async fn complete(
        &self,
        _: Request,
        _: Reporter,
        _: &CancellationToken,
    ) -> Result<Reply, ModelError> {
        Err(ModelError::Cancelled)
    }
}
