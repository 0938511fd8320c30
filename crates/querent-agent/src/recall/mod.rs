//! Gathers what bears on a question, within a prompt's budget: tables, knowledge, memory and lessons.

mod citations;
mod tables;

use std::sync::Arc;
use std::time::Duration;

use querent_sql::catalog::{Catalog, ColumnId};
use querent_sql::check::Subject;
use querent_sql::parts;
use querent_sql::question::{Background, Question, Term};

pub(crate) use tables::{Budget, LastWhole, Shown};

use crate::conversation::Thread;
use crate::conversation::follow_up::Bond;
use crate::knowledge::Knowledge;
use crate::playbook::{self, Followed};
use crate::prompt::{notes, tokens_in};
use crate::retrieval::{self, Found, Query, TableHit};
use crate::view::{Known, View};
use crate::{Ask, Error, Event, Note, NoteKind, Querent, Stage};

/// Tokens of notes, and how many of one kind.
struct Room {
    standing: usize,
    retrieved: usize,
    examples: usize,
    lessons: usize,
    passages: usize,
}

/// Every retrieved token costs the embedded model time, and it copies what it is given.
const EMBEDDED_ROOM: Room =
    Room { standing: 400, retrieved: 240, examples: 1, lessons: 1, passages: 1 };
const HOSTED_ROOM: Room =
    Room { standing: 2000, retrieved: 3000, examples: 3, lessons: 3, passages: 4 };
const PREFERENCE_TOKENS: usize = 400;

pub(crate) struct Recalled {
    pub catalog: Arc<Catalog>,
    pub knowledge: Arc<Knowledge>,
    pub shown: Shown,
    pub budget: Budget,
    /// What retrieval found, of a schema that is not shown whole. More than an excerpt holds.
    pub hits: Vec<TableHit>,
    /// Rules that go with every question.
    pub standing: Vec<Note>,
    /// Found for this question, best first.
    pub notes: Vec<Note>,
    /// Preferences that retrieval did not find, which only a strong model can judge.
    pub preferences: Vec<Note>,
    /// Everything that could have been found.
    pub library: Vec<Note>,
    /// Those of the notes that are lessons.
    pub lessons: Vec<Followed>,
    terms: Vec<Term>,
}

pub(crate) async fn recall(
    querent: &Querent,
    view: &View<'_>,
    Known { catalog, knowledge }: &Known,
    thread: &Thread,
    ask: &Ask,
    budget: Budget,
) -> Result<Recalled, Error> {
    let is_hosted = view.settings.model.choice.is_hosted();
    // A lesson's SQL may hold a value that a mend took from the data.
    let mut lessons = playbook::live(view, knowledge).await?;
    lessons.retain(|_| view.settings.shares_values || !is_hosted);
    let mut library = knowledge.notes().to_vec();
    library.extend(querent.remembered(view, knowledge).await?);
    library.extend(lessons.iter().map(|it| it.0.clone()));
    library.retain(|_| view.settings.uses(Stage::Notes));

    let whole = view.database.last_whole.of(catalog, budget);
    let is_complete = whole.as_ref().is_some_and(|it| it.style().comments);
    let text = thread.standalone();
    let query = Query {
        text: &text,
        catalog,
        notes: &library,
        tables: if is_complete { 0 } else { budget.tables_to_find() },
        wait: Duration::ZERO,
        keeps: !ask.unsaved,
    };
    let found = retrieval::find(view, querent.embeddings(), query).await?;
    let earlier = thread.last_sql().and_then(|it| view.guard().admit(it).ok());
    let needed = earlier.map(|it| columns_of(&parts::of(&it, catalog))).unwrap_or_default();
    let shown = whole.unwrap_or_else(|| budget.excerpt(catalog, &needed, &found.tables));

    let room = if is_hosted { HOSTED_ROOM } else { EMBEDDED_ROOM };
    let of_kind = |kind| library.iter().filter(move |it| it.kind == kind).cloned();
    let standing = within(of_kind(NoteKind::Rule), room.standing);
    if standing.len() < of_kind(NoteKind::Rule).count() {
        view.events.send(Event::Notice(format!(
            "Only the first {} rules go with every question. The others are sent where they seem to apply.",
            standing.len()
        )));
    }
    let descriptions = descriptions(catalog, &shown, &found.tables, knowledge);
    let notes = within(ranked(&found, &library, &room, descriptions), room.retrieved);
    let unfound = of_kind(NoteKind::Preference).rev().filter(|it| is_hosted && !notes.contains(it));
    let named = found.notes.iter().filter(|it| it.is_named).map(|it| &library[it.note]);
    let terms = named.filter(|it| it.kind == NoteKind::Term);
    lessons.retain(|it| notes.contains(&it.0));
    Ok(Recalled {
        catalog: Arc::clone(catalog),
        knowledge: Arc::clone(knowledge),
        shown,
        budget,
        standing,
        preferences: within(unfound, PREFERENCE_TOKENS),
        terms: terms.map(term).collect(),
        lessons: lessons.into_iter().map(|it| it.1).collect(),
        notes,
        hits: found.tables,
        library,
    })
}

/// For checking a query against a question, with no model and so no budget.
pub(crate) async fn subject_of(
    querent: &Querent,
    view: &View<'_>,
    Known { catalog, knowledge }: &Known,
    question: &str,
) -> Result<Subject, Error> {
    let mut notes = knowledge.notes().to_vec();
    notes.extend(querent.remembered(view, knowledge).await?);
    let question = Question::read(question.trim(), view.now(), catalog);
    let is_named =
        |note: &&Note| note.synonyms.iter().chain([&note.name]).any(|it| question.names(it));
    let terms =
        Vec::from_iter(notes.iter().filter(|it| it.kind == NoteKind::Term).filter(is_named));
    let rules = notes
        .iter()
        .filter(|it| matches!(it.kind, NoteKind::Rule | NoteKind::Fact | NoteKind::Preference));
    let texts = rules.chain(terms.iter().copied()).map(notes::line).collect();
    let background =
        Background { texts, terms: terms.into_iter().map(term).collect(), ..Background::default() };
    Ok(view.subject(catalog, Some(question.knowing(background))))
}

