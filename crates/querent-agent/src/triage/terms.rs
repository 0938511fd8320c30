//! A question's words, with what their spelling and their place say about each.

use std::ops::Range;

use querent_sql::question::Question;
use querent_sql::vocabulary::{self, Class};
use querent_sql::words;

/// A longer question is judged by its start.
const MOST_TERMS: usize = 120;

#[derive(Debug)]
pub(super) struct Term<'a> {
    /// As the question has it.
    pub written: &'a str,
    pub start: usize,
    /// In lower case, without an apostrophe or a possessive.
    pub lower: String,
    pub class: Option<Class>,
    /// It is quoted, capitalised or has a digit, so it may be a value that is simply not stored.
    pub is_literal: bool,
    /// It is written as the name of a table or a column would be.
    pub is_identifier: bool,
    pub follows_punctuation: bool,
}

impl Term<'_> {
    pub fn end(&self) -> usize {
        self.start + self.written.len()
    }

    /// Whether it is one of these words, which spaces separate.
    pub fn is_in(&self, list: &str) -> bool {
        super::spelling::is_in(list, &self.lower)
    }

    pub fn is_number(&self) -> bool {
        self.written.chars().all(char::is_numeric)
    }

    pub fn is_plural(&self) -> bool {
        words::singular(&self.lower) != self.lower
    }

    /// Whether it makes a measure of the word before it, as in "churn rate".
    pub fn is_measure(&self) -> bool {
        self.is_in("count rate rating score index level")
    }

    /// Whether it ends as a verb, an adverb or a superlative does.
    pub fn is_inflected(&self) -> bool {
        self.lower.len() > 4
            && !self.lower.ends_with("eed")
            && ["ed", "ing", "ly", "est"].iter().any(|it| self.lower.ends_with(it))
    }
}

pub(super) fn read(text: &str) -> Vec<Term<'_>> {
    let belongs = |c: char| c.is_alphanumeric() || matches!(c, '_' | '\'' | '’' | '@');
    let has_case = text.contains(char::is_lowercase);
    let mut terms: Vec<Term> = Vec::new();
    let (mut offset, mut quote) = (0, None);
    for piece in text.split_inclusive(|c| !belongs(c)) {
        let written = piece.trim_matches(|c: char| !c.is_alphanumeric());
        let start = offset + piece.find(written).unwrap_or(0);
        offset += piece.len();
        if written.is_empty() {
            continue;
        }
        let gap = &text[terms.last().map_or(0, Term::end)..start];
        quote = gap.chars().fold(quote, |open, mark| match (open, mark) {
            (None, '"' | '“' | '‘' | '`') => Some(mark),
            // After a word, it is the apostrophe of a plural.
            (None, '\'') if gap.ends_with(mark) => Some(mark),
            (Some(_), '"' | '”' | '’' | '`' | '\'') => None,
            _ => open,
        });
        let lower = written.to_lowercase().replace('’', "'");
        let lower = ["'s", "'re", "'ve", "'d", "'ll"]
            .iter()
            .find_map(|it| lower.strip_suffix(it))
            .unwrap_or(&lower)
            .replace('\'', "");
        let starts_sentence = terms.is_empty() || gap.contains(['.', '?', '!', '\n']);
        let capitals = written.chars().skip(usize::from(starts_sentence));
        let is_identifier = (quote == Some('`') || (quote.is_none() && lower.contains('_')))
            && !written.contains(|c: char| c.is_numeric() || c == '@');
        terms.push(Term {
            written,
            start,
            class: vocabulary::class_of(&lower),
            is_literal: quote.is_some()
                || (has_case && { capitals }.any(char::is_uppercase))
                || !lower.chars().all(|c| c.is_ascii_alphabetic()),
            is_identifier,
            follows_punctuation: gap.contains(|c: char| !matches!(c, ' ' | '-' | '\'' | '’' | '`')),
            lower,
        });
        if terms.len() == MOST_TERMS {
            break;
        }
    }
    terms
}

