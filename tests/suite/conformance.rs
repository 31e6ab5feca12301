//! What real Delta on Spark did with each script, replayed under both rulebooks.

use crate::support::{BINARY, python, tests_folder};

fn replay(group: &str) {
    let folder = tests_folder().join("conformance/sql").join(group);
    let printed = python("conformance/replay.py", &[BINARY, folder.to_str().unwrap()]);
    assert!(printed.trim_end().ends_with(" passed, 0 failed"), "{printed}");
}

macro_rules! groups {
    ($($group:ident),*) => {
        $(#[test] fn $group() { replay(&stringify!($group).replace('_', "-")); })*
    };
}

groups!(basics, features, histories, layout, log, more_features, reports, retention, writers, writes);
