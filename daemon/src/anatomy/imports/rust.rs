//! Rust: `use` trees and `mod` lines.

use std::cell::OnceCell;

use foldhash::HashMap;

use super::sources::Sources;
use crate::anatomy::paths::{ancestors, folder_of, folders_above, join, name_of};
use crate::text::regex;

#[derive(Default)]
pub struct Crates {
    source_folders_by_name: OnceCell<HashMap<String, String>>,
}

impl Crates {
    pub fn resolve(&self, sources: &Sources, from: &str, tree: &str) -> Vec<usize> {
        use_paths(tree)
            .iter()
            .filter_map(|path| self.resolve_path(sources, from, path))
            .collect()
    }

    /// `crate`, `super`, `self`, another crate's name, `./name` for a `mod` line, or the file that its `#[path]` names.
    pub fn module(&self, sources: &Sources, from: &str, written: &str) -> Option<usize> {
        let own = folder_of_children(from);
        match written {
            "self" => sources.at(from),
            "crate" if is_a_root(from) => sources.at(from),
            "crate" => folders_above(from).find_map(|folder| crate_root(sources, folder)),
            "super" => module_file(sources, folder_of(own)).or_else(|| crate_root(sources, folder_of(own))),
            path if path.ends_with(".rs") => sources.at(&join(folder_of(from), path)),
            child if child.starts_with("./") => {
                let beside = || module_file(sources, &join(folder_of(from), child));
                module_file(sources, &join(own, child)).or_else(beside)
            }
            name => {
                let crates = self.source_folders_by_name.get_or_init(|| read_crates(sources));
                sources.at(&join(crates.get(name)?, "lib.rs"))
            }
        }
    }

    fn resolve_path(&self, sources: &Sources, from: &str, path: &str) -> Option<usize> {
        let path = path.replace("::", "/").replace("super/", "../").replace("self/", "./");
        let (first, rest) = path.split_once('/').unwrap_or((&path, ""));
        if first == "crate" {
            let root = folders_above(from).find(|folder| crate_root(sources, folder).is_some())?;
            return deepest_module(sources, root, rest);
        }
        let own = folder_of_children(from);
        if matches!(first, "." | "..") || module_file(sources, &join(own, first)).is_some() {
            return deepest_module(sources, own, &path);
        }
        let crates = self.source_folders_by_name.get_or_init(|| read_crates(sources));
        deepest_module(sources, crates.get(first)?, rest)
    }
}

fn read_crates(sources: &Sources) -> HashMap<String, String> {
    let mut crates = HashMap::default();
    for manifest in sources.manifests("Cargo.toml") {
        if let Some(name) = regex!(r#"\[package\][^\[]*?\bname\s*=\s*"([^"]+)""#).captures(&manifest.text) {
            crates.insert(name[1].replace('-', "_"), join(manifest.folder, "src"));
        }
    }
    crates
}

/// `a::{b, c::{self, d as e}}` as `a::b`, `a::c::self` and `a::c::d`.
fn use_paths(tree: &str) -> Vec<String> {
    let mut prefixes = Vec::new();
    let mut paths = Vec::new();
    for piece in tree.split_inclusive(['{', ',', '}']) {
        let mut words = piece.trim_end_matches(['{', ',', '}']).split_whitespace();
        let name = words.next().unwrap_or("");
        if piece.ends_with('{') {
            prefixes.push(name);
        } else if !name.is_empty() {
            paths.push(prefixes.concat() + name);
        }
        if piece.ends_with('}') {
            prefixes.pop();
        }
    }
    paths
}

/// Each test, example and program is a crate of its own.
fn is_a_root(file: &str) -> bool {
    let folder = folder_of(file);
    let is_beside_the_sources = matches!(name_of(folder), "tests" | "examples" | "benches") && !folder.contains("src/");
    matches!(name_of(file), "lib.rs" | "main.rs" | "build.rs") || is_beside_the_sources || folder.ends_with("src/bin")
}

fn folder_of_children(file: &str) -> &str {
    match name_of(file) {
        "mod.rs" | "lib.rs" | "main.rs" => folder_of(file),
        _ => file.trim_end_matches(".rs"),
    }
}

/// The last parts of a path may name items, which have no file of their own.
fn deepest_module(sources: &Sources, base: &str, path: &str) -> Option<usize> {
    ancestors(path).find_map(|path| {
        let module = join(base, path);
        module_file(sources, &module).or_else(|| crate_root(sources, &module))
    })
}

fn module_file(sources: &Sources, module: &str) -> Option<usize> {
    sources
        .at(&format!("{module}.rs"))
        .or_else(|| sources.at(&join(module, "mod.rs")))
}

fn crate_root(sources: &Sources, folder: &str) -> Option<usize> {
    sources
        .at(&join(folder, "lib.rs"))
        .or_else(|| sources.at(&join(folder, "main.rs")))
}
