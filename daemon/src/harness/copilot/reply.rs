//! Replies to Copilot CLI. It shows a person nothing of them.

use serde::Serialize;
use serde_json::Value;

use super::payload::Payload;
use super::tools;
use crate::harness::event::{Replacement, Reply};
use crate::harness::{hook_reply, lenient};
use crate::text;

#[derive(Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct HookReply {
    #[serde(skip_serializing_if = "Option::is_none")]
    additional_context: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision_reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    modified_result: Option<ModifiedResult>,
}

#[derive(PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct ModifiedResult {
    result_type: &'static str,
    text_result_for_llm: String,
}

pub fn encode(payload: &Value, reply: Reply) -> Option<Vec<u8>> {
    let reply = HookReply {
        additional_context: hook_reply::joined_notes(&reply),
        permission_decision: reply.denial.is_some().then_some("deny"),
        permission_decision_reason: reply.denial,
        modified_result: reply.replacement.map(|replacement| ModifiedResult {
            result_type: "success",
            text_result_for_llm: replaced(&lenient::read(payload), replacement),
        }),
    };
    if reply == HookReply::default() {
        return None;
    }
    hook_reply::to_json(&reply)
}

fn replaced(payload: &Payload, replacement: Replacement) -> String {
    let shown = payload.tool_result.text_result_for_llm;
    match replacement {
        Replacement::Text(text) => match tools::split_off_ending(shown) {
            (_, Some(ending)) if payload.tool_name == "Bash" => format!("{text}\n{ending}"),
            _ => text,
        },
        Replacement::Lines(kept) => {
            let lines: Vec<&str> = text::split_lines(shown).skip(kept.start).take(kept.len()).collect();
            lines.join("\n")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::harness::testing::{Scratch, payload, printed, replacing};

    fn reply_to(name: &str, replacement: Replacement) -> String {
        printed(&Scratch::new().hook("copilot", payload(name)), replacing(replacement))
    }

    #[test]
    fn a_replaced_output_keeps_its_exit_line_and_a_folded_read_only_its_lines() {
        let output = reply_to("copilot/PostToolUse.Bash-saved", Replacement::Text("short".to_owned()));
        assert!(
            output.ends_with(r#""short\n<shellId: 4 completed with exit code 0>"}}"#),
            "{output}"
        );
        assert_eq!(
            reply_to("copilot/PostToolUse.Read", Replacement::Lines(1..3)),
            r#"{"modifiedResult":{"resultType":"success","textResultForLlm":"hello\nthree"}}"#
        );
    }
}
