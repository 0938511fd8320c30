//! SQL Query Engine's health check, which tells a client only what the client sent.

use std::net::SocketAddr;

use axum::extract::ConnectInfo;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, header};
use serde::Serialize;
use utoipa::ToSchema;

use crate::extract::Json;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Ping {
    code: u16,
    status: &'static str,
    agent: &'static str,
    scheme: &'static str,
    host: String,
    /// Empty when the `Host` header names none.
    port: String,
    client_host: String,
    client_port: u16,
}

/// Say that the server is up, as SQL Query Engine does
#[utoipa::path(get, path = "/ping", tag = "inference", operation_id = "ping", security(()),
    responses((status = 200, description = "It is up", body = Ping)))]
pub(super) async fn ping(
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    headers: HeaderMap,
) -> Json<Ping> {
    let host = headers.get(header::HOST).and_then(|it| Authority::try_from(it.as_bytes()).ok());
    let is_secure = headers.get("x-forwarded-proto").is_some_and(|it| it == "https");
    Json(Ping {
        code: 200,
        status: "[ SQL Query Engine ]: Agent is alive and reachable.",
        agent: "sqlQueryEngine",
        scheme: if is_secure { "https" } else { "http" },
        host: host.as_ref().map_or("localhost", Authority::host).to_owned(),
        port: host.and_then(|it| it.port_u16()).map(|it| it.to_string()).unwrap_or_default(),
        client_host: peer.ip().to_canonical().to_string(),
        client_port: peer.port(),
    })
}
