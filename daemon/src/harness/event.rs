//! What happened in an agent, in terms that belong to no agent.

use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use super::host::Host;
use crate::ledger::PlanLimit;
use crate::ledger::outlook::Standing;
use crate::memory::instructions::Layout;
use crate::memory::todos::TodoChange;

/// What an agent lets a hook do.
#[derive(Debug)]
pub struct Abilities {
    pub name: &'static str,
    /// A result can be replaced before the model sees it.
    pub replaces_output: bool,
    /// A batch event later shows what the model really received.
    pub reports_batches: bool,
    /// It may prune or undo earlier turns, and nothing that we see says so.
    pub drops_results_between_prompts: bool,
    /// The instruction files that it loads along with a source file, and drops at compaction.
    pub instructions: Layout,
    /// A start event follows each compaction.
    pub restarts_after_compaction: bool,
    /// A note from a session's start is still there once the session is resumed.
    pub keeps_start_note_on_resume: bool,
    /// An event comes as a subagent starts.
    pub announces_subagents: bool,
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
        let instructions = Layout {
            nested: &[],
            scoped_folder: None,
            kept_at_compaction: 0,
        };
        Self {
            name,
            replaces_output: false,
            reports_batches: false,
            drops_results_between_prompts: false,
            instructions,
            restarts_after_compaction: false,
            keeps_start_note_on_resume: true,
            announces_subagents: true,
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
    /// How long its client waits for a reply, if the user has chosen that.
    pub chosen_deadline: Option<Duration>,
    pub host: Box<dyn Host>,
    pub kind: Kind,
}

#[derive(Debug)]
pub enum Kind {
    SessionStart(Start),
    SubagentStart,
    /// As the agent sent it. `prompts::own_words` gives what a person typed.
    Prompt(String),
    BeforeTool(Call),
    AfterTool(Call, Outcome),
    /// The results of one model response, as the model gets them.
    Batch(Vec<Delivery>),
    BeforeCompaction,
    /// The model finished a text. Only a summary may have notes added to it.
    TextWritten,
    StatusLine(Box<Gauge>),
    TurnEnd,
    SessionEnd,
    Other,
}

/// An agent's own figures, as it gives them to its status line.
#[derive(Debug, Default)]
pub struct Gauge {
    /// Whether it gives the size of its context at all.
    pub gives_context: bool,
    /// `None` before the first reply, and straight after a compaction.
    pub standing: Option<Standing>,
    pub limits: Vec<PlanLimit>,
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

/// The part of a file that a read asked for.
#[derive(Clone, Debug)]
pub struct ReadRange {
    /// As the tool was given it. Empty for the whole file.
    pub words: String,
    pub first_line: u64,
}

impl ReadRange {
    /// For a tool that is given the first line and the last.
    pub fn of_lines(first: Option<u64>, last: Option<u64>) -> Self {
        let words = match (first, last) {
            (None, None) => String::new(),
            (Some(first), None) => format!("from line {first}"),
            (first, Some(last)) => format!("lines {}-{last}", first.unwrap_or(1)),
        };
        let first_line = first.unwrap_or(1);
        Self { words, first_line }
    }

    pub fn is_whole(&self) -> bool {
        self.words.is_empty()
    }

    pub fn skips_the_top(&self) -> bool {
        self.first_line > 1
    }
}

#[derive(Clone, Debug)]
pub enum Tool {
    /// Bash, or a shell like it.
    Shell {
        command: String,
    },
    PowerShell {
        command: String,
    },
    Read {
        path: PathBuf,
        range: ReadRange,
    },
    /// A tool of the agent's own. `search` is its name and what it was given.
    Search {
        search: String,
        lists_files: bool,
    },
    Edit(Vec<FileEdit>),
    Other,
}

impl Tool {
    /// For an agent that runs its commands in PowerShell on Windows, whatever it calls the tool.
    pub fn in_native_shell(command: &str) -> Self {
        let command = command.to_owned();
        if crate::platform::SHELL_IS_POWERSHELL {
            Self::PowerShell { command }
        } else {
            Self::Shell { command }
        }
    }

