//! The verdict: what needs attention, what was fixed or waived, and what could not be checked.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::line::{Line, SUBJECT, Span, code, commits, faint, linked, some, subject, text};
use super::{Item, Part, Report, Section};
use crate::changelog::evidence::LogFinding;
use crate::model::wording::{counted, grouped, one_line};
use crate::model::{Family, Id};
use crate::release::{Fate, Fault, Grade, Origin, Record};

/// The commits that repeat a finding of another: its duplicates by the message, and those with the same cause by the rule.
type Duplicates<'a> = FxHashMap<(Id, &'a str), Vec<Id>>;

/// Something that could not be checked.
enum Gap<'a> {
    /// Why the history ends early.
    CutShort(&'a str),
    /// The commits with unverifiable claims of one family, by the reason.
    Doubts(Family, &'a BTreeMap<String, Vec<Id>>),
    Skipped(Vec<Id>),
    InCommit(&'a Record),
    Elsewhere(&'a str),
}

impl<'a> Report<'a> {
    pub(super) fn verdict(self) -> Section<'a> {
        let mut duplicates = Duplicates::default();
        for record in &self.release.commits {
            for finding in &record.findings {
                let by_cause = finding.same_cause_as.map(|first| (first, finding.rule));
                if let Some(first) = by_cause.or(finding.duplicate_of.map(|duplicate| (duplicate, &*finding.message))) {
                    duplicates.entry(first).or_default().push(record.id);
                }
            }
        }
        let duplicates = Rc::new(duplicates);
        let part = |id, title, fate| {
            let (findings, duplicates) = (self.release.findings(fate), duplicates.clone());
            Part::list(id, title, findings, move |&(origin, finding)| self.finding(origin, finding, &duplicates))
        };
        let parts = vec![
            part("attention", "Needs attention", Fate::Open),
            part("fixed", "Fixed by a later commit", Fate::Fixed),
            part("waived", "Waived", Fate::Waived),
            Part::list("unchecked", "Could not be checked", self.gaps(), move |gap| self.gap(gap)).counting(None),
            part("remarks", "Remarks", Fate::Noted),
        ];
        Section { id: "verdict", title: "Verdict", lead: String::new(), parts }
    }

    fn finding(self, origin: Origin<'_>, finding: &Fault, duplicates: &Duplicates<'_>) -> Item {
        let (mut context, says) = match origin {
            Origin::Commit(record) => in_commit(record, finding, duplicates),
            Origin::Log(found) => (self.in_log(found), Line::new()),
        };
        if let Some(waiver) = &finding.waived {
            context.extend([Span::Break, text(format!("Waived by {}: {}", waiver.by, waiver.reason))]);
        }
        let mut details = vec![("Says", says)];
        details.push(("Evidence", some(finding.evidence.iter().map(text), 10, Span::Break)));
        details.push(("Paths", some(finding.paths.iter().map(code), 8, text(", "))));
        if let Origin::Commit(record) = origin
            && finding.is_shortened
        {
            details.push(("Changed", some(record.detail().changed.iter().map(code), 3, text(", "))));
        }
        details.extend(finding.fixed_by.map(|fix| ("Fix", self.titled(fix))));
        if finding.fate == Fate::Open && !finding.help.is_empty() {
            details.push(("Next", vec![text(&finding.help)]));
        }
        details.push(("Rule", vec![code(finding.rule)]));
        details.retain(|(_, line)| !line.is_empty());
        let badge = Some((finding.grade, finding.severity.to_string()));
        let place = shared_place(&finding.paths).filter(|place| !finding.message.contains(place));
        let place = place.filter(|_| matches!(origin, Origin::Commit(_))).map(|place| [text(": "), code(place)]);
        let line = [text(&finding.message)].into_iter().chain(place.into_iter().flatten()).collect();
        Item { badge, line, context, details }
    }

    /// Where in the change log a finding is, and the entry there.
    fn in_log(self, found: &LogFinding) -> Line {
        let LogFinding { file, finding, entry, commit, .. } = found;
        let page = self.release.changelog.as_ref().and_then(|log| self.links.file(log.commit, file));
        let mut context = vec![linked(finding.at.map_or(file.clone(), |at| format!("{file}:{}", at.line)), page)];
        context.extend(commit.iter().flat_map(|&id| [text(" · "), Span::Commit(id)]));
        context.extend(entry.iter().flat_map(|entry| [text(" · "), quoted(entry, SUBJECT)]));
        context
    }

    fn gaps(self) -> Vec<Gap<'a>> {
        let release = self.release;
        let mut gaps = Vec::from_iter(release.summary.incomplete.as_deref().map(Gap::CutShort));
        let mut doubts = Vec::from_iter(&release.doubts);
        doubts.sort_by_cached_key(|(_, reasons)| std::cmp::Reverse(reasons.values().map(Vec::len).sum::<usize>()));
        gaps.extend(doubts.into_iter().map(|(family, reasons)| Gap::Doubts(*family, reasons)));
        let skipped: Vec<Id> = release.commits.iter().filter(|record| record.skipped).map(|record| record.id).collect();
        gaps.extend((!skipped.is_empty()).then_some(Gap::Skipped(skipped)));
        gaps.extend(release.commits.iter().filter(|record| !record.detail().unchecked.is_empty()).map(Gap::InCommit));
        gaps.extend(release.unchecked().map(|what| Gap::Elsewhere(what)));
        gaps
    }

    fn gap(self, gap: &Gap<'_>) -> Item {
        match gap {
            Gap::CutShort(cause) => Item { badge: Some((Grade::Error, "error".into())), ..vec![text(cause)].into() },
            Gap::Doubts(family, reasons) => unverifiable(*family, reasons),
            Gap::Skipped(ids) => {
                let line = vec![text(format!("{} that the configuration skips", counted(ids.len(), "commit")))];
                Item { context: commits(ids), ..line.into() }
            }
            Gap::InCommit(record) => {
                let line = some(record.detail().unchecked.iter().map(text), 1, Span::Break);
                Item { context: self.titled(record.id), ..line.into() }
            }
            Gap::Elsewhere(what) => vec![text(what)].into(),
        }
    }
}

/// The one path, or the deepest folder that holds them all.
fn shared_place(paths: &[String]) -> Option<&str> {
    let first = paths.first()?;
    let folders = first.rmatch_indices('/').map(|(end, _)| &first[..=end]);
    let mut places = (paths.len() == 1).then_some(first.as_str()).into_iter().chain(folders);
    places.find(|place| paths.iter().all(|path| path.starts_with(place)))
}

fn quoted(words: &str, most: usize) -> Span {
    text(format!("“{}”", one_line(words, most)))
}

/// Which commit a finding is on and which fixes it, and the words that it points at.
fn in_commit(record: &Record, finding: &Fault, duplicates: &Duplicates<'_>) -> (Line, Line) {
    let mut context = vec![Span::Commit(record.id)];
    if let Some(duplicates) = duplicates.get(&(record.id, &*finding.message)) {
        context.extend([vec![text(" and its duplicate ")], commits(duplicates)].concat());
    }
    if let Some(others) = duplicates.get(&(record.id, finding.rule)) {
        context.extend([vec![text(" and, with the same cause, ")], commits(others)].concat());
    }
    context.extend([text(" · "), subject(record)]);
    context.extend(finding.fixed_by.into_iter().flat_map(|fix| [text(" → fixed by "), Span::Commit(fix)]));
    (context, finding.words.iter().map(|words| quoted(words, 300)).collect())
}

/// The unverifiable claims of one family, with their most common reasons.
fn unverifiable(family: Family, reasons: &BTreeMap<String, Vec<Id>>) -> Item {
    let about = match family {
        Family::Plan => "plans and applies",
        Family::Generated => "generated files",
        Family::Commits => "other commits",
        Family::Undisclosed => "the extent of a change",
        _ => &family.to_string(),
    };
    let claims: usize = reasons.values().map(Vec::len).sum();
    let mut reasons = Vec::from_iter(reasons);
    reasons.sort_by_key(|(_, ids)| std::cmp::Reverse(ids.len()));
    let context = reasons.first().map(|(reason, ids)| match ids.len() {
        all if all == claims => text(reason),
        1 => text(format!("One of them: {reason}")),
        part => text(format!("{} of them: {reason}", grouped(part))),
    });
    let reason = |(reason, ids): (&String, &Vec<Id>)| {
        let mut ids = ids.clone();
        ids.dedup();
        ("", [vec![text(reason), faint(" · ")], commits(&ids)].concat())
    };
    Item {
        badge: None,
        line: vec![text(format!("{} about {about}", counted(claims, "claim")))],
        context: context.into_iter().collect(),
        details: reasons.into_iter().map(reason).collect(),
    }
}
