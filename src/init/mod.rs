//! `git-audit init`: proposes a configuration from the habits that a history shows.

pub mod proposal;
pub mod survey;
