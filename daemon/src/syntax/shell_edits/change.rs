//! What a shell line does to one file.

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// The file's new text.
    Whole(String),
    /// Text that is only added has nothing `before`.
    Replaced { before: String, after: String },
    /// This text takes the place of some part of the file that the line does not spell out.
    Within(String),
    /// A patch in the agents' own format. The path is the folder that it applies in.
    Patch(String),
    /// The file is changed or removed in a way that the line does not spell out.
    Unknown,
}

impl Change {
    pub(super) fn adding(after: String) -> Self {
        let before = String::new();
        Self::Replaced { before, after }
    }

    pub(super) fn writing(text: Option<String>, appends: bool) -> Self {
        match text {
            Some(text) if appends => Self::adding(text),
            Some(text) => Self::Whole(text),
            None => Self::Unknown,
        }
    }
}
