//! What part a file plays, judged by its path.

use crate::syntax::Language;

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
    let name = path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase();
    match name.rsplit_once('.') {
        Some((_, extension)) => matches!(
            extension,
            "md" | "markdown" | "mdx" | "rst" | "txt" | "adoc" | "org" | "tex"
        ),
        None => [
            "readme",
            "license",
            "licence",
            "changelog",
            "notice",
            "authors",
            "copying",
        ]
        .iter()
        .any(|known| name.starts_with(known)),
    }
}

impl Role {
    pub fn of(path: &str) -> Self {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let folder = folder.to_ascii_lowercase();
        // In the Maven layout, whatever lies under src/main is product, whatever its package is called.
        let is_main = folder.contains("src/main");
        let is_under =
            |names: &[&str]| !is_main && folder.split(['/', '.', '_', '-']).any(|part| names.contains(&part));
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let is_named_test = [
            "_test", "_tests", ".test", "_spec", ".spec", "-test", "-spec", "Test", "Tests",
        ]
        .iter()
        .any(|end| stem.ends_with(end))
            || stem.starts_with("test_")
            || matches!(stem, "tests" | "conftest");
        if is_prose(path) {
            Self::Prose
        } else if is_named_test && !is_main
            || is_under(&[
                "test", "tests", "spec", "specs", "testdata", "fixture", "fixtures", "e2e",
            ])
        {
            Self::Test
        } else if Language::of(path).is_none() {
            Self::Other
        } else if is_under(&[
            "example",
            "examples",
            "samples",
            "bench",
            "benches",
            "benchmark",
            "benchmarks",
            "doc",
            "docs",
            "vendor",
            "generated",
        ]) || stem.ends_with(".d")
            || stem.ends_with(".pb")
        {
            Self::Peripheral
        } else {
            Self::Source
        }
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
