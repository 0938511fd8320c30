//! Keeps from a restricted caller what people have written about things that they may not see.

use std::collections::HashSet;
use std::sync::Arc;

use querent_sql::catalog::Catalog;
use querent_sql::guard::{LexemeKind, lexemes};
use querent_sql::policy::Secrets;
use querent_sql::{Dialect, vocabulary, words};

use super::entry::{Content, Held};
use super::fragment;
use crate::view::View;
use crate::{Error, Note, NoteKind};

/// A quoted text made only of these is about dates, and is nobody's value.
const DATE_WORDS: &str = "now start of localtime utc unixepoch weekday epoch second seconds minute \
    minutes hour hours day days week weeks month months quarter year years yyyy yy mm dd hh mi ss";

pub(super) struct Discretion<'a> {
    view: &'a View<'a>,
    pub secrets: Secrets,
    /// The names of all tables, and of the columns of filtered or masked ones, in lower case.
    tables: HashSet<String>,
    narrowed_columns: HashSet<String>,
    /// Read when it is first needed, since that may profile the database.
    permitted: Option<Arc<Catalog>>,
}

impl<'a> Discretion<'a> {
    /// Absent when no policy binds the caller.
    pub async fn of(view: &'a View<'a>) -> Result<Option<Self>, Error> {
        let Some((restriction, whole)) = &view.database.restricted else { return Ok(None) };
        let whole = whole.introspect(view.cancel).await?;
        let Some(secrets) = restriction.rules.secrets(&whole) else {
            // The restricted source says what is wrong.
            return Err(view.schema().await.err().unwrap_or(Error::NoTables));
        };
        let tables = whole.tables.iter().map(|it| it.name.to_lowercase()).collect();
        let narrowed = whole.tables.iter().filter(|it| secrets.names_a_narrowed_table(&it.name));
        let narrowed_columns =
            narrowed.flat_map(|it| &it.columns).map(|it| it.name.to_lowercase()).collect();
        Ok(Some(Self { view, secrets, tables, narrowed_columns, permitted: None }))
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
                Content::Example { question, sql } if self.secrets.names_a_narrowed_table(sql) => {
                    self.permits_values_in(sql).await?
                        && self.permits_names_in(question, sql).await?
                }
                Content::Term { sql: Some(sql), .. } if self.may_read_a_narrowed_table(sql) => {
                    self.permits_values_in(sql).await?
                }
                _ => true,
            };
            kept.extend(is_kept.then_some(held));
        }
        Ok(kept)
    }

    /// For a published fact or lesson.
    pub async fn permits(&mut self, note: &Note) -> Result<bool, Error> {
        let text = format!("{}\n{}\n{}", note.name, note.synonyms.join("\n"), note.text);
        let may_quote =
            note.kind == NoteKind::Lesson && self.secrets.names_a_narrowed_table(&note.text);
        Ok(!self.secrets.are_told_by(&text)
            && (!may_quote || self.permits_values_in(&note.text).await?))
    }

    /// A term's SQL may be a condition that names columns and no table.
    fn may_read_a_narrowed_table(&self, sql: &str) -> bool {
        let dialect = self.view.database.dialect();
        let is_narrowed = |mention: &fragment::Mention| match &mention.parts[..] {
            [.., table, _] if self.tables.contains(&table.to_lowercase()) => false,
            parts => parts.iter().any(|it| self.narrowed_columns.contains(&it.to_lowercase())),
        };
        self.secrets.names_a_narrowed_table(sql)
            || (!fragment::is_statement(sql, dialect)
                && fragment::mentions(sql, dialect).iter().any(is_narrowed))
    }

    async fn permitted(&mut self, focus: &str) -> Result<Arc<Catalog>, Error> {
        let catalog = match self.permitted.take() {
            Some(catalog) => catalog,
            None => self.view.profiled(focus).await?,
        };
        Ok(Arc::clone(self.permitted.insert(catalog)))
    }

    /// SQL about a filtered or masked table may quote only values that the caller can find there.
    async fn permits_values_in(&mut self, sql: &str) -> Result<bool, Error> {
        let Quoted { texts, names, has_free_text } =
            Quoted::in_sql(sql, self.view.database.dialect());
        if texts.is_empty() && names.is_empty() && !has_free_text {
            return Ok(true);
        }
        let permitted = self.permitted(sql).await?;
        let tables = || permitted.tables.iter();
        let columns = || tables().filter_map(|it| it.profile.as_ref()).flat_map(|it| &it.columns);
        let is_held = |value: &String| columns().any(|it| it.holds(value));
        let is_a_name = |name: &String| {
            tables().any(|table| {
                table.path().any(|it| it.eq_ignore_ascii_case(name))
                    || table.column_named(name).is_some()
            })
        };
        Ok(!has_free_text
            && texts.iter().all(is_held)
            && names.iter().all(|it| is_a_name(it) || is_held(it)))
    }

    /// Where SQL picks rows by a number, its question may say whose they are. Hidden rows are not
    /// searched for the name, since what is then left out would tell what they hold.
    async fn permits_names_in(&mut self, question: &str, sql: &str) -> Result<bool, Error> {
        let is_a_name = |word: &&str| {
            !word.starts_with(char::is_lowercase)
                && may_be_a_value(word)
                && vocabulary::class_of(&word.to_lowercase()).is_none()
        };
        let names = Vec::from_iter(question.split(is_between_words).filter(is_a_name));
        if names.is_empty() || !picks_by_number(sql, self.view.database.dialect()) {
            return Ok(true);
        }
        let permitted = self.permitted(sql).await?;
        Ok(names.iter().all(|it| has_word(&permitted, it)))
    }
}

