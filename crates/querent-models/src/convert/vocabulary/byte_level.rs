//! Byte-level BPE, from `tokenizer.json`.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value as Json;

use super::settings::AddedToken;
use super::{Base, Splitter, Token, TokenKind};
use crate::convert::ConvertError;

const LLAMA_3_PATTERN: &str = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+";

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct TokenizerFile {
    added_tokens: Vec<NumberedToken>,
    normalizer: Json,
    pre_tokenizer: Json,
    post_processor: Json,
    model: Json,
}

#[derive(Deserialize)]
struct NumberedToken {
    id: u32,
    #[serde(flatten)]
    token: AddedToken,
}

impl TokenizerFile {
    pub fn is_byte_level(&self) -> bool {
        self.model["merges"].is_array()
            && steps(&self.pre_tokenizer, "pretokenizers")
                .iter()
                .any(|step| step["type"] == "ByteLevel")
    }

    pub fn added_tokens(&self) -> impl Iterator<Item = (u32, &AddedToken)> {
        self.added_tokens.iter().map(|added| (added.id, &added.token))
    }

    pub fn adds_start(&self) -> bool {
        let processors = steps(&self.post_processor, "processors");
        processors.iter().any(|step| step["single"][0]["SpecialToken"].is_object())
    }

    pub fn base(&self, path: &Path) -> Result<Base, ConvertError> {
        let pre_tokenizer = self.pre_tokenizer().ok_or_else(|| {
            ConvertError::unsupported(
                "its tokenizer splits text in a way other than GPT-2's, Llama 3's or SmolLM's",
            )
        })?;
        let token = |(text, id): (&String, &Json)| {
            let token = Token { text: text.clone(), score: 0.0, kind: TokenKind::Normal };
            Some((u32::try_from(id.as_u64()?).ok()?, token))
        };
        let tokens = (self.model["vocab"].as_object())
            .and_then(|vocabulary| vocabulary.iter().map(token).collect())
            .ok_or_else(|| ConvertError::damaged(path, "its vocabulary is malformed"))?;
        let merges = (self.model["merges"].as_array())
            .and_then(|merges| merges.iter().map(merge).collect())
            .ok_or_else(|| ConvertError::damaged(path, "its merges are malformed"))?;
        Ok(Base { tokens, splitter: Splitter::ByteLevel { pre_tokenizer, merges } })
    }

    /// llama.cpp has these built in, by name. A wrong guess would quietly make the model worse.
    fn pre_tokenizer(&self) -> Option<&'static str> {
        let keeps_text = steps(&self.normalizer, "normalizers")
            .iter()
            .all(|step| step.is_null() || step["type"] == "NFC");
        let (last, before) = steps(&self.pre_tokenizer, "pretokenizers").split_last()?;
        if !keeps_text || last["type"] != "ByteLevel" || last["add_prefix_space"] == true {
            return None;
        }
        let splits_as_gpt_2 = last["use_regex"] != false;
        match (before, splits_as_gpt_2) {
            ([], true) => Some("gpt-2"),
            ([digits], true) if digits["individual_digits"] == true => Some("smollm"),
            ([split], false) if split["pattern"]["Regex"] == LLAMA_3_PATTERN => Some("llama-bpe"),
            _ => None,
        }
    }
}

/// A stage of the tokenizer is one step, or a sequence of them under `key`.
fn steps<'a>(stage: &'a Json, key: &str) -> &'a [Json] {
    stage[key].as_array().map_or(std::slice::from_ref(stage), Vec::as_slice)
}

fn merge(merge: &Json) -> Option<String> {
    match merge.as_str() {
        Some(joined) => Some(joined.to_owned()),
        None => Some(format!("{} {}", merge[0].as_str()?, merge[1].as_str()?)),
    }
}
