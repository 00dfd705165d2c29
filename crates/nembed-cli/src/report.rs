//! Standard error: the summary, and progress as a bar on a terminal or as a few plain lines.

use std::fmt::Display;
use std::io::Write;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use nembed::space::Preparation;
use nembed::{Observer, Stage};
use nembed_front::pace::Pace;
use nembed_front::{Input, Plan, Request, words};
use nembed_io::{Progress, ReadOptions};

use crate::wording::Invocation;

/// Plain progress lines come after this long, and then whenever the time has doubled.
const FIRST_PLAIN_LINE: Duration = Duration::from_secs(4);
const TICK: Duration = Duration::from_millis(100);
const BAR: &str = "{prefix:10.bold} {bar:32.cyan/dim} {percent:>3}%  {elapsed}  {msg}";
const SPINNER: &str = "{prefix:10.bold} {spinner:.cyan} {msg} {elapsed}";

/// Tells the user about one run.
pub struct Report<'a> {
    pub invocation: &'a Invocation,
    pub is_quiet: bool,
    began: Instant,
    bar: ProgressBar,
    shown: Mutex<Shown>,
}

struct Shown {
    /// The task's name, and its units of work if they are known.
    task: (&'static str, Option<u64>),
    next_plain_line: Duration,
    pace: Pace,
}

impl<'a> Report<'a> {
    pub fn new(is_quiet: bool, invocation: &'a Invocation) -> Self {
        let target = if is_quiet { ProgressDrawTarget::hidden() } else { ProgressDrawTarget::stderr() };
        let bar = ProgressBar::with_draw_target(None, target).with_finish(ProgressFinish::AndClear);
        let shown =
            Mutex::new(Shown { task: ("", None), next_plain_line: FIRST_PLAIN_LINE, pace: Pace::default() });
        Self { invocation, is_quiet, began: Instant::now(), bar, shown }
    }

    /// One line of the summary.
    pub fn line(&self, topic: &str, text: impl Display) {
        if !self.is_quiet {
            let line = format!("{topic:10} {}\n", printable(&text.to_string()));
            let _ = self.bar.suspend(|| std::io::stderr().write_all(line.as_bytes()));
        }
    }

    pub fn notes(&self, notes: &[String]) {
        notes.iter().for_each(|note| self.line("note", note));
    }

    /// Settles `request` for `input`, and says what is done to the values.
    pub fn plan(&self, request: &Request, input: &Input) -> nembed::Result<Plan> {
        let plan = request.plan(input, self)?;
        match (plan.chosen(), &plan.method.common().preparation) {
            (Some(chosen), _) => self.line("prepare", self.invocation.reword(&chosen)),
            (None, steps) if *steps == Preparation::default() => {
                self.line("prepare", "nothing: the values are used as they are");
            }
            (None, steps) => self.line("prepare", words::steps(steps)),
        }
        Ok(plan)
    }

    /// Shows that a task of unknown length is under way.
    pub fn busy(&self, task: &'static str) {
        self.show(task, None, 0);
    }

    /// Runs `read` with these `options`, and shows how far it has come.
    pub fn reading<T>(&self, options: &ReadOptions, read: impl FnOnce(&ReadOptions) -> T) -> T {
        const STEPS: u64 = 1000;
        let (done, (alive, ended)) = (Arc::new(AtomicU64::new(0)), mpsc::channel::<()>());
        let told = Arc::clone(&done);
        let progress =
            Progress::new(move |share| told.store((share * STEPS as f64) as u64, Ordering::Relaxed));
        self.busy("read");
        std::thread::scope(|scope| {
            // Without the thread there is merely no bar.
            let _ = std::thread::Builder::new().spawn_scoped(scope, move || {
                while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                    // Of a pipe, the share is not known.
                    if let done @ 1..STEPS = done.load(Ordering::Relaxed) {
                        self.show("read", Some(STEPS), done);
                    }
                }
            });
            let _alive = alive;
            read(&ReadOptions { progress, ..options.clone() })
        })
    }

    /// Shows how many samples a task of unknown length has dealt with.
    pub fn count(&self, task: &'static str, samples: usize) {
        self.show(task, None, samples as u64);
    }

    /// Runs `job`, which may print, with the bar out of its way.
    pub fn aside<T>(&self, job: impl FnOnce() -> T) -> T {
        self.bar.suspend(job)
    }

    pub fn elapsed(&self) -> Duration {
        self.began.elapsed()
    }

    /// The summary's line on the time since the run began.
    pub fn time(&self) {
        self.line("time", seconds(self.elapsed()));
    }

    fn show(&self, name: &'static str, total: Option<u64>, done: u64) {
        // A worker never waits for the display.
        let Some(mut shown) = self.shown.try_lock().ok().filter(|_| !self.is_quiet) else { return };
        let left = total.map(|total| shown.pace.left(name, done, total)).unwrap_or_default();
        let amount = || match total {
            Some(total) => format!("{}%", done.saturating_mul(100) / total.max(1)),
            None if done > 0 => format!("{done} samples"),
            None => String::new(),
        };
        if self.bar.is_hidden() {
            let elapsed = self.elapsed();
            if done > 0 && elapsed >= shown.next_plain_line {
                shown.next_plain_line = 2 * elapsed;
                let left = if left.is_empty() { left } else { format!(", {left}") };
                self.line("progress", format_args!("{name} {} after {}{left}", amount(), seconds(elapsed)));
            }
            return;
        }
        if std::mem::replace(&mut shown.task, (name, total)) != (name, total) {
            let style = ProgressStyle::with_template(if total.is_some() { BAR } else { SPINNER });
            self.bar.set_style(style.expect("the templates are valid").progress_chars("━╸─"));
            self.bar.set_prefix(name);
            self.bar.set_length(total.unwrap_or(u64::MAX));
            self.bar.enable_steady_tick(TICK);
        }
        total.inspect(|_| self.bar.set_position(done));
        let message = if total.is_some() { left } else { amount() };
        if message != self.bar.message() {
            self.bar.set_message(message);
        }
    }
}

impl Observer for Report<'_> {
    fn progress(&self, stage: Stage, done: u64, total: u64) {
        self.show(stage.name(), Some(total), done);
    }

    fn notice(&self, message: &str) {
        self.line("notice", self.invocation.reword(message));
    }
}

pub fn seconds(duration: Duration) -> String {
    let seconds = duration.as_secs_f64();
    format!("{seconds:.0$} s", if seconds < 10.0 { 2 } else { 1 })
}

/// `text` without the characters that would act on a terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