    pub fn is_shell(&self) -> bool {
        matches!(self, Self::Shell { .. } | Self::PowerShell { .. })
    }
}

#[derive(Clone, Debug)]
pub struct FileEdit {
    pub path: PathBuf,
    pub changes: Vec<TextChange>,
    /// In a notebook, the cell whose text is replaced. Empty for a new cell.
    pub cell: Option<String>,
}

/// One stretch of a file's text.
#[derive(Clone, Debug, PartialEq)]
pub struct TextChange {
    /// `None` stands for whatever the file holds now.
    pub before: Option<String>,
    pub after: String,
}

impl TextChange {
    pub fn replacing(before: &str, after: &str) -> Self {
        Self {
            before: Some(before.to_owned()),
            after: after.to_owned(),
        }
    }
}

impl FileEdit {
    pub fn whole(path: PathBuf, text: &str) -> Self {
        let change = TextChange {
            before: None,
            after: text.to_owned(),
        };
        Self {
            path,
            changes: vec![change],
            cell: None,
        }
    }

    /// The file's new text, if the edit gives all of it.
    pub fn whole_text(&self) -> Option<&str> {
        let is_notebook = self.path.extension().is_some_and(|extension| extension == "ipynb");
        match &self.changes[..] {
            [TextChange { before: None, after }] if !is_notebook => Some(after),
            _ => None,
        }
    }

    pub fn replacing<'a>(path: PathBuf, pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        Self {
            path,
            changes: pairs
                .into_iter()
                .map(|(before, after)| TextChange::replacing(before, after))
                .collect(),
            cell: None,
        }
    }
}

#[derive(Clone, Debug)]
pub enum Outcome {
    /// Also for a search tool, whose result is text of the same kinds.
    Shell(ShellResult),
    Read(ReadResult),
    /// The agent answered a repeated read by itself, with none of the file.
    Unchanged,
    Edited,
    TodosChanged(TodoChange),
    /// A tool other than the shell failed.
    Failed,
    Other,
}

#[derive(Clone, Debug)]
pub struct ReadResult {
    /// Without line numbers.
    pub content: String,
    pub first_line: usize,
    /// As far as the payload shows, the model gets exactly these lines.
    pub is_verbatim: bool,
    pub is_replaceable: bool,
    /// Repeating the read might not give the file again.
    pub agent_answers_repeats: bool,
}

#[derive(Clone, Debug, Default)]
pub struct ShellResult {
    /// Standard output and error together, as far as the agent passed them on.
    pub text: String,
    /// Where the agent saved the whole of an output that it cut.
    pub full_output: Option<PathBuf>,
    /// The output in the command's own layout, where the agent has given `text` another.
    pub as_printed: Option<String>,
    /// Set when the model gets a preview of this many bytes instead of `text`.
    pub preview: Option<usize>,
    /// False for a failure, an interruption or an image.
    pub is_replaceable: bool,
    /// `None` where the agent does not say, or the command has not finished.
    pub has_failed: Option<bool>,
}

#[derive(Debug)]
pub struct Delivery {
    pub call_id: String,
    /// The call as the model made it.
    pub tool: Tool,
    pub text: String,
    /// The agent found the call invalid, and did not run it.
    pub is_refused: bool,
    /// The agent put a preview of its own in the result's place.
    pub is_preview: bool,
    pub todo_change: Option<TodoChange>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Replacement {
    /// Stands in for the output of a command or a search.
    Text(String),
    /// The positions of the lines of a read that stay. They keep their numbers.
    Lines(Range<usize>),
}

/// No opinion is the default, and prints nothing.
#[derive(Debug, Default, PartialEq)]
pub struct Reply {
    /// For the model.
    pub notes: Vec<String>,
    pub replacement: Option<Replacement>,
    /// Refuses the call, and tells the model why.
    pub denial: Option<String>,
    /// For the person, never the model.
    pub notice: Option<String>,
}
