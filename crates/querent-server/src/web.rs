//! The web app's built files, which are part of the binary.

use std::collections::HashMap;
use std::io::Write;
use std::sync::{LazyLock, Mutex, PoisonError};

use axum::body::Bytes;
use axum::extract::Request;
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use flate2::Compression;
use flate2::write::GzEncoder;
use rust_embed::{Embed, EmbeddedFile};

use crate::router::{GUARDED_ROOTS, OPEN_ROOTS};

/// No inline script or style, and nothing from another origin.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self' data: blob:; font-src 'self'; connect-src 'self'; base-uri 'none'; \
    form-action 'self'; frame-ancestors 'none'";
/// Each file in it has a hash of its content in its name.
const HASHED_FOLDER: &str = "assets/";

/// A debug build reads the folder at each request.
#[derive(Embed)]
#[folder = "../../web/dist"]
struct Built;

/// They hold no data, so anyone may have them.
pub fn is_asked_for(request: &Request) -> bool {
    let root = request.uri().path().split('/').nth(1).unwrap_or_default();
    let is_reserved = GUARDED_ROOTS.contains(&root) || OPEN_ROOTS.contains(&root);
    matches!(*request.method(), Method::GET | Method::HEAD) && !is_reserved
}

/// Any path that is not a file's is a page, which the app draws itself.
pub fn file(request: &Request) -> Option<Response> {
    let asked = request.uri().path().trim_start_matches('/');
    let is_hashed = asked.starts_with(HASHED_FOLDER);
    let file = match Built::get(asked) {
        None if !is_hashed && !asked.starts_with('.') => Built::get("index.html"),
        found => found,
    }?;
    let tag = format!("W/\"{}\"", hex::encode(&file.metadata.sha256_hash()[..12]));
    let caching = if is_hashed { "public, max-age=31536000, immutable" } else { "no-cache" };
    let headers = [
        (header::CONTENT_TYPE, file.metadata.mimetype()),
        (header::CACHE_CONTROL, caching),
        (header::ETAG, &tag),
        (header::VARY, "accept-encoding"),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::REFERRER_POLICY, "same-origin"),
    ];
    Some(if request.headers().get(header::IF_NONE_MATCH).is_some_and(|it| *it == tag) {
        (StatusCode::NOT_MODIFIED, headers).into_response()
    } else if takes_gzip(request.headers()) {
        (headers, [(header::CONTENT_ENCODING, "gzip")], compressed(&file)?).into_response()
    } else {
        (headers, file.data).into_response()
    })
}

fn takes_gzip(headers: &HeaderMap) -> bool {
    let listed = headers.get(header::ACCEPT_ENCODING).and_then(|it| it.to_str().ok());
    listed.unwrap_or_default().split(',').any(|it| it.trim() == "gzip")
}

/// Done once for each file.
fn compressed(file: &EmbeddedFile) -> Option<Bytes> {
    static DONE: LazyLock<Mutex<HashMap<[u8; 32], Bytes>>> = LazyLock::new(Mutex::default);
    let hash = file.metadata.sha256_hash();
    let mut done = DONE.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(bytes) = done.get(&hash) {
        return Some(bytes.clone());
    }
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(&file.data).ok()?;
    Some(done.entry(hash).or_insert(encoder.finish().ok()?.into()).clone())
}
