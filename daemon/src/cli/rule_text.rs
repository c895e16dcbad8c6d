//! Rules as `wolfctl` prints them.

use crate::app::reports::rules::RuleView;
use crate::memory::cerebrum::Section;
use crate::memory::rules::LONGEST_RULE;
use crate::text::{self, count};

pub fn describe(rule: &RuleView) -> String {
    let text = rule.entry.in_context(&text::clip(&rule.entry.text, LONGEST_RULE));
    format!("{}  {text}\n          {}\n", rule.id, facts(rule).join("; "))
}

fn facts(rule: &RuleView) -> Vec<String> {
    let mut facts = match rule.entry.line {
        0 => vec!["not saved".to_owned()],
        line => vec![format!("line {line}")],
    };
    facts.extend(labelled_list("matches", &rule.patterns));
    facts.extend(labelled_list("bans running", &rule.commands));
    facts.extend(labelled_list("protects", &rule.protected));
    if !rule.has_bans() {
        facts.push("a lesson, recalled when it bears on the work".to_owned());
    }
    if rule.too_long {
        facts.push("long, so quoted in part".to_owned());
    }
    facts.extend(labelled_list("in", &rule.paths));
    facts.extend(labelled_list("except in", &rule.except));
    if rule.hits > 0 {
        facts.push(count(rule.hits as usize, "hit"));
    }
    facts.extend(approval(rule));
    if rule.approval_lapsed {
        facts.push("its approval lapsed when it was deleted or changed here".to_owned());
    }
    facts
}

fn approval(rule: &RuleView) -> Option<String> {
    let standing = match &rule.approved_patterns {
        None if rule.blocks && rule.commands.is_empty() => "reviewed, blocks edits".to_owned(),
        None if rule.blocks => "reviewed, blocks edits and commands".to_owned(),
        Some(patterns) if rule.blocks => format!(
            "reviewed, blocks edits as first approved: `{}` in edit tools only (approve it again to block all it bans)",
            patterns.join("`, `")
        ),
        _ => "reviewed".to_owned(),
    };
    rule.reviewed.then_some(standing)
}

pub fn warnings(warnings: &[String]) -> String {
    String::from_iter(warnings.iter().map(|warning| format!("Warning: {warning}\n")))
}

fn labelled_list(label: &str, items: &[String]) -> Option<String> {
    if items.is_empty() {
        return None;
    }
    Some(format!("{label} `{}`", items.join("`, `")))
}

pub fn by_section(rules: &[RuleView]) -> String {
    let mut out = String::new();
    for section in rules.chunk_by(|a, b| heading(a) == heading(b)) {
        let entries: String = section.iter().map(describe).collect();
        out += &format!("{}\n{entries}\n", heading(&section[0]));
    }
    out
}

fn heading(rule: &RuleView) -> &str {
    match &rule.entry.topic {
        Some(topic) if rule.entry.section == Section::Other => topic,
        _ => rule.entry.section.heading(),
    }
}
