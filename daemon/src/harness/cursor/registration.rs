//! Our rule file in `.cursor/`.

use crate::harness::managed::{ManagedFile, Part};
use crate::harness::setup::{POINTER, Setup};

const RULE: &str = ".cursor/rules/wolfd.mdc";

pub fn files(setup: &Setup) -> Vec<ManagedFile> {
    let text = format!("---\nalwaysApply: true\n---\n\n{POINTER}\n\n<!-- wolfd:HASH -->\n");
    setup.destination(RULE).holding(Part::Whole(text))
}
