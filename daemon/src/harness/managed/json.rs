//! Editing JSON in place, so that everything else keeps its order, spacing and line endings.

use anyhow::{Context, Result, ensure};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;

use crate::text;

/// Strict, as the agents are. A file with nothing in it counts as an empty object.
pub fn parse(text: &str) -> Result<Value> {
    let text = text::without_bom(text);
    let value: Value =
        serde_json::from_str(if text.trim().is_empty() { "{}" } else { text }).context("it is not valid JSON")?;
    ensure!(value.is_object(), "it is not a JSON object");
    Ok(value)
}

pub fn edit(text: &str, change: impl FnOnce(&CstObject) -> Result<()>) -> Result<String> {
    parse(text)?;
    let body = text::without_bom(text);
    let root = CstRootNode::parse(if body.trim().is_empty() { "{}\n" } else { body }, &ParseOptions::default())?;
    change(&root.object_value_or_set())?;
    Ok(format!("{}{root}", &text[..text.len() - body.len()]))
}

pub fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}

fn member<'a>(document: &'a Value, keys: &[&str]) -> &'a Value {
    keys.iter().fold(document, |value, key| &value[key])
}

fn is_ours(text: &str) -> bool {
    text.contains("wolfctl") || text.contains("wolf-hook")
}

pub fn put_in(text: &str, keys: &[&str], value: &Value) -> Result<String> {
    let present = member(&parse(text)?, keys).clone();
    let Some((last, outer)) = keys.split_last().filter(|_| present != *value) else { return Ok(text.to_owned()) };
    ensure!(present.is_null() || is_ours(&present.to_string()), "its \"{}\" is someone else's", keys.join("."));
    edit(text, |root| {
        let holder = outer.iter().try_fold(root.clone(), |object, key| {
            object.object_value_or_create(key).with_context(|| format!("its \"{key}\" is not an object"))
        })?;
        match holder.get(last) {
            Some(property) => property.set_value(input(value)),
            None => drop(holder.append(last, input(value))),
        }
        Ok(())
    })
}

pub fn take_out(text: &str, keys: &[&str]) -> Result<String> {
    if !is_ours(text) || !is_ours(&member(&parse(text)?, keys).to_string()) {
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
    let inner = property.object_value().filter(|_| keys.len() > 1).inspect(|inner| remove(inner, &keys[1..]));
    if inner.is_none_or(|inner| inner.properties().is_empty()) {
        property.remove();
    }
}
