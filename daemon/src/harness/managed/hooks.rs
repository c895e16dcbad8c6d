//! Editing the `hooks` table of a settings file in place.

use anyhow::{Context, Result};
use jsonc_parser::cst::{CstArray, CstNode, CstObject};
use serde_json::{Value, json};

use crate::error::Error;
use crate::harness::hook_table::{Group, Handler, Settings};
use crate::harness::lenient;
use crate::text::{commented_json, json};

pub fn group(matcher: Option<&str>, handler: Value) -> Value {
    match matcher {
        Some(matcher) => json!({ "matcher": matcher, "hooks": [handler] }),
        None => json!({ "hooks": [handler] }),
    }
}

/// Ours go after the groups that are there, and stay where they are if already right.
pub fn put_in(text: &str, wanted: &[(&'static str, Value)]) -> Result<String> {
    commented_json::edit(text, |root| {
        let events = root
            .object_value_or_create("hooks")
            .with_context(|| Error::config("its \"hooks\" is not an object"))?;
        for (event, group) in wanted {
            let groups = events
                .array_value_or_create(event)
                .with_context(|| Error::config(format!("its \"hooks.{event}\" is not a list")))?;
            put_group(&groups, group);
        }
        Ok(())
    })
}

fn put_group(groups: &CstArray, wanted: &Value) {
    let mut with_ours = groups.elements();
    with_ours.retain(|node| lenient::read::<Group>(&value_of(node)).has_one_of_ours());
    if let [node] = &with_ours[..] {
        let present = value_of(node);
        if present == *wanted {
            return;
        }
        // An agent may trust a hook by its position, so the groups after ours must not move.
        if lenient::read::<Group>(&present).has_only_ours()
            && let Some(outdated) = node.as_object()
        {
            outdated.replace_with(json::input(wanted));
            return;
        }
    }
    remove_handlers(groups, |handler| handler.is_ours());
    groups.append(json::input(wanted));
}

pub fn take_out(text: &str) -> Result<String> {
    // A file that does not name the client is not parsed, so it may be as broken as it likes.
    if !text.contains("wolf-hook") {
        return Ok(text.to_owned());
    }
    let document = commented_json::parse(text)?;
    if !lenient::read::<Settings>(&document).handlers().any(Handler::is_ours) {
        return Ok(text.to_owned());
    }
    take_out_where(text, |handler| handler.is_ours())
}

/// Groups and events that this leaves empty go too.
pub fn take_out_where(text: &str, goes: fn(&Handler) -> bool) -> Result<String> {
    commented_json::edit(text, |root| {
        let Some(hooks) = root.get("hooks") else { return Ok(()) };
        let Some(events) = hooks.object_value() else {
            return Ok(());
        };
        remove_from_events(&events, goes);
        if events.properties().is_empty() {
            hooks.remove();
        }
        Ok(())
    })
}

fn remove_from_events(events: &CstObject, goes: fn(&Handler) -> bool) {
    for event in events.properties() {
        let Some(groups) = event.array_value() else { continue };
        let had_groups = !groups.elements().is_empty();
        remove_handlers(&groups, goes);
        if had_groups && groups.elements().is_empty() {
            event.remove();
        }
    }
}

/// A group that also holds other handlers stays.
fn remove_handlers(groups: &CstArray, goes: fn(&Handler) -> bool) {
    for group in groups.elements() {
        let Some(handlers) = group.as_object().and_then(|group| group.array_value("hooks")) else {
            continue;
        };
        let mut going = handlers.elements();
        going.retain(|node| goes(&lenient::read(&value_of(node))));
        if !going.is_empty() && going.len() == handlers.elements().len() {
            group.remove();
            continue;
        }
        for handler in going {
            handler.remove();
        }
    }
}

fn value_of(node: &CstNode) -> Value {
    node.to_serde_value().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn running(commands: &[&str]) -> Value {
        let handlers: Vec<Value> = commands.iter().map(|command| json!({ "command": command })).collect();
        json!({ "hooks": handlers })
    }

    fn after_install(groups: Value) -> Value {
        let before = json!({ "hooks": { "Stop": groups } }).to_string();
        let after = put_in(&before, &[("Stop", running(&["/new/wolf-hook"]))]).unwrap();
        json::parse(&after).unwrap()["hooks"]["Stop"].take()
    }

    #[test]
    fn an_outdated_group_of_ours_is_replaced_where_it_stands() {
        let after = after_install(json!([running(&["/old/wolf-hook"]), running(&["theirs"])]));
        assert_eq!(after, json!([running(&["/new/wolf-hook"]), running(&["theirs"])]));
    }

    #[test]
    fn a_group_that_is_shared_with_another_handler_only_loses_ours() {
        let after = after_install(json!([running(&["/old/wolf-hook", "theirs"])]));
        assert_eq!(after, json!([running(&["theirs"]), running(&["/new/wolf-hook"])]));
    }

    #[test]
    fn only_an_event_that_we_emptied_goes() {
        let before = json!({ "hooks": { "Stop": [running(&["/bin/wolf-hook"])], "Empty": [] } });
        let after = json::parse(&take_out(&before.to_string()).unwrap()).unwrap();
        assert_eq!(after, json!({ "hooks": { "Empty": [] } }));
    }
}
