//! A new reference to a file that the commit lacks.

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::on_disk::{is_fit_to_add, is_ignored_by_chance};
use super::{MOST_EVIDENCE_LINES, git_add, place, remedy_for};
use crate::files::paths;
use crate::files::references::{Added, Dangling, References};
use crate::model::wording::some_of;
use crate::model::{Change, Finding, LeftOut, Severity, Side, WorkTree};
use crate::rules::{Case, Check, Rule, Rulings};

pub static RULE: Rule = Rule {
    id: "forgotten/file",
    severity: Some(Severity::Error),
    summary: "A new reference to a file that the commit lacks.",
    doc: "\
`git commit -a` leaves out new files, and the commit then builds only on its author's machine.

    import { format } from './util/format'      <- src/util/format.ts was never added

It reads local imports and includes in JavaScript and TypeScript (with the aliases of `tsconfig.json`), Python, Rust, Go,
Java, Ruby, C and C++; .NET project and resource files; Terraform's `file`, `templatefile` and local modules; and Nix,
kustomizations, Helm, Compose, Dockerfiles, Ansible, CI workflows and the scripts of `package.json`.

It is a warning, also for a path that the commit has only in another letter case. Only the hook warns of a reference
in one of several new files, which may be copies or the start of a series, and where a search path may supply the file, as
for a C header. In the hook it is an error if the file is on disk: untracked, or code that a broad
pattern of `.gitignore` hides. It is a note if one file gains five or more missing targets at once, as a bundle or a
copied library does.

It leaves alone comments, strings and references behind a test for existence; paths through a link or a submodule;
secrets, ignored files and what the build makes; targets that the project did without before; references in fixtures,
templates, archives and vendored code; and a name that may be a library's, or whose search path it cannot tell.
In the hook, `forgotten/untracked` covers those.

Remedy: add the file, or correct the reference.",
    check: Check::Change(check),
};

/// A file that gains this many missing targets at once was made elsewhere: a bundle, or a piece of a library.
const LEAST_OF_BUNDLE: usize = 5;

/// Where a missing file is, the surest case first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Whereabouts {
    Untracked,
    Ignored,
    Nowhere,
    /// Nowhere, but a search path may supply it, or it is named by one of several new files, which may be copies.
    PerhapsElsewhere,
    /// Nowhere, like many others that the same file names.
    Bundled,
    /// In the commit, in another letter case.
    OtherCase,
}

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    for group in broken_references(case).chunk_by(|a, b| a.0 == b.0) {
        rulings.raise(finding(case, group));
    }
}

/// The paths that this rule's findings ask for.
pub(super) fn reported_paths(case: &Case<'_>) -> Vec<String> {
    broken_references(case).into_iter().filter_map(|(_, reference)| reference.paths.into_iter().next()).collect()
}

/// The new references that do not resolve, the surest first.
fn broken_references(case: &Case<'_>) -> Vec<(Whereabouts, Dangling)> {
    let references = References::new(case.evidence, &case.memo.references);
    let changes = case.evidence.changes().unwrap_or_default();
    let origins: LazyCell<FxHashMap<&str, &Change>, _> = LazyCell::new(|| {
        case.moves().pairs.iter().map(|&(from, to)| (changes[to].path.as_str(), &changes[from])).collect()
    });
    let adds_several = LazyCell::new(|| case.new_files().nth(1).is_some());
    let mut missing = Vec::new();
    for change in case.own_changes() {
        let Some(new) = change.new else { continue };
        // A file that moves brings its references along.
        let old = change.old.or_else(|| origins.get(change.path.as_str())?.old);
        let Added { missing: added, in_other_case } = references.added(&change.path, new, old, &paths::is_set_aside);
        missing.extend(in_other_case.into_iter().map(|reference| (Whereabouts::OtherCase, reference)));
        let may_be_copy = old.is_none() && !added.is_empty() && *adds_several;
        let found: Vec<_> =
            added.into_iter().filter_map(|reference| whereabouts(case, reference, may_be_copy)).collect();
        let targets: FxHashSet<&String> = found.iter().map(|(_, reference)| &reference.paths[0]).collect();
        let is_bundle = targets.len() >= LEAST_OF_BUNDLE && found.iter().all(|it| it.0 >= Whereabouts::Nowhere);
        missing.extend(
            found.into_iter().map(|(it, reference)| (if is_bundle { Whereabouts::Bundled } else { it }, reference)),
        );
    }
    missing.sort_by_key(|&(whereabouts, _)| whereabouts);
    missing
}

