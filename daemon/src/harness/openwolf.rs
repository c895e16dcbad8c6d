//! What OpenWolf 2.5.2 wrote into a project for one agent, which a takeover removes.

/// Paths are relative to the project.
#[derive(Default)]
pub struct OpenWolfFiles {
    /// Settings files that may hold its hooks.
    pub settings: Vec<String>,
    pub plugin: Option<OpenWolfPlugin>,
    /// Context files that may hold its block of instructions.
    pub context_files: Vec<String>,
    /// Files of instructions that are wholly its own.
    pub rules: &'static [GeneratedFile],
    /// Where it put the agent's copy of its `handoff` command.
    pub handoff_command: Option<&'static str>,
    /// The keys of its `config.json` that say where some of these files are.
    pub config_keys: &'static [&'static str],
    /// The usage in its ledger was measured in this agent's logs, whichever agent it took a session for.
    pub is_measured: bool,
}

pub struct OpenWolfPlugin {
    /// The file that the agent loads.
    pub entry: String,
    pub modules: Vec<String>,
}

/// It goes only while it is as OpenWolf wrote it.
#[derive(Clone, Copy)]
pub struct GeneratedFile {
    pub name: &'static str,
    /// As `text::short_hash` gives it.
    pub hash: &'static str,
    /// Nothing else shows that OpenWolf served the agent.
    pub is_registration: bool,
}
