//! The governor: what kind of output a call gives, and a shorter form of it.
//!
//! Folding comes first and loses nothing. Condensing then cuts what is still a flood. Every condenser
//! returns `None` for a shape that it does not fully understand, and the output is then not cut.

mod arguments;
mod brief;
mod command;
mod compound;
pub mod condense;
pub mod cuts;
mod diff;
mod excerpt;
mod family;
pub mod fold;
pub mod history;
pub mod instructions;
mod listing;
mod plan;
mod print;
pub mod repeat_calls;
pub mod saved;
mod search;
pub mod shorten;
pub mod track_record;
mod whole;

use crate::text::regex;

use command::Shape;
pub use family::Family;
pub use plan::Plan;
pub use whole::Whole;

const REPEAT_FOR_ALL: &str = "Repeat this call to get everything.";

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
