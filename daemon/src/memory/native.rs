//! An agent's own memory folder: reviewed rules go out as our topic files, and its topics come in as candidates.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Serialize;
use wolf_protocol::Home;

use super::cerebrum::{self, Entry, Section};
use super::review::Review;
use super::{front_matter, rules};
use crate::project::settings::Settings;
use crate::project::{Project, files};
use crate::text;
use crate::text::marked::{self, Markers};

const INDEX: &str = "MEMORY.md";
const OUR_MARK: &str = "wolfd_sync: true";

#[derive(Clone, Serialize)]
pub struct Candidate {
    pub hash: String,
    pub section: Section,
    pub text: String,
    /// The topic file's name.
    pub source: String,
}

#[derive(Default, Serialize)]
pub struct Synced {
    pub exported: usize,
    pub accepted: usize,
    pub candidates: usize,
}

pub struct Native<'a> {
    pub home: &'a Home,
    pub project: &'a Project,
    pub folder: &'a Path,
}

impl Native<'_> {
    /// Remembering each decision keeps a rule that was deleted again from coming back.
    fn decisions_file(&self) -> PathBuf {
        self.home.dir().join("native").join(format!("{}.txt", self.project.id))
    }

    fn entries(&self) -> Result<Vec<Entry>> {
        let text = self.project.read(cerebrum::FILE)?.unwrap_or_default();
        ensure!(
            !text::has_conflict_markers(&text),
            "{} has a merge conflict",
            cerebrum::FILE
        );
        Ok(cerebrum::parse(&text).entries)
    }

    fn topics(&self) -> Vec<Candidate> {
        let names: BTreeSet<String> = std::fs::read_dir(self.folder)
            .into_iter()
            .flatten()
            .filter_map(|entry| entry.ok()?.file_name().into_string().ok())
            .collect();
        let topic = |source: String| {
            let text = files::read(&self.folder.join(&source))
                .ok()?
                .filter(|text| !text.contains(OUR_MARK) && !text.contains("openwolf_sync"))?;
            let (fields, body) = front_matter::split(&text);
            let paragraph = body
                .lines()
                .skip_while(|line| line.trim().is_empty() || line.starts_with('#'))
                .take_while(|line| !line.trim().is_empty());
            let paragraph = Some(paragraph.collect::<Vec<_>>().join(" "))
                .filter(|text| !text.is_empty() && text.len() <= rules::LONGEST_RULE);
            let text = text::one_line(
                &self
                    .project
                    .publishable(paragraph.as_deref().or(fields["description"].as_str())?),
            );
            let kind = fields["metadata"]["type"].as_str().or(fields["type"].as_str());
            let section = if matches!(kind, Some("user" | "feedback")) {
                Section::Preferences
            } else {
                Section::Learnings
            };
            let text = text.trim_start_matches("- ").to_owned();
            Some(Candidate {
                hash: cerebrum::hash_of(section, &text),
                section,
                text,
                source,
            })
        };
        names
            .into_iter()
            .filter(|name| name.ends_with(".md") && name != INDEX)
            .filter_map(topic)
            .collect()
    }

    pub fn candidates(&self) -> Result<Vec<Candidate>> {
        let (entries, decided) = (
            self.entries()?,
            files::read(&self.decisions_file())?.unwrap_or_default(),
        );
        let is_new =
            |topic: &Candidate| !decided.contains(&topic.hash) && entries.iter().all(|entry| entry.text != topic.text);
        Ok(self.topics().into_iter().filter(is_new).collect())
    }

    pub fn decide(&self, candidate: &Candidate, accepts: bool, today: jiff::civil::Date) -> Result<()> {
        if accepts {
            cerebrum::add(self.project, candidate.section, &candidate.text, today)?;
        }
        let decided = files::read(&self.decisions_file())?.unwrap_or_default();
        Ok(files::replace(
            &self.decisions_file(),
            &format!("{decided}{}\n", candidate.hash),
        )?)
    }

    pub fn sync(&self, settings: &Settings, today: jiff::civil::Date) -> Result<Synced> {
        let candidates = self.candidates()?;
        let accepted = if settings.rules.accept_native && !self.project.is_mid_operation() {
            candidates.len()
        } else {
            0
        };
        candidates[..accepted]
            .iter()
            .try_for_each(|candidate| self.decide(candidate, true, today))?;
        let approvals = Review::of(self.home, self.project, settings)
            .approvals()
            .unwrap_or_default();
        let (mut reviewed, topics) = (self.entries()?, self.topics());
        reviewed
            .retain(|entry| approvals.contains_key(&entry.hash) && topics.iter().all(|topic| topic.text != entry.text));
        self.export(&reviewed)?;
        Ok(Synced {
            exported: reviewed.len(),
            accepted,
            candidates: candidates.len() - accepted,
        })
    }

    /// Makes our topic files hold these entries, and no others.
    pub fn export(&self, reviewed: &[Entry]) -> Result<()> {
        let mut index_lines = String::new();
        for section in Section::ALL {
            let title = section.heading();
            let name = format!("wolfd-{}", title.to_lowercase().replace(' ', "-"));
            let path = self.folder.join(format!("{name}.md"));
            let present = files::read(&path)?;
            let lines: String = reviewed
                .iter()
                .filter(|entry| entry.section == section)
                .map(|entry| format!("- {}\n", entry.text))
                .collect();
            match present {
                Some(text) if !text.contains(OUR_MARK) => {}
                Some(_) if lines.is_empty() => std::fs::remove_file(path)?,
                None if lines.is_empty() => {}
                present => {
                    let about = format!("reviewed entries of {}", cerebrum::FILE);
                    let text = format!(
                        "---\nname: {name}\ndescription: {title}, {about}\nmetadata:\n  type: feedback\n  {OUR_MARK}\n---\n\n{lines}"
                    );
                    present
                        .as_ref()
                        .is_none_or(|present| *present != text)
                        .then(|| files::replace(&path, &text))
                        .transpose()?;
                    index_lines += &format!("- [{title}]({name}.md) — {about}\n");
                }
            }
        }
        let (path, markers) = (self.folder.join(INDEX), Markers::in_markdown());
        let before = files::read(&path)?;
        let text = before.as_deref().unwrap_or_default();
        let after = if index_lines.is_empty() {
            marked::take_out(text, &markers)
        } else {
            marked::put_in(text, &markers, &index_lines)
        };
        ensure!(
            after == text || files::replace_if_still(&path, before.as_deref(), &after)?,
            "{INDEX} was being edited"
        );
        Ok(())
    }
}
