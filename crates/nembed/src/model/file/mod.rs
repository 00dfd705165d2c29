//! The model file, whose layout `docs/reference/model-file.md` describes. Reading trusts nothing in it.

mod current;
mod migration;
mod schema;

use super::fitted::Model;
use crate::arrays::{Reader, Writer};
use crate::{Error, Result};

const MAGIC: [u8; 8] = *b"\x89NEMBED\n";
const VERSION: u32 = 3;

impl Model {
    /// The contents of a model file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.write(&mut bytes).expect("a vector takes any bytes");
        bytes
    }

    /// Writes a model file to `out`, without holding it in memory.
    pub fn write(&self, out: &mut dyn std::io::Write) -> std::io::Result<()> {
        let mut writer = Writer::new(out);
        writer.put(&MAGIC);
        writer.put(&[VERSION]);
        current::write(self, &mut writer);
        writer.finish()
    }

    /// The model in the contents of a model file of any version so far.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let Some(rest) = bytes.strip_prefix(&MAGIC) else {
            bail!("this is not a nembed model file");
        };
        let damaged = |cause: &str| {
            Error::Input(format!("the model file is damaged: {cause}; copy it again, or fit the map again"))
        };
        let parts =
            rest.split_first_chunk().and_then(|(version, rest)| Some((version, rest.split_last_chunk()?)));
        let (&version, (body, &checksum)) = parts.ok_or_else(|| damaged("it is cut short"))?;
        if crc32fast::hash(&bytes[..bytes.len() - checksum.len()]) != u32::from_le_bytes(checksum) {
            return Err(damaged("its checksum does not match, so it was cut short or changed"));
        }
        let read = match u32::from_le_bytes(version) {
            1 => migration::version_1::read,
            2 => migration::version_2::read,
            VERSION => current::read,
            version => {
                bail!(
                    "the model file has format version {version}, and this nembed reads up to version {VERSION}; \
                     install a newer nembed"
                );
            }
        };
        read(Reader(body)).and_then(|model| model.check().map(|()| model)).map_err(|error| match error {
            Error::Memory { .. } | Error::Threads(_) => error,
            // The checksum matched, so this is how the file was written.
            cause => Error::Input(format!(
                "the model file is damaged, or holds something that only a newer nembed understands: {cause}"
            )),
        })
    }
}
