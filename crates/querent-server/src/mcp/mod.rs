//! The Model Context Protocol, over stdio and streamable HTTP.

use axum::Router;

use crate::App;

pub(crate) fn routes(_: &App) -> Router<App> {
    Router::new()
}
