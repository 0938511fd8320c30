//! Words for what a query says: its conditions, and the values that they are about.

use jiff::civil::Date;
use querent_sql::catalog::Catalog;
use querent_sql::guard::ReadOnlyQuery;
use querent_sql::readback::{self, Comparison, Condition, End, Function, Match, Term};
use querent_sql::words;

use crate::Language;

const MOST_FILTERS: usize = 20;
const FILTER_CHARACTERS: usize = 500;
const MOST_VALUES: usize = 12;
const VALUE_CHARACTERS: usize = 80;

/// The conditions that narrow the result, one for each that AND joins. What has no words is quoted
/// as SQL, in backticks.
pub fn filters(query: &ReadOnlyQuery, catalog: &Catalog, language: Language) -> Vec<String> {
    let conditions = readback::conditions(query, catalog);
    let see_sql = |text: &str| language.say("see_sql", &[("text", text)]);
    let line = |condition| {
        let text = words::one_line(&Wording(language).condition(condition, false));
        let start = words::shortened(&text, FILTER_CHARACTERS);
        if start == text { text } else { see_sql(&start) }
    };
    let mut lines: Vec<String> = conditions.iter().take(MOST_FILTERS).map(line).collect();
    let left = conditions.len() - lines.len();
    lines.extend((left > 0).then(|| see_sql(&language.say_counted("more", left as u64, &[]))));
    lines
}

#[derive(Clone, Copy)]
pub(super) struct Wording(pub Language);

impl Wording {
    pub fn term(self, term: &Term) -> String {
        let language = self.0;
        match term {
            Term::Name(text) | Term::Constant(text) => text.clone(),
            Term::Text(text) if reads_as_one_value(text) => text.clone(),
            Term::Text(text) => language.quoted(&words::shortened(text, VALUE_CHARACTERS)),
            Term::Count(None) => language.say("count_of_rows", &[]),
            Term::Count(Some(noun)) => {
                language.say("count_of", &[("nouns", &language.noun_for(0, noun))])
            }
            Term::Of(function, term) => {
                let operand = self.operand(term);
                let repeats = operand.split(' ').any(|it| it == "total");
                let key = match function {
                    Function::Total if repeats && language.has("total.repeated") => {
                        "total.repeated"
                    }
                    Function::Total => "total",
                    Function::Average => "average",
                    Function::Highest => "highest",
                    Function::Lowest => "lowest",
                    Function::Values => "values",
                    Function::DifferentValues => "different_values",
                    Function::Year => "year_of",
                    Function::Month => "month_of",
                };
                language.say(key, &[("term", &operand)])
            }
            Term::Arithmetic(left, sign, right) => {
                format!("{} {sign} {}", self.operand(left), self.operand(right))
            }
            Term::Row(terms) => {
                let terms: Vec<String> = terms.iter().map(|it| self.term(it)).collect();
                format!("({})", language.chained(&terms, "comma"))
            }
            Term::From(term, name) => format!("{} ({name})", self.operand(term)),
            Term::Where(term, conditions) => {
                format!("{} ({})", self.operand(term), self.clause(conditions))
            }
            Term::Sql(sql) => format!("`{sql}`"),
        }
    }

    fn operand(self, term: &Term) -> String {
        match term {
            Term::Arithmetic(..) => format!("({})", self.term(term)),
            _ => self.term(term),
        }
    }

    /// "where a and b, for each c, top 1 by d".
    fn clause(self, conditions: &[Condition]) -> String {
        let (shapes, tests): (Vec<_>, Vec<_>) = conditions
            .iter()
            .partition(|it| matches!(it, Condition::Keeps { .. } | Condition::ForEach(_)));
        let tests = (!tests.is_empty())
            .then(|| self.0.say("where", &[("conditions", &self.joined(tests, "both"))]));
        let parts: Vec<String> =
            tests.into_iter().chain(shapes.iter().map(|it| self.condition(it, true))).collect();
        self.0.chained(&parts, "comma")
    }

