//! What `init` asks of each agent's registration, the pieces that those share, and what `status` finds of them.

use std::path::{Path, PathBuf};

use wolf_protocol::envelope::var;
use wolf_protocol::launch;

use super::disk;
use super::managed::{self, ManagedFile, Part};
use crate::project::git;
use crate::text::marked::{self, Markers};

pub const POINTER: &str = "Project memory is in `.wolf/`; `.wolf/OPENWOLF.md` says how to use it and `wolfctl`.";
/// The context file that many agents share.
pub const AGENTS_FILE: &str = "AGENTS.md";
/// Some agents read this one only while there is no [`AGENTS_FILE`].
const FALLBACK_FILE: &str = "CLAUDE.md";
const SKILLS: [(&str, &str); 2] = [
    ("wolfd", include_str!("../../../packaging/skills/wolfd.md")),
    ("handoff", include_str!("../../../packaging/skills/handoff.md")),
];

/// Whom a registration is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    /// This machine. It names our programs by their paths, and stays out of git.
    Local,
    /// Every clone. No path of this machine means anything there.
    Shared,
}

/// What `init` was asked for.
pub struct Setup<'a> {
    pub root: &'a Path,
    pub client: &'a Path,
    pub scope: Scope,
    pub with_mcp: bool,
}

/// A file in the project that is to hold a part of ours.
pub struct Destination<'a> {
    setup: &'a Setup<'a>,
    name: String,
    pub scope: Scope,
}

/// An agent's hooks in the user's own settings, where they serve every repository.
///
/// Their command gives the client [`wolf_protocol::global::ARGUMENT`] after the agent's name. Without that, a call
/// would pass for one of the project's own, and vouch for its `.wolf/`. The daemon handles an event that both send once.
pub struct GlobalHooks {
    pub file: PathBuf,
    pub part: Part,
    /// What a person has yet to do after `init --global`.
    pub next_step: Option<&'static str>,
    /// What to check if no event arrives.
    pub advice: &'static str,
}

/// One settings file's hook registration, as `status` sees it.
pub struct Registration {
    pub agent: &'static str,
    pub file: String,
    /// It has the form that `--shared` gives.
    pub is_shared: bool,
    /// What to check if no event arrives.
    pub advice: &'static str,
}

impl Setup<'_> {
    /// A file that git tracks is shared, whatever was asked for.
    pub fn destination(&self, name: &str) -> Destination<'_> {
        let is_shared = self.scope == Scope::Shared || git::is_tracked(self.root, name);
        Destination {
            setup: self,
            name: name.to_owned(),
            scope: if is_shared { Scope::Shared } else { Scope::Local },
        }
    }

    pub fn skills(&self, folder: &str) -> Vec<ManagedFile> {
        let mut files = Vec::new();
        for (skill, text) in SKILLS {
            let destination = self.destination(&format!("{folder}/{skill}/SKILL.md"));
            files.extend(destination.holding(Part::Whole(text.to_owned())));
        }
        files
    }

    /// A few marked lines in a context file, which point at `.wolf/`.
    pub fn instruction_block(&self, name: &str) -> ManagedFile {
        let mut body = POINTER.to_owned();
        if name == AGENTS_FILE && self.would_hide_the_fallback() {
            body += &format!("\nRead and follow `{FALLBACK_FILE}`.");
        }
        ManagedFile::in_project(self.root, name, Part::Block(Markers::in_markdown(), body))
    }

    fn would_hide_the_fallback(&self) -> bool {
        let text = disk::text(&self.root.join(AGENTS_FILE)).unwrap_or_default();
        let theirs = marked::take_out(&text, &Markers::in_markdown());
        theirs.trim().is_empty() && self.root.join(FALLBACK_FILE).exists()
    }

    /// The client's path, for a shell.
    pub fn quoted_client(&self) -> String {
        quoted(self.client)
    }
}

/// A program's path, for a shell.
pub fn quoted(program: &Path) -> String {
    format!("'{}'", program.to_string_lossy().replace('\'', r"'\''"))
}

impl Destination<'_> {
    /// The file, and for a local one what keeps it out of git.
    pub fn holding(&self, part: Part) -> Vec<ManagedFile> {
        let mut files = vec![ManagedFile::in_project(self.setup.root, &self.name, part)];
        if self.scope == Scope::Local {
            files.extend(managed::kept_out_of_git(self.setup.root, &self.name));
        }
        files
    }

    /// How this file names one of our programs.
    pub fn program(&self, name: &str) -> String {
        let client = self.setup.client;
        let path = match self.scope {
            Scope::Local => launch::binary(client.parent().unwrap_or(client), name),
            Scope::Shared => PathBuf::from(name),
        };
        path.to_string_lossy().into_owned()
    }
}

/// For a shared file: it names no path of this machine, and is silent where wolfd is absent.
pub fn guarded_command(argument: Option<&str>) -> String {
    let installed = r#""${HOME:-}/.local/bin/wolf-hook""#;
    let argument = argument.map(|word| format!(" {word}")).unwrap_or_default();
    format!(
        "export {}=1; command -v wolf-hook >/dev/null 2>&1 && exec wolf-hook{argument}; \
         [ -x {installed} ] && exec {installed}{argument}; exit 0",
        var::SHARED
    )
}
