//! How well a definition fits a typed name and its qualifiers.

use anyhow::Result;
use foldhash::HashSet;

use super::name::{Name, Reading, parts};
use super::packages::Packages;
use crate::anatomy::index::{Index, Symbol};
use crate::anatomy::paths::{folder_of, stem_of};
use crate::anatomy::skimming::Stored;
use crate::anatomy::terms;
use crate::syntax::{Kind, Language};

/// The least is the best, and earlier fields count first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fit {
    /// A C++ member outside its class, which names the class but not the namespaces asked for. It may rely on
    /// `using namespace`, so it counts beside a declaration that fits, and never alone.
    pub lacks_namespaces: bool,
    /// An `impl` block or a heading bears the name of something else.
    is_stand_in: bool,
    is_spelt_otherwise: bool,
    qualified: Qualified,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Qualified {
    /// The last qualifier is its owner, or one of its file's places if it has none.
    Directly,
    /// The name starts with its crate's, but it cannot be reached from outside that.
    Privately,
    InOtherCase,
    FromFurtherOut,
}

/// What holds a file's definitions, from the outermost in: folders, packages, the file and its namespaces.
#[derive(Default)]
struct Places {
    names: Vec<String>,
    /// From here on they hold its top level directly. Only Go never passes a name on to an outer package.
    first_direct: usize,
    crate_name: Option<String>,
}

pub struct Judge<'a> {
    pub name: &'a Name<'a>,
    /// The qualifiers that some type has as its exact name.
    types: HashSet<&'a str>,
    packages: Packages<'a>,
}

impl<'a> Judge<'a> {
    pub fn new(index: &'a Index, name: &'a Name<'a>) -> Result<Self> {
        let mut types = HashSet::default();
        for qualifier in name.qualifiers().collect::<HashSet<_>>() {
            if is_a_type(index, qualifier)? {
                types.insert(qualifier);
            }
        }
        Ok(Self {
            name,
            types,
            packages: Packages::new(&index.root),
        })
    }

    /// Whether a file that does not define `qualifier` may still be in a place of that name.
    pub fn may_lie_in(&self, path: &str, qualifier: &str) -> bool {
        let joined = terms::joined(qualifier);
        let holds_it = |place: &str| terms::joined(place).contains(&joined);
        // Asking a package's name reads files, and such names are in lower case.
        let is_package = || {
            self.packages
                .around(path)
                .is_some_and(|package| holds_it(&package.name))
                || self.packages.declared_in(path).is_some_and(|name| holds_it(&name))
        };
        holds_it(path) || (!qualifier.contains(char::is_uppercase) && is_package())
    }

    /// The best fit of any reading. `symbols` are those of its file.
    pub fn fit(&self, path: &str, symbol: &Symbol, symbols: &[Symbol]) -> Option<Fit> {
        let readings = self.name.readings.iter();
        readings
            .filter(|reading| reading.may_be(&symbol.name) && (!reading.is_macro || is_rust_macro(path, symbol)))
            .filter_map(|reading| self.fit_of(reading, path, symbol, symbols))
            .min()
    }

    fn fit_of(&self, reading: &Reading, path: &str, symbol: &Symbol, symbols: &[Symbol]) -> Option<Fit> {
        let fit = Fit {
            lacks_namespaces: false,
            is_stand_in: matches!(symbol.kind, Kind::Impl | Kind::Heading),
            is_spelt_otherwise: reading.name != symbol.name,
            qualified: Qualified::Directly,
        };
        let Some(last) = reading.qualifiers.last() else {
            return Some(fit);
        };
        let (places, owners) = (self.places(path, symbol, symbols), owners(symbol, symbols));
        if let Some(qualified) = self.qualified(&reading.qualifiers, &places, &owners) {
            let is_named_from_outside = places.crate_name.as_deref() == Some(reading.qualifiers[0]);
            let is_private = is_named_from_outside && !is_public_in_rust(path, symbol);
            let at_best = if is_private { Qualified::Privately } else { qualified };
            return Some(Fit {
                qualified: qualified.max(at_best),
                ..fit
            });
        }
        let may_lack_namespaces = is_outside_its_class(path, symbol) && owners.last() == Some(last);
        may_lack_namespaces.then_some(Fit {
            lacks_namespaces: true,
            ..fit
        })
    }

