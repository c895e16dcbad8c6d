//! What a file of a project's settings holds beyond the table: a slip, a key that is not a project's to set, or
//! someone else's key. `project/settings.rs` does the same for the user's file, where any such key is a mistake.

use serde_json::Value;

use super::keys::{self, KEYS, Key, Owner, STATE_BUDGETS};
use super::places::{Place, Places, Stated};
use crate::project::config::{self, SECTION};
use crate::project::settings::is_remark;
use crate::text::{clip, spelling};

const MOST_NAMED: usize = 12;
const LONGEST_NAME: usize = 80;

#[derive(Default)]
pub struct Strays {
    /// Each is a key that someone meant for wolfd, with how to write it.
    pub mistakes: Vec<String>,
    /// For each file, the keys that may well be another program's.
    pub notes: Vec<String>,
}

/// One file's.
#[derive(Default)]
struct Search {
    /// OpenWolf reads only the project's own file.
    is_shared: bool,
    mistakes: Vec<String>,
    unknown: Vec<String>,
}

impl Places<'_> {
    pub fn strays(&self) -> Strays {
        Strays::in_layers(&self.layers())
    }
}

impl Strays {
    pub(super) fn in_layers(layers: &[Stated]) -> Self {
        let mut strays = Self::default();
        for Stated { place, file, layer } in layers {
            let is_shared = *place == Place::Project;
            let name = if is_shared {
                config::FILE.into()
            } else {
                file.to_string_lossy()
            };
            let Search { mistakes, unknown, .. } = Search::of(&layer.document, is_shared);
            let in_file = |mistake| format!("In {name}, {mistake}");
            strays.mistakes.extend(at_most(mistakes).into_iter().map(in_file));
            if !unknown.is_empty() {
                let unknown = at_most(unknown).join(", ");
                strays
                    .notes
                    .push(format!("In {name}, wolfd does not know and ignores: {unknown}."));
            }
        }
        strays
    }
}

fn at_most(mut items: Vec<String>) -> Vec<String> {
    if items.len() > MOST_NAMED {
        let more = items.split_off(MOST_NAMED).len();
        items.push(format!("{more} more of the kind"));
    }
    items
}

impl Search {
    fn of(document: &Value, is_shared: bool) -> Self {
        let mut search = Self {
            is_shared,
            ..Self::default()
        };
        for (key, value) in members(document) {
            match key {
                SECTION => search.look_in("", value),
                "version" | "enabled" => {}
                _ if spelling::is_typo(key, SECTION) => {
                    let mistake = format!("{key:?} is ignored with all that it holds. The nearest key is {SECTION}.");
                    search.mistakes.push(mistake);
                }
                _ => search.take_stray("", key, value),
            }
        }
        search
    }

    /// `prefix` is empty or ends with a dot.
    fn look_in(&mut self, prefix: &str, section: &Value) {
        for (key, value) in members(section) {
            let name = format!("{prefix}{key}");
            let mut of_projects = KEYS.iter().filter(|key| key.owner == Owner::Project);
            let is_known = of_projects.any(|key| keys::is_within(&key.name, &name));
            if name == STATE_BUDGETS || (self.is_shared && keys::is_openwolfs_own(&name)) {
                continue;
            }
            if is_known && !key.contains('.') {
                self.look_in(&format!("{name}."), value);
            } else {
                self.take_stray(prefix, key, value);
            }
        }
    }

    /// A section is named once, by the first key in it that was meant for wolfd.
    fn take_stray(&mut self, prefix: &str, key: &str, value: &Value) {
        let name = &format!("{prefix}{key}");
        let leaves = leaves(name, value);
        let meant = |leaf: &String| keys::nearest(leaf.trim_start_matches("openwolf."));
        let shown = |name| format!("{:?}", clip(name, LONGEST_NAME));
        match leaves.iter().find(|leaf| meant(leaf).is_close) {
            Some(leaf) => {
                let cause = if key.contains('.') {
                    ", because a key cannot hold a dot"
                } else if spelling::is_misplaced(leaf, meant(leaf).name) {
                    ", because it is in the wrong place"
                } else {
                    ""
                };
                self.mistakes.extend(remedy(&shown(leaf), cause, meant(leaf).name));
            }
            None if value.is_object() => self.unknown.push(shown(name)),
            None => {
                let nearest = keys::nearest(name).name;
                self.unknown.push(format!("{} (nearest: {nearest})", shown(name)));
            }
        }
    }
}

