//! Reading the files that a hook runs, and those that they name, for signs that it rewrites a result.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use parking_lot::Mutex;

use super::folders::{Folders, is_system_program};
use crate::error::OrWarn;
use crate::harness::disk;
use crate::harness::hook_call::ShellParser;
use crate::project::files;
use crate::project::watched::Stamp;
use crate::text::regex;

/// The reply field as libraries spell it, and OpenWolf's governor.
static SIGNS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let signs = [
        "updatedToolOutput",
        "UpdatedToolOutput",
        "updated_tool_output",
        "modifiedResult",
        ".wolf/hooks/post-bash.js",
    ];
    AhoCorasick::new(signs).expect("the patterns are valid")
});
/// Reading a large program for every result would take too long.
static LARGE_PROGRAMS: LazyLock<Mutex<HashMap<PathBuf, Verdict>>> = LazyLock::new(Mutex::default);

/// Those of Python and Node.js that a hook commonly uses.
#[rustfmt::skip]
const STANDARD_MODULES: &[&str] = &[
    "__future__", "argparse", "ast", "base64", "child_process", "collections", "contextlib", "crypto", "dataclasses",
    "datetime", "enum", "events", "fcntl", "fnmatch", "fs", "functools", "glob", "hashlib", "io", "itertools", "json",
    "logging", "math", "os", "path", "pathlib", "platform", "process", "random", "re", "readline", "shlex", "shutil",
    "signal", "sqlite3", "stream", "string", "subprocess", "sys", "tempfile", "textwrap", "time", "traceback",
    "typing", "url", "util", "uuid",
];
const CODE_EXTENSIONS: [&str; 11] = ["sh", "bash", "py", "js", "cjs", "mjs", "ts", "rb", "pl", "php", "jq"];
const SKIPPED_FOLDERS: [&str; 4] = [".git", "node_modules", "target", "__pycache__"];
const LARGEST_SCRIPT: i64 = 256 << 10;
const MOST_FILES_FOLLOWED: usize = 64;
const MOST_NEIGHBOURS: usize = 500;
const MOST_LARGE_PROGRAMS: usize = 256;

struct Verdict {
    stamp: Stamp,
    names_the_field: bool,
}

/// A walk from the files that a command names to those that they name.
struct Walk<'a> {
    folders: &'a Folders<'a>,
    parse_shell: ShellParser,
    unread: Vec<PathBuf>,
    seen: HashSet<PathBuf>,
    code_by_folder: HashMap<PathBuf, Vec<PathBuf>>,
}

pub fn names_the_field(text: &str) -> bool {
    SIGNS.is_match(text)
}

/// A package runner, a module or a server answers with code that is not in any file that the command names.
pub fn runs_unseen_code(shell_text: &str) -> bool {
    let runner = regex!(
        r"(?mx) ( ^ | [\s;|&('\x22/] )
          ( npx | bunx | uvx | pipx | pnpx | dlx | docker | curl | wget | nc | socat
          | (npm|pnpm|yarn)\ \w+ | (poetry|pipenv|go|cargo)\ run | python3?\ -m ) \s"
    );
    runner.is_match(shell_text)
}

