//! The places that a rule may name in words, as in "outside tests" and "in Python files".

#[rustfmt::skip]
const TESTS: &[&str] = &[
    "tests/", "test/", "__tests__/", "spec/", "e2e/", "*.test.*", "*.spec.*", "*_test.*", "*_spec.*", "test_*", "*Test.*",
    "*Tests.*",
];

/// `word` is in lower case. Empty if it names no place.
pub fn globs_for(word: &str) -> &'static [&'static str] {
    match word {
        "tests" | "test" | "specs" => TESTS,
        "javascript" | "js" => &["*.{js,jsx,mjs,cjs,ts,tsx,vue,svelte}"],
        "typescript" | "ts" => &["*.{ts,tsx,mts,cts,vue,svelte}"],
        "python" => &["*.{py,pyi,ipynb}"],
        "rust" => &["*.rs"],
        "go" => &["*.go"],
        "java" => &["*.java"],
        "ruby" => &["*.rb"],
        "php" => &["*.php"],
        _ => &[],
    }
}
