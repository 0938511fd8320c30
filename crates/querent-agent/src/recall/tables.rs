//! Which tables a model is shown: all of them where they fit, or else those that retrieval finds.

use std::sync::{Arc, Mutex, Weak};

use querent_sql::catalog::{Catalog, ColumnId};

use crate::prompt::examples::{self, Example};
use crate::prompt::schema::{self, Part, Style};
use crate::prompt::tokens_in;
use crate::retrieval::TableHit;
use crate::threads::locked;
use crate::{Settings, Stage};

/// The embedded model reads a whole schema once and keeps it, but each token slows every answer.
const EMBEDDED_SCHEMA_TOKENS: usize = 3000;
const HOSTED_SCHEMA_TOKENS: usize = 16_000;
/// An excerpt changes with each question, so no cache helps: this is seconds of reading.
const EMBEDDED_EXCERPT_TOKENS: usize = 420;
const HOSTED_EXCERPT_TOKENS: usize = 6000;
/// No one table may take more of an excerpt.
const TABLE_SHARE: usize = 2;

#[derive(Clone, Debug)]
pub(crate) enum Shown {
    Whole(Arc<Whole>),
    /// The likeliest first.
    Excerpt(Vec<Part>, Style),
}

/// A schema that fits, written out.
#[derive(Debug)]
pub(crate) struct Whole {
    style: Style,
    text: String,
    pub examples: Vec<Example>,
}

/// What a database's last question was shown whole, since the next is nearly always shown the same.
#[derive(Default)]
pub(crate) struct LastWhole(Mutex<Option<Remembered>>);

struct Remembered {
    catalog: Weak<Catalog>,
    budget: Budget,
    shown: Option<Shown>,
}

impl LastWhole {
    pub fn of(&self, catalog: &Arc<Catalog>, budget: Budget) -> Option<Shown> {
        let weak = Arc::downgrade(catalog);
        let is_same = |it: &&Remembered| it.catalog.ptr_eq(&weak) && it.budget == budget;
        if let Some(last) = locked(&self.0).as_ref().filter(is_same) {
            return last.shown.clone();
        }
        let shown = budget.whole(catalog);
        *locked(&self.0) = Some(Remembered { catalog: weak, budget, shown: shown.clone() });
        shown
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Budget {
    tokens: usize,
    is_hosted: bool,
    values: bool,
    comments: bool,
}

impl Budget {
    pub fn of(settings: &Settings) -> Self {
        let is_hosted = settings.model.choice.is_hosted();
        let usual = match is_hosted {
            true => HOSTED_SCHEMA_TOKENS,
            false => EMBEDDED_SCHEMA_TOKENS.min(settings.model.context_tokens / 2),
        };
        let tokens = settings.schema_tokens.unwrap_or(usual);
        let comments = settings.uses(Stage::Prompt);
        Self {
            tokens,
            is_hosted,
            comments,
            values: comments && (settings.shares_values || !is_hosted),
        }
    }

    /// Half of what `shown` took, unless that is too little for any table.
    pub fn below(self, shown: &Shown, catalog: &Catalog) -> Option<Self> {
        let tokens = tokens_in(&shown.describe(catalog)).min(self.tokens) / 2;
        (tokens >= 50).then_some(Self { tokens, ..self })
    }

    pub fn tables_to_find(self) -> usize {
        if self.is_hosted { 30 } else { 10 }
    }

    /// The whole schema, without its comments if only then it fits.
    fn whole(self, catalog: &Catalog) -> Option<Shown> {
        let fits = |style: &Style| {
            let mut used = 0;
            (0..catalog.tables.len()).all(|table| {
                used += tokens_in(&schema::create_table(catalog, &Part::all(table), *style, None));
                used <= self.tokens
            })
        };
        let styles = [self.comments, false].map(|comments| Style { comments, values: self.values });
        let style = styles.into_iter().find(fits)?;
        let (text, examples) =
            (schema::describe_all(catalog, style), examples::generate(catalog, style.values));
        Some(Shown::Whole(Arc::new(Whole { style, text, examples })))
    }

    /// `needed` are the tables of the query that the question builds on.
    pub fn excerpt(self, catalog: &Catalog, needed: &[ColumnId], hits: &[TableHit]) -> Shown {
        let usual = if self.is_hosted { HOSTED_EXCERPT_TOKENS } else { EMBEDDED_EXCERPT_TOKENS };
        let budget = usual.min(self.tokens);
        // Only a hosted model reads fast enough for the comments of whole tables.
        let style = Style { comments: self.is_hosted && self.comments, values: self.values };
        let mut parts: Vec<Part> = Vec::new();
        let ranked = needed.iter().map(|it| it.table).chain(hits.iter().map(|it| it.table));
        let fallback = (0..catalog.tables.len()).filter(|_| needed.is_empty() && hits.is_empty());
        for table in ranked.chain(fallback.take(self.tables_to_find())) {
            if parts.iter().any(|it| it.table == table) {
                continue;
            }
            let used = needed.iter().filter(|it| it.table == table).map(|it| it.column);
            let matched = hits.iter().filter(|it| it.table == table).flat_map(|it| &it.columns);
            let wanted: Vec<usize> = used.chain(matched.copied()).collect();
            parts.push(narrowed(catalog, table, &wanted, style, budget / TABLE_SHARE));
            if parts.len() > 1 && tokens_in(&schema::describe(catalog, &parts, style)) > budget {
                parts.pop();
                break;
            }
        }
        Shown::Excerpt(parts, style)
    }
}

/// A wide table keeps its key, the wanted columns, its references, and then its first columns.
fn narrowed(catalog: &Catalog, table: usize, wanted: &[usize], style: Style, room: usize) -> Part {
    let fits = |part: &Part| tokens_in(&schema::create_table(catalog, part, style, None)) <= room;
    if fits(&Part::all(table)) {
        return Part::all(table);
    }
    let own = &catalog.tables[table];
    let references =
        catalog.columns_of(table).filter(|it| catalog.parents_of(*it).next().is_some());
    let ranked = (own.primary_key.iter().chain(wanted).copied())
        .chain(own.label_column())
        .chain(references.map(|it| it.column))
        .chain(0..own.columns.len());
    let mut columns: Vec<usize> = Vec::new();
    for column in ranked {
        if !columns.contains(&column) {
            columns.push(column);
            if columns.len() > 1 && !fits(&Part { table, columns: Some(columns.clone()) }) {
                columns.pop();
                break;
            }
        }
    }
    Part { table, columns: Some(columns) }
}

impl Shown {
    pub fn style(&self) -> Style {
        match self {
            Self::Whole(whole) => whole.style,
            Self::Excerpt(_, style) => *style,
        }
    }

    pub fn has(&self, table: usize) -> bool {
        match self {
            Self::Whole(_) => true,
            Self::Excerpt(parts, _) => parts.iter().any(|it| it.table == table),
        }
    }

    pub fn describe(&self, catalog: &Catalog) -> String {
        match self {
            Self::Whole(whole) => whole.text.clone(),
            Self::Excerpt(parts, style) => schema::describe(catalog, parts, *style),
        }
    }
}
