//! What the changed lines say to a stated value.

use std::cell::OnceCell;
use std::rc::Rc;

use super::Bump;
use crate::files::paths::{self, Class};
use crate::files::value::{self, abbreviates, alike, has, is_version};
use crate::files::{Fit, Settings, key, pins_a_wrapper};
use crate::model::path::ancestors;
use crate::model::{Change, Form, LineDiff, Location, Side};
use crate::rules::Case;

/// The most files whose lines are compared.
const MOST_FILES: usize = 60;
/// The same, for words that may not be about the diff at all.
const MOST_FOR_LOOSE: usize = 8;
/// The most lines of one file, or of one hunk, whose keys are looked at.
const MOST_LINES: usize = 50;

/// Where the new value turns up.
pub enum Found {
    /// Under its own key, in the place of the old value if that is stated.
    Set(Location),
    /// Under its own key, in the place of this other value.
    OtherOld(Location, String),
    /// Under a key that is not plainly its own, or with no old value to go by.
    Elsewhere(Location),
    Nowhere,
}

/// A changed file, read no further than a claim needs.
pub struct File<'a> {
    pub change: &'a Change,
    pub class: Class,
    case: &'a Case<'a>,
    lines: OnceCell<Option<Rc<LineDiff>>>,
    settings: OnceCell<Option<Settings>>,
}

impl File<'_> {
    pub fn lines(&self) -> Option<&LineDiff> {
        self.lines.get_or_init(|| self.case.evidence.lines(self.change)).as_deref()
    }

    pub fn settings(&self) -> Option<&Settings> {
        let Change { path, new, .. } = self.change;
        let read = || Some(Settings::new(path, &self.case.evidence.content(path, new.filter(|it| it.is_file())?)?));
        self.settings.get_or_init(read).as_ref()
    }

    /// The removed lines in whose place the added line of this number stands. Those with its key are enough.
    fn replaced(&self, number: u32, line: &str) -> Vec<&str> {
        let Some(lines) = self.lines() else { return Vec::new() };
        let hunk = lines.hunks.iter().find(|hunk| hunk.new.contains(&number));
        let in_hunk = lines.numbered(Side::Before).filter(|(at, _)| hunk.is_some_and(|hunk| hunk.old.contains(at)));
        let all: Vec<&str> = in_hunk.map(|(_, old)| old).take(MOST_LINES).collect();
        let shape = |line: &str| line.replace(|c: char| c.is_ascii_digit() || c == '.' || c == ' ', "");
        let same_shape: Vec<&str> = all.iter().copied().filter(|old| shape(old) == shape(line)).collect();
        let same_key =
            || all.iter().copied().filter(|old| key(old).is_some() && key(old) == key(line)).collect::<Vec<_>>();
        [same_shape, same_key()].into_iter().find(|some| !some.is_empty()).unwrap_or(all)
    }

    /// The last tests of a line that has the value under a key that fits.
    fn supports(&self, bump: &Bump<'_>, settings: &Settings, number: u32, line: &str) -> bool {
        let (path, name) = (&self.change.path, &bump.name);
        let goes_the_other_way = || {
            let [old] = self.replaced(number, line)[..] else { return false };
            let order = value::replaced(old, line).and_then(|(old, new)| value::compare(old?, new));
            bump.direction.is_some_and(|stated| order == Some(stated.reverse()))
        };
        // "Raise prod replicas" is not about dev.yaml if there is a prod.yaml beside it.
        let means_another_file = || {
            let mut neighbours =
                ancestors(path).filter_map(|folder| self.case.evidence.list(Side::After, folder)).flatten();
            name.says_more_than(path, settings, number) && neighbours.any(|(other, _)| name.prefers(&other, path))
        };
        let lists_packages = matches!(self.class, Class::Manifest | Class::Lock) && is_version(&bump.value.to);
        !value::qualifies(line, &bump.value.to)
            && (!lists_packages || name.is_package_of(settings, number))
            && !goes_the_other_way()
            && (bump.value.from.is_some() && is_version(&bump.value.to) || !means_another_file())
    }

    fn find(&self, bump: &Bump<'_>) -> Option<Found> {
        let (path, to) = (&self.change.path, &bump.value.to);
        let holders = self.lines()?.numbered(Side::After).filter(|(_, line)| has(line, to)).take(MOST_LINES);
        let mut holders: Vec<(u32, &str)> = holders.collect();
        let settings = holders.first().and_then(|_| self.settings())?;
        holders.retain(|&(number, _)| !settings.line(number).is_empty());
        let numbers: Vec<u32> = holders.iter().map(|&(number, _)| number).collect();
        let &(first, _) = holders.first()?;
        let own = bump.name.own_lines(path, settings, &numbers, value::is_distinctive(to));
        holders.retain(|&(number, line)| own.contains(&number) && self.supports(bump, settings, number, line));
        let Some(from) = &bump.value.from else {
            // A line that is only moved, or changed in something else, had the value before.
            let fresh = holders.iter().find(|&&(number, line)| !self.replaced(number, line).contains(&line));
            return Some(
                fresh.map_or(Found::Elsewhere(Location::new(path, first)), |it| Found::Set(Location::new(path, it.0))),
            );
        };
        let had_it = |old: &&str| has(old, from) || value::numbers(old).any(|number| abbreviates(number, from));
        if let Some(&(number, _)) =
            holders.iter().find(|&&(number, line)| self.replaced(number, line).iter().any(had_it))
        {
            return Some(Found::Set(Location::new(path, number)));
        }
        // A range, and a lock with several copies of a package, do not tell which version was in use.
        holders.retain(|(_, line)| self.class != Class::Lock && !line.contains(['^', '~', '>']));
        let other_old = holders.iter().find_map(|&(number, line)| {
            let [old] = self.replaced(number, line)[..] else { return None };
            let old = value::replaced(old, line)?.0.filter(|old| alike(from, old))?;
            Some(Found::OtherOld(Location::new(path, number), old.to_owned()))
        });
        Some(other_old.unwrap_or(Found::Elsewhere(Location::new(path, first))))
    }
}

