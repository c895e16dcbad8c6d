//! Languages that import by module name: Python, Go, Rust, and Java, PHP and C#.

use std::cell::OnceCell;

use foldhash::HashMap;

use super::{Resolver, endings, folder_of, folders_above, join, name_of};
use crate::text::regex;

/// Each maps a name in imports to a folder.
#[derive(Default)]
pub struct Manifests {
    go_modules: OnceCell<HashMap<String, String>>,
    crates: OnceCell<HashMap<String, String>>,
    psr4: OnceCell<HashMap<String, String>>,
}

/// `a::{b, c::{self, d as e}}` as `a::b`, `a::c::self` and `a::c::d`.
fn use_paths(tree: &str) -> Vec<String> {
    let (mut prefixes, mut paths) = (Vec::new(), Vec::new());
    for piece in tree.split_inclusive(['{', ',', '}']) {
        let name = piece
            .trim_end_matches(['{', ',', '}'])
            .split_whitespace()
            .next()
            .unwrap_or_default();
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

/// The path itself, then without its last part, and so on.
fn shortenings(path: &str) -> impl Iterator<Item = &str> {
    std::iter::once(path).chain(folders_above(path))
}

impl Resolver<'_> {
    fn named_folders(&self, manifest: &'static str, name: &regex::Regex) -> HashMap<String, String> {
        self.manifests(manifest)
            .filter_map(|(folder, text)| Some((name.captures(&text)?[1].to_owned(), folder.to_owned())))
            .collect()
    }

    pub(super) fn python(&self, from: &str, statement: &str) -> Vec<usize> {
        let Some((head, names)) = statement.split_once("import ") else {
            return Vec::new();
        };
        let package = head.trim_start_matches("from").trim();
        let dots = package.len() - package.trim_start_matches('.').len();
        let module = |path: &str| {
            [format!("{path}.py"), join(path, "__init__.py")]
                .iter()
                .find_map(|file| match dots {
                    0 => self.ending_in(from, file).filter(|&at| {
                        // An absolute import starts outside every package.
                        let source_root = self.paths[at].strip_suffix(file.as_str()).unwrap_or_default();
                        self.at(&format!("{source_root}__init__.py")).is_none()
                    }),
                    _ => self.at(&join(folders_above(from).nth(dots - 1)?, file)),
                })
        };
        let package = package[dots..].replace('.', "/");
        let names = names
            .split(',')
            .filter_map(|name| name.trim_matches(['(', ')', ' ', '\\']).split(' ').next());
        names
            .filter_map(|name| {
                module(&join(&package, &name.replace('.', "/")))
                    .or_else(|| module(&package).filter(|_| !head.is_empty()))
            })
            .collect()
    }

    pub(super) fn go(&self, from: &str, import: &str) -> Vec<usize> {
        let modules = self
            .modules
            .go_modules
            .get_or_init(|| self.named_folders("go.mod", regex!(r"(?m)^module\s+(\S+)")));
        let folder = shortenings(import)
            .find_map(|name| Some(join(modules.get(name)?, import[name.len()..].trim_start_matches('/'))));
        let mut files = folder
            .as_ref()
            .map(|folder| self.package(&join(folder, name_of(from)), folder))
            .unwrap_or_default();
        files.retain(|&at| Some(folder_of(self.paths[at])) == folder.as_deref());
        files
    }

    pub(super) fn rust(&self, from: &str, tree: &str) -> Vec<usize> {
        let crates = self.modules.crates.get_or_init(|| {
            let named = self.named_folders("Cargo.toml", regex!(r#"\[package\][^\[]*?\bname\s*=\s*"([^"]+)""#));
            named
                .into_iter()
                .map(|(name, folder)| (name.replace('-', "_"), join(&folder, "src")))
                .collect()
        });
        let is_folder_module = matches!(name_of(from), "mod.rs" | "lib.rs" | "main.rs");
        let own = if is_folder_module {
            folder_of(from)
        } else {
            from.trim_end_matches(".rs")
        };
        let file_of = |module: &str| {
            self.at(&format!("{module}.rs"))
                .or_else(|| self.at(&join(module, "mod.rs")))
        };
        let crate_root = |folder: &str| {
            ["lib.rs", "main.rs"]
                .iter()
                .find_map(|name| self.at(&join(folder, name)))
        };
        let resolve = |path: &String| {
            let path = path.replace("::", "/").replace("super/", "../").replace("self/", "./");
            let (first, rest) = path.split_once('/').unwrap_or((&path, ""));
            let (base, rest) = match first {
                "crate" => (folders_above(from).find(|folder| crate_root(folder).is_some())?, rest),
                "." | ".." => (own, path.as_str()),
                child if file_of(&join(own, child)).is_some() => (own, path.as_str()),
                other => (crates.get(other)?.as_str(), rest),
            };
            shortenings(rest)
                .map(|rest| join(base, rest))
                .find_map(|module| file_of(&module).or_else(|| crate_root(&module)))
        };
        use_paths(tree).iter().filter_map(resolve).collect()
    }

    /// A class in a namespace, a member of one, or a whole namespace.
    pub(super) fn qualified(&self, from: &str, import: &str) -> Vec<usize> {
        let extension = from.rsplit('.').next().unwrap_or_default();
        if import.ends_with(".php") {
            return self.path(from, import).into_iter().collect();
        }
        let path = import.trim_start_matches('\\').replace(['.', '\\'], "/");
        let class = |name: &str| {
            self.ending_in(from, &format!("{name}.{extension}"))
                .filter(|_| name.contains('/'))
        };
        match shortenings(&path)
            .take(2)
            .find_map(class)
            .or_else(|| self.autoloaded(&path).filter(|_| extension == "php"))
        {
            Some(file) => vec![file],
            // A C# project's root namespace is rarely a folder, and `System` is never the project's.
            None if extension == "cs" && !path.starts_with("System") && !path.starts_with("Microsoft") => {
                endings(&path)
                    .map(|ending| self.package(from, ending))
                    .find(|files| !files.is_empty())
                    .unwrap_or_default()
            }
            None => self.package(from, &path),
        }
    }

    fn autoloaded(&self, class: &str) -> Option<usize> {
        let prefixes = self.modules.psr4.get_or_init(|| {
            let mut prefixes = HashMap::default();
            for (folder, text) in self.manifests("composer.json") {
                let manifest: serde_json::Value = serde_json::from_str(&text).unwrap_or_default();
                for (prefix, target) in ["autoload", "autoload-dev"]
                    .iter()
                    .filter_map(|key| manifest[key]["psr-4"].as_object())
                    .flatten()
                {
                    let target = target.as_str().or(target[0].as_str()).unwrap_or_default();
                    prefixes.insert(prefix.trim_end_matches('\\').replace('\\', "/"), join(folder, target));
                }
            }
            prefixes
        });
        folders_above(class).find_map(|prefix| {
            self.at(&join(
                prefixes.get(prefix)?,
                &format!("{}.php", class[prefix.len()..].trim_start_matches('/')),
            ))
        })
    }
}
