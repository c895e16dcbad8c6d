//! Codex's `update_plan`. Its hooks cannot be widened to that tool without losing their trust, so the rollout is read.

use serde::Deserialize;
use serde_json::Value;

use super::rollout::Row;
use crate::harness::lenient;
use crate::harness::todo_lists::{self, TodosInLog};
use crate::memory::todos::Todo;
use crate::text::regex;

const TOOL: &str = "update_plan";
const CALL_IN_SCRIPT: &str = "tools.update_plan(";

#[derive(Default, Deserialize)]
#[serde(default)]
struct ToolCall<'a> {
    name: &'a str,
    /// JSON, for a tool that is called directly.
    arguments: &'a str,
    /// JavaScript, in code mode.
    input: &'a str,
}

pub fn in_rollout(rollout: &str) -> TodosInLog {
    TodosInLog {
        log: rollout.into(),
        marker: TOOL,
        list_in_row,
    }
}

pub fn list_in_row(row: &Value) -> Option<Vec<Todo>> {
    let call = lenient::read::<Row<ToolCall>>(row).payload;
    if call.name == TOOL {
        return Some(steps_in(call.arguments));
    }
    if call.name != "exec" {
        return None;
    }
    // In code mode the rollout has only the script, whose plan may be in a variable above the call.
    let (above, last_call) = call.input.rsplit_once(CALL_IN_SCRIPT)?;
    let steps = steps_in(last_call);
    Some(if steps.is_empty() { steps_in(above) } else { steps })
}

/// The literals with a `step` and a `status`, in either order. JSON is such a literal too.
fn steps_in(source: &str) -> Vec<Todo> {
    let member =
        regex!(r#"(?s)(?-u:\b)(step|status)["']?[ \n]*:[ \n]*("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`)"#);
    let mut steps = Vec::new();
    let (mut text, mut status) = (None, None);
    for found in member.captures_iter(source) {
        let value = Some(unquoted(&found[2]));
        if &found[1] == "step" {
            text = value;
        } else {
            status = value;
        }
        if let (Some(whole_text), Some(whole_status)) = (&text, &status) {
            steps.push(todo_lists::todo(whole_text, whole_status));
            (text, status) = (None, None);
        }
    }
    steps
}

fn unquoted(literal: &str) -> String {
    serde_json::from_str(literal).unwrap_or_else(|_| literal[1..literal.len() - 1].replace("\\'", "'"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::harness::host::Host;
    use crate::harness::testing::log_of;
    use crate::harness::todo_lists::todo;

    #[test]
    fn the_latest_plan_is_read_from_a_direct_call_or_from_a_script() {
        let arguments = json!({ "plan": [{ "step": "Parse \"it\"", "status": "pending" }] }).to_string();
        let direct = json!({ "payload": { "name": "update_plan", "arguments": arguments } });
        let script = "const plan = [{ status: 'completed', step: 'Don\\'t' }, {step: `Test`, status: \"pending\"}];
                      await tools.update_plan({ plan });";
        let scripted = json!({ "payload": { "name": "exec", "input": script } });
        let mention = json!({ "payload": { "type": "message", "text": "I will call update_plan" } });
        let latest = |rows: &[Value]| in_rollout(log_of(rows).path().to_str().unwrap()).logged_todos(1000);

        assert_eq!(
            latest(&[direct.clone(), mention]).unwrap(),
            [todo("Parse \"it\"", "pending")]
        );
        assert_eq!(
            latest(&[direct, scripted]).unwrap(),
            [todo("Don't", "completed"), todo("Test", "pending")]
        );
        assert_eq!(latest(&[]), None);
    }
}
