//! One value of ours inside someone else's JSON file.

use anyhow::{Context, Result, ensure};
use jsonc_parser::cst::CstObject;
use serde::Deserialize;
use serde_json::Value;

use crate::error::Error;
use crate::harness::hook_table::Handler;
use crate::harness::lenient::{self, TextOr};
use crate::text::{commented_json, json};

/// An MCP server's entry. Its command is the program, or a list that starts with it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Server<'a> {
    #[serde(borrow)]
    command: TextOr<'a, Vec<&'a str>>,
}

pub fn put_in(text: &str, keys: &[&str], value: &Value) -> Result<String> {
    let document = commented_json::parse(text)?;
    let present = member(&document, keys);
    if present == Some(value) {
        return Ok(text.to_owned());
    }
    ensure!(
        present.is_none_or(is_ours),
        Error::config(format!("its \"{}\" is someone else's", keys.join(".")))
    );
    commented_json::edit(text, |root| set(root, keys, value))
}

pub fn take_out(text: &str, keys: &[&str]) -> Result<String> {
    // A file that names neither program is not parsed, so it may be as broken as it likes.
    let names_a_program = text.contains("wolfctl") || text.contains("wolf-hook");
    if !names_a_program || !member(&commented_json::parse(text)?, keys).is_some_and(is_ours) {
        return Ok(text.to_owned());
    }
    commented_json::edit(text, |root| {
        remove(root, keys);
        Ok(())
    })
}

/// A null counts as no value.
fn member<'a>(document: &'a Value, keys: &[&str]) -> Option<&'a Value> {
    let mut value = document;
    for key in keys {
        value = value.get(key)?;
    }
    if value.is_null() { None } else { Some(value) }
}

/// A person's own command that merely calls ours is theirs.
fn is_ours(value: &Value) -> bool {
    let Server { command } = lenient::read(value);
    let program = command.text().or(command.other().first().copied()).unwrap_or_default();
    program.trim_end_matches(".exe").ends_with("wolfctl") || lenient::read::<Handler>(value).is_ours()
}

fn set(object: &CstObject, keys: &[&str], value: &Value) -> Result<()> {
    match keys {
        [] => {}
        [key] => json::set(object, key, value),
        [key, inner_keys @ ..] => {
            let inner = object
                .object_value_or_create(key)
                .with_context(|| Error::config(format!("its \"{key}\" is not an object")))?;
            set(&inner, inner_keys, value)?;
        }
    }
    Ok(())
}

/// An object that this leaves empty goes too.
fn remove(object: &CstObject, keys: &[&str]) {
    let Some((key, inner_keys)) = keys.split_first() else {
        return;
    };
    let Some(property) = object.get(key) else { return };
    if !inner_keys.is_empty()
        && let Some(inner) = property.object_value()
    {
        remove(&inner, inner_keys);
        if !inner.properties().is_empty() {
            return;
        }
    }
    property.remove();
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const KEYS: [&str; 2] = ["servers", "wolfd"];

    #[test]
    fn our_value_comes_and_goes_with_the_object_around_it() {
        let with_ours = put_in("{}", &KEYS, &json!({ "command": ["/bin/wolfctl", "mcp"] })).unwrap();
        assert!(with_ours.contains("wolfctl"));
        assert_eq!(json::parse(&take_out(&with_ours, &KEYS).unwrap()).unwrap(), json!({}));
    }

    #[test]
    fn someone_elses_value_is_neither_replaced_nor_removed() {
        let theirs = r#"{"servers":{"wolfd":{"command":"ssh","args":["wolfctl"]}}}"#;
        assert!(put_in(theirs, &KEYS, &json!({ "command": "wolfctl" })).is_err());
        assert_eq!(take_out(theirs, &KEYS).unwrap(), theirs);
    }
}
