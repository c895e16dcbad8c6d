//! What OpenWolf registered for Antigravity.

use super::registration::CONTEXT_FILE;
use crate::harness::openwolf::OpenWolfFiles;

pub fn files() -> OpenWolfFiles {
    OpenWolfFiles {
        context_files: vec![CONTEXT_FILE.to_owned()],
        ..OpenWolfFiles::default()
    }
}
