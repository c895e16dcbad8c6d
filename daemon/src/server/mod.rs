//! The daemon: its life from taking the lock to handing it on.

mod connection;
mod dispatch;
mod listener;
mod platform;
mod replay;
mod requests;
mod schedule;
mod upgrade;

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::Parser;
use indexmap::IndexMap;
use parking_lot::Mutex;

use wolf_protocol::{EventId, Home, Release, launch};

use crate::anatomy::scan;
use crate::api;
use crate::hooks::Engine;
use crate::store::Store;

/// How long to wait for a daemon that is draining to let go of the lock.
const LOCK_WAIT: Duration = Duration::from_secs(10);
const LOG_DAYS: usize = 7;

/// The wolfd daemon. Hooks and wolfctl start it when they need it.
#[derive(Parser)]
#[command(name = "wolfd", version = &*Release::current().to_string().leak())]
struct Options {
    /// Exit at once if the daemon was stopped with `wolfctl daemon stop`
    #[arg(long)]
    on_demand: bool,
    /// Run one scan, as the child of a daemon or of wolfctl
    #[arg(long, hide = true)]
    scan: bool,
    /// Take in what is new in the agents' logs, as the child of a daemon
    #[arg(long, hide = true)]
    import: bool,
}

struct Daemon {
    home: Home,
    engine: Engine,
    /// Events handled lately. One that misses its deadline arrives twice: by socket and by spill.
    recent: Mutex<IndexMap<EventId, dispatch::Progress>>,
    /// Sets of variables whose log folders are already on record.
    log_variables: Mutex<std::collections::HashSet<Vec<(String, String)>>>,
    replaying: Mutex<()>,
    exit: Mutex<Option<Exit>>,
    newest_seen: Mutex<Release>,
    waker: platform::Waker,
}

enum Exit {
    Stop,
    /// To the newer binaries in this folder.
    HandOver(PathBuf),
    HomeRemoved,
}

impl Daemon {
    fn request_exit(&self, exit: Exit) {
        self.exit.lock().get_or_insert(exit);
        self.waker.wake();
    }
}

pub fn main() -> ExitCode {
    match run(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::error!("{error:#}");
            eprintln!("wolfd: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: &Options) -> Result<()> {
    let home = Home::from_env().context("neither HOME nor WOLF_HOME is set")?;
    if options.scan {
        return scan::work(&home);
    }
    if options.import {
        crate::platform::lower_priority();
        return api::usage::refresh(&home, &[], &indicatif::ProgressBar::hidden()).map(drop);
    }
    if options.on_demand && !home.dir().exists() {
        return Ok(());
    }
    platform::create_home(&home).with_context(|| format!("cannot create {}", home.dir().display()))?;
    let Some(lock) = take_lock(&home)? else {
        eprintln!("wolfd: another daemon is already running");
        return Ok(());
    };
    if options.on_demand && home.stopped_marker().exists() {
        return Ok(());
    }
    let _ = fs::remove_file(home.stopped_marker());
    start_logging(&home);

    let store = Store::open(&home)?;

    let daemon = Arc::new(Daemon {
        engine: Engine::new(home.clone(), store),
        recent: Mutex::default(),
        log_variables: Mutex::default(),
        replaying: Mutex::default(),
        exit: Mutex::default(),
        newest_seen: Mutex::new(Release::current()),
        waker: platform::Waker::new()?,
        home: home.clone(),
    });
    let mut listener = listener::Listener::bind(daemon.clone(), same_file::Handle::from_file(lock)?)?;
    tracing::info!(version = %Release::current(), pid = std::process::id(), "started");
    replay::watch(daemon.clone());
    schedule::start(daemon.clone());
    let exit = listener.serve();

    let _no_more_replays = daemon.replaying.lock();
    daemon.engine.chores.finish();
    let committed = daemon.engine.store.writer.commit();
    tracing::info!("stopped");
    if let Exit::HandOver(dir) = exit {
        // The successor waits for the lock, which goes with this process.
        launch::spawn(&home, &dir).context("cannot start the newer daemon")?;
    }
    committed
}

/// `None` if another daemon serves this home.
fn take_lock(home: &Home) -> Result<Option<File>> {
    let lock = wolf_protocol::platform::private_file().append(true).create(true).open(home.lock())?;
    let started = Instant::now();
    while lock.try_lock().is_err() {
        if home.connect().is_ok() || started.elapsed() > LOCK_WAIT {
            return Ok(None);
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    Ok(Some(lock))
}

/// A daemon that cannot log still serves.
fn start_logging(home: &Home) {
    use tracing_appender::rolling::{Builder, Rotation};
    let _ = fs::create_dir_all(api::log_dir(home));
    let files = Builder::new()
        .rotation(Rotation::DAILY)
        .max_log_files(LOG_DAYS)
        .filename_prefix("wolfd")
        .filename_suffix("log");
    if let Ok(files) = files.build(api::log_dir(home)) {
        tracing_subscriber::fmt().with_writer(files).with_target(false).log_internal_errors(false).init();
    }
    std::panic::set_hook(Box::new(|panic| tracing::error!(%panic)));
}
