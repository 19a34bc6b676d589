//! Entries that point at something which only their author's machine has.

use crate::files::paths;
use crate::model::wording::counted;
use crate::model::{EntryKind, Severity, Side};
use crate::rules::{Case, Check, Rule, Rulings};

pub static EMBEDDED_REPOSITORY: Rule = Rule {
    id: "undisclosed/embedded-repository",
    severity: Some(Severity::Error),
    summary: "A repository inside the work tree, committed with no entry in `.gitmodules`.",
    doc: "\
`git add -A` records a nested clone or work tree as a bare commit id. Every other clone gets an empty folder, and
`git submodule update` fails.

Remedy: `git rm --cached` the folder and ignore it, or add it with `git submodule add`.",
    check: Check::Change(check_repositories),
};

pub static LOCAL_LINK: Rule = Rule {
    id: "undisclosed/absolute-link",
    severity: Some(Severity::Warning),
    summary: "A symbolic link to an absolute path.",
    doc: "\
A link into a home folder, a temporary folder or the Nix store is broken on every other machine.

    Format the sources              <- also adds tools/ruff -> /home/ci/.cache/ruff

Links into the system's own folders, such as `/dev/null` or `/usr/lib`, are left alone, as are those among tests.

Remedy: keep the link out of the commit, or make it relative.",
    check: Check::Change(check_links),
};

/// More lines of evidence than this would hide the remedy.
const MOST_SHOWN: usize = 4;

fn check_repositories(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let added = case.new_files().filter(|(_, entry)| entry.kind == EntryKind::Submodule);
    let mut paths: Vec<&str> = added.map(|(path, _)| path).collect();
    if paths.is_empty() {
        return;
    }
    let Some(declared) = case.evidence.submodules(Side::After) else { return };
    paths.retain(|path| !declared.iter().any(|it| it == path));
    if !paths.is_empty() {
        rulings
            .flag(
                Severity::Error,
                format!("adds {} that no clone can check out", counted(paths.len(), "embedded clone")),
            )
            .evidence("the commit records only a commit id there, and .gitmodules does not say where to fetch it")
            .unwanted(paths)
            .help("keep them out of the commit and add them to .gitignore, or use `git submodule add`");
    }
}

fn check_links(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let links = case.new_files().filter(|(path, entry)| entry.kind == EntryKind::Symlink && !paths::is_test(path));
    let targets = links.filter_map(|(path, entry)| {
        Some((path, String::from_utf8(case.evidence.content(path, entry)?.to_vec()).ok()?))
    });
    let found: Vec<_> = targets.filter(|(_, target)| paths::is_machine_specific(target)).collect();
    if !found.is_empty() {
        let finding =
            rulings.flag(Severity::Warning, format!("adds {} to an absolute path", counted(found.len(), "link")));
        finding
            .evidence_lines(found.iter().take(MOST_SHOWN).map(|(path, target)| format!("{path} points at {target}")));
        finding
            .unwanted(found.iter().map(|&(path, _)| path))
            .help("keep them out of the commit, or make them relative");
    }
}