/// The files of a commit in which a value can be set, the likeliest first.
pub struct Edited<'a> {
    case: &'a Case<'a>,
    pub changes: &'a [Change],
    pub files: Vec<File<'a>>,
}

impl<'a> Edited<'a> {
    pub fn new(case: &'a Case<'a>, changes: &'a [Change]) -> Self {
        let tells_nothing = |path: &str| paths::is_journal(path) || paths::is_encrypted(path);
        let written = changes.iter().filter(|change| change.new.is_some() && !tells_nothing(&change.path));
        let file = |change: &'a Change| File {
            change,
            class: paths::class(&change.path),
            case,
            lines: OnceCell::new(),
            settings: OnceCell::new(),
        };
        let mut files: Vec<File<'a>> = written.map(file).collect();
        files.sort_by_key(|file| {
            (file.class == Class::Document, file.class == Class::Lock, file.class != Class::Manifest)
        });
        Self { case, changes, files }
    }

    /// Prose mentions values and sets none, unless the claim is about it. A claim that names its files is about no others.
    fn counts(&self, file: &File<'_>, bump: &Bump<'_>) -> bool {
        if bump.value.form == Form::Loose && self.case.is_bulk(file.change) {
            return false;
        }
        let is_named = || self.case.document.words_at(bump.value.at).names_file(&file.change.path);
        (bump.files.is_empty() || bump.files.contains(&file.change.path.as_str()))
            && (file.class != Class::Document || bump.value.form > Form::Loose && is_named())
    }

    pub fn find(&self, bump: &Bump<'_>) -> Found {
        let most = if bump.value.form == Form::Loose { MOST_FOR_LOOSE } else { MOST_FILES };
        let mut best = Found::Nowhere;
        for found in self.files.iter().take(most).filter(|it| self.counts(it, bump)).filter_map(|it| it.find(bump)) {
            best = match (best, found) {
                (_, set @ Found::Set(_)) => return set,
                (Found::Nowhere, found) | (Found::Elsewhere(_), found @ Found::OtherOld(..)) => found,
                (best, _) => best,
            };
        }
        // One of the files that were not read may have it right.
        match best {
            Found::OtherOld(place, _) if self.files.len() > most => Found::Elsewhere(place),
            best => best,
        }
    }

    /// The place where the claim's own key takes another value than the stated one, with the old value and the new.
    pub fn other_value(&self, bump: &Bump<'_>) -> Option<(Location, Option<String>, String)> {
        let (from, to) = (bump.value.from.as_deref(), bump.value.to.as_str());
        // Without the old value to go by, only a subject is plain enough.
        if self.files.len() > MOST_FILES || !from.map_or(bump.in_subject, |from| alike(from, to)) {
            return None;
        }
        let mut swaps = Vec::new();
        for file in
            self.files.iter().filter(|it| !matches!(it.class, Class::Lock | Class::Document) && self.counts(it, bump))
        {
            let (path, lines) = (&file.change.path, file.lines()?);
            for (number, line) in lines.numbered(Side::After).take(MOST_LINES).filter(|_| !lines.removed.is_empty()) {
                let [old] = file.replaced(number, line)[..] else { continue };
                let Some((old, new)) = value::replaced_like(old, line, to) else {
                    continue;
                };
                let fit = file.settings().map(|settings| bump.name.fit(path, settings, number))?;
                let is_own = match from {
                    Some(from) => {
                        fit != Fit::Rival
                            && old.is_some_and(|old| has(old, from) || has(old, to) && has(new, from))
                            && (fit > Fit::Unrelated || is_version(from))
                    }
                    None if is_version(to) => fit > Fit::Unrelated && !pins_a_wrapper(path, line),
                    None => fit == Fit::Key,
                };
                // The stated value may be a range that holds the new one, or the same fraction with a zero more.
                let is_same_fraction = to.parse::<f64>().is_ok_and(|stated| new.parse() == Ok(stated));
                if is_own && (has(line, to) || abbreviates(new, to) || has(to, new) || is_same_fraction) {
                    return None;
                }
                // Another claim of the message explains its own change.
                let is_explained =
                    || self.case.facts.values.iter().any(|it| has(new, &it.to) || abbreviates(new, &it.to));
                if is_own && !is_explained() {
                    swaps.push((Location::new(path, number), old.map(str::to_owned), new.to_owned()));
                }
            }
        }
        let agree = swaps.iter().all(|swap| swap.2 == swaps[0].2);
        swaps.into_iter().next().filter(|_| agree)
    }

    /// Whether every changed file is text that was read, no line with a number comes or goes, and no path holds the version.
    pub fn sets_no_number(&self, version: &str) -> bool {
        let is_wordy = |lines: &LineDiff| {
            let mut all = lines.added.iter().chain(&lines.removed).peekable();
            all.peek().is_some() && all.all(|line| value::numbers(line).next().is_none())
        };
        let mut files = self.files.iter();
        self.changes.len() == self.files.len()
            && self.files.len() <= MOST_FILES
            && files.all(|file| !file.change.path.contains(value::bare(version)) && file.lines().is_some_and(is_wordy))
    }
}
