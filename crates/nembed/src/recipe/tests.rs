use super::common::Recipe;
use super::*;
use crate::Silent;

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
