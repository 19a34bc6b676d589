//! A row for each change: those with exceptions, and then all.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::line::{Line, Span, badge, commits, day, faint, joined, linked, some, subject, tally, text};
use super::{Part, Rank, Report, Row};
use crate::model::IssueRef;
use crate::model::wording::{counted, some_of};
use crate::release::{Exception, ExceptionKind, Grade, LandedChange, Record, Review};

fn label(kind: ExceptionKind) -> Span {
    let words = match kind {
        ExceptionKind::Error => "error",
        ExceptionKind::FailedApply => "failed apply",
        ExceptionKind::Destroy => "destroy",
        ExceptionKind::MissingRun => "missing run",
        ExceptionKind::Warning => "warning",
        ExceptionKind::StateEdit => "state edit",
        ExceptionKind::Removal => "removal",
        ExceptionKind::NoReview => "no review",
        ExceptionKind::NoTicket => "no ticket",
        ExceptionKind::StatedDestroy => "says destroyed",
        ExceptionKind::StatedOpenApply => "says not applied",
        ExceptionKind::StatedOutOfBand => "says by hand",
    };
    badge(kind.grade(), words)
}

impl<'a> Report<'a> {
    /// The exceptions that evidence shows, or else those that are `stated` in words alone. A change that lacks only a
    /// ticket is marked among all changes instead.
    pub(super) fn exceptions(self, stated: bool) -> Part<'a> {
        let own = move |change: LandedChange<'a>| {
            Vec::from_iter(change.exceptions().into_iter().filter(|it| it.kind.is_stated() == stated))
        };
        let (mut changes, mut counts) = (Vec::new(), BTreeMap::<ExceptionKind, usize>::new());
        for change in self.release.changes() {
            let kinds = BTreeSet::from_iter(own(change).iter().map(|exception| exception.kind));
            if let Some(&gravest) = kinds.first().filter(|&&kind| kind != ExceptionKind::NoTicket) {
                changes.push((gravest, change));
                kinds.into_iter().for_each(|kind| *counts.entry(kind).or_default() += 1);
            }
        }
        changes.sort_by_key(|(gravest, _)| *gravest);
        let totals = tally(counts.into_iter().map(|(kind, count)| (label(kind), count)), usize::MAX - 1);
        let repeats = self.repeats();
        let row = move |&(_, change): &_| self.excepted(change, &own(change), &repeats);
        if !stated {
            return Part::new(["exceptions", "Exceptions", "change"], Rank::Exceptions, changes, row).note(totals);
        }
        let caveat = vec![faint("their words alone, so this can be misread or incomplete")];
        Part::new(["stated", "What the messages say was done", "change"], Rank::NeedsLook, changes, row)
            .note(joined([totals, caveat], " · "))
    }

    fn excepted(
        self,
        change: LandedChange<'a>,
        exceptions: &[Exception<'a>],
        repeats: &super::findings::Repeats,
    ) -> Row {
        let mut row = self.change(change);
        let together = |a: &Exception<'_>, b: &Exception<'_>| match a.event.zip(b.event) {
            Some((one, other)) => (a.kind, a.commit.id, &one.stack) == (b.kind, b.commit.id, &other.stack),
            None => a.kind == b.kind && a.finding.is_none(),
        };
        for batch in exceptions.chunk_by(together) {
            let Exception { kind, commit, finding, .. } = batch[0];
            let (mut ids, label) = (vec![commit.id], vec![label(kind)]);
            let what = match (kind, finding) {
                (_, Some(finding)) => {
                    row.folded.extend(self.evidence(finding));
                    self.finding(commit, finding, repeats)
                }
                (ExceptionKind::NoTicket, _) => continue,
                (ExceptionKind::NoReview, _) => {
                    let is_whole = batch.len() == change.commits().len();
                    ids = batch.iter().filter(|_| !is_whole).map(|exception| exception.commit.id).collect();
                    let approval = &commit.trail().approval;
                    let reasons = approval.discounted.iter().map(|discounted| vec![text(discounted.to_string())]);
                    joined([vec![text(approval.review.in_words())], some(reasons, 2, ", ")], ": ")
                }
                _ => self.happening(&Vec::from_iter(batch.iter().filter_map(|exception| exception.event))),
            };
            ids.retain(|&id| change.pull_request().is_some() || change.commits().len() > 1 || id != change.head().id);
            row.details.push(joined([label, what, commits(ids)], " "));
        }
        row
    }

    /// What names a change, who wrote it, and when it landed.
    fn change(self, change: LandedChange<'a>) -> Row {
        let lead = match change.pull_request() {
            Some(id) => linked(id, self.links.pull_request(id)),
            None => Span::Commit(change.head().id),
        };
        let own_number = format!(" ({})", change.pull_request().unwrap_or_default());
        let title = change.title().strip_suffix(&own_number).unwrap_or(change.title());
        let authors = BTreeSet::from_iter(change.work().into_iter().map(|record| &record.credit.author));
        let aside = joined([vec![faint(some_of(&Vec::from_iter(authors), 2))], vec![day(change.landed())]], ", ");
        let lack = Vec::from_iter(change.head().lacks_ticket.then(|| label(ExceptionKind::NoTicket)));
        Row { lead: vec![lead], line: joined([vec![subject(title)], lack], " "), aside, ..Row::default() }
    }

    pub(super) fn changes(self) -> Part<'a> {
        let references: FxHashMap<&str, &IssueRef> =
            self.release.issues.all().map(|(_, issue)| (issue.reference.id.as_str(), &*issue.reference)).collect();
        Part::new(["changes", "All changes", "change"], Rank::Record, self.release.changes(), move |&change| {
            let mut row = self.change(change);
            let issues = BTreeSet::from_iter(change.commits().flat_map(|record| &record.trail().issues));
            let issue = |id: &String| vec![linked(id, references.get(id.as_str()).and_then(|it| self.links.issue(it)))];
            let own = match change.commits().len() {
                1 if change.pull_request().is_none() => marks(change.head()),
                1 => joined([vec![Span::Commit(change.head().id)], marks(change.head())], " "),
                count => {
                    let commit =
                        |it: &Record| joined([vec![Span::Commit(it.id)], vec![subject(&it.subject)], marks(it)], " ");
                    row.folded = change.commits().map(commit).collect();
                    vec![faint(counted(count, "commit"))]
                }
            };
            row.line = joined([row.line, own, some(issues.into_iter().map(issue), 3, " "), approval(change)], " · ");
            row
        })
    }
}

