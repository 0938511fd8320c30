//! SentencePiece, from `tokenizer.model`: the few fields of its protocol buffer that matter here.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use prost::Message;

use super::{Base, Splitter, Token, TokenKind};
use crate::convert::{ConvertError, files};

#[derive(Message)]
struct ModelFile {
    #[prost(message, repeated, tag = "1")]
    pieces: Vec<Piece>,
    #[prost(message, optional, tag = "3")]
    normalizer: Option<Normalizer>,
}

#[derive(Message)]
struct Piece {
    #[prost(string, tag = "1")]
    text: String,
    #[prost(float, tag = "2")]
    score: f32,
    #[prost(int32, tag = "3")]
    kind: i32,
}

#[derive(Message)]
struct Normalizer {
    #[prost(bool, optional, tag = "3")]
    add_dummy_prefix: Option<bool>,
}

/// `adds_space` overrides the file's own setting.
pub(super) fn read(path: &Path, adds_space: Option<bool>) -> Result<Base, ConvertError> {
    let model = ModelFile::decode(files::read_small(path)?.as_slice())
        .ok()
        .filter(|model| !model.pieces.is_empty())
        .ok_or_else(|| ConvertError::damaged(path, "it is not a SentencePiece model"))?;
    let tokens: BTreeMap<u32, Token> = (0..).zip(model.pieces.into_iter().map(token)).collect();
    // llama.cpp aborts the process on a character that it cannot spell in bytes.
    if !has_every_byte(&tokens) {
        return Err(ConvertError::unsupported("its tokenizer lacks a token for every byte"));
    }
    let adds_space = adds_space
        .or(model.normalizer.and_then(|normalizer| normalizer.add_dummy_prefix))
        .unwrap_or(true);
    Ok(Base { tokens, splitter: Splitter::SentencePiece { adds_space } })
}

fn token(piece: Piece) -> Token {
    use TokenKind::{Byte, Control, Normal, Unknown, Unused, UserDefined};
    let kind = [Unknown, Control, UserDefined, Unused, Byte]
        .into_iter()
        .find(|kind| *kind as i32 == piece.kind)
        .unwrap_or(Normal);
    Token { text: piece.text, score: piece.score, kind }
}

fn has_every_byte(tokens: &BTreeMap<u32, Token>) -> bool {
    let bytes = tokens.values().filter(|token| token.kind == TokenKind::Byte);
    let texts: HashSet<&str> = bytes.map(|token| token.text.as_str()).collect();
    (0..=u8::MAX).all(|byte| texts.contains(format!("<0x{byte:02X}>").as_str()))
}
