//! The routes under `/api/v1`, one module for each resource.

mod ask;

mod queries;

use utoipa_axum::router::OpenApiRouter;

use crate::App;

pub fn routes() -> OpenApiRouter<App> {
    let resources = [ask::routes(), queries::routes()];
    resources.into_iter().fold(OpenApiRouter::new(), OpenApiRouter::merge)
}
