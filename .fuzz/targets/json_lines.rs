//! Each input is read as it is and below a sound record, as data and as labels.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    nembed_fuzz::read(&[br#"{"id": "a", "n": 1, "v": [0.5, 2]}"#, &b"\n"[..], bytes].concat());
    nembed_fuzz::read(bytes);
    nembed_fuzz::read_labels(bytes);
});
