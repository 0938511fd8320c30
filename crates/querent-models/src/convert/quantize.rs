//! Chooses a quantization, and has llama.cpp apply it.

use std::ffi::CString;
use std::path::Path;
use std::thread;

use llama_cpp_sys_2 as sys;

use super::{Architecture, ConvertError};
use crate::ModelError;

/// llama.cpp would otherwise hold a whole tensor in three formats at once.
const BUFFER_BYTES: usize = 64 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Quantization {
    pub name: &'static str,
    file_type: sys::llama_ftype,
    /// Every row's length must be a multiple of this.
    block: u32,
    /// Per weight, rounded up.
    bits: u64,
}

const Q4_K_M: Quantization = Quantization::new("Q4_K_M", sys::LLAMA_FTYPE_MOSTLY_Q4_K_M, 256, 6);
const Q8_0: Quantization = Quantization::new("Q8_0", sys::LLAMA_FTYPE_MOSTLY_Q8_0, 32, 9);
const F16: Quantization = Quantization::new("F16", sys::LLAMA_FTYPE_MOSTLY_F16, 1, 16);
const ALL: [Quantization; 6] = [
    Quantization::new("Q4_0", sys::LLAMA_FTYPE_MOSTLY_Q4_0, 32, 6),
    Q4_K_M,
    Quantization::new("Q5_K_M", sys::LLAMA_FTYPE_MOSTLY_Q5_K_M, 256, 7),
    Quantization::new("Q6_K", sys::LLAMA_FTYPE_MOSTLY_Q6_K, 256, 7),
    Q8_0,
    F16,
];

impl Quantization {
    const fn new(name: &'static str, file_type: sys::llama_ftype, block: u32, bits: u64) -> Self {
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
    pub(super) fn file_type(self) -> Option<sys::llama_ftype> {
        (self != F16).then_some(self.file_type)
    }

    /// The space that the result takes beside the F16 file.
    pub(super) fn added_bytes(self, parameters: u64) -> u64 {
        self.file_type().map_or(0, |_| parameters * self.bits / 8)
    }
}

pub(super) fn quantize(
    input: &Path,
    output: &Path,
    file_type: sys::llama_ftype,
) -> Result<(), ModelError> {
    // Starting the backend also silences llama.cpp's log.
    crate::embedded::backend()?;
    let (input, output) = (c_path(input)?, c_path(output)?);
    let threads = thread::available_parallelism().map_or(1, |count| count.get() as i32);

    // SAFETY: both paths are NUL-terminated and outlive the call, the parameters' pointers stay
    // null as llama.cpp sets them, and it turns its own exceptions into the status.
    #[allow(unsafe_code)]
    let status = unsafe {
        let parameters = sys::llama_model_quantize_params {
            nthread: threads,
            ftype: file_type,
            max_buf_size: BUFFER_BYTES,
            ..sys::llama_model_quantize_default_params()
        };
        sys::llama_model_quantize(input.as_ptr(), output.as_ptr(), &parameters)
    };
    if status == 0 { Ok(()) } else { Err(ConvertError::Quantize.into()) }
}

fn c_path(path: &Path) -> Result<CString, ConvertError> {
    CString::new(path.as_os_str().as_encoded_bytes())
        .map_err(|error| ConvertError::write(path)(error.into()))
}
