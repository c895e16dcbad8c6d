//! Changing what one entry says, under the keys that its writer chose.

use anyhow::Result;
use jsonc_parser::cst::{CstObject, CstObjectProp};
use serde_json::Value;

use super::bug::{Bug, CAUSE_NAMES, ERROR_NAMES, FIX_NAMES};
use crate::error::Error;
use crate::memory::input::{checked, checked_if_any};
use crate::project::Project;
use crate::text::{self, json};

/// What an entry should say from now on. A list that is `None` stays as it is.
#[derive(Default)]
pub struct Revision {
    pub error: String,
    pub cause: String,
    pub fix: String,
    pub files: Option<Vec<String>>,
    pub tags: Option<Vec<String>>,
}

impl Revision {
    /// A field that says what it said before is neither checked nor written.
    pub(super) fn apply(&self, project: &Project, entry: &CstObject, old: &Bug) -> Result<()> {
        let style = Style::of(entry);
        if differs(&self.error, &old.error_message) {
            let error = project.with_portable_paths(checked("the error", &self.error)?);
            set_text(entry, ERROR_NAMES, style.error, &old.error_message, &error)?;
        }
        if differs(&self.cause, &old.root_cause) {
            let cause = project.with_portable_paths(checked_if_any("the cause", &self.cause)?);
            set_text(entry, CAUSE_NAMES, style.cause, &old.root_cause, &cause)?;
        }
        if differs(&self.fix, &old.fix) {
            let fix = project.with_portable_paths(checked("the fix", &self.fix)?);
            set_text(entry, FIX_NAMES, "fix", &old.fix, &fix)?;
        }
        if let Some(files) = self.files.as_ref().filter(|files| **files != old.files) {
            checked_if_any("a file", &files.join(" "))?;
            set_files(entry, files);
        }
        if let Some(tags) = self.tags.as_ref().filter(|tags| **tags != old.tags) {
            checked_if_any("a tag", &tags.join(" "))?;
            set(entry, "tags", &tags.clone().into());
        }
        Ok(())
    }
}

/// A browser's text box has line endings of its own.
fn differs(typed: &str, old: &str) -> bool {
    let plain = |text: &str| text.trim().replace("\r\n", "\n").replace('\r', "\n");
    plain(typed) != plain(old)
}

/// The keys for fields that the entry lacks, to go with those that it has.
struct Style {
    error: &'static str,
    cause: &'static str,
}

impl Style {
    fn of(entry: &CstObject) -> Self {
        let has_any = |keys: &[&str]| keys.iter().any(|key| entry.get(key).is_some());
        let (error, cause) = if has_any(&["errorMessage", "rootCause"]) {
            ("errorMessage", "rootCause")
        } else if has_any(&["error_message", "root_cause"]) || !has_any(&["error", "message", "cause", "solution"]) {
            ("error_message", "root_cause")
        } else {
            ("error", "cause")
        };
        Self { error, cause }
    }
}

/// Under any spelling of these names, in the order in which they are read.
fn fields(entry: &CstObject, names: &[&str]) -> Vec<CstObjectProp> {
    let letters_of = |field: &CstObjectProp| Some(text::letters(&field.name()?.decoded_value().ok()?));
    let mut found = Vec::new();
    for name in names {
        let all = entry.properties().into_iter();
        found.extend(all.filter(|field| letters_of(field).as_deref() == Some(*name)));
    }
    found
}

fn value_of(field: &CstObjectProp) -> Value {
    field
        .value()
        .and_then(|value| value.to_serde_value())
        .unwrap_or_default()
}

