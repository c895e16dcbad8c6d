//! C, C++ and Ruby: a path beside the importer, or under some include folder.

use super::sources::Sources;
use crate::anatomy::paths::{folder_of, join};

pub fn resolve(sources: &Sources, from: &str, import: &str) -> Option<usize> {
    let mut path = import.trim_matches(['<', '>', '/']).to_owned();
    if from.ends_with(".rb") && !path.ends_with(".rb") {
        path.push_str(".rb");
    }
    if let Some(beside) = sources.at(&join(folder_of(from), &path)) {
        return Some(beside);
    }
    // `<time.h>` and `json` usually mean the system's own, whatever namesakes the project has.
    let may_be_the_systems = !path.contains('/') && (import.starts_with('<') || path.ends_with(".rb"));
    if may_be_the_systems {
        return ["lib", "include"]
            .iter()
            .find_map(|folder| sources.ending_in(from, &format!("{folder}/{path}")));
    }
    sources.ending_in(from, &path)
}
