//! The parsers of untrusted input, as fuzz targets. `tests/fuzz/run` drives them with libFuzzer, and the
//! test below with seeded mutations.

use std::path::Path;
use std::sync::LazyLock;

use wolf_protocol::route::Route;
use wolf_protocol::{Envelope, Verb, frame, spill};

use crate::governor::Plan;
use crate::governor::fold::mirror::Mirror;
use crate::governor::fold::passage::{Origin, Passage, hash_lines};
use crate::governor::shorten::Shortener;
use crate::harness;
use crate::ledger::import::Cursor;
use crate::memory::fixes::signature::{Output, Signature};
use crate::memory::rules::Rules;
use crate::memory::{buglog, cerebrum, journal};
use crate::project::config::Governor;

pub const TARGETS: [&str; 6] = ["frame", "spill", "classifier", "condensers", "rules", "logs"];

/// A command and its output, which is repeated until it is long.
const RESULTS: [(&str, &str); 10] = [
    (
        "git status -s; grep -rn x .; echo ---; cat a.rs && git show a b",
        " M a\nsrc/long/folder/a.rs:1:x\n---\n\x1b[1m5%\r6%\n",
    ),
    (
        "cd src && grep -rn -C1 'a b' . 2>&1 | head -300",
        "./é/a.rs-1-fn x() {\n./é/a.rs:2:  a b\n--\ngrep: x: Permission denied\n",
    ),
    (
        "rg --heading -n needle",
        "src/a.py\n10:needle(1)\n\nC:\\b.py\n20:a:b:c\n",
    ),
    (
        "git -C x log -p -3",
        "commit 0123456789abcdef0123456789abcdef01234567\nAuthor: A\n\n    Subject\n\ndiff --git a/a.c b/a.c\n--- a/a.c\n+++ b/a.c\n@@ -1,2 +1,2 @@ f\n one\n-two\n+ทดสอบ\n",
    ),
    ("cat a.rs", "pub fn one() {\n    let x = \"🙂\";\n}\n"),
    ("sed -n '1,900p' a.md", "# Title\n\nText\n"),
    ("nl -ba a.json", "     1\t{\"key\": [1, 2]}\n"),
    ("find . -type f | xargs grep -l x", "./a/b/c.txt\n./a/d e.txt\n"),
    ("ls -R", "./a:\nb\nc\n\n"),
    (
        "VAR=1 npx jest --ci > $(mktemp) || (cargo test; exit 1)",
        "ok\nerror: failed\n",
    ),
];

static SCRATCH: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().expect("a scratch folder"));

pub fn seeds(target: &str) -> Vec<Vec<u8>> {
    let fixtures = |folder: &str| {
        let files = crate::text::logfile::files_under(
            &Path::new(env!("CARGO_MANIFEST_DIR"))
                .join("../tests/fixtures")
                .join(folder),
        );
        let mut texts: Vec<String> = files.filter_map(|file| std::fs::read_to_string(file).ok()).collect();
        texts.sort();
        texts
    };
    let event = |payload: &str| {
        let fresh = Envelope::new(Verb::ASK, "agent", Path::new("/app"), payload.into());
        frame::encode(&Envelope {
            id: wolf_protocol::EventId(1),
            sent_at: 1,
            vars: vec![("A".into(), "b".into())],
            ..fresh
        })
    };
    match target {
        "frame" | "spill" => [
            "{}",
            r#"{"hook_event_name":"PostToolUse","tool_name":"Bash","cwd":"/app"}"#,
        ]
        .map(event)
        .into(),
        "classifier" => RESULTS.iter().map(|result| result.0.into()).collect(),
        "condensers" => RESULTS
            .iter()
            .map(|(command, output)| format!("{command}\0{output}").into())
            .collect(),
        "rules" => {
            let files = fixtures("openwolf/dot-wolf")
                .into_iter()
                .filter(|text| text.contains("parseFloat") || text.contains("## Session"));
            files
                .map(|text| format!("{text}\0const a = parseFloat(`${{x}}`); // moment").into())
                .collect()
        }
        _ => {
            let windows = |text: String| {
                text.split_inclusive('\n')
                    .filter(|line| line.len() < 2000)
                    .collect::<Vec<_>>()
                    .chunks(4)
                    .map(|lines| lines.concat().into())
                    .collect::<Vec<_>>()
            };
            fixtures("transcripts").into_iter().flat_map(windows).collect()
        }
    }
}

