//! Merging a text piece by piece. Unlike in git's own merge, neighbours never conflict: only two changes to one piece do.

use std::collections::HashSet;

use super::changes::{Changes, Fate};
use super::piece::{Piece, Role};
use super::versions::{Merged, Versions, conflict};

type Run<'a> = Vec<&'a Piece<'a>>;

pub fn merge_pieces(versions: Versions<&[Piece]>) -> Merged {
    let base = versions.base;
    let mut ours = Changes::between(base, versions.ours);
    let mut theirs = Changes::between(base, versions.theirs);
    drop_moved_and_removed(&mut ours, base, versions.theirs);
    drop_moved_and_removed(&mut theirs, base, versions.ours);
    keep_headings_of_additions(&mut ours, &theirs, base);
    keep_headings_of_additions(&mut theirs, &ours, base);

    let our_entries: Run = ours.new_pieces().filter(|piece| piece.identity().is_some()).collect();
    let is_ours_too = |piece: &Piece| our_entries.iter().any(|entry| entry.says_the_same_as(piece));
    let mut merged = Merged::default();
    for at in 0..=base.len() {
        let mut their_additions = std::mem::take(&mut theirs.additions[at]);
        their_additions.retain(|piece| !is_ours_too(piece));
        for piece in join_additions(&ours.additions[at], &their_additions) {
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
fn drop_moved_and_removed(changes: &mut Changes, base: &[Piece], other_side: &[Piece]) {
    let removed = &wordings(base) - &wordings(other_side);
    for additions in &mut changes.additions {
        additions.retain(|piece| piece.identity().is_none_or(|entry| !removed.contains(&*entry.wording)));
    }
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

/// What both sides have added at one place, each piece under its own heading.
fn join_additions<'a>(ours: &[&'a Piece<'a>], theirs: &[&'a Piece<'a>]) -> Run<'a> {
    let mut sections = split_at_headings(ours);
    for theirs in split_at_headings(theirs) {
        match sections.iter_mut().find(|ours| heading_of(ours) == heading_of(&theirs)) {
            Some(ours) => *ours = join_runs(ours, &theirs),
            None => sections.push(theirs),
        }
    }
    sections.concat()
}

/// The first run has no heading. Blank lines above a heading go with it.
fn split_at_headings<'a>(pieces: &[&'a Piece<'a>]) -> Vec<Run<'a>> {
    let mut runs = Vec::new();
    let mut run = Run::new();
    for &piece in pieces {
        if piece.role == Role::Heading {
            let last_text = run.iter().rposition(|piece| piece.role != Role::Blank);
            let blanks = run.split_off(last_text.map_or(0, |at| at + 1));
            runs.push(std::mem::replace(&mut run, blanks));
        }
        run.push(piece);
    }
    runs.push(run);
    runs
}

fn heading_of<'a>(run: &[&Piece<'a>]) -> Option<&'a str> {
    let heading = run.iter().find(|piece| piece.role == Role::Heading)?;
    Some(heading.text.trim())
}

/// Ours first. The heading and the blank lines that both have around their additions stand once.
fn join_runs<'a>(ours: &[&'a Piece<'a>], theirs: &[&'a Piece<'a>]) -> Run<'a> {
    let is_frame = |piece: &&&Piece| matches!(piece.role, Role::Blank | Role::Heading);
    let content_of = |run: &[&'a Piece<'a>]| {
        let start = run.iter().take_while(is_frame).count();
        let end = run.len() - run[start..].iter().rev().take_while(is_frame).count();
        start..end
    };
    let (our_content, their_content) = (content_of(ours), content_of(theirs));
    let text_of = |run: &[&Piece]| String::from_iter(run.iter().map(|piece| piece.text));
    if our_content.is_empty() && !theirs.is_empty() && (ours.is_empty() || !their_content.is_empty()) {
        return theirs.to_vec();
    }
    let (head, tail) = ours.split_at(our_content.end);
    let added = &theirs[their_content];
    if text_of(added) == text_of(&ours[our_content]) {
        return ours.to_vec();
    }
    [head, added, tail].concat()
}
