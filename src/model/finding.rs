//! A finding: what is wrong with a commit, the evidence, and what would fix it.

use std::fmt;

use serde::Serialize;

use super::wording::grouped;
use super::{At, Id, Severity};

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

/// A line of a file. Lines count from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub path: String,
    pub line: u32,
}

impl Location {
    pub fn new(path: impl Into<String>, line: impl TryInto<u32>) -> Self {
        Self { path: path.into(), line: line.try_into().unwrap_or(u32::MAX) }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.path, self.line)
    }
}

/// One statement of a finding's evidence. It is displayed and serialized as one line of text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EvidenceLine {
    pub text: String,
    /// The line of a file that it is about. CI annotations point there.
    pub location: Option<Location>,
    /// How many items are left out of the list of changed paths that `text` ends in.
    pub omitted: usize,
}

impl EvidenceLine {
    /// `path:line`, and then `words`.
    pub fn at(location: Location, words: impl fmt::Display) -> Self {
        Self::from(format!("{location} {words}")).about(location)
    }

    /// For a statement that names its location in some other way.
    pub fn about(self, location: Location) -> Self {
        Self { location: Some(location), ..self }
    }
}

impl<S: Into<String>> From<S> for EvidenceLine {
    fn from(text: S) -> Self {
        Self { text: text.into(), location: None, omitted: 0 }
    }
}

impl fmt::Display for EvidenceLine {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.omitted {
            0 => out.write_str(&self.text),
            omitted => write!(out, "{} and {} more", self.text, grouped(omitted)),
        }
    }
}

impl Serialize for EvidenceLine {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// What would fix a finding. A range looks for it in the trees of the later commits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// The fault is in the message, so only a revert of the commit ends it.
    Reword,
    /// Work on the finding's paths is staged. Only the hook sees such work.
    Stage,
    /// The paths do not belong in the commit, and go back to how the parent had them.
    Undo,
    /// The same for state or a secret, which stays in the history and has to be rotated.
    RemoveSecret,
    /// The paths are gone, or the commit's change to them is.
    Untrack,
    MakeExecutable,
    ResolveConflicts,
    /// The path parses again.
    CorrectSyntax,
    /// The path is a lock file, and records what this manifest asks for.
    UpdateLock {
        manifest: String,
    },
    /// Each reference has its target, or is dropped.
    FixReferences(Vec<BrokenReference>),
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
    pub evidence: Vec<EvidenceLine>,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waived: Option<Waiver>,
    /// The later commit of the audited range that fixes this.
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
            help: String::new(),
            correction: None,
            edit: None,
            remedy: Remedy::Reword,
            cause: None,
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
    pub fn is_style(&self) -> bool {
        self.family() == "style"
    }

    /// The severity before any waiver.
    pub fn raised_as(&self) -> Severity {
        self.waived.as_ref().map_or(self.severity, |waiver| waiver.severity)
    }

    /// Whether the remedy is to keep `paths` out of the commit.
    pub fn has_unwanted_paths(&self) -> bool {
        matches!(self.remedy, Remedy::Undo | Remedy::RemoveSecret)
    }

    /// Whether it is about state or a secret, for which a hook offers no waiver.
    pub fn is_sensitive(&self) -> bool {
        self.remedy == Remedy::RemoveSecret
    }

    /// The first line of a file that the evidence points at.
    pub fn line_in(&self, path: &str) -> Option<u32> {
        self.evidence.iter().flat_map(|line| &line.location).find(|it| it.path == path).map(|it| it.line)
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
        self.paths(paths).remedy(Remedy::Undo)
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
        self.evidence_lines([line])
    }

    pub fn evidence_lines(&mut self, lines: impl IntoIterator<Item = impl Into<EvidenceLine>>) -> &mut Self {
        self.evidence.extend(lines.into_iter().map(Into::into));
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
