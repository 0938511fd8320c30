//! Exit statuses, and errors that end a command.

use std::process::ExitCode;

use querent_agent::knowledge::KnowledgeError;
use querent_agent::{Answer, Error, Status};
use querent_eval::EvalError;
use querent_server::StartError;
use querent_server::auth::AccountError;

use crate::output::{self, Format};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Done = 0,
    /// No answer, a failure, or findings.
    Failed = 1,
    Usage = 2,
    Refused = 3,
    Interrupted = 130,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

impl From<Status> for Exit {
    fn from(status: Status) -> Self {
        match status {
            Status::Answered => Self::Done,
            Status::NeedsClarification | Status::Unanswerable | Status::Failed => Self::Failed,
            Status::Refused => Self::Refused,
        }
    }
}

#[derive(Debug)]
pub struct Failure {
    pub message: String,
    exit: Exit,
}

impl Failure {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), exit: Exit::Failed }
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self { message: message.into(), exit: Exit::Usage }
    }

    /// A program that asked for JSON gets JSON, whatever went wrong.
    pub fn report(self, format: Format) -> Exit {
        if format == Format::Json {
            let _ = output::print_json(&Answer::failed(&self.message));
        }
        output::error(&self.message);
        self.exit
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let exit = match &error {
            Error::Cancelled => Exit::Interrupted,
            Error::Knowledge(KnowledgeError::Refused(_)) => Exit::Refused,
            error if error.is_misuse() => Exit::Usage,
            _ => Exit::Failed,
        };
        Self { message: error.to_string(), exit }
    }
}

impl From<EvalError> for Failure {
    fn from(error: EvalError) -> Self {
        match error {
            EvalError::Agent(error) => error.into(),
            EvalError::UnknownDifficulty { .. } | EvalError::EmptySplit(_) => {
                Self::usage(error.to_string())
            }
            other => Self::new(other.to_string()),
        }
    }
}

impl From<AccountError> for Failure {
    fn from(error: AccountError) -> Self {
        match error {
            AccountError::Agent(error) => error.into(),
            AccountError::Failed(_) => Self::new(error.to_string()),
            other => Self::usage(other.to_string()),
        }
    }
}

impl From<StartError> for Failure {
    fn from(error: StartError) -> Self {
        match error {
            StartError::Agent(error) => error.into(),
            StartError::Settings(message) => Self::usage(message),
            other => Self::new(other.to_string()),
        }
    }
}
