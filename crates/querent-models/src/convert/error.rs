//! What can be wrong with a model's files.

use std::io;
use std::path::{Path, PathBuf};

use crate::Purpose;

#[derive(Debug, thiserror::Error)]
pub enum ConvertError {
    #[error(
        "there is no model at {}; name a GGUF file, a model's folder, hf:OWNER/REPO or local",
        path.display()
    )]
    NotFound { path: PathBuf },
    #[error("cannot read {}: {cause}; check that it exists and that you may read it", path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error(
        "{} is a Git LFS pointer, not the file itself; run `git lfs pull` in its repository",
        path.display()
    )]
    LfsPointer { path: PathBuf },
    #[error(
        "{} is not a GGUF model; name a .gguf file, or the folder that holds a safetensors model",
        path.display()
    )]
    NotGguf { path: PathBuf },
    #[error("{} is damaged: {detail}; get a fresh copy of the model", path.display())]
    Damaged { path: PathBuf, detail: String },
    #[error("cannot convert this model: {detail}; use a GGUF file or repository of it instead")]
    Unsupported { detail: String },
    #[error("{}", wanted.mismatch())]
    WrongPurpose { wanted: Purpose },
    #[error("cannot convert this model to {wanted}; choose one of {}", available.join(", "))]
    NoSuchQuantization { wanted: String, available: Vec<&'static str> },
    #[error(
        "cannot write {}: {cause}; check its free space and permissions, or choose another \
         folder with --cache",
        path.display()
    )]
    Write { path: PathBuf, cause: io::Error },
    #[error(
        "llama.cpp could not quantize the model: either the disk is full or the weights hold \
         values that are not finite; make room, choose another folder with --cache, or use a \
         GGUF file of the model"
    )]
    Quantize,
    #[error("the conversion stopped: {detail}; free some memory and try again")]
    Interrupted { detail: String },
}

impl ConvertError {
    /// For `map_err`.
    pub(crate) fn read(path: &Path) -> impl Fn(io::Error) -> Self + Copy {
        move |cause| Self::Read { path: path.to_owned(), cause }
    }

    /// For `map_err`.
    pub(crate) fn write(path: &Path) -> impl Fn(io::Error) -> Self + Copy {
        move |cause| Self::Write { path: path.to_owned(), cause }
    }

    pub(super) fn damaged(path: &Path, detail: impl ToString) -> Self {
        Self::Damaged { path: path.to_owned(), detail: detail.to_string() }
    }

    pub(super) fn unsupported(detail: impl Into<String>) -> Self {
        Self::Unsupported { detail: detail.into() }
    }
}
