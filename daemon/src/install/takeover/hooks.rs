//! OpenWolf's entries in an agent's settings. Its folder may be anyone's, under either slash.

use anyhow::Result;
use serde_json::Value;

use crate::harness::managed::hooks::{handlers, take_out_where};
use crate::text::json::{self, items, string};

const SCRIPTS: &str = "session-start user-prompt-submit pre-read pre-write pre-bash post-read post-write post-bash post-batch \
    precompact stop session-end visibility-statusline";

/// Only the whole command: one that a person has built on is theirs.
fn is_theirs(handler: &Value) -> bool {
    let words: Vec<&str> = [&handler["command"]]
        .into_iter()
        .chain(items(&handler["args"]))
        .map(string)
        .collect();
    let command = words.join(" ").replace('\\', "/");
    let script = crate::text::regex!(r#"^node (?:"[^"]*|[^|;&]*)\.wolf/hooks/([a-z-]+)\.js"?$"#).captures(&command);
    script.is_some_and(|found| crate::text::is_listed(SCRIPTS, &found[1]))
}

fn groups(settings: &Value) -> impl Iterator<Item = (&String, &Value)> {
    settings["hooks"]
        .as_object()
        .into_iter()
        .flatten()
        .flat_map(|(event, groups)| items(groups).map(move |group| (event, group)))
}

/// A file that does not parse counts if it names them, so that it is reported and not passed over.
pub fn are_in(text: &str) -> bool {
    match json::parse(text) {
        Ok(settings) => {
            is_theirs(&settings["statusLine"])
                || groups(&settings).flat_map(|(_, group)| handlers(group)).any(is_theirs)
        }
        Err(_) => text.contains(".wolf/hooks/"),
    }
}

pub fn take_out(text: &str) -> Result<String> {
    if !are_in(text) {
        return Ok(text.to_owned());
    }
    json::edit(&take_out_where(text, is_theirs)?, |root| {
        let line = root.get("statusLine");
        line.filter(|line| {
            line.value()
                .and_then(|value| value.to_serde_value())
                .is_some_and(|line| is_theirs(&line))
        })
        .into_iter()
        .for_each(|line| line.remove());
        Ok(())
    })
}

/// Adds the entries of `before` to a file that has changed since they were taken out.
pub fn put_back(before: &str, now: &str) -> Result<String> {
    let before = json::parse(before)?;
    json::edit(now, |root| {
        for (event, group) in groups(&before).filter(|(_, group)| handlers(group).any(is_theirs)) {
            let mut own = group.clone();
            own["hooks"] = handlers(group).filter(|handler| is_theirs(handler)).cloned().collect();
            root.object_value_or_set("hooks")
                .array_value_or_set(event)
                .append(json::input(&own));
        }
        if is_theirs(&before["statusLine"]) && root.get("statusLine").is_none() {
            json::set(root, "statusLine", &before["statusLine"]);
        }
        Ok(())
    })
}
