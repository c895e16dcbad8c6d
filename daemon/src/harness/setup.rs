//! What `init` registers for each agent, and what `status` finds of it.

use std::path::Path;

use clap::ValueEnum;
use wolf_protocol::launch;

use super::managed::{self, ManagedFile, Part};
use super::{claude, codex, opencode};
use crate::project::{Project, files, git, user_home};
use crate::text::marked::{self, Markers};

const SKILLS: [(&str, &str); 2] = [
    ("wolfd", include_str!("../../../packaging/skills/wolfd.md")),
    ("handoff", include_str!("../../../packaging/skills/handoff.md")),
];
const POINTER: &str = "Project memory is in `.wolf/`; `.wolf/OPENWOLF.md` says how to use it and `wolfctl`.";
const CURSOR_RULE: &str = "---\nalwaysApply: true\n---\n\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Agent {
    Claude,
    Codex,
    Opencode,
    Grok,
    Cursor,
    Gemini,
    Antigravity,
    All,
}

/// What `init` was asked for.
pub struct Setup<'a> {
    pub root: &'a Path,
    pub client: &'a Path,
    pub is_shared: bool,
    pub with_mcp: bool,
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
    /// Whether git will carry this file to other machines, where no path of this one means anything.
    pub(super) fn travels(&self, name: &str) -> bool {
        self.is_shared || git::is_tracked(self.root, name)
    }

    pub(super) fn wolfctl(&self, travels: bool) -> String {
        let beside_client = launch::binary(self.client.parent().unwrap_or(self.client), "wolfctl");
        if travels {
            "wolfctl".to_owned()
        } else {
            beside_client.to_string_lossy().into_owned()
        }
    }

    pub(super) fn skills(&self, folder: &str) -> Vec<ManagedFile> {
        let files = SKILLS
            .iter()
            .map(|(skill, text)| (format!("{folder}/{skill}/SKILL.md"), Part::Whole((*text).to_owned())));
        files
            .flat_map(|(name, part)| self.local_unless(self.travels(&name), &name, part))
            .collect()
    }

    /// The file, and what keeps it out of git unless it is meant to travel.
    pub(super) fn local_unless(&self, travels: bool, name: &str, part: Part) -> Vec<ManagedFile> {
        let ignored = managed::kept_out_of_git(self.root, name).filter(|_| !travels);
        std::iter::once(ManagedFile::in_project(self.root, name, part))
            .chain(ignored)
            .collect()
    }

    pub(super) fn instruction_block(&self, name: &str) -> ManagedFile {
        // Some agents read CLAUDE.md only while there is no AGENTS.md.
        let theirs = files::read(&self.root.join(name))
            .ok()
            .flatten()
            .map(|text| marked::take_out(&text, &Markers::in_markdown()));
        let hides = name == "AGENTS.md"
            && theirs.is_none_or(|text| text.trim().is_empty())
            && self.root.join("CLAUDE.md").exists();
        let body = format!("{POINTER}{}", if hides { "\nRead and follow `CLAUDE.md`." } else { "" });
        ManagedFile::in_project(self.root, name, Part::Block(Markers::in_markdown(), body))
    }
}

impl Agent {
    pub fn files(self, setup: &Setup) -> Vec<ManagedFile> {
        match self {
            Self::Claude | Self::Grok => claude::registration::files(setup, self == Self::Claude),
            Self::Codex => codex::registration::files(setup),
            Self::Opencode => opencode::registration::files(setup),
            Self::Gemini => vec![setup.instruction_block("GEMINI.md")],
            Self::Antigravity => vec![setup.instruction_block("AGENTS.md")],
            Self::Cursor => {
                let (name, rule) = (
                    ".cursor/rules/wolfd.mdc",
                    format!("{CURSOR_RULE}{POINTER}\n\n<!-- wolfd:HASH -->\n"),
                );
                setup.local_unless(setup.travels(name), name, Part::Whole(rule))
            }
            Self::All => Self::each().flat_map(|agent| agent.files(setup)).collect(),
        }
    }

    fn each() -> impl Iterator<Item = Self> {
        Self::value_variants()
            .iter()
            .copied()
            .filter(|&agent| agent != Self::All)
    }

    /// Claude Code, and each agent whose program or settings folder is here.
    pub fn detected() -> Vec<Self> {
        let is_installed = |agent: &Self| {
            let (program, folder) = match agent {
                Self::Claude | Self::All => return true,
                Self::Codex => ("codex", ".codex"),
                Self::Opencode => ("opencode", ".config/opencode"),
                Self::Grok => ("grok", ".grok"),
                Self::Cursor => ("cursor-agent", ".cursor"),
                Self::Gemini => ("gemini", ".gemini/settings.json"),
                Self::Antigravity => ("antigravity", ".gemini/antigravity"),
            };
            launch::is_on_path(program) || user_home().join(folder).exists()
        };
        Self::each().filter(is_installed).collect()
    }

    /// What a person has yet to do.
    pub fn next_steps(self, root: &Path) -> Vec<&'static str> {
        match self {
            Self::Claude if claude::status_line::is_taken(root) => vec![claude::status_line::HOW_TO_COMPOSE],
            Self::Codex => vec![codex::registration::ADVICE],
            Self::Opencode => vec![opencode::registration::FIRST_START],
            Self::Grok => vec![
                "Grok runs the hooks that are registered for Claude Code, once you trust the folder (`grok --trust`).",
            ],
            Self::All => Self::each().flat_map(|agent| agent.next_steps(root)).collect(),
            _ => Vec::new(),
        }
    }
}

/// Every file that any `init` may have touched.
pub fn all_files(root: &Path, client: &Path) -> Vec<ManagedFile> {
    let files = [false, true].into_iter().flat_map(|is_shared| {
        Agent::All.files(&Setup {
            root,
            client,
            is_shared,
            with_mcp: true,
        })
    });
    files.chain(claude::status_line::in_any_file(root)).collect()
}

/// The registrations in a project, with what is wrong with them.
pub fn inspect(project: &Project, problems: &mut Vec<String>) -> Vec<Registration> {
    let mut found = claude::registration::inspect(project, problems);
    found.extend(codex::registration::inspect(project, problems));
    found.extend(opencode::registration::inspect(project));
    found
}
