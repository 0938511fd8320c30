//! Whether this processor has the instructions that llama.cpp was compiled to use.
//!
//! In a portable build the rest of Querent needs none of them, so it runs on with a hosted model.

use super::EmbeddedError;
use crate::ModelError;

pub struct InstructionSet {
    pub name: &'static str,
    /// By this build of llama.cpp.
    pub is_used: bool,
    /// In the processor.
    pub is_present: bool,
}

/// Call it before a download, which would be in vain.
pub fn require() -> Result<(), ModelError> {
    require_of(&instruction_sets())
}

/// As [`require`], with `sets` in place of this build's and this processor's.
pub fn require_of(sets: &[InstructionSet]) -> Result<(), ModelError> {
    let missing = sets.iter().filter(|it| it.is_used && !it.is_present).map(|it| it.name);
    let missing = Vec::from_iter(missing).join(", ");
    if missing.is_empty() { Ok(()) } else { Err(EmbeddedError::OldProcessor { missing }.into()) }
}

#[cfg(target_arch = "x86_64")]
fn instruction_sets() -> Vec<InstructionSet> {
    use llama_cpp_sys_2 as sys;
    // SAFETY: each returns a constant of the build, and touches no state.
    #[allow(unsafe_code)]
    let sets = unsafe {
        [
            ("AVX2", sys::ggml_cpu_has_avx2(), is_x86_feature_detected!("avx2")),
            ("BMI2", sys::ggml_cpu_has_bmi2(), is_x86_feature_detected!("bmi2")),
            ("F16C", sys::ggml_cpu_has_f16c(), is_x86_feature_detected!("f16c")),
            ("FMA", sys::ggml_cpu_has_fma(), is_x86_feature_detected!("fma")),
        ]
    };
    sets.map(|(name, used, is_present)| InstructionSet { name, is_used: used != 0, is_present })
        .into()
}

/// Elsewhere a portable build keeps to the architecture's baseline.
#[cfg(not(target_arch = "x86_64"))]
fn instruction_sets() -> Vec<InstructionSet> {
    Vec::new()
}
