//! Question files.

use serde::Deserialize;

use crate::EvalError;

#[derive(Clone, Debug, Deserialize)]
pub struct Case {
    /// A number or a text. Its place in the file, when absent.
    #[serde(default)]
    pub id: serde_json::Value,
    #[serde(default)]
    pub db_id: String,
    pub question: String,
    /// The right query, or `null` when the data cannot answer.
    #[serde(deserialize_with = "Option::deserialize")]
    pub query: Option<String>,
    #[serde(default)]
    pub alternatives: Vec<String>,
    pub evidence: Option<String>,
    pub difficulty: Option<String>,
    pub draft: Option<String>,
    /// A number or a text. The cases that share it are the turns of one conversation, in order.
    pub dialogue: Option<serde_json::Value>,
}

pub fn parse_cases(json: &str) -> Result<Vec<Case>, EvalError> {
    let mut cases: Vec<Case> =
        serde_json::from_str(json).map_err(|error| EvalError::BadFile(error.to_string()))?;
    if cases.is_empty() {
        return Err(EvalError::BadFile("the list is empty".to_owned()));
    }
    for (place, case) in cases.iter_mut().enumerate().filter(|(_, case)| case.id.is_null()) {
        case.id = place.into();
    }
    Ok(cases)
}
