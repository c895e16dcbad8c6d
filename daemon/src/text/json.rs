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
    edit_any(text, |root| change(&root.object_value_or_set()))
}

/// As [`edit`], for a file whose top level need not be an object.
pub fn edit_any(text: &str, change: impl FnOnce(&CstRootNode) -> Result<()>) -> Result<String> {
    let body = text::without_bom(text);
    let root = CstRootNode::parse(
        if body.trim().is_empty() { "{}\n" } else { body },
        &ParseOptions::default(),
    )?;
    change(&root)?;
    Ok(format!("{}{root}", &text[..text.len() - body.len()]))
}

pub fn set(object: &CstObject, key: &str, value: &Value) {
    match object.get(key) {
        Some(property) => property.set_value(input(value)),
        None => drop(object.append(key, input(value))),
    }
}

/// Empty if the value is absent or of another type.
pub fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Nothing if the value is not a list.
pub fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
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
