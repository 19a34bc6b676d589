//! A file on disk that the staged lines name, and that the commit lacks.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::on_disk::{
    is_code, is_fit_to_add, is_ignored_by_chance, is_same_language, parent_has, staged_code, staged_defines,
    untracked_in,
};
use super::unstaged::needed;
use super::{MOST_EVIDENCE_LINES, git_add};
use crate::files::file_mentions::{FileMention, is_compound, is_writing, name_key};
use crate::files::{Role, Searched, paths};
use crate::model::path::{bare_name, components, file_name, folder_of, is_within, join};
use crate::model::wording::some_of;
use crate::model::{Change, EvidenceLine, LeftOut, LineDiff, Location, Remedy, Severity, Side, WorkTree};
use crate::rules::versions::text;
use crate::rules::{Case, Check, Rule, Rulings};

pub static RULE: Rule = Rule {
    id: "forgotten/untracked",
    severity: Some(Severity::Warning),
    summary: "A file on disk that the staged lines name, and that the commit lacks.",
    doc: "\
It needs the work tree, so it runs only in the hook and in `check --message`. It reads any language.

    ReceiptSender.new(order).call       <- app/services/receipt_sender.rb is untracked

A line names a file by its name, by the end of its path, or by its stem in any spelling of case, if that word is new to
the project. It also needs a file in its own folder that alone defines a name which it uses with no import.
Code that a broad pattern of `.gitignore` hides counts if the line gives its folder too.

It leaves alone documents and comments, a name that a tracked file fits as well, a file that the line writes, secrets,
and what tools make.

Remedy: run the `git add` that the finding gives. If the file is to stay out, ignore it by name.",
    check: Check::Change(check),
};

/// The most files of one name that are considered, and the most pairs of a mention and a file that are examined.
const MOST_OF_A_NAME: usize = 20;
const MOST_EXAMINED: usize = 100;

/// A mention in a staged file, and a file or folder on disk that has its name.
struct Match<'a> {
    from: &'a Change,
    mention: FileMention<'a>,
    path: String,
}

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let Some(disk) = case.evidence.work_tree() else { return };
    let staged = staged_code(case);
    if staged.is_empty() || disk.untracked().is_empty() && disk.ignored().is_empty() {
        return;
    }
    let mut matches = matches(case, disk, &staged);
    let folders: FxHashSet<&str> =
        staged.iter().filter(|it| is_code(&it.0.path)).map(|it| folder_of(&it.0.path)).collect();
    let is_beside = |path: &&String| folders.contains(folder_of(path)) && is_code(path);
    let defining = needed(case, disk, staged.clone(), disk.untracked().iter().filter(is_beside).collect());
    if matches.is_empty() && defining.is_empty() {
        return;
    }
    // `forgotten/file` says more of the references that it can follow.
    let mut known = super::file::reported_paths(case);
    let keys: FxHashSet<u64> = matches.iter().map(|it| name_key(it.mention.name)).collect();
    let has_same_name =
        |name: &[u8]| str::from_utf8(name).is_ok_and(|name| keys_of(name).any(|key| keys.contains(&key)));
    let tracked = case.evidence.find(Side::After, &has_same_name).unwrap_or_default();
    matches.retain(|it| !tracked.iter().any(|(other, _)| it.may_mean(other)));
    matches.sort_by_cached_key(|it| std::cmp::Reverse(it.fit(&it.path)));
    let (mut found, mut answered) = (Vec::new(), FxHashSet::default());
    for it in &matches {
        let is_known = it.files(disk).iter().any(|file| known.iter().any(|known| is_within(file, known)));
        if !answered.contains(&(&it.from.path, it.mention))
            && !is_known
            && let Some(line) = it.line_of_use(case, disk, &staged)
        {
            known.push(it.path.clone());
            answered.insert((&it.from.path, it.mention));
            let proof = EvidenceLine::at(Location::new(&it.from.path, line), format!("names {}", it.mention.name));
            found.push((it.path.as_str(), it.files(disk).iter().map(String::as_str).collect(), proof));
        }
    }
    let is_new = |path: &str| {
        !known.iter().any(|known| is_within(path, known))
            && case.evidence.entry(Side::Before, path) == Some(None)
            && is_fit_to_add(disk, path)
    };
    found.extend(defining.into_iter().filter(|it| is_new(it.0)).map(|(path, proof)| (path, vec![path], proof)));
    for (left_out, state) in [(LeftOut::Untracked, "not staged"), (LeftOut::Ignored, "ignored")] {
        let group: Vec<_> = found.iter().filter(|(path, ..)| disk.left_out(path) == Some(left_out)).collect();
        let paths: Vec<&str> = group.iter().flat_map(|(_, files, _)| files).copied().collect();
        if !paths.is_empty() {
            let verb = if paths.len() == 1 { "is" } else { "are" };
            let message = format!("names {}, which {verb} on disk but {state}", some_of(&paths, 3));
            let finding = rulings.flag(Severity::Warning, message);
            finding.evidence_lines(group.iter().take(MOST_EVIDENCE_LINES).map(|(.., proof)| proof.clone()));
            finding.help(git_add(case, &paths, left_out == LeftOut::Ignored)).paths(paths).remedy(Remedy::Stage);
        }
    }
}

