//! What the model is told.
//!
//! The order is fixed. First what depends only on the source, and so is cached: the rules, the
//! schema and generated examples. Then what was retrieved, the thread, the question, and what has
//! happened in this turn.

mod asked;
mod dialects;
pub(crate) mod examples;
pub(crate) mod feedback;
pub(crate) mod notes;
mod rules;
pub(crate) mod schema;
mod specimens;
mod withheld;

use std::fmt::Write;
use std::sync::Arc;

use querent_models::{Constraint, Guesser, Message, ModelInfo, Prompt, Request, Tool};
use querent_sql::catalog::Catalog;
use querent_sql::guard::Guard;
use querent_sql::question::Question;
use querent_sql::{parts, words};

pub(crate) use asked::zone_name;

use crate::attempt::Tried;
use crate::conversation::{Thread, follow_up};
use crate::names::{AnyStatement, CatalogNames, Guesses};
use crate::recall::{Recalled, Shown};
use crate::{Note, NoteKind, Settings, Stage};

/// Long enough for any query that a small model gets right.
const EMBEDDED_REPLY_TOKENS: usize = 256;
const HOSTED_REPLY_TOKENS: usize = 2048;
/// A small model is shown only its best earlier draft: more cost seconds, and confuse it.
const HOSTED_EARLIER_DRAFTS: usize = 4;
const EARLIER_SQL_CHARACTERS: usize = 4000;

/// On the high side for English, and about right for names and SQL.
pub(crate) fn tokens_in(text: &str) -> usize {
    text.len().div_ceil(3)
}

pub(crate) fn tokens_in_prompt(prompt: &Prompt) -> usize {
    match prompt {
        Prompt::Chat { stable, rest } => {
            stable.iter().chain(rest).map(|it| tokens_in(&it.content)).sum()
        }
        Prompt::Completion { stable, rest } => tokens_in(stable) + tokens_in(rest),
    }
}

pub(crate) struct Drafting<'a> {
    pub settings: &'a Settings,
    pub model: &'a ModelInfo,
    pub recalled: &'a Recalled,
    pub thread: &'a Thread,
    pub question: &'a Question,
    pub hint: Option<&'a str>,
    pub earlier: &'a [Tried],
    /// Tool calls and their results, each with the number of drafts that came before it.
    pub investigated: &'a [(usize, Message)],
    pub tools: Vec<Tool>,
    pub candidates: usize,
    /// Queries that the reply may resemble.
    pub foreseen: &'a [String],
}

