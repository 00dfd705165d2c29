//! One message that names the file, the cause and the remedy.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

/// The result of reading or writing a file.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a file could not be read or written. Its `Display` is the whole message.
#[derive(Debug, thiserror::Error)]
#[error("{}{problem}", .path.as_ref().map(|path| format!("{}: ", path.display())).unwrap_or_default())]
pub struct Error {
    path: Option<PathBuf>,
    problem: String,
    kind: Option<io::ErrorKind>,
}

impl Error {
    pub(crate) fn new(problem: impl Into<String>) -> Self {
        Self { path: None, problem: problem.into(), kind: None }
    }

    /// The same error, about `path` unless it already names a file.
    pub(crate) fn at(mut self, path: &Path) -> Self {
        self.path.get_or_insert_with(|| path.into());
        self
    }

    /// Whether the program that read our output has left, as `head` does.
    pub fn is_broken_pipe(&self) -> bool {
        self.kind == Some(io::ErrorKind::BrokenPipe)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        let problem = match error.kind() {
            io::ErrorKind::UnexpectedEof => TRUNCATED.into(),
            io::ErrorKind::StorageFull => "the disk is full; free some space or write elsewhere".into(),
            _ => error.to_string(),
        };
        Self { path: None, problem, kind: Some(error.kind()) }
    }
}

impl From<nembed::Error> for Error {
    fn from(error: nembed::Error) -> Self {
        Self::new(error.to_string())
    }
}

impl From<Error> for nembed::Error {
    fn from(error: Error) -> Self {
        Self::Input(error.to_string())
    }
}

/// Runs `job`, which reads a file. The HDF5 and Parquet libraries can panic on a damaged one.
pub(crate) fn without_panics<T>(job: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(job))
        .unwrap_or_else(|_| Err(Error::new("the file is damaged and cannot be read")))
}

pub(crate) const TRUNCATED: &str = "the file is truncated; copy or download it again";

/// Returns an [`Error`] with a formatted message.
macro_rules! bail {
    ($($message:tt)*) => {
        return Err($crate::base::error::Error::new(format!($($message)*)))
    };
}
pub(crate) use bail;

/// The first few of `names`, for a message.
pub(crate) fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    const SHOWN: usize = 12;
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(SHOWN).map(|name| shortened(name.as_ref())).collect();
    match names.count() {
        0 if shown.is_empty() => "none".into(),
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// A file's text, cut to fit a message and without characters that would act on a terminal.
pub(crate) fn shortened(text: &str) -> String {
    const LONGEST: usize = 60;
    let mut chars = text.chars().map(|char| if char.is_control() { ' ' } else { char });
    let start: String = chars.by_ref().take(LONGEST).collect();
    if chars.next().is_some() { start + "…" } else { start }
}
