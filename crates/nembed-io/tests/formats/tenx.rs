use std::path::PathBuf;

use nembed_io::{Content, Orientation, read};

use crate::support::*;

/// Two cells, two genes and an antibody, in files whose names begin with `start`.
fn write_matrix(folder: &Folder, start: &str) -> PathBuf {
    let features = "G1\tCD3\tGene Expression\nA1\tCD4\tAntibody Capture\nG2\tCD8\tGene Expression\n";
    folder.file(&format!("{start}features.tsv.gz"), gzip(features));
    folder.file(&format!("{start}barcodes.tsv"), "AAAC-1\r\nAAAG-1\r\n");
    let matrix = "%%MatrixMarket matrix coordinate integer general\n3 2 3\n1 1 5\n2 1 90\n3 2 7\n";
    folder.file(&format!("{start}matrix.mtx.gz"), gzip(matrix))
}

#[test]
fn cells_are_the_samples_and_genes_the_features() {
    let folder = Folder::new();
    let matrix = write_matrix(&folder, "outs/filtered_feature_bc_matrix/");
    for path in [
        &matrix,
        &folder.path("outs/filtered_feature_bc_matrix"),
        &folder.path(""),
        &write_matrix(&folder, "geo/GSM1_"),
    ] {
        let dataset = read(&[path], &Default::default()).unwrap();
        assert_eq!(
            (rows(&dataset), dataset.content),
            (vec![vec![5.0, 0.0], vec![0.0, 7.0]], Content::RawCounts)
        );
        assert_notes(&dataset, "left out Antibody Capture");
        assert_eq!(
            (dataset.sample_names, dataset.feature_names),
            (Some(strings(["AAAC-1", "AAAG-1"])), Some(strings(["CD3", "CD8"])))
        );
    }
    let with = |options| read(&[&matrix], &options);
    assert_eq!(
        rows(&with(options(|options| options.layer = Some("antibody capture".into()))).unwrap()),
        [[90.0], [0.0]]
    );
    assert_eq!(
        rows(&with(options(|options| options.features = strings(["G2", "CD4"]))).unwrap()),
        [[0.0, 90.0], [7.0, 0.0]]
    );
    assert_says(with(options(|options| options.samples = Some(Orientation::Rows))), &["leave out --samples"]);
}

#[test]
fn an_unfiltered_matrix_names_the_filtered_one() {
    let folder = Folder::new();
    let dataset = read(&[write_matrix(&folder, "raw_feature_bc_matrix/")], &Default::default()).unwrap();
    assert_notes(&dataset, folder.path("filtered_feature_bc_matrix").to_str().unwrap());
}

#[test]
fn several_genomes_or_mismatched_files_are_refused() {
    let folder = Folder::new();
    write_matrix(&folder, "hg19/");
    write_matrix(&folder, "mm10/");
    assert_says(read(&[folder.path("")], &Default::default()), &["--layer", "hg19, mm10"]);
    folder.file("mm10/barcodes.tsv", "AAAC-1\n");
    assert_says(
        read(&[folder.path("")], &options(|options| options.layer = Some("mm10".into()))),
        &["3 × 2", "1 barcodes"],
    );
}
