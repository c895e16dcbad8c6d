//! Cursor, which gets a rule file and no hooks.

mod openwolf;
mod payload;
mod profile;
mod registration;

use serde_json::Value;

use super::hook_call::HookCall;
use super::interface::Harness;
use super::managed::ManagedFile;
use super::openwolf::OpenWolfFiles;
use super::profile::Profile;
use super::setup::Setup;

pub struct Cursor;

impl Harness for Cursor {
    fn profile(&self) -> &'static Profile {
        &profile::PROFILE
    }

    fn recognises(&self, call: HookCall) -> bool {
        payload::recognises(call)
    }

    fn files(&self, setup: &Setup) -> Vec<ManagedFile> {
        registration::files(setup)
    }

    fn openwolf_files(&self, _config: &Value) -> OpenWolfFiles {
        openwolf::files()
    }
}
