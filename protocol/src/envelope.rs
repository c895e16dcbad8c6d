//! The one message that clients send. Its layout is frozen: bincode cannot gain fields, and old and
//! new binaries meet in both directions. New facts travel as extra `vars` pairs.

use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::str::FromStr;
use std::time::{SystemTime, UNIX_EPOCH};

use bincode::{Decode, Encode};

/// The largest payload that a client forwards.
pub const MAX_PAYLOAD: usize = 16 << 20;

/// Names in [`Envelope::vars`].
pub mod var {
    /// Set by a registration that travels in git, so that the daemon can tell it from a local one.
    pub const SHARED: &str = "WOLF_SHARED";
    /// Present on a call that says it comes from the user's global hooks.
    pub const GLOBAL: &str = "WOLF_GLOBAL";
    /// The folder of the sending binary, where a newer daemon would be found.
    pub const BIN_DIR: &str = "WOLF_BIN_DIR";
    /// The canonical root of the sender's project, so that the daemon can route the event without a look at the disk.
    pub const ROOT: &str = "WOLF_ROOT";
    /// Present on a record that was spilled because the deadline passed.
    pub const LATE: &str = "WOLF_LATE";
    /// Milliseconds that replace every deadline.
    pub const DEADLINE: &str = "WOLF_DEADLINE_MS";
    /// Switches wolfd off for one run of an agent. Its events still travel, since approved blocks hold.
    pub const OFF: &str = "WOLF_OFF";

    /// The only variables that leave a hook's environment, which also holds API keys.
    pub const FORWARDED: [&str; 29] = [
        SHARED,
        DEADLINE,
        OFF,
        "OPENWOLF_VISIBILITY",
        "AI_AGENT",
        "CLAUDE_CODE_DISABLE_AUTO_MEMORY",
        "CLAUDE_CODE_ENTRYPOINT",
        "CLAUDE_CODE_MANAGED_SETTINGS_PATH",
        "CLAUDE_CODE_PLUGIN_CACHE_DIR",
        "CLAUDE_CODE_PLUGIN_DIRS",
        "CLAUDE_CODE_REMOTE",
        "CLAUDE_CODE_REMOTE_MEMORY_DIR",
        "CLAUDE_CODE_SIMPLE",
        "CLAUDE_CONFIG_DIR",
        "CLAUDE_COWORK_MEMORY_PATH_OVERRIDE",
        "CLAUDE_PID",
        "CLAUDE_PROJECT_DIR",
        "CODEX_HOME",
        "COPILOT_HOME",
        "COPILOT_PROJECT_DIR",
        "GEMINI_CLI_HOME",
        "GEMINI_CLI_SYSTEM_DEFAULTS_PATH",
        "GEMINI_CLI_SYSTEM_SETTINGS_PATH",
        "GEMINI_SESSION_ID",
        "GROK_HOME",
        "GROK_HOOK_EVENT",
        "OPENCODE_DB",
        "XDG_CONFIG_HOME",
        "XDG_DATA_HOME",
    ];
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Envelope {
    pub version: Release,
    pub id: EventId,
    /// Microseconds since the Unix epoch, on the client's clock.
    pub sent_at: i64,
    /// The client's argument: empty, an agent's name, or `statusline`.
    pub agent: String,
    pub verb: Verb,
    pub cwd: String,
    pub vars: Vec<(String, String)>,
    pub payload: Vec<u8>,
}

/// A number rather than an enum, so that a verb from a later release still decodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Verb(u8);

impl Verb {
    /// An event that expects no reply.
    pub const TELL: Self = Self(0);
    /// An event whose client waits for a reply.
    pub const ASK: Self = Self(1);
    /// The reply to the ask with this id was printed.
    pub const ACK: Self = Self(2);
    /// Input that was not forwarded; the payload says why.
    pub const REJECT: Self = Self(3);
    /// A `wolfctl` request; the payload is JSON.
    pub const CONTROL: Self = Self(4);
}

impl Envelope {
    pub fn new(verb: Verb, agent: &str, cwd: &Path, payload: Vec<u8>) -> Self {
        let sent_at = now_micros();
        let forwarded = var::FORWARDED
            .iter()
            .filter_map(|&name| Some((name.to_owned(), std::env::var(name).ok()?)));
        let bin_dir = crate::launch::bin_dir().map(|dir| (var::BIN_DIR.to_owned(), dir.to_string_lossy().into_owned()));
        Self {
            version: Release::current(),
            id: EventId::new(sent_at),
            sent_at,
            agent: agent.to_owned(),
            verb,
            cwd: cwd.to_string_lossy().into_owned(),
            vars: forwarded.chain(bin_dir.ok()).collect(),
            payload,
        }
    }

    pub fn var(&self, name: &str) -> Option<&str> {
        self.vars
            .iter()
            .find(|(key, value)| key == name && !value.is_empty())
            .map(|(_, value)| value.as_str())
    }

    pub fn acknowledgement(&self) -> Self {
        let (agent, cwd, vars, payload) = Default::default();
        Self {
            verb: Verb::ACK,
            agent,
            cwd,
            vars,
            payload,
            ..*self
        }
    }
}

pub fn now_micros() -> i64 {
    SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .map_or(0, |elapsed| elapsed.as_micros() as i64)
}

/// Unique per event, and ordered by time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub struct EventId(pub u128);

impl EventId {
    pub fn new(micros: i64) -> Self {
        Self((micros as u128) << 64 | u128::from(RandomState::new().hash_one(micros)))
    }
}

impl fmt::Display for EventId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub struct Release(pub u16, pub u16, pub u16);

impl Release {
    /// Read from a marker in the binary, so that an installed file can be identified without running it.
    pub fn current() -> Self {
        let marker = std::hint::black_box(concat!("wolfd-release/", env!("CARGO_PKG_VERSION")));
        marker
            .rsplit('/')
            .next()
            .and_then(|text| text.parse().ok())
            .unwrap_or_default()
    }
}

impl FromStr for Release {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut parts = text.trim().split(['.', '-', '+']);
        let mut next = || parts.next().unwrap_or_default().parse();
        Ok(Self(next()?, next()?, next()?))
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.0, self.1, self.2)
    }
}
