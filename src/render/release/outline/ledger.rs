//! The infrastructure ledger as tables, each sorted by stack.

use std::cmp::Reverse;

use super::{Count, Line, Outline, Part, Section, Span, code, faint, joined, number, some, subject, text};
use crate::audit::release::{Checked, Entry, ROOT, Stack, Standing};
use crate::model::{OperationKind, Plan, Stage, Tally, Verdict};

/// Each kind of operation, with its part's id and title, and its column in the overview.
const OPERATIONS: [(OperationKind, &str, &str, &str); 5] = [
    (OperationKind::Destroy, "destroy", "Destroys", "Destroys"),
    (OperationKind::OutOfBand, "out-of-band", "Changes made out of band", "Out of band"),
    (OperationKind::Targeted, "targeted", "Targeted applies", "Targeted"),
    (OperationKind::Deferred, "deferred", "Deferred applies", "Deferred"),
    (OperationKind::CiSkip, "ci-skip", "Commits that skip CI", "CI skipped"),
];

fn name(stack: &Stack) -> Line {
    vec![match stack.name.as_deref() {
        None => faint("several, or none"),
        Some(ROOT) => faint("the root"),
        Some(name) => code(name),
    }]
}

fn commit(entry: &Entry) -> Line {
    let reverted = entry.reverted_by.map(|_| [Span::Break, faint("reverted")]);
    [Span::Commit(entry.commit)].into_iter().chain(reverted.into_iter().flatten()).collect()
}

fn tally(tally: &Tally) -> Span {
    let counts = [
        ('↓', tally.import, Standing::Settled),
        ('+', tally.add, Standing::Confirmed),
        ('~', tally.change, Standing::Warning),
        ('−', tally.destroy, Standing::Error),
    ];
    let stated = counts.into_iter().filter_map(|(sign, count, standing)| {
        Some(Count {
            words: format!("{sign}{}", count?),
            standing: if count? == 0 { Standing::Quiet } else { standing },
        })
    });
    Span::Tally(stated.collect())
}

/// A sentence without its Markdown, of which it may hold only one end.
fn unmarked(sentence: &str) -> Span {
    text(sentence.replace('`', "").replace("**", ""))
}

fn badge(verdict: Verdict) -> Span {
    Span::Badge(verdict.into(), verdict.to_string())
}

fn plans(entry: &Entry) -> Vec<Line> {
    let of = |stages: &[Stage]| {
        let plans: Vec<&Checked<Plan>> = entry.plans.iter().filter(|plan| stages.contains(&plan.fact.stage)).collect();
        some(plans.into_iter().map(|plan| tally(&plan.fact.tally)), 4, Span::Break)
    };
    let verdicts = entry.plans.iter().filter_map(|plan| plan.verdict);
    let verdict = verdicts.min_by_key(|&verdict| Standing::from(verdict));
    let stages = [of(&[Stage::PreImport]), of(&[Stage::PostImport, Stage::Plan]), of(&[Stage::Apply])];
    stages.into_iter().chain([verdict.map(badge).into_iter().collect()]).collect()
}

