//! A Hugging Face hub on the loopback interface, which can be told to misbehave.

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Json, Router};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use sha1::Sha1;
use sha2::{Digest, Sha256};
use tokio::net::TcpListener;

/// A repository's files, by their paths.
pub type Files = BTreeMap<String, Vec<u8>>;

pub const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
const FILES_PER_PAGE: usize = 3;

pub struct MockHub {
    pub endpoint: String,
    script: Arc<Mutex<Script>>,
}

#[derive(Default)]
pub struct Script {
    pub repositories: BTreeMap<String, Files>,
    /// One for each download to come.
    pub faults: VecDeque<Fault>,
    pub knows_only_main: bool,
    /// Another endpoint, to which downloads are redirected.
    pub storage: Option<String>,
    pub requests: Vec<Seen>,
}

pub enum Fault {
    Status(u16),
    EndAfter(usize),
    SilenceAfter(usize),
    IgnoreRange,
    WrongByte,
}

#[derive(Clone, Debug)]
pub struct Seen {
    pub path: String,
    pub offset: usize,
    pub authorization: Option<String>,
}

impl MockHub {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        let script = Arc::new(Mutex::new(Script::default()));
        let router = Router::new().fallback(answer).with_state(Arc::clone(&script));
        tokio::spawn(async move { axum::serve(listener, router).await });
        Self { endpoint, script }
    }

    pub fn script(&self) -> MutexGuard<'_, Script> {
        self.script.lock().unwrap()
    }

    pub fn publish(&self, repo: &str, files: Files) {
        self.script().repositories.insert(repo.to_owned(), files);
    }

    pub fn downloads(&self) -> Vec<Seen> {
        let is_download = |seen: &&Seen| seen.path.contains("/resolve/");
        self.script().requests.iter().filter(is_download).cloned().collect()
    }
}

async fn answer(State(script): State<Arc<Mutex<Script>>>, request: Request) -> Response {
    let text = |name| Some(request.headers().get(name)?.to_str().ok()?.to_owned());
    let path = request.uri().path();
    let offset = text(header::RANGE)
        .map_or(0, |range| range["bytes=".len()..].trim_end_matches('-').parse().unwrap());
    let query = request.uri().query().unwrap_or_default();
    let cursor = query.strip_prefix("cursor=").map_or(0, |cursor| cursor.parse().unwrap());

    let mut script = script.lock().unwrap();
    let authorization = text(header::AUTHORIZATION);
    script.requests.push(Seen { path: path.to_owned(), offset, authorization });
    script.route(path, offset, cursor).unwrap_or(StatusCode::NOT_FOUND.into_response())
}

impl Script {
    fn route(&mut self, path: &str, offset: usize, cursor: usize) -> Option<Response> {
        let files = |owner, name| self.repositories.get(&format!("{owner}/{name}"));
        let revision = if self.knows_only_main { "main" } else { COMMIT };
        match path.split('/').collect::<Vec<_>>()[1..] {
            ["api", "models", owner, name] => {
                files(owner, name).map(|_| Json(json!({ "sha": COMMIT })).into_response())
            }
            ["api", "models", owner, name, "tree", asked] if asked == revision => {
                Some(page(files(owner, name)?, path, cursor))
            }
            [owner, name, "resolve", asked, ref file @ ..] if asked == revision => {
                if let Some(storage) = &self.storage {
                    return Some(
                        Redirect::temporary(&format!("{storage}/hop{path}")).into_response(),
                    );
                }
                let bytes = files(owner, name)?.get(&file.join("/"))?.clone();
                Some(send(bytes, offset, self.faults.pop_front()))
            }
            ["hop", ..] => Some(Redirect::temporary(&path["/hop".len()..]).into_response()),
            _ => None,
        }
    }
}

fn page(files: &Files, path: &str, cursor: usize) -> Response {
    let mut entries = vec![json!({ "type": "directory", "oid": COMMIT, "path": "onnx" })];
    entries.extend(files.iter().skip(cursor).take(FILES_PER_PAGE).map(entry));
    let next = cursor + FILES_PER_PAGE;
    let link = (next < files.len())
        .then(|| [(header::LINK, format!("<{path}?cursor={next}>; rel=\"next\""))]);
    (link, Json(entries)).into_response()
}

fn entry((path, bytes): (&String, &Vec<u8>)) -> Value {
    let size = bytes.len();
    let mut entry = json!({ "type": "file", "oid": COMMIT, "size": size, "path": path });
    if path.ends_with(".json") {
        let blob = Sha1::new_with_prefix(format!("blob {size}\0")).chain_update(bytes);
        entry["oid"] = hex::encode(blob.finalize()).into();
    } else {
        entry["lfs"] = json!({ "oid": hex::encode(Sha256::digest(bytes)), "size": size });
    }
    entry
}

fn send(mut bytes: Vec<u8>, offset: usize, fault: Option<Fault>) -> Response {
    let range = format!("bytes {offset}-{}/{}", bytes.len() - 1, bytes.len());
    let body = match fault {
        Some(Fault::Status(status)) => {
            return StatusCode::from_u16(status).unwrap().into_response();
        }
        Some(Fault::IgnoreRange) => return bytes.into_response(),
        Some(Fault::EndAfter(count)) => Body::from(bytes[offset..][..count].to_vec()),
        Some(Fault::SilenceAfter(count)) => {
            let start = io::Result::Ok(Bytes::copy_from_slice(&bytes[offset..][..count]));
            Body::from_stream(stream::iter([start]).chain(stream::pending()))
        }
        Some(Fault::WrongByte) => {
            *bytes.last_mut().unwrap() ^= 1;
            Body::from(bytes.split_off(offset))
        }
        None => Body::from(bytes.split_off(offset)),
    };
    if offset == 0 {
        return body.into_response();
    }
    (StatusCode::PARTIAL_CONTENT, [(header::CONTENT_RANGE, range)], body).into_response()
}
