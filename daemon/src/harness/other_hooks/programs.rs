//! Whether a hook's command may rewrite a result: it does if anything that it runs names the reply field.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;

use aho_corasick::AhoCorasick;
use parking_lot::Mutex;

use crate::project::{files, normalise, user_home};
use crate::syntax::shell;
use crate::text::{self, regex};

/// The reply field as libraries spell it, and OpenWolf's governor.
static SIGNS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let signs = [
        "updatedToolOutput",
        "UpdatedToolOutput",
        "updated_tool_output",
        ".wolf/hooks/post-bash.js",
    ];
    AhoCorasick::new(signs).expect("the patterns are valid")
});
/// Whether a large program has one of the signs. Reading it for every result would take too long.
static LARGE_PROGRAMS: LazyLock<Mutex<HashMap<Stamp, bool>>> = LazyLock::new(Mutex::default);

/// They do only what their arguments say.
const SHELL_WORDS: &str =
    ": . [ [[ cd command echo eval exec exit export false printf read return set shift source test true type";
const INTERPRETERS: &str = "bash bun dash deno env jq node perl php pwsh python python3 ruby sh timeout tsx uv zsh";
/// Those of Python and Node.js that a hook commonly uses.
const STANDARD_MODULES: &str = "__future__ argparse ast base64 child_process collections contextlib crypto dataclasses \
    datetime enum events fcntl fnmatch fs functools glob hashlib io itertools json logging math os path pathlib platform \
    process random re readline shlex shutil signal sqlite3 stream string subprocess sys tempfile textwrap time traceback \
    typing url util uuid";
const LARGEST_SCRIPT: u64 = 256 << 10;
const MOST_FILES_FOLLOWED: usize = 64;
const MOST_NEIGHBOURS: usize = 500;
const MOST_LARGE_PROGRAMS: usize = 256;

pub struct Folders<'a> {
    pub project: &'a [PathBuf],
    pub plugin: Option<&'a Path>,
}

#[derive(PartialEq, Eq, Hash)]
struct Stamp {
    path: PathBuf,
    bytes: u64,
    modified: Option<SystemTime>,
}

pub fn may_rewrite(command: &str, folders: &Folders) -> bool {
    if SIGNS.is_match(&command.replace('\\', "/")) || runs_unseen_code(command) {
        return true;
    }
    let mut unread = Vec::new();
    if imports_a_package(command, &[]) {
        return true;
    }
    for simple in shell::commands(command) {
        let Some((program, arguments)) = simple.words.split_first() else {
            continue;
        };
        let name = program.rsplit('/').next().unwrap_or(program);
        let is_interpreter = text::is_listed(INTERPRETERS, name);
        if !is_interpreter && !text::is_listed(SHELL_WORDS, name) {
            let Some(file) = folders.find(program) else { return true };
            unread.push(file);
        }
        // These run a package where they are given no file.
        if text::is_listed("uv bun deno", name)
            && !arguments
                .iter()
                .any(|word| word.contains('.') && folders.find(word).is_some())
        {
            return true;
        }
        // An argument may itself be a command, as after `sh -c`.
        for word in arguments
            .iter()
            .flat_map(|argument| [argument.as_str()].into_iter().chain(argument.split_whitespace()))
        {
            let found = folders.find(word.trim_matches(['"', '\'', ';']));
            if found.is_none()
                && is_interpreter
                && regex!(r"^[\w$./~]\S*\.(sh|py|[cm]?[jt]s|rb|pl|php)$").is_match(word)
            {
                return true;
            }
            unread.extend(found);
        }
    }
    any_names_the_field(unread, folders)
}

/// A package runner, a module or a server answers with code that is not in any file that the command names.
fn runs_unseen_code(shell_text: &str) -> bool {
    regex!(r"(?m)(^|[\s;|&('\x22/])(npx|bunx|uvx|pipx|pnpx|dlx|docker|curl|wget|nc|socat|(npm|pnpm|yarn) \w+|(poetry|pipenv|go|cargo) run|python3? -m)\s").is_match(shell_text)
}

/// Follows scripts to the files and programs that they name.
fn any_names_the_field(mut unread: Vec<PathBuf>, folders: &Folders) -> bool {
    let mut seen = HashSet::new();
    let mut neighbours: HashMap<PathBuf, Vec<PathBuf>> = HashMap::new();
    while let Some(file) = unread.pop() {
        if is_system_program(&file) || !seen.insert(file.clone()) {
            continue;
        }
        let Ok(metadata) = file.metadata() else { continue };
        let script = if metadata.len() <= LARGEST_SCRIPT {
            files::read(&file).ok().flatten()
        } else {
            None
        };
        let Some(script) = script else {
            if program_names_the_field(Stamp {
                path: file,
                bytes: metadata.len(),
                modified: metadata.modified().ok(),
            }) {
                return true;
            }
            continue;
        };
        let is_shell =
            file.extension().is_some_and(|extension| extension == "sh") || regex!(r"\A#!.*sh\b").is_match(&script);
        if SIGNS.is_match(&script) || seen.len() > MOST_FILES_FOLLOWED || is_shell && runs_unseen_code(&script) {
            return true;
        }
        if is_shell {
            let words = shell::commands(&script).into_iter().flat_map(|command| command.words);
            unread.extend(words.filter_map(|word| folders.find(&word)));
        }
        let around = folders
            .plugin
            .filter(|root| file.starts_with(root))
            .or(file.parent())
            .unwrap_or(&file);
        let nearby = neighbours.entry(around.to_owned()).or_insert_with(|| code_in(around));
        if imports_a_package(&script, nearby) {
            return true;
        }
        let words: HashSet<&str> = script
            .split(|c: char| !c.is_alphanumeric() && !"_-".contains(c))
            .collect();
        unread.extend(
            nearby
                .iter()
                .filter(|other| module_name(other).is_some_and(|name| words.contains(name)))
                .cloned(),
        );
    }
    false
}

