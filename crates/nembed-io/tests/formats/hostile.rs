//! Files that lie about their size, never end, or end too soon.

use std::io::repeat;

use nembed_io::read_from;

use crate::support::*;

#[test]
fn a_header_that_claims_a_trillion_entries_is_refused_as_truncated_or_as_past_a_limit() {
    let files = [
        b"%%MatrixMarket matrix coordinate real general\n1000000 1000000 1000000000000\n1 1 1\n".to_vec(),
        b"%%MatrixMarket matrix array real general\n1000000 1000000\n1\n".to_vec(),
        npy_of("1000000, 1000000", &[1.0]),
        npy_of("18446744073709551615, 18446744073709551615", &[1.0]),
        npz(&[("X", npy_of("1000000, 1000000", &[1.0]))]),
        fcs("$DATATYPE/F/$BYTEORD/1,2,3,4/$PAR/1/$P1B/32/$TOT/1000000000000/", &[0; 4]),
    ];
    // What is read in blocks need not fit in memory, and is refused where it ends.
    for file in files {
        let error = try_with(file, &Default::default()).unwrap_err().to_string();
        assert!(error.contains("truncated") || error.contains("limit"), "{error}");
    }
    assert_refused(
        "%%MatrixMarket matrix coordinate real general\n2 2000000000 0\n",
        &["limit of 100000000"],
    );
}

#[test]
fn a_small_gzip_that_expands_without_end_is_refused() {
    // Gzip files can be joined, so this is 100 GB of comments in 100 MB.
    let megabyte = gzip(vec![b'%'; 1 << 20].into_iter().chain([b'\n']).collect::<Vec<_>>());
    let start = gzip("%%MatrixMarket matrix coordinate real general\n2 2 1\n");
    assert_refused([start, megabyte.repeat(100_000)].concat(), &["needs", "GB", "limit is 500 times"]);
    assert_refused(gzip(vec![0; 1 << 20]).repeat(1000), &["neither text nor"]);
}

#[test]
fn a_line_without_end_is_refused() {
    assert_says(read_from(repeat(b'7'), &Default::default()), &["line 1", "limit of 64 MB"]);
}

#[test]
fn truncated_files_are_refused() {
    let values: Vec<_> = (0..600).map(|value| f64::from(value).sqrt()).collect();
    let entries: String = (1..=100).map(|row| format!("{row} 1 5\n")).collect();
    let files = [
        npy_of("200, 3", &values),
        npz(&[("X", npy_of("200, 3", &values))]),
        gzip(values.iter().map(|value| format!("{value},1\n")).collect::<String>()),
        format!("%%MatrixMarket matrix coordinate real general\n100 1 100\n{entries}").into_bytes(),
        float_fcs(&["A"], "", &[1.0; 100]),
    ];
    for file in files {
        (20..28).for_each(|lost| assert_refused(&file[..file.len() - lost], &["truncated"]));
    }
}

#[test]
fn damaged_gzip_is_refused_by_its_checksum() {
    let mut file = gzip(npy_of("2, 2", &[1.0, 2.0, 3.0, 4.0]));
    let checksum = file.len() - 8;
    file[checksum] ^= 1;
    assert_refused(file, &["damaged"]);
}

#[test]
fn a_full_disk_is_called_so() {
    assert_says::<()>(Err(std::io::Error::from(std::io::ErrorKind::StorageFull).into()), &["disk is full"]);
}

#[test]
fn a_vast_and_nearly_empty_matrix_costs_nothing_for_its_features() {
    let one_entry = [("row", &[1.0][..]), ("col", &[1.0]), ("data", &[5.0])];
    let turned = options(|options| options.samples = Some(nembed_io::Orientation::Columns));
    let (wide, tall) = (sparse_npz("coo", [2.0, 1e8], one_entry), sparse_npz("coo", [1e8, 2.0], one_entry));
    let by_columns =
        sparse_npz("csc", [1e8, 2.0], [("indptr", &[0.0, 0.0, 1.0]), ("indices", &[1.0]), ("data", &[5.0])]);
    for dataset in [load(&wide), try_with(&tall, &turned).unwrap(), try_with(&by_columns, &turned).unwrap()] {
        assert_eq!(
            (dataset.data.rows(), dataset.data.cols(), dataset.nonzeros_and_sum().unwrap()),
            (2, 100_000_000, (1, 5.0))
        );
    }
    for refused in [
        try_with(tall, &Default::default()),
        try_with(by_columns, &Default::default()),
        try_with(wide, &turned),
    ] {
        assert_says(refused, &["100000000 samples and only 1 entries", "limit"]);
    }
}

#[test]
fn an_npy_header_of_nested_brackets_is_refused() {
    assert_refused(npy_of(&"[".repeat(5000), &[]), &["plain array"]);
}
