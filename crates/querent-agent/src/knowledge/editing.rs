//! Lists and changes entries: in the folder when there is one, and else in the store.

use std::collections::HashSet;
use std::sync::Arc;

use querent_sql::words;
use serde::Serialize;
use tokio_util::sync::CancellationToken;
use utoipa::ToSchema;

use super::check::{Misfit, misfit};
use super::entry::{Content, Entry, Held, Place, example_id, folded};
use super::error::{Fault, KnowledgeError, in_words};
use super::holdings::Holdings;
use super::names::{Names, nearest};
use crate::view::View;
use crate::{Caller, Database, Error, Events, Querent};

/// Public JSON: add, never rename.
#[derive(Debug, Serialize, ToSchema)]
pub struct Listing {
    pub entries: Vec<Held>,
    pub faults: Vec<Fault>,
}

/// Public JSON: add, never rename.
#[derive(Debug, Serialize, ToSchema)]
#[schema(as = KnowledgeChange)]
pub struct Change {
    /// As they are now, or as they were before they were removed.
    pub entries: Vec<Held>,
    /// What they said before, for those that were there.
    pub replaced: Vec<Entry>,
}

/// A `name` is an entry's id, or what a person would call it: a table, a term, a question.
impl Querent {
    /// Every entry, or those of that name.
    pub async fn list_knowledge(
        &self,
        caller: &Caller,
        database: &Database,
        name: Option<&str>,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Listing, Error> {
        let view = database.view(caller, self.settings(), events, cancel);
        let holdings = Holdings::read(&view).await?;
        holdings.announce(events);
        let mut entries = holdings.visible(&view).await?;
        if let Some(name) = name {
            entries = named(&entries, name)?;
        }
        Ok(Listing { entries, faults: holdings.faults })
    }

    /// `name` is `TABLE` or `TABLE.COLUMN`. The text replaces the old one, and synonyms are added.
    #[expect(clippy::too_many_arguments)]
    pub async fn describe(
        &self,
        caller: &Caller,
        database: &Database,
        name: &str,
        text: Option<&str>,
        synonyms: &[String],
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Change, Error> {
        let view = database.view(caller, self.settings(), events, cancel);
        let (holdings, catalog) = (Holdings::for_adding(&view).await?, view.schema().await?);
        let names = Names::of(&catalog);
        let meant = names.table_or_column(name.trim());
        let meant =
            meant.map_err(|miss| KnowledgeError::Misfit(in_words(&names.finding(&miss))))?;

        // What is there already keeps its spelling of the name, and so its id.
        let (mut described, mut renamed) = (None, None);
        for entry in holdings.editable() {
            match &entry.content {
                _ if entry.target().and_then(|it| names.target(it).ok()) != Some(meant) => {}
                Content::Synonyms { target, synonyms } => {
                    renamed = renamed.or(Some((target, synonyms)))
                }
                _ => described = described.filter(|it: &&Entry| !it.draft).or(Some(entry)),
            }
        }
        let (described, spelled) = (described.and_then(Entry::target), names.spelled(meant));
        let mut contents = Vec::new();
        if let Some(text) = text {
            let target = described.or(renamed.map(|it| it.0)).unwrap_or(&spelled).clone();
            contents.push(Content::Description { target, text: text.to_owned() });
        }
        if !synonyms.is_empty() || text.is_none() {
            let target = renamed.map(|it| it.0).or(described).unwrap_or(&spelled).clone();
            let known = renamed.into_iter().flat_map(|it| it.1);
            contents.push(Content::Synonyms {
                target,
                synonyms: known.chain(synonyms).cloned().collect(),
            });
        }
        let entries = contents.into_iter().map(|it| Entry::from(it).tidied());
        let entries = entries.collect::<Result<Vec<_>, _>>().map_err(KnowledgeError::Invalid)?;
        save(&view, &holdings, &entries).await
    }

    /// It must fit the schema. It replaces an entry with the same id.
    pub async fn add_knowledge(
        &self,
        caller: &Caller,
        database: &Database,
        entry: Entry,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Change, Error> {
        let entry = entry.tidied().map_err(KnowledgeError::Invalid)?;
        let view = database.view(caller, self.settings(), events, cancel);
        view.require_manager()?;
        let catalog = Arc::new(view.schema().await?);
        match misfit(&view, &catalog, &Names::of(&catalog), &entry).await? {
            Some(Misfit::Refused(finding)) => {
                Err(KnowledgeError::Refused(in_words(&finding)).into())
            }
            Some(Misfit::Found(finding)) => Err(KnowledgeError::Misfit(in_words(&finding)).into()),
            None => save(&view, &Holdings::for_adding(&view).await?, &[entry]).await,
        }
    }

    pub async fn remove_knowledge(
        &self,
        caller: &Caller,
        database: &Database,
        name: &str,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Change, Error> {
        let view = database.view(caller, self.settings(), events, cancel);
        view.require_manager()?;
        let holdings = Holdings::read(&view).await?;
        let mut entries = named(&holdings.visible(&view).await?, name)?;
        if entries.iter().any(|it| it.place == holdings.place()) {
            entries.retain(|it| it.place == holdings.place());
        }
        let ids: Vec<String> = entries.iter().map(|it| it.id.clone()).collect();
        // A description and its synonyms are one thing to a person.
        if ids.len() > 1 && entries.iter().any(|it| it.entry.target().is_none()) {
            let (name, ids) = (name.to_owned(), words::listed(&ids, "or"));
            return Err(KnowledgeError::Ambiguous { name, ids }.into());
        }
        entries.iter().try_for_each(|it| holdings.check_editable(it))?;
        holdings.remove(&view, &ids).await?;
        Ok(Change { entries, replaced: Vec::new() })
    }

    /// The drafts of these names, a table's columns included; or every draft, for `None`.
    pub async fn approve_knowledge(
        &self,
        caller: &Caller,
        database: &Database,
        names: Option<&[String]>,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Change, Error> {
        let view = database.view(caller, self.settings(), events, cancel);
        view.require_manager()?;
        let holdings = Holdings::read(&view).await?;
        let mut drafts = holdings.visible(&view).await?;
        if let Some(names) = names {
            let mut ids = HashSet::new();
            for name in names {
                let is_its = |it: &&Held| {
                    it.entry.target().is_some_and(|it| folded(&it.table) == folded(name))
                };
                let mut own: Vec<Held> = drafts.iter().filter(is_its).cloned().collect();
                if own.is_empty() {
                    own = named(&drafts, name)?;
                }
                own.iter()
                    .filter(|it| it.entry.draft)
                    .try_for_each(|it| holdings.check_editable(it))?;
                ids.extend(own.into_iter().map(|it| it.id));
            }
            drafts.retain(|it| ids.contains(&it.id));
        }
        drafts.retain(|it| it.entry.draft && it.place == holdings.place());
        let approved: Vec<Entry> = drafts.into_iter().map(|it| it.entry.content.into()).collect();
        save(&view, &holdings, &approved).await
    }
}

async fn save(view: &View<'_>, holdings: &Holdings, entries: &[Entry]) -> Result<Change, Error> {
    let ids: HashSet<String> = entries.iter().map(Entry::id).collect();
    let own = |holdings: &Holdings| {
        let mut entries = holdings.entries();
        entries.retain(|it| ids.contains(&it.id) && it.place == holdings.place());
        entries
    };
    let replaced = own(holdings).into_iter().map(|it| it.entry).collect();
    holdings.put(view, entries).await?;
    let now = Holdings::for_adding(view).await?;
    if now.place() == Place::File {
        now.announce(view.events);
    }
    Ok(Change { entries: own(&now), replaced })
}

/// Never empty.
fn named(entries: &[Held], name: &str) -> Result<Vec<Held>, KnowledgeError> {
    let (wanted, as_question) = (folded(name), example_id(name));
    let those = |is_it: &dyn Fn(&Held) -> bool| {
        Some(entries.iter().filter(|it| is_it(it)).cloned().collect::<Vec<_>>())
            .filter(|it| !it.is_empty())
    };
    let found = those(&|it| it.id == name)
        .or_else(|| those(&|it| folded(&it.id) == wanted))
        .or_else(|| those(&|it| it.id == as_question || folded(&it.entry.name()) == wanted));
    found.ok_or_else(|| {
        let known: Vec<String> =
            entries.iter().flat_map(|it| [it.entry.name(), it.id.clone()]).collect();
        let name = words::shortened(name, 200);
        let hint = match nearest(&name, known.iter().map(String::as_str)) {
            Some(near) => format!("Did you mean {near}?"),
            None => "`querent knowledge list` shows those that there are".to_owned(),
        };
        KnowledgeError::Unknown { name, hint }
    })
}
