//! Restating a PowerShell script in bash, so that one set of readers serves both. The result is never run or shown.

mod cmdlets;
mod parameters;
mod reading;
#[cfg(test)]
mod tests;

use cmdlets::Cmdlet;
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
    /// The cmdlets for which that has Unix commands, each under its full name and with its arguments.
    pub replaced: Vec<Vec<String>>,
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
        replaced: writer.replaced,
    }
}

#[derive(Default)]
struct Writer {
    replaced: Vec<Vec<String>>,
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
        if let ([listing, names], [_, selection]) = (&stages[..], &statement.pipeline[..])
            && listing.starts_with("ls -l")
            && selects_paths(names, selection)
        {
            return Some(listing.replacen("ls -l", "find", 1));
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
        if let Some(script) = script_given_to(&program, arguments).filter(|_| self.shells < DEEPEST_SHELL) {
            self.shells += 1;
            let inner = self.script(&script);
            self.shells -= 1;
            return (!inner.is_empty()).then(|| format!("( {inner} )"));
        }
        let as_given = |name: &str| {
            let mut words = vec![name.to_owned()];
            words.extend(arguments.iter().map(|word| with_forward_slashes_if_path(word.text())));
            words
        };
        if let Some(cmdlet) = Cmdlet::named(&first.text())
            && let Some(counterpart) = cmdlet.in_bash(arguments)
        {
            self.replaced.push(as_given(cmdlet.name));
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

/// As in `Get-ChildItem | Select-Object -ExpandProperty FullName`.
fn selects_paths(restated: &str, stage: &Stage) -> bool {
    let selection = regex!(r"(?i)^(select(-object)? -expand(property)?|%|foreach-object) (full)?name$");
    stage.redirections.is_empty() && selection.is_match(&restated.replace('\'', ""))
}

/// Windows finds a program in any letter case, and without its ending. A cmdlet keeps its capitals.
fn program_name(written: &str) -> String {
    let path = written.replace('\\', "/");
    let (folder, file) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
    let name = regex!(r"(?i)\.(exe|cmd|bat)$").replace(file, "");
    let is_program = name != file || !name.contains(['-', '.', '$']);
    if is_program {
        format!("{folder}{}", name.to_lowercase())
    } else {
        path
    }
}

/// As in `cmd /c "npm test"` and `pwsh -NoProfile -Command …`.
fn script_given_to(program: &str, arguments: &[Word]) -> Option<String> {
    let options: &[&str] = match program.rsplit('/').next()? {
        "cmd" => &["/c"],
        "pwsh" | "powershell" => &["-c", "-command"],
        _ => return None,
    };
    let at = arguments
        .iter()
        .position(|word| options.contains(&word.text().to_lowercase().as_str()))?;
    Some(Vec::from_iter(arguments[at + 1..].iter().map(Word::text)).join(" "))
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

fn quoted(word: &str) -> String {
    if regex!(r"(?-u)^[\w./:+-]+$").is_match(word) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}
