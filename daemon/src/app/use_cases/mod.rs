//! What wolfd does about each kind of event, one file to a use case.
//!
//! A use case is a function from a [`Scope`], which is the event and the state that it may look at, to a
//! `Response`: what to say, the effects to carry out, and the reason. It needs no socket and no thread.

mod advising;
mod batch;
mod before_edit;
mod before_read;
mod before_shell;
mod compaction;
mod conclusion;
mod digest;
mod dispatch;
mod edit_result;
mod experiment;
mod explaining;
mod forgetting;
mod handover;
mod own_state;
mod prompt;
mod read_result;
mod read_tracking;
mod recall;
mod receipts;
mod refetching;
mod reminders;
mod replacing;
mod response;
mod restore;
mod results;
mod scope;
mod session_start;
mod shell_lessons;
mod shell_result;
mod shortening;
mod spending;
mod state_files;
mod status_line;
#[cfg(test)]
mod tests;
mod todos;
mod turn_end;
mod while_off;

pub use before_read::{LARGE_FROM_TOKENS, duplicate_refusal, outline_refusal};
pub use conclusion::Booking;
pub use dispatch::respond;
pub use scope::{Arrival, Scope};
