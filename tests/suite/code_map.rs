//! Holds the source to the map in `docs/architecture.md`. It reads paths in `use` lists and in code, so it does not see
//! a method that an `impl` in another file adds.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
};

use regex::Regex;
use walkdir::WalkDir;

use crate::support::tests_folder;

/// A module or an item, from the crate's root.
type Path = Vec<String>;
type Graph = BTreeMap<Path, BTreeSet<Path>>;

fn read(relative: &str) -> String {
    fs::read_to_string(tests_folder().join("..").join(relative)).unwrap()
}

/// Each module's code, without its comments and unit tests.
fn sources() -> BTreeMap<Path, String> {
    let (root, comment) = (tests_folder().join("../src"), Regex::new(r"(?m)^\s*//.*$").unwrap());
    let files = WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let files =
        files.filter(|file| file.extension().is_some_and(|it| it == "rs") && !file.starts_with(root.join("bin")));
    let source = |file: std::path::PathBuf| {
        let parts = file.strip_prefix(&root).unwrap().with_extension("");
        let mut module: Path = parts.iter().map(|part| part.to_str().unwrap().to_owned()).collect();
        module.pop_if(|last| last == "mod" || last == "lib");
        let text = fs::read_to_string(file).unwrap();
        (module, comment.replace_all(text.split("\nmod tests {").next().unwrap(), "").into_owned())
    };
    files.map(source).collect()
}

/// `a::{b, c::{self, d}}` as `a::b`, `a::c` and `a::c::d`.
fn flatten(tree: &str) -> Vec<String> {
    let (mut paths, mut prefixes) = (Vec::new(), vec![String::new()]);
    for piece in tree.split_inclusive(['{', '}', ',']) {
        let written = piece.trim_end_matches(['{', '}', ',']).split(" as ").next().unwrap().trim();
        let path = format!("{}{written}", prefixes.last().unwrap());
        match piece.chars().last() {
            Some('{') => prefixes.push(path),
            last => {
                paths.extend((!written.is_empty()).then(|| path.trim_end_matches("::self").to_owned()));
                prefixes.pop_if(|_| last == Some('}'));
            }
        }
    }
    paths
}

/// For each module, the modules that define what it names.
fn imports(sources: &BTreeMap<Path, String>) -> Graph {
    let use_list = Regex::new(r"(?m)^\s*(pub(?:\(\w+\))? )?use ([^;]+);").unwrap();
    let in_code = Regex::new(r"(pub\(in )?\b\w+(?:::\w+)+").unwrap();
    let (mut aliases, mut named) = (BTreeMap::<Path, Path>::new(), Vec::new());
    for (module, text) in sources {
        let absolute = |written: &str| {
            written.split("::").fold(module.clone(), |mut path, part| {
                match part {
                    "crate" => path.clear(),
                    "super" => drop(path.pop()),
                    "self" => {}
                    name => path.push(name.to_owned()),
                }
                path
            })
        };
        for list in use_list.captures_iter(text) {
            for path in flatten(&list[2]).iter().map(|written| absolute(written)) {
                aliases.insert([module, &path[path.len().saturating_sub(1)..]].concat(), path.clone());
                // A re-export from elsewhere only keeps a released path alive.
                named.extend((list.get(1).is_none() || path.starts_with(module)).then_some((module, path)));
            }
        }
        let code = use_list.replace_all(text, "");
        named
            .extend(in_code.captures_iter(&code).filter(|it| it.get(1).is_none()).map(|it| (module, absolute(&it[0]))));
    }
    let mut graph = Graph::new();
    for (module, mut path) in named {
        let home = loop {
            let depth = (0..=path.len()).rfind(|depth| sources.contains_key(&path[..*depth])).unwrap();
            match path.get(..=depth).and_then(|item| aliases.get(item).filter(|target| !target.starts_with(item))) {
                Some(target) => path = [target, &path[depth + 1..]].concat(),
                None => break path[..depth].to_vec(),
            }
        };
        graph.entry(module.clone()).or_default().insert(home);
    }
    graph
}

