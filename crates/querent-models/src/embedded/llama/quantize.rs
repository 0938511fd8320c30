//! Has llama.cpp quantize a GGUF file.

use std::ffi::CString;
use std::path::Path;

use llama_cpp_sys_2 as sys;

use super::{backend, cores};
use crate::ModelError;
use crate::convert::ConvertError;

/// llama.cpp would otherwise hold a whole tensor in three formats at once.
const BUFFER_BYTES: usize = 64 << 20;

pub fn quantize(input: &Path, output: &Path, file_type: u32) -> Result<(), ModelError> {
    // Starting the backend also silences llama.cpp's log.
    backend()?;
    let (input, output) = (c_path(input)?, c_path(output)?);
    let threads = cores() as i32;

    // SAFETY: both paths are NUL-terminated and outlive the call, the parameters' pointers stay
    // null as llama.cpp sets them, and it turns its own exceptions into the status.
    #[allow(unsafe_code)]
    let status = unsafe {
        let parameters = sys::llama_model_quantize_params {
            nthread: threads,
            ftype: file_type as sys::llama_ftype,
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
