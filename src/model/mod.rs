//! Plain data: commits, the facts that their messages state, and the verdicts on them.

mod address;
mod cache;
mod commit;
mod digest;
mod evidence;
mod facts;
mod id;
pub mod limits;
mod tag;
mod verdict;
mod version;
pub mod wording;

pub use address::Address;
pub(crate) use cache::Cache;
pub use commit::{Commit, Person};
pub(crate) use digest::sha256;
pub use evidence::{Bytes, Change, ChangeKind, Entry, EntryKind, Evidence, LineDiff, Resolved, Side, is_binary};
pub use facts::*;
pub use id::Id;
pub use tag::Tag;
pub use verdict::{Audit, Claim, Family, Finding, Footprint, Severity, Summary, Verdict, Waiver};
pub use version::Version;
