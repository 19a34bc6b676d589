//! Where the files are that tools and project files name.

use super::Memory;
use super::tree::Tree;
use crate::files::{Content, language};
use crate::model::path::{ancestors, extension, file_name, folder_of, join};

/// The file that refers to another.
pub struct Site<'a> {
    pub path: &'a str,
    pub tree: &'a Tree<'a>,
    pub memory: &'a Memory,
}

/// The places where a target may be. Any one of them will do.
#[derive(Default)]
pub struct Wanted {
    /// The likeliest first.
    pub paths: Vec<String>,
    /// Whether a folder at one of the paths does not count.
    pub only_files: bool,
    /// The ends of paths that count wherever they are, for a search path that only the build knows.
    pub ends: Vec<String>,
    pub origin: Origin,
}

/// Whether a target that is nowhere should have been in the repository.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Origin {
    #[default]
    Local,
    /// It may be a library's, unless the parent commit has it.
    Unknown,
    /// It is local if the tree has its source file, or has all else that the file includes and no submodule to hold it.
    LikeItsNeighbours,
    /// It is local if the tree has the folder of one of its `ends`, in a place where a compiler would look.
    LikeItsFolder,
}

impl Wanted {
    /// A target in each of the folders, with each of the endings.
    pub fn new<S: AsRef<str>>(folders: impl IntoIterator<Item = S>, target: &str, endings: &[&str]) -> Option<Self> {
        // Absolute paths, addresses, patterns and whatever is filled in later.
        if target.starts_with(['/', '~', '-']) || target.contains(|c| "$*?{}%:<>|&=\\\n".contains(c)) {
            return None;
        }
        let mut paths = Vec::new();
        for stem in folders.into_iter().filter_map(|folder| join(folder.as_ref(), target)) {
            let path = |ending: &str| {
                [stem.as_str(), if stem.is_empty() { ending.trim_start_matches('/') } else { ending }].concat()
            };
            paths.extend(endings.iter().copied().map(path));
        }
        (!paths.is_empty()).then(|| Self { paths, ..Self::default() })
    }

    pub fn or_anywhere(mut self, end: &str) -> Self {
        self.ends.push(end.split('/').filter(|name| !matches!(*name, "" | "." | "..")).collect::<Vec<_>>().join("/"));
        self
    }

    pub fn local_if(self, is_local: bool) -> Self {
        Self { origin: if is_local { Origin::Local } else { Origin::Unknown }, ..self }
    }

    pub fn only_files(self) -> Self {
        Self { only_files: true, ..self }
    }
}

impl Site<'_> {
    pub fn folder(&self) -> &str {
        folder_of(self.path)
    }

    /// Each folder above the file, and in each the folders with these names.
    pub fn around(&self, names: &[&str]) -> Vec<String> {
        ancestors(self.path).flat_map(|folder| names.iter().filter_map(|name| join(folder, name))).collect()
    }
}

pub fn beside(site: &Site<'_>, target: &str) -> Option<Wanted> {
    Wanted::new([site.folder()], target, &[""])
}

/// From the file's folder or from one above it.
pub fn above(site: &Site<'_>, target: &str) -> Option<Wanted> {
    let mut wanted = beside(site, target).and(Wanted::new(ancestors(site.path), target, &[""]))?;
    wanted.paths.sort_by_cached_key(|path| !site.tree.has_folder(folder_of(path)));
    Some(wanted)
}

/// From a folder that is set elsewhere.
pub fn anywhere(site: &Site<'_>, target: &str) -> Option<Wanted> {
    Some(above(site, target)?.or_anywhere(target))
}

pub fn from_root(_: &Site<'_>, target: &str) -> Option<Wanted> {
    Wanted::new([""], target.trim_start_matches('/'), &[""])
}

pub fn windows(site: &Site<'_>, target: &str) -> Option<Wanted> {
    beside(site, &target.replace('\\', "/")).filter(|_| !target.contains([';', '@']))
}

pub fn file_url(site: &Site<'_>, target: &str) -> Option<Wanted> {
    Wanted::new([site.folder()], target.strip_prefix("file://")?, &["/Chart.yaml"])
}

pub fn helm_template(site: &Site<'_>, target: &str) -> Option<Wanted> {
    above(site, target.trim_start_matches('/'))
}

pub fn nix(site: &Site<'_>, target: &str) -> Option<Wanted> {
    Wanted::new([site.folder()], target, if extension(target).is_empty() { &["", "/default.nix"] } else { &[""] })
}

