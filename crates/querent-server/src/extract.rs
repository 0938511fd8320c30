//! Extractors whose refusals are typed errors.

use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use querent_agent::words;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::App;
use crate::error::ApiError;

const MOST_DISCARDED_BYTES: usize = 64 << 20;
const DISCARDING_TIME: Duration = Duration::from_secs(5);

/// Whatever the content type says, since `curl -d` names another. The gate stops web pages.
pub struct Json<T>(pub T);
pub struct Query<T>(pub T);
pub struct Path<T>(pub T);

impl<T: DeserializeOwned> FromRequest<App> for Json<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, app: &App) -> Result<Self, ApiError> {
        let body = body(request, app).await?;
        // The parser would fill a struct from a list, by the order of its fields.
        if body.trim_ascii_start().starts_with(b"[") {
            return Err(ApiError::invalid("the body is a list. Send one JSON object"));
        }
        parsed(&body).map(Self)
    }
}

impl<T: Serialize> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        axum::Json(self.0).into_response()
    }
}

/// A whole body, within the limits of size and time.
pub async fn body(request: Request<Body>, app: &App) -> Result<Bytes, ApiError> {
    let limit = app.settings.limits.body_bytes;
    let too_large = || {
        let message = format!("the body is larger than {limit} bytes. Send less");
        ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", message)
    };
    let length = request.headers().get(header::CONTENT_LENGTH);
    let length = length.and_then(|it| it.to_str().ok()?.parse::<usize>().ok());
    let is_too_large = length.is_some_and(|it| it > limit);
    if is_too_large && request.headers().contains_key(header::EXPECT) {
        return Err(too_large());
    }
    let mut body = request.into_body();
    let reading = Limited::new(&mut body, limit).collect();
    match tokio::time::timeout(app.settings.client_timeout, reading).await {
        Ok(Ok(whole)) => Ok(whole.to_bytes()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => {
            discard(body).await;
            Err(too_large())
        }
        Err(_) if is_too_large => Err(too_large()),
        Ok(Err(_)) => Err(ApiError::invalid("the body was cut off. Send it again")),
        Err(_) => Err(ApiError::new(
            StatusCode::REQUEST_TIMEOUT,
            "slow_client",
            "the body came too slowly. Send it again",
        )),
    }
}

/// Many clients read no reply until they have sent all, and would see only a broken pipe.
async fn discard(body: Body) {
    let mut rest = Limited::new(body, MOST_DISCARDED_BYTES);
    let reading = async { while let Some(Ok(_)) = rest.frame().await {} };
    let _ = tokio::time::timeout(DISCARDING_TIME, reading).await;
}

pub fn parsed<T: DeserializeOwned>(body: &[u8]) -> Result<T, ApiError> {
    let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
    let malformed = |error: &serde_json::Error| {
        let message = format!("the body is not JSON: {error}. Send one JSON object, in UTF-8");
        ApiError::new(StatusCode::BAD_REQUEST, "malformed_json", message)
    };
    let mut reader = serde_json::Deserializer::from_slice(body);
    let value = serde_path_to_error::deserialize(&mut reader).map_err(|error| {
        let path = words::shortened(&error.path().to_string(), 100);
        match error.inner() {
            cause if !cause.is_data() => malformed(cause),
            cause if path == "." => ApiError::invalid(without_value(cause)),
            cause => ApiError::invalid(format!("{path}: {}", without_value(cause))).about(path),
        }
    })?;
    reader.end().map_err(|error| malformed(&error))?;
    Ok(value)
}

/// The parser quotes a value of the wrong type, which may be a password in the wrong field.
fn without_value(error: &serde_json::Error) -> String {
    let text = error.to_string();
    let text = text.rsplit_once(" at line ").map_or(&*text, |it| it.0);
    match text.rsplit_once(", expected ").filter(|_| !text.starts_with("unknown field")) {
        Some((_, expected)) => format!("expected {expected}"),
        None => words::shortened(text, 300),
    }
}

/// A parameter that says how many, which is from 1 to `most`.
pub fn count(name: &str, given: usize, most: usize) -> Result<usize, ApiError> {
    match (1..=most).contains(&given) {
        true => Ok(given),
        false => Err(ApiError::invalid(format!("give 1 to {most}")).about(name)),
    }
}

impl<T: DeserializeOwned> FromRequestParts<App> for Query<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &App) -> Result<Self, ApiError> {
        match axum::extract::Query::try_from_uri(&parts.uri) {
            Ok(query) => Ok(Self(query.0)),
            Err(rejection) => {
                let text = words::shortened(&rejection.body_text(), 300);
                let cause = text.split_once(": ").map_or(&*text, |it| it.1);
                let param = cause.split_once(": ").map(|it| it.0.to_owned());
                Err(ApiError { param, ..ApiError::invalid(cause) })
            }
        }
    }
}

impl<T: DeserializeOwned + Send> FromRequestParts<App> for Path<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, ApiError> {
        match axum::extract::Path::from_request_parts(parts, app).await {
            Ok(path) => Ok(Self(path.0)),
            Err(_) => Err(ApiError::invalid("the path is not valid. Percent-encode it as UTF-8")),
        }
    }
}
