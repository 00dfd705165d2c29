//! Parallel loops over ordinary iterators, on the current rayon pool.
//!
//! Threads take items from one queue, and results and the first error come back in the items' order, so
//! nothing depends on the thread count. The threading itself is not generic: rayon's parallel iterators
//! compile their whole scheduler anew for each loop, which made up most of this crate's build time.

use std::borrow::Cow;
use std::sync::{Mutex, OnceLock};

use crate::Result;

/// Each thread's share of a loop is taken in about this many batches.
const BATCHES_PER_THREAD: usize = 24;
const LARGEST_BATCH: usize = 4096;

/// The `_init` forms give each thread its own scratch value, made by `init`.
pub(crate) trait Parallel: ExactSizeIterator<Item: Send> + Send + Sized {
    fn par_try_for_each_init<S>(
        self,
        init: impl Fn() -> S + Sync,
        each: impl Fn(&mut S, Self::Item) -> Result<()> + Sync,
    ) -> Result<()> {
        let threads = rayon::current_num_threads().min(self.len()).max(1);
        let batch_len = (self.len() / (BATCHES_PER_THREAD * threads)).clamp(1, LARGEST_BATCH);
        let queue = Mutex::new((self.enumerate(), None));
        let lock = || queue.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        fan_out(threads, &|| {
            let (mut scratch, mut batch) = (None, Vec::with_capacity(batch_len));
            loop {
                if let (items, None) = &mut *lock() {
                    batch.extend(items.take(batch_len));
                }
                if batch.is_empty() {
                    return;
                }
                let scratch = scratch.get_or_insert_with(&init);
                for (place, item) in batch.drain(..) {
                    if let Err(error) = each(scratch, item) {
                        let failure = &mut lock().1;
                        failure.take_if(|(earlier, _)| *earlier > place);
                        failure.get_or_insert((place, error));
                        return;
                    }
                }
            }
        });
        lock().1.take().map_or(Ok(()), |(_, error)| Err(error))
    }

    fn par_try_for_each(self, each: impl Fn(Self::Item) -> Result<()> + Sync) -> Result<()> {
        self.par_try_for_each_init(|| (), |(), item| each(item))
    }

    fn par_for_each_init<S>(self, init: impl Fn() -> S + Sync, each: impl Fn(&mut S, Self::Item) + Sync) {
        let outcome = self.par_try_for_each_init(init, |scratch, item| {
            each(scratch, item);
            Ok(())
        });
        outcome.expect("no item fails");
    }

    fn par_for_each(self, each: impl Fn(Self::Item) + Sync) {
        self.par_for_each_init(|| (), |(), item| each(item));
    }

    /// For code that may be called outside a pool, where it must not start the global one.
    fn par_for_each_if_pooled(self, each: impl Fn(Self::Item) + Sync) {
        if rayon::current_thread_index().is_some() { self.par_for_each(each) } else { self.for_each(each) }
    }

    fn par_try_map_init<S, T: Send>(
        self,
        init: impl Fn() -> S + Sync,
        each: impl Fn(&mut S, Self::Item) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let mut results: Vec<Option<T>> = (0..self.len()).map(|_| None).collect();
        self.zip(&mut results).par_try_for_each_init(init, |scratch, (item, result)| {
            *result = Some(each(scratch, item)?);
            Ok(())
        })?;
        Ok(results.into_iter().map(|result| result.expect("every item was visited")).collect())
    }

    fn par_try_map<T: Send>(self, each: impl Fn(Self::Item) -> Result<T> + Sync) -> Result<Vec<T>> {
        self.par_try_map_init(|| (), |(), item| each(item))
    }

    fn par_map_init<S, T: Send>(
        self,
        init: impl Fn() -> S + Sync,
        each: impl Fn(&mut S, Self::Item) -> T + Sync,
    ) -> Vec<T> {
        self.par_try_map_init(init, |scratch, item| Ok(each(scratch, item))).expect("no item fails")
    }

    fn par_map<T: Send>(self, each: impl Fn(Self::Item) -> T + Sync) -> Vec<T> {
        self.par_map_init(|| (), |(), item| each(item))
    }

    /// The sum of one number per item, added in order.
    fn par_sum(self, each: impl Fn(Self::Item) -> f64 + Sync) -> f64 {
        self.par_map(each).iter().sum()
    }
}

impl<I: ExactSizeIterator<Item: Send> + Send> Parallel for I {}

/// `values`, copied if they are borrowed. Inside a pool many are copied in parallel, since new pages are slow to make.
pub(crate) fn owned<T: Copy + Default + Send + Sync>(values: Cow<[T]>) -> Vec<T> {
    const PART: usize = 1 << 18;
    match values {
        Cow::Borrowed(values) if values.len() > PART && rayon::current_thread_index().is_some() => {
            let mut copy = vec![T::default(); values.len()];
            copy.chunks_mut(PART)
                .zip(values.chunks(PART))
                .par_for_each(|(copy, part)| copy.copy_from_slice(part));
            copy
        }
        values => values.into_owned(),
    }
}

/// The value in `cell`. It is made outside the lock: a thread that waits for parallel work may take up another caller's.
pub(crate) fn once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    if cell.get().is_none() {
        let _ = cell.set(make()?);
    }
    Ok(cell.wait())
}

/// Runs two jobs, side by side if a thread is free.
pub(crate) fn join<A: Send, B: Send>(
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    let (mut jobs, mut results) = ((Some(first), Some(second)), (None, None));
    join_erased(&mut || results.0 = jobs.0.take().map(|job| job()), &mut || {
        results.1 = jobs.1.take().map(|job| job())
    });
    results.0.zip(results.1).expect("both jobs ran")
}

/// Runs `here` on this thread, and `beside` on another if the call is made in a pool that has one free.
pub(crate) fn alongside<A: Send, B>(beside: impl FnOnce() -> A + Send, here: impl FnOnce() -> B) -> (A, B) {
    if rayon::current_thread_index().is_none() {
        let own = here();
        return (beside(), own);
    }
    let mut other = None;
    let own = rayon::in_place_scope(|scope| {
        scope.spawn(|_| other = Some(beside()));
        here()
    });
    (other.expect("the job ran"), own)
}

fn join_erased(first: &mut (dyn FnMut() + Send), second: &mut (dyn FnMut() + Send)) {
    rayon::join(first, second);
}

/// Never inlined, so that a profile tells every parallel loop by its name.
#[inline(never)]
fn fan_out(threads: usize, work: &(dyn Fn() + Sync)) {
    match threads {
        1 => work(),
        _ => join_erased(&mut || fan_out(threads / 2, work), &mut || fan_out(threads.div_ceil(2), work)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Error, with_threads};

    #[test]
    fn results_and_the_first_error_keep_their_order_on_any_thread_count() {
        for threads in [1, 2, 7] {
            let squares = with_threads(Some(threads), || (0..5000usize).par_try_map(|item| Ok(item * item)));
            assert_eq!(squares.unwrap(), (0..5000).map(|item| item * item).collect::<Vec<_>>());
            let fail_late =
                |item: usize| if item >= 777 { Err(Error::Input(item.to_string())) } else { Ok(()) };
            assert_eq!(
                with_threads(Some(threads), || (0..5000).par_try_for_each(fail_late)),
                Err(Error::Input("777".into()))
            );
        }
    }
}
