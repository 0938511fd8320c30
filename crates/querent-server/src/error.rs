//! The one shape of error that every route gives. It is OpenAI's, so their clients read it too.

use std::time::Duration;

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ApiError {
    /// What a program should act on, such as `unknown_source`.
    pub code: &'static str,
    /// The cause and the fix, for a person.
    pub message: String,
    /// The class of the code, as OpenAI names it.
    #[serde(rename = "type")]
    pub class: &'static str,
    /// The field at fault.
    pub param: Option<String>,
    #[serde(skip)]
    pub status: StatusCode,
    #[serde(skip)]
    pub retry_after: Option<Duration>,
    /// What went to the log. Only for an operator who runs the process.
    #[serde(skip)]
    pub cause: Option<Box<str>>,
}

#[derive(Serialize, ToSchema)]
pub struct ErrorBody {
    pub error: ApiError,
}

impl ApiError {
    pub fn new(status: StatusCode, code: &'static str, message: impl ToString) -> Self {
        let class = match status {
            StatusCode::UNAUTHORIZED => "authentication_error",
            StatusCode::FORBIDDEN => "permission_error",
            StatusCode::TOO_MANY_REQUESTS => "rate_limit_error",
            _ if status.is_server_error() => "server_error",
            _ => "invalid_request_error",
        };
        let message = message.to_string();
        Self { code, message, class, param: None, status, retry_after: None, cause: None }
    }

    pub fn invalid(message: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "invalid_request", message)
    }

    pub fn forbidden(message: impl ToString) -> Self {
        Self::new(StatusCode::FORBIDDEN, "forbidden", message)
    }

    pub fn not_found(code: &'static str, message: impl ToString) -> Self {
        Self::new(StatusCode::NOT_FOUND, code, message)
    }

    /// For a cause that may name the server's paths or hosts: it goes to the log, and only its
    /// reference to the client.
    pub fn logged(
        status: StatusCode,
        code: &'static str,
        message: &str,
        cause: impl std::fmt::Display,
    ) -> Self {
        let id = uuid::Uuid::now_v7().simple().to_string();
        let reference = querent_agent::short_id(&id);
        tracing::error!(code, reference, %cause, "{message}");
        let message = format!("{message}. The server's log has the cause, at {reference}");
        Self { cause: Some(cause.to_string().into()), ..Self::new(status, code, message) }
    }

    pub fn internal(cause: impl std::fmt::Display) -> Self {
        Self::logged(
            StatusCode::INTERNAL_SERVER_ERROR,
            "internal_error",
            "the server failed",
            cause,
        )
    }

    pub fn about(self, param: impl Into<String>) -> Self {
        Self { param: Some(param.into()), ..self }
    }

    pub fn retry_after(self, wait: Duration) -> Self {
        Self { retry_after: Some(wait), ..self }
    }
}

/// The error also travels as an extension, for the layers that log it or give it another shape.
impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let body = axum::Json(ErrorBody { error: self.clone() });
        let mut response = (self.status, body).into_response();
        let headers = response.headers_mut();
        if let Some(wait) = self.retry_after {
            headers.insert(header::RETRY_AFTER, (wait.as_secs_f64().ceil() as u64).max(1).into());
        }
        if self.status == StatusCode::UNAUTHORIZED {
            headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response.extensions_mut().insert(self);
        response
    }
}
