//! The relationships as a graph, and the tables that a join passes through.

use std::collections::{HashMap, HashSet};

use querent_sql::catalog::Catalog;

/// The search for a path ends once it has seen so many tables.
const MOST_SEEN: usize = 2000;

pub(super) struct Joins {
    neighbours: Vec<Vec<usize>>,
}

impl Joins {
    pub fn of(catalog: &Catalog) -> Self {
        let mut neighbours = vec![Vec::new(); catalog.tables.len()];
        for it in catalog.relationships.iter().filter(|it| it.child != it.parent) {
            neighbours[it.child].push(it.parent);
            neighbours[it.parent].push(it.child);
        }
        Self { neighbours }
    }

    /// For each table, the highest score among those that it joins.
    pub fn best_nearby(&self, scores: &[f32]) -> Vec<f32> {
        let mut nearby = vec![0.0_f32; scores.len()];
        for (table, score) in scores.iter().enumerate().filter(|it| *it.1 > 0.0) {
            self.neighbours[table].iter().for_each(|it| nearby[*it] = nearby[*it].max(*score));
        }
        nearby
    }

    /// The tables between `chosen` and `table`, in that order: the fewest, and of those the best.
    /// Absent if it takes more than `most`.
    pub fn between(
        &self,
        chosen: &HashSet<usize>,
        table: usize,
        most: usize,
        scores: &[f32],
    ) -> Option<Vec<usize>> {
        let touches = |it: usize| self.neighbours[it].iter().any(|other| chosen.contains(other));
        if chosen.is_empty() || touches(table) {
            return Some(Vec::new());
        }
        let mut came_from = HashMap::from([(table, table)]);
        let mut frontier = vec![(table, 0.0_f32)];
        for _ in 0..most {
            let mut further = Vec::new();
            for (from, worth) in frontier {
                for &next in &self.neighbours[from] {
                    if came_from.len() < MOST_SEEN && !came_from.contains_key(&next) {
                        came_from.insert(next, from);
                        further.push((next, worth + scores[next]));
                    }
                }
            }
            further.sort_by(|a, b| b.1.total_cmp(&a.1));
            if let Some(&(end, _)) = further.iter().find(|it| touches(it.0)) {
                let path = std::iter::successors(Some(end), |it| came_from.get(it).copied());
                return Some(path.take_while(|it| *it != table).collect());
            }
            frontier = further;
        }
        None
    }
}
