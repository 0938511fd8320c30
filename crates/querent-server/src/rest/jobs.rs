//! Indexing and reflection jobs that wait or have failed.

use axum::extract::State;
use querent_agent::jobs::JobSummary;
use querent_agent::{Caller, Error};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::App;
use crate::error::ApiError;
use crate::extract::{Json, Path};
use crate::identity::Identity;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_jobs))
        .routes(routes!(retry_job))
        .routes(routes!(discard_job))
}

#[derive(Serialize, ToSchema)]
struct Jobs {
    jobs: Vec<JobSummary>,
}

/// List your jobs, and for an admin the operator's too
#[utoipa::path(get, path = "/jobs", tag = "jobs",
    responses((status = 200, description = "Those that wait, run or are dead", body = Jobs)))]
async fn list_jobs(State(app): State<App>, who: Identity) -> Result<Json<Jobs>, ApiError> {
    let jobs = managed(&app, &who).await?.into_iter().map(|(_, job)| shown(job, &who));
    Ok(Json(Jobs { jobs: jobs.collect() }))
}

/// Make a job due now, and forget its failures
#[utoipa::path(post, path = "/jobs/{id}/retry", tag = "jobs",
    responses((status = 200, description = "It is due", body = JobSummary)))]
async fn retry_job(
    State(app): State<App>,
    who: Identity,
    Path(id): Path<String>,
) -> Result<Json<JobSummary>, ApiError> {
    let owner = owner_of(&app, &who, &id).await?;
    Ok(Json(shown(app.querent.retry_job(&owner, &id).await?, &who)))
}

/// Remove a job without running it
#[utoipa::path(delete, path = "/jobs/{id}", tag = "jobs",
    responses((status = 200, description = "What was removed", body = JobSummary)))]
async fn discard_job(
    State(app): State<App>,
    who: Identity,
    Path(id): Path<String>,
) -> Result<Json<JobSummary>, ApiError> {
    let owner = owner_of(&app, &who, &id).await?;
    Ok(Json(shown(app.querent.discard_job(&owner, &id).await?, &who)))
}

/// Each job with its owner.
async fn managed(app: &App, who: &Identity) -> Result<Vec<(Caller, JobSummary)>, Error> {
    let is_admin = who.caller.person.as_ref().is_some_and(|it| it.is_admin);
    let operator = is_admin.then(|| Caller::operator(app.tables.clone()));
    let mut all = Vec::new();
    for owner in [who.caller.clone()].into_iter().chain(operator) {
        all.extend(app.querent.jobs(&owner).await?.into_iter().map(|job| (owner.clone(), job)));
    }
    Ok(all)
}

async fn owner_of(app: &App, who: &Identity, id: &str) -> Result<Caller, Error> {
    let found = managed(app, who).await?.into_iter().find(|(_, job)| job.id == id);
    found.map(|(owner, _)| owner).ok_or_else(|| Error::UnknownJob(id.to_owned()))
}

/// A failure's own words may name the server's paths and hosts.
fn shown(job: JobSummary, who: &Identity) -> JobSummary {
    let told = |cause| match who.caller.is_admin() {
        true => cause,
        false => "it failed, and the server's log has the cause".to_owned(),
    };
    JobSummary { last_error: job.last_error.clone().map(told), ..job }
}
