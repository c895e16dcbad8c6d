//! The plugins that are installed in Claude Code, which may bring hooks of their own.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

use crate::harness::disk;
use crate::harness::lenient::{self, Maybe, Present};
use crate::harness::other_hooks::Search;

/// `installed_plugins.json`, by `plugin@marketplace`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Installed<'a> {
    #[serde(borrow)]
    plugins: IndexMap<&'a str, Installs<'a>>,
}

/// A list of installs or, in older versions, just one.
#[derive(Deserialize)]
struct Installs<'a>(#[serde(borrow)] Vec<Install<'a>>, Maybe<Install<'a>>);

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Install<'a> {
    install_path: &'a str,
    /// Absent where it is installed for every project.
    project_path: Maybe<&'a str>,
    /// A copy of what the marketplace said of it.
    entry_declarations: Present<Listing<'a>>,
}

/// `known_marketplaces.json`, by name.
type Marketplaces<'a> = IndexMap<&'a str, Marketplace<'a>>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Marketplace<'a> {
    install_location: &'a str,
    source: MarketplaceSource<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct MarketplaceSource<'a> {
    #[serde(rename = "source")]
    kind: &'a str,
}

/// A marketplace's `marketplace.json`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Catalogue<'a> {
    #[serde(borrow)]
    plugins: Vec<Listing<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Listing<'a> {
    name: &'a str,
    hooks: Value,
    relative_source: Maybe<&'a str>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PluginSettings {
    enabled_plugins: IndexMap<String, Maybe<bool>>,
}

/// A later one of `settings_files` overrides an earlier one.
pub fn search_installed(search: &mut Search, store: &Path, settings_files: &[PathBuf], project_dirs: &[PathBuf]) {
    let installed = disk::json_or_null(&store.join("installed_plugins.json"));
    let installed: Installed = lenient::read(&installed);
    if installed.plugins.is_empty() {
        return;
    }
    let choices = choices_in(settings_files);
    let marketplaces = disk::json_or_null(&store.join("known_marketplaces.json"));
    let marketplaces: Marketplaces = lenient::read(&marketplaces);
    for (&id, Installs(listed, only)) in &installed.plugins {
        for install in listed.iter().chain(only.as_ref()) {
            let is_enabled = choices.get(id).copied().unwrap_or(install.is_for(project_dirs));
            if is_enabled {
                install.search(search, id, &marketplaces);
            }
        }
    }
}

/// Each plugin that is switched on or off.
fn choices_in(settings_files: &[PathBuf]) -> IndexMap<String, bool> {
    let mut choices = IndexMap::new();
    for file in settings_files {
        let settings: PluginSettings = lenient::read(&disk::json_or_null(file));
        for (id, choice) in settings.enabled_plugins {
            if let Some(is_enabled) = choice.get() {
                choices.insert(id, is_enabled);
            }
        }
    }
    choices
}

impl Install<'_> {
    fn is_for(&self, project_dirs: &[PathBuf]) -> bool {
        match self.project_path.get() {
            Some(project) => project_dirs.iter().any(|dir| dir.starts_with(project)),
            None => true,
        }
    }

    /// The marketplace may declare hooks for the plugin, and may hold its live copy.
    fn search(&self, search: &mut Search, id: &str, marketplaces: &Marketplaces) {
        let root = Path::new(self.install_path);
        search.in_plugin(root);
        let (name, marketplace_name) = id.split_once('@').unwrap_or((id, ""));
        let unknown = Marketplace::default();
        let marketplace = marketplaces.get(marketplace_name).unwrap_or(&unknown);
        let location = Path::new(marketplace.install_location);
        let Some(listing) = self.entry_declarations.as_ref() else {
            return search_catalogue(search, location, name, root);
        };
        search.in_declaration(&listing.hooks, root);
        if marketplace.source.kind == "directory"
            && let Some(source) = listing.relative_source.get()
        {
            search.in_plugin(&location.join(source));
        }
    }
}

fn search_catalogue(search: &mut Search, marketplace: &Path, plugin_name: &str, plugin_root: &Path) {
    let catalogue = disk::json_or_null(&marketplace.join(".claude-plugin/marketplace.json"));
    for listing in lenient::read::<Catalogue>(&catalogue).plugins {
        if listing.name == plugin_name {
            search.in_declaration(&listing.hooks, plugin_root);
        }
    }
}
