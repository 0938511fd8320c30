//! The hosts that members may register sources at.

use axum::extract::State;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::App;
use crate::error::ApiError;
use crate::extract::Json;
use crate::identity::{Admin, Identity};
use crate::work::Work;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list_allowed_hosts, set_allowed_hosts))
}

#[derive(Serialize, Deserialize, ToSchema)]
struct AllowedHostList {
    /// Names, addresses and ranges, each with or without a port: `*.example.com:5432`, `10.0.0.0/8`.
    hosts: Vec<String>,
}

/// List the hosts that members may connect to
#[utoipa::path(get, path = "/allowed-hosts", tag = "sources",
    responses((status = 200, description = "None at first", body = AllowedHostList)))]
async fn list_allowed_hosts(
    State(app): State<App>,
    _: Identity,
) -> Result<Json<AllowedHostList>, ApiError> {
    Ok(Json(AllowedHostList { hosts: app.querent.sources().allowed_hosts().await? }))
}

/// Replace that list, which stops members' sources at any other host
#[utoipa::path(put, path = "/allowed-hosts", tag = "sources", request_body = AllowedHostList,
    responses((status = 200, description = "As it is kept", body = AllowedHostList)))]
async fn set_allowed_hosts(
    State(app): State<App>,
    Admin(who): Admin,
    Json(list): Json<AllowedHostList>,
) -> Result<Json<AllowedHostList>, ApiError> {
    let work = Work::new(&app, &who, "set_allowed_hosts");
    let hosts = work.run(app.querent.sources().set_allowed_hosts(&who.caller, &list.hosts)).await?;
    Ok(Json(AllowedHostList { hosts }))
}
