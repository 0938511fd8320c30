//! Foresees the embedded model's next words, from queries like the one that it will write.

use std::collections::BTreeSet;

use querent_models::Guesser;
use querent_sql::catalog::Catalog;

/// On a processor, a guess pays only if most of it is right, and after a shorter match most is not.
const LEAST_MATCH: usize = 24;
const GUESSED_CHARACTERS: usize = 48;

pub struct Guesses {
    queries: Vec<String>,
    names: BTreeSet<String>,
}

impl Guesses {
    /// The likeliest query first.
    pub fn new(catalog: &Catalog, queries: &[String]) -> Self {
        let columns = catalog.tables.iter().flat_map(|it| &it.columns).map(|it| &it.name);
        let names = catalog.tables.iter().map(|it| &it.name).chain(columns);
        let queries = queries.iter().map(|it| format!("{};", it.trim_end_matches(';')));
        Self { queries: queries.collect(), names: names.cloned().collect() }
    }

    /// What follows the longest stretch of any query that the reply ends with.
    fn by_queries(&self, reply: &str) -> Option<&str> {
        let ends =
            self.queries.iter().flat_map(|query| query.char_indices().map(move |it| (query, it.0)));
        let matches = ends.map(|(query, end)| {
            let pairs = query[..end].bytes().rev().zip(reply.bytes().rev());
            (pairs.take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count(), &query[end..])
        });
        let (length, rest) = matches.reduce(|best, it| if it.0 > best.0 { it } else { best })?;
        (length >= LEAST_MATCH).then(|| &rest[..rest.floor_char_boundary(GUESSED_CHARACTERS)])
    }

    /// The rest that all names share which start as the reply ends.
    fn by_names(&self, reply: &str) -> Option<&str> {
        let start = reply
            .rsplit(|it: char| !it.is_alphanumeric() && it != '_')
            .next()
            .filter(|it| it.len() > 1)?;
        let rests = self.names.range(start.to_owned()..).map_while(|it| it.strip_prefix(start));
        let shared = rests.reduce(|a, b| {
            let length = a.bytes().zip(b.bytes()).take_while(|(x, y)| x == y).count();
            &a[..a.floor_char_boundary(length)]
        });
        shared.filter(|it| !it.is_empty())
    }
}

impl Guesser for Guesses {
    fn guess(&self, reply: &str) -> String {
        let (name, query) = (self.by_names(reply), self.by_queries(reply));
        let fitting = query.filter(|it| name.is_none_or(|name| it.starts_with(name)));
        fitting.or(name).unwrap_or_default().to_owned()
    }
}
