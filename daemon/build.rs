//! Builds the dashboard's pages into `OUT_DIR`, from a copy, so that the source tree is never written to.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const SOURCES: [&str; 5] = [
    "package.json",
    "package-lock.json",
    "tsconfig.json",
    "index.html",
    "src",
];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var_os("CARGO_FEATURE_DASHBOARD").is_some()
        && let Err(error) = build()
    {
        println!("cargo::error=the dashboard was not built: {error}");
        println!(
            "cargo::error=it needs Node.js 20.19 or later, with npm. To leave out the `dashboard` feature, pass --no-default-features"
        );
    }
}

fn build() -> io::Result<()> {
    let (source, copy) = (
        Path::new("../web"),
        PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default()).join("web"),
    );
    let _ = fs::remove_dir_all(copy.join("src"));
    for name in SOURCES {
        println!("cargo::rerun-if-changed={}", source.join(name).display());
        copy_all(&source.join(name), &copy.join(name))?;
    }
    let (lock, installed) = (
        fs::read(copy.join("package-lock.json"))?,
        copy.join("node_modules/installed.json"),
    );
    if fs::read(&installed).ok().as_ref() != Some(&lock) {
        npm(
            &copy,
            &["ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"],
        )?;
        fs::write(installed, lock)?;
    }
    npm(&copy, &["run", "build"])
}

fn copy_all(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_dir() {
        return from
            .read_dir()?
            .try_for_each(|entry| entry.and_then(|entry| copy_all(&entry.path(), &to.join(entry.file_name()))));
    }
    to.parent().map(fs::create_dir_all).transpose()?;
    fs::copy(from, to).map(drop)
}

fn npm(folder: &Path, arguments: &[&str]) -> io::Result<()> {
    let run = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" })
        .args(arguments)
        .current_dir(folder)
        .output();
    let output = run.map_err(|error| io::Error::other(format!("npm cannot be run ({error})")))?;
    let complaint = String::from_utf8_lossy(&output.stderr).replace('\n', " ");
    output
        .status
        .success()
        .then_some(())
        .ok_or_else(|| io::Error::other(format!("npm {} failed: {complaint}", arguments[0])))
}
