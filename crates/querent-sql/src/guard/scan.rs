//! Finds comments and quoted text by each engine's own rules.
//!
//! The parser's tokenizer follows those rules only roughly, and any difference lets code hide in
//! what it takes for a string or a comment. This scan is the second opinion it is held to.

use std::ops::Range;

use super::refusal::{Refusal, RefusalKind};
use crate::Dialect::{self, Duckdb, Mssql, Mysql, Oracle, Postgres, Sqlite};
use crate::Span;

/// Positions count characters, as the tokenizer's do.
pub(super) struct Scan {
    /// The text with its comments blanked out. Every character keeps its line and column.
    pub masked: Vec<char>,
    /// Each string and quoted name, from its opening quote to just past its closing one.
    pub quoted: Vec<Range<usize>>,
    /// False when a string was altered so that the tokenizer could read it.
    pub is_exact: bool,
}

pub(super) fn scan(dialect: Dialect, sql: &str) -> Result<Scan, Refusal> {
    let mut scanner = Scanner::new(dialect, sql);
    if let Some(index) = scanner.scan.masked.iter().position(|&c| c == '\0') {
        return Err(scanner.syntax(index, "the SQL holds a NUL character", "remove it"));
    }
    while let Some(character) = scanner.peek(0) {
        scanner.step(character)?;
    }
    Ok(scanner.scan)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lexeme<'a> {
    pub kind: LexemeKind,
    /// As it is written, with any quotes.
    pub text: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LexemeKind {
    Word,
    /// With any letters that it runs into.
    Number,
    Text,
    /// SQLite and MySQL may read one in double quotes as a text.
    QuotedName,
    Comment,
    /// A sign or a space.
    Mark,
    /// All from a quote or a comment whose end is in doubt.
    Unread,
}

impl Lexeme<'_> {
    pub fn is_blank(&self) -> bool {
        self.kind == LexemeKind::Comment || self.text.trim().is_empty()
    }

    /// Without its quotes. A doubled quote becomes one, and other escapes stay.
    pub fn unquoted(&self) -> String {
        let text = self.text;
        if !matches!(self.kind, LexemeKind::Text | LexemeKind::QuotedName) {
            return text.to_owned();
        }
        if let Some((tag, rest)) = text.strip_prefix('$').and_then(|it| it.split_once('$')) {
            return rest[..rest.len() - tag.len() - 2].to_owned();
        }
        let (inner, closer) = text[1..].split_at(text.len() - 2);
        inner.replace(&closer.repeat(2), closer)
    }
}

/// Splits any text, for those who read SQL that the guard may not admit. Nothing is left out.
pub fn lexemes(dialect: Dialect, sql: &str) -> Vec<Lexeme<'_>> {
    let offsets = Vec::from_iter(sql.char_indices().map(|it| it.0).chain([sql.len()]));
    // No refusal is shown, and placing each would take a pass over the text.
    let mut scanner = Scanner { sql: "", ..Scanner::new(dialect, sql) };
    let mut lexemes = Vec::new();
    while let Some(first) = scanner.peek(0) {
        let start = scanner.position;
        let kind = scanner.lenient_step(first);
        let mut add = |kind: LexemeKind, from: usize, to: usize| {
            let text = &sql[offsets[from]..offsets[to]];
            lexemes.extend((from < to).then_some(Lexeme { kind, text }));
        };
        let Some(quoted) = scanner.scan.quoted.pop() else {
            add(kind, start, scanner.position);
            continue;
        };
        // The `E` of `E'…'`.
        add(LexemeKind::Word, start, quoted.start);
        let is_text = sql[offsets[quoted.start]..].starts_with(['\'', '$']);
        let kind = if is_text { LexemeKind::Text } else { LexemeKind::QuotedName };
        add(kind, quoted.start, quoted.end);
    }
    lexemes
}

struct Scanner<'a> {
    dialect: Dialect,
    sql: &'a str,
    scan: Scan,
    position: usize,
    /// PostgreSQL continues `E'…'`, escapes and all, in a plain string on a later line.
    follows_escape_string: bool,
}

impl<'a> Scanner<'a> {
    fn new(dialect: Dialect, sql: &'a str) -> Self {
        let scan = Scan { masked: sql.chars().collect(), quoted: Vec::new(), is_exact: true };
        Self { dialect, sql, scan, position: 0, follows_escape_string: false }
    }

