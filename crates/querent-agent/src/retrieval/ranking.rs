//! Ranks tables three ways, and fuses the rankings.
//!
//! A question is seldom about one table, so a table also gets credit for what its neighbours match.

use std::collections::{HashMap, HashSet};

use querent_sql::question::Mention;

use super::meaning::Meaning;
use super::tables::TableIndex;
use super::terms::{self, Term};
use super::{TableHit, ValueHit, bm25, fusion, selection};

/// Of a stored value that the question names, against a name at its strongest.
const VALUE_WEIGHT: f32 = 0.5;
/// What a word is worth to a table when only a neighbour has it.
const NEIGHBOUR_SHARE: f32 = 0.7;
/// Of the ranking by words, against each of the two by vectors.
const WORDS_WEIGHT: f32 = 1.5;
/// The share of its best neighbour's fused score that a table gains.
const SUPPORT: f32 = 0.25;
/// A column matches by its vector alone if it is this close to the table's best, and to the question.
const COLUMN_MARGIN: f32 = 0.03;
const COLUMN_SIMILARITY: f32 = 0.4;
const MOST_VALUES: usize = 40;

pub(super) struct Ranking<'a> {
    index: &'a TableIndex,
    meaning: Option<&'a Meaning>,
    mentions: Vec<Mention>,
    /// For each word and each stored value of the question, every table's score.
    matches: Vec<Vec<f32>>,
    /// The stems that the question's words may stand for.
    readings: HashMap<&'a str, f32>,
}

impl<'a> Ranking<'a> {
    pub fn new(
        index: &'a TableIndex,
        text: &str,
        terms: &'a [Term],
        meaning: Option<&'a Meaning>,
    ) -> Self {
        let (mut matches, mut readings) = (Vec::new(), HashMap::<&str, f32>::new());
        for term in terms {
            let own = index.words.readings(term);
            matches.push(index.words.scores(&own));
            for (stem, weight) in own {
                readings.entry(stem).and_modify(|it| *it = it.max(weight)).or_insert(weight);
            }
        }
        let (mentions, tables) =
            (index.values.mentions(text, &index.catalog, |_| true), &index.catalog.tables);
        for mention in &mentions {
            let holders: HashSet<usize> = mention.places.iter().map(|it| it.0.table).collect();
            let score = VALUE_WEIGHT * bm25::rarity(holders.len(), tables.len());
            let mut scores = vec![0.0; tables.len()];
            holders.into_iter().for_each(|it| scores[it] = score);
            matches.push(scores);
        }
        Self { index, meaning, mentions, matches, readings }
    }

    /// Those in `required` come first. Each table follows those that join it to the ones before.
    pub fn tables(&self, required: &[usize], count: usize) -> Vec<TableHit> {
        let mut scores = self.fused(fusion::DEPTH.max(count));
        let highest = scores.iter().fold(f32::MIN_POSITIVE, |highest, it| highest.max(*it));
        scores.iter_mut().for_each(|it| *it /= highest);
        required.iter().for_each(|it| scores[*it] += 2.0);

        let chosen = selection::choose(&self.index.joins, &self.matches, &scores, required, count);
        let hit = |(table, score)| TableHit { table, score, columns: self.columns(table) };
        chosen.into_iter().map(hit).collect()
    }

    /// The stored values that the question names in these tables.
    pub fn values(&self, text: &str, tables: &[TableHit]) -> Vec<ValueHit> {
        let ranks: HashMap<usize, usize> = tables.iter().map(|it| it.table).zip(0..).collect();
        let mut values = Vec::new();
        // Asked again, since a value that very many tables hold was left out of the ranking.
        let mentions =
            self.index.values.mentions(text, &self.index.catalog, |it| ranks.contains_key(&it));
        for Mention { words, places, .. } in mentions {
            values.extend(places.into_iter().map(|(column, value)| ValueHit {
                column,
                value,
                words: words.clone(),
            }));
        }
        values.sort_by_key(|it| ranks[&it.column.table]);
        values.truncate(MOST_VALUES);
        values
    }

    fn fused(&self, depth: usize) -> Vec<f32> {
        let (joins, tables) = (&self.index.joins, self.index.catalog.tables.len());
        let mut by_words = vec![0.0; tables];
        for word in &self.matches {
            for ((sum, own), nearby) in by_words.iter_mut().zip(word).zip(joins.best_nearby(word)) {
                *sum += own.max(NEIGHBOUR_SHARE * nearby);
            }
        }
        let mut fused = vec![0.0; tables];
        fusion::add(&mut fused, &by_words, WORDS_WEIGHT, depth);
        if let Some(meaning) = self.meaning {
            let keys = self.index.texts();
            let by_table: Vec<f32> =
                keys.tables.iter().map(|it| meaning.similarity(it).unwrap_or(0.0)).collect();
            fusion::add(&mut fused, &by_table, 1.0, depth);
            // Columns far outnumber tables, so only those of the likely tables are compared.
            let mut by_column = vec![0.0; tables];
            for table in fusion::best(&fused, depth / 2) {
                let similarities = keys
                    .columns
                    .get(table)
                    .into_iter()
                    .flatten()
                    .filter_map(|it| meaning.similarity(it));
                by_column[table] = similarities.fold(0.0, f32::max);
            }
            fusion::add(&mut fused, &by_column, 1.0, depth);
        }
        let nearby = joins.best_nearby(&fused);
        fused.iter().zip(nearby).map(|(own, nearby)| own + SUPPORT * nearby).collect()
    }

    fn columns(&self, table: usize) -> Vec<usize> {
        let (tables, words) = (&self.index.catalog.tables, &self.index.words);
        let worth = |stem: &str| {
            let weight = self.readings.get(stem)?;
            Some(weight * bm25::rarity(words.having(stem).len(), tables.len()))
        };
        let by_words = tables[table].columns.iter().map(|column| {
            let texts = [&column.name].into_iter().chain(&column.synonyms).chain(&column.comment);
            let mut stems: Vec<String> = texts.flat_map(|it| terms::stems(it)).collect();
            stems.sort();
            stems.dedup();
            stems.iter().filter_map(|it| worth(it)).sum()
        });
        let mut scores: Vec<f32> = by_words.collect();
        let places = self.mentions.iter().flat_map(|it| &it.places);
        for (place, _) in places.filter(|it| it.0.table == table) {
            scores[place.column] += bm25::rarity(1, tables.len());
        }
        if let Some(meaning) = self.meaning {
            let keys = self.index.texts().columns.get(table).into_iter().flatten();
            let similarities: Vec<f32> =
                keys.map(|it| meaning.similarity(it).unwrap_or(0.0)).collect();
            let least = similarities
                .iter()
                .fold(COLUMN_SIMILARITY, |least, it| least.max(it - COLUMN_MARGIN));
            for (score, similarity) in scores.iter_mut().zip(similarities) {
                if *score > 0.0 || similarity >= least {
                    *score += similarity.max(0.0);
                }
            }
        }
        fusion::best(&scores, scores.len())
    }
}
