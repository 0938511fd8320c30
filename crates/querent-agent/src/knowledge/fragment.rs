//! Which tables a piece of SQL is about. A term's SQL need not be a query, so no parser can say.

use std::collections::HashSet;

use querent_sql::Dialect;
use querent_sql::guard::{Lexeme, LexemeKind, lexemes};

use super::names::{Miss, Names, column_of};

/// An expression over more tables than this is better written as a query.
const MOST_TABLES: usize = 8;

/// A name, with the names that qualify it.
pub(super) struct Mention {
    pub parts: Vec<String>,
    /// It follows FROM or JOIN.
    pub is_relation: bool,
    is_in_subquery: bool,
}

/// Leaves out strings, comments, numbers and the names of functions.
pub(super) fn mentions(sql: &str, dialect: Dialect) -> Vec<Mention> {
    let mut mentions: Vec<Mention> = Vec::new();
    // For each open parenthesis, whether a SELECT stands in it.
    let mut levels = vec![false];
    let (lexemes, mut previous) = (lexemes(dialect, sql), String::new());
    for (at, lexeme) in lexemes.iter().enumerate().filter(|it| !it.1.is_blank()) {
        let is_call = lexemes.get(at + 1).is_some_and(|it| it.text == "(");
        let name = match lexeme.kind {
            LexemeKind::Word if is_call => {
                if previous == "." {
                    mentions.pop();
                }
                None
            }
            LexemeKind::Word | LexemeKind::QuotedName => Some(lexeme.unquoted()),
            _ => None,
        };
        let token = lexeme.text.to_lowercase();
        match (token.as_str(), name, mentions.last_mut()) {
            ("(", ..) => levels.push(false),
            (")", ..) if levels.len() > 1 => drop(levels.pop()),
            ("select", ..) => levels.last_mut().into_iter().for_each(|it| *it = true),
            (_, Some(name), Some(last)) if previous == "." => last.parts.push(name),
            (_, Some(name), _) => mentions.push(Mention {
                parts: vec![name],
                // Not the FROM of `EXTRACT(YEAR FROM day)`.
                is_relation: matches!(previous.as_str(), "from" | "join")
                    && levels.last() == Some(&true),
                is_in_subquery: levels.contains(&true),
            }),
            _ => {}
        }
        previous = token;
    }
    mentions
}

/// Whether it is a whole statement, rather than an expression or a condition.
pub(super) fn is_statement(sql: &str, dialect: Dialect) -> bool {
    const VERBS: &str = "select with from values table insert update delete merge create alter \
                         drop truncate grant call exec pragma";
    let mut code = lexemes(dialect, sql).into_iter().skip_while(Lexeme::is_blank);
    let (Some(Lexeme { text: first, .. }), Some(next)) = (code.next(), code.next()) else {
        return false;
    };
    // Not the start of `truncate(total, 2)` or of `call.seconds`.
    let stands_alone =
        next.is_blank() || (first.eq_ignore_ascii_case("select") && matches!(next.text, "*" | "("));
    stands_alone && VERBS.split(' ').any(|it| it.eq_ignore_ascii_case(first))
}

/// Queries that stand for an expression or a condition. It fits the schema if one of them does.
pub(super) fn queries(fragment: &str, names: &Names<'_>) -> Result<[String; 2], Miss> {
    let (catalog, dialect) = (names.catalog, names.catalog.dialect);
    let tables: Vec<String> =
        tables(fragment, names)?.iter().map(|it| catalog.tables[*it].spelled(dialect)).collect();
    let from = match dialect {
        _ if !tables.is_empty() => format!("\nFROM {}", tables.join(", ")),
        Dialect::Oracle => "\nFROM dual".to_owned(),
        _ => String::new(),
    };
    let fragment = fragment.trim_end_matches([';', ' ', '\n']);
    let fragment = match fragment.split_once(char::is_whitespace) {
        Some((first, rest)) if first.eq_ignore_ascii_case("where") => rest,
        _ => fragment,
    };
    Ok([
        format!("SELECT {fragment}{from}"),
        format!("SELECT CASE WHEN {fragment}\nTHEN 1 END{from}"),
    ])
}

/// Those that it names, then the fewest that hold its other columns.
fn tables(fragment: &str, names: &Names<'_>) -> Result<Vec<usize>, Miss> {
    let all = &names.catalog.tables;
    let mentions = mentions(fragment, names.catalog.dialect);
    let (mut chosen, mut bare) = (Vec::new(), HashSet::new());
    for Mention { parts, is_in_subquery, .. } in mentions.iter().filter(|it| !it.is_relation) {
        let qualifier = parts[..parts.len() - 1].join(".");
        let is_column = || all.iter().any(|it| column_of(it, &parts[0]).is_some());
        match names.table(&qualifier) {
            Ok(table) if !chosen.contains(&table) => chosen.push(table),
            Ok(_) => {}
            Err(_) if *is_in_subquery => {}
            // A column with fields of its own is no table.
            Err(_) if parts.len() == 1 || is_column() => drop(bare.insert(&parts[0])),
            Err(miss) => return Err(miss),
        }
    }
    while chosen.len() < MOST_TABLES {
        bare.retain(|name| chosen.iter().all(|it| column_of(&all[*it], name).is_none()));
        let held = |table: &usize| {
            bare.iter().filter(|name| column_of(&all[*table], name).is_some()).count()
        };
        match (0..all.len()).rev().max_by_key(held).filter(|it| held(it) > 0) {
            Some(table) => chosen.push(table),
            None => break,
        }
    }
    Ok(chosen)
}