impl Drafting<'_> {
    pub fn request(self) -> Request {
        let prompt = if self.model.chats { self.chat() } else { self.completion() };
        let candidates = self.candidates;
        if !self.model.embedded {
            return Request {
                tools: self.tools,
                candidates,
                ..Request::new(prompt, HOSTED_REPLY_TOKENS)
            };
        }
        let Recalled { catalog, shown, notes, standing, .. } = self.recalled;
        let shown = catalog.keeping(|table, _| shown.has(table));
        let precedents = self.precedents().into_iter().rev().map(|it| it.1);
        let drafts = self.earlier.iter().map(|it| it.draft.clone());
        let alike = Vec::from_iter(drafts.chain(self.foreseen.iter().cloned()).chain(precedents));
        let guesser = self
            .settings
            .uses(Stage::Guesses)
            .then(|| Arc::new(Guesses::new(&shown, &alike)) as Arc<dyn Guesser>);
        let said = self.asked()
            + &notes::lines(notes.iter().chain(standing))
            + self.thread.last_sql().unwrap_or_default();
        let constraint: Arc<dyn Constraint> = match self.settings.uses(Stage::Constraint) {
            true => Arc::new(CatalogNames::new(shown, &self.settings.allowed_functions, &said)),
            false => Arc::new(AnyStatement),
        };
        Request {
            reply_start: "SELECT".to_owned(),
            candidates,
            constraint: Some(constraint),
            guesser,
            ..Request::new(prompt, EMBEDDED_REPLY_TOKENS)
        }
    }

    fn chat(&self) -> Prompt {
        let mut rest = Vec::new();
        for (question, sql) in self.precedents() {
            rest.extend([Message::user(question), Message::assistant(sql)]);
        }
        rest.push(Message::user(self.asked()));
        rest[0].content.insert_str(0, &self.retrieved());

        let shown = self.shown_drafts();
        for at in 0..=self.earlier.len() {
            rest.extend(self.investigated.iter().filter(|it| it.0 == at).map(|it| it.1.clone()));
            if let Some(tried) = self.earlier.get(at).filter(|_| shown.contains(&at)) {
                let draft = if tried.draft.is_empty() { "(nothing)" } else { &tried.draft };
                let feedback = feedback::of(tried, self.values());
                rest.extend([Message::assistant(draft), Message::user(feedback)]);
            }
        }
        Prompt::Chat { stable: self.stable(), rest }
    }

    fn stable(&self) -> Vec<Message> {
        let Recalled { catalog, shown, standing, .. } = self.recalled;
        let is_plain = !self.settings.uses(Stage::Prompt);
        let rules = match self.model.embedded {
            _ if is_plain => rules::plain(catalog.dialect),
            true => rules::for_embedded(catalog.dialect),
            false => {
                rules::for_hosted(catalog.dialect, self.settings.asks_back, !self.tools.is_empty())
            }
        };
        let (standing, style) = (notes::lines(standing), shown.style());
        let (system, examples) = match shown {
            Shown::Whole(whole) => (
                format!("{rules}\n\n{}{standing}", shown.describe(catalog)),
                whole.examples.clone(),
            ),
            // A small model learns the form of a reply from examples, on whatever tables.
            Shown::Excerpt(..) if self.model.embedded => {
                let showcase = specimens::showcase(catalog);
                let mut examples = examples::generate(&showcase, style.values);
                let tables = schema::describe_all(&showcase, style) + "\n\n";
                examples.iter_mut().take(1).for_each(|it| it.question.insert_str(0, &tables));
                (rules + &standing, examples)
            }
            Shown::Excerpt(..) => (rules + &standing, Vec::new()),
        };
        let turns = examples.into_iter().filter(|_| self.settings.uses(Stage::Examples));
        let turns = turns.flat_map(|it| [Message::user(it.question), Message::assistant(it.sql)]);
        [Message::system(system)].into_iter().chain(turns).collect()
    }

    /// What goes before the thread's first question.
    fn retrieved(&self) -> String {
        let Recalled { catalog, shown, notes, preferences, standing, .. } = self.recalled;
        let mut text = match shown {
            Shown::Whole(_) => String::new(),
            Shown::Excerpt(..) if self.model.embedded => shown.describe(catalog),
            Shown::Excerpt(..) => format!(
                "-- The database has {}. These seem to bear on the question:\n{}",
                words::counted(catalog.tables.len() as u64, "table"),
                shown.describe(catalog)
            ),
        };
        if !self.model.embedded {
            let new = notes.iter().chain(preferences).filter(|it| !standing.contains(it));
            let private: Vec<Note> = new.map(|it| self.as_shown(it)).collect();
            text += &notes::lines(&private);
        }
        if text.is_empty() { text } else { format!("{}\n\n", text.trim_start()) }
    }

    fn as_shown(&self, note: &Note) -> Note {
        let sql = note.sql.as_ref().map(|sql| match note.kind {
            NoteKind::Example => self.shareable(sql, &note.name),
            _ => sql.clone(),
        });
        Note { sql, ..note.clone() }
    }

    /// Earlier questions with their queries. A small model sees verified examples in this form too.
    fn precedents(&self) -> Vec<(String, String)> {
        let closed = |sql: &str| words::shortened(sql, EARLIER_SQL_CHARACTERS) + ";";
        let thread = self.thread;
        if !self.model.embedded {
            let said = thread.standalone();
            let turns =
                thread.earlier.iter().filter_map(|it| Some((&it.question, it.sql.as_ref()?)));
            return turns.map(|it| (it.0.clone(), closed(&self.shareable(it.1, &said)))).collect();
        }
        let examples = self.recalled.notes.iter().filter(|it| it.kind == NoteKind::Example);
        let examples = examples.filter_map(|it| Some((it.name.clone(), it.sql.as_deref()?)));
        // The last query holds all that the thread has settled, in fewer tokens than its turns.
        let questions = Vec::from_iter(thread.earlier.iter().map(|it| it.question.as_str()));
        let last = thread
            .last_sql()
            .filter(|_| self.rows_meant().is_none())
            .map(|sql| (questions.join(" "), sql));
        examples.chain(last).map(|it| (it.0, closed(it.1.trim_end_matches([';', '\n'])))).collect()
    }

    /// A small model copies the columns of a query that it is shown. So where a follow-up wants
    /// others, it is shown only which rows the last query read.
    fn rows_meant(&self) -> Option<String> {
        let sql = self
            .thread
            .last_sql()
            .filter(|_| follow_up::asks_for_other_columns(&self.thread.question))?;
        let guard = Guard::new(self.recalled.catalog.dialect)
            .allowing(self.settings.allowed_functions.iter().cloned());
        let rows = parts::rows_of(&guard.admit(sql).ok()?)?;
        Some(words::one_line(&words::shortened(&rows, EARLIER_SQL_CHARACTERS)))
    }

    fn asked(&self) -> String {
        let Recalled { catalog, notes, .. } = self.recalled;
        let mut text = match self.settings.uses(Stage::Hints) {
            true => asked::with_facts(self.question, catalog, self.model.embedded, self.values()),
            false => self.question.text.clone(),
        };
        if self.model.embedded {
            match self.rows_meant() {
                Some(rows) => text += &format!("\n-- The rows are {rows}"),
                // Its examples are unrelated to one another, so it must be shown that these are one.
                None => {
                    let earlier = self.thread.earlier.iter().rev().map(|it| &it.question);
                    earlier.for_each(|it| text.insert_str(0, &format!("{it} ")));
                }
            }
            text += &notes::lines(notes.iter().filter(|it| it.kind != NoteKind::Example));
        }
        if let Some(hint) = self.hint.map(str::trim).filter(|it| !it.is_empty()) {
            let _ = write!(text, "\n-- {}", words::shortened(hint, 2000).replace('\n', "\n-- "));
        }
        text
    }

    /// The sections that SQL completion models were trained on, with the question left to the last.
    fn completion(&self) -> Prompt {
        let Recalled { catalog, shown, standing, .. } = self.recalled;
        let schema = schema_section(catalog, &(shown.describe(catalog) + &notes::lines(standing)));
        let (stable, mut rest) = match shown {
            Shown::Whole(_) => (schema, String::new()),
            Shown::Excerpt(..) => (String::new(), schema),
        };
        for (question, sql) in self.precedents() {
            let _ = write!(rest, "### Earlier question\n{question}\n{sql}\n\n");
        }
        let question = format!("[QUESTION]{}[/QUESTION]", self.asked());
        let _ = write!(rest, "### Task\nWrite one SQL query for {question}\n\n");
        for tried in self.shown_drafts().into_iter().map(|at| &self.earlier[at]) {
            let feedback = feedback::of(tried, self.values());
            let _ = write!(rest, "### Earlier attempt\n{}\n{feedback}\n\n", tried.draft);
        }
        let _ =
            write!(rest, "### Answer\nWith this schema, the SQL query for {question} is\n[SQL]\n");
        Prompt::Completion { stable, rest }
    }

    fn shown_drafts(&self) -> Vec<usize> {
        let all = 0..self.earlier.len();
        match self.model.embedded {
            true => all
                .rev()
                .filter(|at| !self.earlier[*at].is_composed())
                .min_by_key(|at| self.earlier[*at].penalty())
                .into_iter()
                .collect(),
            false => all.skip(self.earlier.len().saturating_sub(HOSTED_EARLIER_DRAFTS)).collect(),
        }
    }

    fn values(&self) -> bool {
        self.settings.shares_values || self.model.embedded
    }

    /// A mend may have put a stored value into a query.
    fn shareable(&self, sql: &str, said: &str) -> String {
        if self.values() {
            sql.to_owned()
        } else {
            withheld::masked(sql, said, &self.recalled.catalog)
        }
    }
}

fn schema_section(catalog: &Catalog, tables: &str) -> String {
    let dialect = catalog.dialect.product();
    format!("### Database Schema\nThe tables of a {dialect} database:\n{tables}\n\n")
}
