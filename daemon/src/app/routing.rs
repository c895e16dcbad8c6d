//! Finding the project of an event whose client has not named it.

use std::path::{Path, PathBuf};

use wolf_protocol::Envelope;
use wolf_protocol::project::canonical_root;

use crate::harness;

/// It reads files, so the transport must not call it.
pub fn root_of(envelope: &Envelope) -> Option<PathBuf> {
    let root = canonical_root(Path::new(&envelope.cwd))?;
    // Merely opening the project would read its `.wolf/`.
    (!harness::is_left_over(envelope, &root)).then_some(root)
}
