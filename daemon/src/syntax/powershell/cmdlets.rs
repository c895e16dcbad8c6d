//! The cmdlets that agents use most, each as the Unix command that prints or changes the same.

use super::parameters::{Arguments, Parameters};
use super::quoting::quoted;
use super::reading::Word;

pub struct Cmdlet {
    name: &'static str,
    aliases: &'static [&'static str],
    parameters: Parameters,
    /// `None` for a use that has no counterpart.
    in_bash: fn(&Arguments) -> Option<String>,
}

const fn takes(
    positional: &'static [&'static str],
    named: &'static [&'static str],
    switches: &'static [&'static str],
) -> Parameters {
    Parameters {
        positional,
        named,
        switches,
    }
}

macro_rules! cmdlets {
    ($($name:literal $aliases:tt, $parameters:expr => $in_bash:expr;)*) => {
        &[$(Cmdlet { name: $name, aliases: &$aliases, parameters: $parameters, in_bash: $in_bash }),*]
    };
}

const CMDLETS: &[Cmdlet] = cmdlets! {
    "Get-Content" ["gc", "cat", "type"],
        takes(&["path"], &["totalcount", "head", "first", "tail", "last"], &["raw"]) => print;
    "Get-ChildItem" ["gci", "ls", "dir"],
        takes(&["path", "filter"], &["include", "exclude", "depth"], &["recurse", "name", "file", "directory"]) => list;
    "Select-String" ["sls"],
        takes(&["pattern", "path"], &["context", "include"], &["simplematch", "casesensitive", "allmatches"]) => search;
    "Select-Object" ["select"], takes(&[], &["first", "last", "skip"], &[]) => select_lines;
    "Write-Output" ["echo", "write"], takes(&["inputobject"], &[], &[]) => echo;
    "Write-Host" [], takes(&["inputobject"], &["foregroundcolor"], &[]) => echo;
    "Out-String" [], takes(&[], &["width"], &["stream"]) => |_| Some("cat".to_owned());
    "Out-Null" [], takes(&[], &[], &[]) => |_| Some("cat >/dev/null".to_owned());
    "Get-Location" ["gl", "pwd"], takes(&[], &[], &[]) => |_| Some("pwd".to_owned());
    "Set-Location" ["sl", "cd", "chdir"], takes(&["path"], &[], &[]) => |given| on_paths("cd", given);
    "Push-Location" ["pushd"], takes(&["path"], &[], &[]) => |given| on_paths("pushd", given);
    "Pop-Location" ["popd"], takes(&[], &[], &[]) => |_| Some("popd".to_owned());
    "Set-Content" ["sc"], takes(&["path", "value"], &[], &["nonewline"]) => |given| write(given, ">");
    "Add-Content" ["ac"], takes(&["path", "value"], &[], &["nonewline"]) => |given| write(given, ">>");
    "Clear-Content" ["clc"], takes(&["path"], &[], &[]) => |given| on_paths("tee", given);
    "Out-File" [], takes(&["path"], &["width"], &["append", "nonewline"])
        => |given| write(given, if given.has("append") { ">>" } else { ">" });
    "Tee-Object" ["tee"], takes(&["path"], &[], &["append"])
        => |given| on_paths(if given.has("append") { "tee -a" } else { "tee" }, given);
    "New-Item" ["ni"], takes(&["path"], &["itemtype", "type", "value", "name"], &[]) => create;
    "Remove-Item" ["ri", "rm", "del", "erase", "rd", "rmdir"], takes(&["path"], &[], &["recurse"]) => remove;
    "Copy-Item" ["cpi", "cp", "copy"], takes(&["path", "destination"], &[], &["recurse"]) => |given| carry("cp", given);
    "Move-Item" ["mi", "mv", "move"], takes(&["path", "destination"], &[], &[]) => |given| carry("mv", given);
    "Rename-Item" ["rni", "ren"], takes(&["path", "newname"], &[], &[]) => rename;
};

/// Of cmdlets that have no counterpart, but that a rule may name.
const OTHER_ALIASES: [(&str, &str); 7] = [
    ("iex", "Invoke-Expression"),
    ("irm", "Invoke-RestMethod"),
    ("iwr", "Invoke-WebRequest"),
    ("kill", "Stop-Process"),
    ("spps", "Stop-Process"),
    ("saps", "Start-Process"),
    ("start", "Start-Process"),
];

pub fn full_name(written: &str) -> Option<&'static str> {
    let is_it =
        |(alias, name): &&(&str, &str)| alias.eq_ignore_ascii_case(written) || name.eq_ignore_ascii_case(written);
    let other = || OTHER_ALIASES.iter().find(is_it).map(|(_, name)| *name);
    Cmdlet::named(written).map(|cmdlet| cmdlet.name).or_else(other)
}

