//! What stays out of the index, whatever the ignore files say.

use std::path::Path;

use crate::project::git;
use crate::text::is_listed;

const FOLDERS: &str = ".git .hg .svn .jj .wolf .claude .codex .opencode .cursor .gemini .grok .agents .agent .windsurf .idea .vscode \
    node_modules bower_components __pycache__ site-packages .venv .tox .nox .pytest_cache .mypy_cache .ruff_cache .cache .next \
    .nuxt .turbo .vercel .netlify .output .svelte-kit .parcel-cache .gradle .m2 .yarn .pnpm-store .terraform .ssh .aws .gnupg __snapshots__";
/// Usually build output, but the name of a source folder in some projects.
const FOLDERS_UNLESS_TRACKED: [&str; 7] = ["build", "dist", "target", "coverage", "venv", "out", ".cargo"];
const FILES: &str = ".git package-lock.json npm-shrinkwrap.json pnpm-lock.yaml packages.lock.json go.sum go.work.sum .ds_store thumbs.db \
    .mcp.json opencode.json .npmrc .pypirc .netrc .pgpass .htpasswd .git-credentials .envrc id_rsa id_dsa id_ecdsa id_ed25519";
const EXTENSIONS: &str = "lock lockb map snap tsbuildinfo swp pyc pem key p12 pfx jks keystore ppk kdbx tfstate tfvars env \
    png jpg jpeg gif webp ico bmp pdf zip gz tgz bz2 xz zst 7z jar war class o a so dylib dll exe wasm woff woff2 ttf otf eot \
    mp3 mp4 mov wav ogg webm db sqlite sqlite3 db-wal db-shm";

/// By name alone, for a file or a folder.
pub fn is_never_indexed(name: &str) -> bool {
    is_listed(FOLDERS, name)
        || name
            .rsplit_once('.')
            .is_some_and(|(_, extension)| matches!(extension, "swp" | "tmp"))
}

/// `patterns` are the project's own: an exact name, or `*.suffix`.
fn is_configured(patterns: &[String], name: &str) -> bool {
    patterns.iter().any(|pattern| {
        pattern
            .strip_prefix('*')
            .map_or(pattern.trim_matches('/') == name, |suffix| name.ends_with(suffix))
    })
}

pub fn excludes_folder(path: &Path, name: &str, patterns: &[String]) -> bool {
    if FOLDERS_UNLESS_TRACKED.contains(&name) {
        if git::output(path, &["ls-files"]).is_none_or(|tracked| tracked.is_empty()) {
            return true;
        }
    } else if is_listed(FOLDERS, name) || is_configured(patterns, name) {
        return true;
    }
    // A submodule is part of the project; another repository or worktree inside it is not.
    let is_submodule = || std::fs::read_to_string(path.join(".git")).is_ok_and(|link| link.contains("/modules/"));
    ["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"]
        .iter()
        .any(|marker| path.join(marker).exists())
        || path.join(".git").exists() && !is_submodule()
}

pub fn excludes_file(name: &str, patterns: &[String]) -> bool {
    let lower = name.to_ascii_lowercase();
    let (stem, extension) = lower.rsplit_once('.').unwrap_or((&lower, ""));
    let is_data =
        is_listed("json yml yaml toml ini conf cfg txt xml properties csv enc", extension) || extension.is_empty();
    is_listed(FILES, &lower)
        || is_listed(EXTENSIONS, extension)
        || extension == "tmp"
        || stem.ends_with(".min")
        || lower.starts_with(".env")
        || is_data
            && ["credential", "secret", "service-account", "service_account"]
                .iter()
                .any(|word| stem.contains(word))
        || is_configured(patterns, name)
}

/// By its content: binary, minified, or a private key.
pub fn hides(path: &str, bytes: &[u8]) -> bool {
    let opening = &bytes[..bytes.len().min(8192)];
    let is_web = [".js", ".mjs", ".cjs", ".css"]
        .iter()
        .any(|extension| path.ends_with(extension));
    let is_minified =
        || bytes.len() > 2000 && bytes.len() / (1 + bytes.iter().filter(|&&byte| byte == b'\n').count()) > 500;
    let has_key = || crate::text::regex!(r"-----BEGIN [A-Z ]*PRIVATE KEY").is_match(&String::from_utf8_lossy(opening));
    opening.contains(&0) || is_web && is_minified() || crate::syntax::Language::of(path).is_none() && has_key()
}
