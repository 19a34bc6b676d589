//! The outcome of an audit: claims with their verdicts, and findings.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use super::{At, Commit, Facts, Id};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Family {
    Plan,
    Imports,
    Issues,
    Generated,
    Files,
    Commits,
    Counts,
    Values,
    Undisclosed,
    Symbols,
    Tests,
    Runs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Confirmed,
    Contradicted,
    Unverifiable,
}

/// A verdict as people read it, in which a consistent claim is told from the other unverifiable ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Confirmed,
    Consistent,
    Contradicted,
    Unverifiable,
}

impl Standing {
    pub const ALL: [Self; 4] = [Self::Confirmed, Self::Consistent, Self::Contradicted, Self::Unverifiable];
}

/// What settles a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    /// The files of the commit and of its parent.
    Tree,
    /// Other commits.
    History,
    /// A recorded run or a saved plan.
    Run,
    Tracker,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

macro_rules! display_as_serialized {
    ($($name:ty),*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.serialize(f)
            }
        }
    )*};
}
display_as_serialized!(
    Family,
    Verdict,
    Standing,
    Basis,
    Severity,
    super::Stage,
    super::SymbolAction,
    super::FileAction,
    super::IssueAction,
    super::OperationKind
);

/// A statement of the message, and what the repository says to it.
#[derive(Clone, Debug, Serialize)]
pub struct Claim {
    pub family: Family,
    pub verdict: Verdict,
    /// Whether an unverifiable claim agrees with all that is known.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub consistent: bool,
    /// What settles it; `None` while it is unverifiable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub basis: Option<Basis>,
    #[serde(flatten)]
    pub at: At,
    /// What shows the verdict, or why nothing does.
    pub evidence: String,
    /// The file that holds the evidence, such as the one that declares an imported resource.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

impl Claim {
    /// The worst of a family's claims that begin within some words. `claims` are sorted by where they begin.
    pub fn worst_at(claims: &[Self], family: Family, at: At) -> Option<&Self> {
        let from = claims.partition_point(|claim| claim.at.span.0 < at.span.0);
        let within = claims[from..].iter().take_while(|claim| claim.at.span.0 < at.span.1);
        let worst_first = [Standing::Contradicted, Standing::Confirmed, Standing::Consistent, Standing::Unverifiable];
        let rank = |claim: &&Self| worst_first.iter().position(|&it| it == claim.standing());
        within.filter(|claim| claim.family == family).min_by_key(rank)
    }

    pub fn standing(&self) -> Standing {
        match self.verdict {
            Verdict::Confirmed => Standing::Confirmed,
            Verdict::Contradicted => Standing::Contradicted,
            Verdict::Unverifiable if self.consistent => Standing::Consistent,
            Verdict::Unverifiable => Standing::Unverifiable,
        }
    }
}

/// A correction that is certain: `text` belongs in the place of the message's bytes at `at`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Edit {
    #[serde(flatten)]
    pub at: At,
    pub text: String,
}

/// Why a finding does not count.
#[derive(Clone, Debug, Serialize)]
pub struct Waiver {
    /// `config`, `trailer` or `baseline`.
    pub by: &'static str,
    pub reason: String,
    /// The severity that the finding would have had.
    pub severity: Severity,
}

/// One statement of a finding's evidence.
pub struct EvidenceLine {
    pub text: String,
    /// If it names some of a commit's changes and ends by counting the others, the byte at which the names end.
    pub names_end: Option<usize>,
}

impl<S: Into<String>> From<S> for EvidenceLine {
    fn from(text: S) -> Self {
        Self { text: text.into(), names_end: None }
    }
}

/// What would put a finding right. A range looks for it in the trees of the later commits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// The fault is in the message, so only a revert of the commit ends it.
    Reword,
    /// Work on the finding's paths is staged. Only the hook sees such work.
    Stage,
    /// The paths are again as the parent had them.
    Undo,
    /// The paths are gone, or the commit's change to them is.
    Untrack,
    MakeExecutable,
    ResolveConflicts,
    /// The path is a lock file, and records what this manifest asks for.
    UpdateLock {
        manifest: String,
    },
    /// Each reference has its target, or is dropped.
    MeetReferences(Vec<BrokenReference>),
}

/// A file that refers to another, which is at none of the paths where it could be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BrokenReference {
    pub from: String,
    pub targets: Vec<String>,
}

