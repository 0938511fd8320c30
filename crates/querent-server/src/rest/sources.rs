//! Registering sources, changing them and browsing their tables.

use axum::extract::State;
use axum::http::StatusCode;
use jiff::Timestamp;
use querent_agent::{
    Available, Error, ImportOptions, Indexing, NewSource, SourceDescription, SourceEdit,
    SourceTrial, TableOutline, TablePage, UploadedFile,
};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::App;
use crate::error::ApiError;
use crate::extract::{self, Json, Path, Query};
use crate::identity::Identity;
use crate::work::Work;

const TABLES: usize = 200;
const MOST_TABLES: usize = 1000;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_sources, add_source))
        .routes(routes!(test_source))
        .routes(routes!(add_demo))
        .routes(routes!(show_source, edit_source, remove_source))
        .routes(routes!(refresh_source))
        .routes(routes!(list_tables))
        .routes(routes!(suggest_questions))
}

#[derive(Serialize, ToSchema)]
struct SourceList {
    sources: Vec<Available>,
}

#[derive(Serialize, ToSchema)]
pub struct SourceDetail {
    #[serde(flatten)]
    source: Available,
    /// For those who manage it, as they were last seen. For others, as they may see them now.
    tables: Vec<TableOutline>,
    /// Absent under a policy.
    #[serde(skip_serializing_if = "Option::is_none")]
    indexing: Option<Indexing>,
    /// This and the rest are only for those who manage it.
    #[serde(skip_serializing_if = "Option::is_none")]
    updated_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    import: Option<ImportOptions>,
    /// Empty unless it was uploaded.
    files: Vec<UploadedFile>,
    /// How this call found the tables changed.
    changes: Vec<String>,
    /// What this call read, decided or dropped when it imported files.
    notes: Vec<String>,
    /// Readings of those files that could be wrong.
    doubts: Vec<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct AddSourceRequest {
    name: String,
    /// `demo` or a URL. An admin may also give paths on the server.
    location: String,
    #[serde(default)]
    description: String,
    #[serde(default)]
    import: ImportOptions,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct TestSourceRequest {
    location: String,
    #[serde(default)]
    import: ImportOptions,
}

/// What is absent stays as it is.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct EditSourceRequest {
    name: Option<String>,
    location: Option<String>,
    description: Option<String>,
    /// In place of all the stored ones.
    import: Option<ImportOptions>,
}

#[derive(Serialize, ToSchema)]
struct Suggestions {
    questions: Vec<String>,
}

#[derive(Deserialize, IntoParams)]
struct TableRange {
    /// How many tables to pass over.
    offset: Option<usize>,
    /// 200 unless given, and at most 1000.
    limit: Option<usize>,
}

/// List the sources that you may ask
#[utoipa::path(get, path = "/sources", tag = "sources",
    responses((status = 200, description = "By name", body = SourceList)))]
async fn list_sources(State(app): State<App>, who: Identity) -> Result<Json<SourceList>, ApiError> {
    Ok(Json(SourceList { sources: app.querent.sources().available(&who.caller).await? }))
}

/// Try a database, and register it if it opens
#[utoipa::path(post, path = "/sources", tag = "sources", request_body = AddSourceRequest,
    responses((status = 201, description = "It is registered", body = SourceDetail)))]
async fn add_source(
    State(app): State<App>,
    who: Identity,
    Json(request): Json<AddSourceRequest>,
) -> Result<(StatusCode, Json<SourceDetail>), ApiError> {
    let AddSourceRequest { name, location, description, import } = request;
    let (work, location) = (Work::about(&app, &who, "add_source", &name), given(location)?);
    let (sources, new) = (app.querent.sources(), NewSource { name, description, import });
    let adding = sources.register(&who.caller, new, &location, &work.events, &work.cancel);
    Ok((StatusCode::CREATED, detailed(&work, Box::pin(adding)).await?))
}

/// Register the demo database, unless you have it already
#[utoipa::path(post, path = "/demo", tag = "sources",
    responses((status = 200, description = "Your source of it", body = SourceDetail)))]
async fn add_demo(State(app): State<App>, who: Identity) -> Result<Json<SourceDetail>, ApiError> {
    let (work, sources) = (Work::about(&app, &who, "add_source", "demo"), app.querent.sources());
    detailed(&work, Box::pin(sources.add_demo(&who.caller, &work.events, &work.cancel))).await
}

/// Try a database, and store nothing
#[utoipa::path(post, path = "/connections/test", tag = "sources", request_body = TestSourceRequest,
    responses((status = 200, description = "It opens", body = SourceTrial)))]
async fn test_source(
    State(app): State<App>,
    who: Identity,
    Json(request): Json<TestSourceRequest>,
) -> Result<Json<SourceTrial>, ApiError> {
    let work = Work::about(&app, &who, "test_source", &request.location);
    let (sources, location) = (app.querent.sources(), given(request.location)?);
    let trying = sources.test(&who.caller, &location, request.import, &work.events, &work.cancel);
    work.run(async { trying.await.map_err(Error::explained) }).await.map(Json)
}

/// Show a source and its tables
#[utoipa::path(get, path = "/sources/{source}", tag = "sources",
    responses((status = 200, description = "The source", body = SourceDetail)))]
