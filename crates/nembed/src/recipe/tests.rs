use super::common::Recipe;
use super::*;
use crate::graph::{Coding, MAX_POINTS};
use crate::random::Rng;
use crate::{Blocks, Csr, Data, Dense, Graph, Map, Result, Samples, Silent, Source, quality};

#[test]
fn one_more_point_changes_no_default_by_much() {
    let numbers = |method: &Method, points| match method.resolved(points, &Silent).unwrap() {
        Method::Umap(umap) => [umap.epochs.unwrap() as f64, umap.n_neighbors as f64],
        Method::Tsne(tsne) => [tsne.schedule.iterations.unwrap() as f64, tsne.perplexities[0]],
        Method::Psne(psne) => [psne.schedule.final_momentum.unwrap(), psne.neighbors().unwrap() as f64],
    };
    let slow = Tsne { learning_rate: Some(200.0), ..Tsne::default() };
    for method in [Method::from(Umap::default()), Tsne::default().into(), slow.into(), Psne::default().into()]
    {
        for points in (20..100).chain([800, 2000, 6000, 10_000, 15_000, 250_000]) {
            for (before, after) in numbers(&method, points).into_iter().zip(numbers(&method, points + 1)) {
                let limit = (2.0 / points as f64).max(0.005);
                assert!(
                    (after / before - 1.0).abs() <= limit,
                    "{} at {points}: {before}, {after}",
                    method.name()
                );
            }
        }
    }
}

#[test]
fn the_graph_of_many_sketches_thins_out_gradually() {
    let neighbors = |method: Method| {
        [1000, 500_000, 750_000, 1_000_000, 50_000_000]
            .map(|points| method.affinity_neighbors_among(points).unwrap())
    };
    assert_eq!(neighbors(Psne::default().into()), [90, 90, 60, 45, 36]);
    assert_eq!(neighbors(Tsne::default().into()), [90; 5]);
    assert_eq!(neighbors(Umap::default().into()), [14; 5]);
}

#[test]
fn the_cohesion_grows_with_a_large_map_unless_it_is_given() {
    let resolved = |psne: Psne, points| match Method::from(psne).resolved(points, &Silent).unwrap() {
        Method::Psne(psne) => psne.cohesion,
        _ => unreachable!(),
    };
    assert_eq!([500_000, 2_000_000].map(|points| resolved(Psne::default(), points)), [None, Some(0.5)]);
    assert_eq!(resolved(Psne { cohesion: Some(0.1), ..Psne::default() }, 2_000_000), Some(0.1));
}

#[test]
fn weights_that_are_rounded_as_among_very_many_points_give_as_good_a_map() {
    let mut rng = Rng::new(0, 0);
    let data =
        Data::from(Dense::from_fn(900, 6, |row, col| rng.normal() as f32 + 4.0 * f32::from(row % 6 == col)));
    let method = Method::from(Tsne::default());
    let fit = method.fit(&data, &Silent).unwrap();
    let recall =
        |map: &Map| quality::quick_scores(&fit.neighborhood, map, 0, &Silent).unwrap().neighbor_recall;
    for points in [10_000_000, MAX_POINTS] {
        let coding = Coding::new(points, 1.0 / 900.0);
        let rounded = fit.graph.weights().map(|weight| coding.weight(coding.code(weight)));
        let again =
            method.embed_graph(fit.neighborhood.view(), Graph::new(&rounded).unwrap(), &Silent).unwrap();
        assert!(again.map != fit.map && recall(&again.map) > recall(&fit.map) - 0.01, "{points}");
    }
}

#[test]
fn a_job_that_cannot_fit_is_refused_before_its_rows_are_read_with_what_would_fit() {
    /// Only the runs of a glance may be asked for.
    struct Vast;
    impl Source for Vast {
        fn shape(&self) -> (usize, usize) {
            (100_000_000, 100_000)
        }

        fn block(&self, rows: std::ops::Range<usize>) -> Result<Data<'static>> {
            assert_eq!(rows.len(), 32);
            Ok(Csr::of_rows(100_000, rows.map(|row| [(row as u32 % 1000, 1.0)]))?.into())
        }
    }
    let mut method = Method::from(Umap::default());
    method.common_mut().preparation.pca = Some(5000);
    let samples = Samples::of_blocks(Blocks::of(std::sync::Arc::new(Vast)).unwrap());
    let error = method.fit_samples(samples, &Silent).unwrap_err().to_string();
    assert!(
        error.contains("UMAP of 100000000 samples needs") && error.contains("samples would fit"),
        "{error}"
    );
}
