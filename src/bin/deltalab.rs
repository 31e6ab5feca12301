//! The command line.

fn main() -> std::process::ExitCode {
    deltalab::cli::main()
}
