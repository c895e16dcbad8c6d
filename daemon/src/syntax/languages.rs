//! The language table. A language is one row here and one file in `queries/`.
//!
//! A query captures each definition under its [`Kind`](super::Kind) in lower case, with `@name` inside
//! it. `@import` captures what a file imports, and `@inner` a bracketed region to parse again.

use std::sync::OnceLock;

use tree_sitter::Query;

pub struct Language {
    pub name: &'static str,
    extensions: &'static [&'static str],
    grammar: fn() -> tree_sitter::Language,
    query_source: &'static str,
    query: OnceLock<Query>,
}

macro_rules! languages {
    ($($name:literal, [$($extension:literal),+], $grammar:path, $($query:literal)&+;)+) => {
        static LANGUAGES: [Language; [$($name),+].len()] = [$(Language {
            name: $name,
            extensions: &[$($extension),+],
            grammar: || $grammar.into(),
            query_source: concat!($(include_str!(concat!("queries/", $query, ".scm"))),+),
            query: OnceLock::new(),
        }),+];
    };
}

languages! {
    "typescript", ["ts", "mts", "cts"], tree_sitter_typescript::LANGUAGE_TYPESCRIPT, "ecmascript" & "typescript";
    "tsx", ["tsx"], tree_sitter_typescript::LANGUAGE_TSX, "ecmascript" & "typescript";
    "javascript", ["js", "jsx", "mjs", "cjs"], tree_sitter_javascript::LANGUAGE, "ecmascript" & "javascript";
    "python", ["py", "pyi"], tree_sitter_python::LANGUAGE, "python";
    "go", ["go"], tree_sitter_go::LANGUAGE, "go";
    "rust", ["rs"], tree_sitter_rust::LANGUAGE, "rust";
    "java", ["java"], tree_sitter_java::LANGUAGE, "java";
    "ruby", ["rb", "rake", "gemspec"], tree_sitter_ruby::LANGUAGE, "ruby";
    "php", ["php"], tree_sitter_php::LANGUAGE_PHP, "php";
    "c", ["c"], tree_sitter_c::LANGUAGE, "c";
    "cpp", ["h", "cc", "cpp", "cxx", "hh", "hpp", "hxx"], tree_sitter_cpp::LANGUAGE, "c" & "cpp";
    "csharp", ["cs"], tree_sitter_c_sharp::LANGUAGE, "csharp";
}

impl Language {
    pub fn of(path: &str) -> Option<&'static Self> {
        let (_, extension) = path.rsplit_once('.')?;
        LANGUAGES.iter().find(|language| language.extensions.iter().any(|known| known.eq_ignore_ascii_case(extension)))
    }

    pub fn grammar(&self) -> tree_sitter::Language {
        (self.grammar)()
    }

    pub fn query(&self) -> &Query {
        self.query.get_or_init(|| {
            Query::new(&self.grammar(), self.query_source).unwrap_or_else(|error| panic!("{}: {error}", self.name))
        })
    }
}
