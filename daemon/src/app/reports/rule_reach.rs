//! Where in the project an entry would fire today, and what is odd about that.

use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;
use wolf_protocol::Home;

use crate::anatomy::index::Index;
use crate::anatomy::sample::{self, Sample};
use crate::app::advice::is_state;
use crate::error::OrWarn;
use crate::memory::cerebrum::{Entry, Section};
use crate::memory::lessons::{Census, Library, Occasion, Task};
use crate::memory::rules::{self, Checker, Rule, Rules, lexical};
use crate::project::Project;
use crate::text::{self, count};

/// A lesson is tried on the project's code in edits of this many lines.
const LINES_OF_AN_EDIT: usize = 10;
const LONGEST_SHOWN_LINE: usize = 100;
/// In a smaller project, half the files says nothing.
const FEWEST_FILES_TO_WARN: usize = 4;

#[derive(Default, Serialize, ts_rs::TS)]
pub struct Reach {
    /// How many files were looked at, and how many of them have a place.
    pub files: usize,
    pub matching_files: usize,
    /// The project is so large that only a sample was read.
    pub is_partial: bool,
    pub places: Vec<Place>,
}

#[derive(Serialize, ts_rs::TS)]
#[ts(rename = "ReachedPlace")]
pub struct Place {
    pub path: String,
    /// `None` for a protected file.
    pub line: Option<usize>,
    pub text: String,
}

/// The project's files as the index lists them.
pub struct Files<'a> {
    project: &'a Project,
    sample: Sample,
    all_paths: Vec<String>,
}

impl<'a> Files<'a> {
    /// There are none before the first scan.
    pub fn of(home: &Home, project: &'a Project) -> Result<Self> {
        let (sample, all_paths) = match Index::open(home, project)? {
            Some(index) => (sample::paths(&index)?, sample::all_paths(&index)?),
            None => Default::default(),
        };
        Ok(Self {
            project,
            sample,
            all_paths,
        })
    }

    pub fn texts(&self) -> impl Iterator<Item = (String, String)> {
        sample::texts(&self.project.root, self.sample.paths.clone())
    }

    /// `lines_of` gives the positions of the lines that match in a file.
    fn search(&self, lines_of: impl Fn(&str, &str) -> Vec<usize>) -> Reach {
        let mut reach = Reach {
            is_partial: self.sample.is_partial,
            ..Reach::default()
        };
        for (path, source) in self.texts() {
            let matching = lines_of(&path, &source);
            reach.files += usize::from(!matching.is_empty() || !lexical::is_document(&path));
            reach.matching_files += usize::from(!matching.is_empty());
            let lines: Vec<&str> = source.split('\n').collect();
            reach.places.extend(matching.into_iter().map(|at| Place {
                path: path.clone(),
                line: Some(at + 1),
                text: text::clip(&text::one_line(lines[at]), LONGEST_SHOWN_LINE).into_owned(),
            }));
        }
        reach
    }

    /// The uses of its banned text, and the files that it protects.
    pub fn reach_of_bans(&self, entry: &Entry) -> Reach {
        let checker = Checker::of(vec![Rule::of(entry.clone())]);
        let mut reach = Reach {
            files: self.all_paths.len(),
            ..Reach::default()
        };
        if !checker.rules[0].reading.patterns.is_empty() {
            reach = self.search(|path, source| {
                let mut lines = Vec::from_iter(checker.uses_in(path, source).iter().map(|found| found.line));
                lines.dedup();
                lines
            });
        }
        for path in self.all_paths.iter().filter(|path| !checker.by_path(path).is_empty()) {
            reach.matching_files += 1;
            reach.places.push(Place {
                path: path.clone(),
                line: None,
                text: String::new(),
            });
        }
        reach
    }

    /// The stretches of code that would recall the lesson if they were written anew.
    pub fn reach_of_lesson(&self, entry: &Entry, library: &Library, census: &Census) -> Reach {
        let no_code = Census::default();
        self.search(|path, source| {
            let lines: Vec<&str> = source.split('\n').collect();
            let mut starts = Vec::from_iter((0..lines.len()).step_by(LINES_OF_AN_EDIT));
            starts.retain(|&start| {
                let edit = lines[start..lines.len().min(start + LINES_OF_AN_EDIT)].join("\n");
                let occasion = Occasion::edit(path, "", &edit, &no_code);
                library
                    .recall(&occasion, census, &Task::default(), |rule| {
                        rule.entry.hash == entry.hash
                    })
                    .is_some()
            });
            starts
        })
    }

    pub fn warnings(&self, rule: &Rule, reach: &Reach) -> Vec<String> {
        let mut warnings = Vec::new();
        if !rule.reading.has_bans() {
            warnings.extend(warning_for_lesson(rule));
        }
        let paths = &rule.reading.paths;
        let scope = rules::globs(paths);
        if !paths.is_empty() && !self.all_paths.iter().any(|path| scope.is_match(path)) {
            warnings.push(format!(
                "`{}` matches nothing among the project's files today.",
                paths.join("`, `")
            ));
        }
        let protected = rule
            .reading
            .protected
            .iter()
            .map(|glob| (glob, rules::protecting(glob)));
        for (glob, set) in protected {
            // The index lacks ignored files, such as those of a build.
            let exists = self.project.root.join(glob.trim_start_matches('/')).exists();
            if is_state(glob) || glob.starts_with('~') {
                warnings.push(format!(
                    "`{glob}` matches nothing: no rule holds in .wolf/, in .git/ or outside the project."
                ));
            } else if !exists && !self.all_paths.iter().any(|path| set.is_match(path)) {
                warnings.push(format!("`{glob}` matches nothing among the project's files today."));
            }
        }
        if reach.files >= FEWEST_FILES_TO_WARN && reach.matching_files * 2 >= reach.files {
            warnings.push(format!(
                "it matches {} of {}, half the project or more, so it may fire often. Name the thing more exactly, \
                 or limit it with --path.",
                reach.matching_files,
                count(reach.files, "file")
            ));
        }
        warnings
    }
}

fn warning_for_lesson(rule: &Rule) -> Option<String> {
    let alone = Library::of(Arc::new(Rules::of(vec![rule.entry.clone()])));
    let how_to_ban = "To ban something, use --ban, --ban-command or --ban-path, or write (ban: `text`) in the entry.";
    if alone.telling_words(rule, &Census::default()).is_empty() {
        return Some(format!(
            "it matches nothing: it has no ban, and no word rare enough to recall it by. {how_to_ban}"
        ));
    }
    (rule.entry.section == Section::DoNotRepeat).then(|| {
        format!("it matches nothing literally, so it is a lesson: it is recalled by its words, and cannot block. {how_to_ban}")
    })
}

/// For an entry that has just been saved, which no failure here must hide.
pub fn warnings_for(home: &Home, project: &Project, entry: Entry) -> Vec<String> {
    let Some(files) = Files::of(home, project).or_warn("the new rule is not tried on the project") else {
        return Vec::new();
    };
    let reach = files.reach_of_bans(&entry);
    files.warnings(&Rule::of(entry), &reach)
}
