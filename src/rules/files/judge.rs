//! What the diff and the tree say to one claim about a path.

use std::cell::OnceCell;

use super::matcher::Matcher;
use super::search::{MOST_SEARCHES, Search};
use crate::files::paths::{self, Class};
use crate::message::path::names_a_file;
use crate::model::path::{ancestors, bare_name, file_name, folder_of, is_within};
use crate::model::wording::counted;
use crate::model::{Change, ChangeKind, Entry, EntryKind, FileAction, FileClaim, Form, LeftOut, Side};
use crate::rules::Case;

/// Among more changed files than this, one is related to any other by chance.
const MOST_BESIDE_SITE: usize = 10;

pub enum Answer {
    True(String),
    Consistent(String),
    Unknown(String),
    /// `plain` where no other reading of the words is likely.
    False {
        path: String,
        evidence: String,
        plain: bool,
    },
}

fn unknown(why: &str) -> Answer {
    Answer::Unknown(why.to_owned())
}

fn untrue(path: &str, evidence: String, plain: bool) -> Answer {
    Answer::False { path: path.to_owned(), evidence, plain }
}

fn did(change: &Change) -> String {
    let verb = match change.kind() {
        ChangeKind::Added => "adds",
        ChangeKind::Deleted => "deletes",
        ChangeKind::Modified => "modifies",
    };
    format!("the commit {verb} {}", change.path)
}

pub struct Judge<'a> {
    case: &'a Case<'a>,
    changes: &'a [Change],
    /// The paths that the message says it touches.
    owned_up: OnceCell<Vec<Matcher>>,
    search: Search<'a>,
}

impl<'a> Judge<'a> {
    pub fn new(case: &'a Case<'a>, changes: &'a [Change]) -> Self {
        Self { case, changes, search: Search::new(case, changes), owned_up: OnceCell::new() }
    }

    /// `neighbours` are the claims that stand beside this one, in its list or its sentence.
    pub fn answer(&self, claim: &FileClaim, neighbours: &[&FileClaim]) -> Answer {
        if !self.search.has_room_for(claim) {
            return unknown("not checked: the message has too many paths to look up");
        }
        let matcher = Matcher::new(&claim.path);
        let touched = self.search.touched(claim, &matcher);
        let wanted = match claim.action {
            FileAction::Untouched => return self.left_alone(claim, &matcher, &touched),
            FileAction::Renamed => return self.renamed(claim, &matcher, &touched),
            FileAction::Changed => None,
            FileAction::Added => Some(ChangeKind::Added),
            FileAction::Removed => Some(ChangeKind::Deleted),
        };
        let mut as_said = touched.iter().filter(|change| wanted.is_none_or(|kind| change.kind() == kind));
        match (as_said.next(), touched.first()) {
            (Some(first), _) if let Some(answer) = self.falls_short(claim, &matcher, first) => answer,
            (Some(first), _) => Answer::True(match as_said.count() {
                0 => did(first),
                more => format!("{}, and {} like it", did(first), counted(more, "more file")),
            }),
            _ if claim.form == Form::Loose => unknown(""),
            (None, Some(change)) => self.touched_otherwise(claim, change),
            (None, None) => self.not_in_diff(claim, &matcher, neighbours),
        }
    }

    /// Where a change of the kind that is claimed does not show all that the words say.
    fn falls_short(&self, claim: &FileClaim, matcher: &Matcher, change: &Change) -> Option<Answer> {
        let is_one_file = matcher.name().is_some() && matcher.names(&change.path);
        if claim.action == FileAction::Removed && !is_one_file {
            let folder = folder_of(&change.path);
            let left =
                |folder: &str| Some(self.case.evidence.list(Side::After, folder)?.into_iter().map(|(name, _)| name));
            let stays = match ancestors(&change.path).find(|folder| matcher.names(folder)) {
                Some(whole) => left(whole)?.next(),
                None => left(folder)?.find(|name| matcher.names(format!("{folder}/{name}").trim_start_matches('/'))),
            };
            return Some(Answer::Consistent(format!("{}, but {} stays", did(change), stays?)));
        }
        // A name that only ends alike may be another file.
        if claim.form < Form::Listed && matcher.clips(&change.path) {
            return Some(Answer::Consistent(did(change)));
        }
        if claim.action == FileAction::Changed && claim.form == Form::Sentence && is_one_file && change.new.is_none() {
            return Some(Answer::Consistent(did(change)));
        }
        let is_other_work = |other: &&Change| paths::class(&other.path) == Class::Source && !self.is_owned_up(other);
        let other = self.case.document.says_only(claim.at).then(|| self.changes.iter().find(is_other_work))??;
        Some(Answer::Unknown(format!("{}, but not only that: {}", did(change), did(other))))
    }

