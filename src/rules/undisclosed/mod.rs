//! The `undisclosed` family: what the diff does that the message never says.

mod announcement;
pub mod conflicts;
pub mod deletion;
pub mod promise;
pub mod routine;
pub mod stray;
