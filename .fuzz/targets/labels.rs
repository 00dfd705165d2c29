#![no_main]

use nembed_io::{Dataset, read_labels};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut dataset = Dataset::new(nembed::Dense::zeros(3, 2).into());
    dataset.sample_names = bytes.len().is_multiple_of(2).then(|| ["a", "b", "c"].map(String::from).to_vec());
    if let Ok(columns) = read_labels(&nembed_fuzz::file_of(bytes), &dataset) {
        assert!(columns.iter().all(|column| column.values.len() == 3));
    }
});
