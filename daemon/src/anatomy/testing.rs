//! A scanned project in a temporary folder, for tests that need a whole index.

use std::fs;

use tempfile::TempDir;
use wolf_protocol::Home;

use super::index::Index;
use super::scan::update::update;
use super::scan::{Job, Outcome};
use crate::project::Project;

pub struct Scanned {
    pub home: Home,
    pub project: Project,
    _dir: TempDir,
}

impl Scanned {
    pub fn of(files: &[(&str, &str)]) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let root = dir.path().join("project");
        fs::create_dir_all(root.join(".wolf")).unwrap();
        fs::create_dir_all(dir.path().join("home/indexes")).unwrap();
        let scanned = Self {
            home: Home::at(dir.path().join("home")),
            project: Project::open(&root).unwrap(),
            _dir: dir,
        };
        for (path, text) in files {
            scanned.write(path, text);
        }
        scanned.scan();
        scanned
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.project.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        self.project.read(path).unwrap().unwrap()
    }

    pub fn scan(&self) -> Outcome {
        let mut job = Job::whole(self.project.root.clone());
        job.export = true;
        update(&self.home, &self.project, &job).unwrap()
    }

    pub fn index(&self) -> Index {
        Index::open(&self.home, &self.project).unwrap().unwrap()
    }
}
