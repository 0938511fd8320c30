//! Writes a whole result to a file.

#[derive(Debug, thiserror::Error)]
pub enum ExportError {}
