//! The table of the forms in which credentials are written.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

use super::names::{self, Holds};
use super::value::{self, Value};
use crate::text::regex;

pub struct Secret {
    pub bytes: Range<usize>,
    /// Such as "a password in a URL".
    pub what: &'static str,
}

/// A needless mask costs captured text a word, but has typed text refused. So doubt is settled differently.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Captured,
    Typed,
}

/// Of a value that is no secret, this much is searched for one. More would make a crafted text slow.
const SEARCHED_AGAIN: usize = 256;
const SHORTEST_IN_DOUBT: usize = 4;
const LONGEST_KEYWORD: usize = 8;
/// Any arguments of the same command, up to the space before an option.
const ARGUMENTS: &str = r"(?:\x20(?:[^\n|;&`]|\\\r?\n)*?)?\x20";

struct Form {
    what: &'static str,
    /// The value is its group `value`, or else what follows the match. `ARGUMENTS` stands for [`ARGUMENTS`].
    pattern: &'static str,
    is_secret: fn(&Candidate) -> bool,
}

const FORMS: &[Form] = &[
    Form {
        what: "a private key",
        pattern: r"(?<value> -----BEGIN[A-Z\x20]*PRIVATE\x20KEY[A-Z\x20]*-----
            (?: (?s:.*?) -----END[A-Z\x20]*-----
              | [\x20\t\x22'+,]* (?: \r?\n | \\[rn] | [A-Za-z0-9+/]{20} ) (?s:.*) ) )",
        is_secret: |found| found.origin == Origin::Captured || has_a_body(found.value.text),
    },
    Form {
        what: "a service's token",
        pattern: r"\b(?<value> [sr]k[-_][\w-]{16,}
            | (?:gh[pousr]|github_pat|npm|hf|gsk|whsec|shpat|dop_v1|dckr_pat|sbp|sb_secret)_[\w-]{16,}
            | (?:glpat|xox[a-z]|xapp|xai|pypi|GOCSPX)-[\w-]{16,}
            | (?:SG|ya29|hvs)\.[\w-]{20,}(?:\.[\w-]+)?
            | A[KS]IA[0-9A-Z]{16}
            | AIza[\w-]{30,}
            | eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]* )",
        is_secret: is_issued_token,
    },
    Form {
        what: "a webhook's secret",
        pattern: r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/(?<value>[\w/-]{20,})",
        is_secret: is_issued_token,
    },
    Form {
        what: "a password in a URL",
        pattern: r#"://[\w.%+@-]*:(?<value>[^\s/"'`]+)@"#,
        is_secret: is_literal,
    },
    Form {
        what: "a token in a URL",
        pattern: r"\bhttps?://(?<value>[\w-]{20,})@ | [?&]key=",
        is_secret: |found| is_literal(found) && value::looks_random(found.value.text),
    },
    Form {
        what: "the value of a password, a token or a key",
        pattern: r#"(?i) (?<name> (?:api\x20)? [\w-]* (?:pass|pw|senha|secret|token|key|credential|auth|_pat|sig) [\w-]* )
            (?: \\*["']\]? )?
            (?<sign> (?: :\x20?&?(?:str|string) )? [\x20\t]* (?:=>|[:?]?=) [\x20\t]* | \x20?:[\x20\t]* )"#,
        is_secret: is_assigned_secret,
    },
    Form {
        what: "the value of a password, a token or a key",
        pattern: r"(?: (?:^|\s)-- | \b(?:ENV|setx|setenv|(?:config|configure)\x20set)\x20(?:\S*[:.])? )
            (?<name> [\w-]* (?i:pass|pwd|secret|token|key) [\w-]* ) \x20+",
        is_secret: is_named_argument,
    },
    Form {
        what: "the value of a password, a token or a key",
        pattern: r#"\b(?:name|key)"?[:=]\x20?"? (?<name>[\w.-]+) "?,?\s+"?value"?[:=]\x20?"#,
        is_secret: is_named_argument,
    },
    Form {
        what: "the value of a password, a token or a key",
        pattern: r#"\( ["'] (?<name> [\w-]* (?i:pass|pwd|secret|token|key) [\w-]* ) ["'],\x20?"#,
        is_secret: |found| found.value.is_quoted && found.value.is_mixed() && fits_its_name(found),
    },
    Form {
        what: "a password in code",
        pattern: r#"\b(?i: set_?password\( | (?:basic_?)?auth(?:\x20?=\x20?)?\(["'][\w.@-]+["'],\x20? )
            | \bConvertTo-SecureString\x20(?:-String\x20)?"#,
        is_secret: |found| found.value.is_quoted && is_literal(found),
    },
    Form {
        what: "the value of a password, a token or a key",
        pattern: r"(?i) <(?<name> [\w-]*(?:password|secret|token|key) )> (?<value>[^<\n]+) </",
        is_secret: is_named_argument,
    },
    Form {
        what: "a password on a command line",
        pattern: r"\b(?:mysql\w*|mariadb[\w-]*|7za?) ARGUMENTS -p
            | \bsshpass\x20(?:-\w\x20)*? -p\x20?
            | \b(?: mongo(?:sh|dump|restore|export|import)? | (?:docker|podman|az|oc|registry)\x20login ) ARGUMENTS -p\x20
            | \bredis-cli ARGUMENTS -a\x20
            | \b(?:sqlcmd|zip|unzip|mosquitto_[ps]ub) ARGUMENTS -P\x20
            | \bldap[a-z]+ ARGUMENTS -w\x20
            | \x20-(?:store|key)pass\x20
            | \bgh\x20secret\x20set ARGUMENTS (?:--body|-b)\x20
            | \bhtpasswd\x20-\w*b\w*\x20\S+\x20\S+\x20
            | \bsmbclient ARGUMENTS -U\x20?[\w.-]+%
            | \x20-pass(?:in|out|word)?\x20pass:",
        is_secret: is_password_argument,
    },
    Form {
        what: "a password on a command line",
        pattern: r#"\b(?: curl ARGUMENTS (?:-[a-zA-Z]*[uU]\x20?|--(?:proxy-)?user[\x20=])
            | https? ARGUMENTS (?:-a|--auth)\x20 ) \\?["']? [^\s:"']* :"#,
        is_secret: is_literal,
    },
    Form {
        what: "a password on a command line",
        pattern: r#"\becho\x20(?:-n\x20)? ["']?(?<value>[^\s"'|]+)["']?
            \x20?\|\x20? (?: sudo\x20-S | [^\n|;&]*(?:--password-stdin|--with-token) )"#,
        is_secret: is_literal,
    },
    Form {
        what: "the credentials of an HTTP header",
        pattern: r#"(?i) \b(?<name>authorization) (?:\\*["']\]?)? \x20?(?::|=>?|,)\x20? (?:\\*["'`])?
            (?:bearer|basic|token|bot|api-?key|key|negotiate|ntlm|oauth)\x20+"#,
        is_secret: |found| is_literal(found) && found.value.text.len() >= 6 && !value::is_stock(found.value.text),
    },
    Form {
        what: "the credentials of an HTTP header",
        pattern: r#"(?i) \b(?<name> bearer\x20 | authorization\\*["']?:\x20? )"#,
        is_secret: is_long_and_opaque,
    },
    Form {
        what: "a session's cookie",
        pattern: r"(?i) \bcookie:\x20 (?:[^\n]*?[\x20;])?? [\w.-]*(?:sess|sid|auth|jwt)[\w.-]*=",
        is_secret: is_literal,
    },
    Form {
        what: "a password in SQL",
        pattern: r"(?i) \b(?: identified\x20(?:with\x20\w+\x20)?by | (?:with|login|encrypted)\x20password )\x20",
        is_secret: |found| found.value.is_quoted && is_literal(found),
    },
    Form {
        what: "a password, a token or a key",
        pattern: r"(?i) \b(?<name> pass(?:word|phrase)(?:\x20is|\x20to)? | (?:token|secret|api\x20key)\x20is | requirepass ):?\x20`?
            | (?u: 密[码碼] | パスワード ) \x20? (?u:[:：=是は]) \x20?",
        is_secret: is_secret_in_a_sentence,
    },
];

static PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let compile = |form: &Form| Regex::new(&format!("(?x-u){}", form.pattern.replace("ARGUMENTS", ARGUMENTS)));
    let compiled: Result<_, _> = FORMS.iter().map(compile).collect();
    compiled.expect("the patterns are valid")
});

