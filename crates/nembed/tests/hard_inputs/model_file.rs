//! Saved models: old ones still load, and damaged ones are refused.

use std::path::PathBuf;
use std::sync::LazyLock;

use nembed::{Data, Dense, Metric, Model, Placer, Silent};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::new_samples::{labeled_model, names, standard};
use crate::support::*;

const FILES: [&str; 3] = ["psne", "tsne", "umap"];

/// One model of each method, and between them every section of the format.
static MODELS: LazyLock<[Model; 3]> = LazyLock::new(|| {
    let [psne, tsne, umap] = methods().map(|method| with_neighbors(method, 12));
    let data = counts(48, 4, 0).rows_at(&[first(48), first(4)].concat()).into();
    [psne, standard(tsne), umap].map(|method| {
        labeled_model(&method, &data).with_features(names().into()).unwrap().with_note("layer", "counts")
    })
});

fn path(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests", "hard_inputs", "models", &format!("{name}-v1.nembed")]
        .iter()
        .collect()
}

fn with_checksum(mut bytes: Vec<u8>) -> Vec<u8> {
    let body = bytes.len() - 4;
    let checksum = crc32fast::hash(&bytes[..body]);
    bytes[body..].copy_from_slice(&checksum.to_le_bytes());
    bytes
}

#[test]
fn a_model_comes_back_as_it_was_saved() {
    let points = counts(30, 4, 0);
    let distances = Dense::from_fn(30, 30, |a, b| 1e30 * f64::from(distance(points.row(a), points.row(b))));
    let precomputed = labeled_model(&methods_with(Metric::Precomputed)[0], &Data::Double(distances));
    let shifted =
        labeled_model(&methods()[2], &Data::Double(points.map(|value| f64::from(value) / 3.0 + 1e9)));
    for model in MODELS.iter().chain([&precomputed, &shifted]) {
        assert_eq!(&Model::from_bytes(&model.to_bytes()).unwrap(), model);
    }
}

/// Each file carries, as notes, some new rows and what they were given when it was written.
#[test]
fn version_1_files_still_load_and_place() {
    for name in FILES {
        let model = Model::from_bytes(&std::fs::read(path(name)).unwrap()).unwrap();
        let note = |key: &str| serde_json::from_str::<Vec<f32>>(&model.notes()[key]).unwrap();
        let (rows, novelty, map) = (note("rows"), note("novelty"), model.map().clone());
        let data = Dense::new(novelty.len(), FEATURES, rows).unwrap().into();
        let training_classes = model.labels()[0].codes.clone();
        let placed = Placer::new(model, &Silent).unwrap().place(&data, &Silent).unwrap();
        for (row, class) in classes(novelty.len(), 4).into_iter().enumerate() {
            let away = |&other: &usize| distance(placed.map.row(row), map.row(other)).to_bits();
            assert_eq!(training_classes[(0..map.rows()).min_by_key(away).unwrap()], class, "{name}");
        }
        // These models have four copies among 52 rows, which 0.1.0's novelty counted once.
        // Sketches learned from so few rows shrink new ones, which then seem nearer than the training rows.
        let change = if name == "psne" { -0.4..0.06 } else { -0.06..0.06 };
        assert!(
            placed.novelty.iter().zip(&novelty).all(|(now, then)| change.contains(&(now - then))),
            "{name}"
        );
        assert_eq!(placed.labels[0].codes, classes(novelty.len(), 4));
    }
}

fn json<T: serde::de::DeserializeOwned>(record: &serde_json::Value, key: &str) -> T {
    serde_json::from_value(record[key].clone()).unwrap()
}

