//! `wolfctl estimate`.

use std::process::Stdio;

use anyhow::{Context, Result, ensure};

use super::format::{self, thousands};
use super::invocation::Invocation;
use crate::app::estimate::{AgentFigures, Estimate};
use crate::error::Error;
use crate::{platform, text};

const NO_RESULTS: &str = "No log of Claude Code or Codex with a tool's result was found. If yours are not in ~/.claude \
                          or ~/.codex, set CLAUDE_CONFIG_DIR or CODEX_HOME.";
const LIMITS: &str = "Tokens are estimated from characters, and each result counts once, however often it was sent. \
                      A recorded model\ncannot react to a shorter result, so this is no promise about your bill. \
                      Nothing was run or changed.";

/// The governor parses commands, and only `wolfd` has the grammar. No daemon is started.
pub fn run(invocation: &Invocation) -> Result<()> {
    let no_scratch =
        || Error::environment("cannot make a temporary folder").hint("Set TMPDIR to one that can be written");
    let scratch = tempfile::tempdir().with_context(no_scratch)?;
    let output = platform::wolfd()?
        .arg("--estimate")
        .arg(scratch.path())
        .stdin(Stdio::null())
        .stderr(Stdio::inherit())
        .output()
        .context(Error::environment("cannot run wolfd, which belongs beside wolfctl"))?;
    ensure!(
        output.status.success(),
        "the logs could not be replayed ({})",
        output.status
    );
    invocation.show(&serde_json::from_slice(&output.stdout)?, as_text)
}

fn as_text(estimate: &Estimate) -> String {
    let notes = estimate.notes.join("\n");
    if estimate.results == 0 {
        return format!("{NO_RESULTS}\n{notes}");
    }
    let verdicts: Vec<String> = estimate.agents.iter().map(verdict).collect();
    let replaceable = estimate.agents.iter().filter(|agent| agent.takes_replacements);
    let whole: i64 = replaceable.map(|agent| agent.tokens).sum();
    let tables = if whole > 0 {
        kinds(estimate, whole) + &settings(estimate, whole)
    } else {
        String::new()
    };
    format!("{}\n\n{tables}{LIMITS}\n{notes}", verdicts.join("\n"))
}

fn verdict(figures: &AgentFigures) -> String {
    let AgentFigures { agent, tokens, .. } = figures;
    let results = format!(
        "{} tokens in {}",
        thousands(*tokens),
        text::counted(figures.results, "tool result")
    );
    let kept_out = figures.kept_out_if_replaceable;
    let amount = format!("{} ({})", thousands(kept_out.abs()), share(kept_out.abs(), *tokens));
    match (figures.takes_replacements, kept_out) {
        (true, 1..) => format!("{agent}: of {results}, wolfd would have kept out {amount}."),
        (true, 0) => format!("{agent}: of {results}, wolfd would have kept out none."),
        (true, _) => format!(
            "{agent}: to {results}, wolfd's notes would have added {} in all.",
            thousands(-kept_out)
        ),
        (false, ..=0) => {
            format!("{agent}: of {results}, wolfd would have kept out none: {agent} lets no hook replace a result.")
        }
        (false, _) => format!(
            "{agent}: of {results}, wolfd would have kept out none: {agent} lets no hook replace a result.\n  \
             The same work in an agent that does would have been spared {amount}."
        ),
    }
}

/// Only of a part that is within the whole.
fn share(part: i64, whole: i64) -> String {
    if !(0..=whole).contains(&part) || whole == 0 {
        return "-".to_owned();
    }
    format!("{:.1}%", 100.0 * part as f64 / whole as f64)
}

fn kinds(estimate: &Estimate, whole: i64) -> String {
    let rows = estimate.kinds.iter().map(|kind| {
        [
            described(&kind.kind).to_owned(),
            thousands(kind.results),
            thousands(kind.kept_out),
            share(kind.kept_out, whole),
        ]
    });
    format::section(
        "With the default settings",
        ["Kind", "Results", "Kept out", "Share"],
        rows,
    )
}

fn described(kind: &str) -> &str {
    match kind {
        "read" => "Lines of a file that were read again",
        "grep_flood" => "Searches",
        "git_show" => "git logs and diffs",
        "file_print" => "Files printed in the shell",
        "listing" => "Lists of files",
        "test" => "Test runs",
        "build" => "Builds",
        "unknown" => "Other commands",
        "notes" => "wolfd's own notes",
        other => other,
    }
}

fn settings(estimate: &Estimate, whole: i64) -> String {
    let rows = estimate.settings.iter().map(|setting| {
        let bound = if setting.is_upper_bound && setting.adds > 0 {
            "at most "
        } else {
            ""
        };
        [
            format!("{}: {}", setting.key, setting.value),
            format!("{bound}{}", thousands(setting.adds)),
            share(setting.adds, whole),
        ]
    });
    let title = "What each opt-in setting of .wolf/config.json would add";
    format::section(title, ["Setting", "Kept out", "Share"], rows)
}
