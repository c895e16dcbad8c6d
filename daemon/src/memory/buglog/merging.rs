//! Merging two branches' bug logs, entry by entry.

use anyhow::{Context, Result};
use serde_json::Value;

use super::layout::{Layout, Slot};
use super::record::Record;
use crate::text::merging::{Merged, Versions};
use crate::text::{self, json};

type Likeness = fn(&Record, &Record) -> bool;

/// The surest first. Ids come last, because agents repeat them and a merge may change one.
const SAME_AS_IN_BASE: [Likeness; 4] = [
    |one, other| one.value == other.value,
    |one, other| one.has_the_id_of(other) && one.tells_the_same_fix_as(other),
    Record::tells_the_same_fix_as,
    Record::has_the_id_of,
];
const ADDED_ON_BOTH_SIDES: [Likeness; 3] = [
    |one, other| one.value == other.value,
    Record::tells_the_same_fix_as,
    Record::is_a_version_of,
];

/// One entry's positions in the three logs.
type Positions = Versions<Option<usize>>;

/// The texts have plain newlines.
pub fn merge(texts: Versions<&str>) -> Result<Merged> {
    let layouts = texts.try_map(Layout::of)?;
    let read = |layout: &Layout| layout.entries.iter().map(|text| Record::read(text)).collect();
    let mut records: Versions<Vec<Record>> = layouts.as_ref().try_map::<_, anyhow::Error>(read)?;
    let entries = line_up(&records);
    let notes = separate_ids(&mut records, &entries)?;

    let mut slots = Vec::new();
    for positions in entries {
        slots.extend(merge_entry(Versions {
            base: positions.base.map(|at| &records.base[at]),
            ours: positions.ours.map(|at| &records.ours[at]),
            theirs: positions.theirs.map(|at| &records.theirs[at]),
        })?);
    }
    let frame = merge_frames(layouts.as_ref().map(|layout| layout.frame.as_str()))?;
    Ok(Merged {
        text: layouts.ours.assemble(&layouts.theirs, &frame, &slots)?,
        notes,
        conflicts: slots.iter().filter(|slot| !matches!(slot, Slot::Entry(_))).count(),
    })
}

/// Every entry that either side holds: ours in their order, and each of theirs after the one that it followed.
fn line_up(records: &Versions<Vec<Record>>) -> Vec<Positions> {
    let all = |records: &[Record]| Vec::from_iter(0..records.len());
    let in_base = |side: &[Record]| pair(side, &all(side), &records.base, all(&records.base), &SAME_AS_IN_BASE);
    let (our_bases, their_bases) = (in_base(&records.ours), in_base(&records.theirs));
    let added = |bases: &[Option<usize>]| Vec::from_iter((0..bases.len()).filter(|&at| bases[at].is_none()));
    let twins = pair(
        &records.theirs,
        &added(&their_bases),
        &records.ours,
        added(&our_bases),
        &ADDED_ON_BOTH_SIDES,
    );

    let mut entries = Vec::new();
    for (at, &base) in our_bases.iter().enumerate() {
        entries.push(Positions {
            base,
            ours: Some(at),
            theirs: None,
        });
    }
    let mut next_place = 0;
    for (at, &base) in their_bases.iter().enumerate() {
        let is_same = |entry: &Positions| match base {
            Some(_) => entry.base == base,
            None => twins[at].is_some() && entry.ours == twins[at],
        };
        let place = entries.iter().position(is_same).unwrap_or_else(|| {
            let is_our_addition = |entry: &&Positions| entry.base.is_none() && entry.theirs.is_none();
            let place = next_place + entries[next_place..].iter().take_while(is_our_addition).count();
            let theirs_alone = Positions {
                base,
                ours: None,
                theirs: None,
            };
            entries.insert(place, theirs_alone);
            place
        });
        entries[place].theirs = Some(at);
        next_place = place + 1;
    }
    entries
}

/// For each of `records`: its counterpart among the `free` ones of `others`. Only those at `wanted` get one.
fn pair(
    records: &[Record],
    wanted: &[usize],
    others: &[Record],
    mut free: Vec<usize>,
    likenesses: &[Likeness],
) -> Vec<Option<usize>> {
    let mut counterparts = vec![None; records.len()];
    for is_like in likenesses {
        for &at in wanted {
            if counterparts[at].is_none()
                && let Some(found) = free.iter().position(|&other| is_like(&records[at], &others[other]))
            {
                counterparts[at] = Some(free.remove(found));
            }
        }
    }
    counterparts
}

