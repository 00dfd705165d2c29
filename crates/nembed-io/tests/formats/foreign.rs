//! Formats that cannot be read are known by their content, and the message says how to convert them.

use nembed_io::read;

use crate::labels::table;
use crate::support::*;

#[test]
fn each_is_named_with_its_remedy() {
    let rds = b"X\n\0\0\0\x03\0\x04\x04\x01\0\x03\x05\0";
    let biom = br#"{"id": null, "format_url": "http://biom-format.org", "generated_by": "x", "rows": []}"#;
    let files: [(Vec<u8>, [&str; 2]); 13] = [
        (b"ARROW1\0\0\xff\xff\xff\xff".into(), ["Feather", "to_parquet"]),
        (b"FEA1\0\0\0\0".into(), ["Feather", "to_parquet"]),
        (b"\xff\xff\xff\xff\x78\0\0\0\x10".into(), ["Arrow", "Parquet"]),
        (b"\x40\0\0\0\0\0\0\0{\"w\":{".into(), ["safetensors", "npy"]),
        (biom.into(), ["BIOM", "biom convert"]),
        (npz(&[("0a1b2c3d-0000-4000-8000-0123456789ab/data", Vec::new())]), ["QIIME", "export"]),
        (rds.into(), ["rds", "readRDS"]),
        (gzip(rds), ["rds", "readRDS"]),
        (b"A\n3\n263169\n197888\n5\n".into(), ["rds", "readRDS"]),
        (gzip([&b"RDX3\n"[..], rds].concat()), ["RData", "load("]),
        (b"\xfd7zXZ\0\0\x01".into(), ["xz", "RData"]),
        (b"BZh91AY&SY".into(), ["bzip2", "RData"]),
        (b"##fileformat=VCFv4.2\n#CHROM\tPOS\n1\t5\n".into(), ["VCF", "--make-bed"]),
    ];
    for (bytes, words) in files {
        assert_refused(&bytes, &words);
        assert_says(table("labels.csv", &bytes), &words);
    }
    for table in ["A\n3\n4\n", "FEA1\n3\n4\n", "ARROW1\n3\n4\n"] {
        assert_eq!(rows(&load(table)), [[3.0], [4.0]]);
    }
}

#[test]
fn a_table_with_a_log_is_not_read_as_its_parts() {
    let logs =
        [("_delta_log/0.json", "Delta"), (".hoodie/x", "Hudi"), ("metadata/1.metadata.json", "Iceberg")];
    for (log, format) in logs {
        let folder = Folder::new();
        folder.file("t/day=1/part-0.parquet", parquet(&[1], &[vec![1.0, 2.0]]));
        folder.file(&format!("t/{log}"), "{}");
        assert_says(read(&[folder.path("t")], &Default::default()), &[format, "Parquet"]);
        if format == "Delta" {
            assert_says(read(&[folder.path("t/day=1")], &Default::default()), &[format]);
        }
    }
    let folder = Folder::new();
    folder.file("saved/data-00000-of-00001.arrow", b"\xff\xff\xff\xff\x78\0\0\0\x10");
    assert_says(read(&[folder.path("saved")], &Default::default()), &["Arrow", "to_parquet"]);
}
