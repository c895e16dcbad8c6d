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
    let out_dir = env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("OUT_DIR is not set"))?;
    let copy = PathBuf::from(out_dir).join("web");
    copy_sources(Path::new("../web"), &copy)?;
    install_packages(&copy)?;
    npm(&copy, &["run", "build"])
}

fn copy_sources(web: &Path, copy: &Path) -> io::Result<()> {
    // A file that has left the source must leave the copy too.
    if copy.join("src").exists() {
        fs::remove_dir_all(copy.join("src"))?;
    }
    fs::create_dir_all(copy)?;
    for name in SOURCES {
        println!("cargo::rerun-if-changed={}", web.join(name).display());
        copy_all(&web.join(name), &copy.join(name))?;
    }
    Ok(())
}

fn copy_all(from: &Path, to: &Path) -> io::Result<()> {
    if !from.is_dir() {
        fs::copy(from, to)?;
        return Ok(());
    }
    fs::create_dir_all(to)?;
    for entry in from.read_dir()? {
        let entry = entry?;
        copy_all(&entry.path(), &to.join(entry.file_name()))?;
    }
    Ok(())
}

/// Only if the lock file has changed since the last install.
fn install_packages(folder: &Path) -> io::Result<()> {
    let lock = fs::read(folder.join("package-lock.json"))?;
    let installed_lock = folder.join("node_modules/installed.json");
    if fs::read(&installed_lock).is_ok_and(|installed| installed == lock) {
        return Ok(());
    }
    npm(
        folder,
        &["ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"],
    )?;
    fs::write(installed_lock, lock)
}

fn npm(folder: &Path, arguments: &[&str]) -> io::Result<()> {
    let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
    let run = Command::new(program).args(arguments).current_dir(folder).output();
    let output = run.map_err(|error| io::Error::other(format!("npm cannot be run ({error})")))?;
    if !output.status.success() {
        // Cargo takes a message of one line.
        let complaint = String::from_utf8_lossy(&output.stderr).replace('\n', " ");
        return Err(io::Error::other(format!("npm {} failed: {complaint}", arguments[0])));
    }
    Ok(())
}
