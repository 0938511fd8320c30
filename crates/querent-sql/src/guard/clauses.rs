//! Refusals that need only the tokens.
//!
//! The parser rejects some of these clauses and takes others for aliases. Finding them first gives
//! the true reason either way.

use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::refusal::{Refusal, RefusalKind};
use super::tokens::{bare_word, is_one_of, token_at, token_before};
use crate::Dialect::{self, Duckdb, Mssql, Mysql, Oracle};
use crate::words::excerpt;

const CHANGING_STATEMENTS: &str = "
    abort alter analyse analyze associate attach audit backup begin binlog bulk cache call change
    checkpoint close cluster comment commit copy create dbcc deallocate declare delete deny detach
    disable discard do drop enable end exec execute export flashback flush force grant handler if
    import insert install kill listen load lock merge move noaudit notify optimize pragma prepare
    purge reassign reconfigure refresh reindex release rename repair replace reset restore revert
    revoke rollback save savepoint security set setuser shutdown start stop truncate uninstall
    unlisten unlock update updatetext upsert use vacuum waitfor while writetext xa";

const REPORTING_STATEMENTS: &str = "check checksum desc describe explain help print show summarize";

/// T-SQL needs no semicolon before these. All are reserved, so none can be a bare name.
const TRANSACT_STATEMENTS: &str = "
    alter backup begin break checkpoint close commit continue create dbcc deallocate declare delete
    deny drop exec execute goto grant if insert kill open print raiserror readtext reconfigure
    restore return revert revoke rollback save set setuser shutdown truncate update updatetext use
    waitfor while writetext";

const LOCKING_HINTS: &str = "
    holdlock paglock readcommittedlock repeatableread rowlock serializable tablock tablockx updlock
    xlock";

const ONLY_QUERIES: &str = "write one SELECT query that only reads";

pub(super) fn check(dialect: Dialect, sql: &str, tokens: &[TokenWithSpan]) -> Result<(), Refusal> {
    let first = tokens.iter().take_while(|token| token.token == Token::LParen).count();
    for (index, token) in tokens.iter().enumerate() {
        let refusal = if index == first { opening_word(&token.token) } else { None }
            .or_else(|| in_any_dialect(dialect, tokens, index))
            .or_else(|| in_dialect(dialect, tokens, index));
        if let Some(refusal) = refusal {
            return Err(refusal.at(sql, token.span));
        }
    }
    Ok(())
}

fn opening_word(token: &Token) -> Option<Refusal> {
    (is_one_of(token, CHANGING_STATEMENTS) || is_one_of(token, REPORTING_STATEMENTS))
        .then(|| not_a_query(token))
}

fn in_any_dialect(dialect: Dialect, tokens: &[TokenWithSpan], index: usize) -> Option<Refusal> {
    let before = token_before(tokens, index);
    if *before == Token::Period {
        return None;
    }
    let word = |ahead: usize, words: &str| is_one_of(token_at(tokens, index + ahead), words);
    let is_unpivot = dialect == Duckdb && word(1, "name");
    let writes = (word(0, "insert replace merge") && word(1, "into"))
        || (word(0, "delete") && word(1, "from") && *before == Token::RParen && dialect == Mssql);

    if writes {
        Some(not_a_query(token_at(tokens, index)))
    } else if word(0, "into") && !is_one_of(before, "as") && !is_unpivot {
        Some(select_into())
    } else if (word(0, "for") && word(1, "update share") && !word(2, "in"))
        || (word(0, "for") && word(1, "no key") && word(2, "key share"))
        || (word(0, "lock") && word(1, "in") && word(2, "share"))
    {
        Some(locking_read())
    } else if word(0, "next previous") && word(1, "value") && word(2, "for") {
        Some(sequence())
    } else {
        None
    }
}

fn in_dialect(dialect: Dialect, tokens: &[TokenWithSpan], index: usize) -> Option<Refusal> {
    let before = token_before(tokens, index);
    let token = token_at(tokens, index);
    let after = token_at(tokens, index + 1);
    match dialect {
        Mysql if *token == Token::Assignment => Some(assignment()),
        Duckdb if *before == Token::LParen && is_one_of(token, "desc describe show summarize") => {
            Some(not_a_query(token))
        }
        Mssql if is_one_of(token, "use") && is_one_of(after, "hint") => None,
        Mssql if is_one_of(token, TRANSACT_STATEMENTS) => Some(Refusal {
            hint: Some(format!("{ONLY_QUERIES}; if this word is a name, put it in [brackets]")),
            ..not_a_query(token)
        }),
        Mssql if is_one_of(token, "querytraceon") => {
            Some(not_read_only("the query would set a trace flag", "remove QUERYTRACEON"))
        }
        Mssql if is_one_of(token, "holdlock") => Some(locking_read()),
        Mssql if is_one_of(token, LOCKING_HINTS) && is_in_hint_list(tokens, index) => {
            Some(locking_read())
        }
        Oracle if *token == Token::AtSign || bare_word(token).is_some_and(|w| w.contains('@')) => {
            Some(other_server())
        }
        Oracle
            if is_one_of(before, "with")
                && is_one_of(token, "function procedure")
                && !is_one_of(after, "as") =>
        {
            Some(not_read_only("a query may not define a function or procedure", ONLY_QUERIES))
        }
        _ => None,
    }
}

/// Hints may come without WITH, as in `orders o (TABLOCKX)`, which parses as a list of columns.
fn is_in_hint_list(tokens: &[TokenWithSpan], index: usize) -> bool {
    let before = token_before(tokens, index);
    matches!(before, Token::LParen | Token::Comma | Token::RParen) || is_one_of(before, "nolock")
}

fn not_a_query(token: &Token) -> Refusal {
    let word = excerpt(&token.to_string()).to_uppercase();
    not_read_only(&format!("only queries may run, and {word} starts something else"), ONLY_QUERIES)
}

fn not_read_only(message: &str, hint: &str) -> Refusal {
    Refusal::new(RefusalKind::NotReadOnly, message, hint)
}

pub(super) fn write() -> Refusal {
    not_read_only("the statement would change data", ONLY_QUERIES)
}

pub(super) fn select_into() -> Refusal {
    not_read_only("the query would store its result with INTO", "remove the INTO clause")
}

pub(super) fn locking_read() -> Refusal {
    not_read_only("the query would lock what it reads", "remove the locking clause or hint")
}

pub(super) fn sequence() -> Refusal {
    not_read_only("the query would use a sequence", "number rows with ROW_NUMBER() instead")
}

pub(super) fn assignment() -> Refusal {
    not_read_only("the query would set a variable", "use an alias or a window function instead")
}

pub(super) fn other_server() -> Refusal {
    let hint = "query only this database's own tables";
    Refusal::new(RefusalKind::Forbidden, "the query would reach another server", hint)
}
