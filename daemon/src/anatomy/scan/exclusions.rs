//! What stays out of the index, whatever the ignore files say.

use std::path::Path;

use crate::anatomy::paths::extension_of;
use crate::error::OrWarn;
use crate::project::{git, nested};
use crate::syntax::Language;
use crate::text::regex;

#[rustfmt::skip]
const FOLDERS: &[&str] = &[
    ".git", ".hg", ".svn", ".jj", ".wolf", ".claude", ".codex", ".opencode", ".cursor", ".gemini", ".grok",
    ".agents", ".agent", ".windsurf", ".idea", ".vscode", "node_modules", "bower_components", "__pycache__",
    "site-packages", ".venv", ".tox", ".nox", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".cache", ".next",
    ".nuxt", ".turbo", ".vercel", ".netlify", ".output", ".svelte-kit", ".parcel-cache", ".gradle", ".m2", ".yarn",
    ".pnpm-store", ".terraform", ".ssh", ".aws", ".gnupg", "__snapshots__",
];
/// Usually build output, but the name of a source folder in some projects.
const FOLDERS_UNLESS_TRACKED: [&str; 7] = ["build", "dist", "target", "coverage", "venv", "out", ".cargo"];
#[rustfmt::skip]
const FILES: &[&str] = &[
    ".git", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "packages.lock.json", "go.sum",
    "go.work.sum", ".ds_store", "thumbs.db", ".mcp.json", "opencode.json", ".npmrc", ".pypirc", ".netrc", ".pgpass",
    ".htpasswd", ".git-credentials", ".envrc", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519",
];
#[rustfmt::skip]
const EXTENSIONS: &[&str] = &[
    "lock", "lockb", "map", "snap", "tsbuildinfo", "swp", "pyc", "pem", "key", "p12", "pfx", "jks", "keystore",
    "ppk", "kdbx", "tfstate", "tfvars", "env", "png", "jpg", "jpeg", "gif", "webp", "ico", "bmp", "pdf", "zip",
    "gz", "tgz", "bz2", "xz", "zst", "7z", "jar", "war", "class", "o", "a", "so", "dylib", "dll", "exe", "wasm",
    "woff", "woff2", "ttf", "otf", "eot", "mp3", "mp4", "mov", "wav", "ogg", "webm", "db", "sqlite", "sqlite3",
    "db-wal", "db-shm",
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

/// By name alone, for a file or a folder.
pub fn is_never_indexed(name: &str) -> bool {
    FOLDERS.contains(&name) || matches!(extension_of(name), Some("swp" | "tmp"))
}

/// `patterns` are the project's own: an exact name, or `*.suffix`.
fn is_configured(patterns: &[String], name: &str) -> bool {
    patterns.iter().any(|pattern| match pattern.strip_prefix('*') {
        Some(suffix) => name.ends_with(suffix),
        None => pattern.trim_matches('/') == name,
    })
}

/// A git that gives no answer must not take the folder's entries out of the committed files.
fn holds_nothing_tracked(folder: &Path) -> bool {
    match git::ask(folder, &["ls-files"]).or_warn("a folder is taken to be tracked") {
        Some(listed) => listed.is_none_or(|files| files.is_empty()),
        None => false,
    }
}

pub fn excludes_folder(root: &Path, path: &Path, name: &str, patterns: &[String]) -> bool {
    let is_excluded_by_name = if FOLDERS_UNLESS_TRACKED.contains(&name) {
        holds_nothing_tracked(path)
    } else {
        FOLDERS.contains(&name) || is_configured(patterns, name)
    };
    is_excluded_by_name
        || MARKER_FILES.iter().any(|marker| path.join(marker).exists())
        || nested::apart(root, path).is_some()
}

pub fn excludes_file(name: &str, patterns: &[String]) -> bool {
    let lower = name.to_ascii_lowercase();
    let (stem, extension) = lower.rsplit_once('.').unwrap_or((&lower, ""));
    let is_listed = FILES.contains(&lower.as_str()) || EXTENSIONS.contains(&extension);
    let is_derived = extension == "tmp" || stem.ends_with(".min");
    let is_secret_data = DATA_EXTENSIONS.contains(&extension) && SECRET_WORDS.iter().any(|word| stem.contains(word));
    is_listed || is_derived || is_secret_data || lower.starts_with(".env") || is_configured(patterns, name)
}

/// By its content: binary, minified, or a private key.
pub fn hides(path: &str, bytes: &[u8]) -> bool {
    let opening = &bytes[..bytes.len().min(OPENING_BYTES)];
    opening.contains(&0) || is_minified(path, bytes) || is_private_key(path, opening)
}

fn is_minified(path: &str, bytes: &[u8]) -> bool {
    let is_web = matches!(extension_of(path), Some("js" | "mjs" | "cjs" | "css"));
    if !is_web || bytes.len() <= SMALLEST_MINIFIED {
        return false;
    }
    let lines = 1 + bytes.iter().filter(|&&byte| byte == b'\n').count();
    bytes.len() / lines > LONGEST_AVERAGE_LINE
}

/// Code that handles keys quotes their opening line, and is no key.
fn is_private_key(path: &str, opening: &[u8]) -> bool {
    Language::of(path).is_none() && regex!(r"-----BEGIN [A-Z ]*PRIVATE KEY").is_match(&String::from_utf8_lossy(opening))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secret_data_is_excluded_but_code_about_secrets_is_not() {
        for name in [
            ".env.local",
            "Secrets.yml",
            "credentials",
            "server.PEM",
            "app.min.js",
            "a.gen.go",
        ] {
            assert!(excludes_file(name, &["*.gen.go".to_owned()]), "{name}");
        }
        for name in ["secrets.rs", "environment.py", "Makefile"] {
            assert!(!excludes_file(name, &[]), "{name}");
        }
    }

    #[test]
    fn content_hides_a_file_only_where_its_kind_makes_it_suspect() {
        let key = b"-----BEGIN RSA PRIVATE KEY-----";
        assert!(hides("deploy", key));
        assert!(!hides("pem.go", key));
        assert!(hides("a.js", &[b'x'; 3000]));
        assert!(!hides("a.md", &[b'x'; 3000]));
        assert!(hides("a.md", b"a\0b"));
    }
}
