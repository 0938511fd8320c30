//! Knowledge as files: reading a folder, and changing it without harm to what people wrote there.

mod dbt;
mod edit;
mod format;
mod listing;
mod render;
mod splice;
mod writing;
mod yaml;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub(crate) use listing::Stamp;

use super::entry::{Content, Entry, Held, Place, tidy_list};
use super::error::{Fault, KnowledgeError};
use crate::Error;
use crate::text_file::{TextFile, cause};
use dbt::Project;

/// How far above a file its dbt project is looked for.
const PROJECT_DEPTH: usize = 8;

/// What a folder, or a single file, holds.
#[derive(Default)]
pub(super) struct Folder {
    /// The folder that the files' names start from.
    pub base: PathBuf,
    /// The file's name, when it is a single one.
    pub only_file: Option<String>,
    /// One for each id.
    pub entries: Vec<Held>,
    pub faults: Vec<Fault>,
    pub files: usize,
    /// No file was left out unseen.
    pub is_whole: bool,
    /// Each entry as it is written, repeats included.
    written: Vec<Held>,
}

pub(super) async fn stamps(path: Option<&Path>) -> Result<Vec<Stamp>, Error> {
    let Some(path) = path.map(Path::to_owned) else { return Ok(Vec::new()) };
    off_thread(move || Ok(listing::list(&path)?.files)).await
}

async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, KnowledgeError> + Send + 'static,
) -> Result<T, Error> {
    match tokio::task::spawn_blocking(work).await.map_err(|error| error.try_into_panic()) {
        Ok(outcome) => Ok(outcome?),
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        Err(Err(_)) => Err(Error::Cancelled),
    }
}

impl Folder {
    pub async fn read(path: &Path) -> Result<Self, Error> {
        let path = path.to_owned();
        off_thread(move || Self::read_now(&path)).await
    }

    /// For a folder, or a YAML file, that the first write will create.
    pub async fn read_if_present(path: &Path) -> Result<Self, Error> {
        match path.try_exists() {
            Ok(false) => {
                let only_file = path.file_name().and_then(|it| it.to_str());
                let only_file = only_file.filter(|it| listing::is_yaml(it)).map(str::to_owned);
                let base = only_file.as_ref().and(path.parent()).unwrap_or(path).to_owned();
                Ok(Self { base, only_file, is_whole: true, ..Self::default() })
            }
            _ => Self::read(path).await,
        }
    }

    /// As the user would name the entry's file.
    pub fn path_of(&self, held: &Held) -> PathBuf {
        self.base.join(held.file.as_deref().unwrap_or_default())
    }

    fn read_now(path: &Path) -> Result<Self, KnowledgeError> {
        let listing::Listing { base, files, faults, .. } = listing::list(path)?;
        let is_single = path.is_file() && !path.ends_with(dbt::PROJECT_FILE);
        let only_file =
            path.file_name().filter(|_| is_single).map(|it| it.to_string_lossy().into());
        let is_whole = faults.is_empty();
        let mut folder =
            Self { base, only_file, faults, is_whole, files: files.len(), ..Self::default() };

        let (mut project, mut parsed, mut cites_docs) = (Project::default(), Vec::new(), false);
        for Stamp { name, .. } in files {
            match text_of(&folder.base.join(&name)) {
                Err(fault) => folder.faults.push(fault),
                Ok(text) if listing::is_yaml(&name) => {
                    cites_docs |= text.contains("doc(");
                    let tree = yaml::parse(&text);
                    tree.documents.iter().for_each(|it| project.learn_tables(it));
                    parsed.push((name, tree));
                }
                Ok(text) if text.trim().is_empty() || project.learn_docs(&text) => {}
                Ok(text) => match Entry::from(Content::Document { path: name.clone(), text })
                    .tidied()
                {
                    Ok(entry) => {
                        folder.written.push(Held::new(entry, Place::File, Some((name, 1))))
                    }
                    Err(message) => {
                        folder.faults.push(Fault::in_file(&folder.base.join(name), None, message))
                    }
                },
            }
        }
        if cites_docs {
            learn_docs_around(path, &mut project);
        }
        for (name, tree) in parsed {
            let mut read = format::read(&tree, &project);
            read.flaws.sort_by_key(|it| it.0);
            let path = folder.base.join(&name);
            let faults = read.flaws.into_iter().map(|it| Fault::in_file(&path, Some(it.0), it.1));
            folder.faults.extend(faults);
            let held =
                |it: format::Found| Held::new(it.entry, it.place, Some((name.clone(), it.line)));
            folder.written.extend(read.found.into_iter().map(held));
        }
        folder.choose();
        Ok(folder)
    }

    /// Of several with one id, a person's goes before dbt's, and both before a draft.
    fn choose(&mut self) {
        let rank = |it: &Held| (it.entry.draft, it.place == Place::Dbt);
        let mut places: HashMap<&str, usize> = HashMap::new();
        for held in &self.written {
            let Some(&at) = places.get(held.id.as_str()) else {
                places.insert(&held.id, self.entries.len());
                self.entries.push(held.clone());
                continue;
            };
            let path = self.path_of(held);
            let first = &mut self.entries[at];
            let origin = first.origin().unwrap_or_default();
            let (order, differs) = (rank(held).cmp(&rank(first)), first.entry != held.entry);
            match (&mut first.entry.content, &held.entry.content) {
                (Content::Synonyms { synonyms, .. }, Content::Synonyms { synonyms: more, .. }) => {
                    synonyms.extend(more.iter().cloned());
                    tidy_list(synonyms);
                }
                _ if order.is_lt() => *first = held.clone(),
                (Content::Rule { .. } | Content::Relationship { .. }, _) => {}
                _ if order.is_eq() && differs => {
                    let name = held.entry.name();
                    let message = format!(
                        "`{name}` is defined differently at {origin}, which is used. Keep one"
                    );
                    self.faults.push(Fault::in_file(&path, held.line, message));
                }
                _ => {}
            }
        }
    }
}

fn text_of(path: &Path) -> Result<String, Fault> {
    let fault = |message: String| Fault::in_file(path, None, message);
    let file =
        TextFile::read(path).map_err(|it| fault(format!("cannot read it: {}", cause(&it))))?;
    match file.text.contains('\0') {
        true => Err(fault("it is not plain text. Save it as UTF-8".to_owned())),
        false => Ok(file.text),
    }
}

/// A part of a dbt project may cite blocks from anywhere in it, and a lone file those beside it.
fn learn_docs_around(path: &Path, project: &mut Project) {
    let Ok(path) = path.canonicalize() else { return };
    let root = path.ancestors().take(PROJECT_DEPTH).find(|it| it.join(dbt::PROJECT_FILE).is_file());
    let around = root.or(path.parent().filter(|_| path.is_file())).filter(|it| *it != path);
    let Some(listing) = around.and_then(|it| listing::list(it).ok()) else { return };
    for file in listing.files.iter().filter(|it| listing::is_markdown(&it.name)) {
        if let Ok(text) = text_of(&listing.base.join(&file.name)) {
            project.learn_docs(&text);
        }
    }
}
