//! Which files the installer placed, and who else placed the programs if it did not.

use std::path::{Path, PathBuf};

use wolf_protocol::launch;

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
    /// Each exists. There are none, and no other files, unless the running programs are the installer's.
    pub programs: Vec<PathBuf>,
    pub other_files: Vec<PathBuf>,
    /// It goes once it is empty.
    pub own_folder: PathBuf,
    /// The folder of programs that the installer placed, and that are not the running ones.
    pub other_installation: Option<PathBuf>,
}

impl Installed {
    /// `man_pages` are the file names of this release's.
    pub fn find(user_home: &Path, bin_dir: &Path, man_pages: &[String]) -> Self {
        let share = user_home.join(SHARE);
        let own_folder = share.join(DOC_FOLDER);
        let unlisted_origin = origin_by_surroundings(bin_dir);
        let mut installations = vec![listed_in(&own_folder.join(LIST)), listed_in(&bin_dir.join(LIST))];
        if installations.iter().all(Vec::is_empty) && unlisted_origin == Origin::Unknown {
            installations = vec![of_an_installer_without_a_list(user_home, man_pages)];
        }
        let mut installed = Self {
            origin: unlisted_origin,
            programs: Vec::new(),
            other_files: Vec::new(),
            own_folder,
            other_installation: None,
        };
        for files in installations {
            let existing = files.into_iter().filter(|file| file.is_file());
            let (programs, other_files): (Vec<_>, Vec<_>) = existing.partition(|file| is_program(file));
            let Some(folder) = programs.first().and_then(|program| program.parent()) else {
                continue;
            };
            if same_file::is_same_file(folder, bin_dir).unwrap_or(false) {
                installed.origin = Origin::Installer;
                installed.programs.extend(programs);
                installed.other_files.extend(other_files);
            } else {
                installed.other_installation = Some(folder.to_owned());
            }
        }
        installed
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

fn of_an_installer_without_a_list(user_home: &Path, man_pages: &[String]) -> Vec<PathBuf> {
    let share = user_home.join(SHARE);
    let pages = man_pages.iter().map(|name| share.join("man/man1").join(name));
    let mut files = Vec::from_iter(pages.chain(COMPLETIONS.map(|name| share.join(name))));
    files.retain(|file| file.is_file());
    // That installer always placed man pages. Without any, someone copied the programs.
    if !files.is_empty() {
        files.extend(programs_in(&user_home.join(USUAL_BIN)));
    }
    files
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
    fn a_copy_takes_nothing_from_the_installers_list_and_names_that_installation() {
        let dir = tempfile::tempdir().unwrap();
        let [usual, copy] = [USUAL_BIN, "copy"].map(|folder| with_programs_in(dir.path(), folder));
        let list = dir.path().join(SHARE).join(DOC_FOLDER).join(LIST);
        write(&list, &programs_in(&usual)[0].to_string_lossy());
        let found = find(dir.path(), &copy);
        assert!(found.programs.is_empty() && found.other_files.is_empty());
        assert_eq!((found.origin, found.other_installation), (Origin::Unknown, Some(usual)));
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
