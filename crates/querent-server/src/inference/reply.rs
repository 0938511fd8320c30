//! Answers and errors in SQL Query Engine's shapes.

use std::collections::HashSet;

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use querent_agent::{Answer, Rows, Status, Value};
use serde::Serialize;
use serde_json::{Value as JsonValue, json};
use utoipa::ToSchema;

use super::{Route, connection};
use crate::error::ApiError;
use crate::extract::Json;
use crate::openai::markdown::rows_left_out;
use crate::openai::reply::remarks;

const MOST_ROWS: usize = 50;

#[derive(Serialize, ToSchema)]
#[serde(untagged)]
#[schema(as = InferenceReply)]
pub(super) enum Reply {
    #[serde(rename_all = "camelCase")]
    Success {
        code: u16,
        status: String,
        #[serde(rename = "chatID")]
        chat_id: String,
        agent_response: Stages,
        extra_payload: JsonValue,
    },
    Failure {
        code: u16,
        status: String,
        error: String,
    },
}

#[derive(Serialize, ToSchema)]
#[schema(as = InferenceStages)]
pub(super) struct Stages {
    #[serde(skip_serializing_if = "Option::is_none")]
    generation: Option<Generation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    evaluation: Option<Evaluation>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = InferenceGeneration)]
struct Generation {
    query_description: String,
    /// Empty when the answer needed no query.
    sql_query: String,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = InferenceEvaluation)]
struct Evaluation {
    current_query: String,
    current_observation: String,
    /// At most 50.
    #[schema(value_type = Vec<Object>)]
    results: Vec<JsonValue>,
}

/// As FastAPI words a bad request.
#[derive(Serialize, ToSchema)]
#[schema(as = InferenceInvalid)]
pub(super) struct Invalid {
    detail: Vec<Fault>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = InferenceFault)]
struct Fault {
    #[serde(rename = "type")]
    code: &'static str,
    /// `body`, `path` or `query`, and then the name.
    loc: Vec<String>,
    msg: String,
}

impl Route {
    /// What a status line calls the route, and its work.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Engine => ("SQL Query Engine", "Inference"),
            Self::Generation => ("SQL Generation", "Generation"),
            Self::Evaluation => ("SQL Evaluation", "Evaluation"),
        }
    }
}

pub(super) fn of_answer(
    route: Route,
    chat_id: String,
    answer: &Answer,
    extra_payload: JsonValue,
) -> Response {
    if answer.status != Status::Answered {
        let cause = answer.attempts.last().and_then(|it| it.error.as_ref());
        let mut lines = Vec::from_iter(answer.message.clone());
        let cause = cause.filter(|cause| !lines.iter().any(|it| it.contains(*cause)));
        lines.extend(cause.map(|it| format!("The last draft failed: {it}")));
        lines.extend((1..).zip(&answer.choices).map(|(number, it)| format!("{number}. {it}")));
        return failure(route, lines.join("\n"));
    }
    let sql = answer.sql.clone().unwrap_or_default();
    let mut lines = vec![answer.summary.clone()];
    lines.extend(remarks(answer).iter().map(|(label, text)| format!("{label}: {text}")));
    let generation = (route != Route::Evaluation)
        .then(|| Generation { query_description: lines.join("\n"), sql_query: sql.clone() });
    lines.extend(rows_left_out(&answer.result, answer.result.rows.len().min(MOST_ROWS)));
    let evaluation = (route != Route::Generation).then(|| Evaluation {
        current_query: sql,
        current_observation: lines.join("\n"),
        results: objects(&answer.result),
    });
    let (name, work) = route.names();
    let status = format!("[ {chat_id} | {name} ]: {work} executed successfully.");
    let agent_response = Stages { generation, evaluation };
    Json(Reply::Success { code: 200, status, chat_id, agent_response, extra_payload })
        .into_response()
}

/// What a client must act on, by signing in, waiting or sending less, keeps its status.
pub(super) fn of_error(route: Route, error: ApiError) -> Response {
    let mut response = match error.status.as_u16() {
        401 | 403 | 408 | 413 | 429 | 503 => return error.into_response(),
        400 => {
            let place = match error.param.as_deref() {
                Some("chatID") => "path",
                Some(name) if connection::is_parameter(name) => "query",
                _ => "body",
            };
            let loc = [place.to_owned()].into_iter().chain(error.param.clone()).collect();
            let detail = vec![Fault { code: error.code, loc, msg: error.message.clone() }];
            (StatusCode::UNPROCESSABLE_ENTITY, Json(Invalid { detail })).into_response()
        }
        _ => failure(route, error.message.clone()),
    };
    response.extensions_mut().insert(error);
    response
}

fn failure(route: Route, error: String) -> Response {
    let status = format!("[ {} ]: {error}", route.names().0);
    Json(Reply::Failure { code: 500, status, error }).into_response()
}

fn objects(result: &Rows) -> Vec<JsonValue> {
    let keys = keys(result);
    let object = |row: &Vec<Value>| keys.iter().cloned().zip(row.iter().map(cell)).collect();
    result.rows.iter().take(MOST_ROWS).map(object).collect()
}

/// A second `id` is `id_2`, unless another column has that name.
fn keys(result: &Rows) -> Vec<String> {
    let names: HashSet<&str> = result.columns.iter().map(|it| it.name.as_str()).collect();
    let mut keys: Vec<String> = Vec::new();
    for column in &result.columns {
        let (mut key, mut number) = (column.name.clone(), 1);
        while keys.contains(&key) || (number > 1 && names.contains(key.as_str())) {
            number += 1;
            key = format!("{}_{number}", column.name);
        }
        keys.push(key);
    }
    keys
}

/// These clients do arithmetic on cells, so a number is never a string.
fn cell(value: &Value) -> JsonValue {
    let whole = value.integer().and_then(|it| i64::try_from(it).ok());
    match (whole, value.number().filter(|it| it.is_finite())) {
        (Some(whole), _) => json!(whole),
        (None, Some(number)) => json!(number),
        (None, None) => json!(value),
    }
}
