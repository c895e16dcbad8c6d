//! `buglog.json`, which agents also write by hand: any field may be missing, and ids may repeat.

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use jsonc_parser::cst::{CstArray, CstRootNode};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::project::Project;
use crate::text;
use crate::text::json::{self, items, string};

pub const FILE: &str = ".wolf/buglog.json";
pub const TEMPLATE: &str = include_str!("../../../packaging/templates/buglog.json");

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
    fn read(entry: &Value) -> Self {
        let field = |key: &str| {
            entry
                .as_object()
                .into_iter()
                .flatten()
                .find(|(name, _)| text::letters(name) == key)
                .map_or(&Value::Null, |found| found.1)
        };
        let first = |keys: &[&str]| {
            keys.iter()
                .map(|key| string(field(key)))
                .find(|text| !text.is_empty())
                .unwrap_or_default()
                .to_owned()
        };
        let list = |key: &str| {
            items(field(key))
                .chain([field(key)])
                .filter_map(Value::as_str)
                .filter(|text| !text.is_empty())
                .map(|text| text.replace('\\', "/"))
                .collect::<Vec<_>>()
        };
        let tags = list("tags");
        Self {
            id: field("id")
                .as_number()
                .map_or_else(|| first(&["id"]), ToString::to_string),
            error_message: first(&["errormessage", "error", "message"]),
            fix: first(&["fix", "solution"]),
            root_cause: first(&["rootcause", "cause"]),
            files: [list("file"), list("files")].concat(),
            occurrences: field("occurrences").as_u64().unwrap_or(1),
            last_seen: first(&["lastseen", "timestamp"]),
            is_guess: first(&["status"]).eq_ignore_ascii_case("candidate")
                || tags.iter().any(|tag| tag.eq_ignore_ascii_case("auto-detected")),
            tags,
        }
    }

    /// Changes with anything that a recall would say.
    pub fn key(&self) -> String {
        text::short_hash(
            [
                &*self.id,
                &self.error_message,
                &self.fix,
                &self.root_cause,
                &self.files.join(","),
                &self.tags.join(","),
            ]
            .join("\0"),
        )
    }
}

#[derive(Default)]
pub struct Buglog {
    pub bugs: Vec<Bug>,
    /// Entries that were skipped.
    pub problems: Vec<String>,
}

pub fn parse(text: &str) -> Result<Buglog> {
    let text = text::without_bom(text).trim_end();
    let document: Value =
        serde_json::from_str(if text.is_empty() { "[]" } else { text }).context("it is not valid JSON")?;
    let entries = match &document {
        Value::Array(entries) => entries,
        Value::Object(fields) if fields.is_empty() => &Vec::new(),
        other => other["bugs"].as_array().context("it has no \"bugs\" list")?,
    };
    let mut log = Buglog::default();
    for (number, bug) in (1..).zip(entries.iter().map(Bug::read)) {
        match [&bug.error_message, &bug.fix, &bug.root_cause]
            .iter()
            .all(|text| text.is_empty())
        {
            true => log.problems.push(format!(
                "Entry {number} of {FILE} has no error_message, root_cause or fix, and is skipped."
            )),
            false => log.bugs.push(bug),
        }
    }
    Ok(log)
}

fn edit<T>(project: &Project, mut change: impl FnMut(&CstRootNode, &CstArray, Vec<Bug>) -> Result<T>) -> Result<T> {
    project.edit(FILE, TEMPLATE, |text| {
        parse(text)?;
        let mut outcome = None;
        let after = json::edit_any(text, |root| {
            let list = root
                .array_value()
                .unwrap_or_else(|| root.object_value_or_set().array_value_or_set("bugs"));
            let bugs = list
                .elements()
                .iter()
                .map(|entry| Bug::read(&entry.to_serde_value().unwrap_or_default()))
                .collect();
            outcome = Some(change(root, &list, bugs)?);
            Ok(())
        })?;
        Ok((after, outcome.context("the edit did not run")?))
    })
}

