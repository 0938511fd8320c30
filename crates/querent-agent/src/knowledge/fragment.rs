//! Which tables a piece of SQL is about. A term's SQL need not be a query, so no parser can say.

use std::collections::HashSet;

use querent_sql::Dialect;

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
    let has_brackets = matches!(dialect, Dialect::Sqlite | Dialect::Mssql);
    let is_in_word = |it: char| it.is_alphanumeric() || matches!(it, '_' | '$');
    let mut mentions: Vec<Mention> = Vec::new();
    // For each open parenthesis, whether a SELECT stands in it.
    let mut levels = vec![false];
    let (mut rest, mut previous) = (sql.trim_start(), String::new());
    while let Some(first) = rest.chars().next() {
        let through = |end: &str| {
            let after = &rest[first.len_utf8()..];
            after.split_once(end).unwrap_or((after, ""))
        };
        let (name, after) = match first {
            '\'' => (None, through("'").1),
            '-' if rest.starts_with("--") => (None, through("\n").1),
            '/' if rest.starts_with("/*") => (None, through("*/").1),
            '"' | '`' | '[' if first != '[' || has_brackets => {
                let (name, after) = through(if first == '[' { "]" } else { &rest[..1] });
                (Some(name), after)
            }
            _ if is_in_word(first) => {
                let (word, after) =
                    rest.split_at(rest.find(|it| !is_in_word(it)).unwrap_or(rest.len()));
                let is_call = after.starts_with('(');
                if is_call && previous == "." {
                    mentions.pop();
                }
                ((!first.is_ascii_digit() && !is_call).then_some(word), after)
            }
            _ => (None, &rest[first.len_utf8()..]),
        };
        let token = rest[..rest.len() - after.len()].to_lowercase();
        match (token.as_str(), name, mentions.last_mut()) {
            ("(", ..) => levels.push(false),
            (")", ..) if levels.len() > 1 => drop(levels.pop()),
            ("select", ..) => levels.last_mut().into_iter().for_each(|it| *it = true),
            (_, Some(name), Some(last)) if previous == "." => last.parts.push(name.to_owned()),
            (_, Some(name), _) => mentions.push(Mention {
                parts: vec![name.to_owned()],
                // Not the FROM of `EXTRACT(YEAR FROM day)`.
                is_relation: matches!(previous.as_str(), "from" | "join")
                    && levels.last() == Some(&true),
                is_in_subquery: levels.contains(&true),
            }),
            _ => {}
        }
        (rest, previous) = (after.trim_start(), token);
    }
    mentions
}

/// Whether it is a whole statement, rather than an expression or a condition.
pub(super) fn is_statement(sql: &str) -> bool {
    const VERBS: &str = "select with from values table insert update delete merge create alter \
                         drop truncate grant call exec pragma";
    let mut code = sql.trim_start();
    while let Some((_, end)) = [("--", "\n"), ("/*", "*/")].iter().find(|it| code.starts_with(it.0))
    {
        code = code.split_once(end).map_or("", |it| it.1).trim_start();
    }
    let (first, rest) = code.split_at(code.find(|it: char| !it.is_alphabetic()).unwrap_or(0));
    // Not the start of `truncate(total, 2)` or of `call.seconds`.
    let stands_alone = rest.starts_with(char::is_whitespace)
        || (first.eq_ignore_ascii_case("select") && rest.starts_with(['*', '(']));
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
