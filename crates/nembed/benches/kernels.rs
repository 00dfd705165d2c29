//! The hot kernels on one thread: `cargo bench -p nembed`.

use criterion::{Criterion, Throughput};
use nembed::graph::Affinity;
use nembed::layout::{Adam, DEFAULT_ANGLE, Optimizer, Repulsion, Run, Sampler, UpdateRule};
use nembed::random::Rng;
use nembed::search::{Search, nearest};
use nembed::{Common, Data, Dense, Graph, Matrix, Method, Metric, Result, Silent, Tsne, Umap};

const POINTS: usize = 50_000;

/// Gaussian clusters around `clusters` centers.
fn points(rows: usize, cols: usize, clusters: usize) -> Matrix<'static> {
    let mut rng = Rng::new(0, 0);
    let centers = Dense::from_fn(clusters, cols, |_, _| 2.0 * rng.normal());
    Dense::from_fn(rows, cols, |row, col| (centers.row(row % clusters)[col] + rng.normal()) as f32).into()
}

fn measure<T>(criterion: &mut Criterion, name: &str, units: usize, mut kernel: impl FnMut() -> T) {
    let mut group = criterion.benchmark_group("kernels");
    group
        .throughput(Throughput::Elements(units as u64))
        .bench_function(name, |timer| timer.iter(&mut kernel));
}

fn benchmarks() -> Result<()> {
    let criterion = &mut Criterion::default().sample_size(10).configure_from_args();

    // In one wide cluster no cell and hardly any feature can be skipped.
    let noise = points(4096, 256, 1);
    measure(criterion, "exact search, per pair and feature", 4096 * 4096 * 256, || {
        nearest(&noise, 15, Metric::Euclidean, Search::Exact, 0, &Silent)
    });

    let clusters = points(POINTS, 12, 20);
    let lists = nearest(&clusters, 90, Metric::Euclidean, Search::Auto, 0, &Silent)?;
    let kernel = Affinity::Perplexity { perplexities: vec![30.0], squared: true };
    measure(criterion, "affinities, per neighbor", lists.indices().len(), || {
        Graph::from_neighbors(lists.clone(), &kernel, &Silent)
    });

    let all_pairs = |repulsion| Sampler::AllPairs { repulsion, angle: DEFAULT_ANGLE, samples_edges: true };
    let tsne = |dims| Method::from(Tsne { common: Common { dims, ..Common::default() }, ..Tsne::default() });
    for (name, method, rows, sampler) in [
        ("the mesh", tsne(2), POINTS, all_pairs(Repulsion::Fft)),
        ("the tree in 2-D", tsne(2), POINTS, all_pairs(Repulsion::BarnesHut)),
        ("the tree in 3-D", tsne(3), POINTS, all_pairs(Repulsion::BarnesHut)),
        ("all pairs", tsne(2), 2000, all_pairs(Repulsion::Exact)),
        ("negative samples", Umap::default().into(), POINTS, Sampler::Negative { rate: 5, seed: 0 }),
    ] {
        let data = Data::from(points(rows, 12, 20));
        let fit = method.fit(&data, &Silent)?;
        // The steps are too short to change the finished map.
        let rule = UpdateRule::Adam(Adam { epochs: usize::MAX, learning_rate: 1e-9 });
        let mut run = Run::new(&fit.graph, &fit.map, &method.objective()?, &Optimizer { sampler, rule })?;
        measure(criterion, &format!("a step by {name}, per point"), rows, || run.step(&Silent));
    }
    criterion.final_summary();
    Ok(())
}

fn main() -> Result<()> {
    nembed::with_threads(Some(1), benchmarks)
}
