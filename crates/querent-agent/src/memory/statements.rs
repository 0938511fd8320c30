//! Finds what a person asks to have remembered, in their own message and nowhere else.

use super::MemoryKind;

#[derive(Debug, PartialEq, Eq)]
pub struct Message {
    /// Word for word, without a lead such as "remember that".
    pub statements: Vec<(MemoryKind, String)>,
    /// The rest. Empty when the message only states.
    pub question: String,
}

/// These say nothing but that something is to be kept.
const LEADS: [&str; 24] = [
    "remember that", "remember", "note that", "note:", "keep in mind that", "keep in mind",
    "for the record", "for future reference", "fyi", "recuerda que", "recuerda:",
    "souviens-toi que", "retiens que", "merk dir", "merke dir", "lembre-se de que", "lembre que",
    "ricorda che", "ricordati che", "onthoud dat", "запомни, что", "запомни", "记住", "覚えて",
];
const PREFERENCE_STARTS: [&str; 9] = [
    "from now on", "going forward", "in future,", "in the future,", "i prefer", "i'd prefer",
    "i always want", "when i say", "call me",
];
const FACT_STARTS: [&str; 4] = ["when we say", "we define", "we count", "we consider"];
/// After "always" or "never", these are about the form of an answer.
const SHOWING_VERBS: [&str; 10] =
    ["show", "give", "use", "round", "display", "format", "express", "sort", "answer", "report"];
/// And these about the data.
const FILTERING_VERBS: [&str; 6] = ["exclude", "include", "ignore", "count", "leave", "treat"];
const ASKING_WORDS: [&str; 19] = [
    "what", "what's", "whats", "which", "who", "how", "when", "where", "why", "list", "show",
    "find", "give", "count", "tell", "get", "compare", "calculate", "top",
];

pub fn read(message: &str) -> Message {
    let mut read = Message { statements: Vec::new(), question: String::new() };
    for sentence in sentences(message) {
        match statement(sentence.trim()) {
            Some((kind, text)) => read.statements.push((kind, text.to_owned())),
            None => read.question += sentence,
        }
    }
    read.question = read.question.trim().to_owned();
    read
}

/// Each with the space after it. "Inc. is" and "e.g. this" end no sentence.
fn sentences(text: &str) -> Vec<&str> {
    let (mut sentences, mut start) = (Vec::new(), 0);
    for (at, mark) in text.char_indices() {
        let end = at + mark.len_utf8();
        let (rest, next) = (&text[end..], text[end..].trim_start());
        let opens = next.starts_with(char::is_uppercase) || starts_with_any(next, &ASKING_WORDS);
        let ends = match mark {
            '\n' | '。' | '？' => true,
            '?' | '!' => rest.len() > next.len(),
            '.' => rest.len() > next.len() && opens && !ends_in_abbreviation(&text[start..at]),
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
    let is_initials =
        last.split('.').all(|it| it.len() == 1 && it.chars().all(char::is_alphabetic));
    is_initials || matches!(last.as_str(), "mr" | "mrs" | "ms" | "dr" | "st" | "vs")
}

fn statement(sentence: &str) -> Option<(MemoryKind, &str)> {
    if sentence.ends_with(['?', '？']) {
        return None;
    }
    let text = after(sentence, "please").unwrap_or(sentence);
    match LEADS.iter().find_map(|lead| after(text, lead)) {
        Some(rest) if rest.chars().count() < 3 => None,
        Some(rest) => Some((kind_of(rest).unwrap_or_else(|| likelier_kind(rest)), rest)),
        None => Some((kind_of(text)?, text)),
    }
}

/// The kind of a sentence that is plainly a statement.
fn kind_of(text: &str) -> Option<MemoryKind> {
    let lower = text.to_lowercase().replace('’', "'");
    let words: Vec<&str> = lower.split_whitespace().collect();
    let says =
        |verbs: &[&str], within: usize| words.iter().take(within).any(|it| verbs.contains(it));
    // "My region is EMEA, so show its sales" asks for something.
    let asks = lower.split([',', ';', ':']).skip(1).any(|it| {
        let clause = it.trim();
        starts_with_any(after(clause, "so").unwrap_or(clause), &ASKING_WORDS)
    });
    let describes = says(&["is", "are", "starts", "begins", "ends", "runs"], 5)
        && !says(&ASKING_WORDS, 8)
        && !says(&["that", "whose", "question"], 5);
    Some(match words[..] {
        _ if starts_with_any(&lower, &PREFERENCE_STARTS) => MemoryKind::Preference,
        ["always" | "never", verb, ..] if SHOWING_VERBS.contains(&verb) => MemoryKind::Preference,
        ["always" | "never", verb, ..] if FILTERING_VERBS.contains(&verb) => MemoryKind::Fact,
        _ if asks => return None,
        _ if starts_with_any(&lower, &FACT_STARTS) => MemoryKind::Fact,
        ["my", ..] if describes => MemoryKind::Preference,
        ["our", ..] if describes && says(&["starts", "begins", "ends", "runs"], 5) => {
            MemoryKind::Fact
        }
        ["by", ..] if lower.contains(" i mean ") || lower.contains(" we mean ") => MemoryKind::Fact,
        [_, ..] if words[1..words.len().max(2) - 1].iter().take(5).any(|it| *it == "means") => {
            (!says(&ASKING_WORDS, 6) && !lower.contains("means of")).then_some(MemoryKind::Fact)?
        }
        _ => return None,
    })
}

fn likelier_kind(text: &str) -> MemoryKind {
    let is_personal = text.to_lowercase().split([' ', '\'', '’', ',']).any(|word| {
        matches!(word, "i" | "my" | "me" | "prefer" | "please")
            || SHOWING_VERBS[..6].contains(&word)
    });
    if is_personal { MemoryKind::Preference } else { MemoryKind::Fact }
}

fn starts_with_any(text: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|it| after(text, it).is_some())
}

/// What follows a lower-case phrase that the text starts with, as whole words.
fn after<'a>(text: &'a str, phrase: &str) -> Option<&'a str> {
    let end = text.char_indices().nth(phrase.chars().count()).map_or(text.len(), |it| it.0);
    let (start, rest) = text.split_at(end);
    let has_spaces = phrase.starts_with(|it: char| it.is_lowercase());
    let is_cut = has_spaces
        && phrase.ends_with(char::is_alphabetic)
        && rest.starts_with(char::is_alphanumeric);
    (start.to_lowercase() == phrase && !is_cut)
        .then(|| rest.trim_start_matches([' ', ',', ':', '，', '：', '、']))
}
