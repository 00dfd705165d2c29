//! Clusters and batches.

use nembed::random::Rng;
use nembed::samples::{Labels, UNLABELED};
use nembed::{Clusters, Csr, Data, Dense, Graph, Method, Model, Placer, Samples, Silent, Tsne, with_threads};

use crate::support::*;

/// Row i is of class i mod `classes`, which lies 12 along an axis of its own.
fn blobs(rows: usize, classes: usize, seed: u64) -> Dense<'static> {
    let mut rng = Rng::new(seed, 0);
    Dense::from_fn(rows, 10, |row, col| rng.normal() as f32 + if col == row % classes { 12.0 } else { 0.0 })
}

fn batches(rows: usize, of_row: impl Fn(usize) -> u32) -> Labels {
    Labels {
        name: "batch".into(),
        classes: vec!["a".into(), "b".into()],
        codes: (0..rows).map(of_row).collect(),
    }
}

fn clusters(data: Dense, resolution: Option<f64>) -> Clusters {
    let method = Method::from(Tsne::default());
    let neighborhood =
        method.neighborhood(method.points(Samples::new(data.into()), &Silent).unwrap(), &Silent).unwrap();
    let graph = method.graph(&neighborhood, &Silent).unwrap();
    Clusters::find(neighborhood.points(), &graph, resolution, 1, &Silent).unwrap()
}

/// Leiden on a graph of undirected edges of equal weight.
fn leiden(nodes: usize, edges: &[(usize, usize)], resolution: f64) -> Clusters {
    let mut lists = vec![Vec::new(); nodes];
    edges.iter().for_each(|&(from, to)| lists[from].push(to as u32));
    let ends = lists.concat();
    let mut offsets = vec![0];
    lists.iter().for_each(|list| offsets.push(offsets[offsets.len() - 1] + list.len() as u64));
    let graph = Graph::new(&Csr::new(nodes, offsets, ends.clone(), vec![1.0; ends.len()]).unwrap()).unwrap();
    let line = Samples::new(Dense::from_fn(nodes, 1, |row, _| row as f32).into());
    let points = Method::from(Tsne::default()).points(line, &Silent).unwrap();
    Clusters::find(&points, &graph, Some(resolution), 1, &Silent).unwrap()
}

fn plain_modularity(edges: &[(usize, usize)], codes: &[u32], resolution: f64) -> f64 {
    let (mut volumes, total) = (vec![0.0f64; codes.len()], edges.len() as f64);
    edges.iter().flat_map(|&(a, b)| [a, b]).for_each(|node| volumes[codes[node] as usize] += 0.5 / total);
    let within = edges.iter().filter(|&&(a, b)| codes[a] == codes[b]).count() as f64;
    within / total - resolution * volumes.iter().map(|volume| volume * volume).sum::<f64>()
}

#[test]
fn leiden_finds_a_ring_of_cliques_and_numbers_them_by_size() {
    let (starts, mut edges) = ([0, 5, 13, 19, 26], Vec::new());
    for span in starts.windows(2) {
        edges.extend((span[0]..span[1]).flat_map(|a| (a + 1..span[1]).map(move |b| (a, b))));
        edges.push((span[0], span[1] % 26));
    }
    let found = leiden(26, &edges, 1.0);
    assert_eq!(found.codes, [[3].repeat(5), [0].repeat(8), [2].repeat(6), [1].repeat(7)].concat());
    assert_eq!(leiden(26, &edges, 0.01).sizes, [26]);
    assert_eq!(leiden(26, &edges, 100.0).sizes, [1; 26]);
}

#[test]
fn leiden_reaches_the_planted_modularity_on_any_thread_count() {
    let (nodes, mut rng) = (9000, Rng::new(3, 0));
    let mut edge = |number: usize| {
        let from = number % nodes;
        (from, if rng.uniform() < 0.7 { from % 12 + 12 * rng.below(nodes / 12) } else { rng.below(nodes) })
    };
    let edges = Vec::from_iter((0..8 * nodes).map(&mut edge).filter(|(a, b)| a != b));
    let on =
        |threads| with_threads(Some(threads), || nembed::Result::Ok(leiden(nodes, &edges, 1.5))).unwrap();
    let (found, planted) = (on(1), Vec::from_iter((0..nodes as u32).map(|node| node % 12)));
    assert_eq!(found, on(3));
    assert!((found.modularity - plain_modularity(&edges, &found.codes, 1.5)).abs() < 1e-6);
    assert!(found.modularity >= plain_modularity(&edges, &planted, 1.5) - 1e-4);
}

#[test]
fn one_gaussian_of_any_shape_is_one_cluster() {
    for (rows, cols, decay) in [(40, 3, 0.0), (1200, 1, 0.0), (1200, 2, 0.0), (300, 90, 0.0), (900, 20, 1.0)]
    {
        let mut rng = Rng::new(rows as u64, cols as u64);
        let data =
            Dense::from_fn(rows, cols, |_, col| (rng.normal() / (1.0 + col as f64).powf(decay)) as f32);
        assert!(rows < 100 || clusters(data.view(), Some(1.0)).sizes.len() > 2);
        assert_eq!(clusters(data, None).sizes, [rows], "{rows} × {cols}");
    }
}

