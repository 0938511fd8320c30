//! BM25 over documents that have a name and a body.

use std::collections::HashMap;

use super::terms::{self, Term};

const SATURATION: f32 = 1.2;
/// How far a long field is discounted, from 0 to 1.
const LENGTH_DISCOUNT: f32 = 0.5;
/// Of the name, against the body.
const NAME_WEIGHT: f32 = 2.0;
/// For `birth` in `birthdate`, or `dept` in `deptno`.
const PART_WEIGHT: f32 = 0.5;
const SHORTEST_PART: usize = 4;

#[derive(Default)]
pub(super) struct Document<'a> {
    pub name: Vec<&'a str>,
    pub body: Vec<&'a str>,
    /// Prose, kept apart so that a described table's names count no less than another's.
    pub remarks: Vec<&'a str>,
}

pub(super) struct Bm25 {
    documents: usize,
    places: HashMap<String, usize>,
    /// For each stem, the documents that have it, and how strongly, from 0 to 1.
    postings: Vec<Vec<(usize, f32)>>,
}

impl Bm25 {
    pub fn of(documents: &[Document<'_>]) -> Self {
        let mut places: HashMap<String, usize> = HashMap::new();
        // A large schema has the same few column names thousands of times.
        let mut known: HashMap<&str, Vec<usize>> = HashMap::new();
        let mut fields: Vec<[Vec<usize>; 3]> = Vec::with_capacity(documents.len());
        for document in documents {
            fields.push([&document.name, &document.body, &document.remarks].map(|texts| {
                let mut field = Vec::new();
                for text in texts {
                    let place_of = |stem: String| {
                        let next = places.len();
                        *places.entry(stem).or_insert(next)
                    };
                    let read = || terms::stems(text).into_iter().map(place_of).collect();
                    field.extend_from_slice(known.entry(text).or_insert_with(read));
                }
                field
            }));
        }

        let usual_lengths = [0, 1, 2].map(|field| {
            let lengths = || fields.iter().map(|it| it[field].len()).filter(|it| *it > 0);
            lengths().sum::<usize>() as f32 / lengths().count().max(1) as f32
        });
        let mut postings: Vec<Vec<(usize, f32)>> = vec![Vec::new(); places.len()];
        for (document, fields) in fields.iter().enumerate() {
            let weights = [NAME_WEIGHT, 1.0, 1.0];
            for ((field, usual), weight) in fields.iter().zip(usual_lengths).zip(weights) {
                let length = 1.0 - LENGTH_DISCOUNT + LENGTH_DISCOUNT * field.len() as f32 / usual;
                for &stem in field {
                    match postings[stem].last_mut().filter(|it| it.0 == document) {
                        Some((_, frequency)) => *frequency += weight / length,
                        None => postings[stem].push((document, weight / length)),
                    }
                }
            }
        }
        postings.iter_mut().flatten().for_each(|(_, it)| *it /= *it + SATURATION);
        Self { documents: documents.len(), places, postings }
    }

    /// The documents that have this very stem.
    pub fn having(&self, stem: &str) -> &[(usize, f32)] {
        self.places.get(stem).map_or(&[], |it| &self.postings[*it])
    }

    /// The stems that may stand for a term, each with the weight that it has for it.
    pub fn readings<'a>(&'a self, term: &'a Term) -> Vec<(&'a str, f32)> {
        let own = term.stem.as_str();
        let is_part = |other: &&String| {
            other.len() >= SHORTEST_PART
                && (other.starts_with(own) || other.ends_with(own) || own.starts_with(*other))
        };
        let mut readings = vec![(own, term.weight)];
        readings.extend(term.compounds.iter().map(|it| (it.as_str(), 1.0)));
        if own.len() >= SHORTEST_PART && !term.is_light() {
            readings
                .extend(self.places.keys().filter(is_part).map(|it| (it.as_str(), PART_WEIGHT)));
        }
        readings
    }

    /// Each document's score for the best of these readings.
    pub fn scores(&self, readings: &[(&str, f32)]) -> Vec<f32> {
        let mut scores = vec![0.0_f32; self.documents];
        for (stem, weight) in readings {
            let having = self.having(stem);
            let weight = weight * rarity(having.len(), self.documents);
            for &(document, strength) in having {
                scores[document] = scores[document].max(weight * strength);
            }
        }
        scores
    }
}

/// The inverse document frequency.
pub(super) fn rarity(having: usize, documents: usize) -> f32 {
    ((documents as f32 + 1.0) / (having as f32 + 0.5)).ln()
}
