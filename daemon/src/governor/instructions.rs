//! Files that tell an agent how to work. They always arrive whole.

use std::path::Path;

use crate::text::regex;

/// Whether a command or a path names such a file, or a pattern that may take one in.
pub fn is_named_in(text: &str) -> bool {
    let name = regex!(
        r#"(?xi-u) (?: ^ | [\s/\\'"=:{,] )
            (?: (?: agents? | claude | gemini | qwen | skill | openwolf | cerebrum | contributing | conventions | rules
                  | [\w.-]*instructions | \*+ ) (?: \.\w+ )? \. (?: mdc? | markdown ) \b
              | (?: agents? | claude | skill ) \.? \*
              | [\w.-]+ \. (?: mdc | prompt\.md | agent\.md ) \b
              | \. (?: cursor | windsurf | cline | roo ) rules \b
              | \. (?: claude | agents | codex | cursor | opencode | grok | gemini | github | windsurf | kiro ) [/\\]
                   (?: rules | commands? | agents? | skills | prompts | instructions | steering ) \b
              | \.agents [/\\] [\w.*-]+ \. md \b
              | skills [/\\] [\w./\\*-]+ \. md \b
              | \.wolf [/\\] status\.md \b )"#
    );
    name.is_match(text)
}

/// By its own name, or by that of the file that it links to.
pub fn is_file(path: &Path) -> bool {
    is_named_in(&path.to_string_lossy())
        || path
            .read_link()
            .is_ok_and(|target| is_named_in(&target.to_string_lossy()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn instructions_are_known_by_their_names() {
        let instructions = [
            "cat AGENTS.md",
            "sed -n '1,500p' \"/app/sub/Claude.local.md\"",
            "git show HEAD:AGENTS.override.md",
            "cat {README,GEMINI}.md GEMINI.md",
            "/home/dev/.codex/skills/review/SKILL.md",
            "plugins/x/skills/deploy/references/steps.md",
            "C:\\app\\.claude\\rules\\style.md",
            "cat .github/copilot-instructions.md",
            "cat .cursor/rules/*",
            "for f in docs/*.md; do cat $f; done",
            "cat .cursorrules",
            "git show main:.agents/workflow.md",
        ];
        let others = [
            "cat README.md",
            "cat src/agents.rs",
            "cat docs/subagents.md",
            "cat .claude/worktrees/a/main.go",
        ];
        for text in instructions {
            assert!(is_named_in(text), "{text}");
        }
        for text in others {
            assert!(!is_named_in(text), "{text}");
        }
    }
}