impl Cmdlet {
    pub fn named(name: &str) -> Option<&'static Self> {
        let is_it = |known: &&str| known.eq_ignore_ascii_case(name);
        CMDLETS
            .iter()
            .find(|cmdlet| is_it(&cmdlet.name) || cmdlet.aliases.iter().any(is_it))
    }

    pub fn in_bash(&self, arguments: &[Word]) -> Option<String> {
        (self.in_bash)(&self.parameters.bind(arguments)?)
    }
}

fn with_operands(command: &str, operands: &[String]) -> String {
    let mut words = vec![command.to_owned()];
    words.extend(operands.iter().map(|operand| quoted(operand)));
    words.join(" ")
}

fn on_paths(command: &str, given: &Arguments) -> Option<String> {
    given.has("path").then(|| with_operands(command, &given.paths("path")))
}

fn print(given: &Arguments) -> Option<String> {
    let command = match (
        given.one_of(&["totalcount", "head", "first"]),
        given.one_of(&["tail", "last"]),
    ) {
        (Some(lines), _) => format!("head -n {}", quoted(lines)),
        (_, Some(lines)) => format!("tail -n {}", quoted(lines)),
        _ => "cat".to_owned(),
    };
    on_paths(&command, given)
}

/// Without `-Name` it prints a table, which is as little a list of paths as that of `ls -l`.
fn list(given: &Arguments) -> Option<String> {
    let command = if given.has("name") { "find" } else { "ls -l" };
    Some(with_operands(command, &given.paths("path")))
}

fn search(given: &Arguments) -> Option<String> {
    let mut command = format!("grep -e {}", quoted(given.one_of(&["pattern"])?));
    if given.has("path") {
        command += " -Hn";
    }
    if let Some(lines) = given.one_of(&["context"]) {
        command += &format!(" -C {}", quoted(lines));
    }
    Some(with_operands(&command, &given.paths("path")))
}

fn select_lines(given: &Arguments) -> Option<String> {
    let number = |name| given.one_of(&[name]).map(str::parse::<u32>).transpose().ok();
    Some(match (number("skip")?, number("first")?, number("last")?) {
        (None, Some(first), None) => format!("head -n {first}"),
        (None, None, Some(last)) => format!("tail -n {last}"),
        (Some(skip), None, None) => format!("tail -n +{}", skip.checked_add(1)?),
        (Some(skip), Some(first), None) => format!("sed -n {},{}p", skip.checked_add(1)?, skip.checked_add(first)?),
        _ => return None,
    })
}

fn echo(given: &Arguments) -> Option<String> {
    Some(format!("echo {}", quoted(&given.items("inputobject").join("\n"))))
}

/// `New-Item` takes a folder and a name apart.
fn target(given: &Arguments) -> Option<String> {
    let parts = [
        given.paths("path").first().cloned(),
        given.paths("name").first().cloned(),
    ];
    let path = Vec::from_iter(parts.into_iter().flatten()).join("/");
    (!path.is_empty()).then(|| quoted(&path))
}

fn write(given: &Arguments, operator: &str) -> Option<String> {
    let path = target(given)?;
    Some(match given.items("value") {
        [] => format!("cat {operator} {path}"),
        lines => format!("printf %s {} {operator} {path}", quoted(&lines.join("\n"))),
    })
}

fn create(given: &Arguments) -> Option<String> {
    let kind = given.one_of(&["itemtype", "type"]).unwrap_or("file").to_lowercase();
    match kind.as_str() {
        "directory" => Some(format!("mkdir {}", target(given)?)),
        "file" if given.has("value") => write(given, ">"),
        "file" => Some(format!("touch {}", target(given)?)),
        _ => None,
    }
}

/// The new name is in the old one's folder.
fn rename(given: &Arguments) -> Option<String> {
    let old = given.paths("path").pop()?;
    let folder = &old[..old.rfind('/').map_or(0, |slash| slash + 1)];
    let new = format!("{folder}{}", given.one_of(&["newname"])?);
    Some(with_operands("mv", &[old, new]))
}

/// Its paths may come through a pipe.
fn remove(given: &Arguments) -> Option<String> {
    let command = match (given.has("recurse"), given.has("force")) {
        (true, true) => "rm -rf",
        (true, false) => "rm -r",
        (false, true) => "rm -f",
        (false, false) => "rm",
    };
    Some(with_operands(command, &given.paths("path")))
}

fn carry(command: &str, given: &Arguments) -> Option<String> {
    Some(with_operands(&on_paths(command, given)?, &given.paths("destination")))
}
