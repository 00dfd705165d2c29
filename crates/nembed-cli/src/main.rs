//! The `nembed` command.

#[global_allocator]
static ALLOCATOR: nembed_front::Allocator = nembed_front::Allocator;

fn main() -> std::process::ExitCode {
    nembed_cli::run(std::env::args_os()).into()
}
