//! Adding, changing and removing a bug, and leaving every other byte of the log as it is.

use std::collections::HashSet;

use anyhow::{Context, Result};
use jiff::Timestamp;
use jsonc_parser::cst::{CstArray, CstObject, CstRootNode};
use serde::Serialize;
use wolf_protocol::EventId;

use super::bug::Bug;
use super::layout::laid_out_like;
use super::parsing::{FILE, parse};
use super::record::RANDOM_ID;
use super::revision::Revision;
use crate::error::{Error, OrWarn};
use crate::memory::input::{checked, checked_if_any};
use crate::memory::placement::Placement;
use crate::project::Project;
use crate::text;
use crate::text::json;

pub const TEMPLATE: &str = include_str!("../../../../packaging/templates/buglog.json");

/// With OpenWolf's fields, in its order.
#[derive(Serialize)]
struct NewEntry<'a> {
    id: String,
    timestamp: &'a str,
    error_message: String,
    file: &'a str,
    /// Any after the first.
    #[serde(skip_serializing_if = "<[String]>::is_empty")]
    files: &'a [String],
    root_cause: String,
    fix: String,
    tags: &'a [String],
    related_bugs: &'a [String],
    occurrences: u64,
    last_seen: &'a str,
}

/// The same error and fix again count as one more occurrence.
pub fn add(project: &Project, new: &Bug, now: Timestamp) -> Result<Bug> {
    let error = checked("the error", &new.error_message)?;
    let fix = checked("the fix", &new.fix)?;
    let cause = checked_if_any("the cause", &new.root_cause)?;
    checked_if_any("a tag", &new.tags.join(" "))?;
    let time = format!("{now:.3}");
    let entry = serde_json::to_value(NewEntry {
        id: new_id(now),
        timestamp: &time,
        error_message: project.with_portable_paths(error),
        file: new.files.first().map_or("", String::as_str),
        files: new.files.get(1..).unwrap_or_default(),
        root_cause: project.with_portable_paths(cause),
        fix: project.with_portable_paths(fix),
        tags: &new.tags,
        related_bugs: &[],
        occurrences: 1,
        last_seen: &time,
    })?;
    let added = Bug::read(&entry);
    let placement = Placement::of(project, FILE);
    let committed = parse(&placement.committed).or_warn("a fix goes to the end of the log");
    let committed: HashSet<String> = committed.unwrap_or_default().bugs.iter().map(Bug::key).collect();
    edit(project, |mut log| {
        let Some(at) = log.bugs.iter().position(|known| known.is_repeated_by(&added)) else {
            log.list.ensure_multiline();
            let keys = log.bugs.iter().map(Bug::key).enumerate();
            match placement.choose(keys.filter(|(_, key)| committed.contains(key)), |(_, key)| key.clone()) {
                Some((at, _)) => log.list.insert(at, json::input(&entry)),
                None => log.list.append(json::input(&entry)),
            };
            return Ok(added.clone());
        };
        let object = log.object_at(at)?;
        let mut known = log.bugs.swap_remove(at);
        known.occurrences = known.occurrences.max(1).saturating_add(1);
        json::set(&object, "occurrences", &known.occurrences.into());
        json::set(&object, "last_seen", &time.as_str().into());
        Ok(known)
    })
}

/// Changes what the revision changes, and nothing else of the entry.
pub fn update(project: &Project, id: &str, revision: &Revision) -> Result<()> {
    edit(project, |log| {
        let key = log.bugs[log.position(id)?].key();
        // A copy that a merge left behind would go on saying the old thing.
        for (at, bug) in log.bugs.iter().enumerate().filter(|(_, bug)| bug.key() == key) {
            revision.apply(project, &log.object_at(at)?, bug)?;
        }
        Ok(())
    })
}

pub fn remove(project: &Project, id: &str) -> Result<Bug> {
    edit(project, |log| {
        let at = log.position(id)?;
        let removed = log.bugs[at].clone();
        // A copy that a merge left behind would go on being recalled.
        let key = removed.key();
        for (element, bug) in log.list.elements().into_iter().zip(&log.bugs) {
            if bug.key() == key {
                element.remove();
            }
        }
        log.retire_number(&removed.id);
        Ok(removed)
    })
}

/// Random, so that two branches never pick the same one and none is ever used again.
fn new_id(now: Timestamp) -> String {
    let random = text::short_hash(EventId::new(now.as_microsecond()).to_string());
    format!("{RANDOM_ID}{}", &random[..9])
}

fn edit<T>(project: &Project, mut change: impl FnMut(OpenLog) -> Result<T>) -> Result<T> {
    project.edit(FILE, TEMPLATE, |text| {
        // The editor accepts more than the agents do, and a file that they cannot read is not touched.
        parse(text)?;
        let mut outcome = None;
        let after = json::edit_any(text, |root| {
            outcome = Some(change(OpenLog::of(root))?);
            Ok(())
        })?;
        Ok((laid_out_like(text, after), outcome.context("the edit did not run")?))
    })
}

/// The log while it is being edited.
struct OpenLog<'a> {
    root: &'a CstRootNode,
    list: CstArray,
    /// One for each element of `list`, even one that says nothing.
    bugs: Vec<Bug>,
}

impl<'a> OpenLog<'a> {
    fn of(root: &'a CstRootNode) -> Self {
        let list = match root.array_value() {
            Some(bare_list) => bare_list,
            None => root.object_value_or_set().array_value_or_set("bugs"),
        };
        let mut bugs = Vec::new();
        for entry in list.elements() {
            bugs.push(Bug::read(&entry.to_serde_value().unwrap_or_default()));
        }
        Self { root, list, bugs }
    }

