//! Which port the dashboard listens on. An open page knows only one, so that one is kept from daemon to daemon.

use std::net::{Ipv4Addr, TcpListener};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use wolf_protocol::Home;

use crate::error::{Error, OrWarn};
use crate::project::files;

const PORTS_TRIED: u16 = 100;
pub const RETRY: Duration = Duration::from_millis(10);
/// As a setting, this leaves the choice to the system.
const ANY: u16 = 0;

/// The ports that the user's settings allow.
#[derive(Clone, Copy)]
pub struct Ports {
    pub first: u16,
}

impl Ports {
    fn all(self) -> RangeInclusive<u16> {
        self.first..=self.first.saturating_add(PORTS_TRIED - 1)
    }

    pub fn allow(self, port: u16) -> bool {
        self.first == ANY || self.all().contains(&port)
    }

    pub fn bind_first_free(self) -> Result<TcpListener> {
        for port in self.all() {
            if let Some(listener) = bind_if_free(port) {
                return Ok(listener);
            }
        }
        let none_free = Error::environment(format!("no port from {} on is free", self.first));
        Err(none_free.hint("Set dashboard.port in settings.json").into())
    }
}

fn bind_if_free(port: u16) -> Option<TcpListener> {
    TcpListener::bind((Ipv4Addr::LOCALHOST, port)).ok()
}

pub fn bind_once_free(port: u16, patience: Duration) -> Option<TcpListener> {
    let started = Instant::now();
    loop {
        let listener = bind_if_free(port);
        if listener.is_some() || started.elapsed() >= patience {
            return listener;
        }
        std::thread::sleep(RETRY);
    }
}

fn file(home: &Home) -> PathBuf {
    home.dir().join("dashboard-port")
}

/// `None` until the dashboard is first asked for.
pub fn recorded(home: &Home) -> Option<u16> {
    let text = files::read(&file(home)).or_warn("the dashboard's last port cannot be read")??;
    text.trim().parse().or_warn("the dashboard's last port is no number")
}

/// In one step, so that a daemon that is killed meanwhile leaves a whole number.
pub fn record(home: &Home, port: u16) {
    if recorded(home) != Some(port) {
        files::replace(&file(home), &port.to_string()).or_warn("the dashboard's port cannot be recorded");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_settings_allow_a_hundred_ports_from_theirs() {
        let allowed = [18790, 18791, 18890, 18891].map(|port| Ports { first: 18791 }.allow(port));
        assert_eq!(allowed, [false, true, true, false]);
        assert_eq!(Ports { first: 65_530 }.all(), 65_530..=65_535);
    }

    #[test]
    fn a_port_that_the_system_chose_is_kept_too() {
        assert!(Ports { first: ANY }.allow(43_210));
    }

    #[test]
    fn a_held_port_is_taken_once_it_is_let_go() {
        let holder = bind_if_free(ANY).unwrap();
        let port = holder.local_addr().unwrap().port();
        assert!(bind_once_free(port, Duration::ZERO).is_none());
        let waiting = std::thread::spawn(move || bind_once_free(port, Duration::from_secs(60)));
        drop(holder);
        assert_eq!(waiting.join().unwrap().unwrap().local_addr().unwrap().port(), port);
    }

    #[test]
    fn the_last_port_is_read_back() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        assert_eq!(recorded(&home), None);
        record(&home, 18793);
        assert_eq!(recorded(&home), Some(18793));
    }
}
