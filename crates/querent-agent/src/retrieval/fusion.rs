//! Reciprocal rank fusion, which needs no common scale among the rankings that it joins.

/// The rank at which a place is worth half of the first. The usual 60 suits longer lists.
const HALVING_RANK: f32 = 11.0;
/// How far down each ranking of tables counts.
pub(super) const DEPTH: usize = 200;

/// The places of the highest scores above zero, best first.
pub(super) fn best(scores: &[f32], count: usize) -> Vec<usize> {
    let order = |a: &usize, b: &usize| scores[*b].total_cmp(&scores[*a]).then(a.cmp(b));
    let mut places: Vec<usize> = (0..scores.len()).filter(|it| scores[*it] > 0.0).collect();
    if places.len() > count {
        places.select_nth_unstable_by(count, order);
        places.truncate(count);
    }
    places.sort_unstable_by(order);
    places
}

/// Adds the first `depth` places of a ranking to `fused`. Equal scores share a rank.
pub(super) fn add(fused: &mut [f32], scores: &[f32], weight: f32, depth: usize) {
    let mut rank = 0;
    for equals in best(scores, depth).chunk_by(|a, b| scores[*a] == scores[*b]) {
        let share = weight * HALVING_RANK / (HALVING_RANK + rank as f32);
        equals.iter().for_each(|it| fused[*it] += share);
        rank += equals.len();
    }
}