#[test]
fn blobs_are_islands_and_a_line_is_slices() {
    let found = clusters(blobs(900, 3, 1), None);
    assert_eq!((found.codes, found.is_island), (classes(900, 3), vec![true; 3]));
    let mut rng = Rng::new(2, 0);
    let found =
        clusters(Dense::from_fn(1500, 3, |_, col| (rng.uniform() * [40.0, 1.0, 1.0][col]) as f32), None);
    assert!(
        found.sizes.len() > 2 && !found.is_island.contains(&true),
        "{:?} {:?}",
        found.sizes,
        found.is_island
    );
}

#[test]
fn the_rim_of_a_blob_in_many_dimensions_is_no_cluster() {
    let method = Method::from(nembed::Umap::default());
    for seed in 0..20 {
        let mut rng = Rng::new(seed, 0);
        let data =
            Dense::from_fn(300, 64, |row, col| rng.normal() as f32 + if col == row % 3 { 20.0 } else { 0.0 });
        let data = Data::from(data);
        let fit = with_steps(method.clone(), 0).fit(&data, &Silent).unwrap();
        let found = Clusters::find(fit.neighborhood.points(), &fit.graph, None, seed, &Silent).unwrap();
        assert_eq!(found.sizes, [100; 3], "seed {seed}");
    }
}

#[test]
fn a_group_smaller_than_a_neighborhood_gets_its_own_cluster() {
    let found = clusters(stack(&blobs(1194, 1, 1), &blobs(12, 2, 2).rows_at(&[1, 3, 5, 7, 9, 11])), None);
    assert_eq!((found.sizes, &found.codes[1194..]), (vec![1194, 6], &[1; 6][..]));
}

#[test]
fn equal_samples_are_one_cluster_and_a_bad_resolution_is_refused() {
    assert_eq!(clusters(Dense::from_fn(30, 2, |_, _| 1.0), None).sizes, [30]);
    let data = Data::from(blobs(30, 1, 1));
    let fit = with_steps(Tsne::default().into(), 0).fit(&data, &Silent).unwrap();
    for resolution in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        let error =
            Clusters::find(fit.neighborhood.points(), &fit.graph, Some(resolution), 1, &Silent).unwrap_err();
        assert!(error.to_string().starts_with("resolution"));
    }
}

/// Counts of three classes, of which the second half has more of a third of the features.
fn two_batches(rows: usize, seed: u64) -> (Dense<'static>, Labels) {
    let (plain, extra) = (counts(rows, 3, seed), counts(rows, 1, seed + 100));
    let value = |row: usize, col: usize| {
        plain.row(row)[col] + if 2 * row >= rows && col > 26 { extra.row(row)[col] } else { 0.0 }
    };
    (Dense::from_fn(rows, FEATURES, value), batches(rows, |row| u32::from(2 * row >= rows)))
}

#[test]
fn a_corrected_model_is_saved_whole_and_knows_its_samples() {
    let (data, labels) = two_batches(360, 1);
    let data = Data::from(data);
    for method in methods().map(|method| with_steps(method, 50)) {
        let fit_on = |threads| {
            let samples = Samples::new(data.view()).with_batches(labels.clone()).unwrap();
            with(method.clone(), |common| common.threads = Some(threads))
                .fit_samples(samples, &Silent)
                .unwrap()
        };
        let (fit, name) = (fit_on(1), method.name());
        assert_eq!(fit.map, fit_on(3).map, "{name}");
        let mixing = fit.neighborhood.points().space().mixing().unwrap();
        assert!(mixing.before < 0.6 && mixing.after > 0.75, "{name}: {mixing:?}");
        let model = Model::new(&fit);
        assert_eq!(Model::from_bytes(&model.to_bytes()).unwrap(), model);
        let placer = Placer::new(model, &Silent).unwrap();
        assert_eq!(placer.place_batches(&data, Some(&labels), &Silent).unwrap().map, fit.map, "{name}");
        let alone = placer.place(&data.select_rows(&[7]).unwrap(), &Silent).unwrap().map;
        assert_eq!(alone.row(0), placer.place(&data, &Silent).unwrap().map.row(7));
    }
}

#[test]
fn an_outlier_does_not_spoil_the_correction() {
    let mut data = blobs(600, 3, 1);
    data.values_mut().chunks_mut(10).skip(300).for_each(|row| row[9] += 4.0);
    data.values_mut()[3] = 1e9;
    let samples = Samples::new(data.into()).with_batches(batches(600, |row| u32::from(row >= 300))).unwrap();
    let mixing = Method::from(Tsne::default()).points(samples, &Silent).unwrap().space().mixing().unwrap();
    assert!(mixing.before < 0.3 && mixing.after > 0.85, "{mixing:?}");
}

#[test]
fn batches_that_cannot_be_corrected_are_refused() {
    let refusal = |method: &Method, labels: Labels| {
        let samples = Samples::new(counts(40, 2, 1).into()).with_batches(labels).unwrap();
        method.points(samples, &Silent).unwrap_err().to_string()
    };
    let [kl, tsne, _] = geometric_methods();
    assert!(refusal(&kl, batches(40, |row| row as u32 % 2)).contains("divergence=adjusted"));
    assert!(
        refusal(&tsne, batches(40, |row| if row < 3 { UNLABELED } else { 0 })).contains("no value for 3")
    );
    let ids = Labels { classes: (0..40).map(|id| id.to_string()).collect(), ..batches(40, |row| row as u32) };
    assert!(refusal(&tsne, ids).contains("40 values for 40 samples"));
}
