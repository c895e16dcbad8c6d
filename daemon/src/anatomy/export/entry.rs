//! One file's entry in `anatomy-index.json`.

use std::io::ErrorKind;
use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::document::Fields;
use crate::anatomy::index::{Entry, Index, Symbol};
use crate::anatomy::role::may_hold_secrets;
use crate::error::OrWarn;
use crate::syntax::Kind;
use crate::text::{regex, secrets};

const SYMBOLS_FROM_TOKENS: i64 = 500;
const SKELETON_FROM_TOKENS: i64 = 2000;

/// `fields` is the file's earlier entry, of which a hand-written description and unknown keys stay.
pub fn refreshed(index: &Index, root: &Path, entry: &Entry, mut fields: Fields, now: &str) -> Result<Fields> {
    if !fields.is_described_by_hand() {
        fields.set_generated_description(&entry.description);
    }
    fields.remove_all(&["symbols", "symbolSource", "skeleton", "imports"]);
    fields.set("tokens", entry.tokens);
    fields.set("hash", entry.hash.as_str());
    fields.set("size", entry.stamp.size);
    fields.set(
        "mtimeMs",
        modified(&root.join(&entry.path)).unwrap_or_default().as_millisecond(),
    );
    fields.set("updatedAt", now);
    if entry.tokens >= SYMBOLS_FROM_TOKENS && !may_hold_secrets(&entry.path) {
        add_symbols(&mut fields, entry, index.symbols(entry)?);
    }
    let imports = index.imports(entry)?;
    if !imports.is_empty() {
        fields.set("imports", imports);
    }
    fields.set("importance", (entry.importance * 1e4).round() / 1e4);
    Ok(fields)
}

/// Earlier releases and OpenWolf mask nothing.
pub fn shows_a_secret(fields: &Fields) -> bool {
    let description = fields.description();
    let is_in_description = !fields.is_described_by_hand() && secrets::mask_quotation(description) != description;
    is_in_description
        || fields
            .string("skeleton")
            .lines()
            .any(|line| without_values(line) != line)
}

fn modified(path: &Path) -> Option<Timestamp> {
    let time = match path.metadata().and_then(|metadata| metadata.modified()) {
        Err(error) if error.kind() == ErrorKind::NotFound => return None,
        time => time.or_warn("cannot tell when a file was modified")?,
    };
    Timestamp::try_from(time).or_warn("a file has an impossible time")
}

fn add_symbols(fields: &mut Fields, entry: &Entry, mut symbols: Vec<Symbol>) {
    symbols.retain(|symbol| !symbol.is_local && !symbol.kind.is_value());
    if symbols.is_empty() {
        return;
    }
    fields.set("symbols", symbols.iter().map(symbol_fields).collect::<Value>());
    fields.set("symbolSource", "ts");
    if entry.tokens >= SKELETON_FROM_TOKENS {
        let signatures: Vec<String> = symbols.iter().map(|symbol| without_values(&symbol.signature)).collect();
        fields.set("skeleton", signatures.join("\n"));
    }
}

/// A default argument may be a key, and a signature that was cut may end inside one.
fn without_values(signature: &str) -> String {
    let string =
        regex!(r#""(?:\\.|[^"\\])*(?:"|$)|`[^`]*(?:`|$)|(?<assigned>[=:] *[a-zA-Z]{0,2})'(?:\\.|[^'\\])*(?:'|$)"#);
    secrets::mask_quotation(&string.replace_all(signature, "${assigned}\"…\""))
}

/// OpenWolf knows only four kinds.
fn symbol_fields(symbol: &Symbol) -> Value {
    let kind = match symbol.kind {
        Kind::Method => "method",
        Kind::Function | Kind::Macro => "fn",
        Kind::Class | Kind::Struct | Kind::Impl => "class",
        _ => "section",
    };
    let name = if symbol.kind == Kind::Method {
        symbol.qualified_name()
    } else {
        symbol.name.clone()
    };
    json!({
        "name": name,
        "kind": kind,
        "startLine": symbol.start,
        "endLine": symbol.end,
        "tokens": symbol.tokens,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_keeps_its_names_and_loses_its_strings() {
        assert_eq!(
            without_values(r#"open(key: str = "a\"b", salt=b'cd"#),
            r#"open(key: str = "…", salt=b"…""#
        );
        assert_eq!(without_values("cut<'a>(text: &'a str)"), "cut<'a>(text: &'a str)");
    }
}
