//! What part a file plays, judged by its path.

use super::paths::{folder_of, name_of};
use crate::syntax::Language;

const PROSE_EXTENSIONS: &[&str] = &["md", "markdown", "mdx", "rst", "txt", "adoc", "org", "tex"];
const PROSE_NAMES: &[&str] = &[
    "readme",
    "license",
    "licence",
    "changelog",
    "notice",
    "authors",
    "copying",
];
const TEST_ENDINGS: &[&str] = &[
    "_test", "_tests", ".test", "_spec", ".spec", "-test", "-spec", "Test", "Tests",
];
const TEST_FOLDERS: &[&str] = &[
    "test", "tests", "spec", "specs", "testdata", "fixture", "fixtures", "e2e",
];
#[rustfmt::skip]
const PERIPHERAL_FOLDERS: &[&str] = &[
    "example", "examples", "samples", "bench", "benches", "benchmark", "benchmarks", "doc", "docs", "vendor", "generated",
];

#[rustfmt::skip]
const SECRET_WORDS: &[&str] = &[
    "secret", "credential", "creds", "passw", "token", "keys", "service-account", "service_account",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Source,
    /// Examples, benchmarks, vendored and generated code, type stubs.
    Peripheral,
    Test,
    Prose,
    Other,
}

pub fn is_prose(path: &str) -> bool {
    let name = name_of(path).to_ascii_lowercase();
    match name.rsplit_once('.') {
        Some((_, extension)) => PROSE_EXTENSIONS.contains(&extension),
        None => PROSE_NAMES.iter().any(|known| name.starts_with(known)),
    }
}

/// A shell script that is named after secrets is indexed like other code, but is as likely to be a list of them.
pub fn may_hold_secrets(path: &str) -> bool {
    let name = name_of(path).to_ascii_lowercase();
    let is_script = Language::of_indexed(path).is_some_and(|language| language.name == "shell");
    is_script && SECRET_WORDS.iter().any(|word| name.contains(word))
}

impl Role {
    pub fn of(path: &str) -> Self {
        if is_prose(path) {
            return Self::Prose;
        }
        let folder = folder_of(path).to_ascii_lowercase();
        let name = name_of(path);
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        // In the Maven layout, whatever lies under src/main is product, whatever its package is called.
        let is_product = folder.contains("src/main");
        if !is_product && (is_named_as_test(stem) || has_any_word(&folder, TEST_FOLDERS)) {
            return Self::Test;
        }
        if !Language::is_code(path) {
            return Self::Other;
        }
        let is_stub_or_generated = stem.ends_with(".d") || stem.ends_with(".pb");
        if is_stub_or_generated || (!is_product && has_any_word(&folder, PERIPHERAL_FOLDERS)) {
            return Self::Peripheral;
        }
        Self::Source
    }

    /// How much a match in such a file is worth.
    pub fn weight(self) -> f64 {
        match self {
            Self::Source => 1.0,
            Self::Peripheral | Self::Other => 0.6,
            Self::Test | Self::Prose => 0.5,
        }
    }
}

fn is_named_as_test(stem: &str) -> bool {
    TEST_ENDINGS.iter().any(|ending| stem.ends_with(ending))
        || stem.starts_with("test_")
        || matches!(stem, "tests" | "conftest")
}

fn has_any_word(folder: &str, words: &[&str]) -> bool {
    folder.split(['/', '.', '_', '-']).any(|word| words.contains(&word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_role_follows_from_whole_words_of_the_path() {
        let cases = [
            ("src/contest/latest.rs", Role::Source),
            ("src/main/java/com/example/LoadTest.java", Role::Source),
            ("src/test/java/Load.java", Role::Test),
            ("web/__tests__/data.json", Role::Test),
            ("pkg/a_test.go", Role::Test),
            ("examples/a.py", Role::Peripheral),
            ("src/a.d.ts", Role::Peripheral),
            ("tests/README", Role::Prose),
            ("Cargo.toml", Role::Other),
        ];
        for (path, role) in cases {
            assert_eq!(Role::of(path), role, "{path}");
        }
    }
}
