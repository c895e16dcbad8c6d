//! Replies to our plugin, which applies them inside OpenCode.

use serde::Serialize;
use serde_json::Value;

use super::tools::Response;
use crate::harness::event::{Replacement, Reply};
use crate::harness::{hook_reply, lenient};

#[derive(Default, PartialEq, Serialize)]
struct PluginReply {
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    deny: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    toast: Option<String>,
}

pub fn encode(payload: &Value, reply: Reply) -> Option<Vec<u8>> {
    let for_plugin = PluginReply {
        note: hook_reply::joined_notes(&reply),
        output: reply.replacement.and_then(|new| replaced(payload, new)),
        deny: reply.denial,
        toast: reply.notice,
    };
    if for_plugin == PluginReply::default() {
        return None;
    }
    hook_reply::to_json(&for_plugin)
}

fn replaced(payload: &Value, replacement: Replacement) -> Option<String> {
    match replacement {
        Replacement::Text(text) => Some(text),
        Replacement::Lines(kept) => Some(lenient::read::<Response>(payload).shown_file()?.with_only(kept)),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::harness::testing::{Scratch, payload, printed, replacing};

    /// The captured read as the plugin passes it on, after `change` has been made to its output.
    fn reply_to_read(change: fn(&str) -> String) -> String {
        let result = &payload("opencode/tool-read")["tool.execute.after"]["output"];
        let payload = json!({
            "hook_event_name": "tool.execute.after", "tool_name": "read",
            "output": change(result["output"].as_str().unwrap()), "file_text": result["metadata"]["display"]["text"],
        });
        printed(
            &Scratch::new().hook("opencode", payload),
            replacing(Replacement::Lines(2..3)),
        )
    }

    #[test]
    fn a_shortened_read_keeps_opencodes_opening_and_closing() {
        let expected = concat!(
            r#"{"output":"<path>/home/dev/project/src/main.rs</path>\n<type>file</type>\n"#,
            r#"<content>\n3: }\n\n(End of file - total 3 lines)\n</content>"}"#,
        );
        assert_eq!(reply_to_read(str::to_owned), expected);
    }

    #[test]
    fn a_read_that_another_plugin_changed_is_left_alone() {
        assert_eq!(reply_to_read(|output| output.replace("println", "[hidden]")), "");
    }
}
