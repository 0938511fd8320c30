//! Every route, the layers that each request passes, and the OpenAPI document.

use std::panic::AssertUnwindSafe;

use axum::Router;
use axum::body::Bytes;
use axum::extract::Request;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{Next, from_fn, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use futures_util::FutureExt;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, OpenApi, Ref, ResponseBuilder};
use utoipa_axum::router::OpenApiRouter;

use crate::error::{ApiError, ErrorBody};
use crate::{App, auth, inference, limits, mcp, observe, openai, rest, web};

/// The first parts of the paths that need an identity.
pub const GUARDED_ROOTS: &[&str] = &["api", "v1", "mcp", "inference", "metrics"];
/// Those of the health checks. A path under neither is the web app's.
pub const OPEN_ROOTS: &[&str] = &["ping", "healthz", "readyz"];

/// A layer that is added later sees a request earlier.
pub fn of(app: &App) -> Router {
    let (router, document) = OpenApiRouter::with_openapi(<Api as utoipa::OpenApi>::openapi())
        .nest("/api/v1", rest::routes())
        .merge(openai::routes())
        .merge(inference::routes())
        .merge(observe::routes())
        .split_for_parts();
    let document = Bytes::from(completed(document).to_pretty_json().unwrap_or_default());
    let json = [(header::CONTENT_TYPE, "application/json")];
    router
        .route("/api/v1/openapi.json", get(async move || (json, document)))
        .merge(mcp::routes(app))
        .fallback(elsewhere)
        .method_not_allowed_fallback(async || {
            let message = "this route takes another method. See /api/v1/openapi.json";
            ApiError::new(StatusCode::METHOD_NOT_ALLOWED, "wrong_method", message)
        })
        .layer(from_fn_with_state(app.clone(), limits::pace))
        .layer(from_fn_with_state(app.clone(), auth::gate))
        .layer(from_fn_with_state(app.clone(), limits::pace_refused))
        .layer(from_fn(shield))
        .layer(from_fn_with_state(app.clone(), observe::requests))
        .with_state(app.clone())
}

async fn elsewhere(request: Request) -> Result<Response, ApiError> {
    web::is_asked_for(&request).then(|| web::file(&request)).flatten().ok_or_else(|| {
        ApiError::not_found("unknown_route", "there is no such route. See /api/v1/openapi.json")
    })
}

/// Turns a panic into an error, and keeps browsers and proxies from running or keeping a reply.
async fn shield(request: Request, next: Next) -> Response {
    let outcome = AssertUnwindSafe(next.run(request)).catch_unwind().await;
    let mut response = outcome.unwrap_or_else(|_| ApiError::internal("a panic").into_response());
    for (name, value) in [
        (header::CACHE_CONTROL, "no-store"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CONTENT_SECURITY_POLICY, "default-src 'none'; frame-ancestors 'none'"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

#[derive(utoipa::OpenApi)]
#[openapi(
    info(title = "Querent", description = "Ask a database in plain words, and get a checked answer."),
    components(schemas(ErrorBody)),
    security(("key" = []))
)]
struct Api;

/// Adds what every operation has in common.
fn completed(mut document: OpenApi) -> OpenApi {
    let key = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("key", key);
    let error = ResponseBuilder::new()
        .description("An error")
        .content("application/json", Content::new(Some(Ref::from_schema_name("ErrorBody"))))
        .build();
    for item in document.paths.paths.values_mut() {
        let operations =
            [&mut item.get, &mut item.post, &mut item.put, &mut item.patch, &mut item.delete];
        for operation in operations.into_iter().flatten() {
            operation.responses.responses.insert("default".to_owned(), error.clone().into());
        }
    }
    document
}
