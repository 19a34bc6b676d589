//! Rules on one claim about a path.

use std::cell::OnceCell;

use super::matcher::Matcher;
use super::search::{MOST_SEARCHES, Search};
use crate::model::path::{file_name, folder_of};
use crate::model::wording::counted;
use crate::model::{Change, ChangeKind, FileAction, FileClaim, Form, Side};
use crate::parse::path::names_a_file;
use crate::rules::Case;
use crate::rules::diff::{describe, gather};

pub enum Ruling {
    True(String),
    Unknown(String),
    /// `plain` where no other reading of the words is likely.
    False {
        path: String,
        evidence: String,
        plain: bool,
    },
}

pub struct Judge<'a> {
    case: &'a Case<'a>,
    changes: &'a [Change],
    /// The paths that the message says it touches.
    owned_up: OnceCell<Vec<Matcher>>,
    search: Search<'a>,
}

fn did(change: &Change) -> String {
    let verb = match change.kind() {
        ChangeKind::Added => "adds",
        ChangeKind::Deleted => "deletes",
        ChangeKind::Modified => "modifies",
    };
    format!("the commit {verb} {}", change.path)
}

fn shows(changes: &[&Change]) -> Ruling {
    let more = changes.len() - 1;
    Ruling::True(if more == 0 {
        did(changes[0])
    } else {
        format!("{}, and {} like it", did(changes[0]), counted(more, "more file"))
    })
}

impl<'a> Judge<'a> {
    /// `None` if the diff cannot be read.
    pub fn new(case: &'a Case<'a>) -> Option<Self> {
        let changes = case.evidence.changes()?;
        Some(Self { case, changes, search: Search::new(case, changes), owned_up: OnceCell::new() })
    }

    /// What the commit does of this kind, for someone who must correct a list.
    pub fn instead(&self, action: FileAction) -> String {
        let (kind, verb) = match action {
            FileAction::Added => (ChangeKind::Added, "adds"),
            FileAction::Removed => (ChangeKind::Deleted, "deletes"),
            _ => return describe(self.changes),
        };
        let paths: Vec<&str> =
            self.changes.iter().filter(|change| change.kind() == kind).map(|change| change.path.as_str()).collect();
        if paths.is_empty() {
            format!("the commit {verb} no file")
        } else {
            format!("the commit {verb} {}", gather(&paths))
        }
    }

    pub fn rule_on(&self, claim: &FileClaim) -> Ruling {
        if !self.search.has_room_for(claim) {
            return Ruling::Unknown("the message names too many paths that take a search".to_owned());
        }
        let matcher = Matcher::new(&claim.path);
        let mut touched = self.search.touched(&claim.path, &matcher);
        if touched.is_empty()
            && claim.action != FileAction::Untouched
            && names_a_file(&claim.path)
            && self.changes.len() * self.case.facts.files.len() < 1_000_000
        {
            touched = self.changes.iter().filter(|change| matcher.abbreviates(&change.path)).collect();
        }
        let of_kind = |kind| touched.iter().copied().filter(|change| change.kind() == kind).collect::<Vec<_>>();
        let wanted = match claim.action {
            FileAction::Untouched => return self.untouched(claim, &matcher, &touched),
            FileAction::Renamed => return self.renamed(claim, &matcher, &touched),
            FileAction::Changed => touched.clone(),
            FileAction::Added => of_kind(ChangeKind::Added),
            FileAction::Removed => of_kind(ChangeKind::Deleted),
        };
        match touched.first() {
            _ if !wanted.is_empty() => shows(&wanted),
            _ if claim.form == Form::Loose => Ruling::Unknown(String::new()),
            None => self.absent(claim, &matcher),
            // "Add a.rs" and "Remove a.rs" can be loose talk of a part of it; the opposite deed cannot.
            Some(change)
                if claim.form == Form::Listed
                    || (change.kind() != ChangeKind::Modified
                        || claim.action == FileAction::Removed && names_a_file(&claim.path))
                        && !self.search.is_in_text(&claim.path) =>
            {
                let plain = change.kind() != ChangeKind::Modified || claim.action == FileAction::Removed;
                Ruling::False { path: change.path.clone(), evidence: did(change), plain }
            }
            Some(change) => Ruling::Unknown(format!("{}, so a part of it may be meant", did(change))),
        }
    }

