//! Whether a query accounts for every part of its question, and does nothing else.
//!
//! This goes by which names, values and operations occur, not by how they are put together. So a
//! gap is a reason for doubt, and never a finding.

use super::Part;
use super::english::Cue;
use super::lattice::{Lattice, Sense};
use super::roles;
use crate::catalog::{Catalog, ColumnId};
use crate::guard::ReadOnlyQuery;
use crate::parts::{self, Parts};
use crate::plan::{Filter, Term, Test};
use crate::question::Question;
use crate::words;

/// Less than passing over a word, so that a word with a clear sense is reported as unmet.
const UNMET: f32 = 1.2;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Account {
    /// Words of the question that ask for something which the query lacks.
    pub unmet: Vec<String>,
    /// Columns and operations of the query that no word asks for.
    pub unasked: Vec<String>,
    /// Words that could not be tied to the catalog, and that the query does not quote.
    pub unread: Vec<String>,
}

impl Account {
    pub fn gaps(&self) -> usize {
        self.unmet.len() + self.unasked.len()
    }
}

/// There is none for a question that is too long to read by rule.
pub fn account(question: &Question, catalog: &Catalog, query: &ReadOnlyQuery) -> Option<Account> {
    Some(Accountant { catalog, lattice: Lattice::of(question, catalog)? }.account(query))
}

struct Accountant<'a> {
    catalog: &'a Catalog,
    lattice: Lattice<'a>,
}

impl Accountant<'_> {
    fn account(&self, query: &ReadOnlyQuery) -> Account {
        let facts = Facts::of(query, self.catalog);
        let is_met = |sense: &Sense| sense.parts.iter().all(|it| facts.meets(it));
        let mut account = Account { unasked: self.unasked(&facts), ..Account::default() };
        for sense in self.cheapest_path(|it| it.cost + if is_met(it) { 0.0 } else { UNMET }) {
            let phrase = self.lattice.phrase(sense.words.clone());
            if !is_met(sense) {
                account.unmet.push(phrase);
            } else if sense.is_unread() && !facts.quotes(&phrase) {
                account.unread.push(phrase);
            }
        }
        account
    }

    fn cheapest_path(&self, cost_of: impl Fn(&Sense) -> f32) -> Vec<&Sense> {
        let mut senses = Vec::from_iter(&self.lattice.senses);
        senses.sort_by_key(|it| it.words.start);
        let mut best = vec![(f32::INFINITY, None::<&Sense>); self.lattice.tokens.len() + 1];
        best[0].0 = 0.0;
        for sense in senses {
            let cost = best[sense.words.start].0 + cost_of(sense);
            if cost < best[sense.words.end].0 {
                best[sense.words.end] = (cost, Some(sense));
            }
        }
        let last = best.last().and_then(|it| it.1);
        let mut path = Vec::from_iter(std::iter::successors(last, |it| best[it.words.start].1));
        path.reverse();
        path
    }

    fn unasked(&self, facts: &Facts<'_>) -> Vec<String> {
        use Cue::*;
        let catalog = self.catalog;
        let parts = || self.lattice.senses.iter().flat_map(|it| &it.parts);
        let is_named = |id: &ColumnId| {
            parts().any(|part| match part {
                Part::Term(term) | Part::Implied(term) => term.columns().contains(id),
                Part::Filter(filter) => filter.terms().iter().any(|it| it.columns().contains(id)),
                _ => false,
            })
        };
        let needs_no_name = |id: &ColumnId| {
            catalog.is_identifier(*id) || roles::label(catalog, id.table).contains(id)
        };
        let columns = facts.parts.columns.iter().filter(|it| !needs_no_name(it) && !is_named(it));
        let mut unasked = Vec::from_iter(columns.map(|it| catalog.name_of(*it)));

        let says =
            |cues: &[Cue]| parts().any(|it| matches!(it, Part::Cue(cue) if cues.contains(cue)));
        let ranks = says(&[Most, Least, Highest, Lowest, Top, Bottom, Max, Min]);
        let has_number = parts().any(|it| matches!(it, Part::Number(_)));
        let shows = |call: &str| facts.shown.contains(call);
        let operations = [
            ("LIMIT", facts.has(&["limit", "fetch", "top"]), ranks || has_number),
            ("COUNT", shows("count("), says(&[Count, Share, Percent, Sum, Top, By, Each])),
            ("AVG", facts.has(&["avg"]), says(&[Average])),
            ("MAX or MIN", shows("max(") || shows("min("), ranks),
            ("NOT", facts.has(&["except"]) || facts.text.contains("not in"), says(&[Not, But])),
        ];
        unasked.extend(operations.iter().filter(|it| it.1 && !it.2).map(|it| it.0.to_owned()));
        unasked
    }
}

/// What occurs in a query.
struct Facts<'a> {
    catalog: &'a Catalog,
    parts: Parts,
    /// In lower case, as is `shown`: its outermost list of results.
    text: String,
    shown: String,
    words: Vec<String>,
}

