//! An agent's own memory folder: reviewed rules go out as our topic files, and its topics come in as candidates.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::civil::Date;
use serde::Serialize;
use wolf_protocol::Home;

use super::cerebrum::{self, Entry, Section};
use super::review::Review;
use super::{front_matter, rules};
use crate::error::{Error, OrWarn};
use crate::project::settings::{Settings, UserSettings};
use crate::project::{Project, files};
use crate::text;
use crate::text::marked::{self, Markers};

const INDEX: &str = "MEMORY.md";
const OUR_MARK: &str = "wolfd_sync: true";
const OPENWOLF_MARK: &str = "openwolf_sync";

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
    /// The agent's topics that are neither rules yet nor decided on.
    pub fn candidates(&self) -> Result<Vec<Candidate>> {
        let entries = self.entries()?;
        let decided = files::read(&self.decisions_file())?.unwrap_or_default();
        let mut topics = self.topics()?;
        topics.retain(|topic| !decided.contains(&topic.hash) && entries.iter().all(|entry| entry.text != topic.text));
        Ok(topics)
    }

    pub fn decide(&self, candidate: &Candidate, accepts: bool, today: Date) -> Result<()> {
        if accepts {
            let written = cerebrum::add(self.project, candidate.section, &candidate.text, today)?;
            if written.is_new {
                Review::of(self.home, self.project, &UserSettings::new(self.home).get()).lapse(&written.entry);
            }
        }
        files::edit(&self.decisions_file(), "the list of decided topics", |decided| {
            let after = format!("{}{}\n", decided.unwrap_or_default(), candidate.hash);
            Ok((Some(after), ()))
        })
    }

    pub fn sync(&self, settings: &Settings, today: Date) -> Result<Synced> {
        let mut synced = Synced::default();
        // A worktree that borrows its rules would get a copy of them unasked, and stop following the original.
        let accepts_all = settings.rules.accept_native
            && !self.project.is_mid_operation()
            && cerebrum::borrowed_file(self.project).is_none();
        for candidate in self.candidates()? {
            if accepts_all {
                self.decide(&candidate, true, today)?;
                synced.accepted += 1;
            } else {
                synced.candidates += 1;
            }
        }
        let reviewed = self.entries_to_export(settings)?;
        self.export(&reviewed)?;
        synced.exported = reviewed.len();
        Ok(synced)
    }

    /// Makes our topic files hold these entries, and no others.
    pub fn export(&self, reviewed: &[Entry]) -> Result<()> {
        let mut index_lines = String::new();
        for section in Section::ALL {
            if let Some(line) = self.export_section(section, reviewed)? {
                index_lines += &line;
            }
        }
        self.write_index(&index_lines)
    }

    /// Remembering each decision keeps a rule that was deleted again from coming back.
    fn decisions_file(&self) -> PathBuf {
        self.home.dir().join("native").join(format!("{}.txt", self.project.id))
    }

    fn entries(&self) -> Result<Vec<Entry>> {
        let text = cerebrum::text_in_force(self.project)?;
        if text::has_conflict_markers(&text) {
            return Err(Error::config(format!("{} has a merge conflict", cerebrum::FILE)).into());
        }
        Ok(cerebrum::parse(&text).entries)
    }

    /// The approved ones that the agent does not have as topics of its own.
    fn entries_to_export(&self, settings: &Settings) -> Result<Vec<Entry>> {
        // A store that cannot be trusted approves nothing. The topic files are made again once it is mended.
        let approvals = Review::of(self.home, self.project, settings).approvals();
        let approvals = approvals.or_warn("exported rules are withdrawn").unwrap_or_default();
        let mut entries = self.entries()?;
        let topics = self.topics()?;
        entries
            .retain(|entry| approvals.contains_key(&entry.hash) && topics.iter().all(|topic| topic.text != entry.text));
        Ok(entries)
    }

    /// The agent's own, in the order of their files' names.
    fn topics(&self) -> Result<Vec<Candidate>> {
        let mut names =
            files::names_in(self.folder).with_context(|| format!("cannot list {}", self.folder.display()))?;
        names.retain(|name| name.ends_with(".md") && name != INDEX);
        names.sort_unstable();
        Ok(names.into_iter().filter_map(|name| self.topic(name)).collect())
    }

    fn topic(&self, source: String) -> Option<Candidate> {
        let file = files::read(&self.folder.join(&source)).or_warn(&format!("the topic {source} is passed over"))??;
        if file.contains(OUR_MARK) || file.contains(OPENWOLF_MARK) {
            return None;
        }
        let (fields, body) = front_matter::split(&file);
        let paragraph = first_paragraph(body);
        let summary = if paragraph.is_empty() || paragraph.len() > rules::LONGEST_RULE {
            fields["description"].as_str()?
        } else {
            &paragraph
        };
        let section = match fields["metadata"]["type"].as_str().or(fields["type"].as_str()) {
            Some("user" | "feedback") => Section::Preferences,
            _ => Section::Learnings,
        };
        let line = self.project.publishable(&text::one_line(summary));
        let text = line.trim_start_matches("- ").to_owned();
        Some(Candidate {
            hash: cerebrum::hash_of(section, &text),
            section,
            text,
            source,
        })
    }

    /// The topic's line for the index, if there is a topic.
    fn export_section(&self, section: Section, reviewed: &[Entry]) -> Result<Option<String>> {
        let title = section.heading();
        let name = format!("wolfd-{}", title.to_lowercase().replace(' ', "-"));
        let path = self.folder.join(format!("{name}.md"));
        let present = files::read(&path)?;
        let is_someone_elses = present.as_ref().is_some_and(|text| !text.contains(OUR_MARK));
        if is_someone_elses {
            return Ok(None);
        }

        let entries = reviewed.iter().filter(|entry| entry.section == section);
        let lines: String = entries.map(|entry| format!("- {}\n", entry.text)).collect();
        if lines.is_empty() {
            if present.is_some() {
                std::fs::remove_file(path)?;
            }
            return Ok(None);
        }

        let about = format!("reviewed entries of {}", cerebrum::FILE);
        let fields = format!("name: {name}\ndescription: {title}, {about}\nmetadata:\n  type: feedback\n  {OUR_MARK}");
        let text = format!("---\n{fields}\n---\n\n{lines}");
        if present.as_ref() != Some(&text) {
            files::replace(&path, &text)?;
        }
        Ok(Some(format!("- [{title}]({name}.md) — {about}\n")))
    }

    fn write_index(&self, lines: &str) -> Result<()> {
        let markers = Markers::in_markdown();
        files::verbatim::edit(&self.folder.join(INDEX), INDEX, |before| {
            let before = before.unwrap_or_default();
            let after = if lines.is_empty() {
                marked::take_out(before, &markers)
            } else {
                marked::put_in(before, &markers, lines)
            };
            let changed = if after == before { None } else { Some(after) };
            Ok((changed, ()))
        })
    }
}

