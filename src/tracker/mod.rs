//! Issue trackers: finding them, reading them, and acting on what commits say about their issues.

mod api;
mod beads;
mod branch;
pub mod dialect;
mod gitlab;
pub mod history;
pub mod http;
mod jira;
mod json;
pub mod locate;
pub mod markup;
mod numbered;
mod reviews;
pub mod route;
mod server;
mod verify;

pub use api::{Comment, Error, Failing, Issue, Kind, Lookup, Reopened, Result, Tracker};
pub use branch::Branch;
pub use locate::{Selection, Trackers};
pub use server::kind_of_host;
