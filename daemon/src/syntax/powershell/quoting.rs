//! A word as bash needs it.

use crate::text::regex;

pub fn quoted(word: &str) -> String {
    if regex!(r"(?-u)^[\w./:+-]+$").is_match(word) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}
