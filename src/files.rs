//! Reading and writing the files that users name.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile};

use crate::{Collection, Error, Machine, Prior, Result, Table};

/// The most bytes in a file other than a collection.
const MAX_BYTES: usize = 64 << 20;

/// The text of a file: UTF-8, or UTF-16 with a byte-order mark. Any other byte becomes U+FFFD,
/// which is harmless in a comment or a column's name and an error anywhere else.
pub fn read(path: impl AsRef<Path>) -> Result<String> {
    let path = path.as_ref();
    read_from(&path.to_string_lossy(), open(path)?)
}

/// Like [`read`], from a stream that errors call `name`.
pub fn read_from(name: &str, stream: impl Read) -> Result<String> {
    let mut bytes = Vec::new();
    stream.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(|error| Error::file(name, &error))?;
    if bytes.len() > MAX_BYTES {
        return Err(Error::input(format!("a file has at most {} MiB", MAX_BYTES >> 20)).in_file(name));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// Writes a file whole or not at all, even if the power fails.
pub fn write(path: impl AsRef<Path>, text: &str) -> Result<()> {
    let path = path.as_ref();
    let replace = || {
        let target = resolved(path)?;
        let mut draft = draft_for(&target)?;
        draft.write_all(text.as_bytes())?;
        draft.as_file().sync_all()?;
        draft.persist(&target)?;
        // The new name is an entry of the folder, which only Unix can sync.
        if cfg!(unix) { File::open(folder_of(&target))?.sync_all() } else { Ok(()) }
    };
    replace().map_err(|error| Error::file(path.display(), &error))
}

/// Finds out whether [`write()`] could succeed, before some long work is done.
pub(crate) fn check_write(path: &Path) -> Result<()> {
    let draft = resolved(path).and_then(|target| draft_for(&target));
    draft.map(drop).map_err(|error| Error::file(path.display(), &error))
}

fn open(path: &Path) -> Result<File> {
    File::open(path).map_err(|error| Error::file(path.display(), &error))
}

/// A link is followed, and not replaced.
fn resolved(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(path).or_else(|_| std::path::absolute(path))
}

fn folder_of(target: &Path) -> &Path {
    target.parent().unwrap_or(target)
}

fn draft_for(target: &Path) -> io::Result<NamedTempFile> {
    // Made as any other file is, so that it gets the usual permissions.
    let draft = Builder::new().make_in(folder_of(target), |path| File::create_new(path))?;
    match fs::metadata(target) {
        Ok(old) if old.is_file() => draft.as_file().set_permissions(old.permissions())?,
        Ok(_) => return Err(io::Error::new(io::ErrorKind::InvalidInput, "it is not a plain file")),
        Err(_) => {}
    }
    Ok(draft)
}

/// What is built in under a name, or else what the file of that name holds.
fn built_in_or_file<T>(
    path: &Path,
    built_in: fn(&str) -> Result<T>,
    parse: fn(&str, &str) -> Result<T>,
) -> Result<T> {
    let name = path.to_string_lossy();
    match built_in(&name) {
        Err(_) if name.contains(['.', '/', '\\']) || path.exists() => parse(&name, &read(path)?),
        built_in => built_in,
    }
}

impl Machine {
    /// A built-in machine, or else a machine file.
    pub fn open(name_or_path: impl AsRef<Path>) -> Result<Self> {
        built_in_or_file(name_or_path.as_ref(), Self::built_in, Self::parse)
    }
}

impl Prior {
    /// A built-in prior, or else a prior file.
    pub fn open(name_or_path: impl AsRef<Path>) -> Result<Self> {
        built_in_or_file(name_or_path.as_ref(), Self::built_in, Self::parse)
    }

    /// Writes a prior file, whole or not at all. It replaces nothing but another prior.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        if self.is_uniform() {
            return Err(Error::input("the uniform prior has no file; it goes by the name `uniform`"));
        }
        Self::check_save(&path)?;
        write(path, &self.to_string())
    }

    /// Finds out whether a prior could be [saved](Self::save) there, before it is learned.
    pub fn check_save(path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let is_spare = |text: String| text.is_empty() || Self::parse("", &text).is_ok();
        if path == "-" || path.exists() && !(path.is_file() && read(path).is_ok_and(is_spare)) {
            let cause = "the prior goes to a new file, or replaces another prior, and this is neither";
            return Err(Error::input(cause).in_file(path.display()));
        }
        check_write(path)
    }
}

impl Table {
    /// Reads a file as [`parse`](Self::parse) reads a text.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::parse(&read(&path)?).map_err(|error| error.in_file(path.as_ref().display()))
    }
}

impl Collection {
    /// Reads a file, gzipped or not.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::read_from(&path.to_string_lossy(), open(path)?)
    }
}
