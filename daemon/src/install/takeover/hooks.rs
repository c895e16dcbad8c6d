//! OpenWolf's entries in an agent's settings. Its folder may be anyone's, under either slash.

use anyhow::Result;
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::harness::hook_table::{Handler, Settings};
use crate::harness::lenient;
use crate::harness::managed::hooks::take_out_where;
use crate::text::{json, regex};

pub const FOLDER: &str = ".wolf/hooks/";
const STATUS_LINE: &str = "statusLine";
const SCRIPTS: [&str; 13] = [
    "session-start",
    "user-prompt-submit",
    "pre-read",
    "pre-write",
    "pre-bash",
    "post-read",
    "post-write",
    "post-bash",
    "post-batch",
    "precompact",
    "stop",
    "session-end",
    "visibility-statusline",
];

/// With every key of each entry, so that it can be put back as it was.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WholeEntries {
    hooks: IndexMap<String, Vec<Map<String, Value>>>,
    status_line: Value,
}

/// Only the whole command: one that a person has built on is theirs.
fn is_openwolfs(handler: &Handler) -> bool {
    let command = handler.words().join(" ").replace('\\', "/");
    let script = regex!(r#"^node (?:"[^"]*|[^|;&]*)\.wolf/hooks/([a-z-]+)\.js"?$"#).captures(&command);
    script.is_some_and(|found| SCRIPTS.contains(&&found[1]))
}

fn is_openwolfs_entry(entry: &Value) -> bool {
    is_openwolfs(&lenient::read(entry))
}

/// A file that does not parse counts if it names them, so that it is reported and not passed over.
pub fn are_in(text: &str) -> bool {
    let Ok(document) = json::parse(text) else {
        return text.contains(FOLDER);
    };
    let settings: Settings = lenient::read(&document);
    settings.handlers().chain(&settings.status_line).any(is_openwolfs)
}

pub fn take_out(text: &str) -> Result<String> {
    if !are_in(text) {
        return Ok(text.to_owned());
    }
    json::edit(&take_out_where(text, is_openwolfs)?, |root| {
        if let Some(line) = root.get(STATUS_LINE)
            && let Some(entry) = line.value().and_then(|value| value.to_serde_value())
            && is_openwolfs_entry(&entry)
        {
            line.remove();
        }
        Ok(())
    })
}

/// Adds the entries of `before` to a file that has changed since they were taken out.
pub fn put_back(before: &str, now: &str) -> Result<String> {
    let before: WholeEntries = lenient::read(&json::parse(before)?);
    json::edit(now, |root| {
        for (event, groups) in before.hooks {
            for group in groups.into_iter().filter_map(with_only_openwolfs) {
                let groups = root.object_value_or_set("hooks").array_value_or_set(&event);
                groups.append(json::input(&group));
            }
        }
        if is_openwolfs_entry(&before.status_line) && root.get(STATUS_LINE).is_none() {
            json::set(root, STATUS_LINE, &before.status_line);
        }
        Ok(())
    })
}

/// `None` for a group that has no handler of OpenWolf's.
fn with_only_openwolfs(mut group: Map<String, Value>) -> Option<Value> {
    let handlers = group.get_mut("hooks")?.as_array_mut()?;
    handlers.retain(is_openwolfs_entry);
    if handlers.is_empty() {
        return None;
    }
    Some(Value::Object(group))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn settings(commands: &[&str]) -> String {
        let handlers: Vec<Value> = commands.iter().map(|command| json!({ "command": command })).collect();
        json!({ "hooks": { "Stop": [{ "matcher": "", "hooks": handlers }] } }).to_string()
    }

    #[test]
    fn a_command_that_a_person_built_on_openwolfs_is_theirs() {
        assert!(are_in(&settings(&[r#"node "C:\my app\.wolf\hooks\stop.js""#])));
        assert!(!are_in(&settings(&["node .wolf/hooks/stop.js && notify"])));
        assert!(!are_in(&settings(&["node .wolf/hooks/mine.js"])));
    }

    #[test]
    fn only_openwolfs_handlers_are_taken_out_and_put_back() {
        let openwolfs = "node .wolf/hooks/stop.js";
        let before = settings(&["mine", openwolfs]);
        let parsed = |text: String| json::parse(&text).unwrap();
        assert_eq!(parsed(take_out(&before).unwrap()), parsed(settings(&["mine"])));
        assert_eq!(parsed(put_back(&before, "{}").unwrap()), parsed(settings(&[openwolfs])));
    }
}
