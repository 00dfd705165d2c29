use nembed::{Data, Matrix};
use nembed_io::{Orientation, read_chunks};

use crate::support::*;

const MATRIX: [[f64; 3]; 2] = [[1.0, 0.0, -2.0], [0.0, 3.0, 4.0]];

#[test]
fn npy_of_any_type_order_and_endianness() {
    let values = MATRIX.concat();
    let files = [
        npy_of("2, 3", &values),
        npy(">f4", false, "2L, 3L", values.iter().flat_map(|&value| (value as f32).to_be_bytes())),
        npy("<f2", false, "2, 3", values.iter().flat_map(|&value| half::f16::from_f64(value).to_le_bytes())),
        npy(">i2", false, "2, 3", values.iter().flat_map(|&value| (value as i16).to_be_bytes())),
        npy("|i1", true, "2, 3", [1, 0, 0, 3, -2i8 as u8, 4]),
        gzip(npy_of("2, 3", &values)),
        npz(&[("X", npy("|i1", true, "2, 3", [1, 0, 0, 3, -2i8 as u8, 4]))]),
    ];
    let by_columns = options(|options| options.samples = Some(Orientation::Columns));
    for file in files {
        assert_eq!(rows(&load(&file)), MATRIX);
        assert_eq!(rows(&try_with(&file, &by_columns).unwrap()), [[1.0, 0.0], [0.0, 3.0], [-2.0, 4.0]]);
    }
    assert_refused(npy("|O", false, "2,", []), &["pickled"]);
    assert_refused(npy_of("1, 2, 3", &values), &["[1, 2, 3]", "reshape"]);
}

#[test]
fn a_long_npy_comes_in_chunks() {
    let folder = Folder::new();
    let path = folder.file(
        "long.npy",
        npy("|u1", false, "300000, 5", (0..1_500_000).map(|entry| (entry / 5 % 251) as u8)),
    );
    let chunks: Vec<_> = read_chunks(&[path], &Default::default()).unwrap().map(Result::unwrap).collect();
    assert!(
        chunks.len() > 1
            && chunks
                .iter()
                .flat_map(rows)
                .map(|row| row[4])
                .eq((0..300_000).map(|row| f64::from(row % 251)))
    );
}

#[test]
fn sparse_npz_of_any_layout_stays_sparse() {
    let files = [
        sparse_npz(
            "csr",
            [2.0, 3.0],
            [("indptr", &[0., 2., 4.]), ("indices", &[2., 0., 1., 2.]), ("data", &[-2., 1., 3., 4.])],
        ),
        sparse_npz(
            "csc",
            [2.0, 3.0],
            [("indptr", &[0., 1., 2., 4.]), ("indices", &[0., 1., 0., 1.]), ("data", &[1., 3., -2., 4.])],
        ),
        sparse_npz(
            "coo",
            [2.0, 3.0],
            [
                ("row", &[1., 0., 1., 0., 1.]),
                ("col", &[2., 2., 1., 0., 2.]),
                ("data", &[1., -2., 3., 1., 3.]),
            ],
        ),
    ];
    for dataset in files.map(load) {
        assert_eq!(rows(&dataset), MATRIX);
        assert!(matches!(dataset.data.whole().unwrap(), Data::Single(Matrix::Sparse(_))));
    }
    assert_refused(
        sparse_npz("csr", [1.0, 3.0], [("indptr", &[0., 1.]), ("indices", &[-1.]), ("data", &[1.])]),
        &["malformed"],
    );
}

#[test]
fn an_npz_of_several_arrays_gives_labels_or_asks() {
    let (matrix, vector) = (npy_of("2, 3", &MATRIX.concat()), npy("<U1", false, "2,", *b"p\0\0\0q\0\0\0"));
    assert_eq!(label(&load(npz(&[("y", vector), ("X", matrix.clone())])), "y"), ["p", "q"]);
    let two = npz(&[("train", npy_of("1, 1", &[1.0])), ("test", matrix)]);
    assert_refused(&two, &["--layer", "train, test"]);
    assert_eq!(
        rows(&try_with(two, &options(|options| options.layer = Some("test".into()))).unwrap()),
        MATRIX
    );
}

#[test]
fn matrix_market_of_every_layout_and_symmetry() {
    let matrix = |rest: &str| rows(&load(format!("%%MatrixMarket matrix {rest}")));
    assert_eq!(matrix("array real general\n2 3\n1\n0\n0\n3\n-2\n4e0\n"), MATRIX);
    assert_eq!(
        matrix("Coordinate Integer General\r\n% note\r\n\r\n 2 3 4\r\n2  3\t4\r\n1 1 1\r\n1 3 -2\r\n2 2 3"),
        MATRIX
    );
    assert_eq!(matrix("coordinate pattern symmetric\n2 2 2\n2 1\n2 2\n"), [[0.0, 1.0], [1.0, 1.0]]);
    assert_eq!(matrix("coordinate real skew-symmetric\n2 2 1\n2 1 5\n"), [[0.0, -5.0], [5.0, 0.0]]);
    assert_eq!(matrix("array real skew-symmetric\n2 2\n5\n"), [[0.0, -5.0], [5.0, 0.0]]);
    assert_eq!(matrix("array real symmetric\n2 2\n1\n2\n3\n"), [[1.0, 2.0], [2.0, 3.0]]);
    assert_refused(
        "%%MatrixMarket matrix coordinate real general\n2 2 1\n0 1 5\n",
        &["line 3", "counted from 1"],
    );
    assert_refused("%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 5\n2 2 5\n", &["more entries"]);
}

#[test]
fn stored_zeros_stay_only_among_distances() {
    let stored = |distances| {
        let graph = "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 2 0\n2 1 7\n";
        try_with(graph, &options(|options| options.distances = distances))
            .unwrap()
            .data
            .into_whole()
            .unwrap()
            .to_matrix()
            .values()
            .to_vec()
    };
    assert_eq!((stored(true), stored(false)), (vec![0.0, 7.0], vec![7.0]));
}
