//! The `undisclosed` family: what the diff does that the message never says.

pub mod conflicts;
pub mod deletion;
pub mod letter_case;
pub mod lfs;
pub mod links;
pub mod promise;
pub mod routine;
pub mod run_bit;
pub mod skipped_test;
pub mod stray;
pub mod submodule;
pub mod syntax;
