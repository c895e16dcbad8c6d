//! A folder that only the machine's administrator can write to.

use std::path::Path;

use anyhow::Result;

use crate::error::Error;

/// Where an administrator keeps the approvals of rules for the whole machine.
pub const MACHINE_STORE: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/wolfd/trust"
} else {
    "/var/lib/wolfd/trust"
};

#[cfg(unix)]
pub fn ensure_only_root_writes(path: &Path) -> Result<()> {
    use std::os::unix::fs::MetadataExt;

    use anyhow::Context;

    let metadata = path
        .symlink_metadata()
        .with_context(|| Error::config(format!("{} is missing", path.display())))?;
    let others_may_write = metadata.mode() & 0o022 != 0;
    // In a sticky folder, nobody else can replace what root owns.
    let is_sticky_folder = metadata.is_dir() && metadata.mode() & 0o1000 != 0;
    if metadata.uid() != 0 || metadata.is_symlink() || others_may_write && !is_sticky_folder {
        let message = format!(
            "{} must be owned and writable by root alone, and no link",
            path.display()
        );
        return Err(Error::config(message).into());
    }
    Ok(())
}

#[cfg(windows)]
pub fn ensure_only_root_writes(_: &Path) -> Result<()> {
    Err(Error::config("a protected store is not supported on Windows").into())
}
