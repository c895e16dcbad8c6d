//! What a person really typed, apart from what agents and editors send in a prompt's place or around it.

use crate::text::regex;

/// Elements that a program wrote. A prompt that opens with one of these is nobody's words.
const NOTIFICATIONS: [&str; 14] = [
    "system_notification",
    "task-notification",
    "teammate-message",
    "subagent_notification",
    "local-command-stdout",
    "local-command-stderr",
    "local-command-caveat",
    "bash-input",
    "bash-stdout",
    "bash-stderr",
    "user_shell_command",
    "turn_aborted",
    "hook_prompt",
    "heartbeat",
];
/// Elements that a program adds before or after a person's words.
const ADDITIONS: [&str; 11] = [
    "system_reminder",
    "hook_context",
    "session_context",
    "system-reminder",
    "system_instruction",
    "ide_opened_file",
    "ide_selection",
    "ide_diagnostics",
    "environment_context",
    "user_instructions",
    "user-prompt-submit-hook",
];
/// How the notifications without an element begin.
const OPENINGS: [&str; 8] = [
    "System: Please continue.",
    "I ran the following shell command:",
    "[Request interrupted",
    "[SYSTEM NOTIFICATION",
    "Stop hook feedback:",
    "Operation stopped by hook",
    "This session is being continued from a previous conversation",
    "# AGENTS.md instructions for",
];
/// Codex's editor extension lists the open files above this heading.
const REQUEST_HEADING: &str = "## My request for Codex:";
/// Their arguments are for the agent's program, and say nothing of the task.
const CONTROLS: [&str; 12] = [
    "/add-dir",
    "/clear",
    "/compact",
    "/config",
    "/effort",
    "/export",
    "/mcp",
    "/model",
    "/permissions",
    "/plugin",
    "/rename",
    "/resume",
];

/// `None` for a notification, and for a slash command that comes with no words about the task.
pub fn own_words(prompt: &str) -> Option<String> {
    let mut text = prompt.to_owned();
    for tag in ADDITIONS {
        text = without_element(&text, tag);
    }
    let text = text.split_once(REQUEST_HEADING).map_or(&*text, |(_, request)| request);
    let text = text.trim();
    if is_notification(text) {
        return None;
    }
    let typed = as_slash_command(text).unwrap_or_else(|| text.to_owned());
    (!typed.is_empty() && !is_control(&typed)).then_some(typed)
}

fn is_notification(text: &str) -> bool {
    let has_tag = opening_tag(text).is_some_and(|tag| NOTIFICATIONS.contains(&tag));
    has_tag || OPENINGS.iter().any(|opening| text.starts_with(opening))
}

fn opening_tag(text: &str) -> Option<&str> {
    text.strip_prefix('<')?.split(['>', ' ', '\n']).next()
}

/// An element that is never closed stays, since a person may be writing about it.
fn without_element(text: &str, tag: &str) -> String {
    let (opening, closing) = (format!("<{tag}>"), format!("</{tag}>"));
    let mut kept = String::new();
    let mut rest = text;
    while let Some((before, inside)) = rest.split_once(&opening)
        && let Some((_, after)) = inside.split_once(&closing)
    {
        kept.push_str(before);
        rest = after;
    }
    kept + rest
}

/// Claude's log holds a slash command as elements. This gives it as it was typed.
fn as_slash_command(text: &str) -> Option<String> {
    if !opening_tag(text)?.starts_with("command-") {
        return None;
    }
    let content = |tag: &str| {
        let (_, inside) = text.split_once(&format!("<{tag}>"))?;
        inside.split("</command-").next()
    };
    let name = content("command-name").unwrap_or_default();
    let arguments = content("command-args").unwrap_or_default();
    Some(format!("{name} {arguments}").trim().to_owned())
}

fn is_control(typed: &str) -> bool {
    let is_bare_command = regex!(r"(?-u)^/[\w:-]+$").is_match(typed);
    let first_word = typed.split_whitespace().next().unwrap_or_default();
    is_bare_command || CONTROLS.contains(&first_word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_program_sent_is_nobodys_words() {
        for prompt in [
            "",
            "\n<task-notification>\n<summary>No, that failed</summary>\n</task-notification>\nRead the output file.",
            "<system-reminder>Never mention this.</system-reminder>",
            "<system-reminder>A</system-reminder>\n<task-notification>B</task-notification>",
            "<teammate-message from=\"tester\">Stop using mocks</teammate-message>",
            "[Request interrupted by user for tool use]",
            "<command-name>/clear</command-name>\n<command-args></command-args>",
            "<command-message>review</command-message>\n<command-name>/review</command-name>",
            "/model opus",
            "/team:review",
        ] {
            assert_eq!(own_words(prompt), None, "{prompt}");
        }
    }

    #[test]
    fn a_persons_words_are_taken_out_of_their_wrapping() {
        for (prompt, typed) in [
            ("<ide_opened_file>a.rs</ide_opened_file>\nSort it", "Sort it"),
            ("Sort it\n<system-reminder>A\nB</system-reminder>", "Sort it"),
            ("# Open tabs\n- a.rs\n## My request for Codex:\nSort it", "Sort it"),
            (
                "<command-name>/fix</command-name><command-args>the sort</command-args>",
                "/fix the sort",
            ),
        ] {
            assert_eq!(own_words(prompt).as_deref(), Some(typed));
        }
    }

    #[test]
    fn a_persons_own_markup_and_paths_stay() {
        for prompt in [
            "<my-button>Save</my-button> has no label",
            "Why does <system-reminder> show in the log?",
            "/srv/app/main.py",
        ] {
            assert_eq!(own_words(prompt).as_deref(), Some(prompt));
        }
    }
}
