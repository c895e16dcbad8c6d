//! Python: `import a.b` and `from .a import b`.

use super::sources::Sources;
use crate::anatomy::paths::{folders_above, join};

pub fn resolve(sources: &Sources, from: &str, statement: &str) -> Vec<usize> {
    let Some((from_clause, names)) = statement.split_once("import ") else {
        return Vec::new();
    };
    let written = from_clause.trim_start_matches("from").trim();
    let package = written.trim_start_matches('.');
    let search = Search {
        sources,
        from,
        leading_dots: written.len() - package.len(),
    };
    let package = package.replace('.', "/");

    let mut files = Vec::new();
    for name in names.split(',') {
        let name = name.trim_matches(['(', ')', ' ', '\\']);
        let without_alias = name.split_once(' ').map_or(name, |(name, _)| name);
        if let Some(module) = search.module(&join(&package, &without_alias.replace('.', "/"))) {
            files.push(module);
        } else if !from_clause.is_empty() {
            // It is no module, so the package itself defines it.
            files.extend(search.module(&package));
        }
    }
    files
}

/// `a.b`, or `..a`.
pub fn module(sources: &Sources, from: &str, written: &str) -> Option<usize> {
    let dotted = written.trim_start_matches('.');
    let search = Search {
        sources,
        from,
        leading_dots: written.len() - dotted.len(),
    };
    search.module(&dotted.replace('.', "/"))
}

struct Search<'a, 'paths> {
    sources: &'a Sources<'paths>,
    from: &'a str,
    /// None in an absolute import.
    leading_dots: usize,
}

impl Search<'_, '_> {
    fn module(&self, path: &str) -> Option<usize> {
        self.file(&format!("{path}.py"))
            .or_else(|| self.file(&join(path, "__init__.py")))
    }

    fn file(&self, path: &str) -> Option<usize> {
        if self.leading_dots > 0 {
            let base = folders_above(self.from).nth(self.leading_dots - 1)?;
            return self.sources.at(&join(base, path));
        }
        let file = self.sources.ending_in(self.from, path)?;
        // An absolute import starts outside every package.
        let source_root = self.sources.path(file).strip_suffix(path)?;
        let is_in_a_package = self.sources.at(&format!("{source_root}__init__.py")).is_some();
        (!is_in_a_package).then_some(file)
    }
}
