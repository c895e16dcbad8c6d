//! The client's whole knowledge of payloads: which events wait for an answer, and for how long.

use std::borrow::Cow;
use std::time::Duration;

use serde::Deserialize;

use crate::Verb;

pub const DEADLINE: Duration = Duration::from_millis(100);
const FLOOD_DEADLINE: Duration = Duration::from_millis(500);
const START_DEADLINE: Duration = Duration::from_secs(1);
/// A payload over this size may hold a result worth condensing.
pub const FLOOD_BYTES: usize = 8000;

const SHELL_TOOLS: [&str; 5] = [
    "Bash",
    "PowerShell",
    "bash",
    "run_terminal_command",
    "run_shell_command",
];
const READ_TOOLS: [&str; 3] = ["Read", "read", "read_file"];
const SEARCH_TOOLS: [&str; 4] = ["Grep", "Glob", "grep_search", "glob"];
/// A read of no more lines is never folded.
const LONGEST_TOLD_READ: usize = 60;
/// The payload of a search with too little in it to fold.
const LARGEST_TOLD_SEARCH: usize = 700;

#[derive(Clone, Copy, PartialEq)]
enum Asks {
    Always,
    AtStart,
    /// For any shell result, and a long read or search.
    ForResult,
    ForShell,
}

/// Every event that is not listed is a tell.
const TABLE: [(&str, Asks); 20] = [
    ("SessionStart", Asks::AtStart),
    ("SubagentStart", Asks::Always),
    ("UserPromptSubmit", Asks::Always),
    ("PreToolUse", Asks::Always),
    ("PostToolUse", Asks::ForResult),
    ("PostToolUseFailure", Asks::ForShell),
    ("PostToolBatch", Asks::Always),
    ("Stop", Asks::Always),
    ("BeforeAgent", Asks::Always),
    ("BeforeTool", Asks::Always),
    // Only this carries the notes from before a tool, and only now does the log show whose call it is.
    ("AfterTool", Asks::Always),
    ("AfterAgent", Asks::Always),
    ("session.created", Asks::AtStart),
    ("session.idle", Asks::Always),
    ("session.error", Asks::Always),
    ("session.deleted", Asks::Always),
    ("experimental.text.complete", Asks::Always),
    ("chat.message", Asks::Always),
    ("tool.execute.before", Asks::Always),
    ("tool.execute.after", Asks::Always),
];

#[derive(Debug, PartialEq)]
pub struct Route {
    pub verb: Verb,
    pub deadline: Duration,
    /// Whether the event is rare and valuable enough to wait for a daemon that is starting.
    pub waits_for_start: bool,
    pub cwd: Option<String>,
}

#[derive(Default, Deserialize)]
struct Head<'a> {
    #[serde(borrow)]
    hook_event_name: Option<Cow<'a, str>>,
    #[serde(borrow)]
    tool_name: Option<Cow<'a, str>>,
    cwd: Option<String>,
}

impl Head<'_> {
    fn tool(&self) -> &str {
        self.tool_name.as_deref().unwrap_or_default()
    }

    fn asks(&self) -> Option<Asks> {
        let event = self.hook_event_name.as_deref()?;
        TABLE.iter().find(|(name, _)| *name == event).map(|&(_, asks)| asks)
    }

    fn may_be_shortened(&self, payload: &[u8]) -> bool {
        let tool = self.tool();
        if READ_TOOLS.contains(&tool) {
            return has_many_lines(payload);
        }
        if SEARCH_TOOLS.contains(&tool) {
            return payload.len() > LARGEST_TOLD_SEARCH;
        }
        SHELL_TOOLS.contains(&tool)
    }
}

impl Route {
    /// `None` if the payload is not a JSON object.
    pub fn of(agent: &str, payload: &[u8]) -> Option<Self> {
        if !payload.trim_ascii_start().starts_with(b"{") {
            return None;
        }
        let head = match serde_json::from_slice::<Head>(payload) {
            Ok(head) => head,
            // A known key of an unexpected type makes an unknown event, which is normal.
            Err(error) if error.is_data() => Head::default(),
            Err(_) => return None,
        };
        let asks = head.asks();
        let may_be_shortened = head.may_be_shortened(payload);
        let is_ask = match asks {
            None => false,
            Some(Asks::Always | Asks::AtStart) => true,
            Some(Asks::ForResult) => may_be_shortened,
            Some(Asks::ForShell) => SHELL_TOOLS.contains(&head.tool()),
        };
        let is_start = asks == Some(Asks::AtStart);
        let is_flood = is_ask && may_be_shortened && payload.len() > FLOOD_BYTES;
        let is_status_line = agent == "statusline";
        let deadline = if is_status_line {
            DEADLINE
        } else if is_start {
            START_DEADLINE
        } else if is_flood {
            FLOOD_DEADLINE
        } else {
            DEADLINE
        };
        Some(Self {
            verb: if is_ask || is_status_line {
                Verb::ASK
            } else {
                Verb::TELL
            },
            deadline,
            waits_for_start: is_start,
            cwd: head.cwd,
        })
    }
}

/// Counts the line ends inside JSON strings.
fn has_many_lines(payload: &[u8]) -> bool {
    payload
        .windows(2)
        .filter(|pair| pair == br"\n")
        .nth(LONGEST_TOLD_READ - 1)
        .is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn route(event: &str, tool: &str, padding: usize) -> (Verb, u128) {
        let payload = format!(
            r#"{{"hook_event_name":"{event}","tool_name":"{tool}","x":"{}"}}"#,
            "x".repeat(padding)
        );
        let route = Route::of("", payload.as_bytes()).unwrap();
        (route.verb, route.deadline.as_millis())
    }

    #[test]
    fn only_events_that_need_an_answer_wait_for_one() {
        assert_eq!(route("SessionStart", "", 0), (Verb::ASK, 1000));
        assert_eq!(route("PreToolUse", "Read", 0), (Verb::ASK, 100));
        assert_eq!(route("PostToolUse", "Bash", 0), (Verb::ASK, 100));
        assert_eq!(route("PostToolUse", "Bash", 9000), (Verb::ASK, 500));
        assert_eq!(route("PostToolUse", "Read", 9000), (Verb::TELL, 100));
        assert_eq!(route("PreCompact", "", 0), (Verb::TELL, 100));
        assert_eq!(route("SomethingNew", "", 0), (Verb::TELL, 100));
    }

    #[test]
    fn a_long_read_or_search_waits_and_a_short_one_does_not() {
        let read = |lines: usize, width: usize| {
            let content = vec!["x".repeat(width); lines].join(r"\n");
            let payload = format!(r#"{{"hook_event_name":"PostToolUse","tool_name":"Read","content":"{content}"}}"#);
            let route = Route::of("", payload.as_bytes()).unwrap();
            (route.verb, route.deadline.as_millis())
        };
        assert_eq!(
            [read(60, 200), read(61, 20), read(600, 50)],
            [(Verb::TELL, 100), (Verb::ASK, 100), (Verb::ASK, 500)]
        );
        assert_eq!(route("PostToolUse", "Grep", 10), (Verb::TELL, 100));
        assert_eq!(route("PostToolUse", "Glob", 2000), (Verb::ASK, 100));
    }

    #[test]
    fn only_json_objects_have_a_route() {
        for payload in ["", "[]", "text", "{\"a\":", "{} {}"] {
            assert_eq!(Route::of("", payload.as_bytes()), None, "{payload}");
        }
        assert_eq!(Route::of("", br#"{"hook_event_name":7}"#).unwrap().verb, Verb::TELL);
    }
}
