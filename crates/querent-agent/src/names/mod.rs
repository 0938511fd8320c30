//! Keeps a model that is writing SQL to the catalog's table and column names.
//!
//! It judges words by their neighbours and leaves grammar to the guard. Aliases, CTEs, keywords
//! and harmless functions stay possible.

mod guesses;
mod lexer;
mod places;

use std::collections::BTreeSet;

use querent_models::{Constraint, Verdict};
use querent_sql::Dialect;
use querent_sql::catalog::Catalog;
use querent_sql::guard::harmless_functions;

use querent_sql::words;

pub use guesses::Guesses;
use lexer::{Lexed, Token, lex};

const KEYWORDS: &str = "all and any as asc between bigint binary boolean both by case cast char \
    collate cross current current_date current_time current_timestamp date day decimal desc \
    distinct double else end escape except exists false fetch filter first float following from \
    full glob group having hour ilike in inner int integer intersect interval is isnull join last \
    lateral leading left like limit materialized minute month natural next nocase not notnull null \
    nulls numeric offset on only or order outer over partition preceding precision quarter range \
    real recursive right row rowid rows second select text then ties timestamp top trailing true \
    unbounded union using values varchar week when where window with within year";
/// Those that SQLite has no use for.
const OTHER_KEYWORDS: &str = "at div dow doy dual epoch extract isodow qualify regexp separator signed \
    time timestamptz unsigned zone";
/// Keywords after which an expression is over, so that an alias may follow.
const ENDING_A_VALUE: [&str; 5] = ["end", "null", "true", "false", "current_date"];
/// An alias that is used before FROM defines it may be this long, unless it starts a real name.
const EARLY_ALIAS_LENGTH: usize = 3;

pub struct CatalogNames {
    catalog: Catalog,
    /// The question and what came with it, folded.
    said: String,
    /// All in lower case.
    tables: BTreeSet<String>,
    columns: BTreeSet<String>,
    keywords: BTreeSet<String>,
    functions: BTreeSet<String>,
}

/// What may stand at one place in the query.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Table,
    /// After a dot.
    Column,
    /// An alias or a CTE is being named.
    NewName,
    Value,
}

impl CatalogNames {
    pub fn new(catalog: Catalog, allowed_functions: &[String], said: &str) -> Self {
        let tables = catalog
            .tables
            .iter()
            .flat_map(|it| it.database.iter().chain(&it.schema).chain([&it.name]));
        let columns = catalog.tables.iter().flat_map(|it| &it.columns).map(|it| &it.name);
        let allowed = allowed_functions.iter().map(|it| it.to_lowercase());
        let others = if catalog.dialect == Dialect::Sqlite { "" } else { OTHER_KEYWORDS };
        Self {
            tables: tables.map(|it| it.to_lowercase()).collect(),
            columns: columns.map(|it| it.to_lowercase()).collect(),
            keywords: KEYWORDS
                .split_whitespace()
                .chain(others.split_whitespace())
                .map(str::to_owned)
                .collect(),
            functions: harmless_functions(catalog.dialect)
                .map(str::to_owned)
                .chain(allowed)
                .collect(),
            said: said.split_whitespace().map(words::fold).collect(),
            catalog,
        }
    }

    fn accepts(&self, lexed: &Lexed<'_>, is_final: bool) -> bool {
        let tokens = &lexed.tokens;
        let mut defined: BTreeSet<String> = BTreeSet::new();
        // For each open parenthesis, the clause that it is in.
        let mut clauses = vec![String::new()];
        for (at, token) in tokens.iter().enumerate() {
            let (name, is_quoted) = match token {
                Token::Word(word) => (word.to_lowercase(), false),
                Token::Quoted(name) => {
                    (name.to_lowercase().replace("\"\"", "\"").replace("``", "`"), true)
                }
                Token::Mark('(') => {
                    let names_columns = clauses.last().is_some_and(|it| it == "with")
                        && !matches!(tokens[..at].last(), Some(Token::Word(word)) if word.eq_ignore_ascii_case("as"));
                    clauses.push(if names_columns { "with" } else { "" }.to_owned());
                    continue;
                }
                Token::Mark(')') if clauses.len() == 1 => return false,
                Token::Mark(')') => {
                    clauses.pop();
                    continue;
                }
                // An earlier text was judged when it was the last token.
                Token::Text(text) if at + 2 >= tokens.len() => {
                    let is_growing = at + 1 == tokens.len() && lexed.is_growing && !is_final;
                    let text = text.trim_end_matches(char::REPLACEMENT_CHARACTER);
                    match places::is_plausible(
                        &self.catalog,
                        &self.said,
                        &tokens[..at],
                        text,
                        is_growing,
                    ) {
                        true => continue,
                        false => return false,
                    }
                }
                Token::Mark(_) | Token::Number | Token::Text(_) => continue,
            };
            let is_selecting = clauses
                .iter()
                .rev()
                .find(|it| !it.is_empty() && *it != "order")
                .is_some_and(|it| it == "select");
            let Some(clause) = clauses.last_mut() else { return false };
            let place = self.place(&tokens[..at], clause);
            let is_last = at + 1 == tokens.len();
            let is_growing = is_last && lexed.is_growing && !is_final;
            let last_quote = lexed.last_quote.filter(|_| is_last && !is_final);
            let has = |names: &BTreeSet<String>| match is_growing {
                true => has_start(names, &name),
                false => {
                    names.contains(&name)
                        || last_quote.is_some_and(|it| has_start(names, &format!("{name}{it}")))
                }
            };
            let is_before = |mark: char| {
                tokens
                    .get(at + 1)
                    .map_or(!is_final && (is_growing || mark == '(' || is_quoted), |it| {
                        *it == Token::Mark(mark)
                    })
            };
            let is_keyword = !is_quoted && has(&self.keywords);
            let starts_table = || has_start(&self.tables, &name);
            let is_qualifier = || {
                is_before('.')
                    && (starts_table() || (name.len() <= EARLY_ALIAS_LENGTH && is_selecting))
            };
            let is_call = || !is_quoted && is_before('(') && has(&self.functions);
            let is_allowed = match place {
                Place::NewName => true,
                Place::Table => {
                    has(&self.tables)
                        || has(&defined)
                        || is_call()
                        || (!is_quoted && "lateral".starts_with(&name) && is_growing)
                        || name == "lateral"
                }
                Place::Column => {
                    let fits = |it: &str| {
                        it == name
                            || ((is_growing || last_quote.is_some()) && it.starts_with(&name))
                    };
                    let is_column = has(&self.columns)
                        && (at + 2 < tokens.len()
                            || places::is_within_reach(
                                &self.catalog,
                                &tokens[..at],
                                clause == "on",
                                fits,
                            ));
                    is_column || has(&defined) || has(&self.tables) && clause == "from"
                }
                Place::Value => {
                    is_keyword || has(&self.columns) || has(&defined) || is_call() || is_qualifier()
                }
            };
            if !is_allowed {
                return false;
            }
            if place == Place::NewName && (is_quoted || !self.keywords.contains(&name)) {
                defined.insert(name);
            } else if !is_quoted && place != Place::Column {
                enter(clause, &name, &tokens[..at]);
            }
        }
        !is_final || clauses.len() == 1
    }

