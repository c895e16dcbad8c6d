//! Merging a text piece by piece. Unlike in git's own merge, neighbours never conflict: only two changes to one piece do.

use std::collections::{HashMap, HashSet};

use super::additions::{self, Run};
use super::changes::{Changes, Fate};
use super::piece::{Piece, Role};
use super::versions::{Merged, Versions, conflict};

pub fn merge_pieces(versions: Versions<&[Piece]>) -> Merged {
    let base = versions.base;
    let mut ours = Changes::between(base, versions.ours);
    let mut theirs = Changes::between(base, versions.theirs);
    drop_removed(
        &mut ours,
        base,
        &(&not_copied(base, versions.ours) - &wordings(versions.theirs)),
    );
    drop_removed(
        &mut theirs,
        base,
        &(&not_copied(base, versions.theirs) - &wordings(versions.ours)),
    );
    keep_headings_of_additions(&mut ours, &theirs, base);
    keep_headings_of_additions(&mut theirs, &ours, base);

    let our_entries: Run = ours.new_pieces().filter(|piece| piece.identity().is_some()).collect();
    let in_base = not_copied(base, versions.theirs);
    let is_ours_too = |piece: &Piece| {
        // An entry that both sides have moved goes where we put it.
        let moved = piece.identity().filter(|entry| in_base.contains(&*entry.wording));
        our_entries.iter().any(|ours| match moved.zip(ours.identity()) {
            Some((moved, ours)) => moved.wording == ours.wording,
            None => ours.says_the_same_as(piece),
        })
    };
    let mut merged = Merged::default();
    for at in 0..=base.len() {
        let mut their_additions = std::mem::take(&mut theirs.additions[at]);
        their_additions.retain(|piece| !is_ours_too(piece));
        for piece in additions::join(&ours.additions[at], &their_additions) {
            merged.text += piece.text;
        }
        let Some(piece) = base.get(at) else { break };
        let (our_fate, mut their_fate) = (ours.fates[at], theirs.fates[at]);
        if our_fate.successor().is_none() && their_fate.successor().is_some_and(is_ours_too) {
            their_fate = Fate::Removed;
        }
        match outcome(piece, our_fate, their_fate) {
            Some(text) => merged.text += text,
            None => {
                merged.text += &conflict(text_after(piece, our_fate), text_after(piece, their_fate));
                merged.conflicts += 1;
            }
        }
    }
    merged
}

fn text_after<'a>(piece: &Piece<'a>, fate: Fate<'a>) -> &'a str {
    match fate {
        Fate::Kept => piece.text,
        Fate::Removed => "",
        Fate::Edited(successor) | Fate::Displaced(successor) => successor.text,
    }
}

/// `None` for a conflict.
fn outcome<'a>(piece: &Piece<'a>, ours: Fate<'a>, theirs: Fate<'a>) -> Option<&'a str> {
    let is_only_layout = |fate: Fate| fate.successor().is_some_and(|now| now.says_the_same_as(piece));
    let winner = match (ours, theirs) {
        (Fate::Kept, other) | (other, Fate::Kept) => other,
        (Fate::Removed, Fate::Removed) => Fate::Removed,
        _ if is_only_layout(theirs) => ours,
        _ if is_only_layout(ours) => theirs,
        (Fate::Removed, added @ Fate::Displaced(_)) | (added @ Fate::Displaced(_), Fate::Removed) => added,
        _ if ours.successor()?.says_the_same_as(theirs.successor()?) => ours,
        _ => return None,
    };
    Some(text_after(piece, winner))
}

/// A moved entry looks like a new one, and must not come back where the other side has removed it.
fn drop_removed(changes: &mut Changes, base: &[Piece], removed: &HashSet<&str>) {
    let is_removed = |piece: &Piece| piece.identity().is_some_and(|entry| removed.contains(&*entry.wording));
    for additions in &mut changes.additions {
        additions.retain(|piece| !is_removed(piece));
    }
    for (fate, piece) in changes.fates.iter_mut().zip(base) {
        if fate
            .successor()
            .is_some_and(|now| is_removed(now) && !now.says_the_same_as(piece))
        {
            *fate = Fate::Removed;
        }
    }
}

/// The base's wordings that a side holds no more often than the base. Where one of those is new, it has moved.
fn not_copied<'a>(base: &'a [Piece], side: &[Piece]) -> HashSet<&'a str> {
    let mut room: HashMap<&str, isize> = HashMap::new();
    for entry in base.iter().filter_map(Piece::identity) {
        *room.entry(&entry.wording).or_default() += 1;
    }
    for entry in side.iter().filter_map(Piece::identity) {
        if let Some(left) = room.get_mut(entry.wording.as_str()) {
            *left -= 1;
        }
    }
    room.retain(|_, left| *left >= 0);
    room.into_keys().collect()
}

fn wordings<'a>(pieces: &'a [Piece]) -> HashSet<&'a str> {
    let entries = pieces.iter().filter_map(Piece::identity);
    entries.map(|entry| entry.wording.as_str()).collect()
}

/// Without its heading, an entry that the other side has added would fall into the section above.
fn keep_headings_of_additions(changes: &mut Changes, other: &Changes, base: &[Piece]) {
    let mut heading = None;
    for (at, additions) in other.additions.iter().enumerate() {
        let mut under_heading = additions.iter().take_while(|piece| piece.role != Role::Heading);
        if let Some(heading) = heading
            && matches!(changes.fates[heading], Fate::Removed)
            && under_heading.any(|piece| piece.identity().is_some())
        {
            changes.fates[heading] = Fate::Kept;
        }
        if base.get(at).is_some_and(|piece| piece.role == Role::Heading) {
            heading = Some(at);
        }
    }
}
