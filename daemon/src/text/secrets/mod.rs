//! Finding credentials in text that is about to be stored or shown again. It goes by shape, so it is no guarantee.

#[cfg(test)]
mod cases;
mod forms;
mod names;
mod value;

use crate::text::{self, regex};
use forms::Origin;
pub use forms::Secret;
use value::looks_random;

pub const MASK: &str = "[masked]";

/// As much of a long text as a label needs. A secret that starts within the label also ends within this.
pub fn start_of(text: &str) -> &str {
    &text[..text.floor_char_boundary(4096)]
}

/// The start of a text, masked, on one line of at most `limit` characters.
pub fn label(text: &str, limit: usize) -> String {
    text::clip(&text::one_line(&mask(start_of(text))), limit).into_owned()
}

/// The patterns take some milliseconds to compile. A short command can have that done beside its other work.
pub fn prepare() {
    are_in("");
}

pub fn are_in(text: &str) -> bool {
    !forms::find(text, Origin::Captured).is_empty()
}

/// For captured text.
pub fn mask(text: &str) -> String {
    with_masks(text, forms::find(text, Origin::Captured))
}

/// For text that someone wrote to be read, where a password such as `admin` is an example.
pub fn real_ones_in(text: &str) -> Vec<Secret> {
    let mut secrets = forms::find(text, Origin::Typed);
    secrets.retain(|secret| !value::is_stock(&text[secret.bytes.clone()]));
    secrets
}

pub fn mask_real_ones(text: &str) -> String {
    with_masks(text, real_ones_in(text))
}

/// The secrets are in the order of their starts, and may overlap.
fn with_masks(text: &str, secrets: Vec<Secret>) -> String {
    let mut masked = String::with_capacity(text.len());
    let mut done = 0;
    for Secret { bytes, .. } in secrets {
        if bytes.start >= done {
            masked += &text[done..bytes.start];
            masked += MASK;
        }
        done = done.max(bytes.end);
    }
    masked + &text[done..]
}

/// For words taken out of a file, where a key often stands with nothing to announce it. Losing a hash there is harmless.
pub fn mask_quotation(text: &str) -> String {
    let long_word = regex!(r"(?-u)[A-Za-z0-9+/=_-]{16,}");
    let mask_if_random = |word: &regex::Captures| if looks_random(&word[0]) { MASK } else { &word[0] }.to_owned();
    let in_passing = regex!(
        r#"(?xi-u) (?<name> (?:pass(?:word|wd|phrase)?|pwd|secret|token|key) (?:\x20is)? [\x20:="']+ )
          (?: [a-z]{3,}[0-9]+[!-~]{3,} | [a-z]{6,}[0-9][!-~]* )"#
    );
    let masked = mask(text);
    let masked = in_passing.replace_all(&masked, format!("${{name}}{MASK}"));
    long_word.replace_all(&masked, mask_if_random).into_owned()
}
