//! The routes under `/api/v1`, one module for each resource.

mod ask;
mod audit;
mod conversations;
mod exports;
mod hosts;
mod jobs;
mod keys;
mod knowledge;
mod memory;
mod model;
mod paging;
mod publications;
mod queries;
mod reviews;
mod sharing;
mod sign_in;
mod sources;
mod traces;
mod uploads;
mod usage;
mod users;

use utoipa_axum::router::OpenApiRouter;

use crate::App;

pub fn routes() -> OpenApiRouter<App> {
    let resources = [
        ask::routes(),
        audit::routes(),
        conversations::routes(),
        exports::routes(),
        hosts::routes(),
        jobs::routes(),
        keys::routes(),
        knowledge::routes(),
        memory::routes(),
        publications::routes(),
        model::routes(),
        queries::routes(),
        reviews::routes(),
        sharing::routes(),
        sign_in::routes(),
        users::routes(),
        traces::routes(),
        usage::routes(),
        sources::routes(),
        uploads::routes(),
    ];
    resources.into_iter().fold(OpenApiRouter::new(), OpenApiRouter::merge)
}
