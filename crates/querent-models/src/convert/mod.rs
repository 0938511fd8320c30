//! Turns a Llama or BERT safetensors model into a GGUF file that llama.cpp loads.
//!
//! The weights are copied to an F16 file a few rows at a time, and llama.cpp quantizes that.
//! Memory stays flat whatever the model's size; the price is disk space for the F16 copy.

mod architecture;
mod bert;
mod config;
mod error;
mod files;
mod gguf;
mod llama;
mod quantization;
mod safetensors;
mod sentences;
mod tensors;
mod vocabulary;

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use tokio_util::sync::CancellationToken;

pub(crate) use architecture::{Architecture, CONFIG_FILE};
pub use error::ConvertError;
pub(crate) use gguf::check_gguf;
pub(crate) use quantization::Quantization;
pub(crate) use safetensors::{INDEX_FILE, WEIGHTS_FILE, weight_files};
pub(crate) use sentences::SENTENCE_FILES;
#[cfg(feature = "embedded")]
pub(crate) use sentences::prefix_key;
pub(crate) use vocabulary::TOKENIZER_FILES;

use crate::{ModelError, Progress, Reporter, embedded};
use gguf::{Header, Value};
use quantization::MOSTLY_F16;
use safetensors::Weights;

/// About the most disk space that [`convert`] takes at any moment.
pub(crate) fn space_needed(architecture: &Architecture, quantization: Quantization) -> u64 {
    let parameters = architecture.parameter_count();
    parameters * 2 + quantization.added_bytes(parameters)
}

/// Blocks for minutes, and cannot be cancelled once it quantizes. It also writes beside `output`.
pub(crate) fn convert(
    folder: &Path,
    quantization: Quantization,
    output: &Path,
    report: &Reporter,
    cancel: &CancellationToken,
) -> Result<(), ModelError> {
    let unquantized = output.with_extension("f16");
    write_unquantized(folder, &unquantized, report, cancel)?;
    match quantization.file_type() {
        Some(file_type) => {
            report(Progress::Quantizing);
            embedded::quantize(&unquantized, output, file_type)?;
            fs::remove_file(&unquantized).map_err(ConvertError::write(&unquantized))?;
        }
        None => fs::rename(&unquantized, output).map_err(ConvertError::write(output))?,
    }
    let file = File::options().write(true).open(output);
    Ok(file.and_then(|file| file.sync_all()).map_err(ConvertError::write(output))?)
}

fn write_unquantized(
    folder: &Path,
    output: &Path,
    report: &Reporter,
    cancel: &CancellationToken,
) -> Result<(), ModelError> {
    let write_error = ConvertError::write(output);
    let architecture = Architecture::read(folder, None)?;
    let mut header = Header::default();
    architecture.describe(folder, &mut header)?;
    header.set("general.file_type", Value::U32(MOSTLY_F16));
    let tensors = architecture.tensors(Weights::read(folder)?)?;
    for tensor in &tensors {
        tensor.describe(&mut header);
    }
    let mut writer = BufWriter::new(File::create(output).map_err(write_error)?);
    writer.write_all(&header.into_bytes()).map_err(write_error)?;

    let total_bytes = tensors.iter().map(|tensor| tensor.bytes()).sum();
    let mut done_bytes = 0;
    for tensor in &tensors {
        tensor.stream(|bytes| {
            if cancel.is_cancelled() {
                return Err(ModelError::Cancelled);
            }
            writer.write_all(bytes).map_err(write_error)?;
            done_bytes += bytes.len() as u64;
            report(Progress::Converting { done_bytes, total_bytes });
            Ok(())
        })?;
        writer.write_all(gguf::padding(tensor.bytes())).map_err(write_error)?;
    }
    Ok(writer.flush().map_err(write_error)?)
}
