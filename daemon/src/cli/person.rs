//! Whether a person is at the keyboard. Only a person may review rules, or weaken what a review set up.

use std::io::{self, IsTerminal};

use crate::error::Error;
use crate::harness;

pub fn is_present() -> bool {
    ensure_present().is_ok()
}

pub fn ensure_present() -> Result<(), Error> {
    ensure_present_for("a review")
}

/// `what` is the subject of the refusal's sentence.
pub fn ensure_present_for(what: &str) -> Result<(), Error> {
    if harness::is_agent_shell() {
        return Err(
            Error::usage(format!("{what} cannot be done inside an agent's shell")).hint("Use your own terminal")
        );
    }
    if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        return Err(Error::usage(format!("{what} needs a person at a terminal")));
    }
    Ok(())
}

/// Anything but a yes is a no.
pub fn agrees(question: &str) -> io::Result<bool> {
    eprint!("{question} [y/N] ");
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
