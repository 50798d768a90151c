//! The one error type of the library.

use std::fmt::{self, Display};
use std::io;

/// The result of anything that can refuse its input.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a call failed. A program's fault is not an error but a [`Status`](crate::Status).
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A file, a program or an option is wrong.
    #[error("{place}{cause}")]
    Input {
        /// Where the mistake is, as far as it is known.
        place: Place,
        /// What is wrong there.
        cause: String,
    },
    /// A file could not be read or written.
    #[error("{path}: {cause}")]
    File {
        /// The file, as the caller named it.
        path: String,
        /// The kind of failure.
        kind: io::ErrorKind,
        /// What the system said.
        cause: String,
    },
    /// The JIT and the interpreter disagreed, which is a bug. The text reproduces it.
    #[error("the JIT and the interpreter disagree; please report this:\n{0}")]
    Disagreement(String),
}

/// A position in the user's input.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Place {
    /// The name of the file.
    pub file: Option<String>,
    /// The line, counted from 1.
    pub line: Option<usize>,
}

impl Error {
    /// An input error whose place is not known yet.
    pub fn input(cause: impl Display) -> Self {
        Self::Input { place: Place::default(), cause: cause.to_string() }
    }

    pub(crate) fn file(path: impl Display, error: &io::Error) -> Self {
        Self::File { path: path.to_string(), kind: error.kind(), cause: error.to_string() }
    }

    /// Names the line, unless one is named already.
    #[must_use]
    pub fn at_line(mut self, line: usize) -> Self {
        if let Self::Input { place, .. } = &mut self {
            place.line.get_or_insert(line);
        }
        self
    }

    pub(crate) fn line(&self) -> Option<usize> {
        if let Self::Input { place, .. } = self { place.line } else { None }
    }

    /// Names the line of `text` that holds the byte at `offset`.
    #[must_use]
    pub(crate) fn at_offset(self, text: &(impl AsRef<[u8]> + ?Sized), offset: usize) -> Self {
        self.at_line(1 + text.as_ref().iter().take(offset).filter(|&&byte| byte == b'\n').count())
    }

    /// Names the file, unless one is named already.
    #[must_use]
    pub fn in_file(mut self, file: impl Display) -> Self {
        if let Self::Input { place, .. } = &mut self {
            place.file.get_or_insert_with(|| file.to_string());
        }
        self
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{file}, line {line}: "),
            (Some(file), None) => write!(f, "{file}: "),
            (None, Some(line)) => write!(f, "line {line}: "),
            (None, None) => Ok(()),
        }
    }
}

/// The user's text as a message shows it: in backticks, on one line, and cut short.
pub(crate) fn quoted(text: &str) -> String {
    format!("`{}`", abridged(text))
}

pub(crate) fn abridged(text: &str) -> String {
    let shown: String = text.chars().take(40).map(|c| if c.is_control() { ' ' } else { c }).collect();
    if text.chars().nth(40).is_some() { shown + "..." } else { shown }
}

/// Returns an input error with a formatted cause.
macro_rules! refuse {
    ($($cause:tt)*) => {
        return Err($crate::Error::input(format!($($cause)*)))
    };
}
pub(crate) use refuse;
