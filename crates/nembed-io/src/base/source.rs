//! The bytes of an input: a file, a pipe or standard input, unpacked if it is gzip.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use flate2::read::MultiGzDecoder;

use super::access::Access;
use super::atomic::Unfinished;
use super::error::Result;
use super::limits::{FREE_EXPANSION, MAX_EXPANSION};
use super::stamp::Stamp;

type Reader = Box<dyn Read + Send>;

/// An open input whose first bytes can be looked at.
pub(crate) struct Source {
    reader: Reader,
    head: Vec<u8>,
    /// Set where the bytes are those of an ordinary file.
    file: Option<PathBuf>,
    pub progress: Progress,
}

/// How much of the stored input has been read.
#[derive(Clone, Default)]
pub(crate) struct Progress {
    read: Arc<AtomicU64>,
    size: Option<u64>,
}

/// A file that can be read in any order.
#[derive(Debug)]
pub(crate) enum Seekable {
    Given(Stamp),
    Spooled(Unfinished),
}

impl Source {
    /// Opens `path`; `-` is standard input.
    pub fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Self::from_reader(io::stdin());
        }
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        let ordinary = metadata.is_file();
        Self::new(Box::new(file), ordinary.then(|| path.into()), ordinary.then_some(metadata.len()))
    }

    pub fn from_reader(reader: impl Read + Send + 'static) -> Result<Self> {
        Self::new(Box::new(reader), None, None)
    }

    fn new(reader: Reader, file: Option<PathBuf>, size: Option<u64>) -> Result<Self> {
        let progress = Progress { size, ..Progress::default() };
        let (head, reader) = peek(Box::new(Counted { reader, progress: progress.clone() }))?;
        if !head.starts_with(b"\x1f\x8b") {
            return Ok(Self { reader, head, file, progress });
        }
        let decoder = MultiGzDecoder::new(reader);
        let (head, reader) = peek(Box::new(Gzip { decoder, expanded: 0, progress: progress.clone() }))?;
        Ok(Self { reader, head, file: None, progress })
    }

    /// The ordinary file whose bytes these are, if there is one.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// The first bytes, however far reading has come.
    pub fn head(&self) -> &[u8] {
        &self.head
    }

    /// The file itself, or a temporary copy of what came through a pipe or from gzip.
    pub fn into_seekable(mut self) -> Result<Seekable> {
        if let Some(path) = self.file {
            return Ok(Seekable::Given(Stamp::of(&path)));
        }
        let (mut file, copy) = Unfinished::create(&std::env::temp_dir(), Access::OWNER, None)?;
        io::copy(&mut self, &mut file)?;
        Ok(Seekable::Spooled(copy))
    }
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reader.read(buffer)
    }
}

impl Seekable {
    pub fn path(&self) -> &Path {
        match self {
            Self::Given(stamp) => stamp.path(),
            Self::Spooled(copy) => copy.path(),
        }
    }

    /// Fails if the file has changed since it was opened.
    pub fn check_unchanged(&self) -> Result<()> {
        match self {
            Self::Given(stamp) => stamp.check(),
            Self::Spooled(_) => Ok(()),
        }
    }
}

impl Progress {
    /// The share that has been read; 1 where the size is not known.
    pub fn done(&self) -> f64 {
        self.size.map_or(1.0, |size| (self.read.load(Ordering::Relaxed) as f64 / size as f64).min(1.0))
    }
}

fn peek(mut reader: Reader) -> io::Result<(Vec<u8>, Reader)> {
    /// Enough to find the start of HDF5 after a user block.
    const HEAD: u64 = (16 << 10) + 64;
    let mut head = Vec::new();
    reader.by_ref().take(HEAD).read_to_end(&mut head)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(reader))))
}

struct Counted {
    reader: Reader,
    progress: Progress,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        self.progress.read.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}

struct Gzip {
    decoder: MultiGzDecoder<Reader>,
    expanded: u64,
    progress: Progress,
}

impl Read for Gzip {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.decoder.read(buffer).map_err(|error| match error.kind() {
            io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => {
                io::Error::other(format!("the gzip data is damaged ({error}); copy or download it again"))
            }
            _ => error,
        })?;
        self.expanded += count as u64;
        let stored = self.progress.read.load(Ordering::Relaxed);
        if self.expanded > FREE_EXPANSION.max(stored * MAX_EXPANSION) {
            return Err(io::Error::other(format!(
                "unpacking it needs {:.1} GB or more, {} times its size, and the limit is {MAX_EXPANSION} times; \
                 if it is real data, unpack it first",
                self.expanded as f64 / self.progress.done() / 1e9,
                self.expanded / stored,
            )));
        }
        Ok(count)
    }
}