fn marks(record: &Record) -> Line {
    let detail = record.detail();
    let marks = [
        ("breaking", record.is_breaking()),
        ("reverted", detail.reverted_by.is_some()),
        ("duplicate", detail.duplicate_of.is_some()),
        ("skips CI", detail.ci_skip.is_some()),
    ];
    joined(marks.into_iter().filter(|(_, holds)| *holds).map(|(word, _)| vec![badge(Grade::Quiet, word)]), " ")
}

/// That of the least reviewed commit, so that no approval seems to cover more than it does.
fn approval(change: LandedChange<'_>) -> Line {
    let Some(approval) = change.commits().map(|it| &it.trail().approval).min_by_key(|it| it.review) else {
        return Line::new();
    };
    let names = approval.approved_by.join(", ");
    let at = approval.approved_at.map(|time| time.format(" on %Y-%m-%d").to_string()).unwrap_or_default();
    let review = match approval.review {
        Review::Unknown => Line::new(),
        Review::Approved => vec![badge(Grade::Confirmed, "approved"), text(format!(" by {names}{at}"))],
        Review::Stated => vec![faint(format!("a trailer names {names} as reviewer"))],
        missing => vec![faint(missing.in_words())],
    };
    joined([review, approval.merged_by.iter().map(|name| faint(format!("merged by {name}"))).collect()], ", ")
}
