//! Making way for a newer release: one that replaced this program, or whose client called.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use same_file::Handle;
use wolf_protocol::{Release, launch};

use super::exit::Exit;
use super::reports::projects;
use super::services::Services;
use crate::error::OrWarn;
use crate::install::upgrade::{self, PROGRAMS, Stage, Update, candidate};
use crate::platform;
use crate::project::Project;
use crate::project::settings::UpdateMode;
use crate::project::watched::Stamp;
use crate::receipts::{Operation, Receipt};

const TICK: Duration = Duration::from_secs(5);
const QUIET: Duration = Duration::from_secs(1);
/// A handover loses nothing, so agents that never pause do not put it off for good.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// All that the judgement of a folder depends on.
#[derive(Clone, Copy, PartialEq)]
struct Circumstances {
    programs: [Option<Stamp>; PROGRAMS.len()],
    mode: UpdateMode,
    is_own_file_gone: bool,
}

struct Watch {
    services: Arc<Services>,
    own_folder: PathBuf,
    /// `None` if it was gone from the start.
    own_file: Option<Handle>,
    judged: HashMap<PathBuf, Circumstances>,
}

/// A folder is judged again only when its circumstances change, and only a release that is no older takes over,
/// so there is no loop.
pub fn watch(services: Arc<Services>) {
    let own_folder = launch::bin_dir()
        .or_warn("cannot tell where wolfd is")
        .unwrap_or_default();
    let own_file = daemon_in(&own_folder).filter(|_| !platform::is_replaced());
    let mut watch = Watch {
        services,
        own_folder,
        own_file,
        judged: HashMap::new(),
    };
    std::thread::spawn(move || {
        loop {
            if let Some(folder) = watch.find_successor() {
                return hand_over(&watch.services, folder);
            }
            watch.services.client_folders.wait_for_a_new_one(TICK);
        }
    });
}

fn daemon_in(folder: &Path) -> Option<Handle> {
    Handle::from_path(launch::binary(folder, "wolfd")).ok()
}

impl Watch {
    fn find_successor(&mut self) -> Option<PathBuf> {
        let mut folders = self.services.client_folders.all();
        folders.push(self.own_folder.clone());
        let mode = self.services.settings.get().updates.mode;
        if mode == UpdateMode::Off {
            return None;
        }
        let is_own_file_gone = daemon_in(&self.own_folder) != self.own_file;
        for folder in folders {
            let circumstances = Circumstances {
                programs: PROGRAMS.map(|program| Stamp::of(&launch::binary(&folder, program))),
                mode,
                is_own_file_gone,
            };
            let has_daemon = circumstances.programs[0].is_some();
            let is_this_daemon = folder == self.own_folder && !is_own_file_gone;
            if !has_daemon || is_this_daemon {
                continue;
            }
            let is_judged = self.judged.insert(folder.clone(), circumstances) == Some(circumstances);
            if !is_judged && should_take_over(&self.services, &folder, circumstances) {
                return Some(folder);
            }
        }
        None
    }
}

/// The same release is a successor only once this program's file is gone.
fn should_take_over(services: &Services, folder: &Path, circumstances: Circumstances) -> bool {
    let home = &services.home;
    let record_failure = |release, error: anyhow::Error| {
        Update::record(
            home,
            release,
            Stage::Failed,
            format!("{error:#} (in {})", folder.display()),
        );
    };
    let release = match candidate::release(folder, "wolfd", home) {
        Ok(release) => release,
        Err(error) => {
            record_failure(None, error);
            return false;
        }
    };
    let is_newer = release > Release::current();
    let is_reinstalled = circumstances.is_own_file_gone && release == Release::current();
    if !is_newer && !is_reinstalled {
        return false;
    }
    if let Err(error) = candidate::verify(folder, home) {
        record_failure(Some(release), error);
        return false;
    }

    let is_automatic = upgrade::is_automatic(circumstances.mode, release);
    if is_newer {
        let (stage, operation) = if is_automatic {
            (Stage::Ready, Operation::RuntimeReady)
        } else {
            (Stage::Available, Operation::RuntimeAvailable)
        };
        let wolfctl = launch::binary(folder, "wolfctl");
        let advice = format!("`{} daemon restart` switches to it.", wolfctl.display());
        Update::record(home, Some(release), stage, advice);
        announce(services, operation, release);
    }
    is_automatic
}

fn announce(services: &Services, operation: Operation, release: Release) {
    let mut receipt = Receipt::new(operation, &[&release.to_string()], Timestamp::now());
    receipt.release = Some((release.0, release.1, release.2));
    // The caller's worktree may be new.
    services
        .store
        .writer
        .commit()
        .or_warn("cannot commit before announcing a release");
    let enrolled = projects::enrolled(&services.home).or_warn("cannot list the projects");
    for known in enrolled.unwrap_or_default() {
        if let Some(project) = Project::open(&known.root).or_warn("cannot open a project") {
            services.record_receipt(&project, receipt);
        }
    }
}

fn hand_over(services: &Services, folder: PathBuf) {
    let started = Instant::now();
    while services.client_folders.was_heard_within(QUIET) && started.elapsed() < LONGEST_WAIT {
        std::thread::sleep(Duration::from_millis(50));
    }
    tracing::info!(to = %folder.display(), "handing over");
    // Keeps an older client from starting its own daemon in the gap.
    launch::claim_attempt(&services.home).or_warn("cannot hold back other starts");
    services.exit.make(Exit::HandOver(folder));
}
