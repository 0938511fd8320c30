//! Takes the SQL out of a model's reply, however the model wrapped it.
//!
//! It never cuts a query short to make it parse: a query that lost its WHERE runs, and is wrong.

use querent_sql::guard::{Guard, RefusalKind};

const QUERY_WORDS: [&str; 2] = ["select", "with"];
const WRITE_WORDS: [&str; 16] = [
    "insert", "update", "delete", "drop", "create", "alter", "truncate", "replace", "merge",
    "attach", "pragma", "grant", "vacuum", "copy", "call", "exec",
];
/// A line that starts so goes on with the query above it.
const CLAUSE_WORDS: &str = "select from where join inner left right full cross on and or group \
    having order limit offset fetch union intersect except window qualify as case when then else end";
/// Each place where a statement may start costs a parse.
const MOST_STARTS: usize = 40;

/// A statement found in a reply, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Quality {
    Query,
    /// Returned so that the guard refuses it aloud.
    Write,
    /// Returned so that the model hears about its syntax.
    Broken,
}

pub fn extract(reply: &str, guard: &Guard) -> Option<String> {
    let reply = without_reasoning(reply).replace("\r\n", "\n");
    let from_json = json_field(&reply);
    let mut blocks: Vec<Block<'_>> =
        from_json.iter().map(|text| Block { text, is_closed: true }).collect();
    blocks.extend(fenced(&reply));
    blocks.extend(between(&reply, "<sql>", "</sql>").chain(between(&reply, "[SQL]", "[/SQL]")));

    let in_blocks = blocks.iter().filter_map(|block| in_block(block, guard));
    let inline = between(&reply, "`", "`")
        .filter_map(|block| in_block(&block, guard))
        .filter(|it| it.0 == Quality::Query);
    let in_blocks = in_blocks.min_by_key(|it| it.0);
    let found = match in_blocks {
        Some(found) if found.0 < Quality::Broken => found,
        _ => in_blocks
            .into_iter()
            .chain(in_prose(&reply, guard))
            .chain(inline)
            .min_by_key(|it| it.0)?,
    };
    Some(found.1.to_owned())
}

/// Whether the reply went on after `sql` in a way that shows that the query was over.
pub(crate) fn is_closed(reply: &str, sql: &str) -> bool {
    let reply = reply.replace("\r\n", "\n");
    reply
        .rsplit_once(sql)
        .is_some_and(|(_, rest)| rest.trim_start().starts_with([';', '`', '<', '[']))
}

pub(crate) fn without_reasoning(reply: &str) -> &str {
    for (opening, closing) in
        [("<think>", "</think>"), ("<thinking>", "</thinking>"), ("<reasoning>", "</reasoning>")]
    {
        let is_opened = reply.trim_start().starts_with(opening);
        // Some templates write the opening tag themselves. One in quotes is part of a query.
        let closes = |(at, _): &(usize, &str)| {
            !reply[..*at].ends_with('\'')
                && (is_opened || reply[at + closing.len()..].starts_with(['\n', '\r']))
        };
        match reply.match_indices(closing).find(closes) {
            Some((at, _)) => return &reply[at + closing.len()..],
            None if is_opened => return "",
            None => {}
        }
    }
    reply
}

struct Block<'a> {
    text: &'a str,
    is_closed: bool,
}

/// Fenced blocks, the likeliest answer first: a model that corrects itself means its last.
fn fenced(reply: &str) -> Vec<Block<'_>> {
    let (mut blocks, mut alternatives) = (Vec::new(), Vec::new());
    let mut rest = reply;
    while let Some((lead, opened)) = rest.split_once("```") {
        let tag = opened.split(char::is_whitespace).next().unwrap_or_default();
        let body = if starts_with_word(tag, &QUERY_WORDS) || tag.contains('`') {
            opened
        } else {
            &opened[tag.len()..]
        };
        let end = outside_quotes(body)
            .find(|at| body[*at..].starts_with("```"))
            .or_else(|| body.find("\n```"));
        let block = Block { text: &body[..end.unwrap_or(body.len())], is_closed: end.is_some() };
        let is_aside = ["alternativ", "if you", "could also", "can also"]
            .iter()
            .any(|it| lead.to_lowercase().contains(it));
        if is_aside && !blocks.is_empty() {
            alternatives.push(block)
        } else {
            blocks.insert(0, block)
        }
        rest = end.map_or("", |end| body[end..].trim_start_matches(['\n', '`']));
    }
    blocks.into_iter().chain(alternatives).collect()
}

fn between<'a>(
    reply: &'a str,
    opening: &'a str,
    closing: &'a str,
) -> impl Iterator<Item = Block<'a>> {
    let mut rest = reply;
    let next = move || {
        let (text, after) = rest.split_once(opening)?.1.split_once(closing)?;
        rest = after;
        Some(Block { text, is_closed: true })
    };
    std::iter::from_fn(next).take(MOST_STARTS)
}

/// The `sql` or `query` of a JSON object, which may have raw line breaks in its strings.
fn json_field(reply: &str) -> Option<String> {
    ["\"sql\"", "\"SQL\"", "\"sql_query\"", "\"query\""].iter().find_map(|key| {
        let value = reply.split_once(key)?.1.trim_start().strip_prefix(':')?.trim_start();
        let escaped = value.replace('\n', "\\n").replace('\t', "\\t");
        serde_json::Deserializer::from_str(&escaped).into_iter::<String>().next()?.ok()
    })
}

