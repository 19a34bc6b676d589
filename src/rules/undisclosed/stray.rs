//! Scratch files that come along with other work.

use bstr::ByteSlice;

use crate::files::paths::stray::{is_out_of_place, is_scratch};
use crate::files::paths::{self, generated};
use crate::model::path::{bare_name, extension};
use crate::model::wording::counted;
use crate::model::{Change, ChangeKind, Entry, EntryKind, Severity, Side};
use crate::rules::diff::accounted;
use crate::rules::versions::text;
use crate::rules::{Case, Check, Rule, Rulings};

pub static RULE: Rule = Rule {
    id: "undisclosed/stray",
    severity: Some(Severity::Warning),
    summary: "A new file that looks left over, and that the message does not mention.",
    doc: "\
`git add -A` takes whatever lies in the work tree.

    Add the parser                  <- also adds tmp.txt, audit_report.txt, or a file called `git st`

It knows the names that people give to scratch files. Beside edits, it also finds saved output, mistyped commands and
scripts for one use at the root, and new top-level folders that a tool fills, unless another file of the commit names them.

It is a warning in the hook, and a note afterwards.

Remedy: keep the file out of the commit, or say why it belongs here.",
    check: Check::Silence(check),
};

/// The most files of a commit that are searched for a name. A larger commit is not searched, and so not suspected.
const MOST_READ: usize = 200;

/// Whether a new file is the first of its kind at the root, and nothing in the commit has a use for it.
fn is_unexplained(case: &Case<'_>, path: &str, entry: Entry) -> Option<bool> {
    let (top, root) = (path.split('/').next()?, case.evidence.folder(Side::Before, "")?);
    let ending = extension(path);
    let has_company = root.get(top.as_bytes()).is_some()
        || top == path
            && !top.starts_with('.')
            && root.has(|other| extension(other) == ending && is_out_of_place(other) && !ending.is_empty());
    if has_company || entry.kind != EntryKind::File || generated::by_name(path).is_some() {
        return Some(false);
    }
    let name = if top == path { bare_name(path) } else { top };
    let is_short = name.len() < 4;
    let others = case.own_changes().iter().filter(|it| it.path.split('/').next() != Some(top));
    let names_it = |it: &Change| {
        !paths::is_ignore_file(&it.path)
            && text(case, &it.path, it.new).is_some_and(|text| text.contains_str(if is_short { top } else { name }))
    };
    let is_named = case.document.words().accounts_for(path) || top.len() > 2 && others.clone().any(names_it);
    Some(!is_named)
}

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let changes = case.own_changes();
    if changes.len() < 2 || case.commit.parents.is_empty() {
        return;
    }
    let is_searched = changes.len() <= MOST_READ && changes.iter().any(|it| it.kind() == ChangeKind::Modified);
    let is_stray = |&(path, entry): &(&str, Entry)| {
        is_scratch(path) && !case.document.words().names_file(path)
            || is_searched && is_out_of_place(path) && is_unexplained(case, path, entry) == Some(true)
    };
    let paths: Vec<&str> = case.new_files().filter(is_stray).map(|(path, _)| path).collect();
    if !paths.is_empty() {
        let message = format!("adds {} that the message does not mention", counted(paths.len(), "stray file"));
        rulings
            .flag(case.hook_warning(&RULE), message)
            .evidence(accounted(changes, &paths))
            .unwanted(paths)
            .help("keep them out of the commit, or say why they belong here");
    }
}
