//! Finds what a person asks to have remembered, in their own message and nowhere else.
//!
//! A question that is taken for a statement is lost and leaves a false memory, so without a word
//! such as "remember" only a few forms count.

use super::MemoryKind;

#[derive(Debug, PartialEq, Eq)]
pub struct Message {
    /// Word for word, without a lead such as "remember that".
    pub statements: Vec<(MemoryKind, String)>,
    /// The rest. Empty when the message only states.
    pub question: String,
}

/// These say nothing but that something is to be kept. In each list, `|` separates phrases.
const LEADS: &str = "remember that|remember this|remember|note that|note:|keep in mind that|\
    keep in mind|for the record|for future reference|recuerda que|recuerda:|souviens-toi que|\
    retiens que|merk dir|merke dir|lembre-se de que|lembre que|ricorda che|ricordati che|\
    onthoud dat|запомни, что|запомни|记住|覚えて";
const POLITE_LEADS: &str = "can you remember that|could you remember that";
const LASTING: &str = "from now on|going forward|in future,|in the future,";
const PREFERRING: &str = "i prefer|i'd prefer|i always want|when i say";
const DEFINING: &str = "when we say|we define|we count|we consider";
/// After "always" or "never", these are about the form of an answer.
const SHOWING: &str = "show|give|use|round|display|format|express|sort|answer|report";
/// And these about the data.
const FILTERING: &str = "exclude|include|ignore|count|leave|treat";
const ASKING: &str = "what|what's|whats|which|who|how|when|where|why|list|show|find|give|tell";
const ASKING_TERSELY: &str = "count|get|compare|calculate|top|total|number of|average|sum of";

pub fn read(message: &str) -> Message {
    let mut read = Message { statements: Vec::new(), question: String::new() };
    // What follows "remember" goes on, over full stops and lines, until something is asked.
    let mut is_dictating = false;
    for sentence in sentences(message) {
        let (start, asked) = split_at_question(sentence);
        match (statement(start.trim_start()), read.statements.last_mut()) {
            (Some((kind, text, has_lead)), _) => {
                read.statements.push((kind, text.to_owned()));
                read.question += asked;
                is_dictating = has_lead && asked.is_empty();
            }
            (None, Some((_, text))) if is_dictating && !asks(sentence) => *text += sentence,
            (None, _) => {
                read.question += sentence;
                is_dictating = false;
            }
        }
    }
    read.statements.iter_mut().for_each(|(_, text)| *text = text.trim().to_owned());
    read.statements.retain(|(_, text)| text.chars().count() > 2);
    read.question =
        if read.statements.is_empty() { message } else { &read.question }.trim().to_owned();
    read
}

fn asks(sentence: &str) -> bool {
    let sentence = sentence.trim();
    sentence.ends_with(['?', '？']) || starts(sentence, ASKING) || starts(sentence, ASKING_TERSELY)
}

/// Each with the space after it. "St. Louis" and "e.g. this" end no sentence.
fn sentences(text: &str) -> Vec<&str> {
    let (mut sentences, mut start) = (Vec::new(), 0);
    for (at, mark) in text.char_indices() {
        let end = at + mark.len_utf8();
        let (rest, next) = (&text[end..], text[end..].trim_start());
        let opens = || next.starts_with(char::is_uppercase) || starts(next, ASKING);
        let ends = match mark {
            '\n' | '。' | '？' => true,
            '?' | '!' => rest.len() > next.len(),
            '.' => rest.len() > next.len() && opens() && !ends_in_abbreviation(&text[start..at]),
            _ => false,
        };
        if ends && end > start {
            sentences.push(&text[start..text.len() - next.len()]);
            start = text.len() - next.len();
        }
    }
    sentences.extend((start < text.len()).then(|| &text[start..]));
    sentences
}

fn ends_in_abbreviation(text: &str) -> bool {
    let last = text.rsplit(' ').next().unwrap_or_default().to_lowercase();
    let is_initial = |it: &str| it.len() == 1 && it.chars().all(char::is_alphabetic);
    last.split('.').all(is_initial) || is_among(&last, "mr|mrs|ms|dr|st|vs|inc|ltd|co")
}

/// "I prefer EUR, so what did we sell?" The second part is empty when nothing is asked.
fn split_at_question(sentence: &str) -> (&str, &str) {
    let opening = after_any(sentence, LEADS).or_else(|| after_any(sentence, LASTING));
    let skipped = sentence.len() - opening.unwrap_or(sentence).len();
    let question_at = |at: usize| {
        let rest = sentence[at..].trim_start_matches([',', ';', ' ']);
        let is_joined = sentence[at..].starts_with(' ');
        let clause = after_any(rest, "so|and|then|now").or((!is_joined).then_some(rest))?;
        // In "…, which is red" and "…, when it rains", the statement goes on.
        let is_asked = match is_joined {
            true => starts(clause, "show me|tell me|give me|what|how"),
            false => {
                starts(clause, ASKING)
                    && (!starts(clause, "which|who|when|where")
                        || sentence.trim_end().ends_with('?'))
            }
        };
        is_asked.then_some((&sentence[..at], clause))
    };
    let breaks = sentence.match_indices([',', ';', ' ']).map(|it| it.0);
    breaks.filter(|at| *at > skipped).find_map(question_at).unwrap_or((sentence, ""))
}