fn remedy(written: &str, cause: &str, meant: &str) -> Option<String> {
    if Key::find(meant).is_some_and(|key| key.owner == Owner::User) {
        // `status` says more about the trust, and only where it matters.
        return (written != r#""rules.trust""#).then(|| {
            format!("{written} is ignored. The nearest setting is {meant}, which is no project's: use `wolfctl config set {meant} VALUE`.")
        });
    }
    let path = [SECTION].into_iter().chain(meant.split('.'));
    let spelt_out = path
        .rev()
        .fold("…".to_owned(), |inner, key| format!("{{{key:?}: {inner}}}"));
    Some(format!(
        "{written} is ignored{cause}. The nearest setting is {meant}, written as {spelt_out}."
    ))
}

fn members(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let members = object.as_object().into_iter().flatten();
    members
        .map(|(key, value)| (key.as_str(), value))
        .filter(|(key, _)| !is_remark(key))
}

/// The dotted names at and below a key. Those of sections come after what they hold.
fn leaves(name: &str, value: &Value) -> Vec<String> {
    let below = members(value).flat_map(|(key, value)| leaves(&format!("{name}.{key}"), value));
    below.chain([name.to_owned()]).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_slip_is_named_once_with_the_key_that_was_meant() {
        for (document, written, meant) in [
            (
                json!({"openwolf": {"reads": {"duplicat_mode": 1}}}),
                "reads.duplicat_mode",
                "reads.duplicate_mode",
            ),
            (
                json!({"openwolf": {"raeds": {"fold": 1, "outline_first": 1}}}),
                "raeds.fold",
                "reads.fold",
            ),
            (json!({"openwolf": {"Enabled": false}}), "Enabled", "enabled"),
            (
                json!({"openwolf": {"reads.fold": false}}),
                "reads.fold",
                r#"{"reads": {"fold": …}}"#,
            ),
            (
                json!({"reads": {"fold": false}}),
                "reads.fold",
                r#"{"openwolf": {"reads""#,
            ),
            (json!({"openwolff": {"reads": {}}}), "openwolff", "is openwolf"),
            (
                json!({"openwolf": {"governor": {"mode": "off"}}}),
                "governor.mode",
                "bash.governor.mode",
            ),
            (
                json!({"openwolf": {"context": {"budgets": {"cluade": 1}}}}),
                "budgets.cluade",
                "budgets.claude",
            ),
            (
                json!({"openwolf": {"context": {"state_budget": {"a": 1}}}}),
                "state_budget",
                "state_budgets",
            ),
            (
                json!({"openwolf": {"budget": {"daily_usd": 5}}}),
                "budget.daily_usd",
                "wolfctl config set",
            ),
        ] {
            let Search { mistakes, unknown, .. } = Search::of(&document, true);
            assert_eq!((mistakes.len(), unknown.len()), (1, 0), "{document}: {unknown:?}");
            let (named, advice) = mistakes[0].split_once(" is ignored").unwrap();
            assert!(named.contains(written) && advice.contains(meant), "{mistakes:?}");
        }
    }

    #[test]
    fn a_key_that_is_spelt_right_is_told_why_it_is_ignored() {
        for (document, cause) in [
            (json!({"openwolf": {"reads.fold": false}}), "cannot hold a dot"),
            (json!({"openwolf.reads.fold": false}), "cannot hold a dot"),
            (json!({"reads": {"fold": false}}), "in the wrong place"),
            (json!({"openwolf": {"governor": {"mode": "off"}}}), "in the wrong place"),
            (
                json!({"openwolf": {"raeds": {"fold": false}}}),
                "is ignored. The nearest",
            ),
        ] {
            let mistakes = Search::of(&document, true).mistakes;
            assert!(mistakes[0].contains(cause), "{mistakes:?}");
        }
    }

    #[test]
    fn what_openwolf_and_init_write_is_passed_over_as_are_remarks() {
        let openwolfs = include_str!("../../../../tests/fixtures/openwolf/dot-wolf/config.json");
        let older = r#"{"$schema": "x", "openwolf": {"// why": 1, "designqc": {"enabled": true}, "cron": {"use_claude_p": true}}}"#;
        for text in [openwolfs, config::TEMPLATE, older] {
            let search = Search::of(&serde_json::from_str(text).unwrap(), true);
            assert_eq!((search.mistakes, search.unknown), (Vec::new(), Vec::new()));
        }
    }

    #[test]
    fn another_programs_key_is_only_mentioned() {
        let document = json!({"openwolf": {"nudges": {"enabled": true}, "reads": {"colour": 1}}});
        let search = Search::of(&document, true);
        assert_eq!(search.mistakes, [""; 0]);
        assert_eq!(
            search.unknown,
            [r#""nudges""#, r#""reads.colour" (nearest: reads.fold)"#]
        );
    }

    #[test]
    fn a_persons_own_file_has_no_keys_of_openwolfs() {
        let search = Search::of(&json!({"openwolf": {"dashboard": {"port": 1}}}), false);
        assert!(search.mistakes[0].contains("wolfctl config set dashboard.port"));
    }
}