/// What a form's pattern has found. The name and the sign are empty where it has no such group.
struct Candidate<'a> {
    name: &'a str,
    sign: &'a str,
    value: Value<'a>,
    origin: Origin,
}

impl<'a> Candidate<'a> {
    fn of(text: &'a str, groups: &Captures, origin: Origin) -> Self {
        let group = |name| groups.name(name).map_or("", |found| &text[found.range()]);
        Self {
            name: group("name"),
            sign: group("sign"),
            origin,
            value: match groups.name("value") {
                Some(value) => Value::within(text, value.range()),
                None => Value::starting_at(text, groups.get_match().end()),
            },
        }
    }
}

/// In the order of their starts. They may overlap.
pub fn find(text: &str, origin: Origin) -> Vec<Secret> {
    let mut secrets = Vec::new();
    for (form, pattern) in FORMS.iter().zip(&*PATTERNS) {
        // Most texts match no form, and asking for groups allocates even then.
        if !pattern.is_match(text.as_bytes()) {
            continue;
        }
        let mut from = 0;
        while let Some(groups) = pattern.captures_at(text.as_bytes(), from) {
            let candidate = Candidate::of(text, &groups, origin);
            let bytes = candidate.value.bytes.clone();
            if (form.is_secret)(&candidate) && !is_typed_name_of_a_token(&candidate) {
                from = bytes.end;
                secrets.push(Secret { bytes, what: form.what });
            } else {
                from = groups.get_match().end().max(bytes.end.saturating_sub(SEARCHED_AGAIN));
            }
        }
    }
    secrets.sort_by_key(|secret| secret.bytes.start);
    secrets
}

