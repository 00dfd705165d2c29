#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| nembed_fuzz::read_labels(bytes));
