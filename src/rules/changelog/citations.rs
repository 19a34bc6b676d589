//! The entries against the commits of their release: what they cite outside it, and what it takes back.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::{OUTSIDE_RELEASE, REVERTED_ENTRY};
use crate::changelog::{Cite, Entry, Role, Section, Target, Words};
use crate::model::wording::{counted, grouped};
use crate::model::{Finding, Severity, Tag};
use crate::parse::{Sense, Text};
use crate::releases::{Index, LogFinding, Range, Reverted, Scope, reverted};

/// The most commits, reverts or citations that one entry is compared with.
const MOST: usize = 200;
/// More entries than this that belong to other releases are one fault: the section is in the wrong place.
const MOST_SLIPS: usize = 5;
const MONTH: i64 = 30 * 86_400;

pub fn outside(scope: &Scope<'_>, found: &mut Vec<LogFinding>) {
    each_release(scope, |release| release.outside(found));
}

pub fn taken_back(scope: &Scope<'_>, found: &mut Vec<LogFinding>) {
    each_release(scope, |release| release.taken_back(found));
}

/// Visits each section that is audited, the unreleased one too.
fn each_release(scope: &Scope<'_>, mut visit: impl FnMut(Contents<'_>)) {
    let history = scope.history;
    let mut check = |section, tag: Option<&Tag>, tip, place| {
        let base = scope.base(place);
        let range = Range::new(history, tip, base.and_then(|base| history.index(base.commit)));
        visit(Contents { scope, section, tag, base, tip, range, titles: OnceCell::new() });
    };
    for (place, (release, tag)) in scope.tagged.iter().enumerate() {
        let wanted = scope.focus.wants(release.version) && release.section.heading.through.is_none();
        if let Some(tip) = history.index(tag.commit).filter(|_| wanted) {
            check(release.section, Some(tag), tip, place);
        }
    }
    let unreleased = scope.source.log.sections.first().filter(|section| section.heading.version.is_none());
    let alone = scope.series.releases.len() + 1 == scope.source.log.sections.len();
    if let Some((section, head)) = unreleased.zip(history.head).filter(|_| scope.focus.wants_unreleased() && alone) {
        check(section, None, head, scope.tagged.len());
    }
}

/// A section and the commits that it is about.
struct Contents<'a> {
    scope: &'a Scope<'a>,
    section: &'a Section,
    /// `None` for what is unreleased.
    tag: Option<&'a Tag>,
    base: Option<&'a Tag>,
    tip: Index,
    range: Range<'a>,
    /// The words of the subjects in the range.
    titles: OnceCell<Vec<Words>>,
}

/// A cited commit that a release does not add.
struct Stray {
    commit: Index,
    /// Whether an earlier release had it already.
    earlier: bool,
}

