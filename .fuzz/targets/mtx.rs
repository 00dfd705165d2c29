#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // An empty matrix of millions of rows is valid, and would only slow the search.
    let is_vast = bytes.split(|byte| !byte.is_ascii_digit()).any(|digits| (6..=9).contains(&digits.len()));
    if !is_vast {
        nembed_fuzz::read(&[b"%%MatrixMarket matrix ", bytes].concat());
    }
});
