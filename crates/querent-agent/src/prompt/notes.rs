//! Knowledge, memories and lessons as lines of a prompt.

use querent_sql::words;

use crate::{Note, NoteKind};

const LINE_CHARACTERS: usize = 1200;

/// On one line, so that a document cannot pose as another part of the prompt.
pub(crate) fn line(note: &Note) -> String {
    let Note { name, text, .. } = note;
    let sql = note.sql.as_deref().unwrap_or_default();
    let line = match note.kind {
        NoteKind::Term if sql.is_empty() => format!("{name}: {text}"),
        NoteKind::Term if text.is_empty() => format!("{name} is {sql}"),
        NoteKind::Term => format!("{name}: {text} In SQL: {sql}"),
        NoteKind::Example => format!("A person verified, for \"{name}\": {sql}"),
        NoteKind::Lesson => format!("Learned from \"{name}\": {text}"),
        NoteKind::Passage => format!("From the document {name}: \"{text}\""),
        NoteKind::Description => format!("{name}: {text}"),
        NoteKind::Preference => format!("The asker says: {text}"),
        NoteKind::Rule | NoteKind::Fact => text.clone(),
    };
    let spaced = line.split(|it: char| it.is_whitespace() || it.is_control());
    words::shortened(&Vec::from_iter(spaced.filter(|it| !it.is_empty())).join(" "), LINE_CHARACTERS)
}

pub(super) fn lines<'a>(notes: impl IntoIterator<Item = &'a Note>) -> String {
    notes.into_iter().map(|it| format!("\n-- {}", line(it))).collect()
}
