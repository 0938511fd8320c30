//! What a model is for.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Chat,
    Embedding,
}

impl Purpose {
    /// The option that names a model for this.
    pub(crate) fn option(self) -> &'static str {
        match self {
            Self::Chat => "--model",
            Self::Embedding => "--embedding-model",
        }
    }

    /// For someone who wanted this, and named a model for the other purpose.
    pub(crate) fn mismatch(self) -> &'static str {
        match self {
            Self::Chat => {
                "--model names an embedding model, which cannot write. Give it to \
                 --embedding-model, and give --model a chat model, such as `local`"
            }
            Self::Embedding => {
                "--embedding-model names a model that does not embed texts. A chat model goes to \
                 --model; give --embedding-model an embedding model, such as `local`"
            }
        }
    }
}
