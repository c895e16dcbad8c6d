//! Following a transcript for the losses that fire no hook: a rewind, and the clearing of old results.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::error::OrWarn;
use crate::harness::disk;
use crate::harness::host::History;
use crate::text::logfile::Lines;

/// How far back the first look goes, to learn where the conversation stands.
const FIRST_LOOK_BYTES: u64 = 256 << 10;
/// More than this cannot be read within a hook's deadline.
const LARGEST_BACKLOG: u64 = 8 << 20;
/// Clearing is done to save far more. A smaller drop is thinking that was let go.
const LEAST_CLEARED_TOKENS: u64 = 5000;
const MOST_ROWS_IN_EXCHANGE: usize = 1024;
/// Rows are written in batches, a tenth of a second apart. Only a very fast model calls a tool before the next one.
const LONGEST_WAIT_FOR_PROMPT: Duration = Duration::from_millis(70);

const REWOUND: &str = "the conversation was rewound";
const CLEARED: &str = "the agent cleared old results";
const UNREADABLE: &str = "the transcript cannot be read";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Row<'a> {
    #[serde(rename = "type", default)]
    kind: &'a str,
    subtype: Option<&'a str>,
    uuid: Option<&'a str>,
    parent_uuid: Option<&'a str>,
    prompt_id: Option<&'a str>,
    #[serde(default)]
    is_sidechain: bool,
    /// On a `last-prompt` row: the person chose where the conversation ends.
    #[serde(default)]
    explicit: bool,
    #[serde(borrow)]
    message: Option<Message<'a>>,
}

#[derive(Deserialize)]
struct Message<'a> {
    id: Option<&'a str>,
    #[serde(borrow)]
    content: Option<&'a RawValue>,
    usage: Option<Usage>,
}

#[derive(Deserialize)]
struct Usage {
    input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
}

#[derive(Deserialize)]
struct Block<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
}

impl Message<'_> {
    fn context_tokens(&self) -> u64 {
        let Some(usage) = &self.usage else { return 0 };
        let parts = [
            usage.input_tokens,
            usage.cache_read_input_tokens,
            usage.cache_creation_input_tokens,
        ];
        parts.into_iter().flatten().fold(0, u64::saturating_add)
    }

    fn is_tool_result(&self) -> bool {
        let Some(content) = self.content else { return false };
        // A typed prompt is a string, and not a list of blocks.
        let blocks = serde_json::from_str::<Vec<Block>>(content.get());
        blocks.is_ok_and(|blocks| blocks.iter().any(|block| block.kind == "tool_result"))
    }
}

pub struct Transcript {
    path: PathBuf,
    is_subagent: bool,
    /// `None` before the first look.
    offset: Option<u64>,
    /// That of the latest row that has one.
    prompt_id: Option<String>,
    answer_id: String,
    /// The rows from the model's latest answer on. The next prompt follows one of them, unless it follows a rewind.
    latest_rows: HashSet<String>,
    context_tokens: u64,
}

impl Transcript {
    pub fn of_subagent(path: PathBuf) -> Self {
        Self {
            is_subagent: true,
            ..Self::of_main_conversation(path)
        }
    }

    pub fn of_main_conversation(path: PathBuf) -> Self {
        Self {
            path,
            is_subagent: false,
            offset: None,
            prompt_id: None,
            answer_id: String::new(),
            latest_rows: HashSet::new(),
            context_tokens: 0,
        }
    }

    /// Zero until the file is there.
    fn length(&self) -> u64 {
        match disk::if_present(self.path.metadata(), &self.path) {
            Some(metadata) if metadata.is_file() => metadata.len(),
            _ => 0,
        }
    }

    /// Rows that cannot be read count as a loss, and are not tried again.
    fn catch_up(&mut self, offset: u64, length: u64) -> Option<&'static str> {
        self.offset = Some(length);
        if length == 0 {
            return None;
        }
        match self.read_from(offset).or_warn(UNREADABLE) {
            Some(loss) => loss,
            None => Some(UNREADABLE),
        }
    }

    /// Returns the first loss among the rows from `offset` on.
    fn read_from(&mut self, offset: u64) -> std::io::Result<Option<&'static str>> {
        let mut lines = Lines::open(&self.path, offset)?;
        let mut loss = None;
        while let Some(line) = lines.next_line()? {
            // The first look may begin inside a row, and rows of other shapes say nothing of a loss.
            if let Ok(row) = serde_json::from_slice::<Row>(line) {
                loss = loss.or(self.follow(&row));
            }
        }
        self.offset = Some(lines.offset);
        Ok(loss)
    }

    fn follow(&mut self, row: &Row) -> Option<&'static str> {
        if row.is_sidechain && !self.is_subagent {
            return None;
        }
        if let Some(id) = row.prompt_id {
            self.prompt_id = Some(id.to_owned());
        }
        let loss = match (row.kind, row.subtype, &row.message) {
            ("last-prompt", ..) if row.explicit => Some(REWOUND),
            ("system", Some("microcompact_boundary"), _) => Some(CLEARED),
            ("system", Some("compact_boundary"), _) => Some("the context was compacted"),
            ("assistant", _, Some(answer)) => self.follow_answer(answer),
            ("user", _, Some(message)) if !self.latest_rows.is_empty() && !message.is_tool_result() => {
                let follows_on = row.parent_uuid.is_some_and(|parent| self.latest_rows.contains(parent));
                (!follows_on).then_some(REWOUND)
            }
            _ => None,
        };
        if self.latest_rows.len() == MOST_ROWS_IN_EXCHANGE {
            self.latest_rows.clear();
        }
        self.latest_rows.extend(row.uuid.map(str::to_owned));
        loss
    }

    /// However results are cleared, here or at the API, the next request is smaller.
    fn follow_answer(&mut self, answer: &Message) -> Option<&'static str> {
        if answer.id != Some(&self.answer_id) {
            self.answer_id = answer.id.unwrap_or_default().to_owned();
            self.latest_rows.clear();
        }
        let tokens = answer.context_tokens();
        if tokens == 0 {
            return None;
        }
        let before = std::mem::replace(&mut self.context_tokens, tokens);
        (before.saturating_sub(tokens) >= LEAST_CLEARED_TOKENS).then_some(CLEARED)
    }
}

