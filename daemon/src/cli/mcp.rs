//! `wolfctl mcp`: the same answers as the commands give, as MCP tools over stdio.

use anyhow::Result;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::schemars::{self, JsonSchema};
use rmcp::{ServerHandler, ServiceExt, tool, tool_handler, tool_router};
use serde::Deserialize;

use super::Invocation;
use super::bug::NewBug;
use crate::app::reports::code::{Answer, FileEntry, Found, MAP_TOKENS};
use crate::harness;
use crate::project::Project;

#[derive(Deserialize, JsonSchema)]
struct Query {
    query: String,
}

#[derive(Deserialize, JsonSchema)]
struct File {
    path: String,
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

struct Server(Invocation);

fn with_warnings<T>(answer: Answer<T>, as_text: impl FnOnce(&T) -> String) -> String {
    as_text(&answer.value) + &answer.stale.join("\n")
}

impl Server {
    /// An error goes to the model as the tool's result.
    fn reply(&self, answer: impl FnOnce(&Project) -> Result<String>) -> Result<String, String> {
        self.0
            .project()
            .and_then(|project| answer(&project))
            .map_err(|error| format!("{error:#}"))
    }
}

#[tool_router]
impl Server {
    #[tool(
        description = "Locate code by name, path or a sentence. Gives path:lines, best first.",
        annotations(read_only_hint = true)
    )]
    fn find(&self, Parameters(Query { query }): Parameters<Query>) -> Result<String, String> {
        self.reply(|project| {
            Ok(with_warnings(
                self.0.code(project, |code| code.find(&query))?,
                Found::text,
            ))
        })
    }

    #[tool(
        description = "One file's signatures, with their lines.",
        annotations(read_only_hint = true)
    )]
    fn outline(&self, Parameters(File { path }): Parameters<File>) -> Result<String, String> {
        self.reply(|project| {
            Ok(with_warnings(
                self.0.code(project, |code| code.file(&self.0.cwd, &path))?,
                FileEntry::text,
            ))
        })
    }

    #[tool(
        description = "Search this project's past errors and their fixes.",
        annotations(read_only_hint = true)
    )]
    fn bug_search(&self, Parameters(Query { query }): Parameters<Query>) -> Result<String, String> {
        self.reply(|project| Ok(self.0.bugs(project, Some(&query))?.text()))
    }

    #[tool(description = "List the recorded fixes.", annotations(read_only_hint = true))]
    fn bug_list(&self) -> Result<String, String> {
        self.reply(|project| Ok(crate::text::clip(&self.0.bugs(project, None)?.text(), LONGEST_LISTING).into_owned()))
    }

    #[tool(
        description = "Record an error that you fixed.",
        annotations(destructive_hint = false)
    )]
    fn bug_add(&self, Parameters(new): Parameters<NewBug>) -> Result<String, String> {
        self.reply(|project| Ok(format!("Recorded {}", self.0.add_bug(project, new)?.id)))
    }

    #[tool(description = "Remove a recorded fix that is wrong.")]
    fn bug_remove(&self, Parameters(Id { id }): Parameters<Id>) -> Result<String, String> {
        self.reply(|project| Ok(format!("Removed {}", self.0.remove_bug(project, &id)?.id)))
    }

    #[tool(
        description = "The project's most important files.",
        annotations(read_only_hint = true)
    )]
    fn map(&self, Parameters(Overview { budget, focus }): Parameters<Overview>) -> Result<String, String> {
        self.reply(|project| {
            self.0.sync(true);
            let session = harness::calling_session();
            let (focus, budget) = (focus.unwrap_or_default(), budget.unwrap_or(MAP_TOKENS));
            let map = self
                .0
                .code(project, |code| code.map(session.as_deref(), &focus, budget))?;
            Ok(with_warnings(map, |map| map.text.clone()))
        })
    }
}

#[tool_handler(name = "wolfd")]
impl ServerHandler for Server {}

pub fn serve(invocation: Invocation) -> Result<()> {
    tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()?
        .block_on(async {
            Server(invocation)
                .serve(rmcp::transport::stdio())
                .await?
                .waiting()
                .await?;
            Ok(())
        })
}
