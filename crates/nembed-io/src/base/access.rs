//! Who may read an input, and so whatever is made from it.

use std::fs::{File, Metadata};
use std::io;
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, chown};
use std::path::Path;

/// The most that an output may allow. The default leaves it to the umask.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Access(Readers);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(not(unix), allow(dead_code))]
enum Readers {
    #[default]
    Anyone,
    Group(u32),
    Owner,
}

impl Access {
    pub(crate) const OWNER: Self = Self(Readers::Owner);

    /// Those whom both allow.
    pub fn and(self, other: Self) -> Self {
        match (self.0, other.0) {
            (Readers::Anyone, _) => other,
            (_, Readers::Anyone) => self,
            _ if self == other => self,
            _ => Self::OWNER,
        }
    }
}

#[cfg(unix)]
impl Access {
    /// Those who may read a file or a folder.
    pub(crate) fn to_read(metadata: &Metadata) -> Self {
        Self(match metadata.mode() & 0o044 {
            0o044 => Readers::Anyone,
            0o040 => Readers::Group(metadata.gid()),
            _ => Readers::Owner,
        })
    }

    /// The bits of its mode that a file or a folder of `group` may keep.
    fn mask(self, group: u32) -> u32 {
        match self.0 {
            Readers::Anyone => 0o7777,
            Readers::Group(allowed) if allowed == group => 0o7770,
            _ => 0o7700,
        }
    }

    /// Creates a file that is at no time more readable than this allows, or than the file that it `replaces`.
    pub(crate) fn create(self, path: &Path, replaces: Option<&Metadata>) -> io::Result<File> {
        let open = |mode: u32| File::options().read(true).write(true).create_new(true).mode(mode).open(path);
        match (replaces, self.0) {
            (Some(old), _) => open(0o600).and_then(|file| self.take_after(path, old).map(|()| file)),
            (None, Readers::Anyone) => open(0o666),
            (None, Readers::Owner) => open(0o600),
            (None, Readers::Group(group)) => match open(0o660)? {
                file if file.metadata()?.gid() == group => Ok(file),
                // Another group may have opened it already, so a narrower mode would come too late.
                _ => std::fs::remove_file(path).and_then(|()| open(0o600)),
            },
        }
    }

    /// Gives `path` the owner, the group and the mode of `model`, as far as the system and this access allow.
    pub(crate) fn take_after(self, path: &Path, model: &Metadata) -> io::Result<()> {
        // Only root may give a file away, but anyone may give it to a group of their own.
        let _ = chown(path, Some(model.uid()), Some(model.gid()))
            .or_else(|_| chown(path, None, Some(model.gid())));
        let own = path.metadata()?;
        let access = if own.gid() == model.gid() { self } else { self.and(Self::to_read(model)) };
        let mode = if own.is_dir() == model.is_dir() { model.mode() } else { model.mode() & 0o666 };
        std::fs::set_permissions(path, PermissionsExt::from_mode(mode & access.mask(own.gid())))
    }

    /// Takes from the mode of `path` what this does not allow.
    pub(crate) fn restrict(self, path: &Path) -> io::Result<()> {
        if self == Self::default() {
            return Ok(());
        }
        let own = path.metadata()?;
        std::fs::set_permissions(path, PermissionsExt::from_mode(own.mode() & self.mask(own.gid())))
    }
}

#[cfg(not(unix))]
impl Access {
    pub(crate) fn to_read(_: &Metadata) -> Self {
        Self::default()
    }

    pub(crate) fn create(self, path: &Path, _: Option<&Metadata>) -> io::Result<File> {
        File::create_new(path)
    }

    pub(crate) fn take_after(self, _: &Path, _: &Metadata) -> io::Result<()> {
        Ok(())
    }

    pub(crate) fn restrict(self, _: &Path) -> io::Result<()> {
        Ok(())
    }
}
