//! What the entries of `cerebrum.md` say about an action, as far as the person's trust lets them. Hooks and
//! `wolfctl rule test` both ask here.

use std::cell::LazyCell;
use std::path::Path;

use super::lessons::Ready;
use super::services::Services;
use super::worktree::Worktree;
use crate::error::OrWarn;
use crate::harness::event::{FileEdit, TextChange};
use crate::harness::{notebook, patch};
use crate::memory::lessons::{self, Lesson, Occasion, Task};
use crate::memory::review::{Approvals, Review};
use crate::memory::rules::{Ban, Breach, Rule};
use crate::project::{Project, files};
use crate::syntax::shell_edits::{self, Change};
use crate::syntax::shell_folders;
use crate::syntax::shell_steps::Step;

/// What a person has made of a rule, for the ban at hand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    Blocking,
    Approved,
    Unreviewed,
}

pub struct Finding<'a> {
    pub rule: &'a Rule,
    pub ban: Ban,
    pub standing: Standing,
    /// The file, unless it is the command that is banned.
    pub file: Option<String>,
}

impl Finding<'_> {
    pub fn quotation(&self) -> String {
        let (Ban::Text(banned) | Ban::Command(banned) | Ban::Path(banned)) = &self.ban;
        let entry = &self.rule.entry;
        entry.in_context(&lessons::excerpt(&entry.text, banned))
    }
}

/// The bans that an action breaks, and the occasions that it gives for a lesson.
#[derive(Default)]
pub struct Judgement<'a> {
    /// Those that block come first.
    pub findings: Vec<Finding<'a>>,
    pub occasions: Vec<Occasion>,
}

#[derive(Clone, Copy, PartialEq)]
enum Route {
    EditTool,
    Shell,
    /// Through the shell, by a reading that may be wrong. That is no ground for a refusal.
    Guessed,
}

/// An edit of a file for which rules and fixes hold.
pub struct RuledEdit<'a> {
    /// The path by which they know the file. In another worktree, that is its path there.
    pub file: String,
    pub edit: &'a FileEdit,
}

impl<'a> RuledEdit<'a> {
    /// `None` outside the project, and for our own state and git's.
    pub fn of(project: &Project, edit: &'a FileEdit) -> Option<Self> {
        let own = project.own_file(&edit.path);
        let file = own.or_else(|| project.file_of_another_worktree(&edit.path))?;
        (!is_state(&file)).then_some(Self { file, edit })
    }
}

pub struct Adviser<'a> {
    project: &'a Project,
    lessons: Ready,
    approvals: Approvals,
    is_strict: bool,
}

impl<'a> Adviser<'a> {
    /// `None` if there are no entries.
    pub fn of(services: &Services, worktree: &'a Worktree) -> Option<Self> {
        let review = Review::of(&services.home, &worktree.project, &services.settings.get());
        review.follow(&worktree.project, &worktree.rules);
        let rules = worktree.rules.get().value.clone();
        if rules.all().is_empty() {
            return None;
        }
        Some(Self::new(&worktree.project, worktree.lessons.of(&rules), &review))
    }

    pub fn new(project: &'a Project, lessons: Ready, review: &Review) -> Self {
        Self {
            project,
            lessons,
            approvals: review
                .approvals()
                .or_warn("cannot read the approvals")
                .unwrap_or_default(),
            is_strict: review.is_strict,
        }
    }

