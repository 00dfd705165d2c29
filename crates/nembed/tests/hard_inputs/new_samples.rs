//! New samples on a fitted map.

use nembed::random::Rng;
use nembed::samples::{Labels, UNLABELED};
use nembed::space::{Preparation, Preprocess};
use nembed::{Csr, Data, Dense, Error, Map, Method, Metric, Model, Placement, Placer, Psne, Silent};

use crate::support::*;

const ROWS: usize = 480;
const CLASSES: usize = 4;

pub fn names() -> Vec<String> {
    (0..FEATURES).map(|feature| format!("gene {feature}")).collect()
}

pub fn labeled_model(method: &Method, data: &Data) -> Model {
    let labels = Labels {
        name: "type".into(),
        classes: ["a", "b", "c", "细胞"].map(String::from).into(),
        codes: classes(data.rows(), CLASSES),
    };
    Model::new(&method.fit(data, &Silent).unwrap()).with_labels(labels).unwrap()
}

pub fn standard(method: Method) -> Method {
    let preparation =
        Preparation { preprocess: Preprocess::LogNorm, pca: Some(10), ..Preparation::default() };
    with(method, |common| common.preparation = preparation)
}

/// Each method as it is, then t-SNE after lognorm and PCA.
fn placers() -> &'static [Placer] {
    static PLACERS: std::sync::LazyLock<Vec<Placer>> = std::sync::LazyLock::new(|| {
        let [psne, tsne, umap] = methods();
        let placer = |method| {
            let model = labeled_model(&method, &counts(ROWS, CLASSES, 0).into());
            Placer::new(model.with_features(names().into()).unwrap(), &Silent).unwrap()
        };
        [psne, tsne.clone(), umap, standard(tsne)].map(placer).into()
    });
    &PLACERS
}

fn place(placer: &Placer, rows: &Dense) -> Placement {
    placer.place(&rows.view().into(), &Silent).unwrap()
}

fn name(placer: &Placer) -> &'static str {
    placer.model().method().name()
}

#[test]
fn a_row_gets_the_same_result_alone_and_in_any_batch_or_format() {
    let new = counts(70, CLASSES + 1, 1);
    for placer in placers() {
        let all = place(placer, &new);
        for data in [Csr::from_dense(&new).into(), Data::Double(new.map(f64::from))] {
            assert_eq!(placer.place(&data, &Silent).unwrap(), all);
        }
        for rows in [vec![], vec![0], vec![69], vec![5, 5, 4], Rng::new(0, 0).permutation(70)] {
            let part = place(placer, &new.rows_at(&rows));
            assert_eq!(part.map, all.map.rows_at(&rows), "{}", name(placer));
            for (place, &row) in rows.iter().enumerate() {
                assert_eq!(part.novelty[place], all.novelty[row as usize]);
                assert_eq!(part.labels[0].codes[place], all.labels[0].codes[row as usize]);
                // The other rows of a call are evidence for these two, but their order is not.
                if rows.len() == new.rows() {
                    assert_eq!(part.is_novel[place], all.is_novel[row as usize]);
                    assert_eq!(part.labels[0].confidence[place], all.labels[0].confidence[row as usize]);
                }
            }
        }
    }
}

#[test]
fn a_training_row_gets_its_fitted_position_and_is_not_novel() {
    for placer in placers() {
        let placed = place(placer, &counts(ROWS, CLASSES, 0));
        assert_eq!(placed.map, placer.model().map(), "{}", name(placer));
        assert!((median(placed.novelty) - 1.05).abs() < 0.1, "{}", name(placer));
    }
}

/// Fails unless `placed` lies among the fitted rows of its classes and does not ring them. Returns how far
/// it is from their centers, relative to the fitted rows.
fn assert_mixed(fitted: &Map, placed: &Map, context: &str) -> f32 {
    let neighbors = nearest(&stack(fitted, placed), 1).into_parts().0;
    let strays = (fitted.rows()..)
        .zip(&neighbors[fitted.rows()..])
        .filter(|&(a, &b)| a % CLASSES != b as usize % CLASSES);
    assert_eq!(strays.count(), 0, "{context}");
    let centers = Dense::from_fn(CLASSES, fitted.cols(), |class, axis| {
        median((class..fitted.rows()).step_by(CLASSES).map(|row| fitted.row(row)[axis]))
    });
    let radius =
        |map: &Map| median((0..map.rows()).map(|row| distance(map.row(row), centers.row(row % CLASSES))));
    let ratio = radius(placed) / radius(fitted);
    assert!(ratio < 1.25, "{context}: the new rows are {ratio} times as far out");
    ratio
}

