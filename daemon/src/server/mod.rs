//! The daemon: its life from taking the lock to handing it on.

mod connection;
mod dispatch;
mod listener;
mod log;
mod platform;
mod replay;
mod requests;
mod retention;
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
use crate::app::Engine;
use crate::app::reports;
use crate::store::Store;

/// How long to wait for a daemon that is draining to let go of the lock.
const LOCK_WAIT: Duration = Duration::from_secs(10);

/// The wolfd daemon. Hooks and wolfctl start it when they need it.
#[derive(Parser)]
#[command(name = "wolfd", version = &*Release::current().to_string().leak())]
struct Options {
    /// Exit at once if the daemon was stopped with `wolfctl daemon stop`
    #[arg(long)]
    on_demand: bool,
    /// As a service manager starts it: the same, without asking that manager
    #[arg(long)]
    service: bool,
    /// The daemon's folder, where a service manager cannot set WOLF_HOME
    #[arg(long)]
    home: Option<PathBuf>,
    /// Check the three programs, and migrate copies of the databases
    #[arg(long)]
    self_test: bool,
    /// Run one scan, as the child of a daemon or of wolfctl
    #[arg(long, hide = true)]
    scan: bool,
    /// Take in what is new in the agents' logs, as the child of a daemon
    #[arg(long, hide = true)]
    import: bool,
}

struct Daemon {
    home: Home,
    engine: Arc<Engine>,
    dashboard: crate::http::Dashboard,
    /// Events handled lately. One that misses its deadline arrives twice: by socket and by spill.
    recent: Mutex<IndexMap<EventId, dispatch::Progress>>,
    /// Sets of variables whose log folders are already on record.
    log_variables: Mutex<std::collections::HashSet<Vec<(String, String)>>>,
    replaying: Mutex<()>,
    exit: Mutex<Option<Exit>>,
    lookout: upgrade::Lookout,
    /// Clients that are connected and silent.
    stalled: std::sync::atomic::AtomicUsize,
    waker: platform::Waker,
}

enum Exit {
    Stop,
    /// To the newer binaries in this folder.
    HandOver(PathBuf),
    HomeRemoved,
    /// To start again, with `wolf.db` set aside.
    Damaged,
    /// To start again, without a write-ahead log that a reader has pinned.
    LogPinned,
}

impl Daemon {
    fn request_exit(&self, exit: Exit) {
        self.exit.lock().get_or_insert(exit);
        self.waker.wake();
    }
}

pub(crate) fn command() -> clap::Command {
    <Options as clap::CommandFactory>::command()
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
    let home = options
        .home
        .clone()
        .map(Home::at)
        .or_else(Home::from_env)
        .context("neither HOME nor WOLF_HOME is set")?;
    if options.scan {
        return scan::work(&home);
    }
    if options.import {
        crate::platform::lower_priority();
        return reports::usage::refresh(&home, &indicatif::ProgressBar::hidden()).map(drop);
    }
    if options.self_test {
        println!("{}", crate::install::upgrade::candidate::self_test(&home)?);
        return Ok(());
    }
    if options.on_demand && (!home.dir().exists() || crate::install::service::start(&home)) {
        return Ok(());
    }
    platform::create_home(&home).with_context(|| format!("cannot create {}", home.dir().display()))?;
    let Some(lock) = take_lock(&home)? else {
        eprintln!("wolfd: another daemon is already running");
        return Ok(());
    };
    if (options.on_demand || options.service) && home.stopped_marker().exists() {
        return Ok(());
    }
    let _ = fs::remove_file(home.stopped_marker());
    log::start(&home);

    let store = Store::open(&home)?;

    let daemon = Arc::new(Daemon {
        engine: Engine::new(home.clone(), store).into(),
        dashboard: Default::default(),
        recent: Mutex::default(),
        log_variables: Mutex::default(),
        replaying: Mutex::default(),
        exit: Mutex::default(),
        lookout: Default::default(),
        stalled: 0.into(),
        waker: platform::Waker::new()?,
        home: home.clone(),
    });
    let mut listener = listener::Listener::bind(daemon.clone(), same_file::Handle::from_file(lock)?)?;
    tracing::info!(version = %Release::current(), pid = std::process::id(), "started");
    crate::install::upgrade::Update::settle(&home);
    daemon.dashboard.resume(&daemon.engine);
    upgrade::watch(daemon.clone());
    replay::watch(daemon.clone());
    schedule::start(daemon.clone());
    let exit = listener.serve();

    let _no_more_replays = daemon.replaying.lock();
    daemon.engine.chores.finish();
    let committed = daemon.engine.store.writer.close();
    tracing::info!("stopped");
    // The successor waits for the lock, which goes with this program.
    let mut successor = match exit {
        Exit::HandOver(dir) => std::process::Command::new(launch::binary(&dir, "wolfd")),
        Exit::Damaged => crate::store::database::MAIN
            .set_aside(&home)
            .and_then(|()| Ok(crate::platform::wolfd()?))?,
        Exit::LogPinned => crate::platform::wolfd()?,
        Exit::Stop | Exit::HomeRemoved => return committed,
    };
    successor.arg("--service").env("WOLF_HOME", home.dir());
    crate::platform::become_process(successor).context("cannot start the next daemon")
}

/// `None` if another daemon serves this home.
fn take_lock(home: &Home) -> Result<Option<File>> {
    let lock = wolf_protocol::platform::private_file()
        .append(true)
        .create(true)
        .open(home.lock())?;
    let started = Instant::now();
    while lock.try_lock().is_err() {
        if home.connect().is_ok() || started.elapsed() > LOCK_WAIT {
            return Ok(None);
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    Ok(Some(lock))
}
