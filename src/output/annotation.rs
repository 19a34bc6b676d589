//! A finding as CI systems take it: plain lines of text, and a file to attach them to.

use super::terminal::plain;
use crate::model::wording::{counted, one_line, some_of};
use crate::model::{Audit, Commit, Finding, Severity, Summary};

/// The errors and warnings of a commit. Notes and waived findings are for `show` and JSON.
pub fn raised(audit: &Audit) -> impl Iterator<Item = &Finding> {
    audit.findings.iter().filter(|finding| finding.severity > Severity::Note)
}

/// The same, without those whose cause is reported on another commit.
pub fn reported(audit: &Audit) -> impl Iterator<Item = &Finding> {
    raised(audit).filter(|finding| finding.same_cause_as.is_none())
}

/// The short hash, where there is one.
pub fn name(commit: &Commit) -> String {
    if commit.id.is_pending() { "the message".to_owned() } else { commit.id.short() }
}

/// `1a2b3c4d The subject`.
pub fn title(commit: &Commit) -> String {
    format!("{} {}", name(commit), plain(&one_line(commit.subject(), 100)))
}

/// The finding in full, with no control character but the ends of its lines.
pub fn describe(commit: &Commit, finding: &Finding) -> String {
    let mut lines = vec![finding.message.clone(), format!("commit: {}", title(commit))];
    lines.extend(
        finding.at.map(|at| {
            format!("line {}: {}", at.line, one_line(commit.message.get(at.range()).unwrap_or_default(), 200))
        }),
    );
    lines.extend(finding.correction.iter().map(|words| format!("should be: {words}")));
    lines.extend(finding.evidence.iter().map(|line| format!("evidence: {line}")));
    lines.extend((!finding.paths.is_empty()).then(|| format!("paths: {}", some_of(&finding.paths, 8))));
    lines.extend(finding.fixed_by.map(|id| format!("fixed: by {}", id.short())));
    lines.extend((!finding.help.is_empty()).then(|| format!("help: {}", finding.help)));
    lines.push(format!("to read about the rule: git-audit explain {}", finding.rule));
    lines.iter().map(|line| plain(line)).collect::<Vec<_>>().join("\n")
}

/// What a missing object or a size limit left unchecked, on one line.
pub fn unchecked(summary: &Summary) -> Option<String> {
    let examples = summary.unchecked_examples.join("; ");
    (summary.unchecked > 0)
        .then(|| format!("{} left unchecked: {}", counted(summary.unchecked, "item"), plain(&examples)))
}