/// A sentence may name a key's first and last line.
fn has_a_body(key: &str) -> bool {
    regex!(r"\n|\\[rn]|[A-Za-z0-9+/]{20}").is_match(key)
}

/// People choose passwords, but tokens are issued. So words in a token's place are a variable or a parser's token.
fn is_typed_name_of_a_token(found: &Candidate) -> bool {
    let is_for_a_token = || regex!(r"(?i-u)token$|^bearer|^authorization").is_match(found.name);
    found.origin == Origin::Typed && is_for_a_token() && found.value.is_plain_words()
}

/// Where a secret is announced, captured text keeps only what is surely none.
fn may_be_captured_secret(found: &Candidate) -> bool {
    let value = &found.value;
    let has_substance =
        value.text.len() >= SHORTEST_IN_DOUBT && value.text.contains(|c: char| c.is_ascii_alphanumeric());
    found.origin == Origin::Captured
        && has_substance
        && !(value.is_whole_reference() || value.is_type_or_keyword() || value.is_remark() || is_a_term(value.text))
}

fn is_secret_in_a_sentence(found: &Candidate) -> bool {
    let (name, value) = (found.name.to_ascii_lowercase(), &found.value);
    if name == "token is" && is_made_of_words(value.text) {
        return false;
    }
    let states_a_password = name.starts_with("pass") && name.ends_with(" is");
    (value.is_mixed() && value.is_literal() && !is_a_term(value.text))
        || (states_a_password && may_be_captured_secret(found) && !value.may_be_a_quality())
}

fn is_literal(found: &Candidate) -> bool {
    found.value.is_literal()
}

/// Unlike `npm_config_registry_url`, it has a long stretch that is no word.
fn is_issued_token(found: &Candidate) -> bool {
    let token = found.value.text;
    let is_no_word = |part: &str| part.len() >= 16 || (part.len() >= 8 && part.contains(|c: char| c.is_ascii_digit()));
    let is_opaque = token.split(['-', '_']).any(is_no_word) || value::looks_random(token);
    is_opaque && !value::is_placeholder(token)
}

fn is_long_and_opaque(found: &Candidate) -> bool {
    let value = &found.value;
    let is_one_word = value.text.chars().all(|c| c.is_ascii_alphanumeric());
    value.is_literal() && ((value.is_mixed() && value.text.len() >= 8) || (is_one_word && value.text.len() >= 12))
}

/// The same letter names a port to `docker run`, and starts a test of `find`.
fn is_password_argument(found: &Candidate) -> bool {
    let value = &found.value;
    let is_port_mapping = value.is_number() && value.text.contains(':');
    value.is_literal() && !is_port_mapping && !["rint", "rune", "ath", "erm"].contains(&value.text)
}

fn fits_its_name(found: &Candidate) -> bool {
    let value = &found.value;
    let fits = match names::holds(found.name) {
        Holds::Password => !value.is_number() || value.text.len() >= 4,
        Holds::Token => value.text.len() >= if value.is_number() { 8 } else { 4 },
        Holds::MaybeSecret => value.is_mixed() && !is_made_of_words(value.text),
        Holds::Other => false,
    };
    fits && value.is_literal() && !is_a_term(value.text)
}