    /// The qualifiers must all be among the symbol's scopes, in their order.
    fn qualified(&self, qualifiers: &[&str], places: &Places, owners: &[&str]) -> Option<Qualified> {
        let &last = qualifiers.last()?;
        let mut scopes = places.names.iter().map(String::as_str).chain(owners.iter().copied());
        for qualifier in qualifiers {
            scopes.find(|scope| self.means(qualifier, scope))?;
        }
        // A file that is named after one type may hold others too.
        if self.types.contains(last) && !owners.is_empty() && !owners.contains(&last) {
            return None;
        }
        let direct: Vec<&str> = match owners.last() {
            Some(&owner) => vec![owner],
            None => places.names[places.first_direct..].iter().map(String::as_str).collect(),
        };
        Some(if direct.contains(&last) {
            Qualified::Directly
        } else if direct.iter().any(|scope| self.means(last, scope)) {
            Qualified::InOtherCase
        } else {
            Qualified::FromFurtherOut
        })
    }

    /// A type's exact name stands for nothing that is spelt otherwise.
    fn means(&self, qualifier: &str, scope: &str) -> bool {
        scope == qualifier || (!self.types.contains(qualifier) && terms::joined(scope) == terms::joined(qualifier))
    }

    fn places(&self, path: &str, symbol: &Symbol, symbols: &[Symbol]) -> Places {
        let mut places = Places::default();
        let mut folders = folder_of(path);
        if let Some(package) = self.packages.around(path) {
            places.add(&package.folder);
            places.add(&package.name);
            folders = &folders[package.folder.len()..];
            places.crate_name = path.ends_with(".rs").then_some(package.name);
        }
        places.add(folders);
        if let Some(declared) = self.packages.declared_in(path) {
            places.first_direct = places.names.len().saturating_sub(1);
            places.add(&declared);
        }
        places.add(stem_of(path));
        // `namespace App;` holds what follows it, without being its parent.
        for module in symbols
            .iter()
            .filter(|it| it.kind == Kind::Module && it.line < symbol.line)
        {
            let is_declared = module.signature.starts_with("namespace") || module.signature.starts_with("package");
            if is_declared && !is_c(path) {
                places.add(&module.owner);
                places.add(&module.name);
            }
        }
        places
    }
}

impl Places {
    fn add(&mut self, written: &str) {
        self.names.extend(parts(written).map(str::to_owned));
    }
}

fn is_a_type(index: &Index, name: &str) -> Result<bool> {
    // SQL ignores case, so a table's spelling says nothing.
    let is_type = |kind: Kind| kind == Kind::Type || (kind.has_methods() && kind != Kind::Table);
    for file in index.files_defining(name)? {
        let symbols = index.stored_symbols(file)?;
        let mut lines = symbols.lines().map(Stored);
        if lines.any(|line| line.name() == name && line.kind().is_some_and(is_type)) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A procedural macro is written as a function.
fn is_rust_macro(path: &str, symbol: &Symbol) -> bool {
    path.ends_with(".rs") && (symbol.kind == Kind::Macro || symbol.signature.contains("-> TokenStream"))
}

fn is_public_in_rust(path: &str, symbol: &Symbol) -> bool {
    let is_in_library = parts(folder_of(path)).any(|folder| folder == "src");
    is_in_library && (symbol.signature.starts_with("pub ") || symbol.kind == Kind::Macro)
}

/// C or C++.
pub fn is_c(path: &str) -> bool {
    Language::of(path).is_some_and(|language| language.family == "c")
}

/// As `void Job::run() {}` is.
pub fn is_outside_its_class(path: &str, symbol: &Symbol) -> bool {
    let after_qualifiers = symbol.signature.split("::").skip(1);
    is_c(path)
        && after_qualifiers
            .map(str::trim_start)
            .any(|rest| rest.starts_with(&symbol.name))
}

/// From the outermost in.
fn owners<'a>(symbol: &'a Symbol, symbols: &'a [Symbol]) -> Vec<&'a str> {
    let parent_of = |symbol: &Symbol| symbols.get(symbol.parent?.0 as usize);
    let mut written: Vec<&str> = Vec::new();
    for held in std::iter::successors(Some(symbol), |held| parent_of(held)).take(symbols.len()) {
        let holder = parent_of(held).map(|holder| holder.name.as_str());
        if holder != Some(&held.owner) {
            written.push(&held.owner);
        }
        written.extend(holder);
    }
    written.into_iter().rev().flat_map(parts).collect()
}
