//! Which changes take a person. An agent can run `wolfctl config` too, and must not loosen what holds it.

use std::path::Path;

use anyhow::Result;

use super::places::{Place, Places};
use crate::app::reports::{projects, rules};
use crate::error::OrWarn;
use crate::project::Project;
use crate::project::config::{Config, Layer};
use crate::project::settings::{Reading, Settings, Trust, UpdateMode};

/// What a change to the user's file gives up. A mistake in the file makes it strict, so mending one counts, and so does
/// a value that would only hold once it is mended.
pub fn in_user_settings(before: &Reading, after: &Reading) -> Option<&'static str> {
    let file = Path::new("");
    let in_effect = || loosening(&before.in_effect(file), &after.in_effect(file));
    loosening(&before.as_written(), &after.as_written()).or_else(in_effect)
}

fn loosening(before: &Settings, after: &Settings) -> Option<&'static str> {
    let eagerness = |settings: &Settings| match settings.updates.mode {
        UpdateMode::Off | UpdateMode::Notify => 0,
        UpdateMode::Compatible => 1,
        UpdateMode::All => 2,
    };
    if before.rules.trust == Trust::Reviewed && after.rules.trust != Trust::Reviewed {
        Some("lets text that nobody has reviewed reach the model")
    } else if before.rules.store != after.rules.store {
        Some("puts other approvals in the place of the present ones")
    } else if !before.rules.accept_native && after.rules.accept_native {
        Some("lets an agent's own memory into the project's rules unasked")
    } else if eagerness(after) > eagerness(before) {
        Some("lets more releases take over unasked")
    } else {
        None
    }
}

/// What putting `after` in the place of one file of a project's keys gives up.
pub fn in_layer(places: &Places, place: Place, before: &Layer, after: &Layer) -> Result<Option<&'static str>> {
    const LIFTING: &str = "lifts the rules that were approved as blocks";
    if before.values["enabled"] == after.values["enabled"] {
        return Ok(None);
    }
    if places
        .project
        .is_some_and(|own| lifts_blocks(places, own, place, after))
    {
        return Ok(Some(LIFTING));
    }
    for known in projects::enrolled(places.home)? {
        let is_affected = match place {
            Place::Project => false,
            Place::Personal => places.project.is_some_and(|own| own.id == known.project),
            Place::User => true,
        };
        if is_affected
            && let Some(other) = Project::open(&known.root).or_warn("cannot open a project")
            && lifts_blocks(places, &other, place, after)
        {
            return Ok(Some(LIFTING));
        }
    }
    Ok(None)
}

fn lifts_blocks(places: &Places, project: &Project, place: Place, after: &Layer) -> bool {
    let stated = Places::new(places.home, Some(project)).layers();
    let (mut layers_before, mut layers_after) = (Vec::new(), Vec::new());
    let mut silences = false;
    for one in &stated {
        layers_before.push(&*one.layer);
        layers_after.push(if one.place == place { after } else { &*one.layer });
        // The files that come later may be only this person's, or only for now.
        silences |= one.place == place && Config::of(&layers_before).enabled && !Config::of(&layers_after).enabled;
    }
    silences |= Config::of(&layers_before).enabled && !Config::of(&layers_after).enabled;
    silences && rules::has_approved_blocks(places.home, project)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn needs_a_person(before: &str, after: &str) -> bool {
        in_user_settings(&Reading::of_text(before), &Reading::of_text(after)).is_some()
    }

    #[test]
    fn loosening_takes_a_person_and_tightening_does_not() {
        for (tight, loose) in [
            (r#"{"rules": {"trust": "reviewed"}}"#, "{}"),
            ("{}", r#"{"rules": {"accept_native": true}}"#),
            (r#"{"updates": {"mode": "off"}}"#, "{}"),
            ("{}", r#"{"updates": {"mode": "all"}}"#),
            (r#"{"rules": {"trsut": "reviewed"}}"#, "{}"),
            (r#"{"x": 1, "rules": {"trust": "reviewed"}}"#, r#"{"x": 1}"#),
        ] {
            assert!(needs_a_person(tight, loose), "{tight}");
            assert!(!needs_a_person(loose, tight), "{tight}");
        }
        assert!(!needs_a_person("{}", r#"{"dashboard": {"port": 1}}"#));
    }

    #[test]
    fn moving_the_approvals_takes_a_person_either_way() {
        let with_store = r#"{"rules": {"store": "/trust"}}"#;
        assert!(needs_a_person("{}", with_store) && needs_a_person(with_store, "{}"));
    }
}
