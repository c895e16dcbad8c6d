//! What OpenWolf registered for Cursor.

use crate::harness::openwolf::{GeneratedFile, OpenWolfFiles};

const RULE: GeneratedFile = GeneratedFile {
    name: ".cursor/rules/openwolf.mdc",
    hash: "23cf32795ab065d9",
    is_registration: true,
};

pub fn files() -> OpenWolfFiles {
    OpenWolfFiles {
        rules: &[RULE],
        ..OpenWolfFiles::default()
    }
}
