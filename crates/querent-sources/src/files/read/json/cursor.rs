//! Walks through JSON text without building it.
//!
//! Unlike `serde_json` it keeps every digit of a number, and takes what other programs write:
//! `NaN`, `Infinity`, comments and a comma at the end.

use std::borrow::Cow;

const DEEPEST: usize = 100;

#[derive(Debug)]
pub(super) enum Stop {
    /// The text ends inside a value.
    End,
    Invalid {
        at: usize,
    },
    TooDeep,
}

pub(super) type Parsed<T = ()> = Result<T, Stop>;

pub(super) enum Scalar<'a> {
    Null,
    Boolean(&'a str),
    Number(&'a str),
    String(Cow<'a, str>),
}

pub(super) struct Cursor<'a> {
    text: &'a str,
    pub at: usize,
    depth: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, depth: 0 }
    }

    /// Moves to the next token, and returns its first byte.
    pub fn peek(&mut self) -> Parsed<u8> {
        loop {
            let until = |end: &str| self.text[self.at + 2..].find(end).map(|it| it + 2 + end.len());
            self.at += match self.text.as_bytes()[self.at..] {
                [] | [b'/'] => return Err(Stop::End),
                [b' ' | b'\n' | b'\r' | b'\t', ..] => 1,
                [b'/', b'/', ..] => until("\n").ok_or(Stop::End)?,
                [b'/', b'*', ..] => until("*/").ok_or(Stop::End)?,
                [byte, ..] => return Ok(byte),
            };
        }
    }

    pub fn take(&mut self, byte: u8) -> Parsed<bool> {
        let is_next = self.peek()? == byte;
        self.at += usize::from(is_next);
        Ok(is_next)
    }

    fn expect(&mut self, byte: u8) -> Parsed {
        if self.take(byte)? { Ok(()) } else { Err(Stop::Invalid { at: self.at }) }
    }

    /// What follows an item: a comma, or the end of its list.
    pub fn after_item(&mut self, closing: u8) -> Parsed {
        if self.peek()? == closing { Ok(()) } else { self.expect(b',') }
    }

    /// `read` must take each item.
    pub fn items(&mut self, read: impl FnMut(&mut Self) -> Parsed) -> Parsed {
        self.list(*b"[]", read)
    }

    /// `read` must take each member's value.
    pub fn members(&mut self, mut read: impl FnMut(&mut Self, Cow<'a, str>) -> Parsed) -> Parsed {
        self.list(*b"{}", |cursor| {
            let key = cursor.string()?;
            cursor.expect(b':')?;
            read(cursor, key)
        })
    }

    fn list(&mut self, brackets: [u8; 2], mut read: impl FnMut(&mut Self) -> Parsed) -> Parsed {
        self.expect(brackets[0])?;
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err(Stop::TooDeep);
        }
        while !self.take(brackets[1])? {
            read(self)?;
            self.after_item(brackets[1])?;
        }
        self.depth -= 1;
        Ok(())
    }

    /// Takes any value, and returns its text.
    pub fn value(&mut self) -> Parsed<&'a str> {
        let (first, start) = (self.peek()?, self.at);
        match first {
            b'[' => self.items(|it| it.value().map(drop))?,
            b'{' => self.members(|it, _| it.value().map(drop))?,
            _ => drop(self.scalar()?),
        }
        Ok(&self.text[start..self.at])
    }

    pub fn scalar(&mut self) -> Parsed<Scalar<'a>> {
        if self.peek()? == b'"' {
            return self.string().map(Scalar::String);
        }
        let rest = &self.text[self.at..];
        let is_part = |c: char| c.is_ascii_alphanumeric() || matches!(c, '+' | '-' | '.');
        // Outside any list, nothing has to follow a value.
        let end = rest.find(|c| !is_part(c)).or((self.depth == 0).then_some(rest.len()));
        let word = &rest[..end.ok_or(Stop::End)?];
        let scalar = match word {
            "null" => Scalar::Null,
            "true" | "false" => Scalar::Boolean(word),
            _ if word.parse::<f64>().is_ok() => Scalar::Number(word),
            _ if word.len() == rest.len() => return Err(Stop::End),
            _ => return Err(Stop::Invalid { at: self.at }),
        };
        self.at += word.len();
        Ok(scalar)
    }

    fn string(&mut self) -> Parsed<Cow<'a, str>> {
        self.expect(b'"')?;
        let (start, mut has_escapes) = (self.at, false);
        loop {
            match self.text.as_bytes().get(self.at).ok_or(Stop::End)? {
                b'"' => break,
                b'\n' => return Err(Stop::Invalid { at: self.at }),
                b'\\' => (has_escapes, self.at) = (true, self.at + 2),
                _ => self.at += 1,
            }
        }
        self.at += 1;
        let inner = &self.text[start..self.at - 1];
        // Half a surrogate pair is what a cut tweet ends with. It stays as it is written.
        let unescaped = has_escapes.then(|| serde_json::from_str(&self.text[start - 1..self.at]));
        Ok(unescaped.and_then(Result::<String, _>::ok).map_or(inner.into(), Cow::Owned))
    }
}

/// Without the white space between its tokens.
pub(super) fn compact(json: &str) -> String {
    let (mut is_in_string, mut is_escaped) = (false, false);
    let is_kept = |c: &char| {
        is_in_string ^= *c == '"' && !is_escaped;
        is_escaped = *c == '\\' && !is_escaped;
        is_in_string || !c.is_ascii_whitespace()
    };
    json.chars().filter(is_kept).collect()
}