    /// Moves on even past what is refused, and says what it passed, unless that was quoted.
    fn lenient_step(&mut self, first: char) -> LexemeKind {
        let start = self.position;
        let is_refused = self.step(first).is_err();
        let is_parameter = self.dialect == Sqlite && matches!(first, '@' | ':' | '#' | '?');
        if first.is_ascii_digit() {
            while self.peek(0).is_some_and(|c| self.is_word_part(c)) {
                self.position += 1;
            }
            LexemeKind::Number
        } else if is_parameter || is_invisible(first) {
            self.position = start + 1;
            LexemeKind::Mark
        } else if is_refused {
            self.position = self.scan.masked.len();
            LexemeKind::Unread
        } else if self.scan.masked[start] == ' ' {
            LexemeKind::Comment
        } else if self.is_word_part(first) {
            LexemeKind::Word
        } else {
            LexemeKind::Mark
        }
    }

    fn step(&mut self, character: char) -> Result<(), Refusal> {
        match character {
            ' ' | '\t' | '\n' | '\r' | '\x0c' => self.position += 1,
            '-' if self.starts_dash_comment() => self.line_comment()?,
            '#' if self.dialect == Mysql => self.line_comment()?,
            '/' if self.peek(1) == Some('*') => self.block_comment()?,
            '\'' if self.follows_escape_string => self.quote('\'', true)?,
            _ => {
                self.follows_escape_string = false;
                self.code(character)?;
            }
        }
        Ok(())
    }

    fn code(&mut self, character: char) -> Result<(), Refusal> {
        let start = self.position;
        match (character, self.dialect) {
            ('\'' | '"', _) => self.quote(character, self.dialect == Mysql),
            ('`', Mysql | Sqlite) => self.quote('`', false),
            ('[', Mssql | Sqlite) => self.quote(']', false),
            ('$', Postgres | Duckdb) => self.dollar_quote(),
            // A parameter's name may run on through quotes, as in `$a(')`.
            ('$' | '@' | ':' | '#' | '?', Sqlite) => {
                Err(self.syntax(start, "the query has a parameter", "write the value in its place"))
            }
            ('0'..='9', _) => self.number(),
            _ if is_invisible(character) => Err(self.syntax(
                start,
                &format!("the SQL holds the invisible character U+{:04X}", u32::from(character)),
                "replace it with a plain space",
            )),
            _ if character != '$' && self.is_word_part(character) => self.word(),
            _ => {
                self.position += 1;
                Ok(())
            }
        }
    }

    fn starts_dash_comment(&self) -> bool {
        let ends_marker = |c: char| c == ' ' || c.is_ascii_control();
        self.looking_at("--") && (self.dialect != Mysql || self.peek(2).is_none_or(ends_marker))
    }

    fn line_comment(&mut self) -> Result<(), Refusal> {
        let start = self.position;
        while let Some(character) = self.peek(0) {
            let is_odd_break = match character {
                '\n' => break,
                '\r' if matches!(self.dialect, Postgres | Duckdb) => break,
                '\r' => self.peek(1).is_some_and(|next| next != '\n'),
                _ => matches!(character, '\u{85}' | '\u{2028}' | '\u{2029}'),
            };
            // These two engines do not document what ends a line.
            if is_odd_break && matches!(self.dialect, Mssql | Oracle) {
                let message = "a comment holds an unusual line break";
                return Err(self.syntax(self.position, message, "end it with a plain newline"));
            }
            self.position += 1;
        }
        self.blank(start);
        Ok(())
    }

    fn block_comment(&mut self) -> Result<(), Refusal> {
        let start = self.position;
        let nests = matches!(self.dialect, Postgres | Duckdb | Mssql);
        let mut depth = 1;
        self.position += 2;
        while depth > 0 {
            if self.looking_at("*/") {
                depth -= 1;
                self.position += 2;
            } else if nests && self.looking_at("/*") {
                depth += 1;
                self.position += 2;
            } else if self.peek(0).is_some() {
                self.position += 1;
            } else if self.dialect == Sqlite {
                break;
            } else {
                return Err(self.syntax(start, "a comment is never closed", "end it with */"));
            }
        }
        if self.dialect == Mysql && is_executable(&self.lower_case(start + 2)) {
            let message = "the server would act on what is in this comment";
            let refusal = Refusal::new(RefusalKind::Forbidden, message, "remove the comment");
            return Err(self.locate(refusal, start));
        }
        self.blank(start);
        Ok(())
    }