    pub fn judge_edits(&self, edits: &[RuledEdit]) -> Judgement<'_> {
        let mut judgement = Judgement::default();
        for edit in edits {
            self.judge_edit(&mut judgement, edit, Route::EditTool);
        }
        judgement
            .findings
            .sort_by_key(|finding| finding.standing != Standing::Blocking);
        judgement
    }

    pub fn judge_command(&self, steps: &[Step], cwd: &Path) -> Judgement<'_> {
        let mut judgement = Judgement::default();
        let folders = LazyCell::new(|| shell_folders::folders(steps, cwd));
        let folder_of = |step: usize| self.project.relative(folders[step].as_ref()?);
        for breach in self.lessons.library.rules.checker.by_command(steps, folder_of) {
            judgement.findings.extend(self.finding(breach, None, Route::Shell));
        }
        judgement.occasions.push(Occasion::command(steps));
        for edit in shell_edits::edits(steps, cwd) {
            let route = if edit.is_certain { Route::Shell } else { Route::Guessed };
            let edits = as_file_edits(&edit.path, edit.change);
            for edit in edits.iter().filter_map(|edit| RuledEdit::of(self.project, edit)) {
                self.judge_edit(&mut judgement, &edit, route);
            }
        }
        judgement
            .findings
            .sort_by_key(|finding| finding.standing != Standing::Blocking);
        judgement
    }

    fn judge_edit<'s>(&'s self, judgement: &mut Judgement<'s>, ruled: &RuledEdit, route: Route) {
        let RuledEdit { file, edit } = ruled;
        let rules = &self.lessons.library.rules;
        let on_disk = LazyCell::new(|| text_on_disk(&edit.path));
        let mut breaches = rules.checker.by_path(file);
        // A glob such as `*.sql` names files that exist.
        breaches.retain(|breach| !breach.rule.reading.spares_new_files || edit.path.exists() || file.contains('*'));
        for TextChange { before, after } in &edit.changes {
            if route == Route::EditTool && self.approvals.values().any(|approval| approval.bans.is_none()) {
                let whole_before = || before.clone().unwrap_or_else(|| on_disk.clone());
                let first_read = rules.as_first_read().by_count(file, whole_before, after);
                let findings = first_read
                    .into_iter()
                    .filter_map(|breach| self.as_first_approved(breach, file));
                judgement.findings.extend(findings);
            }
            let replaced = match (before, &edit.cell) {
                (Some(before), _) => before.clone(),
                (None, Some(cell)) => notebook::source_of(&on_disk, cell),
                (None, None) => on_disk.clone(),
            };
            judgement
                .occasions
                .push(Occasion::edit(file, &replaced, after, &self.lessons.census));
            breaches.extend(self.breaches_by_text(file, replaced, after));
        }
        let findings = breaches
            .into_iter()
            .filter_map(|breach| self.finding(breach, Some(file), route));
        judgement.findings.extend(findings);
    }

    /// A ban that was read from bare words may be a misreading. Until it is approved, it spares the lines that the
    /// project already holds.
    fn breaches_by_text(&self, file: &str, replaced: String, after: &str) -> Vec<Breach<'_>> {
        let checker = &self.lessons.library.rules.checker;
        let in_new_lines =
            LazyCell::new(|| checker.by_text(file, String::new, &self.lessons.census.new_lines("", after)));
        let mut breaches = checker.by_text(file, || replaced, after);
        breaches.retain(|breach| {
            let is_sure = breach.is_quoted_as_code() || self.standing_of(breach.rule) == Standing::Approved;
            is_sure || in_new_lines.iter().any(|new| new.ban == breach.ban)
        });
        breaches
    }

    /// `None` if the rule may not be cited.
    fn finding<'s>(&self, breach: Breach<'s>, file: Option<&str>, route: Route) -> Option<Finding<'s>> {
        let standing = match self.approvals.get(&breach.rule.entry.hash) {
            Some(approval) if approval.refuses(&breach.ban) && route != Route::Guessed => Standing::Blocking,
            Some(_) => Standing::Approved,
            None if self.is_strict => return None,
            None => Standing::Unreviewed,
        };
        Some(Finding {
            rule: breach.rule,
            ban: breach.ban,
            standing,
            file: file.map(str::to_owned),
        })
    }

    /// `None` unless the rule was approved under the first release.
    fn as_first_approved<'s>(&self, breach: Breach<'s>, file: &str) -> Option<Finding<'s>> {
        let approval = self.approvals.get(&breach.rule.entry.hash)?;
        approval.bans.is_none().then(|| Finding {
            rule: breach.rule,
            ban: breach.ban,
            standing: if approval.blocks {
                Standing::Blocking
            } else {
                Standing::Approved
            },
            file: Some(file.to_owned()),
        })
    }

    pub fn standing_of(&self, rule: &Rule) -> Standing {
        if self.approvals.contains_key(&rule.entry.hash) {
            Standing::Approved
        } else {
            Standing::Unreviewed
        }
    }

    pub fn task(&self, prompt: &Occasion) -> Task {
        self.lessons.library.task(prompt, &self.lessons.census)
    }

    /// The closest of the trusted lessons that are `wanted`, with the occasion that recalls it.
    pub fn lesson<'o>(
        &self,
        occasions: &'o [Occasion],
        task: &Task,
        wanted: impl Fn(&Rule) -> bool,
    ) -> Option<(Lesson<'_>, &'o Occasion)> {
        let may_be_told =
            |rule: &Rule| (!self.is_strict || self.standing_of(rule) == Standing::Approved) && wanted(rule);
        let Ready { library, census } = &self.lessons;
        let recalled = occasions
            .iter()
            .filter_map(|occasion| Some((library.recall(occasion, census, task, may_be_told)?, occasion)));
        recalled.max_by(|(one, _), (other, _)| one.closeness.total_cmp(&other.closeness))
    }
}

pub fn is_state(relative: &str) -> bool {
    relative.starts_with(".wolf/") || relative.starts_with(".git/")
}

fn as_file_edits(path: &Path, change: Change) -> Vec<FileEdit> {
    let file = path.to_owned();
    match change {
        Change::Whole(text) | Change::Within(text) => vec![FileEdit::whole(file, &text)],
        Change::Replaced { before, after } => vec![FileEdit::replacing(file, [(before.as_str(), after.as_str())])],
        Change::Patch(text) => patch::edits(&text, path),
        Change::Unknown => vec![FileEdit::replacing(file, [])],
    }
}

/// Empty for a new file, and for one that is not text.
fn text_on_disk(path: &Path) -> String {
    let text = files::read(path).or_warn("all that is written counts as added");
    text.flatten().unwrap_or_default()
}