    /// "Fix the crash in a.rs" may be fixed in a file that a.rs uses, or that uses it. This is the file that such words
    /// name, if it is untouched and has nothing to do with those that change.
    pub fn unrelated_site(&self, claim: &FileClaim) -> Option<String> {
        let matcher = Matcher::new(&claim.path);
        let is_asked =
            names_a_file(&claim.path) && self.changes.len() <= MOST_BESIDE_SITE && self.search.has_room_for(claim);
        (is_asked && self.search.touched(claim, &matcher).is_empty()).then_some(())?;
        let [path] = &self.search.tracked(claim, &matcher)?[..] else { return None };
        let read = |path: &str, entry: Option<Entry>| self.case.evidence.content(path, entry.filter(Entry::is_file)?);
        let own = read(path, self.case.evidence.entry(Side::After, path)?)?;
        let speaks_of = |text: &[u8], other: &str| memchr::memmem::find(text, bare_name(other).as_bytes()).is_some();
        for change in self.changes {
            let theirs = read(&change.path, change.new.or(change.old))?;
            let is_related =
                speaks_of(&own, &change.path) || speaks_of(&theirs, path) || speaks_of(change.path.as_bytes(), path);
            (!is_related || paths::is_journal(&change.path)).then_some(())?;
        }
        Some(path.clone())
    }

    /// "Add a.rs" can be loose talk of a part of it. The opposite action cannot, nor can a listed removal.
    fn touched_otherwise(&self, claim: &FileClaim, change: &Change) -> Answer {
        let (opposite, removed) = (change.kind() != ChangeKind::Modified, claim.action == FileAction::Removed);
        let of_the_whole = opposite || removed && names_a_file(&claim.path);
        let is_listed = claim.form == Form::Listed && (opposite || removed);
        if is_listed || of_the_whole && !self.search.is_in_text(&claim.path) {
            untrue(&change.path, did(change), true)
        } else {
            Answer::Unknown(format!("{}, so a part of it may be meant", did(change)))
        }
    }

    /// The diff has nothing by this name.
    fn not_in_diff(&self, claim: &FileClaim, matcher: &Matcher, neighbours: &[&FileClaim]) -> Answer {
        let Some(tracked) = self.search.tracked(claim, matcher) else { return unknown("the tree cannot be read") };
        if let Some(above) = self.leaves_the_tree(&claim.path) {
            return Answer::Unknown(format!(
                "{above} is a submodule or a link, so the diff does not show what is in it"
            ));
        }
        // A new file is not one of the same name in some other folder.
        let is_namesake = claim.action == FileAction::Added && claim.beside.is_none() && !tracked.contains(&claim.path);
        let is_nowhere = tracked.is_empty() || is_namesake && !claim.path.contains('/') && claim.form == Form::Listed;
        let answer = if is_nowhere { self.nowhere(claim, neighbours) } else { self.unchanged(claim, &tracked) };
        // "Add cache.db to .gitignore" speaks of a line. So may a list, where an ignore file changes.
        let edits_ignore_file = self.changes.iter().any(|change| paths::is_ignore_file(&change.path));
        let may_be_text =
            (claim.form < Form::Listed || edits_ignore_file) && (names_a_file(&claim.path) || claim.beside.is_none());
        match answer {
            Answer::False { .. } if may_be_text && self.search.is_in_text(&claim.path) => {
                unknown("the file is not in the diff, but the changed lines mention it")
            }
            answer => answer,
        }
    }

