//! What people have written about a source. Anyone who may ask it reads that; its managers change it.

use axum::extract::State;
use querent_agent::knowledge::{
    Change, Drafted, Entry, Exchange, KnowledgeFile, KnowledgeReport, Listing,
};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::App;
use crate::error::ApiError;
use crate::extract::{Json, Path};
use crate::identity::Identity;
use crate::work::Work;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_knowledge, add_knowledge))
        .routes(routes!(remove_knowledge))
        .routes(routes!(describe))
        .routes(routes!(approve_knowledge))
        .routes(routes!(check_knowledge))
        .routes(routes!(draft_knowledge))
        .routes(routes!(export_knowledge, import_knowledge))
}

#[derive(Deserialize, ToSchema)]
struct DescribeRequest {
    /// `TABLE` or `TABLE.COLUMN`.
    name: String,
    text: Option<String>,
    #[serde(default)]
    synonyms: Vec<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ApproveRequest {
    /// Every draft, unless given.
    ids: Option<Vec<String>>,
}

#[derive(Serialize, ToSchema)]
struct KnowledgeFiles {
    files: Vec<KnowledgeFile>,
}

#[derive(Deserialize, ToSchema)]
struct ImportRequest {
    files: Vec<KnowledgeFile>,
    /// The files win where the store has changed too.
    #[serde(default)]
    force: bool,
}

/// List a source's knowledge
#[utoipa::path(get, path = "/sources/{source}/knowledge", tag = "knowledge",
    responses((status = 200, description = "What you may see of it", body = Listing)))]
async fn list_knowledge(
    State(app): State<App>,
    who: Identity,
    Path(source): Path<String>,
) -> Result<Json<Listing>, ApiError> {
    let work = Work::new(&app, &who, "list_knowledge");
    let (Work { events, cancel, .. }, database) = (&work, work.open(Some(&source)).await?);
    let listing = app.querent.list_knowledge(&who.caller, &database, None, events, cancel);
    work.run(listing).await.map(Json)
}

/// Add an entry, or replace the one that defines the same thing
#[utoipa::path(post, path = "/sources/{source}/knowledge", tag = "knowledge", request_body = Entry,
    responses((status = 200, description = "It is saved", body = Change)))]
async fn add_knowledge(
    State(app): State<App>,
    who: Identity,
    Path(source): Path<String>,
    Json(entry): Json<Entry>,
) -> Result<Json<Change>, ApiError> {
    let work = Work::new(&app, &who, "add_knowledge");
    let (Work { events, cancel, .. }, database) = (&work, work.open(Some(&source)).await?);
    let adding = app.querent.add_knowledge(&who.caller, &database, entry, events, cancel);
    work.run(adding).await.map(Json)
}

/// Remove an entry
#[utoipa::path(delete, path = "/sources/{source}/knowledge/entries/{id}", tag = "knowledge",
    responses((status = 200, description = "What was removed", body = Change)))]
async fn remove_knowledge(
    State(app): State<App>,
    who: Identity,
    Path((source, id)): Path<(String, String)>,
) -> Result<Json<Change>, ApiError> {
    let work = Work::new(&app, &who, "remove_knowledge");
    let (Work { events, cancel, .. }, database) = (&work, work.open(Some(&source)).await?);
    let removing = app.querent.remove_knowledge(&who.caller, &database, &id, events, cancel);
    work.run(removing).await.map(Json)
}

/// Describe a table or a column
#[utoipa::path(post, path = "/sources/{source}/knowledge/describe", tag = "knowledge",
    request_body = DescribeRequest,
    responses((status = 200, description = "It is saved", body = Change)))]
async fn describe(
    State(app): State<App>,
    who: Identity,
    Path(source): Path<String>,
    Json(request): Json<DescribeRequest>,
) -> Result<Json<Change>, ApiError> {
    let work = Work::new(&app, &who, "describe");
    let (Work { events, cancel, .. }, database) = (&work, work.open(Some(&source)).await?);
    let (name, text, synonyms) = (&request.name, request.text.as_deref(), &request.synonyms);
    let saving = app.querent.describe(&who.caller, &database, name, text, synonyms, events, cancel);
    work.run(saving).await.map(Json)
}

