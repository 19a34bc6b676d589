//! Issue trackers: finding them, reading them, and acting on what commits say about their issues.

mod api;
mod beads;
mod branch;
mod dialect;
mod gitlab;
mod history;
mod http;
mod jira;
mod json;
mod locate;
mod markup;
mod numbered;
mod reviews;
mod route;
mod server;
pub mod sync;
mod verify;

pub use api::Kind;
use api::{Comment, Error, Failing, Issue, Lookup, Reopened, Result, Tracker};
pub use branch::Branch;
pub use locate::{Selection, Trackers};
pub use server::kind_of_host;
