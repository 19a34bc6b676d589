//! What the two versions of a file show of a name that a message mentions.

use memchr::memmem;
use rustc_hash::FxHashMap;

use super::occurrence::{Occurrence, Role, Searched};
use super::{Settings, name_words, stem};
use crate::model::path::file_name;
use crate::model::{Hunk, LineDiff, Side, SymbolKind};

/// A name as a message writes it, and the ways in which code may spell it.
pub struct Sought {
    /// The first is as written. The others count only where they are declared or quoted.
    spellings: Vec<String>,
    /// The class or module of a name such as `Store.open`, which the file or its path must have too.
    owner: Option<String>,
    /// What any spelling has in it, in lower case: `dry` and `run`.
    words: Vec<String>,
}

/// A place at which one version of a file has a name and the other has not.
#[derive(Clone, Copy, Debug)]
pub struct Sighting {
    pub line: u32,
    pub role: Role,
    /// The strongest role that the name has in the other version.
    pub elsewhere: Option<Role>,
}

impl Sought {
    pub fn new(name: &str, kind: SymbolKind) -> Self {
        let mut parts = name.rsplit(['.', ':']).filter(|part| !part.is_empty());
        let (mut spellings, mut owner) = (vec![name.to_owned()], None);
        let mut telling = name;
        if let Some(flag) = name.strip_prefix("--") {
            let capital = |word: &str| {
                word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect::<String>()
            };
            let camel =
                flag.split('-').enumerate().map(|(at, word)| if at == 0 { word.to_owned() } else { capital(word) });
            spellings.extend([flag.to_owned(), flag.replace('-', "_"), camel.collect()]);
            // A switch and its negation are declared once.
            telling = flag.strip_prefix("no-").unwrap_or(flag);
        } else if name.starts_with('/') {
            // A router may put a prefix before the path, and writes parameters in its own way.
            telling = name.rsplit('/').find(|part| part.starts_with(char::is_alphabetic)).unwrap_or(name);
            spellings.extend(
                name.match_indices('/')
                    .skip(1)
                    .map(|(at, _)| name[at..].to_owned())
                    .filter(|end| end.contains(telling)),
            );
        } else if kind == SymbolKind::Dependency {
            spellings.push(name.to_lowercase());
        } else if let Some((last, above)) = parts.next().zip(parts.next()) {
            (telling, owner) = (last, Some(above.to_owned()));
            spellings.push(last.to_owned());
        } else if let Some(bare) = name.strip_prefix('@').filter(|bare| !bare.contains('/')) {
            spellings = vec![bare.to_owned()];
        }
        spellings.dedup();
        Self { spellings, owner, words: name_words(telling) }
    }

    /// Whether a text has any spelling, even inside a longer word. It is the cheap test before all others.
    pub fn may_be_in(&self, text: &[u8]) -> bool {
        self.spellings.iter().any(|spelling| memmem::find(text, spelling.as_bytes()).is_some())
    }

    /// Whether a file is called by this name, as a module or a component is.
    pub fn names_file(&self, path: &str) -> bool {
        let stem = file_name(path).rsplit_once('.').map(|(stem, _)| stem);
        self.owner.is_none() && stem == Some(self.spellings[0].trim_start_matches('/'))
    }

    /// Whether a text has all the words of the name, in any order and letter case.
    pub fn is_suggested_by(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        // The singular of "policies" ends in a letter that the plural lacks.
        self.words.iter().all(|word| text.contains(word.as_str()))
    }

    /// Whether one name in a line does so, as `WithDryRun` does for `--dry-run`.
    fn is_spelled_in(&self, line: &str) -> bool {
        let mut names = line.split(|c: char| !c.is_alphanumeric() && !"_-.:/".contains(c));
        self.is_suggested_by(line) && names.any(|name| self.is_suggested_by(name))
    }

    /// Whether a changed line has the name in any spelling, perhaps with the help of its path.
    pub fn is_touched(&self, path: &str, lines: &LineDiff) -> bool {
        lines.added.iter().chain(&lines.removed).any(|line| self.is_spelled_in(line))
            || self.words.len() > 1 && lines.added.iter().any(|line| self.is_qualified(path, line))
    }

