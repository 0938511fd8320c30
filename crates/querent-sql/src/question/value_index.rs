//! Tells which columns may hold a value, so that a large catalog need not be searched whole.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::mentions::{self, Mention};
use crate::catalog::{Catalog, ColumnId};
use crate::{synonyms, words};

/// A misspelt value is found if this many of its first characters are right,
const START: usize = 4;
/// and no more than this many columns have values that start so.
const MOST_ALIKE: usize = 200;
/// A value in more columns than this tells no table from another, and is slow to look up in each.
const MOST_HOLDERS: usize = 500;

pub struct ValueIndex {
    /// The hash of each folded value with its column, in order.
    whole: Vec<(u64, ColumnId)>,
    /// The same for their first characters.
    starts: Vec<(u64, ColumnId)>,
    schema_words: HashSet<String>,
}

impl ValueIndex {
    pub fn of(catalog: &Catalog) -> Self {
        let (mut whole, mut starts) = (Vec::new(), Vec::new());
        for (id, column) in mentions::columns_with_text(catalog) {
            whole.extend(column.values.iter().map(|it| (hash(&it.folded), id)));
            let alike = column.values.chunk_by(|a, b| start(&a.folded) == start(&b.folded));
            starts.extend(alike.map(|it| (hash(start(&it[0].folded)), id)));
        }
        whole.sort_unstable_by_key(|it| it.0);
        starts.sort_unstable_by_key(|it| it.0);
        Self { whole, starts, schema_words: mentions::schema_words(catalog) }
    }

    /// The stored values that a text names in some tables. `catalog` is the one that the index was made of.
    pub fn mentions(
        &self,
        text: &str,
        catalog: &Catalog,
        is_searched: impl Fn(usize) -> bool,
    ) -> Vec<Mention> {
        mentions::find_in(text, &super::split(text), catalog, &self.schema_words, |folded| {
            let inflections = [words::singular(folded), words::plural(folded)];
            let others = synonyms::of(folded).iter().copied();
            let spellings = others.chain(inflections.iter().map(String::as_str)).chain([folded]);
            let alike =
                Some(entries(&self.starts, start(folded))).filter(|it| it.len() <= MOST_ALIKE);
            let found = spellings.map(|it| entries(&self.whole, it)).chain(alike);
            let mut columns: Vec<ColumnId> =
                found.flatten().map(|it| it.1).filter(|it| is_searched(it.table)).collect();
            if columns.len() > MOST_HOLDERS {
                return Vec::new();
            }
            columns.sort_unstable();
            columns.dedup();
            columns.into_iter().filter_map(|id| Some((id, catalog.profile(id)?))).collect()
        })
    }
}

fn entries<'a>(sorted: &'a [(u64, ColumnId)], text: &str) -> &'a [(u64, ColumnId)] {
    let sought = hash(text);
    let from = &sorted[sorted.partition_point(|it| it.0 < sought)..];
    &from[..from.partition_point(|it| it.0 == sought)]
}

fn start(folded: &str) -> &str {
    folded.char_indices().nth(START).map_or(folded, |(end, _)| &folded[..end])
}

fn hash(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    hasher.finish()
}
