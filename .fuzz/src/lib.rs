//! What the fuzz targets share: read the bytes, and check that whatever comes back is consistent.

pub mod stores;

use std::io::{Cursor, Write};
use std::path::PathBuf;
use std::sync::Once;

use nembed_io::{Dataset, Orientation, ReadOptions, read_from};

/// The readers turn a library's panic into an error, so only a panic in nembed is a finding.
pub fn prepare() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        // Handing each input to another thread would take longer than parsing it.
        let _ = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global();
        let abort = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if panic.location().is_some_and(|place| place.file().contains("nembed")) {
                abort(panic);
            }
        }));
    });
}

/// Reads `bytes` with options that their length picks, so that real files serve as seeds unchanged.
pub fn read(bytes: &[u8]) {
    prepare();
    let mut options = ReadOptions::default();
    match bytes.len() % 12 {
        1 => options.samples = Some(Orientation::Columns),
        3 => options.as_stored = true,
        5 => options.labels = vec!["2".into()],
        7 => options.features = vec!["2".into(), "1".into()],
        9 => options.drop = vec!["1".into()],
        11 => options.layer = Some("2".into()),
        _ => {}
    }
    if let Ok(dataset) = read_from(Cursor::new(bytes.to_vec()), &options) {
        check(dataset);
    }
}

/// Reads `bytes` as the labels of three samples, which have names if the length is even.
pub fn read_labels(bytes: &[u8]) {
    prepare();
    let is_sample = |name: &str| bytes.len().is_multiple_of(2) && ["a", "b", "c"].contains(&name);
    if let Ok(table) = nembed_io::read_table(&file_of(bytes), 3, &is_sample) {
        assert!(table.columns.iter().all(|column| column.values.len() == table.rows()));
        assert!(table.keys.iter().chain(&table.row_numbers).all(|&col| col < table.columns.len()));
    }
}

pub fn check(dataset: Dataset) {
    let (rows, cols) = (dataset.data.rows(), dataset.data.cols());
    assert!(dataset.sample_names.is_none_or(|names| names.len() == rows));
    assert!(dataset.feature_names.is_none_or(|names| names.len() == cols));
    assert!(dataset.labels.iter().all(|column| column.values.len() == rows));
    assert!(dataset.feature_labels.iter().all(|column| column.values.len() == cols));
}

/// A zip archive. Targets mutate its members, since its checksums would stop most mutations of the whole.
pub fn zipped(members: impl IntoIterator<Item = (String, Vec<u8>)>) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, bytes) in members {
        archive.start_file(name, stored).expect("the names differ");
        archive.write_all(&bytes).expect("it is in memory");
    }
    archive.finish().expect("it is in memory").into_inner()
}

/// A file that holds `bytes`, for a reader that takes a path.
pub fn file_of(bytes: &[u8]) -> PathBuf {
    let path = std::env::temp_dir().join(format!("nembed-fuzz-{}", std::process::id()));
    std::fs::write(&path, bytes).expect("the temporary folder is writable");
    path
}
