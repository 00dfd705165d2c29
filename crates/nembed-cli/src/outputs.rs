//! Output paths, checked before the work, and writing that loses as little as it can.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use nembed_io::Access;
use nembed_plot::Format;

use crate::report::Report;

/// The paths that one run reads and writes. No output may be an input or another output.
pub struct Paths {
    inputs: Vec<PathBuf>,
    outputs: Vec<PathBuf>,
}

/// A picture's checked path.
pub struct Picture {
    pub path: PathBuf,
    pub format: Format,
}

impl Paths {
    pub fn reading(inputs: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { inputs: inputs.into_iter().map(Into::into).collect(), outputs: Vec::new() }
    }

    /// Who may read all the inputs, and so an output that holds their data.
    pub fn access(&self) -> Access {
        Access::of(&self.inputs)
    }

    pub fn file(&mut self, path: &Path) -> Result<()> {
        nembed_io::check_output(path, &self.inputs)?;
        self.claim(path)
    }

    /// A map in AnnData may extend the `data` that it is made from, but may not replace any other input.
    pub fn map(&mut self, path: &Path, data: &[PathBuf]) -> Result<()> {
        nembed_io::check_map_output(path, data)?;
        let others = Vec::from_iter(self.inputs.iter().filter(|path| !data.contains(path)));
        nembed_io::spare_inputs(path, &others)?;
        self.claim(path)
    }

    /// Checks the file that the shell has put behind standard output, if it has.
    pub fn standard_output(&mut self) -> Result<()> {
        let path = Path::new("/dev/stdout");
        if !path.is_file() {
            return Ok(());
        }
        nembed_io::spare_inputs(path, &self.inputs)?;
        self.claim(path)
    }

    pub fn pictures(&mut self, paths: &[PathBuf]) -> Result<Vec<Picture>> {
        let picture = |path: &PathBuf| {
            let format = Format::from_extension(&path.extension().unwrap_or_default().to_string_lossy());
            let Some(format) = format else {
                bail!(
                    "{}: the extension picks a picture's format, and must be png, svg, pdf or html",
                    path.display()
                )
            };
            self.file(path).map(|()| Picture { path: path.clone(), format })
        };
        paths.iter().map(picture).collect()
    }

    /// Checks that `files` can be written into `folder`. A new folder is left for [`Writer::in_folder`] to make.
    pub fn folder(&mut self, folder: &Path, files: impl IntoIterator<Item = String>) -> Result<()> {
        let is_new = |path: &&Path| !path.as_os_str().is_empty() && !path.exists();
        let new: Vec<_> = folder.ancestors().take_while(is_new).collect();
        let checked = make_folder(folder)
            .and_then(|()| files.into_iter().try_for_each(|file| self.file(&folder.join(file))));
        new.into_iter().for_each(|path| drop(std::fs::remove_dir(path)));
        checked
    }

    fn claim(&mut self, path: &Path) -> Result<()> {
        if let Some(other) = self.outputs.iter().find(|other| nembed_io::is_same_file(path, other)) {
            let name = if other == path { String::new() } else { format!(", which is {}", other.display()) };
            bail!("{}: two outputs have this path{name}; give each its own", path.display());
        }
        self.outputs.push(path.into());
        Ok(())
    }
}

fn make_folder(folder: &Path) -> Result<()> {
    if folder.exists() && !folder.is_dir() {
        bail!("{}: this is a file; --out takes a folder", folder.display());
    }
    std::fs::create_dir_all(folder)
        .with_context(|| format!("{}: the folder cannot be made", folder.display()))
}

/// Writes a run's outputs one after another. One that fails does not keep the others from being written.
pub struct Writer<'a> {
    report: &'a Report<'a>,
    folder: PathBuf,
    access: Access,
    written: Vec<String>,
    failure: Option<anyhow::Error>,
}

impl<'a> Writer<'a> {
    pub fn new(report: &'a Report) -> Self {
        Self { report, folder: PathBuf::new(), access: Access::default(), written: Vec::new(), failure: None }
    }

    /// A writer whose paths are relative to `folder`.
    pub fn in_folder(report: &'a Report, folder: &Path) -> Result<Self> {
        make_folder(folder).map(|()| Self { folder: folder.into(), ..Self::new(report) })
    }

    /// A writer whose files are no more readable than `access` allows.
    pub fn limited_to(self, access: Access) -> Self {
        Self { access, ..self }
    }

    /// Who may read what is written.
    pub fn access(&self) -> Access {
        self.access
    }

    /// Writes a table of `columns`.
    pub fn table(&mut self, name: impl AsRef<Path>, columns: &[nembed_io::Column]) {
        let access = self.access;
        self.file(name, |path| Ok(nembed_io::write_table(Some(path), columns, access)?));
    }

    /// Has `write` make the file `name`.
    pub fn file(&mut self, name: impl AsRef<Path>, write: impl FnOnce(&Path) -> Result<()>) {
        self.report.busy("write");
        let outcome = write(&self.folder.join(&name));
        self.written.extend(outcome.is_ok().then(|| name.as_ref().display().to_string()));
        self.record(outcome);
    }

    /// Writes what `make` returns.
    pub fn bytes(&mut self, name: impl AsRef<Path>, make: impl FnOnce() -> Result<Vec<u8>>) {
        self.made(name, make, |bytes, out| out.write_all(bytes));
    }

    /// Saves the model that `make` returns.
    pub fn model(&mut self, name: impl AsRef<Path>, make: impl FnOnce() -> Result<nembed::Model>) {
        self.made(name, make, |model, out| model.write(out));
    }

    /// Has `write` fill the file `name` with what `make` returns.
    fn made<T>(
        &mut self,
        name: impl AsRef<Path>,
        make: impl FnOnce() -> Result<T>,
        write: impl Fn(&T, &mut dyn Write) -> io::Result<()>,
    ) {
        let access = self.access;
        self.file(name, |path| {
            let made = make().with_context(|| path.display().to_string())?;
            Ok(nembed_io::write_atomic_with(path, access, &|out| write(&made, out))?)
        });
    }

    /// Has `print` write to standard output.
    pub fn standard_output(&mut self, print: impl FnOnce() -> Result<()>) {
        let outcome = self.report.aside(print);
        self.record(outcome);
    }

    fn record(&mut self, outcome: Result<()>) {
        self.failure = self.failure.take().or(outcome.err().filter(|error| !is_broken_pipe(error)));
    }

    /// Says what was written, and returns the first failure.
    pub fn finish(self) -> Result<()> {
        match &self.written[..] {
            [] => {}
            files if self.folder.as_os_str().is_empty() => self.report.line("wrote", files.join(", ")),
            [first, others @ ..] => {
                let (first, others) = (self.folder.join(first), others.len());
                self.report.line("wrote", format!("{}, and {others} more files beside it", first.display()));
            }
        }
        self.failure.map_or(Ok(()), Err)
    }
}

/// Writes `text` to standard output.
pub fn print(text: &str) -> Result<()> {
    let mut output = io::stdout().lock();
    output.write_all(text.as_bytes()).and_then(|()| output.flush()).context("standard output")
}

/// Whether the program that read our output has left, as `head` does.
pub fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref().is_some_and(nembed_io::Error::is_broken_pipe)
        || error.downcast_ref().is_some_and(|error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe)
}
