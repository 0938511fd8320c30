//! The GGUF container: a header of metadata and tensor descriptions, then the tensors' data.

use std::io::{ErrorKind, Read};
use std::path::Path;

use super::{ConvertError, files};

const MAGIC: &[u8] = b"GGUF";
const VERSION: u32 = 3;
const ALIGNMENT: u64 = 32;

const TYPE_U32: u32 = 4;
const TYPE_I32: u32 = 5;
const TYPE_F32: u32 = 6;
const TYPE_BOOL: u32 = 7;
const TYPE_TEXT: u32 = 8;
const TYPE_ARRAY: u32 = 9;

pub(super) enum Value<'a> {
    U32(u32),
    F32(f32),
    Bool(bool),
    Text(&'a str),
    I32s(Vec<i32>),
    F32s(Vec<f32>),
    Texts(Vec<&'a str>),
}

/// Numbered as ggml numbers them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Precision {
    F32 = 0,
    F16 = 1,
}

impl Precision {
    pub fn bytes(self) -> u64 {
        match self {
            Self::F32 => 4,
            Self::F16 => 2,
        }
    }
}

#[derive(Default)]
pub(super) struct Header {
    metadata: Encoder,
    metadata_count: u64,
    tensors: Encoder,
    tensor_count: u64,
    data_bytes: u64,
}

impl Header {
    pub fn set(&mut self, key: &str, value: Value<'_>) {
        self.metadata_count += 1;
        let out = self.metadata.text(key);
        match value {
            Value::U32(number) => out.u32(TYPE_U32).u32(number),
            Value::F32(number) => out.u32(TYPE_F32).u32(number.to_bits()),
            Value::Bool(flag) => out.u32(TYPE_BOOL).bytes(&[u8::from(flag)]),
            Value::Text(text) => out.u32(TYPE_TEXT).text(text),
            Value::I32s(items) => out.array(TYPE_I32, items, |out, item| out.u32(item as u32)),
            Value::F32s(items) => out.array(TYPE_F32, items, |out, item| out.u32(item.to_bits())),
            Value::Texts(items) => out.array(TYPE_TEXT, items, Encoder::text),
        };
    }

    /// `shape` has the rows first. The data must follow in the order of these calls.
    pub fn add_tensor(&mut self, name: &str, shape: &[u64], precision: Precision) {
        self.tensor_count += 1;
        self.tensors.text(name).u32(shape.len() as u32);
        for &dimension in shape.iter().rev() {
            self.tensors.u64(dimension);
        }
        self.tensors.u32(precision as u32).u64(self.data_bytes);
        let bytes = shape.iter().product::<u64>() * precision.bytes();
        self.data_bytes += bytes.next_multiple_of(ALIGNMENT);
    }

    pub fn into_bytes(self) -> Vec<u8> {
        let mut out = Encoder::default();
        out.bytes(MAGIC).u32(VERSION).u64(self.tensor_count).u64(self.metadata_count);
        out.bytes(&self.metadata.0).bytes(&self.tensors.0);
        out.bytes(padding(out.0.len() as u64));
        out.0
    }
}

/// What must follow `length` bytes for the next ones to be aligned.
pub(super) fn padding(length: u64) -> &'static [u8] {
    &[0; ALIGNMENT as usize][..(length.next_multiple_of(ALIGNMENT) - length) as usize]
}

#[derive(Default)]
struct Encoder(Vec<u8>);

impl Encoder {
    fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend_from_slice(bytes);
        self
    }

    fn u32(&mut self, number: u32) -> &mut Self {
        self.bytes(&number.to_le_bytes())
    }

    fn u64(&mut self, number: u64) -> &mut Self {
        self.bytes(&number.to_le_bytes())
    }

    fn text(&mut self, text: &str) -> &mut Self {
        self.u64(text.len() as u64).bytes(text.as_bytes())
    }

    fn array<T>(
        &mut self,
        item_type: u32,
        items: Vec<T>,
        encode: impl Fn(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        self.u32(TYPE_ARRAY).u32(item_type).u64(items.len() as u64);
        items.into_iter().fold(self, encode)
    }
}

/// Checks how the file starts, and returns its length. llama.cpp judges the rest as it loads.
pub(crate) fn check_gguf(path: &Path) -> Result<u64, ConvertError> {
    let (mut file, length) = files::open(path)?;
    let mut magic = [0; MAGIC.len()];
    match file.read_exact(&mut magic) {
        Ok(()) if magic == MAGIC => Ok(length),
        Err(cause) if cause.kind() != ErrorKind::UnexpectedEof => {
            Err(ConvertError::read(path)(cause))
        }
        _ => Err(ConvertError::NotGguf { path: path.to_owned() }),
    }
}
