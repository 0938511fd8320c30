//! Chooses a quantization.

use super::{Architecture, ConvertError};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Quantization {
    pub name: &'static str,
    /// Its number in GGUF's `general.file_type`.
    file_type: u32,
    /// Every row's length must be a multiple of this.
    block: u32,
    /// Per weight, rounded up.
    bits: u64,
}

/// The file type that GGUF gives a model whose matrices are all F16.
pub(super) const MOSTLY_F16: u32 = 1;

const Q4_K_M: Quantization = Quantization::new("Q4_K_M", 15, 256, 6);
const Q8_0: Quantization = Quantization::new("Q8_0", 7, 32, 9);
const F16: Quantization = Quantization::new("F16", MOSTLY_F16, 1, 16);
const ALL: [Quantization; 6] = [
    Quantization::new("Q4_0", 2, 32, 6),
    Q4_K_M,
    Quantization::new("Q5_K_M", 17, 256, 7),
    Quantization::new("Q6_K", 18, 256, 7),
    Q8_0,
    F16,
];

impl Quantization {
    const fn new(name: &'static str, file_type: u32, block: u32, bits: u64) -> Self {
        Self { name, file_type, block, bits }
    }

    pub fn preferred(architecture: &Architecture) -> Self {
        let choices = match architecture {
            Architecture::Llama(_) => &[Q4_K_M, Q8_0][..],
            // Many tokens are read at once, and for that F16 is faster than Q8_0 too.
            Architecture::Bert(_) => &[],
        };
        choices.iter().copied().find(|it| architecture.has_rows_of(it.block)).unwrap_or(F16)
    }

    pub fn named(wanted: &str, architecture: &Architecture) -> Result<Self, ConvertError> {
        let fitting = || ALL.into_iter().filter(|it| architecture.has_rows_of(it.block));
        fitting().find(|quantization| quantization.name == wanted).ok_or_else(|| {
            ConvertError::NoSuchQuantization {
                wanted: wanted.to_owned(),
                available: fitting().map(|quantization| quantization.name).collect(),
            }
        })
    }

    /// None when the F16 file is the result already.
    pub(super) fn file_type(self) -> Option<u32> {
        (self != F16).then_some(self.file_type)
    }

    /// The space that the result takes beside the F16 file.
    pub(super) fn added_bytes(self, parameters: u64) -> u64 {
        self.file_type().map_or(0, |_| parameters * self.bits / 8)
    }
}
