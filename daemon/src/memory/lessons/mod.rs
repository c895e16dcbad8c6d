//! Recalling an entry of `cerebrum.md` when what is rare in it meets what the agent is doing.

mod census;
mod occasion;
mod passage;
mod terms;
