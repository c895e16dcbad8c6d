//! The folder in which each step of a shell line runs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::shell_steps::{Step, program_of};
use crate::platform::separators::from_shell;

/// One for each step. `None` after a `cd` to a folder that the line does not spell out.
pub fn folders(steps: &[Step], cwd: &Path) -> Vec<Option<PathBuf>> {
    // By subshell: the stack that `pushd` keeps, with the current folder last.
    let mut stacks: HashMap<&[usize], Vec<Option<PathBuf>>> = HashMap::new();
    let mut folders = Vec::new();
    for step in steps {
        let mut enclosing = (0..=step.subshells.len()).rev().map(|depth| &step.subshells[..depth]);
        let inherited = enclosing.find_map(|subshell| stacks.get(subshell));
        let current = inherited.map_or(Some(cwd.to_owned()), |stack| stack.last().cloned().flatten());
        let program = program_of(&step.words);
        if matches!(program, "cd" | "pushd" | "popd") {
            let mut stack = inherited.cloned().unwrap_or_else(|| vec![current.clone()]);
            if program != "pushd" {
                stack.pop();
            }
            if program != "popd" {
                let target = step.words.iter().skip(1).find(|word| !word.starts_with('-'));
                stack.push(target.and_then(|target| resolve(current.as_deref(), target)));
            }
            stacks.insert(&step.subshells, stack);
        }
        folders.push(current);
    }
    folders
}

/// `None` if only running the line would tell.
pub fn resolve(folder: Option<&Path>, path: &str) -> Option<PathBuf> {
    if is_expanded(path) {
        return None;
    }
    let path = from_shell(path);
    if path.has_root() {
        return Some(path);
    }
    Some(folder?.join(path))
}

/// A variable, a substitution, a home folder or the place holder of `find` and `xargs`.
pub fn is_expanded(path: &str) -> bool {
    path.contains(['$', '`']) || path.starts_with('~') || path == "{}"
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::shell_steps::steps;

    #[test]
    fn a_change_of_folder_ends_with_its_subshell() {
        let cases = [
            ("cd a; (cd b; ls)", Some("a/b")),
            ("cd a; (cd b); ls", Some("a")),
            ("(cd a); (ls)", Some("")),
            ("echo $(cd a); bash -c 'cd b'; ls", Some("")),
            ("pushd a; cd b; popd; ls", Some("")),
            ("cd $HOME; ls", None),
        ];
        for (line, expected) in cases {
            let last = folders(&steps(line), Path::new("")).pop().unwrap();
            assert_eq!(last.as_deref(), expected.map(Path::new), "{line}");
        }
    }
}