/// Stricter than `Question::is_english`, since every foreign word would count as a missing one.
pub(super) fn is_english(
    question: &Question,
    terms: &[Term],
    is_name: &dyn Fn(&Term) -> bool,
) -> bool {
    const ONLY_ENGLISH: &str = "the what whats which how who why when where and with are does did \
        our my you each there any from many should this that have";
    let plain = || terms.iter().filter(|it| !it.is_literal);
    let listed = plain().filter(|it| it.class.is_some()).count();
    let is_likely = || {
        plain().any(|it| it.is_in(ONLY_ENGLISH))
            || plain().filter(|it| it.class.is_some() || is_name(it)).count() * 2 > plain().count()
            || whatlang::detect_lang(&question.text) == Some(whatlang::Lang::Eng)
    };
    listed * 4 >= plain().count() && listed > 0 && is_likely()
}

/// Whether the question needs the data to have these words: they are counted, measured, grouped by
/// or asked for. Elsewhere a word may be a verb, or a value that no row happens to hold.
pub(super) fn is_wanted(
    terms: &[Term],
    run: Range<usize>,
    names_rows: &dyn Fn(&Term) -> bool,
) -> bool {
    const ASKS_FOR: &str = "average avg mean median total maximum minimum max min highest lowest \
        largest smallest greatest most fewest many much each per which what whose their its list \
        show give return find display";
    const ASKS_WITH_OF: &str = "number count sum amount percentage proportion ratio average total";
    const ASKS_WITH_BY: &str = "group grouped sort sorted ordered ranked down breakdown split";

    const COMPARES: &str = "greater higher lower less more above below over under exceeding";
    const BEFORE_A_VALUE: &str = "in from at to by near named called is like as";

    let is_noun =
        |it: &Term| it.class != Some(Class::Grammar) && !it.is_in(ASKS_FOR) && !it.is_number();
    let continues = |at: usize| {
        let (before, this) = (&terms[at - 1], &terms[at]);
        is_noun(before)
            && is_noun(this)
            && !this.follows_punctuation
            && !before.is_plural()
            && (this.class != Some(Class::Verb) || this.is_in("count") || names_rows(this))
            && !this.lower.ends_with("ed")
    };
    // The noun phrase that the run starts in.
    let first = (1..=run.start).rev().find(|it| !continues(*it)).unwrap_or(0);
    let end = (run.start + 1..terms.len()).find(|it| !continues(*it)).unwrap_or(terms.len());
    // In "vegan restaurants" it picks rows, and may be a value.
    let picks_rows = terms[run.start..end].iter().any(names_rows);
    if picks_rows || terms[run.clone()].iter().all(Term::is_inflected) {
        return false;
    }

    let is_article = |it: &&Term| it.is_in("the a an all me our unique distinct different");
    let mut before = terms[..first].iter().rev().skip_while(is_article);
    let (lead, earlier) = (before.next(), before.next());
    let is = |term: Option<&Term>, list: &str| term.is_some_and(|it| it.is_in(list));
    // "A rundown of orders" is about orders.
    let is_one_thing = is(terms[..run.start].last(), "a an") && !is(terms.get(run.end), "of");
    let has_article = is(terms[..first].last(), "a an the");
    is(lead, ASKS_FOR)
        || (is(lead, "of") && is(earlier, ASKS_WITH_OF))
        || (is(lead, "by") && is(earlier, ASKS_WITH_BY))
        || (is(lead, "is are was were") && is(earlier, "what"))
        || (is(lead, "with have has") && has_article)
        || (is(terms.get(end), COMPARES) && !terms[first].is_plural())
        || (lead.is_some_and(Term::is_number) && is(earlier, "than least most"))
        || ((run.len() > 1 || is_one_thing) && !is(lead, BEFORE_A_VALUE))
}
