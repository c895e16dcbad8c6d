//! Masking credentials in text that is about to be stored or shown again. It goes by shape, so it is no guarantee.

use crate::text::{self, regex};

const MASK: &str = "[masked]";

/// As much of a long text as a label needs. A secret that starts within the label also ends within this.
pub fn start_of(text: &str) -> &str {
    &text[..text.floor_char_boundary(4096)]
}

/// The start of a text, masked, on one line of at most `limit` characters.
pub fn label(text: &str, limit: usize) -> String {
    text::clip(&text::one_line(&mask(start_of(text))), limit).into_owned()
}

pub fn are_in(text: &str) -> bool {
    mask(text) != text
}

pub fn mask(text: &str) -> String {
    let by_shape = regex!(
        r"(?x-u) -----BEGIN[A-Z\x20]*PRIVATE\x20KEY-----(?su:.*?)(?:-----END[A-Z\x20]*-----|\z)
        | \b(?: [sr]k[-_][\w-]{16,} | (?:gh[pousr]|github_pat|npm|hf)_\w{16,} | (?:glpat|xox[a-z]|xai|pypi)-[\w-]{16,}
              | A[KS]IA[0-9A-Z]{16} | AIza[\w-]{30,} | eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]* )"
    );
    let by_name = regex!(
        r#"(?xi-u) ( (?:password|passwd|passphrase|secret|token|api[_-]?key|access[_-]?key|private[_-]?key|credentials?)(?:_key)?
                     (?: ["']?\x20?=\x20? | ["']:\x20? ) | (?:password|passwd|secret|api[_\x20-]?key|_token):\x20 | --(?:password|token|api-key|secret)\x20 | password\x20is\x20 )
                   (?u: "[^"\n]{4,}" | '[^'\n]{4,}' | [^\x00-\x20"'`,;&=]{4,} )
           | ( \b(?:bearer|authorization:\x20basic)\x20 ) [\w.~+/=-]{12,}
           | ( ://[\w.%+-]*: ) (?u:[^\x00-\x20/]+) (@)"#
    );
    by_name
        .replace_all(
            &by_shape.replace_all(text, MASK),
            format!("${{1}}${{2}}${{3}}{MASK}${{4}}"),
        )
        .into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_masked_and_ordinary_text_is_not() {
        let secret = "Zq9".repeat(8);
        let shapes = [
            "sk-ant-@",
            "ghp_@",
            "DB_PASSWORD=@",
            "\"apiKey\": \"@\"",
            "password: @",
            "Authorization: Bearer @",
            "--token @",
        ];
        for text in shapes
            .map(|shape| shape.replace('@', &secret))
            .into_iter()
            .chain([format!("postgres://app:{secret}@db/x")])
        {
            assert!(!mask(&text).contains(&secret), "{text}");
        }
        for text in [
            "SyntaxError: Unexpected token: punc",
            "max_tokens=4096",
            "if token == other",
            "https://host:8080/a@b",
        ] {
            assert_eq!(mask(text), text);
        }
    }
}
