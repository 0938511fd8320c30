//! Reads a form with files to the disk, within the limits of size and time.

use std::io;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::multipart::{Field, MultipartError};
use axum::extract::{DefaultBodyLimit, FromRequest, Multipart, Request};
use axum::http::{StatusCode, header};
use futures_util::{StreamExt, stream};
use querent_agent::{Staging, format_size};
use tokio::io::{AsyncWriteExt, BufWriter};
use tokio::time::Instant;

use crate::App;
use crate::error::ApiError;

const MOST_FIELDS: usize = 20;
const FIELD_BYTES: usize = 16 << 10;
const BUFFER_BYTES: usize = 256 << 10;
/// A client that is never quite silent must still get this far each second, on average.
const LEAST_BYTES_A_SECOND: u64 = 16 << 10;

/// Writes the parts that are files, and returns the names and texts of the others.
pub async fn receive(
    app: &App,
    request: Request,
    files: &mut Staging,
) -> Result<Vec<(String, String)>, ApiError> {
    let (limit, fault) = (app.settings.limits.upload_bytes, Arc::new(OnceLock::new()));
    let length = request.headers().get(header::CONTENT_LENGTH);
    if length.and_then(|it| it.to_str().ok()?.parse::<u64>().ok()).is_some_and(|it| it > limit) {
        return Err(too_large(limit));
    }
    let patience = app.settings.client_timeout;
    let mut request = request.map(|body| bounded(body, limit, patience, Arc::clone(&fault)));
    DefaultBodyLimit::disable().apply(&mut request);
    let form = Multipart::from_request(request, app).await.map_err(|_| {
        ApiError::invalid(
            "send multipart/form-data, as `curl -F name=sales -F file=@sales.csv` does",
        )
    })?;
    // The parser hides why its input ended.
    read(form, files).await.map_err(|error| fault.get().cloned().unwrap_or(error))
}

async fn read(mut form: Multipart, files: &mut Staging) -> Result<Vec<(String, String)>, ApiError> {
    let mut fields = Vec::new();
    while let Some(part) = form.next_field().await.map_err(malformed)? {
        match part.file_name() {
            Some(name) => {
                let path = files.place(name)?;
                save(part, &path).await?;
            }
            None if fields.len() < MOST_FIELDS => {
                fields.push((part.name().unwrap_or_default().to_owned(), text(part).await?));
            }
            None => {
                let fix = format!("the form has more than {MOST_FIELDS} fields. Send fewer");
                return Err(ApiError::invalid(fix));
            }
        }
    }
    Ok(fields)
}

async fn save(mut part: Field<'_>, path: &std::path::Path) -> Result<(), ApiError> {
    let unsaved = |error: io::Error| {
        let message = "the server cannot keep the file just now";
        ApiError::logged(StatusCode::INSUFFICIENT_STORAGE, "no_room", message, error)
    };
    let file = tokio::fs::File::create_new(path).await.map_err(unsaved)?;
    let mut file = BufWriter::with_capacity(BUFFER_BYTES, file);
    while let Some(chunk) = part.chunk().await.map_err(malformed)? {
        file.write_all(&chunk).await.map_err(unsaved)?;
    }
    file.flush().await.map_err(unsaved)?;
    file.get_ref().sync_all().await.map_err(unsaved)
}

async fn text(mut part: Field<'_>) -> Result<String, ApiError> {
    let unfit = || {
        ApiError::invalid(format!(
            "a field is up to {FIELD_BYTES} bytes of UTF-8. If it is a file, give it a file name"
        ))
    };
    let mut bytes = Vec::new();
    while let Some(chunk) = part.chunk().await.map_err(malformed)? {
        if bytes.len() + chunk.len() > FIELD_BYTES {
            return Err(unfit());
        }
        bytes.extend(chunk);
    }
    String::from_utf8(bytes).map_err(|_| unfit())
}

/// Ends with an error at a limit, and says which in `fault`.
fn bounded(body: Body, limit: u64, patience: Duration, fault: Arc<OnceLock<ApiError>>) -> Body {
    let started = Instant::now();
    let chunks = stream::try_unfold((body.into_data_stream(), 0), move |(mut body, received)| {
        let earned = started + Duration::from_secs(received / LEAST_BYTES_A_SECOND);
        async move {
            let deadline = earned.min(Instant::now()) + patience;
            let Some(chunk) = tokio::time::timeout_at(deadline, body.next()).await.map_err(slow)?
            else {
                return Ok(None);
            };
            let chunk: Bytes =
                chunk.map_err(|_| ApiError::invalid("the upload was cut off. Send it again"))?;
            match received + chunk.len() as u64 {
                received if received > limit => Err(too_large(limit)),
                received => Ok(Some((chunk, (body, received)))),
            }
        }
    });
    Body::from_stream(chunks.map(move |chunk: Result<Bytes, ApiError>| {
        chunk.map_err(|error| io::Error::other(fault.get_or_init(|| error).code))
    }))
}

fn too_large(limit: u64) -> ApiError {
    let message = format!("an upload is at most {}. Send less", format_size(limit));
    ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", message)
}

fn slow<T>(_: T) -> ApiError {
    let message = "the upload came too slowly. Send it again";
    ApiError::new(StatusCode::REQUEST_TIMEOUT, "slow_client", message)
}

fn malformed(_: MultipartError) -> ApiError {
    ApiError::invalid("the form is cut short, or is not multipart/form-data. Send it again")
}
