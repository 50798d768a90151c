//! Many integer sequences in one file, in the OEIS's `stripped` format.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

use flate2::read::MultiGzDecoder;
use num_bigint::BigInt;

use super::cell;
use super::lines::{lines, trim};
use crate::error::{abridged, quoted, refuse};
use crate::{Error, Result};

/// The most bytes of text, once any compression is undone. It is just below a power of two, so that
/// the buffer does not double once more only to find the text too long.
const MAX_BYTES: u64 = 500_000_000;
const MAX_DECODED: usize = 64 << 20;
const MAX_SEQUENCES: usize = 1 << 23;
const GZIP_MAGIC: [u8; 2] = [0x1F, 0x8B];

/// Named integer sequences. Terms stay text until they are needed, and clones share that.
#[derive(Debug, Clone)]
pub struct Collection(Arc<Contents>);

#[derive(Debug)]
struct Contents {
    text: String,
    /// Where each sequence's name and terms are.
    entries: Vec<[Range<u32>; 2]>,
}

impl Collection {
    /// Reads a file's bytes, gzipped or not. Each line has a name and then terms with commas between
    /// them, as in `A000045 ,0,1,1,2,`. Lines that start with `#` are comments. Errors name the line.
    pub fn read(bytes: Vec<u8>) -> Result<Self> {
        Self::parse(unpack(&bytes[..]).map_err(Error::input)?)
    }

    /// Like [`read`](Self::read), from a stream that errors call `name`.
    pub fn read_from(name: &str, stream: impl Read) -> Result<Self> {
        let bytes = unpack(stream).map_err(|error| Error::file(name, &error))?;
        Self::parse(bytes).map_err(|error| error.in_file(name))
    }

    fn parse(mut bytes: Vec<u8>) -> Result<Self> {
        if bytes.len() as u64 > MAX_BYTES {
            refuse!("a collection has at most {} MB of text", MAX_BYTES / 1_000_000);
        }
        bytes.shrink_to_fit();
        // Decoding copies, and a collection may take half of the memory.
        let text = match String::from_utf8(bytes) {
            Ok(text) => text,
            Err(error) if error.as_bytes().len() <= MAX_DECODED => {
                encoding_rs::UTF_8.decode(error.as_bytes()).0.into_owned()
            }
            Err(error) => {
                let cause = format!("a collection of more than {} MiB must be UTF-8", MAX_DECODED >> 20);
                return Err(Error::input(cause).at_offset(error.as_bytes(), error.utf8_error().valid_up_to()));
            }
        };
        let span = |part: &str| {
            let start = (part.as_ptr().addr() - text.as_ptr().addr()) as u32;
            start..start + part.len() as u32
        };
        let mut entries = Vec::new();
        for line in lines(&text, &[]) {
            if entries.len() == MAX_SEQUENCES {
                refuse!("a collection has at most {MAX_SEQUENCES} sequences");
            }
            entries.push(split(trim(line.text)).map_err(|error| error.at_line(line.number))?.map(span));
        }
        if entries.is_empty() {
            refuse!("there are no sequences");
        }
        Ok(Self(Arc::new(Contents { text, entries })))
    }

    /// The number of sequences, which is at least one.
    pub fn count(&self) -> usize {
        self.0.entries.len()
    }

    /// The name of a sequence, by its place in the file.
    pub fn name(&self, sequence: usize) -> &str {
        self.part(sequence, 0)
    }

    /// Its terms.
    pub fn terms(&self, sequence: usize) -> impl Iterator<Item = BigInt> {
        let value = |term: &str| term.parse::<i64>().map(BigInt::from).or_else(|_| cell::value(term.trim()));
        self.part(sequence, 1)
            .split_terminator(',')
            .map(move |term| value(term).expect("every term was checked"))
    }

    fn part(&self, sequence: usize, part: usize) -> &str {
        let Range { start, end } = self.0.entries[sequence][part];
        &self.0.text[start as usize..end as usize]
    }
}

/// The bytes of a stream with any compression undone, up to one more than a collection may have.
fn unpack(mut stream: impl Read) -> io::Result<Vec<u8>> {
    let (mut start, mut bytes) = (Vec::new(), Vec::new());
    stream.by_ref().take(GZIP_MAGIC.len() as u64).read_to_end(&mut start)?;
    let whole = start.as_slice().chain(stream);
    if start == GZIP_MAGIC {
        let damaged = |error: io::Error| match error.kind() {
            io::ErrorKind::OutOfMemory => error,
            kind => io::Error::new(kind, format!("the compressed file is damaged: {error}")),
        };
        MultiGzDecoder::new(whole).take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(damaged)?;
    } else {
        whole.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

/// The name and the terms of a line.
fn split(line: &str) -> Result<[&str; 2]> {
    let (name, terms) =
        line.split_at(line.find(|c: char| c == ',' || c.is_whitespace()).unwrap_or(line.len()));
    if name.is_empty() || name.contains(char::is_control) || cell::is_number(name) {
        refuse!("{} has no name before its terms, as in `A000045 ,0,1,1,2,`", quoted(line));
    }
    let terms = terms.trim_start().trim_start_matches(',').trim_end_matches(',');
    for term in terms.split_terminator(',') {
        let digits = term.strip_prefix('-').unwrap_or(term);
        match digits.len() {
            1..100 if digits.bytes().all(|byte| byte.is_ascii_digit()) => {}
            _ if term.trim().is_empty() => refuse!("{} lacks a term between two commas", abridged(name)),
            _ => _ = cell::value(term.trim())?,
        }
    }
    Ok([name, terms])
}
