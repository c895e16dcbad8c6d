//! The `hooks` table that Claude Code and Codex both use: events, groups, handlers.

use anyhow::{Context, Result};
use jsonc_parser::cst::{CstArray, CstNode, CstObject};
use serde_json::{Value, json};
use wolf_protocol::envelope::var;

use crate::harness::string;
use crate::text::json;
use crate::text::regex;

/// For a file that travels in git: it names no path of this machine, and is silent where wolfd is absent.
pub fn guarded_command(argument: &str) -> String {
    let (shared, installed) = (var::SHARED, r#""${HOME:-}/.local/bin/wolf-hook""#);
    let argument = if argument.is_empty() {
        String::new()
    } else {
        format!(" {argument}")
    };
    format!(
        "export {shared}=1; command -v wolf-hook >/dev/null 2>&1 && exec wolf-hook{argument}; \
         [ -x {installed} ] && exec {installed}{argument}; exit 0"
    )
}

/// For a local file of an agent that always uses a shell, and reports a missing program on every call.
pub fn local_command(client: &str, argument: &str) -> String {
    format!("[ -x {0} ] && exec {0} {argument}; exit 0", quoted(client))
}

pub fn quoted(path: &str) -> String {
    format!("'{}'", path.replace('\'', r"'\''"))
}

pub fn group(matcher: Option<&str>, handler: Value) -> Value {
    match matcher {
        Some(matcher) => json!({ "matcher": matcher, "hooks": [handler] }),
        None => json!({ "hooks": [handler] }),
    }
}

/// Only the forms that `init` writes: a user's own wrapper around the client is theirs.
pub fn is_ours(handler: &Value) -> bool {
    let command = string(&handler["command"]);
    command.starts_with(&format!("export {}=1; ", var::SHARED))
        || regex!(r"^(\[ -x .* \] && exec )?('.*[/\\]wolf-hook(\.exe)?'|[^ ]*[/\\]wolf-hook(\.exe)?)( codex| statusline)?(; exit 0)?$").is_match(command)
}

pub fn handlers(group: &Value) -> impl Iterator<Item = &Value> {
    group["hooks"].as_array().into_iter().flatten()
}

pub fn ours(settings: &Value) -> impl Iterator<Item = &Value> {
    let events = settings["hooks"]
        .as_object()
        .into_iter()
        .flat_map(|events| events.values());
    events
        .flat_map(|groups| groups.as_array().into_iter().flatten())
        .flat_map(handlers)
        .filter(|handler| is_ours(handler))
}

/// Ours go after the groups that are there, and stay where they are if already right.
pub fn put_in(text: &str, wanted: &[(&'static str, Value)]) -> Result<String> {
    json::edit(text, |root| {
        let events = root
            .object_value_or_create("hooks")
            .context("its \"hooks\" is not an object")?;
        for (event, group) in wanted {
            let groups = events
                .array_value_or_create(event)
                .with_context(|| format!("its \"hooks.{event}\" is not a list"))?;
            let mut present = groups
                .elements()
                .iter()
                .filter_map(CstNode::to_serde_value)
                .collect::<Vec<_>>();
            present.retain(|group| handlers(group).any(is_ours));
            let is_only_ours = |node: &CstNode| {
                node.to_serde_value()
                    .is_some_and(|group| handlers(&group).next().is_some() && handlers(&group).all(is_ours))
            };
            match groups
                .elements()
                .into_iter()
                .find(is_only_ours)
                .and_then(|node| node.as_object())
            {
                _ if present == std::slice::from_ref(group) => {}
                // Codex trusts a hook by its position, so the groups after ours must not move.
                Some(outdated) if present.len() == 1 => drop(outdated.replace_with(json::input(group))),
                _ => {
                    remove(&groups, is_ours);
                    groups.append(json::input(group));
                }
            }
        }
        Ok(())
    })
}

pub fn take_out(text: &str) -> Result<String> {
    if !text.contains("wolf-hook") || ours(&json::parse(text)?).next().is_none() {
        return Ok(text.to_owned());
    }
    take_out_where(text, is_ours)
}

/// Groups and events that this leaves empty go too.
pub fn take_out_where(text: &str, goes: fn(&Value) -> bool) -> Result<String> {
    json::edit(text, |root| {
        for event in root.object_value("hooks").iter().flat_map(CstObject::properties) {
            if event
                .array_value()
                .is_some_and(|groups| remove(&groups, goes) && groups.elements().is_empty())
            {
                event.remove();
            }
        }
        if let Some(hooks) = root.get("hooks").filter(|hooks| {
            hooks
                .object_value()
                .is_some_and(|events| events.properties().is_empty())
        }) {
            hooks.remove();
        }
        Ok(())
    })
}

/// Whether there was anything to remove. A group that also holds others' handlers stays.
fn remove(groups: &CstArray, goes: fn(&Value) -> bool) -> bool {
    let mut removed = false;
    for group in groups.elements() {
        let all = group
            .as_object()
            .and_then(|group| group.array_value("hooks"))
            .map(|handlers| handlers.elements())
            .unwrap_or_default();
        let (ours, theirs): (Vec<_>, Vec<_>) = all
            .into_iter()
            .partition(|handler| handler.to_serde_value().is_some_and(|handler| goes(&handler)));
        removed |= !ours.is_empty();
        if theirs.is_empty() && !ours.is_empty() {
            group.remove();
        } else {
            ours.into_iter().for_each(CstNode::remove);
        }
    }
    removed
}

/// Those of `events` that have no handler of ours.
pub fn missing<'a>(settings: &Value, events: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    events
        .filter(|event| {
            !settings["hooks"][event]
                .as_array()
                .into_iter()
                .flatten()
                .flat_map(handlers)
                .any(is_ours)
        })
        .collect()
}