impl<'a> Facts<'a> {
    fn of(query: &ReadOnlyQuery, catalog: &'a Catalog) -> Self {
        let text = query.tree().to_string().to_lowercase();
        let words = text.split(|it: char| !it.is_alphanumeric() && it != '_' && it != '.');
        Self {
            catalog,
            parts: parts::of(query, catalog),
            shown: text.split(" from ").next().unwrap_or_default().to_owned(),
            words: words.map(str::to_owned).collect(),
            text,
        }
    }

    fn has(&self, words: &[&str]) -> bool {
        self.words.iter().any(|it| words.contains(&it.as_str()))
    }

    fn spells(&self, signs: &[&str]) -> bool {
        signs.iter().any(|it| self.text.contains(it))
    }

    fn quotes(&self, text: &str) -> bool {
        let mut literals = self.parts.pieces.iter().flat_map(|it| &it.literals);
        literals.any(|it| words::fold(it).contains(&words::fold(text)))
    }

    /// A reference stands for its key, and a key for its references.
    fn reads(&self, id: ColumnId) -> bool {
        let refers = |from, to| self.catalog.parents_of(from).any(|it| it == to);
        self.parts.columns.iter().any(|it| *it == id || refers(*it, id) || refers(id, *it))
    }

    fn meets(&self, part: &Part) -> bool {
        match part {
            Part::Cue(cue) => self.does(*cue),
            Part::Table(table) => {
                let mut keys =
                    self.parts.columns.iter().flat_map(|it| self.catalog.parents_of(*it));
                self.parts.tables.contains(table) || keys.any(|it| it.table == *table)
            }
            Part::Term(Term::Period(id, _)) => self.reads(*id) && self.has(&["group", "partition"]),
            Part::Term(term) | Part::Implied(term) => {
                let shows_all =
                    self.shown.ends_with('*') && self.parts.tables.contains(&term.table());
                shows_all || term.columns().into_iter().all(|it| self.reads(it))
            }
            Part::Role(id) => self.parts.columns.contains(id),
            Part::Filter(Filter::Test(term, test)) => {
                let is_quoted = match test {
                    Test::Is(values) => {
                        values.iter().all(|it| self.quotes(it)) || self.has(&["true"])
                    }
                    _ => self.has(&["where", "case", "filter"]),
                };
                is_quoted && term.columns().into_iter().all(|it| self.reads(it))
            }
            Part::Number(number) => {
                *number == 1.0
                    || self
                        .words
                        .iter()
                        .any(|it| it.parse::<f64>().is_ok_and(|it| (it - number).abs() <= 1.0))
            }
            Part::Text(text) => self.quotes(text),
            Part::Filter(_) | Part::Bound(_) | Part::Shown(_) => true,
        }
    }

    fn does(&self, cue: Cue) -> bool {
        let aggregates = self.has(&["count", "sum", "avg", "min", "max"]);
        match cue {
            Cue::Count | Cue::Sum => self.has(&["count", "sum"]),
            Cue::Average => self.has(&["avg"]),
            Cue::Max | Cue::Most | Cue::Highest | Cue::Top => self.has(&["max", "desc"]),
            Cue::Min | Cue::Least | Cue::Lowest | Cue::Bottom => {
                self.has(&["min", "asc"]) || (self.has(&["order"]) && !self.has(&["desc"]))
            }
            Cue::More | Cue::AtLeast | Cue::OrMore => self.spells(&[" > ", " >= "]),
            Cue::Less | Cue::AtMost | Cue::OrLess => self.spells(&[" < ", " <= "]),
            Cue::Between => self.spells(&[" between ", " >"]),
            Cue::Not => {
                self.has(&["not", "except", "null", "false", "0"]) || self.spells(&["<>", "!="])
            }
            Cue::Null => self.has(&["null"]),
            Cue::Or => self.has(&["or", "in", "union"]),
            Cue::Both => {
                self.has(&["intersect", "having", "exists"]) || self.spells(&["in (select"])
            }
            Cue::Each => self.has(&["group", "partition"]) || !aggregates,
            Cue::Distinct => {
                self.has(&["distinct", "group", "union"]) || self.spells(&["count(*)"])
            }
            Cue::Sort => self.has(&["order"]),
            Cue::Ascending => self.has(&["order"]) && !self.has(&["desc"]),
            Cue::Descending => self.has(&["desc"]),
            Cue::Contains | Cue::Starts | Cue::Ends => {
                self.has(&["like", "ilike", "instr", "substr"])
            }
            Cue::Share | Cue::Percent => self.spells(&[" / "]),
            Cue::Growth => self.spells(&[" - "]),
            Cue::Running => self.has(&["over"]),
            Cue::Decimals => self.has(&["round"]),
            _ => true,
        }
    }
}
