//! The names by which code outside a package reaches a file in it. The file's path need not hold them.

use std::cell::RefCell;
use std::io::Read;
use std::path::Path;

use foldhash::HashMap;

use crate::anatomy::paths::{extension_of, folders_above, join};
use crate::error::OrWarn;
use crate::project::files;
use crate::text::{self, regex};

/// A package's name stands near the top of its file.
const OPENING_BYTES: u64 = 16 << 10;

#[derive(Clone)]
pub struct Package {
    /// A crate's name, a Go module's path, or the name of an npm or Dart package.
    pub name: String,
    /// Of its manifest.
    pub folder: String,
}

pub struct Packages<'a> {
    root: &'a Path,
    /// By a manifest's path. `None` if there is no such file, or if it names no package.
    names: RefCell<HashMap<String, Option<String>>>,
}

impl<'a> Packages<'a> {
    pub fn new(root: &'a Path) -> Self {
        Self {
            root,
            names: RefCell::default(),
        }
    }

    /// The innermost one that holds the file.
    pub fn around(&self, path: &str) -> Option<Package> {
        let (manifest, name_in): (&str, fn(&str) -> Option<String>) = match extension_of(path)? {
            "rs" => ("Cargo.toml", crate_name),
            "go" => ("go.mod", go_module),
            "dart" => ("pubspec.yaml", dart_package),
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => ("package.json", npm_package),
            _ => return None,
        };
        let mut names = self.names.borrow_mut();
        folders_above(path).find_map(|folder| {
            let name = names
                .entry(join(folder, manifest))
                .or_insert_with_key(|manifest| name_in(&self.opening_of(manifest)?));
            Some(Package {
                name: name.clone()?,
                folder: folder.to_owned(),
            })
        })
    }

    /// What a Go file's `package` line says.
    pub fn declared_in(&self, path: &str) -> Option<String> {
        if !path.ends_with(".go") {
            return None;
        }
        let opening = self.opening_of(path)?;
        Some(regex!(r"(?m)^package\s+(\w+)\s*(?:$|;|/[/*])").captures(&opening)?[1].to_owned())
    }

    fn opening_of(&self, path: &str) -> Option<String> {
        if !self.root.join(path).is_file() {
            return None;
        }
        let mut bytes = Vec::new();
        files::confine(self.root, path)
            .and_then(|real| files::open(&real)?.take(OPENING_BYTES).read_to_end(&mut bytes))
            .or_warn("cannot read the name of a package")?;
        Some(text::without_bom(&String::from_utf8_lossy(&bytes)).to_owned())
    }
}

/// A library may have another name than its package.
fn crate_name(manifest: &str) -> Option<String> {
    let named = regex!(r#"(?m)^\[(package|lib)\].*\n(?:(?:[^\[\n].*)?\n)*?\s*name\s*=\s*["']([\w-]+)"#);
    let found = named.captures_iter(manifest).max_by_key(|found| &found[1] == "lib")?;
    Some(found[2].replace('-', "_"))
}

fn go_module(manifest: &str) -> Option<String> {
    Some(regex!(r#"(?m)^module\s+"?([^\s"]+)"#).captures(manifest)?[1].to_owned())
}

fn dart_package(manifest: &str) -> Option<String> {
    Some(regex!(r#"(?m)^name:\s*["']?(\w+)"#).captures(manifest)?[1].to_owned())
}

fn npm_package(manifest: &str) -> Option<String> {
    let fields: serde_json::Value = serde_json::from_str(manifest).ok()?;
    Some(fields["name"].as_str()?.to_owned())
}
