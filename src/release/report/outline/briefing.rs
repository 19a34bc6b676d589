//! What a signer should know before all else: what is gone, which applies are open, who approved, and how much of
//! the report rests on evidence.

use super::heading::share;
use super::ledger::{FROM_WORDS_AND_RUNS, stack_name};
use super::line::{Line, Span, and_more, code, faint, text};
use crate::ledger::{Event, Kind, Source};
use crate::model::Standing;
use crate::model::wording::{counted, grouped};
use crate::release::{Grade, Record, Release, Review};

/// The examples that a point gives. Its last line leads to the whole list.
const EXAMPLES: usize = 3;

pub struct Point {
    pub id: &'static str,
    /// Our own words, as is the caveat.
    pub title: String,
    pub grade: Grade,
    pub lines: Vec<PointLine>,
    pub caveat: &'static str,
}

pub struct PointLine {
    pub words: Line,
    pub leads_to: Option<Lead>,
}

/// Where the page takes a reader who asks for more.
pub enum Lead {
    Part(&'static str),
    /// The list of commits, filtered by this kind.
    Commits(String),
}

/// The events of one kind that one commit has in one stack.
type Batch<'a> = Vec<(&'a Record, &'a Event)>;

pub(super) fn points(release: &Release) -> Vec<Point> {
    if release.commits.is_empty() {
        return Vec::new();
    }
    let has_infrastructure = release.has_stacks || release.events().next().is_some();
    let of_infrastructure = has_infrastructure.then(|| [losses(release), open_applies(release)]);
    of_infrastructure.into_iter().flatten().chain(reviews(release)).chain(footing(release)).collect()
}

fn batches(release: &Release, test: impl Fn(&Event) -> bool) -> Vec<Batch<'_>> {
    let mut events: Batch<'_> = release.events().filter(|(_, event)| test(event)).collect();
    let key = |(record, event): &(&Record, &Event)| (record.id, event.stack.clone());
    for of_commit in events.chunk_by_mut(|a, b| a.0.id == b.0.id) {
        of_commit.sort_by_key(key);
    }
    events.chunk_by(|a, b| key(a) == key(b)).map(<[_]>::to_vec).collect()
}

fn example(batch: &Batch<'_>, what: Line) -> PointLine {
    let (record, event) = batch[0];
    let words = [vec![Span::Commit(record.id), text(" "), stack_name(event.stack.as_deref())], what].concat();
    PointLine { words, leads_to: None }
}

fn leading(words: String, part: &'static str) -> PointLine {
    PointLine { words: vec![text(words)], leads_to: Some(Lead::Part(part)) }
}

/// Destroys come before removals, and whole stacks and large removals before small ones.
fn losses(release: &Release) -> Point {
    let (destroys, removals) = (
        release.count_events(|event| event.kind == Kind::Destroy),
        release.count_events(|event| event.kind == Kind::Removed),
    );
    let restored = release.count_events(|event| event.restored_by.is_some());
    let mut lost = batches(release, Event::is_loss);
    let has = |batch: &Batch<'_>, test: fn(&Event) -> bool| batch.iter().any(|(_, event)| test(event));
    lost.sort_by_key(|batch| {
        std::cmp::Reverse((has(batch, |it| it.kind == Kind::Destroy), has(batch, |it| it.whole_stack), batch.len()))
    });
    let what = |batch: &Batch<'_>| {
        let verb = if has(batch, |event| event.kind == Kind::Destroy) { " destroyed" } else { " removed" };
        let has_removals = has(batch, |event| event.kind == Kind::Removed);
        let mut addresses: Vec<&String> = batch
            .iter()
            .filter(|(_, it)| it.kind == Kind::Removed || !has_removals)
            .flat_map(|(_, it)| it.resources())
            .collect();
        addresses.sort();
        addresses.dedup();
        match addresses[..] {
            _ if has(batch, |event| event.whole_stack) => vec![text(format!(": the whole stack{verb}"))],
            [] => vec![text(format!(": resources{verb}"))],
            [address] => vec![text(": "), code(address), text(verb)],
            _ => vec![text(format!(": {} {}", counted(addresses.len(), "block"), removed_and(verb)))],
        }
    };
    let mut lines: Vec<PointLine> = lost.iter().take(EXAMPLES).map(|batch| example(batch, what(batch))).collect();
    lines.extend((destroys > 0).then(|| leading(counted(destroys, "destroy"), "destroy")));
    let again = if restored > 0 { format!(", of which {} came back", grouped(restored)) } else { String::new() };
    lines.extend(
        (removals > 0).then(|| leading(format!("{} in the diffs{again}", counted(removals, "removal")), "removed")),
    );
    let (title, grade) = match lost.len() {
        0 => ("No removal or destroy is known", Grade::Quiet),
        _ => ("Removed or destroyed", Grade::Warning),
    };
    let caveat = "Removals are read from the diffs. A destroy shows only if a message or a recorded run tells of it.";
    Point { id: "losses", title: title.to_owned(), grade, lines, caveat }
}

