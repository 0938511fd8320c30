//! A model's tokens, and the settings that llama.cpp needs to split text as the model expects.

mod byte_level;
mod sentencepiece;
mod settings;
mod word_piece;

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use super::config::Config;
use super::gguf::{Header, Value};
use super::{ConvertError, files};
use byte_level::TokenizerFile;
use settings::Settings;
pub(super) use word_piece::WordPiece;

const TOKENIZER_FILE: &str = "tokenizer.json";
const SENTENCEPIECE_FILE: &str = "tokenizer.model";
const SETTINGS_FILE: &str = "tokenizer_config.json";
const ADDED_TOKENS_FILE: &str = "added_tokens.json";
const TEMPLATE_FILE: &str = "chat_template.jinja";
const WORD_LIST_FILE: &str = "vocab.txt";

/// All that is read here. No model has every one.
pub(crate) const TOKENIZER_FILES: [&str; 6] = [
    TOKENIZER_FILE, SENTENCEPIECE_FILE, SETTINGS_FILE, ADDED_TOKENS_FILE, TEMPLATE_FILE,
    WORD_LIST_FILE,
];

/// Low enough that SentencePiece never merges its way to the token.
const UNREACHABLE_SCORE: f32 = -10_000.0;

pub(super) struct Vocabulary {
    /// One for each row of the embedding.
    tokens: Vec<Token>,
    splitter: Splitter,
    start: u32,
    end: u32,
    unknown: Option<u32>,
    adds_start: bool,
    chat_template: Option<String>,
}

struct Token {
    text: String,
    score: f32,
    kind: TokenKind,
}

/// Numbered as both SentencePiece and llama.cpp number them.
#[derive(Clone, Copy, PartialEq, Eq)]
enum TokenKind {
    Normal = 1,
    Unknown = 2,
    Control = 3,
    UserDefined = 4,
    Unused = 5,
    Byte = 6,
}

enum Splitter {
    ByteLevel { pre_tokenizer: &'static str, merges: Vec<String> },
    SentencePiece { adds_space: bool },
}

/// What a tokenizer's main file gives.
struct Base {
    tokens: BTreeMap<u32, Token>,
    splitter: Splitter,
}

impl Vocabulary {
    pub fn read(folder: &Path, config: &Config) -> Result<Self, ConvertError> {
        let settings = Settings::read(folder)?;
        let tokenizer: Option<TokenizerFile> =
            files::read_optional_json(&folder.join(TOKENIZER_FILE))?;
        let sentencepiece_path = folder.join(SENTENCEPIECE_FILE);
        let (Base { mut tokens, splitter }, adds_start) = match &tokenizer {
            Some(tokenizer) if tokenizer.is_byte_level() => (
                tokenizer.base(&folder.join(TOKENIZER_FILE))?,
                tokenizer.adds_start() || settings.add_bos_token == Some(true),
            ),
            _ if sentencepiece_path.exists() => (
                sentencepiece::read(&sentencepiece_path, settings.add_prefix_space)?,
                settings.add_bos_token.unwrap_or(true),
            ),
            _ => {
                return Err(ConvertError::unsupported(
                    "it has neither a byte-level tokenizer.json nor a SentencePiece tokenizer.model",
                ));
            }
        };
        if tokens.keys().next_back().is_some_and(|&last| last >= config.vocabulary_size) {
            let detail = "its tokenizer has more tokens than the vocab_size in config.json";
            return Err(ConvertError::damaged(folder, detail));
        }

        let listed: BTreeMap<String, u32> =
            files::read_optional_json(&folder.join(ADDED_TOKENS_FILE))?.unwrap_or_default();
        for (text, id) in &listed {
            add_token(&mut tokens, *id, text, false);
        }
        let described = tokenizer.iter().flat_map(TokenizerFile::added_tokens);
        for (id, added) in described.chain(settings.added_tokens()) {
            add_token(&mut tokens, id, &added.content, added.special);
        }
        let tokens = fill_gaps(tokens, config.vocabulary_size);
        if let Some(text) = repeated_text(&tokens) {
            let detail = format!("its tokenizer has the token {text:?} twice");
            return Err(ConvertError::damaged(folder, detail));
        }

        let id_of = |text: Option<&str>, otherwise: Option<u32>| {
            let position = tokens.iter().position(|token| Some(token.text.as_str()) == text);
            position.map(|id| id as u32).or(otherwise).filter(|&id| id < config.vocabulary_size)
        };
        let start = id_of(settings.start_token(), config.start_token);
        let end = id_of(settings.end_token(), config.end_token)
            .ok_or_else(|| ConvertError::unsupported("it names no token that ends a text"))?;
        let unknown = id_of(settings.unknown_token(), None);
        Ok(Self {
            tokens,
            splitter,
            // Left unset, llama.cpp would take an ordinary token for it.
            start: start.unwrap_or(end),
            end,
            unknown,
            adds_start: adds_start && start.is_some(),
            chat_template: settings.chat_template(folder)?,
        })
    }

