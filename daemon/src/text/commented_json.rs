//! JSON that may hold comments, as some agents' settings do. An edit keeps them.

use anyhow::Result;
use jsonc_parser::cst::CstObject;
use serde_json::Value;

use super::{json, regex};

pub fn parse(text: &str) -> Result<Value> {
    // A string is matched only to step over it. Line ends stay, so that an error names the right line.
    let blank_out = |found: &regex::Captures| match found.name("comment") {
        Some(comment) => comment.as_str().replace(|c| c != '\n', " "),
        None => found[0].to_owned(),
    };
    json::parse(&regex!(r#""(?:[^"\\]|\\.)*"|(?<comment>//.*|(?s:/\*.*?\*/))"#).replace_all(text, blank_out))
}

/// The text after `change`. It must be an object that [`parse`] accepts.
pub fn edit(text: &str, change: impl FnOnce(&CstObject) -> Result<()>) -> Result<String> {
    parse(text)?;
    json::edit_any(text, |root| change(&root.object_value_or_set()))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn comments_are_passed_over_and_slashes_in_a_string_are_none() {
        let text = "// \"mine\r\n{ /* a\n b */ \"url\": \"http://a/*\\\"\" } // end";
        assert_eq!(parse(text).unwrap(), json!({ "url": "http://a/*\"" }));
        assert!(parse("{ \"a\": 1, }").is_err());
    }
}
