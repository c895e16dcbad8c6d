//! The form of reply that several agents share, and changing a tool's result without disturbing the rest of it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::event::{Event, Reply};
use super::lenient;
use crate::error::OrWarn;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct HookReply<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    system_message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hook_specific_output: Option<EventOutput<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct EventOutput<'a> {
    hook_event_name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    additional_context: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision_reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    updated_tool_output: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct WithResponse {
    tool_response: Value,
}

/// `replaced_result` is the reply's replacement in the agent's own form.
pub fn encode(event: &Event, reply: Reply, replaced_result: Option<Value>) -> Option<Vec<u8>> {
    let output = EventOutput {
        hook_event_name: &event.name,
        additional_context: joined_notes(&reply),
        permission_decision: reply.denial.is_some().then_some("deny"),
        permission_decision_reason: reply.denial,
        updated_tool_output: replaced_result,
    };
    let has_output = output.additional_context.is_some()
        || output.permission_decision.is_some()
        || output.updated_tool_output.is_some();
    if !has_output && reply.notice.is_none() {
        return None;
    }
    to_json(&HookReply {
        system_message: reply.notice,
        hook_specific_output: has_output.then_some(output),
    })
}

pub fn joined_notes(reply: &Reply) -> Option<String> {
    if reply.notes.is_empty() {
        return None;
    }
    Some(reply.notes.join("\n"))
}

pub fn to_json(reply: &impl Serialize) -> Option<Vec<u8>> {
    serde_json::to_vec(reply).or_warn("a reply cannot be written as JSON")
}

/// The tool's result as the agent sent it, with every key, known to us or not.
pub fn original_result(payload: &Value) -> Value {
    lenient::read::<WithResponse>(payload).tool_response
}

/// Sets the fields of `changes`. Every key of `result` keeps its place, and new ones go last.
pub fn changed(mut result: Value, changes: &impl Serialize) -> Option<Value> {
    let changes = serde_json::to_value(changes).or_warn("a result cannot be written as JSON")?;
    overlay(&mut result, changes);
    Some(result)
}

fn overlay(target: &mut Value, changes: Value) {
    match (target, changes) {
        (Value::Object(members), Value::Object(changes)) => {
            for (key, change) in changes {
                overlay(members.entry(key).or_insert(Value::Null), change);
            }
        }
        (target, change) => *target = change,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_changed_result_keeps_its_other_keys_and_their_order() {
        let result = json!({ "z": 1, "file": { "y": 2, "content": "long", "a": 3 }, "b": null });
        let changes = json!({ "new": true, "file": { "content": "short" } });
        assert_eq!(
            changed(result, &changes).unwrap().to_string(),
            r#"{"z":1,"file":{"y":2,"content":"short","a":3},"b":null,"new":true}"#
        );
    }
}
