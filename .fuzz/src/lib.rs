//! What the fuzz targets share: read the bytes, and check that whatever comes back is consistent.

use std::io::Cursor;
use std::path::PathBuf;

use nembed_io::{Orientation, ReadOptions, read_from};

/// Reads `bytes` with options that their length picks, so that real files serve as seeds unchanged.
pub fn read(bytes: &[u8]) {
    // Handing each input to another thread would take longer than parsing it.
    let _ = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global();
    // Other libraries parse these.
    if [&b"\x89HDF"[..], b"PAR1", b"\x1f\x8b"].iter().any(|magic| bytes.starts_with(magic)) {
        return;
    }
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
    let Ok(dataset) = read_from(Cursor::new(bytes.to_vec()), &options) else { return };
    let (rows, cols) = (dataset.data.rows(), dataset.data.cols());
    assert!(dataset.sample_names.is_none_or(|names| names.len() == rows));
    assert!(dataset.feature_names.is_none_or(|names| names.len() == cols));
    assert!(dataset.labels.iter().all(|column| column.values.len() == rows));
}

/// A file that holds `bytes`, for a reader that takes a path.
pub fn file_of(bytes: &[u8]) -> PathBuf {
    let path = std::env::temp_dir().join(format!("nembed-fuzz-{}", std::process::id()));
    std::fs::write(&path, bytes).expect("the temporary folder is writable");
    path
}
