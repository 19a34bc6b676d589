//! Change management: a row for each commit, and the commits that had no review.

use rustc_hash::FxHashMap;

use super::line::{Line, Span, faint, joined, linked, some, subject, text};
use super::{Part, Report, Section};
use crate::model::IssueRef;
use crate::release::{Approval, Change, Grade, Record, Review};

impl<'a> Report<'a> {
    pub(super) fn changes(self) -> Section<'a> {
        let commits = &self.release.commits;
        let unreviewed = commits.iter().filter(|record| record.change().approval.review.is_missing());
        let how_it_came = |record: &&Record| {
            let how = text(record.change().approval.review.in_words());
            [Span::Commit(record.id), subject(record), text(&record.credit.author), how].map(|span| vec![span]).into()
        };
        // Only the columns that hold something.
        let any = |test: fn(&Change) -> bool| commits.iter().any(|record| test(record.change()));
        let columns = [
            ("Commit", true),
            ("Subject", true),
            ("Issues", any(|change| !change.issues.is_empty())),
            ("Pull request", any(|change| change.pull_request.is_some())),
            ("Approved by", any(|change| change.approval.review != Review::Unknown)),
            ("Plan", any(|change| change.plan.is_some())),
        ];
        let head: Vec<&str> = columns.iter().filter(|(_, used)| *used).map(|(name, _)| *name).collect();
        let issues = &self.release.issues;
        let listed = [&issues.closed, &issues.updated, &issues.reverted].into_iter().flatten();
        let references = listed.map(|issue| (issue.reference.id.as_str(), &*issue.reference)).collect();
        let row = move |record: &&Record| {
            let cells = self.change(record, &references).into_iter().zip(columns);
            cells.filter_map(|(cell, (_, used))| used.then_some(cell)).collect()
        };
        let lead = match (self.release.asked_forge, head.contains(&"Approved by")) {
            (true, _) => "Pull requests and approvals are those that the forge shows.",
            (false, true) => "As subjects and trailers state it. With --read-tracker, the forge is asked who approved.",
            (false, false) => "No trailer names an approver. With --read-tracker, the forge is asked who approved.",
        };
        let parts = vec![
            Part::table(
                "unreviewed",
                "Commits with no review",
                &["Commit", "Subject", "Author", "How it came"],
                unreviewed,
                how_it_came,
            ),
            Part::table("each-change", "Changes", &head, commits, row),
        ];
        Section { id: "changes", title: "Change management", lead: lead.to_owned(), parts }
    }

    fn change(self, record: &Record, references: &FxHashMap<&str, &IssueRef>) -> Vec<Line> {
        let Change { issues, pull_request, approval: Approval { approved_by, review, .. }, .. } = record.change();
        let issue =
            |id: &String| linked(id, references.get(id.as_str()).and_then(|reference| self.links.issue(reference)));
        let approval = match review {
            Review::Unknown => Vec::new(),
            Review::Approved => vec![text(approved_by.join(", "))],
            Review::Stated => vec![text(approved_by.join(", ")), faint(format!(" {}", review.in_words()))],
            Review::Pushed | Review::Unapproved | Review::Own => {
                vec![Span::Badge(Grade::Warning, "no review".to_owned())]
            }
        };
        let plans = record.detail().events.iter().filter_map(|event| {
            if event.is_failure() {
                return Some(vec![faint("apply "), Span::Badge(Grade::Warning, "failed".to_owned())]);
            }
            Some(vec![faint(format!("{} ", event.kind)), super::ledger::tally(event.tally.as_ref()?)])
        });
        vec![
            vec![Span::Commit(record.id)],
            vec![subject(record)],
            some(issues.iter().map(issue), 3, text(" ")),
            pull_request.iter().map(|id| linked(id, self.links.pull_request(id))).collect(),
            approval,
            joined(plans, Span::Break),
        ]
    }
}
