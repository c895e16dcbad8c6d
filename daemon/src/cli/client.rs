//! Reaching the daemon, and starting it where that is allowed.

use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::de::DeserializeOwned;
use wolf_protocol::envelope::var;
use wolf_protocol::misses::Misses;
use wolf_protocol::platform::{Stream, limit_waiting};
use wolf_protocol::project::canonical_root;
use wolf_protocol::{Envelope, Home, Verb, frame, home, launch};

use super::invocation::Invocation;
use super::output;
use crate::app::handoffs::{CheckpointUpdate, HandoffRequest};
use crate::app::reports::{self, DaemonInfo};
use crate::app::requests::Request;
use crate::app::switch;
use crate::error::Error;
use crate::handover::arrivals::WaitingPacket;
use crate::memory::checkpoint::Checkpoint;
use crate::memory::inbox;
use crate::platform::HOW_TO_END_THE_DAEMON;
use crate::project::Project;
use crate::receipts::Receipt;

const PATIENCE: Duration = Duration::from_secs(10);
/// A daemon that runs at all answers a ping at once, whatever its projects are doing.
const PING_PATIENCE: Duration = Duration::from_secs(1);
/// Once hooks have given up on it, a shorter look is enough.
const SHORT_PING_PATIENCE: Duration = Duration::from_millis(100);
const RETRY: Duration = Duration::from_millis(5);

pub enum Reach {
    Daemon(Stream),
    /// Not running, and not wanted enough to start.
    Absent,
    /// By `wolfctl daemon stop`.
    Stopped,
    /// The socket may not be used, as in an agent's sandbox.
    Refused,
    /// It holds the socket and answers nothing, as when its process is suspended.
    Frozen,
}

pub const IN_INBOX: &str =
    "The daemon is out of reach, so this waits in .wolf/inbox/ until it next hears from this project.";
pub const STOPPED: &str =
    "The daemon was stopped, so events wait in the spill and this may be stale. Run `wolfctl daemon start`.";
pub const REFUSED: &str = "A sandbox refuses the daemon's socket, so this is read from stored state and may be stale.";

/// One command may ask several times, and waits out only the first silence.
static WAS_FROZEN: AtomicBool = AtomicBool::new(false);

fn ping_patience(home: &Home) -> Duration {
    let root = std::env::current_dir().ok().and_then(|cwd| canonical_root(&cwd));
    let hooks_gave_up = root.is_some_and(|root| Misses::are_too_many(Misses::of(home, &root).count()));
    if hooks_gave_up || WAS_FROZEN.load(Ordering::Relaxed) {
        SHORT_PING_PATIENCE
    } else {
        PING_PATIENCE
    }
}

/// Connects, and makes sure that someone is there. A ping is a request with nothing in it.
fn connect_and_ping(home: &Home) -> io::Result<Stream> {
    let patience = ping_patience(home);
    let mut stream = home.connect_within(patience)?;
    // macOS refuses a limit once the other end has closed, which the read then shows.
    let _ = limit_waiting(&mut stream, Some(patience));
    let ping = Envelope::new(Verb::CONTROL, "", Path::new(""), Vec::new());
    stream.write_all(&frame::encode(&ping))?;
    frame::read_reply(&mut stream)?;
    let _ = limit_waiting(&mut stream, None);
    WAS_FROZEN.store(false, Ordering::Relaxed);
    Ok(stream)
}

fn is_cut_off(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::BrokenPipe | ErrorKind::ConnectionReset | ErrorKind::UnexpectedEof
    )
}

