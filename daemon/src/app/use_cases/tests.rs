//! The use cases, with an agent that exists only here, and with no socket and no actor.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use wolf_protocol::Home;
use wolf_protocol::envelope::now_micros;
use wolf_protocol::platform::real_path;

use super::conclusion::Conclusion;
use super::dispatch::respond;
use super::scope::{Arrival, Scope};
use crate::app::effects::Executor;
use crate::app::services::Services;
use crate::app::state::effect::Effect;
use crate::app::state::{Context, ContextKey};
use crate::app::worktree::Worktree;
use crate::harness::event::{
    Abilities, Call, Event, FileEdit, Kind, Outcome, ReadRange, ReadResult, Replacement, Reply, ShellResult, Start,
    Tool,
};
use crate::harness::host::UnknownHost;
use crate::store::Store;

static AGENT: Abilities = Abilities {
    replaces_output: true,
    restarts_after_compaction: true,
    ..Abilities::bare("tester")
};

struct Rig {
    services: Services,
    worktree: Arc<Worktree>,
    context: Context,
    _folder: tempfile::TempDir,
}

impl Rig {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = real_path(folder.path()).unwrap().join("app");
        std::fs::create_dir_all(root.join(".wolf")).unwrap();
        std::fs::write(
            root.join(".wolf/cerebrum.md"),
            "## Do-Not-Repeat\n\n- Never use `eval`\n",
        )
        .unwrap();
        let home = Home::at(folder.path());
        let services = Services::new(home.clone(), Store::open(&home).unwrap());
        Self {
            worktree: services.open_worktree(&root).unwrap(),
            services,
            context: Context::default(),
            _folder: folder,
        }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.worktree.project.root.join(name)
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    /// No effect is carried out.
    fn respond(&mut self, arrival: Arrival, kind: Kind) -> Conclusion {
        let event = Event {
            agent: &AGENT,
            name: "Event".to_owned(),
            session: "s".to_owned(),
            subagent: String::new(),
            cwd: self.path(""),
            at: now_micros(),
            carries_notes: !matches!(kind, Kind::TurnEnd),
            native_memory: None,
            is_unseen: false,
            chosen_deadline: None,
            host: Box::new(UnknownHost),
            kind,
        };
        respond(&mut Scope::new(
            &self.services,
            &self.worktree,
            &event,
            arrival,
            &mut self.context,
        ))
    }

    fn delivered(&mut self, kind: Kind) -> Reply {
        let conclusion = self.respond(Arrival::Ask, kind);
        self.carry_out(conclusion.booking.delivered());
        conclusion.reply
    }

    fn missed(&mut self, kind: Kind) -> Reply {
        let conclusion = self.respond(Arrival::Ask, kind);
        let effects = conclusion.booking.missed(&mut self.context);
        self.carry_out(effects);
        conclusion.reply
    }

    fn carry_out(&mut self, effects: Vec<Effect>) {
        let key = ContextKey {
            agent: AGENT.name,
            session: "s".to_owned(),
            subagent: String::new(),
        };
        let mut executor = Executor {
            services: &self.services,
            worktree: &self.worktree,
            key: &key,
            context: &mut self.context,
            edited: &mut HashSet::new(),
            at: now_micros(),
        };
        executor.carry_out(effects);
    }

    fn edit(&self, name: &str, text: &str) -> Call {
        call(Tool::Edit(vec![FileEdit::whole(self.path(name), text)]))
    }

    fn read(&self, name: &str) -> Call {
        let range = ReadRange {
            words: String::new(),
            first_line: 1,
        };
        call(Tool::Read {
            path: self.path(name),
            range,
        })
    }

    fn finished_read(&self, name: &str) -> Kind {
        let result = ReadResult {
            content: std::fs::read_to_string(self.path(name)).unwrap(),
            first_line: 1,
            is_verbatim: true,
            is_replaceable: true,
            agent_answers_repeats: false,
        };
        Kind::AfterTool(self.read(name), Outcome::Read(result))
    }
}

fn call(tool: Tool) -> Call {
    Call {
        id: "call".to_owned(),
        tool,
    }
}

fn prompt(text: &str) -> Kind {
    Kind::Prompt(text.to_owned())
}