/// The same error and fix again count as one more occurrence.
pub fn add(project: &Project, new: &Bug, now: Timestamp) -> Result<Bug> {
    let (error, fix) = (
        super::checked("the error", &new.error_message)?,
        super::checked("the fix", &new.fix)?,
    );
    let [error, fix, cause] = [error, fix, &text::clip(&new.root_cause, 8000)].map(|text| project.publishable(text));
    // Random, so that two branches never pick the same one and none is ever used again.
    let id = format!(
        "bug-x{}",
        &text::short_hash(wolf_protocol::EventId::new(now.as_microsecond()).to_string())[..9]
    );
    let (now, file) = (format!("{now:.3}"), new.files.first().cloned().unwrap_or_default());
    let entry = json!({
        "id": id, "timestamp": now, "error_message": error, "file": file, "root_cause": cause, "fix": fix,
        "tags": new.tags, "related_bugs": [], "occurrences": 1, "last_seen": now,
    });
    let added = Bug::read(&entry);
    edit(project, |_, list, bugs| {
        let is_same = |bug: &Bug| {
            !bug.is_guess
                && (&bug.error_message, &bug.fix, &bug.files) == (&added.error_message, &added.fix, &added.files)
        };
        let Some((known, object)) = bugs
            .into_iter()
            .zip(list.elements())
            .find_map(|(bug, node)| Some((Some(bug).filter(is_same)?, node.as_object()?)))
        else {
            list.ensure_multiline();
            list.append(json::input(&entry));
            return Ok(added.clone());
        };
        json::set(&object, "occurrences", &(known.occurrences + 1).into());
        json::set(&object, "last_seen", &now.as_str().into());
        Ok(Bug {
            occurrences: known.occurrences + 1,
            ..known
        })
    })
}

/// `id` may also be an entry's key, which tells apart entries that share an id.
fn position(bugs: &[Bug], id: &str) -> Result<usize> {
    let found: Vec<usize> = (0..bugs.len())
        .filter(|&at| bugs[at].id == id || bugs[at].key() == id)
        .collect();
    match found[..] {
        [] => bail!("no bug has the id {id:?}. `wolfctl bug list` shows the ids"),
        [first, ..] if found.iter().all(|&at| bugs[at] == bugs[first]) => Ok(first),
        _ => {
            let keys: Vec<String> = found
                .iter()
                .map(|&at| {
                    format!(
                        "{} ({})",
                        bugs[at].key(),
                        text::clip(&text::one_line(&bugs[at].error_message), 40)
                    )
                })
                .collect();
            bail!(
                "several bugs have the id {id}. Name one of these instead: {}",
                keys.join(", ")
            )
        }
    }
}

/// Changes an entry's error, cause and fix, and nothing else of it.
pub fn update(project: &Project, id: &str, error: &str, cause: &str, fix: &str) -> Result<()> {
    let (error, fix) = (super::checked("the error", error)?, super::checked("the fix", fix)?);
    let fields = [
        ("error_message", error),
        ("root_cause", &text::clip(cause, 8000)),
        ("fix", fix),
    ];
    edit(project, |_, list, bugs| {
        let entry = list.elements()[position(&bugs, id)?]
            .as_object()
            .context("the entry is not an object")?;
        for (key, value) in fields {
            let names = entry
                .properties()
                .into_iter()
                .filter_map(|field| field.name()?.decoded_value().ok());
            let as_written = names.into_iter().find(|name| text::letters(name) == text::letters(key));
            json::set(
                &entry,
                as_written.as_deref().unwrap_or(key),
                &project.publishable(value).into(),
            );
        }
        Ok(())
    })
}

pub fn remove(project: &Project, id: &str) -> Result<Bug> {
    edit(project, |root, list, mut bugs| {
        let at = position(&bugs, id)?;
        list.elements().swap_remove(at).remove();
        // OpenWolf numbers its bugs, and must not hand this number out again.
        if let (Some(number), Some(document)) = (
            bugs[at]
                .id
                .strip_prefix("bug-")
                .and_then(|number| number.parse::<u32>().ok()),
            root.object_value(),
        ) {
            let next = document
                .get("next_id")
                .and_then(|next| next.value()?.to_serde_value()?.as_u64());
            json::set(
                &document,
                "next_id",
                &next.unwrap_or(0).max(u64::from(number) + 1).into(),
            );
        }
        Ok(bugs.swap_remove(at))
    })
}
