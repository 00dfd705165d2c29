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
    let data = counts(48, 4, 0).select_rows(&[first(48), first(4)].concat()).into();
    [psne, standard(tsne), umap].map(|method| {
        labeled_model(&method, &data).with_feature_names(names()).unwrap().with_note("layer", "counts")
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
        let (rows, map, novelty) = (note("rows"), note("map"), note("novelty"));
        let width = model.map().values().iter().fold(0.0, |width, value| value.abs().max(width));
        let data = Dense::new(novelty.len(), FEATURES, rows).unwrap().into();
        let placed = Placer::new(model, &Silent).unwrap().place(&data, &Silent).unwrap();
        assert!(distance(placed.map.values(), &map) < 0.02 * width, "{name}");
        assert!(distance(&placed.novelty, &novelty) < 1e-3, "{name}");
        assert_eq!(placed.labels[0].codes, classes(novelty.len(), 4));
    }
}

#[test]
#[ignore = "rewrites the permanent files, which must not change once their version is released"]
fn write_version_1_files() {
    for (name, model) in FILES.iter().zip(MODELS.iter()) {
        let rows = counts(4, 4, 1);
        let placed =
            Placer::new(model.clone(), &Silent).unwrap().place(&rows.view().into(), &Silent).unwrap();
        let notes = [("rows", rows.values()), ("map", placed.map.values()), ("novelty", &placed.novelty)];
        let note = |model: Model, (key, values)| model.with_note(key, serde_json::to_string(values).unwrap());
        std::fs::write(path(name), notes.into_iter().fold(model.clone(), note).to_bytes()).unwrap();
    }
}

#[test]
fn a_newer_file_and_a_foreign_one_are_told_apart() {
    let mut bytes = MODELS[0].to_bytes();
    bytes[8] = 2;
    let message = |bytes: &[u8]| Model::from_bytes(bytes).unwrap_err().to_string();
    assert!(message(&with_checksum(bytes)).contains("version 2"));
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
