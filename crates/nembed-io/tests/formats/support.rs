//! Small files, built in memory.

use std::io::{Cursor, Write};
use std::path::PathBuf;

use nembed_io::{Dataset, ReadOptions, Result, read_from};

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn file(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    pub fn count(&self) -> usize {
        self.0.path().read_dir().unwrap().count()
    }
}

pub fn try_with(bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Dataset> {
    read_from(Cursor::new(bytes.as_ref().to_vec()), options)
}

#[track_caller]
pub fn load(bytes: impl AsRef<[u8]>) -> Dataset {
    try_with(bytes, &ReadOptions::default()).unwrap()
}

pub fn options(change: impl FnOnce(&mut ReadOptions)) -> ReadOptions {
    let mut options = ReadOptions::default();
    change(&mut options);
    options
}

pub fn strings<const N: usize>(names: [&str; N]) -> Vec<String> {
    names.map(String::from).to_vec()
}

#[track_caller]
pub fn assert_says<T>(result: Result<T>, words: &[&str]) {
    let message = result.err().expect("an error").to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message:?} lacks one of {words:?}");
}

#[track_caller]
pub fn assert_refused(bytes: impl AsRef<[u8]>, words: &[&str]) {
    assert_says(try_with(bytes, &ReadOptions::default()), words);
}

#[track_caller]
pub fn assert_notes(dataset: &Dataset, words: &str) {
    assert!(dataset.notes.iter().any(|note| note.contains(words)), "{:?} lacks {words:?}", dataset.notes);
}

pub fn rows(dataset: &Dataset) -> Vec<Vec<f64>> {
    let row = |row| {
        let mut values = vec![0.0; dataset.data.cols()];
        dataset.data.for_each_nonzero(row, |col, value| values[col] = value);
        values
    };
    (0..dataset.data.rows()).map(row).collect()
}

pub fn label(dataset: &Dataset, name: &str) -> Vec<String> {
    dataset.labels.iter().find(|column| column.name == name).expect(name).values.to_text()
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn npy(descr: &str, fortran: bool, shape: &str, data: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let order = if fortran { "True" } else { "False" };
    let header = format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': ({shape}), }}\n");
    let start = [&b"\x93NUMPY\x01\x00"[..], &(header.len() as u16).to_le_bytes(), header.as_bytes()].concat();
    start.into_iter().chain(data).collect()
}

pub fn npy_of(shape: &str, values: &[f64]) -> Vec<u8> {
    npy("<f8", false, shape, values.iter().flat_map(|value| value.to_le_bytes()))
}

pub fn npz(members: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive.start_file(format!("{name}.npy"), zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn sparse_npz(format: &str, shape: [f64; 2], parts: [(&str, &[f64]); 3]) -> Vec<u8> {
    let mut members =
        vec![("format", npy("|S3", false, "", format.bytes())), ("shape", npy_of("2,", &shape))];
    members.extend(parts.map(|(name, values)| (name, npy_of(&format!("{},", values.len()), values))));
    npz(&members)
}

/// `keywords` is a TEXT segment without its first delimiter, `/`.
pub fn fcs(keywords: &str, data: &[u8]) -> Vec<u8> {
    let start = 59 + keywords.len();
    let offsets =
        [58, start - 1, start, start + data.len() - 1, 0, 0].map(|offset| format!("{offset:8}")).concat();
    [format!("FCS3.1    {offsets}/{keywords}").as_bytes(), data].concat()
}

/// Single-precision events of channels given as `name` or `name=stain`.
pub fn float_fcs(channels: &[&str], more: &str, values: &[f32]) -> Vec<u8> {
    let mut keywords = format!(
        "$DATATYPE/F/$BYTEORD/1,2,3,4/$PAR/{}/$TOT/{}/{more}",
        channels.len(),
        values.len() / channels.len()
    );
    for (channel, n) in channels.iter().zip(1..) {
        let (name, stain) = channel.split_once('=').unwrap_or((channel, " "));
        keywords += &format!("$P{n}N/{name}/$P{n}S/{stain}/$P{n}B/32/$P{n}R/262144/");
    }
    fcs(&keywords, &values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>())
}
