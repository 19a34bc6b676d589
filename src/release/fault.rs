//! What a report keeps of a finding.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Fate, Grade};
use crate::model::{Finding, Id, Pool, Severity, Waiver};

/// Half the size of a [`Finding`], and it needs no commit message beside it.
pub struct Fault {
    pub rule: &'static str,
    /// Before any waiver.
    pub severity: Severity,
    pub fate: Fate,
    pub grade: Grade,
    pub message: Box<str>,
    /// The words of the commit message that it points at.
    pub words: Option<Box<str>>,
    pub paths: Box<[String]>,
    /// As [`Finding::uncounted_evidence`] gives it.
    pub evidence: Box<[Box<str>]>,
    /// Whether the evidence names only some of the commit's changes.
    pub is_shortened: bool,
    pub help: Arc<str>,
    pub waived: Option<Box<Waiver>>,
    pub fixed_by: Option<Id>,
    pub duplicate_of: Option<Id>,
    pub same_cause_as: Option<Id>,
}

impl Fault {
    /// `commit_message` is `None` for a finding on the change log.
    pub(super) fn of(finding: &Finding, commit_message: Option<&str>, helps: &mut Pool<str>) -> Self {
        Self {
            rule: finding.rule,
            severity: finding.raised_as(),
            fate: Fate::of(finding),
            grade: Grade::of(finding),
            message: finding.message.as_str().into(),
            words: finding.at.and_then(|at| commit_message?.get(at.range())).map(Into::into),
            paths: finding.paths.as_slice().into(),
            evidence: finding.uncounted_evidence().map(Into::into).collect(),
            is_shortened: finding.is_shortened(),
            help: helps.share(finding.help.as_str().into()),
            waived: finding.waived.clone().map(Box::new),
            fixed_by: finding.fixed_by,
            duplicate_of: finding.duplicate_of,
            same_cause_as: finding.same_cause_as,
        }
    }
}

impl Finding {
    /// The evidence, where a line that names a few changed files ends in an ellipsis in the place of "and 6 more". In
    /// a report those words unfold, and all the changed files follow the evidence.
    pub(crate) fn uncounted_evidence(&self) -> impl Iterator<Item = Cow<'_, str>> {
        self.evidence.iter().map(|line| match line.omitted {
            0 => line.text.as_str().into(),
            _ => format!("{}, …", line.text).into(),
        })
    }

    /// Whether the evidence names only some of the commit's changes.
    pub(crate) fn is_shortened(&self) -> bool {
        self.evidence.iter().any(|line| line.omitted > 0)
    }
}
