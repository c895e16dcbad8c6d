//! One line on what a file is for: from its doc comment, its heading or its main definitions.

mod comments;
mod definitions;
mod documents;

use super::paths::extension_of;
use super::role::is_prose;
use crate::syntax::Symbol;
use crate::text::{self, regex, secrets};

pub use definitions::defined_names;

const LONGEST: usize = 100;

pub fn describe(path: &str, text: &str, symbols: &[Symbol]) -> String {
    let text = text::without_bom(text);
    let opening = comments::opening_lines(text.lines());
    let described = if is_prose(path) {
        documents::heading(&opening)
    } else if path.ends_with(".json") {
        documents::of_json(text)
    } else {
        comments::of_file(&opening)
            .or_else(|| definitions::main_comment(path, text, symbols))
            .or_else(|| definitions::listed(symbols))
    };
    let description = described.unwrap_or_else(|| by_name(path));
    let masked = secrets::mask_quotation(secrets::start_of(&description));
    text::clip(&text::one_line(&masked), LONGEST).into_owned()
}

/// Whether the description has one of the forms that wolfd or OpenWolf makes where a file says nothing of itself.
pub fn is_formula(description: &str) -> bool {
    let by_kind =
        regex!(r"^((JSON with|Exports|Declares) \S+(, \S+)*( \+ \d+ more)?|(Text|[^a-z ]+) file(, over 1 MiB)?)$");
    !defined_names(description).is_empty() || by_kind.is_match(description)
}

pub fn by_name(path: &str) -> String {
    match extension_of(path) {
        Some(extension) => format!("{} file", extension.to_uppercase()),
        None => "Text file".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::syntax::{self, Language, TimeLimit};

    fn described(path: &str, text: &str) -> String {
        let outline = |language| syntax::outline(language, text, TimeLimit::of(Duration::from_secs(60))).unwrap();
        let symbols = Language::of(path).map(outline).unwrap_or_default().symbols;
        describe(path, text, &symbols)
    }

    #[test]
    fn the_first_sentence_of_the_opening_comment_describes_a_file() {
        assert_eq!(
            described("a.go", "// Splits\n// bills. Rounds down.\npackage a"),
            "Splits bills."
        );
        assert_eq!(
            described("a.py", "#!/bin/python\n\"\"\"Splits bills.\"\"\"\n"),
            "Splits bills."
        );
        assert_eq!(described("a.css", "/**\n * @file Dark theme\n */"), "Dark theme");
    }

    #[test]
    fn licences_and_directives_describe_nothing() {
        assert_eq!(
            described("a.sh", "# Copyright 2020 Ann\n\n# Deploys the site.\nrun"),
            "Deploys the site."
        );
        assert_eq!(described("a.sh", "# shellcheck disable=SC1\nrun"), "SH file");
    }

    #[test]
    fn the_definition_that_a_file_is_named_after_speaks_for_it() {
        let source = "import a\ndef other(): pass\nclass BillSplitter:\n    \"\"\"Splits a bill.\"\"\"\n";
        assert_eq!(described("bill_splitter.py", source), "Splits a bill.");
        let source = "import a\n# The only one.\n@cached\ndef only(): pass\n";
        assert_eq!(described("x.py", source), "The only one.");
    }

    #[test]
    fn without_comments_the_largest_definitions_are_named() {
        let source = "LIMIT = 1\ndef a(): 1\ndef b(): 1234\ndef c(): 123\ndef d(): 12\ndef e(): 12345\n";
        assert_eq!(described("x.py", source), "Defines e, b, c, d and 1 more");
    }

    #[test]
    fn prose_is_described_by_its_heading_past_front_matter_and_badges() {
        assert_eq!(
            described("a.md", "---\ntitle: x\n---\nIntro\n# Wolf [![ci](x)](y)\n"),
            "Wolf"
        );
        assert_eq!(
            described("a.md", "Time limits\n```py\n# a comment\n```\n"),
            "Time limits"
        );
        assert_eq!(described("a.rst", "====\nWolf\n====\n# a comment\n"), "Wolf");
    }

    #[test]
    fn no_key_becomes_a_description() {
        assert_eq!(described("token.txt", "hunter2pass\n"), "TXT file");
        assert_eq!(
            described("a.py", "# Signs with 9f86d081884c7d659a2feaa0c55ad015\n"),
            "Signs with [masked]"
        );
        let late = format!("# {} ghp_{}\n", "word ".repeat(17), "a".repeat(36));
        assert!(described("a.py", &late).ends_with("word [masked]"));
    }

    #[test]
    fn a_formula_is_told_from_a_sentence() {
        assert_eq!(defined_names("Defines e, b and 1 more"), ["e", "b"]);
        assert!(["JSON with a, b", "SH file", "Defines a"].into_iter().all(is_formula));
        assert!(!["Defines the schema", "Main file"].into_iter().any(is_formula));
    }

    #[test]
    fn json_gives_away_no_value_but_its_description() {
        assert_eq!(
            described("a.json", r#"{"token": "hunter2", "port": 1}"#),
            "JSON with token, port"
        );
        assert_eq!(described("a.json", r#"{"description": "A web app"}"#), "A web app");
        assert_eq!(described("a.json", "[1]"), "JSON file");
    }
}
