//! Cutting a flood by its family.

use std::path::Path;

use super::excerpt;
use super::plan::{Part, Plan};
use super::shape::Shape;
use super::whole::Whole;
use crate::platform::separators::with_forward_slashes;

/// A cut result, its pointer included, may be at most this share of the original.
pub const LARGEST_SHARE: f64 = 0.7;
/// A search that `head` holds to this many lines is a sample whose size the agent chose.
const LARGEST_SAMPLE: usize = 200;

/// Why `output`, which this part printed, was asked for on purpose and must not be cut.
pub(super) fn must_pass_whole(part: &Part, output: &str) -> Option<Whole> {
    if part.shows_instructions {
        return Some(Whole::Instructions);
    }
    if part.shows_definitions {
        return Some(Whole::Range);
    }
    let Some(condenser) = part.shape.condenser() else {
        return match part.shape {
            Shape::Run { .. } => part.may_show_diff.then_some(Whole::Review),
            _ => Some(Whole::UnknownShape),
        };
    };
    let is_search = matches!(part.shape, Shape::Search(_));
    let is_sample = is_search && part.head_limit.is_some_and(|lines| lines <= LARGEST_SAMPLE);
    if part.picks_lines || is_sample {
        return Some(Whole::Range);
    }
    condenser.must_pass_whole(output)
}

pub(super) fn condensed(part: &Part, output: &str) -> Result<String, Whole> {
    if let Some(reason) = must_pass_whole(part, output) {
        return Err(reason);
    }
    match part.shape.condenser() {
        Some(condenser) => condenser.condense(output).ok_or(Whole::UnknownShape),
        None => Ok(excerpt::log(output)),
    }
}

/// A summary of all of `output` in at most `limit` bytes, to stand in for an agent's own preview.
pub fn summarise(plan: &Plan, output: &str, limit: usize) -> Result<String, Whole> {
    let [part] = &plan.parts[..] else {
        return Err(Whole::UnknownShape);
    };
    let condenser = part.shape.condenser();
    if let Some(reason) = must_pass_whole(part, output)
        && !condenser.is_some_and(|condenser| condenser.allows_brief_despite(&reason))
    {
        return Err(reason);
    }
    let brief = match condenser {
        Some(condenser) => condenser.brief(output).ok_or(Whole::UnknownShape)?,
        None => excerpt::log_brief(output),
    };
    brief.fit(limit).ok_or(Whole::TooLittleSaved)
}

pub fn pointer(copy: &Path) -> String {
    // Git Bash would take backslashes for escapes, and every tool on Windows reads forward slashes.
    format!("[wolfd] Full output: {}", with_forward_slashes(&copy.to_string_lossy()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const MATCHES: &str = "a.rs:1:x\nb.rs:2:x\n";

    fn plan(command: &str) -> Plan {
        Plan::of(command, Path::new("/p"))
    }

    #[test]
    fn what_was_asked_for_on_purpose_is_never_cut() {
        let cases = [
            ("grep -rn x", None),
            ("grep -rn x | head -500", None),
            ("grep -rn x | head -200", Some(Whole::Range)),
            ("grep -rn x | tail -500", Some(Whole::Range)),
            ("grep -rn -C2 x", Some(Whole::Context)),
            ("wolfctl --json show Job.run", Some(Whole::Range)),
            ("cat AGENTS.md", Some(Whole::Instructions)),
            ("cat docs/plan.md", Some(Whole::WorkingFile)),
            ("diff -u a b", Some(Whole::Review)),
            ("git status", Some(Whole::UnknownShape)),
        ];
        for (command, reason) in cases {
            assert_eq!(must_pass_whole(&plan(command).parts[0], MATCHES), reason, "{command}");
        }
    }

    #[test]
    fn a_search_with_context_is_summarised_though_a_range_is_not() {
        let summary = summarise(&plan("grep -rn -C2 x"), MATCHES, 1000).unwrap();
        assert!(summary.starts_with("[wolfd] 2 matches in 2 files."), "{summary}");
        assert_eq!(summarise(&plan("grep -rn x | tail"), MATCHES, 1000), Err(Whole::Range));
    }
}
