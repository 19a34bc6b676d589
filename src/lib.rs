//! Fact-checks git history: parses what a commit message claims, checks it against the tree,
//! and reports what the diff does that the message never says.

pub mod audit;
#[doc(hidden)]
pub mod changelog;
#[doc(hidden)]
pub mod cli;
pub mod config;
#[doc(hidden)]
pub mod hook;
pub mod model;
pub mod parse;
#[doc(hidden)]
pub mod render;
pub mod repo;
#[doc(hidden)]
pub mod rules;
pub mod terraform;
#[doc(hidden)]
pub mod tracker;
