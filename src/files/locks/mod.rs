//! Whether a lock file has followed a change to its manifest.

mod lock_files;
mod manifests;
mod ranges;
mod workspace;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::value::is_version_range;
use crate::model::path::{ancestors, child, file_name, folder_of, join};
use crate::model::{Cache, Change, Commit, Entry, Evidence, Id, Side, without_shared_ends};

/// A package manager.
pub struct Manager {
    manifest: &'static str,
    lock: &'static str,
    /// What brings the lock file up to date, and changes nothing else.
    pub command: &'static str,
    /// Whether one lock file serves the manifests in the folders below it too.
    has_workspaces: bool,
    asks: fn(&[u8]) -> Option<Asked>,
    /// What the lock file records for one manifest; `None` if it does not know that manifest.
    holds: fn(&[u8], &Member<'_>) -> Option<Locked>,
}

#[rustfmt::skip]
static MANAGERS: &[Manager] = &[
    row("package.json", "package-lock.json", "npm install --package-lock-only", true, manifests::npm, lock_files::npm),
    row("package.json", "npm-shrinkwrap.json", "npm install --package-lock-only", true, manifests::npm, lock_files::npm),
    row("package.json", "pnpm-lock.yaml", "pnpm install --lockfile-only", true, manifests::npm, lock_files::pnpm),
    row("pnpm-workspace.yaml", "pnpm-lock.yaml", "pnpm install --lockfile-only", false, manifests::pnpm_catalogs, lock_files::pnpm_catalogs),
    row("package.json", "yarn.lock", "yarn install", true, manifests::npm, lock_files::yarn),
    row("package.json", "bun.lock", "bun install", true, manifests::npm, lock_files::bun),
    row("package.json", "bun.lockb", "bun install", false, manifests::npm, lock_files::binary_bun),
    row("Cargo.toml", "Cargo.lock", "cargo update --workspace", true, manifests::cargo, lock_files::cargo),
    row("pyproject.toml", "uv.lock", "uv lock", true, manifests::python, lock_files::uv),
    row("pyproject.toml", "poetry.lock", "poetry lock", false, manifests::poetry, lock_files::poetry),
    row("go.mod", "go.sum", "go mod tidy", false, manifests::go, lock_files::go),
    row("Gemfile", "Gemfile.lock", "bundle lock", false, manifests::bundler, lock_files::bundler),
    row("composer.json", "composer.lock", "composer update --minimal-changes", false, manifests::composer, lock_files::composer),
];

const fn row(
    manifest: &'static str,
    lock: &'static str,
    command: &'static str,
    has_workspaces: bool,
    asks: fn(&[u8]) -> Option<Asked>,
    holds: fn(&[u8], &Member<'_>) -> Option<Locked>,
) -> Manager {
    Manager { manifest, lock, command, has_workspaces, asks, holds }
}

/// What a manifest says that a lock file may record.
#[derive(Default, PartialEq)]
struct Asked {
    name: String,
    /// The package's own.
    version: Option<String>,
    requirements: BTreeSet<Requirement>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Requirement {
    name: String,
    /// The versions that it admits; empty for any.
    range: String,
    /// Whether a lock file that is in step may lack it.
    optional: bool,
    /// The section of a `package.json` that it stands in; empty for other manifests.
    section: &'static str,
}

impl Requirement {
    fn new(name: impl Into<String>, range: impl Into<String>, optional: bool) -> Self {
        Self { name: name.into(), range: range.into(), optional, section: "" }
    }
}

/// The manifests in which [`own_version`] can find one.
pub const VERSIONED_MANIFESTS: [&str; 4] = ["package.json", "Cargo.toml", "pyproject.toml", "composer.json"];

/// What a manifest says to each manager that reads such a file.
fn readings(path: &str, content: &[u8]) -> impl Iterator<Item = Asked> {
    type Reader = fn(&[u8]) -> Option<Asked>;
    let readers: &[Reader] = match file_name(path) {
        "pyproject.toml" => &[manifests::python, manifests::poetry],
        name if name.starts_with("requirements") && name.ends_with(".txt") => &[manifests::pip],
        name => MANAGERS.iter().find(|it| it.manifest == name).map_or(&[], |it| std::slice::from_ref(&it.asks)),
    };
    readers.iter().filter_map(move |read| read(content))
}

/// The version that a manifest gives its own package.
pub fn own_version(path: &str, content: &[u8]) -> Option<String> {
    let of_poetry = || super::data::toml(content)?["tool"]["poetry"]["version"].as_str().map(str::to_owned);
    readings(path, content).next()?.version.or_else(|| of_poetry().filter(|_| file_name(path) == "pyproject.toml"))
}

/// The range that a manifest asks for of each package; `None` if it is of an unknown kind or cannot be parsed.
pub fn dependencies(path: &str, content: &[u8]) -> Option<BTreeMap<String, String>> {
    let mut ranges: BTreeMap<String, String> = BTreeMap::new();
    for Requirement { name, range, section, .. } in readings(path, content).last()?.requirements {
        if section == manifests::PEERS {
            continue;
        }
        let all = ranges.entry(name).or_default();
        all.extend([if all.is_empty() { "" } else { " || " }, &range]);
    }
    // What the users of a package must have stands apart from the version that it is developed with.
    let package = (file_name(path) == "package.json").then(|| super::data::json(content)).flatten();
    let peers = package.iter().flat_map(|package| super::data::entries(&package[manifests::PEERS]));
    ranges.extend(peers.map(|(name, range)| (format!("{name} (peer)"), manifests::text(range))));
    Some(ranges)
}

/// A manifest, as its lock file knows it.
struct Member<'a> {
    name: &'a str,
    evidence: &'a dyn Evidence,
    /// The folder of the lock file.
    root: &'a str,
    /// From `root`.
    folder: &'a str,
    /// Whether the commit adds the manifest.
    is_new: bool,
}

/// What a lock file records for one manifest.
#[derive(Default)]
struct Locked {
    own_versions: Vec<String>,
    /// By the name of a package.
    pins: FxHashMap<String, Vec<String>>,
    kind: Pins,
    /// Whether `pins` has only what the manifest asks for, so that a removal shows too.
    only_direct: bool,
    /// The requirements of which this lock file tells nothing.
    omits: Option<fn(&Requirement) -> bool>,
    /// By the name of a package, where a move to another section makes the lock file out of date.
    sections: FxHashMap<String, &'static str>,
    /// The folders of the workspace's members, where a new one makes the lock file out of date.
    members: Vec<String>,
}

#[derive(Default, PartialEq)]
enum Pins {
    /// Copies of the manifest's ranges. An empty one stands for any.
    #[default]
    Ranges,
    /// The versions chosen, which must lie in Cargo's ranges.
    CargoVersions,
    /// The versions chosen, which must lie in npm's ranges. Where there is none, a copy of the range.
    NpmVersions,
    /// Only the names can be compared, but the file has a digest of the requirements, and so changes with any of them.
    Digested,
}

impl Locked {
    fn omits(&self, requirement: &Requirement) -> bool {
        self.omits.is_some_and(|omits| omits(requirement))
    }

    /// The section in which the lock file has a package, if the manifest asks for it in another.
    fn other_section(&self, requirement: &Requirement) -> Option<&str> {
        // A peer is installed as a plain dependency.
        let section = if requirement.section == manifests::PEERS { "dependencies" } else { requirement.section };
        self.sections.get(&requirement.name).copied().filter(|&locked| locked != section)
    }

    fn meets(&self, requirement: &Requirement) -> bool {
        let range = &requirement.range;
        let fits = |pin: &String| match (&self.kind, pin.parse()) {
            (Pins::NpmVersions, Ok(version)) => ranges::npm_admits(range, &version) != Some(false),
            (Pins::Ranges | Pins::NpmVersions, _) => pin.is_empty() || pin == range,
            (Pins::CargoVersions, Ok(version)) => {
                semver::VersionReq::parse(range).ok().is_none_or(|range| range.matches(&version))
            }
            _ => true,
        };
        let is_pinned = self.pins.get(&requirement.name).map_or(requirement.optional, |pins| pins.iter().any(fits));
        self.omits(requirement) || is_pinned && self.other_section(requirement).is_none()
    }
}

/// A lock file that matched its manifest, and that a commit leaves out of date.
pub struct Behind {
    pub manager: &'static Manager,
    pub lock: String,
    /// What the manifest says and the lock file does not, a statement each.
    pub differences: Vec<String>,
    /// Whether all that differs is the package's own version, which some projects never carry over.
    pub only_version: bool,
    /// The manifests whose history shows whether the lock file usually follows: this one, or others if it is new.
    examples: Vec<String>,
}

/// Parsed manifests, by their id and their manager's two files. One commit's old version is the next one's new version.
pub struct Manifests(Cache<(Id, &'static str, &'static str), Option<Rc<Asked>>>);

impl Default for Manifests {
    fn default() -> Self {
        Self(Cache::new(200))
    }
}

impl Manager {
    fn read(&self, evidence: &dyn Evidence, known: &Manifests, path: &str, entry: Option<Entry>) -> Option<Rc<Asked>> {
        let entry = entry.filter(Entry::is_file)?;
        let content = evidence.content(path, entry)?;
        known.0.get_or((entry.id, self.manifest, self.lock), || (self.asks)(&content).map(Rc::new))
    }

    /// The lock files of this manager that may serve a manifest, the nearest first.
    fn locks_of(&self, evidence: &dyn Evidence, manifest: &str) -> Vec<(String, Entry)> {
        // Go's workspaces keep the sums that their modules lack.
        let has = |folder| join(folder, "go.work").is_some_and(|path| evidence.entry(Side::After, &path) != Some(None));
        if self.lock == "go.sum" && ancestors(manifest).any(has) {
            return Vec::new();
        }
        let folders = ancestors(manifest).take(if self.has_workspaces { usize::MAX } else { 1 });
        let lock_in = |folder| {
            let path = child(folder, self.lock);
            let entry = evidence.entry(Side::After, &path)?.filter(Entry::is_file)?;
            Some((path, entry))
        };
        folders.filter_map(lock_in).collect()
    }
}

/// How many members of a workspace are looked at for a new one. Each takes a walk through the history.
const MOST_EXAMPLES: usize = 4;

/// The lock files that a change to a manifest leaves behind.
pub fn left_behind(evidence: &dyn Evidence, known: &Manifests, change: &Change) -> Vec<Behind> {
    // Only pnpm's lock file is known to need each new member of a workspace.
    let is_new = change.old.is_none();
    let managers = MANAGERS.iter().filter(|manager| manager.manifest == file_name(&change.path));
    let managers = managers.filter(|manager| !is_new || manager.lock == "pnpm-lock.yaml");
    let locks: Vec<_> = managers.map(|manager| (manager, manager.locks_of(evidence, &change.path))).collect();
    let moves = |lock: &str, entry| evidence.entry(Side::Before, lock) != Some(Some(entry));
    // If a workspace's lock file changes, an unchanged one further down is unused.
    let moved = locks.iter().flat_map(|(_, locks)| locks).filter(|(lock, entry)| moves(lock, *entry));
    let live = moved.map(|(lock, _)| folder_of(lock).len()).min();
    let behind = locks.iter().filter_map(|&(manager, ref locks)| {
        let &(ref lock, entry) = locks.first()?;
        live.is_none_or(|live| folder_of(lock).len() <= live).then_some(())?;
        // A lock file that moves can only lack the package's own version.
        let moves = moves(lock, entry);
        (!moves || may_change_version(evidence, change)?).then_some(())?;
        let (old, new) = (
            if is_new { Rc::default() } else { manager.read(evidence, known, &change.path, change.old)? },
            manager.read(evidence, known, &change.path, change.new)?,
        );
        (old.version != new.version || !moves && old.requirements != new.requirements).then_some(())?;
        let content = evidence.content(lock, entry)?;
        // Lock files are large. One that changes is parsed only if it has no trace of the new version.
        let has_version =
            |version: &String| memchr::memmem::find(&content, format!("\"{version}\"").as_bytes()).is_some();
        (!moves || !new.version.as_ref().is_none_or(has_version)).then_some(())?;
        let root = folder_of(lock);
        let folder = folder_of(&change.path)[root.len()..].trim_start_matches('/');
        let locked = (manager.holds)(&content, &Member { name: &old.name, evidence, root, folder, is_new })?;
        let mut differences = if moves { Vec::new() } else { unmet(&old, &new, &locked) };
        let only_version = differences.is_empty();
        if let (Some(old), Some(new)) = (&old.version, &new.version)
            && locked.own_versions.contains(old)
            && !locked.own_versions.contains(new)
        {
            differences.push(format!("gives the package the version {new}; the lock file still has {old}"));
        }
        let others =
            locked.members.iter().take(MOST_EXAMPLES).filter_map(|it| join(root, &child(it, manager.manifest)));
        let examples = if is_new { others.collect() } else { vec![change.path.clone()] };
        (!differences.is_empty()).then(|| Behind { manager, lock: lock.clone(), differences, only_version, examples })
    });
    behind.collect()
}

/// Whether a lock file records all that its manifest has changed since the parent.
pub fn has_caught_up(evidence: &dyn Evidence, manifest: &str, lock: &str, entry: Entry) -> Option<bool> {
    let manager = MANAGERS.iter().find(|manager| manager.lock == file_name(lock))?;
    let read = |side| match evidence.entry(side, manifest)? {
        None => Some(Rc::default()),
        entry => manager.read(evidence, &Manifests::default(), manifest, entry),
    };
    let (old, new, root) = (read(Side::Before)?, read(Side::After)?, folder_of(lock));
    let folder = folder_of(manifest)[root.len()..].trim_start_matches('/');
    let member = Member { name: &new.name, evidence, root, folder, is_new: false };
    let locked = (manager.holds)(&evidence.content(lock, entry)?, &member)?;
    let is_dropped = |it: &&Requirement| !it.optional && new.requirements.iter().all(|kept| kept.name != it.name);
    let keeps_dropped = old.requirements.iter().filter(is_dropped).any(|it| locked.pins.contains_key(&it.name));
    let has_version = |version: &String| locked.own_versions.is_empty() || locked.own_versions.contains(version);
    Some(
        new.requirements.difference(&old.requirements).all(|it| locked.meets(it))
            && !(locked.only_direct && keeps_dropped)
            && (old.version == new.version || new.version.as_ref().is_none_or(has_version)),
    )
}

/// False if no line of a manifest that may differ has the key of a version. That is much quicker than parsing it.
fn may_change_version(evidence: &dyn Evidence, change: &Change) -> Option<bool> {
    let read = |entry: Option<Entry>| evidence.content(&change.path, entry.filter(Entry::is_file)?);
    let (old, new) = (read(change.old)?, read(change.new)?);
    let (_, old, new) = without_shared_ends(&old, &new);
    Some([old, new].iter().any(|lines| memchr::memmem::find(lines, b"version").is_some()))
}

/// The changed requirements that a lock file does not show, provided that it showed the old ones.
fn unmet(old: &Asked, new: &Asked, locked: &Locked) -> Vec<String> {
    /// Overrides and patches make a lock file that is in step differ in up to one requirement of this many.
    const ONE_IN: usize = 10;
    let differing: FxHashSet<&str> =
        old.requirements.iter().filter(|it| !locked.meets(it)).map(|it| it.name.as_str()).collect();
    if differing.len() * ONE_IN > old.requirements.len() {
        return Vec::new();
    }
    let is_digested = locked.kind == Pins::Digested;
    let (had, has): (FxHashSet<_>, FxHashSet<_>) =
        (old.requirements.iter().map(|it| &it.name).collect(), new.requirements.iter().map(|it| &it.name).collect());
    let added = new.requirements.difference(&old.requirements).filter(|it| !differing.contains(it.name.as_str()));
    let added = added.filter(|it| !locked.meets(it) || is_digested && had.contains(&it.name)).map(|it| {
        // In place of a version there may be an address with a login.
        let asked = if is_version_range(&it.range) { format!("{} {}", it.name, it.range) } else { it.name.clone() };
        match (locked.other_section(it), locked.pins.get(&it.name).map(Vec::as_slice)) {
            (Some(section), _) => format!("has {} in {}; the lock file still has it in {section}", it.name, it.section),
            (_, Some([pin])) if is_version_range(pin) => format!("asks for {asked}; the lock file still has {pin}"),
            (_, Some([_])) => format!("asks for {asked}; the lock file still has another version"),
            _ => format!("asks for {asked}, which the lock file lacks"),
        }
    });
    let dropped = old.requirements.iter().filter(|it| !it.optional && !locked.omits(it) && !has.contains(&it.name));
    let dropped = dropped.filter(|it| (locked.only_direct || is_digested) && locked.pins.contains_key(&it.name));
    added.chain(dropped.map(|it| format!("drops {}, which the lock file still has", it.name))).collect()
}

impl Behind {
    /// For each earlier commit that changed a manifest in the same way: whether the lock file changed with it.
    /// `history` runs from the parent along first parents.
    pub fn precedents<C: AsRef<Commit>, H: Iterator<Item = C>>(
        &self,
        evidence: &dyn Evidence,
        known: &Manifests,
        history: impl Fn() -> H,
    ) -> impl Iterator<Item = bool> {
        self.examples.iter().flat_map(move |manifest| self.precedents_of(evidence, known, manifest, history()))
    }

    /// The same for one manifest, back to where it or the lock file begins.
    fn precedents_of<C: AsRef<Commit>>(
        &self,
        evidence: &dyn Evidence,
        known: &Manifests,
        manifest: &str,
        history: impl Iterator<Item = C>,
    ) -> impl Iterator<Item = bool> {
        let mut later: Option<(Entry, C)> = None;
        let steps = history.map_while(move |commit| {
            let lock = |commit: &C| evidence.entry_in(commit.as_ref().id, &self.lock)?;
            let old = evidence.entry_in(commit.as_ref().id, manifest)??;
            let mut moved = None;
            if let Some((new, child)) = later.take().filter(|(new, _)| *new != old) {
                let (lock_before, read) =
                    (lock(&commit)?, |entry| self.manager.read(evidence, known, manifest, Some(entry)));
                let is_alike = |(old, new): &(Rc<Asked>, Rc<Asked>)| {
                    if self.only_version { old.version != new.version } else { old.requirements != new.requirements }
                };
                moved = read(old).zip(read(new)).filter(is_alike).map(|_| lock(&child) != Some(lock_before));
            }
            later = Some((old, commit));
            Some(moved)
        });
        steps.flatten()
    }
}
