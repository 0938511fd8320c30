//! Whether this processor has the instructions that llama.cpp was compiled to use.
//!
//! In a portable build the rest of Querent needs none of them, so it runs on with a hosted model.

use super::EmbeddedError;
use crate::ModelError;

/// Call it before a download, which would be in vain.
pub fn require() -> Result<(), ModelError> {
    match missing()[..] {
        [] => Ok(()),
        ref names => Err(EmbeddedError::OldProcessor { missing: names.join(", ") }.into()),
    }
}

#[cfg(target_arch = "x86_64")]
fn missing() -> Vec<&'static str> {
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
    sets.iter().filter(|(_, used, present)| *used != 0 && !present).map(|it| it.0).collect()
}

/// Elsewhere a portable build keeps to the architecture's baseline.
#[cfg(not(target_arch = "x86_64"))]
fn missing() -> Vec<&'static str> {
    Vec::new()
}
