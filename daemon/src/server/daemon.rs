//! Starting, serving, and then stopping or becoming the next daemon.

use std::fs::{self, File};
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use wolf_protocol::misses::Misses;
use wolf_protocol::{Home, Release, launch};

use super::connection::Handlers;
use super::home_check::HomeCheck;
use super::listener::Listener;
use super::options::Options;
use super::{log, spill_watch};
use crate::app::{App, Exit, importing, schedule, upgrading};
use crate::error::OrWarn;
use crate::http::Dashboard;
use crate::install::upgrade::Update;
use crate::platform;
use crate::records::abrupt_end;
use crate::store::Store;
use crate::store::database::MAIN;

/// How long to wait for a daemon that is draining to let go of the lock.
const LOCK_WAIT: Duration = Duration::from_secs(10);

pub fn run(home: &Home, options: &Options) -> Result<()> {
    platform::create_home(home).with_context(|| format!("cannot create {}", home.dir().display()))?;
    let Some(lock) = take_lock(home)? else {
        eprintln!("wolfd: another daemon is already running");
        return Ok(());
    };
    if home.stopped_marker().exists() {
        if options.on_demand || options.service {
            return Ok(());
        }
        fs::remove_file(home.stopped_marker()).or_warn("cannot lift the stop");
    }
    log::start(home);
    platform::use_little_memory();
    platform::allow_enough_descriptors().or_warn("few files can be open at once");
    platform::keep_own_program(home).or_warn("scans will start whichever wolfd is installed");
    MAIN.set_aside_if_condemned(home)?;

    let app = App::new(home.clone(), Store::open(home)?);
    abrupt_end::note_start(home).or_warn("an abrupt end would go unnoticed");
    let exit = serve(&app, HomeCheck::new(app.services.clone(), lock)?)?;
    let committed = app.shut_down();
    // A successor lets an import go on, and so starts sooner.
    if matches!(exit, Exit::Stop | Exit::HomeRemoved) {
        importing::end_imports();
    }
    // A new folder of the same name may have a daemon of its own.
    if exit != Exit::HomeRemoved {
        abrupt_end::note_stop(home).or_warn("this stop will look like an abrupt end");
    }
    tracing::info!("stopped");

    let mut successor = match exit {
        Exit::Stop | Exit::HomeRemoved => return committed,
        Exit::HandOver(folder) => Command::new(launch::binary(&folder, "wolfd")),
        Exit::LogPinned => platform::next_daemon()?,
        Exit::Damaged => {
            MAIN.condemn(home)?;
            platform::next_daemon()?
        }
    };
    // The successor waits for the lock, which goes with this program.
    successor.arg("--service").env("WOLF_HOME", home.dir());
    platform::become_process(successor).context("cannot start the next daemon")
}

/// `None` if another daemon serves this home. The lock is held until the process ends, as its databases are open.
fn take_lock(home: &Home) -> Result<Option<&'static File>> {
    let lock = wolf_protocol::platform::lockable_file().open(home.lock())?;
    let started = Instant::now();
    while lock.try_lock().is_err() {
        if home.connect_within(LOCK_WAIT).is_ok() || started.elapsed() > LOCK_WAIT {
            return Ok(None);
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    Ok(Some(Box::leak(Box::new(lock))))
}

fn serve(app: &Arc<App>, home_check: HomeCheck) -> Result<Exit> {
    // One thread is plenty for moving frames, and keeps them in the order of their arrival.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .thread_stack_size(platform::WORKER_STACK)
        .build()?;
    let handlers = Handlers {
        app: app.clone(),
        dashboard: Arc::new(Dashboard::default()),
    };
    let exit = runtime.block_on(async {
        let stop_signal = platform::stop_signal()?;
        let listener = Listener::bind(handlers.clone())?;
        tracing::info!(version = %Release::current(), pid = std::process::id(), "started");
        start_background_work(&handlers);
        let services = app.services.clone();
        tokio::spawn(async move {
            stop_signal.await;
            services.exit.make(Exit::Stop);
        });
        Ok(listener.serve(home_check.start()).await)
    });
    // A request may be in the middle of a long job.
    runtime.shutdown_background();
    exit
}

fn start_background_work(handlers: &Handlers) {
    let app = &handlers.app;
    let home = &app.services.home;
    Misses::reset_all(home).or_warn("clients cannot be told that answers come again");
    Update::settle(home);
    handlers.dashboard.resume(app);
    upgrading::watch(app.services.clone());
    spill_watch::start(app.clone());
    schedule::start(app);
}
