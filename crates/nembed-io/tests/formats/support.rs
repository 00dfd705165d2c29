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
    let data = dataset.data.whole().unwrap();
    (0..data.rows()).map(|row| (0..data.cols()).map(|col| data.value(row, col)).collect()).collect()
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

/// So many cases, the same on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

/// Knuth's linear congruential generator.
pub struct Noise(pub u64);

impl Noise {
    /// A number from 0 to `top`.
    pub fn next(&mut self, top: f32) -> f32 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        top * (self.0 >> 40) as f32 / (1 << 24) as f32
    }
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

/// A workbook of named sheets, whose rows have `|` between cells.
pub fn xlsx(sheets: &[(&str, &[&str])]) -> Vec<u8> {
    merged_xlsx(sheets, &[])
}

/// The same, with the ranges `merged` in each sheet.
pub fn merged_xlsx(sheets: &[(&str, &[&str])], merged: &[&str]) -> Vec<u8> {
    let merged: String = merged.iter().map(|range| format!(r#"<mergeCell ref="{range}"/>"#)).collect();
    const OFFICE: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |id: usize, kind: &str, target: &str| {
        format!(r#"<Relationship Id="r{id}" Type="{OFFICE}/{kind}" Target="{target}"/>"#)
    };
    let (mut members, mut names, mut links) = (Vec::new(), String::new(), String::new());
    for (&(name, rows), id) in sheets.iter().zip(1..) {
        let mut xml = String::new();
        for (cells, row) in rows.iter().zip(1..) {
            let cell = |(cell, col): (&str, char)| match cell.parse::<f64>() {
                _ if cell.is_empty() => String::new(),
                Ok(_) => format!(r#"<c r="{col}{row}"><v>{cell}</v></c>"#),
                Err(_) => format!(r#"<c r="{col}{row}" t="inlineStr"><is><t>{cell}</t></is></c>"#),
            };
            xml += &format!(
                r#"<row r="{row}">{}</row>"#,
                cells.split('|').zip('A'..).map(cell).collect::<String>()
            );
        }
        members.push((
            format!("xl/worksheets/{id}.xml"),
            format!("<worksheet><sheetData>{xml}</sheetData><mergeCells>{merged}</mergeCells></worksheet>"),
        ));
        names += &format!(r#"<sheet name="{name}" sheetId="{id}" r:id="r{id}"/>"#);
        links += &link(id, "worksheet", &format!("worksheets/{id}.xml"));
    }
    members.extend([
        ("[Content_Types].xml".into(), "<Types/>".into()),
        (
            "_rels/.rels".into(),
            format!("<Relationships>{}</Relationships>", link(1, "officeDocument", "xl/workbook.xml")),
        ),
        (
            "xl/workbook.xml".into(),
            format!(r#"<workbook xmlns:r="{OFFICE}"><sheets>{names}</sheets></workbook>"#),
        ),
        ("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{links}</Relationships>")),
    ]);
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in members {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(xml.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// A table of `id` and a list `v`, with Brotli and four rows to a group.
pub fn parquet(ids: &[i64], lists: &[Vec<f64>]) -> Vec<u8> {
    use ::parquet::basic::Compression;
    use ::parquet::data_type::{DoubleType, Int64Type};
    use ::parquet::file::properties::WriterProperties;
    use ::parquet::file::writer::SerializedFileWriter;
    let schema = "message m { required int64 id; optional group v (LIST) { repeated group list { optional double element; } } }";
    let schema = ::parquet::schema::parser::parse_message_type(schema).unwrap();
    let properties =
        WriterProperties::builder().set_compression(Compression::BROTLI(Default::default())).build();
    let mut writer = SerializedFileWriter::new(Vec::new(), schema.into(), properties.into()).unwrap();
    for (ids, lists) in ids.chunks(4).zip(lists.chunks(4)) {
        let mut group = writer.next_row_group().unwrap();
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<Int64Type>().write_batch(ids, None, None).unwrap();
        column.close().unwrap();
        let levels = lists.iter().flat_map(|list| {
            (0..list.len().max(1))
                .map(|element| (if list.is_empty() { 0 } else { 3 }, i16::from(element > 0)))
        });
        let (definitions, repetitions): (Vec<_>, Vec<_>) = levels.unzip();
        let mut column = group.next_column().unwrap().unwrap();
        column
            .typed::<DoubleType>()
            .write_batch(&lists.concat(), Some(&definitions), Some(&repetitions))
            .unwrap();
        column.close().unwrap();
        group.close().unwrap();
    }
    writer.into_inner().unwrap()
}
