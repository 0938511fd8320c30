//! The kinds of network that can be converted, behind the questions that all of them answer.

use std::path::Path;

use serde_json::Value as Json;

use super::bert::Bert;
use super::config::Config;
use super::gguf::Header;
use super::safetensors::Weights;
use super::tensors::{self, Module, Tensor};
use super::vocabulary::{Vocabulary, WordPiece};
use super::{ConvertError, files, llama};
use crate::Purpose;

pub(crate) const CONFIG_FILE: &str = "config.json";

pub(crate) enum Architecture {
    Llama(Config),
    Bert(Bert),
}

impl Architecture {
    /// `wanted` is judged first, since a model for the other purpose is wrong in any format.
    pub fn read(folder: &Path, wanted: Option<Purpose>) -> Result<Self, ConvertError> {
        let json: Json = files::read_json(&folder.join(CONFIG_FILE))?;
        let name = json["model_type"].as_str().or(json["architectures"][0].as_str());
        match (name.unwrap_or("unknown"), wanted) {
            ("llama" | "LlamaForCausalLM", Some(wanted @ Purpose::Embedding))
            | ("bert" | "BertModel", Some(wanted @ Purpose::Chat)) => {
                Err(ConvertError::WrongPurpose { wanted })
            }
            _ if json["quantization_config"].is_object() => Err(ConvertError::unsupported(
                "its weights are already quantized for another runtime",
            )),
            ("llama" | "LlamaForCausalLM", _) => Ok(Self::Llama(Config::parse(folder, &json)?)),
            ("bert" | "BertModel", _) => Ok(Self::Bert(Bert::parse(folder, &json)?)),
            (other, _) => Err(ConvertError::unsupported(format!(
                "its architecture is {other:?}, and only Llama and BERT are converted"
            ))),
        }
    }

    /// Needs no weights, so that a model can be refused before they are downloaded.
    pub fn check_vocabulary(&self, folder: &Path) -> Result<(), ConvertError> {
        self.describe(folder, &mut Header::default())
    }

    pub(super) fn describe(&self, folder: &Path, header: &mut Header) -> Result<(), ConvertError> {
        match self {
            Self::Llama(config) => {
                config.describe(header);
                Vocabulary::read(folder, config)?.describe(header);
            }
            Self::Bert(bert) => {
                bert.describe(header);
                WordPiece::read(folder, bert.vocabulary_size)?.describe(header);
            }
        }
        Ok(())
    }

    pub(super) fn tensors(&self, weights: Weights) -> Result<Vec<Tensor>, ConvertError> {
        match self {
            Self::Llama(config) => llama::tensors(config, weights),
            Self::Bert(bert) => bert.tensors(weights),
        }
    }

    pub(super) fn parameter_count(&self) -> u64 {
        tensors::parameter_count(&self.modules())
    }

    /// Whether the rows of every matrix divide into blocks of this length.
    pub(super) fn has_rows_of(&self, block: u32) -> bool {
        let modules = self.modules();
        let mut row_lengths = modules.iter().filter_map(|module| module.shape.get(1));
        row_lengths.all(|length| length.is_multiple_of(u64::from(block)))
    }

    fn modules(&self) -> Vec<Module> {
        match self {
            Self::Llama(config) => llama::modules(config),
            Self::Bert(bert) => bert.modules(),
        }
    }
}

/// A size from the configuration at `path`.
pub(super) fn bounded(
    path: &Path,
    field: &str,
    value: u32,
    most: u32,
) -> Result<u32, ConvertError> {
    (1..=most).contains(&value).then_some(value).ok_or_else(|| {
        ConvertError::damaged(path, format!("{field} is {value}, not from 1 to {most}"))
    })
}
