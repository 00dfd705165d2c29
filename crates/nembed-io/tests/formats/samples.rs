//! Files as real tools wrote them, from `NEMBED_DATA/formats`.

use std::path::PathBuf;

use nembed::{Data, Map};
use nembed_io::{Content, Format, Orientation, Result, read, read_chunks, read_map, write_map};

use crate::support::*;

fn samples() -> PathBuf {
    PathBuf::from(std::env::var_os("NEMBED_DATA").expect("NEMBED_DATA is set")).join("formats")
}

/// The first matrix whose values are counts.
fn counts_layer(names: &[String], first_rows: &dyn Fn(usize) -> Result<Data<'static>>) -> Result<usize> {
    let is_counts = |&place: &usize| first_rows(place).is_ok_and(|rows| nembed::samples::is_counts(&rows));
    Ok((0..names.len()).find(is_counts).unwrap_or(0))
}

#[test]
#[ignore = "needs NEMBED_DATA"]
fn every_sample_has_its_listed_shape_and_sum() {
    let folder = samples();
    let listing = std::fs::read_to_string(folder.join("SOURCE.md")).unwrap();
    let mut checked = 0;
    for line in listing.lines().filter(|line| line.starts_with("| `")) {
        let cells: Vec<_> = line.split('|').map(|cell| cell.trim().trim_matches('`')).collect();
        let (name, shape, sum, remark) = (cells[1], cells[5], cells[6].parse::<f64>().unwrap(), cells[7]);
        let result = read(&[folder.join(name)], &options(|options| options.as_stored = true));
        checked += 1;
        if remark.contains("NO X") || remark.contains("one group per genome") {
            assert_says(read(&[folder.join(name)], &Default::default()), &["--layer"]);
        }
        let dataset = result.unwrap();
        let mut sides = [dataset.data.rows(), dataset.data.cols()];
        if dataset.format == Format::Table && dataset.orientation == Orientation::Columns {
            sides.reverse();
        }
        assert_eq!(format!("{} x {}", sides[0], sides[1]), shape, "{name}");
        assert!((dataset.nonzeros_and_sum().unwrap().1 - sum).abs() <= 1e-7 * sum.abs(), "{name}");
    }
    let kinds = folder.read_dir().unwrap().filter_map(|kind| kind.unwrap().path().read_dir().ok());
    assert_eq!(checked, kinds.flatten().count());
}

#[test]
#[ignore = "needs NEMBED_DATA"]
fn the_same_counts_are_the_same_in_every_format() {
    let folder = samples();
    let groups: [&[&str]; 4] = [
        &[
            "h5ad/new_csr.h5ad",
            "h5ad/new_csc_gzip.h5ad",
            "h5ad/new_csr_lzf.h5ad",
            "h5ad/new_dense.h5ad",
            "h5ad/new_lognorm_counts_layer.h5ad",
            "loom/new_v3.loom",
        ],
        &["10x/v3.h5", "10x/v3_mtx", "10x/v3_mtx/matrix.mtx.gz"],
        &["10x/v2.h5", "10x/v2_mtx"],
        &["10x/v3_mtx_plain", "table/scprep_test_small.csv"],
    ];
    for group in groups {
        let contents = |name: &str| {
            let dataset =
                read(&[folder.join(name)], &options(|options| options.choose_matrix = Some(counts_layer)))
                    .unwrap();
            (
                rows(&dataset),
                dataset.sample_names,
                dataset.feature_names,
                dataset.labels.iter().map(|column| column.values.to_text()).collect::<Vec<_>>(),
            )
        };
        group[1..].iter().for_each(|name| assert!(contents(name) == contents(group[0]), "{name}"));
    }
}

