use std::ops::Range;
use std::sync::Arc;

use super::*;
use crate::explain::{Contrast, Ranking};
use crate::random::Rng;
use crate::{Error, Result, Silent, with_threads};

const ROWS: usize = Blocks::FEW_ROWS + 2000;

/// Counts that come in blocks of a fixed size, which are sparse and dense in turn.
struct Cut(Data<'static>, usize);

impl Source for Cut {
    fn shape(&self) -> (usize, usize) {
        (self.0.rows(), self.0.cols())
    }

    fn block(&self, rows: Range<usize>) -> Result<Data<'static>> {
        let number = rows.start / self.1;
        let block = self.0.slice(rows.start..(number + 1) * self.1);
        Ok(if number % 2 == 1 {
            block.to_matrix().to_sparse().into_owned().into()
        } else {
            block.into_owned()
        })
    }
}

fn counts() -> Data<'static> {
    let mut rng = Rng::new(0, 0);
    Dense::from_fn(ROWS, 5, |row, col| rng.below(2 + (row + col) % 3) as f32 * 1.1).into()
}

fn plain(data: &Data) -> Dense<'static> {
    data.to_matrix().to_dense().into_owned()
}

#[test]
fn every_view_of_a_source_has_the_values_of_the_same_view_in_memory() {
    let held = Blocks::from(counts());
    let [few, most] = [300, ROWS - 700].map(|count| Rng::new(1, 1).sample(ROWS, count));
    let doubled = |block: Data| Ok(plain(&block).map(|value| 2.0 * value).into());
    let views = |own: &Blocks<'static>| {
        let twice = Blocks::joined(vec![own.clone(), own.subset(&few)?, own.clone()], 5)?;
        let all = [own.clone(), own.subset(&few)?, own.subset(&most)?, own.clone().changed(doubled)?, twice];
        all.iter().map(|view| Ok([plain(&view.whole()?), plain(&view.glance())])).collect::<Result<Vec<_>>>()
    };
    let expected = views(&held).unwrap();
    assert_eq!(expected[4][0].values()[5 * (ROWS + 300)..], *plain(&counts()).values());
    for size in [1, 97, 5000, ROWS] {
        let read = Blocks::of(Arc::new(Cut(counts(), size))).unwrap();
        assert!(read.held().is_none());
        assert!(with_threads(Some(2), || views(&read)).unwrap() == expected, "{size}");
    }
}

#[test]
fn a_sample_meets_every_stretch_and_leaves_long_gaps_to_skip() {
    struct Wide(usize);
    impl Source for Wide {
        fn shape(&self) -> (usize, usize) {
            (self.0, 640)
        }

        fn block(&self, rows: Range<usize>) -> Result<Data<'static>> {
            Ok(Dense::from_fn(rows.len().min(99), 640, |_, _| 1.0f32).into())
        }
    }
    for (rows, count) in [(50_001, 50_000), (1_000_000, 62_500), (10_000_000, 200_000)] {
        let sample = Blocks::of(Arc::new(Wide(rows))).unwrap().sampled_rows(1).unwrap();
        assert!((count - 50..=count).contains(&sample.len()), "{}", sample.len());
        assert!(sample.is_sorted_by(|a, b| a < b && (b - a) as usize <= rows / 2000));
        assert!((rows - rows / 2000..rows).contains(&(sample[sample.len() - 1] as usize)));
        assert!(sample.chunk_by(|a, b| a + 1 == *b).count() < 5000);
    }
}

#[test]
fn markers_do_not_depend_on_the_blocks() {
    let fine = Vec::from_iter((0..ROWS as u32).map(|row| if row % 3 == 0 { 0 } else { row % 30 }));
    let coarse = Vec::from_iter(fine.iter().map(|label| label % 3));
    for (contrast, levels) in [(Contrast::RateRatio, 2), (Contrast::StandardizedDifference, 1)] {
        let rank = |data: Blocks| {
            Ranking::new(contrast, 3).of(&data, &[&coarse, &fine].map(|own| &own[..])[..levels], &Silent)
        };
        let expected = rank(counts().into()).unwrap();
        for size in [97, 5000] {
            assert_eq!(rank(Blocks::of(Arc::new(Cut(counts(), size))).unwrap()).unwrap(), expected);
        }
    }
}

#[test]
fn a_source_that_breaks_its_promises_is_an_error() {
    struct Broken(usize, usize);
    impl Source for Broken {
        fn shape(&self) -> (usize, usize) {
            (10, 3)
        }

        fn block(&self, _: Range<usize>) -> Result<Data<'static>> {
            Ok(Dense::zeros(self.0, self.1).into())
        }
    }
    for (rows, cols) in [(0, 3), (11, 3), (4, 3), (5, 2)] {
        assert!(matches!(Blocks::of(Arc::new(Broken(rows, cols))), Err(Error::Input(_))), "{rows} × {cols}");
    }
}
