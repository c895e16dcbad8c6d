//! The YAML at the top of a Markdown file.

use yaml_rust2::{Yaml, YamlLoader};

use crate::text::{self, regex};

/// The fields, of which there are none if they do not parse, and the rest of the file.
pub fn split(text: &str) -> (Yaml, &str) {
    let text = text::without_bom(text);
    let Some(found) = regex!(r"(?s)\A[ \r\n]*---[ \r]*\n(.*?)\n---[ \r]*(?:\n|\z)").captures(text) else {
        return (Yaml::Null, text);
    };
    // Aliases can blow a few lines up to any size, and an unquoted glob is no alias.
    let quoted = regex!(r"(?m)(: +|- +)([*&][^\r\n\x22]*)").replace_all(&found[1], "$1\"$2\"");
    let has_anchor = regex!(r"[\[{,] *&").is_match(&quoted);
    let fields = (!has_anchor)
        .then(|| YamlLoader::load_from_str(&quoted).ok()?.pop())
        .flatten();
    (fields.unwrap_or(Yaml::Null), &text[found[0].len()..])
}
