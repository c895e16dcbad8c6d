//! Usage in Grok's `usage.json`: one sum for each turn and model. A parent's sums include its subagents'.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;
use serde_json::Value;

use crate::ledger::import::{Cursor, Found};
use crate::ledger::{Fact, Finding, Kind, Request, Thread, Tokens, key};
use crate::project::files;
use crate::text::json::{self, items, string};

fn document(path: &Path) -> Result<Value> {
    json::parse(&files::read(path)?.unwrap_or_default())
}

/// Oldest first, each with its turn's end.
fn turns(file: &Path) -> Result<Vec<(Timestamp, Request)>> {
    let mut turns = Vec::new();
    for turn in items(&document(file)?["turns"]) {
        for (model, usage) in turn["modelUsage"].as_object().into_iter().flatten() {
            let count = |name: &str| usage[name].as_i64().unwrap_or(0);
            let tokens = Tokens::from_inclusive(
                count("inputTokens"),
                count("cachedReadTokens"),
                count("cacheCreationTokens"),
                count("outputTokens"),
            );
            let request = Request {
                kind: Kind::Sum,
                model: model.clone(),
                calls: count("modelCalls"),
                tokens,
                ..Request::default()
            };
            turns.push((string(&turn["endedAt"]).parse()?, request));
        }
    }
    Ok(turns)
}

pub fn read(path: &Path, _: &mut Cursor, found: Found) -> Result<()> {
    let summary = document(&path.with_file_name("summary.json"))?;
    let Some(folder) = path.parent().filter(|_| summary["session_kind"] != "subagent") else {
        return Ok(());
    };
    let session = folder.file_name().unwrap_or_default().to_string_lossy();
    let mut tell = |subagent: &str, (at, request): (Timestamp, Request)| {
        let [agent, session, subagent, cwd] =
            ["grok", &session, subagent, string(&summary["info"]["cwd"])].map(str::to_owned);
        // A turn's end is in nanoseconds, and is the same in a fork's copy.
        let (key, thread) = (
            key(&["grok", &at.to_string(), &request.model]),
            Arc::new(Thread {
                agent,
                session,
                subagent,
                cwd,
            }),
        );
        found(Finding {
            key,
            thread,
            is_copy: false,
            at: at.as_microsecond(),
            fact: Fact::Request(request),
        });
    };
    let mut own = turns(path)?;
    for child in std::fs::read_dir(folder.join("subagents"))
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.file_name())
    {
        for (at, request) in turns(&folder.with_file_name(&child).join("usage.json"))? {
            let mut later = own
                .iter_mut()
                .filter(|(end, parent)| *end >= at && parent.model == request.model);
            if let Some((rest, parent)) =
                later.find_map(|(_, parent)| Some((parent.tokens.less(&request.tokens)?, parent)))
            {
                (parent.tokens, parent.calls) = (rest, parent.calls.saturating_sub(request.calls));
                tell(&child.to_string_lossy(), (at, request));
            }
        }
    }
    own.into_iter().for_each(|turn| tell("", turn));
    Ok(())
}