/// Each folder that can reach itself through its neighbours, or through the files beside it.
fn folders_in_cycles(imports: &Graph) -> Vec<String> {
    let folders: BTreeSet<&[String]> = imports.keys().flat_map(|it| (1..it.len()).map(|depth| &it[..depth])).collect();
    let is_in_cycle = |folder: &&[String]| {
        let (parent, depth) = (&folder[..folder.len() - 1], folder.len());
        let neighbour =
            |module: &'_ Path| module.starts_with(parent).then(|| module[..depth.min(module.len())].to_vec());
        let (mut reached, mut queue) = (BTreeSet::new(), vec![folder.to_vec()]);
        while let Some(from) = queue.pop() {
            let inside = imports.iter().filter(|(module, _)| neighbour(module).as_ref() == Some(&from));
            let next = inside.flat_map(|(_, used)| used.iter().filter_map(neighbour));
            queue.extend(next.filter(|to| *to != from && reached.insert(to.clone())));
        }
        reached.contains(*folder)
    };
    folders.into_iter().filter(is_in_cycle).map(|folder| folder.join("/")).collect()
}

#[test]
fn imports_point_only_to_lower_layers() {
    let (page, sources) = (read("docs/architecture.md"), sources());
    let row = Regex::new(r"(?m)^\| (\d+) \| ([^|]+) \|").unwrap();
    let mut layers = BTreeMap::new();
    for row in row.captures_iter(&page) {
        layers
            .extend(row[2].split(", ").map(|name| (name.trim_matches('`').to_owned(), row[1].parse::<u32>().unwrap())));
    }
    assert_eq!(BTreeSet::from_iter(layers.keys()), sources.keys().filter_map(|module| module.first()).collect());

    let imports = imports(&sources);
    let edges = imports.iter().flat_map(|(from, used)| used.iter().map(move |to| (from, to)));
    let rises = |(from, to): &(&Path, &Path)| {
        from.first().zip(to.first()).is_some_and(|(a, b)| a != b && layers[a] <= layers[b])
    };
    assert_eq!(edges.filter(rises).collect::<Vec<_>>(), []);
}

#[test]
fn no_folder_is_in_a_cycle() {
    assert_eq!(folders_in_cycles(&imports(&sources())), [""; 0]);
}

#[test]
fn a_cycle_is_found_through_a_re_export_and_a_path_in_code() {
    let files = [
        ("", "pub use a::one::One;"),
        ("a", ""),
        ("a/one", "use crate::{b::{self, two::Two}};"),
        ("b", ""),
        ("b/two", "fn two() -> crate::One {}"),
        ("c", "pub use crate::b::two::Two;"),
        ("c/three", "use super::Two;"),
    ];
    let module = |file: &str| file.split_terminator('/').map(str::to_owned).collect();
    let sources = files.into_iter().map(|(file, text)| (module(file), text.to_owned())).collect();
    assert_eq!(folders_in_cycles(&imports(&sources)), ["a", "b"]);
}

#[test]
fn every_module_opens_by_saying_its_job() {
    let files = WalkDir::new(tests_folder().join("../src")).into_iter().map(|entry| entry.unwrap().into_path());
    let is_silent = |file: &std::path::PathBuf| {
        file.extension().is_some_and(|it| it == "rs") && !fs::read_to_string(file).unwrap().starts_with("//! ")
    };
    assert_eq!(files.filter(is_silent).collect::<Vec<_>>(), [] as [std::path::PathBuf; 0]);
}

/// Code acts on an error's kind, so a class that was renamed would change what the lab does, in silence.
#[test]
fn each_class_that_has_a_kind_is_raised_somewhere() {
    let mut sources = sources();
    let error = sources.remove(&vec!["error".to_owned()]).unwrap();
    let table = error.split_once("const KINDS").unwrap().1.split_once("\n];").unwrap().0;
    let classes: Vec<_> = Regex::new(r"\b[A-Z]+_[A-Z_.]+").unwrap().find_iter(table).map(|it| it.as_str()).collect();
    // Older rulebooks raise some of Delta's classes under the lab's prefix.
    let is_raised = |class: &&str| {
        let spellings = [format!("\"{class}"), format!("newer_error(\"{}", class.replacen("LAB_", "DELTA_", 1))];
        sources.values().any(|text| spellings.iter().any(|it| text.contains(it)))
    };
    assert!(classes.len() > 20);
    assert_eq!(classes.into_iter().filter(|class| !is_raised(class)).collect::<Vec<_>>(), [""; 0]);
}
