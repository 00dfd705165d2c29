//! How long a task will still take.

use std::time::{Duration, Instant};

/// Before this, a task's pace says little.
const SETTLING: Duration = Duration::from_secs(1);

/// Follows one task after another.
#[derive(Debug, Default)]
pub struct Pace {
    /// The present task's name and total, and when it was first seen with how much done.
    task: Option<(&'static str, u64, Instant, u64)>,
}

impl Pace {
    /// Such as "40 s left", now that `done` of the `total` units of the task `name` are finished. It is empty at first.
    pub fn left(&mut self, name: &'static str, done: u64, total: u64) -> String {
        self.left_at(Instant::now(), name, done, total)
    }

    fn left_at(&mut self, now: Instant, name: &'static str, done: u64, total: u64) -> String {
        self.task.take_if(|task| (task.0, task.1) != (name, total) || done < task.3);
        // What comes before a task's first unit says nothing about its pace.
        if done == 0 {
            return String::new();
        }
        let &mut (.., began, first) = self.task.get_or_insert((name, total, now, done));
        if now - began < SETTLING || done == first || done >= total {
            return String::new();
        }
        match ((now - began).as_secs_f64() * (total - done) as f64 / (done - first) as f64).ceil() as u64 {
            seconds @ ..100 => format!("{seconds} s left"),
            seconds @ ..6000 => format!("{} min left", (seconds + 30) / 60),
            seconds => format!("{:.1} h left", seconds as f64 / 3600.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_left_follows_each_task_s_own_pace() {
        let (mut pace, start) = (Pace::default(), Instant::now());
        let mut at =
            |seconds, name, done| pace.left_at(start + Duration::from_secs(seconds), name, done, 100);
        assert_eq!(
            [at(0, "read", 0), at(20, "read", 1), at(30, "read", 34), at(40, "read", 100)],
            ["", "", "20 s left", ""]
        );
        assert_eq!(
            [at(50, "fit", 10), at(70, "fit", 20), at(5050, "fit", 30)],
            ["", "3 min left", "4.9 h left"]
        );
    }
}
