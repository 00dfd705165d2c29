//! Each call owns its thread pool, because a global pool does not survive `fork`.

use std::num::NonZeroUsize;

use crate::{Error, Result};

/// Runs `job` on a new pool of `threads` threads; `None` is every core that the process may use.
///
/// The stage functions use whichever pool they are called in. With `None`, a call from inside a pool
/// stays in that pool, so nested jobs keep to the outer limit.
pub fn with_threads<T: Send, E: From<Error> + Send>(
    threads: Option<usize>,
    job: impl FnOnce() -> std::result::Result<T, E> + Send,
) -> std::result::Result<T, E> {
    if threads.is_none() && rayon::current_thread_index().is_some() {
        return job();
    }
    pool(threads)?.install(job)
}

fn pool(threads: Option<usize>) -> Result<rayon::ThreadPool> {
    const MOST: usize = 1024;
    let count = match threads {
        Some(count @ 1..=MOST) => count,
        Some(count) => {
            reject!("threads", "must be from 1 to {MOST}, not {count}");
        }
        None => std::thread::available_parallelism().map_or(1, NonZeroUsize::get),
    };
    rayon::ThreadPoolBuilder::new()
        .num_threads(count)
        .build()
        .map_err(|error| Error::Threads(error.to_string()))
}
