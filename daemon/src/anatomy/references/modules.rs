//! Imports: the file or folder that one leads to, and what can be taken from there.

use std::rc::Rc;

use super::file::{DEFAULT_EXPORT, Definition, File};
use super::meaning::{Meaning, Missing, Want};
use super::resolver::Resolver;
use super::scopes::Side;
use crate::anatomy::paths::{folder_of, is_directly_in};
use crate::syntax::facts::{Term, WHOLE_EXPORT};
use crate::syntax::{Kind, Lookup};

impl Missing {
    /// A relative path or a bundler's alias, and not the name of a package.
    pub fn may_be_the_projects(&self) -> bool {
        self.module.starts_with(['.', '~', '#', '$', '/']) || self.module.starts_with("@/")
    }
}

impl Resolver<'_> {
    pub(super) fn module(&self, from: &Rc<File>, written: &str) -> Meaning {
        // In Rust the importing file matters, and elsewhere only its folder.
        let place = if from.is_in("rust") {
            &from.path
        } else {
            folder_of(&from.path)
        };
        let key = (format!("{}:{place}", from.language.family), written.to_owned());
        self.modules.get_or(key, Meaning::Unknown, || {
            let found = match from.language.lookup {
                Lookup::Folder => self
                    .imports
                    .folder(written)
                    .map(|folder| Meaning::Package(folder.into())),
                _ => self.module_file(from, written).map(Meaning::Module),
            };
            found.unwrap_or_else(|| Meaning::missing(written))
        })
    }

    fn module_file(&self, from: &File, written: &str) -> Option<Rc<File>> {
        self.file_at(self.imports.module(&from.path, written)?)
    }

    /// A Python package needs no file of its own, so a module may still be found below one that is missing.
    pub(super) fn member_of_missing(&self, from: &Rc<File>, missing: &Missing, name: &str) -> Meaning {
        let mut path = missing.path.clone();
        path.push(name.to_owned());
        if from.is_in("python") {
            let dot = if missing.module.ends_with('.') { "" } else { "." };
            let below = format!("{}{dot}{}", missing.module, path.join("."));
            if let found @ Meaning::Module(_) = self.module(from, &below) {
                return found;
            }
        }
        Meaning::Missing(Rc::new(Missing {
            module: missing.module.clone(),
            path,
        }))
    }

    pub(super) fn member_of_module(&self, file: &Rc<File>, name: &str, want: Want) -> Option<Meaning> {
        self.exports.get_or((file.id, None, name.to_owned(), want), None, || {
            let is_exported_apart = file.is_in("ecmascript");
            let renamed = is_exported_apart.then(|| self.aliased(file, None, Side::Outside, name, want));
            let found = renamed
                .flatten()
                .or_else(|| self.in_scope(file, None, Side::Outside, name, want));
            match found {
                Some(found) if !found.is_unknown() => Some(found),
                _ => self.implied_member(file, name, want),
            }
        })
    }

    /// What a module has without saying so.
    fn implied_member(&self, file: &Rc<File>, name: &str, want: Want) -> Option<Meaning> {
        match file.language.family {
            "python" if file.path.ends_with("__init__.py") => {
                self.module_file(file, &format!(".{name}")).map(Meaning::Module)
            }
            "rust" if name == "super" => Some(self.module(file, name)),
            "ecmascript" if name == DEFAULT_EXPORT => {
                Some(self.whole_export(file).unwrap_or_else(|| Meaning::Module(file.clone())))
            }
            "ecmascript" => {
                let whole = self.whole_export(file)?;
                self.one_step_down(None, || Some(self.member(file, whole, name, want)))
            }
            _ => None,
        }
    }

    /// What `module.exports = …` has put in the module's place.
    pub(super) fn whole_export(&self, file: &Rc<File>) -> Option<Meaning> {
        let whole = self.aliased(file, None, Side::Outside, WHOLE_EXPORT, Want::Anything)?;
        match &whole {
            Meaning::Module(inner) => self.one_step_down(None, || self.whole_export(inner)).or(Some(whole)),
            _ => Some(whole),
        }
    }

    /// A folder may hold a package and its tests. Without `package`, the tests are not meant.
    pub(super) fn member_of_package(
        &self,
        folder: &str,
        package: Option<&str>,
        name: &str,
        want: Want,
    ) -> Option<Meaning> {
        let mut files = self.files_defining(name, "go", |path| is_directly_in(path, folder));
        files.retain(|file| match package {
            Some(package) => file.facts.package == package,
            None => !file.facts.package.ends_with("_test"),
        });
        let mut found: Vec<Definition> = files.iter().flat_map(|file| file.children_named(None, name)).collect();
        found.retain(|definition| definition.kind() != Kind::Method);
        Meaning::of(found, want)
    }

    /// A Go package may be called otherwise than its folder, which only its own files say.
    pub(super) fn package_called(&self, from: &Rc<File>, name: &str) -> Option<Meaning> {
        for alias in &from.facts.aliases {
            if let Term::Module(written) = from.facts.term(alias.target)
                && let Some(first) = self.module_file(from, from.facts.names.get(written))
                && first.facts.package == name
            {
                return Some(Meaning::Package(folder_of(&first.path).into()));
            }
        }
        None
    }
}
