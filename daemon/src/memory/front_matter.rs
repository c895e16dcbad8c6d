//! The YAML at the top of a Markdown file.

use yaml_rust2::{Yaml, YamlLoader};

use crate::error::OrWarn;
use crate::text::{self, regex};

/// The fields, of which there are none if they do not parse, and the rest of the file.
pub fn split(text: &str) -> (Yaml, &str) {
    let text = text::without_bom(text);
    let Some(found) = regex!(r"(?s)\A[ \r\n]*---[ \r]*\n(.*?)\n---[ \r]*(?:\n|\z)").captures(text) else {
        return (Yaml::Null, text);
    };
    let fields = parse(&found[1]).unwrap_or(Yaml::Null);
    (fields, &text[found[0].len()..])
}

fn parse(yaml: &str) -> Option<Yaml> {
    // Aliases can blow a few lines up to any size, and an unquoted glob is no alias.
    let quoted = regex!(r"(?m)(: +|- +)([*&][^\r\n\x22]*)").replace_all(yaml, "$1\"$2\"");
    let has_anchor = regex!(r"[\[{,] *&").is_match(&quoted);
    if has_anchor {
        return None;
    }
    let mut documents = YamlLoader::load_from_str(&quoted).or_warn("a file's front matter is passed over")?;
    documents.pop()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unquoted_glob_is_a_string_and_an_anchor_gives_no_fields() {
        let (fields, body) = split("---\npaths:\n  - **/*.rs\n---\nBody");
        assert_eq!((fields["paths"][0].as_str(), body), (Some("**/*.rs"), "Body"));
        assert_eq!(split("---\na: [&x 1, *x]\n---\nBody"), (Yaml::Null, "Body"));
    }
}
