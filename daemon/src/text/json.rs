//! Editing JSON in place, so that everything else keeps its order, spacing and line endings.

use anyhow::{Context, Result, anyhow};
use jsonc_parser::ast::Object;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use serde_json::{Value, json};

use crate::error::Error;
use crate::text;

/// Strict, as the agents are. A file with nothing in it counts as an empty object.
pub fn parse(text: &str) -> Result<Value> {
    let text = text::without_bom(text);
    let text = if text.trim().is_empty() { "{}" } else { text };
    let value: Value = parse_any(text).context(Error::config("it is not valid JSON"))?;
    if !value.is_object() {
        return Err(Error::config("it is not a JSON object").into());
    }
    Ok(value)
}

/// Its error names the cause, where that is a habit which JSON does not allow.
pub fn parse_any(text: &str) -> Result<Value> {
    serde_json::from_str(text).map_err(|error| {
        let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
        let rest = line.get(error.column().saturating_sub(1)..).unwrap_or_default();
        if text.as_bytes().iter().take(2).any(|byte| *byte == 0) {
            anyhow!("it is in UTF-16, so save it as UTF-8")
        } else if ["//", "/*", "#"].iter().any(|opening| rest.starts_with(opening)) {
            anyhow!(
                "comments are not allowed, so remove the one at line {} column {}",
                error.line(),
                error.column()
            )
        } else {
            error.into()
        }
    })
}

/// The text after `change`. It must be an object that [`parse`] accepts.
pub fn edit(text: &str, change: impl FnOnce(&CstObject) -> Result<()>) -> Result<String> {
    parse(text)?;
    edit_any(text, |root| change(&root.object_value_or_set()))
}

/// As [`edit`], for a file whose top level need not be an object.
pub fn edit_any(text: &str, change: impl FnOnce(&CstRootNode) -> Result<()>) -> Result<String> {
    let body = text::without_bom(text);
    let bom = &text[..text.len() - body.len()];
    let body = if body.trim().is_empty() { "{}\n" } else { body };
    let root = CstRootNode::parse(body, &ParseOptions::default())?;
    change(&root)?;
    Ok(format!("{bom}{root}"))
}

pub fn set(object: &CstObject, key: &str, value: &Value) {
    match object.get(key) {
        Some(property) => property.set_value(input(value)),
        None => {
            object.append(key, input(value));
        }
    }
}

/// The text with a new key, if that joins an object which is written on one line. [`set`] would spread that over several.
pub fn with_key_on_the_same_line(text: &str, path: &[&str], value: &Value) -> Option<String> {
    let body = text::without_bom(text);
    let parsed = parse_to_ast(body, &CollectOptions::default(), &ParseOptions::default()).ok()?;
    let (object, [key, below @ ..]) = deepest_object(parsed.value.as_ref()?.as_object()?, path) else {
        return None;
    };
    if object.get(key).is_some() || body[object.range.start..object.range.end].contains('\n') {
        return None;
    }
    let end = text.len() - body.len() + object.properties.last()?.range.end;
    let nest = |inner: String, key: &&str| format!("{{{}: {inner}}}", json!(key));
    let nested = below.iter().rev().fold(value.to_string(), nest);
    Some(format!("{}, {}: {nested}{}", &text[..end], json!(key), &text[end..]))
}

/// With the part of the path that is left.
fn deepest_object<'a, 'p>(object: &'a Object<'a>, path: &'p [&'p str]) -> (&'a Object<'a>, &'p [&'p str]) {
    match path {
        [name, rest @ ..] if !rest.is_empty() => match object.get_object(name) {
            Some(inner) => deepest_object(inner, rest),
            None => (object, path),
        },
        _ => (object, path),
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

/// The value in the form that the editor inserts.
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

#[cfg(test)]
mod tests {
    use super::*;

    fn with_b(text: &str) -> Result<String> {
        edit(text, |object| {
            set(object, "b", &2.into());
            Ok(())
        })
    }

    #[test]
    fn an_edit_keeps_the_order_the_spacing_the_line_ending_and_the_byte_order_mark() {
        let before = "\u{feff}{\r\n\t\"z\":   1.50,\r\n\t\"b\": 1\r\n}";
        assert_eq!(
            with_b(before).unwrap(),
            "\u{feff}{\r\n\t\"z\":   1.50,\r\n\t\"b\": 2\r\n}"
        );
        assert_eq!(with_b("").unwrap(), "{\n  \"b\": 2\n}\n");
    }

    #[test]
    fn what_an_agent_could_not_read_is_not_edited() {
        assert_eq!(with_b("{\"a\": 1,}").unwrap_err().to_string(), "it is not valid JSON");
        assert_eq!(with_b("[]").unwrap_err().to_string(), "it is not a JSON object");
    }
}