/// The key that was read takes the text. Another name for the same field goes, unless it says something of its own
/// which stays hidden behind the new text. An empty text would hide nothing, so it is then refused.
fn set_text(entry: &CstObject, names: &[&str], new_key: &str, old: &str, new: &str) -> Result<()> {
    let all = fields(entry, names);
    let is_present = !all.is_empty();
    let is_text = |field: &CstObjectProp| matches!(value_of(field), Value::String(_) | Value::Null);
    let mut others: Vec<CstObjectProp> = all.into_iter().filter(is_text).collect();
    match others.iter().position(|field| json::string(&value_of(field)) == old) {
        Some(at) => others.remove(at).set_value(json::input(&new.into())),
        None if is_present => {
            let refusal = Error::usage(format!("the entry's {new_key} is not plain text"));
            return Err(refusal.hint("Edit the file by hand").into());
        }
        None => json::set(entry, new_key, &new.into()),
    }
    for other in others {
        let value = value_of(&other);
        if ["", old].contains(&json::string(&value)) {
            other.remove();
        } else if new.is_empty() {
            let hidden = text::clip(json::string(&value), 80);
            let refusal = Error::usage(format!(
                "the entry has a second {new_key}, which is not shown: {hidden:?}"
            ));
            return Err(refusal.hint("Remove one of the two in the file").into());
        }
    }
    Ok(())
}

fn set(entry: &CstObject, name: &str, value: &Value) {
    match fields(entry, &[name]).first() {
        Some(field) => field.set_value(json::input(value)),
        None => json::set(entry, name, value),
    }
}

/// OpenWolf reads one path from `file`, so any others go into `files`.
fn set_files(entry: &CstObject, files: &[String]) {
    let single = fields(entry, &["file"]).first().map(value_of);
    let has_list = !fields(entry, &["files"]).is_empty();
    let rest = match single {
        None if has_list => files,
        Some(Value::Array(_)) => {
            set(entry, "file", &files.into());
            &[]
        }
        _ => {
            set(entry, "file", &files.first().map_or("", String::as_str).into());
            files.get(1..).unwrap_or_default()
        }
    };
    if has_list || !rest.is_empty() {
        set(entry, "files", &rest.into());
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn revised(entry: Value, change: impl FnOnce(&mut Revision)) -> Result<Value> {
        let (_dir, project) = crate::project::throwaway();
        let old = Bug::read(&entry);
        let mut revision = Revision {
            error: old.error_message.clone(),
            cause: old.root_cause.clone(),
            fix: old.fix.clone(),
            ..Revision::default()
        };
        change(&mut revision);
        json::parse(&json::edit(&entry.to_string(), |object| {
            revision.apply(&project, object, &old)
        })?)
    }

    #[test]
    fn a_cleared_cause_stays_cleared_under_the_key_that_was_read() {
        let cleared = |entry| revised(entry, |revision| revision.cause.clear()).unwrap();
        assert_eq!(
            cleared(json!({"error": "e", "cause": "c", "solution": "s"})),
            json!({"error": "e", "cause": "", "solution": "s"})
        );
        assert_eq!(
            cleared(json!({"fix": "f", "root_cause": "", "Cause": "c"})),
            json!({"fix": "f", "Cause": ""})
        );
    }

    #[test]
    fn clearing_a_cause_never_erases_a_second_one_that_was_not_shown() {
        let entry = json!({"fix": "f", "cause": "hidden", "rootCause": "c"});
        let refusal = revised(entry, |revision| revision.cause.clear()).unwrap_err();
        assert!(format!("{refusal:#}").contains(r#"not shown: "hidden""#));
    }

    #[test]
    fn a_new_field_goes_with_the_others_and_what_is_not_text_is_never_overwritten() {
        let with_cause = |entry| revised(entry, |revision| revision.cause = "c".to_owned());
        assert_eq!(with_cause(json!({"error": "e"})).unwrap()["cause"], "c");
        assert_eq!(with_cause(json!({"errorMessage": "e"})).unwrap()["rootCause"], "c");
        assert_eq!(with_cause(json!({"error_message": "e"})).unwrap()["root_cause"], "c");
        assert!(with_cause(json!({"error": "e", "cause": ["one", "two"]})).is_err());
    }

    #[test]
    fn files_read_back_as_they_were_given_whichever_keys_hold_them() {
        for entry in [
            json!({}),
            json!({"file": "x"}),
            json!({"files": ["x"]}),
            json!({"File": ["x"], "files": "y"}),
        ] {
            for files in [vec![], vec!["a".to_owned()], vec!["a".to_owned(), "b".to_owned()]] {
                let after = revised(entry.clone(), |revision| revision.files = Some(files.clone()));
                assert_eq!(Bug::read(&after.unwrap()).files, files);
            }
        }
    }
}
