//! `git-audit changelog`: reads a change log, lays it over the tags and commits, and reports where they disagree.

pub mod audit;
pub mod evidence;
pub mod parse;
pub mod report;
pub mod rules;
