//! What happened in an agent, in terms that belong to no agent.

use std::path::PathBuf;

use crate::memory::instructions::Layout;

/// What an agent lets a hook do.
#[derive(Debug)]
pub struct Abilities {
    pub name: &'static str,
    /// A shell result can be replaced before the model sees it.
    pub replaces_output: bool,
    /// A batch event later shows what the model really received.
    pub reports_batches: bool,
    /// The instruction files that it loads along with a source file, and drops at compaction.
    pub instructions: Layout,
    /// A start event follows each compaction.
    pub restarts_after_compaction: bool,
    /// Without one, files are read through the shell.
    pub has_read_tool: bool,
    pub notices: Notices,
}

/// How the person, as opposed to the model, can be told something.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Notices {
    None,
    Messages,
    Toasts,
}

impl Abilities {
    pub const fn bare(name: &'static str) -> Self {
        let instructions = Layout { nested: &[], scoped_folder: None, kept_at_compaction: 0 };
        Self {
            name,
            replaces_output: false,
            reports_batches: false,
            instructions,
            restarts_after_compaction: false,
            has_read_tool: true,
            notices: Notices::None,
        }
    }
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
    /// The folder of the agent's own memory for this project, at the start and end of a session.
    pub native_memory: Option<PathBuf>,
    /// The calling process asked for no receipts.
    pub is_unseen: bool,
    pub kind: Kind,
}

#[derive(Debug)]
pub enum Kind {
    SessionStart(Start),
    SubagentStart,
    /// What a person typed.
    Prompt(String),
    BeforeTool(Call),
    AfterTool(Call, Outcome),
    /// The results of one model response, as the model gets them.
    Batch(Vec<Delivery>),
    BeforeCompaction,
    /// The model finished a text. Only a summary may have notes added to it.
    TextWritten,
    StatusLine,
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
    /// Each stretch of text before and after. `None` stands for whatever the file holds now.
    pub changes: Vec<(Option<String>, String)>,
}

impl FileEdit {
    pub fn whole(path: PathBuf, text: &str) -> Self {
        Self { path, changes: vec![(None, text.to_owned())] }
    }

    pub fn replacing<'a>(path: PathBuf, pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        Self {
            path,
            changes: pairs.into_iter().map(|(before, after)| (Some(before.to_owned()), after.to_owned())).collect(),
        }
    }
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
    /// Where the agent saved the whole of an output that it cut.
    pub full_output: Option<PathBuf>,
    /// Set when the model gets a preview of this many bytes instead of `text`.
    pub preview: Option<usize>,
    /// False for a failure, an interruption, or a result that another hook rewrites.
    pub is_replaceable: bool,
    /// `None` where the agent does not say, or the command has not finished.
    pub has_failed: Option<bool>,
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
    /// For the person, never the model.
    pub notice: Option<String>,
}
