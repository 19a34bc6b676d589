//! The plan or the outcome of `sync`, as a table.

use std::io::{self, Write};

use crate::model::Severity;
use crate::model::wording::{counted, grouped, one_line};
use crate::output::table::table;
use crate::output::terminal::{GOOD, paint, plain, severity_style};
use crate::sync::{Action, Reason, Report, Status};

/// A row for each reference that the tracker does not already reflect, then the totals.
pub fn write(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let totals = report.summary;
    if totals.commits == 0 {
        return writeln!(out, "0 commits audited: the range is empty");
    }
    let commits = counted(totals.commits, "commit");
    if report.actions.is_empty() {
        return writeln!(out, "{commits} audited: none closes or updates an issue");
    }
    let mut rows = table(&["issue", "title", "commit", "action", "why"], 5);
    for action in report
        .actions
        .iter()
        .filter(|action| action.status != Status::Current && action.reason != Some(Reason::Unusable))
    {
        let commit = format!("{} {}", action.commit.short(), one_line(&action.subject, 36));
        let title = one_line(action.title.as_deref().unwrap_or_default(), 48);
        rows.add_row(
            [&one_line(&action.issue, 80), &title, &commit, &verb(action), &one_line(&action.why, 200)]
                .map(|cell| plain(cell)),
        );
    }
    if !rows.is_empty() {
        writeln!(out, "{rows}")?;
    }

    let (comments, closes) = (counted(totals.comments, "comment"), counted(totals.closes, "issue"));
    let writes = match (totals.writes(), report.applied) {
        (0, _) if totals.failed > 0 => "nothing written".to_owned(),
        (0, _) => paint(GOOD, "nothing to write"),
        (_, true) => paint(GOOD, format!("wrote {comments} and closed {closes}")),
        (_, false) => format!("would write {comments} and close {closes}"),
    };
    let mut asides = Vec::new();
    asides.extend((totals.current > 0).then(|| format!("{} up to date", grouped(totals.current))));
    asides.extend((totals.skipped > 0).then(|| format!("{} skipped", grouped(totals.skipped))));
    asides.extend(
        (totals.failed > 0)
            .then(|| paint(severity_style(Severity::Error), format!("{} failed", grouped(totals.failed)))),
    );
    let asides = if asides.is_empty() { String::new() } else { format!(" ({})", asides.join(", ")) };
    writeln!(out, "{commits} audited: {writes}{asides}")
}

fn verb(action: &Action) -> String {
    let [comment, close] =
        if action.status == Status::Planned { ["comment", "close"] } else { ["commented", "closed"] };
    let words = [
        (action.comment, comment),
        (action.close, close),
        (action.status == Status::Skipped, "skip"),
        (action.status == Status::Failed, "failed"),
    ];
    words.iter().filter(|(applies, _)| *applies).map(|(_, word)| *word).collect::<Vec<_>>().join(", ")
}
