//! The project's own scripts, lessons, links and files, damaged at random. Nothing may panic, or be blamed on the lab.
//!
//! The seed is fixed. `FUZZ_SEED=7 FUZZ_EFFORT=20 cargo test fuzz` looks elsewhere, and for longer.

mod lessons;
mod links;
mod saved;
mod stored;
mod typed;

use std::{
    collections::BTreeMap,
    fmt::Display,
    fs,
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
};

use deltalab::Error;
use rand_core::{RngCore, SeedableRng};
use rand_pcg::Pcg32;
use walkdir::WalkDir;

#[rustfmt::skip]
const AWKWARD: [&str; 36] = [
    "", "0", "-1", "0.5", "1e308", "2147483648", "9223372036854775807", "-9223372036854775808", "18446744073709551615",
    "99999999999999999999999999999999999999", "NULL", "null", "true", "é東🍵", "\u{feff}", "\0", "\r", "\n", "'", "\"", "`",
    "\\", "%", "%zz", "/", "..", "*", "(", ")", "[]", "{}", ",", ":", "```", "---", "/*",
];

struct Fuzzer {
    random: Pcg32,
    effort: usize,
    /// One input for each kind of failure.
    findings: BTreeMap<String, String>,
}

impl Fuzzer {
    fn run(test: impl FnOnce(&mut Self)) {
        let setting = |name| std::env::var(name).map_or(1, |text| text.parse::<usize>().unwrap());
        let random = Pcg32::seed_from_u64(setting("FUZZ_SEED") as u64);
        let mut fuzzer = Self { random, effort: setting("FUZZ_EFFORT"), findings: BTreeMap::new() };
        test(&mut fuzzer);
        assert!(fuzzer.findings.is_empty(), "{:#?}", fuzzer.findings);
    }

    fn below(&mut self, bound: usize) -> usize {
        self.random.next_u32() as usize % bound
    }

    /// Drops, repeats or replaces a word or a sign, or cuts the text short, once or twice.
    fn mangle(&mut self, text: &str) -> String {
        let letters: Vec<char> = text.chars().collect();
        let mut words: Vec<String> =
            letters.chunk_by(|a, b| a.is_alphanumeric() && b.is_alphanumeric()).map(String::from_iter).collect();
        for _ in 0..=self.below(2) {
            let is_number = |index: &usize| words[*index].starts_with(|letter: char| letter.is_ascii_digit());
            let numbers: Vec<usize> = (0..words.len()).filter(is_number).collect();
            let (at, other) = (self.below(words.len()), self.below(words.len()));
            match self.below(8) {
                0 => words.truncate(at + 1),
                1 => words[at] = words[other].clone(),
                2 => words.swap(at, other),
                // These keep the syntax whole, and so get furthest.
                3..=5 if !numbers.is_empty() => {
                    words[numbers[self.below(numbers.len())]] = AWKWARD[1 + self.below(9)].to_owned();
                }
                _ => words[at] = AWKWARD[self.below(AWKWARD.len())].to_owned(),
            }
        }
        words.concat()
    }

    fn corrupt(&mut self, bytes: &[u8]) -> Vec<u8> {
        let (mut bytes, at) = (bytes.to_vec(), self.below(bytes.len()));
        match self.below(8) {
            0 => bytes.truncate(at),
            1 => drop(bytes.remove(at)),
            2 => bytes[at..].iter_mut().take(16).for_each(|byte| *byte = 0),
            3 => bytes[at..].iter_mut().take(4).for_each(|byte| *byte = 0xff),
            _ => bytes[at] ^= 1 << self.below(8),
        }
        bytes
    }

    /// Notes a panic, or an error that the lab takes the blame for.
    fn attempt(&mut self, input: impl Display, work: impl FnOnce() -> Vec<Error>) {
        let finding = match catch_unwind(AssertUnwindSafe(work)) {
            Ok(errors) => errors.into_iter().find(|error| error.class == "LAB_INTERNAL").map(|error| error.message),
            Err(panic) => {
                let text = panic.downcast_ref::<&str>().map(|text| (*text).to_owned());
                Some(format!("panic: {}", text.or(panic.downcast_ref::<String>().cloned()).unwrap_or_default()))
            }
        };
        if let Some(finding) = finding {
            let kind = finding.chars().filter(|letter| !letter.is_ascii_digit()).take(160).collect();
            self.findings.entry(kind).or_insert(input.to_string().chars().take(3000).collect());
        }
    }
}

fn texts(folder: &Path, extension: &str) -> Vec<String> {
    let paths = WalkDir::new(folder).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    let chosen = paths.filter(|path| path.extension().is_some_and(|it| it == extension));
    let texts: Vec<String> = chosen.map(|path| fs::read_to_string(path).unwrap()).collect();
    assert!(!texts.is_empty());
    texts
}

/// `read` may assert what must hold of any text. It says whether it accepted this one, as it must some.
fn read_mangled(seeds: &[impl AsRef<str>], tries: usize, read: impl Fn(&str) -> bool) {
    let mut accepted = 0;
    Fuzzer::run(|fuzzer| {
        for seed in seeds.iter().cycle().take(tries * fuzzer.effort) {
            let text = fuzzer.mangle(seed.as_ref());
            fuzzer.attempt(format!("{text:?}"), || {
                accepted += usize::from(read(&text));
                Vec::new()
            });
        }
    });
    assert!(accepted > 0, "no damaged text got past the first check");
}

#[test]
#[should_panic(expected = "panic: attempt to")]
fn a_panic_is_found() {
    Fuzzer::run(|fuzzer| {
        for _ in 0..100 {
            let text = fuzzer.mangle("7");
            fuzzer.attempt(&text, || vec![Error::new("FINE", (1 / text.parse::<i64>().unwrap_or(1)).to_string())]);
        }
    });
}
