//! What the name of a variable, a key or an option says about its value.

const PASSWORDS: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "pwd",
    "sshpass",
    "storepass",
    "passwort",
    "senha",
];
const SECRETS: &[&str] = &["secret", "apikey", "secretkey", "accesskey", "privatekey"];
/// Before "key" or "pass", these rule out a key of a map and a pass of a compiler.
#[rustfmt::skip]
const OWNERS: &[&str] = &[
    "api", "access", "secret", "private", "signing", "encryption", "master", "auth", "license", "account", "app",
    "client", "role", "subscription", "db", "database", "mysql", "pg", "redis", "smtp", "mail", "ftp", "admin", "root",
    "user",
];
/// These may follow the word that tells, as in `SECRET_KEY_BASE`.
#[rustfmt::skip]
const ENDINGS: &[&str] = &[
    "base", "value", "hex", "b", "prod", "production", "staging", "dev", "test", "live", "old", "new",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Holds {
    /// Even a word or a number may be one.
    Password,
    /// A token or a key, which a short number is not.
    Token,
    /// Only a value that looks like a secret is taken for one.
    MaybeSecret,
    Other,
}

pub fn holds(name: &str) -> Holds {
    let mut words = words_of(name);
    while words.last().is_some_and(|word| ENDINGS.contains(&word.as_str())) {
        words.pop();
    }
    let Some((last, others)) = words.split_last() else {
        return Holds::Other;
    };
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| last.ends_with(ending));
    let has_owner = others.last().is_some_and(|word| OWNERS.contains(&word.as_str()));
    let is_a_setting = is_in_capitals(name) && !others.is_empty();
    match last.as_str() {
        "pass" | "pw" if has_owner || is_a_setting => Holds::Password,
        "key" if has_owner => Holds::Token,
        "key" if is_a_setting => Holds::MaybeSecret,
        "pass" | "pw" | "auth" | "credential" | "credentials" | "pat" | "sig" => Holds::MaybeSecret,
        "dbpass" | "pgpass" | "requirepass" => Holds::Password,
        _ if ends_in(PASSWORDS) => Holds::Password,
        _ if ends_in(SECRETS) || ends_in(&["token"]) => Holds::Token,
        _ => Holds::Other,
    }
}

/// As variables of the environment are.
pub fn is_in_capitals(name: &str) -> bool {
    !name.contains(char::is_lowercase)
}

/// In lower case, and without digits.
pub fn words_of(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut previous = ' ';
    for letter in name.chars() {
        if letter.is_alphabetic() {
            if !previous.is_alphabetic() || (previous.is_lowercase() && letter.is_uppercase()) {
                words.push(String::new());
            }
            if let Some(word) = words.last_mut() {
                word.push(letter.to_ascii_lowercase());
            }
        }
        previous = letter;
    }
    words
}
