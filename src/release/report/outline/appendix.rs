//! The rest of a report: issues, leftover files, the release notes, the authors, and how to make it again.

use std::collections::BTreeMap;

use super::heading::{bound, utc};
use super::line::{Line, badge, code, commits, enumeration, faint, joined, linked, safe, some, subject, tally, text};
use super::{Part, Rank, Report, Row};
use crate::model::Id;
use crate::model::wording::{counted, grouped, some_of};
use crate::output::terminal::shell_word;
use crate::release::{Author, Grade, Release, Scope, ScopeKind};

impl<'a> Report<'a> {
    pub(super) fn issues(self) -> Part<'a> {
        let issues = Vec::from_iter(self.release.issues.all());
        let totals = issues.chunk_by(|a, b| a.0 == b.0).map(|same| (badge(Grade::Quiet, same[0].0), same.len()));
        let totals = tally(totals, 4);
        let part = Part::new(["issues", "Issues", "issue"], Rank::Record, issues, move |&(outcome, issue)| {
            let last = issue.commits.last().and_then(|&id| self.record(id));
            Row {
                lead: vec![linked(&issue.reference.id, self.links.issue(&issue.reference))],
                line: joined(
                    [vec![badge(Grade::Quiet, outcome)], last.iter().map(|it| subject(&it.subject)).collect()],
                    " ",
                ),
                aside: commits(issue.commits.iter().copied()),
                ..Row::default()
            }
        });
        part.note(totals)
    }

    pub(super) fn leftovers(self) -> Part<'a> {
        let (leftovers, state) = (&self.release.leftovers, self.release.scope.state);
        let mut tracked: BTreeMap<&str, Vec<Line>> = BTreeMap::new();
        for file in &leftovers.generated_tracked {
            tracked.entry(file.kind).or_default().push(vec![self.file(state, &file.path)]);
        }
        let tracked = tracked.into_iter().map(|(kind, files)| {
            ("Generated files in the tree", joined([vec![text(kind)], some(files, 2, ", ")], ": "))
        });
        let blocks = leftovers.import_blocks.iter().map(|block| {
            ("Import blocks left behind", vec![code(&block.to), faint(" in "), self.file(state, &block.path)])
        });
        let row =
            |(group, line): &(&str, Line)| Row { group: Some((*group).into()), line: line.clone(), ..Row::default() };
        Part::new(["leftovers", "Leftovers", "item"], Rank::Record, tracked.chain(blocks), row)
    }

    pub(super) fn notes(self) -> Part<'a> {
        let Release { notes, commits: records, .. } = self.release;
        let left_out = [
            (notes.cancelled, "commit", " that reverts cancel"),
            (notes.duplicates, "duplicate", " of a listed commit"),
            (notes.merges, "merge", ""),
        ];
        let left_out: Vec<String> =
            left_out.iter().filter(|(n, ..)| *n > 0).map(|&(n, noun, rest)| counted(n, noun) + rest).collect();
        let left_out = (!left_out.is_empty()).then(|| faint(format!("Left out: {}", enumeration(&left_out))));
        let all = notes.groups.iter().flat_map(|group| (0..group.len()).map(move |at| (group, at)));
        let part = Part::new(["notes", "Release notes", "note"], Rank::Appendix, all, move |&(group, at)| {
            let note = group.note(at, records);
            let scopes = (!note.scopes.is_empty()).then(|| faint(some_of(&Vec::from_iter(&note.scopes), 3) + ": "));
            Row {
                group: Some(safe(group.title())),
                line: scopes.into_iter().chain([text(&note.text)]).collect(),
                aside: commits(note.commits),
                details: note.breaking.iter().map(|words| vec![text(words)]).collect(),
                ..Row::default()
            }
        });
        part.note(left_out.into_iter().collect())
    }

    pub(super) fn authors(self) -> Part<'a> {
        let (authors, total) = (&self.release.authors, self.release.commits.len());
        let agents: Vec<String> = authors.agents.iter().map(|a| format!("{} {}", a.name, grouped(a.commits))).collect();
        let (part, all) = (authors.commits_with_agent, counted(total, "commit"));
        let credited = format!("{} of {all} ({}): {}", grouped(part), share(part, total), agents.join(", "));
        let note = (part > 0).then(|| faint(format!("A coding agent is credited in {credited}")));
        let row = move |author: &&Author| {
            let mut words = format!("{} ({})", counted(author.commits, "commit"), share(author.commits, total));
            let with_agent = author.commits_with_agent;
            words.extend((with_agent > 0).then(|| format!(", {} with an agent", grouped(with_agent))));
            Row { line: vec![text(&author.name)], aside: vec![faint(words)], ..Row::default() }
        };
        Part::new(["authors", "Authors", "author"], Rank::Appendix, &authors.people, row)
            .note(note.into_iter().collect())
    }

    pub(super) fn inputs(self, options: &[String]) -> Part<'a> {
        let Release { scope, changelog, provenance, .. } = self.release;
        let named = |name: &str, id: Id| {
            let name = (name != "HEAD" && name != id.to_string()).then(|| faint(format!(" {name}")));
            [code(id.to_string())].into_iter().chain(name).collect::<Line>()
        };
        let config = match &provenance.config {
            Some(name) => vec![text(format!("with {name}, ")), code(format!("sha256:{}", provenance.config_sha256))],
            None => vec![text("with no configuration")],
        };
        let mut fields =
            vec![("Command:", vec![code(command(scope, options))]), ("Up to:", named(&scope.to, scope.tip))];
        fields.extend(scope.bases.iter().map(|(name, id)| ("After:", named(name, *id))));
        fields.extend(changelog.iter().map(|log| ("Change log:", named(&log.file, log.commit))));
        if !self.release.rules_off.is_empty() {
            fields.push(("Rules off:", vec![text(self.release.rules_off.join(", "))]));
        }
        fields.push(("Version:", joined([vec![text(format!("git-audit {}", provenance.version))], config], " ")));
        let row = |(name, line): &(&str, Line)| Row { lead: vec![faint(name)], line: line.clone(), ..Row::default() };
        Part::new(["reproduce", "To reproduce", ""], Rank::Inputs, fields, row)
    }
}

