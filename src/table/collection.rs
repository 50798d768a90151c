//! Many integer sequences in one file, in the OEIS's `stripped` format.

use std::io::Read;
use std::ops::Range;
use std::sync::Arc;

use flate2::read::MultiGzDecoder;
use num_bigint::BigInt;

use super::cell::{self, quoted};
use crate::error::refuse;
use crate::{Error, Result};

/// The most bytes of text, once any compression is undone.
const MAX_BYTES: u64 = 1 << 29;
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
    pub fn read(mut bytes: Vec<u8>) -> Result<Self> {
        if bytes.starts_with(&GZIP_MAGIC) {
            let mut text = Vec::new();
            let unpacked = MultiGzDecoder::new(&bytes[..]).take(MAX_BYTES + 1).read_to_end(&mut text);
            unpacked.map_err(|error| Error::input(format!("the compressed file is damaged: {error}")))?;
            bytes = text;
        }
        if bytes.len() as u64 > MAX_BYTES {
            refuse!("a collection has at most {} MiB of text", MAX_BYTES >> 20);
        }
        let text = encoding_rs::UTF_8.decode(&bytes).0.into_owned();
        let span = |part: &str| {
            let start = (part.as_ptr().addr() - text.as_ptr().addr()) as u32;
            start..start + part.len() as u32
        };
        let mut entries = Vec::new();
        for (line, number) in super::terms::lines(&text) {
            entries.push(split(line).map_err(|error| error.at_line(number))?.map(span));
        }
        if entries.is_empty() {
            refuse!("there are no sequences");
        }
        Ok(Self(Arc::new(Contents { text, entries })))
    }

    /// Like [`read`](Self::read), from a stream that errors call `name`.
    pub fn read_from(name: &str, stream: impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        stream.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(|error| Error::file(name, &error))?;
        Self::read(bytes).map_err(|error| error.in_file(name))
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

/// The name and the terms of a line.
fn split(line: &str) -> Result<[&str; 2]> {
    let (name, terms) =
        line.split_at(line.find(|c: char| c == ',' || c.is_whitespace()).unwrap_or(line.len()));
    if name.is_empty() || cell::is_number(name) {
        refuse!("{} has no name before its terms, as in `A000045 ,0,1,1,2,`", quoted(line));
    }
    let terms = terms.trim_start().trim_start_matches(',').trim_end_matches(',');
    for term in terms.split_terminator(',') {
        let digits = term.strip_prefix('-').unwrap_or(term);
        match digits.len() {
            1..100 if digits.bytes().all(|byte| byte.is_ascii_digit()) => {}
            _ if term.trim().is_empty() => refuse!("{name} lacks a term between two commas"),
            _ => _ = cell::value(term.trim())?,
        }
    }
    Ok([name, terms])
}