pub fn reach(home: &Home, may_start: bool) -> Result<Reach> {
    let started = Instant::now();
    let mut child = None;
    loop {
        match connect_and_ping(home) {
            Ok(stream) => return Ok(Reach::Daemon(stream)),
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                WAS_FROZEN.store(true, Ordering::Relaxed);
                return Ok(Reach::Frozen);
            }
            Err(error) if matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::Unsupported) => {
                return Ok(Reach::Refused);
            }
            Err(error) if !home::is_absent(&error) && !is_cut_off(&error) => {
                return Err(error).context("cannot reach the daemon");
            }
            Err(_) if started.elapsed() > PATIENCE => bail!("the daemon does not answer. See `wolfctl daemon logs`."),
            Err(_) if home.stopped_marker().exists() => return Ok(Reach::Stopped),
            // It is starting, handing over, or about to restore its socket.
            Err(_) if home.daemon_is_alive() => {}
            Err(_) if !may_start => return Ok(Reach::Absent),
            Err(_) => match &mut child {
                None if home.create().and_then(|()| tempfile::tempfile_in(home.dir())).is_err() => {
                    return Ok(Reach::Refused);
                }
                None => {
                    child = Some(
                        launch::spawn(home, &launch::bin_dir()?)
                            .context("cannot run wolfd, which belongs beside wolfctl")?,
                    )
                }
                Some(child) => {
                    let has_failed = child.try_wait()?.is_some_and(|status| !status.success());
                    ensure!(!has_failed, "the daemon could not start: {}", last_log_line(home));
                }
            },
        }
        std::thread::sleep(RETRY);
    }
}

/// A daemon that was ending just then has a successor. Only for requests that are harmless twice.
fn again_if_cut_off<T>(request: impl Fn() -> Result<T>) -> Result<T> {
    match request() {
        Err(error) if error.downcast_ref().is_some_and(is_cut_off) => request(),
        outcome => outcome,
    }
}

fn no_answer() -> Error {
    Error::environment("the daemon is running but did not answer").hint(HOW_TO_END_THE_DAEMON)
}

fn frozen() -> String {
    format!(
        "The daemon is running but does not answer, so this may be stale. {HOW_TO_END_THE_DAEMON}. A new one starts on demand."
    )
}

pub fn is_off_in_this_shell() -> bool {
    std::env::var(var::OFF).is_ok_and(|value| switch::is_asked_by(&value))
}

fn is_unseen() -> bool {
    is_off_in_this_shell() || std::env::var("OPENWOLF_VISIBILITY").is_ok_and(|mode| mode.eq_ignore_ascii_case("off"))
}

pub fn log_text(home: &Home) -> io::Result<String> {
    let mut files: Vec<_> = std::fs::read_dir(reports::log_dir(home))
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect();
    files.sort();
    files
        .iter()
        .map(|file| Ok(String::from_utf8_lossy(&std::fs::read(file)?).into_owned()))
        .collect()
}

fn last_log_line(home: &Home) -> String {
    log_text(home)
        .unwrap_or_default()
        .lines()
        .last()
        .unwrap_or("run wolfd in a terminal to see why")
        .to_owned()
}

impl Invocation {
    pub(super) fn send<T: DeserializeOwned>(&self, mut stream: Stream, request: &Request) -> Result<T> {
        let _ = limit_waiting(&mut stream, Some(PATIENCE));
        self.exchange(stream, request)
    }

    fn exchange<T: DeserializeOwned>(&self, mut stream: Stream, request: &Request) -> Result<T> {
        let envelope = Envelope::new(Verb::CONTROL, "", &self.cwd, serde_json::to_vec(request)?);
        let reply = stream
            .write_all(&frame::encode(&envelope))
            .and_then(|()| frame::read_reply(&mut stream));
        let reply = reply.with_context(no_answer)?;
        serde_json::from_slice::<Result<T, String>>(&reply)?.map_err(|error| anyhow!(error))
    }

    /// Brings the stored state up to date if the daemon can be had, and otherwise says why not.
    pub(super) fn sync(&self, may_start: bool) -> DaemonInfo {
        self.ask(&Request::Sync, may_start)
    }

    /// A daemon that cannot be had is one of the answer's problems.
    pub(super) fn ask(&self, request: &Request, may_start: bool) -> DaemonInfo {
        let unreachable = |problem: String| DaemonInfo {
            running: self.home.daemon_is_alive(),
            problems: vec![problem],
            ..DaemonInfo::default()
        };
        let attempt = || {
            reach(&self.home, may_start).and_then(|reach| match reach {
                Reach::Daemon(stream) => self.send(stream, request),
                Reach::Absent => Ok(DaemonInfo::default()),
                Reach::Stopped => Ok(unreachable(STOPPED.to_owned())),
                Reach::Refused => Ok(unreachable(REFUSED.to_owned())),
                Reach::Frozen => Ok(unreachable(frozen())),
            })
        };
        again_if_cut_off(attempt).unwrap_or_else(|error| unreachable(format!("{error:#}")))
    }

