//! What the tests share.

use std::{
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
};

use deltalab::{
    Error,
    lab::{Lab, Outcome, json_rows},
    script,
};
use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_deltalab");

pub fn tests_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests")
}

/// The Python that `make test` sets up.
pub fn interpreter() -> String {
    std::env::var("DELTALAB_PYTHON").unwrap_or("python3".to_owned())
}

/// Runs a script, and requires that it succeeds.
pub fn python(script: &str, arguments: &[&str]) -> String {
    let output = Command::new(interpreter()).arg(tests_folder().join(script)).args(arguments).output().unwrap();
    let printed = format!("{}{}", String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success(), "{script} failed:\n{printed}");
    printed
}

pub fn deltalab(arguments: &[&str], input: &[u8]) -> Output {
    let mut child = Command::new(BINARY)
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // A wrong call exits before it reads anything.
    child.stdin.take().unwrap().write_all(input).ok();
    child.wait_with_output().unwrap()
}

pub fn attempt(lab: &mut Lab, statement: &str) -> Outcome {
    lab.run(&script::split(statement)[0])
}

/// Runs a script that must succeed, and gives the rows of its last statement.
pub fn run(lab: &mut Lab, script: &str) -> Vec<Vec<Value>> {
    match &lab.run_script(script).last().unwrap().result {
        Ok(rows) => rows.as_ref().map(json_rows).unwrap_or_default(),
        Err(error) => panic!("{script}\n{error}"),
    }
}

pub fn query(lab: &Lab, text: &str) -> Result<Vec<Vec<Value>>, Error> {
    lab.query(text).map(|rows| json_rows(&rows))
}

/// Unoptimised code needs several times the stack that the wasm does, and more than a test's thread has.
pub fn on_the_workers_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, work).unwrap().join().unwrap()
    })
}
