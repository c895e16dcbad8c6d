//! Reading the bug log, as a bare list or as an object with a list of `bugs`.

use anyhow::{Context, Result};
use serde_json::Value;

use super::bug::Bug;
use crate::error::Error;
use crate::text;

pub const FILE: &str = ".wolf/buglog.json";

#[derive(Default)]
pub struct Buglog {
    pub bugs: Vec<Bug>,
    /// Entries that were skipped.
    pub problems: Vec<String>,
}

pub fn parse(text: &str) -> Result<Buglog> {
    let mut log = Buglog::default();
    let text = text::without_bom(text).trim_end();
    if text.is_empty() {
        return Ok(log);
    }
    let document: Value = serde_json::from_str(text).context(Error::config("it is not valid JSON"))?;
    for (index, entry) in entries_of(&document)?.iter().enumerate() {
        let bug = Bug::read(entry);
        if bug.says_nothing() {
            let number = index + 1;
            log.problems.push(format!(
                "Entry {number} of {FILE} has no error_message, root_cause or fix, and is skipped."
            ));
        } else {
            log.bugs.push(bug);
        }
    }
    Ok(log)
}

fn entries_of(document: &Value) -> Result<&[Value]> {
    match (document, document.get("bugs")) {
        (Value::Array(entries), _) | (_, Some(Value::Array(entries))) => Ok(entries),
        (Value::Object(fields), _) if fields.is_empty() => Ok(&[]),
        _ => Err(Error::config("it has no \"bugs\" list").into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_file_is_an_empty_log_but_another_document_is_an_error() {
        for text in ["", "\u{feff} \n", "{}", "[]", r#"{"bugs": []}"#] {
            assert!(parse(text).unwrap().bugs.is_empty());
        }
        let error = parse(r#"{"bugs": 1}"#).err().unwrap();
        assert_eq!(error.to_string(), "it has no \"bugs\" list");
    }

    #[test]
    fn an_entry_that_says_nothing_is_named_and_the_rest_are_kept() {
        let log = parse(r#"[{"fix": "a"}, 5]"#).unwrap();
        assert_eq!(log.bugs[0].fix, "a");
        assert!(log.problems[0].starts_with("Entry 2 of .wolf/buglog.json has no"));
    }
}
