//! Links the client statically on Linux with glibc: dynamic loading would be a third of its run time.
//! `cargo install --git` ignores a repository's `.cargo/config.toml`, so it has to happen here.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// What rustc asks the linker for, besides `c` and `gcc_s`, when it links the standard library dynamically.
const PARTS_OF_LIBC: [&str; 5] = ["util", "rt", "pthread", "m", "dl"];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let var = |name| env::var(name).unwrap_or_default();
    let native_glibc = var("TARGET").ends_with("linux-gnu") && var("TARGET") == var("HOST");
    if !native_glibc || var("CARGO_CFG_TARGET_FEATURE").contains("crt-static") {
        return;
    }
    let archives = ["libc.a", "libgcc_eh.a", "libgcc.a"].map(locate);
    if archives.iter().any(Option::is_none) || locate("crt1.o").is_none() {
        println!("cargo::warning=no static glibc was found, so wolf-hook is linked dynamically and starts slower");
        return;
    }
    let group: Vec<String> = archives
        .iter()
        .flatten()
        .map(|path| format!("\"{}\"", path.display()))
        .collect();
    let stand_ins = PathBuf::from(var("OUT_DIR"));
    for library in ["c", "gcc_s"].iter().chain(&PARTS_OF_LIBC) {
        fs::write(
            stand_ins.join(format!("lib{library}.so")),
            format!("GROUP({})\n", group.join(" ")),
        )
        .expect("OUT_DIR is writable");
    }
    println!("cargo::rustc-link-arg-bins=-L{}", stand_ins.display());
    println!("cargo::rustc-link-arg-bins=-static");
    // Relocating itself would cost the client a twentieth of its run. It gives up a random load address for that:
    // it listens on nothing, and has no rights that its caller lacks.
    println!("cargo::rustc-link-arg-bins=-no-pie");
}

fn locate(file: &str) -> Option<PathBuf> {
    let output = Command::new("cc")
        .arg(format!("-print-file-name={file}"))
        .output()
        .ok()?;
    let path = Path::new(str::from_utf8(&output.stdout).ok()?.trim());
    path.is_absolute().then(|| path.to_owned())
}
