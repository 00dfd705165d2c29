//! Inputs that are not held in memory give the values of those that are.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use nembed::{Blocks, Csr, Dense, Map};
use nembed_io::{Dataset, Orientation, ReadOptions, read, write_map};

use crate::support::*;

const ROWS: usize = Blocks::FEW_ROWS + 1500;

/// Zeros, bytes, shorts and fractions, so that blocks are held in every width.
fn value(row: usize, col: usize) -> f32 {
    ((row * 7 + col * 3) % 5).saturating_sub(1) as f32 * [1.0, 300.0, -0.25][row / 6000]
}

fn joined(cells: impl Iterator<Item = f32>) -> String {
    Vec::from_iter(cells.map(|cell| cell.to_string())).join(",") + "\n"
}

/// Reads `inputs` whole, and with next to no memory. Returns the second.
#[track_caller]
fn assert_alike(inputs: &[PathBuf], change: impl FnOnce(&mut ReadOptions)) -> Dataset {
    let options = options(change);
    let held = read(inputs, &options).unwrap();
    let stored = read(inputs, &ReadOptions { most_held: Some(20_000), ..options }).unwrap();
    assert!(held.data.held().is_some() && stored.data.held().is_none(), "{inputs:?}");
    assert!(rows(&held) == rows(&stored), "{inputs:?}");
    let about = |own: &Dataset| {
        (own.sample_names.clone(), own.feature_names.clone(), own.labels.clone(), own.notes.clone())
    };
    assert!(about(&held) == about(&stored), "{inputs:?}");
    stored
}

fn write(path: &Path, dataset: &Dataset) {
    write_map(Some(path), "umap", &Map::zeros(dataset.data.rows(), 2), dataset, &[]).unwrap();
}

#[test]
fn every_format_by_sample_or_by_feature() {
    let (folder, dense) = (Folder::new(), Dense::from_fn(ROWS, 3, value));
    let doubles =
        |values: &[f32]| Vec::from_iter(values.iter().flat_map(|&own| (f64::from(own) + 1e-9).to_le_bytes()));
    let mut matrix = format!("%%MatrixMarket matrix coordinate real general\n{ROWS} 3 {}\n", 3 * ROWS);
    for (col, row) in (0..3).flat_map(|col| (0..ROWS).rev().map(move |row| (col, row))) {
        writeln!(matrix, "{} {} {}", row + 1, col + 1, value(row, col)).unwrap();
    }
    let table = String::from_iter(
        (0..ROWS).map(|row| format!("c{row},t{},{}", row % 3, joined((0..3).map(|col| value(row, col))))),
    );
    let files = [
        ("rows.npy", npy("<f8", false, &format!("{ROWS}, 3"), doubles(dense.values()))),
        ("columns.npy", npy("<f8", true, &format!("{ROWS}, 3"), doubles(dense.values()))),
        ("matrix.mtx", matrix.into_bytes()),
        ("table.csv.gz", gzip(format!("id,type,a,b,c\n{table}"))),
        ("events.fcs", float_fcs(&["CD3", "CD4", "CD8"], "", dense.values())),
    ];
    let paths = files.map(|(name, bytes)| folder.file(name, bytes));
    for path in &paths {
        assert_alike(std::slice::from_ref(path), |_| {});
    }
    assert_alike(&paths[3..4], |options| options.features = strings(["c", "type", "a"]));
    let wide = folder
        .file("wide.csv", String::from_iter((0..3).map(|col| joined((0..ROWS).map(|row| value(row, col))))));
    assert_alike(&[wide], |options| options.samples = Some(Orientation::Columns));

    let small = folder.file("small.npy", npy_of("2, 3", &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]));
    let all = assert_alike(&[small.clone(), paths[0].clone(), small, paths[1].clone()], |_| {});
    let chosen = Vec::from_iter((0..all.data.rows()).filter(|row| row % 7 > 0));
    let whole = rows(&all);
    assert!(rows(&all.select_samples(&chosen).unwrap()).iter().eq(chosen.iter().map(|&row| &whole[row])));
}

#[test]
fn anndata_is_written_from_blocks_and_read_where_it_lies() {
    let (folder, dense) = (Folder::new(), Dense::from_fn(ROWS, 3, value));
    for (name, data) in [("dense", dense.clone().into()), ("sparse", Csr::from_dense(&dense).into())] {
        let dataset = Dataset::new(data);
        for extension in ["h5ad", "zarr"] {
            let path = folder.path(&format!("{name}.{extension}"));
            write(&path, &dataset);
            let stored = assert_alike(std::slice::from_ref(&path), |_| {});
            for other in ["h5ad", "zarr"].into_iter().filter(|&other| other != extension) {
                let copy = folder.path(&format!("{name} from {extension}.{other}"));
                write(&copy, &stored);
                assert!(rows(&read(&[copy], &ReadOptions::default()).unwrap()) == rows(&dataset));
            }
            // Markers and figures come after the map has been added to the input itself.
            write(&path, &stored);
            assert!(rows(&stored) == rows(&dataset));
        }
    }
}

#[test]
fn a_file_that_is_read_where_it_lies_must_be_whole_and_must_not_change() {
    let (folder, little) = (Folder::new(), options(|options| options.most_held = Some(0)));
    let bytes = npy_of(&format!("{ROWS}, 1"), &[1.0; ROWS]);
    assert_says(
        read(&[folder.file("cut.npy", &bytes[..bytes.len() - 1])], &little),
        &["cut.npy", "truncated"],
    );
    let dataset = read(&[folder.file("values.npy", &bytes)], &little).unwrap();
    folder.file("values.npy", [&bytes[..], &[0]].concat());
    assert_says(dataset.nonzeros_and_sum(), &["values.npy", "changed on disk"]);
}
