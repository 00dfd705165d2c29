//! The input is the members of an archive, one after another, since zip's checksums would stop most mutations.
#![no_main]

use std::io::{Cursor, Write};

const SHAPE_HEADER: &[u8] = b"NUMPY\x01\x00\x32\x00{'descr':'|u1','fortran_order':False,'shape':(2,)}";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let names = ["data", "shape", "format", "indices", "indptr", "row", "col"];
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, member) in names.iter().zip(bytes.split(|&byte| byte == 0x93).skip(1)) {
        archive.start_file(format!("{name}.npy"), stored).unwrap();
        // An empty matrix of millions of rows is valid and would only slow the search, so a side is one byte.
        let member = match member.last_chunk::<16>() {
            Some(sides) if *name == "shape" => &[SHAPE_HEADER, &[sides[0], sides[8]]].concat(),
            _ => member,
        };
        archive.write_all(&[b"\x93", member].concat()).unwrap();
    }
    nembed_fuzz::read(&archive.finish().unwrap().into_inner());
});
