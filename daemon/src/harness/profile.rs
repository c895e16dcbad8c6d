//! The plain facts about an agent.

use super::event::Abilities;

pub struct Profile {
    /// With the agent's name.
    pub abilities: &'static Abilities,
    pub hooks: Hooks,
    pub detection: Detection,
    /// Those that it sets for the commands that it runs.
    pub shell_variables: &'static [&'static str],
    /// The one of them that names the session.
    pub session_variable: Option<&'static str>,
}

/// How its events reach wolfd.
#[derive(Clone, Copy, PartialEq)]
pub enum Hooks {
    /// They do not. It only reads a context file that points at `wolfctl`.
    None,
    Own,
    /// It runs the hooks that are registered for the agent of this name.
    RegisteredFor(&'static str),
}

/// When `init` sets it up without being asked to.
pub enum Detection {
    Always,
    /// Where its program is on the path, or its settings are in the user's home.
    Installed {
        program: &'static str,
        settings: &'static str,
    },
}
