//! Reading the versioned TOML files that users keep.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;

use crate::error::refuse;
use crate::{Error, Result};

/// The newest version of the machine and prior formats.
pub(crate) const FORMAT: u32 = 1;
/// Parsing TOML can take five hundred times its size in memory.
const MAX_BYTES: usize = 1 << 20;

/// Parses `text`, whose own version `format` returns.
pub(crate) fn parse<T: DeserializeOwned>(text: &str, format: impl Fn(&T) -> u32) -> Result<T> {
    #[derive(Deserialize)]
    struct Header {
        format: Spanned<u32>,
    }
    if text.len() > MAX_BYTES {
        refuse!("a file of this kind has at most {} MiB", MAX_BYTES >> 20);
    }
    let parsed = toml::from_str::<T>(text);
    // A file of a later version may not parse at all, and then its version is the cause to name.
    let version = match &parsed {
        Ok(file) => format(file),
        Err(_) => toml::from_str::<Header>(text).map_or(FORMAT, |header| header.format.into_inner()),
    };
    if version != FORMAT {
        let cause = format!("the file has format {version}, and this version of levin reads format {FORMAT}");
        let offset = toml::from_str::<Header>(text).map_or(0, |header| header.format.span().start);
        return Err(Error::input(cause).at_offset(text, offset));
    }
    parsed.map_err(|error| {
        Error::input(error.message()).at_offset(text, error.span().map_or(0, |span| span.start))
    })
}
