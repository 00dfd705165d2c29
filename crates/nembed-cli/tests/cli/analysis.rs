//! `info`, `score`, `explain`, `plot`, `compare` and `demo`.

use crate::support::*;

#[test]
fn info_counts_the_stored_values() {
    let folder = Folder::new();
    folder.write("small.csv", "name,a,b,group\nfirst,1.5,0,x\nsecond,0,4,x\nthird,2,-1,y\n");
    let facts = folder.json("info small.csv");
    assert_eq!(
        ["samples", "features", "nonzeros", "sum"].map(|name| facts[name].as_f64().unwrap()),
        [3.0, 2.0, 4.0, 6.5]
    );
    assert_eq!(facts["labels"], serde_json::json!(["group"]));
    assert_eq!(number_after(&folder.run("info small.csv").out, "sum"), 6.5);
}

#[test]
fn a_perfect_map_scores_one_in_any_row_order_and_a_scrambled_one_does_not() {
    let folder = Folder::new();
    let mut rng = nembed::random::Rng::new(1, 0);
    let points: Vec<_> = (0..200).map(|_| format!("{:.4},{:.4}", rng.normal(), rng.normal())).collect();
    let line = |name: usize, point: usize| format!("p{name},{}\n", points[point]);
    folder.write("data.csv", &format!("name,a,b\n{}", String::from_iter((0..200).map(|row| line(row, row)))));
    folder.write(
        "perfect.csv",
        &format!("sample,x,y\n{}", String::from_iter((0..200).rev().map(|row| line(row, row)))),
    );
    folder.write(
        "wrong.csv",
        &format!("sample,x,y\n{}", String::from_iter((0..200).map(|row| line(row, 199 - row)))),
    );
    let (perfect, wrong) =
        (folder.json("score data.csv perfect.csv"), folder.json("score data.csv wrong.csv"));
    for name in [
        "neighbor_recall",
        "trustworthiness",
        "continuity",
        "distance_correlation",
        "distance_rank_correlation",
    ] {
        assert!(perfect[name].as_f64().unwrap() > 0.999 && wrong[name].as_f64().unwrap() < 0.6, "{name}");
    }
    assert!(
        folder.run("score data.csv perfect.csv --metric cosine").out.contains("the data as given, cosine")
    );
}

#[test]
fn explain_finds_each_kind_s_genes() {
    let table = Folder::new().run("explain cells.csv --labels kind --top 3").out;
    let features = column(&table, "feature");
    assert_eq!(features.len(), 9);
    for (group, gene) in column(&table, "group").into_iter().zip(features) {
        assert_eq!(group, format!("kind{}", gene[4..].parse::<usize>().unwrap() % 4));
    }
}

#[test]
fn plot_draws_a_saved_map_with_its_labels_or_others() {
    let folder = Folder::new();
    folder.run("umap cells.csv -o map.csv");
    folder.run("plot map.csv -o map.svg -o map.png -o map.html");
    assert!(folder.text("map.svg").contains("kind2") && folder.bytes("map.png").starts_with(b"\x89PNG"));
    folder.write("labels.txt", &"a & b\n</script>\n".repeat(45));
    folder.run("plot map.csv --labels labels.txt -o map.svg");
    assert!(folder.text("map.svg").contains("a &amp; b") && !folder.text("map.svg").contains("kind2"));
}

#[test]
fn compare_writes_a_row_and_a_map_for_each_method_and_start() {
    let folder = Folder::new();
    let text = folder.run("compare cells.csv --labels kind --draws 1 --format svg --out a/study").out;
    assert_eq!(text, folder.text("a/study/table.txt"));
    assert_eq!(text.matches("standard pipeline").count(), 1);
    let table = folder.text("a/study/table.csv");
    assert_eq!(column(&table, "method"), ["t-SNE", "UMAP", "p-SNE"].map(|method| [method; 3]).concat());
    assert_eq!(column(&table, "start"), ["random", "pca", "pca"].repeat(3));
    assert_eq!(numbers(&table, "global_strength"), [0.0, 0.0, 0.15].repeat(3));
    assert!(numbers(&table, "deviance_explained").iter().all(|&share| share > 0.5));
    let scores = folder.json("score cells.csv a/study/umap-informative.csv --preprocess lognorm");
    assert!(
        (scores["distance_correlation"].as_f64().unwrap() - numbers(&table, "distance_correlation")[4]).abs()
            < 1e-6
    );
    for picture in ["maps.svg", "distances.svg", "reproducibility.svg", "maps.html"] {
        assert!(folder.text(&format!("a/study/{picture}")).contains("UMAP, PCA start"), "{picture}");
    }
    let plain = folder.run("compare cells.csv --preprocess none --draws 1 --format svg --out plain").out;
    assert!(!plain.contains("p-SNE") && !plain.contains("lognorm"), "{plain}");
}

#[test]
fn the_counts_demo_writes_data_that_give_its_maps_again() {
    let folder = Folder::new();
    let table = folder.run("demo counts").out;
    // By chance the accuracies would be 1/3 and 1/4.
    assert!(
        number_after(&table, "three-groups") > 0.7 && number_after(&table, "four-groups") > 0.4,
        "{table}"
    );
    assert!(number_after(&table, "cells") > 0.8, "{table}");
    for figure in ["counts", "neurons"] {
        assert!(folder.bytes(&format!("demo/{figure}.png")).starts_with(b"\x89PNG"));
    }
    folder.run("umap demo/cells.h5ad -o again.npy");
    assert_eq!(folder.bytes("again.npy"), folder.bytes("demo/cells-umap.npy"));
    for method in crate::fit::METHODS {
        folder.run(&format!("{method} demo/four-groups.csv --preprocess none -o again.npy"));
        assert_eq!(folder.bytes("again.npy"), folder.bytes(&format!("demo/four-groups-{method}.npy")));
    }
}

#[test]
fn the_circle_demo_shows_that_the_start_decides() {
    let folder = Folder::new();
    let table = folder.run("demo circle --format svg --out figures").out;
    for (informative, random) in
        [("t-SNE, PCA start", "t-SNE, random start"), ("UMAP, spectral start", "UMAP, random start")]
    {
        assert!(number_after(&table, informative) >= 0.78 && number_after(&table, random) < 0.7, "{table}");
    }
    assert!(folder.text("figures/circle.svg").contains("Laplacian eigenmaps"));
}
