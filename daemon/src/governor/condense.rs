//! Cutting a flood by its family.

use std::path::Path;

use super::command::Shape;
use super::plan::{Part, Plan};
use super::{Whole, diff, excerpt, listing, print, search};

/// A cut result, its pointer included, may be at most this share of the original.
pub const LARGEST_SHARE: f64 = 0.7;
/// A search that `head` holds to this many lines is a sample whose size the agent chose.
const LARGEST_SAMPLE: usize = 200;

/// Why `output`, which this part printed, was asked for on purpose and must not be cut.
pub(super) fn must_pass_whole(part: &Part, output: &str) -> Option<Whole> {
    match &part.shape {
        _ if part.shows_instructions => Some(Whole::Instructions),
        Shape::Print(_) | Shape::Search(_) | Shape::Diff(_) | Shape::Listing(_) if part.picks_lines => {
            Some(Whole::Range)
        }
        Shape::Print(sources) => print::must_pass_whole(sources, output),
        Shape::Search(_) if part.head_limit.is_some_and(|lines| lines <= LARGEST_SAMPLE) => Some(Whole::Range),
        Shape::Search(query) => query.must_pass_whole(output),
        Shape::Diff(query) => query.must_pass_whole(output),
        Shape::Run { .. } if part.may_show_diff => Some(Whole::Review),
        Shape::Listing(_) | Shape::Run { .. } => None,
        Shape::Echo(_) | Shape::Remark => Some(Whole::UnknownShape),
    }
}

pub(super) fn condensed(part: &Part, output: &str) -> Result<String, Whole> {
    if let Some(reason) = must_pass_whole(part, output) {
        return Err(reason);
    }
    let shorter = match &part.shape {
        Shape::Search(query) => search::Results::parse(query, output).map(|results| results.condensed(output.len())),
        Shape::Diff(_) => diff::Changes::parse(output).map(|changes| changes.condensed(output.len())),
        Shape::Print(sources) => print::condense(sources, output),
        Shape::Listing(query) => listing::Listing::parse(query, output).map(|listing| listing.condensed()),
        Shape::Run { .. } | Shape::Echo(_) | Shape::Remark => Some(excerpt::log(output)),
    };
    shorter.ok_or(Whole::UnknownShape)
}

/// A summary of all of `output` in at most `limit` bytes, to stand in for an agent's own preview.
pub fn summarise(plan: &Plan, output: &str, limit: usize) -> Result<String, Whole> {
    let [part] = &plan.parts[..] else {
        return Err(Whole::UnknownShape);
    };
    let brief = match (must_pass_whole(part, output), &part.shape) {
        // The preview is no more whole than a summary, which also tells of the files that it does not reach.
        (None | Some(Whole::Review), Shape::Diff(_)) => diff::Changes::parse(output).map(|changes| changes.brief()),
        (None | Some(Whole::Context), Shape::Search(query)) => {
            search::Results::parse(query, output).map(|results| results.brief())
        }
        (Some(reason), _) => return Err(reason),
        (None, Shape::Print(sources)) => print::brief(sources, output),
        (None, Shape::Listing(query)) => listing::Listing::parse(query, output).map(|listing| listing.brief()),
        (None, _) => Some(excerpt::log_brief(output)),
    };
    brief
        .ok_or(Whole::UnknownShape)?
        .fit(limit)
        .ok_or(Whole::TooLittleSaved)
}

pub fn pointer(copy: &Path) -> String {
    format!("[wolfd] Full output: {}", copy.display())
}
