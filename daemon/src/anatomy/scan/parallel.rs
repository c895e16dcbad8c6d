//! Working on files on several threads, and storing the results on one.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use anyhow::Result;

/// A thread takes several items at a time, but so few that all threads finish at about the same time.
const LARGEST_CHUNK: usize = 16;
const FEWEST_CHUNKS_PER_THREAD: usize = 32;
const WAITING_CHUNKS_PER_THREAD: usize = 8;
/// Parsers recurse as deeply as the code nests.
const STACK: usize = 16 << 20;

/// Hands each item, with what `work` made of it, to `store` on this thread. An error from `store` ends the work.
pub fn for_each<Item: Sync, Made: Send>(
    items: &[Item],
    most_threads: usize,
    work: impl Fn(&Item) -> Made + Sync,
    mut store: impl FnMut(&Item, Made) -> Result<()>,
) -> Result<()> {
    let chunk = (items.len() / (most_threads * FEWEST_CHUNKS_PER_THREAD)).clamp(1, LARGEST_CHUNK);
    let chunks: Vec<&[Item]> = items.chunks(chunk).collect();
    let threads = most_threads.min(chunks.len());
    let next = AtomicUsize::new(0);
    let take_chunk = || chunks.get(next.fetch_add(1, Ordering::Relaxed));
    thread::scope(|scope| {
        let (sender, results) = mpsc::sync_channel(WAITING_CHUNKS_PER_THREAD * threads);
        for _ in 0..threads {
            let sender = sender.clone();
            let (take_chunk, work) = (&take_chunk, &work);
            thread::Builder::new().stack_size(STACK).spawn_scoped(scope, move || {
                while let Some(chunk) = take_chunk() {
                    let made: Vec<_> = chunk.iter().map(|item| (item, work(item))).collect();
                    // Nobody listens once `store` has failed.
                    if sender.send(made).is_err() {
                        break;
                    }
                }
            })?;
        }
        // The results end when the last sender has gone.
        drop(sender);
        for (item, made) in results.into_iter().flatten() {
            store(item, made)?;
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_item_is_stored_once_and_a_failure_to_store_ends_the_work() {
        let items: Vec<usize> = (0..1000).collect();
        let mut stored = Vec::new();
        let store = |item: &usize, double| {
            assert_eq!(double, 2 * item);
            stored.push(*item);
            Ok(())
        };
        for_each(&items, 3, |item| 2 * item, store).unwrap();
        stored.sort_unstable();
        assert_eq!(stored, items);

        let failed = for_each(&items, 3, |_| (), |_, ()| anyhow::bail!("the disk is full"));
        assert_eq!(failed.unwrap_err().to_string(), "the disk is full");
    }
}