fn term(note: &Note) -> Term {
    Term { name: note.name.clone(), sql: note.sql.clone() }
}

/// A table of which no column is named, as in `SELECT *`, counts by its first.
fn columns_of(parts: &parts::Parts) -> Vec<ColumnId> {
    let firsts = parts.tables.iter().map(|table| ColumnId { table: *table, column: 0 });
    parts.columns.iter().copied().chain(firsts).collect()
}

/// Named terms first. Passages go last, as they are long and seldom decide a query.
fn ranked(
    found: &Found,
    library: &[Note],
    room: &Room,
    descriptions: Vec<Note>,
) -> impl Iterator<Item = Note> + use<> {
    let mut hits: Vec<_> = found.notes.iter().collect();
    hits.sort_by_key(|it| (!it.is_named, library[it.note].kind == NoteKind::Passage));
    let mut notes: Vec<Note> = Vec::new();
    for note in hits.into_iter().map(|it| &library[it.note]) {
        let most = match note.kind {
            NoteKind::Example => room.examples,
            NoteKind::Lesson => room.lessons,
            NoteKind::Passage => room.passages,
            _ => usize::MAX,
        };
        if notes.iter().filter(|it| it.kind == note.kind).count() < most {
            notes.push(note.clone());
        }
    }
    notes.into_iter().chain(descriptions)
}

/// For a schema that is shown without comments: those of the columns that the question matched.
fn descriptions(
    catalog: &Catalog,
    shown: &Shown,
    hits: &[TableHit],
    knowledge: &Knowledge,
) -> Vec<Note> {
    let hits = hits.iter().filter(|it| !shown.style().comments && shown.has(it.table)).take(3);
    let matched = hits.flat_map(|hit| {
        hit.columns.iter().take(2).map(|column| ColumnId { table: hit.table, column: *column })
    });
    let described = |id: ColumnId| {
        let column = catalog.column(id);
        let known = knowledge.description(&catalog.tables[id.table], Some(&column.name));
        let name = catalog.name_of(id);
        let own = Note::new(NoteKind::Description, &name, column.comment.clone()?);
        Some(Note { name, ..known.unwrap_or(own) })
    };
    matched.filter_map(described).collect()
}

/// In order, passing over any that is too long for what is left.
fn within(notes: impl Iterator<Item = Note>, mut tokens: usize) -> Vec<Note> {
    let fits = |note: &Note| {
        let left = tokens.checked_sub(tokens_in(&notes::line(note)));
        left.inspect(|left| tokens = *left).is_some()
    };
    notes.filter(fits).collect()
}

impl Recalled {
    /// The tables that the question may be about. Quick to search, however large the schema.
    pub fn nearby(&self) -> Arc<Catalog> {
        match self.shown {
            Shown::Whole(_) => Arc::clone(&self.catalog),
            Shown::Excerpt(..) => Arc::new(self.catalog.keeping(|table, _| self.is_nearby(table))),
        }
    }

    fn is_nearby(&self, table: usize) -> bool {
        self.shown.has(table) || self.hits.iter().any(|it| it.table == table)
    }

    /// Whether a note may change what the question's words mean.
    pub fn instructs(&self) -> bool {
        let informs = |it: &Note| {
            matches!(it.kind, NoteKind::Description | NoteKind::Example | NoteKind::Lesson)
        };
        !self.standing.is_empty() || !self.notes.iter().all(informs)
    }

    /// What stands behind the question, as plain texts.
    pub fn context(&self, thread: &Thread, hint: Option<&str>) -> Vec<String> {
        let given = self.standing.iter().chain(&self.notes).chain(&self.preferences);
        let earlier = thread.earlier.iter().map(|it| it.question.clone());
        given.map(notes::line).chain(earlier).chain(hint.map(str::to_owned)).collect()
    }

    pub fn subject(&self, view: &View<'_>, thread: &Thread, hint: Option<&str>) -> Subject {
        let shown = match self.shown {
            Shown::Whole(_) => None,
            Shown::Excerpt(..) => Some(self.catalog.keeping(|table, _| self.shown.has(table))),
        };
        let catalog = shown.as_ref().unwrap_or(&self.catalog);
        let mut question = Question::read(&thread.question, view.now(), catalog);
        if shown.is_some() {
            let places =
                Vec::from_iter((0..self.catalog.tables.len()).filter(|it| self.shown.has(*it)));
            let columns = question.mentions.iter_mut().flat_map(|it| &mut it.places);
            columns.for_each(|(column, _)| column.table = places[column.table]);
        }
        let mut texts = self.context(thread, hint);
        texts.extend(thread.last_sql().filter(|_| thread.bond > Bond::Possible).map(str::to_owned));
        let last = thread.last_sql().and_then(|it| view.guard().admit(it).ok());
        // A small model that does not see what to change copies the query. A strong one has its reasons.
        let may_copy = !view.settings.model.choice.is_hosted()
            && thread
                .earlier
                .last()
                .is_some_and(|it| !it.question.eq_ignore_ascii_case(&thread.question));
        let background = Background {
            texts,
            terms: self.terms.clone(),
            narrowed: last.clone().filter(|_| thread.bond == Bond::Narrows),
            superseded: last.filter(|_| may_copy),
        };
        view.subject(&self.catalog, Some(question.knowing(background)))
    }
}
