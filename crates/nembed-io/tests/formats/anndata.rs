//! AnnData in both stores. `test_anndata.py` holds them against anndata itself.

use std::path::{Path, PathBuf};

use nembed::{Csr, Dense, Map};
use nembed_io::{
    Categories, Column, Dataset, Result, Values, check_map_output, gene_names, read, read_map, write_map,
};
use proptest::prelude::*;

use crate::support::*;

const STORES: [&str; 2] = ["h5ad", "zarr"];

fn map_of(dataset: &Dataset) -> Map {
    Map::from_fn(dataset.data.rows(), 2, |row, col| (2 * row + col) as f32)
}

fn write(path: &Path, dataset: &Dataset, extra: &[Column]) -> Result<Vec<String>> {
    check_map_output(path, &[""; 0])?;
    write_map(Some(path), "umap", &map_of(dataset), dataset, extra)
}

fn open(path: &Path) -> Dataset {
    read(&[path], &Default::default()).unwrap()
}

/// An AnnData made from the `table`.
fn saved(folder: &Folder, name: &str, table: &str) -> PathBuf {
    write(&folder.path(name), &load(table), &[]).unwrap();
    folder.path(name)
}

const CELLS: &str = "id,a,b,kind\nc1,1,2,T\nc2,3,4,B\nc3,5,7,T\n";

fn columns(rows: usize) -> impl Strategy<Value = Values> {
    use prop::collection::vec;
    use prop::option::of;
    prop_oneof![
        vec(-1e300..1e300f64, rows).prop_map(Values::Numbers),
        vec(of(any::<i64>()), rows).prop_map(Values::Integers),
        vec(of(any::<u64>()), rows).prop_map(Values::Unsigned),
        vec(of(any::<bool>()), rows).prop_map(Values::Booleans),
        (vec(of(0..3u32), rows), any::<bool>()).prop_map(|(codes, ordered)| {
            Values::Categories(Categories::new(strings(["low", "细胞", "high"]), codes, ordered).unwrap())
        }),
    ]
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn what_is_written_to_either_store_is_read_back(
        (values, first, second) in (1..6usize).prop_flat_map(|rows| {
            (prop::collection::vec(prop_oneof![Just(0f32), -9.0..9f32], 3 * rows), columns(rows), columns(rows))
        }),
        is_sparse: bool,
    ) {
        let dense = Dense::new(values.len() / 3, 3, values).unwrap();
        let mut dataset = Dataset::new(if is_sparse { Csr::from_dense(&dense).into() } else { dense.into() });
        dataset.feature_names = Some(strings(["CD3", "CD4", "CD8"]));
        dataset.feature_aliases = Some(strings(["ENSG1", "ENSG2", "ENSG3"]));
        dataset.feature_labels = vec![Column::new("highly_variable", Values::Booleans(vec![Some(true), Some(false), Some(true)]))];
        dataset.labels = vec![Column::new("first", first)];
        let (folder, second) = (Folder::new(), [Column::new("second", second)]);
        for store in STORES {
            let path = folder.path(&format!("a.{store}"));
            write(&path, &dataset, &[]).unwrap();
            let notes = write(&path, &open(&path), &second).unwrap();
            prop_assert!(notes[0].contains("X_umap_2"));
            let found = open(&path);
            prop_assert_eq!(&found.data, &dataset.data);
            prop_assert_eq!(&found.labels, &[&dataset.labels[..], &second].concat());
            prop_assert_eq!(
                (&found.feature_names, &found.feature_aliases, &found.feature_labels),
                (&dataset.feature_names, &dataset.feature_aliases, &dataset.feature_labels)
            );
            prop_assert_eq!(read_map(&path, &Default::default()).unwrap().data.into_whole().unwrap(), map_of(&dataset).into());
        }
        prop_assert_eq!(folder.count(), 2);
    }
}

#[test]
fn joined_inputs_match_their_genes_by_id() {
    let folder = Folder::new();
    let save = |name: &str, symbols: [&str; 2], ids: [&str; 2], varies: bool| {
        let mut dataset = load("1,2\n3,5\n");
        (dataset.feature_names, dataset.feature_aliases) = (Some(strings(symbols)), Some(strings(ids)));
        dataset.feature_labels =
            vec![Column::new("highly_variable", Values::Booleans(vec![Some(varies); 2]))];
        write(&folder.path(name), &dataset, &[]).unwrap();
        folder.path(name)
    };
    let paths = [
        save("a.h5ad", ["MARCH1", "CD4"], ["E1", "E2"], true),
        save("b.zarr", ["CD4", "MARCHF1"], ["E2", "E1"], false),
    ];
    let joined = read(&paths, &Default::default()).unwrap();
    assert_eq!(rows(&joined), [[1.0, 2.0], [3.0, 5.0], [2.0, 1.0], [5.0, 3.0]]);
    assert_notes(&joined, "MARCHF1 is MARCH1");
    assert_eq!(joined.feature_labels, []);
}

