//! The language table. A language is one row here and one file in `queries/`.
//!
//! A query captures each definition under its [`Kind`](super::Kind) in lower case, with `@name` inside
//! it. `@import` captures what a file imports, and `@inner` a bracketed region to parse again.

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
    ($($name:literal, $imports:ident, [$($extension:literal),+], $grammar:path, $($query:literal)&+;)+) => {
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
    "typescript", Script, ["ts", "mts", "cts"], tree_sitter_typescript::LANGUAGE_TYPESCRIPT, "ecmascript" & "typescript";
    "tsx", Script, ["tsx"], tree_sitter_typescript::LANGUAGE_TSX, "ecmascript" & "typescript";
    "javascript", Script, ["js", "jsx", "mjs", "cjs"], tree_sitter_javascript::LANGUAGE, "ecmascript" & "javascript";
    "python", Python, ["py", "pyi"], tree_sitter_python::LANGUAGE, "python";
    "go", Go, ["go"], tree_sitter_go::LANGUAGE, "go";
    "rust", Rust, ["rs"], tree_sitter_rust::LANGUAGE, "rust";
    "java", Qualified, ["java"], tree_sitter_java::LANGUAGE, "java";
    "ruby", Path, ["rb", "rake", "gemspec"], tree_sitter_ruby::LANGUAGE, "ruby";
    "php", Qualified, ["php"], tree_sitter_php::LANGUAGE_PHP, "php";
    "c", Path, ["c"], tree_sitter_c::LANGUAGE, "c";
    "cpp", Path, ["h", "cc", "cpp", "cxx", "hh", "hpp", "hxx"], tree_sitter_cpp::LANGUAGE, "c" & "cpp";
    "csharp", Qualified, ["cs"], tree_sitter_c_sharp::LANGUAGE, "csharp";
}

impl Language {
    pub fn of(path: &str) -> Option<&'static Self> {
        let (_, extension) = path.rsplit_once('.')?;
        LANGUAGES.iter().find(|language| {
            language
                .extensions
                .iter()
                .any(|known| known.eq_ignore_ascii_case(extension))
        })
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