#[test]
fn held_out_rows_mix_with_their_class_and_take_its_label() {
    for placer in placers() {
        let placed = place(placer, &counts(200, CLASSES, 1));
        let ratio = assert_mixed(&placer.model().map(), &placed.map, name(placer));
        assert!(ratio > 0.65, "{} gathers new rows at the centers: {ratio}", name(placer));
        assert_eq!(distinct_rows(&stack(&placer.model().map(), &placed.map)), ROWS + 200, "{}", name(placer));
        assert_eq!(placed.labels[0].codes, classes(200, CLASSES));
        assert!(median(placed.labels[0].confidence.clone()) > 0.99);
    }
}

#[test]
fn rows_are_placed_in_any_dimension_and_under_any_setting() {
    let mut variants = vec![with(Psne::published().into(), |common| common.dims = 2)];
    for method in methods() {
        variants.extend([1, 3, 10].map(|dims| with(method.clone(), |common| common.dims = dims)));
        variants.push(with(method, |common| common.global_strength = 0.15));
    }
    variants.extend([Metric::Cosine, Metric::Manhattan, Metric::POISSON].into_iter().flat_map(methods_with));
    for method in variants {
        let placer = Placer::new(labeled_model(&method, &counts(240, CLASSES, 0).into()), &Silent).unwrap();
        let context = format!("{} {} {:?}", method.name(), method.metric(), method.common());
        assert_mixed(&placer.model().map(), &place(&placer, &counts(120, CLASSES, 1)).map, &context);
    }
}

#[test]
fn an_unseen_class_and_permuted_features_are_novel() {
    let (training, order) = (counts(ROWS, CLASSES, 0), Rng::new(0, 0).permutation(FEATURES));
    let unseen = counts(200, 5, 1).rows_at(&(4..200).step_by(5).collect::<Vec<_>>());
    let permuted = Dense::from_fn(40, FEATURES, |row, col| training.row(row)[order[col] as usize]);
    for placer in placers() {
        let known = place(placer, &counts(100, CLASSES, 2)).novelty;
        for novel in [&unseen, &permuted].map(|rows| place(placer, rows).novelty) {
            let wins = novel.iter().flat_map(|novel| known.iter().filter(move |known| novel > known)).count();
            let area = wins as f64 / (novel.len() * known.len()) as f64;
            assert!(area > 0.95, "{}: the area under the curve is {area}", name(placer));
        }
    }
}

#[test]
fn features_are_matched_by_name() {
    let (new, order) = (counts(20, CLASSES, 1), Rng::new(0, 0).permutation(FEATURES));
    let shuffled = Dense::from_fn(20, FEATURES + 1, |row, col| {
        order.get(col).map_or(99.0, |&col| new.row(row)[col as usize])
    });
    let mut given: Vec<String> = order.iter().map(|&col| names()[col as usize].clone()).collect();
    given.push("extra".into());
    for placer in placers() {
        let notices = Notices::default();
        let matched = placer.model().match_features(&given.clone().into(), &notices).unwrap();
        assert!(matched.missing().is_empty() && notices.text().contains("\"extra\""));
        for data in
            [shuffled.view().into(), Csr::from_dense(&shuffled).into(), Data::Double(shuffled.map(f64::from))]
        {
            assert_eq!(placer.place(&matched.apply(&data).unwrap(), &Silent).unwrap(), place(placer, &new));
        }
    }
}

#[test]
fn a_few_missing_counts_are_zeros_and_other_missing_features_are_an_error() {
    let new = counts(20, CLASSES, 1);
    let zeroed = Dense::from_fn(20, FEATURES, |row, col| if col < 39 { new.row(row)[col] } else { 0.0 });
    let cut = Dense::from_fn(20, 39, |row, col| new.row(row)[col]).into();
    for (placer, of_counts) in placers().iter().zip([true, false, false, true]) {
        let notices = Notices::default();
        match placer.model().match_features(&names()[..39].to_vec().into(), &notices) {
            Ok(matched) => {
                assert!(of_counts && matched.missing() == ["gene 39"] && notices.text().contains("gene 39"));
                assert_eq!(
                    placer.place(&matched.apply(&cut).unwrap(), &Silent).unwrap(),
                    place(placer, &zeroed)
                );
            }
            Err(error) => assert!(!of_counts && error.to_string().contains("gene 39"), "{error}"),
        }
        assert!(
            placer
                .model()
                .match_features(&names()[10..].to_vec().into(), &Silent)
                .unwrap_err()
                .to_string()
                .contains("gene 0")
        );
        assert!(placer.place(&cut, &Silent).unwrap_err().to_string().contains("39 features"));
    }
}

#[test]
fn placing_leaves_the_model_unchanged() {
    for placer in placers() {
        let (bytes, before) = (placer.model().to_bytes(), place(placer, &counts(10, CLASSES, 1)));
        place(placer, &counts(50, 8, 2));
        assert!(placer.model().to_bytes() == bytes && place(placer, &counts(10, CLASSES, 1)) == before);
    }
}

