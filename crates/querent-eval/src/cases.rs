//! Question files: Querent's own, Spider's and BIRD's, which differ only in their fields' names.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::EvalError;

/// Model-labelled questions about the `demo` database.
pub const DEMO_QUESTIONS: &str = include_str!("demo.json");

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Case {
    /// A number or a text. Its place in the file, when absent.
    #[serde(default, alias = "question_id")]
    pub id: serde_json::Value,
    #[serde(default)]
    pub db_id: String,
    pub question: String,
    /// The right query, or `null` when the data cannot answer.
    #[serde(alias = "SQL", deserialize_with = "Option::deserialize")]
    pub query: Option<String>,
    #[serde(default)]
    pub alternatives: Vec<String>,
    pub evidence: Option<String>,
    pub difficulty: Option<String>,
    /// Other names than `learn` and `holdout`, such as `dev`, are in neither split.
    pub split: Option<String>,
    pub draft: Option<String>,
    /// A number or a text. The cases that share it are the turns of one conversation, in order.
    pub dialogue: Option<serde_json::Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Split {
    Learn,
    Holdout,
}

impl Case {
    pub fn is_in(&self, split: Split) -> bool {
        self.split.as_deref().and_then(|it| it.parse().ok()) == Some(split)
    }
}

impl FromStr for Split {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name.trim().to_lowercase().as_str() {
            "learn" => Ok(Self::Learn),
            "holdout" => Ok(Self::Holdout),
            _ => Err("use learn or holdout".to_owned()),
        }
    }
}

impl fmt::Display for Split {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Learn => "learn",
            Self::Holdout => "holdout",
        })
    }
}

pub fn parse_cases(json: &str) -> Result<Vec<Case>, EvalError> {
    let mut cases: Vec<Case> =
        serde_json::from_str(json).map_err(|error| EvalError::BadFile(error.to_string()))?;
    if cases.is_empty() {
        return Err(EvalError::BadFile("the list is empty".to_owned()));
    }
    for (place, case) in cases.iter_mut().enumerate() {
        if case.id.is_null() {
            case.id = place.into();
        }
        case.evidence.take_if(|it| it.trim().is_empty());
    }
    Ok(cases)
}
