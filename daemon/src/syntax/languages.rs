//! The language table. A language is one entry here and one file in `queries/`.
//!
//! A query captures each definition under its `Kind` in lower case, with `@name` inside it, and `@owner` where
//! its type is named apart. `@import` captures what a file imports, and `@inner` a bracketed region to parse again.

use std::sync::OnceLock;

use tree_sitter::Query;

/// How an import names its target.
#[derive(Clone, Copy)]
pub enum ImportStyle {
    Script,
    Python,
    Go,
    Rust,
    /// A file's path, as in C.
    Path,
    /// A class in a namespace, as in Java.
    Qualified,
}

pub struct Language {
    pub imports: ImportStyle,
    pub name: &'static str,
    extensions: &'static [&'static str],
    query_source: &'static str,
    query: OnceLock<Query>,
}

macro_rules! languages {
    ($($name:literal {
        extensions: [$($extension:literal),+],
        grammar: $grammar:path,
        queries: [$($query:literal),+],
        imports: $imports:ident,
    })+) => {
        static LANGUAGES: [Language; [$($name),+].len()] = [$(Language {
            name: $name,
            imports: ImportStyle::$imports,
            extensions: &[$($extension),+],
            query_source: concat!($(include_str!(concat!("queries/", $query, ".scm"))),+),
            query: OnceLock::new(),
        }),+];

        /// The grammars take 18 MB. Outside `LANGUAGES`, they are linked only into a program that parses,
        /// and not into `wolfctl`, which only asks what language a file is in.
        fn grammar_named(name: &str) -> tree_sitter::Language {
            match name {
                $($name => $grammar.into(),)+
                _ => unreachable!("every language comes from this table"),
            }
        }
    };
}

languages! {
    "typescript" {
        extensions: ["ts", "mts", "cts"],
        grammar: tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        queries: ["ecmascript", "typescript"],
        imports: Script,
    }
    "tsx" {
        extensions: ["tsx"],
        grammar: tree_sitter_typescript::LANGUAGE_TSX,
        queries: ["ecmascript", "typescript"],
        imports: Script,
    }
    "javascript" {
        extensions: ["js", "jsx", "mjs", "cjs"],
        grammar: tree_sitter_javascript::LANGUAGE,
        queries: ["ecmascript", "javascript"],
        imports: Script,
    }
    "python" {
        extensions: ["py", "pyi"],
        grammar: tree_sitter_python::LANGUAGE,
        queries: ["python"],
        imports: Python,
    }
    "go" {
        extensions: ["go"],
        grammar: tree_sitter_go::LANGUAGE,
        queries: ["go"],
        imports: Go,
    }
    "rust" {
        extensions: ["rs"],
        grammar: tree_sitter_rust::LANGUAGE,
        queries: ["rust"],
        imports: Rust,
    }
    "java" {
        extensions: ["java"],
        grammar: tree_sitter_java::LANGUAGE,
        queries: ["java"],
        imports: Qualified,
    }
    "ruby" {
        extensions: ["rb", "rake", "gemspec"],
        grammar: tree_sitter_ruby::LANGUAGE,
        queries: ["ruby"],
        imports: Path,
    }
    "php" {
        extensions: ["php"],
        grammar: tree_sitter_php::LANGUAGE_PHP,
        queries: ["php"],
        imports: Qualified,
    }
    "c" {
        extensions: ["c"],
        grammar: tree_sitter_c::LANGUAGE,
        queries: ["c"],
        imports: Path,
    }
    "cpp" {
        extensions: ["h", "cc", "cpp", "cxx", "hh", "hpp", "hxx"],
        grammar: tree_sitter_cpp::LANGUAGE,
        queries: ["c", "cpp"],
        imports: Path,
    }
    "csharp" {
        extensions: ["cs"],
        grammar: tree_sitter_c_sharp::LANGUAGE,
        queries: ["csharp"],
        imports: Qualified,
    }
}

impl Language {
    pub fn of(path: &str) -> Option<&'static Self> {
        let (_, extension) = path.rsplit_once('.')?;
        let is_it = |known: &&str| known.eq_ignore_ascii_case(extension);
        LANGUAGES.iter().find(|language| language.extensions.iter().any(is_it))
    }

    pub fn grammar(&self) -> tree_sitter::Language {
        grammar_named(self.name)
    }

    pub fn query(&self) -> &Query {
        self.query.get_or_init(|| {
            Query::new(&self.grammar(), self.query_source).unwrap_or_else(|error| panic!("{}: {error}", self.name))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::symbol::Kind;

    #[test]
    fn every_query_compiles_and_uses_only_known_captures() {
        for language in &LANGUAGES {
            for capture in language.query().capture_names() {
                let is_known =
                    Kind::from_name(capture).is_some() || ["name", "owner", "import", "inner"].contains(capture);
                assert!(is_known || capture.starts_with('_'), "{}: @{capture}", language.name);
            }
        }
    }

    #[test]
    fn each_extension_leads_to_its_own_language_in_any_case() {
        for language in &LANGUAGES {
            for extension in language.extensions {
                let found = Language::of(&format!("a.{}", extension.to_uppercase())).unwrap();
                assert_eq!(found.name, language.name);
            }
        }
    }
}
