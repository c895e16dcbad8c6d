//! Property tests: a reader who has only the markers and the earlier results gets every line back.

use std::collections::HashMap;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use super::folding::Folding;
use super::mirror::Mirror;
use super::passage::{Origin, Passage, hash_lines};
use super::{prefixes, read};
use crate::text::regex;

/// Lines that look like one another, like paths, and like what folding writes.
fn line() -> impl Strategy<Value = String> {
    let path = select(
        &[
            "src/billing/invoices/a-1-b.rs",
            "src/billing/invoices/c.rs",
            "/home/dev/My App/ไฟล์.md",
        ][..],
    );
    let place = select(&[":7:", "-8-", ":", "-", ":7-", "", ":7:8:", "/"][..]);
    let text = select(
        &[
            "",
            "--",
            "}",
            "12:30 lunch",
            "\tlet total = price * amount;\r",
            "see a/b.rs:3: here",
        ][..],
    );
    prop_oneof![
        6 => (path, place, text.clone()).prop_map(|(path, place, text)| format!("{path}{place}{text}")),
        1 => text.prop_map(str::to_owned),
        4 => (0..1000).prop_map(|number| format!("    some_call_that_is_long_enough(argument, {number});")),
    ]
}

/// Versions of one text, each made from the one before by a few splices.
fn versions() -> impl Strategy<Value = Vec<Vec<String>>> {
    let splice = (any::<Index>(), 0..30usize, prop::collection::vec(line(), 0..6));
    let changes = prop::collection::vec(prop::collection::vec(splice, 0..3), 1..5);
    (prop::collection::vec(line(), 20..150), changes).prop_map(|(mut lines, changes)| {
        let mut versions = vec![lines.clone()];
        for splices in changes {
            for (at, removed, added) in splices {
                let at = at.index(lines.len());
                lines.splice(at..(at + removed).min(lines.len() - 1), added);
            }
            versions.push(lines.clone());
        }
        versions
    })
}

fn runner() -> TestRunner {
    let config = Config {
        cases: 400,
        failure_persistence: None,
        ..Config::default()
    };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
}

fn without_headings(shown: &[String]) -> Vec<String> {
    let mut lines = Vec::new();
    let mut rest = shown;
    while let [line, after @ ..] = rest {
        if !after
            .first()
            .is_some_and(|next| prefixes::looks_like_a_group(line, next))
        {
            lines.push(line.clone());
            rest = after;
            continue;
        }
        let length = after
            .iter()
            .position(String::is_empty)
            .expect("a blank line ends each group");
        for member in &after[..length] {
            lines.push(match regex!(r"^\d+([:-])").captures(member) {
                Some(numbered) => format!("{line}{}{member}", &numbered[1]),
                None if member == "--" => member.clone(),
                None => format!("{line}{}", member.strip_prefix(' ').unwrap_or(member)),
            });
        }
        rest = &after[length + 1..];
    }
    lines
}

#[test]
fn every_folded_output_can_be_rebuilt() {
    let (repeats, headings) = (std::cell::Cell::new(0), std::cell::Cell::new(0));
    let marker =
        regex!(r"^\[wolfd\] (\d+) lines? left out, the same as lines? (\d+)(?:-(\d+))? of (?:.*`(.*)`|this call's)");
    let outcome = runner().run(
        &(versions(), prop::collection::vec(select(&["one", "two"][..]), 5)),
        |(versions, calls)| {
            let mut mirror = Mirror::default();
            let mut received: HashMap<&str, Vec<String>> = HashMap::new();
            for (original, call) in versions.iter().zip(calls) {
                let lines: Vec<&str> = original.iter().map(String::as_str).collect();
                let hashes = hash_lines(&original.join("\n"));
                let runs = mirror.runs(&hashes, |_| true);
                let folded = Folding {
                    lines: &lines,
                    section: 0..lines.len(),
                    call,
                    runs: &runs,
                    strips_codes: true,
                    makes_headings: true,
                }
                .fold();
                let mut rebuilt = Vec::new();
                for stretch in folded.lines.split_inclusive(|line| marker.is_match(line)) {
                    let found = marker.captures(&stretch[stretch.len() - 1]);
                    let kept = &stretch[..stretch.len() - usize::from(found.is_some())];
                    let is_verbatim = original[rebuilt.len()..].starts_with(kept);
                    rebuilt.extend(if is_verbatim {
                        kept.to_vec()
                    } else {
                        without_headings(kept)
                    });
                    if let Some(found) = found {
                        let number =
                            |group: usize| found.get(group).map(|digits| digits.as_str().parse::<usize>().unwrap());
                        let (amount, first) = (number(1).unwrap(), number(2).unwrap());
                        let last = number(3).unwrap_or(first);
                        prop_assert_eq!(amount, last - first + 1);
                        let source = &received[found.get(4).map_or(call, |name| name.as_str())];
                        rebuilt.extend_from_slice(&source[first - 1..last]);
                    }
                }
                prop_assert_eq!(&rebuilt, original);
                repeats.set(repeats.get() + folded.left_out.len());
                headings.set(headings.get() + usize::from(folded.has_headings));
                mirror.add(Passage::whole(
                    Origin::output(call),
                    hash_lines(&folded.lines.join("\n")),
                ));
                received.insert(call, folded.lines);
            }
            Ok(())
        },
    );
    outcome.unwrap_or_else(|error| panic!("{error}"));
    assert!(
        repeats.get() > 200 && headings.get() > 200,
        "{repeats:?} repeats, {headings:?} with headings"
    );
}

