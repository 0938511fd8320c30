//! `tokenizer_config.json`: the special tokens and the chat template.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value as Json;

use super::{SETTINGS_FILE, TEMPLATE_FILE};
use crate::convert::{ConvertError, files};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Settings {
    pub add_bos_token: Option<bool>,
    pub add_prefix_space: Option<bool>,
    added_tokens_decoder: BTreeMap<u32, AddedToken>,
    bos_token: Json,
    eos_token: Json,
    unk_token: Json,
    chat_template: Json,
}

#[derive(Deserialize)]
pub(super) struct AddedToken {
    pub content: String,
    #[serde(default)]
    pub special: bool,
}

impl Settings {
    pub fn read(folder: &Path) -> Result<Self, ConvertError> {
        Ok(files::read_optional_json(&folder.join(SETTINGS_FILE))?.unwrap_or_default())
    }

    pub fn added_tokens(&self) -> impl Iterator<Item = (u32, &AddedToken)> {
        self.added_tokens_decoder.iter().map(|(&id, token)| (id, token))
    }

    pub fn start_token(&self) -> Option<&str> {
        token_text(&self.bos_token)
    }

    pub fn end_token(&self) -> Option<&str> {
        token_text(&self.eos_token)
    }

    pub fn unknown_token(&self) -> Option<&str> {
        token_text(&self.unk_token)
    }

    /// A file of its own wins, as it does in Transformers.
    pub fn chat_template(&self, folder: &Path) -> Result<Option<String>, ConvertError> {
        let path = folder.join(TEMPLATE_FILE);
        let template = if path.exists() {
            let text = String::from_utf8(files::read_small(&path)?);
            Some(text.map_err(|error| ConvertError::damaged(&path, error))?)
        } else if let Some(named) = self.chat_template.as_array() {
            let default = named.iter().find(|template| template["name"] == "default");
            default.and_then(|default| default["template"].as_str()).map(str::to_owned)
        } else {
            self.chat_template.as_str().map(str::to_owned)
        };
        Ok(template.filter(|template| !template.trim().is_empty()))
    }
}

pub(super) fn token_text(token: &Json) -> Option<&str> {
    token.as_str().or(token["content"].as_str())
}