/// Its kind, its text, and whether it had a lead.
fn statement(sentence: &str) -> Option<(MemoryKind, &str, bool)> {
    let text = after(sentence, "please").unwrap_or(sentence);
    let polite = after_any(text, POLITE_LEADS).map(|it| it.trim_end().trim_end_matches('?'));
    if polite.is_none() && text.trim_end().ends_with(['?', '？']) {
        return None;
    }
    match polite.or_else(|| after_any(text, LEADS)) {
        Some(rest) => {
            let rest = rest.strip_prefix(". ").unwrap_or(rest);
            Some((kind_of(rest).unwrap_or_else(|| likelier_kind(rest)), rest, true))
        }
        None => Some((kind_of(text)?, text, false)),
    }
}

/// The kind of a sentence that is plainly a statement.
fn kind_of(text: &str) -> Option<MemoryKind> {
    let lower = text.trim_end().trim_end_matches(['.', '!']).to_lowercase().replace('’', "'");
    let words: Vec<&str> = lower.split_whitespace().collect();
    let place = |choices: &str| words.iter().take(5).position(|it| is_among(it, choices));
    let is_plain = |subject: &[&str]| {
        !subject.iter().any(|it| is_among(it, ASKING) || is_among(it, "that|by|whose|per"))
    };
    let names_a_value = |at: usize| {
        is_plain(&words[..at])
            && (1..=3).contains(&(words.len() - at - 1))
            && !words[at + 1].ends_with("ing")
    };
    let defines = |at: usize| {
        at > 0
            && is_plain(&words[..at])
            && words.get(at + 1).is_some_and(|it| !is_among(it, "of|in|for|per|by|from"))
    };
    let is_calendar = |at: usize| {
        at > 0 && is_plain(&words[..at]) && is_among(words[at - 1], "year|quarter|week")
    };
    Some(match words[..] {
        _ if starts(&lower, LASTING) || starts(&lower, PREFERRING) => MemoryKind::Preference,
        [verb, .., "from", "now", "on"] | [verb, .., "going", "forward"]
            if is_among(verb, SHOWING) =>
        {
            let is_form = lower.contains(" in ") || lower.contains(" as ") || verb != "show";
            is_form.then_some(MemoryKind::Preference)?
        }
        [
            "i",
            "want",
            "amounts" | "prices" | "figures" | "dates" | "answers",
            "in" | "as",
            form,
        ] if !form.starts_with(char::is_numeric) => MemoryKind::Preference,
        ["always" | "never", verb, ..] if is_among(verb, SHOWING) => MemoryKind::Preference,
        ["always" | "never", verb, ..] if is_among(verb, FILTERING) => MemoryKind::Fact,
        ["my", ..] if place("is|are").is_some_and(names_a_value) => MemoryKind::Preference,
        ["our" | "the", ..] if place("starts|begins|ends|runs").is_some_and(is_calendar) => {
            MemoryKind::Fact
        }
        ["by", ..] if lower.contains(" i mean ") || lower.contains(" we mean ") => MemoryKind::Fact,
        _ if starts(&lower, DEFINING) || place("means").is_some_and(defines) => MemoryKind::Fact,
        _ => return None,
    })
}

fn likelier_kind(text: &str) -> MemoryKind {
    let lower = text.to_lowercase();
    let mut words = lower.split([' ', '\'', '’', ',']);
    let is_personal = words.any(|it| is_among(it, "i|my|me|prefer|please|show|round|display"));
    if is_personal { MemoryKind::Preference } else { MemoryKind::Fact }
}

fn is_among(word: &str, choices: &str) -> bool {
    choices.split('|').any(|it| it == word)
}

fn starts(text: &str, phrases: &str) -> bool {
    after_any(text, phrases).is_some()
}

fn after_any<'a>(text: &'a str, phrases: &str) -> Option<&'a str> {
    phrases.split('|').find_map(|it| after(text, it))
}

/// What follows a lower-case phrase that the text starts with, as whole words.
fn after<'a>(text: &'a str, phrase: &str) -> Option<&'a str> {
    let end = text.char_indices().nth(phrase.chars().count()).map_or(text.len(), |it| it.0);
    let (start, rest) = text.split_at(end);
    let is_cut = phrase.ends_with(char::is_lowercase) && rest.starts_with(char::is_alphanumeric);
    (start.to_lowercase() == phrase && !is_cut)
        .then(|| rest.trim_start_matches([' ', ',', ':', '，', '：', '、']))
}
