//! The worker that runs the engine for the page.

fn main() {
    deltalab::worker::exports::throw_panics();
}
