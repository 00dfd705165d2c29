//! Runs the engine without the GIL, and passes what it reports to `_watch.Watcher`.

use nembed::{Observer, Result};
use nembed_front::options::Dialect;
use nembed_front::relay::{Event, Progress, attended};
use pyo3::prelude::*;

use crate::arrays::table;
use crate::error::exception;

/// Runs `job` on `watcher.threads` threads. An exception from the watcher, or from a signal, cancels it.
pub fn watched<T: Send>(
    watcher: &Bound<PyAny>,
    job: impl FnOnce(&dyn Observer) -> Result<T> + Send,
) -> PyResult<T> {
    let wishes = (watcher.getattr("threads")?.extract()?, watcher.getattr("interval")?.extract()?);
    let (py, watcher) = (watcher.py(), watcher.as_unbound());
    let attend = |progress, event| Python::attach(|py| pass_on(watcher.bind(py), progress, event));
    py.detach(|| attended(wishes, job, attend))?.map_err(exception)
}

fn pass_on(watcher: &Bound<PyAny>, progress: Option<Progress>, event: Option<Event>) -> PyResult<()> {
    watcher.py().check_signals()?;
    if let Some(Progress { stage, done, total, left }) = progress {
        watcher.call_method1("progress", (stage, done, total, left))?;
    }
    match event {
        Some(Event::Notice(message)) => {
            drop(watcher.call_method1("notice", (Dialect::Python.reword(&message),))?)
        }
        Some(Event::Snapshot(iteration, map, reply)) => {
            let stop = watcher.call_method1("snapshot", (iteration, table(watcher.py(), map)?))?;
            reply.send(stop.is_truthy()?).ok();
        }
        None => {}
    }
    Ok(())
}
