//! wolf-hook: read an event from stdin, forward it, print the answer, exit 0.
//!
//! It never writes to stderr and never exits with another code, because agents take exit 2 as an
//! order to block the user's tool call.

// Rust's own start-up parses /proc/self/maps to guard the stack, which is a measurable part of a run.
#![no_main]

mod deadline;
mod delivery;
mod input;
mod platform;
mod root;

use std::ffi::{c_char, c_int};
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use wolf_protocol::envelope::var;
use wolf_protocol::misses::Misses;
use wolf_protocol::route::{self, Route};
use wolf_protocol::{Envelope, Home, Release, Verb, global};

use delivery::Delivery;
use input::Input;
use root::Root;

const USAGE: &str = "Agents run this with an event on stdin: wolf-hook [AGENT|statusline]. See `wolfctl --help`.";

#[unsafe(no_mangle)]
extern "C" fn main(_argc: c_int, _argv: *const *const c_char) -> c_int {
    std::panic::set_hook(Box::new(|_| {}));
    let _ = std::panic::catch_unwind(run);
    0
}

fn run() -> Option<()> {
    platform::prepare();
    let argument = std::env::args_os().nth(1).unwrap_or_default();
    let agent = argument.to_string_lossy();
    if matches!(&*agent, "--help" | "-h" | "--version") {
        return writeln!(platform::stdout(), "wolf-hook {}\n{USAGE}", Release::current()).ok();
    }

    let Input { payload, route } = input::read(&agent).unwrap_or_else(rejection);
    let stated_cwd = route.cwd.map(PathBuf::from).filter(|cwd| cwd.is_absolute());
    let cwd = stated_cwd.or_else(|| std::env::current_dir().ok())?;
    let home = Home::from_env()?;

    let mut envelope = Envelope::new(route.verb, &agent, &cwd, payload);
    if std::env::args_os().nth(2).is_some_and(|word| word == global::ARGUMENT) {
        envelope.vars.push((var::GLOBAL.to_owned(), "1".to_owned()));
    }
    let root = Root::of(&home, &cwd, &envelope)?;
    if let Some(root) = root.path.to_str().filter(|_| root.is_settled) {
        envelope.vars.push((var::ROOT.to_owned(), root.to_owned()));
    }
    let delivery = Delivery {
        misses: Misses::of(&home, &root.path),
        allowed: chosen_deadline().unwrap_or(route.deadline),
        waits_for_start: route.waits_for_start,
        home,
        envelope,
    };
    delivery.run();
    Some(())
}

/// Input that is no event is counted by the daemon, under its reason.
fn rejection(reason: &str) -> Input {
    let route = Route {
        verb: Verb::REJECT,
        deadline: route::DEADLINE,
        waits_for_start: false,
        cwd: None,
    };
    Input {
        payload: reason.into(),
        route,
    }
}

fn chosen_deadline() -> Option<Duration> {
    let millis: u32 = std::env::var("WOLF_DEADLINE_MS").ok()?.trim().parse().ok()?;
    Some(Duration::from_millis(millis.into()))
}
