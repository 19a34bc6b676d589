//! The entries against the commits of their release: what they cite outside it, and what it takes back.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::LogFinding;
use super::history::Index;
use super::reverts::reverted;
use super::scope::Scope;
use crate::changelog::{Cite, Entry, Role, Section, Target, Words};
use crate::model::{Finding, Severity, Tag};
use crate::rules::changelog::{OUTSIDE_RELEASE, REVERTED_ENTRY};

/// The most commits, reverts or citations that one entry is compared with.
const MOST: usize = 200;
const HALF_YEAR: u64 = 183 * 86_400;

pub fn check(scope: &Scope<'_>, found: &mut Vec<LogFinding>) {
    let history = scope.history;
    let mut check = |section, tag: Option<&Tag>, tip, place| {
        let base = scope.base(place).and_then(|base| history.index(base.commit));
        let range = history.between(tip, base);
        let release = Contents { scope, section, tag, tip, inside: range.iter().copied().collect(), range };
        release.outside(found);
        release.taken_back(found);
    };
    for (place, (release, tag)) in scope.tagged.iter().enumerate() {
        let wanted = scope.wants(release.version) && release.section.heading.through.is_none();
        if let Some(tip) = history.index(tag.commit).filter(|_| wanted) {
            check(release.section, Some(tag), tip, place);
        }
    }
    let unreleased = scope.source.log.sections.first().filter(|section| section.heading.version.is_none());
    let head = (0..history.nodes.len()).filter(|&at| history.nodes[at].mainline);
    let head = head.max_by_key(|&at| history.nodes[at].generation);
    let alone = scope.series.releases.len() + 1 == scope.source.log.sections.len();
    if let Some((section, head)) = unreleased.zip(head).filter(|_| scope.only.is_none() && alone) {
        check(section, None, head, scope.tagged.len());
    }
}

/// A section and the commits that it is about.
struct Contents<'a> {
    scope: &'a Scope<'a>,
    section: &'a Section,
    /// `None` for what is unreleased.
    tag: Option<&'a Tag>,
    tip: Index,
    range: Vec<Index>,
    inside: FxHashSet<Index>,
}

