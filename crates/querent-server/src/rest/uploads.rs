//! Making a source of uploaded files, and replacing them.

use axum::extract::{Request, State};
use axum::http::StatusCode;
use querent_agent::{DateOrder, Delivery, ImportOptions, NewSource, words};
use serde::Deserialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::sources::{SourceDetail, detailed};
use crate::error::ApiError;
use crate::extract::{Json, Path, parsed};
use crate::identity::Identity;
use crate::transfers::Transfer;
use crate::work::Work;
use crate::{App, multipart};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(upload_source)).routes(routes!(replace_upload))
}

/// An empty field counts as absent.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct UploadForm {
    /// One part for each file, with its file name.
    #[serde(default, rename = "file")]
    _files: Vec<FileContent>,
    /// Needed for a new source, and not taken for a replacement.
    name: Option<String>,
    /// Not taken for a replacement.
    description: Option<String>,
    date_order: Option<DateOrder>,
    decimal_mark: Option<char>,
    separator: Option<char>,
    encoding: Option<String>,
    header_row: Option<usize>,
}

/// Only for the document: a file goes to the disk as it arrives.
#[derive(Deserialize, ToSchema)]
#[schema(value_type = String, format = Binary)]
struct FileContent(#[expect(dead_code)] String);

/// Make a source of CSV, Excel, Parquet, JSON or SQLite files
#[utoipa::path(post, path = "/uploads", tag = "sources",
    request_body(content = UploadForm, content_type = "multipart/form-data"),
    responses((status = 201, description = "It is registered", body = SourceDetail)))]
async fn upload_source(
    State(app): State<App>,
    who: Identity,
    request: Request,
) -> Result<(StatusCode, Json<SourceDetail>), ApiError> {
    let _transfer = Transfer::begin(&app, &who)?;
    let (form, delivery) = receive(&app, request).await?;
    let import = form.import();
    let name =
        form.name.ok_or_else(|| ApiError::invalid("give the source a name").about("name"))?;
    let (work, sources) = (Work::about(&app, &who, "upload", &name), app.querent.sources());
    let new = NewSource { name, description: form.description.unwrap_or_default(), import };
    let uploading = sources.upload(&who.caller, new, delivery, &work.events, &work.cancel);
    Ok((StatusCode::CREATED, detailed(&work, Box::pin(uploading)).await?))
}

/// Replace all the files of an uploaded source, and keep the rest of it
#[utoipa::path(put, path = "/uploads/{source}", tag = "sources",
    request_body(content = UploadForm, content_type = "multipart/form-data"),
    responses((status = 200, description = "With what changed", body = SourceDetail)))]
async fn replace_upload(
    State(app): State<App>,
    who: Identity,
    Path(name): Path<String>,
    request: Request,
) -> Result<Json<SourceDetail>, ApiError> {
    let (caller, sources) = (&who.caller, app.querent.sources());
    let id = sources.uploaded(caller, &name).await?.record.id;
    let _transfer = Transfer::begin(&app, &who)?;
    let (form, delivery) = receive(&app, request).await?;
    if form.name.is_some() || form.description.is_some() {
        let fix = "change a name or a description with PATCH /api/v1/sources/{source}";
        return Err(ApiError::invalid(fix));
    }
    let work = Work::about(&app, &who, "replace_upload", &name);
    let replacing =
        sources.replace_upload(caller, &id, form.import(), delivery, &work.events, &work.cancel);
    detailed(&work, Box::pin(replacing)).await
}

async fn receive(app: &App, request: Request) -> Result<(UploadForm, Delivery), ApiError> {
    let mut files = app.querent.sources().stage_upload()?;
    let mut fields = Map::new();
    for (name, text) in multipart::receive(app, request, &mut files).await? {
        let value = match text.parse::<u64>() {
            _ if text.is_empty() => continue,
            _ if name == "file" => {
                let fix = "a file's part needs a file name, as `curl -F file=@sales.csv` gives it";
                return Err(ApiError::invalid(fix).about("file"));
            }
            Ok(number) if name == "header_row" => number.into(),
            _ => text.into(),
        };
        if fields.insert(name.clone(), value).is_some() {
            let name = words::shortened(&name, 60);
            return Err(ApiError::invalid(format!("`{name}` is given twice. Give it once")));
        }
    }
    let form = parsed(Value::Object(fields).to_string().as_bytes())?;
    Ok((form, Delivery { files, quota_bytes: app.settings.limits.upload_quota_bytes }))
}

impl UploadForm {
    fn import(&self) -> ImportOptions {
        ImportOptions {
            date_order: self.date_order,
            decimal_mark: self.decimal_mark,
            separator: self.separator,
            encoding: self.encoding.clone(),
            header_row: self.header_row,
        }
    }
}