    /// Has a running daemon read the person's files again, so that a change holds for the very next event.
    /// One that is out of reach sees the change for itself.
    pub(super) fn reload(&self) {
        let attempt = || match reach(&self.home, false)? {
            Reach::Daemon(stream) => self.send::<DaemonInfo>(stream, &Request::Reload).map(drop),
            Reach::Absent | Reach::Stopped | Reach::Refused | Reach::Frozen => Ok(()),
        };
        if let Err(error) = again_if_cut_off(attempt) {
            output::warn(format!("this is saved, but may not hold yet: {error:#}"));
        }
    }

    /// Losing a receipt never fails its operation.
    pub(super) fn tell_done(&self, receipt: Receipt) {
        if !is_unseen() {
            self.ask(&Request::Done { receipt }, true);
        }
    }

    /// `None` if the daemon is out of reach, and the request waits in the inbox.
    pub(super) fn post(
        &self,
        project: &Project,
        checkpoint: Option<CheckpointUpdate>,
        import: Option<WaitingPacket>,
    ) -> Result<Option<Option<Checkpoint>>> {
        let request = HandoffRequest {
            checkpoint,
            import,
            is_unseen: is_unseen(),
        };
        match reach(&self.home, true)? {
            Reach::Daemon(stream) => self.send(stream, &Request::Handoff(request.into())).map(Some),
            _ => inbox::leave(project, &request).map(|()| None),
        }
    }

    /// For what only a running daemon can do. It waits for as long as that takes.
    pub(super) fn require<T: DeserializeOwned>(&self, request: &Request) -> Result<T> {
        match reach(&self.home, true)? {
            Reach::Daemon(stream) => self.exchange(stream, request),
            Reach::Refused => bail!("a sandbox refuses the daemon's socket. Run this outside it"),
            Reach::Frozen => bail!(no_answer()),
            _ => bail!("the daemon was stopped. Run `wolfctl daemon start`"),
        }
    }

    /// As [`Self::sync`], for a report that goes on either way.
    pub(super) fn sync_or_warn(&self) {
        self.sync(true)
            .problems
            .iter()
            .for_each(|problem| eprintln!("wolfctl: {problem}"));
    }

    /// Lifts an earlier stop, and returns once the daemon answers.
    pub(super) fn start_daemon(&self) -> Result<DaemonInfo> {
        let _ = std::fs::remove_file(self.home.stopped_marker());
        again_if_cut_off(|| self.greet())
    }

    fn greet(&self) -> Result<DaemonInfo> {
        match reach(&self.home, true)? {
            Reach::Daemon(stream) => self.send(stream, &Request::Sync),
            Reach::Frozen => bail!(no_answer()),
            _ => bail!(
                "the daemon cannot be started from here: a sandbox refuses its socket, or {} cannot be written",
                self.home.dir().display()
            ),
        }
    }

    /// Asks over the socket and never signals: a process id could belong to anyone by now.
    pub(super) fn stop_daemon(&self) -> Result<()> {
        let mark = self
            .home
            .create()
            .and_then(|()| std::fs::write(self.home.stopped_marker(), ""));
        mark.with_context(|| format!("cannot write in {}", self.home.dir().display()))?;
        let started = Instant::now();
        while self.home.daemon_is_alive() {
            match self.home.connect_within(PATIENCE) {
                _ if started.elapsed() > PATIENCE => {
                    bail!(Error::environment("the daemon did not stop").hint(HOW_TO_END_THE_DAEMON))
                }
                Ok(stream) => drop(self.send::<DaemonInfo>(stream, &Request::Stop)),
                Err(error) if !home::is_absent(&error) => return Err(error).context("cannot reach the daemon"),
                Err(_) => {}
            }
            std::thread::sleep(RETRY);
        }
        Ok(())
    }
}
