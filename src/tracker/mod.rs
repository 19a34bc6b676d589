//! Issue trackers: finding them, reading them, and acting on what commits say about their issues.

mod api;
mod beads;
mod branch;
mod gitlab;
pub mod history;
pub mod http;
mod jira;
mod json;
pub mod locate;
pub mod markup;
mod numbered;
pub mod references;
mod reviews;
mod server;
mod verify;

pub use api::{Comment, Error, FailureStreak, Issue, Lookup, Reopened, Result, Tracker, TrackerKind};
pub use branch::Branch;
pub use locate::{Selection, Trackers};
pub use server::kind_of_host;
