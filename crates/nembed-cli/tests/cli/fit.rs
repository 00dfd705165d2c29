//! `psne`, `tsne` and `umap`.

use crate::support::*;

pub const METHODS: [&str; 3] = ["psne", "tsne", "umap"];

#[test]
fn the_map_goes_to_standard_output_and_the_summary_ends_with_the_scores() {
    let folder = Folder::new();
    for (method, start) in METHODS.into_iter().zip(["PCA"; 3]) {
        let Printed { out, err } = folder.run(&format!("{method} cells.csv --labels kind"));
        assert!(out.starts_with("sample,x,y,kind,cell\n"));
        assert_eq!(column(&out, "sample"), column(&folder.text("cells.csv"), "cell"));
        assert!(err.contains("90 samples × 12 features (table, samples in rows)"), "{err}");
        assert!(err.contains(&format!("from the {start} start")) && !err.contains('\x1b'), "{err}");
        assert_eq!(number_after(&err, "label accuracy"), 1.0);
        let last = err.lines().last().unwrap();
        assert!(number_after(last, "neighbor recall") > 0.5 && last.contains("space: "), "{last}");
        assert!(number_after(last, "distance correlation") > 0.7, "{last}");
    }
}

#[test]
fn every_file_is_the_same_on_1_2_and_7_threads() {
    let folder = Folder::new();
    folder.write("cells.csv", &cells(1100, 3, 1));
    for (method, steps) in METHODS.into_iter().zip(["--max-iter", "--max-iter", "--n-epochs"]) {
        let files = |threads: usize| {
            let outputs = "-o map.csv --plot map.svg --plot map.html --save-model model";
            let printed =
                folder.run(&format!("{method} cells.csv {steps} 30 {outputs} --threads {threads} -q"));
            assert_eq!(printed.out + &printed.err, "");
            ["map.csv", "map.svg", "map.html", "model"].map(|name| folder.bytes(name))
        };
        let first = files(1);
        assert!(first == files(2) && first == files(7), "{method}");
    }
}

#[test]
fn every_format_of_output_holds_the_same_map() {
    let folder = Folder::new();
    let scores = ["csv", "tsv", "npy", "parquet", "h5ad"].map(|format| {
        folder.run(&format!("tsne cells.csv --dims 3 --max-iter 50 -o map.{format}"));
        folder.json(&format!("score cells.csv map.{format}"))
    });
    assert!(folder.text("map.csv").starts_with("sample,x,y,z,kind,cell\n"));
    assert!(scores.iter().all(|score| *score == scores[0]));
}

#[test]
fn orientation_and_standard_input_do_not_change_the_map() {
    let folder = Folder::new();
    let expected = folder.run("psne cells.csv").out;
    folder.write(
        "genes.csv",
        &transposed(&edited(&folder.text("cells.csv"), |_, cells| cells.truncate(1 + GENES))),
    );
    let turned = folder.run("psne genes.csv --samples columns");
    assert!(turned.err.contains("samples in columns"));
    assert_eq!(positions(&turned.out), positions(&expected));
    let input = std::fs::File::open(folder.path("cells.csv")).unwrap();
    assert_eq!(folder.command("psne - -o -").stdin(input).output().unwrap().stdout, expected.as_bytes());
}

#[test]
fn raw_counts_are_preprocessed_alike_in_every_format() {
    let folder = Folder::new();
    folder.run("psne cells.csv -o cells.h5ad");
    let map = |arguments: &str| folder.run(&format!("{arguments} --max-iter 20")).out;
    for input in ["cells.h5ad", "cells.csv"] {
        assert!(folder.run(&format!("umap {input}")).err.contains("lognorm, the default for raw counts"));
        for (by_default, spelled_out) in [
            ("tsne", "tsne --preprocess lognorm"),
            ("tsne --pca 3", "tsne --preprocess lognorm --pca 3"),
            ("tsne --metric hellinger", "tsne --metric hellinger --preprocess none"),
            ("psne", "psne --preprocess none"),
        ] {
            assert_eq!(map(&format!("{by_default} {input}")), map(&format!("{spelled_out} cells.csv")));
        }
    }
    assert_ne!(map("tsne cells.csv"), map("tsne cells.csv --preprocess none"));
}

#[test]
fn a_given_start_is_matched_to_the_samples_by_name() {
    let folder = Folder::new();
    let start = folder.run("umap cells.csv").out;
    let mut lines: Vec<_> = start.lines().collect();
    lines[1..].reverse();
    folder.write("start.csv", &start);
    folder.write("reversed.csv", &lines.join("\n"));
    let given = folder.run("tsne cells.csv --init start.csv");
    assert!(given.err.contains("from the given start"));
    assert_eq!(given.out, folder.run("tsne cells.csv --init reversed.csv").out);
    assert_ne!(given.out, folder.run("tsne cells.csv").out);
}

#[test]
fn notices_speak_of_options() {
    let folder = Folder::new();
    assert!(folder.run("umap cells.csv --n-neighbors 500").err.contains("--n-neighbors 500 is more than"));
    assert!(!folder.run("psne cells.csv").err.contains("notice"));
    folder.write(
        "scaled.csv",
        &edited(&folder.text("cells.csv"), |row, cells| cells[1..9].fill(if row > 0 { "0.5" } else { "a" })),
    );
    let summary = folder.run("psne scaled.csv").err;
    assert!(summary.lines().any(|line| line.starts_with("notice") && line.contains("counts")), "{summary}");
}

#[test]
fn the_page_holds_the_command_that_makes_it_again() {
    let folder = Folder::new();
    assert_eq!(folder.run("tsne cells.csv --threads 2 --perplexity 9 --plot map.html").out, "");
    assert!(folder.text("map.html").contains("\"nembed tsne cells.csv --perplexity 9\""));
}

#[test]
fn every_command_has_examples_and_completions() {
    let folder = Folder::new();
    let completions = folder.run("completions bash").out;
    for command in "psne tsne umap info score compare transform plot explain demo completions".split(' ') {
        let help = folder.run(&format!("{command} --help")).out;
        assert!(help.split_once("Examples:").unwrap().1.contains(&format!("nembed {command} ")));
        assert!(completions.contains(command));
    }
    assert_eq!(folder.run("--version").out, format!("nembed {}\n", env!("CARGO_PKG_VERSION")));
}