    /// The diff has nothing by this name.
    fn absent(&self, claim: &FileClaim, matcher: &Matcher) -> Ruling {
        let ignores_only = self.changes.len() <= 3 && self.changes.iter().all(|change| change.path.ends_with("ignore"));
        let may_be_text =
            (claim.form < Form::Listed || ignores_only) && (names_a_file(&claim.path) || claim.beside.is_none());
        match self.against_tree(claim, matcher) {
            Ruling::False { .. } if may_be_text && self.search.is_in_text(&claim.path) => {
                Ruling::Unknown("the file is not in the diff, but the changed lines mention it".to_owned())
            }
            ruling => ruling,
        }
    }

    fn against_tree(&self, claim: &FileClaim, matcher: &Matcher) -> Ruling {
        let Some(mut tracked) = self.search.tracked(&claim.path, matcher) else {
            return Ruling::Unknown("the tree cannot be read".to_owned());
        };
        if let Some(door) = self.leaves_the_tree(&claim.path) {
            return Ruling::Unknown(format!(
                "{door} is a submodule or a link, so the diff does not show what is in it"
            ));
        }
        let (listed, is_file) = (claim.form == Form::Listed, names_a_file(&claim.path));
        if let Some(beside) =
            claim.beside.as_ref().map(|folder| format!("{folder}/{}", claim.path)).filter(|path| tracked.contains(path))
        {
            tracked = vec![beside];
        }
        let same_name = || {
            self.changes
                .iter()
                .find(|change| is_file && file_name(&change.path).eq_ignore_ascii_case(file_name(&claim.path)))
        };
        match tracked.first() {
            Some(_) if !listed && !is_file && !claim.path.contains('/') && claim.beside.is_none() => {
                Ruling::Unknown("it may not be a path".to_owned())
            }
            Some(_)
                if !listed
                    && claim.action == FileAction::Added
                    && !self.changes.is_empty()
                    && !claim.path.contains('/') =>
            {
                Ruling::Unknown("a file of this name was already there".to_owned())
            }
            Some(path) => {
                let evidence = if tracked.len() == 1 {
                    format!("{path} is the same before and after")
                } else {
                    format!("none of the {} paths of this name changes", tracked.len())
                };
                Ruling::False {
                    path: if tracked.len() == 1 { path } else { &claim.path }.clone(),
                    evidence,
                    plain: true,
                }
            }
            None if !(is_file || listed && claim.among_files && claim.path.ends_with('/')) => {
                Ruling::Unknown("the repository has no such path".to_owned())
            }
            None => {
                let folder = folder_of(&claim.path);
                let at_home = !folder.is_empty() && self.case.evidence.entry(Side::After, folder).flatten().is_some();
                let evidence = format!("the commit has no {}, before or after", claim.path);
                match same_name() {
                    Some(change) if listed && claim.among_files => Ruling::False {
                        path: claim.path.clone(),
                        evidence: format!("{evidence}; {}", did(change)),
                        plain: false,
                    },
                    Some(change) => Ruling::Unknown(did(change)),
                    None if listed && claim.among_files => Ruling::False {
                        path: claim.path.clone(),
                        plain: !self.search.is_in_text(&claim.path) && !self.is_ignored(&claim.path),
                        evidence,
                    },
                    // A file said to be added that is nowhere was most likely never staged.
                    None if (claim.action == FileAction::Added && at_home
                        || self.changes.is_empty() && claim.action != FileAction::Changed)
                        && !self.is_ignored(&claim.path) =>
                    {
                        Ruling::False { path: claim.path.clone(), evidence, plain: false }
                    }
                    None => Ruling::Unknown("the repository has no such file, so it may be somewhere else".to_owned()),
                }
            }
        }
    }

