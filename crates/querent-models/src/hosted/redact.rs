//! Makes a server's words safe to show. Servers echo keys, and terminals obey control characters.

use secrecy::{ExposeSecret, SecretString};

const MAX_QUOTED_CHARS: usize = 300;
/// A run this long from a secret counts as the secret, since servers cut keys short.
const TELLING_CHARS: usize = 10;
const REDACTED: &str = "[redacted]";

#[derive(Default)]
pub(super) struct Redactor {
    secrets: Vec<SecretString>,
}

impl Redactor {
    pub fn hide(&mut self, secret: &str) {
        // Text is judged word by word, so a secret with spaces is hidden word by word.
        self.secrets.extend(secret.split_whitespace().map(SecretString::from));
    }

    /// One short line without secrets.
    pub fn quote(&self, text: &str) -> String {
        // Invisible characters go first, lest their removal put a secret back together.
        let visible: String = text
            .chars()
            .filter(|&character| character.is_whitespace() || !is_invisible(character))
            .collect();
        let mut line = String::new();
        for word in visible.split_whitespace() {
            if !line.is_empty() {
                line.push(' ');
            }
            line.push_str(if self.reveals_secret(word) { REDACTED } else { word });
            if let Some((end, _)) = line.char_indices().nth(MAX_QUOTED_CHARS) {
                line.truncate(end);
                line.push('…');
                break;
            }
        }
        line.trim_end_matches('.').to_owned()
    }

    fn reveals_secret(&self, word: &str) -> bool {
        // A key that the server masked still shows both its ends.
        word.contains("***")
            || self.secrets.iter().any(|secret| reveals(word, secret.expose_secret()))
    }
}

fn reveals(word: &str, secret: &str) -> bool {
    if secret.len() >= TELLING_CHARS {
        return (0..=secret.len() - TELLING_CHARS)
            .filter_map(|start| secret.get(start..start + TELLING_CHARS))
            .any(|run| word.contains(run))
            || word.contains(secret);
    }
    // A stand-in key such as "x" must not blot out every word with that letter.
    word.match_indices(secret).any(|(start, _)| {
        !word[..start].ends_with(char::is_alphanumeric)
            && !word[start + secret.len()..].starts_with(char::is_alphanumeric)
    })
}

/// Control characters, and those that have no width or reorder the text around them.
fn is_invisible(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}'
        )
}
