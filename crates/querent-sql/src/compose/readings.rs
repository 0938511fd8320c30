//! The cheapest ways through a lattice: those whose words are close to names, in tables that are
//! close to one another.

use super::lattice::{Lattice, Sense};
use super::{JOIN, Part};
use crate::plan::Joiner;

/// Readings that are kept at each word.
const WIDTH: usize = 400;
/// A reading this far behind the best does not catch up.
const HOPELESS_GAP: f32 = 4.0;
/// So that a name of two words beats two names of one.
const EACH_SENSE: f32 = 0.15;

#[derive(Clone, Default)]
pub(super) struct Reading {
    senses: Vec<usize>,
    tables: Vec<usize>,
    cost: f32,
    joins_cost: f32,
}

impl Reading {
    pub fn senses<'a>(&self, lattice: &'a Lattice<'_>) -> impl Iterator<Item = &'a Sense> {
        self.senses.iter().map(|it| &lattice.senses[*it])
    }

    pub fn parts(&self, lattice: &Lattice<'_>) -> Vec<Part> {
        self.senses(lattice).flat_map(|it| it.parts.iter().cloned()).collect()
    }

    pub fn strain(&self, lattice: &Lattice<'_>) -> f32 {
        self.senses(lattice).map(|it| it.cost).sum()
    }

    pub fn length_cost(&self) -> f32 {
        EACH_SENSE * self.senses.len() as f32
    }

    fn total(&self) -> f32 {
        self.cost + self.joins_cost
    }
}

pub(super) fn cheapest(lattice: &Lattice<'_>, joiner: &Joiner<'_>) -> Vec<Reading> {
    let mut reaching = vec![Vec::new(); lattice.tokens.len() + 1];
    reaching[0].push(Reading::default());
    for at in 0..lattice.tokens.len() {
        let readings = pruned(std::mem::take(&mut reaching[at]));
        for (place, sense) in lattice.senses.iter().enumerate().filter(|it| it.1.words.start == at)
        {
            let tables = Vec::from_iter(sense.parts.iter().flat_map(Part::tables));
            let longer = readings.iter().filter_map(|reading| {
                let mut next = reading.clone();
                next.senses.push(place);
                next.cost += sense.cost + EACH_SENSE;
                if tables.iter().any(|it| !next.tables.contains(it)) {
                    next.tables.extend(&tables);
                    next.tables.sort_unstable();
                    next.tables.dedup();
                    next.joins_cost = JOIN * joiner.tree(&next.tables, &[])?.steps.len() as f32;
                }
                Some(next)
            });
            reaching[sense.words.end].extend(longer);
        }
    }
    pruned(reaching.pop().unwrap_or_default())
}

fn pruned(mut readings: Vec<Reading>) -> Vec<Reading> {
    readings.sort_by(|a, b| a.total().total_cmp(&b.total()));
    readings.truncate(WIDTH);
    let best = readings.first().map_or(0.0, Reading::total);
    readings.retain(|it| it.total() < best + HOPELESS_GAP);
    readings
}