/// Something wrong with a commit.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// `family/name`.
    pub rule: &'static str,
    /// A waived finding is a note.
    pub severity: Severity,
    #[serde(flatten, serialize_with = "line_or_null")]
    pub at: Option<At>,
    pub message: String,
    pub paths: Vec<String>,
    /// What the tree shows, a statement a line.
    pub evidence: Vec<String>,
    /// The lines of `evidence` that leave changes out: the place of each, and its [`EvidenceLine::names_end`].
    #[serde(skip)]
    pub shortened: Vec<(usize, usize)>,
    /// What to do next.
    pub help: String,
    /// What the words at `at` would have to say to be true.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub correction: Option<String>,
    /// The same as an edit that a program can apply, where it is certain.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edit: Option<Edit>,
    #[serde(skip)]
    pub remedy: Remedy,
    /// What lies behind it, where that can raise the same finding on many commits. A range reports a cause once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// Whether the remedy is to keep `paths` out of the commit.
    #[serde(skip)]
    pub unstage: bool,
    /// Whether it is about state or a secret, for which a hook offers no waiver.
    #[serde(skip)]
    pub sensitive: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waived: Option<Waiver>,
    /// The later commit of the audited range that puts this right.
    #[serde(skip_serializing_if = "Option::is_none", rename = "mended_by")]
    pub fixed_by: Option<Id>,
    /// The later commit of the audited range that has the same message and this same finding.
    #[serde(skip_serializing_if = "Option::is_none", rename = "twin_of")]
    pub duplicate_of: Option<Id>,
    /// The later commit of the audited range on which the same cause is reported.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub same_cause_as: Option<Id>,
}

fn line_or_null<S: serde::Serializer>(at: &Option<At>, serializer: S) -> Result<S::Ok, S::Error> {
    match at {
        Some(at) => at.serialize(serializer),
        None => serializer.collect_map([("line", ()), ("span", ())]),
    }
}

impl Finding {
    pub fn new(rule: &'static str, severity: Severity, message: impl Into<String>) -> Self {
        Self {
            rule,
            severity,
            at: None,
            message: message.into(),
            paths: Vec::new(),
            evidence: Vec::new(),
            shortened: Vec::new(),
            help: String::new(),
            correction: None,
            edit: None,
            remedy: Remedy::Reword,
            cause: None,
            unstage: false,
            sensitive: false,
            waived: None,
            fixed_by: None,
            duplicate_of: None,
            same_cause_as: None,
        }
    }

    /// The first part of the rule's id.
    pub fn family(&self) -> &'static str {
        self.rule.split('/').next().unwrap_or_default()
    }

    /// Whether it is about the form of the message alone.
    pub fn is_of_style(&self) -> bool {
        self.family() == "style"
    }

    pub fn at(&mut self, at: At) -> &mut Self {
        self.at = Some(at);
        self
    }

    pub fn paths<S: Into<String>>(&mut self, paths: impl IntoIterator<Item = S>) -> &mut Self {
        self.paths.extend(paths.into_iter().map(Into::into));
        self
    }

    /// Names paths that do not belong in the commit.
    pub fn unwanted<S: Into<String>>(&mut self, paths: impl IntoIterator<Item = S>) -> &mut Self {
        (self.unstage, self.remedy) = (true, Remedy::Undo);
        self.paths(paths)
    }

    pub fn remedy(&mut self, remedy: Remedy) -> &mut Self {
        self.remedy = remedy;
        self
    }

    pub fn cause(&mut self, cause: impl Into<String>) -> &mut Self {
        self.cause = Some(cause.into());
        self
    }

    pub fn edit(&mut self, at: At, text: impl Into<String>) -> &mut Self {
        self.edit = Some(Edit { at, text: text.into() });
        self
    }

    pub fn evidence(&mut self, line: impl Into<EvidenceLine>) -> &mut Self {
        let EvidenceLine { text, names_end } = line.into();
        self.shortened.extend(names_end.map(|end| (self.evidence.len(), end)));
        self.evidence.push(text);
        self
    }

    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = help.into();
        self
    }

    pub fn correction(&mut self, words: impl Into<String>) -> &mut Self {
        self.correction = Some(words.into());
        self
    }
}

/// What a commit does that matters beyond the commit itself.
#[derive(Clone, Debug, Default)]
pub struct Footprint {
    /// The folder of the Terraform stack that the message's plans, imports and operations concern.
    pub stack: Option<String>,
    /// Generated files that the commit adds, owned up to or not.
    pub generated: Vec<String>,
    /// The commits that it reverts.
    pub reverts: Vec<Id>,
    /// Whether it names a commit as reverted, and undoes nothing of it.
    pub reverts_nothing: bool,
    /// Its changes against the first parent; empty for a merge, and where they cannot be known.
    pub changes: Vec<super::Change>,
}

/// The audit of one commit.
#[derive(Clone, Debug)]
pub struct Audit {
    pub commit: Commit,
    pub facts: Facts,
    pub claims: Vec<Claim>,
    pub findings: Vec<Finding>,
    pub footprint: Footprint,
    /// What a missing object or a size limit left unchecked.
    pub unchecked: Vec<String>,
    /// Whether the configuration skips this commit by its author or subject.
    pub skipped: bool,
    /// The later commit of the audited range that reverts this one, unless that is reverted in turn.
    pub reverted_by: Option<Id>,
    /// The later commit of the audited range with the same author, author date and message.
    pub duplicate_of: Option<Id>,
}