impl History for Transcript {
    fn loss(&mut self) -> Option<&'static str> {
        let length = self.length();
        let recent = length.saturating_sub(FIRST_LOOK_BYTES);
        let Some(offset) = self.offset else {
            // What was lost before the first look was never known to be there.
            self.catch_up(recent, length);
            return None;
        };
        if offset == length {
            return None;
        }
        if offset > length {
            self.catch_up(recent, length);
            return Some("the transcript was rewritten");
        }
        if length - offset > LARGEST_BACKLOG {
            self.catch_up(recent, length);
            return Some("the transcript grew too fast to follow");
        }
        self.catch_up(offset, length)
    }

    fn loss_up_to(&mut self, prompt_id: &str) -> Option<&'static str> {
        let started = Instant::now();
        // Only the main conversation can be rewound.
        while !self.is_subagent && self.prompt_id.as_ref().is_some_and(|shown| shown != prompt_id) {
            if started.elapsed() > LONGEST_WAIT_FOR_PROMPT {
                self.prompt_id = None;
                return Some("the transcript does not yet show whether the conversation was rewound");
            }
            std::thread::sleep(Duration::from_millis(5));
            if let Some(loss) = self.loss() {
                return Some(loss);
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use serde_json::{Value, json};

    use super::*;

    fn answer(uuid: &str, id: &str, tokens: u64) -> Value {
        json!({ "type": "assistant", "uuid": uuid, "message": { "id": id, "usage": { "cache_read_input_tokens": tokens } } })
    }

    fn user(uuid: &str, parent: Option<&str>, content: Value) -> Value {
        json!({ "type": "user", "uuid": uuid, "parentUuid": parent, "message": { "content": content } })
    }

    #[test]
    fn a_prompt_that_the_transcript_lacks_may_follow_a_rewind() {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        let mut transcript = Transcript::of_main_conversation(file.path().to_owned());
        writeln!(file, "{}", json!({ "type": "user", "promptId": "first" })).unwrap();
        assert_eq!((transcript.loss(), transcript.loss_up_to("first")), (None, None));
        writeln!(file, "{}", json!({ "type": "user", "promptId": "second" })).unwrap();
        assert_eq!(transcript.loss_up_to("second"), None);
        assert!(transcript.loss_up_to("third").is_some());
    }

    #[test]
    fn only_a_rewind_or_a_clearing_is_a_loss() {
        let result = || json!([{ "type": "tool_result", "content": "text" }]);
        let cases = [
            (user("next", Some("end"), "Go on".into()), None),
            (user("late", Some("first-call"), result()), None),
            (answer("more", "m3", 58_000), None),
            (answer("synthetic", "m3", 0), None),
            (user("next", Some("prompt"), "Go back".into()), Some(REWOUND)),
            (user("next", None, json!([{ "type": "text" }])), Some(REWOUND)),
            (json!({ "type": "last-prompt", "explicit": true }), Some(REWOUND)),
            (
                json!({ "type": "system", "subtype": "microcompact_boundary" }),
                Some(CLEARED),
            ),
            (answer("more", "m3", 30_000), Some(CLEARED)),
        ];
        for (row, loss) in cases {
            let mut file = tempfile::NamedTempFile::new().unwrap();
            let mut transcript = Transcript::of_main_conversation(file.path().to_owned());
            let earlier = [
                user("prompt", None, "Go".into()),
                answer("first-call", "m1", 50_000),
                user("result", Some("first-call"), result()),
                answer("end", "m2", 60_000),
            ];
            for earlier in earlier {
                writeln!(file, "{earlier}").unwrap();
                assert_eq!(transcript.loss(), None);
            }
            writeln!(file, "{row}").unwrap();
            assert_eq!((transcript.loss(), transcript.loss()), (loss, None), "{row}");
        }
    }
}