#[test]
fn bad_values_are_named_and_extreme_rows_are_placed() {
    let extreme =
        Data::Double(Dense::from_fn(3, FEATURES, |row, col| [0.0, 1e300, 1e-300][row] * (col % 2) as f64));
    let missing =
        Dense::from_fn(2, FEATURES, |row, col| if (row, col) == (1, 7) { f32::NAN } else { 1.0 }).into();
    for placer in placers() {
        assert!(matches!(placer.place(&missing, &Silent), Err(Error::Value { sample: 1, feature: 7, .. })));
        let placed = placer.any_values().place(&extreme, &Silent).unwrap();
        assert!(placed.map.values().iter().all(|value| value.is_finite()), "{}", name(placer));
        assert!(placed.novelty.iter().all(|&novelty| novelty >= 0.0), "{}", name(placer));
    }
}

#[test]
fn distances_to_the_training_rows_place_as_the_data_do() {
    // The last training row is a copy, so the columns are not the points.
    let rows: Vec<u32> = (0..239).chain([3]).collect();
    let (training, new) = (counts(240, CLASSES, 0).rows_at(&rows), counts(120, CLASSES, 1));
    let between =
        |a: &Dense| Dense::from_fn(a.rows(), 240, |row, col| distance(a.row(row), training.row(col)));
    for method in methods_with(Metric::Precomputed) {
        let placer = Placer::new(labeled_model(&method, &between(&training).into()), &Silent).unwrap();
        let placed = place(&placer, &between(&new));
        assert_mixed(&placer.model().map(), &placed.map, method.name());
        assert_eq!(placer.place(&Csr::from_dense(&between(&new)).into(), &Silent).unwrap(), placed);
        assert_eq!(place(&placer, &between(&training)).map, placer.model().map());

        let unreachable = place(&placer, &Dense::from_fn(1, 240, |_, _| f32::INFINITY));
        assert!(unreachable.map.values().iter().all(|value| value.is_finite()));
        assert_eq!((unreachable.novelty[0], unreachable.labels[0].codes[0]), (f32::INFINITY, UNLABELED));
    }
}

#[test]
fn copies_divide_their_vote_and_a_single_point_is_a_model() {
    let data = counts(1, 1, 0).rows_at(&[0; 5]).into();
    let codes = vec![0, 1, 1, 1, UNLABELED];
    let labels = Labels { name: "type".into(), classes: vec!["a".into(), "b".into()], codes };
    for method in methods() {
        let model = Model::new(&method.fit(&data, &Silent).unwrap()).with_labels(labels.clone()).unwrap();
        let placed = place(
            &Placer::new(Model::from_bytes(&model.to_bytes()).unwrap(), &Silent).unwrap(),
            &counts(2, 1, 0),
        );
        assert_eq!((placed.novelty, placed.map.row(0)), (vec![1.0, f32::INFINITY], &[0.0; 2][..]));
        assert_eq!((&placed.labels[0].codes, &placed.labels[0].confidence), (&vec![1; 2], &vec![0.75, 0.0]));
    }
}

#[test]
fn a_row_with_many_copies_keeps_its_label_and_is_not_novel() {
    let far = Dense::from_fn(2, FEATURES, |row, col| (40 * row * (col % 2)) as f32);
    let data = stack(&counts(300, CLASSES, 0), &far.rows_at(&[[0; 500], [1; 500]].concat())).into();
    let codes = [classes(300, CLASSES), vec![4; 500], vec![5; 500]].concat();
    let labels = Labels { name: "type".into(), classes: "abcdef".chars().map(String::from).collect(), codes };
    let nearly = far.rows_at(&[1]).map(|count| count + f32::from(count > 0.0));
    for method in methods() {
        let model = Model::new(&method.fit(&data, &Silent).unwrap()).with_labels(labels.clone()).unwrap();
        let placed = place(&Placer::new(model, &Silent).unwrap(), &stack(&far, &nearly));
        assert_eq!(placed.labels[0].codes, [4, 5, 5], "{}", method.name());
        assert!(
            placed.novelty.iter().all(|&novelty| novelty <= 1.0),
            "{}: {:?}",
            method.name(),
            placed.novelty
        );
        assert!(placed.labels[0].confidence.iter().all(|&confidence| confidence > 0.99), "{}", method.name());
    }
}

#[test]
fn a_novel_or_nearly_empty_sample_gets_no_confident_label_and_the_same_position_from_transform() {
    let unseen = counts(200, 5, 1).rows_at(&(4..200).step_by(5).collect::<Vec<_>>());
    let empty = Dense::from_fn(2, FEATURES, |row, col| f32::from(row == 1 && col == 0));
    for placer in placers() {
        let new = stack(&unseen, &empty);
        let placed = place(placer, &new);
        assert!(placed.labels[0].confidence.iter().all(|&confidence| confidence < 0.9), "{}", name(placer));
        assert_eq!(placer.transform(&new.into(), None, &Silent).unwrap(), placed.map);
    }
}
