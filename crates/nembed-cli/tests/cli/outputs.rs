//! No output costs the user an input, another output, or anything else that was in its place.

use std::fs::{self, File};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::path::{Path, PathBuf};

use crate::support::*;

/// `folder` and all that is below it.
fn tree(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().filter(|_| !folder.is_symlink());
    let mut paths = Vec::from_iter(entries.flat_map(|entry| tree(&entry.unwrap().path())));
    paths.push(folder.into());
    paths.sort();
    paths
}

fn contents(folder: &Path) -> Vec<(PathBuf, Option<Vec<u8>>)> {
    tree(folder).into_iter().map(|path| (path.clone(), fs::read(path).ok())).collect()
}

/// A folder with an input of each kind, and links to some.
fn inputs() -> Folder {
    let folder = Folder::new();
    ["parts", "tenx", "elsewhere"].iter().for_each(|name| fs::create_dir(folder.path(name)).unwrap());
    for output in ["parts/0.parquet", "elsewhere/1.parquet", "a.zarr", "a.h5ad --save-model model.svg"] {
        folder.run(&format!("umap cells.csv --n-epochs 2 -o {output}"));
    }
    folder
        .write("tenx/matrix.mtx", "%%MatrixMarket matrix coordinate integer general\n2 3 2\n1 1 1\n2 3 4\n");
    folder.write("tenx/barcodes.tsv", "AAAC-1\nAAAG-1\nAAAT-1\n");
    folder.write("tenx/genes.tsv", "E1\tA\nE2\tB\n");
    folder.write("side.csv", &"a\nb\n".repeat(45));
    fs::hard_link(folder.path("cells.csv"), folder.path("hard.csv")).unwrap();
    fs::hard_link(folder.path("tenx/genes.tsv"), folder.path("hard.tsv")).unwrap();
    for (target, link) in
        [("cells.csv", "soft.png"), ("parts", "door"), ("elsewhere/1.parquet", "parts/1.parquet")]
    {
        symlink(folder.path(target), folder.path(link)).unwrap();
    }
    folder
}

#[test]
fn an_output_that_is_or_lies_in_an_input_is_refused_before_any_work() {
    let folder = inputs();
    let before = contents(&folder.path(""));
    for (line, words) in [
        ("umap cells.csv -o hard.csv", "is an input"),
        ("umap cells.csv --plot soft.png", "is an input"),
        ("umap cells.csv --save-model tenx/../hard.csv", "is an input"),
        ("umap cells.csv --cluster --markers hard.csv", "is an input"),
        ("umap cells.csv --labels side.csv -o side.csv", "is an input"),
        ("umap cells.csv --batch side.csv -o side.csv", "is an input"),
        ("umap cells.csv --supervise side.csv -o side.csv", "is an input"),
        ("umap cells.csv --features side.csv -o side.csv", "is an input"),
        ("umap cells.csv --keep side.csv -o side.csv", "is an input"),
        ("umap cells.csv --init a.h5ad -o a.h5ad", "is an input"),
        ("umap a.h5ad cells.csv -o a.h5ad", "is an input"),
        ("umap parts -o parts/0.parquet", "lies in an input"),
        ("umap parts -o door/new.parquet", "lies in an input"),
        ("umap door -o elsewhere/1.parquet", "lies in an input"),
        ("umap tenx -o hard.tsv", "lies in an input"),
        ("umap tenx/matrix.mtx -o tenx/barcodes.tsv", "is read with tenx/matrix.mtx"),
        ("umap tenx/matrix.mtx -o hard.tsv", "is read with tenx/matrix.mtx"),
        ("umap a.zarr --save-model a.zarr/.zattrs", "lies in an input"),
        ("umap cells.csv --init a.zarr -o a.zarr", "is an input"),
        ("transform model.svg cells.csv --plot model.svg", "is an input"),
        ("transform model.svg cells.csv --update --save-model model.svg", "is an input"),
        ("explain parts --labels kind -o parts/markers.csv", "lies in an input"),
        ("plot a.h5ad --data cells.csv -o soft.png", "is an input"),
        ("compare parts --out parts/new/study", "lies in an input"),
        ("umap cells.csv -o side.csv --save-model parts/../side.csv", "two outputs"),
        ("umap cells.csv -o parts/new.csv --save-model door/new.csv", "two outputs"),
        ("umap a.h5ad -o cells.csv --save-model hard.csv", "two outputs"),
    ] {
        let printed = folder.refuses(line, words);
        assert!(printed.err.starts_with("error"), "{line}\n{}", printed.err);
    }
    assert!(contents(&folder.path("")) == before);
    folder.run("umap tenx/matrix.mtx -o tenx/map.csv");
    // A folder that is called as a column is no input.
    fs::create_dir(folder.path("kind")).unwrap();
    folder.run("umap cells.csv --n-epochs 2 --labels kind --supervise kind -o kind/map.csv");
}

