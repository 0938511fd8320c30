//! What Sentence Transformers keeps beside a model: how its tokens' vectors become a text's.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value as Json;

use super::gguf::{Header, Value};
use super::{ConvertError, files};
use crate::TextKind;

const STEPS_FILE: &str = "modules.json";
const POOLING_FILE: &str = "1_Pooling/config.json";
const LENGTH_FILE: &str = "sentence_bert_config.json";
const PROMPTS_FILE: &str = "config_sentence_transformers.json";

/// All that is read here. Each may be missing.
pub(crate) const SENTENCE_FILES: [&str; 4] = [STEPS_FILE, POOLING_FILE, LENGTH_FILE, PROMPTS_FILE];

pub(super) struct Sentences {
    pub pooling: Pooling,
    pub max_tokens: Option<u32>,
    prompts: BTreeMap<String, String>,
}

/// Numbered as llama.cpp numbers them.
#[derive(Clone, Copy)]
pub(super) enum Pooling {
    Mean = 1,
    FirstToken = 2,
    LastToken = 3,
}

#[derive(Deserialize)]
struct Step {
    #[serde(rename = "type")]
    class: String,
}

#[derive(Deserialize)]
struct LengthFile {
    max_seq_length: Option<u32>,
}

#[derive(Deserialize)]
struct PromptsFile {
    prompts: Option<BTreeMap<String, String>>,
}

/// GGUF has no key of its own for the words that a model wants before each text.
pub(crate) fn prefix_key(kind: TextKind) -> &'static str {
    match kind {
        TextKind::Query => "querent.query_prefix",
        TextKind::Document => "querent.document_prefix",
    }
}

impl Sentences {
    pub fn read(folder: &Path) -> Result<Self, ConvertError> {
        check_steps(folder)?;
        let length: Option<LengthFile> = files::read_optional_json(&folder.join(LENGTH_FILE))?;
        let max_tokens = length.and_then(|file| file.max_seq_length);
        if max_tokens == Some(0) {
            return Err(ConvertError::damaged(&folder.join(LENGTH_FILE), "max_seq_length is 0"));
        }
        let prompts: Option<PromptsFile> = files::read_optional_json(&folder.join(PROMPTS_FILE))?;
        let prompts = prompts.and_then(|file| file.prompts).unwrap_or_default();
        Ok(Self { pooling: pooling(folder)?, max_tokens, prompts })
    }

    pub fn describe_prefixes(&self, header: &mut Header) {
        for (kind, names) in [
            (TextKind::Query, &["query"][..]),
            (TextKind::Document, &["document", "passage", "corpus"]),
        ] {
            let mut prefixes = names.iter().filter_map(|name| self.prompts.get(*name));
            if let Some(prefix) = prefixes.find(|prefix| !prefix.is_empty()) {
                header.set(prefix_key(kind), Value::Text(prefix));
            }
        }
    }
}

/// Leaving a step out would give vectors that look sound and mean less.
fn check_steps(folder: &Path) -> Result<(), ConvertError> {
    let steps: Vec<Step> = files::read_optional_json(&folder.join(STEPS_FILE))?.unwrap_or_default();
    let mut names = steps.iter().filter_map(|step| step.class.rsplit('.').next());
    match names.find(|name| !matches!(*name, "Transformer" | "Pooling" | "Normalize")) {
        Some(name) => Err(ConvertError::unsupported(format!(
            "it has a {name:?} step, and only pooling and normalizing are converted"
        ))),
        None => Ok(()),
    }
}

fn pooling(folder: &Path) -> Result<Pooling, ConvertError> {
    let file: BTreeMap<String, Json> =
        files::read_optional_json(&folder.join(POOLING_FILE))?.unwrap_or_default();
    let switched_on = file.iter().filter(|(_, value)| **value == true);
    let mut modes: Vec<_> =
        switched_on.filter_map(|(key, _)| key.strip_prefix("pooling_mode_")).collect();
    modes.extend(file.get("pooling_mode").map(|mode| mode.as_str().unwrap_or("several modes")));
    match modes[..] {
        // The two means differ only in length, and every vector is normalized.
        [] | ["mean" | "mean_tokens" | "mean_sqrt_len_tokens"] => Ok(Pooling::Mean),
        ["cls" | "cls_token"] => Ok(Pooling::FirstToken),
        ["lasttoken"] => Ok(Pooling::LastToken),
        _ => Err(ConvertError::unsupported(format!(
            "it pools by {modes:?}, and only the mean, the first and the last token are converted"
        ))),
    }
}