    fn object_at(&self, at: usize) -> Result<CstObject> {
        let object = self.list.elements()[at].as_object();
        object.context(Error::config("the entry is not an object"))
    }

    /// `id` may also be an entry's key, which tells apart entries that share an id.
    fn position(&self, id: &str) -> Result<usize> {
        let is_meant = |bug: &Bug| bug.id == id || bug.key() == id;
        let Some(first) = self.bugs.iter().position(is_meant) else {
            let error = Error::usage(format!("no bug has the id {id:?}"));
            return Err(error.hint("`wolfctl bug list` shows the ids").into());
        };
        let meant: Vec<&Bug> = self.bugs.iter().filter(|bug| is_meant(bug)).collect();
        if meant.iter().all(|bug| bug.key() == self.bugs[first].key()) {
            return Ok(first);
        }
        let mut choices = Vec::new();
        for bug in meant {
            let error = text::one_line(&bug.error_message);
            choices.push(format!("{} ({})", bug.key(), text::clip(&error, 40)));
        }
        let hint = format!("Name one of these instead: {}", choices.join(", "));
        Err(Error::usage(format!("several bugs have the id {id}")).hint(hint).into())
    }

    /// OpenWolf numbers its bugs, and must not hand out the number of a removed one again.
    fn retire_number(&self, id: &str) {
        let Some(Ok(number)) = id.strip_prefix("bug-").map(str::parse::<u32>) else {
            return;
        };
        let Some(document) = self.root.object_value() else {
            return;
        };
        let stated = document
            .get("next_id")
            .and_then(|field| field.value()?.to_serde_value()?.as_u64());
        let next = stated.unwrap_or(0).max(u64::from(number) + 1);
        json::set(&document, "next_id", &next.into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::throwaway;

    fn write(project: &Project, text: &str) {
        std::fs::write(project.root.join(FILE), text).unwrap();
    }

    fn written(project: &Project) -> String {
        project.read(FILE).unwrap().unwrap()
    }

    #[test]
    fn the_same_error_and_fix_again_is_one_more_occurrence() {
        let (_dir, project) = throwaway();
        let bug = Bug::read(&serde_json::json!({"error": "boom", "fix": "mend"}));
        let first = add(&project, &bug, Timestamp::UNIX_EPOCH).unwrap();
        add(&project, &bug, Timestamp::UNIX_EPOCH).unwrap();
        let bugs = parse(&written(&project)).unwrap().bugs;
        assert_eq!(
            bugs,
            [Bug {
                occurrences: 2,
                ..first
            }]
        );
    }

    #[test]
    fn an_update_keeps_the_entrys_spelling_and_unknown_fields() {
        let (_dir, project) = throwaway();
        write(
            &project,
            r#"[{"id": "a", "errorMessage": "x", "mine": 1, "rootCause": "", "Fix": "y"}]"#,
        );
        let [error, cause, fix] = ["e", "c", "f"].map(str::to_owned);
        let revision = Revision {
            error,
            cause,
            fix,
            ..Revision::default()
        };
        update(&project, "a", &revision).unwrap();
        assert_eq!(
            written(&project),
            r#"[{"id": "a", "errorMessage": "e", "mine": 1, "rootCause": "c", "Fix": "f"}]"#
        );
    }

    #[test]
    fn adding_and_then_removing_leaves_every_byte() {
        let (_dir, project) = throwaway();
        let bug = Bug::read(&serde_json::json!({"error": "boom", "fix": "mend"}));
        for text in [
            TEMPLATE,
            "[]",
            r#"{"bugs":[],"version":1}"#,
            r#"{"version": 1, "bugs": [{"fix": "a"}, {"fix": "b"}]}"#,
            "[{\n  \"fix\": \"a\"\n}, {\n  \"fix\": \"b\"\n}]\n",
            "\u{feff}{\r\n\t\"bugs\": [\r\n\t\t{\"fix\": \"a\"},\r\n\r\n\t\t{\"fix\": \"b\"}\r\n\t]\r\n}",
            "{\r\n  \"bugs\": []\r\n}\r\n",
        ] {
            write(&project, text);
            let added = add(&project, &bug, Timestamp::UNIX_EPOCH).unwrap();
            assert!(parse(&written(&project)).unwrap().bugs.contains(&added));
            remove(&project, &added.id).unwrap();
            assert_eq!(written(&project), text);
        }
    }

    #[test]
    fn a_removed_bugs_number_is_not_handed_out_again() {
        let (_dir, project) = throwaway();
        write(&project, r#"{"next_id": 2, "bugs": [{"id": "bug-007", "fix": "a"}]}"#);
        assert_eq!(remove(&project, "bug-007").unwrap().fix, "a");
        assert_eq!(written(&project), r#"{"next_id": 8, "bugs": []}"#);
    }

    #[test]
    fn a_removal_takes_every_copy() {
        let (_dir, project) = throwaway();
        write(
            &project,
            r#"[{"id": "a", "fix": "one"}, {"id": "a", "fix": "one", "occurrences": 2}]"#,
        );
        remove(&project, "a").unwrap();
        assert_eq!(parse(&written(&project)).unwrap().bugs, []);
    }

    #[test]
    fn bugs_that_share_an_id_are_told_apart_by_their_keys() {
        let (_dir, project) = throwaway();
        write(&project, r#"[{"id": "a", "fix": "one"}, {"id": "a", "fix": "two"}]"#);
        let key = parse(&written(&project)).unwrap().bugs[1].key();
        assert!(format!("{:#}", remove(&project, "a").unwrap_err()).contains(&key));
        assert_eq!(remove(&project, &key).unwrap().fix, "two");
    }
}
