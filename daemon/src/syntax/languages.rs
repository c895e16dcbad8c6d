//! The language table. A language is one entry here and one reader in `readers/`.

use std::sync::OnceLock;

use super::tree::Grammar;
use crate::text::regex;

/// How an import names its target.
#[derive(Clone, Copy, PartialEq)]
pub enum ImportStyle {
    Script,
    Python,
    Go,
    Rust,
    Dart,
    /// A file's path, as in C.
    Path,
    /// A class in a namespace, as in Java.
    Qualified,
}

/// Where a name is looked for, if its own file neither defines nor imports it.
#[derive(Clone, Copy, PartialEq)]
pub enum Lookup {
    /// Nowhere: each file is a module of its own.
    File,
    /// In the other files of its folder, as in Go.
    Folder,
    /// In every file that shares its namespace. Inside a type, the type's members come first, as in Java.
    Namespace,
}

pub struct Language {
    pub imports: ImportStyle,
    pub lookup: Lookup,
    pub name: &'static str,
    /// Languages of one family can use each other's definitions.
    pub family: &'static str,
    prepared: OnceLock<Grammar>,
    extensions: &'static [&'static str],
}

macro_rules! languages {
    ($($name:literal {
        extensions: [$($extension:literal),+],
        $(grammar: $grammar:path,)?
        imports: $imports:ident,
        lookup: $lookup:ident,
        family: $family:literal,
    })+) => {
        static LANGUAGES: [Language; [$($name),+].len()] = [$(Language {
            name: $name,
            imports: ImportStyle::$imports,
            extensions: &[$($extension),+],
            lookup: Lookup::$lookup,
            family: $family,
            prepared: OnceLock::new(),
        }),+];

        /// The grammars are large. Outside `LANGUAGES`, they are linked only into a program that parses,
        /// and not into `wolfctl`, which only asks what language a file is in.
        fn grammar_named(name: &str) -> Option<tree_sitter::Language> {
            match name {
                $($($name => Some($grammar.into()),)?)+
                _ => None,
            }
        }
    };
}

languages! {
    "typescript" {
        extensions: ["ts", "mts", "cts"],
        grammar: tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        imports: Script,
        lookup: File,
        family: "ecmascript",
    }
    "tsx" {
        extensions: ["tsx"],
        grammar: tree_sitter_typescript::LANGUAGE_TSX,
        imports: Script,
        lookup: File,
        family: "ecmascript",
    }
    "javascript" {
        extensions: ["js", "jsx", "mjs", "cjs"],
        grammar: tree_sitter_javascript::LANGUAGE,
        imports: Script,
        lookup: File,
        family: "ecmascript",
    }
    "python" {
        extensions: ["py", "pyi"],
        grammar: tree_sitter_python::LANGUAGE,
        imports: Python,
        lookup: File,
        family: "python",
    }
    "go" {
        extensions: ["go"],
        grammar: tree_sitter_go::LANGUAGE,
        imports: Go,
        lookup: Folder,
        family: "go",
    }
    "rust" {
        extensions: ["rs"],
        grammar: tree_sitter_rust::LANGUAGE,
        imports: Rust,
        lookup: File,
        family: "rust",
    }
    "java" {
        extensions: ["java"],
        grammar: tree_sitter_java::LANGUAGE,
        imports: Qualified,
        lookup: Namespace,
        family: "jvm",
    }
    "ruby" {
        extensions: ["rb", "rake", "gemspec"],
        grammar: tree_sitter_ruby::LANGUAGE,
        imports: Path,
        lookup: Namespace,
        family: "ruby",
    }
    "php" {
        extensions: ["php"],
        grammar: tree_sitter_php::LANGUAGE_PHP,
        imports: Qualified,
        lookup: Namespace,
        family: "php",
    }
    "c" {
        extensions: ["c"],
        grammar: tree_sitter_c::LANGUAGE,
        imports: Path,
        lookup: Namespace,
        family: "c",
    }
    "cpp" {
        extensions: ["h", "cc", "cpp", "cxx", "hh", "hpp", "hxx"],
        grammar: tree_sitter_cpp::LANGUAGE,
        imports: Path,
        lookup: Namespace,
        family: "c",
    }
    "csharp" {
        extensions: ["cs"],
        grammar: tree_sitter_c_sharp::LANGUAGE,
        imports: Qualified,
        lookup: Namespace,
        family: "csharp",
    }
    "markdown" {
        extensions: ["md", "markdown", "mdx"],
        imports: Path,
        lookup: File,
        family: "markdown",
    }
    "shell" {
        extensions: ["sh", "bash", "zsh", "ksh", "dash", "bats", "bashrc", "zshrc"],
        grammar: tree_sitter_bash::LANGUAGE,
        imports: Path,
        lookup: File,
        family: "shell",
    }
    "sql" {
        extensions: ["sql", "psql", "pgsql", "ddl"],
        imports: Path,
        lookup: Namespace,
        family: "sql",
    }
    "vue" {
        extensions: ["vue"],
        imports: Script,
        lookup: File,
        family: "ecmascript",
    }
    "svelte" {
        extensions: ["svelte"],
        imports: Script,
        lookup: File,
        family: "ecmascript",
    }
    "kotlin" {
        extensions: ["kt", "kts"],
        imports: Qualified,
        lookup: Namespace,
        family: "jvm",
    }
    "swift" {
        extensions: ["swift"],
        imports: Path,
        lookup: Namespace,
        family: "swift",
    }
    "dart" {
        extensions: ["dart"],
        grammar: tree_sitter_dart::LANGUAGE,
        imports: Dart,
        lookup: Namespace,
        family: "dart",
    }
}

