//! Which of the things that a model was told its query rests on.

use querent_sql::check::{Checked, Finding};
use querent_sql::{parts, words};

use super::Recalled;
use crate::playbook::Followed;
use crate::{Note, NoteKind};

const MOST_CITATIONS: usize = 12;

impl Recalled {
    /// A model cannot be trusted to say what it used. So a note is cited if it was found for the
    /// question, or names something in the query; a term or a lesson only if the query has its SQL.
    pub fn citations(&self, checked: &Checked, followed: &[Followed]) -> Vec<Note> {
        let Checked { query, findings, .. } = checked;
        let parts = parts::of(query, &self.catalog);
        let is_used = |note: &&Note| match (note.kind, &note.sql) {
            (NoteKind::Term, Some(_)) => {
                let quoted = format!("\"{}\"", note.name);
                let departs =
                    |it: &Finding| it.code.starts_with("term-") && it.message.starts_with(&quoted);
                self.terms.iter().any(|it| it.name == note.name) && !findings.iter().any(departs)
            }
            (NoteKind::Lesson, _) => followed.iter().any(|it| it.id == note.id),
            (NoteKind::Description, _) => false,
            _ => true,
        };
        let conditions = Vec::from_iter(parts.pieces.iter().filter(|it| it.clause == "WHERE"));
        let shapes_a_condition = |note: &&Note| {
            let text = format!(" {} ", words::spoken(&note.text));
            let has = |it: &str| it.len() > 2 && text.contains(&format!(" {} ", words::spoken(it)));
            let names = parts.columns.iter().map(|it| self.catalog.column(*it).name.as_str());
            let mut tested = names.filter(|name| conditions.iter().any(|it| it.sql.contains(name)));
            conditions.iter().flat_map(|it| &it.literals).any(|it| has(it)) || tested.any(has)
        };
        let unfound = self.standing.iter().chain(&self.preferences);
        let unfound = unfound.filter(|it| !self.notes.contains(it)).filter(shapes_a_condition);

        let describing = |table: usize, column: Option<&str>| {
            self.knowledge.description(&self.catalog.tables[table], column)
        };
        let tables = parts.tables.iter().filter_map(|it| describing(*it, None));
        let columns = (parts.columns.iter())
            .filter_map(|it| describing(it.table, Some(&self.catalog.column(*it).name)));
        let was_shown = |note: &Note| {
            self.shown.style().comments || self.notes.iter().any(|it| it.id == note.id)
        };
        let given = self.notes.iter().filter(is_used).chain(unfound).cloned();
        given.chain(tables.chain(columns).filter(was_shown)).take(MOST_CITATIONS).collect()
    }
}