impl Audit {
    /// An audit that has found nothing yet.
    pub(crate) fn new(facts: Facts, commit: Commit) -> Self {
        let (claims, findings, footprint, unchecked, skipped, reverted_by, duplicate_of) = Default::default();
        Self { commit, facts, claims, findings, footprint, unchecked, skipped, reverted_by, duplicate_of }
    }

    /// The severity of the worst finding that is not waived.
    pub fn worst(&self) -> Option<Severity> {
        self.findings.iter().map(|finding| finding.severity).max()
    }
}

impl Serialize for Audit {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeMap;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("id", &self.commit.id)?;
        map.serialize_entry("subject", self.commit.subject())?;
        map.serialize_entry("claims", &self.claims)?;
        map.serialize_entry("findings", &self.findings)?;
        if !self.unchecked.is_empty() {
            map.serialize_entry("unchecked", &self.unchecked)?;
        }
        if self.skipped {
            map.serialize_entry("skipped", &true)?;
        }
        for (key, id) in [("reverted_by", self.reverted_by), ("twin_of", self.duplicate_of)] {
            if let Some(id) = id {
                map.serialize_entry(key, &id)?;
            }
        }
        map.end()
    }
}

/// Totals over a range of audits.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Summary {
    pub commits: usize,
    pub errors: usize,
    pub warnings: usize,
    pub waived: usize,
    #[serde(rename = "mended")]
    pub fixed: usize,
    /// The findings that only repeat a cause, and are not among the errors and warnings.
    pub repeated: usize,
    /// The same by rule and cause.
    #[serde(skip)]
    pub causes: BTreeMap<(&'static str, String), usize>,
    pub skipped: usize,
    /// The number of items that a missing object or a size limit left unchecked.
    pub unchecked: usize,
    /// The first few of them, each with its commit.
    pub unchecked_examples: Vec<String>,
    /// Claims by family and verdict.
    pub claims: BTreeMap<Family, BTreeMap<Verdict, usize>>,
    /// How many of the unverifiable claims of each family are consistent.
    pub consistent: BTreeMap<Family, usize>,
    /// Errors and warnings by rule and severity.
    pub rules: BTreeMap<&'static str, BTreeMap<Severity, usize>>,
    /// Why the history could not be walked to its end, with the remedy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub incomplete: Option<String>,
    /// Why the audit cannot pass, where objects that it needed are missing and that is not allowed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing: Option<&'static str>,
}

impl Summary {
    /// Why the audit could not do all of its job.
    pub fn failure(&self) -> Option<&str> {
        self.incomplete.as_deref().or(self.missing)
    }

    pub fn add(&mut self, audit: &Audit) {
        self.commits += 1;
        self.skipped += usize::from(audit.skipped);
        self.unchecked += audit.unchecked.len();
        let room = 5 - self.unchecked_examples.len();
        let named = |what: &String| format!("{} {what}", audit.commit.id.short());
        self.unchecked_examples.extend(audit.unchecked.iter().take(room).map(named));
        for claim in &audit.claims {
            *self.claims.entry(claim.family).or_default().entry(claim.verdict).or_default() += 1;
            if claim.consistent {
                *self.consistent.entry(claim.family).or_default() += 1;
            }
        }
        audit.findings.iter().for_each(|finding| self.add_finding(finding));
    }

    /// The number of a family's claims that stand so.
    pub fn count(&self, family: Family, standing: Standing) -> usize {
        let with = |verdict| self.claims.get(&family).and_then(|counts| counts.get(&verdict)).copied().unwrap_or(0);
        let consistent = self.consistent.get(&family).copied().unwrap_or(0);
        match standing {
            Standing::Confirmed => with(Verdict::Confirmed),
            Standing::Consistent => consistent,
            Standing::Contradicted => with(Verdict::Contradicted),
            Standing::Unverifiable => with(Verdict::Unverifiable) - consistent,
        }
    }

    /// The same over all families.
    pub fn total(&self, standing: Standing) -> usize {
        self.claims.keys().map(|&family| self.count(family, standing)).sum()
    }

    pub fn add_finding(&mut self, finding: &Finding) {
        self.waived += usize::from(finding.waived.is_some());
        if let (Some(cause), Some(_)) = (&finding.cause, finding.same_cause_as) {
            self.repeated += 1;
            *self.causes.entry((finding.rule, cause.clone())).or_default() += 1;
            return;
        }
        match finding.severity {
            Severity::Error => self.errors += 1,
            Severity::Warning => self.warnings += 1,
            Severity::Note => return,
        }
        self.fixed += usize::from(finding.fixed_by.is_some());
        *self.rules.entry(finding.rule).or_default().entry(finding.severity).or_default() += 1;
    }
}
