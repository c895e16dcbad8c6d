//! What each target does with its input. An error is a fair answer to any of it; only a panic is a fault.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use wolf_protocol::route::Route;
use wolf_protocol::{frame, spill};

use crate::governor::Plan;
use crate::governor::fold::mirror::Mirror;
use crate::governor::fold::passage::{Origin, Passage, hash_lines};
use crate::governor::shorten::Shortener;
use crate::harness;
use crate::ledger::import::Cursor;
use crate::memory::fixes::signature::{Output, Signature};
use crate::memory::lessons::{Census, Library, Occasion, Task};
use crate::memory::rules::Rules;
use crate::memory::{buglog, cerebrum, journal};
use crate::project::config::Governor;
use crate::syntax::{self, Language, Script, TimeLimit, shell_edits, shell_steps};

pub const TARGETS: [&str; 7] = ["frame", "spill", "classifier", "condensers", "rules", "logs", "sources"];

const LONG_OUTPUT_BYTES: usize = 3000;

static SCRATCH: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().expect("a scratch folder"));

pub fn run(target: &str, bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (first, second) = text.split_once('\0').unwrap_or((&text, ""));
    match target {
        "frame" => frames(bytes),
        "spill" => spill_records(bytes),
        "classifier" => shell_lines(&text),
        "condensers" => condensers(first, &second.repeat(1 + LONG_OUTPUT_BYTES / (second.len() + 1))),
        "rules" => memory_files(first, second),
        "logs" => log_readers(bytes),
        "sources" => source_file(first, second),
        _ => panic!("the target is one of {TARGETS:?}"),
    }
}

fn shell_lines(text: &str) {
    for script in [Script::of_bash(text), Script::of_powershell(text)] {
        Plan::of(script.in_bash(), SCRATCH.path()).family();
    }
}

fn source_file(name: &str, text: &str) {
    if let Some(language) = Language::of(name) {
        syntax::outline(language, text, TimeLimit::of(Duration::from_secs(2)));
    }
}

fn written(name: &str, bytes: &[u8]) -> PathBuf {
    let path = SCRATCH.path().join(name);
    let folder = path.parent().expect("it is in the scratch folder");
    std::fs::create_dir_all(folder).expect("the scratch folder is writable");
    std::fs::write(&path, bytes).expect("the scratch folder is writable");
    path
}

fn frames(bytes: &[u8]) {
    let Ok(Some((envelope, used))) = frame::decode(bytes) else {
        return;
    };
    assert!(used <= bytes.len());
    Route::of(&envelope.agent, &envelope.payload);
    let decoded_again = frame::decode(&frame::encode(&envelope));
    assert!(matches!(decoded_again, Ok(Some((same, _))) if same == envelope));
}

fn spill_records(bytes: &[u8]) {
    let is_a_frame = matches!(frame::decode(bytes), Ok(Some(_)));
    assert_eq!(spill::read(&written("record", bytes)).is_ok(), is_a_frame);
}

fn memory_files(text: &str, code: &str) {
    let rules = Arc::new(Rules::of(cerebrum::parse(text).entries));
    let (library, census) = (Library::of(rules.clone()), Census::default());
    let steps = shell_steps::steps(code);
    drop(rules.checker.by_command(&steps, |_| None));
    drop(shell_edits::edits(&steps, Path::new("")));
    let mut occasions = vec![Occasion::prompt(code), Occasion::failure(&steps, text)];
    for path in ["a.ts", "a.py", "a.md"] {
        drop(rules.checker.by_text(path, || text.to_owned(), code));
        drop(rules.as_first_read().by_count(path, String::new, code));
        occasions.push(Occasion::edit(path, "", code, &census));
    }
    for occasion in &occasions {
        drop(
            library
                .recall(occasion, &census, &Task::default(), |_| true)
                .map(|lesson| lesson.quotation()),
        );
    }
    drop(buglog::parse(text));
    drop(journal::blocks(text));
    for signature in Signature::all_of(code) {
        signature.strength_in(&Output::of(text), 1);
    }
}

fn condensers(command: &str, output: &str) {
    let plan = Plan::of(command, SCRATCH.path());
    let config = Governor::default();
    let hashes = hash_lines(output);
    plan.printed_files(output);
    let mut mirror = Mirror::default();
    mirror.add(Passage::whole(
        Origin::output("earlier"),
        hashes[..hashes.len() / 3].to_vec(),
    ));
    for runs in [Vec::new(), mirror.runs(&hashes, |_| true)] {
        let shortener = Shortener {
            plan: &plan,
            call: command,
            config: &config,
            runs: &runs,
            backed_off: &[],
            no_cut: None,
        };
        if let Ok(shorter) = shortener.shorten(output) {
            assert!(shorter.text.len() < output.len());
        }
        if let Ok(summary) = shortener.summarise(output, 2000) {
            assert!(summary.text.len() <= 2000);
        }
        shortener.needlessly_long(output);
    }
}

/// Each agent's readers get the bytes under every name that any of them looks for.
fn log_readers(bytes: &[u8]) {
    let file = written("logs/sessions/s.jsonl", bytes);
    written("logs/sessions/s/usage.json", bytes);
    for agent in harness::AGENTS {
        for log in agent.usage_logs(&SCRATCH.path().join("logs")) {
            drop((log.read)(&log.path, &mut Cursor::default(), &mut drop));
        }
        drop(agent.read_session(&file, "", &mut |_, _| ControlFlow::Continue(())));
    }
}
