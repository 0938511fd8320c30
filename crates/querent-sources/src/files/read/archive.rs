//! Looks into a zipped workbook before its reader does, which would unpack whatever is there.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use zip::ZipArchive;

use crate::files::draft::Job;
use crate::files::error::{Fault, Outcome};

/// A full sheet of a million rows and twenty columns takes about this.
const MOST_BYTES: u64 = 1 << 30;
/// Real sheets shrink to a tenth or so. Small ones may shrink as they like.
const HIGHEST_RATIO: u64 = 100;
const SMALL_BYTES: u64 = 64 << 20;
const BYTES_PER_LOOK: u64 = 4 << 20;

pub(super) type Archive = ZipArchive<BufReader<File>>;

pub(super) fn open_checked(job: &Job, path: &Path) -> Outcome<Archive> {
    let file = File::open(path).map_err(Fault::unreadable)?;
    let packed = file.metadata().map_err(Fault::unreadable)?.len();
    let mut archive = ZipArchive::new(BufReader::new(file)).map_err(Fault::damaged)?;
    let mut declared: u64 = 0;
    for at in 0..archive.len() {
        declared =
            declared.saturating_add(archive.by_index_raw(at).map_err(Fault::damaged)?.size());
    }
    if declared > MOST_BYTES.min(SMALL_BYTES.max(packed.saturating_mul(HIGHEST_RATIO))) {
        let (declared, packed) = (declared >> 20, packed.div_ceil(1 << 20));
        return Err(Fault::Input(format!(
            "it unpacks from {packed} MB to {declared} MB, which is too large. Save it as CSV"
        )));
    }
    // The declared sizes may be lies, and only unpacking shows it.
    for at in 0..archive.len() {
        let mut part = archive.by_index(at).map_err(Fault::damaged)?;
        let mut left = part.size();
        loop {
            job.check_cancelled()?;
            let read = io::copy(&mut (&mut part).take(BYTES_PER_LOOK), &mut io::sink());
            match read.map_err(Fault::damaged)? {
                0 => break,
                read if read > left => {
                    return Err(Fault::damaged("it unpacks to more than it says"));
                }
                read => left -= read,
            }
        }
    }
    Ok(archive)
}