/// An installed package may do the rewriting for a script that only calls it.
pub fn imports_a_package(script: &str, nearby: &[PathBuf]) -> bool {
    let import = regex!(
        r#"(?mx) ^\s* (?: from \s+ (\w+) [\w.]* \s+ import \s | import \s+ (\w+) [\w., ]* \r? $ )
               | (?: require\( | import\( | \bfrom \s | ^import \s ) \s* ["'] ([@\w][\w:-]*)"#
    );
    for found in import.captures_iter(script) {
        let (_, [name]) = found.extract();
        let is_standard = name.starts_with("node:") || STANDARD_MODULES.contains(&name);
        let is_local = nearby.iter().any(|file| module_name(file) == Some(name));
        if !is_standard && !is_local {
            return true;
        }
    }
    false
}

pub fn any_may_rewrite(files: Vec<PathBuf>, folders: &Folders, parse_shell: ShellParser) -> bool {
    let mut walk = Walk {
        folders,
        parse_shell,
        unread: files,
        seen: HashSet::new(),
        code_by_folder: HashMap::new(),
    };
    while let Some(file) = walk.unread.pop() {
        if walk.file_may_rewrite(&file) {
            return true;
        }
    }
    false
}

impl Walk<'_> {
    fn file_may_rewrite(&mut self, file: &Path) -> bool {
        if is_system_program(file) || !self.seen.insert(file.to_owned()) {
            return false;
        }
        let Some(stamp) = Stamp::of(file) else { return false };
        if stamp.size <= LARGEST_SCRIPT
            && let Ok(Some(script)) = files::read(file)
        {
            return self.script_may_rewrite(file, &script);
        }
        program_names_the_field(file, stamp)
    }

    /// It also queues the files that the script names.
    fn script_may_rewrite(&mut self, file: &Path, script: &str) -> bool {
        if names_the_field(script) || self.seen.len() > MOST_FILES_FOLLOWED {
            return true;
        }
        if is_shell_script(file, script) {
            if runs_unseen_code(script) {
                return true;
            }
            for command in (self.parse_shell)(script) {
                self.unread
                    .extend(command.words.iter().filter_map(|word| self.folders.find(word)));
            }
        }
        let folder = match self.folders.plugin {
            Some(plugin) if file.starts_with(plugin) => plugin,
            _ => file.parent().unwrap_or(file),
        };
        let nearby = self
            .code_by_folder
            .entry(folder.to_owned())
            .or_insert_with(|| code_in(folder));
        if imports_a_package(script, nearby) {
            return true;
        }
        self.unread.extend(files_named_in(script, nearby));
        false
    }
}

fn is_shell_script(file: &Path, script: &str) -> bool {
    file.extension().is_some_and(|extension| extension == "sh") || regex!(r"\A#!.*sh\b").is_match(script)
}

fn files_named_in(script: &str, nearby: &[PathBuf]) -> Vec<PathBuf> {
    let words: HashSet<&str> = script
        .split(|c: char| !c.is_alphanumeric() && !"_-".contains(c))
        .collect();
    let is_named = |file: &&PathBuf| module_name(file).is_some_and(|name| words.contains(name));
    nearby.iter().filter(is_named).cloned().collect()
}

/// One that cannot be read counts as naming it.
fn program_names_the_field(file: &Path, stamp: Stamp) -> bool {
    if let Some(known) = LARGE_PROGRAMS.lock().get(file)
        && known.stamp == stamp
    {
        return known.names_the_field;
    }
    let names_the_field = match disk::if_present(File::open(file), file) {
        Some(program) => SIGNS.stream_find_iter(program).next().is_some(),
        None => true,
    };
    let mut known = LARGE_PROGRAMS.lock();
    if known.len() == MOST_LARGE_PROGRAMS {
        known.clear();
    }
    known.insert(file.to_owned(), Verdict { stamp, names_the_field });
    names_the_field
}

/// The files that a script in `folder` might import.
fn code_in(folder: &Path) -> Vec<PathBuf> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false).max_depth(Some(4));
    walk.filter_entry(|entry| !SKIPPED_FOLDERS.contains(&&*entry.file_name().to_string_lossy()));
    walk.build()
        .filter_map(|entry| entry.or_warn("a folder of a hook's scripts cannot be listed"))
        .take(MOST_NEIGHBOURS)
        .map(ignore::DirEntry::into_path)
        .filter(|path| may_be_code(path) && path.is_file())
        .collect()
}

fn may_be_code(path: &Path) -> bool {
    match path.extension() {
        Some(extension) => CODE_EXTENSIONS.contains(&&*extension.to_string_lossy()),
        None => true,
    }
}

/// The word by which another file would refer to this one.
fn module_name(file: &Path) -> Option<&str> {
    let stem = file.file_stem()?.to_str()?.split('.').next()?;
    if matches!(stem, "index" | "__init__") {
        file.parent()?.file_name()?.to_str()
    } else {
        Some(stem)
    }
}
