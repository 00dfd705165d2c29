//! The input is the members of an archive, one after another, since zip's checksums would stop most mutations.
#![no_main]

use std::io::{Cursor, Write};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let names = ["data", "shape", "format", "indices", "indptr", "row", "col"];
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, member) in names.iter().zip(bytes.split(|&byte| byte == 0x93).skip(1)) {
        archive.start_file(format!("{name}.npy"), stored).unwrap();
        archive.write_all(&[b"\x93", member].concat()).unwrap();
    }
    nembed_fuzz::read(&archive.finish().unwrap().into_inner());
});
