//! What stays out of the index, whatever the ignore files say.

use std::ffi::OsStr;
use std::path::Path;

use wolf_protocol::project::WOLF_DIR;

use super::reason::Reason;
use crate::anatomy::paths::extension_of;
use crate::error::OrWarn;
use crate::project::{git, nested};
use crate::syntax::Language;
use crate::text::regex;

#[rustfmt::skip]
const TOOL_FOLDERS: &[&str] = &[
    ".hg", ".svn", ".jj", ".claude", ".codex", ".opencode", ".cursor", ".gemini", ".grok", ".agents", ".agent",
    ".windsurf", ".idea", ".vscode", "node_modules", "bower_components", "site-packages", ".next", ".nuxt", ".turbo",
    ".vercel", ".netlify", ".output", ".svelte-kit", ".gradle", ".m2", ".yarn", ".pnpm-store", ".terraform",
    "__snapshots__",
];
#[rustfmt::skip]
const CACHE_FOLDERS: &[&str] = &[
    "__pycache__", ".venv", ".tox", ".nox", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".cache", ".parcel-cache",
];
const SECRET_FOLDERS: &[&str] = &[".ssh", ".aws", ".gnupg"];
/// Usually build output, but the name of a source folder in some projects.
const FOLDERS_UNLESS_TRACKED: [&str; 7] = ["build", "dist", "target", "coverage", "venv", "out", ".cargo"];
const TOOL_FILES: &[&str] = &[".mcp.json", "opencode.json"];
#[rustfmt::skip]
const GENERATED_FILES: &[&str] = &[
    "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "packages.lock.json", "go.sum", "go.work.sum",
    ".ds_store", "thumbs.db",
];
const GENERATED_EXTENSIONS: &[&str] = &["lock", "lockb", "map", "snap", "tsbuildinfo", "pyc"];
const TEMPORARY_EXTENSIONS: &[&str] = &["swp", "tmp"];
#[rustfmt::skip]
const SECRET_FILES: &[&str] = &[
    ".npmrc", ".pypirc", ".netrc", ".pgpass", ".htpasswd", ".git-credentials", "id_rsa", "id_dsa", "id_ecdsa",
    "id_ed25519",
];
#[rustfmt::skip]
const SECRET_EXTENSIONS: &[&str] = &[
    "pem", "key", "p12", "pfx", "jks", "keystore", "ppk", "kdbx", "tfstate", "tfvars", "env",
];
#[rustfmt::skip]
const BINARY_EXTENSIONS: &[&str] = &[
    "png", "jpg", "jpeg", "gif", "webp", "ico", "bmp", "pdf", "zip", "gz", "tgz", "bz2", "xz", "zst", "7z", "jar",
    "war", "class", "o", "a", "so", "dylib", "dll", "exe", "wasm", "woff", "woff2", "ttf", "otf", "eot", "mp3", "mp4",
    "mov", "wav", "ogg", "webm", "db", "sqlite", "sqlite3", "db-wal", "db-shm",
];
#[rustfmt::skip]
const DATA_EXTENSIONS: &[&str] = &[
    "", "json", "yml", "yaml", "toml", "ini", "conf", "cfg", "txt", "xml", "properties", "csv", "enc",
];
/// Code may be named after secrets without holding any, so these count only in the names of data.
const SECRET_WORDS: &[&str] = &["credential", "secret", "service-account", "service_account"];
/// Each shows that its folder is an environment or a cache.
const MARKER_FILES: &[&str] = &["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"];

const OPENING_BYTES: usize = 8192;
const SMALLEST_MINIFIED: usize = 2000;
const LONGEST_AVERAGE_LINE: usize = 500;

/// Nobody looks for these in the index, so they are left out without a word.
pub fn goes_without_saying(name: &str) -> bool {
    name == ".git" || name == WOLF_DIR
}

pub fn marks_an_environment(name: &OsStr) -> bool {
    MARKER_FILES.iter().any(|&marker| name == marker)
}

pub fn is_temporary(name: &str) -> bool {
    extension_of(name).is_some_and(|extension| TEMPORARY_EXTENSIONS.contains(&extension))
}

