//! A file that is ours alone. Its last line holds a hash of the rest, which shows whether anyone changed it.

use crate::text;

/// Stands in a template for the hash.
const SLOT: &str = "wolfd:HASH";

fn seal(template: &str) -> String {
    template.replace(SLOT, &format!("wolfd:{}", text::short_hash(template)))
}

fn is_ours(found: &str) -> bool {
    let found = text::without_bom(found).replace("\r\n", "\n");
    let template = text::regex!("wolfd:[0-9a-f]{16}").replace(&found, SLOT);
    template.contains(SLOT) && seal(&template) == found
}

pub fn put_in(found: &str, template: &str) -> String {
    if found.is_empty() || is_ours(found) {
        text::with_line_endings_of(Some(found), &seal(template))
    } else {
        found.to_owned()
    }
}

pub fn take_out(found: &str) -> String {
    if is_ours(found) {
        String::new()
    } else {
        found.to_owned()
    }
}