/// Approve drafts
#[utoipa::path(post, path = "/sources/{source}/knowledge/approve", tag = "knowledge",
    request_body = ApproveRequest,
    responses((status = 200, description = "Those that were approved", body = Change)))]
async fn approve_knowledge(
    State(app): State<App>,
    who: Identity,
    Path(source): Path<String>,
    Json(request): Json<ApproveRequest>,
) -> Result<Json<Change>, ApiError> {
    let work = Work::new(&app, &who, "approve_knowledge");
    let (Work { events, cancel, .. }, database) = (&work, work.open(Some(&source)).await?);
    let ids = request.ids.as_deref();
    let approving = app.querent.approve_knowledge(&who.caller, &database, ids, events, cancel);
    work.run(approving).await.map(Json)
}

/// Find the entries that no longer fit the schema
#[utoipa::path(get, path = "/sources/{source}/knowledge/check", tag = "knowledge",
    responses((status = 200, description = "The findings", body = KnowledgeReport)))]
async fn check_knowledge(
    State(app): State<App>,
    who: Identity,
    Path(source): Path<String>,
) -> Result<Json<KnowledgeReport>, ApiError> {
    let work = Work::new(&app, &who, "check_knowledge");
    let (Work { events, cancel, .. }, database) = (&work, work.open(Some(&source)).await?);
    work.run(app.querent.check_knowledge(&who.caller, &database, events, cancel)).await.map(Json)
}

/// Have the model draft the missing descriptions
#[utoipa::path(post, path = "/sources/{source}/knowledge/draft", tag = "knowledge",
    responses((status = 200, description = "The new drafts", body = Drafted)))]
async fn draft_knowledge(
    State(app): State<App>,
    who: Identity,
    Path(source): Path<String>,
) -> Result<Json<Drafted>, ApiError> {
    let work = Work::new(&app, &who, "draft_knowledge");
    let (Work { events, cancel, .. }, database) = (&work, work.open(Some(&source)).await?);
    let mut ticket = work.admit().await?;
    let drafting = async {
        work.wait_for_model(&mut ticket, drop).await?;
        app.querent.draft_knowledge(&who.caller, &database, events, cancel).await
    };
    work.run(drafting).await.map(Json)
}

/// Get the knowledge as files
#[utoipa::path(get, path = "/sources/{source}/knowledge/files", tag = "knowledge",
    responses((status = 200, description = "YAML and Markdown", body = KnowledgeFiles)))]
async fn export_knowledge(
    State(app): State<App>,
    who: Identity,
    Path(source): Path<String>,
) -> Result<Json<KnowledgeFiles>, ApiError> {
    let work = Work::new(&app, &who, "export_knowledge");
    let (Work { events, cancel, .. }, database) = (&work, work.open(Some(&source)).await?);
    let files =
        work.run(app.querent.knowledge_files(&who.caller, &database, events, cancel)).await?;
    Ok(Json(KnowledgeFiles { files }))
}

/// Import knowledge files, Querent's or dbt's
#[utoipa::path(post, path = "/sources/{source}/knowledge/files", tag = "knowledge",
    request_body = ImportRequest,
    responses((status = 200, description = "What changed, and what is in conflict", body = Exchange)))]
async fn import_knowledge(
    State(app): State<App>,
    who: Identity,
    Path(source): Path<String>,
    Json(request): Json<ImportRequest>,
) -> Result<Json<Exchange>, ApiError> {
    let work = Work::new(&app, &who, "import_knowledge");
    let (Work { events, cancel, .. }, database) = (&work, work.open(Some(&source)).await?);
    let ImportRequest { files, force } = request;
    let importing =
        app.querent.import_knowledge_files(&who.caller, &database, &files, force, events, cancel);
    work.run(importing).await.map(Json)
}