impl Outline<'_> {
    pub(super) fn ledger(&self) -> Section {
        let ledger = &self.release.ledger;
        let planned = ledger.entries().filter(|(_, entry)| !entry.plans.is_empty());
        let planned = planned.map(|(stack, entry)| [vec![name(stack), commit(entry)], plans(entry)].concat());
        let head = ["Stack", "Commit", "Before import", "Plan", "Apply", "Verdict"];
        let mut parts =
            vec![self.overview(), Part::table("plans", "Plans and applies", &head, planned), self.imports()];
        parts.extend(OPERATIONS.map(|(kind, id, title, _)| self.operations(kind, id, title)));
        parts.push(self.operations(OperationKind::Exclusion, "exclusions", "Stated exclusions"));
        let mut lead = "What the messages say was done; no live system was asked.".to_owned();
        if parts[1].body.len() > 0 {
            lead += " Counts read: + add, ~ change, − destroy, ↓ import. A confirmed count agrees with the message's \
                     other counts or with the diff.";
        }
        let title = if self.has_stacks() { "Infrastructure ledger" } else { "Operations" };
        Section { id: "ledger", title, lead, parts }
    }

    fn has_stacks(&self) -> bool {
        self.release.ledger.stacks.iter().any(|stack| stack.name.is_some())
    }

    /// A row for each stack, the busiest first, and only the columns that hold something.
    fn overview(&self) -> Part {
        let counts = |stack: &Stack| -> Vec<usize> {
            let sum = |count: &dyn Fn(&Entry) -> usize| stack.entries.iter().map(count).sum();
            let applies = sum(&|entry| entry.applies().count());
            let operations = OPERATIONS.map(|(kind, ..)| sum(&|entry| entry.operations_of(kind).take(1).count()));
            [&[sum(&|entry| entry.plans.len()) - applies, applies, sum(&|entry| entry.imports.len())], &operations[..]]
                .concat()
        };
        let mut rows: Vec<_> = self.release.ledger.stacks.iter().map(|stack| (stack, counts(stack))).collect();
        rows.retain(|(_, counts)| self.has_stacks() && counts.iter().any(|&count| count > 0));
        // Skipping CI, in the last column, only breaks a tie.
        rows.sort_by_key(|(stack, counts)| {
            (
                stack.name.is_none(),
                Reverse(counts.split_last().map(|(skips, rest)| (rest.iter().sum::<usize>(), *skips))),
            )
        });
        let columns = ["Plans", "Applies", "Imports"].into_iter().chain(OPERATIONS.map(|(.., column)| column));
        let used: Vec<_> = columns.enumerate().filter(|&(at, _)| rows.iter().any(|row| row.1[at] > 0)).collect();
        let head: Vec<&str> = ["Stack"].into_iter().chain(used.iter().map(|(_, column)| *column)).collect();
        let row = |(stack, counts): &(&Stack, Vec<usize>)| {
            [name(stack)].into_iter().chain(used.iter().map(|&(at, _)| number(counts[at]))).collect()
        };
        Part::table("stacks", "By stack", &head, rows.iter().map(row)).numbers_from(1)
    }

    fn imports(&self) -> Part {
        let rows = self.release.ledger.entries().flat_map(|(stack, entry)| {
            entry.imports.iter().map(move |import| {
                let declared = match (&import.path, import.verdict) {
                    (Some(path), Some(Verdict::Confirmed)) => vec![self.file(Some(entry.commit), path)],
                    (_, verdict) => {
                        let why = import.evidence.as_ref().map(|evidence| vec![faint(evidence)]);
                        joined(verdict.map(|verdict| vec![badge(verdict)]).into_iter().chain(why), text(" "))
                    }
                };
                vec![name(stack), commit(entry), vec![code(&import.fact.address)], declared]
            })
        });
        Part::table("imports", "Resources imported", &["Stack", "Commit", "Resource", "Declared in"], rows)
    }

    fn operations(&self, kind: OperationKind, id: &'static str, title: &str) -> Part {
        let skip = usize::from(!self.has_stacks());
        let rows = self.release.ledger.entries().filter_map(|(stack, entry)| {
            let said: Vec<Span> = entry.operations_of(kind).map(|operation| unmarked(&operation.text)).collect();
            let words = match (kind, said.first()?) {
                (OperationKind::CiSkip, _) => vec![subject(self.record(entry.commit)?)],
                (OperationKind::Exclusion, _) => some(said.into_iter(), 2, Span::Break),
                _ => some(said.into_iter(), 3, Span::Break),
            };
            Some([name(stack), commit(entry), words].into_iter().skip(skip).collect())
        });
        let head = ["Stack", "Commit", if kind == OperationKind::CiSkip { "Subject" } else { "The message says" }];
        Part::table(id, title, &head[skip..], rows)
    }
}
