//! The `nembed` command.

fn main() -> std::process::ExitCode {
    nembed_cli::run(std::env::args_os()).into()
}
