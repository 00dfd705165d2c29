//! The stages as values: taken from a fit, supplied to one, and handed over in a bad state.

use nembed::graph::Affinity;
use nembed::layout::{Adam, Optimizer, Run, Sampler, UpdateRule};
use nembed::samples::{Labels, ValueKind};
use nembed::search::{Index, Search};
use nembed::{Data, Dense, Error, Graph, Map, Metric, Model, Neighbors, Placer, Samples, Silent, Start};

use crate::new_samples::{names, standard};
use crate::support::*;

#[test]
fn a_fit_is_its_stages_and_a_supplied_graph_takes_the_place_of_its_own() {
    let data = Data::from(counts(200, 4, 0));
    for method in methods() {
        let fit = method.fit(&data, &Silent).unwrap();
        let points = method.points(Samples::new(data.view()), &Silent).unwrap();
        let neighborhood = method.neighborhood(points, &Silent).unwrap();
        let graph = method.graph(&neighborhood, &Silent).unwrap();
        assert!(graph == fit.graph && Model::new(&fit).graph(&Silent).unwrap() == graph);
        let (run, _) = method.run(&neighborhood, &graph, &Silent).unwrap();
        assert_eq!(run.complete(&Silent).unwrap().map, fit.map, "{}", method.name());
        assert_eq!(method.embed_graph(neighborhood.view(), graph, &Silent).unwrap().map, fit.map);

        // A graph of five other classes, on a scale of its own.
        let other = method.fit(&counts(200, 5, 1).into(), &Silent).unwrap().graph;
        let other = Graph::new(&other.weights().map(|weight| 1e6 * weight)).unwrap();
        let spectral = with(method, |common| common.start = Start::Spectral);
        assert!(accuracy(&spectral.embed_graph(neighborhood, other, &Silent).unwrap().map, 200, 5) > 0.98);
    }
}

#[test]
fn a_graph_alone_makes_a_map() {
    let [_, tsne, umap] = methods();
    let graph = umap.fit(&counts(200, 4, 0).into(), &Silent).unwrap().graph.into_weights();
    for method in [tsne, umap] {
        let fit = method.fit_graph(Samples::new(graph.view().into()), &Silent).unwrap();
        assert!(accuracy(&fit.map, 200, 4) > 0.98 && fit.start == Start::Spectral, "{}", method.name());
        assert_eq!(Model::from_bytes(&Model::new(&fit).to_bytes()).unwrap().map(), fit.map);
    }
}

#[test]
fn names_labels_and_a_mask_pass_on_to_the_model() {
    let labels = Labels {
        name: "type".into(),
        classes: ["a", "b", "c", "d"].map(String::from).into(),
        codes: classes(120, 4),
    };
    let mask: Vec<bool> = (0..FEATURES).map(|feature| feature < 20).collect();
    let samples = Samples::new(counts(120, 4, 0).into()).with_features(names().into()).unwrap();
    let samples = samples.with_labels(labels.clone()).unwrap();
    let method = with(methods()[2].clone(), |common| common.preparation.mask = Some(mask.into()));
    let saved = Model::from(method.fit_samples(samples, &Silent).unwrap()).to_bytes();
    let model = Model::from_bytes(&saved).unwrap();
    assert_eq!((model.labels(), model.feature_names()), (&[labels][..], Some(&names()[..])));

    let new = counts(20, 4, 1);
    let unmasked = Dense::from_fn(20, 20, |row, col| new.row(row)[col]).into();
    let matched = model.match_features(&names()[..20].to_vec().into(), &Silent).unwrap();
    let placer = Placer::new(model, &Silent).unwrap();
    let placed = placer.place(&new.into(), &Silent).unwrap();
    assert_eq!(placed.labels[0].codes, classes(20, 4));
    assert_eq!(placer.place(&matched.apply(&unmasked).unwrap(), &Silent).unwrap(), placed);
}