/// A diff can remove more blocks than a destroy beside it took.
fn removed_and(verb: &str) -> &'static str {
    if verb == " destroyed" { "removed or destroyed" } else { "removed" }
}

fn open_applies(release: &Release) -> Point {
    let open = batches(release, Event::is_open);
    let deferred = release.count_events(|event| event.kind == Kind::Deferred);
    let settled = release.count_events(|event| event.settled_by.is_some());
    let since = |batch: &Batch<'_>| vec![faint(batch[0].0.time.to_utc().format(" since %-d %B").to_string())];
    let mut lines: Vec<PointLine> =
        open.iter().rev().take(EXAMPLES).map(|batch| example(batch, since(batch))).collect();
    let others = if open.len() > EXAMPLES { and_more(open.len() - EXAMPLES) + "; " } else { String::new() };
    let totals = format!("{others}{} deferred or failed in all, {} settled since", grouped(deferred), grouped(settled));
    lines.extend((deferred > 0).then(|| leading(totals, "deferred")));
    let (title, grade) = match open.len() {
        0 => ("No apply is known to be open".to_owned(), Grade::Quiet),
        1 => ("1 apply is still open".to_owned(), Grade::Warning),
        count => (format!("{} applies are still open", grouped(count)), Grade::Warning),
    };
    Point { id: "open-applies", title, grade, lines, caveat: FROM_WORDS_AND_RUNS }
}

/// Only where a forge was asked, or a trailer shows an author's own approval.
fn reviews(release: &Release) -> Option<Point> {
    let count = |review| release.commits.iter().filter(|record| record.change().approval.review == review).count();
    let missing = [Review::Pushed, Review::Unapproved, Review::Own].map(|review| (count(review), review));
    let line =
        |&(count, review): &(usize, Review)| leading(format!("{} {}", grouped(count), review.in_words()), "unreviewed");
    let mut lines: Vec<PointLine> = missing.iter().filter(|(count, _)| *count > 0).map(line).collect();
    let (approved, total) = (count(Review::Approved), release.commits.len());
    let (title, grade) = match missing.iter().map(|(count, _)| count).sum() {
        0 if !release.asked_forge => return None,
        0 if approved == total => ("Every commit was reviewed".to_owned(), Grade::Confirmed),
        0 => ("No commit is known to lack a review".to_owned(), Grade::Quiet),
        missing => (format!("{} had no review", counted(missing, "commit")), Grade::Warning),
    };
    let of_all = format!("{} of {} approved on the forge", grouped(approved), counted(total, "commit"));
    lines.extend(release.asked_forge.then(|| leading(of_all, "each-change")));
    Some(Point { id: "reviews", title, grade, lines, caveat: "" })
}

/// How many claims evidence settles, and how many of the operations a run or the tree bears out.
fn footing(release: &Release) -> Option<Point> {
    let claims = |standing| release.summary.total(standing);
    let counts = Standing::ALL.map(|standing| (claims(standing), standing));
    let total: usize = counts.iter().map(|(count, _)| count).sum();
    let line = |&(count, standing): &(usize, Standing)| {
        let meaning = match standing {
            Standing::Consistent => " but not proved",
            Standing::Confirmed | Standing::Contradicted => " by evidence",
            Standing::Unverifiable => " on words alone",
        };
        let words = vec![Span::Badge(standing.into(), format!("{} {standing}", grouped(count))), text(meaning)];
        PointLine { words, leads_to: Some(Lead::Commits(format!("{standing} claim"))) }
    };
    let mut lines: Vec<PointLine> = counts.iter().filter(|(count, _)| *count > 0).map(line).collect();
    let operations = || release.events().map(|(_, event)| event).filter(|event| event.kind.is_operation());
    let (all, stated) = (operations().count(), operations().filter(|event| event.basis == Source::Message).count());
    let of_all = format!("{} of {} on words alone", grouped(stated), counted(all, "operation"));
    lines.extend((all > 0).then(|| leading(of_all, "ledger")));
    let title = match total {
        0 => "No claim can be checked".to_owned(),
        _ => format!("Evidence confirms {} of {}", share(claims(Standing::Confirmed), total), counted(total, "claim")),
    };
    (!lines.is_empty()).then_some(Point { id: "footing", title, grade: Grade::Quiet, lines, caveat: "" })
}
