//! Ending at once and cleanly on a signal, even inside a library that cannot be cancelled.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Once};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};

/// On a signal that ends a process, removes the unfinished files and dies of it, which also stops a shell's loop.
pub fn watch() {
    static WATCHING: Once = Once::new();
    WATCHING.call_once(|| {
        let caught = Arc::new(AtomicUsize::new(0));
        let seen = Arc::clone(&caught);
        let watcher = std::thread::Builder::new().spawn(move || {
            while seen.load(Ordering::Relaxed) == 0 {
                std::thread::sleep(Duration::from_millis(50));
            }
            nembed_io::remove_unfinished_files();
            let signal = seen.load(Ordering::Relaxed) as i32;
            let _ = signal_hook::low_level::emulate_default_handler(signal);
            // The library can die only of the common signals. This is the status that a shell shows for the others.
            signal_hook::low_level::exit(128 + signal)
        });
        // Without a handler a signal still ends the process, and every output is still whole.
        for signal in [SIGINT, SIGTERM].into_iter().chain(other_signals()).filter(|_| watcher.is_ok()) {
            let _ = signal_hook::flag::register_usize(signal, Arc::clone(&caught), signal as usize);
        }
    });
}

/// The other signals that would end this process, and that come from outside it.
#[cfg(unix)]
fn other_signals() -> Vec<i32> {
    use libc::*;
    let mut signals = vec![
        SIGHUP, SIGQUIT, SIGABRT, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ, SIGVTALRM, SIGPROF, SIGSYS,
        SIGTRAP,
    ];
    #[cfg(target_os = "linux")]
    signals.extend([SIGIO, SIGPWR, SIGSTKFLT].into_iter().chain(SIGRTMIN()..=SIGRTMAX()));
    // `nohup` and a shell's `&` have some ignored, and a profiler handles its own. Only Linux says which.
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = |name: &str| {
        u128::from_str_radix(status.lines().find_map(|line| line.strip_prefix(name))?.trim(), 16).ok()
    };
    match mask("SigIgn:").zip(mask("SigCgt:")) {
        Some((ignored, handled)) => signals.retain(|signal| (ignored | handled) >> (signal - 1) & 1 == 0),
        // `nohup` takes the messages away from the terminal.
        None => {
            signals.retain(|&signal| signal != SIGHUP || std::io::IsTerminal::is_terminal(&std::io::stderr()))
        }
    }
    signals
}

#[cfg(not(unix))]
fn other_signals() -> Vec<i32> {
    Vec::new()
}
