//! `wolfctl mcp`: the same answers as the commands give, as MCP tools over stdio.

use anyhow::{Result, bail};
use rmcp::handler::server::wrapper::Parameters;
use rmcp::schemars::{self, JsonSchema};
use rmcp::{ServerHandler, ServiceExt, tool, tool_handler, tool_router};
use serde::Deserialize;

use super::bug::{self, NewBug};
use super::code;
use super::invocation::Invocation;
use crate::app::reports::code::{Answer, FIND_TOKENS, FileEntry, Found, MAP_TOKENS};
use crate::project::Project;
use crate::text;

#[derive(Deserialize, JsonSchema)]
struct Query {
    query: String,
}

#[derive(Deserialize, JsonSchema)]
struct File {
    path: String,
}

#[derive(Deserialize, JsonSchema)]
struct Name {
    /// NAME, Type.method or PATH:LINE
    name: String,
}

#[derive(Deserialize, JsonSchema)]
struct Since {
    /// By default, the uncommitted changes
    rev: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Names {
    /// Each is NAME, Type.method or PATH:LINE
    names: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Overview {
    /// In tokens
    budget: Option<usize>,
    focus: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Id {
    id: String,
}

const LONGEST_LISTING: usize = 8000;

struct Server {
    invocation: Invocation,
}

fn with_warnings<T>(answer: Answer<T>, as_text: impl FnOnce(&T) -> String) -> String {
    as_text(&answer.value) + &answer.stale.join("\n")
}

impl Server {
    /// An error goes to the model as the tool's result.
    fn reply(&self, answer: impl FnOnce(&Invocation, &Project) -> Result<String>) -> Result<String, String> {
        let outcome = self
            .invocation
            .project()
            .and_then(|project| answer(&self.invocation, &project));
        outcome.map_err(|error| format!("{error:#}"))
    }
}

#[tool_router]
impl Server {
    #[tool(
        description = "Locate code by name, path or a sentence. Gives path:lines, best first.",
        annotations(read_only_hint = true)
    )]
    fn find(&self, Parameters(Query { query }): Parameters<Query>) -> Result<String, String> {
        self.reply(|invocation, project| {
            let found = code::ask(invocation, project, |code| code.find(&query))?;
            Ok(with_warnings(found, Found::text))
        })
    }

    #[tool(
        description = "Print just these definitions, with line numbers.",
        annotations(read_only_hint = true)
    )]
    fn show(&self, Parameters(Names { names }): Parameters<Names>) -> Result<String, String> {
        self.reply(|invocation, project| {
            let shown = code::ask(invocation, project, |code| code.show(&invocation.cwd, &names))?;
            let failures: String = shown
                .value
                .failed
                .iter()
                .map(|failure| format!("{}\n", failure.error))
                .collect();
            let have_all_failed = shown.value.failed.len() == names.len();
            let text = with_warnings(shown, |shown| shown.text() + &failures);
            if have_all_failed {
                bail!(text);
            }
            Ok(text)
        })
    }

    #[tool(
        description = "List the calls and other uses of a definition.",
        annotations(read_only_hint = true)
    )]
    fn refs(&self, Parameters(Name { name }): Parameters<Name>) -> Result<String, String> {
        self.reply(|invocation, project| {
            let uses = code::ask(invocation, project, |code| code.references(&invocation.cwd, &name))?;
            Ok(with_warnings(uses, |uses| uses.text(&project.root, &name, FIND_TOKENS)))
        })
    }

    #[tool(
        description = "What your changes touch, its users, and the tests to run.",
        annotations(read_only_hint = true)
    )]
    fn impact(&self, Parameters(Since { rev }): Parameters<Since>) -> Result<String, String> {
        self.reply(|invocation, project| {
            let impact = code::ask(invocation, project, |code| code.impact(rev.as_deref()))?;
            Ok(with_warnings(impact, |impact| impact.text(FIND_TOKENS)))
        })
    }

    #[tool(
        description = "One file's signatures, with their lines.",
        annotations(read_only_hint = true)
    )]
    fn outline(&self, Parameters(File { path }): Parameters<File>) -> Result<String, String> {
        self.reply(|invocation, project| {
            let file = code::ask(invocation, project, |code| code.file(&invocation.cwd, &path))?;
            Ok(with_warnings(file, FileEntry::text))
        })
    }

    #[tool(
        description = "Search this project's past errors and their fixes.",
        annotations(read_only_hint = true)
    )]
    fn bug_search(&self, Parameters(Query { query }): Parameters<Query>) -> Result<String, String> {
        self.reply(|invocation, project| Ok(bug::list(invocation, project, Some(&query))?.text()))
    }

    #[tool(description = "List the recorded fixes.", annotations(read_only_hint = true))]
    fn bug_list(&self) -> Result<String, String> {
        self.reply(|invocation, project| {
            let listing = bug::list(invocation, project, None)?.text();
            Ok(text::clip(&listing, LONGEST_LISTING).into_owned())
        })
    }

    #[tool(
        description = "Record an error that you fixed.",
        annotations(destructive_hint = false)
    )]
    fn bug_add(&self, Parameters(new): Parameters<NewBug>) -> Result<String, String> {
        self.reply(|invocation, project| Ok(bug::recorded(&bug::add(invocation, project, new)?)))
    }

    #[tool(description = "Remove a recorded fix that is wrong.")]
    fn bug_remove(&self, Parameters(Id { id }): Parameters<Id>) -> Result<String, String> {
        self.reply(|invocation, project| Ok(bug::removed(&bug::remove(invocation, project, &id)?)))
    }

    #[tool(
        description = "The project's most important files.",
        annotations(read_only_hint = true)
    )]
    fn map(&self, Parameters(Overview { budget, focus }): Parameters<Overview>) -> Result<String, String> {
        self.reply(|invocation, project| {
            let focus = focus.unwrap_or_default();
            let map = code::session_map(invocation, project, &focus, budget.unwrap_or(MAP_TOKENS))?;
            Ok(with_warnings(map, |map| map.text.clone()))
        })
    }
}

#[tool_handler(name = "wolfd")]
impl ServerHandler for Server {}

pub fn serve(invocation: Invocation) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    runtime.block_on(async {
        let session = Server { invocation }.serve(rmcp::transport::stdio()).await?;
        session.waiting().await?;
        Ok(())
    })
}
