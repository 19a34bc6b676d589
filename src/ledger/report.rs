//! The answer of `log` as a table, as JSON and as CSV.

use std::io::{self, Write};

use serde::Serialize;

use crate::ledger::{Entry, Event, Log, Source};
use crate::model::wording::{counted, grouped};
use crate::output::terminal::{DIM, paint, plain};
use crate::output::{csv, json, table};

/// The width of a table that does not go to a terminal.
const WIDTH: u16 = 160;

/// `fit` says whether the table goes to a terminal, and should have its width.
pub fn text(out: &mut dyn Write, log: &Log, fit: bool) -> io::Result<()> {
    if !log.events.is_empty() {
        let head = ["Date", "Commit", "Author", "Kind", "Stack", "What", "Basis"];
        let empty = table::sized(&head, head.len(), fit, WIDTH);
        table::write(out, &empty, log.events.len(), |at| row(&log.events[at]))?;
    }
    let stated = log.events.iter().filter(|entry| entry.event.basis == Source::Message).count();
    let total = match (log.events.len(), stated) {
        (0, _) => "No events. What no diff, message or recorded run tells of cannot be seen.".to_owned(),
        (all, 0) => format!("{}.", counted(all, "event")),
        (all, _) => {
            format!("{}, {} by words alone. Words can leave things out.", counted(all, "event"), grouped(stated))
        }
    };
    writeln!(out, "{}", paint(DIM, total))
}

fn row(Entry { commit, author, date, event }: &Entry) -> [String; 7] {
    let fate = match (event.settled_by, event.restored_by) {
        (Some(id), _) => Some(format!("settled by {}", id.short())),
        (_, Some(id)) => Some(format!("declared again by {}", id.short())),
        _ => event.is_open().then(|| "still open".to_owned()),
    };
    let runner = event.job.as_ref().map(|job| format!("by {} in {job}", event.actor.as_deref().unwrap_or("a job")));
    let about = event.resources().chain(&event.issue).map(String::as_str);
    let notes = [runner.as_deref(), fate.as_deref()].into_iter().flatten();
    let what: Vec<_> = about.chain(event.text.lines()).chain(notes).map(plain).collect();
    let workspace = event.workspace.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
    [
        date.format("%Y-%m-%d").to_string(),
        commit.short(),
        plain(author).into(),
        event.kind.to_string(),
        plain(&format!("{}{workspace}", event.stack.as_deref().unwrap_or_default())).into(),
        what.join("\n"),
        event.basis.name().to_owned(),
    ]
}

pub fn json(out: &mut dyn Write, log: &Log) -> io::Result<()> {
    #[derive(Serialize)]
    struct Document<'a> {
        schema: u32,
        #[serde(flatten)]
        log: &'a Log,
    }
    json::stream(out, &Document { schema: json::SCHEMA, log })?;
    writeln!(out)
}

pub fn csv(out: &mut dyn Write, log: &Log) -> io::Result<()> {
    let header = [
        "commit",
        "author",
        "date",
        "kind",
        "stack",
        "address",
        "issue",
        "basis",
        "text",
        "settled_by",
        "workspace",
        "actor",
        "job",
        "ran_at",
    ];
    let rows = log.events.iter().map(|Entry { commit, author, date, event }| {
        let Event { kind, stack, issue, basis, text, settled_by, .. } = event;
        let address = event.resources().cloned().collect::<Vec<_>>().join("\n");
        let [stack, issue, workspace, actor, job] =
            [stack, issue, &event.workspace, &event.actor, &event.job].map(|cell| cell.clone().unwrap_or_default());
        let settled_by = settled_by.map(|id| id.to_string()).unwrap_or_default();
        let (commit, basis) = (commit.to_string(), basis.name().to_owned());
        [
            commit,
            author.clone(),
            date.to_rfc3339(),
            kind.to_string(),
            stack,
            address,
            issue,
            basis,
            text.clone(),
            settled_by,
            workspace,
            actor,
            job,
            event.ran_at.map(|time| time.to_rfc3339()).unwrap_or_default(),
        ]
    });
    csv::write(out, header, rows)
}
