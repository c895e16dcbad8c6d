//! The `hooks` table of a settings file, in the format that several agents share: events, groups, handlers.

use indexmap::IndexMap;
use serde::Deserialize;
use wolf_protocol::envelope::var;

use super::lenient::{Maybe, Present};
use crate::text::regex;

/// How a command for both shells begins. Bash passes over it. To PowerShell it opens a comment, which `#>` ends.
pub const HIDDEN_FROM_POWERSHELL: &str = "echo `# <#` >/dev/null; ";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings<'a> {
    /// By event.
    #[serde(borrow)]
    pub hooks: IndexMap<&'a str, Vec<Group<'a>>>,
    pub status_line: Option<Handler<'a>>,
    pub disable_all_hooks: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Group<'a> {
    /// The tools that it is for. Empty for all.
    pub matcher: &'a str,
    #[serde(rename = "hooks")]
    pub handlers: Vec<Handler<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Handler<'a> {
    #[serde(rename = "type")]
    pub kind: &'a str,
    pub command: Maybe<&'a str>,
    /// One format has these for a shell's command and for a program.
    pub bash: Maybe<&'a str>,
    pub exec: Maybe<&'a str>,
    /// With these, `command` is a program. Without, it is for a shell.
    pub args: Present<Vec<&'a str>>,
    #[serde(rename = "async")]
    pub is_async: bool,
}

impl<'a> Settings<'a> {
    pub fn handlers(&self) -> impl Iterator<Item = &Handler<'a>> {
        self.hooks.values().flatten().flat_map(|group| &group.handlers)
    }

    pub fn our_handlers(&self) -> impl Iterator<Item = &Handler<'a>> {
        self.handlers().filter(|handler| handler.is_ours())
    }

    /// Those of `events` that have no handler of ours.
    pub fn missing<'e>(&self, events: impl Iterator<Item = &'e str>) -> Vec<&'e str> {
        let is_handled = |event: &str| self.hooks.get(event).into_iter().flatten().any(Group::has_one_of_ours);
        events.filter(|event| !is_handled(event)).collect()
    }
}

impl Group<'_> {
    pub fn has_one_of_ours(&self) -> bool {
        self.handlers.iter().any(Handler::is_ours)
    }

    pub fn has_only_ours(&self) -> bool {
        !self.handlers.is_empty() && self.handlers.iter().all(Handler::is_ours)
    }
}

impl<'a> Handler<'a> {
    /// `None` for a handler that runs nothing here, such as a server.
    pub fn local_command(&self) -> Option<&'a str> {
        self.command.get().or(self.bash.get()).or(self.exec.get())
    }

    pub fn command_text(&self) -> &'a str {
        self.local_command().unwrap_or_default()
    }

    /// The command, and then any arguments.
    pub fn words(&self) -> Vec<&'a str> {
        let mut words = vec![self.command_text()];
        words.extend(self.args.as_ref().into_iter().flatten());
        words
    }

    /// Only the forms that `init` writes: a user's own wrapper around the client is theirs.
    pub fn is_ours(&self) -> bool {
        let command = self.command_text();
        let for_bash = command.strip_prefix(HIDDEN_FROM_POWERSHELL).unwrap_or(command);
        if for_bash.starts_with(&format!("export {}=1; ", var::SHARED)) {
            return true;
        }
        let for_powershell =
            regex!(r"^if \(Test-Path -LiteralPath '.*'\) \{ & '.*[/\\]wolf-hook(\.exe)?'( [a-z]+)* \}; exit 0$");
        if for_powershell.is_match(command) {
            return true;
        }
        let local_form = regex!(
            r"(?x) ^ ( \[\ -x\ .*\ \]\ &&\ exec\  )?
              ( '.*[/\\]wolf-hook(\.exe)?' | [^\ ]*[/\\]wolf-hook(\.exe)? )
              ( \ [a-z]+ ){0,2}
              ( ;\ exit\ 0 )? $"
        );
        local_form.is_match(command)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::harness::lenient;

    fn is_ours(command: &str) -> bool {
        lenient::read::<Handler>(&json!({ "command": command })).is_ours()
    }

    #[test]
    fn only_the_commands_that_init_writes_are_ours() {
        assert!(is_ours("/bin/wolf-hook"));
        assert!(is_ours("'/my bin/wolf-hook' statusline"));
        assert!(is_ours(
            "[ -x '/bin/wolf-hook' ] && exec '/bin/wolf-hook' codex; exit 0"
        ));
        assert!(is_ours("'/bin/wolf-hook' codex global"));
        assert!(!is_ours("time /bin/wolf-hook"));
        assert!(!is_ours("/bin/wolf-hook statusline | cut -c1-20"));
    }
}
