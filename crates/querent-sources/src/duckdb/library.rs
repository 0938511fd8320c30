//! Finds and loads DuckDB's library, which is too large to build in.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use adbc_core::options::AdbcVersion;
use adbc_driver_manager::ManagedDriver;

use crate::SourceError;

/// Unloading it while its threads wind down would crash, so each library stays for good.
static LOADED: Mutex<Vec<ManagedDriver>> = Mutex::new(Vec::new());

/// `named` is the library or its folder. Without it, the usual places are tried.
pub(super) fn load(named: Option<&Path>) -> Result<ManagedDriver, SourceError> {
    let file_name = PathBuf::from(format!("{DLL_PREFIX}duckdb{DLL_SUFFIX}"));
    let places = match named {
        Some(folder) if folder.is_dir() => vec![folder.join(&file_name)],
        Some(file) => vec![std::path::absolute(file).unwrap_or_else(|_| file.to_owned())],
        None => {
            let beside_us = std::env::current_exe().ok().and_then(|it| Some(it.parent()?.into()));
            let conda = std::env::var_os("CONDA_PREFIX").map(|it| Path::new(&it).join("lib"));
            let usual = ["/usr/local/lib", "/opt/homebrew/lib"].map(|it| Some(PathBuf::from(it)));
            let folders = [beside_us, conda].into_iter().chain(usual).flatten();
            let found = folders.map(|it| it.join(&file_name)).filter(|it| it.exists());
            // A bare name has the system's loader search.
            found.chain([file_name.clone()]).collect()
        }
    };
    let mut first_fault = None;
    for place in &places {
        let entry = Some(&b"duckdb_adbc_init"[..]);
        match ManagedDriver::load_dynamic_from_filename(place, entry, AdbcVersion::V110) {
            Ok(driver) => {
                LOADED.lock().iter_mut().for_each(|it| it.push(driver.clone()));
                return Ok(driver);
            }
            Err(error) if place.exists() => {
                first_fault.get_or_insert(format!(
                    "{} does not load: {}",
                    place.display(),
                    error.message
                ));
            }
            Err(_) => {}
        }
    }
    let missing = || format!("{} was not found", places[0].display());
    Err(SourceError::NoDuckdb(first_fault.unwrap_or_else(missing)))
}
