//! Whether the thing that a prohibition governs is text, a command or a path.

use super::vocabulary::{CHANGING, PUTTING, RUNNING};
use crate::memory::rules::reading::Ban;
use crate::text::regex;

#[rustfmt::skip]
const PROGRAMS: &[&str] = &[
    "git", "gh", "npm", "npx", "pnpm", "yarn", "bun", "node", "deno", "pip", "pip3", "python", "python3", "uv", "poetry",
    "conda", "pytest", "cargo", "rustup", "mvn", "gradle", "dotnet", "composer", "rails", "rake", "docker",
    "docker-compose", "kubectl", "helm", "terraform", "aws", "gcloud", "az", "sudo", "rm", "chmod", "chown", "curl",
    "wget", "ssh", "scp", "rsync", "sed", "grep", "pkill", "killall", "brew", "apt", "apt-get", "systemctl", "psql",
    "prisma", "alembic", "xcodebuild", "flutter", "vercel", "supabase",
];
/// Alone, these are as likely a word of code.
const PROGRAMS_WITH_ARGUMENTS: &[&str] = &[
    "go", "make", "next", "bundle", "kill", "find", "cat", "cp", "mv", "dd", "swift", "php", "fly",
];
/// A bare word with a slash is a path only if it starts so: "async/await" and "CI/CD" are none.
#[rustfmt::skip]
const TOP_FOLDERS: &[&str] = &[
    ".", "src", "lib", "app", "apps", "packages", "crates", "cmd", "pkg", "internal", "docs", "scripts", "tests", "db",
];

/// What "never VERB `thing`" bans.
pub fn banned(verb: &str, thing: &str) -> Vec<Ban> {
    let text = Ban::Text(thing.to_owned());
    let command = Ban::Command(thing.to_owned());
    if matches!(verb, "delete" | "remove") && is_path(thing) {
        return ["rm", "git rm"]
            .map(|program| Ban::Command(format!("{program} {thing}")))
            .into();
    }
    if CHANGING.contains(&verb) || PUTTING.contains(&verb) && is_path(thing) {
        return Vec::from_iter(is_path(thing).then(|| Ban::Path(thing.to_owned())));
    }
    if RUNNING.contains(&verb) && !thing.contains('(') {
        // In code, a program's name alone is too often something else.
        let is_telling = thing.contains(' ') || thing.starts_with("--");
        return if is_telling { vec![text, command] } else { vec![command] };
    }
    match verb {
        _ if is_command(thing) => vec![text, command],
        "push" if !is_path(thing) => vec![Ban::Command(format!("git push {thing}"))],
        "force-push" => vec![Ban::Command(format!("git push --force {thing}"))],
        "commit" | "stage" | "push" if is_path(thing) => vec![Ban::Command(format!("git add {thing}"))],
        "" | "use" | "using" | "import" | "importing" | "require" | "include" | "load" | "read" | "hardcode"
        | "hard-code" => vec![text],
        _ if is_bare_path(thing) => Vec::new(),
        _ => vec![text],
    }
}

pub fn is_command(thing: &str) -> bool {
    let (program, arguments) = thing.split_once(' ').unwrap_or((thing, ""));
    let is_flag = regex!(r"^--[a-z][a-z-]+(=[^ ]*)?$").is_match(thing);
    let has_flag = regex!(r"^[a-z./][a-z0-9./_-]+( [a-z:-]+)* --?[a-zA-Z]").is_match(thing);
    let is_known = PROGRAMS.contains(&program) || !arguments.is_empty() && PROGRAMS_WITH_ARGUMENTS.contains(&program);
    (is_flag || has_flag || is_known) && !thing.contains('(')
}

/// For a quoted name.
pub fn is_path(thing: &str) -> bool {
    is_bare_path(thing) || thing.contains('/') && !thing.contains([' ', '(', ':', '@']) && thing != "async/await"
}

pub fn is_bare_path(word: &str) -> bool {
    let file_name = regex!(
        r"(?x-u) \.(?: [cm]?[jt]sx? | py | go | rs | java | kt | swift | dart | rb | php | cs | cpp | [ch] | s?css | html
                     | vue | svelte | sql | sh | md | txt | json | ya?ml | toml | xml | lock | sum | mod | proto | prisma
                     | snap | pbxproj | plist | csv | ini | cfg ) $
        | (?:^|/) (?: \.env[\w.]* | \.[\w-]+(?:rc|ignore) | Makefile | Dockerfile | Gemfile | CHANGELOG | LICENSE ) $"
    );
    let is_glob = word.contains("*.") || word.contains("**") || word.contains("/*");
    let has_top_folder = word
        .split_once('/')
        .is_some_and(|(top, _)| TOP_FOLDERS.contains(&top) || top.starts_with('.'));
    let is_folder = word.len() > 1 && word.ends_with('/');
    !word.contains([' ', '(', ':', '@']) && (is_glob || is_folder || has_top_folder || file_name.is_match(word))
}
