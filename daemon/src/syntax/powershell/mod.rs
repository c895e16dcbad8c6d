//! Restating a PowerShell script in bash, so that one set of readers serves both. The result is never run or shown.

mod cmdlets;
mod launchers;
mod parameters;
mod quoting;
mod reading;
#[cfg(test)]
mod tests;

use cmdlets::Cmdlet;
use quoting::quoted;
use reading::{Redirection, Stage, Statement, Word};

use crate::text::regex;

/// A here-string may hold a whole file.
const LONGEST_SCRIPT: usize = 256 << 10;
/// How many shells within shells are looked into.
const DEEPEST_SHELL: usize = 3;
#[rustfmt::skip]
const KEYWORDS: [&str; 19] = [
    "if", "elseif", "else", "switch", "for", "foreach", "while", "do", "until", "break", "continue", "try", "catch",
    "finally", "throw", "function", "param", "return", "exit",
];

#[derive(Default)]
pub struct Restatement {
    pub in_bash: String,
    /// The cmdlets that it may have under another name, each under its full one and with its arguments.
    pub cmdlets: Vec<Vec<String>>,
}

pub fn restate(script: &str) -> Restatement {
    let mut writer = Writer::default();
    let body = writer.script(&script[..script.floor_char_boundary(LONGEST_SCRIPT)]);
    Restatement {
        // Its commands may then run in any order, or not at all, which in bash is so of a conditional.
        in_bash: if writer.has_logic {
            format!("if [[ 1 ]]; then {body}; fi")
        } else {
            body
        },
        cmdlets: writer.cmdlets,
    }
}

/// The script that a bash command hands to PowerShell or cmd, if it does.
pub fn restate_script_in(words: &[String]) -> Option<Restatement> {
    let (program, arguments) = words.split_first()?;
    let names_a_shell = |shell| program.contains(shell);
    if !["pwsh", "powershell", "PowerShell", "cmd"]
        .into_iter()
        .any(names_a_shell)
    {
        return None;
    }
    Some(restate(&launchers::script_given_to_shell(
        &bare_name(&program_name(program)),
        arguments,
    )?))
}

#[derive(Default)]
struct Writer {
    cmdlets: Vec<Vec<String>>,
    /// The script is more than a sequence of pipelines.
    has_logic: bool,
    shells: usize,
}

impl Writer {
    fn script(&mut self, script: &str) -> String {
        let reading = reading::read(script);
        self.has_logic |= reading.has_brackets;
        let mut text = String::new();
        let mut separator = "";
        for statement in &reading.statements {
            if let Some(restated) = self.statement(statement) {
                text += &format!("{separator} {restated} ");
                separator = statement.end;
            }
        }
        text.trim().to_owned()
    }

    fn statement(&mut self, statement: &Statement) -> Option<String> {
        if let Some(name) = &statement.assigned_to {
            if let [stage] = &statement.pipeline[..]
                && let Some(value) = plain_value(stage)
            {
                let name = name.rsplit(':').next().unwrap_or(name);
                return Some(format!("{name}={}", quoted(&value)));
            }
            self.has_logic = true;
        }
        let mut stages = Vec::new();
        for stage in &statement.pipeline {
            match self.stage(stage) {
                Some(restated) => stages.push(restated),
                None => self.has_logic = true,
            }
        }
        if let [listing, next, ..] = &stages[..]
            && let Some(joined) = with_listing(listing, next)
        {
            stages.splice(..2, [joined]);
        }
        (!stages.is_empty()).then(|| stages.join(" | "))
    }

    /// `None` for an expression or a keyword.
    fn stage(&mut self, stage: &Stage) -> Option<String> {
        let mut text = match plain_value(stage) {
            Some(value) => format!("echo {}", quoted(&value)),
            None if is_command(stage) => self.command(&stage.words)?,
            // What it writes is unknown, but not where.
            None if !stage.redirections.is_empty() => "Write-Output".to_owned(),
            None => return None,
        };
        for redirection in &stage.redirections {
            text += &format!(" {}", redirected(redirection));
        }
        Some(text)
    }

