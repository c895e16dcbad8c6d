//! `wolfctl report`.

use anyhow::Result;
use jiff::tz::TimeZone;

use super::format::{self, section, thousands};
use super::invocation::Invocation;
use super::range::Range;
use super::usage::{ask_ledger, cost};
use super::{report_advice, report_experiment};
use crate::app::reports::governor::Family;
use crate::app::reports::report::{self, Hooks, Report};
use crate::app::reports::usage;
use crate::governor::track_record::{BackOff, Stage};
use crate::ledger::query::Filter;
use crate::text::{count, secrets};

pub fn run(invocation: &Invocation, range: &Range) -> Result<()> {
    let filter = range.filter(invocation)?;
    // The calls that the report names are masked.
    std::thread::spawn(secrets::prepare);
    let zone = TimeZone::system();
    let mut report = ask_ledger(invocation, || report::report(&invocation.home, &filter, &zone))?;
    report.notes.extend(usage::gaps(&invocation.home)?);
    invocation.show(&report, |report| as_text(report, &filter))
}

fn as_text(report: &Report, filter: &Filter) -> String {
    let mut from_the_logs = [
        report_advice::conclusion(report),
        report_advice::largest_results(report),
        sessions(report, filter),
        rebuilds(report),
    ]
    .concat();
    let mut own_records = [
        commands(report),
        rereads(report),
        hooks(report),
        families(report),
        remarks_on_kept_out(report),
    ]
    .concat();
    if filter.has_dates() && !own_records.is_empty() {
        own_records = "wolfd's own records have no dates. They show without --since and --until.".to_owned();
    }
    if from_the_logs.is_empty() {
        from_the_logs = match (&filter.project, filter.has_dates()) {
            (_, true) => "The agents' logs hold no usage for those days.\n\n",
            (Some(_), false) if own_records.is_empty() => "No agent has worked in this project yet.\n\n",
            (Some(_), false) => "The agents' logs hold no usage for this project.\n\n",
            (None, false) => "The agents' logs hold no usage.\n\n",
        }
        .to_owned();
    }
    let experiment = report.experiment.as_ref().map(report_experiment::section);
    let text = [from_the_logs, experiment.unwrap_or_default(), own_records].concat();
    format!("{}\n\n{}", text.trim_end(), report.notes.join("\n"))
}

fn sessions(report: &Report, filter: &Filter) -> String {
    let title = "Costliest sessions (measured, at list prices; kept out is estimated)";
    let header = ["Session", "Requests", "All input", "Cost", "Net kept out"];
    let rows = report.sessions.iter().map(|session| {
        let kept_out = if filter.has_dates() {
            "-".to_owned()
        } else {
            thousands(session.net_kept_out)
        };
        [
            format!("{} {}", session.agent, session.id),
            thousands(session.totals.requests),
            thousands(session.totals.context()),
            cost(&session.totals),
            kept_out,
        ]
    });
    section(title, header, rows)
}

fn rebuilds(report: &Report) -> String {
    let header = ["Cause", "Count", "Tokens", "Extra cost"];
    let rows = report.rebuilds.iter().map(|(cause, sum)| {
        [
            cause.replace('_', " "),
            thousands(sum.count),
            thousands(sum.tokens),
            format::dollars(sum.extra_usd, sum.unpriced > 0),
        ]
    });
    section("Cache rebuilds (measured)", header, rows)
}

fn commands(report: &Report) -> String {
    let title = "Commands that filled the context most (estimated): narrow them, or make them quieter";
    let commands = report.commands.iter();
    let rows = commands.map(|one| [one.command.clone(), thousands(one.runs), thousands(one.tokens)]);
    section(title, ["Command", "Runs", "Tokens"], rows)
}

fn rereads(report: &Report) -> String {
    let title = "Files read again unchanged (estimated): reads.duplicate_mode can deny that";
    let files = report.rereads.iter();
    let rows = files.map(|file| [file.path.clone(), thousands(file.repeats), thousands(file.tokens)]);
    section(title, ["File", "Repeats", "Tokens"], rows)
}

fn hooks(report: &Report) -> String {
    let title = "Hooks and wolfd's overhead (injected is estimated; the last two are verified in the agent's logs)";
    let header = [
        "Agent",
        "Fired",
        "Errors",
        "Missed",
        "Daemon time",
        "Injected",
        "Seen to arrive",
        "Seen to fail",
    ];
    let rows = report.hooks.iter().map(|(agent, hooks)| hooks_row(agent, hooks));
    section(title, header, rows)
}

fn hooks_row(agent: &str, hooks: &Hooks) -> [String; 8] {
    let [seen_to_arrive, seen_to_fail] = match hooks.verified {
        Some(seen) => [seen.note_tokens, seen.failures].map(thousands),
        None => ["unknown", "unknown"].map(str::to_owned),
    };
    [
        agent.to_owned(),
        thousands(hooks.fired),
        thousands(hooks.errors),
        thousands(hooks.missed_deadlines),
        format!("{:.2} s", hooks.total_ms / 1000.0),
        thousands(hooks.injected_tokens),
        seen_to_arrive,
        seen_to_fail,
    ]
}

fn families(report: &Report) -> String {
    let title = "Tokens kept out of context (estimated from character counts)";
    let header = [
        "Family",
        "Results",
        "Shortened",
        "Would have seen",
        "Entered",
        "Injected",
        "Fetched again",
        "Net",
    ];
    section(title, header, report.kept_out.families.iter().map(family_row))
}

fn family_row(Family { family, figures, net }: &Family) -> [String; 8] {
    // A source without results has only injected notes.
    let name = if figures.results == 0 && figures.unconfirmed == 0 {
        format!("{family} notes")
    } else {
        family.clone()
    };
    [
        name,
        thousands(figures.results),
        thousands(figures.condensed),
        thousands(figures.baseline),
        thousands(figures.entered),
        thousands(figures.injected),
        thousands(figures.refetched),
        thousands(*net),
    ]
}

fn remarks_on_kept_out(report: &Report) -> String {
    let kept_out = &report.kept_out;
    let mut out = String::new();
    if !kept_out.families.is_empty() {
        out += &format!("Net kept out of context: {}", thousands(kept_out.net));
        let would_have_seen: i64 = kept_out.families.iter().map(|family| family.figures.baseline).sum();
        if kept_out.net > 0 {
            let share = 100.0 * kept_out.net as f64 / would_have_seen as f64;
            out += &format!(", or {share:.1}% of what the model would have seen of these results");
        }
    }
    if kept_out.replaced_only_previews() {
        out += "\nWhere the agent would have shown only a preview, a summary took its place \
                and nothing is counted as kept out.";
    }
    if kept_out.unconfirmed() > 0 {
        let replacements = count(kept_out.unconfirmed() as usize, "replacement");
        out += &format!("\nNot counted: {replacements} that the agent did not confirm.");
    }
    for back_off in &kept_out.backed_off {
        out += &format!("\n{}", backed_off(back_off));
    }
    out
}

fn backed_off(back_off: &BackOff) -> String {
    let BackOff {
        family,
        results,
        fetched_again,
        ..
    } = back_off;
    let done = if back_off.stage == Stage::Fold {
        "folded"
    } else {
        "condensed"
    };
    format!(
        "{family} has backed off: {fetched_again} of its last {results} {done} results were fetched again, so none is \
         {done} in this project until {} at the latest.",
        format::local_time(back_off.until)
    )
}