/// Of those that a sentence about secrets may hold.
fn is_a_term(text: &str) -> bool {
    regex!(r"^(?i-u:base(?:32|58|64)|sha-?[0-9]+|aes-?[0-9]+|[her]s[0-9]{3}|argon2|bcrypt|pbkdf2|utf-?8)")
        .is_match(text)
        || regex!(r"^[0-9][0-9+-]*(?i-u:char|character|digit|letter|word|bit|byte|day|hour|minute)s?(?:-[a-z]+)*$")
            .is_match(text)
}

/// Such as `cart-items-v2`.
fn is_made_of_words(text: &str) -> bool {
    let parts: Vec<&str> = text.split(['-', '_', ':', '/', '.']).collect();
    let is_word = |part: &&str| part.len() <= 3 || part.chars().all(char::is_alphabetic);
    parts.len() > 1 && parts.iter().all(is_word)
}

/// A command's help has the option's own name there.
fn is_named_argument(found: &Candidate) -> bool {
    let is_quoted_secret = found.value.is_quoted && is_captured_under_a_telling_name(found);
    is_quoted_secret || fits_its_name(found) && !repeats_its_name(found)
}

/// As in `password=db_password`.
fn repeats_its_name(found: &Candidate) -> bool {
    let Candidate { name, value, .. } = found;
    let is_a_name = !value.is_quoted && !value.text.contains(|c: char| c.is_ascii_digit() || c == '-');
    is_a_name && names::words_of(value.text).last() == names::words_of(name).last()
}

fn is_captured_under_a_telling_name(found: &Candidate) -> bool {
    let Candidate { name, sign, value, .. } = found;
    let tells = match names::holds(name) {
        Holds::Password => true,
        // A parser has tokens too.
        Holds::Token if name.eq_ignore_ascii_case("token") => value.is_mixed() && !value.is_identifier(),
        Holds::Token => !value.is_number(),
        Holds::MaybeSecret | Holds::Other => false,
    };
    let is_no_assignment = !value.is_quoted && (*sign == ":" || value.text.starts_with('='));
    tells && !is_no_assignment && may_be_captured_secret(found) && !is_variable_or_type_in_code(found)
}

/// As in `{ password: hashedPassword, … }` and `fn sign(secret_key: SecretKey)`.
fn is_variable_or_type_in_code(found: &Candidate) -> bool {
    let Candidate { name, sign, value, .. } = found;
    let (own, theirs) = (names::words_of(value.text), names::words_of(name));
    let is_in_code = value.is_in_a_list_of_arguments() || sign.contains(" =");
    let is_a_name = regex!(r"^[A-Za-z_]+(?:64)?[A-Za-z_]*!?$").is_match(value.text) && !value.is_quoted;
    let is_variable = !value.text.starts_with(char::is_uppercase) && own.last() == theirs.last();
    is_a_name && (own == theirs || is_in_code && is_variable)
}

fn is_assigned_secret(found: &Candidate) -> bool {
    if is_captured_under_a_telling_name(found) {
        return true;
    }
    let Candidate { name, sign, value, .. } = found;
    let is_test_verdict = name.eq_ignore_ascii_case("pass") && sign.contains(':') && *name != "pass";
    if is_test_verdict || !fits_its_name(found) {
        return false;
    }
    if value.is_quoted {
        // As in `Unexpected token: "export"`.
        return *name != "token" || sign.contains('=') || value.is_mixed() || value.text.len() > LONGEST_KEYWORD;
    }
    if *sign == "=" {
        let is_code = !names::is_in_capitals(name) && value.is_identifier();
        return !(is_code && (repeats_its_name(found) || value.is_in_a_list_of_arguments()));
    }
    let is_code = sign.contains('=') || value.is_in_a_list_of_arguments();
    if is_code && repeats_its_name(found) {
        return false;
    }
    if value.is_mixed() && !value.is_identifier() {
        return true;
    }
    is_word_in_a_settings_file(found)
}

/// After `name: ` or `name = `, a word is more often a variable, a type or the start of a sentence.
fn is_word_in_a_settings_file(Candidate { name, sign, value, .. }: &Candidate) -> bool {
    if *sign == ":" || !value.ends_its_line() {
        return false;
    }
    if names::is_in_capitals(name) {
        return true;
    }
    // A parser has tokens too.
    let is_lone_token = name.eq_ignore_ascii_case("token") && value.text.len() < 16;
    let is_variable = value.is_identifier() && names::words_of(value.text).len() > 1;
    !is_lone_token && !is_variable && !name.eq_ignore_ascii_case(value.text)
}
