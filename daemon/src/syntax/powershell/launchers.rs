//! Commands that only run another: a second shell, `Invoke-Expression` and `Start-Process`.

use super::parameters::Parameters;
use super::reading::Word;
use crate::text::regex;

const START_PROCESS: Parameters = Parameters {
    positional: &["path", "argumentlist"],
    named: &[
        "args",
        "workingdirectory",
        "windowstyle",
        "verb",
        "redirectstandardoutput",
        "redirectstandarderror",
    ],
    switches: &["wait", "nonewwindow"],
};

/// The script that a command is given, in PowerShell. `program` is in lower case, with no folder and no ending.
pub fn script_given_to(program: &str, arguments: &[Word]) -> Option<String> {
    let words: Vec<String> = arguments.iter().map(Word::text).collect();
    match program {
        "iex" | "invoke-expression" => arguments.last().filter(|word| word.is_quoted).map(Word::text),
        "start" | "saps" | "start-process" => {
            let given = START_PROCESS.bind(arguments)?;
            let passed = [given.items("argumentlist"), given.items("args")].concat();
            Some(format!("& '{}' {}", given.one_of(&["path"])?, passed.join(" ")))
        }
        _ => script_given_to_shell(program, &words),
    }
}

/// As in `cmd /c "npm test"` and `pwsh -NoProfile -Command …`.
pub fn script_given_to_shell(program: &str, words: &[String]) -> Option<String> {
    let after = |option: &regex::Regex| Some(words.iter().position(|word| option.is_match(word))? + 1);
    let start = match program {
        // Git Bash would take a single slash for the start of a path.
        "cmd" => return Some(with_cmdlets_switches(&words[after(regex!("(?i)^//?c$"))?..].join(" "))),
        "pwsh" => after(regex!("(?i)^-c(ommand)?$"))?,
        "powershell" => after(regex!("(?i)^-c(ommand)?$")).or_else(|| start_of_bare_command(words))?,
        _ => return None,
    };
    Some(words[start..].join(" "))
}

/// Windows PowerShell takes whatever follows its own options for a command.
fn start_of_bare_command(words: &[String]) -> Option<usize> {
    let mut at = 0;
    while words.get(at)?.starts_with('-') {
        let takes_value = regex!("(?i)^-(ex|ep|w|v|enc|in|o)").is_match(&words[at]);
        at += if takes_value { 2 } else { 1 };
    }
    Some(at)
}

/// cmd's `del`, `rd`, `copy` and `move` are aliases of cmdlets too, but take switches of their own.
fn with_cmdlets_switches(line: &str) -> String {
    let restate_switch = |switch: &regex::Captures| match &*switch[1].to_lowercase() {
        "s" => " -Recurse",
        _ => " -Force",
    };
    let restate_command = |command: &regex::Captures| {
        let switches = regex!(r"(?i)/+([a-z])").replace_all(&command[2], restate_switch);
        format!("{}{switches}", &command[1])
    };
    let with_switches = regex!(r"(?i)\b(del|erase|rd|rmdir|copy|move)((?: *//?[a-z]\b)+)");
    with_switches.replace_all(line, restate_command).into_owned()
}
