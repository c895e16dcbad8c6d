//! Gemini CLI, which gets a block in its context file and no hooks.

mod openwolf;
mod profile;
mod registration;

use serde_json::Value;

use super::interface::Harness;
use super::managed::ManagedFile;
use super::openwolf::OpenWolfFiles;
use super::profile::Profile;
use super::setup::Setup;

pub struct Gemini;

impl Harness for Gemini {
    fn profile(&self) -> &'static Profile {
        &profile::PROFILE
    }

    fn files(&self, setup: &Setup) -> Vec<ManagedFile> {
        registration::files(setup)
    }

    fn openwolf_files(&self, _config: &Value) -> OpenWolfFiles {
        openwolf::files()
    }
}
