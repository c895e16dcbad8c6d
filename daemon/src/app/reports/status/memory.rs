//! Checks of the knowledge files, of the user's settings that govern them, and of the jobs that keep them.

use anyhow::Result;
use wolf_protocol::Home;

use super::findings::Findings;
use crate::app::reports::rules::RuleView;
use crate::app::reports::{fixes, jobs, rules};
use crate::error::OrWarn;
use crate::memory::{cerebrum, journal, status};
use crate::project::Project;
use crate::project::settings::UserSettings;
use crate::text::{self, regex};

const MOST_BAD_FIXES_NAMED: usize = 5;

pub fn check(home: &Home, project: &Project, findings: &mut Findings) {
    let problems = &mut findings.problems;
    match fixes::in_this_worktree(project) {
        Err(_) if project.is_guest() => {}
        Ok(log) => problems.extend(log.problems.into_iter().take(MOST_BAD_FIXES_NAMED)),
        Err(error) => problems.push(format!("{error:#}")),
    }
    problems.extend(UserSettings::new(home).get().problem.clone());
    problems.extend(misplaced_trust(home, project));
    if let Err(error) = rules::review(home, project).approvals() {
        problems.push(format!("{error:#}"));
    }
    for name in [cerebrum::FILE, status::FILE, journal::FILE] {
        problems.extend(file_problem(project, name));
    }
    if let Err(error) = cerebrum::borrowed_text(project) {
        problems.push(format!("{error:#}. Mend it in that checkout."));
    }
    problems.extend(jobs::problem(project));
    check_jobs(home, project, problems).or_warn("the jobs cannot be checked");
    // Whatever keeps the approvals or the rules from being read is named above.
    findings.notes.extend(lapsed_blocks(home, project).unwrap_or_default());
}

/// Such a rule looks in its file just as it did while it blocked.
fn lapsed_blocks(home: &Home, project: &Project) -> Result<Vec<String>> {
    let lapsed = rules::review(home, project).lapsed_blocks()?;
    if lapsed.is_empty() {
        return Ok(Vec::new());
    }
    let mut rules = rules::all(home, project)?;
    rules.retain(|rule| lapsed.contains(&rule.entry.hash));
    let note = |rule: &RuleView| {
        format!(
            "The rule at {}:{} no longer blocks, because it was deleted or changed and then written again. \
             `wolfctl rule approve {} --block` restores the block.",
            cerebrum::FILE,
            rule.entry.line,
            rule.id
        )
    };
    Ok(rules.iter().map(note).collect())
}

/// No repository may set the trust, so whoever wrote it in the project's file has to hear that it does nothing.
fn misplaced_trust(home: &Home, project: &Project) -> Option<String> {
    // A file that cannot be read is named by another check.
    let config = project.read(".wolf/config.json").ok()??;
    let asks_for_review = regex!(r#"(?i-u)trust"\s*:\s*"reviewed""#).is_match(&config);
    if !asks_for_review || rules::review(home, project).is_strict {
        return None;
    }
    Some(format!(
        "The trust in .wolf/config.json has no effect. Write {{\"rules\": {{\"trust\": \"reviewed\"}}}} in {}.",
        home.dir().join("settings.json").display()
    ))
}

fn file_problem(project: &Project, name: &str) -> Option<String> {
    match project.read(name) {
        Ok(Some(text)) if text::has_conflict_markers(&text) => {
            Some(format!("{name} has a merge conflict. Resolve it."))
        }
        Ok(_) => None,
        Err(error) => Some(format!("{error:#}. Save it as UTF-8 text, inside the project.")),
    }
}

fn check_jobs(home: &Home, project: &Project, problems: &mut Vec<String>) -> Result<()> {
    for state in jobs::states(home, project)? {
        if state.failures > 0 {
            let (name, cause) = (state.job.name(), state.outcome.unwrap_or_default());
            problems.push(format!(
                "The job {name} failed: {cause}. `wolfctl cron run {name}` tries again."
            ));
        }
    }
    Ok(())
}
