//! A query's whole result, as a file to download.

use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use querent_agent::{CancellationToken, Error, Event, Status, Written, format_size, words};
use serde::Deserialize;
use tokio_util::io::ReaderStream;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::App;
use crate::error::ApiError;
use crate::extract::{Json, Path, Query};
use crate::identity::Identity;
use crate::transfers::Transfer;
use crate::work::Work;

const BUFFER_BYTES: usize = 64 << 10;
/// Proxies take only a few kilobytes of headers.
const MOST_NOTES: usize = 5;
const NOTE_CHARACTERS: usize = 160;
/// Clients join a repeated header with commas.
const ESCAPED_IN_NOTES: &AsciiSet = &CONTROLS.add(b'%').add(b',');

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(export_query)).routes(routes!(export_answer))
}

#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum ExportFormat {
    #[default]
    Csv,
    Json,
    Xlsx,
    Parquet,
}

#[derive(Deserialize, ToSchema)]
struct ExportRequest {
    /// May be left out where there is one.
    source: Option<String>,
    sql: String,
    #[serde(default)]
    format: ExportFormat,
    /// Run it even if its plan predicts more work than `--max-cost`.
    #[serde(default)]
    allow_costly: bool,
}

#[derive(Deserialize, IntoParams)]
struct ExportChoice {
    /// `csv` unless given.
    #[serde(default)]
    #[param(inline)]
    format: ExportFormat,
    /// Run it even if its plan predicts more work than `--max-cost`.
    #[serde(default)]
    allow_costly: bool,
}

/// Guard a query, and download its whole result
#[utoipa::path(post, path = "/export", tag = "queries", request_body = ExportRequest,
    responses((status = 200, description = "The file", content_type = "application/octet-stream",
        headers(("X-Querent-Rows" = u64, description = "The rows in it"),
            ("X-Querent-Note" = String, description = "What the format changed, percent-encoded")))))]
async fn export_query(
    State(app): State<App>,
    who: Identity,
    Json(request): Json<ExportRequest>,
) -> Result<Response, ApiError> {
    export(&app, &who, request).await
}

/// Run an answer's query again, and download its whole result
#[utoipa::path(get, path = "/answers/{id}/export", tag = "answers", params(ExportChoice),
    responses((status = 200, description = "The file", content_type = "application/octet-stream",
        headers(("X-Querent-Rows" = u64, description = "The rows in it"),
            ("X-Querent-Note" = String, description = "What the format changed, percent-encoded")))))]
async fn export_answer(
    State(app): State<App>,
    who: Identity,
    Path(id): Path<String>,
    Query(ExportChoice { format, allow_costly }): Query<ExportChoice>,
) -> Result<Response, ApiError> {
    let turn = app.querent.past_answer(&who.caller, &id).await?;
    let answer = turn.and_then(|it| it.answer).ok_or_else(|| Error::UnknownAnswer(id.clone()))?;
    let source = Some(app.querent.source_of_answer(&who.caller, &id).await?);
    let sql = answer["sql"].as_str().map(str::to_owned).ok_or_else(|| {
        ApiError::invalid("no query gave that answer, so it has nothing to export. Ask again")
    })?;
    export(&app, &who, ExportRequest { source, sql, format, allow_costly }).await
}

/// The file is whole before the reply starts, so that a failure is an error and not a short file.
async fn export(app: &App, who: &Identity, request: ExportRequest) -> Result<Response, ApiError> {
    let ExportRequest { source, sql, format, allow_costly } = request;
    let transfer = Transfer::begin(app, who)?;
    let (limit, overflow) = (app.settings.limits.export_bytes, CancellationToken::new());
    let alarm = overflow.clone();
    let work = Work::listening(app, who, "export", move |event| match event {
        Event::Costly(approval) if allow_costly => approval.grant(),
        Event::Exporting { bytes, .. } if bytes > limit => alarm.cancel(),
        _ => {}
    });
    work.activity().sql = Some(sql.clone());
    let database = work.open(source.as_deref()).await?;
    let name = file_name(work.activity().source.as_deref().unwrap_or_default(), format);
    let folder = app.querent.sources().scratch_folder()?;
    let (path, Work { events, cancel, .. }) = (folder.path().join(&name), &work);

    let running = app.querent.run_sql(&who.caller, &database, &sql, Some(&path), events, cancel);
    let result = match overflow.run_until_cancelled(work.run(running)).await {
        Some(outcome) if !overflow.is_cancelled() => outcome?,
        _ => {
            work.activity().outcome = "too_large";
            let most = format_size(limit);
            let message = format!("the result is larger than {most}. Select fewer rows or columns");
            return Err(ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", message));
        }
    };
    work.ended(result.status);
    let Some(written) = result.output else {
        let code = if result.status == Status::Refused { "refused" } else { "query_failed" };
        let message = result.message.unwrap_or_default();
        return Err(ApiError::new(StatusCode::UNPROCESSABLE_ENTITY, code, message).about("sql"));
    };
    // The open file outlives its folder.
    download(written, &name, format, transfer).await.map_err(ApiError::internal)
}

async fn download(
    written: Written,
    name: &str,
    format: ExportFormat,
    transfer: Transfer,
) -> std::io::Result<Response> {
    let file = tokio::fs::File::open(&written.path).await?;
    let headers = [
        ("content-type", format.media_type().to_owned()),
        ("content-length", file.metadata().await?.len().to_string()),
        ("content-disposition", format!("attachment; filename=\"{name}\"")),
        ("x-querent-rows", written.rows.to_string()),
    ];
    let chunks = ReaderStream::with_capacity(file, BUFFER_BYTES).inspect(move |_| {
        let _held_to_the_end = &transfer;
    });
    let mut response = (headers, Body::from_stream(chunks)).into_response();
    let mut notes = written.notes;
    if notes.len() > MOST_NOTES {
        let more = notes.split_off(MOST_NOTES).len();
        notes.push(format!("And {more} more."));
    }
    for note in notes {
        let note = words::shortened(&note, NOTE_CHARACTERS);
        if let Ok(value) =
            HeaderValue::try_from(utf8_percent_encode(&note, ESCAPED_IN_NOTES).to_string())
        {
            response.headers_mut().append("x-querent-note", value);
        }
    }
    Ok(response)
}

/// Nothing in it needs quoting, in a header or a path.
fn file_name(source: &str, format: ExportFormat) -> String {
    let parts = source.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
    let stem = Vec::from_iter(parts.filter(|it| !it.is_empty()).take(8)).join("-");
    format!("{}.{}", if stem.is_empty() { "result" } else { &stem }, format.extension())
}

impl ExportFormat {
    fn extension(self) -> &'static str {
        match self {
            Self::Csv => "csv",
            Self::Json => "json",
            Self::Xlsx => "xlsx",
            Self::Parquet => "parquet",
        }
    }

    fn media_type(self) -> &'static str {
        match self {
            Self::Csv => "text/csv; charset=utf-8",
            Self::Json => "application/json",
            Self::Xlsx => "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
            Self::Parquet => "application/vnd.apache.parquet",
        }
    }
}