fn in_block<'a>(block: &Block<'a>, guard: &Guard) -> Option<(Quality, &'a str)> {
    let text = block.text.trim();
    let start = outside_quotes(text).find(|at| !text[*at..].starts_with(char::is_whitespace))?;
    let (sql, is_ended) = first_statement(text);
    judge(sql, guard).or_else(|| {
        let looks_like_one = starts_with_word(text[start..].trim_start_matches('('), &QUERY_WORDS);
        (looks_like_one && (block.is_closed || is_ended)).then_some((Quality::Broken, sql))
    })
}

fn in_prose<'a>(reply: &'a str, guard: &Guard) -> Option<(Quality, &'a str)> {
    let after_break = reply.match_indices(['\n', ':', ']']).map(|(at, _)| at + 1);
    let mid_sentence = reply.match_indices(" SELECT ").map(|(at, _)| at);
    let mut starts: Vec<usize> = [0].into_iter().chain(after_break).chain(mid_sentence).collect();
    starts.sort_unstable();
    let texts = starts.into_iter().map(|at| reply[at..].trim_start());
    let is_start = |text: &&str| {
        starts_with_word(text.trim_start_matches('('), &QUERY_WORDS)
            || starts_with_word(text, &WRITE_WORDS)
    };
    for text in texts.filter(is_start).take(MOST_STARTS) {
        let (whole, is_ended) = first_statement(text);
        let sql = without_trailing_prose(whole);
        if let Some(found) =
            judge(sql, guard).filter(|it| it.0 == Quality::Query || is_shouted(text) || is_ended)
        {
            return Some(found);
        }
        // A later start would be a subquery of this one.
        if is_shouted(text) && starts_with_word(text, &QUERY_WORDS) {
            return (is_ended || !is_unfinished(sql)).then_some((Quality::Broken, sql));
        }
    }
    None
}

fn judge<'a>(sql: &'a str, guard: &Guard) -> Option<(Quality, &'a str)> {
    match guard.admit(sql).map_err(|refusal| refusal.kind) {
        // "Select everything" parses, as a column with no table.
        Ok(_) if sql.starts_with("Select ") && !sql.to_lowercase().contains("from") => None,
        Ok(_)
        | Err(RefusalKind::UnknownFunction | RefusalKind::Forbidden | RefusalKind::TooLarge) => {
            Some((Quality::Query, sql))
        }
        Err(RefusalKind::NotReadOnly) => Some((Quality::Write, sql)),
        Err(RefusalKind::Syntax | RefusalKind::Empty) => None,
    }
}

/// Up to the first semicolon, and whether there was one. A write after it is kept, to be refused.
fn first_statement(text: &str) -> (&str, bool) {
    let end = outside_quotes(text).find(|at| {
        text[*at..].starts_with(';')
            || text[*at..].starts_with("```")
            || text[*at..].starts_with("[/SQL]")
    });
    match end {
        Some(end)
            if is_shouted(text[end + 1..].trim_start())
                && starts_with_word(text[end + 1..].trim_start(), &WRITE_WORDS) =>
        {
            (text.trim(), true)
        }
        Some(end) => (text[..end].trim(), true),
        None => (text.trim(), false),
    }
}

/// Cuts at the first line that reads as a sentence or a label, and not as more SQL.
fn without_trailing_prose(text: &str) -> &str {
    let is_prose = |at: &usize| {
        let line = text[at + 1..].lines().next().unwrap_or_default();
        let first = line.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        let is_capitalised =
            first.starts_with(char::is_uppercase) && first.contains(char::is_lowercase);
        let is_label = line[first.len()..].starts_with(": ") || line[first.len()..] == *":";
        let is_sentence = text[..*at].ends_with('\n') || line.ends_with(['.', ':']);
        (is_capitalised
            && (is_label || is_sentence)
            && !CLAUSE_WORDS.split(' ').any(|it| it.eq_ignore_ascii_case(first)))
            || line.starts_with(['#', '*']) && text[..*at].ends_with('\n')
    };
    let end = outside_quotes(text).filter(|at| text[*at..].starts_with('\n')).find(is_prose);
    text[..end.unwrap_or(text.len())].trim_end()
}

fn is_unfinished(sql: &str) -> bool {
    let count = |mark: char| outside_quotes(sql).filter(|at| sql[*at..].starts_with(mark)).count();
    let last_word = sql.rsplit(char::is_whitespace).next().unwrap_or_default();
    sql.matches('\'').count() % 2 == 1
        || count('(') > count(')')
        || sql.ends_with(['=', '<', '>', ',', '.', '+', '-', '/'])
        || CLAUSE_WORDS
            .split(' ')
            .chain(["by", "in", "not"])
            .any(|it| it.eq_ignore_ascii_case(last_word))
}

fn starts_with_word(text: &str, words: &[&str]) -> bool {
    let first = text.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
    words.iter().any(|it| it.eq_ignore_ascii_case(first))
}

/// SQL's keywords are often in capitals, and a sentence's first word never is.
fn is_shouted(text: &str) -> bool {
    text.chars().take(4).all(|it| it.is_ascii_uppercase())
}

/// The offsets of the characters that are in no string, quoted name or comment.
fn outside_quotes(text: &str) -> impl Iterator<Item = usize> {
    let mut resume = 0;
    text.char_indices().filter_map(move |(at, character)| {
        if at < resume {
            return None;
        }
        let (opening, closing) = match character {
            '\'' => (1, "'"),
            '"' => (1, "\""),
            '-' if text[at..].starts_with("--") => (2, "\n"),
            '/' if text[at..].starts_with("/*") => (2, "*/"),
            _ => return Some(at),
        };
        resume = text[at + opening..]
            .find(closing)
            .map_or(text.len(), |end| at + opening + end + closing.len());
        None
    })
}
