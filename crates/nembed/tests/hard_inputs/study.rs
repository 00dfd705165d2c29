//! Comparing methods and starts.

use nembed::random::Rng;
use nembed::study::{Compare, Subsamples, reproducibility};
use nembed::{Data, Dense, Method, Metric, Silent, Start, quality};

use crate::support::*;

/// A sheet whose sides differ, so that its principal axes are the same in every subsample.
fn sheet(rows: usize) -> Dense<'static> {
    let mut rng = Rng::new(0, 0);
    Dense::from_fn(rows, 3, |_, axis| [2.0, 1.0, 0.01][axis] * rng.uniform() as f32)
}

fn sizes(sizes: &[usize], draws: usize) -> Subsamples {
    Subsamples { sizes: Some(sizes.into()), draws }
}

#[test]
fn an_informative_start_is_more_reproducible_than_a_random_one() {
    let comparison = Compare::default().run(&sheet(800).into(), None, &Silent).unwrap();
    let rows: Vec<_> = comparison.contenders.iter().map(|row| (row.method, row.start)).collect();
    let arms = |method| [Start::Random, Start::Pca, Start::Pca].map(|start| (method, start));
    assert_eq!(rows, [arms("t-SNE"), arms("UMAP")].concat());
    for pair in comparison.contenders.chunks(3) {
        assert_eq!([0, 1, 2].map(|arm| pair[arm].global_strength), [0.0, 0.0, 0.15]);
        let [random, informed] = [0, 1].map(|place| &pair[place].reproducibility);
        assert_eq!(
            random.iter().map(|at| (at.size, at.draws.len())).collect::<Vec<_>>(),
            [(100, 3), (200, 3)]
        );
        let mean = |curve: &[nembed::study::Reproducibility]| (curve[0].mean + curve[1].mean) / 2.0;
        assert!(mean(informed) > mean(random) + 0.1, "{}: {informed:?} and {random:?}", pair[0].method);
        assert!(pair[1].distances.first().unwrap().map[2] < pair[1].distances.last().unwrap().map[2]);
        assert!(pair[1].deviance_explained.is_none() && !pair[1].is_standard_pipeline);
    }
}

#[test]
fn counts_add_psne_and_the_thinning_score_and_rows_equal_separate_runs() {
    let base = counts(160, 4, 0);
    let data =
        Dense::from_fn(160, 60, |row, col| base.row(row).get(col).copied().unwrap_or((row * col % 3) as f32))
            .into();
    let labels = classes(160, 4);
    let compare = Compare { subsamples: sizes(&[40], 1), ..Compare::default() };
    let comparison = compare.run(&data, Some(&labels), &Silent).unwrap();
    assert_eq!(comparison.space, "lognorm + PCA 50, euclidean");
    let [_, standard, .., psne] = &comparison.contenders[..] else { panic!("{comparison:?}") };
    assert_eq!(
        comparison.contenders.iter().filter(|row| row.is_standard_pipeline).collect::<Vec<_>>(),
        [standard]
    );
    assert!(comparison.contenders.iter().all(|row| row.deviance_explained.unwrap() > 0.2));

    let ([default_psne, tsne, _], settings) = (methods(), &standard.scores.settings);
    assert_eq!(psne.map, map_of(&default_psne, &data));
    assert_eq!(
        standard.map,
        map_of(&with(tsne, |common| common.preparation = settings.preparation.clone()), &data)
    );
    assert_eq!(psne.scores, quality::score(&data, &psne.map, Some(&labels), settings, &Silent).unwrap());
    let alone = reproducibility(&default_psne, &data, &psne.map, &compare.subsamples, &Silent).unwrap();
    assert_eq!(psne.reproducibility, alone);
}

#[test]
fn distances_are_subsampled_in_both_directions_and_sizes_are_checked() {
    let points = sheet(200);
    let data = Data::from(Dense::from_fn(200, 200, |a, b| distance(points.row(a), points.row(b))));
    let method: &Method = &methods_with(Metric::Precomputed)[0];
    let (map, notices) = (map_of(method, &data), Notices::default());
    let curve = reproducibility(method, &data, &map, &sizes(&[5000, 150], 2), &notices).unwrap();
    assert!(curve.len() == 1 && curve[0].mean > 0.8 && notices.text().contains("5000"), "{curve:?}");
    for subsamples in [sizes(&[1], 3), sizes(&[5000], 3), sizes(&[100], 0)] {
        assert!(reproducibility(method, &data, &map, &subsamples, &Silent).is_err());
    }
}

#[test]
fn tiny_and_constant_inputs_are_compared() {
    for data in [counts(2, 2, 0), counts(25, 2, 0), counts(1, 1, 0).rows_at(&[0; 25])] {
        assert_eq!(Compare::default().run(&data.into(), None, &Silent).unwrap().contenders.len(), 9);
    }
}