impl Language {
    pub fn of(path: &str) -> Option<&'static Self> {
        let (_, extension) = path.rsplit_once('.')?;
        let is_it = |known: &&str| known.eq_ignore_ascii_case(extension);
        LANGUAGES.iter().find(|language| language.extensions.iter().any(is_it))
    }

    /// As [`Self::of`]. A shell script without an extension is known by its first line.
    pub fn of_file(path: &str, text: &str) -> Option<&'static Self> {
        let shebang = regex!(r"\A\u{feff}?#!.{0,60}?[/ ](ba|z|k|da|a)?sh\s");
        if !has_extension(path) && shebang.is_match(text) {
            return Self::of(".sh");
        }
        Self::of(path)
    }

    /// For a file of the index, where one without an extension has symbols only if it is a shell script.
    pub fn of_indexed(path: &str) -> Option<&'static Self> {
        Self::of(if has_extension(path) { path } else { ".sh" })
    }

    pub fn ignores_case(&self) -> bool {
        self.family == "sql"
    }

    /// Whether the file is a program. Markdown is prose, and SQL is as often a dump of data.
    pub fn is_code(path: &str) -> bool {
        Self::of(path).is_some_and(|language| !matches!(language.name, "markdown" | "sql"))
    }

    pub fn has_grammar(&self) -> bool {
        grammar_named(self.name).is_some()
    }

    /// # Panics
    /// If the language is read without a grammar of its own.
    pub fn grammar(&self) -> tree_sitter::Language {
        grammar_named(self.name).unwrap_or_else(|| panic!("{} has no grammar", self.name))
    }

    pub(super) fn prepared_grammar(&self) -> &Grammar {
        self.prepared.get_or_init(|| Grammar::new(self.grammar()))
    }
}

fn has_extension(path: &str) -> bool {
    path.rsplit('/').next().is_some_and(|name| name.contains('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_without_an_extension_is_a_script_if_it_names_a_shell() {
        let name = |path, text| Language::of_file(path, text).map(|language| language.name);
        assert_eq!(name("v1.0/run", "#!/usr/bin/env bash\r\n"), Some("shell"));
        assert_eq!(name("run", "#!/bin/sh -e\n"), Some("shell"));
        assert_eq!(name("run", "#!/usr/bin/fish\n"), None);
        assert_eq!(name("run.txt", "#!/bin/sh\n"), None);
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
