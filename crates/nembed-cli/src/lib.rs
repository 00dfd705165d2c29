//! The `nembed` command as a function, for the binary and for the Python package.

mod commands;
mod drawing;
mod input;
mod interrupt;
mod maps;
mod markers;
mod options;
mod outputs;
mod report;
mod table;
mod training;
mod wording;

use std::ffi::OsString;
use std::io::Write;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Mutex;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser};

use commands::Command;
use report::Report;
use wording::Invocation;

const SUCCESS: u8 = 0;
const BUG: u8 = 1;
const BAD_INPUT: u8 = 2;

const EXAMPLES: &str = "\
Examples:
  nembed demo counts
  nembed psne counts.npz --labels labels.txt -o map.csv --plot map.png
  nembed umap filtered_feature_bc_matrix --plot map.html
  nembed compare cells.h5ad --labels cell_type --out study

`nembed COMMAND --help` lists a command's options.";

/// Maps of high-dimensional data by p-SNE, t-SNE and UMAP, with scores that say how far to trust them
#[derive(Debug, Parser)]
#[command(name = "nembed", bin_name = "nembed", version, max_term_width = 110, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How many threads to use. Results do not depend on it [default: every core, or OMP_NUM_THREADS if that
    /// is lower]
    #[arg(long, alias = "n-jobs", global = true, value_name = "N", help_heading = "General")]
    threads: Option<usize>,
    /// Print only results and errors
    #[arg(short, long, global = true, help_heading = "General")]
    quiet: bool,
}

/// Every command, with its options.
pub fn parser() -> clap::Command {
    // A negative value then gets its option's range as the answer, not "unexpected argument".
    Cli::command().mut_subcommands(|command| command.allow_negative_numbers(true))
}

/// Runs the command line `args`, whose first item is the program's name, and returns the exit status.
///
/// It acts as the process's main function: from here on, Ctrl-C ends the process.
pub fn run(args: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let mut parser = parser();
    let parse = |matches: ArgMatches| Ok((Cli::from_arg_matches(&matches)?, matches));
    let (cli, matches) = match parser.try_get_matches_from_mut(args).and_then(parse) {
        Ok(parsed) => parsed,
        Err(error) => {
            let _ = error.print();
            return if error.use_stderr() { BAD_INPUT } else { SUCCESS };
        }
    };
    let invocation = Invocation::new(&parser, &matches);
    interrupt::watch();
    let outcome = without_panics(|| {
        let report = Report::new(cli.quiet, &invocation);
        let threads = cli.threads.unwrap_or_else(nembed_front::threads::available);
        nembed::with_threads(Some(threads), || cli.command.run(&report, self::parser))
    });
    let (status, message) = match outcome {
        Ok(Ok(())) => return SUCCESS,
        Ok(Err(error)) if outputs::is_broken_pipe(&error) => return SUCCESS,
        Ok(Err(error)) => (BAD_INPUT, invocation.explain(&error)),
        Err(panic) => (BUG, format!("this is a bug in nembed; please report it: {panic}")),
    };
    let _ = writeln!(std::io::stderr(), "error: {}", report::printable(&message));
    status
}

/// Runs `job`, and returns a panic's message. Panics that a file reader turns into errors print nothing.
fn without_panics<T>(job: impl FnOnce() -> T) -> Result<T, String> {
    static LAST: Mutex<String> = Mutex::new(String::new());
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|panic| drop(LAST.lock().map(|mut last| *last = panic.to_string()))));
    let outcome = panic::catch_unwind(AssertUnwindSafe(job));
    panic::set_hook(hook);
    outcome.map_err(|_| LAST.lock().map(|last| last.clone()).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_options_do_not_conflict() {
        super::parser().debug_assert();
    }
}
