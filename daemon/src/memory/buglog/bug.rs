//! One entry of the bug log, under whichever names its fields were written.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::text;
use crate::text::json;

/// The letters of the keys that each text is read from. The first that holds any counts.
pub(super) const ERROR_NAMES: &[&str] = &["errormessage", "error", "message"];
pub(super) const CAUSE_NAMES: &[&str] = &["rootcause", "cause"];
pub(super) const FIX_NAMES: &[&str] = &["fix", "solution"];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ts_rs::TS)]
#[serde(default)]
pub struct Bug {
    pub id: String,
    pub error_message: String,
    pub fix: String,
    pub root_cause: String,
    pub files: Vec<String>,
    pub tags: Vec<String>,
    pub occurrences: u64,
    pub last_seen: String,
    /// OpenWolf guessed it from the shape of an edit. It is kept, but never recalled.
    pub is_guess: bool,
}

impl Bug {
    pub(super) fn read(entry: &Value) -> Self {
        let fields = Fields::of(entry);
        let tags = fields.list("tags");
        let is_guess = fields.first_text(&["status"]).eq_ignore_ascii_case("candidate")
            || tags.iter().any(|tag| tag.eq_ignore_ascii_case("auto-detected"));
        Self {
            id: match fields.get("id") {
                Value::Number(number) => number.to_string(),
                other => json::string(other).to_owned(),
            },
            error_message: fields.first_text(ERROR_NAMES),
            fix: fields.first_text(FIX_NAMES),
            root_cause: fields.first_text(CAUSE_NAMES),
            files: [fields.list("file"), fields.list("files")].concat(),
            tags,
            occurrences: fields.get("occurrences").as_u64().unwrap_or(1),
            last_seen: fields.first_text(&["lastseen", "timestamp"]),
            is_guess,
        }
    }

    /// Changes with anything that a recall would say.
    pub fn key(&self) -> String {
        let (files, tags) = (self.files.join(","), self.tags.join(","));
        let parts = [
            &*self.id,
            &self.error_message,
            &self.fix,
            &self.root_cause,
            &files,
            &tags,
        ];
        text::short_hash(parts.join("\0"))
    }

    /// The same for all versions of one fix. An id alone is not, since OpenWolf numbers each branch's bugs apart.
    pub fn lineage(&self) -> String {
        text::short_hash(format!("{}\0{}", self.id, self.error_message))
    }

    /// What `bug remove` takes for it.
    pub fn name(&self) -> String {
        const LONGEST_ID: usize = 40;
        let is_usable = (1..=LONGEST_ID).contains(&self.id.len()) && text::one_line(&self.id) == self.id;
        if is_usable { self.id.clone() } else { self.key() }
    }

    pub(super) fn says_nothing(&self) -> bool {
        self.error_message.is_empty() && self.fix.is_empty() && self.root_cause.is_empty()
    }

    /// People write several files in one field, and a line or a remark after one.
    pub fn paths(&self) -> Vec<&str> {
        let mut paths = Vec::new();
        for field in &self.files {
            paths.push(field.as_str());
            paths.extend(field.split([',', ';', ' ', ':']).filter(|part| part.contains('.')));
        }
        let mut paths: Vec<&str> = paths.into_iter().map(|path| path.trim_start_matches("./")).collect();
        paths.sort_unstable();
        paths.dedup();
        paths
    }

    pub(super) fn is_repeated_by(&self, new: &Self) -> bool {
        !self.is_guess && self.error_message == new.error_message && self.fix == new.fix && self.files == new.files
    }
}

/// An entry's fields by the letters of their names, so that `errorMessage` and `error_message` are one.
struct Fields<'a>(Vec<(String, &'a Value)>);

impl<'a> Fields<'a> {
    fn of(entry: &'a Value) -> Self {
        let Value::Object(fields) = entry else {
            return Self(Vec::new());
        };
        Self(
            fields
                .iter()
                .map(|(name, value)| (text::letters(name), value))
                .collect(),
        )
    }

    fn get(&self, letters: &str) -> &'a Value {
        match self.0.iter().find(|(name, _)| name == letters) {
            Some((_, value)) => value,
            None => &Value::Null,
        }
    }

    /// Of the first of these fields that has any.
    fn first_text(&self, names: &[&str]) -> String {
        let mut texts = names.iter().map(|name| json::string(self.get(name)));
        texts.find(|text| !text.is_empty()).unwrap_or_default().to_owned()
    }

    /// A single string counts as a list of one.
    fn list(&self, name: &str) -> Vec<String> {
        let items = match self.get(name) {
            Value::Array(items) => items.as_slice(),
            single => std::slice::from_ref(single),
        };
        let texts = items.iter().map(json::string).filter(|text| !text.is_empty());
        texts.map(|text| text.replace('\\', "/")).collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn fields_are_read_under_any_spelling_and_in_any_shape() {
        let bug = Bug::read(&json!({
            "ID": 7, "errorMessage": "", "error": "boom", "Solution": "mend",
            "file": "src\\a.rs", "files": ["b.rs", 3], "tags": "Auto-Detected",
        }));
        assert_eq!([bug.id, bug.error_message, bug.fix], ["7", "boom", "mend"]);
        assert_eq!(bug.files, ["src/a.rs", "b.rs"]);
        assert_eq!(bug.occurrences, 1);
        assert!(bug.is_guess);
    }
}