/// Below any headings, on one line.
fn first_paragraph(body: &str) -> String {
    let lines: Vec<&str> = body
        .lines()
        .skip_while(|line| line.trim().is_empty() || line.starts_with('#'))
        .take_while(|line| !line.trim().is_empty())
        .collect();
    lines.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_native(test: impl FnOnce(Native)) {
        let (dir, project) = crate::project::throwaway();
        test(Native {
            home: &Home::at(dir.path().join("state")),
            project: &project,
            folder: &dir.path().join("memory"),
        });
    }

    #[test]
    fn a_topic_is_a_candidate_until_it_is_decided_on() {
        with_native(|native| {
            let topic = "---\ntype: feedback\n---\n# Title\n\n- Short\ncommits.\n\nWhy: review.\n";
            files::replace(&native.folder.join("commits.md"), topic).unwrap();
            let candidate = native.candidates().unwrap().remove(0);
            assert_eq!(
                (candidate.section, &*candidate.text),
                (Section::Preferences, "Short commits.")
            );
            native.decide(&candidate, false, Date::ZERO).unwrap();
            assert!(native.candidates().unwrap().is_empty());
        });
    }

    #[test]
    fn an_export_is_no_candidate_and_leaves_nothing_behind_when_withdrawn() {
        with_native(|native| {
            let index = native.folder.join(INDEX);
            files::replace(&index, "- Theirs\n").unwrap();
            native
                .export(&cerebrum::parse("## Key Learnings\n- Ours\n").entries)
                .unwrap();
            assert!(
                files::read(&index)
                    .unwrap()
                    .unwrap()
                    .contains("(wolfd-key-learnings.md)")
            );
            assert!(native.candidates().unwrap().is_empty());
            native.export(&[]).unwrap();
            assert_eq!(files::names_in(native.folder).unwrap(), [INDEX]);
            assert_eq!(files::read(&index).unwrap().unwrap(), "- Theirs\n");
        });
    }
}
