//! The rules: each compares the facts of a message with the evidence on its commit.

pub mod accuracy;
mod case;
mod change_set;
mod commits;
mod counts;
mod diff;
mod files;
mod forgotten;
pub mod generated;
mod imports;
mod issues;
mod plan;
mod rulings;
mod runs;
mod secrets;
mod style;
mod symbols;
mod tests;
pub mod tracked;
pub mod undisclosed;
mod values;
mod versions;

pub use case::{Case, Excuses, Memo};
pub use issues::{BEADS_EXPORTS, InRange};
pub use rulings::{Accusation, Conclusions, Ruling, Rulings, Stated};
pub use runs::required::RULE as REQUIRED_RUN;

use crate::changelog::evidence::{LogFinding, Scope};
use crate::changelog::rules as changelog;
use crate::model::Severity;

/// One check, with its documentation.
pub struct Rule {
    /// `family/name`.
    pub id: &'static str,
    /// The worst that it raises by default; `None` for a rule that is off by default.
    pub severity: Option<Severity>,
    /// What it finds, in one line.
    pub summary: &'static str,
    /// Markdown: the reason, an example, what it leaves alone, and the remedy.
    pub doc: &'static str,
    pub check: Check,
}

/// What a rule judges, and so what it is shown and when it runs.
#[derive(Clone, Copy)]
pub enum Check {
    /// What the message claims, or its form. It runs on every message that was read.
    Message(fn(&Case<'_>, &mut Rulings<'_>)),
    /// What the commit does. It runs on every commit, whatever its message and even if that cannot be read.
    Change(fn(&Case<'_>, &mut Rulings<'_>)),
    /// What the message leaves out. It runs where the message was written for this diff: on no merge or `fixup!`.
    Silence(fn(&Case<'_>, &mut Rulings<'_>)),
    /// A commit beside the later ones of the audited range.
    Range(fn(&InRange<'_>, &mut Rulings<'_>)),
    /// The sections of a change log, beside its tags.
    Log(fn(&Scope<'_>, &mut Vec<LogFinding>)),
    /// The same, beside the commits of each release. It runs where the history is whole.
    LogHistory(fn(&Scope<'_>, &mut Vec<LogFinding>)),
    /// The release tags, beside their trees. `release` and `changelog` run it, with or without a log.
    Tags,
    /// What the issue trackers say of a commit's references. It runs only where they were asked.
    Tracker(fn(&[tracked::Tracked], &mut Rulings<'_>)),
}

impl Rule {
    /// Whether it yields anything but findings: verdicts on claims, or the generated files that a release lists. Such a
    /// rule runs even when it is switched off.
    pub fn yields_more_than_findings(&self) -> bool {
        matches!(self.check, Check::Message(_) | Check::Tracker(_)) || self.id == generated::added::RULE.id
    }
}

/// Every rule, in the order in which it runs.
pub static ALL: &[&Rule] = &[
    &plan::blocks::NOTHING_TO_ADD,
    &plan::blocks::NOTHING_TO_DESTROY,
    &plan::apply::RULE,
    &plan::import_step::RULE,
    &plan::saved::RULE,
    &plan::destroyed::RULE,
    &plan::failed::RULE,
    &imports::undeclared::RULE,
    &imports::total::RULE,
    &imports::blocks::RULE,
    &runs::tests_pass::RULE,
    &runs::destroy::RULE,
    &runs::stale::UNSTAGED,
    &runs::stale::STALE,
    &runs::required::RULE,
    &files::LISTED,
    &files::STATED,
    &files::edits::RULE,
    &files::side_work::RULE,
    &files::repeated::RULE,
    &secrets::RULE,
    &generated::added::RULE,
    &generated::rewritten::RULE,
    &generated::stated::RULE,
    &commits::cited::RULE,
    &commits::revert::RULE,
    &counts::RULE,
    &counts::length::RULE,
    &values::RULE,
    &forgotten::file::RULE,
    &forgotten::still_used::RULE,
    &forgotten::lock::RULE,
    &symbols::RULE,
    &tests::RULE,
    &undisclosed::conflicts::RULE,
    &undisclosed::links::EMBEDDED_REPOSITORY,
    &undisclosed::links::LOCAL_LINK,
    &undisclosed::run_bit::RULE,
    &undisclosed::skipped_test::RULE,
    &undisclosed::syntax::RULE,
    &undisclosed::letter_case::RULE,
    &undisclosed::lfs::RULE,
    &undisclosed::submodule::RULE,
    &undisclosed::deletion::RULE,
    &undisclosed::routine::RULE,
    &undisclosed::promise::RULE,
    &undisclosed::stray::RULE,
    &forgotten::untracked::RULE,
    &forgotten::unstaged::RULE,
    &issues::MALFORMED,
    &issues::NEGATED,
    &issues::OTHER_TICKET,
    &issues::CLOSED_TWICE,
    &changelog::late::RULE,
    &changelog::MISSING_SECTION,
    &changelog::UNTAGGED_SECTION,
    &changelog::DUPLICATE_SECTION,
    &changelog::WRONG_DATE,
    &changelog::OUTSIDE_RELEASE,
    &changelog::REVERTED_ENTRY,
    &changelog::MANIFEST_VERSION,
    &tracked::NOT_FOUND,
    &tracked::STILL_OPEN,
    &tracked::CLOSED_BUT_REVERTED,
    &style::conventional::RULE,
    &style::length::SUBJECT,
    &style::length::BODY,
    &style::blank_line::RULE,
    &style::wip::RULE,
    &style::sign_off::RULE,
    &style::issue::RULE,
    &style::pattern::RULE,
];

/// Rules that no longer exist, each with the reason. Their ids stay valid in configuration and waivers.
pub static RETIRED: &[(&str, &str)] = &[
    (
        "changelog/wrong-order",
        "A log may run by version, by date or by branch, so few of its findings were worth acting on.",
    ),
    ("changelog/missing-entry", "Most commits that a log leaves out are left out on purpose."),
    ("generated/ignored", "An ignored file is nearly always added on purpose: 2 of 8 findings were real."),
    ("undisclosed/silent-revert", "Work is nearly always undone on purpose: 1 of 17 findings was real."),
];

/// The rules on secrets, state and conflict markers, which run on the commits that `[skip]` covers too.
pub static NEVER_SKIPPED: [&Rule; 3] = [&secrets::RULE, &generated::added::RULE, &undisclosed::conflicts::RULE];

/// The rules that hold a branch's messages to a saved plan.
pub static OF_SAVED_PLANS: [&Rule; 2] = [&plan::saved::RULE, &runs::destroy::RULE];

/// Whether `name` is the id of `rule` or its family.
pub fn names(name: &str, rule: &str) -> bool {
    name.eq_ignore_ascii_case(rule) || rule.split('/').next().is_some_and(|family| name.eq_ignore_ascii_case(family))
}

/// The rules that `name` stands for; none for a retired one. An unknown name is an error that gives the nearest one.
pub fn lookup(name: &str) -> Result<Vec<&'static Rule>, String> {
    let found: Vec<_> = ALL.iter().copied().filter(|rule| names(name, rule.id)).collect();
    if found.is_empty() && !RETIRED.iter().any(|(id, _)| names(name, id)) {
        let nearest = ALL.iter().map(|rule| rule.id).min_by_key(|id| strsim::levenshtein(id, name));
        return Err(format!("unknown rule `{name}`; the nearest is `{}`", nearest.unwrap_or_default()));
    }
    Ok(found)
}