/// The keys by which a file is named: with its extension and without.
fn keys_of(path: &str) -> impl Iterator<Item = u64> {
    let (name, stem) = (file_name(path), bare_name(path));
    [name_key(name)].into_iter().chain((stem != name && !name.starts_with('.')).then(|| name_key(stem)))
}

/// Pairs the mentions in the added lines with what is on disk, by name alone. It reads no file.
fn matches<'a>(case: &Case<'_>, disk: &dyn WorkTree, staged: &'a [(&'a Change, Rc<LineDiff>)]) -> Vec<Match<'a>> {
    let (ignored_folders, ignored_files): (Vec<&str>, Vec<&str>) =
        disk.ignored().iter().map(String::as_str).partition(|path| path.ends_with('/'));
    let mut folders: Vec<&str> = disk.untracked().iter().map(|path| folder_of(path)).collect();
    folders.sort_unstable();
    folders.dedup();
    let mut by_key: FxHashMap<u64, Vec<&str>> = FxHashMap::default();
    for path in disk.untracked().iter().map(String::as_str).chain(folders).chain(ignored_files) {
        keys_of(path).for_each(|key| by_key.entry(key).or_default().push(path));
    }
    let mut ignored_by_name: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
    for folder in ignored_folders.iter().map(|folder| folder.trim_end_matches('/')) {
        ignored_by_name.entry(file_name(folder)).or_default().push(folder);
    }
    // git does not list what an ignored folder holds, so the folders of the mention say where to look.
    let in_ignored_folders = |mention: &FileMention<'_>| {
        let (written, key) = (mention.folders(), name_key(mention.name));
        let names: Vec<&str> = components(&written).collect();
        let places = (0..names.len()).flat_map(|at| {
            let starts = ignored_by_name.get(names[at]).into_iter().flatten().take(MOST_OF_A_NAME);
            let below = names[at + 1..].join("/");
            starts.filter(|folder| !is_made_here(case, folder)).filter_map(move |folder| join(folder, &below))
        });
        places
            .flat_map(|folder| disk.list(&folder))
            .filter(|path| keys_of(path).any(|it| it == key))
            .collect::<Vec<_>>()
    };
    let mut found = Vec::new();
    for (from, lines) in staged {
        let mut seen = FxHashSet::default();
        let mentions = lines.added.iter().flat_map(|line| FileMention::all_in(line));
        for mention in mentions.filter(|mention| seen.insert(*mention)) {
            let listed = by_key.get(&name_key(mention.name)).into_iter().flatten().take(MOST_OF_A_NAME);
            let paths = listed.map(|&path| path.to_owned()).chain(in_ignored_folders(&mention));
            found.extend(paths.map(|path| Match { from, mention, path }).filter(|it| it.is_likely(case, disk)));
            if found.len() >= MOST_EXAMINED {
                return found;
            }
        }
    }
    found
}

/// Whether an ignored folder lies where a build or a package manager would make it: at the root or beside a manifest.
fn is_made_here(case: &Case<'_>, folder: &str) -> bool {
    let beside = folder_of(folder);
    beside.is_empty() || case.evidence.folder(Side::After, beside).is_none_or(|it| it.has(paths::is_manifest))
}