pub fn terraform_module(site: &Site<'_>, target: &str) -> Option<Wanted> {
    // Provisioners and archives have a `source` too, which is a file.
    let is_module = (target.starts_with("./") || target.starts_with("../")) && extension(target).is_empty();
    Wanted::new([site.folder()], target, &["", "/main.tf"]).filter(|_| is_module)
}

/// Without `path.module`, a path starts at whichever root module uses this one.
pub fn terraform_file(site: &Site<'_>, target: &str) -> Option<Wanted> {
    match target.strip_prefix("${path.module}/") {
        Some(target) => beside(site, target),
        None => anywhere(site, target.trim_start_matches("${path.root}/")),
    }
}

pub fn kustomize(site: &Site<'_>, target: &str) -> Option<Wanted> {
    let is_remote = target.contains('/') && target.split('/').next().is_some_and(|host| extension(host).len() > 1);
    let target = target.rsplit('=').next().filter(|_| !is_remote && !target.contains([':', '?']))?;
    let endings = ["/kustomization.yaml", "/kustomization.yml", "/Kustomization", ""];
    let endings = if extension(target).is_empty() { endings } else { ["", endings[0], endings[1], endings[2]] };
    Some(Wanted::new([site.folder()], target, &endings)?.only_files())
}

/// A volume such as `./nginx.conf:/etc/nginx.conf`. Docker makes a missing folder itself, and services keep state in JSON.
pub fn mounted_file(site: &Site<'_>, volume: &str) -> Option<Wanted> {
    let (source, _) = volume.split_once(':')?;
    let is_written = source.starts_with('.') && language(source).is_some() && extension(source) != "json";
    Some(anywhere(site, source)?.local_if(is_written)).filter(|_| language(source).is_some())
}

/// The sources of a Dockerfile's `COPY`, unless they come from another image.
pub fn copied_files(first: &str, rest: &str) -> Vec<String> {
    let mut words: Vec<&str> = [first].into_iter().chain(rest.split_whitespace()).collect();
    if words.pop() == Some("\\") || words.iter().any(|word| word.starts_with("--from")) {
        words.clear();
    }
    words.into_iter().map(str::to_owned).collect()
}

/// Programs, archives and whole folders are often built before the image is.
pub fn build_context(site: &Site<'_>, target: &str) -> Option<Wanted> {
    let wanted = language(target).and_then(|_| anywhere(site, target))?;
    // The context may lie outside the repository, so the file's folder must be here.
    let is_local = site.tree.has_folder(folder_of(&wanted.paths[0]));
    Some(wanted.local_if(is_local))
}

/// A workflow or an action in the repository itself, which a job may have checked out into any folder.
pub fn action(site: &Site<'_>, target: &str) -> Option<Wanted> {
    let wanted = Wanted::new([""], target.trim_start_matches('/'), &["", "/action.yml"])?;
    let top = wanted.paths[0].split('/').next()?;
    site.tree.has(top).then_some(wanted)
}

/// A script that a command runs, from a working folder that is set elsewhere.
pub fn script(site: &Site<'_>, target: &str) -> Option<Wanted> {
    language(target).filter(|language| language.content == Content::Code && !extension(target).is_empty())?;
    let mut wanted = anywhere(site, target)?;
    // Most commands run from the root.
    wanted.paths.sort_by_cached_key(|path| (!site.tree.has_folder(folder_of(path)), path.len()));
    // A script in no folder of the project is as likely one that an earlier step downloads or writes.
    let is_local = wanted.ends[0].contains('/') && site.tree.has_folder(folder_of(&wanted.paths[0]));
    Some(wanted.local_if(is_local))
}

/// The old name of `include_tasks`, which some modules also use for a list of patterns.
pub fn ansible_include(site: &Site<'_>, target: &str) -> Option<Wanted> {
    ansible(site, target).filter(|_| extension(target) == extension(site.path))
}

pub fn ansible(site: &Site<'_>, target: &str) -> Option<Wanted> {
    let folders: &[&str] = if matches!(extension(target), "yml" | "yaml") {
        &["", "tasks", "vars", "templates", "files"]
    } else {
        &["templates", "files", "", "vars"]
    };
    let mut wanted = Wanted::new(site.around(folders), target, &[""]).filter(|_| !target.contains(' '))?;
    // The likeliest place is in a folder that exists.
    wanted.paths.sort_by_cached_key(|path| !site.tree.has_folder(folder_of(path)));
    // Tasks may be included by another role, and then find that role's files. A role's own tasks are always its own.
    let is_task = extension(file_name(target)) == extension(site.path);
    Some(if is_task { wanted } else { wanted.or_anywhere(target) })
}