#[test]
fn symbols_are_the_names_whichever_is_the_index() {
    let (symbols, ids) = (strings(["CD3", "CD4", "E3"]), strings(["E1", "E2", "E3"]));
    let column = |name, text: [&str; 3]| Column::text(name, strings(text));
    let (by_symbol, by_id) =
        (column("feature_name", ["CD3", "CD4", ""]), column("gene_ids", ["E1", "E2", "E3"]));
    let described = column("gene_name", ["T cell receptor", "helper T cell", "x"]);
    let expected = (symbols.clone(), Some(ids.clone()));
    assert_eq!(gene_names(ids.clone(), &[by_id.clone(), by_symbol.clone()]), expected);
    assert_eq!(gene_names(symbols.clone(), &[by_symbol, by_id.clone()]), expected);
    assert_eq!(gene_names(symbols.clone(), &[described, by_id]), expected);
    assert_eq!(gene_names(ids.clone(), &[]), (ids, None));
}

#[test]
fn an_input_that_changes_during_the_run_never_gets_the_map_of_other_cells() {
    for store in STORES {
        let (folder, name) = (Folder::new(), format!("a.{store}"));
        let (input, output) = (saved(&folder, &name, CELLS), folder.path(&format!("out.{store}")));
        let dataset = open(&input);
        let sorted = open(&saved(&folder, &name, "id,a,b,kind\nc2,3,4,B\nc1,1,2,T\nc3,5,7,T\n"));
        assert!(write(&output, &dataset, &[]).unwrap().concat().contains("changed on disk"));
        let found = open(&output);
        assert_eq!((&found.sample_names, &found.data), (&dataset.sample_names, &dataset.data));
        assert_says(write(&input, &dataset, &[]), &["changed on disk"]);
        assert_eq!(open(&input).sample_names, sorted.sample_names);
    }
}

#[test]
fn some_of_the_cells_make_a_new_file_and_never_replace_the_input() {
    for store in STORES {
        let folder = Folder::new();
        let (input, output) =
            (saved(&folder, &format!("a.{store}"), CELLS), folder.path(&format!("out.{store}")));
        let some = open(&input).select_samples(&[0, 2]).unwrap();
        write(&output, &some, &[]).unwrap();
        assert_eq!(open(&output).sample_names, Some(strings(["c1", "c3"])));
        assert_says(write(&input, &some, &[]), &["would be lost"]);
        assert_eq!(open(&input).data.rows(), 3);
    }
}

#[test]
fn a_zarr_output_replaces_no_other_folder_and_no_input() {
    let folder = Folder::new();
    let (input, other) = (saved(&folder, "a.zarr", CELLS), saved(&folder, "b.zarr", CELLS));
    folder.file("thesis.zarr/chapter.txt", "mine");
    assert_says(check_map_output(&folder.path("thesis.zarr"), &[&input]), &["would be lost"]);
    assert_says(check_map_output(&input, &[&input, &other]), &["an input"]);
    assert_says(check_map_output(&input.join("in.zarr"), &[&input]), &["an input"]);
    assert_says(check_map_output(&other, &[folder.file("b.zarr/table.csv", CELLS)]), &["an input"]);
    assert_says(check_map_output(&folder.path("out.h5mu"), &[&input]), &["write h5ad"]);
    check_map_output(&input, &[&input]).unwrap();
    assert_eq!(folder.count(), 3);
}

#[cfg(unix)]
#[test]
fn a_private_input_gives_a_private_zarr_folder() {
    use std::os::unix::fs::PermissionsExt;
    let folder = Folder::new();
    let (input, output) = (folder.file("a.csv", CELLS), folder.path("out.zarr"));
    std::fs::set_permissions(&input, PermissionsExt::from_mode(0o600)).unwrap();
    write(&output, &open(&input), &[]).unwrap();
    let modes =
        [output.join("X/0.0"), output].map(|path| path.metadata().unwrap().permissions().mode() & 0o777);
    assert_eq!(modes, [0o600, 0o700]);
}

#[test]
fn a_damaged_zarr_folder_is_refused_with_the_array() {
    let cases = [
        ("X/0.0", "junk", "array X"),
        ("obs/_index/.zarray", "{", "obs/_index"),
        ("obs/kind/categories/0", "", "obs/kind/categories"),
    ];
    for (file, bytes, words) in cases {
        let folder = Folder::new();
        let path = saved(&folder, "a.zarr", CELLS);
        std::fs::write(path.join(file), bytes).unwrap();
        assert_says(read(&[path], &Default::default()), &[words, "damaged"]);
    }
}
