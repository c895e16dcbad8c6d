//! Running under the user's service manager.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use wolf_protocol::{Home, launch};

use crate::error::{Error, OrWarn};
use crate::harness::disk;
use crate::platform::service::{Manager, NATIVE, manager_address};
use crate::project::files;

const START_CHECKS: usize = 80;
const BETWEEN_CHECKS: Duration = Duration::from_millis(50);

/// It exists while a service is installed, and holds the manager's address.
fn marker(home: &Home) -> PathBuf {
    home.dir().join("service")
}

/// Where this system keeps the definition.
pub fn file(home: &Home) -> PathBuf {
    NATIVE.file(home)
}

/// For the daemon that is beside this program.
pub fn definition(manager: Manager, home: &Home) -> Result<String> {
    manager.definition(&launch::binary(&launch::bin_dir()?, "wolfd"), home)
}

/// Writes the definition and enables it. If the manager refuses, hooks go on starting the daemon themselves.
pub fn install(home: &Home) -> Result<()> {
    let file = file(home);
    home.create()?;
    files::replace_bytes(&file, &NATIVE.encoded(&definition(NATIVE, home)?))?;
    NATIVE.enable(&file).with_context(|| {
        let file = file.display();
        Error::environment(format!(
            "{file} was written but not enabled, so the daemon still starts on demand"
        ))
    })?;
    files::replace(&marker(home), &manager_address())?;
    Ok(())
}

/// Whether there was a service to remove.
pub fn uninstall(home: &Home) -> Result<bool> {
    if marker(home).exists() {
        std::fs::remove_file(marker(home)).or_warn("the service's marker cannot be removed");
    }
    let file = file(home);
    if !file.exists() {
        return Ok(false);
    }
    // A manager that is out of reach has nothing to forget.
    NATIVE.disable(&file).or_warn("the service was not disabled");
    std::fs::remove_file(file)?;
    Ok(true)
}

/// Whether a service is installed, and its manager has started a daemon for this folder.
pub fn start(home: &Home) -> bool {
    let Some(address) = disk::text(&marker(home)) else {
        return false;
    };
    if NATIVE.start(&address).or_warn("the service was not started").is_none() {
        return false;
    }
    for _ in 0..START_CHECKS {
        std::thread::sleep(BETWEEN_CHECKS);
        if home.daemon_is_alive() {
            return true;
        }
    }
    false
}
