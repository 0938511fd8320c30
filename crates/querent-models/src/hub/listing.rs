//! The files of a repository at one revision.

use reqwest::header::LINK;
use reqwest::{Response, Url};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::client::{Client, Failure};
use super::digest::Checksum;
use super::{HubError, Repo};

const MAIN_BRANCH: &str = "main";
const MAX_PAGES: usize = 100;
const MAX_PAGE_BYTES: usize = 16 << 20;

pub(crate) struct Listing {
    /// A commit, so that the files belong together. A branch where the mirror knows no commits.
    pub revision: String,
    pub files: Vec<RemoteFile>,
}

pub(crate) struct RemoteFile {
    pub path: String,
    pub size: u64,
    pub(super) checksum: Checksum,
}

impl RemoteFile {
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or(&self.path)
    }
}

#[derive(Deserialize)]
struct Summary {
    sha: Option<String>,
}

#[derive(Deserialize)]
struct Entry {
    #[serde(rename = "type")]
    kind: String,
    path: String,
    #[serde(flatten)]
    blob: Blob,
    lfs: Option<Blob>,
}

#[derive(Deserialize)]
struct Blob {
    oid: String,
    #[serde(default)]
    size: u64,
}

impl Listing {
    pub async fn fetch(client: &Client) -> Result<Self, HubError> {
        let [owner, name] = client.repo.parts();
        let (summary, _) =
            fetch_page::<Summary>(client, client.url(["api", "models", owner, name])).await?;
        if let Some(commit) = summary.sha.filter(|commit| Repo::is_valid_part(commit)) {
            match Self::fetch_at(client, &commit).await {
                Err(HubError::Refused { .. }) => {}
                outcome => return outcome,
            }
        }
        Self::fetch_at(client, MAIN_BRANCH).await
    }

    async fn fetch_at(client: &Client, revision: &str) -> Result<Self, HubError> {
        let [owner, name] = client.repo.parts();
        let mut url = client.url(["api", "models", owner, name, "tree", revision]);
        url.set_query(Some("recursive=true"));
        let mut files = Vec::new();
        for _ in 0..MAX_PAGES {
            let (entries, next) = fetch_page::<Vec<Entry>>(client, url).await?;
            for entry in entries.into_iter().filter(|entry| entry.kind == "file") {
                if !stays_inside(&entry.path) {
                    return Err(client.bad_answer(format!("the unsafe path {:?}", entry.path)));
                }
                let (size, checksum) = match entry.lfs {
                    Some(large) => (large.size, Checksum::Sha256(large.oid)),
                    None => (entry.blob.size, Checksum::GitBlob(entry.blob.oid)),
                };
                files.push(RemoteFile { path: entry.path, size, checksum });
            }
            match next {
                Some(next) => url = next,
                None => return Ok(Self { revision: revision.to_owned(), files }),
            }
        }
        Err(client.bad_answer("a list of files that does not end"))
    }

    pub fn file(&self, path: &str) -> Option<&RemoteFile> {
        self.files.iter().find(|file| file.path == path)
    }
}

fn stays_inside(path: &str) -> bool {
    let is_drive = |segment: &str| cfg!(windows) && segment.contains(':');
    !path.contains(|character: char| character == '\\' || character.is_control())
        && path.split('/').all(|segment| !matches!(segment, "" | "." | "..") && !is_drive(segment))
}

/// The page, and the address of the next one.
async fn fetch_page<T: DeserializeOwned>(
    client: &Client,
    url: Url,
) -> Result<(T, Option<Url>), HubError> {
    let mut failures = 0;
    loop {
        match try_page(client, url.clone()).await {
            Ok(page) => return Ok(page),
            Err(failure) => {
                failures += 1;
                client.recover(failure, failures, &client.repo.to_string()).await?;
            }
        }
    }
}

async fn try_page<T: DeserializeOwned>(
    client: &Client,
    url: Url,
) -> Result<(T, Option<Url>), Failure> {
    let mut response = client.get(url, 0).await?;
    let next = next_page(&response);
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > MAX_PAGE_BYTES {
            return Err(client.bad_answer("a list of files that does not end").into());
        }
        body.extend_from_slice(&chunk);
    }
    let page = serde_json::from_slice(&body)
        .map_err(|_| client.bad_answer("something other than a list of files"))?;
    Ok((page, next))
}

fn next_page(response: &Response) -> Option<Url> {
    let headers = response.headers().get_all(LINK);
    let links = headers.iter().filter_map(|header| header.to_str().ok());
    links.flat_map(|links| links.split('<')).find_map(|link| {
        let (target, parameters) = link.split_once('>')?;
        let is_next = parameters.replace('"', "").contains("rel=next");
        is_next.then(|| response.url().join(target).ok())?
    })
}
