//! Takes the best tables in an order in which each can be joined to those before, where it can.

use std::collections::HashSet;

use super::fusion;
use super::joins::Joins;

/// The most tables between the chosen and one that has a word which they lack. Others get one.
const MOST_BETWEEN: usize = 3;
/// A table stands for a word if it has this share of the best score for it,
const STRONG_SHARE: f32 = 0.8;
/// and the word is worth this share of the question's most telling one.
const TELLING_SHARE: f32 = 0.3;
const MOST_TRIED: usize = 8;

/// `matches` has every table's score for each word. The scores that come back never rise.
pub(super) fn choose(
    joins: &Joins,
    matches: &[Vec<f32>],
    scores: &[f32],
    required: &[usize],
    count: usize,
) -> Vec<(usize, f32)> {
    let ranked = fusion::best(scores, fusion::DEPTH.max(count));
    let bests: Vec<f32> = matches.iter().map(|it| it.iter().copied().fold(0.0, f32::max)).collect();
    let least_best = TELLING_SHARE * bests.iter().copied().fold(0.0, f32::max);

    let (mut order, mut chosen) = (Vec::new(), HashSet::new());
    let mut covered = vec![0.0_f32; matches.len()];
    while order.len() < count
        && let Some(&next) = ranked.iter().find(|it| !chosen.contains(*it))
    {
        let new_words = |table: usize| {
            let covered = &covered;
            (0..matches.len()).filter(move |it| matches[*it][table] > 2.0 * covered[*it])
        };
        let way_to = |table: usize| {
            let is_needed = required.contains(&table) || new_words(table).next().is_some();
            joins.between(&chosen, table, if is_needed { MOST_BETWEEN } else { 1 }, scores)
        };
        let stands_for_a_word = |table: &usize| {
            new_words(*table).any(|it| {
                bests[it] >= least_best && matches[it][*table] >= STRONG_SHARE * bests[it]
            })
        };
        // A much-joined table has many neighbours, which must not crowd out the rest of the question.
        let may_wait = !order.is_empty()
            && !required.contains(&next)
            && matches.iter().all(|word| word[next] == 0.0);
        let others = ranked.iter().copied().take_while(|_| may_wait).filter(stands_for_a_word);
        let other = others.take(MOST_TRIED).find_map(|it| Some((it, way_to(it)?)));
        let (table, mut way) = other.unwrap_or_else(|| (next, way_to(next).unwrap_or_default()));

        // The way to a table is of no use without it.
        if order.len() + way.len() >= count {
            way.clear();
        }
        for step in way.into_iter().chain([table]) {
            chosen.insert(step);
            covered.iter_mut().zip(matches).for_each(|(it, word)| *it = it.max(word[step]));
            order.push((step, scores[next]));
        }
    }
    order
}