impl Match<'_> {
    /// The file, or those of the folder.
    fn files<'d>(&'d self, disk: &'d dyn WorkTree) -> &'d [String] {
        Some(untracked_in(disk, &self.path)).filter(|it| !it.is_empty()).unwrap_or(std::slice::from_ref(&self.path))
    }

    /// How well a path suits the mention: whether its folders lead there, and then how near it is.
    fn fit(&self, path: &str) -> (bool, usize) {
        let shared = components(folder_of(path)).zip(components(folder_of(&self.from.path)));
        (self.mention.leads_to(&self.from.path, path), shared.take_while(|(one, other)| one == other).count())
    }

    /// Whether the mention may as well be of this tracked path.
    fn may_mean(&self, tracked: &str) -> bool {
        let has_name = keys_of(tracked).any(|key| key == name_key(self.mention.name));
        let is_path = self.mention.has_extension() || self.fit(&self.path).0;
        has_name && (!is_path || self.fit(tracked) >= self.fit(&self.path))
    }

    /// What can be told from the paths alone.
    fn is_likely(&self, case: &Case<'_>, disk: &dyn WorkTree) -> bool {
        let (path, name) = (self.path.as_str(), self.mention.name);
        let is_tracked = |side, path| case.evidence.entry(side, path) != Some(None);
        let (leads_there, inside) = (self.fit(path).0, untracked_in(disk, path));
        let is_named = if disk.untracked().binary_search(&self.path).is_err() && inside.is_empty() {
            // A file of the same stem beside an ignored one is its source.
            let source = case.evidence.folder(Side::After, folder_of(path));
            leads_there
                && is_ignored_by_chance(case, path)
                && source.is_some_and(|folder| !folder.has(|other| bare_name(other) == bare_name(path)))
        } else if !inside.is_empty() {
            // Folders are often named after the routes that they serve or test.
            !self.mention.written.starts_with('/')
                && (leads_there || is_compound(name))
                && inside.iter().any(|file| is_same_language(file, &self.from.path))
        } else if self.mention.has_extension() {
            // A test makes up plain names, and keeps its real data among the tests.
            let is_made_up = paths::is_test(&self.from.path)
                && !paths::is_test(path)
                && !paths::is_fixture(path)
                && folder_of(path) != folder_of(&self.from.path);
            let is_plain = self.mention.written == name && is_tracked(Side::After, folder_of(path));
            leads_there || is_compound(name) || is_plain && !is_made_up
        } else {
            leads_there || is_compound(name) || is_same_language(path, &self.from.path)
        };
        // What the commit untracks is meant to stay on disk.
        is_named && !is_tracked(Side::Before, path) && paths::generated::by_name(path).is_none()
    }

    /// The line on which the staged file uses the file on disk, if it does.
    fn line_of_use(&self, case: &Case<'_>, disk: &dyn WorkTree, staged: &[(&Change, Rc<LineDiff>)]) -> Option<u32> {
        let (from, FileMention { written, name }) = (self.from.path.as_str(), self.mention);
        let (before, after) = (text(case, from, self.from.old)?, text(case, from, self.from.new)?);
        Searched::new(from, &before).skim(written).next().is_none().then_some(())?;
        let file = Searched::new(from, &after);
        let place = file.find(written).into_iter().find(|it| it.role > Role::Remark)?;
        let (path, stem) = (self.path.as_str(), bare_name(&self.path));
        let is_akin = self.files(disk).iter().any(|file| is_same_language(file, from));
        let is_used = if self.mention.has_extension() {
            is_code(path) || !is_writing(place.context)
        } else if self.fit(path).0 {
            // Between two languages, a path with no extension is a URL's.
            is_akin || !is_code(path) && !is_writing(place.context)
        } else if name == stem && !is_compound(name) && !name.starts_with(char::is_uppercase) {
            place.role == Role::Import
        } else {
            let is_its_name = if is_akin {
                place.role > Role::Text && !place.is_member && !staged_defines(case, staged, name)
            } else {
                // Code reaches any other file by a string or a tag. A variable is often named after the data it holds.
                let is_identifier = is_code(from) && !place.is_quoted && !name.contains('-');
                !is_identifier && name == stem.trim_start_matches('_') && !is_writing(place.context)
            };
            (is_compound(name) || name == stem) && is_its_name && !parent_has(case, name, from)
        };
        (is_used && is_fit_to_add(disk, &self.path)).then(|| file.line_of(&place))
    }
}