/// As in `id = 3`, `id <> 3` and `id IN (3, 4)`.
fn picks_by_number(sql: &str, dialect: Dialect) -> bool {
    let code = Vec::from_iter(lexemes(dialect, sql).into_iter().filter(|it| !it.is_blank()));
    code.windows(3).any(|it| {
        let is_picked = match (it[0].text, it[1].text) {
            ("<" | ">", "=") => false,
            (_, "=") | ("<", ">") => true,
            (word, sign) => word.eq_ignore_ascii_case("in") && sign == "(",
        };
        is_picked && it[2].unquoted().parse::<u64>().is_ok()
    })
}

/// In a table's or a column's name, or in a stored value.
fn has_word(catalog: &Catalog, word: &str) -> bool {
    let stem = words::singular(&word.to_lowercase());
    let is_in_name = |name: &str| words::stems(name).contains(&stem);
    catalog.tables.iter().any(|table| {
        let mut values = table.profile.iter().flat_map(|it| &it.columns).flat_map(|it| &it.values);
        is_in_name(&table.name)
            || table.columns.iter().any(|it| is_in_name(&it.name))
            || values.any(|value| value.text.split(is_between_words).any(|it| it == word))
    })
}

fn is_between_words(character: char) -> bool {
    !character.is_alphanumeric()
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

/// What in a query could be a stored value.
#[derive(Default)]
struct Quoted {
    /// Strings, and numbers too exact to be a threshold.
    texts: Vec<String>,
    /// Those in double quotes, which SQLite and MySQL may read as text. No alias is among them.
    names: Vec<String>,
    /// A comment or an unclosed quote, which may hold anything.
    has_free_text: bool,
}

impl Quoted {
    fn in_sql(sql: &str, dialect: Dialect) -> Self {
        let (mut quoted, mut aliases, mut previous) = (Self::default(), Vec::new(), "");
        for lexeme in lexemes(dialect, sql) {
            match lexeme.kind {
                LexemeKind::Comment | LexemeKind::Unread => quoted.has_free_text = true,
                LexemeKind::Text => {
                    quoted.texts.extend(Some(lexeme.unquoted()).filter(|it| may_be_a_value(it)));
                }
                LexemeKind::Number if is_exact(lexeme.text) => quoted.texts.push(lexeme.unquoted()),
                // In a lesson's prose, backticks or brackets may stand around SQL.
                LexemeKind::QuotedName if !lexeme.text.starts_with('"') => {
                    let within = Self::in_sql(&lexeme.unquoted(), dialect);
                    quoted.texts.extend(within.texts);
                    quoted.names.extend(within.names);
                    quoted.has_free_text |= within.has_free_text;
                }
                LexemeKind::QuotedName if previous.eq_ignore_ascii_case("as") => {
                    aliases.push(lexeme.unquoted());
                }
                LexemeKind::QuotedName => quoted.names.push(lexeme.unquoted()),
                _ => {}
            }
            if !lexeme.is_blank() {
                previous = lexeme.text;
            }
        }
        quoted.names.retain(|it| may_be_a_value(it) && !aliases.contains(it));
        quoted
    }
}

fn is_exact(number: &str) -> bool {
    number.parse::<f64>().is_ok() && number.replace('.', "").trim_matches('0').len() > 4
}

/// A word, or a long run of digits. A date or a date's format has neither.
fn may_be_a_value(text: &str) -> bool {
    let is_word = |it: &str| {
        it.chars().count() > 1 && !DATE_WORDS.split(' ').any(|word| word.eq_ignore_ascii_case(it))
    };
    text.split(|it: char| !it.is_alphabetic()).any(is_word)
        || text.split(|it: char| !it.is_ascii_digit()).any(|it| it.len() > 4)
}
