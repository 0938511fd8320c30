//! Loads a GGUF file, and sees that it is a model for the purpose.

use std::path::Path;

use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::model::params::LlamaModelParams;

use super::{EmbeddedError, backend};
use crate::{ModelError, Purpose};

/// llama.cpp's number for the pooling of a model that scores pairs of texts.
const RANKING: &str = "4";

pub(super) fn load(name: &str, gguf: &Path, wanted: Purpose) -> Result<LlamaModel, ModelError> {
    let unloadable =
        || EmbeddedError::Unloadable { path: gguf.to_owned(), repair: repair(name, gguf), wanted };
    if !gguf.is_file() {
        return Err(unloadable().into());
    }
    let parameters = LlamaModelParams::default();
    let model =
        LlamaModel::load_from_file(backend()?, gguf, &parameters).map_err(|_| unloadable())?;
    if purpose(&model) != Some(wanted) {
        return Err(EmbeddedError::WrongPurpose { wanted }.into());
    }
    Ok(model)
}

/// A pull repairs only the cache's files, and not one that was named by its path or its folder.
fn repair(name: &str, gguf: &Path) -> String {
    let named = Path::new(name);
    match gguf == named || gguf.parent() == Some(named) {
        true => "Get a fresh copy of it".to_owned(),
        false => format!("Run `querent model pull {name}`"),
    }
}

/// Whether the file says that a text's vector is the mean, the first or the last of its tokens'.
pub(super) fn names_pooling(model: &LlamaModel) -> bool {
    matches!(setting(model, "pooling_type").as_deref(), Some("1" | "2" | "3"))
}

fn purpose(model: &LlamaModel) -> Option<Purpose> {
    let reads_both_ways = setting(model, "attention.causal").as_deref() == Some("false");
    if setting(model, "pooling_type").as_deref() == Some(RANKING) {
        None
    } else if names_pooling(model) || reads_both_ways {
        Some(Purpose::Embedding)
    } else {
        Some(Purpose::Chat)
    }
}

fn setting(model: &LlamaModel, key: &str) -> Option<String> {
    let architecture = model.meta_val_str("general.architecture").ok()?;
    model.meta_val_str(&format!("{architecture}.{key}")).ok()
}
