//! Planning how a file gains our parts, and how it loses them again.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use wolf_protocol::Home;

use super::change::Change;
use super::originals::{self, Original};
use super::part::Part;
use crate::error::Error;
use crate::project::files;

/// How a line of ours in an ignore file begins. It may be for another worktree, and so for none of these parts.
const IGNORE_MARKER: &str = "# wolfd keeps ";

pub struct ManagedFile {
    root: PathBuf,
    name: String,
    parts: Vec<Part>,
}

/// A text without our parts.
struct Stripped<'a> {
    rest: String,
    /// Those that it held.
    removed: Vec<&'a Part>,
}

/// One for each file, holding all of its parts, so that each file is changed in one step.
pub fn merged(files: impl IntoIterator<Item = ManagedFile>) -> Vec<ManagedFile> {
    let mut merged: Vec<ManagedFile> = Vec::new();
    for file in files {
        match merged.iter_mut().find(|known| known.location() == file.location()) {
            Some(known) => known.parts.extend(file.parts),
            None => merged.push(file),
        }
    }
    merged
}

impl ManagedFile {
    pub fn in_project(root: &Path, name: &str, part: Part) -> Self {
        Self {
            root: root.to_owned(),
            name: name.to_owned(),
            parts: vec![part],
        }
    }

    /// `None` if the file is as it should be. Nothing is written.
    pub fn plan_install(&self) -> Result<Option<Change>> {
        self.change_that_installs().with_context(|| self.left_as_it_is())
    }

    /// `None` if the file holds nothing of ours. Nothing is written.
    pub fn plan_removal(&self, home: &Home) -> Result<Option<Change>> {
        self.change_that_removes(home).with_context(|| self.left_as_it_is())
    }

    fn left_as_it_is(&self) -> Error {
        Error::config(format!("{} was left as it is", self.name))
    }

    /// Two names may be links to one file. A link out of the project is reported when the file is planned.
    fn location(&self) -> PathBuf {
        files::confine(&self.root, &self.name).unwrap_or_else(|_| self.root.join(&self.name))
    }

    fn change_that_installs(&self) -> Result<Option<Change>> {
        let path = files::confine(&self.root, &self.name)?;
        let before = files::read(&path)?;
        let text = before.as_deref().unwrap_or_default();
        let after = Some(with_parts(text, &self.parts)?);
        let is_first = !text.contains(IGNORE_MARKER) && self.strip(text)?.removed.is_empty();
        if after == before {
            return Ok(None);
        }
        Ok(Some(Change {
            path,
            before,
            after,
            is_first,
        }))
    }

    fn change_that_removes(&self, home: &Home) -> Result<Option<Change>> {
        let Ok(path) = files::confine(&self.root, &self.name) else {
            // A link out of the project, which `init` never wrote through.
            return Ok(None);
        };
        let Some(text) = files::read(&path)? else {
            return Ok(None);
        };
        let stripped = self.strip(&text)?;
        if stripped.removed.is_empty() {
            return Ok(None);
        }
        let after = what_remains(&text, stripped, originals::recall(home, &path))?;
        if after.as_ref() == Some(&text) {
            return Ok(None);
        }
        Ok(Some(Change::exact(path, Some(text), after)))
    }

    fn strip(&self, text: &str) -> Result<Stripped<'_>> {
        let mut rest = text.to_owned();
        let mut removed = Vec::new();
        for part in &self.parts {
            let shorter = part.take_out(&rest)?;
            if shorter != rest {
                removed.push(part);
                rest = shorter;
            }
        }
        Ok(Stripped { rest, removed })
    }
}

/// The original's own bytes, if nobody has changed the file since. `None` where the file is to go.
fn what_remains(text: &str, Stripped { rest, removed }: Stripped, original: Original) -> Result<Option<String>> {
    let is_blank = rest.chars().all(|c| c.is_whitespace() || c == '{' || c == '}');
    match original {
        Original::Text(original) => {
            let is_as_we_left_it = with_parts(&original, removed)? == text;
            Ok(Some(if is_as_we_left_it { original } else { rest }))
        }
        Original::Absent if with_parts("", removed)? == text => Ok(None),
        Original::Absent | Original::Unknown if is_blank => Ok(None),
        Original::Absent | Original::Unknown => Ok(Some(rest)),
    }
}

fn with_parts<'a>(text: &str, parts: impl IntoIterator<Item = &'a Part>) -> Result<String> {
    let mut text = text.to_owned();
    for part in parts {
        text = part.put_in(&text)?;
    }
    Ok(text)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::error::{Kind, kind_of};
    use crate::harness::testing::Scratch;

    const NAME: &str = "agent/settings.json";

    struct Trial {
        scratch: Scratch,
        file: ManagedFile,
    }

    impl Trial {
        fn of(part: Part) -> Self {
            let scratch = Scratch::new();
            let file = ManagedFile::in_project(&scratch.project.root, NAME, part);
            Self { scratch, file }
        }

        fn of_hooks() -> Self {
            Self::of(Part::Hooks(vec![(
                "Stop",
                json!({ "hooks": [{ "command": "/bin/wolf-hook" }] }),
            )]))
        }

        fn install(&self) {
            let change = self.file.plan_install().unwrap().unwrap();
            change.apply(&self.scratch.home()).unwrap();
        }

        fn uninstall(&self) -> Option<String> {
            if let Some(change) = self.file.plan_removal(&self.scratch.home()).unwrap() {
                change.apply(&self.scratch.home()).unwrap();
            }
            self.scratch.project.read(NAME).unwrap()
        }
    }

    #[test]
    fn a_second_install_changes_nothing_and_uninstalling_gives_back_the_same_bytes() {
        for original in ["", "{}", "\u{feff}{\r\n\t\"hooks\": {}\r\n}", "{ \"a\":1 }\n"] {
            let trial = Trial::of_hooks();
            trial.scratch.write(NAME, original);
            trial.install();
            assert!(trial.file.plan_install().unwrap().is_none());
            assert_eq!(trial.uninstall().as_deref(), Some(original));
        }
    }

    #[test]
    fn a_file_that_we_created_goes_with_its_folder() {
        let trial = Trial::of_hooks();
        trial.install();
        assert_eq!(trial.uninstall(), None);
        assert!(!trial.scratch.project.root.join("agent").exists());
    }

    #[test]
    fn what_a_person_added_since_stays() {
        let trial = Trial::of_hooks();
        trial.install();
        let installed = trial.scratch.project.read(NAME).unwrap().unwrap();
        trial.scratch.write(NAME, installed.replacen('{', "{\"mine\": 1,", 1));
        let rest = trial.uninstall().unwrap();
        assert!(rest.contains("mine") && !rest.contains("hooks"), "{rest}");
    }

    #[test]
    fn a_whole_file_that_a_person_changed_is_theirs() {
        let trial = Trial::of(Part::Whole("Text\nwolfd:HASH\n".to_owned()));
        trial.install();
        let changed = trial
            .scratch
            .project
            .read(NAME)
            .unwrap()
            .unwrap()
            .replace("Text", "Mine");
        trial.scratch.write(NAME, &changed);
        assert!(trial.file.plan_install().unwrap().is_none());
        assert_eq!(trial.uninstall(), Some(changed));
    }

    #[test]
    fn a_file_that_is_not_json_is_the_persons_to_mend() {
        let trial = Trial::of_hooks();
        trial.scratch.write(NAME, "{ // mine");
        let error = trial.file.plan_install().err().unwrap();
        assert_eq!(kind_of(&error), Kind::Config);
        assert_eq!(error.to_string(), "agent/settings.json was left as it is");
    }
}
