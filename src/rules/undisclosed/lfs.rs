//! Files that went past Git LFS.

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use crate::model::path::{ancestors, child};
use crate::model::wording::{counted, some_of};
use crate::model::{Entry, Remedy, Severity, Side};
use crate::rules::{Case, Check, Rule, Rulings};

pub static RULE: Rule = Rule {
    id: "undisclosed/lfs",
    severity: Some(Severity::Warning),
    summary: "A file that `.gitattributes` sends to Git LFS, committed whole.",
    doc: "\
Where Git LFS is not set up, git stores the file itself and not a pointer to it. The history grows for good, and every
clone that has LFS shows the file as changed.

Remedy: `git lfs install`, then `git add --renormalize` the files.",
    check: Check::Change(check),
};

/// The name of the filter, and the most bytes that the specification allows a pointer.
const FILTER: &str = "lfs";
const LARGEST_POINTER: u64 = 1024;

/// Whether a file holds its own content. LFS leaves an empty one as it is.
fn is_whole(case: &Case<'_>, path: &str, entry: Entry) -> Option<bool> {
    let size = case.evidence.size(entry)?;
    Some(size > LARGEST_POINTER || size > 0 && !case.evidence.content(path, entry)?.contains_str("\noid sha256:"))
}

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let names_filter = |folder: &str| {
        let path = child(folder, ".gitattributes");
        let entry = case.evidence.entry(Side::After, &path)?.filter(Entry::is_file)?;
        case.evidence.content(&path, entry)?.find("filter=lfs")
    };
    let (mut by_folder, mut paths) = (FxHashMap::default(), Vec::new());
    for change in case.own_changes() {
        let path = change.path.as_str();
        if let Some(new) = change.new.filter(Entry::is_file)
            && ancestors(path).any(|folder| *by_folder.entry(folder).or_insert_with(|| names_filter(folder).is_some()))
            && case.evidence.attribute(path, "filter").flatten().as_deref() == Some(FILTER)
            && is_whole(case, path, new) == Some(true)
            && change.old.is_none_or(|old| is_whole(case, path, old) == Some(false))
            && !case.moves().holds(case.evidence.changes().unwrap_or_default(), change)
        {
            paths.push(path);
        }
    }
    if !paths.is_empty() {
        rulings
            .flag(Severity::Warning, format!("commits {} whole, past Git LFS", counted(paths.len(), "file")))
            .evidence(format!(".gitattributes sets filter=lfs for {}", some_of(&paths, 3)))
            .paths(paths)
            .remedy(Remedy::Untrack)
            .help("run `git lfs install`, and `git add --renormalize` on them");
    }
}
