//! What happened in an agent, in terms that belong to no agent.

use std::path::PathBuf;

/// What an agent lets a hook do.
#[derive(Debug)]
pub struct Abilities {
    pub name: &'static str,
    /// A shell result can be replaced before the model sees it.
    pub replaces_output: bool,
    /// A batch event later shows what the model really received.
    pub reports_batches: bool,
}

#[derive(Debug)]
pub struct Event {
    pub agent: &'static Abilities,
    /// The agent's own name for the event.
    pub name: String,
    pub session: String,
    /// Empty in the main conversation.
    pub subagent: String,
    pub cwd: PathBuf,
    /// Microseconds since the Unix epoch.
    pub at: i64,
    /// Whether a note in the reply would reach the model without forcing a turn.
    pub carries_notes: bool,
    pub kind: Kind,
}

#[derive(Debug)]
pub enum Kind {
    SessionStart(Start),
    BeforeTool(Call),
    AfterTool(Call, Outcome),
    /// The results of one model response, as the model gets them.
    Batch(Vec<Delivery>),
    BeforeCompaction,
    TurnEnd,
    SessionEnd,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Start {
    Fresh,
    /// Resumed or forked: the history is still there.
    Continued,
    Compacted,
}

#[derive(Debug)]
pub struct Call {
    pub id: String,
    pub tool: Tool,
}

#[derive(Debug)]
pub enum Tool {
    Shell { command: String },
    Read { path: PathBuf, is_whole: bool },
    Edit(Vec<FileEdit>),
    Other,
}

#[derive(Debug)]
pub struct FileEdit {
    pub path: PathBuf,
}

#[derive(Debug)]
pub enum Outcome {
    Shell(ShellResult),
    Read { content: String },
    Edited,
    Other,
}

#[derive(Debug, Default)]
pub struct ShellResult {
    /// Standard output and error together, as far as the agent passed them on.
    pub text: String,
    /// Set when the model gets a preview of a file instead of `text`.
    pub preview: Option<Preview>,
    /// False for a failure, an interruption, or a result that another hook rewrites.
    pub is_replaceable: bool,
}

#[derive(Debug)]
pub struct Preview {
    pub full_output: PathBuf,
    pub bytes: usize,
}

#[derive(Debug)]
pub struct Delivery {
    pub call_id: String,
    pub text: String,
}

/// No opinion is the default, and prints nothing.
#[derive(Debug, Default, PartialEq)]
pub struct Reply {
    /// For the model.
    pub notes: Vec<String>,
    /// Stands in for a shell result.
    pub replacement: Option<String>,
    /// Refuses the call, and tells the model why.
    pub denial: Option<String>,
}