#[test]
fn a_model_refuses_the_other_kind_of_values() {
    let (raw, [psne, tsne, umap]) = (counts(120, 4, 0), methods());
    let (logged, scaled) = (raw.map(|count| (count / 3.0).ln_1p()), raw.map(|count| count / 7.0 - 0.3));
    let cases = [
        (psne, &raw, &logged),
        (standard(tsne.clone()), &raw, &logged),
        (tsne, &logged, &raw),
        (umap.clone(), &scaled, &raw),
    ];
    let placer = |method: &nembed::Method, values: &Dense| {
        let saved = Model::from(method.fit(&values.view().into(), &Silent).unwrap()).to_bytes();
        Placer::new(Model::from_bytes(&saved).unwrap(), &Silent).unwrap()
    };
    for (method, own, other) in cases {
        let (placer, other) = (placer(&method, own), other.view().into());
        assert!(matches!(placer.place(&other, &Silent), Err(Error::Kind(_))), "{}", method.name());
        assert!(placer.any_values().place(&other, &Silent).is_ok());
        assert!(
            [own.view(), Dense::zeros(9, FEATURES)]
                .into_iter()
                .all(|rows| placer.place(&rows.into(), &Silent).is_ok())
        );
    }
    // Whole numbers that nothing took for counts are only numbers, and so are measurements that were rounded.
    let of_pixels = placer(&umap, &raw);
    assert!(
        of_pixels.model().space().values() == ValueKind::Counts
            && of_pixels.place(&logged.view().into(), &Silent).is_ok()
    );
    assert!(placer(&umap, &raw.map(|count| count + 0.25)).place(&raw.view().into(), &Silent).is_ok());
}

#[test]
fn values_that_do_not_fit_together_are_errors() {
    let (dense, [_, tsne, umap]) = (counts(30, 2, 0), methods());
    let data = Data::from(dense.view());
    assert!(dense.row(30).is_empty() && data.to_matrix().to_sparse().row(usize::MAX).0.is_empty());
    assert!(dense.select_rows(&[30]).is_err() && data.select_rows(&[0, u32::MAX]).is_err());
    for (k, indices, distances) in [
        (2, vec![1; 3], vec![1.0; 3]),
        (1, vec![1], vec![]),
        (0, vec![1], vec![1.0]),
        (1, vec![1], vec![f32::NAN]),
    ] {
        assert!(Neighbors::new(k, indices, distances).is_err());
    }
    let affinity = Affinity::Fuzzy { local_connectivity: 1.0, mix: 1.0 };
    for lists in
        [Neighbors::new(1, vec![1, 7], vec![1.0; 2]).unwrap(), Neighbors::new(0, vec![], vec![]).unwrap()]
    {
        assert!(lists.row(usize::MAX).0.is_empty());
        assert!(tsne.fit_with_neighbors(Samples::new(data.view()), &lists, &Silent).is_err());
        assert!(nembed::quality::recall_by_sample(&lists, &dense, 0, &Silent).is_err());
        assert!(Graph::from_neighbors(lists, &affinity, &Silent).is_err());
    }

    let (fit, fewer) = (tsne.fit(&data, &Silent).unwrap(), Data::from(counts(20, 2, 0)));
    let (other, points) = (umap.fit(&fewer, &Silent).unwrap(), fit.neighborhood.points());
    assert!(Index::new(points, Search::Auto, 0, &Silent).unwrap().dissimilarities(&[30], &Silent).is_err());
    assert!(tsne.run(&fit.neighborhood, &other.graph, &Silent).is_err());
    assert!(tsne.embed_graph(fit.neighborhood.view(), other.graph.clone(), &Silent).is_err());
    assert!(methods_with(Metric::Cosine)[1].embed(fit.neighborhood.view(), &Silent).is_err());
    let rule = UpdateRule::Adam(Adam { epochs: 5, learning_rate: 1.0 });
    let optimizer = Optimizer { sampler: Sampler::default(), rule };
    assert!(Run::new(&fit.graph, &other.map, &tsne.objective().unwrap(), &optimizer).is_err());
    let mut mixed = other.clone();
    (mixed.neighborhood, mixed.map) = (fit.neighborhood.clone(), Map::zeros(0, 0));
    let model = Model::new(&mixed);
    assert!(
        model.map().rows() == 30 && model.similarities().is_err() && Placer::new(model, &Silent).is_err()
    );
}
