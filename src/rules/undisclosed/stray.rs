//! Files of other work in a commit whose message is about one thing.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::path::{file_name, folder_of};
use crate::model::wording::counted;
use crate::model::{Change, FileAction, Form, Severity, Side};
use crate::parse::{Mentions, Sense};
use crate::paths::{self, Class};
use crate::rules::diff::{accounted, gather};
use crate::rules::{Case, Check, Rule, Rulings};
use crate::terraform::is_configuration;

pub static RULE: Rule = Rule {
    id: "undisclosed/stray",
    severity: Some(Severity::Warning),
    summary: "Files of other work in a commit about one thing.",
    doc: "\
Two pieces of work in one work tree end up in one commit.

    billing: raise the memory limit         <- also adds the whole of stacks/search/

The subject must name a folder that the commit touches, among others like it: a stack, a package, a service.
It is a warning when the commit also creates a sibling folder that the message never names, declares an unrelated
resource in one, or changes the Terraform of five or more with no word of a sweep. So is a new source file that a
\"Files changed\" list leaves out, in a folder that the message does not name; and a new scratch file, such as
`tmp.txt` or `debug.py` at the root.

Remedy: commit the other work on its own.",
    check: Check::Silence(check),
};

/// Stacks and packages lie no deeper than this.
const DEEPEST: usize = 4;
/// Edits in this many other stacks are a sweep, and no mere consequence of the work in one.
const SWEEP: usize = 5;
/// A resource of fewer lines, such as a DNS record or a permission, often serves another stack.
const OWN_WORK: usize = 20;
/// The most files of one folder that are read.
const MOST_READ: usize = 20;

/// The folders above a path that may be a stack or a package.
fn units(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end]).take(DEEPEST).skip(1)
}

/// The changes in the folders beside `own` that the message does not speak of, by folder.
fn siblings<'c>(case: &Case<'_>, own: &str, work: &[&'c Change]) -> BTreeMap<&'c str, Vec<&'c Change>> {
    let (words, mut siblings) = (case.document.words(), BTreeMap::<_, Vec<_>>::new());
    for &change in work {
        let sibling = units(&change.path).find(|folder| folder_of(folder) == folder_of(own) && *folder != own);
        sibling.into_iter().for_each(|folder| siblings.entry(folder).or_default().push(change));
    }
    siblings.retain(|folder, changes| {
        let name = file_name(folder);
        (paths::is_collection(folder_of(own)) || changes.iter().any(|change| is_configuration(file_name(&change.path))))
            && !paths::is_shared(folder)
            && !name.split(['-', '_', '.']).chain([name]).any(|part| words.names(part))
            && !changes.iter().take(MOST_READ).any(|change| words.accounts_for(&change.path[folder.len()..]))
    });
    siblings
}

/// Whether the changes only declare resources, which neither the message nor their own lines tie to `own`.
fn gains_unrelated_resource(case: &Case<'_>, own: &str, changes: &[&Change]) -> bool {
    let diffs: Vec<_> = changes.iter().take(MOST_READ).filter_map(|change| case.evidence.lines(change)).collect();
    let added: Vec<&str> = diffs.iter().flat_map(|lines| &lines.added).map(String::as_str).collect();
    let resource = |line: &str| Some(line.strip_prefix("resource ")?.split('"').nth(3)?.to_owned());
    let is_unspoken = |name: String| !name.split(['_', '-']).any(|part| case.document.words().names(part));
    added.len() >= OWN_WORK
        && added.iter().filter_map(|line| resource(line)).any(is_unspoken)
        && !diffs.iter().flat_map(|lines| &lines.removed).any(|line| resource(line).is_some())
        && !Mentions::new(&added.join("\n")).names(file_name(own))
}