fn finished_command(command: &str, text: &str, has_failed: bool) -> Kind {
    let result = ShellResult {
        text: text.to_owned(),
        is_replaceable: !has_failed,
        has_failed: Some(has_failed),
        ..ShellResult::default()
    };
    let command = command.to_owned();
    Kind::AfterTool(call(Tool::Shell { command }), Outcome::Shell(result))
}

fn long_source() -> String {
    (0..300)
        .map(|n| format!("let price_{n} = scale(base_price, {n});\n"))
        .collect()
}

fn says(reply: &Reply, text: &str) -> bool {
    reply.notes.iter().any(|note| note.contains(text))
}

fn reasons(effects: &[Effect]) -> Vec<String> {
    let decisions = effects.iter().filter_map(|effect| match effect {
        Effect::Explain(decision) => Some(format!("{}: {}", decision.outcome, decision.reason)),
        _ => None,
    });
    decisions.collect()
}

#[test]
fn an_edit_that_breaks_a_rule_gets_a_note_whose_hit_counts_only_on_delivery() {
    let mut rig = Rig::new();
    let conclusion = rig.respond(Arrival::Ask, Kind::BeforeTool(rig.edit("a.js", "eval(x)")));
    assert!(says(&conclusion.reply, "Never use `eval`"));
    assert!(conclusion.effects.is_empty());
    let booked = conclusion.booking.delivered();
    assert!(
        booked
            .iter()
            .any(|effect| matches!(effect, Effect::CountRuleHit { .. }))
    );
    assert!(reasons(&booked)[0].starts_with("noted: the model was told"));
}

#[test]
fn a_harmless_edit_gets_no_reply_and_a_reason() {
    let mut rig = Rig::new();
    let conclusion = rig.respond(Arrival::Ask, Kind::BeforeTool(rig.edit("a.js", "parse(x)")));
    assert_eq!(conclusion.reply, Reply::default());
    assert_eq!(
        reasons(&conclusion.effects),
        ["left alone: no rule or past fix had anything new to say"]
    );
}

#[test]
fn a_missed_note_about_a_call_is_not_sent_late_but_comes_with_the_next_such_call() {
    let mut rig = Rig::new();
    assert!(says(&rig.missed(Kind::BeforeTool(rig.edit("a.js", "eval(x)"))), "eval"));
    assert_eq!(rig.delivered(prompt("Go on")), Reply::default());
    assert!(says(
        &rig.delivered(Kind::BeforeTool(rig.edit("a.js", "eval(x)"))),
        "eval"
    ));
    assert_eq!(
        rig.delivered(Kind::BeforeTool(rig.edit("a.js", "eval(x)"))),
        Reply::default()
    );
}

#[test]
fn a_missed_restore_comes_once_with_the_next_reply_that_arrives() {
    let mut rig = Rig::new();
    rig.delivered(prompt("Rename the billing module"));
    let restore = rig.missed(Kind::SessionStart(Start::Compacted));
    assert!(says(&restore, "Rename the billing module"));
    assert_eq!(rig.delivered(Kind::TurnEnd), Reply::default());
    assert_eq!(rig.missed(prompt("Go on")).notes, restore.notes);
    assert_eq!(rig.delivered(prompt("Go on")).notes, restore.notes);
    assert_eq!(rig.delivered(prompt("Go on")), Reply::default());
}

#[test]
fn a_late_start_leaves_its_digest_waiting_and_a_replayed_one_says_nothing() {
    for (arrival, is_told) in [(Arrival::Late, true), (Arrival::Replay, false)] {
        let mut rig = Rig::new();
        assert_eq!(
            rig.respond(arrival, Kind::SessionStart(Start::Fresh)).reply,
            Reply::default()
        );
        assert_eq!(says(&rig.delivered(prompt("Go")), "Never use `eval`"), is_told);
    }
}

#[test]
fn a_budget_warning_outlasts_a_miss_and_a_compaction() {
    let mut rig = Rig::new();
    let long = "Many words about the status. ".repeat(2000);
    rig.write(".wolf/STATUS.md", &long);
    rig.respond(
        Arrival::Tell,
        Kind::AfterTool(rig.edit(".wolf/STATUS.md", &long), Outcome::Edited),
    );
    assert!(says(&rig.missed(prompt("Go on")), "over its budget"));
    assert!(says(
        &rig.delivered(Kind::SessionStart(Start::Compacted)),
        "over its budget"
    ));
    assert!(!says(&rig.delivered(prompt("Go on")), "over its budget"));
}

