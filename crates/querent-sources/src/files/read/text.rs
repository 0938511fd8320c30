//! A text file as a window of UTF-8 that moves through it.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;

use encoding_rs::{Decoder, UTF_8, UTF_16BE, UTF_16LE};

use super::encoding;
use crate::files::Report;
use crate::files::draft::Job;
use crate::files::error::{Fault, Outcome};

const CHUNK_BYTES: usize = 256 << 10;

pub(super) struct Text {
    file: File,
    decoder: Decoder,
    bytes: Vec<u8>,
    window: String,
    start: usize,
    /// The one that the rest starts in, from 1.
    pub line: u64,
    /// The rest is all that there is.
    pub is_complete: bool,
    has_bad_bytes: bool,
}

impl Text {
    pub fn open(job: &Job, path: &Path) -> Outcome<Self> {
        let mut file = File::open(path).map_err(Fault::unreadable)?;
        let decoder = encoding::detect(job, &file)?.new_decoder();
        file.rewind().map_err(Fault::unreadable)?;
        let mut text = Self {
            file,
            decoder,
            bytes: Vec::new(),
            window: String::new(),
            start: 0,
            line: 1,
            is_complete: false,
            has_bad_bytes: false,
        };
        text.read_more(job)?;
        Ok(text)
    }

    pub fn rest(&self) -> &str {
        &self.window[self.start..]
    }

    pub fn consume(&mut self, bytes: usize) {
        self.line += line_ends(&self.rest()[..bytes]);
        self.start += bytes;
    }

    /// At least doubles the rest, so that parsing a long piece again and again stays linear.
    pub fn read_more(&mut self, job: &Job) -> Outcome {
        job.check_cancelled()?;
        self.window.drain(..std::mem::take(&mut self.start));
        let wanted = CHUNK_BYTES.max(self.window.len());
        self.bytes.clear();
        (&self.file).take(wanted as u64).read_to_end(&mut self.bytes).map_err(Fault::unreadable)?;
        self.is_complete = self.bytes.len() < wanted;
        self.window.reserve(self.decoder.max_utf8_buffer_length(self.bytes.len()).unwrap_or(0));
        let (.., has_bad_bytes) =
            self.decoder.decode_to_string(&self.bytes, &mut self.window, self.is_complete);
        self.has_bad_bytes |= has_bad_bytes;
        Ok(())
    }

    pub fn report(&self, job: &Job, notes: &mut Report) {
        let encoding = self.decoder.encoding();
        let name = encoding.name();
        if self.has_bad_bytes {
            notes.doubts.push(format!(
                "some bytes are not {name}, and became \u{fffd}. Pass --encoding if it has another"
            ));
        } else if encoding == UTF_16LE || encoding == UTF_16BE {
            notes.lines.push(format!("read as {name}"));
        } else if encoding != UTF_8 && job.options.encoding.is_none() {
            notes.lines.push(format!("read as {name}; if letters look wrong, pass --encoding"));
        }
    }
}

pub(super) fn line_ends(text: &str) -> u64 {
    let count = |end: u8| text.bytes().filter(|it| *it == end).count() as u64;
    match count(b'\n') {
        0 => count(b'\r'),
        count => count,
    }
}
