//! One row of a session's table in `memory.md`.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::project::Project;
use crate::text;

pub(super) const TABLE_HEAD: &str =
    "| Time | Action | File(s) | Outcome | ~Tokens |\n|------|--------|---------|---------|--------|";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Row {
    pub at: i64,
    pub action: String,
    pub files: String,
    pub outcome: String,
    pub tokens: i64,
}

impl Row {
    pub(super) fn line(&self, project: &Project) -> String {
        let time = self.local_time().strftime("%H:%M");
        let action = cell(project, &self.action);
        let files = cell(project, &self.files);
        let outcome = cell(project, &self.outcome);
        let tokens = if self.tokens > 0 {
            format!("~{}", self.tokens)
        } else {
            String::new()
        };
        format!("| {time} | {action} | {files} | {outcome} | {tokens} |")
    }

    pub(super) fn local_time(&self) -> jiff::ZonedDateTime {
        let time = Timestamp::from_microsecond(self.at).unwrap_or_default();
        time.to_zoned_datetime(TimeZone::system())
    }
}

/// It can neither end its cell nor forge a session's marker.
fn cell(project: &Project, text: &str) -> String {
    text::one_line(&project.publishable(text))
        .replace('|', "\\|")
        .replace("<!--", "&lt;!--")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_cannot_break_out_of_its_row() {
        let (_dir, project) = crate::project::throwaway();
        let row = Row {
            action: "a | b\n<!-- c".to_owned(),
            tokens: 12,
            ..Row::default()
        };
        assert!(row.line(&project).ends_with(r"| a \| b &lt;!-- c |  |  | ~12 |"));
    }
}
