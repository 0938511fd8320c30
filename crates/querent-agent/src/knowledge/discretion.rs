//! Keeps from a restricted caller what people have written about things that they may not see.

use std::sync::Arc;

use querent_sql::catalog::Catalog;
use querent_sql::policy::Secrets;

use super::entry::{Content, Held};
use crate::view::View;
use crate::{Error, Note, NoteKind};

/// A quoted text made only of these is about dates, and is nobody's value.
const DATE_WORDS: &str = "now start of localtime utc unixepoch weekday epoch second seconds minute \
    minutes hour hours day days week weeks month months quarter year years yyyy yy mm dd hh mi ss";

pub(super) struct Discretion<'a> {
    view: &'a View<'a>,
    pub secrets: Secrets,
    /// Read when it is first needed, since that may profile the database.
    permitted: Option<Arc<Catalog>>,
}

impl<'a> Discretion<'a> {
    /// Absent when no policy binds the caller.
    pub async fn of(view: &'a View<'a>) -> Result<Option<Self>, Error> {
        let Some((restriction, whole)) = &view.database.restricted else { return Ok(None) };
        let Some(secrets) = restriction.rules.secrets(&whole.introspect(view.cancel).await?) else {
            // The restricted source says what is wrong.
            return Err(view.schema().await.err().unwrap_or(Error::NoTables));
        };
        Ok(Some(Self { view, secrets, permitted: None }))
    }

    pub async fn entries(&mut self, entries: Vec<Held>) -> Result<Vec<Held>, Error> {
        let mut kept = Vec::new();
        for held in entries {
            let (name, content) = (held.entry.name(), &held.entry.content);
            // A model drafts descriptions from the stored values.
            let may_quote = held.entry.draft
                || matches!(content, Content::Description { .. })
                    && self.secrets.names_a_mask(&name);
            let text = format!("{name}\n{}\n{}", body(content), held.file.as_deref().unwrap_or(""));
            let is_kept = match content {
                _ if may_quote || self.secrets.are_told_by(&text) => false,
                Content::Example { sql, .. } => self.permits_values_in(sql).await?,
                _ => true,
            };
            kept.extend(is_kept.then_some(held));
        }
        Ok(kept)
    }

    /// For a published fact or lesson.
    pub async fn permits(&mut self, note: &Note) -> Result<bool, Error> {
        let text = format!("{}\n{}\n{}", note.name, note.synonyms.join("\n"), note.text);
        Ok(!self.secrets.are_told_by(&text)
            && (note.kind != NoteKind::Lesson || self.permits_values_in(&note.text).await?))
    }

    /// SQL about a filtered or masked table may quote only values that the caller can find there.
    async fn permits_values_in(&mut self, sql: &str) -> Result<bool, Error> {
        let values = Vec::from_iter(sql_texts(sql).into_iter().filter(|it| may_be_a_value(it)));
        if values.is_empty() || !self.secrets.names_a_narrowed_table(sql) {
            return Ok(true);
        }
        if self.permitted.is_none() {
            self.permitted = Some(self.view.profiled(sql).await?);
        }
        let tables = || self.permitted.iter().flat_map(|it| &it.tables);
        let columns = || tables().filter_map(|it| it.profile.as_ref()).flat_map(|it| &it.columns);
        Ok(values.iter().all(|value| columns().any(|it| it.holds(value))))
    }
}

fn body(content: &Content) -> String {
    match content {
        Content::Description { text, .. } | Content::Document { text, .. } => text.clone(),
        Content::Synonyms { synonyms, .. } => synonyms.join("\n"),
        Content::Term { synonyms, definition, sql, .. } => {
            format!("{}\n{definition}\n{}", synonyms.join("\n"), sql.as_deref().unwrap_or(""))
        }
        Content::Example { sql, .. } => sql.clone(),
        Content::Relationship { .. } | Content::Rule { .. } => String::new(),
    }
}

/// What stands in single quotes.
fn sql_texts(sql: &str) -> Vec<String> {
    let marked = sql.replace("''", "\0");
    marked.split('\'').skip(1).step_by(2).map(|it| it.replace('\0', "'")).collect()
}

/// A word, or a long run of digits. A date or a date's format has neither.
fn may_be_a_value(text: &str) -> bool {
    let is_word = |it: &str| {
        it.chars().count() > 1 && !DATE_WORDS.split(' ').any(|word| word.eq_ignore_ascii_case(it))
    };
    text.split(|it: char| !it.is_alphabetic()).any(is_word)
        || text.split(|it: char| !it.is_ascii_digit()).any(|it| it.len() > 4)
}