    /// Whether a changed line stands in a block that has the name. `after` is the file's new version.
    pub fn is_around(&self, path: &str, lines: &LineDiff, after: &[u8]) -> bool {
        /// The most hunks of a file whose blocks are looked at.
        const MOST_HUNKS: usize = 200;
        self.may_be_in(after) && {
            let settings = Settings::new(path, after);
            let start = |hunk: &Hunk| hunk.new.clone().find(|&line| !settings.line(line).is_empty());
            let starts = lines.hunks.iter().take(MOST_HUNKS).map(|hunk| start(hunk).unwrap_or(hunk.new.start));
            starts.flat_map(|line| settings.owners(line)).any(|owner| self.may_be_in(owner.as_bytes()))
        }
    }

    /// Whether the name is a folder's and a line's together, as `AuditStore` is for `type Store` in `audit/`.
    fn is_qualified(&self, path: &str, line: &str) -> bool {
        let is_folder = |folder: &str| stem(folder).eq_ignore_ascii_case(&self.words[0]);
        path.split('/').any(is_folder) && self.is_suggested_by(&format!("{} {line}", self.words[0]))
    }

    /// The places at which a file has the name.
    pub fn find<'t>(&self, path: &str, file: &Searched<'t>) -> Vec<Occurrence<'t>> {
        let mut found = Vec::new();
        for (place, spelling) in self.spellings.iter().enumerate() {
            let is_exact = place == 0 || !self.spellings[0].starts_with(['-', '/']);
            if place == 0 || self.has_owner(path, file) {
                found.extend(
                    file.find(spelling).into_iter().filter(|it| is_exact || it.role >= Role::Binding || it.is_quoted),
                );
            }
        }
        found
    }

    /// The line of a definition that the old version lacks, or has with another text.
    pub fn edited_definition(&self, path: &str, [before, after]: &[Searched<'_>; 2]) -> Option<u32> {
        /// More definitions of one name than this are not compared.
        const MOST: usize = 20;
        let (name, is_definition) = (self.spellings.last()?, |it: &Occurrence<'_>| it.role == Role::Definition);
        self.has_owner(path, after).then_some(())?;
        let old: Vec<&[u8]> = before.skim(name).filter(is_definition).take(MOST).map(|it| before.block(&it)).collect();
        let mut new = after.skim(name).filter(is_definition).take(MOST);
        new.find(|it| !old.contains(&after.block(it)) && after.is_code(it)).map(|it| after.line_of(&it))
    }

    fn has_owner(&self, path: &str, file: &Searched<'_>) -> bool {
        self.owner.as_ref().is_none_or(|owner| file.has(owner) || path.contains(owner.as_str()))
    }

    /// The strongest place at which the version of that `side` has the name more often than the other does.
    pub fn difference(&self, path: &str, side: Side, [before, after]: &[Searched<'_>; 2]) -> Option<Sighting> {
        let (own, other) = if side == Side::After { (after, before) } else { (before, after) };
        // Most files that have the name have it on the same lines as before, and need no lexing.
        let is_as_before =
            |name: &String| own.skim(name).map(|it| it.context).eq(other.skim(name).map(|it| it.context));
        if self.spellings.iter().all(is_as_before) {
            return None;
        }
        let found = Some(self.find(path, own)).filter(|found| !found.is_empty())?;
        let known = self.find(path, other);
        let at_least = |all: &[Occurrence<'_>], role| all.iter().filter(|it| it.role >= role).count();
        let floors = [Role::Definition, Role::Binding, Role::Text, Role::Remark];
        let floor = floors.into_iter().find(|&role| at_least(&found, role) > at_least(&known, role))?;
        let mut contexts: FxHashMap<&[u8], isize> = FxHashMap::default();
        known.iter().for_each(|it| *contexts.entry(it.context).or_default() += 1);
        let mut is_new = |it: &&Occurrence<'_>| {
            contexts.get_mut(it.context).is_none_or(|left| std::mem::replace(left, *left - 1) <= 0)
        };
        // A line that was only edited is not what makes the count differ, so a stronger role than the floor's is passed over.
        let is_of_floor =
            |it: &&Occurrence<'_>| it.role >= floor && (floor >= Role::Binding || it.role < Role::Binding);
        let place = found.iter().filter(is_of_floor).find(&mut is_new)?;
        Some(Sighting { line: own.line_of(place), role: place.role, elsewhere: known.iter().map(|it| it.role).max() })
    }
}
