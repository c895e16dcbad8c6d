//! The table of settings as JSON Schemas, for editors. `packaging/` holds a copy of each.

use serde_json::{Value, json};

use super::keys::{self, KEYS, Key, Kind, Owner};
use crate::project::config::SECTION;
use crate::project::settings::REMARK;

/// Of `.wolf/config.json`, and of a person's own files for projects.
pub fn of_projects() -> Value {
    let mut settings = of_keys(Owner::Project);
    let mut budget = of_kind(keys::STATE_BUDGET);
    budget["description"] = keys::STATE_BUDGET_MEANING.into();
    let budgets = json!({ "type": "object", "additionalProperties": budget });
    insert(&mut settings, keys::STATE_BUDGETS, budgets);
    for name in keys::openwolfs_own() {
        let ignored = json!({ "description": "OpenWolf's own. wolfd accepts it" });
        insert(&mut settings, name, ignored);
    }

    let mut file = section();
    file["properties"] = json!({
        "version": { "type": "integer" },
        "enabled": { "type": "boolean", "description": "False here counts as openwolf.enabled does" },
        SECTION: settings,
    });
    titled("A project's settings for wolfd", file)
}

/// Of `settings.json`.
pub fn of_user() -> Value {
    titled("A user's settings for wolfd", of_keys(Owner::User))
}

fn titled(title: &str, body: Value) -> Value {
    let mut schema = json!({ "$schema": "http://json-schema.org/draft-07/schema#", "title": title });
    for (name, value) in body.as_object().into_iter().flatten() {
        schema[name] = value.clone();
    }
    schema
}

fn of_keys(owner: Owner) -> Value {
    let mut all = section();
    for key in KEYS.iter().filter(|key| key.owner == owner) {
        insert(&mut all, &key.name, of_key(key));
    }
    all
}

fn section() -> Value {
    json!({ "type": "object", "additionalProperties": false, "patternProperties": { REMARK: true }, "properties": {} })
}

fn insert(mut within: &mut Value, name: &str, schema: Value) {
    for part in keys::path_of(name) {
        if within.is_null() {
            *within = section();
        }
        within = &mut within["properties"][part];
    }
    *within = schema;
}

fn of_key(key: &Key) -> Value {
    let mut schema = of_kind(key.kind);
    schema["description"] = key.meaning.into();
    let default = key.default_value();
    if !default.is_null() {
        schema["default"] = default;
    }
    schema
}

fn of_kind(kind: Kind) -> Value {
    match kind {
        Kind::Flag => json!({ "type": "boolean" }),
        Kind::Whole { least, most } => json!({ "type": "integer", "minimum": least, "maximum": most }),
        Kind::Word(words) => json!({ "type": "string", "enum": words }),
        Kind::Patterns => json!({ "type": "array", "items": { "type": "string" } }),
        Kind::Dollars => json!({ "type": ["number", "null"], "exclusiveMinimum": 0 }),
        Kind::Folder => json!({ "type": ["string", "null"] }),
    }
}
