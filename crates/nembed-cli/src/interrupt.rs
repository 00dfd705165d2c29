//! Ending at once on Ctrl-C, even inside a library that cannot be cancelled.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Once};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};

/// On SIGINT or SIGTERM, removes the unfinished files and dies of that signal, which also stops a shell's loop.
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
            signal_hook::low_level::emulate_default_handler(seen.load(Ordering::Relaxed) as i32)
        });
        // Without a handler a signal still ends the process, and every output is still whole.
        for signal in [SIGINT, SIGTERM].into_iter().filter(|_| watcher.is_ok()) {
            let _ = signal_hook::flag::register_usize(signal, Arc::clone(&caught), signal as usize);
        }
    });
}