/// OpenWolf and agents count their ids up, so two branches give one id to different bugs. One of those gets a new id.
fn separate_ids(records: &mut Versions<Vec<Record>>, entries: &[Positions]) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    let added = entries.iter().filter(|entry| entry.base.is_none());
    let our_additions: Vec<usize> = added.clone().filter_map(|entry| entry.ours).collect();
    let their_additions: Vec<usize> = added.clone().filter_map(|entry| entry.theirs).collect();
    for &ours in &our_additions {
        for &theirs in &their_additions {
            let (our_record, their_record) = (&records.ours[ours], &records.theirs[theirs]);
            if !our_record.has_the_id_of(their_record) {
                continue;
            }
            let mut of_both = added
                .clone()
                .filter(|entry| entry.ours.is_some() && entry.theirs.is_some());
            if of_both.any(|entry| entry.ours == Some(ours) && entry.theirs == Some(theirs)) {
                continue;
            }
            // The choice does not depend on who merges whom.
            notes.push(if our_record.bug.key() > their_record.bug.key() {
                give_fresh_id(&mut records.ours, ours)?
            } else {
                give_fresh_id(&mut records.theirs, theirs)?
            });
        }
    }
    Ok(notes)
}

/// Returns a note of it, since the old id may also stand in a rule or in a later commit.
fn give_fresh_id(side: &mut [Record], at: usize) -> Result<String> {
    let (old_id, new_id) = (side[at].bug.id.clone(), side[at].fresh_id());
    let error = text::clip(&text::one_line(&side[at].bug.error_message), 60).into_owned();
    side[at].set("id", &new_id.as_str().into())?;
    for record in side {
        record.follow_renaming(&old_id, &new_id)?;
    }
    Ok(format!(
        "Both sides added a {old_id}. The one for {error:?} is now {new_id}; check what else names it."
    ))
}

/// `None` for an entry that is gone.
fn merge_entry(versions: Versions<Option<&Record>>) -> Result<Option<Slot>> {
    let merged = match (versions.base, versions.ours, versions.theirs) {
        (_, None, None) => return Ok(None),
        (None, Some(added), None) | (None, None, Some(added)) => Some(added.clone()),
        (None, Some(ours), Some(theirs)) if ours.value == theirs.value => Some(ours.clone()),
        (None, Some(ours), Some(theirs)) if ours.tells_the_same_fix_as(theirs) => Some(Record::unite(ours, theirs)?),
        (Some(base), Some(ours), Some(theirs)) => Record::merge(Versions { base, ours, theirs })?,
        (Some(base), Some(kept), None) | (Some(base), None, Some(kept)) if kept.substance() == base.substance() => {
            return Ok(None);
        }
        _ => None,
    };
    let text_of = |record: &Record| record.text.clone();
    Ok(Some(match merged {
        Some(record) => Slot::Entry(record.text),
        None => Slot::Conflict {
            ours: versions.ours.map(text_of),
            theirs: versions.theirs.map(text_of),
        },
    }))
}

/// Our frame, with the fields that they have changed.
fn merge_frames(frames: Versions<&str>) -> Result<String> {
    if let Some(frame) = frames.settle() {
        return Ok(frame.to_owned());
    }
    let values = frames.try_map(json::parse)?;
    json::edit(frames.ours, |document| {
        for name in values.theirs.as_object().into_iter().flat_map(|fields| fields.keys()) {
            let value = merge_field(values.as_ref().map(|value| &value[name]))
                .with_context(|| format!("both sides have changed {name:?}"))?;
            if !value.is_null() && value != values.ours[name] {
                json::set(document, name, &value);
            }
        }
        Ok(())
    })
}