    pub(super) fn describe(&self, header: &mut Header) {
        match &self.splitter {
            Splitter::ByteLevel { pre_tokenizer, merges } => {
                let merges = merges.iter().map(String::as_str).collect();
                header.set("tokenizer.ggml.model", Value::Text("gpt2"));
                header.set("tokenizer.ggml.pre", Value::Text(pre_tokenizer));
                header.set("tokenizer.ggml.merges", Value::Texts(merges));
            }
            Splitter::SentencePiece { adds_space } => {
                let scores = self.tokens.iter().map(|token| token.score).collect();
                header.set("tokenizer.ggml.model", Value::Text("llama"));
                header.set("tokenizer.ggml.scores", Value::F32s(scores));
                header.set("tokenizer.ggml.add_space_prefix", Value::Bool(*adds_space));
            }
        }
        let texts = self.tokens.iter().map(|token| token.text.as_str()).collect();
        let kinds = self.tokens.iter().map(|token| token.kind as i32).collect();
        header.set("tokenizer.ggml.tokens", Value::Texts(texts));
        header.set("tokenizer.ggml.token_type", Value::I32s(kinds));
        header.set("tokenizer.ggml.bos_token_id", Value::U32(self.start));
        header.set("tokenizer.ggml.eos_token_id", Value::U32(self.end));
        header.set("tokenizer.ggml.add_bos_token", Value::Bool(self.adds_start));
        if let Some(unknown) = self.unknown {
            header.set("tokenizer.ggml.unknown_token_id", Value::U32(unknown));
        }
        if let Some(template) = &self.chat_template {
            header.set("tokenizer.chat_template", Value::Text(template));
        }
    }
}

fn add_token(tokens: &mut BTreeMap<u32, Token>, id: u32, text: &str, special: bool) {
    let kind = match tokens.get(&id).map(|token| token.kind) {
        Some(kind @ (TokenKind::Unknown | TokenKind::Byte | TokenKind::Control)) => kind,
        _ if special => TokenKind::Control,
        _ => TokenKind::UserDefined,
    };
    tokens.insert(id, Token { text: text.to_owned(), score: UNREACHABLE_SCORE, kind });
}

/// Embeddings are often padded to a round size. Added tokens beyond them have no row, and go.
fn fill_gaps(mut tokens: BTreeMap<u32, Token>, size: u32) -> Vec<Token> {
    let padding = |id| Token {
        text: format!("[PAD{id}]"),
        score: UNREACHABLE_SCORE,
        kind: TokenKind::Unused,
    };
    (0..size).map(|id| tokens.remove(&id).unwrap_or_else(|| padding(id))).collect()
}

/// llama.cpp aborts the process on a repeated token. It reads each one up to the first NUL.
fn repeated_text(tokens: &[Token]) -> Option<&str> {
    let mut seen = HashSet::new();
    let mut texts = tokens.iter().filter_map(|token| token.text.split('\0').next());
    texts.find(|text| !text.is_empty() && !seen.insert(*text))
}
