//! Which files the installer placed, and who else placed the programs if it did not.

use std::path::{Path, PathBuf};

use wolf_protocol::{launch, platform};

use crate::harness::disk;
use crate::install::upgrade::candidate::PROGRAMS;
use crate::text;

/// Within the user's home.
const USUAL_BIN: &str = ".local/bin";
const SHARE: &str = ".local/share";
/// Within [`SHARE`]. It is ours alone.
const DOC_FOLDER: &str = "doc/wolfd";
/// In [`DOC_FOLDER`], or beside the programs. The installer writes the whole path of each file that it places there.
const LIST: &str = "installed-files.txt";
const COMPLETIONS: [&str; 3] = [
    "bash-completion/completions/wolfctl",
    "zsh/site-functions/_wolfctl",
    "fish/vendor_completions.d/wolfctl.fish",
];

/// How the running programs came to their folder.
#[derive(Debug, PartialEq)]
pub enum Origin {
    Installer,
    Cargo {
        root: PathBuf,
    },
    Build,
    /// By hand, by a package manager, or in an unpacked archive.
    Unknown,
}

pub struct Installed {
    pub origin: Origin,
    /// The installer's, of which each exists. They may be elsewhere than the running programs.
    pub programs: Vec<PathBuf>,
    pub other_files: Vec<PathBuf>,
    /// It goes once it is empty.
    pub own_folder: PathBuf,
}

impl Installed {
    /// `man_pages` are the file names of this release's.
    pub fn find(user_home: &Path, bin_dir: &Path, man_pages: &[String]) -> Self {
        let share = user_home.join(SHARE);
        let own_folder = share.join(DOC_FOLDER);
        let mut files = listed_in(&own_folder.join(LIST));
        files.extend(listed_in(&bin_dir.join(LIST)));
        let unlisted_origin = origin_by_surroundings(bin_dir);
        if files.is_empty() {
            files = of_an_installer_without_a_list(&share, man_pages);
            // That installer always placed man pages. Without any, someone copied the programs.
            let is_usual = same_file::is_same_file(bin_dir, user_home.join(USUAL_BIN)).unwrap_or(false);
            if is_usual && unlisted_origin == Origin::Unknown && !files.is_empty() {
                files.extend(programs_in(bin_dir));
            }
        }
        files.retain(|file| file.is_file());
        let (programs, other_files): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| is_program(file));
        let is_here = |program: &PathBuf| {
            let folder = program.parent().and_then(|folder| platform::real_path(folder).ok());
            folder.is_some() && folder == platform::real_path(bin_dir).ok()
        };
        Self {
            origin: if programs.iter().any(is_here) {
                Origin::Installer
            } else {
                unlisted_origin
            },
            programs,
            other_files,
            own_folder,
        }
    }
}

pub fn programs_in(folder: &Path) -> [PathBuf; 3] {
    PROGRAMS.map(|name| launch::binary(folder, name))
}

fn is_program(file: &Path) -> bool {
    let is_in_bin = |folder: &Path| programs_in(folder).iter().any(|program| program == file);
    file.parent().is_some_and(is_in_bin) && !COMPLETIONS.iter().any(|name| file.ends_with(name))
}

/// With the list itself last, so that a removal which is cut short can be run again.
fn listed_in(list: &Path) -> Vec<PathBuf> {
    let Some(text) = disk::text(list) else {
        return Vec::new();
    };
    let mut files: Vec<PathBuf> = Vec::new();
    for file in text::without_bom(&text).lines().map(Path::new) {
        if file.is_absolute() && !files.iter().any(|known| known == file) {
            files.push(file.to_owned());
        }
    }
    files.push(list.to_owned());
    files
}

fn of_an_installer_without_a_list(share: &Path, man_pages: &[String]) -> Vec<PathBuf> {
    let pages = man_pages.iter().map(|name| share.join("man/man1").join(name));
    let files = pages.chain(COMPLETIONS.map(|name| share.join(name)));
    files.filter(|file| file.is_file()).collect()
}

fn origin_by_surroundings(bin_dir: &Path) -> Origin {
    if bin_dir.join(".fingerprint").is_dir() || bin_dir.join(".cargo-lock").exists() {
        return Origin::Build;
    }
    let lists_wolfd =
        |root: &&Path| disk::text(&root.join(".crates.toml")).is_some_and(|text| text.contains("\"wolfd "));
    match bin_dir.parent().filter(lists_wolfd) {
        Some(root) => Origin::Cargo { root: root.to_owned() },
        None => Origin::Unknown,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write(file: &Path, text: &str) {
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, text).unwrap();
    }

    fn with_programs_in(home: &Path, folder: &str) -> PathBuf {
        let folder = home.join(folder);
        programs_in(&folder).iter().for_each(|program| write(program, ""));
        folder
    }

    fn find(home: &Path, bin_dir: &Path) -> Installed {
        Installed::find(home, bin_dir, &["wolfctl.1".to_owned()])
    }

    #[test]
    fn a_list_is_read_however_it_was_saved_and_nothing_else_is_taken() {
        let dir = tempfile::tempdir().unwrap();
        let bin = with_programs_in(dir.path(), "tools");
        let [listed, ..] = programs_in(&bin);
        let completion = dir.path().join(SHARE).join(COMPLETIONS[0]);
        write(&completion, "");
        write(&dir.path().join(SHARE).join("man/man1/wolfctl.1"), "");
        let (program, other) = (listed.display(), completion.display());
        write(
            &bin.join(LIST),
            &format!("\u{feff}{program}\r\n\r\n{other}\r\n{other}\r\nrelative\r\n"),
        );

        let found = find(dir.path(), &bin);
        assert_eq!((found.origin, found.programs), (Origin::Installer, vec![listed]));
        assert_eq!(found.other_files, [completion, bin.join(LIST)]);
    }

    #[test]
    fn without_a_list_only_the_usual_folder_beside_man_pages_is_the_installers() {
        let dir = tempfile::tempdir().unwrap();
        let [usual, other] = [USUAL_BIN, "tools"].map(|folder| with_programs_in(dir.path(), folder));
        assert_eq!(find(dir.path(), &usual).origin, Origin::Unknown);
        write(&dir.path().join(SHARE).join("man/man1/wolfctl.1"), "");
        write(&dir.path().join(SHARE).join("man/man1/wolfctl-notes.1"), "");
        let found = find(dir.path(), &usual);
        assert_eq!(
            (found.origin, found.programs.len(), found.other_files.len()),
            (Origin::Installer, 3, 1)
        );
        assert!(find(dir.path(), &other).programs.is_empty());
    }

    #[test]
    fn cargo_and_a_build_keep_their_own_programs() {
        let dir = tempfile::tempdir().unwrap();
        let [cargo, build] = [".cargo/bin", "target/release"].map(|folder| with_programs_in(dir.path(), folder));
        write(
            &dir.path().join(".cargo/.crates.toml"),
            "[v1]\n\"wolfd 0.1.0 (git+x)\" = [\"wolfd\"]\n",
        );
        write(&build.join(".cargo-lock"), "");
        let root = dir.path().join(".cargo");
        assert_eq!(find(dir.path(), &cargo).origin, Origin::Cargo { root });
        assert_eq!(find(dir.path(), &build).origin, Origin::Build);
    }
}
