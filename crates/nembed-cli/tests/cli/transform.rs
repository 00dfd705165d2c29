//! `--save-model` and `transform`.

use crate::fit::METHODS;
use crate::support::*;

#[test]
fn new_samples_get_their_kind_and_an_unseen_kind_is_novel() {
    let folder = Folder::new();
    // Novelty is measured over a whole neighborhood, so each kind has more samples than that.
    folder.write("cells.csv", &cells(300, 3, 1));
    folder.write("new.csv", &cells(40, 4, 2));
    for method in METHODS {
        let fitted = folder.run(&format!("{method} cells.csv --save-model model")).out;
        assert_eq!(positions(&folder.run("transform model cells.csv").out), positions(&fitted));
        folder.run("transform model new.csv -o placed.csv --plot placed.svg --plot placed.html");
        let placed = folder.text("placed.csv");
        assert!(placed.starts_with("sample,x,y,kind,novelty,is_novel,predicted_kind,kind_confidence,cell\n"));
        let (novelty, predicted) = (numbers(&placed, "novelty"), column(&placed, "predicted_kind"));
        for (row, kind) in column(&placed, "kind").into_iter().enumerate().filter(|row| row.1 != "kind3") {
            assert_eq!(predicted[row], kind);
            assert!(novelty.iter().skip(3).step_by(4).all(|&unseen| unseen > novelty[row]), "{method}");
        }
        assert!(folder.text("placed.svg").contains("40 new samples"));
    }
}

#[test]
fn the_file_of_a_sample_is_predicted_only_if_asked_for() {
    let folder = Folder::new();
    for (name, seed) in [("a", 1), ("b", 2)] {
        folder.write(&format!("{name}.csv"), &cells(40, 3, seed));
        folder.run(&format!("umap {name}.csv --n-epochs 2 -o {name}.fcs"));
    }
    for (fit, expected) in [
        ("a.csv b.csv", &["predicted_kind"][..]),
        ("a.csv b.csv --subsample 30 --batch file", &["predicted_kind"]),
        ("a.csv b.csv --labels file", &["predicted_file"]),
        ("a.fcs b.fcs", &[]),
    ] {
        folder.run(&format!("umap {fit} --n-epochs 2 --save-model model"));
        let placed = folder.run(&format!("transform model {}", &fit[..5])).out;
        let header = placed.lines().next().unwrap().split(',');
        assert_eq!(
            header.filter(|name| name.starts_with("predicted_")).collect::<Vec<_>>(),
            expected,
            "{fit}"
        );
    }
}

#[test]
fn features_are_matched_by_name() {
    let (folder, new) = (Folder::new(), cells(20, 3, 2));
    folder.run("tsne cells.csv --drop gene0 --save-model model");
    folder.write("new.csv", &new);
    folder.write("swapped.csv", &edited(&new, |_, cells| cells.swap(2, 7)));
    folder.write("without0.csv", &edited(&new, |_, cells| drop(cells.drain(1..2))));
    folder.write("without1.csv", &edited(&new, |_, cells| drop(cells.drain(2..3))));
    let expected = folder.run("transform model new.csv").out;
    assert_eq!(folder.run("transform model swapped.csv").out, expected);
    assert_eq!(folder.run("transform model without0.csv").out, expected);
    folder.refuses("transform model without1.csv", "gene1");
}

#[test]
fn a_model_remembers_how_its_input_was_read() {
    let folder = Folder::new();
    folder.write(
        "genes.csv",
        &transposed(&edited(&folder.text("cells.csv"), |_, cells| cells.truncate(1 + GENES))),
    );
    let fitted =
        folder.run("umap genes.csv --samples columns --preprocess lognorm --pca 4 --save-model model").out;
    folder.run("umap cells.csv -o cells.h5ad");
    for input in ["genes.csv", "cells.csv --samples rows", "cells.h5ad"] {
        assert_eq!(
            positions(&folder.run(&format!("transform model {input}")).out),
            positions(&fitted),
            "{input}"
        );
    }
}

#[test]
fn counts_and_processed_values_do_not_share_a_map() {
    let folder = Folder::new();
    let shrunk =
        |cell: &str| cell.parse().map_or(cell.to_owned(), |count: f64| (count / 7.0).ln_1p().to_string());
    let line = |line: &str| Vec::from_iter(line.split(',').map(shrunk)).join(",") + "\n";
    let scaled = String::from_iter(folder.text("cells.csv").lines().map(line));
    folder.write("scaled.csv", &scaled);
    folder.run("psne cells.csv --save-model of-counts -o cells.h5ad");
    folder.run("tsne scaled.csv --save-model of-values");
    folder.refuses(
        "transform of-counts scaled.csv",
        "are not counts; give their raw counts, or use --any-values",
    );
    folder.refuses("transform of-values cells.h5ad", "are raw counts");
    folder.run("transform of-counts scaled.csv --any-values");
}

#[test]
fn a_column_of_text_among_the_features_is_found_again() {
    let folder = Folder::new();
    let fitted = folder.run("umap cells.csv --features gene1,gene2,kind --save-model model").out;
    folder.write("one.csv", &String::from_iter(folder.text("cells.csv").split_inclusive('\n').take(2)));
    assert_eq!(column(&folder.run("transform model one.csv").out, "x"), column(&fitted, "x")[..1]);
}