#[test]
#[ignore = "needs NEMBED_DATA"]
fn layer_chooses_among_matrices() {
    let folder = samples();
    let choose = |name: &str, layer: &str| {
        read(&[folder.join(name)], &options(|options| options.layer = Some(layer.into())))
    };
    let facts = |name, layer| {
        choose(name, layer)
            .map(|found| (found.data.cols(), found.nonzeros_and_sum().unwrap().1.round()))
            .unwrap()
    };
    assert_eq!(facts("10x/v2_multiple_genomes.h5", "hg19_chr21"), (343, 12.0));
    assert_eq!(facts("10x/v2_multiple_genomes.h5", "another_genome"), (343, 13.0));
    assert_eq!(facts("h5ad/anndata_0.5.0.h5ad", "raw"), (765, 319044.0));
    assert_eq!(facts("h5ad/anndata_0.7.0.h5ad", "raw"), (40, 627.0));
    assert_eq!(facts("h5ad/anndata_0.5.0.h5ad", "X_pca").0, 50);
    assert_eq!(facts("h5ad/anndata_0.7.8.h5ad", "obsm/sparse").0, 100);
    assert_eq!(facts("h5ad/anndata_0.7.8.h5ad", "df").0, 3);
    assert_eq!(facts("fcs/coulter_two_datasets.lmd", "1").0, 6);
    assert_says(choose("h5ad/new_lognorm_counts_layer.h5ad", "spliced"), &["X, layers/counts"]);
}

#[test]
#[ignore = "needs NEMBED_DATA"]
fn raw_counts_are_told_from_normalized_values() {
    let path = [samples().join("h5ad/new_lognorm_counts_layer.h5ad")];
    assert_eq!(read(&path, &Default::default()).unwrap().content, Content::Expression);
    let counts = read(&path, &options(|options| options.choose_matrix = Some(counts_layer))).unwrap();
    assert_eq!((counts.content, counts.nonzeros_and_sum().unwrap().1), (Content::RawCounts, 30584.0));
    assert_notes(&counts, "layers/counts");
}

#[test]
#[ignore = "needs NEMBED_DATA"]
fn a_map_is_added_to_an_h5ad_of_any_age() {
    let (folder, scratch) = (samples(), Folder::new());
    for name in
        ["anndata_0.5.0", "anndata_0.7.0", "scvi_TM_droplet_mat", "new_csc_gzip", "anndata_0.6.22_no_obs"]
    {
        let (input, output) = ([folder.join(format!("h5ad/{name}.h5ad"))], scratch.path("out.h5ad"));
        let dataset = read(&input, &Default::default()).unwrap();
        let map = Map::from_fn(dataset.data.rows(), 2, |row, col| (2 * row + col) as f32);
        write_map(Some(&output), "umap", &map, &dataset, &[]).unwrap();
        assert_eq!(read_map(&output, &Default::default()).unwrap().data.into_whole().unwrap(), map.into());
        let again = read_chunks(&[output], &Default::default()).unwrap().next().unwrap().unwrap();
        assert_eq!(
            (again.data, again.sample_names, again.labels),
            (dataset.data, dataset.sample_names, dataset.labels)
        );
    }
}

#[test]
#[ignore = "needs NEMBED_DATA"]
fn truncated_samples_are_refused() {
    let folder = samples();
    for name in [
        "h5ad/new_csr.h5ad",
        "loom/new_v3.loom",
        "10x/v3.h5",
        "fcs/attune_nxt.fcs",
        "10x/v3_mtx/matrix.mtx.gz",
    ] {
        let bytes = std::fs::read(folder.join(name)).unwrap();
        [2, 3, 50].into_iter().for_each(|part| assert_refused(&bytes[..bytes.len() / part], &["truncated"]));
    }
}

#[test]
#[ignore = "needs NEMBED_DATA"]
fn each_instrument_s_markers_are_found() {
    let flow = Content::Cytometry { cofactor: 150.0 };
    let cases = [
        ("attune_nxt.fcs", flow, 3, "no stored compensation"),
        ("bd_facscalibur.fcs", flow, 5, "log amplification undone"),
        ("cyan_wrong_text_offsets.fcs", flow, 4, "Computed Time"),
        ("macsquant_clock.fcs", flow, 3, "HDR-T"),
        ("macsquant_spillover_names.fcs", flow, 3, "has no matrix"),
        ("flowcore_processed.fcs", Content::Transformed, 13, "already transformed"),
        ("cytof_renamed.fcs", Content::Cytometry { cofactor: 5.0 }, 38, "mass cytometry"),
    ];
    for (name, content, markers, words) in cases {
        let dataset = read(&[samples().join("fcs").join(name)], &Default::default()).unwrap();
        assert_eq!((dataset.content, dataset.data.cols()), (content, markers), "{name}: {:?}", dataset.notes);
        assert_notes(&dataset, words);
    }
}
