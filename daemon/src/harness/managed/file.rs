//! Planning how a file gains our parts, and how it loses them again.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;
use wolf_protocol::Home;

use super::change::Change;
use super::originals::{self, Original};
use super::part::Part;
use crate::error::Error;
use crate::project::files::{self, Location, verbatim};

/// How a line of ours in an ignore file begins. It may be for another worktree, and so for none of these parts.
const IGNORE_MARKER: &str = "# wolfd keeps ";

pub struct ManagedFile {
    root: PathBuf,
    name: String,
    parts: Vec<Part>,
    /// No clone can have put a link on the way to it.
    trusts_links: bool,
}

/// A text without our parts.
struct Stripped<'a> {
    rest: String,
    /// Those that it held.
    removed: Vec<&'a Part>,
}

/// One for each file, holding all of its parts, so that each file is changed in one step.
pub fn merged(files: impl IntoIterator<Item = ManagedFile>) -> Vec<ManagedFile> {
    let mut merged: IndexMap<PathBuf, ManagedFile> = IndexMap::new();
    for file in files {
        // Two names may be links to one file. A link that is refused is reported when the file is planned.
        let path = file.locate().map_or_else(|_| file.named(), |location| location.path);
        match merged.get_mut(&path) {
            Some(known) => known.parts.extend(file.parts),
            None => _ = merged.insert(path, file),
        }
    }
    merged.into_values().collect()
}

/// For a person, of an error from [`files::follow`].
pub fn refusal_of_link(error: io::Error) -> String {
    format!("wolfd changes nothing behind a link that it refuses: {error}.")
}

impl ManagedFile {
    pub fn in_project(root: &Path, name: &str, part: Part) -> Self {
        Self {
            root: root.to_owned(),
            name: name.to_owned(),
            parts: vec![part],
            trusts_links: false,
        }
    }

    pub fn in_git_folder(folder: &Path, name: &str, part: Part) -> Self {
        Self {
            trusts_links: true,
            ..Self::in_project(folder, name, part)
        }
    }

    /// One of the user's own settings, by its absolute path.
    pub fn of_the_user(path: &Path, part: Part) -> Self {
        Self {
            trusts_links: true,
            ..Self::in_project(Path::new(""), &path.to_string_lossy(), part)
        }
    }

    /// A sentence, if the way to the file has a link that is not followed.
    pub fn refused_link(&self) -> Option<String> {
        self.locate().err().map(refusal_of_link)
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

    /// Its path, with no link on the way followed or checked.
    pub fn named(&self) -> PathBuf {
        self.root.join(&self.name)
    }

    fn locate(&self) -> io::Result<Location> {
        if self.trusts_links {
            files::follow_any(&self.root, &self.name)
        } else {
            files::follow(&self.root, &self.name)
        }
    }

    fn change_that_installs(&self) -> Result<Option<Change>> {
        let location = self.locate()?;
        let before = verbatim::read(&location.path)?;
        let text = before.as_deref().unwrap_or_default();
        let after = Some(with_parts(text, &self.parts)?);
        if after == before {
            return Ok(None);
        }
        // Our lines would be nonsense in UTF-16, which has such bytes.
        let not_text = || Error::config("it is UTF-16, or no text at all").hint("Save it as UTF-8.");
        ensure!(!text.contains('\0'), not_text());
        let is_first = !text.contains(IGNORE_MARKER) && self.strip(text)?.removed.is_empty();
        let mut change = Change::at(self.named(), location, before, after);
        change.is_first = is_first;
        Ok(Some(change))
    }

    fn change_that_removes(&self, home: &Home) -> Result<Option<Change>> {
        let Ok(location) = self.locate() else {
            // It must not keep the other files from being cleared. `refused_link` names it.
            return Ok(None);
        };
        let Some(text) = verbatim::read(&location.path)? else {
            return Ok(None);
        };
        let stripped = self.strip(&text)?;
        if stripped.removed.is_empty() {
            return Ok(None);
        }
        let is_link = location.link_target.as_ref() == Some(&location.path);
        let after = match originals::recall(home, &location.path) {
            // Removing the file would leave the link dangling.
            Original::Unknown if is_link => Some(stripped.rest),
            original => what_remains(&text, stripped, original)?,
        };
        if after.as_ref() == Some(&text) {
            return Ok(None);
        }
        Ok(Some(Change::at(self.named(), location, Some(text), after)))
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
