//! Gemini CLI's logs, in `tmp/PROJECT/chats/`. A message is written again, whole, each time that it changes.

use std::path::{Path, PathBuf};

use memchr::memmem;
use serde::Deserialize;
use serde_json::Value;

use super::settings;
use crate::harness::content::Content;
use crate::harness::disk;
use crate::harness::lenient::{Maybe, Present};
use crate::harness::log_follower::Loss;
use crate::harness::log_reading::Variables;
use crate::text;

pub const FOLDER: &str = "chats";
/// It puts this in the model's mouth after each summary.
const ACKNOWLEDGEMENT: &str = r#""content":[{"text":"Got it. Thanks for the additional context!"}]"#;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Row<'a> {
    /// On the first row.
    pub session_id: &'a str,

    // On a message
    pub id: &'a str,
    pub timestamp: &'a str,
    #[serde(rename = "type")]
    pub kind: &'a str,
    pub content: Content<'a>,
    /// What the person typed, where the model got more.
    pub display_content: Present<Content<'a>>,
    pub tool_calls: Vec<ToolCall<'a>>,

    /// The id of the first message that is gone.
    #[serde(rename = "$rewindTo")]
    pub rewind_to: Maybe<&'a str>,
    /// Messages were changed or removed.
    #[serde(rename = "$patch")]
    pub patch: Present,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ToolCall<'a> {
    pub name: &'a str,
    pub args: Value,
    pub status: &'a str,
    pub result: Vec<ResultPart<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResultPart<'a> {
    #[serde(borrow)]
    function_response: FunctionResponse<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct FunctionResponse<'a> {
    #[serde(borrow)]
    response: OutputOrError<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct OutputOrError<'a> {
    output: &'a str,
    error: &'a str,
}

impl ResultPart<'_> {
    pub fn text(&self) -> String {
        let OutputOrError { output, error } = self.function_response.response;
        [error, output].concat()
    }
}

pub fn place(variables: Variables) -> PathBuf {
    settings::home(variables).join(settings::FOLDER).join("tmp")
}

/// In its sandbox on macOS it writes under `.cache`.
pub fn with_the_sandboxes_place(place: PathBuf) -> Vec<PathBuf> {
    let home = place.ancestors().nth(2);
    let in_sandbox = home.map(|home| home.join(".cache").join(settings::FOLDER).join("tmp"));
    [place].into_iter().chain(in_sandbox).collect()
}

/// The folder that the sessions of one folder in `tmp/` started in. Early versions did not record it.
pub fn started_in(project_folder: &Path) -> Option<String> {
    let recorded = disk::text(&project_folder.join(".project_root"))?;
    Some(text::without_bom(&recorded).trim().to_owned())
}

pub fn follows_a_summary(row: &[u8]) -> bool {
    row.starts_with(br#"{"id""#) && memmem::find(row, ACKNOWLEDGEMENT.as_bytes()).is_some()
}

pub fn loss_in_row(row: &[u8]) -> Option<Loss> {
    if row.starts_with(br#"{"$rewindTo""#) {
        Some(Loss::Results("the conversation was rewound"))
    } else if row.starts_with(br#"{"$patch""#) || row.starts_with(br#"{"$set":{"messages""#) {
        Some(Loss::Results("the agent changed or cleared old results"))
    } else if follows_a_summary(row) {
        Some(Loss::Compaction)
    } else {
        None
    }
}
