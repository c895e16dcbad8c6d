//! What serves a repository while the user has global hooks, and what `init` would add to that.

use wolf_protocol::Home;
use wolf_protocol::global::Proof;
use wolf_protocol::project::{WOLF_DIR, proof};

use super::findings::Findings;
use crate::harness;
use crate::install::global;
use crate::project::Project;

const GUEST: &str = "Only your global hooks serve this repository. It gets the governor, the index and the ledger, and \
                     nothing is written in its work tree. `wolfctl init` would add its memory: rules, past fixes, the \
                     next step, the journal, handover and its own settings.";
const UNREAD_FOLDER: &str = "Its .wolf/ may be a stranger's, so nothing in it is read until you run `wolfctl init` in \
                             your own terminal. An agent should ask the user to.";
const HAS_TEAM_HOOKS: &str = "The hooks that it registers for its team do not change that.";
const RUNS_TEAM_HOOKS: &str = "`wolfctl init` has not run in this clone. Its .wolf/ counts because its team's hooks \
                               served it before you had global ones.";

pub fn describe(home: &Home, project: &Project, findings: &mut Findings) {
    for file in global::unrecorded_files(home) {
        findings.problems.push(format!(
            "{} holds global hooks that {} has no record of, so they serve no guest. Run `wolfctl init --global` or \
             `wolfctl uninstall --global`.",
            file.display(),
            home.dir().display()
        ));
    }
    if !project.is_guest() {
        if global::is_registered(home) && proof(home, &project.root) == Some(Proof::TeamHooks) {
            findings.notes.push(RUNS_TEAM_HOOKS.to_owned());
        }
        return;
    }
    let mut sentences = vec![GUEST];
    if project.root.join(WOLF_DIR).is_dir() {
        sentences.push(UNREAD_FOLDER);
        let registrations = harness::own_registrations(project, &mut Vec::new());
        if registrations.iter().any(|registration| registration.is_shared) {
            sentences.push(HAS_TEAM_HOOKS);
        }
    }
    findings.notes.push(sentences.join(" "));
}
