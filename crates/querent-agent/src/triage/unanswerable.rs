//! Whether the data cannot answer a question.
//!
//! Each word is looked for in the database by its spelling, and failing that by its meaning. A
//! wrong refusal costs far more than a missed one, so a word that could be a value counts for
//! nothing: "customers in Narnia" has an answer, which is none.

use querent_models::{Embedder, TextKind};
use querent_sql::catalog::Catalog;
use querent_sql::question::Question;
use querent_sql::words;
use tokio_util::sync::CancellationToken;

use super::lexicon::Lexicon;
use super::terms::{self, Term};
use super::vocabulary::{self, Class};
use crate::Error;

/// The model on which the likenesses below were measured. Another's would mean something else.
const MEASURED_MODEL: &str = "all-minilm-l6-v2";
/// A word at least this like one of the schema's is another way to say it.
const SYNONYM: f32 = 0.6;
/// A word less like every one of the schema's is foreign to the data.
const RELATED: f32 = 0.48;
/// A question less like every table is about something else.
const ON_TOPIC: f32 = 0.25;
/// With more words than this, a schema has one like any other, and is slow to embed.
const MAX_SCHEMA_WORDS: usize = 1500;
const MAX_TABLES: usize = 200;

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
    /// It is not spelled like anything there.
    Unknown,
    /// Nor does it mean anything there.
    Foreign,
}

pub async fn unanswerable(
    question: &Question,
    catalog: &Catalog,
    context: &[&str],
    embedder: Option<&dyn Embedder>,
    cancel: &CancellationToken,
) -> Result<Option<Unanswerable>, Error> {
    let terms = terms::read(&question.text);
    let lexicon = Lexicon::of(catalog, context);
    let is_english = terms::is_english(question, &terms);
    let missing = invented_names(question, &terms, &lexicon, is_english);
    if !missing.is_empty() {
        return Ok(Some(Unanswerable { missing }));
    }
    let is_readable = is_english
        && lexicon.is_legible()
        && lexicon.names.len() <= MAX_SCHEMA_WORDS
        && catalog.tables.len() <= MAX_TABLES;
    let is_measured = |it: &&dyn Embedder| it.identity().to_lowercase().contains(MEASURED_MODEL);
    let Some(embedder) = embedder.filter(is_measured).filter(|_| is_readable) else {
        return Ok(None);
    };

    let mut standings: Vec<Standing> =
        (0..terms.len()).map(|at| by_spelling(question, &terms, at, &lexicon)).collect();
    if !standings.contains(&Standing::Unknown) {
        return Ok(None);
    }
    by_meaning(&terms, &mut standings, &lexicon, embedder, cancel).await?;
    let topic = likeness_to_tables(question, catalog, embedder, cancel).await?;

    let count = |standing| standings.iter().filter(|it| **it == standing).count();
    let (grounded, foreign) = (count(Standing::Grounded), count(Standing::Foreign));
    if (topic < ON_TOPIC && foreign > grounded) || (asks_for_prose(question) && foreign > 0) {
        return Ok(Some(Unanswerable { missing: Vec::new() }));
    }
    let names_rows = |it: &Term| lexicon.names_rows(&it.lower);
    let missing: Vec<String> = (0..terms.len())
        .filter(|at| standings[*at] == Standing::Foreign)
        .filter(|at| terms::is_demanded(&terms, *at, &names_rows))
        .map(|at| terms[at].written.to_owned())
        .collect();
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

/// Settles the unknown words that are near to a word of the schema, or far from all of them.
async fn by_meaning(
    terms: &[Term<'_>],
    standings: &mut [Standing],
    lexicon: &Lexicon<'_>,
    embedder: &dyn Embedder,
    cancel: &CancellationToken,
) -> Result<(), Error> {
    let unknown: Vec<usize> =
        (0..terms.len()).filter(|at| standings[*at] == Standing::Unknown).collect();
    let asked: Vec<String> = unknown.iter().map(|at| words::singular(&terms[*at].lower)).collect();
    let known: Vec<String> = lexicon.names.iter().cloned().collect();
    let asked = embedder.embed(&asked, TextKind::Document, cancel).await?;
    let known = embedder.embed(&known, TextKind::Document, cancel).await?;
    for (at, vector) in unknown.into_iter().zip(&asked) {
        standings[at] = match nearest(vector, &known) {
            SYNONYM.. => Standing::Grounded,
            RELATED.. => Standing::Unknown,
            _ => Standing::Foreign,
        };
    }
    Ok(())
}

async fn likeness_to_tables(
    question: &Question,
    catalog: &Catalog,
    embedder: &dyn Embedder,
    cancel: &CancellationToken,
) -> Result<f32, Error> {
    let outlines = catalog.tables.iter().map(|table| {
        let columns: Vec<String> = table.columns.iter().map(|it| words::spoken(&it.name)).collect();
        format!("{}: {}", words::spoken(&table.name), columns.join(", "))
    });
    let tables = embedder.embed(&outlines.collect::<Vec<_>>(), TextKind::Document, cancel).await?;
    let asked =
        embedder.embed(std::slice::from_ref(&question.text), TextKind::Query, cancel).await?;
    Ok(asked.first().map_or(1.0, |it| nearest(it, &tables)))
}

fn nearest(vector: &[f32], others: &[Vec<f32>]) -> f32 {
    let likeness = |other: &Vec<f32>| vector.iter().zip(other).map(|(a, b)| a * b).sum();
    others.iter().map(likeness).fold(0.0, f32::max)
}

/// Advice, causes, opinions and instructions, which no rows give.
fn asks_for_prose(question: &Question) -> bool {
    question.says(&[
        "how can", "how could", "how should", "how do i", "how do you", "how does one", "how to",
        "should i", "should we", "why", "explain", "recommend", "suggest", "advice", "advise",
        "do you think", "your opinion", "best way", "what if", "what would", "what causes",
        "what caused", "pros and cons",
    ])
}