#[test]
fn a_budget_warning_that_a_restart_took_away_is_given_at_the_next_write_and_then_no_more() {
    let mut rig = Rig::new();
    let long = "Many words about the status. ".repeat(2000);
    rig.write(".wolf/STATUS.md", &long);
    let write = |rig: &Rig| Kind::AfterTool(rig.edit(".wolf/STATUS.md", &long), Outcome::Edited);
    rig.respond(Arrival::Tell, write(&rig));
    for is_due in [true, false] {
        rig.context = Context::default();
        rig.respond(Arrival::Tell, write(&rig));
        assert_eq!(says(&rig.delivered(prompt("Go on")), "over its budget"), is_due);
    }
}

#[test]
fn a_missed_digest_outlasts_a_restart_and_is_given_once() {
    let mut rig = Rig::new();
    rig.missed(Kind::SessionStart(Start::Fresh));
    for is_due in [true, false] {
        rig.context = Context::default();
        assert_eq!(says(&rig.delivered(prompt("Go on")), "eval"), is_due);
    }
}

#[test]
fn a_second_read_is_folded_and_repeating_it_gives_the_whole() {
    let mut rig = Rig::new();
    rig.write("a.rs", &long_source());
    let replacements = [(); 3].map(|()| rig.delivered(rig.finished_read("a.rs")).replacement);
    assert!(matches!(replacements, [None, Some(Replacement::Lines(_)), None]));
}

#[test]
fn a_context_that_was_in_another_worktree_forgets_its_results() {
    let mut rig = Rig::new();
    rig.write("a.rs", &long_source());
    rig.delivered(rig.finished_read("a.rs"));
    let key = ContextKey {
        agent: AGENT.name,
        session: "s".to_owned(),
        subagent: String::new(),
    };
    rig.services.sightings.has_moved(&key, "/elsewhere".as_ref());
    let conclusion = rig.respond(Arrival::Ask, rig.finished_read("a.rs"));
    assert_eq!(conclusion.reply.replacement, None);
    assert_eq!(
        reasons(&conclusion.effects)[0],
        "forgot earlier results: the session has been in another worktree"
    );
}

#[test]
fn a_duplicate_read_is_denied_once_and_a_missed_denial_does_not_count() {
    let mut rig = Rig::new();
    rig.write(
        ".wolf/config.json",
        r#"{"openwolf": {"reads": {"duplicate_mode": "deny"}}}"#,
    );
    rig.write("a.rs", &long_source());
    rig.delivered(rig.finished_read("a.rs"));
    assert!(rig.missed(Kind::BeforeTool(rig.read("a.rs"))).denial.is_some());
    assert!(rig.delivered(Kind::BeforeTool(rig.read("a.rs"))).denial.is_some());
    assert_eq!(rig.delivered(Kind::BeforeTool(rig.read("a.rs"))).denial, None);
}

#[test]
fn a_command_that_passes_after_several_tries_brings_one_reminder_at_the_next_prompt() {
    let mut rig = Rig::new();
    for is_first in [true, false] {
        for _ in 0..2 {
            rig.delivered(finished_command(
                "cargo test",
                "error[E0425]: cannot find value `x`",
                true,
            ));
            rig.delivered(Kind::AfterTool(rig.edit("a.rs", "let x = 1;"), Outcome::Edited));
        }
        rig.delivered(finished_command("cargo test", "ok", false));
        assert_eq!(rig.delivered(Kind::TurnEnd), Reply::default());
        assert_eq!(says(&rig.delivered(prompt("Go on")), "wolfctl bug add"), is_first);
    }
}

#[test]
fn a_project_that_is_switched_off_gets_nothing_and_records_nothing() {
    let mut rig = Rig::new();
    rig.write(".wolf/config.json", r#"{"openwolf": {"enabled": false}}"#);
    let conclusion = rig.respond(Arrival::Ask, Kind::SessionStart(Start::Fresh));
    assert_eq!(conclusion.reply, Reply::default());
    assert!(conclusion.effects.is_empty());
}