impl Contents<'_> {
    fn items(&self) -> impl Iterator<Item = (usize, &Entry)> {
        self.section.entries.iter().enumerate().filter(|(_, entry)| matches!(entry.role, Role::Change | Role::Detail))
    }

    fn words(&self, entry: &Entry) -> Words {
        Words::of(self.scope.source.log.words_at(entry.at))
    }

    fn outside(&self, found: &mut Vec<LogFinding>) {
        let (scope, history) = (self.scope, self.scope.history);
        let titles = LazyCell::new(|| self.range.iter().take(10 * MOST).map(|&at| history.nodes[at].words()).collect());
        let mut grounded = vec![false; self.section.entries.len()];
        for (place, entry) in self.items() {
            let cites = scope.cites(entry);
            grounded[place] =
                entry.parent.is_some_and(|parent| grounded[parent]) || cites.iter().any(|cite| self.holds(cite));
            if grounded[place]
                || cites.is_empty()
                || scope.source.log.words_at(entry.at).starts_with("Updated dependenc")
            {
                continue;
            }
            let words = self.words(entry);
            let strays = cites.iter().take(MOST).filter(|cite| !cite.is_background());
            let mut strays = strays.filter_map(|cite| Some((cite, self.stray(cite, &words)?)));
            // A backport or a rebase leaves a commit with the same subject inside the release.
            let has_twin = |commit: Index| {
                let (title, titles): (_, &Vec<Words>) = (history.nodes[commit].words(), &titles);
                titles.iter().any(|other| title.share_in(other) >= 80 || other.is_same(&words))
            };
            let Some((cite, (commit, earlier))) = strays.next().filter(|(_, (commit, _))| !has_twin(*commit)) else {
                continue;
            };
            let (name, target) = (self.section.name(), &cite.target);
            let message = match scope.first_release(commit).filter(|_| earlier) {
                Some(tag) => format!("an entry of {name} cites {target}, which was already in {}", tag.name),
                None => format!("an entry of {name} cites {target}, which that release does not hold"),
            };
            let mut finding = Finding::new(OUTSIDE_RELEASE.id, Severity::Warning, message);
            finding.evidence(format!("{} is {}", scope.describe(commit), scope.shipping(commit)));
            finding.help("move the entry to the release that shipped the change, or correct the citation");
            found.push(scope.about_entry(self.section, entry, Some(commit), finding));
        }
    }

    /// Whether the release has the cited commit, or one that names what is cited.
    fn holds(&self, cite: &Cite<'_>) -> bool {
        let history = self.scope.history;
        let inside = |at: &Index| self.inside.contains(at);
        // A pull request may be tagged at its last commit, and merged afterwards.
        let merges_it = |&at: &Index| history.nodes[at].parents.get(1).is_some_and(inside);
        let commit = if let Target::Hash(hex) = &cite.target { history.by_hash(hex) } else { None };
        let citing = history.citing(&cite.target);
        citing.len() > MOST || commit.iter().chain(citing).any(|at| inside(at) || merges_it(at))
    }

    /// The commit outside the release that a citation stands for, and whether it came before the release.
    fn stray(&self, cite: &Cite<'_>, words: &Words) -> Option<(Index, bool)> {
        let (history, target) = (self.scope.history, &cite.target);
        let citing = || history.citing(target).iter().rev().copied().filter(|&at| history.nodes[at].reached);
        let landed = || citing().find(|&at| history.nodes[at].landed.as_ref() == Some(target));
        let closed = || citing().find(|&at| history.nodes[at].cited.contains(&(target.clone(), true)));
        let (commit, direct) = match target {
            Target::Hash(hex) => (history.by_hash(hex).filter(|&at| history.nodes[at].reached)?, true),
            _ => landed().map(|at| (at, true)).or_else(|| closed().map(|at| (at, false)))?,
        };
        let (node, tip) = (&history.nodes[commit], &history.nodes[self.tip]);
        let alike = node.words().likeness(words) >= 50;
        // Forks and earlier trackers have numbers of their own, so a number alone must be of the release's time.
        let sure =
            direct && (matches!(target, Target::Hash(_)) || node.mainline && node.time.abs_diff(tip.time) < HALF_YEAR);
        if history.reaches(self.tip, commit) {
            // Long entries cite old work as background, with no word to show it.
            return (alike || sure && words.len() <= 4).then_some((commit, true));
        }
        // A release branch may hold the change under any subject.
        let after = tip.mainline || node.time > tip.time;
        (self.tag.is_some() && after && (sure || alike)).then_some((commit, false))
    }

    fn taken_back(&self, found: &mut Vec<LogFinding>) {
        let (scope, history) = (self.scope, self.scope.history);
        let reverted = reverted(history, &self.range);
        if reverted.is_empty() {
            return;
        }
        let entries: Vec<_> = self.items().map(|(_, entry)| (entry, scope.cites(entry), self.words(entry))).collect();
        let names = |cites: &[Cite<'_>], at: Index| {
            cites.iter().take(MOST).any(|cite| match &cite.target {
                Target::Hash(hex) => history.nodes[at].id.starts_with(hex),
                target => history.nodes[at].landed.as_ref() == Some(target),
            })
        };
        let says_revert = |entry: &Entry| scope.source.log.words_at(entry.at).to_lowercase().contains("revert");
        for &(change, revert) in reverted.iter().take(MOST) {
            let title = history.nodes[change].words();
            let tells = |(entry, cites, words): &(&Entry, Vec<Cite<'_>>, Words)| {
                names(cites, revert) || (names(cites, change) || title.share_in(words) >= 75) && says_revert(entry)
            };
            // An entry that cites other work of the release too still has something to announce.
            let cites_more = |cites: &[Cite<'_>]| {
                let other = |cite: &Cite<'_>| match &cite.target {
                    Target::Hash(hex) => history.by_hash(hex),
                    target => {
                        let landed = |at: &Index| history.nodes[*at].landed.as_ref() == Some(target);
                        history.citing(target).iter().copied().take(MOST).find(landed)
                    }
                };
                cites.iter().take(MOST).filter_map(other).any(|at| at != change && history.nodes[at].parents.len() < 2)
            };
            let announcing = entries.iter().filter(|it| !tells(it) && !cites_more(&it.1));
            for (entry, ..) in
                announcing.filter(|(_, cites, words)| names(cites, change) || title.is_same(words)).take(3)
            {
                let told = entries.iter().any(tells);
                let message = format!("an entry of {} announces a change that was reverted", self.section.name());
                let severity = if told { Severity::Note } else { Severity::Warning };
                let mut finding = Finding::new(REVERTED_ENTRY.id, severity, message);
                let (undoer, place) = (history.nodes[revert].id.short(), self.tag.map_or("HEAD", |tag| &tag.name));
                finding.evidence(format!("{} is reverted by {undoer}, and {place} holds both", scope.describe(change)));
                finding.evidence.extend(told.then(|| "the section tells of the revert too".to_owned()));
                finding.help("remove the entry");
                found.push(scope.about_entry(self.section, entry, Some(change), finding));
            }
        }
    }
}
