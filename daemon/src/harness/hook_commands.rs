//! Commands that run the client from an agent's shell: bash, or PowerShell on Windows.
//!
//! Each is silent and succeeds where the client is missing, since an agent may refuse a tool whose hook fails.

use std::path::Path;

use wolf_protocol::envelope::var;

use super::hook_table::HIDDEN_FROM_POWERSHELL;
use super::setup::{guarded_command, quoted};
use crate::platform::SHELL_IS_POWERSHELL;

pub fn local_for_bash(client: &Path, arguments: &str) -> String {
    format!("[ -x {0} ] && exec {0} {arguments}; exit 0", quoted(client))
}

pub fn local_for_powershell(client: &Path, arguments: &str) -> String {
    let client = format!("'{}'", client.to_string_lossy().replace('\'', "''"));
    format!("if (Test-Path -LiteralPath {client}) {{ & {client} {arguments} }}; exit 0")
}

/// For an agent that takes one command, and runs it in the shell of the system that it is on.
pub fn local_for_this_system(client: &Path, arguments: &str) -> String {
    if SHELL_IS_POWERSHELL {
        local_for_powershell(client, arguments)
    } else {
        local_for_bash(client, arguments)
    }
}

/// It has no `$`, because an agent may fill in variables as it reads its settings.
pub fn shared_for_powershell(argument: &str) -> String {
    let call = format!("wolf-hook {argument}");
    format!(
        "Set-Item Env:{} 1; if (Get-Command wolf-hook -ErrorAction Ignore) {{ {} }}; exit 0",
        var::SHARED,
        call.trim_end()
    )
}

/// One command for teammates on any system. Each shell takes the other's half for a comment.
pub fn shared_for_either_shell(argument: &str) -> String {
    let (bash, powershell) = (guarded_command(Some(argument)), shared_for_powershell(argument));
    format!("{HIDDEN_FROM_POWERSHELL}{bash} #> | Out-Null; {powershell}")
}

/// The program that a local command runs. `None` for a shared one.
pub fn client_in(command: &str) -> Option<String> {
    if let Some(rest) = command.strip_prefix("if (Test-Path -LiteralPath '") {
        let (client, _) = rest.split_once("') { & '")?;
        return Some(client.replace("''", "'"));
    }
    let words = shlex::split(command.strip_prefix("[ -x ")?)?;
    words.into_iter().next()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::harness::hook_table::Handler;
    use crate::harness::lenient;

    fn is_ours(command: &str) -> bool {
        lenient::read::<Handler>(&json!({ "command": command })).is_ours()
    }

    #[test]
    fn each_form_is_known_again_and_a_local_one_gives_back_its_client() {
        let (unix, windows) = ("/it's mine/wolf-hook", r"C:\it's (mine)\wolf-hook.exe");
        for (command, client) in [
            (local_for_bash(Path::new(unix), "agent"), Some(unix)),
            (local_for_powershell(Path::new(windows), "agent global"), Some(windows)),
            (shared_for_either_shell("agent"), None),
        ] {
            assert!(is_ours(&command), "{command}");
            assert_eq!(client_in(&command).as_deref(), client);
        }
        assert!(!is_ours("if (Test-Path -LiteralPath 'a') { & 'C:\\mine.exe' }; exit 0"));
    }
}
