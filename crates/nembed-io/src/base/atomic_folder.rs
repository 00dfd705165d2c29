//! Changes to a folder that are prepared beside it, and then made all together or not at all.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use super::access::Access;
use super::atomic::{Unfinished, real_path, without_interruption};
use super::error::{Result, bail};
use super::identity::Identity;

/// New contents for a folder. A folder that exists stays the same folder, so it keeps its owner, its mode and
/// whatever else it holds.
pub(crate) struct AtomicFolder {
    /// A private folder beside the target. The new entries are made in it, and the outdated ones end in it.
    scratch: Unfinished,
    target: PathBuf,
    access: Access,
}

/// Which of two files stays, where the folder has one of the same name as a new one.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Keep {
    Old,
    New,
}

/// A rename, from the first path to the second.
type Move = (PathBuf, PathBuf);

impl AtomicFolder {
    pub fn create(path: &Path, mut access: Access) -> Result<Self> {
        let target = real_path(path)?;
        let parent = target.parent().unwrap_or(&target);
        if !parent.is_dir() {
            bail!("the folder {} does not exist; create it first", parent.display());
        }
        if let Ok(metadata) = target.metadata() {
            if metadata.permissions().readonly() || Unfinished::create_folder(&target).is_err() {
                bail!("the folder is read-only; write elsewhere");
            }
            // What the folder itself keeps from others needs no narrower modes inside it.
            if access.and(Access::to_read(&metadata)) == Access::to_read(&metadata) {
                access = Access::default();
            }
        }
        let folder = Self { scratch: Unfinished::create_folder(parent)?, target, access };
        without_interruption(|| fs::create_dir(folder.working_path()))?;
        Ok(folder)
    }

    /// Where the files go until the commit. Each is to be made [`without_interruption`].
    pub fn working_path(&self) -> PathBuf {
        self.scratch.path().join("new")
    }

    /// Begins as a copy of `folder`.
    pub fn copy_from(&self, folder: &Path) -> Result<()> {
        if Identity::of(self.scratch.path()).is_some_and(|own| Identity::of_contents(folder).contains(&own)) {
            bail!("this lies inside the input; write elsewhere");
        }
        Ok(copy(folder, &self.working_path())?)
    }

    /// Takes the `outdated` entries out of the folder and puts the new ones in, once all of them are on the disk.
    pub fn commit(self, outdated: &[PathBuf], keep: Keep) -> Result<()> {
        let (new, root) = (self.working_path(), self.target.metadata().ok());
        self.settle(&new, &self.target, root.as_ref())?;
        Ok(without_interruption(|| {
            let (mut done, mut replacements) = (Vec::new(), Vec::new());
            let exchange = || {
                for (number, path) in outdated.iter().enumerate() {
                    rename((path.clone(), self.scratch.path().join(number.to_string())), &mut done)?;
                }
                move_in((new, self.target.clone()), &mut done, &mut replacements)
            };
            if let Err(error) = exchange() {
                done.iter().rev().for_each(|(from, to)| drop(fs::rename(to, from)));
                return Err(error);
            }
            // These come last, so a file that lists others never names one that is not there yet.
            replacements.iter().filter(|_| keep == Keep::New).try_for_each(|(from, to)| fs::rename(from, to))
        })?)
    }

    /// Syncs `new` and all below it. Each entry takes after the one at its `place`, or else after the `root`.
    fn settle(&self, new: &Path, place: &Path, root: Option<&Metadata>) -> io::Result<()> {
        if new.is_dir() {
            names_in(new)?
                .iter()
                .try_for_each(|name| self.settle(&new.join(name), &place.join(name), root))?;
        } else {
            File::options().write(true).open(new)?.sync_all()?;
        }
        let old = place.metadata().ok().filter(|old| old.is_dir() == new.is_dir());
        match old.as_ref().or(root) {
            Some(model) => self.access.take_after(new, model),
            None => self.access.restrict(new),
        }
    }
}

fn rename((from, to): Move, done: &mut Vec<Move>) -> io::Result<()> {
    fs::rename(&from, &to).map(|()| done.push((from, to)))
}

/// Moves in what has a free place, and lists the files that do not among the `replacements`.
fn move_in((from, to): Move, done: &mut Vec<Move>, replacements: &mut Vec<Move>) -> io::Result<()> {
    if to.symlink_metadata().is_err() {
        return rename((from, to), done);
    }
    match (from.is_dir(), to.is_dir()) {
        (true, true) => names_in(&from)?
            .iter()
            .try_for_each(|name| move_in((from.join(name), to.join(name)), done, replacements))?,
        (false, false) => replacements.push((from, to)),
        _ => return Err(io::Error::other(format!("{} is in the way; move it", to.display()))),
    }
    Ok(())
}

/// The names in `folder`: first its folders, and then its files, which may describe those.
fn names_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let names = folder.read_dir()?.map(|entry| Ok(PathBuf::from(entry?.file_name())));
    let mut names = names.collect::<io::Result<Vec<_>>>()?;
    names.sort_by_cached_key(|name| !folder.join(name).is_dir());
    Ok(names)
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    for name in names_in(from)? {
        let (from, to) = (from.join(&name), to.join(&name));
        if from.is_dir() {
            without_interruption(|| fs::create_dir(&to))?;
            copy(&from, &to)?;
        } else if from.is_file() {
            io::copy(&mut File::open(from)?, &mut without_interruption(|| File::create_new(to))?)?;
        }
    }
    Ok(())
}