/// The paths of other work beside the folder that the subject names.
fn beside_the_subject<'c>(case: &'c Case<'_>) -> Option<Vec<&'c str>> {
    let changes = case.own_changes();
    changes.iter().find(|change| change.old.is_none() || is_configuration(file_name(&change.path)))?;
    // Most commits keep to one folder, and then the subject need not be read.
    let folders: BTreeSet<_> =
        changes.iter().flat_map(|change| units(&change.path)).map(|it| (folder_of(it), it)).collect();
    folders.iter().zip(folders.iter().skip(1)).find(|(one, next)| one.0 == next.0)?;
    let is_work = |path: &str| !paths::is_documentation(path) && !paths::is_test(path) && !paths::is_lock(path);
    let mut named = changes.iter().flat_map(|change| units(&change.path).map(move |folder| (change, folder)));
    let (_, own) =
        named.find(|(change, folder)| case.document.subject().names(file_name(folder)) && is_work(&change.path))?;
    let mut siblings = siblings(case, own, &changes.iter().filter(|change| is_work(&change.path)).collect::<Vec<_>>());
    if siblings.is_empty()
        || case.document.words().speaks_of(Sense::SweepWord)
        || case.evidence.list(Side::Before, folder_of(own))?.iter().filter(|(_, entry)| entry.is_folder()).count() < 2
    {
        return None;
    }
    // Mere edits in other stacks are stray only where the subject's prefix promises one stack.
    let subject = &case.facts.subject;
    let is_scoped =
        [&subject.tag, &subject.scope, &subject.kind].iter().any(|name| name.as_deref() == Some(file_name(own)));
    let stacks = siblings.values().filter(|changes| changes.iter().any(|change| file_name(&change.path) == "main.tf"));
    if !is_scoped || stacks.count() < SWEEP {
        let all = case.evidence.changes()?;
        let moved_into: BTreeSet<&str> = case.moves().pairs.iter().flat_map(|&(_, to)| units(&all[to].path)).collect();
        siblings.retain(|folder, changes| {
            let is_new = case.evidence.entry(Side::Before, folder) == Some(None);
            !moved_into.contains(folder) && (is_new || gains_unrelated_resource(case, own, changes))
        });
    }
    Some(siblings.into_values().flatten().map(|change| change.path.as_str()).collect())
}

/// The new source files that a list of changed files leaves out, in folders that it does not touch.
fn beyond_the_list<'c>(case: &'c Case<'_>) -> Option<Vec<&'c str>> {
    case.facts.files.iter().find(|claim| claim.form == Form::Listed && claim.action == FileAction::Changed)?;
    let words = Some(case.document.words()).filter(|words| !words.speaks_of(Sense::SelectionWord))?;
    let named = case.own_changes().iter().filter(|change| words.names_file(&change.path));
    let folders: BTreeSet<&str> = named.map(|change| folder_of(&change.path)).collect();
    let sources = case.new_files().map(|(path, _)| path).filter(|path| paths::class(path) == Class::Source);
    let apart = sources.filter(|path| !folders.contains(folder_of(path)) && !words.accounts_for(path));
    (!folders.is_empty()).then(|| apart.collect())
}

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    if case.own_changes().len() < 2 || case.commit.parents.is_empty() {
        return;
    }
    let scratch = case.new_files().map(|(path, _)| path).filter(|path| paths::generated::is_scratch(path));
    let mut found: BTreeSet<&str> = scratch.filter(|path| !case.document.words().names_file(path)).collect();
    // A squash gathers work of many kinds, and a revert is about the work that it takes back.
    if !case.facts.squash && !case.facts.subject.revert {
        found.extend([beside_the_subject(case), beyond_the_list(case)].into_iter().flatten().flatten());
    }
    let paths = Vec::from_iter(found);
    if !paths.is_empty() {
        rulings
            .flag(
                Severity::Warning,
                format!("changes {} that the message does not account for", counted(paths.len(), "file")),
            )
            .evidence(gather("not accounted for:", &paths))
            .evidence(accounted(case.own_changes(), &paths))
            .unwanted(paths)
            .help("commit other work on its own, or say why it belongs here");
    }
}