async fn show_source(
    State(app): State<App>,
    who: Identity,
    Path(name): Path<String>,
) -> Result<Json<SourceDetail>, ApiError> {
    let (work, sources) = (Work::about(&app, &who, "show_source", &name), app.querent.sources());
    match sources.show(&who.caller, &name).await {
        // Its owner must be able to look at a source that no longer opens.
        Ok(known) if !known.tables.is_empty() => return detailed(&work, async { Ok(known) }).await,
        Ok(_) | Err(Error::Forbidden(_)) => {}
        Err(error) => return work.run(async { Err(error) }).await,
    }
    let outlining = sources.outline(&who.caller, &name, &work.events, &work.cancel);
    let (source, tables) = work.run(outlining).await?;
    Ok(Json(SourceDetail {
        indexing: sources.indexing(&source).await?,
        source,
        tables,
        updated_at: None,
        import: None,
        files: Vec::new(),
        changes: Vec::new(),
        notes: Vec::new(),
        doubts: Vec::new(),
    }))
}

/// Change a source's name, description, location or options for files
#[utoipa::path(patch, path = "/sources/{source}", tag = "sources", request_body = EditSourceRequest,
    responses((status = 200, description = "It still opens", body = SourceDetail)))]
async fn edit_source(
    State(app): State<App>,
    who: Identity,
    Path(source): Path<String>,
    Json(request): Json<EditSourceRequest>,
) -> Result<Json<SourceDetail>, ApiError> {
    let EditSourceRequest { name, location, description, import } = request;
    let edit = SourceEdit { name, location: location.map(given).transpose()?, description, import };
    let (work, sources) = (Work::about(&app, &who, "edit_source", &source), app.querent.sources());
    let editing = sources.edit(&who.caller, &source, edit, &work.events, &work.cancel);
    detailed(&work, Box::pin(editing)).await
}

/// Read a source's schema and profile its data again
#[utoipa::path(post, path = "/sources/{source}/refresh", tag = "sources",
    responses((status = 200, description = "With what changed", body = SourceDetail)))]
async fn refresh_source(
    State(app): State<App>,
    who: Identity,
    Path(name): Path<String>,
) -> Result<Json<SourceDetail>, ApiError> {
    let (work, sources) = (Work::about(&app, &who, "refresh_source", &name), app.querent.sources());
    detailed(&work, Box::pin(sources.refresh(&who.caller, &name, &work.events, &work.cancel))).await
}

/// Remove a source, with its uploaded files and all that is kept for it
#[utoipa::path(delete, path = "/sources/{source}", tag = "sources",
    responses((status = 204, description = "It is gone. A database itself is not touched")))]
async fn remove_source(
    State(app): State<App>,
    who: Identity,
    Path(name): Path<String>,
) -> Result<StatusCode, ApiError> {
    let work = Work::about(&app, &who, "remove_source", &name);
    work.run(app.querent.sources().remove(&who.caller, &name)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List the tables that you may see, with their keys, relationships and sample values
#[utoipa::path(get, path = "/sources/{source}/tables", tag = "sources", params(TableRange),
    responses((status = 200, description = "In the database's order", body = TablePage)))]
async fn list_tables(
    State(app): State<App>,
    who: Identity,
    Path(name): Path<String>,
    Query(range): Query<TableRange>,
) -> Result<Json<TablePage>, ApiError> {
    let offset = range.offset.unwrap_or(0);
    let limit = extract::count("limit", range.limit.unwrap_or(TABLES), MOST_TABLES)?;
    let work = Work::new(&app, &who, "tables");
    let (database, places) = (work.open(Some(&name)).await?, offset..offset.saturating_add(limit));
    let listing = app.querent.tables(&who.caller, &database, places, &work.events, &work.cancel);
    work.run(listing).await.map(Json)
}

/// Suggest a few questions, made from the tables that you may see
#[utoipa::path(get, path = "/sources/{source}/suggestions", tag = "sources",
    responses((status = 200, description = "One to five, in English", body = Suggestions)))]
async fn suggest_questions(
    State(app): State<App>,
    who: Identity,
    Path(name): Path<String>,
) -> Result<Json<Suggestions>, ApiError> {
    let work = Work::new(&app, &who, "suggestions");
    let database = work.open(Some(&name)).await?;
    let making = app.querent.suggestions(&who.caller, &database, &work.events, &work.cancel);
    Ok(Json(Suggestions { questions: work.run(making).await? }))
}

/// For a call on a source that this person manages, so they are told why it does not open.
pub async fn detailed(
    work: &Work,
    call: impl Future<Output = Result<SourceDescription, Error>>,
) -> Result<Json<SourceDetail>, ApiError> {
    let detailing = async {
        let SourceDescription { summary, tables, changes, notes, doubts, indexing } =
            call.await.map_err(Error::explained)?;
        let available = work.app.querent.sources().available(&work.who.caller).await?;
        let source = available.into_iter().find(|it| it.id == summary.id);
        Ok(SourceDetail {
            source: source.ok_or(Error::UnknownSource(summary.name))?,
            tables,
            indexing: Some(indexing),
            updated_at: Some(summary.updated_at),
            import: Some(summary.import),
            files: summary.files,
            changes,
            notes,
            doubts,
        })
    };
    work.run(detailing).await.map(Json)
}

fn given(location: String) -> Result<secrecy::SecretString, ApiError> {
    match location.trim() {
        "" => Err(ApiError::invalid("give `demo`, or a database's URL").about("location")),
        location => Ok(location.into()),
    }
}
