//! Splits SQL that may stop anywhere, even inside a word or a string.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    Word(&'a str),
    /// A name in quotes, without them. A quote within it is still doubled.
    Quoted(&'a str),
    /// A string, in the same way.
    Text(&'a str),
    Number,
    Mark(char),
}

impl<'a> Token<'a> {
    pub fn name(&self) -> Option<&'a str> {
        match self {
            Self::Word(name) | Self::Quoted(name) => Some(name),
            _ => None,
        }
    }

    pub fn is(&self, name: &str) -> bool {
        self.name().is_some_and(|it| it.eq_ignore_ascii_case(name))
    }
}

pub(super) struct Lexed<'a> {
    pub tokens: Vec<Token<'a>>,
    /// The text ends within its last token, which may yet grow.
    pub is_growing: bool,
    /// It ends within quotes or a comment.
    pub is_open: bool,
    /// It ends with this quote, which closes a name unless a second follows.
    pub last_quote: Option<char>,
}

pub(super) fn lex(sql: &str) -> Lexed<'_> {
    let mut lexed =
        Lexed { tokens: Vec::new(), is_growing: false, is_open: false, last_quote: None };
    let mut rest = sql.trim_start();
    while let Some(first) = rest.chars().next() {
        let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
        let enclosed = |opening: usize, closing: &str| {
            rest[opening..].find(closing).map(|end| opening + end + closing.len())
        };
        let (token, length) = match first {
            '\'' | '"' | '`' | '[' => {
                let closing = if first == '[' { "]" } else { &rest[..1] };
                let mut length = enclosed(1, closing);
                while let Some(end) =
                    length.filter(|it| first != '[' && rest[*it..].starts_with(closing))
                {
                    length = enclosed(end + 1, closing);
                }
                lexed.last_quote = Some(first).filter(|_| length == Some(rest.len()));
                let inner = &rest[1..length.map_or(rest.len(), |it| it - 1)];
                (
                    Some(if first == '\'' { Token::Text(inner) } else { Token::Quoted(inner) }),
                    length,
                )
            }
            '-' if rest.starts_with("--") => (None, enclosed(2, "\n")),
            '/' if rest.starts_with("/*") => (None, enclosed(2, "*/")),
            _ if first.is_ascii_digit() => (
                Some(Token::Number),
                Some(rest.find(|c| !is_word(c) && c != '.').unwrap_or(rest.len())),
            ),
            _ if is_word(first) => {
                let length = rest.find(|c| !is_word(c)).unwrap_or(rest.len());
                lexed.is_growing = length == rest.len();
                (Some(Token::Word(&rest[..length])), Some(length))
            }
            _ => (Some(Token::Mark(first)), Some(first.len_utf8())),
        };
        lexed.tokens.extend(token);
        lexed.is_open = length.is_none();
        lexed.is_growing |= lexed.is_open && token.is_some();
        rest = rest[length.unwrap_or(rest.len())..].trim_start();
    }
    lexed
}
