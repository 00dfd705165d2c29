//! Threads, cancellation and limits.

use std::collections::HashSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread::{self, ThreadId};

use nembed::layout::Repulsion;
use nembed::search::Search;
use nembed::study::Compare;
use nembed::{
    Data, Dense, Error, Model, Observer, Placer, Psne, Silent, Stage, Start, Tsne, quality, with_threads,
};

use crate::support::*;

#[test]
fn any_number_of_threads_gives_the_same_bits() {
    let (data, new) = (counts(2500, 6, 0).into(), counts(100, 6, 1).into());
    for method in methods() {
        let run = |threads| {
            let method = with(with_steps(method.clone(), 60), |common| {
                (common.threads, common.search) = (Some(threads), Search::Approximate);
            });
            let model = Model::new(&method.fit(&data, &Silent).unwrap());
            let bytes = model.to_bytes();
            (
                bytes,
                with_threads(Some(threads), || Placer::new(model, &Silent)?.place(&new, &Silent)).unwrap(),
            )
        };
        let expected = run(1);
        assert!([2, 7, 2].into_iter().all(|threads| run(threads) == expected), "{}", method.name());
    }
}

#[derive(Default)]
struct Threads(Mutex<HashSet<(ThreadId, usize)>>);

impl Observer for Threads {
    fn cancelled(&self) -> bool {
        self.0.lock().unwrap().insert((thread::current().id(), rayon::current_num_threads()));
        false
    }
}

#[test]
fn one_thread_means_one_in_every_stage() {
    let data = counts(600, 3, 0).into();
    for method in methods() {
        let threads = Threads::default();
        let method = with(with_steps(method, 30), |common| common.threads = Some(1));
        method.fit(&data, &threads).unwrap();
        let pools: Vec<usize> = threads.0.lock().unwrap().iter().map(|seen| seen.1).collect();
        assert_eq!(pools, [1], "{}", method.name());
    }
}

/// Cancels as soon as a stage begins, and fails if the run goes on to another.
struct Interrupt(Stage, AtomicBool);

impl Interrupt {
    fn at(stage: Stage) -> Self {
        Self(stage, AtomicBool::new(false))
    }
}

impl Observer for Interrupt {
    fn progress(&self, stage: Stage, _: u64, _: u64) {
        let cancelled = self.1.fetch_or(stage == self.0, SeqCst);
        assert!(stage == self.0 || !cancelled, "{stage:?} began after a cancel in {:?}", self.0);
    }

    fn cancelled(&self) -> bool {
        self.1.load(SeqCst)
    }
}

#[test]
fn a_cancel_ends_the_stage_that_it_comes_in() {
    let data = counts(300, 3, 0).into();
    for method in methods() {
        for start in [Start::Pca, Start::Spectral] {
            let method = with(method.clone(), |common| common.start = start);
            for stage in [Stage::Prepare, Stage::Neighbors, Stage::Affinities, Stage::Start, Stage::Optimize]
            {
                let error = method.fit(&data, &Interrupt::at(stage)).err();
                assert_eq!(error, Some(Error::Cancelled), "{} from {start:?} in {stage:?}", method.name());
            }
        }
        let fit = with_steps(method, 10).fit(&data, &Silent).unwrap();
        let scores = quality::score(&data, &fit.map, None, &Default::default(), &Interrupt::at(Stage::Score));
        assert_eq!(scores, Err(Error::Cancelled));
        let placer = Placer::new(Model::new(&fit), &Silent).unwrap();
        for stage in [Stage::Prepare, Stage::Neighbors, Stage::Optimize] {
            assert_eq!(placer.place(&data, &Interrupt::at(stage)), Err(Error::Cancelled));
        }
    }
    assert_eq!(Compare::default().run(&data, None, &Interrupt::at(Stage::Optimize)), Err(Error::Cancelled));
}

fn many_rows() -> Data<'static> {
    Dense::from_fn(1 << 20, 1, |row, _| row as f32).into()
}

#[test]
fn samples_times_neighbors_past_32_bits_does_not_wrap() {
    let data = many_rows();
    for (method, k) in
        methods().into_iter().flat_map(|method| [1 << 11, 1 << 12].map(|k| (method.clone(), k)))
    {
        // Among so many points, p-SNE takes half of the neighbors.
        let asked = if matches!(method, nembed::Method::Psne(_)) { 2 * k } else { k };
        // A machine with room for the job gets as far as the search.
        match with_neighbors(method, asked).fit(&data, &Interrupt::at(Stage::Neighbors)).unwrap_err() {
            Error::Memory { need, .. } => assert!(need >= (8 * k as u64) << 20),
            error => assert!(error == Error::Cancelled && nembed::memory::limit() >= (8 * k as u64) << 20),
        }
    }
}

#[test]
fn a_job_that_cannot_fit_is_refused_with_the_need_and_the_limit() {
    let exact = Tsne { repulsion: Repulsion::Exact, ..Tsne::default() }.into();
    let [_, _, umap] = methods();
    for method in [Psne::published().into(), exact, with_neighbors(umap, 1 << 19)] {
        let error = method.fit(&many_rows(), &Interrupt::at(Stage::Neighbors)).unwrap_err();
        assert!(
            matches!(error, Error::Memory { need, limit, .. } if need > limit && need > 1 << 42),
            "{error}"
        );
        assert_eq!(error.to_string().matches(" GB").count(), 2, "{error}");
    }
}
