//! Every change that takes a project over from OpenWolf, worked out before any is made.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;

use super::config::{AgentFiles, files_by_agent};
use super::project_files::{change_of, names_in, read, read_json};
use super::{detection, hooks, instructions};
use crate::anatomy::export;
use crate::error::{Error, OrWarn};
use crate::harness::managed::{Change, refusal_of_link};
use crate::harness::openwolf::GeneratedFile;
use crate::harness::{Agent, lenient};
use crate::memory::journal;
use crate::project::files;
use crate::text;

/// Our text for `.wolf/OPENWOLF.md`.
pub const PROTOCOL: &str = include_str!("../../../../packaging/templates/OPENWOLF.md");
const THEIR_PROTOCOL: GeneratedFile = GeneratedFile {
    name: ".wolf/OPENWOLF.md",
    hash: "274732f66d9ad08b",
    is_registration: false,
};
/// It is the same for every agent.
const HANDOFF_COMMAND_HASH: &str = "11dcc188e5346c84";

#[derive(Default)]
pub struct Plan {
    root: PathBuf,
    pub changes: Vec<Change>,
    /// Those that OpenWolf served, and wolfd therefore must.
    pub agents: Vec<Agent>,
    /// What stays as it is, and what a person may want to do about it.
    pub notes: Vec<String>,
    /// How many of the index's descriptions a person may have written.
    pub descriptions: usize,
    /// OpenWolf's instructions that are no longer as it wrote them.
    edited_files: Vec<String>,
}

/// A journal row that OpenWolf had yet to write.
#[derive(Default, Deserialize)]
#[serde(default)]
struct PendingRow {
    line: String,
}

impl Plan {
    /// `None` unless OpenWolf is registered here, or has left records that were never taken in. Nothing is written.
    pub fn of(root: &Path, is_first: bool) -> Result<Option<Self>> {
        let has_new_records = is_first && detection::has_run(root);
        if !has_new_records && detection::registration(root).is_none() {
            return Ok(None);
        }
        let mut plan = Self {
            root: root.to_owned(),
            ..Self::default()
        };
        let by_agent = files_by_agent(root);
        for of_agent in &by_agent {
            plan.remove_hooks(of_agent)?;
            plan.remove_plugin(of_agent)?;
        }
        // From the list's end: where two context files are links to one, it counts for the agent that has no other.
        for of_agent in by_agent.iter().rev() {
            plan.remove_instructions(of_agent)?;
        }
        plan.remove_generated_files(&by_agent)?;
        plan.add_pending_journal_rows()?;
        plan.claim_descriptions()?;
        plan.note_what_stays();
        plan.note_refused_links(&by_agent);
        Ok(Some(plan))
    }

    fn remove_hooks(&mut self, AgentFiles { agent, files }: &AgentFiles) -> Result<()> {
        for name in &files.settings {
            let Some(before) = read(&self.root, name)? else {
                continue;
            };
            let after = hooks::take_out(&before).with_context(|| Error::config(format!("{name} was left as it is")))?;
            if after.contains(hooks::FOLDER) {
                self.notes.push(format!(
                    "{name} keeps a command of yours that names .wolf/hooks/. Check that it no longer runs OpenWolf."
                ));
            }
            self.change(name, before, Some(after), Some(*agent))?;
        }
        Ok(())
    }

    fn remove_plugin(&mut self, AgentFiles { agent, files }: &AgentFiles) -> Result<()> {
        let Some(plugin) = &files.plugin else { return Ok(()) };
        for name in plugin.modules.iter().chain([&plugin.entry]) {
            if let Some(before) = read(&self.root, name)? {
                self.change(name, before, None, Some(*agent))?;
            }
        }
        Ok(())
    }

    fn remove_instructions(&mut self, AgentFiles { agent, files }: &AgentFiles) -> Result<()> {
        for name in &files.context_files {
            let Some(before) = read(&self.root, name)? else {
                continue;
            };
            let after = instructions::take_out(&before);
            if instructions::has_edited_stub(&after) {
                self.edited_files.push(name.clone());
            }
            self.change(name, before, Some(after), Some(*agent))?;
        }
        Ok(())
    }

    fn remove_generated_files(&mut self, by_agent: &[AgentFiles]) -> Result<()> {
        self.replace_generated(THEIR_PROTOCOL, Some(PROTOCOL), None)?;
        for AgentFiles { agent, files } in by_agent {
            for &rule in files.rules {
                self.replace_generated(rule, None, rule.is_registration.then_some(*agent))?;
            }
        }
        for name in by_agent.iter().filter_map(|of_agent| of_agent.files.handoff_command) {
            let command = GeneratedFile {
                name,
                hash: HANDOFF_COMMAND_HASH,
                is_registration: false,
            };
            self.replace_generated(command, None, None)?;
        }
        Ok(())
    }

