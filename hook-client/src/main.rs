//! wolf-hook: read an event from stdin, forward it, print the answer, exit 0.
//!
//! It never writes to stderr and never exits with another code, because agents take exit 2 as an
//! order to block the user's tool call.

// Rust's own start-up parses /proc/self/maps to guard the stack, which is a measurable part of a run.
#![no_main]

mod deadline;
mod platform;

use std::ffi::{c_char, c_int};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::time::Duration;

use wolf_protocol::envelope::{MAX_PAYLOAD, var};
use wolf_protocol::route::{self, Route};
use wolf_protocol::{Envelope, Home, Verb, frame, home, launch, project, spill};

use deadline::Deadline;

#[unsafe(no_mangle)]
extern "C" fn main(_argc: c_int, _argv: *const *const c_char) -> c_int {
    std::panic::set_hook(Box::new(|_| {}));
    let _ = std::panic::catch_unwind(run);
    0
}

fn run() -> Option<()> {
    let mut deadline = Deadline::start(route::DEADLINE);
    let agent = std::env::args_os()
        .nth(1)
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned();

    if matches!(&*agent, "--help" | "-h" | "--version") {
        let usage =
            "Agents run this with an event on stdin: wolf-hook [codex|opencode|statusline]. See `wolfctl --help`.";
        return writeln!(
            platform::stdout(),
            "wolf-hook {}\n{usage}",
            wolf_protocol::Release::current()
        )
        .ok();
    }
    let mut payload = Vec::with_capacity(16 << 10);
    let reading = deadline
        .bound_waiting(platform::stdin())
        .take(MAX_PAYLOAD as u64 + 1)
        .read_to_end(&mut payload);
    let route = if payload.len() > MAX_PAYLOAD {
        Err("over 16 MiB")
    } else {
        Route::of(&agent, &payload).ok_or(if reading.is_ok() { "not JSON" } else { "stdin stalled" })
    };

    let stated_cwd = route
        .as_ref()
        .ok()
        .and_then(|route| route.cwd.as_ref())
        .map(PathBuf::from);
    let cwd = stated_cwd
        .filter(|cwd| cwd.is_absolute())
        .or_else(|| std::env::current_dir().ok())?;
    project::find_root(&cwd)?;
    let home = Home::from_env()?;

    let (envelope, waits_for_start) = match route {
        Ok(route) => {
            deadline.extend(route.deadline);
            (Envelope::new(route.verb, &agent, &cwd, payload), route.waits_for_start)
        }
        Err(reason) => (Envelope::new(Verb::REJECT, &agent, &cwd, reason.into()), false),
    };
    deliver(&home, envelope, waits_for_start, &deadline);
    Some(())
}

fn deliver(home: &Home, mut envelope: Envelope, waits_for_start: bool, deadline: &Deadline) {
    let mut outcome = exchange(home, &envelope, deadline);
    let is_absent = |outcome: &io::Result<()>| outcome.as_ref().is_err_and(home::is_absent);
    if is_absent(&outcome) {
        let started = launch::on_demand(home).unwrap_or(false);
        while started && waits_for_start && is_absent(&outcome) && !deadline.has_passed() {
            std::thread::sleep(Duration::from_millis(3));
            outcome = exchange(home, &envelope, deadline);
        }
    }
    if outcome.is_err() {
        if deadline.has_passed() && !is_absent(&outcome) {
            envelope.vars.push((var::LATE.to_owned(), "1".to_owned()));
        }
        platform::disarm();
        let _ = spill::write(home, &envelope);
    }
}

fn exchange(home: &Home, envelope: &Envelope, deadline: &Deadline) -> io::Result<()> {
    let mut stream = deadline.bound(home.connect()?);
    stream.write_all(&frame::encode(envelope))?;
    if envelope.verb != Verb::ASK {
        return Ok(());
    }
    let reply = frame::read_reply(&mut stream)?;
    if !reply.is_empty() && deadline.bound(platform::stdout()).write_all(&reply).is_ok() {
        // The daemon has the event either way; without this it only books nothing for the reply.
        let _ = stream
            .into_inner()
            .write_all(&frame::encode(&envelope.acknowledgement()));
    }
    Ok(())
}