/// Beside each file is what 0.1.0 made of it; `models/write_version_1.py` wrote both.
#[test]
fn large_version_1_files_load_whole_and_place_as_well_as_they_did() {
    for name in ["psne", "psne-kl", "tsne", "tsne-distances", "umap", "umap-shifted"] {
        let file = path(&format!("{name}-large"));
        let record = serde_json::from_slice(&std::fs::read(file.with_extension("json")).unwrap()).unwrap();
        let migrated = Model::from_bytes(&std::fs::read(file).unwrap()).unwrap();
        let model = Model::from_bytes(&migrated.to_bytes()).unwrap();
        assert_eq!(model, migrated, "{name}");

        let (map, labels) = (model.map(), model.labels()[0].clone());
        for (axis, expected) in json::<Vec<f64>>(&record, "map_sums").into_iter().enumerate() {
            let sum: f64 = (0..map.rows()).map(|row| f64::from(map.row(row)[axis].abs())).sum();
            assert!((sum / expected - 1.0).abs() < 1e-12, "{name}");
        }
        assert_eq!(labels.codes, classes(map.rows(), 6), "{name}");
        let table = model.dissimilarities(&Silent).unwrap();
        // The file does not hold the adjusted divergence, and today's differs a little from 0.1.0's.
        let tolerance = if name == "psne" { 0.1 } else { 1e-3 };
        for (from, to, expected) in json::<Vec<(usize, usize, f32)>>(&record, "dissimilarities") {
            assert!((table.row(from)[to] - expected).abs() <= tolerance * expected, "{name}: {from} to {to}");
        }

        let rows: Vec<Vec<(usize, f64)>> = json(&record, "rows");
        let value =
            |row: usize, col| rows[row].iter().find(|entry| entry.0 == col).map_or(0.0, |entry| entry.1);
        let data = Data::Double(Dense::from_fn(rows.len(), model.features(), value));
        let placed = Placer::new(model, &Silent).unwrap().place(&data, &Silent).unwrap();
        let old_map =
            Dense::new(rows.len(), map.cols(), json::<Vec<Vec<f32>>>(&record, "placed").concat()).unwrap();
        // How many of each new row's ten nearest in the training map are of its class, on average.
        let purity = |new: &Dense, own_place: usize| {
            let own = |row: usize| {
                let mut order: Vec<usize> = (0..map.rows()).collect();
                order.sort_by_key(|&other| distance(new.row(row), map.row(other)).to_bits());
                order[own_place..][..10].iter().filter(|&other| other % 6 == row % 6).count()
            };
            (0..new.rows()).map(own).sum::<usize>() as f64 / (10 * new.rows()) as f64
        };
        // New rows are to lie as purely as they did, up to the purity of the fitted rows themselves.
        let (now, then) = (purity(&placed.map, 0), purity(&old_map, 0).min(purity(&map, 1)));
        assert!(now >= then - 0.01, "{name}: {now} of the neighbors are of the right class, and {then} were");
        let right = |row: &usize, label: &str| label == format!("type {}", row % 6);
        let old_labels: Vec<String> = json(&record, "labels");
        let now =
            (0..rows.len()).filter(|row| right(row, &labels.classes[placed.labels[0].codes[*row] as usize]));
        assert!(now.count() >= (0..rows.len()).filter(|row| right(row, &old_labels[*row])).count(), "{name}");
    }
}

#[test]
fn a_model_of_cells_holds_no_counts_and_under_400_bytes_a_cell() {
    let size = |cells: usize| {
        let mut rng = nembed::random::Rng::new(0, 0);
        let count = |row: usize, col: usize| rng.below(if col % 4 == row % 4 { 9 } else { 3 }) as f32;
        let data = Dense::from_fn(cells, 400, count).into();
        let fit = methods()[0].fit(&data, &Silent).unwrap();
        let (model, bytes) = (Model::new(&fit), Model::new(&fit).to_bytes());
        assert!(Model::from_bytes(&bytes).unwrap() == model);
        assert!(!bytes.windows(8).any(|text| text == b"counts.v"));
        bytes.len()
    };
    assert!(size(400) - size(200) <= 200 * 400);
}

#[test]
fn a_reader_refuses_a_field_or_an_array_that_it_does_not_know() {
    let bytes = MODELS[0].to_bytes();
    let renamed = |old: &str, new: &str| {
        let (mut bytes, at) =
            (bytes.clone(), bytes.windows(old.len()).position(|text| text == old.as_bytes()));
        bytes[at.unwrap()..][..new.len()].copy_from_slice(new.as_bytes());
        Model::from_bytes(&with_checksum(bytes)).unwrap_err().to_string()
    };
    for (old, new) in [
        ("\"partition", "\"partitiom"),
        ("\"gamma", "\"gamme"),
        ("hubness:", "hubnest:"),
        ("anchor", "anchox"),
    ] {
        let message = renamed(old, new);
        assert!(message.contains(new.trim_matches('"')) && message.contains("newer nembed"), "{message}");
    }
}

#[test]
fn a_newer_file_and_a_foreign_one_are_told_apart() {
    let mut bytes = MODELS[0].to_bytes();
    bytes[8] = 4;
    let message = |bytes: &[u8]| Model::from_bytes(bytes).unwrap_err().to_string();
    assert!(message(&with_checksum(bytes)).contains("version 4"));
    assert!(message(b"sample,x,y\n").contains("not a nembed model"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_cut_or_changed_byte_is_refused(which in 0..3usize, at: Index, change in 1..=255u8) {
        let mut bytes = MODELS[which].to_bytes();
        let at = at.index(bytes.len());
        prop_assert!(Model::from_bytes(&bytes[..at]).is_err());
        bytes[at] ^= change;
        prop_assert!(Model::from_bytes(&bytes).is_err());
    }

    #[test]
    fn damage_under_a_valid_checksum_is_refused_or_harmless(
        which in 0..3usize,
        changes in prop::collection::vec((any::<Index>(), prop_oneof![any::<u8>(), b'0'..=b'9', Just(0x7f), Just(0xff)]), 1..3),
    ) {
        let mut bytes = MODELS[which].to_bytes();
        changes.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
        let place = || Placer::new(Model::from_bytes(&with_checksum(bytes))?, &Silent)?.place(&counts(2, 4, 1).into(), &Silent);
        if let Ok(placed) = nembed::with_threads(Some(1), place) {
            prop_assert!(placed.map.values().iter().all(|value| value.is_finite()));
        }
    }
}
