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
    let text = known_by_shape().replace_all(text, MASK);
    let kept_around_mask = format!("${{name}}${{scheme}}${{user}}{MASK}${{at}}");
    known_by_context().replace_all(&text, kept_around_mask).into_owned()
}

/// For words taken out of a file, where a key often stands with nothing to announce it. Losing a hash there is harmless.
pub fn mask_quotation(text: &str) -> String {
    let long_word = regex!(r"(?-u)[A-Za-z0-9+/=_-]{16,}");
    let mask_if_random = |word: &regex::Captures| if looks_random(&word[0]) { MASK } else { &word[0] }.to_owned();
    let in_passing = regex!(
        r#"(?xi-u) (?<before> \x20(?:-u|--user)[\x20=][\w.@-]+: | \bmysql\w*\x20(?:[!-~]+\x20)*?-p ) [!-~]+
        | (?<name> (?:pass(?:word|wd|phrase)?|pwd|secret|token|key) (?:\x20is)? [\x20:="']+ )
          (?: [a-z]{3,}[0-9]+[!-~]{3,} | [a-z]{6,}[0-9][!-~]* )"#
    );
    let masked = mask(text);
    let masked = in_passing.replace_all(&masked, format!("${{before}}${{name}}{MASK}"));
    long_word.replace_all(&masked, mask_if_random).into_owned()
}

/// Names have few digits and keep them together, and their small letters come in whole words.
fn looks_random(word: &str) -> bool {
    const FEWEST_CHANGES: usize = 5;
    const FEWEST_FRAGMENTS: usize = 4;
    let is_change = |pair: &&[u8]| {
        pair.iter().all(u8::is_ascii_alphanumeric) && pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
    };
    let changes = word.as_bytes().windows(2).filter(is_change).count();
    let small_letters = word.split(|c: char| !c.is_ascii_lowercase());
    let fragments = small_letters.filter(|run| matches!(run.len(), 1 | 2)).count();
    changes >= FEWEST_CHANGES || (changes > 0 && fragments >= FEWEST_FRAGMENTS)
}

/// Private keys, the tokens of well-known services, and JSON web tokens.
fn known_by_shape() -> &'static regex::Regex {
    regex!(
        r"(?x-u) -----BEGIN[A-Z\x20]*PRIVATE\x20KEY-----(?su:.*?)(?:-----END[A-Z\x20]*-----|\z)
        | \b(?: [sr]k[-_][\w-]{16,}
              | (?:gh[pousr]|github_pat|npm|hf)_\w{16,}
              | (?:glpat|xox[a-z]|xai|pypi)-[\w-]{16,}
              | A[KS]IA[0-9A-Z]{16}
              | AIza[\w-]{30,}
              | eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]* )"
    )
}

/// The named groups are the context, which stays.
fn known_by_context() -> &'static regex::Regex {
    regex!(
        r#"(?xi-u)
        # A value after a telling name
          (?<name>
              (?:password|passwd|passphrase|secret|token|api[_-]?key|access[_-]?key|private[_-]?key|credentials?)
              (?:_key)? (?: ["']?\x20?=\x20? | ["']:\x20? )
            | (?:password|passwd|secret|api[_\x20-]?key|_token):\x20
            | --(?:password|token|api-key|secret)\x20
            | password\x20is\x20 )
          (?u: "[^"\n]{4,}" | '[^'\n]{4,}' | [^\x00-\x20"'`,;&=]{4,} )
        # An HTTP header
        | (?<scheme> \b(?:bearer|authorization:\x20basic)\x20 ) [\w.~+/=-]{12,}
        # The password in a URL
        | (?<user> ://[\w.%+-]*: ) (?u:[^\x00-\x20/]+) (?<at>@)"#
    )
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

    #[test]
    fn what_stands_around_a_secret_is_kept() {
        assert_eq!(mask("postgres://app:hunter2@db/x"), "postgres://app:[masked]@db/x");
        assert_eq!(mask("Bearer abcdefghijkl next"), "Bearer [masked] next");
        assert_eq!(mask("a\n-----BEGIN RSA PRIVATE KEY-----\ncut short"), "a\n[masked]");
    }

    #[test]
    fn a_quotation_loses_a_bare_key_and_keeps_long_names() {
        let cases = [
            ("Use @", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY"),
            ("curl -u deploy:@ host", "Zx81kLmq"),
            ("mysql -u root -p@", "RootPw"),
            ("Log in with password @ as admin", "hunter3secret"),
        ];
        for (text, secret) in cases {
            assert_eq!(mask_quotation(&text.replace('@', secret)), text.replace('@', MASK));
        }
        let names =
            "Sha256Base64Encoder in test_utf8_to_utf16, see RFC-7231/section-6: a key sha256 token parser, mkdir -pv";
        assert_eq!(mask_quotation(names), names);
    }

    #[test]
    fn a_label_is_masked_before_it_is_cut() {
        assert_eq!(label(&format!("run\n ghp_{}", "a".repeat(36)), 16), "run [masked]");
    }
}