    fn command(&mut self, words: &[Word]) -> Option<String> {
        let (first, arguments) = words.split_first()?;
        let program = program_name(&first.text());
        let script = launchers::script_given_to(&bare_name(&program), arguments);
        let as_given = |name: &str| {
            let mut words = vec![name.to_owned()];
            words.extend(arguments.iter().map(|word| with_forward_slashes_if_path(word.text())));
            words
        };
        if let Some(name) = cmdlets::full_name(&first.text()) {
            self.cmdlets.push(as_given(name));
        }
        if let Some(script) = script.filter(|_| self.shells < DEEPEST_SHELL) {
            self.shells += 1;
            let inner = self.script(&script);
            self.shells -= 1;
            return (!inner.is_empty()).then(|| format!("( {inner} )"));
        }
        if let Some(cmdlet) = Cmdlet::named(&first.text())
            && let Some(counterpart) = cmdlet.in_bash(arguments)
        {
            return Some(counterpart);
        }
        let words: Vec<String> = as_given(&program).iter().map(|word| quoted(word)).collect();
        Some(words.join(" "))
    }
}

/// A string or a number by itself, which PowerShell prints.
fn plain_value(stage: &Stage) -> Option<String> {
    let [word] = &stage.words[..] else { return None };
    let is_plain = word.is_quoted || word.text().parse::<i64>().is_ok();
    (is_plain && !stage.is_called).then(|| word.items.join("\n"))
}

fn is_command(stage: &Stage) -> bool {
    let Some(first) = stage.words.first() else { return false };
    let name = first.text().to_lowercase();
    // A bracket may follow a keyword with no space between.
    let is_keyword = KEYWORDS.contains(&name.split('$').next().unwrap_or_default());
    let is_expression = first.is_quoted || regex!(r"^([$\[!+-]|[0-9.]+($|\$))").is_match(&name);
    stage.is_called || !is_keyword && !is_expression
}

/// `Get-ChildItem` passes on files, where `ls` would pass on lines. With the stage after it, it is one command.
fn with_listing(listing: &str, next: &str) -> Option<String> {
    let folders = listing.strip_prefix("ls -l")?;
    let selects_paths = regex!(r"(?i)^(select(-object)? -expand(property)?|'%'|foreach-object) (full)?name$");
    if selects_paths.is_match(next) {
        Some(format!("find{folders}"))
    } else if next.starts_with("grep ") {
        Some(format!("{next} -rHn{folders}"))
    } else if next.split(' ').next() == Some("rm") && !folders.is_empty() {
        Some(format!("{next}{folders}/*"))
    } else {
        None
    }
}

/// Windows finds a program in any letter case, and without its ending. A cmdlet keeps its capitals.
fn program_name(written: &str) -> String {
    let path = written.replace('\\', "/");
    let (folder, file) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
    let name = regex!(r"(?i)\.(?:exe|cmd|bat)$|^(npm|npx|pnpm|yarn)\.ps1$").replace(file, "$1");
    let is_program = name != file || !name.contains(['-', '.', '$']);
    if is_program {
        format!("{folder}{}", name.to_lowercase())
    } else {
        path
    }
}

/// In lower case, and without its folder.
fn bare_name(program: &str) -> String {
    program.rsplit('/').next().unwrap_or(program).to_lowercase()
}

fn with_forward_slashes_if_path(word: String) -> String {
    let is_path = regex!(r"^[\w.:~$ -]+(\\[\w.*@ -]+)*\\?$").is_match(&word);
    if is_path { word.replace('\\', "/") } else { word }
}

fn redirected(redirection: &Redirection) -> String {
    let operator = redirection.operator.replace('*', "&");
    match &redirection.target {
        None => "2>&1".to_owned(),
        Some(target) if target.eq_ignore_ascii_case("$null") => format!("{operator}/dev/null"),
        Some(target) => format!("{operator} {}", quoted(&target.replace('\\', "/"))),
    }
}
