//! What wolfd did: the events that it handled, what it decided, and the tokens that it kept out or put in.

pub mod abrupt_end;
pub mod decisions;
pub mod estimates;
pub mod health;
pub mod runs_off;