    fn joined<'c>(
        self,
        conditions: impl IntoIterator<Item = &'c Condition>,
        conjunction: &str,
    ) -> String {
        let conditions: Vec<&Condition> = conditions.into_iter().collect();
        let part = |it: &&Condition| match conditions.len() > 1 && is_compound(it) {
            true => format!("({})", self.condition(it, true)),
            false => self.condition(it, true),
        };
        self.0.chained(&conditions.iter().map(part).collect::<Vec<_>>(), conjunction)
    }

    /// Within another condition, it must be a whole clause: "more than 3 invoices" is not.
    fn condition(self, condition: &Condition, is_nested: bool) -> String {
        let language = self.0;
        let about = |key: &str, term: &Term| language.say(key, &[("term", &self.term(term))]);
        let within = |key: &str, label: (&str, &str), conditions: &[Condition]| {
            language.say(key, &[label, ("conditions", &self.joined(conditions, "both"))])
        };
        match condition {
            Condition::Compares { term, comparison, other, in_time } => {
                let (in_size, in_date) = match comparison {
                    Comparison::Equal => ("is", "is"),
                    Comparison::Above => ("above", "after"),
                    Comparison::AtLeast => ("at_least", "since"),
                    Comparison::Below => ("below", "before"),
                    Comparison::AtMost => ("at_most", "until"),
                };
                let key = if *in_time { in_date } else { in_size };
                self.as_count(key, term, other)
                    .filter(|_| !is_nested)
                    .unwrap_or_else(|| self.compared(key, term, &self.term(other)))
            }
            Condition::OneOf(term, values) => match &values[..] {
                [value] if !is_nested && let Some(text) = self.as_count("is", term, value) => text,
                _ => self.compared("is", term, &self.alternatives(values)),
            },
            Condition::Between(term, low, high) => {
                self.between(term, &self.term(low), &self.term(high))
            }
            Condition::Matches(term, how, text) => {
                let key = match how {
                    Match::Contains => "contains",
                    Match::StartsWith => "starts_with",
                    Match::EndsWith => "ends_with",
                    Match::Pattern => "pattern",
                };
                self.matching(key, term, text)
            }
            Condition::IgnoringCase(inner) => {
                language.say("ignoring_case", &[("condition", &self.condition(inner, true))])
            }
            Condition::Missing(term) => about("missing", term),
            Condition::During(term, start, end) => self.period(term, *start, *end),
            Condition::Has { owner, noun, conditions } => {
                self.has(["has", "exists"], owner.as_deref(), noun, conditions)
            }
            Condition::Among(term, values) => self.among("among", term, values),
            Condition::Same(term) => about("same", term),
            Condition::Joined(noun) => language.say("joined", &[("noun", noun)]),
            Condition::ForEach(term) => about("for_each", term),
            Condition::Keeps { rows, skipped, order, within, with_ties } => {
                let mut parts = vec![self.kept(*rows as u64, order.as_ref())];
                parts.extend(within.as_ref().map(|it| about("for_each", it)));
                parts.extend(
                    (*skipped > 0).then(|| language.say_counted("skipping", *skipped as u64, &[])),
                );
                parts.extend(with_ties.then(|| language.say("with_ties", &[])));
                language.chained(&parts, "comma")
            }
            Condition::Not(inner) => self.negation(inner),
            Condition::Any(all) => self.joined(all, "or"),
            Condition::All(all) => self.joined(all, "both"),
            Condition::Matching(noun, all) => within("matching", ("noun", noun), all),
            Condition::Inside(name, all) => within("inside", ("name", name), all),
            Condition::Branch(number, all) => within("branch", ("count", &number.to_string()), all),
            Condition::Calculating(all) => {
                language.say("calculating", &[("conditions", &self.joined(all, "both"))])
            }
            Condition::Sql(sql) => format!("`{sql}`"),
        }
    }

    fn negation(self, condition: &Condition) -> String {
        match condition {
            Condition::OneOf(term, values) => {
                self.compared("is_not", term, &self.alternatives(values))
            }
            Condition::Matches(term, Match::Contains, text) => self.matching("lacks", term, text),
            Condition::Missing(term) => self.0.say("present", &[("term", &self.term(term))]),
            Condition::Has { owner, noun, conditions } => {
                self.has(["has_no", "exists_no"], owner.as_deref(), noun, conditions)
            }
            Condition::Among(term, values) => self.among("not_among", term, values),
            _ => self.0.say("not", &[("condition", &self.condition(condition, true))]),
        }
    }

    fn compared(self, key: &str, term: &Term, value: &str) -> String {
        self.0.say(key, &[("term", &self.term(term)), ("value", value)])
    }

    fn between(self, term: &Term, low: &str, high: &str) -> String {
        self.0.say("between", &[("term", &self.term(term)), ("low", low), ("high", high)])
    }

    fn matching(self, key: &str, term: &Term, text: &str) -> String {
        let text = self.0.quoted(&words::shortened(text, VALUE_CHARACTERS));
        self.0.say(key, &[("term", &self.term(term)), ("text", &text)])
    }

    fn among(self, key: &str, term: &Term, values: &Term) -> String {
        self.0.say(key, &[("term", &self.term(term)), ("values", &self.term(values))])
    }

    fn as_count(self, key: &str, term: &Term, value: &Term) -> Option<String> {
        let (Term::Count(noun), Term::Constant(value)) = (term, value) else { return None };
        let nouns = self.0.noun_for(value.parse().ok()?, noun.as_deref().unwrap_or("row"));
        let key = format!("{key}.count");
        self.0.has(&key).then(|| self.0.say(&key, &[("value", value), ("nouns", &nouns)]))
    }

    fn alternatives(self, values: &[Term]) -> String {
        let mut shown: Vec<String> =
            values.iter().take(MOST_VALUES).map(|it| self.term(it)).collect();
        let left = values.len() - shown.len();
        shown.extend((left > 0).then(|| self.0.say_counted("more", left as u64, &[])));
        self.0.listed(&shown, "or")
    }

    fn has(
        self,
        [owned, unowned]: [&str; 2],
        owner: Option<&str>,
        noun: &str,
        conditions: &[Condition],
    ) -> String {
        let key = if owner.is_some() { owned } else { unowned };
        let text = self.0.say(key, &[("owner", owner.unwrap_or_default()), ("noun", noun)]);
        match conditions {
            [] => text,
            _ if self.0.writes_english() => format!("{text} {}", self.clause(conditions)),
            _ => format!("{text} ({})", self.clause(conditions)),
        }
    }

    fn kept(self, rows: u64, order: Option<&(End, Term)>) -> String {
        let Some((end, term)) = order else { return self.0.say_counted("any_rows", rows, &[]) };
        let key = match end {
            End::First if self.0.has("first.order") => "first.order",
            End::Last if self.0.has("last.order") => "last.order",
            End::Top | End::Last => "top",
            End::Bottom | End::First => "bottom",
        };
        self.0.say_counted(key, rows, &[("term", &self.term(term))])
    }

    fn period(self, term: &Term, start: Option<Date>, end: Option<Date>) -> String {
        let (first, last) = match (start, end.and_then(|it| it.yesterday().ok())) {
            (Some(first), Some(last)) => (first, last),
            (Some(first), None) => return self.compared("since", term, &first.to_string()),
            (None, _) => {
                return self.compared("before", term, &end.unwrap_or(Date::MAX).to_string());
            }
        };
        let year = first.year().to_string();
        let period = if (first, last) == (first.first_of_year(), first.last_of_year()) {
            self.0.say("year", &[("year", &year)])
        } else if (first, last) == (first.first_of_month(), first.last_of_month()) {
            let month = self.0.words("months").nth(first.month() as usize - 1).unwrap_or_default();
            self.0.say("month", &[("month", month), ("year", &year)])
        } else if first == last {
            return self.compared("is", term, &first.to_string());
        } else {
            return self.between(term, &first.to_string(), &last.to_string());
        };
        self.0.say("in_period", &[("term", &self.term(term)), ("period", &period)])
    }
}

/// Whether the words after it could be taken for a part of it.
fn is_compound(condition: &Condition) -> bool {
    match condition {
        Condition::Not(inner) => {
            matches!(**inner, Condition::Has { .. } | Condition::OneOf(..)) && is_compound(inner)
        }
        Condition::Has { conditions, .. } => !conditions.is_empty(),
        Condition::OneOf(_, values) => values.len() > 1,
        Condition::Any(_)
        | Condition::All(_)
        | Condition::Matching(..)
        | Condition::Inside(..)
        | Condition::Branch(..)
        | Condition::Calculating(_) => true,
        _ => false,
    }
}

/// Other text goes in quotes, so that "Rock or Roll" and "not shipped" cannot pass for the wording.
fn reads_as_one_value(text: &str) -> bool {
    let is_name =
        |word: &str| word.starts_with(|it: char| it.is_uppercase() || it.is_ascii_digit());
    text.len() <= VALUE_CHARACTERS
        && text.chars().all(|it| it.is_alphanumeric() || " -_/:.@".contains(it))
        && text.starts_with(char::is_alphanumeric)
        && (!text.contains(' ') || text.split(' ').all(is_name))
}