    fn quote(&mut self, closer: char, has_escapes: bool) -> Result<(), Refusal> {
        let start = self.position;
        let closer_doubles = !(closer == ']' && self.dialect == Sqlite);
        self.position += 1;
        loop {
            match self.peek(0) {
                None => return Err(self.unclosed(start)),
                Some('\\') if has_escapes => {
                    // The tokenizer knows no escapes in DuckDB, so respell `\'` as `''`.
                    if self.dialect == Duckdb && self.peek(1) == Some('\'') {
                        self.scan.masked[self.position] = '\'';
                    }
                    self.position += 2;
                }
                // SQL Server drops both characters, so the name would not be the one checked.
                Some('\\')
                    if self.dialect == Mssql
                        && closer != '\''
                        && matches!(self.peek(1), Some('\n' | '\r')) =>
                {
                    return Err(self.syntax(
                        start,
                        "a name runs over two lines",
                        "write it on one",
                    ));
                }
                Some(c) if c != closer => self.position += 1,
                Some('"') if self.dialect == Oracle && self.peek(1) == Some('"') => {
                    let message =
                        "Oracle reads \"\" as the end of one name and the start of another";
                    return Err(self.syntax(start, message, "put a space between them"));
                }
                Some(_) if closer_doubles && self.peek(1) == Some(closer) => self.position += 2,
                Some(_) => break,
            }
        }
        self.position += 1;
        self.scan.quoted.push(start..self.position);
        Ok(())
    }

    fn dollar_quote(&mut self) -> Result<(), Refusal> {
        let start = self.position;
        self.position += 1;
        if self.peek(0).is_some_and(|c| c.is_ascii_digit()) {
            return Ok(());
        }
        while self.peek(0).is_some_and(|c| c != '$' && self.is_word_part(c)) {
            self.position += 1;
        }
        if self.peek(0) != Some('$') {
            return Ok(());
        }
        self.position += 1;
        let delimiter = self.scan.masked[start..self.position].to_vec();
        self.quoted_until(start, &delimiter)
    }

    /// Oracle's `q'[…]'`.
    fn delimited_quote(&mut self) -> Result<(), Refusal> {
        let start = self.position;
        let closer = match self.peek(1) {
            Some('[') => ']',
            Some('(') => ')',
            Some('{') => '}',
            Some('<') => '>',
            Some(other) => other,
            None => return Err(self.unclosed(start)),
        };
        self.position += 2;
        self.quoted_until(start, &[closer, '\''])
    }

    fn quoted_until(&mut self, start: usize, delimiter: &[char]) -> Result<(), Refusal> {
        let rest = &self.scan.masked[self.position..];
        let length = rest.windows(delimiter.len()).position(|window| window == delimiter);
        self.position += length.ok_or_else(|| self.unclosed(start))? + delimiter.len();
        self.scan.quoted.push(start..self.position);
        Ok(())
    }

    fn word(&mut self) -> Result<(), Refusal> {
        let start = self.position;
        while self.peek(0).is_some_and(|c| self.is_word_part(c)) {
            self.position += 1;
        }
        if !matches!(self.peek(0), Some('\'' | '&')) {
            return Ok(());
        }
        match (self.lower_case(start).as_str(), self.dialect) {
            ("e", Postgres | Duckdb) if self.looking_at("'") => {
                if self.dialect == Duckdb {
                    self.blank(start);
                    self.scan.is_exact = false;
                }
                self.follows_escape_string = true;
                self.quote('\'', true)
            }
            ("q" | "nq", Oracle) if self.looking_at("'") => self.delimited_quote(),
            ("u", Postgres | Duckdb) if self.looking_at("&\"") => Err(self.syntax(
                start,
                "a name written as U&\"…\" cannot be checked",
                "write the name in plain characters",
            )),
            _ => Ok(()),
        }
    }

