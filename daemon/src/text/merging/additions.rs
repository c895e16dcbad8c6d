//! Putting together what both sides have added at one place, so that each piece keeps its heading and its parent.

use std::ops::Range;

use super::piece::{Piece, Role};

pub type Run<'a> = Vec<&'a Piece<'a>>;

/// A heading with what follows it, or the pieces before any heading.
struct Section<'a> {
    /// Its own heading last, after those above it among the additions.
    headings: Vec<&'a str>,
    pieces: Run<'a>,
}

pub fn join<'a>(ours: &[&'a Piece<'a>], theirs: &[&'a Piece<'a>]) -> Run<'a> {
    let mut sections = sections_of(ours);
    for section in sections_of(theirs) {
        match sections.iter_mut().find(|known| known.headings == section.headings) {
            Some(known) => known.pieces = join_runs(&known.pieces, &section.pieces),
            None => sections.insert(place_for(&section, &sections), section),
        }
    }
    sections.into_iter().flat_map(|section| section.pieces).collect()
}

/// Under its parent, after its siblings, and before any heading that would take it in.
fn place_for(section: &Section, sections: &[Section]) -> usize {
    let Some((heading, above)) = section.headings.split_last() else {
        return 0;
    };
    let after_parent = sections
        .iter()
        .position(|known| known.headings == above)
        .map_or(0, |at| at + 1);
    let is_no_higher = |known: &&Section| {
        known
            .headings
            .last()
            .is_some_and(|known| level(known) >= level(heading))
    };
    after_parent + sections[after_parent..].iter().take_while(is_no_higher).count()
}

fn level(heading: &str) -> usize {
    heading.bytes().take_while(|&byte| byte == b'#').count()
}

/// The first has no heading. Blank lines above a heading go with it.
fn sections_of<'a>(pieces: &[&'a Piece<'a>]) -> Vec<Section<'a>> {
    let mut sections = Vec::new();
    let mut open = Section {
        headings: Vec::new(),
        pieces: Run::new(),
    };
    for &piece in pieces {
        if piece.role == Role::Heading {
            let last_text = open.pieces.iter().rposition(|piece| piece.role != Role::Blank);
            let mut next = Section {
                headings: open.headings.clone(),
                pieces: open.pieces.split_off(last_text.map_or(0, |at| at + 1)),
            };
            next.headings.retain(|above| level(above) < level(piece.text));
            next.headings.push(piece.text.trim());
            sections.push(std::mem::replace(&mut open, next));
        }
        open.pieces.push(piece);
    }
    sections.push(open);
    sections
}

/// Ours first. The heading and the blank lines that both have around their additions stand once.
fn join_runs<'a>(ours: &[&'a Piece<'a>], theirs: &[&'a Piece<'a>]) -> Run<'a> {
    let our_content = content_of(ours);
    let added = &theirs[content_of(theirs)];
    if ours.is_empty() || (our_content.is_empty() && !added.is_empty()) {
        return theirs.to_vec();
    }
    let text_of = |run: &[&Piece]| String::from_iter(run.iter().map(|piece| piece.text));
    if text_of(added) == text_of(&ours[our_content.clone()]) {
        return ours.to_vec();
    }
    // Indented lines belong to the line above this place, so they come before anything else.
    let (our_children, our_rest) = split_off_children(&ours[our_content.clone()]);
    let (their_children, their_rest) = split_off_children(added);
    let (head, tail) = (&ours[..our_content.start], &ours[our_content.end..]);
    [head, our_children, their_children, our_rest, their_rest, tail].concat()
}

/// Without the heading and the blank lines around it.
fn content_of(run: &[&Piece]) -> Range<usize> {
    let is_frame = |piece: &&&Piece| matches!(piece.role, Role::Blank | Role::Heading);
    let start = run.iter().take_while(is_frame).count();
    start..run.len() - run[start..].iter().rev().take_while(is_frame).count()
}

fn split_off_children<'r, 'a>(run: &'r [&'a Piece<'a>]) -> (&'r [&'a Piece<'a>], &'r [&'a Piece<'a>]) {
    run.split_at(
        run.iter()
            .take_while(|piece| piece.text.starts_with([' ', '\t']))
            .count(),
    )
}
