//! WordPiece, from `tokenizer.json` or the older `vocab.txt`.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value as Json;

use super::settings::token_text;
use super::{SETTINGS_FILE, TOKENIZER_FILE, Token, TokenKind, WORD_LIST_FILE};
use super::{fill_gaps, repeated_text};
use crate::convert::gguf::{Header, Value};
use crate::convert::{ConvertError, files};

/// Each with its key in GGUF, its key in the tokenizer's settings, and its usual text.
const SPECIAL_TOKENS: [(&str, &str, &str); 4] = [
    ("tokenizer.ggml.bos_token_id", "cls_token", "[CLS]"),
    // The spelling is llama.cpp's.
    ("tokenizer.ggml.seperator_token_id", "sep_token", "[SEP]"),
    ("tokenizer.ggml.unknown_token_id", "unk_token", "[UNK]"),
    ("tokenizer.ggml.padding_token_id", "pad_token", "[PAD]"),
];

pub(crate) struct WordPiece {
    /// One for each row of the embedding.
    tokens: Vec<Token>,
    special_ids: Vec<(&'static str, u32)>,
    lowers_case: bool,
    strips_accents: bool,
}

impl WordPiece {
    pub fn read(folder: &Path, size: u32) -> Result<Self, ConvertError> {
        let optional = |name| files::read_optional_json::<Json>(&folder.join(name));
        let settings = optional(SETTINGS_FILE)?.unwrap_or_default();
        let tokenizer = optional(TOKENIZER_FILE)?.unwrap_or_default();
        let pieces = pieces(folder, &tokenizer)?;
        if pieces.keys().next_back().is_some_and(|&last| last >= size) {
            let detail = "its tokenizer has more tokens than the vocab_size in config.json";
            return Err(ConvertError::damaged(folder, detail));
        }

        let mut tokens: BTreeMap<u32, Token> =
            pieces.iter().map(|(&id, piece)| (id, ordinary(piece))).collect();
        for added in tokenizer["added_tokens"].as_array().into_iter().flatten() {
            let id = added["id"].as_u64().and_then(|id| u32::try_from(id).ok());
            if let (Some(id), Some(text)) = (id, added["content"].as_str()) {
                let is_special = added["special"] == true;
                tokens.insert(id, if is_special { control(text) } else { ordinary(text) });
            }
        }
        let mut special_ids = Vec::new();
        for (key, setting, usual) in SPECIAL_TOKENS {
            let text = token_text(&settings[setting]).unwrap_or(usual);
            let (&id, _) = pieces.iter().find(|(_, piece)| *piece == text).ok_or_else(|| {
                ConvertError::damaged(folder, format!("its tokenizer lacks the token {text:?}"))
            })?;
            tokens.insert(id, control(text));
            special_ids.push((key, id));
        }
        let tokens = fill_gaps(tokens, size);
        if let Some(text) = repeated_text(&tokens) {
            let detail = format!("its tokenizer has the token {text:?} twice");
            return Err(ConvertError::damaged(folder, detail));
        }

        // The settings win, as they do in Transformers.
        let switch = |setting: &str, step: &str| {
            settings[setting].as_bool().or(tokenizer["normalizer"][step].as_bool())
        };
        let lowers_case = switch("do_lower_case", "lowercase").unwrap_or(true);
        let strips_accents = switch("strip_accents", "strip_accents").unwrap_or(lowers_case);
        Ok(Self { tokens, special_ids, lowers_case, strips_accents })
    }

    pub(in crate::convert) fn describe(&self, header: &mut Header) {
        let texts = self.tokens.iter().map(|token| token.text.as_str()).collect();
        let kinds = self.tokens.iter().map(|token| token.kind as i32).collect();
        header.set("tokenizer.ggml.model", Value::Text("bert"));
        header.set("tokenizer.ggml.tokens", Value::Texts(texts));
        header.set("tokenizer.ggml.token_type", Value::I32s(kinds));
        header.set("tokenizer.ggml.normalizer.lowercase", Value::Bool(self.lowers_case));
        header.set("tokenizer.ggml.normalizer.strip_accents", Value::Bool(self.strips_accents));
        for &(key, id) in &self.special_ids {
            header.set(key, Value::U32(id));
        }
    }
}

fn pieces(folder: &Path, tokenizer: &Json) -> Result<BTreeMap<u32, String>, ConvertError> {
    let (model, word_list) = (&tokenizer["model"], folder.join(WORD_LIST_FILE));
    if model["continuing_subword_prefix"] == "##" && model["merges"].is_null() {
        let piece =
            |(text, id): (&String, &Json)| Some((u32::try_from(id.as_u64()?).ok()?, text.clone()));
        let pieces = model["vocab"].as_object().and_then(|all| all.iter().map(piece).collect());
        pieces.ok_or_else(|| {
            ConvertError::damaged(&folder.join(TOKENIZER_FILE), "its vocabulary is malformed")
        })
    } else if model.is_null() && word_list.exists() {
        let text = String::from_utf8(files::read_small(&word_list)?)
            .map_err(|error| ConvertError::damaged(&word_list, error))?;
        Ok((0..).zip(text.lines().map(str::to_owned)).collect())
    } else {
        Err(ConvertError::unsupported("it has neither a WordPiece tokenizer.json nor a vocab.txt"))
    }
}

/// WordPiece marks the pieces that continue a word; llama.cpp marks those that start one.
fn ordinary(piece: &str) -> Token {
    let text = piece.strip_prefix("##").map_or_else(|| format!("▁{piece}"), str::to_owned);
    Token { text, score: 0.0, kind: TokenKind::Normal }
}

fn control(text: &str) -> Token {
    Token { text: text.to_owned(), score: 0.0, kind: TokenKind::Control }
}