    fn replace_generated(&mut self, file: GeneratedFile, ours: Option<&str>, served: Option<Agent>) -> Result<()> {
        let Some(before) = read(&self.root, file.name)? else {
            return Ok(());
        };
        if text::short_hash(text::without_bom(&before).replace("\r\n", "\n")) == file.hash {
            return self.change(file.name, before, ours.map(str::to_owned), served);
        }
        if before != PROTOCOL && before.to_lowercase().contains("openwolf") {
            self.edited_files.push(file.name.to_owned());
        }
        Ok(())
    }

    fn add_pending_journal_rows(&mut self) -> Result<()> {
        let Some(before) = read(&self.root, journal::FILE)? else {
            return Ok(());
        };
        let mut after = before.clone();
        for name in names_in(&self.root, ".wolf/memory.md.pending") {
            let row: PendingRow = lenient::read(&read_json(&self.root, &name));
            if !before.contains(row.line.trim()) {
                after = text::insert_lines(&after, after.len(), row.line.trim());
            }
        }
        self.change(journal::FILE, before, Some(after), None)
    }

    fn claim_descriptions(&mut self) -> Result<()> {
        let Some(before) = read(&self.root, export::JSON_FILE)? else {
            return Ok(());
        };
        let claimed = export::claim_descriptions(&self.root, &before, &mut self.descriptions);
        match claimed.or_warn("the descriptions in OpenWolf's index were not taken") {
            Some(after) => self.change(export::JSON_FILE, before, Some(after), None),
            None => Ok(()),
        }
    }

    fn note_what_stays(&mut self) {
        if !self.edited_files.is_empty() {
            self.notes.push(format!(
                "Kept, because someone may have edited them; they may still name OpenWolf's commands: {}.",
                self.edited_files.join(", ")
            ));
        }
        if self.root.join(".wolf/daemon.pid").exists() {
            let note = "OpenWolf's own daemon may be running. Stop it with `openwolf daemon stop`.";
            self.notes.push(note.to_owned());
        }
    }

    /// Whatever of OpenWolf's lies behind them stays.
    fn note_refused_links(&mut self, by_agent: &[AgentFiles]) {
        let mut names: Vec<&str> = Vec::new();
        for AgentFiles { files, .. } in by_agent {
            names.extend(files.settings.iter().chain(&files.context_files).map(String::as_str));
            names.extend(files.plugin.iter().map(|plugin| plugin.entry.as_str()));
            names.extend(files.rules.iter().map(|rule| rule.name));
            names.extend(files.handoff_command);
        }
        let errors = names.iter().filter_map(|name| files::follow(&self.root, name).err());
        self.notes.extend(errors.map(refusal_of_link).collect::<BTreeSet<_>>());
    }

    /// `served` is the agent that OpenWolf turns out to have served, if there is anything to change.
    fn change(&mut self, name: &str, before: String, after: Option<String>, served: Option<Agent>) -> Result<()> {
        let change = change_of(&self.root, name, Some(before), after)?;
        // Two names may be links to one file.
        let is_planned = self.changes.iter().any(|planned| planned.path == change.path);
        if is_planned || change.after == change.before {
            return Ok(());
        }
        self.changes.push(change);
        self.agents.extend(served);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::harness::testing::{Scratch, fixture};

    fn served(plan: &Plan) -> Vec<&str> {
        plan.agents.iter().map(|agent| agent.name()).collect()
    }

    #[test]
    fn old_records_are_taken_in_only_the_first_time() {
        let scratch = Scratch::new();
        let is_planned = |is_first| Plan::of(&scratch.project.root, is_first).unwrap().is_some();
        assert!(!is_planned(true));
        scratch.write(".wolf/token-ledger.json", "{}");
        assert!(is_planned(true) && !is_planned(false));
    }

    #[test]
    fn wolfd_serves_each_agent_that_openwolf_did_and_writes_nothing_yet() {
        let scratch = Scratch::new();
        let hooks = std::fs::read_to_string(fixture("openwolf/dot-codex/hooks.json")).unwrap();
        scratch.write(".codex/hooks.json", &hooks);
        scratch.write(".opencode/plugin/openwolf.ts", "");
        scratch.write("GEMINI.md", "Only a person's own text\n");
        let plan = Plan::of(&scratch.project.root, false).unwrap().unwrap();
        assert_eq!(served(&plan), ["codex", "opencode"]);
        assert_eq!(scratch.project.read(".codex/hooks.json").unwrap(), Some(hooks));
    }

    #[test]
    fn a_generated_file_that_someone_edited_is_kept_and_named() {
        let scratch = Scratch::new();
        scratch.write(".wolf/token-ledger.json", "{}");
        scratch.write(".cursor/rules/openwolf.mdc", "My notes on OpenWolf");
        let plan = Plan::of(&scratch.project.root, true).unwrap().unwrap();
        assert!(plan.changes.is_empty() && plan.agents.is_empty());
        assert!(plan.notes[0].ends_with(": .cursor/rules/openwolf.mdc."));
    }
}
