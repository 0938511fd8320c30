//! The names that policies keep from a caller, to find them in what people have written.

use std::collections::HashSet;

use super::rules::{Rules, Shown};
use crate::catalog::Catalog;

/// All names are in lower case.
#[derive(Debug, Default)]
pub struct Secrets {
    hidden: Names,
    /// Hidden, and named like something that is shown. Each counts only beside its qualifier.
    namesakes: Vec<(String, String)>,
    masked: Vec<(String, String)>,
    /// The tables of which some values are kept back.
    narrowed: Names,
}

#[derive(Debug, Default)]
struct Names {
    words: HashSet<String>,
    /// Those with a space or a sign in them.
    phrases: Vec<String>,
}

impl Secrets {
    pub(super) fn of(whole: &Catalog, rules: &[Rules<'_>]) -> Self {
        let tables = || whole.tables.iter().zip(rules);
        let (mut shown_tables, mut shown_columns) = (HashSet::new(), HashSet::new());
        for (table, rules) in tables().filter(|it| !it.1.is_hidden) {
            shown_tables.insert(table.name.to_lowercase());
            let columns = table.columns.iter().zip(&rules.columns).filter(|it| *it.1 != Shown::Not);
            shown_columns.extend(columns.map(|it| it.0.name.to_lowercase()));
        }
        let mut secrets = Self::default();
        for (table, rules) in tables() {
            let name = table.name.to_lowercase();
            if rules.is_hidden {
                let is_namesake = table.needs_schema && shown_tables.contains(&name);
                match table.schema.as_ref().filter(|_| is_namesake) {
                    Some(schema) => secrets.namesakes.push((schema.to_lowercase(), name)),
                    None => secrets.hidden.add(name),
                }
                continue;
            }
            for (column, shown) in table.columns.iter().zip(&rules.columns) {
                let column = column.name.to_lowercase();
                match shown {
                    Shown::Whole => {}
                    Shown::Masked(_) => secrets.masked.push((name.clone(), column)),
                    Shown::Not if shown_columns.contains(&column) => {
                        secrets.namesakes.push((name.clone(), column));
                    }
                    Shown::Not => secrets.hidden.add(column),
                }
            }
            let has_mask = rules.columns.iter().any(|it| matches!(it, Shown::Masked(_)));
            if has_mask || rules.hides_rows(table) {
                secrets.narrowed.add(name);
            }
        }
        secrets
    }

    /// Whether it names a hidden table or column.
    pub fn are_told_by(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        self.hidden.occur_in(&text) || has_pair(&text, &self.namesakes)
    }

    /// Whether it names a masked column and its table.
    pub fn names_a_mask(&self, text: &str) -> bool {
        has_pair(&text.to_lowercase(), &self.masked)
    }

    /// Whether it names a table with a row filter or a mask.
    pub fn names_a_narrowed_table(&self, text: &str) -> bool {
        self.narrowed.occur_in(&text.to_lowercase())
    }
}

impl Names {
    fn add(&mut self, name: String) {
        if name.contains(is_separator) {
            self.phrases.push(name);
        } else if !name.is_empty() {
            self.words.insert(name);
        }
    }

    fn occur_in(&self, text: &str) -> bool {
        text.split(is_separator).any(|it| self.words.contains(it))
            || self.phrases.iter().any(|it| text.contains(it))
    }
}

fn has_pair(text: &str, pairs: &[(String, String)]) -> bool {
    let has = |name: &str| match name.contains(is_separator) {
        true => text.contains(name),
        false => text.split(is_separator).any(|it| it == name),
    };
    pairs.iter().any(|(qualifier, name)| has(name) && has(qualifier))
}

fn is_separator(character: char) -> bool {
    !character.is_alphanumeric() && character != '_'
}
