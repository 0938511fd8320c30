//! Which of a file's questions are asked.

use std::collections::{BTreeSet, HashMap};
use std::num::NonZeroUsize;

use crate::{Case, EvalError, Split};

/// A dialogue counts as one question, of its first turn's difficulty, and is never cut.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Empty for all.
    pub difficulties: Vec<String>,
    pub split: Option<Split>,
    /// Whether `every` and `limit` count within each split, so that neither is left empty.
    pub counts_each_split: bool,
    pub every: Option<NonZeroUsize>,
    pub limit: Option<NonZeroUsize>,
}

impl Selection {
    pub fn apply(&self, cases: Vec<Case>) -> Result<Vec<Case>, EvalError> {
        let known: BTreeSet<String> =
            cases.iter().filter_map(|it| Some(it.difficulty.as_ref()?.to_lowercase())).collect();
        let wanted = Vec::from_iter(self.difficulties.iter().map(|it| it.trim().to_lowercase()));
        if let Some(name) = wanted.iter().find(|it| !known.contains(*it)) {
            let known = Vec::from_iter(known);
            return Err(EvalError::UnknownDifficulty { name: name.clone(), known });
        }
        let (every, limit) =
            (self.every.map_or(1, usize::from), self.limit.map_or(usize::MAX, usize::from));
        let mut seen = [0; 2];
        let mut is_next_kept = |case: &Case| {
            let difficulty = case.difficulty.as_deref().unwrap_or_default().to_lowercase();
            let is_wanted = wanted.is_empty() || wanted.contains(&difficulty);
            if !is_wanted || self.split.is_some_and(|it| !case.is_in(it)) {
                return false;
            }
            let seen: &mut usize =
                &mut seen[usize::from(self.counts_each_split && case.is_in(Split::Learn))];
            let place = std::mem::replace(seen, *seen + 1);
            place.is_multiple_of(every) && place / every < limit
        };
        let mut dialogues = HashMap::new();
        let is_kept = |case: &Case| match &case.dialogue {
            Some(dialogue) => *dialogues
                .entry((case.db_id.clone(), dialogue.to_string()))
                .or_insert_with(|| is_next_kept(case)),
            None => is_next_kept(case),
        };
        let kept = Vec::from_iter(cases.into_iter().filter(is_kept));
        match self.split {
            Some(split) if kept.is_empty() => Err(EvalError::EmptySplit(split)),
            _ => Ok(kept),
        }
    }
}
