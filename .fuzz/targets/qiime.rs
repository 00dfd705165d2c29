//! Each input is read as the rest of a feature table, and as the rest of a file of metadata.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    nembed_fuzz::read(&[b"# Constructed from biom file\n#OTU ID\t", bytes].concat());
    nembed_fuzz::read_labels(&[b"#SampleID\t", bytes].concat());
    nembed_fuzz::read_labels(&[b"id\tkind\n#q2:", bytes].concat());
});
