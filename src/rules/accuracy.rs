//! What each default severity rests on. `docs/accuracy.md` has the method; the judgements are model-labelled.

use std::fmt;

use Level::{Error, HookWarning, Warning};

/// How loudly a finding is raised.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Error,
    Warning,
    /// A warning while the commit is being made, and a note afterwards.
    HookWarning,
}

/// The findings that one rule raises at one level.
#[derive(Debug)]
pub struct Row {
    rule: &'static str,
    level: Level,
    real: u32,
    judged: u32,
    /// Why the level stands, whatever a sample shows.
    reason: Option<&'static str>,
}

const fn sample(rule: &'static str, level: Level, real: u32, judged: u32) -> Row {
    Row { rule, level, real, judged, reason: None }
}

/// A rule that the repositories gave no occasion to speak. It may warn, but not stop a commit.
const fn unseen(rule: &'static str, level: Level) -> Row {
    sample(rule, level, 0, 0)
}

impl Row {
    const fn because(self, reason: &'static str) -> Self {
        Self { reason: Some(reason), ..self }
    }
}

const RUN: &str = "certain from the recorded run";
const DISK: &str = "certain from the work tree";
const TRACKER: &str = "certain from the tracker";
const LEAK: &str = "kept since a leak cannot be taken back";
const ONE_SHORT: &str = "kept since one more would meet the bar";

static TABLE: &[Row] = &[
    unseen("plan/nothing-to-add", Warning),
    unseen("plan/nothing-to-destroy", Warning),
    unseen("plan/apply-destroys-more", Warning),
    unseen("plan/import-step", Warning),
    unseen("plan/saved", Error).because(RUN),
    unseen("plan/destroyed", Error).because(RUN),
    unseen("plan/apply-failed", Error).because(RUN),
    unseen("imports/undeclared", Error).because("certain, since Terraform refuses such an import"),
    unseen("imports/total", Error).because("certain from the list or the recorded runs"),
    unseen("imports/blocks", Warning),
    unseen("tests/pass", Error).because(RUN),
    unseen("runs/undisclosed-destroy", Error).because(RUN),
    unseen("runs/unstaged", Error).because(RUN),
    unseen("runs/stale", Warning).because(RUN),
    unseen("runs/required", Error).because("certain from the configuration"),
    unseen("files/listed", Error).because("certain, since the file that is listed as removed is still there"),
    sample("files/listed", Warning, 4, 6).because(ONE_SHORT),
    sample("files/stated", Warning, 13, 16),
    sample("files/stated", HookWarning, 10, 23).because("kept since a file is easily left unstaged"),
    sample("files/edits", Warning, 2, 2),
    sample("files/kind", Warning, 3, 4).because(ONE_SHORT),
    sample("files/kind", HookWarning, 2, 4),
    sample("files/repeated", Warning, 1, 1),
    sample("secrets/file", Error, 7, 8).because(LEAK),
    sample("secrets/file", Warning, 0, 2).because(LEAK),
    sample("secrets/file", HookWarning, 0, 4).because(LEAK),
    sample("generated/undisclosed", Error, 12, 13).because("and 9 of 9 in the earlier sample"),
    sample("generated/undisclosed", Warning, 20, 24),
    unseen("generated/rewritten", Warning),
    unseen("generated/not-removed", Warning),
    sample("commits/wrong-hash", HookWarning, 4, 6),
    sample("values/mismatch", HookWarning, 7, 11),
    unseen("forgotten/file", Error).because(DISK),
    sample("forgotten/file", Warning, 13, 16),
    sample("forgotten/file", HookWarning, 5, 12).because(ONE_SHORT),
    sample("forgotten/still-used", Error, 5, 5),
    sample("forgotten/still-used", Warning, 20, 20),
    unseen("forgotten/lock-file", Error).because(DISK),
    sample("forgotten/lock-file", Warning, 19, 22),
    unseen("forgotten/untracked", HookWarning),
    unseen("forgotten/unstaged", HookWarning),
    sample("symbols/missing", Warning, 2, 3).because(ONE_SHORT),
    sample("symbols/missing", HookWarning, 6, 17).because("and the whole rule 15 of 20 in the earlier sample"),
    sample("tests/count", HookWarning, 9, 15),
    sample("undisclosed/conflict-markers", Error, 47, 47),
    sample("undisclosed/embedded-repository", Error, 11, 11),
    sample("undisclosed/absolute-link", Warning, 5, 5),
    sample("undisclosed/run-bit", Warning, 7, 8),
    unseen("undisclosed/skipped-test", Warning),
    sample("undisclosed/syntax", Warning, 21, 23),
    sample("undisclosed/letter-case", Warning, 6, 6),
    unseen("undisclosed/lfs", Warning),
    sample("undisclosed/submodule", Warning, 2, 2),
    unseen("undisclosed/mass-deletion", Error).because("kept for a loss in several folders beside new code"),
    sample("undisclosed/mass-deletion", Warning, 2, 2),
    sample("undisclosed/mass-deletion", HookWarning, 3, 6),
    unseen("undisclosed/routine", Warning).because("certain from the configuration"),
    sample("undisclosed/promise", HookWarning, 11, 20),
    sample("undisclosed/stray", HookWarning, 11, 12),
    sample("issues/malformed", Warning, 1, 1),
    sample("issues/negated", HookWarning, 3, 6),
    sample("changelog/late-entry", Warning, 12, 12),
    sample("changelog/missing-section", Warning, 6, 13)
        .because("kept since an audit of a change log must name its gaps"),
    sample("changelog/untagged-section", Warning, 12, 13),
    sample("changelog/duplicate-section", Warning, 1, 1),
    sample("changelog/wrong-date", Warning, 1, 1),
    sample("changelog/manifest-version", Warning, 4, 4),
    sample("changelog/outside-release", Warning, 2, 2),
    unseen("issues/not-found", Warning).because(TRACKER),
    unseen("issues/still-open", Warning).because(TRACKER),
    unseen("issues/closed-but-reverted", Warning).because(TRACKER),
];

/// The rows of one rule, loudest first.
pub fn of(rule: &str) -> impl Iterator<Item = &'static Row> {
    TABLE.iter().filter(move |row| row.rule == rule)
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = match self.level {
            Error => "errors",
            Warning => "warnings",
            HookWarning => "hook warnings",
        };
        let Self { real, judged, .. } = self;
        match (judged, self.reason) {
            (0, None) => write!(f, "{level}: none in the sample"),
            (0, Some(reason)) => write!(f, "{level}: {reason}"),
            (_, None) => write!(f, "{level}: {real} of {judged} real ({}%)", 100 * real / judged),
            (_, Some(reason)) => write!(f, "{level}: {real} of {judged} real, {reason}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Severity;
    use crate::rules::ALL;

    #[test]
    fn every_row_earns_its_level() {
        for row in TABLE {
            let least_percent = match row.level {
                Error => 95,
                Warning => 80,
                HookWarning => 50,
            };
            let is_earned = 100 * row.real >= least_percent * row.judged && (row.judged > 0 || row.level != Error);
            assert!(is_earned || row.reason.is_some(), "lower or narrow this: {row:?}");
            assert!(ALL.iter().any(|rule| rule.id == row.rule), "no such rule: {row:?}");
        }
    }

    #[test]
    fn no_default_is_higher_than_its_row_allows() {
        for rule in ALL {
            let allowed = of(rule.id).map(|row| if row.level == Error { Severity::Error } else { Severity::Warning });
            assert!(rule.severity <= allowed.chain([Severity::Note]).max(), "{} needs a row in the table", rule.id);
        }
    }
}
