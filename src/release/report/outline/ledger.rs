//! The infrastructure ledger as tables, with a row for each event, sorted by stack.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::line::{Count, Line, Span, code, faint, joined, number, some, subject, text};
use super::{Part, Report, Section};
use crate::ledger::{Event, Kind, ROOT, Source};
use crate::model::{Family, OperationKind, Stage, Standing, Tally};
use crate::release::{Grade, Record};

pub(super) const FROM_WORDS_AND_RUNS: &str = "Drawn from words and recorded runs, so it can be incomplete.";

/// The table of one kind of event.
pub(super) struct List {
    pub kind: Kind,
    pub id: &'static str,
    title: &'static str,
    /// Its column in the overview.
    column: &'static str,
    /// What its figure at the top of the report is called, for one and for more.
    pub figure: Option<(&'static str, &'static str)>,
}

const fn list(
    kind: Kind,
    [id, title, column]: [&'static str; 3],
    figure: Option<(&'static str, &'static str)>,
) -> List {
    List { kind, id, title, column, figure }
}

pub(super) const LISTS: [List; 10] = [
    list(Kind::Destroy, ["destroy", "Destroys", "Destroys"], Some(("destroy", "destroys"))),
    list(Kind::Removed, ["removed", "Removed from the code", "Removed"], Some(("removal", "removals"))),
    list(
        Kind::Deferred,
        ["deferred", "Deferred and failed applies", "Deferred"],
        Some(("deferred apply", "deferred applies")),
    ),
    list(
        Kind::OutOfBand,
        ["out-of-band", "Changes made out of band", "Out of band"],
        Some(("change out of band", "changes out of band")),
    ),
    list(Kind::Targeted, ["targeted", "Targeted applies", "Targeted"], Some(("targeted apply", "targeted applies"))),
    list(Kind::Apply, ["applies", "Applies", "Applies"], Some(("apply", "applies"))),
    list(Kind::Import, ["imports", "Resources imported", "Imports"], Some(("resource imported", "resources imported"))),
    list(Kind::Plan, ["plans", "Plans", "Plans"], None),
    list(Kind::Moved, ["moved", "Moved in the code", "Moved"], None),
    list(Kind::Declared, ["declared", "Declared in the code", "Declared"], None),
];

pub(super) fn stack_name(stack: Option<&str>) -> Span {
    match stack {
        None => faint("several stacks, or none"),
        Some(ROOT) => faint("the root"),
        Some(name) => code(name),
    }
}

fn commit(record: &Record) -> Line {
    let reverted = record.detail().reverted_by.map(|_| [Span::Break, faint("reverted")]);
    [Span::Commit(record.id)].into_iter().chain(reverted.into_iter().flatten()).collect()
}

pub(super) fn tally(tally: &Tally) -> Span {
    let counts = [
        ('↓', tally.import.filter(|&count| count > 0), Grade::Settled),
        ('+', tally.add, Grade::Confirmed),
        ('~', tally.change, Grade::Warning),
        ('−', tally.destroy, Grade::Error),
    ];
    let stated = counts.into_iter().filter_map(|(sign, count, grade)| {
        Some(Count { words: format!("{sign}{}", count?), grade: if count? == 0 { Grade::Quiet } else { grade } })
    });
    Span::Tally(stated.collect())
}

/// What an event rests on, and the verdict on its words where that says more.
fn basis(record: &Record, event: &Event) -> Line {
    let family = if event.kind == Kind::Import { Family::Imports } else { Family::Plan };
    let claims = event.words.iter().filter_map(|&at| record.claim_at(family, at)).map(|claim| claim.standing());
    let checked = event.tally.is_some() || event.kind == Kind::Import;
    let worst = claims.filter(|_| checked).min_by_key(|&standing| Grade::from(standing));
    let (source, verdict) = match event.basis {
        Source::Message => (faint(event.basis.to_string()), worst.filter(|&it| it != Standing::Unverifiable)),
        _ => (text(event.basis.to_string()), worst.filter(|&it| it == Standing::Contradicted)),
    };
    let verdict = verdict.map(|standing| [text(" "), Span::Badge(standing.into(), standing.to_string())]);
    [source].into_iter().chain(verdict.into_iter().flatten()).collect()
}

impl<'a> Report<'a> {
    pub(super) fn ledger(self) -> Section<'a> {
        let mut parts = vec![self.overview()];
        parts.extend(LISTS.iter().map(|list| self.events(list)));
        parts.push(self.statements(OperationKind::CiSkip, "ci-skip", "Commits that skip CI"));
        parts.push(self.statements(OperationKind::Exclusion, "exclusions", "Stated exclusions"));
        let mut lead = "From the diffs, the recorded runs and the messages; no live system was asked.".to_owned();
        if self.release.events().any(|(_, event)| event.tally.is_some()) {
            lead += " Counts read: + add, ~ change, − destroy, ↓ import. A consistent count agrees with the message's \
                     other counts or with the diff; only a run confirms one.";
        }
        let title = if self.has_stacks() { "Infrastructure ledger" } else { "Operations" };
        Section { id: "ledger", title, lead, parts }
    }

    fn has_stacks(self) -> bool {
        self.release.has_stacks || self.release.events().any(|(_, event)| event.stack.is_some())
    }

    /// A row for each stack, the busiest first, and only the columns that hold something.
    fn overview(self) -> Part<'a> {
        let has_stacks = self.has_stacks();
        let mut stacks: BTreeMap<Option<&str>, [usize; LISTS.len()]> = BTreeMap::new();
        for (_, event) in self.release.events().filter(|_| has_stacks) {
            if let Some(column) = LISTS.iter().position(|list| list.kind == event.kind) {
                stacks.entry(event.stack.as_deref()).or_default()[column] += 1;
            }
        }
        let mut rows = Vec::from_iter(stacks);
        // What is declared, in the last column, only breaks a tie.
        rows.sort_by_key(|(stack, [others @ .., declared])| {
            (stack.is_none(), Reverse((others.iter().sum::<usize>(), *declared)))
        });
        let used: Vec<usize> = (0..LISTS.len()).filter(|&at| rows.iter().any(|(_, counts)| counts[at] > 0)).collect();
        let head: Vec<&str> = ["Stack"].into_iter().chain(used.iter().map(|&at| LISTS[at].column)).collect();
        let table = Part::table("stacks", "By stack", &head, rows, move |(stack, counts)| {
            [vec![stack_name(*stack)]].into_iter().chain(used.iter().map(|&at| number(counts[at]))).collect()
        });
        table.numbers_from(1)
    }

    /// By stack and then oldest first. Open applies, and removals that last, come before the others.
    fn events(self, list: &List) -> Part<'a> {
        let mut events: Vec<_> = self.release.events().filter(|(_, event)| event.kind == list.kind).collect();
        events.sort_by_key(|(record, event)| {
            let is_over = event.settled_by.or(event.restored_by).is_some();
            (is_over, event.stack.is_none(), &event.stack, Reverse(self.release.place(record.id)))
        });
        let skip = usize::from(!self.has_stacks());
        let row = move |&(record, event): &(&Record, &Event)| {
            let stack = vec![stack_name(event.stack.as_deref())];
            [stack, commit(record), self.what(record, event), basis(record, event)].into_iter().skip(skip).collect()
        };
        let caveat = match list.kind {
            Kind::Declared | Kind::Removed | Kind::Moved => "",
            _ => FROM_WORDS_AND_RUNS,
        };
        Part {
            caveat,
            ..Part::table(list.id, list.title, &["Stack", "Commit", "What", "Rests on"][skip..], events, row)
        }
    }

    fn what(self, record: &Record, event: &Event) -> Line {
        let address = some(event.resources().map(code), 3, text(", "));
        let account = match (event.kind, &event.tally, &event.path) {
            (_, Some(counts), _) => match event.stage {
                Some(Stage::PreImport) => vec![tally(counts), faint(" before the import")],
                Some(Stage::PostImport) => vec![tally(counts), faint(" after the import")],
                _ => vec![tally(counts)],
            },
            (Kind::Import, _, Some(path)) => vec![faint("declared in "), self.file(Some(record.id), path)],
            (Kind::Declared, _, Some(_)) => Vec::new(),
            // The stack has a column of its own.
            _ if event.basis == Source::Tree => {
                vec![faint(event.text.replacen(&format!(" {}/", event.stack.as_deref().unwrap_or_default()), " ", 1))]
            }
            _ => some(event.text.lines().map(text), 2, Span::Break),
        };
        let sequel = match (event.settled_by, event.restored_by) {
            (Some(id), _) => vec![text("Settled by "), Span::Commit(id)],
            (_, Some(id)) => vec![text("Declared again by "), Span::Commit(id)],
            _ if event.is_open() => vec![Span::Badge(Grade::Warning, "still open".to_owned())],
            _ => Vec::new(),
        };
        let separator = if event.basis == Source::Tree { text(" ") } else { Span::Break };
        joined([address, account, sequel].into_iter().filter(|line| !line.is_empty()), separator)
    }

    /// What a message says of its own commit, which is no event.
    fn statements(self, kind: OperationKind, id: &'static str, title: &str) -> Part<'a> {
        let skip = usize::from(!self.has_stacks());
        let entries =
            self.release.statements.iter().filter(|(_, entry)| entry.operations.iter().any(|it| it.kind == kind));
        let entries = entries.filter_map(|(stack, entry)| Some((stack, entry, self.record(entry.commit)?)));
        let head = ["Stack", "Commit", if kind == OperationKind::CiSkip { "Subject" } else { "The message says" }];
        Part::table(id, title, &head[skip..], entries, move |(stack, entry, record)| {
            let said = entry.operations.iter().filter(|operation| operation.kind == kind);
            let words = match kind {
                OperationKind::CiSkip => vec![subject(record)],
                _ => some(said.map(|operation| text(&operation.text)), 2, Span::Break),
            };
            [vec![stack_name(*stack)], commit(record), words].into_iter().skip(skip).collect()
        })
    }
}