/// A git that gives no answer must not take the folder's entries out of the committed files.
fn holds_nothing_tracked(folder: &Path) -> bool {
    match git::ask(folder, &["ls-files"]).or_warn("a folder is taken to be tracked") {
        Some(listed) => listed.is_none_or(|files| files.is_empty()),
        None => false,
    }
}

pub fn of_folder(root: &Path, path: &Path, name: &str) -> Option<Reason> {
    if TOOL_FOLDERS.contains(&name) {
        Some(Reason::Tooling)
    } else if SECRET_FOLDERS.contains(&name) {
        Some(Reason::Secret)
    } else if CACHE_FOLDERS.contains(&name) {
        Some(Reason::Environment)
    } else if nested::apart(root, path).is_some() {
        Some(Reason::AnotherRepository)
    } else if FOLDERS_UNLESS_TRACKED.contains(&name) && holds_nothing_tracked(path) {
        Some(Reason::BuildOutput)
    } else {
        None
    }
}

pub fn of_file(name: &str) -> Option<Reason> {
    let lower = name.to_ascii_lowercase();
    let name = lower.as_str();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let is_secret_data = DATA_EXTENSIONS.contains(&extension) && SECRET_WORDS.iter().any(|word| stem.contains(word));
    if TOOL_FILES.contains(&name) {
        Some(Reason::Tooling)
    } else if GENERATED_FILES.contains(&name) || GENERATED_EXTENSIONS.contains(&extension) || is_temporary(name) {
        Some(Reason::Generated)
    } else if SECRET_FILES.contains(&name) || SECRET_EXTENSIONS.contains(&extension) {
        Some(Reason::Secret)
    } else if BINARY_EXTENSIONS.contains(&extension) {
        Some(Reason::Binary)
    } else if stem.ends_with(".min") {
        Some(Reason::Minified)
    } else if is_secret_data || name.starts_with(".env") {
        Some(Reason::Secret)
    } else {
        None
    }
}

pub fn of_content(path: &str, bytes: &[u8]) -> Option<Reason> {
    let opening = &bytes[..bytes.len().min(OPENING_BYTES)];
    if opening.contains(&0) {
        Some(Reason::Binary)
    } else if is_minified(path, bytes) {
        Some(Reason::Minified)
    } else if is_private_key(path, opening) {
        Some(Reason::Secret)
    } else {
        None
    }
}

fn is_minified(path: &str, bytes: &[u8]) -> bool {
    let is_web = matches!(extension_of(path), Some("js" | "mjs" | "cjs" | "css"));
    if !is_web || bytes.len() <= SMALLEST_MINIFIED {
        return false;
    }
    let lines = 1 + memchr::memchr_iter(b'\n', bytes).count();
    bytes.len() / lines > LONGEST_AVERAGE_LINE
}

/// Code that handles keys quotes their opening line, and is no key. A shell script may well carry a whole one.
fn is_private_key(path: &str, opening: &[u8]) -> bool {
    let is_script = Language::of(path).is_some_and(|language| language.name == "shell");
    (is_script || !Language::is_code(path))
        && regex!(r"-----BEGIN [A-Z ]*PRIVATE KEY").is_match(&String::from_utf8_lossy(opening))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secret_data_is_excluded_but_code_about_secrets_is_not() {
        for name in [".env.local", ".envrc", "Secrets.yml", "credentials", "server.PEM"] {
            assert_eq!(of_file(name), Some(Reason::Secret), "{name}");
        }
        for name in ["secrets.rs", "environment.py", "Makefile"] {
            assert_eq!(of_file(name), None, "{name}");
        }
    }

    #[test]
    fn content_hides_a_file_only_where_its_kind_makes_it_suspect() {
        let key = b"-----BEGIN RSA PRIVATE KEY-----";
        assert_eq!(of_content("deploy", key), Some(Reason::Secret));
        assert_eq!(of_content("pem.go", key), None);
        assert_eq!(of_content("a.js", &[b'x'; 3000]), Some(Reason::Minified));
        assert_eq!(of_content("a.md", &[b'x'; 3000]), None);
        assert_eq!(of_content("a.md", b"a\0b"), Some(Reason::Binary));
    }
}
