//! The child's side of a scan.

use std::io;

use anyhow::{Result, bail};
use wolf_protocol::Home;

use super::job::{Job, Message, Outcome};
use super::lock;
use super::update::update;
use crate::anatomy::index;
use crate::error::{Error, OrWarn};
use crate::platform::allocator;
use crate::project::Project;
use crate::project::personal::Personal;
use crate::{store, syntax};

/// Takes a job from stdin and reports on stdout.
pub fn work(home: &Home) -> Result<()> {
    // SAFETY: this process has no other thread yet, and has used neither tree-sitter nor SQLite.
    unsafe {
        syntax::use_fast_allocator();
        store::use_fast_allocator();
    }
    allocator::prefer_speed();
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let job: Job = serde_json::from_str(&line)?;
    std::thread::spawn(exit_when_the_parent_is_gone);
    let outcome = update_or_rebuild(home, &job).map_err(|error| format!("{error:#}"));
    Message::Done(outcome).send();
    Ok(())
}

fn exit_when_the_parent_is_gone() {
    io::copy(&mut io::stdin(), &mut io::sink()).or_warn("cannot listen to whoever started the scan");
    std::process::exit(1);
}

fn update_or_rebuild(home: &Home, job: &Job) -> Result<Outcome> {
    let project = Project::open(&job.root)?.with_settings_of(Personal::new(home));
    if !home.dir().exists() {
        bail!(Error::environment(format!("{} is gone", home.dir().display())));
    }
    let path = index::path(home, &project);
    let _lock = lock::for_scan(&path)?;
    match update(home, &project, job) {
        Err(error) if store::is_corruption(&error) => {
            store::set_aside(&path, "corrupt")?;
            update(home, &project, job)
        }
        outcome => outcome,
    }
}