    /// Engines disagree on where `1e`, `1.e` and `0x` end, so a number may not run into a word.
    fn number(&mut self) -> Result<(), Refusal> {
        let start = self.position;
        let follows_point = start > 0 && self.scan.masked[start - 1] == '.';
        let is_digit = |c: char| c.is_ascii_digit() || c == '_';
        let has_radix = self.looking_at("0")
            && matches!(self.peek(1), Some('x' | 'X' | 'b' | 'B' | 'o' | 'O'))
            && self.peek(2).is_some_and(|c| c.is_ascii_hexdigit());
        if has_radix {
            self.position += 2;
            self.skip(|c| c.is_ascii_hexdigit() || c == '_');
        } else {
            self.skip(is_digit);
            let whole_part_end = self.position;
            if self.looking_at(".") {
                self.position += 1;
                self.skip(is_digit);
            }
            let sign = usize::from(matches!(self.peek(1), Some('+' | '-')));
            if matches!(self.peek(0), Some('e' | 'E'))
                && self.peek(1 + sign).is_some_and(|c| c.is_ascii_digit())
            {
                self.position += 1 + sign;
                self.skip(is_digit);
            }
            // A MySQL name may start with digits.
            let is_decimal = follows_point && !self.follows_name(start - 1);
            if self.dialect == Mysql && self.position == whole_part_end && !is_decimal {
                return self.word();
            }
            if self.dialect == Oracle && matches!(self.peek(0), Some('f' | 'F' | 'd' | 'D')) {
                self.position += 1;
            }
        }
        if self.peek(0).is_some_and(|c| self.is_word_part(c)) {
            let hint = "put a space between them, or quote a name that starts with a digit";
            return Err(self.syntax(start, "a number runs into the word after it", hint));
        }
        Ok(())
    }

    fn follows_name(&self, index: usize) -> bool {
        self.scan.masked[..index].last().is_some_and(|&c| c == '`' || self.is_word_part(c))
    }

    fn is_word_part(&self, c: char) -> bool {
        c.is_ascii_alphanumeric()
            || matches!(c, '_' | '$')
            || (c == '#' && matches!(self.dialect, Mssql | Oracle))
            || (!c.is_ascii() && !is_invisible(c))
    }

    fn peek(&self, ahead: usize) -> Option<char> {
        self.scan.masked.get(self.position + ahead).copied()
    }

    fn looking_at(&self, text: &str) -> bool {
        text.chars().enumerate().all(|(ahead, c)| self.peek(ahead) == Some(c))
    }

    fn skip(&mut self, matches: impl Fn(char) -> bool) {
        while self.peek(0).is_some_and(&matches) {
            self.position += 1;
        }
    }

    fn lower_case(&self, start: usize) -> String {
        self.scan.masked[start..self.position].iter().map(char::to_ascii_lowercase).collect()
    }

    fn blank(&mut self, start: usize) {
        for character in &mut self.scan.masked[start..self.position] {
            if *character != '\n' {
                *character = ' ';
            }
        }
    }

    fn unclosed(&self, start: usize) -> Refusal {
        self.syntax(start, "a quote is never closed", "close it, and double any quote inside it")
    }

    fn syntax(&self, index: usize, message: &str, hint: &str) -> Refusal {
        self.locate(Refusal::new(RefusalKind::Syntax, message, hint), index)
    }

    fn locate(&self, refusal: Refusal, index: usize) -> Refusal {
        let found = self.sql.char_indices().nth(index);
        Refusal {
            span: found.map(|(start, c)| Span { start, end: start + c.len_utf8() }),
            ..refusal
        }
    }
}

/// One engine reads these as a space, another as part of a name.
fn is_invisible(c: char) -> bool {
    c.is_control()
        || c.is_whitespace()
        || matches!(c, '\u{ad}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}')
        || matches!(c, '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// MySQL runs `/*! */`, MariaDB `/*M! */` and TiDB `/*T! */`, and some hints lift the time limit.
fn is_executable(comment: &str) -> bool {
    const SETTING_HINTS: [&str; 3] = ["set_var", "max_execution_time", "resource_group"];
    ["!", "m!", "t!"].iter().any(|marker| comment.starts_with(marker))
        || (comment.starts_with('+') && SETTING_HINTS.iter().any(|hint| comment.contains(hint)))
}