/// Panics on a fault.
pub fn run(target: &str, bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (first, second) = text.split_once('\0').unwrap_or((&text, ""));
    match target {
        "frame" => {
            if let Ok(Some((envelope, used))) = frame::decode(bytes) {
                assert!(used <= bytes.len());
                Route::of(&envelope.agent, &envelope.payload);
                assert_eq!(
                    frame::decode(&frame::encode(&envelope))
                        .ok()
                        .flatten()
                        .map(|found| found.0),
                    Some(envelope)
                );
            }
        }
        "spill" => {
            assert_eq!(
                spill::read(&written("record", bytes)).is_ok(),
                matches!(frame::decode(bytes), Ok(Some(_)))
            )
        }
        "classifier" => _ = Plan::of(&text, SCRATCH.path()).family(),
        "condensers" => condensers(first, &second.repeat(1 + 3000 / (second.len() + 1))),
        "rules" => {
            let rules = Rules::of(cerebrum::parse(first).entries);
            ["a.ts", "a.py", "a.md"]
                .iter()
                .for_each(|path| drop(rules.broken_by(path, String::new, second)));
            let _ = (buglog::parse(first), journal::blocks(first));
            Signature::of(second).map(|signature| signature.strength_in(&Output::of(first), 1));
        }
        "logs" => log_readers(bytes),
        _ => panic!("the target is one of {TARGETS:?}"),
    }
}

fn written(name: &str, bytes: &[u8]) -> std::path::PathBuf {
    let path = SCRATCH.path().join(name);
    path.parent().map(std::fs::create_dir_all);
    std::fs::write(&path, bytes).expect("the scratch folder is writable");
    path
}

fn condensers(command: &str, output: &str) {
    let (plan, config, hashes) = (
        Plan::of(command, SCRATCH.path()),
        Governor::default(),
        hash_lines(output),
    );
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
        assert!(
            shortener
                .shorten(output)
                .ok()
                .is_none_or(|shorter| shorter.text.len() < output.len())
        );
        assert!(
            shortener
                .summarise(output, 2000)
                .ok()
                .is_none_or(|summary| summary.text.len() <= 2000)
        );
        shortener.needlessly_long(output);
    }
}

/// Each agent's readers get the bytes under every name that any of them looks for.
fn log_readers(bytes: &[u8]) {
    let file = written("logs/sessions/s.jsonl", bytes);
    written("logs/sessions/s/usage.json", bytes);
    for agent in harness::AGENTS {
        // An error is a fair answer to such input. Only a panic is a fault.
        for log in agent.usage_logs(&SCRATCH.path().join("logs")) {
            drop((log.read)(&log.path, &mut Cursor::default(), &mut drop));
        }
        drop(agent.read_session(&file, "", &mut |_, _| {}));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::{Index, select};
    use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

    #[test]
    fn mutated_input_breaks_no_parser() {
        for target in super::TARGETS {
            let edits = prop::collection::vec((any::<Index>(), any::<Index>(), 0..12usize, any::<u8>()), 0..6);
            let config = Config {
                cases: 400,
                failure_persistence: None,
                ..Config::default()
            };
            let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
            let outcome = runner.run(&(select(super::seeds(target)), edits), |(mut bytes, edits)| {
                for (at, from, length, byte) in edits {
                    let (at, from) = (at.index(bytes.len()), from.index(bytes.len()));
                    let piece: Vec<u8> = bytes[from..].iter().copied().take(length).chain([byte]).collect();
                    bytes.splice(at..bytes.len().min(at + length / 2), piece);
                }
                super::run(target, &bytes);
                Ok(())
            });
            outcome.unwrap_or_else(|error| panic!("{target}: {error}"));
        }
    }
}