#[test]
fn every_folded_print_with_numbers_can_be_rebuilt_from_a_print_or_a_diff() {
    let repeats = std::cell::Cell::new(0);
    let marker = regex!(r"^\[wolfd\] (\d+) lines? .*, the same text as lines? (\d+)");
    let numbered = |number: usize, text: &str| format!("{number:>6}\t{text}");
    let outcome = runner().run(
        &(versions(), any::<bool>(), any::<Index>()),
        |(versions, is_diff, gap)| {
            let (earlier, origin) = (&versions[0], Origin::output("earlier"));
            let mut mirror = Mirror::default();
            mirror.add(if is_diff {
                let added: Vec<String> = earlier.iter().map(|line| format!("+{line}")).collect();
                Passage::of_diff(origin, &added.iter().map(String::as_str).collect::<Vec<_>>())
            } else {
                Passage::whole(origin, hash_lines(&earlier.join("\n")))
            });
            // As `sed -n` prints two ranges, with a jump in the numbers between them.
            let gap = gap.index(versions[1].len());
            let number_at = |at: usize| if at < gap { at + 1 } else { at + 500 };
            let original: Vec<String> = versions[1]
                .iter()
                .enumerate()
                .map(|(at, text)| numbered(number_at(at), text))
                .collect();
            let lines: Vec<&str> = original.iter().map(String::as_str).collect();
            let runs = mirror.runs_of_output(&lines, &hash_lines(&original.join("\n")));
            let section = 0..lines.len();
            let folding = Folding {
                lines: &lines,
                section,
                call: "nl",
                runs: &runs,
                strips_codes: false,
                makes_headings: false,
            };

            let mut rebuilt: Vec<String> = Vec::new();
            for line in folding.fold().lines {
                if let Some(found) = marker.captures(&line) {
                    let [amount, first] = [1, 2].map(|group| found[group].parse::<usize>().unwrap());
                    let anchor: usize = rebuilt.last().unwrap()[..6].trim().parse().unwrap();
                    rebuilt.extend((0..amount).map(|at| numbered(anchor + 1 + at, &earlier[first - 1 + at])));
                    repeats.set(repeats.get() + 1);
                } else if !rebuilt.contains(&line) {
                    rebuilt.push(line);
                }
            }
            prop_assert_eq!(rebuilt, original);
            Ok(())
        },
    );
    outcome.unwrap_or_else(|error| panic!("{error}"));
    assert!(repeats.get() > 300, "{repeats:?} repeats");
}

#[test]
fn every_folded_read_can_be_rebuilt_with_its_true_numbers() {
    let folds = std::cell::Cell::new(0);
    let statement =
        regex!(r"lines (\d+)-(\d+), the same as (?:in|lines (\d+)-\d+ of) (?:your read of lines (\d+)-(\d+))?");
    let ranges = prop::collection::vec((0..3usize, any::<Index>()), 5);
    let outcome = runner().run(&(versions(), ranges), |(versions, ranges)| {
        let mut mirror = Mirror::default();
        let mut earlier: Vec<(usize, Vec<String>)> = Vec::new();
        for (file, (kind, at)) in versions.iter().zip(ranges) {
            let range = [
                0..file.len(),
                at.index(file.len())..file.len(),
                0..at.index(file.len()) + 1,
            ][kind]
                .clone();
            let (first_line, original) = (range.start + 1, &file[range]);
            let lines: Vec<&str> = original.iter().map(String::as_str).collect();
            let hashes = hash_lines(&original.join("\n"));
            let read = read::Read {
                name: "a.rs",
                lines: &lines,
                first_line,
                is_whole: kind == 0,
            };
            let mut shown = 0..lines.len();
            if let Some(folded) = read.fold(&mirror.runs(&hashes, |_| true)) {
                shown = folded.kept.clone();
                folds.set(folds.get() + 1);
                let mut rebuilt: HashMap<usize, &String> =
                    folded.kept.map(|at| (first_line + at, &original[at])).collect();
                for found in statement.captures_iter(&folded.marker) {
                    let number =
                        |group: usize| found.get(group).map(|digits| digits.as_str().parse::<usize>().unwrap());
                    let (first, last) = (number(1).unwrap(), number(2).unwrap());
                    for now in first..=last {
                        let before = number(3).unwrap_or(first) + now - first;
                        let is_named = |start: usize, length: usize| {
                            number(4).is_none() || (number(4), number(5)) == (Some(start), Some(start + length - 1))
                        };
                        let mut named = earlier
                            .iter()
                            .rev()
                            .filter(|(start, lines)| is_named(*start, lines.len()));
                        let line = named.find_map(|(start, lines)| lines.get(before.checked_sub(*start)?));
                        prop_assert!(rebuilt.insert(now, line.expect("the marker names a read")).is_none());
                    }
                }
                prop_assert_eq!(
                    rebuilt,
                    (first_line..).zip(original).collect::<HashMap<_, _>>(),
                    "{}",
                    folded.marker
                );
            }
            mirror.outdate("a.rs".as_ref(), first_line, &hashes);
            let first_shown = first_line + shown.start;
            mirror.add(Passage::part(
                Origin::Read("a.rs".into()),
                first_shown,
                hashes[shown.clone()].to_vec(),
            ));
            earlier.push((first_shown, original[shown].to_vec()));
        }
        Ok(())
    });
    outcome.unwrap_or_else(|error| panic!("{error}"));
    assert!(folds.get() > 300, "{folds:?} folds");
}
