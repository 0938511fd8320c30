//! Whether the data cannot answer a question.
//!
//! Each word is looked for in the database by its spelling, and failing that by its meaning. One
//! that is not found may still be slang, so it counts only if the question is more like the schema
//! without it. A wrong refusal costs far more than a missed one, so a word that could be a value
//! counts for nothing: "customers in Narnia" has an answer, which is none.

use std::ops::Range;

use querent_models::{Embedder, TextKind};
use querent_sql::catalog::{Catalog, ColumnId};
use querent_sql::question::Question;
use querent_sql::vocabulary::{self, Class};
use querent_sql::words;
use tokio_util::sync::CancellationToken;

use super::lexicon::Lexicon;
use super::terms::{self, Term};
use crate::Error;

/// The model on which the likenesses below were measured. Another's would mean something else.
const MEASURED_MODEL: &str = "all-minilm-l6-v2";
/// A word at least this like one of the schema's is another way to say it.
const SYNONYM: f32 = 0.6;
/// How like some column a question must be, with one, two, and three or more unknown words.
const ON_TOPIC: [f32; 3] = [0.15, 0.3, 0.4];
/// A phrase is foreign to the data if the question gains this much likeness by dropping it.
const FOREIGN_PULL: f32 = 0.03;
/// Each costs one embedding of the question.
const MOST_PHRASES: usize = 3;
/// A larger schema has a word like any other, and is slow to embed.
const MOST_COLUMNS: usize = 1000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unanswerable {
    /// The question's own words that nothing in the data stands for. Empty when the whole question
    /// is off topic.
    pub missing: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Standing {
    /// The database or the context has it.
    Grounded,
    /// It says nothing either way.
    Neutral,
    Unknown,
}

/// Without all-MiniLM-L6-v2, or in another language than English, only an invented identifier is
/// declined. So it is where the schema's names are not English.
pub async fn unanswerable(
    question: &Question,
    catalog: &Catalog,
    context: &[&str],
    embedder: Option<&dyn Embedder>,
    cancel: &CancellationToken,
) -> Result<Option<Unanswerable>, Error> {
    if catalog.all_columns().count() > MOST_COLUMNS {
        return Ok(None);
    }
    let terms = terms::read(&question.text);
    let lexicon = Lexicon::of(catalog, context);
    let is_english = terms::is_english(question, &terms, &|it| lexicon.has(&it.lower));
    let missing = invented_names(question, &terms, &lexicon, is_english);
    if !missing.is_empty() {
        return Ok(Some(Unanswerable { missing }));
    }
    let is_measured = |it: &&dyn Embedder| it.identity().to_lowercase().contains(MEASURED_MODEL);
    let Some(embedder) =
        embedder.filter(|it| is_measured(it) && is_english && lexicon.is_legible())
    else {
        return Ok(None);
    };

    let mut standings: Vec<Standing> =
        (0..terms.len()).map(|at| by_spelling(question, &terms, at, &lexicon)).collect();
    by_meaning(&terms, &mut standings, &lexicon, embedder, cancel).await?;
    let count = |standing| standings.iter().filter(|it| **it == standing).count();
    let (grounded, unknown) = (count(Standing::Grounded), count(Standing::Unknown));
    let off_topic = Some(Unanswerable { missing: Vec::new() });
    if asks_for_judgement(&terms, &lexicon)
        || (asks_for_prose(question) && unknown >= grounded.max(1))
    {
        return Ok(off_topic);
    }
    // In a question that names nothing, the unknown word is likely to be its name for a table.
    let phrases = if grounded > 0 { wanted_phrases(&terms, &standings, &lexicon) } else { vec![] };
    if phrases.is_empty() && unknown <= grounded {
        return Ok(None);
    }

    let text = &question.text;
    let without = phrases.iter().map(|it| format!("{}{}", &text[..it.start], &text[it.end..]));
    let texts: Vec<String> = std::iter::once(text.clone()).chain(without).collect();
    let likenesses = likenesses_to_columns(&texts, catalog, embedder, cancel).await?;
    let Some((&whole, shortened)) = likenesses.split_first() else { return Ok(None) };
    // In a follow-up, one word may be all that is new.
    let is_mostly_unknown = unknown > grounded && (unknown > 1 || context.is_empty());
    if is_mostly_unknown && whole < ON_TOPIC[unknown.min(ON_TOPIC.len()) - 1] {
        return Ok(off_topic);
    }
    let mut missing: Vec<String> = Vec::new();
    for (phrase, likeness) in phrases.into_iter().zip(shortened) {
        let phrase = text[phrase].to_owned();
        // Slang is seldom more than one word.
        let least = if phrase.contains(' ') { 0.0 } else { FOREIGN_PULL };
        if likeness - whole > least && !missing.contains(&phrase) {
            missing.push(phrase);
        }
    }
    Ok((!missing.is_empty()).then_some(Unanswerable { missing }))
}

/// Names written as identifiers, with a word in them that the database has nowhere.
fn invented_names(
    question: &Question,
    terms: &[Term],
    lexicon: &Lexicon,
    is_english: bool,
) -> Vec<String> {
    // After any other word it may be a value, or a name for a column of the result.
    const BEFORE_A_NAME: &str = "the their its a an each per by of and average avg total highest \
        lowest maximum minimum earliest latest most whose column table show list";
    let is_absent = |word: &String| vocabulary::class_of(word).is_none() && !lexicon.has(word);
    let is_invented = |at: &usize| {
        let term = &terms[*at];
        let is_marked = question.text[..term.start].ends_with('`');
        let is_placed = *at > 0 && terms[at - 1].is_in(BEFORE_A_NAME);
        term.is_identifier
            && if is_english { is_placed } else { is_marked }
            && !question.mentions.iter().any(|it| it.words.contains(term.written))
            && words::split(term.written).iter().any(|it| it.len() > 2 && is_absent(it))
    };
    (0..terms.len()).filter(is_invented).map(|at| terms[at].written.to_owned()).collect()
}

fn by_spelling(question: &Question, terms: &[Term], at: usize, lexicon: &Lexicon) -> Standing {
    let term = &terms[at];
    let is_among =
        |text: &str| text.split(|c: char| !c.is_alphanumeric()).any(|it| it == term.written);
    let mention = question.mentions.iter().find(|it| is_among(&it.words));
    let runs = (2..=4).flat_map(|length| {
        let starts = at.saturating_sub(length - 1)..=at;
        starts.filter_map(move |start| terms.get(start..start + length))
    });
    let is_in_a_name = |run: &[Term]| {
        lexicon.has_together(&run.iter().map(|it| it.lower.as_str()).collect::<Vec<_>>())
    };
    if term.class == Some(Class::Grammar) || term.lower.len() < 3 {
        Standing::Neutral
    } else if term.class.is_some() {
        if lexicon.names_rows(&term.lower) { Standing::Grounded } else { Standing::Neutral }
    } else if mention.is_some_and(|it| it.certain) || lexicon.has(&term.lower) {
        Standing::Grounded
    } else if term.is_literal
        || mention.is_some()
        || question.periods.iter().any(|it| is_among(&it.words))
        || vocabulary::is_mistyped(&term.lower)
        || lexicon.has_kind(&term.lower)
    {
        Standing::Neutral
    } else if { runs }.any(is_in_a_name) {
        Standing::Grounded
    } else {
        Standing::Unknown
    }
}

/// Grounds the unknown words that mean what a word of the schema means.
async fn by_meaning(
    terms: &[Term<'_>],
    standings: &mut [Standing],
    lexicon: &Lexicon<'_>,
    embedder: &dyn Embedder,
    cancel: &CancellationToken,
) -> Result<(), Error> {
    let unknown: Vec<usize> =
        (0..terms.len()).filter(|at| standings[*at] == Standing::Unknown).collect();
    if unknown.is_empty() {
        return Ok(());
    }
    let asked: Vec<String> = unknown.iter().map(|at| words::singular(&terms[*at].lower)).collect();
    let known: Vec<String> = lexicon.names.iter().cloned().collect();
    let asked = embedder.embed(&asked, TextKind::Query, cancel).await?;
    let known = embedder.embed(&known, TextKind::Document, cancel).await?;
    for (at, vector) in unknown.into_iter().zip(&asked) {
        if nearest(vector, &known) >= SYNONYM {
            standings[at] = Standing::Grounded;
        }
    }
    Ok(())
}

/// Where the text has runs of unknown words that stand for something that the data should hold.
fn wanted_phrases(terms: &[Term], standings: &[Standing], lexicon: &Lexicon) -> Vec<Range<usize>> {
    let places: Vec<usize> = (0..terms.len()).collect();
    let is_unknown = |at: &usize| standings[*at] == Standing::Unknown;
    let names_rows = |it: &Term| lexicon.names_rows(&it.lower);
    let runs = places.chunk_by(|a, b| {
        let next = &terms[*b];
        is_unknown(a) && (is_unknown(b) || next.is_measure()) && !next.follows_punctuation
    });
    runs.filter(|run| is_unknown(&run[0]))
        .map(|run| run[0]..run[0] + run.len())
        .filter(|run| terms::is_wanted(terms, run.clone(), &names_rows))
        .map(|run| terms[run.start].start..terms[run.end - 1].end())
        .take(MOST_PHRASES)
        .collect()
}

/// How like each text is to the column that it is most like.
async fn likenesses_to_columns(
    texts: &[String],
    catalog: &Catalog,
    embedder: &dyn Embedder,
    cancel: &CancellationToken,
) -> Result<Vec<f32>, Error> {
    let said = |id: ColumnId| {
        words::spoken(&format!("{} {}", catalog.tables[id.table].name, catalog.column(id).name))
    };
    let columns: Vec<String> = catalog.all_columns().map(said).collect();
    let columns = embedder.embed(&columns, TextKind::Document, cancel).await?;
    let asked = embedder.embed(texts, TextKind::Query, cancel).await?;
    Ok(asked.iter().map(|it| nearest(it, &columns)).collect())
}

fn nearest(vector: &[f32], others: &[Vec<f32>]) -> f32 {
    let likeness = |other: &Vec<f32>| vector.iter().zip(other).map(|(a, b)| a * b).sum();
    others.iter().map(likeness).fold(0.0, f32::max)
}

/// "Should we…?" and "Why…?", unless the data keeps reasons.
fn asks_for_judgement(terms: &[Term], lexicon: &Lexicon) -> bool {
    let has_reasons = || ["reason", "cause", "explanation"].iter().any(|it| lexicon.has(it));
    terms.first().is_some_and(|it| it.is_in("should") || (it.is_in("why") && !has_reasons()))
}

/// These lead to advice, causes and opinions, but people also use them to ask for rows.
fn asks_for_prose(question: &Question) -> bool {
    question.says(&[
        "how can", "how could", "how should", "how do i", "how do you", "how does one", "how to",
        "should i", "should we", "why", "explain", "recommend", "suggest", "advice", "advise",
        "do you think", "your opinion", "best way", "what if", "what would", "what causes",
        "what caused",
    ])
}
