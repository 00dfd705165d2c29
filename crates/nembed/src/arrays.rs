//! Arrays of little-endian numbers, each after its length.

use std::collections::BTreeMap;
use std::io::{self, Write};

use crate::parallel::Parallel;
use crate::{Error, Result};

/// Numbers are converted so many at a time, which stay in the cache.
const PART: usize = 1 << 16;

/// A number that an array can hold.
pub(crate) trait Element: Copy + Default {
    /// Its name in the file.
    const TYPE: &'static str;

    fn encode(values: &[Self], bytes: &mut Vec<u8>);

    fn decode(bytes: &[u8]) -> Vec<Self>;
}

macro_rules! elements {
    ($($number:ident),*) => {
        $(impl Element for $number {
            const TYPE: &'static str = stringify!($number);

            fn encode(values: &[Self], bytes: &mut Vec<u8>) {
                bytes.extend(values.iter().flat_map(|value| value.to_le_bytes()));
            }

            fn decode(bytes: &[u8]) -> Vec<Self> {
                let (stored, mut values) = (bytes.as_chunks().0, vec![Self::default(); bytes.len() / size_of::<Self>()]);
                values.chunks_mut(PART).zip(stored.chunks(PART)).par_for_each_if_pooled(|(values, stored)| {
                    values.iter_mut().zip(stored).for_each(|(value, &bytes)| *value = Self::from_le_bytes(bytes));
                });
                values
            }
        })*

        fn size_of_type(name: &str) -> Option<usize> {
            [$(($number::TYPE, size_of::<$number>())),*].into_iter().find(|entry| entry.0 == name).map(|entry| entry.1)
        }
    };
}
elements!(u8, u32, u64, f32, f64);

/// Passes the file on in small parts. After a failure it writes nothing more.
pub(crate) struct Writer<'a> {
    out: &'a mut dyn Write,
    outcome: io::Result<()>,
    checksum: crc32fast::Hasher,
    bytes: Vec<u8>,
}

impl<'a> Writer<'a> {
    pub fn new(out: &'a mut dyn Write) -> Self {
        Self { out, outcome: Ok(()), checksum: crc32fast::Hasher::new(), bytes: Vec::new() }
    }

    /// Numbers without their length.
    pub fn put<T: Element>(&mut self, values: &[T]) {
        for part in values.chunks(PART) {
            if self.outcome.is_ok() {
                self.bytes.clear();
                T::encode(part, &mut self.bytes);
                self.checksum.update(&self.bytes);
                self.outcome = self.out.write_all(&self.bytes);
            }
        }
    }

    pub fn array<T: Element>(&mut self, values: &[T]) {
        self.put(&[values.len() as u64]);
        self.put(values);
    }

    /// An array after its `name:type`. An empty one is left out.
    pub fn named<T: Element>(&mut self, name: &str, values: &[T]) {
        if !values.is_empty() {
            self.array(format!("{name}:{}", T::TYPE).as_bytes());
            self.array(values);
        }
    }

    /// Ends the file with its checksum.
    pub fn finish(mut self) -> io::Result<()> {
        self.put(&[self.checksum.clone().finalize()]);
        self.outcome
    }
}

pub(crate) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn array<T: Element>(&mut self) -> Result<Vec<T>> {
        self.bytes(size_of::<T>()).map(T::decode)
    }

    pub fn json<T: serde::de::DeserializeOwned>(&mut self) -> Result<T> {
        serde_json::from_slice(self.bytes(1)?).map_err(|error| Error::Input(error.to_string()))
    }

    /// The named arrays that make up the rest of the file.
    pub fn into_named(mut self) -> Result<Named<'a>> {
        let mut arrays = BTreeMap::new();
        while !self.0.is_empty() {
            let key = String::from_utf8_lossy(self.bytes(1)?).into_owned();
            let size =
                key.rsplit_once(':').and_then(|(_, name)| size_of_type(name)).ok_or_else(|| unknown(&key))?;
            ensure!(arrays.insert(key, self.bytes(size)?).is_none(), "it has two arrays of one name",)?;
        }
        Ok(Named(arrays))
    }

    fn bytes(&mut self, size: usize) -> Result<&'a [u8]> {
        let split = || {
            let (&count, rest) = self.0.split_first_chunk()?;
            rest.split_at_checked(usize::try_from(u64::from_le_bytes(count)).ok()?.checked_mul(size)?)
        };
        let (array, rest) = split().ok_or_else(|| Error::Input("an array is longer than the file".into()))?;
        self.0 = rest;
        Ok(array)
    }
}

/// The arrays that have not been taken yet.
pub(crate) struct Named<'a>(BTreeMap<String, &'a [u8]>);

impl Named<'_> {
    /// The array of this name, which is empty if the file has none.
    pub fn take<T: Element>(&mut self, name: &str) -> Vec<T> {
        self.0.remove(&format!("{name}:{}", T::TYPE)).map_or_else(Vec::new, T::decode)
    }

    /// Fails if an array is left, since the model may be wrong without it.
    pub fn require_all_taken(&self) -> Result<()> {
        self.0.keys().next().map_or(Ok(()), |key| Err(unknown(key)))
    }
}

fn unknown(key: &str) -> Error {
    Error::Input(format!("unknown array {key:?}"))
}
