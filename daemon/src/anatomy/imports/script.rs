//! JavaScript and TypeScript: relative paths, `paths` aliases, and workspace packages.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use foldhash::HashMap;
use serde_json::Value;

use super::sources::Sources;
use crate::anatomy::paths::{folder_of, folders_above, join};
use crate::error::OrWarn;
use crate::text;

const ENDINGS: [&str; 10] = [
    ".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts", ".vue",
];
const COMPILED_ENDINGS: [&str; 4] = [".js", ".jsx", ".mjs", ".cjs"];
const DEEPEST_EXTENDS: usize = 8;

#[derive(Default)]
pub struct Packages {
    aliases_by_config: RefCell<HashMap<String, Rc<Aliases>>>,
    by_name: OnceCell<HashMap<String, Package>>,
}

struct Package {
    folder: String,
    /// Its package.json.
    manifest: Value,
}

/// What a tsconfig says, with what it inherits.
struct Aliases {
    base_url: Option<String>,
    paths: Option<Patterns>,
}

#[derive(Clone)]
struct Patterns {
    /// Of the file that states them.
    folder: String,
    table: Value,
}

impl Packages {
    pub fn resolve(&self, sources: &Sources, from: &str, import: &str) -> Option<usize> {
        if import.starts_with('.') {
            return module_at(sources, &join(folder_of(from), import));
        }
        self.aliased(sources, from, import)
            .or_else(|| self.in_workspace(sources, from, import))
            .or_else(|| by_convention(sources, from, import))
    }

    fn aliased(&self, sources: &Sources, from: &str, import: &str) -> Option<usize> {
        let aliases = self.aliases(sources, &nearest_config(sources, from)?, 0);
        if let Some(patterns) = &aliases.paths {
            let base = aliases.base_url.as_ref().unwrap_or(&patterns.folder);
            if let Some(file) = first_module(sources, base, &mapped(&patterns.table, import)) {
                return Some(file);
            }
        }
        module_at(sources, &join(aliases.base_url.as_ref()?, import))
    }

    fn aliases(&self, sources: &Sources, config: &str, depth: usize) -> Rc<Aliases> {
        if let Some(known) = self.aliases_by_config.borrow().get(config) {
            return known.clone();
        }
        let aliases = Rc::new(self.read_aliases(sources, config, depth));
        let mut known = self.aliases_by_config.borrow_mut();
        known.entry(config.to_owned()).or_insert(aliases).clone()
    }

    fn read_aliases(&self, sources: &Sources, config: &str, depth: usize) -> Aliases {
        let folder = folder_of(config);
        let settings = sources
            .read(config)
            .map_or(Value::Null, |text| lenient_json(config, &text));
        let options = &settings["compilerOptions"];
        let mut base_url = options["baseUrl"].as_str().map(|base| join(folder, base));
        let mut paths = options.get("paths").map(|table| Patterns {
            folder: folder.to_owned(),
            table: table.clone(),
        });
        if depth < DEEPEST_EXTENDS {
            for other in related_configs(folder, &settings) {
                let inherited = self.aliases(sources, &other, depth + 1);
                base_url = base_url.or_else(|| inherited.base_url.clone());
                paths = paths.or_else(|| inherited.paths.clone());
            }
        }
        Aliases { base_url, paths }
    }

    fn in_workspace(&self, sources: &Sources, from: &str, import: &str) -> Option<usize> {
        let packages = self.by_name.get_or_init(|| read_packages(sources));
        if import.starts_with('#') {
            let package_in = |folder| packages.values().find(|package| package.folder == folder);
            let own = folders_above(from).find_map(package_in)?;
            return first_module(sources, &own.folder, &mapped(&own.manifest["imports"], import));
        }
        let (name, subpath) = split_package_name(import);
        let package = packages.get(name)?;
        first_module(sources, &package.folder, &package.targets_of(subpath))
    }
}

impl Package {
    /// Where `subpath`, which is empty or starts with a slash, may lead. The likeliest comes first.
    fn targets_of(&self, subpath: &str) -> Vec<String> {
        let mut targets = mapped(&self.manifest["exports"], &format!(".{subpath}"));
        if subpath.is_empty() {
            for key in ["source", "exports", "module", "main"] {
                targets.extend(self.manifest[key].as_str().map(str::to_owned));
            }
        }
        // Those entries often name build output, which is not indexed.
        targets.extend([format!("src{subpath}"), format!(".{subpath}")]);
        targets
    }
}

