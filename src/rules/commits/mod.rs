//! The `commits` family: cited hashes and reverts.

pub mod cited;
pub mod revert;
