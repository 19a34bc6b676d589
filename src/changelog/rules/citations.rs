//! Entries that cite a commit or pull request which their release lacks, or takes back.

use super::{OUTSIDE_RELEASE, REVERTED_ENTRY};
use crate::changelog::evidence::{Graph, Index, LogFinding, Scope};
use crate::changelog::parse::{Entry, Role, Section, Target, Words};
use crate::message::{Sense, Text};
use crate::model::wording::grouped;
use crate::model::{Finding, Severity};

/// The most commits that one citation or subject is compared with.
const MOST: usize = 500;

/// An entry that cites one commit or pull request, and nothing else that the history knows.
struct Cited<'a> {
    entry: &'a Entry,
    target: Target,
    commit: Index,
}

/// Each audited section that has a tag, and the tagged commit.
fn released<'a>(scope: &'a Scope<'a>) -> impl Iterator<Item = (&'a Section, Index)> {
    let wanted =
        scope.tagged.iter().filter(|(it, _)| scope.focus.wants(it.version) && it.section.heading.through.is_none());
    wanted.filter_map(|(release, tag)| Some((release.section, scope.history.index(tag.commit)?)))
}

fn cited_entries<'a>(scope: &'a Scope<'a>, section: &'a Section) -> impl Iterator<Item = Cited<'a>> {
    section.entries.iter().filter(|entry| entry.role == Role::Change).filter_map(|entry| {
        let cites = scope.cites(entry).into_iter().take(MOST).filter(|cite| !cite.is_background());
        let mut known = cites.filter_map(|cite| Some((commit_of(scope.history, &cite.target)?, cite.target)));
        let (commit, target) = known.next()?;
        known.all(|(other, _)| other == commit).then_some(Cited { entry, target, commit })
    })
}

/// The commit that has a hash, or that merged a pull request.
fn commit_of(history: &Graph, target: &Target) -> Option<Index> {
    let landed = |at: &Index| history.nodes[*at].landed.as_deref() == Some(target);
    match target {
        Target::Hash(hex) => history.by_hash(hex),
        _ => history.citing(target).iter().rev().copied().take(MOST).find(landed),
    }
}

/// Whether one of some commits has much the same subject as `change`, as a backport or a second attempt does.
fn repeats(history: &Graph, commits: impl Iterator<Item = Index>, change: Index) -> bool {
    let words = history.nodes[change].words();
    commits.take(MOST).any(|at| words.share_in(&history.nodes[at].words()) >= 75)
}

pub fn outside(scope: &Scope<'_>, found: &mut Vec<LogFinding>) {
    let history = scope.history;
    for (section, tip) in released(scope) {
        let is_later = |&Cited { entry, ref target, commit }: &Cited<'_>| {
            let node = &history.nodes[commit];
            // A pull request may be tagged at its last commit, and merged afterwards.
            let mut related = history.citing(target).iter().take(MOST).chain(node.parents.get(1));
            let before_tag = std::iter::successors(Some(tip), |&at| history.nodes[at].parents.first().copied());
            // A release from a branch of its own may have the change under any subject.
            let is_comparable = node.is_reached() && history.nodes[tip].is_mainline();
            is_comparable
                && !history.reaches(tip, commit)
                && node.words().likeness(&Words::of(scope.source.log.words_at(entry.at))) >= 50
                && !related.any(|&at| history.reaches(tip, at))
                && !repeats(history, before_tag, commit)
        };
        let later: Vec<Cited<'_>> = cited_entries(scope, section).filter(is_later).collect();
        let (name, Some(first)) = (section.name(), later.first()) else { continue };
        let message = match later.len() {
            1 => format!("an entry of {name} cites {}, which came after that release", first.target),
            count => format!("{} entries of {name} cite changes which came after that release", grouped(count)),
        };
        let mut finding = Finding::new(OUTSIDE_RELEASE.id, Severity::Warning, message);
        for Cited { commit, .. } in later.iter().take(5) {
            finding.evidence(format!("{} is {}", scope.describe(*commit), scope.shipping(*commit)));
        }
        finding.help("move the entry to the release that shipped the change");
        found.push(scope.about_entry(section, first.entry, Some(first.commit), finding));
    }
}

pub fn reverted(scope: &Scope<'_>, found: &mut Vec<LogFinding>) {
    let (history, log) = (scope.history, &scope.source.log);
    for (section, tip) in released(scope) {
        for Cited { entry, target, commit } in cited_entries(scope, section) {
            let Some(revert) = history.revert_of(commit, tip) else { continue };
            let since = history.between(tip, Some(revert));
            let is_back = history.revert_of(revert, tip).is_some()
                || since.iter().any(|&at| history.nodes[at].cited.contains(&target) && !history.nodes[at].is_merge())
                || repeats(history, since.iter().rev().copied().filter(|&at| !history.nodes[at].is_merge()), commit);
            // The section may tell its readers of the revert.
            let mentions_revert = |it: &Entry| {
                Text::new(log.words_at(it.at)).has(Sense::Revert)
                    || log.cites(it).iter().any(|cite| commit_of(history, &cite.target) == Some(revert))
            };
            if is_back || section.entries.iter().any(mentions_revert) {
                continue;
            }
            let message = format!("an entry of {} announces a change that was reverted", section.name());
            let mut finding = Finding::new(REVERTED_ENTRY.id, Severity::Note, message);
            let revert = history.nodes[revert].id.short();
            finding.evidence(format!("{} is reverted by {revert}, and the release holds both", scope.describe(commit)));
            finding.help("remove the entry");
            found.push(scope.about_entry(section, entry, Some(commit), finding));
        }
    }
}
