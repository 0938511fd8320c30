//! The routes that a load balancer and a metrics server call.

use std::time::Duration;

use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use tokio::sync::Mutex;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::error::ApiError;
use crate::identity::Admin;
use crate::{App, limits};

const STORE_PATIENCE: Duration = Duration::from_secs(3);
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub(crate) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(health)).routes(routes!(readiness)).routes(routes!(metrics))
}

pub(crate) fn is_health_check(path: &str) -> bool {
    matches!(path, "/healthz" | "/readyz")
}

/// Say that the process is up
#[utoipa::path(get, path = "/healthz", tag = "health", operation_id = "check_health", security(()),
    responses((status = 200, description = "`ok`", body = String, content_type = "text/plain")))]
async fn health() -> &'static str {
    "ok\n"
}

/// Say whether the store answers and the server takes work
#[utoipa::path(get, path = "/readyz", tag = "health", operation_id = "check_readiness", security(()),
    responses((status = 200, description = "`ok`", body = String, content_type = "text/plain")))]
async fn readiness(State(app): State<App>) -> Result<&'static str, ApiError> {
    /// Anybody may call this without limit, so together they get one of the store's connections.
    static PINGING: Mutex<()> = Mutex::const_new(());
    if app.draining.is_cancelled() {
        return Err(limits::draining());
    }
    let ping = async {
        let _alone = PINGING.lock().await;
        app.store.ping().await.map_err(|it| it.to_string())
    };
    let answer = tokio::time::timeout(STORE_PATIENCE, ping).await;
    answer.unwrap_or_else(|_| Err("it is silent".to_owned())).map(|()| "ok\n").map_err(|cause| {
        let (status, message) = (StatusCode::SERVICE_UNAVAILABLE, "the store does not answer");
        ApiError::logged(status, "store_failed", message, cause).retry_after(STORE_PATIENCE)
    })
}

/// Give this process's metrics, for Prometheus
#[utoipa::path(get, path = "/metrics", tag = "health", operation_id = "get_metrics", responses(
    (status = 200, description = "OpenMetrics text", body = String,
        content_type = "application/openmetrics-text")))]
async fn metrics(State(app): State<App>, _: Admin) -> Result<impl IntoResponse, ApiError> {
    let text = app.observer.metrics.text(&app).map_err(ApiError::internal)?;
    Ok(([(header::CONTENT_TYPE, OPEN_METRICS)], text))
}
