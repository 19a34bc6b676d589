//! A change log laid over the tags and the commits: the evidence that the rules of the log judge.

mod focus;
mod graph;
pub mod locate;
mod node;
mod request;
mod scope;

use serde::Serialize;

pub use focus::Focus;
pub use graph::{Graph, Index};
pub use locate::Source;
pub use node::Node;
pub use request::pull_request;
pub use scope::{Scope, tagged};

use crate::model::{Finding, Id};

/// Something wrong with a change log.
#[derive(Clone, Debug, Serialize)]
pub struct LogFinding {
    /// The bare version of the release, or `Unreleased`.
    pub version: String,
    /// Where one cause concerns several releases, all of them, oldest first. The last is `version`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub versions: Vec<String>,
    pub file: String,
    /// The entry, on one line and without markup.
    pub entry: Option<String>,
    /// The commit that adds the entry or that it cites; for a missing section, the tagged one.
    pub commit: Option<Id>,
    /// Its line and span are places in the log.
    #[serde(flatten)]
    pub finding: Finding,
}
