//! An input is the `.fam`, the `.bim` and the `.bed` after its magic number, with bars between them.
#![no_main]

use nembed_fuzz::stores::{read_path, scratch};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut parts = bytes.splitn(3, |&byte| byte == b'|');
    for (name, magic) in [("g.fam", &b""[..]), ("g.bim", b""), ("g.bed", b"\x6c\x1b")] {
        let content = [magic, parts.next().unwrap_or_default()].concat();
        std::fs::write(scratch(name), content).expect("the folder is writable");
    }
    read_path(&scratch("g.bed"), false);
});
