//! Telling a person's descriptions from OpenWolf's own, which it does not mark.

use std::path::Path;

use anyhow::Result;
use jsonc_parser::cst::CstObjectProp;
use serde_json::Value;

use super::document::{BY_HAND, Fields};
use crate::error::OrWarn;
use crate::project::files;
use crate::text::{self, json, regex};

const FEWEST_FOREIGN_WORDS: usize = 2;

/// Marks the descriptions in the JSON `text` that seem to be a person's, and adds their number to `claimed`.
pub fn claim_descriptions(root: &Path, text: &str, claimed: &mut usize) -> Result<String> {
    json::edit(text, |document| {
        let Some(files) = document.object_value("files") else {
            return Ok(());
        };
        for file in files.properties() {
            if let Some(object) = file.object_value()
                && let Some(Value::Object(entry)) = object.to_serde_value()
                && is_a_persons(root, &path_of(&file), &Fields(entry))
            {
                json::set(&object, "source", &BY_HAND.into());
                *claimed += 1;
            }
        }
        Ok(())
    })
}

fn path_of(file: &CstObjectProp) -> String {
    let decoded = file
        .name()
        .and_then(|name| name.decoded_value().or_warn("cannot decode a listed path"));
    decoded.unwrap_or_default()
}

/// OpenWolf's descriptions quote the file, count things or are stock labels. Any other takes words from elsewhere.
fn is_a_persons(root: &Path, path: &str, entry: &Fields) -> bool {
    if entry.is_described_by_hand() {
        return true;
    }
    if entry.has("generated") || is_stock_label(entry.description()) {
        return false;
    }
    let read = files::confine(root, path).and_then(|path| files::read(&path));
    let Some(content) = read
        .or_warn(&format!("cannot compare {path} with its description"))
        .flatten()
    else {
        return false;
    };
    // Words may have left a file that changed since it was described.
    if text::short_hash(&content) != entry.string("hash") {
        return false;
    }
    let known = format!("{path} {content}").to_lowercase();
    let words = entry.description().split(|c: char| !c.is_alphanumeric());
    words.filter(|word| !known.contains(&word.to_lowercase())).count() >= FEWEST_FOREIGN_WORDS
}

/// For a migration, after which a generated description may be replaced. In doubt, one is a person's.
pub fn may_be_a_persons(root: &Path, path: &str, entry: &Fields) -> bool {
    let description = entry.description();
    let is_by_hand = entry.is_described_by_hand();
    if !is_by_hand && (description.is_empty() || entry.has("generated") || is_stock_label(description)) {
        return false;
    }
    // A file that is gone, or is no text, shows nothing to be a quotation.
    let content = files::confine(root, path).and_then(|path| files::read(&path));
    let content = content.unwrap_or_default().unwrap_or_default();
    if is_by_hand {
        // Where OpenWolf left only the Markdown file, all of its descriptions were taken for a person's.
        let is_quoted =
            |line: &str| line.trim_start_matches(['#', '/', '*', '!', '-', ';', ' ']).trim_end() == description;
        return entry.has("generated") || !content.lines().any(is_quoted);
    }
    !text::one_line(&content).contains(&text::one_line(description))
}

fn is_stock_label(description: &str) -> bool {
    let stock = regex!(
        r"(?x) \b [0-9]+ \x20 (more|fields|methods|endpoints|rules|vars|tables|cols)
             | \.\.\. $
             | ^ (Exports|Declares) \x20
             | ^ \S+ (\x20\S+)? \x20 (configuration|manifest|documentation|checksums|router|store|rules|lock) $
             | build\x20tasks $"
    );
    stock.is_match(description)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_description_with_words_from_elsewhere_is_claimed() {
        let root = tempfile::tempdir().unwrap();
        let content = "// Splits bills evenly\n";
        std::fs::write(root.path().join("a.js"), content).unwrap();
        let claims = |description: &str, hash: &str| {
            let document = serde_json::json!({ "files": { "a.js": { "description": description, "hash": hash } } });
            let mut claimed = 0;
            let marked = claim_descriptions(root.path(), &document.to_string(), &mut claimed).unwrap();
            assert_eq!(marked.matches(BY_HAND).count(), claimed);
            claimed
        };
        let hash = text::short_hash(content);
        assert_eq!(claims("Never touch this", &hash), 1);
        assert_eq!(claims("Never touch this", "of other content"), 0);
        assert_eq!(claims("Splits bills", &hash), 0);
        assert_eq!(claims("Babel compiler configuration", &hash), 0);
    }
}