    /// The submodule or symbolic link that a written path goes through.
    fn leaves_the_tree<'p>(&self, written: &'p str) -> Option<&'p str> {
        let above = written.trim_end_matches('/').match_indices('/').map(|(at, _)| &written[..at]);
        let mut entries = above.map_while(|path| Some((path, self.case.evidence.entry(Side::After, path)??)));
        entries.find(|(_, entry)| !entry.is_folder() && !entry.is_file()).map(|(path, _)| path)
    }

    /// A file that git ignores can be added, changed and removed with no trace in the diff.
    fn is_ignored(&self, path: &str) -> bool {
        crate::rules::generated::ignores(self.case, path)
    }

    fn untouched(&self, claim: &FileClaim, matcher: &Matcher, touched: &[&Change]) -> Ruling {
        let exact = |change: &&&Change| {
            change.path == claim.path
                || change.path.strip_prefix(claim.path.trim_end_matches('/')).is_some_and(|rest| rest.starts_with('/'))
        };
        let tracked = if claim.form == Form::Loose {
            self.case
                .evidence
                .entry(Side::After, &claim.path)
                .map(|entry| entry.map(|_| claim.path.clone()).into_iter().collect())
        } else {
            self.search.tracked(&claim.path, matcher)
        };
        let tracked: Vec<String> = tracked.unwrap_or_default();
        let meant = touched.iter().find(exact).or(touched.first().filter(|change| {
            tracked.len() <= 1 && tracked.iter().all(|path| change.path.starts_with(path)) || matcher.name().is_none()
        }));
        let also_changed = |change: &Change| {
            let owned = self.owned_up.get_or_init(|| {
                let others = self.case.facts.files.iter().filter(|other| other.action != FileAction::Untouched);
                self.case
                    .at_most(MOST_SEARCHES, "paths beside one said to be left alone", others)
                    .map(|other| Matcher::new(&other.path))
                    .collect()
            });
            owned.len() == MOST_SEARCHES || owned.iter().any(|other| other.covers(&change.path))
        };
        match meant {
            Some(change) if !also_changed(change) => {
                Ruling::False { path: change.path.clone(), evidence: did(change), plain: true }
            }
            None if !tracked.is_empty() && (touched.is_empty() || tracked.len() == 1) => {
                Ruling::True(format!("{} is the same before and after", tracked[0]))
            }
            _ if tracked.is_empty() && touched.is_empty() => {
                Ruling::Unknown("the repository has no such path".to_owned())
            }
            _ => Ruling::Unknown("the message may mean another path of this name, or a part of it".to_owned()),
        }
    }

    fn renamed(&self, claim: &FileClaim, matcher: &Matcher, touched: &[&Change]) -> Ruling {
        let gone = touched.iter().find(|change| change.new.is_none());
        let Some(to) = &claim.to else {
            let moved = |change: &&&Change| {
                self.case
                    .moves()
                    .pairs
                    .iter()
                    .take(5000)
                    .any(|&(from, to)| [from, to].iter().any(|&at| self.changes[at].path == change.path))
            };
            return touched
                .iter()
                .find(moved)
                .map_or(Ruling::Unknown("the new name is not given".to_owned()), |change| Ruling::True(did(change)));
        };
        let target = Matcher::new(to);
        let arrived = self.changes.iter().find(|change| {
            change.new.is_some()
                && (change.old.is_none() || gone.is_some())
                && (target.covers(&change.path) || target.abbreviates(&change.path))
        });
        match (gone, arrived) {
            (Some(old), Some(new)) => Ruling::True(format!("the commit deletes {} and writes {}", old.path, new.path)),
            _ if claim.form == Form::Loose => Ruling::Unknown(String::new()),
            (Some(old), None) if names_a_file(to) || self.changes.iter().all(|change| change.old.is_some()) => {
                Ruling::False {
                    path: old.path.clone(),
                    evidence: format!("{}, but adds no {to}", did(old)),
                    plain: self.changes.iter().all(|change| change.old.is_some()),
                }
            }
            (None, None) if touched.is_empty() => self.absent(claim, matcher),
            (None, Some(new))
                if touched.is_empty()
                    && names_a_file(&claim.path)
                    && !self.search.is_in_text(&claim.path)
                    && self
                        .search
                        .tracked(&claim.path, matcher)
                        .is_some_and(|paths| paths.len() == 1 && paths[0] != new.path) =>
            {
                Ruling::False {
                    path: claim.path.clone(),
                    evidence: format!("{}, but {} is still there", did(new), claim.path),
                    plain: true,
                }
            }
            _ => Ruling::Unknown("the diff shows only part of such a move".to_owned()),
        }
    }
}
