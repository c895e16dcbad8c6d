//! One value of ours inside someone else's JSON file.

use anyhow::{Context, Result, ensure};
use jsonc_parser::cst::CstObject;
use serde_json::Value;

use crate::text::json::{edit, parse, set};

fn member<'a>(document: &'a Value, keys: &[&str]) -> &'a Value {
    keys.iter().fold(document, |value, key| &value[key])
}

/// A person's own command that merely calls ours is theirs.
fn is_ours(value: &Value) -> bool {
    let program = value["command"]
        .as_str()
        .or(value["command"][0].as_str())
        .unwrap_or_default();
    super::hooks::is_ours(value) || program.trim_end_matches(".exe").ends_with("wolfctl")
}

pub fn put_in(text: &str, keys: &[&str], value: &Value) -> Result<String> {
    let present = member(&parse(text)?, keys).clone();
    let Some((last, outer)) = keys.split_last().filter(|_| present != *value) else {
        return Ok(text.to_owned());
    };
    ensure!(
        present.is_null() || is_ours(&present),
        "its \"{}\" is someone else's",
        keys.join(".")
    );
    edit(text, |root| {
        let holder = outer.iter().try_fold(root.clone(), |object, key| {
            object
                .object_value_or_create(key)
                .with_context(|| format!("its \"{key}\" is not an object"))
        })?;
        set(&holder, last, value);
        Ok(())
    })
}

pub fn take_out(text: &str, keys: &[&str]) -> Result<String> {
    if !text.contains("wolfctl") && !text.contains("wolf-hook") || !is_ours(member(&parse(text)?, keys)) {
        return Ok(text.to_owned());
    }
    edit(text, |root| {
        remove(root, keys);
        Ok(())
    })
}

/// An object that this leaves empty goes too.
fn remove(object: &CstObject, keys: &[&str]) {
    let Some(property) = object.get(keys[0]) else { return };
    let inner = property
        .object_value()
        .filter(|_| keys.len() > 1)
        .inspect(|inner| remove(inner, &keys[1..]));
    if inner.is_none_or(|inner| inner.properties().is_empty()) {
        property.remove();
    }
}
