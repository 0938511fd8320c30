//! A model's reply that is no query on purpose: the data cannot answer, or the question is unclear.

use querent_sql::words;

use crate::reply::without_reasoning;

pub(crate) const CANNOT: &str = "CANNOT:";
pub(crate) const ASK: &str = "ASK:";
const MOST_CHOICES: usize = 5;
const TEXT_CHARACTERS: usize = 400;
/// How models decline when they forget the marker.
const DECLINING: [&str; 12] = [
    "cannot answer", "can't answer", "cannot be answered", "can't be answered", "unable to answer",
    "not possible to", "does not contain", "doesn't contain", "do not contain", "no information",
    "no data", "there is no table",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Objection {
    /// The reason may be empty.
    Unanswerable(String),
    Unclear {
        question: String,
        choices: Vec<String>,
    },
}

impl Objection {
    /// One that starts with its marker.
    pub fn marked(reply: &str) -> Option<Self> {
        let text = without_reasoning(reply).trim().trim_start_matches(['*', '`', '#', ' ', '\n']);
        let after = |marker: &str| {
            let (start, rest) = text.split_at_checked(marker.len())?;
            start.eq_ignore_ascii_case(marker).then(|| rest.trim_matches(['*', '`', ' ', '\n']))
        };
        after(CANNOT).map(|it| Self::Unanswerable(one_line(it))).or_else(|| unclear(after(ASK)?))
    }

    /// For a reply that holds no SQL.
    pub fn in_prose(reply: &str) -> Option<Self> {
        let text = without_reasoning(reply).trim();
        let lower = text.to_lowercase().replace('’', "'");
        if DECLINING.iter().any(|it| lower.contains(it)) {
            return Some(Self::Unanswerable(one_line(text)));
        }
        let asks = |it: &Self| matches!(it, Self::Unclear { question, .. } if question.ends_with(['?', '？']));
        unclear(text).filter(asks)
    }
}

fn unclear(text: &str) -> Option<Objection> {
    let choices = text.lines().filter_map(item).take(MOST_CHOICES).map(one_line).collect();
    let opening: Vec<&str> = text.lines().take_while(|it| item(it).is_none()).collect();
    let question = one_line(&opening.join(" "));
    (!question.is_empty()).then_some(Objection::Unclear { question, choices })
}

/// The text of a list's line.
fn item(line: &str) -> Option<&str> {
    let (marker, text) = line.trim().split_once(' ')?;
    let is_number = marker.strip_suffix(['.', ')']).is_some_and(|it| it.parse::<u8>().is_ok());
    (is_number || matches!(marker, "-" | "*" | "•")).then_some(text)
}

fn one_line(text: &str) -> String {
    words::shortened(&text.split_whitespace().collect::<Vec<_>>().join(" "), TEXT_CHARACTERS)
}