/// Where the target of a reference is, if it was forgotten. A target that is on disk becomes the first of its paths.
fn whereabouts(case: &Case<'_>, mut reference: Dangling, may_be_copy: bool) -> Option<(Whereabouts, Dangling)> {
    if paths::secret::is_for_secrets(&reference.paths[0]) {
        return None;
    }
    if let Some((whereabouts, path)) = case.evidence.work_tree().and_then(|disk| on_disk(case, disk, &reference.paths))
    {
        reference.paths.insert(0, path);
        return Some((whereabouts, reference));
    }
    let is_kept = |path: &String| case.evidence.is_ignored(Side::After, path) == Some(false);
    let is_kept = reference.paths.iter().take(2).all(is_kept) && is_kept(&format!("{}/", reference.paths[0]));
    let whereabouts =
        if reference.is_exact && !may_be_copy { Whereabouts::Nowhere } else { Whereabouts::PerhapsElsewhere };
    is_kept.then_some((whereabouts, reference))
}

/// Which of the paths is on disk, if it is safe to add.
fn on_disk(case: &Case<'_>, disk: &dyn WorkTree, places: &[String]) -> Option<(Whereabouts, String)> {
    let mut found = places.iter().filter_map(|path| Some((path, disk.left_out(path)?)));
    let (path, left_out) = found.clone().find(|(path, _)| disk.content(path).is_some()).or(found.next())?;
    let whereabouts = match left_out {
        LeftOut::Untracked => Whereabouts::Untracked,
        LeftOut::Ignored => is_ignored_by_chance(case, path).then_some(Whereabouts::Ignored)?,
    };
    is_fit_to_add(disk, path).then(|| (whereabouts, path.clone()))
}

fn finding(case: &Case<'_>, group: &[(Whereabouts, Dangling)]) -> Finding {
    const ADD: &str = "add the file, or correct the reference";
    let mut seen = FxHashSet::default();
    let references: Vec<&Dangling> = group.iter().map(|(_, it)| it).filter(|it| seen.insert(&it.paths[0])).collect();
    let wanted: Vec<&str> = references.iter().map(|reference| reference.paths[0].as_str()).collect();
    let (severity, state, help) = match group[0].0 {
        Whereabouts::Untracked => (Severity::Error, "on disk but not staged", git_add(case, &wanted, false)),
        Whereabouts::Ignored => (Severity::Error, "on disk but ignored", git_add(case, &wanted, true)),
        Whereabouts::Nowhere => (Severity::Warning, "not in the commit", ADD.to_owned()),
        Whereabouts::PerhapsElsewhere => (case.hook_warning(&RULE), "not in the commit", ADD.to_owned()),
        Whereabouts::OtherCase => {
            let help = format!("write it as {}; only macOS and Windows ignore the difference", references[0].paths[1]);
            (Severity::Warning, "in the commit only in another letter case", help)
        }
        Whereabouts::Bundled => {
            (Severity::Note, "not in the commit", "add the files, unless this is a bundle".to_owned())
        }
    };
    let verb = if wanted.len() == 1 { "is" } else { "are" };
    let mut finding =
        Finding::new(RULE.id, severity, format!("refers to {}, which {verb} {state}", some_of(&wanted, 3)));
    for reference in references.iter().take(MOST_EVIDENCE_LINES) {
        finding.evidence(place(reference));
    }
    if let Some(Some(rule)) =
        case.evidence.ignore_rule(Side::After, wanted[0]).filter(|_| group[0].0 == Whereabouts::Ignored)
    {
        finding.evidence(format!("{}:{}: {}", rule.file, rule.line, rule.pattern));
    }
    if group[0].0 != Whereabouts::OtherCase {
        finding.remedy(remedy_for(group.iter().map(|(_, reference)| reference)));
    }
    finding.paths(wanted).help(help);
    finding
}
