//! What `anatomy-index.json` holds.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::text;

/// The `source` of a description that a person wrote.
pub const BY_HAND: &str = "md-import";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Document {
    pub version: u32,
    pub meta: Fields,
    pub files: BTreeMap<String, Fields>,
    /// Hand-written lines of `anatomy.md` above its first section.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub preamble: Vec<String>,
    /// Its other hand-written lines, by section.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub raw_lines: BTreeMap<String, Vec<String>>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

/// An object that others write too. It is no struct, so that unknown keys and the order of all stay as they are.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Fields(pub Map<String, Value>);

impl Fields {
    /// Empty if it is absent or no string.
    pub fn string(&self, key: &str) -> &str {
        self.0.get(key).and_then(Value::as_str).unwrap_or("")
    }

    /// 0 if it is absent or no count.
    pub fn number(&self, key: &str) -> u64 {
        self.0.get(key).and_then(Value::as_u64).unwrap_or(0)
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.0.insert(key.to_owned(), value.into());
    }

    pub fn remove_all(&mut self, keys: &[&str]) {
        self.0.retain(|key, _| !keys.contains(&key.as_str()));
    }

    pub fn description(&self) -> &str {
        self.string("description")
    }

    /// `generated` marks the description that a scan wrote, so that any other is known to be a person's.
    pub fn set_generated_description(&mut self, description: &str) {
        self.set("description", description);
        self.set("generated", mark_of(description));
        self.set("source", "scan");
    }

    pub fn was_generated(&self, description: &str) -> bool {
        self.string("generated") == mark_of(description)
    }

    pub fn is_described_by_hand(&self) -> bool {
        if self.description().is_empty() {
            return false;
        }
        let was_edited = self.has("generated") && !self.was_generated(self.description());
        was_edited || self.string("source") == BY_HAND
    }
}

fn mark_of(description: &str) -> String {
    text::short_hash(description)[..8].to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_description_is_a_persons_once_it_differs_from_the_generated_one_unless_it_is_emptied() {
        let mut entry = Fields::default();
        entry.set_generated_description("Defines a");
        assert!(!entry.is_described_by_hand());
        entry.set("description", "Splits bills");
        assert!(entry.is_described_by_hand());
        entry.set("description", "");
        assert!(!entry.is_described_by_hand());
    }
}