    /// The tree has paths of this name, and none of them changes.
    fn unchanged(&self, claim: &FileClaim, tracked: &[String]) -> Answer {
        let is_bare_name = claim.form < Form::Listed && !claim.path.contains('/');
        if is_bare_name && !names_a_file(&claim.path) && claim.beside.is_none() {
            return unknown("it may not be a path");
        }
        if is_bare_name && claim.action == FileAction::Added && !self.changes.is_empty() {
            return unknown("a file of this name was already there");
        }
        let [path] = tracked else {
            return untrue(&claim.path, format!("none of the {} paths of this name changes", tracked.len()), true);
        };
        match self.changed_target(path).filter(|_| claim.action == FileAction::Changed) {
            Some(target) => Answer::True(format!("{path} is a link, and {}", did(target))),
            None => untrue(path, format!("{path} is the same before and after"), true),
        }
    }

    /// The change to what a symbolic link leads to.
    fn changed_target(&self, path: &str) -> Option<&'a Change> {
        let link = self.case.evidence.entry(Side::After, path)?.filter(|entry| entry.kind == EntryKind::Symlink)?;
        let target = self.case.evidence.content(path, link)?;
        let target = Matcher::new(str::from_utf8(&target).ok()?.trim_start_matches("../").trim_start_matches("./"));
        self.changes.iter().find(|change| target.covers(&change.path))
    }

    /// Neither the diff nor the tree has this path. It was never staged, or it lies outside the repository.
    fn nowhere(&self, claim: &FileClaim, neighbours: &[&FileClaim]) -> Answer {
        let (path, is_file) = (&claim.path, names_a_file(&claim.path));
        let listed = claim.form == Form::Listed && claim.among_files;
        if !(is_file || listed && path.ends_with('/')) {
            return unknown("the repository has no such path");
        }
        let evidence = format!("the commit has no {path}, before or after");
        let has_the_name = |change: &&Change| is_file && file_name(&change.path).eq_ignore_ascii_case(file_name(path));
        match self.changes.iter().find(has_the_name) {
            Some(change) if listed => return untrue(path, format!("{evidence}; {}", did(change)), false),
            Some(change) => return Answer::Unknown(did(change)),
            None => {}
        }
        if self.case.evidence.work_tree().and_then(|disk| disk.left_out(path)) == Some(LeftOut::Untracked) {
            return untrue(path, format!("{path} is in the work tree, but is not staged"), true);
        }
        // A file that git ignores can be added, changed and removed with no trace in the diff.
        let ignored = self.case.evidence.is_ignored(Side::After, path).unwrap_or(true);
        let in_diff = |other: &&FileClaim| !self.search.touched(other, &Matcher::new(&other.path)).is_empty();
        let describes_commit = neighbours.iter().any(in_diff);
        // A list of files that the changed lines name may report on that text, and not on the commit.
        let is_in_text = || neighbours.iter().chain([&claim]).any(|it| self.search.is_in_text(&it.path));
        let has_its_folder =
            !folder_of(path).is_empty() && self.case.evidence.entry(Side::After, folder_of(path)).flatten().is_some();
        let suspect = match claim.action {
            _ if listed => describes_commit || !is_in_text(),
            _ if ignored => false,
            FileAction::Added => describes_commit || has_its_folder || self.changes.is_empty(),
            FileAction::Changed => describes_commit,
            _ => self.changes.is_empty() || has_its_folder && claim.form == Form::Listed,
        };
        if suspect {
            untrue(
                path,
                evidence,
                listed && (describes_commit || self.changes.is_empty()) && !ignored && !self.search.is_in_text(path),
            )
        } else {
            unknown("the repository has no such file, so it may be somewhere else")
        }
    }

    /// The submodule or symbolic link that a written path goes through.
    fn leaves_the_tree<'p>(&self, written: &'p str) -> Option<&'p str> {
        let above = written.trim_end_matches('/').match_indices('/').map(|(at, _)| &written[..at]);
        let mut entries = above.map_while(|path| Some((path, self.case.evidence.entry(Side::After, path)??)));
        entries.find(|(_, entry)| !entry.is_folder() && !entry.is_file()).map(|(path, _)| path)
    }

    /// The claim is that the path does not change.
    fn left_alone(&self, claim: &FileClaim, matcher: &Matcher, touched: &[&Change]) -> Answer {
        let tracked = self.search.tracked(claim, matcher).unwrap_or_default();
        let is_exact = |change: &Change| is_within(&change.path, claim.path.trim_end_matches('/'));
        let is_the_only = |change: &Change| {
            matcher.name().is_none() || tracked.len() <= 1 && tracked.iter().all(|path| change.path.starts_with(path))
        };
        let meant = touched.iter().find(|it| is_exact(it)).or(touched.first().filter(|it| is_the_only(it)));
        match meant {
            Some(change) if !self.is_owned_up(change) => untrue(&change.path, did(change), true),
            None if !tracked.is_empty() && (touched.is_empty() || tracked.len() == 1) => {
                Answer::True(format!("{} is the same before and after", tracked[0]))
            }
            _ if tracked.is_empty() && touched.is_empty() => unknown("the repository has no such path"),
            _ => unknown("the message may mean another path of this name, or a part of it"),
        }
    }

    /// Whether the message also says that it touches this path.
    fn is_owned_up(&self, change: &Change) -> bool {
        let owned = self.owned_up.get_or_init(|| {
            let others = self.case.facts.files.iter().filter(|other| other.action != FileAction::Untouched);
            let others = self.case.at_most(MOST_SEARCHES, "paths beside one said to be left alone", others);
            others.map(|other| Matcher::new(&other.path)).collect()
        });
        owned.len() == MOST_SEARCHES || owned.iter().any(|other| other.covers(&change.path))
    }

    fn renamed(&self, claim: &FileClaim, matcher: &Matcher, touched: &[&Change]) -> Answer {
        let Some(to) = &claim.to else {
            let moved = touched.iter().find(|change| self.case.moves().holds(self.changes, change));
            return moved.map_or(unknown("the new name is not given"), |change| Answer::True(did(change)));
        };
        let (gone, target) = (touched.iter().find(|change| change.new.is_none()), Matcher::new(to));
        let arrivals = self.changes.iter().filter(|change| {
            let is_target = target.covers(&change.path) || target.abbreviates(&change.path);
            is_target && change.new.is_some() && (change.old.is_none() || gone.is_some())
        });
        // In a folder, only a file of the same name or content is the one that moved.
        let is_it = |new: &&Change| {
            let is_same = |old: &&Change| file_name(&old.path) == file_name(&new.path) || old.old == new.new;
            !names_a_file(&claim.path) || names_a_file(to) || gone.is_some_and(is_same)
        };
        let arrived = arrivals.clone().find(is_it).or(arrivals.clone().next());
        let adds_nothing = self.changes.iter().all(|change| change.old.is_some());
        let stays = |new: &Change| {
            let only_one = |paths: Vec<String>| paths.len() == 1 && paths[0] != new.path;
            names_a_file(&claim.path)
                && !self.search.is_in_text(&claim.path)
                && self.search.tracked(claim, matcher).is_some_and(only_one)
        };
        match (gone, arrived) {
            (Some(old), Some(new)) => {
                let shown = format!("the commit deletes {} and writes {}", old.path, new.path);
                if is_it(&new) { Answer::True(shown) } else { Answer::Consistent(shown) }
            }
            _ if claim.form == Form::Loose => unknown(""),
            (Some(old), None) if names_a_file(to) || adds_nothing => {
                untrue(&old.path, format!("{}, but adds no {to}", did(old)), adds_nothing)
            }
            (None, None) if touched.is_empty() => self.not_in_diff(claim, matcher, &[]),
            (None, Some(new)) if touched.is_empty() && stays(new) => {
                untrue(&claim.path, format!("{}, but {} is still there", did(new), claim.path), true)
            }
            _ => unknown("the diff shows only part of such a move"),
        }
    }
}
