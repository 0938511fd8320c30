//! Turns one reading of a question into a plan, by rules that each rewrite a few neighbouring parts.

mod aggregates;
mod comparisons;
mod cursor;
mod groups;
mod logic;
mod outputs;
mod ranking;
mod ratios;
mod values;

use super::Part;
use super::english::Cue;
use super::lattice::UNREAD;
use crate::catalog::Catalog;
use crate::plan::{Joiner, Plan};

/// Words that only hold a sentence together.
const GLUE: &[Cue] = &[Cue::Of, Cue::With, Cue::Is, Cue::Verb];
const LISTING: &[Cue] = &[Cue::And, Cue::Comma];
const UPWARD: &[Cue] = &[Cue::Most, Cue::Highest, Cue::Top, Cue::Max];
const DOWNWARD: &[Cue] = &[Cue::Least, Cue::Lowest, Cue::Bottom, Cue::Min];

pub(super) struct Parsed {
    pub plan: Plan,
    /// For what it had to guess or leave out.
    pub strain: f32,
    /// For what is well-formed, but less likely than another reading would be.
    pub awkwardness: f32,
}

struct Parser<'a> {
    joiner: &'a Joiner<'a>,
    catalog: &'a Catalog,
    parts: Vec<Part>,
    plan: Plan,
    /// The table or the term whose rows or values are ranked.
    ranked: Option<Part>,
    strain: f32,
    awkwardness: f32,
}

/// It changes nothing unless it applies at that place.
type Rule<'a> = fn(&mut Parser<'a>, usize) -> Option<()>;

pub(super) fn parse<'a>(parts: Vec<Part>, joiner: &'a Joiner<'a>) -> Option<Parsed> {
    let (catalog, plan) = (joiner.catalog, Plan::default());
    let mut parser =
        Parser { joiner, catalog, parts, plan, ranked: None, strain: 0.0, awkwardness: 0.0 };
    let rules: [Rule<'a>; 19] = [
        Parser::decimals,
        Parser::text,
        Parser::named_value,
        Parser::ownership,
        Parser::count,
        Parser::function,
        Parser::bound,
        Parser::comparison,
        Parser::bounded_term,
        Parser::null,
        Parser::growth,
        Parser::alternatives,
        Parser::role,
        Parser::negation,
        Parser::conflict,
        Parser::share,
        Parser::running_total,
        Parser::ordering,
        Parser::ranking,
    ];
    for rule in rules {
        let mut at = 0;
        while at < parser.parts.len() {
            rule(&mut parser, at);
            at += 1;
        }
    }
    parser.finish()?;
    parser.strain += parser.parts.iter().map(cost_of_leaving).sum::<f32>();
    Some(Parsed { plan: parser.plan, strain: parser.strain, awkwardness: parser.awkwardness })
}

fn cost_of_leaving(part: &Part) -> f32 {
    match part {
        Part::Table(_) | Part::Term(_) | Part::Shown(_) | Part::Filter(_) => 0.0,
        Part::Cue(cue) if GLUE.contains(cue) || LISTING.contains(cue) => 0.0,
        Part::Cue(Cue::Ask | Cue::Who | Cue::Stop | Cue::But | Cue::Distinct | Cue::Details) => 0.0,
        Part::Cue(Cue::By | Cue::Each | Cue::Any) => 0.1,
        Part::Implied(_) => 1.0,
        Part::Cue(Cue::Sum | Cue::Percent) => 0.5,
        _ => UNREAD + 0.2,
    }
}
