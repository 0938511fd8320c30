//! What can go wrong with a model. Every message names the cause and the fix.

use crate::convert::ConvertError;
use crate::embedded::EmbeddedError;
use crate::hosted::HostedError;
use crate::hub::HubError;

#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error("cancelled")]
    Cancelled,
    /// The caller can try again with a shorter prompt.
    #[error("the prompt is longer than the model's context: {detail}")]
    PromptTooLong { detail: String },
    #[error(transparent)]
    Embedded(#[from] EmbeddedError),
    #[error(transparent)]
    Hosted(#[from] HostedError),
    #[error(transparent)]
    Hub(#[from] HubError),
    #[error(transparent)]
    Convert(#[from] ConvertError),
}
