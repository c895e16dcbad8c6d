//! The answer to `impact`, as data.

use serde::Serialize;

use super::reach::Test;
use super::touched::Change;
use crate::anatomy::references::{Place, Reference};

#[derive(Serialize, ts_rs::TS)]
pub struct Impact {
    /// The commit that the files were compared with. There is none in a new repository.
    pub since: Option<String>,
    pub symbols: Vec<Touched>,
    /// Changed files in which no definition has changed, or whose definitions are not known.
    pub other_files: Vec<String>,
    pub tests: Vec<Test>,
    /// False if the search for tests met its limit, so that more may reach the change.
    pub has_all_tests: bool,
}

#[derive(Serialize, ts_rs::TS)]
pub struct Touched {
    /// For what was removed, its place in the commit.
    #[serde(flatten)]
    pub place: Place,
    pub change: Change,
    /// Its place in the commit, if that was in another file or type.
    pub moved_from: Option<Place>,
    /// For what was removed or moved, the uses that may have meant it and no longer find it.
    pub references: Vec<Reference>,
}