    fn place(&self, before: &[Token<'_>], clause: &str) -> Place {
        match before.last() {
            Some(Token::Mark('.')) => Place::Column,
            Some(Token::Mark(',' | '(')) if clause == "with" => Place::NewName,
            Some(Token::Mark(',')) if clause == "from" => Place::Table,
            Some(Token::Mark(')') | Token::Number | Token::Text(_) | Token::Quoted(_))
                if matches!(clause, "select" | "from") =>
            {
                Place::NewName
            }
            Some(Token::Word(word)) => match word.to_lowercase().as_str() {
                "from" | "join" if clause == "from" => Place::Table,
                "as" | "with" | "recursive" | "window" | "over" => Place::NewName,
                word if matches!(clause, "select" | "from")
                    && (!self.keywords.contains(word) || ENDING_A_VALUE.contains(&word)) =>
                {
                    Place::NewName
                }
                _ => Place::Value,
            },
            _ => Place::Value,
        }
    }
}

fn has_start(names: &BTreeSet<String>, start: &str) -> bool {
    names.range(start.to_owned()..).next().is_some_and(|it| it.starts_with(start))
}

/// Notes the clause that a keyword starts.
fn enter(clause: &mut String, word: &str, before: &[Token<'_>]) {
    let follows_distinct =
        matches!(before.last(), Some(Token::Word(it)) if it.eq_ignore_ascii_case("distinct"));
    let entered = match word {
        // Not the FROM of `EXTRACT(… FROM …)` or of `IS DISTINCT FROM`.
        "from" if clause == "select" && !follows_distinct => "from",
        "join" => "from",
        "with" if before.is_empty() || before.last() == Some(&Token::Mark('(')) => "with",
        "select" | "where" | "on" | "using" | "group" | "having" | "order" | "limit" | "union"
        | "intersect" | "except" => word,
        _ => return,
    };
    entered.clone_into(clause);
}

impl Constraint for CatalogNames {
    fn judge(&self, reply: &str) -> Verdict {
        // Half a character may become any letter, so only a catalog that has such letters takes it.
        let is_half_written = reply.ends_with(char::REPLACEMENT_CHARACTER);
        let has_other_letters = || self.tables.iter().chain(&self.columns).any(|it| !it.is_ascii());
        let mut lexed = lex(reply.trim_end_matches(char::REPLACEMENT_CHARACTER));
        if is_half_written && !lexed.is_open && !has_other_letters() {
            return Verdict::Reject;
        }
        let end = lexed.tokens.iter().position(|it| *it == Token::Mark(';'));
        lexed.tokens.truncate(end.unwrap_or(usize::MAX));
        match (self.accepts(&lexed, end.is_some()), end) {
            (false, _) => Verdict::Reject,
            (true, Some(_)) => Verdict::Complete,
            (true, None) => Verdict::Continue,
        }
    }

    fn may_end(&self, reply: &str) -> bool {
        let lexed = lex(reply);
        !lexed.is_open && lexed.tokens.len() > 1 && self.accepts(&lexed, true)
    }
}

/// Lets a model write anything, and only ends its reply with the statement.
pub(crate) struct AnyStatement;

impl Constraint for AnyStatement {
    fn judge(&self, reply: &str) -> Verdict {
        if lex(reply).tokens.contains(&Token::Mark(';')) {
            Verdict::Complete
        } else {
            Verdict::Continue
        }
    }

    fn may_end(&self, _: &str) -> bool {
        true
    }
}