/// A package without a name goes by its folder.
fn read_packages(sources: &Sources) -> HashMap<String, Package> {
    let mut packages = HashMap::default();
    for file in sources.manifests("package.json") {
        let manifest = lenient_json(&join(file.folder, "package.json"), &file.text);
        let name = manifest["name"].as_str().unwrap_or(file.folder).to_owned();
        packages.insert(
            name,
            Package {
                folder: file.folder.to_owned(),
                manifest,
            },
        );
    }
    packages
}

/// `@scope/name` and `/inner`, or `name` and `/inner`.
fn split_package_name(import: &str) -> (&str, &str) {
    let slashes_in_name = usize::from(import.starts_with('@'));
    let end = import.match_indices('/').nth(slashes_in_name);
    import.split_at(end.map_or(import.len(), |(at, _)| at))
}

/// SvelteKit, Nuxt and Vue's tools define these aliases in files that are generated, or that are code.
fn by_convention(sources: &Sources, from: &str, import: &str) -> Option<usize> {
    let (alias, path) = import.split_once('/').unwrap_or((import, ""));
    let roots: &[&str] = match alias {
        "$lib" => &["src/lib"],
        "@" | "~" => &["src", "app", ""],
        _ => return None,
    };
    let is_a_package = |folder: &&str| sources.at(&join(folder, "package.json")).is_some();
    let package = folders_above(from).find(is_a_package).unwrap_or("");
    roots
        .iter()
        .find_map(|root| module_at(sources, &join(&join(package, root), path)))
}

fn nearest_config(sources: &Sources, from: &str) -> Option<String> {
    folders_above(from)
        .flat_map(|folder| [join(folder, "tsconfig.json"), join(folder, "jsconfig.json")])
        .find(|config| sources.at(config).is_some())
}

/// The project's own files that a tsconfig extends or refers to, the one that takes precedence first.
fn related_configs(folder: &str, settings: &Value) -> Vec<String> {
    let extended = strings(&settings["extends"]).into_iter().rev();
    extended
        .chain(strings(&settings["references"]))
        .filter(|other| other.starts_with('.'))
        .map(|other| join(folder, &format!("{}.json", other.trim_end_matches(".json"))))
        .collect()
}

fn first_module(sources: &Sources, folder: &str, targets: &[String]) -> Option<usize> {
    targets
        .iter()
        .find_map(|target| module_at(sources, &join(folder, target)))
}

fn module_at(sources: &Sources, path: &str) -> Option<usize> {
    // TypeScript imports name the compiled file.
    let bare = COMPILED_ENDINGS.iter().find_map(|ending| path.strip_suffix(ending));
    let with_ending = |stem: &str| ENDINGS.iter().find_map(|ending| sources.at(&format!("{stem}{ending}")));
    sources
        .at(path)
        .or_else(|| with_ending(bare.unwrap_or(path)))
        .or_else(|| with_ending(&join(path, "index")))
}

/// Comments and trailing commas are allowed. A broken file says nothing.
fn lenient_json(path: &str, text: &str) -> Value {
    jsonc_parser::parse_to_serde_value(text::without_bom(text), &Default::default())
        .or_warn(&format!("cannot read {path}"))
        .unwrap_or_default()
}

/// Every string in a value, however deeply it is nested in conditions.
fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

/// What `wanted` becomes under a table of patterns. The pattern that leaves least to its `*` wins.
fn mapped(table: &Value, wanted: &str) -> Vec<String> {
    let Some(table) = table.as_object() else {
        return Vec::new();
    };
    let matching = table
        .iter()
        .filter_map(|(pattern, targets)| Some((star_in(pattern, wanted)?, targets)));
    let Some((star, targets)) = matching.min_by_key(|(star, _)| star.len()) else {
        return Vec::new();
    };
    strings(targets)
        .iter()
        .map(|target| target.replace('*', star))
        .collect()
}

/// The text that the pattern's `*` stands for, if `wanted` matches. Empty for a pattern without one.
fn star_in<'a>(pattern: &str, wanted: &'a str) -> Option<&'a str> {
    match pattern.split_once('*') {
        Some((before, after)) => wanted.strip_prefix(before)?.strip_suffix(after),
        None => (pattern == wanted).then_some(""),
    }
}
