//! The code index: one rebuildable database per worktree, written by a child process and read by anyone.

mod agenda;
pub mod current;
mod describe;
pub mod export;
pub mod find;
mod fingerprint;
mod folder_watch;
pub mod impact;
mod imports;
pub mod index;
pub mod index_files;
pub mod live;
pub mod map;
mod namesakes;
pub mod outline;
mod pagerank;
mod paths;
pub mod references;
mod restless;
mod role;
pub mod sample;
pub mod scan;
pub mod show;
mod skimming;
mod splitting;
mod stored_facts;
mod symbol;
pub mod target;
mod terms;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
pub mod touches;
pub mod tree;
mod vocabulary;
