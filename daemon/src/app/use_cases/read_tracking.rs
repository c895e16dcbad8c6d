//! Keeping track of the files that a context has read, by any tool.

use std::path::Path;

use super::response::Response;
use super::scope::Scope;
use crate::anatomy::touches::Touch;
use crate::app::state::effect::Effect;
use crate::app::state::reads::HeldFile;
use crate::harness::event::ReadRange;
use crate::project::files;
use crate::records::estimates::Figures;
use crate::text;

/// No agent passes a larger file whole, and hashing it would eat into the deadline.
pub const LARGEST_TRACKED: u64 = 1 << 20;

/// Equal for a read that is repeated.
pub fn call_of(file: &Path, range: &ReadRange) -> String {
    format!("{} {}", file.display(), range.words)
}

/// `None` for a file that is gone, large or no text.
pub fn small_text(path: &Path) -> Option<String> {
    if path.metadata().ok()?.len() > LARGEST_TRACKED {
        return None;
    }
    files::read(path).ok()?
}

pub fn record_read(scope: &mut Scope, response: &mut Response, call_id: &str, path: &Path, received: &str) {
    let Some(relative) = scope.tracked(path) else { return };
    scope.session().lock().reads += 1;
    let tokens = text::tokens(received);
    let reads = &mut scope.context.reads;
    if let Some(source) = reads.refused.get(&relative) {
        response.estimate(source, Figures::of_refetch(tokens));
    }

    let mut is_repeat = false;
    if let Some(hash) = hash_if_whole(path, received) {
        is_repeat = reads.held.get(&relative).is_some_and(|held| held.hash == hash);
        if tokens > 0 && !scope.arrival.is_from_spill() {
            let held = HeldFile {
                hash,
                tokens,
                call_id: Some(call_id.to_owned()),
                samples: samples_of(received),
            };
            reads.held.put(&relative, held);
            reads.refused.take(&relative);
        }
    }
    scope.context.in_flight.put(&relative, ());
    response.effects.push(Effect::Touch {
        path: relative,
        touch: Touch::Read { tokens, is_repeat },
    });
}

/// The hash of the file on disk, if the model received all of it.
fn hash_if_whole(path: &Path, received: &str) -> Option<String> {
    let on_disk = small_text(path)?;
    let is_whole = on_disk == received || meaningful_lines(&on_disk).eq(meaningful_lines(received));
    is_whole.then(|| text::short_hash(&on_disk))
}

/// Agents drop a byte-order mark, carriage returns and blank lines at the ends.
fn meaningful_lines(text: &str) -> impl Iterator<Item = &str> {
    text::split_lines(text::without_bom(text).trim()).map(str::trim_end)
}

fn samples_of(received: &str) -> Vec<String> {
    let lines: Vec<&str> = meaningful_lines(received).collect();
    let samples = [lines.first(), lines.get(lines.len() / 2), lines.last()];
    samples.into_iter().flatten().map(|line| line.to_string()).collect()
}
