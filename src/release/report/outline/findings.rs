//! Findings, the claims behind them, and what could not be checked.

use rustc_hash::{FxHashMap, FxHashSet};

use super::line::{Line, Span, badge, code, codes, commits, faint, joined, linked, quoted, some, subject, text};
use super::{Part, Rank, Report, Row};
use crate::changelog::evidence::LogFinding;
use crate::model::wording::{counted, grouped};
use crate::model::{Family, Finding, Id, Standing};
use crate::release::{Fate, Grade, Record, is_repeated};

/// The commits that repeat a finding, by the commit on which it is reported and its rule.
pub(super) type Repeats = FxHashMap<(Id, &'static str), Vec<Id>>;

impl<'a> Report<'a> {
    pub(super) fn repeats(self) -> Repeats {
        let mut repeats = Repeats::default();
        for record in &self.release.commits {
            for finding in &record.findings {
                if let Some(first) = finding.same_cause_as.or(finding.duplicate_of) {
                    repeats.entry((first, finding.rule)).or_default().push(record.id);
                }
            }
        }
        repeats
    }

    /// What is wrong and where, with what became of it.
    pub(super) fn finding(self, record: &Record, finding: &Finding, repeats: &Repeats) -> Line {
        let place = shared_place(&finding.paths).filter(|place| !finding.message.contains(place));
        let what = joined([vec![text(&finding.message)], place.map(code).into_iter().collect()], ": ");
        let repeated = repeats.get(&(record.id, finding.rule));
        let repeated = repeated.map(|ids| [vec![text("the same cause in ")], commits(ids.iter().copied())].concat());
        let fate = match (&finding.waived, finding.fixed_by) {
            (Some(waiver), _) => vec![text(format!("waived by {}: {}", waiver.by, waiver.reason))],
            (_, Some(fix)) => vec![text("fixed by "), Span::Commit(fix)],
            _ => self.why_still_open(record, finding),
        };
        joined([what, repeated.unwrap_or_default(), fate], "; ")
    }

    /// For a finding on generated files of which some were removed again.
    fn why_still_open(self, record: &Record, finding: &Finding) -> Line {
        // They are sorted by their commit, oldest first.
        let (all, age) = (&self.release.leftovers.generated_added, self.release.index(record.id));
        let from = all.partition_point(|file| self.release.index(file.added_by) > age);
        let paths = FxHashSet::from_iter(&finding.paths);
        let added = || all[from..].iter().take_while(|file| file.added_by == record.id);
        let files = || added().filter(|file| paths.contains(&file.path));
        let Some(removal) = files().find_map(|file| file.removed_by) else { return Line::new() };
        let count = files().filter(|file| file.removed_by.is_some()).count();
        let left = files().find(|file| file.tracked || file.returned_by.is_some()).map(|file| match file.returned_by {
            Some(id) => vec![code(&file.path), text(" came back in "), Span::Commit(id)],
            None => vec![code(&file.path), text(" is still tracked")],
        });
        joined(
            [vec![Span::Commit(removal), text(format!(" removed {}", grouped(count)))], left.unwrap_or_default()],
            ", but ",
        )
    }

    pub(super) fn evidence(self, finding: &Finding) -> Vec<Line> {
        let mut lines: Vec<Line> = finding.evidence.iter().map(|line| vec![text(line.to_string())]).collect();
        lines.extend((finding.paths.len() > 1).then(|| codes(&finding.paths)));
        let help = (Fate::of(finding) == Fate::Open && !finding.help.is_empty()).then(|| text(&finding.help));
        lines.push(joined([vec![code(finding.rule)], help.into_iter().collect()], ": "));
        lines
    }

    /// The open findings on the tags and the change log.
    pub(super) fn own_findings(self) -> Part<'a> {
        let open = self.release.own_findings().filter(|found| Fate::of(&found.finding) == Fate::Open);
        Part::new(["release", "The release itself", "finding"], Rank::Exceptions, open, move |found| self.own(found))
    }

    fn own(self, LogFinding { file, finding, entry, commit, .. }: &LogFinding) -> Row {
        let log = self.release.changelog.as_ref().filter(|log| log.file == *file);
        let page = log.map(|log| log.commit).or(*commit).and_then(|commit| self.links.file(commit, file));
        let place = linked(finding.at.map_or(file.clone(), |at| format!("{file}:{}", at.line)), page);
        let waiver = finding.waived.iter().map(|it| vec![text(format!("waived by {}: {}", it.by, it.reason))]);
        Row {
            lead: vec![severity(finding)],
            line: vec![text(&finding.message)],
            aside: joined([vec![place], commits(*commit)], " "),
            details: entry.iter().map(|entry| vec![quoted(entry)]).chain(waiver).collect(),
            folded: self.evidence(finding),
            ..Row::default()
        }
    }

    pub(super) fn settled(self) -> Part<'a> {
        self.closed(["settled", "Fixed or waived", "finding"], |fate| matches!(fate, Fate::Fixed | Fate::Waived))
    }

    pub(super) fn remarks(self) -> Part<'a> {
        self.closed(["remarks", "Remarks", "note"], |fate| fate == Fate::Noted)
    }

    /// The findings that are not open.
    fn closed(self, names: [&'static str; 3], wanted: fn(Fate) -> bool) -> Part<'a> {
        enum Origin<'a> {
            Commit(&'a Record, &'a Finding),
            Release(&'a LogFinding),
        }
        let wanted = move |finding: &Finding| wanted(Fate::of(finding)) && !is_repeated(finding);
        let of_commits = self.release.commits.iter().flat_map(|record| {
            record.findings.iter().filter(move |it| wanted(it)).map(move |finding| Origin::Commit(record, finding))
        });
        let own = self.release.own_findings().filter(|found| wanted(&found.finding)).map(Origin::Release);
        let repeats = self.repeats();
        Part::new(names, Rank::Record, own.chain(of_commits), move |origin| match *origin {
            Origin::Release(found) => self.own(found),
            Origin::Commit(record, finding) => Row {
                lead: vec![Span::Commit(record.id)],
                line: vec![subject(&record.subject)],
                details: vec![joined([vec![severity(finding)], self.finding(record, finding, &repeats)], " ")],
                folded: self.evidence(finding),
                ..Row::default()
            },
        })
    }

    pub(super) fn unchecked(self) -> Part<'a> {
        let release = self.release;
        let elsewhere = release.summary.incomplete.iter().chain(release.unchecked()).map(|what| (None, what.as_str()));
        let in_commits = release.commits.iter().flat_map(|record| {
            let skipped = record.skipped.then_some("the configuration skips this commit");
            record.detail().unchecked.iter().map(String::as_str).chain(skipped).map(|what| (Some(record.id), what))
        });
        let row =
            |&(id, what): &(Option<Id>, &str)| Row { lead: commits(id), line: vec![text(what)], ..Row::default() };
        Part::new(["unchecked", "Could not be checked", "item"], Rank::NeedsLook, elsewhere.chain(in_commits), row)
    }

    /// What was proved, by kind of claim, since a file's name is far easier to confirm than a plan.
    pub(super) fn claims(self) -> Part<'a> {
        let summary = &self.release.summary;
        let total = |family| Standing::ALL.iter().map(|&standing| summary.count(family, standing)).sum::<usize>();
        let share = |&family: &Family| {
            let confirmed = grouped(summary.count(family, Standing::Confirmed));
            vec![text(format!("{} {confirmed} of {}", about(family), grouped(total(family))))]
        };
        let note = [vec![faint("Confirmed: ")], some(summary.claims.keys().map(share), 6, " · ")].concat();
        let row = move |&&family: &&Family| {
            let counts = Standing::ALL.map(|standing| (summary.count(family, standing), standing));
            let counts = counts.iter().filter(|it| it.0 > 0).map(|(n, it)| vec![text(format!("{} {it}", grouped(*n)))]);
            let about = format!("{} about {}: ", counted(total(family), "claim"), about(family));
            Row { line: [vec![text(about)], joined(counts, ", ")].concat(), ..Row::default() }
        };
        Part::new(["claims", "What the evidence shows", ""], Rank::Record, summary.claims.keys(), row).note(note)
    }
}

fn about(family: Family) -> String {
    match family {
        Family::Plan => "plans".to_owned(),
        Family::Generated => "generated files".to_owned(),
        Family::Commits => "other commits".to_owned(),
        Family::Undisclosed => "the extent of a change".to_owned(),
        _ => family.to_string(),
    }
}

fn severity(finding: &Finding) -> Span {
    let word = match Fate::of(finding) {
        Fate::Fixed => format!("fixed {}", finding.raised_as()),
        Fate::Waived => format!("waived {}", finding.raised_as()),
        Fate::Open | Fate::Noted => finding.severity.to_string(),
    };
    badge(Grade::of(finding), word)
}

/// The one path, or the deepest folder that holds them all.
fn shared_place(paths: &[String]) -> Option<&str> {
    let first = paths.first()?;
    let folders = first.rmatch_indices('/').map(|(end, _)| &first[..=end]);
    let mut places = (paths.len() == 1).then_some(first.as_str()).into_iter().chain(folders);
    places.find(|place| paths.iter().all(|path| path.starts_with(place)))
}
