//! The infrastructure ledger, with a row for each event.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::line::{Line, Span, badge, codes, day, faint, joined, linked, quoted, some, tally, text};
use super::{Part, Rank, Report, Row};
use crate::ledger::{Event, Kind, ROOT, Source};
use crate::release::{Grade, Record};

/// The kinds that lead the ledger. The others follow, the operations first.
const FIRST: [Kind; 4] = [Kind::Destroy, Kind::Removed, Kind::Deferred, Kind::OutOfBand];

fn order(kind: Kind) -> impl Ord {
    (FIRST.iter().position(|&first| first == kind).unwrap_or(FIRST.len()), Reverse(kind))
}

fn stack_badge(stack: &str) -> Span {
    badge(Grade::Settled, if stack == ROOT { "root stack" } else { stack })
}

fn kind_badge(kind: Kind) -> Span {
    badge(Grade::Quiet, kind.to_string())
}

impl<'a> Report<'a> {
    pub(super) fn ledger(self) -> Part<'a> {
        let mut events = Vec::from_iter(self.release.events());
        events.sort_by_key(|(_, event)| order(event.kind));
        let kinds = events.chunk_by(|a, b| a.1.kind == b.1.kind).map(|all| (kind_badge(all[0].1.kind), all.len()));
        let kinds = tally(kinds, 12);
        let mut stacks: BTreeMap<&str, usize> = BTreeMap::new();
        events
            .iter()
            .filter_map(|(_, event)| event.stack.as_deref())
            .for_each(|it| *stacks.entry(it).or_default() += 1);
        let mut stacks = Vec::from_iter(stacks);
        stacks.sort_by_key(|&(_, count)| Reverse(count));
        let stacks = tally(stacks.into_iter().map(|(stack, count)| (stack_badge(stack), count)), 3);
        let row = move |&(record, event): &(&Record, &Event)| self.event(record, event);
        Part::new(["ledger", "Infrastructure ledger", "event"], Rank::Record, events, row).note(kinds).note(stacks)
    }

    fn event(self, record: &Record, event: &Event) -> Row {
        let declaration = event.path.as_ref().filter(|_| event.kind == Kind::Import);
        let sequel = match (event.settled_by, event.restored_by) {
            (Some(id), _) => vec![text("settled by "), Span::Commit(id)],
            (_, Some(id)) => vec![text("declared again by "), Span::Commit(id)],
            _ if event.is_open() => vec![badge(Grade::Warning, "still open")],
            _ => {
                declaration.iter().flat_map(|path| [faint("declared in "), self.file(Some(record.id), path)]).collect()
            }
        };
        // A recorded run says itself who ran it and when.
        let is_signed = event.actor.is_some() || event.ran_at.is_some();
        let of_commit =
            [vec![faint(&record.credit.author)], vec![day(record.landed)]].into_iter().filter(|_| !is_signed);
        Row {
            lead: vec![Span::Commit(record.id)],
            line: joined([joined([vec![kind_badge(event.kind)], self.happening(&[event])], " "), sequel], " · "),
            aside: joined(of_commit.chain([vec![faint(format!("by {}", event.basis))]]), ", "),
            ..Row::default()
        }
    }

    /// Where and what, for events of one kind that one commit has in one stack.
    pub(super) fn happening(self, events: &[&Event]) -> Line {
        let Some(&first) = events.first() else { return Line::new() };
        let stack = first.stack.iter().map(|stack| stack_badge(stack)).collect();
        let workspace = first.workspace.iter().map(|name| badge(Grade::Settled, format!("workspace {name}"))).collect();
        let resources = codes(events.iter().flat_map(|event| event.resources()));
        let account = match first.basis {
            Source::Message if first.tally.is_none() && first.kind != Kind::Import => {
                some(events.iter().flat_map(|event| event.text.lines()).map(|words| vec![quoted(words)]), 1, " ")
            }
            Source::Tree if first.whole_stack && first.kind != Kind::Moved => vec![faint("with the whole stack")],
            Source::Tree if matches!(first.kind, Kind::Declared | Kind::Removed | Kind::Import) => Line::new(),
            _ => vec![text(&first.text)],
        };
        let actor = first.actor.iter().map(|actor| faint(format!("run by {actor}"))).collect();
        let time =
            first.ran_at.iter().map(|time| faint(time.to_utc().format("%Y-%m-%d %H:%M UTC").to_string())).collect();
        let job = first.job.iter().map(|url| linked("job", super::super::links::web_address(url))).collect();
        joined([joined([stack, workspace, resources, account], " "), joined([actor, time, job], ", ")], " · ")
    }
}
