//! Replies to Grok. A replaced result is the tool's own, with the text for the model changed.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::tools::{ReadFile, Response, numbered};
use crate::harness::event::{Event, Replacement, Reply};
use crate::harness::{hook_reply, lenient};

#[derive(Default, Deserialize)]
#[serde(default)]
struct FinishedCall<'a> {
    #[serde(borrow)]
    tool_response: Response<'a>,
}

/// The fields that a replacement sets, for each kind of result.
#[derive(Serialize)]
#[serde(untagged)]
enum Changes {
    Shell {
        output_for_prompt: String,
    },
    Read {
        #[serde(rename = "FileContent")]
        file: KeptLines,
    },
}

#[derive(Serialize)]
struct KeptLines {
    content_concise: String,
    content: String,
}

pub fn encode(event: &Event, payload: &Value, reply: Reply) -> Option<Vec<u8>> {
    let result = reply.replacement.as_ref().and_then(|new| replaced(payload, new));
    hook_reply::encode(event, reply, result)
}

fn replaced(payload: &Value, replacement: &Replacement) -> Option<Value> {
    let response = lenient::read::<FinishedCall>(payload).tool_response;
    let changes = match replacement {
        Replacement::Text(text) => Changes::Shell {
            output_for_prompt: format!("exit: {}\n{text}", response.exit_code),
        },
        Replacement::Lines(kept) => Changes::Read {
            file: kept_lines(response.file.as_ref()?, kept),
        },
    };
    hook_reply::changed(hook_reply::original_result(payload), &changes)
}

fn kept_lines(file: &ReadFile, kept: &Range<usize>) -> KeptLines {
    let lines: Vec<&str> = file.raw_output.lines().skip(kept.start).take(kept.len()).collect();
    let content = numbered(&lines, file.first_line() + kept.start);
    KeptLines {
        content_concise: content.clone(),
        content,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::harness::testing::{Scratch, payload, printed, replacing};

    fn reply_to(name: &str, replacement: Replacement) -> String {
        printed(&Scratch::new().hook("", payload(name)), replacing(replacement))
    }

    #[test]
    fn a_replaced_output_keeps_its_exit_line_and_the_results_nulls() {
        let reply = reply_to("grok/post-bash-exit3", Replacement::Text("short".to_owned()));
        assert!(
            reply.contains(r#""output_for_prompt":"exit: 3\nshort","exit_code":3,"#),
            "{reply}"
        );
        assert!(reply.contains(r#""signal":null"#), "{reply}");
    }

    #[test]
    fn the_lines_that_stay_of_a_read_are_numbered_as_grok_would() {
        let reply = reply_to("grok/post-read", Replacement::Lines(2..3));
        assert!(
            reply.contains(r#"{"content":"3→}","content_concise":"3→}","absolute_path""#),
            "{reply}"
        );
    }
}
