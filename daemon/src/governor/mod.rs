//! The Bash output governor: what kind of output a command gives, and a shorter form of it.
//!
//! Every condenser returns `None` for a shape that it does not fully understand, and the output then
//! passes untouched.

mod arguments;
mod brief;
mod command;
mod diff;
mod excerpt;
pub mod history;
mod listing;
mod print;
pub mod saved;
mod search;

use std::path::Path;

use crate::project::config::{Governing, Governor};
use crate::text::regex;

pub use command::{Family, Plan, Shape};

/// A replacement, its pointer included, may be at most this share of the original.
pub const LARGEST_SHARE: f64 = 0.7;

impl Family {
    pub fn mode(self, config: &Governor) -> Governing {
        let default = if self.is_run() { Governing::Suggest } else { Governing::Replace };
        match (config.mode, config.families.get(self.key()).copied().unwrap_or(default)) {
            (Governing::Off, _) | (_, Governing::Off) => Governing::Off,
            (Governing::Suggest, _) => Governing::Suggest,
            (_, own) => own,
        }
    }

    pub fn suggestion(self) -> &'static str {
        match self {
            Self::Search => "wolfd: that search was long. -l, -c or a narrower path gives less to read.",
            Self::Diff => "wolfd: that diff was long. --stat first, then one path at a time, gives less to read.",
            Self::Print => "wolfd: that print was long. A line range (sed -n 'A,Bp') gives less to read.",
            Self::Listing => "wolfd: that listing was long. A narrower path or -maxdepth gives less to read.",
            Self::Test => "wolfd: test output enters context whole. A quiet flag or one named test keeps it short.",
            Self::Build => "wolfd: build output enters context whole. A quiet flag keeps it short.",
            Self::Unknown => "wolfd: that output was long. Sending it to a file and searching that gives less to read.",
        }
    }
}

/// Whether the command asked for exact lines, which must then arrive as they are.
pub fn must_pass_whole(plan: &Plan, output: &str) -> bool {
    match &plan.shape {
        Shape::Print(sources) => print::is_short_range(sources, output),
        Shape::Diff(queries) => queries.iter().any(|query| diff::must_pass_whole(query, output)),
        _ => false,
    }
}

/// The files that a print shows, each with the lines of it that `output` holds.
pub fn printed_files<'a>(plan: &'a Plan, output: &str) -> Vec<(&'a Path, String)> {
    if let Shape::Print(sources) = &plan.shape { print::printed(sources, output) } else { Vec::new() }
}

/// The shorter form of `output`, ending with a pointer to `log`, if it saves enough.
pub fn condense(plan: &Plan, output: &str, log: &Path) -> Option<String> {
    let body = match &plan.shape {
        Shape::Search(query) => search::Results::parse(query, output)?.condensed(output.len()),
        Shape::Diff(_) => diff::Changes::parse(output)?.condensed(output.len()),
        Shape::Print(sources) => print::condense(sources, output)?,
        Shape::Listing(query) => listing::Listing::parse(query, output)?.condensed(),
        Shape::Run { .. } => excerpt::log(output),
    };
    let shorter = format!("{body}{}", pointer(log));
    (shorter.chars().count() as f64 <= LARGEST_SHARE * output.chars().count() as f64).then_some(shorter)
}

/// A summary of all of `output` in at most `limit` bytes, to stand in for an agent's own preview.
pub fn summarise(plan: &Plan, output: &str, log: &Path, limit: usize) -> Option<String> {
    let brief = match &plan.shape {
        Shape::Search(query) => search::Results::parse(query, output)?.brief(),
        Shape::Diff(_) => diff::Changes::parse(output)?.brief(),
        Shape::Print(sources) => print::brief(sources, output)?,
        Shape::Listing(query) => listing::Listing::parse(query, output)?.brief(),
        Shape::Run { .. } => excerpt::log_brief(output),
    };
    let pointer = pointer(log);
    Some(brief.fit(limit.checked_sub(pointer.len())?)? + &pointer)
}

fn pointer(log: &Path) -> String {
    format!("[wolfd] Full output: {}", log.display())
}

/// A complaint from the shell or from a tool, as opposed to its output.
fn is_tool_error(line: &str) -> bool {
    regex!(
        r"(?x) ^ (?: (?:/\S*/)? (?: [efz]?grep|rg|cat|bat|head|tail|sed|nl|ls|find|fd|xargs|sort|jq|git|(?:ba|z|da)?sh|cd ) :\x20
                   | (?: fatal|error|warning ) :\x20
                   | Binary\x20file\x20.*\x20matches $ )
             | ^ [^:]+ :\x20 (?: Permission\x20denied | No\x20such\x20file\x20or\x20directory | binary\x20file\x20matches )"
    )
    .is_match(line)
}

/// A path as its folder, with the final separator, and its name.
fn split_path(path: &str) -> (&str, &str) {
    path.split_at(path.trim_end_matches('/').rfind(['/', '\\']).map_or(0, |at| at + 1))
}
