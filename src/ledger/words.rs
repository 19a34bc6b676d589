//! The events that a message tells of.

use super::places::Places;
use super::{Event, Kind, Source};
use crate::model::wording::one_line;
use crate::model::{
    Address, At, Commit, CommitRef, CommitRole, Facts, Import, IssueAction, Operation, OperationKind, Plan, Stage,
};
use crate::runs::Run;

/// The bytes on either side of a fact that may say which stack it is about.
const SURROUNDINGS: usize = 300;
/// The addresses of one statement that are looked up.
const MOST_ADDRESSES: usize = 100;

pub(super) fn events(commit: &Commit, facts: &Facts, places: &Places<'_, '_>) -> Vec<Event> {
    let message = &commit.message;
    let imports = facts.imports.iter().map(|import| imported(import, line_of(message, import.at), places));
    let plans = facts.plans.iter().filter(|plan| !plan.vague);
    let plans = plans.map(|plan| planned(plan, line_of(message, plan.at), places));
    let mut events: Vec<Event> = imports.chain(plans).chain(issues(commit, facts)).collect();
    let operations = || facts.operations.iter().filter_map(|operation| Some((operation, kind_of(operation.kind)?)));
    if operations().next().is_some() && (!facts.plans.is_empty() || places.has_infrastructure()) {
        let own = operations().filter(|(operation, _)| !is_of_another_commit(operation, facts));
        events.extend(own.map(|(operation, kind)| operated(operation, kind, message, places)));
    }
    events
}

fn kind_of(operation: OperationKind) -> Option<Kind> {
    match operation {
        OperationKind::Applied => Some(Kind::Apply),
        OperationKind::Destroy => Some(Kind::Destroy),
        OperationKind::Targeted => Some(Kind::Targeted),
        OperationKind::OutOfBand => Some(Kind::OutOfBand),
        OperationKind::Deferred => Some(Kind::Deferred),
        OperationKind::CiSkip | OperationKind::Exclusion => None,
    }
}

fn stated(kind: Kind, stack: Option<String>, text: impl Into<String>, at: At) -> Event {
    Event { words: vec![at], ..Event::new(kind, Source::Message, stack, text) }
}

/// The line on which some words stand.
fn line_of(message: &str, at: At) -> &str {
    let words = at.range();
    let from = message.floor_char_boundary(words.start.saturating_sub(SURROUNDINGS));
    let to = message.floor_char_boundary(words.end + SURROUNDINGS);
    let start = message.get(from..words.start).and_then(|text| text.rfind('\n')).map_or(from, |end| from + end + 1);
    let end = message.get(words.end..to).and_then(|text| text.find('\n')).map_or(to, |length| words.end + length);
    &message[start..end]
}

/// The event for an import that the message states. If a stack declares the address, the tree backs it up.
fn imported(import: &Import, line: &str, places: &Places<'_, '_>) -> Event {
    let likeliest = places.about(line, Kind::Import);
    let (stack, path) = places.declaration(likeliest.as_deref(), &import.address).unzip();
    let text = import.id.as_ref().map_or("imported".to_owned(), |id| format!("imported from {}", one_line(id, 200)));
    Event {
        basis: if path.is_some() { Source::Tree } else { Source::Message },
        address: Some(import.address.clone()),
        path,
        ..stated(Kind::Import, stack.or(likeliest), text, import.at)
    }
}

fn planned(plan: &Plan, line: &str, places: &Places<'_, '_>) -> Event {
    let (kind, text) = match plan.stage {
        Stage::Plan if plan.no_changes => (Kind::Plan, "no changes".to_owned()),
        Stage::Apply => (Kind::Apply, Run::as_applied(plan.tally)),
        Stage::Plan => (Kind::Plan, plan.tally.to_string()),
        Stage::PreImport => (Kind::Plan, format!("before the import: {}", plan.tally)),
        Stage::PostImport => (Kind::Plan, format!("after the import: {}", plan.tally)),
    };
    let stage = matches!(plan.stage, Stage::PreImport | Stage::PostImport).then_some(plan.stage);
    Event {
        tally: Some(plan.tally),
        stage,
        ..stated(
            kind,
            plan.stack.as_deref().and_then(|name| places.called(name)).or_else(|| places.about(line, kind)),
            text,
            plan.at,
        )
    }
}

/// The addresses that a sentence names. A resource's type has its provider in front, which tells it from a file name.
fn addresses(sentence: &str) -> impl Iterator<Item = String> {
    let words = sentence.split(|c: char| c.is_whitespace() || "`=(,".contains(c));
    let found = words.filter_map(|word| Address::parse(word.trim_start_matches(['\'', '"'])));
    let plain = found.filter(|(address, rest)| address.kind.contains('_') && !rest.starts_with(['/', '*']));
    plain.map(|(address, _)| address.to_string())
}

/// The event of a statement, with the resources that it names and a stack knows. It belongs to the stack of the first.
fn operated(operation: &Operation, kind: Kind, message: &str, places: &Places<'_, '_>) -> Event {
    let likeliest = places.about(&operation.text, kind);
    let words = if matches!(kind, Kind::Apply | Kind::Deferred) { "" } else { &message[operation.at.range()] };
    let home = |address: String| Some((places.home_of(likeliest.as_deref(), &address)?, address));
    let (stacks, addresses): (Vec<_>, _) = addresses(words).take(MOST_ADDRESSES).filter_map(home).unzip();
    Event { addresses, ..stated(kind, stacks.into_iter().next().or(likeliest), &operation.text, operation.at) }
}

/// "Destroyed in commit 1a2b3c4d" is an event of that commit.
fn is_of_another_commit(operation: &Operation, facts: &Facts) -> bool {
    let opening = operation.at.span.0..operation.at.span.1.min(operation.at.span.0 + SURROUNDINGS as u32 / 2);
    let first = facts.commits.partition_point(|cited| cited.at.span.0 < opening.start);
    let is_cited = |cited: &CommitRef| cited.role == CommitRole::Cites && opening.contains(&cited.at.span.0);
    operation.kind == OperationKind::Destroy && facts.commits.get(first).is_some_and(is_cited)
}

/// The subject of a revert quotes the one that it takes back, and so closes nothing.
fn issues<'a>(commit: &'a Commit, facts: &'a Facts) -> impl Iterator<Item = Event> + 'a {
    let quoted = |at: At| facts.subject.revert && at.line == facts.subject.at.line;
    let acted_on = facts.issues.iter().filter(move |it| it.action != IssueAction::Mentions && !quoted(it.at));
    acted_on.map(|reference| {
        let kind = if reference.closes() { Kind::Closes } else { Kind::Updates };
        Event { issue: Some(reference.id.clone()), ..stated(kind, None, one_line(commit.subject(), 200), reference.at) }
    })
}
