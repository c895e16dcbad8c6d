//! `wolfctl status`.

use std::fmt::Write;
use std::process::ExitCode;

use anyhow::Result;
use wolf_protocol::spill;

use super::{Invocation, daemon, output};
use crate::app::reports::Request;
use crate::app::reports::projects;
use crate::app::reports::status::{self, Status};
use crate::project::Project;
use crate::text::count;

pub fn run(invocation: &Invocation) -> Result<ExitCode> {
    let project = invocation.project()?;
    let mut daemon = invocation.sync(!spill::pending(&invocation.home).is_empty());
    if daemon.pid.is_some() {
        daemon
            .problems
            .extend(invocation.ask(&Request::Inspect, false).problems);
    }
    let status = status::status(&invocation.home, &project, daemon, jiff::Timestamp::now())?;
    invocation.show(&status, as_text)?;
    Ok(if status.problems.is_empty() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

pub fn all(invocation: &Invocation) -> Result<ExitCode> {
    let (home, daemon) = (&invocation.home, invocation.sync(true));
    let (present, gone): (Vec<_>, Vec<_>) = projects::recorded(home)?
        .into_iter()
        .partition(projects::Enrolled::exists);
    let summary = |known: &projects::Enrolled| {
        projects::summary(
            home,
            &Project::open(&known.root)?,
            daemon.clone(),
            jiff::Timestamp::now(),
        )
    };
    let summaries = present.iter().map(summary).collect::<Result<Vec<_>>>()?;
    let gone: Vec<_> = gone.into_iter().map(|known| known.root).collect();
    invocation.show(
        &serde_json::json!({ "daemon": daemon, "projects": summaries, "gone": gone }),
        |_| {
            let mut out = format!("The daemon is {}.\n", daemon::describe(&daemon));
            for one in &summaries {
                let last = one.last_at.map_or_else(
                    || "no event yet".to_owned(),
                    |at| format!("last event {}", output::ago(at)),
                );
                _ = writeln!(
                    out,
                    "{}: {last}, {}",
                    one.root.display(),
                    count(one.problems.len(), "problem")
                );
                one.problems
                    .iter()
                    .for_each(|problem| _ = writeln!(out, "  - {problem}"));
            }
            gone.iter()
                .for_each(|root| _ = writeln!(out, "{}: moved or deleted; its usage is kept", root.display()));
            out
        },
    )?;
    Ok(ExitCode::from(u8::from(
        summaries.iter().any(|one| !one.problems.is_empty()),
    )))
}

fn as_text(status: &Status) -> String {
    let mut out = format!("Project  {}\n", status.project.display());
    if !status.enabled {
        out.push_str("         silenced by \"enabled\": false in .wolf/config.json\n");
    }
    _ = writeln!(out, "Daemon   {}", daemon::describe(&status.daemon));
    _ = writeln!(
        out,
        "Events   {} recorded, {} in the spill, {} dropped",
        status.events, status.spill.pending, status.spill.dropped
    );
    _ = writeln!(out, "Receipts {}", output::word(&status.visibility));
    status
        .update
        .iter()
        .for_each(|update| _ = writeln!(out, "Update   {}", update.text()));
    if let Some(index) = &status.index {
        _ = writeln!(out, "Index    {}", count(index.state.files, "file"));
        index
            .unparsed
            .iter()
            .take(10)
            .for_each(|(path, cause)| _ = writeln!(out, "         {path} has no symbols: {cause}"));
    }
    for (reason, count) in &status.rejected {
        _ = writeln!(out, "Refused  {count} ({reason})");
    }
    if !status.hooks.is_empty() {
        let millis = |value: Option<f64>| value.map_or_else(|| "-".to_owned(), |value| format!("{value:.1}"));
        let rows = status.hooks.iter().map(|hook| {
            let [count, errors, missed] =
                [hook.count, hook.errors, hook.missed_deadlines].map(|number| number.to_string());
            let (mean, max) = (millis(hook.mean_latency_ms), millis(hook.max_latency_ms));
            [
                hook.agent.clone(),
                hook.event.clone(),
                output::ago(hook.last_at),
                count,
                mean,
                max,
                errors,
                missed,
            ]
        });
        let header = [
            "Agent", "Event", "Last", "Count", "Mean ms", "Max ms", "Errors", "Missed",
        ];
        _ = writeln!(out, "\n{}", output::table(header, 3, rows));
    }
    status
        .waiting
        .iter()
        .chain(&status.notes)
        .for_each(|line| _ = writeln!(out, "\n{line}"));
    out.push_str(if status.problems.is_empty() {
        "\nNo problems.\n"
    } else {
        "\nProblems:\n"
    });
    status
        .problems
        .iter()
        .for_each(|problem| _ = writeln!(out, "- {problem}"));
    out
}