impl Contents<'_> {
    fn items(&self) -> impl Iterator<Item = (usize, &Entry)> {
        self.section.entries.iter().enumerate().filter(|(_, entry)| matches!(entry.role, Role::Change | Role::Detail))
    }

    fn text(&self, entry: &Entry) -> &str {
        self.scope.source.log.words_at(entry.at)
    }

    fn speaks_of(&self, entry: &Entry, sense: Sense) -> bool {
        Text::new(self.text(entry)).has(sense)
    }

    fn words(&self, entry: &Entry) -> Words {
        Words::of(self.text(entry))
    }

    fn outside(&self, found: &mut Vec<LogFinding>) {
        let scope = self.scope;
        let mut grounded = vec![false; self.section.entries.len()];
        let mut strays = Vec::new();
        for (place, entry) in self.items() {
            let cites = scope.cites(entry);
            grounded[place] =
                entry.parent.is_some_and(|parent| grounded[parent]) || cites.iter().any(|cite| self.holds(cite));
            // Changesets cites the commits of other packages so.
            if !grounded[place] && !cites.is_empty() && !self.speaks_of(entry, Sense::DependencyRoll) {
                let (words, cites) = (self.words(entry), cites.into_iter().take(MOST));
                let mut cites = cites.filter(|cite| !cite.is_background());
                strays.extend(cites.find_map(|cite| Some((entry, self.stray(&cite, &words)?, cite.target))));
            }
        }
        // A major release recounts what came before it as a preview or behind a flag.
        let major = |tag: Option<&Tag>| Some(tag?.version.as_ref()?.numbers[0]);
        let is_major = major(self.tag) > major(self.base);
        if is_major && strays.iter().filter(|(_, stray, _)| stray.earlier).count() > 2 {
            strays.retain(|(_, stray, _)| !stray.earlier);
        }
        for earlier in [true, false] {
            let alike: Vec<Index> = strays.iter().filter(|it| it.1.earlier == earlier).map(|it| it.1.commit).collect();
            if alike.len() > MOST_SLIPS {
                found.push(self.misplaced(&alike, earlier));
                strays.retain(|(_, stray, _)| stray.earlier != earlier);
            }
        }
        for (entry, Stray { commit, earlier }, target) in strays {
            let (name, first) = (self.section.name(), scope.first_release(commit).filter(|_| earlier));
            let message = match first {
                Some(tag) => format!("an entry of {name} cites {target}, which was already in {}", tag.name),
                None => format!("an entry of {name} cites {target}, which that release does not hold"),
            };
            let recounted = is_major && first.zip(self.base).is_some_and(|(first, base)| first.name != base.name);
            let severity = if recounted { Severity::Note } else { Severity::Warning };
            let mut finding = Finding::new(OUTSIDE_RELEASE.id, severity, message);
            finding.evidence(format!("{} is {}", scope.describe(commit), scope.shipping(commit)));
            finding.help("move the entry to the release that shipped the change, or correct the citation");
            found.push(scope.about_entry(self.section, entry, Some(commit), finding));
        }
    }

    /// One finding for a section whose entries cite all these commits of other releases.
    fn misplaced(&self, commits: &[Index], earlier: bool) -> LogFinding {
        let (count, name) = (grouped(commits.len()), self.section.name());
        let whose = if earlier { "earlier releases had already" } else { "that release does not hold" };
        let message = format!("{count} entries of {name} cite changes which {whose}");
        let mut finding = Finding::new(OUTSIDE_RELEASE.id, Severity::Warning, message);
        let mut places: BTreeMap<String, usize> = BTreeMap::new();
        commits.iter().for_each(|&commit| *places.entry(self.scope.shipping(commit)).or_default() += 1);
        finding.evidence.extend(places.iter().map(|(place, &count)| format!("{}: {place}", counted(count, "change"))));
        finding.help("split the section among the releases that shipped its changes, or correct its heading");
        self.scope.about_section(self.section, finding)
    }

    /// Whether the release has the cited commit, or one that names what is cited.
    fn holds(&self, cite: &Cite<'_>) -> bool {
        let history = self.scope.history;
        let inside = |&at: &Index| self.range.contains(at);
        // A pull request may be tagged at its last commit, and merged afterwards.
        let merges_it = |&at: &Index| history.nodes[at].parents.get(1).is_some_and(inside);
        let commit = if let Target::Hash(hex) = &cite.target { history.by_hash(hex) } else { None };
        let citing = history.citing(&cite.target);
        citing.len() > MOST || commit.iter().chain(citing).any(|at| inside(at) || merges_it(at))
    }

    /// The commit outside the release that an entry's citation stands for, unless something excuses it.
    fn stray(&self, cite: &Cite<'_>, words: &Words) -> Option<Stray> {
        let (history, target) = (self.scope.history, &cite.target);
        let citing = || history.citing(target).iter().rev().copied().filter(|&at| history.nodes[at].is_reached());
        let closer = || citing().take(10).find(|&at| self.scope.closes(at, target));
        let named = self.named(target).filter(|&at| history.nodes[at].is_reached());
        let commit = named.or_else(closer)?;
        let (node, tip) = (&history.nodes[commit], &history.nodes[self.tip]);
        let titles = self
            .titles
            .get_or_init(|| self.range.commits().iter().take(10 * MOST).map(|&at| history.nodes[at].words()).collect());
        let (title, earlier) = (node.words(), history.reaches(self.tip, commit));
        let alike = title.likeness(words) >= 50;
        // Forks and earlier trackers have numbers of their own, so a number alone must be of the release's time.
        let timely = matches!(target, Target::Hash(_)) || (node.time - tip.time).abs() < 6 * MONTH;
        let telling = match named {
            // Long entries cite old work as background, with no word to show it.
            Some(_) if earlier && words.len() >= 15 => {
                title.share_in(words) >= 75
                    && self.base.is_some_and(|base| base.committed.timestamp() - node.time < MONTH)
            }
            Some(_) if timely => !earlier || alike || words.len() <= 4,
            Some(_) => title.share_in(words) >= 75,
            // An issue takes several changes, and is reopened.
            None => {
                let same = alike && title.shared(words) > 2 || title.is_same(words);
                same && timely && titles.iter().all(|other| other.likeness(words) < 50)
            }
        };
        // A backport or a rebase leaves a commit with the same subject; a release branch may use any other.
        let has_twin = || titles.iter().any(|other| title.share_in(other) >= 80);
        let knowable = earlier || self.tag.is_some() && (tip.is_mainline() || node.time > tip.time);
        (telling && knowable && !has_twin()).then_some(Stray { commit, earlier })
    }

    /// The commit that has a hash, or that merged a pull request.
    fn named(&self, target: &Target) -> Option<Index> {
        let history = self.scope.history;
        let landed = |at: &Index| history.nodes[*at].landed.as_deref() == Some(target);
        match target {
            Target::Hash(hex) => history.by_hash(hex),
            _ => history.citing(target).iter().rev().copied().take(MOST).find(landed),
        }
    }

    fn taken_back(&self, found: &mut Vec<LogFinding>) {
        let (scope, history) = (self.scope, self.scope.history);
        let reverted = reverted(&self.range);
        if reverted.is_empty() {
            return;
        }
        let commits = |entry| scope.cites(entry).iter().take(MOST).filter_map(|it| self.named(&it.target)).collect();
        let entries: Vec<(&Entry, Vec<Index>, Words)> =
            self.items().map(|(_, entry)| (entry, commits(entry), self.words(entry))).collect();
        for &Reverted { change, revert, taken_up } in reverted.iter().take(MOST) {
            let title = history.nodes[change].words();
            let tells = |(entry, commits, words): &(&Entry, Vec<Index>, Words)| {
                let about_it = commits.contains(&change) || title.share_in(words) >= 75;
                commits.contains(&revert) || about_it && self.speaks_of(entry, Sense::Revert)
            };
            // An entry that cites other work too still has something to announce.
            let announces = |(_, commits, words): &(&Entry, Vec<Index>, Words)| {
                let others = commits.iter().any(|&at| at != change && !history.nodes[at].is_merge());
                !others && (commits.contains(&change) || commits.is_empty() && !taken_up && title.is_same(words))
            };
            for (entry, ..) in entries.iter().filter(|it| announces(it) && !tells(it)).take(3) {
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
