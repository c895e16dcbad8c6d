//! The answer of `wolfctl estimate`. All sizes are tokens, estimated from characters.

use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub struct Estimate {
    pub basis: String,
    pub logs: usize,
    /// Of any tool.
    pub results: i64,
    pub tokens: i64,
    /// With the default settings, less wolfd's own notes. An agent that takes no replacement adds nothing to it.
    pub kept_out: i64,
    /// The same, if every agent took replacements.
    pub kept_out_if_replaceable: i64,
    pub agents: Vec<AgentFigures>,
    /// The parts of `kept_out`, the largest first.
    pub kinds: Vec<KindFigures>,
    pub settings: Vec<SettingFigures>,
    /// What the figures leave out.
    pub notes: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct AgentFigures {
    pub agent: String,
    pub takes_replacements: bool,
    pub results: i64,
    pub tokens: i64,
    pub kept_out: i64,
    pub kept_out_if_replaceable: i64,
}

#[derive(Serialize, Deserialize)]
pub struct KindFigures {
    /// A family, `read`, or `notes` for what wolfd would have added.
    pub kind: String,
    /// That would have been shortened, or had a note.
    pub results: i64,
    pub kept_out: i64,
}

#[derive(Serialize, Deserialize)]
pub struct SettingFigures {
    /// In `.wolf/config.json`.
    pub key: String,
    pub value: String,
    /// Beyond the default settings.
    pub adds: i64,
    /// It refuses a read, and a recorded model cannot ask again as a real one might.
    pub is_upper_bound: bool,
}