#[test]
fn the_files_behind_standard_input_and_output_count_too() {
    let folder = inputs();
    let before = contents(&folder.path(""));
    for (line, input) in [("umap - -o hard.csv", "cells.csv"), ("umap - --subsample 30 -o a.h5ad", "a.h5ad")]
    {
        let output = folder.command(line).stdin(File::open(folder.path(input)).unwrap()).output().unwrap();
        assert!(String::from_utf8(output.stderr).unwrap().contains("is an input"), "{line}");
    }
    for (line, words) in [
        ("umap cells.csv", "is an input"),
        ("explain cells.csv --labels kind", "is an input"),
        ("info cells.csv", "is an input"),
        ("score cells.csv a.h5ad", "is an input"),
        ("umap a.h5ad --save-model cells.csv", "two outputs"),
    ] {
        let appending = File::options().append(true).open(folder.path("hard.csv")).unwrap();
        let output = folder.command(line).stdout(appending).output().unwrap();
        assert!(String::from_utf8(output.stderr).unwrap().contains(words), "{line}");
    }
    assert!(contents(&folder.path("")) == before);
}

#[test]
fn a_name_that_cannot_be_written_is_refused_before_any_work() {
    let folder = Folder::new();
    for extension in ["csv", "h5ad", "zarr"] {
        let line = format!("umap cells.csv -o {}.{extension}", "n".repeat(300));
        assert!(folder.refuses(&line, "too long").err.starts_with("error"));
    }
    symlink("/dev/null", folder.path("void.h5ad")).unwrap();
    assert!(folder.refuses("umap cells.csv -o void.h5ad", "name a file").err.starts_with("error"));
}

#[test]
fn some_of_the_cells_are_refused_in_place_before_the_fit() {
    let folder = inputs();
    for line in ["umap a.h5ad -o a.h5ad --subsample 40", "umap a.zarr -o a.zarr --where kind=kind1"] {
        assert!(!folder.refuses(line, "would be lost").err.contains("prepare"), "{line}");
    }
    folder.run("umap a.h5ad -o a.h5ad --subsample 90 --n-epochs 2");
}

#[test]
fn a_store_keeps_its_owner_its_modes_and_what_is_not_ours() {
    let folder = inputs();
    let store = folder.path("a.zarr");
    for path in tree(&store) {
        // Only root can make this differ from the test's own.
        let _ = chown(&path, Some(1234), Some(5678));
        fs::set_permissions(&path, PermissionsExt::from_mode(if path.is_dir() { 0o2770 } else { 0o660 }))
            .unwrap();
    }
    let owner = |path: &Path| path.metadata().map(|metadata| (metadata.uid(), metadata.gid())).unwrap();
    let (root, lab) = (store.metadata().unwrap().ino(), owner(&store));
    fs::create_dir_all(store.join("figures/empty")).unwrap();
    fs::create_dir(store.join("images")).unwrap();
    folder.write("a.zarr/images/.zgroup", r#"{"zarr_format": 2}"#);
    for name in ["NOTES.txt", "figures/a.png", "obs/kind/key.txt", "X/0.0.orig"] {
        folder.write(&format!("a.zarr/{name}"), name);
        fs::set_permissions(store.join(name), PermissionsExt::from_mode(0o600)).unwrap();
    }
    symlink("nowhere", store.join("link")).unwrap();
    let is_foreign = |path: &PathBuf| {
        let name = path.strip_prefix(&store).unwrap().to_str().unwrap();
        ["NOTES", "figures", "images", "key.txt", "orig", "link"].iter().any(|part| name.contains(part))
    };
    let foreign = || {
        let state = |path: PathBuf| {
            let metadata = path.symlink_metadata().unwrap();
            (fs::read(&path).ok(), path, metadata.ino(), metadata.mode(), metadata.uid())
        };
        Vec::from_iter(tree(&store).into_iter().filter(is_foreign).map(state))
    };
    let before = foreign();

    for (line, maps) in [("tsne a.zarr --max-iter 5 --labels side.csv", 2), ("umap parts --n-epochs 2", 1)] {
        folder.run(&format!("{line} -o a.zarr"));
        assert_eq!(foreign(), before, "{line}");
        assert_eq!(store.metadata().unwrap().ino(), root);
        for path in tree(&store).iter().filter(|path| !is_foreign(path)) {
            let mode = path.metadata().unwrap().mode() & 0o7777;
            assert_eq!((mode, owner(path)), (if path.is_dir() { 0o2770 } else { 0o660 }, lab), "{path:?}");
        }
        assert_eq!(
            ["X_umap", "X_tsne"].iter().filter(|map| store.join("obsm").join(map).exists()).count(),
            maps
        );
    }
    assert_eq!(folder.json("info a.zarr")["samples"], 180);
    assert!(!folder.files().iter().any(|name| name.starts_with('.')));
}

#[test]
fn a_replaced_file_keeps_its_owner_and_its_group() {
    let (folder, state) = (Folder::new(), |path: &Path| {
        path.metadata().map(|metadata| (metadata.uid(), metadata.gid(), metadata.mode())).unwrap()
    });
    let path = folder.path("a.h5ad");
    folder.run("umap cells.csv --n-epochs 2 -o a.h5ad");
    let _ = chown(&path, Some(1234), Some(5678));
    fs::set_permissions(&path, PermissionsExt::from_mode(0o660)).unwrap();
    let before = state(&path);
    for input in ["a.h5ad", "cells.csv"] {
        folder.run(&format!("umap {input} --n-epochs 2 -o a.h5ad"));
        assert_eq!(state(&path), before);
    }
}
