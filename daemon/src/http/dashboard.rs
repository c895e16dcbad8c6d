//! Starting the server: when it is first asked for, and again with each later daemon.

use std::net::TcpListener;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use parking_lot::Mutex;

use super::listener::CappedListener;
use super::port::{self, Ports};
use super::router;
use super::site::Site;
use crate::app::App;
use crate::error::{Error, OrWarn};

const MOST_WORKERS: usize = 6;
/// How long a new daemon waits for the port of an open page. Its first hooks wait too.
const STARTUP_PATIENCE: Duration = Duration::from_millis(100);
/// How long it then keeps trying, while nobody waits.
const BACKGROUND_PATIENCE: Duration = Duration::from_secs(60);
/// How long someone who wants a link waits for that port, before the dashboard moves to another.
const REQUEST_PATIENCE: Duration = Duration::from_secs(5);
const NOT_RESUMED: &str = "the dashboard was not resumed";

#[derive(PartialEq)]
enum Attempt {
    Serving,
    StillHeld,
}

#[derive(Clone, Default)]
pub struct Dashboard {
    /// `None` while it is not being served.
    port: Arc<Mutex<Option<u16>>>,
}

impl Dashboard {
    /// Takes up the port that an open page is still calling.
    ///
    /// The last daemon's lock goes before its sockets do, so that port is often held for a moment yet.
    pub fn resume(&self, app: &Arc<App>) {
        let Some(earlier) = port::recorded(&app.services.home) else {
            return;
        };
        if self.take_back(app, earlier, STARTUP_PATIENCE).or_warn(NOT_RESUMED) != Some(Attempt::StillHeld) {
            return;
        }
        let (dashboard, app) = (self.clone(), app.clone());
        std::thread::spawn(move || dashboard.keep_trying(&app, earlier).or_warn(NOT_RESUMED));
    }

    fn keep_trying(&self, app: &Arc<App>, earlier: u16) -> Result<()> {
        let started = Instant::now();
        while started.elapsed() < BACKGROUND_PATIENCE {
            std::thread::sleep(port::RETRY);
            if self.take_back(app, earlier, Duration::ZERO)? == Attempt::Serving {
                return Ok(());
            }
        }
        let held = Error::environment(format!("another program holds port {earlier}"));
        Err(held.hint("Run `wolfctl dashboard` for a new link").into())
    }

    /// It moves to another port only if the settings no longer allow this one.
    fn take_back(&self, app: &Arc<App>, earlier: u16, patience: Duration) -> Result<Attempt> {
        if !allowed_ports(app)?.allow(earlier) {
            self.serve(app, None)?;
        }
        let mut serving = self.port.lock();
        if serving.is_none() {
            let Some(listener) = port::bind_once_free(earlier, patience) else {
                return Ok(Attempt::StillHeld);
            };
            *serving = Some(start(app, listener)?);
        }
        Ok(Attempt::Serving)
    }

    /// Returns the port: `preferred` if that can be had, which is by default the last one. A second call changes nothing.
    pub fn serve(&self, app: &Arc<App>, preferred: Option<u16>) -> Result<u16> {
        let ports = allowed_ports(app)?;
        let mut serving = self.port.lock();
        if let Some(port) = *serving {
            return Ok(port);
        }
        let kept = match preferred.or_else(|| port::recorded(&app.services.home)) {
            Some(port) if ports.allow(port) => port::bind_once_free(port, REQUEST_PATIENCE),
            _ => None,
        };
        let listener = match kept {
            Some(listener) => listener,
            None => ports.bind_first_free()?,
        };
        let port = start(app, listener)?;
        *serving = Some(port);
        Ok(port)
    }
}

/// An error if the user has switched the dashboard off.
fn allowed_ports(app: &App) -> Result<Ports> {
    let settings = app.services.settings.get();
    if !settings.dashboard.enabled {
        let file = app.services.home.dir().join("settings.json");
        return Err(Error::config(format!("dashboard.enabled is false in {}", file.display())).into());
    }
    Ok(Ports {
        first: settings.dashboard.port,
    })
}

/// Serves on a thread and a runtime of its own, so that no page can hold up a hook. Returns the port.
fn start(app: &Arc<App>, listener: TcpListener) -> Result<u16> {
    listener.set_nonblocking(true)?;
    let port = listener.local_addr()?.port();
    let router = router::for_site(Site { app: app.clone(), port });
    let runtime = tokio::runtime::Builder::new_current_thread()
        .max_blocking_threads(MOST_WORKERS)
        .enable_all()
        .build()?;
    std::thread::spawn(move || {
        let served = runtime.block_on(async { axum::serve(CappedListener::new(listener)?, router).await });
        tracing::error!(?served, "the dashboard stopped");
    });
    port::record(&app.services.home, port);
    Ok(port)
}
