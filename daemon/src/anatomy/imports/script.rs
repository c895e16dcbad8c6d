//! JavaScript and TypeScript: relative paths, `paths` aliases, and workspace packages.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use foldhash::HashMap;
use serde_json::Value;

use super::{Resolver, folder_of, folders_above, join};

const ENDINGS: [&str; 9] = [".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts"];
const DEEPEST_EXTENDS: usize = 8;

#[derive(Default)]
pub struct Manifests {
    /// By the path of the tsconfig.
    aliases: RefCell<HashMap<String, Rc<Aliases>>>,
    /// By name: the package's folder and its package.json.
    packages: OnceCell<HashMap<String, (String, Value)>>,
}

#[derive(Default)]
struct Aliases {
    base: Option<String>,
    /// The folder of the file that states them, and the patterns.
    paths: Option<(String, Value)>,
}

fn lenient_json(text: &str) -> Value {
    jsonc_parser::parse_to_serde_value(crate::text::without_bom(text), &Default::default()).unwrap_or_default()
}

/// Every string in a value, however deeply it is nested in conditions.
fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.values().flat_map(strings).collect(),
        other => other.as_str().into_iter().collect(),
    }
}

/// What `wanted` becomes under a table of patterns, in which one `*` may stand for any text.
fn mapped(table: &Value, wanted: &str) -> Vec<String> {
    let patterns = table
        .as_object()
        .into_iter()
        .flatten()
        .filter_map(|(pattern, targets)| {
            let star = match pattern.split_once('*') {
                Some((before, after)) => wanted.strip_prefix(before)?.strip_suffix(after)?,
                None => (pattern == wanted).then_some("")?,
            };
            Some((star, targets))
        });
    let closest = patterns.min_by_key(|(star, _)| star.len());
    closest
        .into_iter()
        .flat_map(|(star, targets)| {
            strings(targets)
                .into_iter()
                .map(move |target| target.replace('*', star))
        })
        .collect()
}

impl Resolver<'_> {
    pub(super) fn script(&self, from: &str, import: &str) -> Option<usize> {
        if import.starts_with('.') {
            return self.module_at(&join(folder_of(from), import));
        }
        self.aliased(from, import).or_else(|| self.in_workspace(from, import))
    }

    fn module_at(&self, path: &str) -> Option<usize> {
        // TypeScript imports name the compiled file.
        let bare = [".js", ".jsx", ".mjs", ".cjs"]
            .iter()
            .find_map(|compiled| path.strip_suffix(compiled))
            .unwrap_or(path);
        let with_ending = |stem: &str| ENDINGS.iter().find_map(|ending| self.at(&format!("{stem}{ending}")));
        self.at(path)
            .or_else(|| with_ending(bare))
            .or_else(|| with_ending(&join(path, "index")))
    }

    fn aliased(&self, from: &str, import: &str) -> Option<usize> {
        let mut configs =
            folders_above(from).flat_map(|folder| ["tsconfig.json", "jsconfig.json"].map(|name| join(folder, name)));
        let aliases = self.aliases(&configs.find(|config| self.at(config).is_some())?, 0);
        let by_pattern = aliases.paths.as_ref().and_then(|(folder, table)| {
            mapped(table, import)
                .iter()
                .find_map(|target| self.module_at(&join(aliases.base.as_ref().unwrap_or(folder), target)))
        });
        by_pattern.or_else(|| self.module_at(&join(aliases.base.as_ref()?, import)))
    }

    fn aliases(&self, config: &str, depth: usize) -> Rc<Aliases> {
        if let Some(known) = self.scripts.aliases.borrow().get(config) {
            return known.clone();
        }
        let (folder, settings) = (folder_of(config), lenient_json(&self.read(config).unwrap_or_default()));
        let options = &settings["compilerOptions"];
        let mut aliases = Aliases {
            base: options["baseUrl"].as_str().map(|base| join(folder, base)),
            paths: options.get("paths").map(|table| (folder.to_owned(), table.clone())),
        };
        let related = strings(&settings["extends"])
            .into_iter()
            .rev()
            .chain(strings(&settings["references"]));
        for other in related
            .filter(|_| depth < DEEPEST_EXTENDS)
            .filter(|other| other.starts_with('.'))
        {
            let inherited = self.aliases(
                &join(folder, &format!("{}.json", other.trim_end_matches(".json"))),
                depth + 1,
            );
            aliases = Aliases {
                base: aliases.base.or_else(|| inherited.base.clone()),
                paths: aliases.paths.or_else(|| inherited.paths.clone()),
            };
        }
        self.scripts
            .aliases
            .borrow_mut()
            .entry(config.to_owned())
            .or_insert(aliases.into())
            .clone()
    }

    fn in_workspace(&self, from: &str, import: &str) -> Option<usize> {
        let packages = self.scripts.packages.get_or_init(|| {
            let manifests = self
                .manifests("package.json")
                .map(|(folder, text)| (folder.to_owned(), lenient_json(&text)));
            manifests
                .map(|package| (package.1["name"].as_str().unwrap_or(&package.0).to_owned(), package))
                .collect()
        });
        if import.starts_with('#') {
            let (folder, manifest) =
                folders_above(from).find_map(|above| packages.values().find(|(folder, _)| folder == above))?;
            return mapped(&manifest["imports"], import)
                .iter()
                .find_map(|target| self.module_at(&join(folder, target)));
        }
        let name_end = import
            .match_indices('/')
            .nth(usize::from(import.starts_with('@')))
            .map_or(import.len(), |(at, _)| at);
        let (name, inner) = import.split_at(name_end);
        let (folder, manifest) = packages.get(name)?;
        let mut targets = mapped(&manifest["exports"], &format!(".{inner}"));
        if inner.is_empty() {
            targets.extend(
                ["source", "exports", "module", "main"]
                    .iter()
                    .filter_map(|key| manifest[key].as_str())
                    .map(str::to_owned),
            );
        }
        // Those entries often name build output, which is not indexed.
        targets.extend([format!("src{inner}"), format!(".{inner}")]);
        targets.iter().find_map(|target| self.module_at(&join(folder, target)))
    }
}
