//! The comment that a commit leaves on an issue, and the marker by which a later run knows it.
//!
//! No closing keyword stands in our own words, and all that comes from the repository is quoted.

use std::fmt;

use url::Url;

use crate::ledger::{Event, Kind, ROOT, Source};
use crate::model::{Audit, Family, Id, Severity, Stage, Standing};
use crate::tracker::Comment;
use crate::tracker::history::Fingerprint;
use crate::tracker::markup::{Document, Inline};

/// Facts of one kind that a comment lists.
const LISTED: usize = 25;

/// What a commit is to an issue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Completes,
    Part,
    Updates,
}

/// The last line of a comment: `git-audit:ID message:DIGEST`, and `landing:N` for a fix that has landed again.
#[derive(Clone, Copy, Debug)]
pub struct Marker {
    pub commit: Id,
    pub fingerprint: Fingerprint,
    pub landing: usize,
}

impl fmt::Display for Marker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "git-audit:{} message:{}", self.commit, self.fingerprint)?;
        if self.landing > 1 { write!(f, " landing:{}", self.landing) } else { Ok(()) }
    }
}

impl Marker {
    /// The landing that a comment is for, if it is for this commit or a duplicate.
    pub fn landing_in(&self, comment: &Comment) -> Option<usize> {
        let (id, message) = (self.commit.to_string(), format!(" message:{}", self.fingerprint));
        let marker = markers(comment).find(|marker| marker.starts_with(&id) || marker.contains(&message))?;
        Some(marker.split(' ').find_map(|word| word.strip_prefix("landing:")?.parse().ok()).unwrap_or(1))
    }
}

/// What follows `git-audit:` in each marker of a comment. One in a quotation does not count.
pub fn markers(comment: &Comment) -> impl Iterator<Item = &str> {
    comment.text.lines().filter_map(|line| line.trim().trim_start_matches("<!-- ").strip_prefix("git-audit:"))
}

pub fn write(audit: &Audit, events: &[Event], role: Role, marker: Marker, link: Option<Url>) -> Document {
    let id = audit.commit.id;
    let opening = match role {
        Role::Completes if marker.landing > 1 => "Completed again, after a revert, by commit ",
        Role::Completes => "Completed by commit ",
        Role::Part => "Partly addressed by commit ",
        Role::Updates => "Updated by commit ",
    };
    let commit = link.map_or_else(|| Inline::text(id.short()), |url| Inline::Link { text: id.short(), url });
    let lead = vec![Inline::text(opening), commit, Inline::text(": "), Inline::quote(audit.commit.subject())];
    Document { lead, list: facts(audit, events), marker: marker.to_string() }
}

/// What the commit did to infrastructure, kind by kind, and its errors.
fn facts(audit: &Audit, events: &[Event]) -> Vec<Vec<Inline>> {
    let described = |same_kind: &[Event]| capped(same_kind.iter().filter_map(|event| describe(audit, event)).collect());
    let errors = audit.findings.iter().filter(|finding| finding.severity == Severity::Error);
    let errors = errors.map(|finding| {
        vec![Inline::text("Audit error: "), Inline::quote(&format!("{}: {}", finding.rule, finding.message))]
    });
    events.chunk_by(|one, next| one.kind == next.kind).flat_map(described).chain(capped(errors.collect())).collect()
}

/// A line on an event that says what it rests on. What the audit contradicts, and an import in words alone, get none.
fn describe(audit: &Audit, event: &Event) -> Option<Vec<Inline>> {
    let claims = |family: Family, standing: Standing| {
        let on_its_words = |line: u32| event.words.iter().any(|words| words.line == line);
        audit.claims.iter().any(|it| it.family == family && it.standing() == standing && on_its_words(it.at.line))
    };
    let mut line = match event.kind {
        Kind::Changed | Kind::Closes | Kind::Updates => return None,
        Kind::Import if event.basis == Source::Message => return None,
        Kind::Import => vec![Inline::text("Import confirmed: "), Inline::quote(event.address.as_ref()?)],
        Kind::Plan | Kind::Apply if claims(Family::Plan, Standing::Contradicted) && event.basis != Source::Run => {
            return None;
        }
        Kind::Plan | Kind::Apply => {
            let standing = match event.basis {
                Source::Run if event.narrowed => "confirmed for part of the stack",
                Source::Run => "confirmed",
                _ if claims(Family::Plan, Standing::Confirmed) => "confirmed",
                _ if claims(Family::Plan, Standing::Consistent) => "consistent",
                _ => "as stated, not verifiable",
            };
            let stage = event.stage.unwrap_or(if event.kind == Kind::Apply { Stage::Apply } else { Stage::Plan });
            let counts = event.tally.map(|tally| tally.to_string()).filter(|counts| !counts.is_empty())?;
            vec![Inline::text(format!("Terraform {stage} ({standing}): {counts}"))]
        }
        _ => {
            let what = event.address.as_ref().unwrap_or(&event.text);
            vec![Inline::text(format!("{}, according to {}: ", heading(event.kind), event.basis)), Inline::quote(what)]
        }
    };
    match (event.kind, &event.path, &event.stack) {
        (Kind::Import, Some(path), _) => line.extend([Inline::text(", declared in "), Inline::quote(path)]),
        (_, _, Some(stack)) if stack != ROOT => line.extend([Inline::text(", in "), Inline::quote(stack)]),
        _ => {}
    }
    Some(line)
}

fn heading(kind: Kind) -> &'static str {
    match kind {
        Kind::Declared => "Declared",
        Kind::Removed => "Removed",
        Kind::Moved => "Moved",
        Kind::Destroy => "Destroyed",
        Kind::Targeted => "Applied to part of a stack",
        Kind::OutOfBand => "Changed by hand",
        Kind::Deferred => "Apply deferred",
        _ => "Done",
    }
}

fn capped(mut lines: Vec<Vec<Inline>>) -> Vec<Vec<Inline>> {
    if let Some(more @ 1..) = lines.len().checked_sub(LISTED) {
        lines.truncate(LISTED);
        lines.push(vec![Inline::text(format!("and {more} more"))]);
    }
    lines
}
