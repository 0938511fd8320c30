//! What stands behind a question without being said in it.

use super::Question;
use crate::guard::ReadOnlyQuery;
use crate::words;

#[derive(Clone, Debug, Default)]
pub struct Background {
    /// Rules, definitions, hints, and earlier questions and queries. They can justify a condition.
    pub texts: Vec<String>,
    /// The business terms that the question names.
    pub terms: Vec<Term>,
    /// The query whose rows the question narrows.
    pub narrowed: Option<ReadOnlyQuery>,
    /// A query that cannot be the answer, as it answered another question.
    pub superseded: Option<ReadOnlyQuery>,
}

#[derive(Clone, Debug)]
pub struct Term {
    pub name: String,
    pub sql: Option<String>,
}

impl Question {
    /// A term's words and a calendar of one's own mean what the background says, and nothing else.
    #[must_use]
    pub fn knowing(mut self, background: Background) -> Self {
        let is_in_a_term = |text: &str| {
            let stems = words::stems(text);
            background.terms.iter().any(|term| {
                let name = words::stems(&term.name);
                stems.iter().all(|it| name.contains(it))
            })
        };
        self.mentions.retain(|it| !is_in_a_term(&it.words));
        for period in &mut self.periods {
            let unit = unit_of(&period.words, period.bare_year);
            let is_redefined = |text: &String| unit.is_some_and(|it| redefines(text, it));
            period.qualified |= background.texts.iter().any(is_redefined);
        }
        Self { background, ..self }
    }

    /// Whether the background has these words, in this order.
    pub fn is_given(&self, text: &str) -> bool {
        let wanted = words::stems(text);
        let has = |it: &String| words::stems(it).windows(wanted.len()).any(|run| run == wanted);
        !wanted.is_empty() && self.background.texts.iter().any(has)
    }
}

#[derive(Clone, Copy)]
enum Unit {
    /// Quarters and halves move with the year.
    Year,
    Week,
}

fn unit_of(period: &str, is_bare_year: bool) -> Option<Unit> {
    let is_part = |word: &str| matches!(word.as_bytes(), [b'q' | b'h', b'1'..=b'4', ..]);
    words::stems(period).iter().find_map(|word| match word.as_str() {
        "week" => Some(Unit::Week),
        "year" | "quarter" | "half" | "ytd" => Some(Unit::Year),
        word => (is_part(word) && !is_bare_year).then_some(Unit::Year),
    })
}

/// "The fiscal year starts on 1 April", "Weeks run from Sunday".
fn redefines(text: &str, unit: Unit) -> bool {
    let names: &[&str] = match unit {
        Unit::Year => &["year", "quarter", "fy", "q1"],
        Unit::Week => &["week"],
    };
    let is_edge = |word: &String| ["start", "begin", "end", "run"].contains(&word.as_str());
    words::stems(text).windows(2).any(|pair| names.contains(&pair[0].as_str()) && is_edge(&pair[1]))
}
