//! Has the model draft the descriptions that nobody has written.

mod prompt;
mod reply;

use std::collections::HashSet;

use querent_models::Model;
use querent_sql::catalog::Catalog;
use querent_sql::words;
use serde::Serialize;
use tokio_util::sync::CancellationToken;
use utoipa::ToSchema;

use super::entry::{Content, Entry};
use super::error::KnowledgeError;
use super::holdings::Holdings;
use super::names::Names;
use crate::view::View;
use crate::{Caller, Database, Error, Event, Events, Querent, spans};

/// A wider table takes several calls. A small model loses its place in a long list.
const EMBEDDED_COLUMNS: usize = 24;
const HOSTED_COLUMNS: usize = 100;

/// Public JSON: add, never rename.
#[derive(Debug, Default, Serialize, ToSchema)]
pub struct Drafted {
    /// The ids of the new drafts.
    pub drafted: Vec<String>,
    /// The tables and columns of which the model said nothing usable.
    pub missed: Vec<String>,
    pub model_calls: usize,
}

impl Querent {
    /// Each call's drafts are saved before the next, so that a second run asks only for the rest.
    pub async fn draft_knowledge(
        &self,
        caller: &Caller,
        database: &Database,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Drafted, Error> {
        let view = database.view(caller, self.settings(), events, cancel);
        let holdings = Holdings::for_adding(&view).await?;
        holdings.announce(events);
        let catalog = view.profiled("").await?;
        let (names, mut outcome) = (Names::of(&catalog), Drafted::default());
        let wanted = undescribed(&holdings, &names);
        for (done, (table, parts)) in wanted.iter().enumerate() {
            let model = self.models().get(events, cancel).await?;
            if !model.info().chats {
                return Err(KnowledgeError::NoChat(model.info().name.clone()).into());
            }
            let before = outcome.drafted.len();
            let most = if model.info().embedded { EMBEDDED_COLUMNS } else { HOSTED_COLUMNS };
            for parts in parts.chunks(most) {
                let texts = ask(&view, model, &catalog, *table, parts).await?;
                outcome.model_calls += 1;
                let mut drafts = Vec::new();
                for (column, text) in parts.iter().zip(texts) {
                    let target = names.spelled((*table, *column));
                    let (name, content) = (target.name(), Content::Description { target, text });
                    match (Entry { content, draft: true }).tidied() {
                        Ok(draft) => drafts.push(draft),
                        Err(_) => outcome.missed.push(name),
                    }
                }
                // A person may have written some while the model was at work.
                let holdings = Holdings::for_adding(&view).await?;
                let taken: HashSet<String> =
                    holdings.entries().into_iter().map(|it| it.id).collect();
                drafts.retain(|it| !taken.contains(&it.id()));
                holdings.put(&view, &drafts).await?;
                outcome.drafted.extend(drafts.iter().map(Entry::id));
            }
            let count = words::counted((outcome.drafted.len() - before) as u64, "draft");
            let name = catalog.tables[*table].full_name();
            events.send(Event::Notice(format!(
                "{name}: {count} ({} of {})",
                done + 1,
                wanted.len()
            )));
        }
        Ok(outcome)
    }
}

/// For each table, the columns with neither an entry nor a comment. `None` is the table itself.
fn undescribed(holdings: &Holdings, names: &Names<'_>) -> Vec<(usize, Vec<Option<usize>>)> {
    let described = holdings.entries().into_iter().filter_map(|it| match &it.entry.content {
        Content::Description { target, .. } => names.target(target).ok(),
        _ => None,
    });
    let described: HashSet<_> = described.collect();
    let tables = names.catalog.tables.iter().enumerate().map(|(place, table)| {
        let columns = table.columns.iter().enumerate().map(|(at, it)| (Some(at), &it.comment));
        let parts = std::iter::once((None, &table.comment)).chain(columns);
        let lacking =
            parts.filter(|(at, comment)| comment.is_none() && !described.contains(&(place, *at)));
        (place, lacking.map(|it| it.0).collect::<Vec<_>>())
    });
    tables.filter(|it| !it.1.is_empty()).collect()
}

/// A text for each part, which is empty where the model gave none.
async fn ask(
    view: &View<'_>,
    model: &dyn Model,
    catalog: &Catalog,
    table: usize,
    parts: &[Option<usize>],
) -> Result<Vec<String>, Error> {
    let embedded = model.info().embedded;
    let request =
        prompt::request(catalog, table, parts, embedded, embedded || view.settings.shares_values);
    let report = std::sync::Arc::new(|_| ());
    let reply = spans::complete(view, model, "description", request, report).await?;
    let Some(candidate) = reply.candidates.first() else {
        return Ok(vec![String::new(); parts.len()]);
    };
    let text = match candidate.cut_off {
        true => candidate.text.rsplit_once('\n').map_or("", |it| it.0),
        false => &candidate.text,
    };
    Ok(reply::descriptions(text, &catalog.tables[table], parts))
}
