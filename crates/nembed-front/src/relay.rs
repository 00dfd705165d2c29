//! A job on a thread of its own, for an interpreter that must stay awake.
//!
//! Python and R handle signals on their main thread alone, and only that thread may call them. So it waits here, and hears
//! of the job's progress, notices and snapshots.

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use nembed::{Error, Map, Observer, Result, Stage, with_threads};

use crate::pace::Pace;

/// The longest time between two calls of the attendant.
const POLL: Duration = Duration::from_millis(50);

/// How far a stage has come.
#[derive(Debug)]
pub struct Progress {
    /// The stage's name.
    pub stage: &'static str,
    /// How many of its units are finished.
    pub done: u64,
    /// How many it has.
    pub total: u64,
    /// The time that it will still take, in words.
    pub left: String,
}

/// What the job has to say.
#[derive(Debug)]
pub enum Event {
    /// A notice, with its options between backticks.
    Notice(String),
    /// The iteration, its map, and where to say whether the run should stop there.
    Snapshot(usize, Map, Sender<bool>),
}

#[derive(Default)]
struct Shared {
    cancelled: AtomicBool,
    progress: Mutex<Option<(Stage, u64, u64)>>,
}

struct Relay<'a> {
    shared: &'a Shared,
    events: Sender<Event>,
    interval: Option<usize>,
}

impl Observer for Relay<'_> {
    fn progress(&self, stage: Stage, done: u64, total: u64) {
        // Only the latest count is shown, so a worker never waits to report one.
        if let Ok(mut progress) = self.shared.progress.try_lock() {
            *progress = Some((stage, done, total));
        }
    }

    fn notice(&self, message: &str) {
        self.events.send(Event::Notice(message.into())).ok();
    }

    fn cancelled(&self) -> bool {
        self.shared.cancelled.load(Ordering::Relaxed)
    }

    fn snapshot_interval(&self) -> Option<usize> {
        self.interval
    }

    fn snapshot(&self, iteration: usize, map: &Map) -> ControlFlow<()> {
        let (reply, answer) = mpsc::channel();
        self.events.send(Event::Snapshot(iteration, map.clone(), reply)).ok();
        if answer.recv().unwrap_or(true) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

/// Runs `job` on so many `threads`, with a snapshot after each `interval`, and calls `attend` on this thread meanwhile.
///
/// An error of `attend` cancels the job, and is the outer error. A panic of the job goes on in this thread.
pub fn attended<T: Send, E>(
    (threads, interval): (Option<usize>, Option<usize>),
    job: impl FnOnce(&dyn Observer) -> Result<T> + Send,
    mut attend: impl FnMut(Option<Progress>, Option<Event>) -> std::result::Result<(), E>,
) -> std::result::Result<Result<T>, E> {
    let shared = &Shared::default();
    thread::scope(|scope| {
        let (events, inbox) = mpsc::channel();
        let relay = Relay { shared, events, interval };
        let work = move || with_threads(threads, || job(&relay));
        let worker = match thread::Builder::new().spawn_scoped(scope, work) {
            Ok(worker) => worker,
            Err(error) => return Ok(Err(Error::Threads(error.to_string()))),
        };
        let (mut attention, mut pace) = (Ok(()), Pace::default());
        while attention.is_ok() {
            let event = match inbox.recv_timeout(POLL) {
                Err(RecvTimeoutError::Disconnected) => break,
                event => event.ok(),
            };
            let latest = shared.progress.lock().ok().and_then(|mut progress| progress.take());
            let progress = latest.map(|(stage, done, total)| Progress {
                stage: stage.name(),
                done,
                total,
                left: pace.left(stage.name(), done, total),
            });
            attention = attend(progress, event);
        }
        shared.cancelled.store(true, Ordering::Relaxed);
        drop(inbox);
        let result = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        attention.map(|()| result)
    })
}