/// Beside its list, a log holds counters and sets that only grow.
fn merge_field(values: Versions<&Value>) -> Option<Value> {
    if let Some(settled) = values.settle() {
        return Some(settled.clone());
    }
    match (values.ours, values.theirs) {
        (Value::Object(ours), Value::Object(theirs)) => {
            Some(Value::Object(theirs.clone().into_iter().chain(ours.clone()).collect()))
        }
        (ours, theirs) => Some(ours.as_u64()?.max(theirs.as_u64()?).into()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn bug(id: &str, error: &str) -> Value {
        json!({ "id": id, "error_message": error, "fix": "mend" })
    }

    fn with(mut bug: Value, name: &str, value: impl Into<Value>) -> Value {
        bug[name] = value.into();
        bug
    }

    fn merged(base: Value, ours: Value, theirs: Value) -> Merged {
        let texts = Versions { base, ours, theirs }.map(|log| format!("{log:#}\n"));
        merge(texts.as_ref().map(String::as_str)).unwrap()
    }

    fn merged_log(base: Value, ours: Value, theirs: Value) -> Value {
        serde_json::from_str(&merged(base, ours, theirs).text).unwrap()
    }

    #[test]
    fn additions_and_removals_of_both_sides_hold_and_the_text_keeps_its_form() {
        let [a, b, c, d] = ["a", "b", "c", "d"].map(|name| bug(name, name));
        let merged = merged(
            json!({ "bugs": [a, b] }),
            json!({ "bugs": [a, c], "next_id": 3 }),
            json!({ "bugs": [a, b, d], "next_id": 7 }),
        );
        let expected = json!({ "bugs": [a, c, d], "next_id": 7 });
        assert_eq!(merged.text, format!("{expected:#}\n"));
    }

    #[test]
    fn two_bugs_that_got_one_number_end_with_two_ids_whoever_merges() {
        let side = |error| {
            json!([
                bug("bug-001", error),
                with(bug(error, error), "related_bugs", ["bug-001"])
            ])
        };
        let ids = |log: Value| {
            let id_of =
                |error: &str| json::items(&log).find(|bug| bug["error_message"] == error).unwrap()["id"].clone();
            for follower in json::items(&log).filter(|bug| bug["related_bugs"].is_array()) {
                assert_eq!(follower["related_bugs"][0], id_of(json::string(&follower["id"])));
            }
            [id_of("one"), id_of("two")]
        };
        let one_way = ids(merged_log(json!([]), side("one"), side("two")));
        assert_eq!(one_way, ids(merged_log(json!([]), side("two"), side("one"))));
        assert!(one_way[0] != one_way[1] && one_way.contains(&json!("bug-001")));
    }

    #[test]
    fn an_edit_follows_an_entry_whose_id_a_merge_has_changed() {
        let mine = bug("bug-001", "mine");
        let ours = json!([bug("bug-001", "other"), bug("bug-x1", "mine")]);
        let log = merged_log(json!([mine]), ours, json!([with(mine.clone(), "fix", "better")]));
        assert_eq!(
            log,
            json!([bug("bug-001", "other"), with(bug("bug-x1", "mine"), "fix", "better")])
        );
    }

    #[test]
    fn repeats_on_both_sides_add_up_and_keep_no_removed_entry() {
        let seen = |times: u64| json!([with(bug("a", "a"), "occurrences", times)]);
        assert_eq!(merged_log(seen(1), seen(2), seen(4)), seen(5));
        assert_eq!(merged_log(seen(1), seen(2), json!([])), json!([]));
        let twice = merged_log(json!([]), json!([bug("a", "same")]), json!([bug("b", "same")]));
        assert_eq!((twice[0]["occurrences"].as_u64(), twice.get(1)), (Some(2), None));
    }

    #[test]
    fn two_edits_of_one_entry_conflict_and_only_that_entry_is_marked() {
        let edited = |name, value| json!([with(bug("a", "a"), name, value), bug(value, value)]);
        let merged = merged(
            json!([bug("a", "a")]),
            edited("fix", "ours"),
            edited("root_cause", "theirs"),
        );
        assert_eq!(merged.conflicts, 1);
        let (conflict, rest) = merged.text.split_once(">>>>>>> theirs\n").unwrap();
        assert!(conflict.contains("\"fix\": \"ours\"") && conflict.contains("\"root_cause\": \"theirs\""));
        assert!(rest.contains("\"id\": \"ours\"") && rest.contains("\"id\": \"theirs\""));
    }

    #[test]
    fn an_edit_conflicts_with_a_removal() {
        let edited = json!([with(bug("a", "a"), "fix", "better")]);
        assert_eq!(merged(json!([bug("a", "a")]), json!([]), edited).conflicts, 1);
    }
}
