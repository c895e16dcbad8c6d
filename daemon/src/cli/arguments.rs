//! Every command of wolfctl. Its help, man pages, completions and `docs/commands.md` all come from here.

use std::path::PathBuf;

use clap::{Parser, Subcommand};
use wolf_protocol::Release;

use super::range::Range;
use super::{
    bug, config, cron, daemon, dashboard, handoff, init, memory, merge, migrate, rule, service, switch, uninstall,
    usage,
};
use crate::app::reports::code::MAP_TOKENS;

/// Set up and inspect wolfd, the quiet middleware for coding agents.
#[derive(Parser)]
#[command(name = "wolfctl", version = &*Release::current().to_string().leak())]
#[command(after_help = "Start with `wolfctl init` in a project, then `wolfctl status`.")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Report as JSON
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Replay your own agent logs, and say what wolfd would have kept out of context
    #[command(after_help = "It works before `wolfctl init`, changes nothing, and runs nothing from a log.")]
    Estimate,
    /// Enrol this project and register the hooks
    Init(init::Options),
    /// Remove what init added, or wolfd itself, and keep the knowledge files in .wolf/
    Uninstall(uninstall::Options),
    /// Show whether hooks are arriving; exit 1 on a problem
    Status {
        /// One line for each enrolled project
        #[arg(long)]
        all: bool,
    },
    /// Switch wolfd off in this project; approved blocks stay in force
    #[command(after_help = switch::OFF_HELP)]
    Off(switch::OffOptions),
    /// Switch wolfd on again in this project
    On {
        /// In every project, whichever way each was switched off
        #[arg(long)]
        all: bool,
    },
    /// See and change settings
    #[command(subcommand)]
    Config(config::Command),
    /// Open the local dashboard for all projects
    Dashboard(dashboard::Options),
    /// Locate code by a name, a path, some words or a sentence
    #[command(
        after_help = "Examples:\n  wolfctl find parseConfig\n  wolfctl find retry a failed upload\n  wolfctl find --file src/app.ts\n\nEach line is path:lines, kind, name and ~estimated tokens, best first."
    )]
    Find {
        /// A name, part of a path, or words
        #[arg(required = true)]
        query: Vec<String>,
        /// Print one file's entry: its description, imports and signatures
        #[arg(long)]
        file: bool,
    },
    /// Print definitions with their doc comments and line numbers
    #[command(
        after_help = "Examples:\n  wolfctl show parseConfig Job.run\n  wolfctl show src/app.ts:120\n\nIt exits with 1 if a name is unknown or ambiguous, and still prints the others."
    )]
    Show {
        /// A name, Type.method, PATH:NAME, PATH:LINE or a symbol's id
        #[arg(required = true, value_name = "NAME")]
        targets: Vec<String>,
    },
    /// List the calls and other uses of a definition
    #[command(
        after_help = "Examples:\n  wolfctl refs Job.run\n  wolfctl refs src/app.ts:120\n\nA use is certain if imports, scopes and evident types lead to the definition, and possible otherwise."
    )]
    Refs {
        /// A name, Type.method, PATH:NAME, PATH:LINE or a symbol's id
        #[arg(value_name = "NAME")]
        target: String,
    },
    /// List the symbols that your changes touch, who uses them, and the tests that reach them
    #[command(after_help = "Examples:\n  wolfctl impact\n  wolfctl impact main")]
    Impact {
        /// Take in the commits since this one too. A branch counts from where yours left it
        #[arg(value_name = "REV")]
        revision: Option<String>,
    },
    /// Show the files that matter most to this session
    #[command(after_help = "Example:\n  wolfctl map --focus billing --budget 500")]
    Map {
        /// The most tokens to print
        #[arg(long, default_value_t = MAP_TOKENS)]
        budget: usize,
        /// Favour the files that match these words
        #[arg(long, num_args = 1..)]
        focus: Vec<String>,
    },
    /// Bring the index and the committed listing of files up to date
    Scan {
        /// Write nothing; exit 1 if the index is stale
        #[arg(long)]
        check: bool,
    },
    /// Turn OpenWolf's full anatomy files into a short listing that merges
    Migrate(migrate::Options),
    /// Merge a file of .wolf/ entry by entry; git runs this
    #[command(hide = true)]
    MergeDriver(merge::Files),
    /// Add, list and review the project's rules
    #[command(subcommand)]
    Rule(rule::Command),
    /// Record and search past fixes
    #[command(subcommand)]
    Bug(bug::Command),
    /// Keep the session journal
    #[command(subcommand)]
    Memory(memory::Command),
    /// Carry work across compactions, sessions and agents
    #[command(subcommand)]
    Handoff(handoff::Command),
    /// See or run the daemon's jobs
    #[command(subcommand)]
    Cron(cron::Command),
    /// Serve the project's tools to an agent, over MCP on stdio
    Mcp,
    /// Show what wolfd has done in this project
    Activity,
    /// Show what wolfd did with the latest events, or left alone, and why
    #[command(after_help = "Example:\n  wolfctl explain --last 5")]
    Explain {
        /// How many to show; the latest 1,000 are kept
        #[arg(long, default_value_t = 20, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
        last: u32,
    },
    /// Show measured tokens and their cost
    Usage(usage::Options),
    /// Show which costs could be avoided and how, and where the tokens went
    #[command(after_help = "Example:\n  wolfctl report --all --since 30d")]
    Report(Range),
    /// Start, stop or look at the daemon
    #[command(subcommand)]
    Daemon(daemon::Command),
    /// Run the daemon under the user's service manager
    #[command(subcommand)]
    Service(service::Command),
    /// Install a release archive, or show the state of updates
    #[command(alias = "self-update")]
    Upgrade(service::Upgrade),
    /// Renew the registrations of every enrolled project
    Update {
        /// Only the project whose folder has this name
        #[arg(long)]
        project: Option<String>,
        /// Say what would change, and change nothing
        #[arg(long)]
        dry_run: bool,
        /// Only list the projects
        #[arg(long)]
        list: bool,
    },
    /// Give the project back to OpenWolf, keeping whatever is newer than the takeover
    Restore {
        /// Undo only back to the backup with this name [default: all]
        backup: Option<String>,
        /// Say what would change, and change nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Archive old journal blocks, rescan, and drop records that are past their limits
    Maintenance {
        /// Say what would be archived, and change nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// OpenWolf's spelling of `status`
    #[command(hide = true)]
    Operations {
        #[arg(value_parser = ["doctor"])]
        operation: String,
    },
    /// Print every command's help as Markdown
    Manual {
        /// Write man pages into this folder instead
        #[arg(long)]
        man: Option<PathBuf>,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

impl Command {
    /// Whether it works on the knowledge files in `.wolf/`.
    pub fn needs_memory(&self) -> bool {
        matches!(
            self,
            Self::Rule(_)
                | Self::Bug(_)
                | Self::Memory(_)
                | Self::Handoff(_)
                | Self::Migrate(_)
                | Self::Maintenance { .. }
        )
    }
}
