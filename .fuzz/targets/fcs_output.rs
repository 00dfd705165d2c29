#![no_main]

use nembed::Map;
use nembed_fuzz::stores::scratch;
use nembed_io::{ReadOptions, read, write_map};

// Whatever can be read as FCS is written again with the same stored values.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (input, output) = (scratch("in.fcs"), scratch("out.fcs"));
    std::fs::write(&input, [b"FCS3.1    ", bytes.get(10..).unwrap_or_default()].concat())
        .expect("the folder is writable");
    nembed_fuzz::prepare();
    let options = ReadOptions { as_stored: true, ..ReadOptions::default() };
    let Ok(old) = read(&[&input], &options) else { return };
    if old.data.rows() == 0 {
        return;
    }
    write_map(Some(&output), "umap", &Map::zeros(old.data.rows(), 2), &old, &[]).expect("it can be written");
    let new = read(&[&output], &options).expect("it can be read back");
    let first_event = |data: &nembed::Data| {
        let mut values = Vec::new();
        data.for_each_nonzero(0, |col, value| {
            values.extend((col < old.data.cols() && value.abs() > 0.0).then_some((col, value)))
        });
        values
    };
    assert_eq!(
        (new.data.rows(), first_event(&new.data.glance())),
        (old.data.rows(), first_event(&old.data.glance()))
    );
});
