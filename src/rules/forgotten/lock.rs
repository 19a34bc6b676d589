//! A lock file that does not follow its manifest.

use super::{MOST_EVIDENCE_LINES, git_add};
use crate::files::locks::left_behind;
use crate::files::paths;
use crate::model::{Remedy, Severity};
use crate::rules::{Case, Check, Rule, Rulings};

pub static RULE: Rule = Rule {
    id: "forgotten/lock-file",
    severity: Some(Severity::Error),
    summary: "A lock file that does not follow its manifest.",
    doc: "\
A manifest asks for something that its lock file does not record. A frozen install then fails, or the next
plain install rewrites the lock file.

    Use left-pad        <- changes package.json, and not package-lock.json

It reads the lock files of npm, pnpm, Yarn, Bun, Cargo, uv, Poetry, Go, Bundler and Composer, in workspaces too. It
compares dependencies and the package's own version; for pnpm also catalogs, new members and moves between sections. The
lock file must have been in step at the parent, and must have moved with most of the manifest's last such changes. So a
dead lock file, or one that a project refreshes apart, is left alone, as is a new range that the version locked by npm,
Bun or Cargo still fits.

It does not see overrides, `requires-python`, a move between uv's groups, Composer's other keys, or a removal from Yarn.

It is a warning. In the hook it is an error if the lock file has changed on disk and is not staged.

Remedy: bring the lock file up to date with the command that the finding gives, and add it.",
    check: Check::Change(check),
};

/// How many earlier changes of the manifest show the habit, and how many commits are searched for them.
const PRECEDENTS: usize = 8;
const SEARCHED: usize = 2000;

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    // A merge may bring in a lock file that was behind on its own side.
    if case.commit.is_merge() {
        return;
    }
    for change in case.own_changes().iter() {
        for behind in left_behind(case.evidence, &case.memo.manifests, change)
            .into_iter()
            .filter(|_| !paths::is_set_aside(&change.path))
        {
            let history = || case.ancestors().take(SEARCHED);
            let precedents: Vec<bool> =
                behind.precedents(case.evidence, &case.memo.manifests, history).take(PRECEDENTS).collect();
            let (moved, lock) = (precedents.iter().filter(|&&moved| moved).count(), &behind.lock);
            let is_usual = 3 * moved > 2 * precedents.len();
            let is_unstaged = case.evidence.work_tree().is_some_and(|disk| disk.unstaged().binary_search(lock).is_ok());
            let add = git_add(case, &[lock], false);
            let (severity, state, help) = match (is_unstaged, is_usual) {
                (true, _) => (Severity::Error, "has changed on disk but is not staged", add),
                (_, true) => {
                    (Severity::Warning, "does not follow", format!("run `{}`, then `{add}`", behind.manager.command))
                }
                _ => continue,
            };
            let finding = rulings.flag(severity, format!("changes {}, and {lock} {state}", change.path));
            for difference in behind.differences.iter().take(MOST_EVIDENCE_LINES) {
                finding.evidence(format!("the manifest {difference}"));
            }
            if is_usual {
                finding.evidence(format!(
                    "the lock file moved with {moved} of the last {} such changes",
                    precedents.len()
                ));
            }
            finding.paths([lock]).remedy(Remedy::UpdateLock { manifest: change.path.clone() }).help(help);
        }
    }
}
