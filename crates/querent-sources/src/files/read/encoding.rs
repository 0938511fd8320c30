//! Tells a text file's encoding. All of it is looked at, since its only accent may come last.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::files::draft::Job;
use crate::files::error::{Fault, Outcome};

const CHUNK_BYTES: usize = 256 << 10;
/// Of lines that are not ASCII.
const SAMPLE_BYTES: usize = 64 << 10;
/// So few distinct bytes beyond ASCII do not tell one alphabet from another.
const FEW_BYTES: usize = 4;

pub(super) fn detect(job: &Job, file: &File) -> Outcome<&'static Encoding> {
    let mut reader = BufReader::with_capacity(CHUNK_BYTES, file);
    let start = reader.fill_buf().map_err(Fault::unreadable)?;
    let marked = Encoding::for_bom(start).map(|(encoding, _)| encoding);
    if start.starts_with(b"\xff\xfe\0\0") || start.starts_with(b"\0\0\xfe\xff") {
        return Err(Fault::input("it is in UTF-32. Save it as UTF-8"));
    }
    if let Some(encoding) = marked.or(job.options.known_encoding()).or_else(|| bare_utf_16(start)) {
        return Ok(encoding);
    }
    let is_control = |byte: &&u8| matches!(byte, 1..=8 | 14..=25);
    if start.iter().filter(is_control).count() * 20 > start.len() && job.options.separator.is_none()
    {
        return Err(Fault::input("it is not text. Check its extension, or pass --encoding"));
    }

    let (mut chunk, mut sample) = (Vec::new(), Vec::new());
    // Characters beyond ASCII that are good UTF-8, and bytes that are not.
    let (mut valid, mut invalid) = (0, 0);
    loop {
        job.check_cancelled()?;
        chunk.clear();
        read_whole_characters(&mut reader, &mut chunk).map_err(Fault::unreadable)?;
        if chunk.is_empty() {
            break;
        } else if chunk.is_ascii() {
            continue;
        }
        if let Ok(text) = str::from_utf8(&chunk) {
            valid += text.bytes().filter(|it| *it >= 0xc0).count();
            continue;
        }
        for piece in chunk.utf8_chunks() {
            valid += piece.valid().bytes().filter(|it| *it >= 0xc0).count();
            invalid += usize::from(!piece.invalid().is_empty());
        }
        for line in chunk.split_inclusive(|it| matches!(it, b'\n' | b'\r')) {
            if sample.len() < SAMPLE_BYTES && !line.is_ascii() {
                sample.extend_from_slice(line);
            }
        }
    }
    // Other encodings make good UTF-8 by chance only, and far less often than bad.
    if invalid == 0 || valid >= 2 * invalid {
        return Ok(UTF_8);
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&sample, false);
    let guess = detector.guess(None, Utf8Detection::Deny);
    Ok(if could_be_western(&sample, guess) { WINDOWS_1252 } else { guess })
}

/// On thin evidence the detector reads `£5` as `Ł5`, and the commonest encoding is the better bet.
fn could_be_western(sample: &[u8], guess: &'static Encoding) -> bool {
    let distinct: BTreeSet<&u8> = sample.iter().filter(|it| !it.is_ascii()).collect();
    let longest_run = sample.split(u8::is_ascii).map(<[u8]>::len).max().unwrap_or(0);
    // Polish `ł` would be `³`, in the middle of a word.
    let has_sign_in_word = sample.windows(2).any(|it| {
        matches!(it[0], 0xa2..=0xaa | 0xac..=0xaf | 0xb1..=0xb3 | 0xb6..=0xbe)
            && matches!(it[1], b'a'..=b'z' | 0xe0..)
    });
    distinct.len() <= FEW_BYTES
        && longest_run <= if guess.is_single_byte() { 2 } else { 1 }
        && !has_sign_in_word
}

/// Reads on to the next line end, or far enough that one cut character does not matter.
fn read_whole_characters(reader: &mut impl BufRead, chunk: &mut Vec<u8>) -> std::io::Result<()> {
    reader.take(CHUNK_BYTES as u64).read_to_end(chunk)?;
    reader.take(CHUNK_BYTES as u64).read_until(b'\n', chunk).map(drop)
}

/// Without a byte-order mark, it shows in the zero halves of separators and digits.
fn bare_utf_16(start: &[u8]) -> Option<&'static Encoding> {
    let zeros = |half: usize| start.iter().skip(half).step_by(2).filter(|it| **it == 0).count();
    let (even, odd) = (zeros(0), zeros(1));
    let is_common = even.max(odd) * 8 > start.len() && even.min(odd) * 8 < even.max(odd);
    is_common.then_some(if odd > even { UTF_16LE } else { UTF_16BE })
}