/// An installed package may do the rewriting for a script that only calls it.
fn imports_a_package(script: &str, nearby: &[PathBuf]) -> bool {
    let import = regex!(
        r#"(?mx) ^\s* (?: from \s+ (\w+) [\w.]* \s+ import \s | import \s+ (\w+) [\w., ]* \r? $ )
               | (?: require\( | import\( | \bfrom \s | ^import \s ) \s* ["'] ([@\w][\w:-]*)"#
    );
    let is_local = |name: &str| nearby.iter().any(|file| module_name(file) == Some(name));
    let mut names = import
        .captures_iter(script)
        .filter_map(|found| found.iter().skip(1).flatten().next());
    names.any(|name| {
        let name = name.as_str();
        !name.starts_with("node:") && !text::is_listed(STANDARD_MODULES, name) && !is_local(name)
    })
}

fn is_system_program(file: &Path) -> bool {
    let is_interpreter = file
        .file_name()
        .is_some_and(|name| text::is_listed(INTERPRETERS, &name.to_string_lossy()));
    // Our own programs name the field too, and a script that calls one does not rewrite by that.
    let is_ours = file
        .file_stem()
        .is_some_and(|name| text::is_listed("wolfctl wolfd wolf-hook", &name.to_string_lossy()));
    is_interpreter || is_ours || file.starts_with("/bin") || file.starts_with("/usr/bin")
}

fn program_names_the_field(stamp: Stamp) -> bool {
    if let Some(&known) = LARGE_PROGRAMS.lock().get(&stamp) {
        return known;
    }
    // One that cannot be read counts as naming it.
    let names_it = File::open(&stamp.path).map_or(true, |file| SIGNS.stream_find_iter(file).next().is_some());
    let mut known = LARGE_PROGRAMS.lock();
    if known.len() == MOST_LARGE_PROGRAMS {
        known.clear();
    }
    known.insert(stamp, names_it);
    names_it
}

/// The files that a script in `folder` might import.
fn code_in(folder: &Path) -> Vec<PathBuf> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false).max_depth(Some(4));
    walk.filter_entry(|entry| {
        !text::is_listed(
            ".git node_modules target __pycache__",
            &entry.file_name().to_string_lossy(),
        )
    });
    let is_code = |path: &PathBuf| {
        path.extension().is_none_or(|extension| {
            text::is_listed("sh bash py js cjs mjs ts rb pl php jq", &extension.to_string_lossy())
        })
    };
    let paths = walk
        .build()
        .flatten()
        .take(MOST_NEIGHBOURS)
        .map(ignore::DirEntry::into_path);
    paths.filter(|path| is_code(path) && path.is_file()).collect()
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

impl Folders<'_> {
    /// The file that a word of a command names: in the project, the plugin, the home folder or on the path.
    fn find(&self, word: &str) -> Option<PathBuf> {
        let home = user_home();
        let start = regex!(r#"^(?:"?\$\{?(\w+)(?::-[^}]*)?\}?"?|(~))[/\\]"#).captures(word);
        let rest = &word[start.as_ref().map_or(0, |start| start[0].len())..];
        let variable = start
            .as_ref()
            .and_then(|start| start.get(1).or(start.get(2)))
            .map(|name| name.as_str());
        let bases: Vec<PathBuf> = match variable {
            Some("~" | "HOME") => vec![home],
            Some(_) => self
                .plugin
                .map(Path::to_owned)
                .into_iter()
                .chain(self.project.iter().cloned())
                .collect(),
            None if rest.contains(['/', '\\']) => self
                .project
                .iter()
                .cloned()
                .chain(self.plugin.map(Path::to_owned))
                .collect(),
            None => {
                let usual = [".local/bin", ".cargo/bin", "go/bin", ".bun/bin"].map(|folder| home.join(folder));
                let path = std::env::var_os("PATH").unwrap_or_default();
                let system = ["/usr/local/bin", "/usr/bin", "/bin"].map(PathBuf::from);
                self.project
                    .iter()
                    .cloned()
                    .chain(usual)
                    .chain(std::env::split_paths(&path))
                    .chain(system)
                    .collect()
            }
        };
        let found = bases
            .into_iter()
            .map(|base| normalise(&base.join(rest)))
            .find(|file| file.is_file())?;
        // A program installed by a package manager is a link into its package.
        Some(if found.is_symlink() && !is_system_program(&found) {
            found.canonicalize().ok()?
        } else {
            found
        })
    }
}
