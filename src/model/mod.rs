//! Plain data: commits, the facts that their messages state, and the verdicts on them.

mod address;
mod audit;
mod cache;
mod code;
mod commit;
mod digest;
mod evidence;
mod facts;
mod finding;
mod folder;
mod id;
pub(crate) mod inert;
pub mod limits;
pub(crate) mod path;
mod pool;
pub(crate) mod revert;
pub mod review;
mod shared;
mod summary;
mod tag;
mod verdict;
mod version;
pub(crate) mod wording;
mod work_tree;

pub(crate) use address::Address;
pub use audit::{Audit, Footprint};
pub(crate) use cache::Cache;
pub use code::{Symbol, SymbolAction, SymbolKind, TestCount};
pub use commit::{Commit, Person};
pub(crate) use digest::{digest, digest_in_any_case, sha256};
pub(crate) use evidence::{
    Bytes, Commits, Evidence, Hunk, IgnoreRule, LineDiff, Origin, Resolved, Side, Trees, Visit, is_binary,
};
pub use evidence::{Change, ChangeKind, Entry, EntryKind};
pub use facts::*;
pub use finding::{BrokenReference, Edit, EvidenceLine, Finding, Location, Remedy, Waiver};
pub(crate) use folder::Folder;
pub use id::Id;
pub(crate) use pool::Pool;
pub(crate) use shared::{shared_start, without_shared_ends};
pub use summary::Summary;
pub(crate) use tag::Tag;
pub use verdict::{Basis, Claim, Family, Severity, Standing, Verdict};
pub(crate) use version::Version;
pub(crate) use version::holds_version;
pub(crate) use work_tree::{LeftOut, WorkTree};
