//! Composes a query from a question by rule, as a second opinion beside a small model's.
//!
//! Each run of words may be taken in several ways, each at a cost. The cheapest readings of the
//! whole question go through a small grammar, and the cheapest plan wins. The rules are English.
//! A word that they pass over is reported, since the query may then answer another question.

mod account;
mod english;
mod grammar;
mod lattice;
mod names;
mod readings;
mod roles;
mod tokens;

pub use account::{Account, account};

use crate::catalog::{Catalog, ColumnId};
use crate::plan::{Filter, Joiner, Plan, Term, Test, Writer};
use crate::question::Question;
use english::Cue;
use lattice::Lattice;

const JOIN: f32 = 0.2;
const CHANCE_JOIN: f32 = 1.0;

/// What some words of a question stand for.
#[derive(Clone, Debug, PartialEq)]
enum Part {
    Cue(Cue),
    Table(usize),
    Term(Term),
    /// What an adjective measures, unless the question says what.
    Implied(Term),
    /// A reference that is named for the part that its parent plays, such as a manager.
    Role(ColumnId),
    Filter(Filter),
    Number(f64),
    Text(String),
    /// The grammar's own: a comparison that has yet to find its term.
    Bound(Test),
    /// The grammar's own: what a ranking goes by, where that is shown too.
    Shown(Term),
}

impl Part {
    fn tables(&self) -> Vec<usize> {
        match self {
            Self::Table(table) => vec![*table],
            Self::Term(term) | Self::Implied(term) | Self::Shown(term) => term.tables(),
            Self::Role(id) => vec![id.table],
            Self::Filter(filter) => filter.tables(),
            Self::Cue(_) | Self::Number(_) | Self::Text(_) | Self::Bound(_) => Vec::new(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Composed {
    pub sql: String,
    /// The same without names for its results, as a model would write it.
    pub plain_sql: String,
    /// The words that it passes over.
    pub unread: Vec<String>,
    /// How far it had to stretch the words and the grammar. 0 where each word is a name or a cue.
    pub strain: f32,
    /// How much more the next best query would have cost.
    pub lead: f32,
    /// What it takes a word such as "revenue" to add up, as `table.column` names.
    pub assumptions: Vec<String>,
}

struct Attempt<'a> {
    reading: &'a readings::Reading,
    plan: Plan,
    sql: String,
    strain: f32,
    cost: f32,
}

pub fn compose(question: &Question, catalog: &Catalog) -> Option<Composed> {
    let (lattice, joiner) = (Lattice::of(question, catalog)?, Joiner::new(catalog));
    let readings = readings::cheapest(&lattice, &joiner);
    let mut attempts = Vec::from_iter(readings.iter().filter_map(|reading| {
        let grammar::Parsed { plan, strain, awkwardness } =
            grammar::parse(reading.parts(&lattice), &joiner)?;
        let writer = Writer::new(&joiner, true);
        let sql = writer.select(&plan)?;
        let strain = strain + reading.strain(&lattice) + CHANCE_JOIN * writer.chances.get() as f32;
        let cost = strain + awkwardness + reading.length_cost() + JOIN * writer.joins.get() as f32;
        Some(Attempt { reading, plan, sql, strain, cost })
    }));
    attempts.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    let best = attempts.first()?;
    let rival = attempts.iter().find(|it| it.sql != best.sql);
    let unread = best.reading.senses(&lattice).filter(|it| it.is_unread());
    Some(Composed {
        sql: best.sql.clone(),
        plain_sql: best.plan.sql(catalog)?,
        unread: unread.map(|it| lattice.phrase(it.words.clone())).collect(),
        strain: best.strain,
        lead: rival.map_or(f32::INFINITY, |it| it.cost - best.cost),
        assumptions: assumptions(best, &lattice, catalog),
    })
}

fn assumptions(attempt: &Attempt<'_>, lattice: &Lattice<'_>, catalog: &Catalog) -> Vec<String> {
    let assumed = |sense: &lattice::Sense| {
        let ([Part::Term(Term::Aggregate(_, of))] | [_, Part::Implied(Term::Aggregate(_, of))]) =
            &sense.parts[..]
        else {
            return None;
        };
        let (factors, less) = match **of {
            Term::Amount { price, quantity, discount: Some(_) } => {
                (vec![price, quantity], ", less the discount")
            }
            _ => (of.columns(), ""),
        };
        let names = Vec::from_iter(factors.into_iter().map(|it| catalog.name_of(it)));
        let words = lattice.phrase(sense.words.clone());
        let is_used = attempt
            .plan
            .outputs
            .iter()
            .chain(attempt.plan.order.iter().map(|it| &it.term))
            .any(|it| it.columns() == of.columns());
        is_used.then(|| format!("\"{words}\" is taken to go by {}{less}.", names.join(" times ")))
    };
    attempt.reading.senses(lattice).find_map(assumed).into_iter().collect()
}