/// A percentage that is 0 or 100 only when it is exactly that.
fn share(part: usize, whole: usize) -> String {
    match (200 * part + whole) / (2 * whole).max(1) {
        0 if part > 0 => "<1%".to_owned(),
        100 if part < whole => ">99%".to_owned(),
        percent => format!("{percent}%"),
    }
}

/// The command that selects the same commits, however HEAD and the clock have moved.
fn command(scope: &Scope, options: &[String]) -> String {
    let mut words = vec![match (scope.kind, scope.bases.first()) {
        (ScopeKind::Release, _) => scope.to.clone(),
        (ScopeKind::Unreleased, Some((_, base))) if *base == scope.tip => format!("{base}^0"),
        (ScopeKind::Range, Some((_, base))) => format!("{base}..{}", scope.tip),
        _ => scope.tip.to_string(),
    }];
    let since = utc(scope.revs.since).map(|time| bound(time, false));
    let until = utc(scope.revs.until).map(|time| bound(time, true));
    for (flag, value) in [("--prefix", scope.prefix.clone()), ("--since", since), ("--until", until)] {
        words.extend(value.into_iter().flat_map(|value| [flag.to_owned(), value]));
    }
    words.extend_from_slice(options);
    if !scope.revs.paths.is_empty() {
        words.extend(["--".to_owned()].into_iter().chain(scope.revs.paths.iter().cloned()));
    }
    let quoted = words.iter().map(|word| shell_word(word));
    format!("git-audit release {}", quoted.collect::<Vec<_>>().join(" "))
}
