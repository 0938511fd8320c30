//! Finds the notes that bear on a question.
//!
//! Some note always ranks first, so each must also pass a bar of its own, in words or in meaning.

use super::bm25::{self, Bm25, Document};
use super::meaning::Meaning;
use super::terms::{self, Term};
use super::vector::{Key, Texts, Topic};
use super::{NoteHit, fusion};
use crate::{Note, NoteKind};

/// Among a few notes no word looks rare, so words are weighed as if there were this many more.
const UNSEEN_NOTES: usize = 20;
/// Some models find all texts rather alike. These show how alike a question is to anything at all.
const UNRELATED: [&str; 2] =
    ["A heron stood in the reeds at dawn.", "Fold the paper twice and unfold it gently."];

pub(super) struct NoteIndex {
    pub notes: Vec<Note>,
    pub texts: Texts,
    wordings: Vec<Wording>,
    words: Bm25,
    unrelated: [Key; 2],
}

/// What a note is found by. An example or a lesson has one for each of its questions.
struct Wording {
    note: usize,
    key: Key,
    /// The stems of a term's name, and of each synonym.
    names: Vec<Vec<String>>,
}

impl NoteIndex {
    pub fn of(notes: &[Note]) -> Self {
        let (mut texts, mut wordings, mut documents) = (Texts::default(), Vec::new(), Vec::new());
        for (place, note) in notes.iter().enumerate() {
            let all = [&note.name].into_iter().chain(&note.synonyms);
            let names: Vec<&str> = all.map(String::as_str).filter(|it| !it.is_empty()).collect();
            if matches!(note.kind, NoteKind::Example | NoteKind::Lesson) && !names.is_empty() {
                for question in names {
                    let key = texts.add(Topic::Note, question);
                    wordings.push(Wording { note: place, key, names: Vec::new() });
                    documents.push(Document { name: vec![question], ..Document::default() });
                }
                continue;
            }
            let key = match names.is_empty() {
                true => texts.add(Topic::Note, &note.text),
                false => texts.add(Topic::Note, &format!("{}: {}", names.join(", "), note.text)),
            };
            let own =
                names.iter().filter(|_| note.kind == NoteKind::Term).map(|it| terms::stems(it));
            wordings.push(Wording {
                note: place,
                key,
                names: own.filter(|it| !it.is_empty()).collect(),
            });
            documents.push(Document { name: names, body: vec![&note.text], ..Document::default() });
        }
        let unrelated = UNRELATED.map(|it| texts.add(Topic::Note, it));
        Self { notes: notes.to_vec(), texts, wordings, words: Bm25::of(&documents), unrelated }
    }

    /// Those of the notes' own texts.
    pub fn keys(&self) -> impl Iterator<Item = Key> {
        self.wordings.iter().map(|it| it.key)
    }

    pub fn find(&self, text: &str, terms: &[Term], meaning: Option<&Meaning>) -> Vec<NoteHit> {
        let (by_words, overlaps) = self.match_words(terms);
        let similarity = |key: &Key| meaning?.similarity(key);
        let similarities: Vec<_> = self.wordings.iter().map(|it| similarity(&it.key)).collect();
        let by_meaning: Vec<f32> = similarities.iter().map(|it| it.unwrap_or(0.0)).collect();
        let mut fused = vec![0.0; self.wordings.len()];
        for scores in [&by_words, &by_meaning] {
            fusion::add(&mut fused, scores, 0.5, scores.len());
        }
        let floor =
            self.unrelated.iter().filter_map(similarity).reduce(f32::min).map(|it| it.max(0.0));

        let asked = terms::stems(text);
        let mut hits = Vec::new();
        for (at, Wording { note, names, .. }) in self.wordings.iter().enumerate() {
            let (overlap, similarity) = (overlaps[at], similarities[at]);
            let is_named = names.iter().any(|it| is_phrase_of(it, &asked));
            let closeness = similarity.zip(floor).map(|(it, floor)| (it - floor) / (1.0 - floor));
            let (least_overlap, least_closeness) = bar(self.notes[*note].kind);
            if is_named
                || names.iter().any(|name| name.iter().all(|it| asked.contains(it)))
                || overlap >= least_overlap
                || closeness.is_some_and(|it| it >= least_closeness)
            {
                let score = fused[at] + f32::from(is_named);
                hits.push(NoteHit { note: *note, score, is_named, overlap, similarity });
            }
        }
        hits.sort_by(|a, b| a.note.cmp(&b.note).then(b.score.total_cmp(&a.score)));
        hits.dedup_by_key(|it| it.note);
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        hits
    }

    /// Each wording's BM25, and the share of the question that it has.
    fn match_words(&self, terms: &[Term]) -> (Vec<f32>, Vec<f32>) {
        let count = self.wordings.len();
        let (mut scores, mut overlaps, mut whole) = (vec![0.0; count], vec![0.0; count], 0.0);
        for term in terms {
            let having = self.words.having(&term.stem);
            let weight = term.weight * bm25::rarity(having.len().max(1), count + UNSEEN_NOTES);
            whole += weight;
            for &(wording, strength) in having {
                scores[wording] += weight * strength;
                overlaps[wording] += weight;
            }
        }
        overlaps.iter_mut().for_each(|it| *it /= f32::max(whole, f32::MIN_POSITIVE));
        (scores, overlaps)
    }
}

/// The least overlap in words, or else the least closeness in meaning.
fn bar(kind: NoteKind) -> (f32, f32) {
    match kind {
        // One sentence, which may bear on a single word of the question.
        NoteKind::Rule | NoteKind::Fact | NoteKind::Preference => (0.24, 0.4),
        NoteKind::Term | NoteKind::Passage | NoteKind::Description => (0.49, 0.45),
        // Any two questions are somewhat alike.
        NoteKind::Example | NoteKind::Lesson => (0.49, 0.6),
    }
}

fn is_phrase_of(name: &[String], asked: &[String]) -> bool {
    asked.windows(name.len()).any(|it| it == name)
}
