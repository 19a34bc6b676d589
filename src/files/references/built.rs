//! Distinguishes a forgotten file from one that a build or a user is meant to create.

use memchr::memmem;
use rustc_hash::FxHashSet;

use super::lookup::Origin;
use super::{File, Reference, References, locate};
use crate::model::path::{ancestors, extension, file_name, folder_of, folders, join};
use crate::model::{Entry, Side};

/// Folders that tools fill.
const OUTPUT_FOLDERS: &[&str] = &[
    ".git",
    ".next",
    ".nuxt",
    ".output",
    ".svelte-kit",
    "__generated__",
    "_build",
    "_generated",
    "build",
    "dist",
    "gen",
    "generated",
    "node_modules",
    "obj",
    "out",
    "pkg-web",
    "target",
];
/// What the names of generated files hold, each with the dot that ends it or begins its extension.
const OUTPUT_NAMES: &[&str] = &[
    ".gen.",
    ".generated.",
    ".g.",
    ".pb.",
    "_pb.",
    "_pb2.",
    "_pb2_grpc.",
    "_generated.",
    "_version.",
    ".moc",
    ".tab.",
    "/R.",
    "/BuildConfig.",
    "/Dagger",
    "/AutoValue_",
    "/moc_",
    "/ui_",
    "Grpc.",
    "_.",
];
/// What is added to a file's name to name its template, or its encrypted form.
const TEMPLATES: &[&str] = &[
    "in", "cmake", "cmakein", "example", "sample", "template", "tmpl", "tpl", "dist", "default", "j2", "erb", "enc",
    "gpg", "age", "sops",
];
/// The extensions of what compilers turn into a file of the same stem.
const GRAMMARS: &[&str] =
    &["proto", "y", "yy", "l", "idl", "aidl", "fbs", "thrift", "g4", "pegjs", "lalrpop", "ui", "res", "avsc"];
/// The files that hold a project's recipes.
const RECIPES: &[&str] = &[
    "Makefile",
    "Makefile.am",
    "CMakeLists.txt",
    "meson.build",
    "configure.ac",
    "justfile",
    "Taskfile.yml",
    "package.json",
    "pyproject.toml",
    "setup.py",
    "build.rs",
];
/// In a recipe, what stands before the name of a file that it writes.
const WRITES: &[&str] = &[">", "-o ", "--out", "OUTPUT", "output", "configure_file", "CONFIG_HEADER", "write", "-file"];

/// How many of a file's old missing targets are examined, to find one that is in no comment and behind no guard.
const MOST_UNRESOLVED: usize = 5;

/// Whether a file says how a project is built.
pub fn is_recipe(path: &str) -> bool {
    RECIPES.contains(&file_name(path))
}

/// Whether a path is named as output, or lies where a package manager may put it.
pub fn is_output(path: &str) -> bool {
    is_made_by_tools(path) || folders(path).any(|folder| folder == "vendor")
}

/// Whether a path is named as output.
pub fn is_made_by_tools(path: &str) -> bool {
    let name = format!("/{}", file_name(path));
    folders(path).any(|folder| OUTPUT_FOLDERS.contains(&folder))
        || OUTPUT_NAMES.iter().any(|part| name.contains(part) && !name.contains("__init__"))
}

impl References<'_> {
    /// Whether a file of the parent already had a reference that leads nowhere, and still does. Then nothing builds the
    /// file, or its names are looked up in a way that is not known here, and one more such reference proves nothing.
    pub(super) fn was_unresolved(&self, file: File<'_>) -> bool {
        let Some(entry) = self.before.entry(file.path).filter(Entry::is_file) else { return false };
        let (had, has) =
            (self.references(File { entry, ..file }).unwrap_or_default(), self.references(file).unwrap_or_default());
        let had: FxHashSet<&Reference> = had.iter().collect();
        let missing = has.iter().filter(|reference| had.contains(reference)).filter_map(|reference| {
            let wanted = self.wanted(&self.before, file, reference)?;
            let is_local = wanted.origin == Origin::Local && locate(&self.before, &wanted).is_none();
            let is_kept = || self.after.evidence.is_ignored(Side::After, &wanted.paths[0]) == Some(false);
            (is_local && is_kept() && !self.is_built(file, &wanted.paths)).then_some(())?;
            Some((reference.clone(), self.missing(file, reference)?))
        });
        self.in_effect(file, missing.take(MOST_UNRESOLVED).collect()).is_some_and(|found| !found.is_empty())
    }

    /// Whether a missing target is one that the project does not keep.
    pub(super) fn is_built(&self, file: File<'_>, paths: &[String]) -> bool {
        let path = paths.iter().take(2).find(|path| !extension(path).is_empty()).unwrap_or(&paths[0]);
        // The folders that the referring file lies in are tracked, whatever their names.
        let shared = ancestors(file.path).find(|folder| path.starts_with(&format!("{folder}/"))).unwrap_or_default();
        let below = &path[shared.len()..];
        is_output(below) && !self.after.has(folder_of(path))
            || is_output(file_name(path))
            || self.has_recipe(file, path)
    }

    /// Whether the tree holds what a file is made from, or a recipe that writes it.
    pub(super) fn has_recipe(&self, file: File<'_>, path: &str) -> bool {
        let name = file_name(path);
        let stem = name.split('.').next().unwrap_or(name);
        let is_origin = |other: &str| {
            let mut added = other.strip_prefix(stem).unwrap_or_default().split(['.', '-', '_']);
            added.next() == Some("")
                && added.any(|word| TEMPLATES.contains(&word) && !name.contains(&format!(".{word}")))
                || other.strip_prefix(stem).and_then(|rest| rest.strip_prefix('.')) == Some(extension(other))
                    && GRAMMARS.contains(&extension(other))
        };
        let writes = |recipe: &[u8]| {
            recipe.split(|&byte| byte == b'\n').any(|line| {
                memmem::find(line, name.as_bytes()).is_some_and(|at| {
                    line[at + name.len()..].starts_with(b":")
                        || WRITES.iter().any(|word| memmem::find(&line[..at], word.as_bytes()).is_some())
                })
            })
        };
        // A compiled module of Python is named by its dotted path, as in `module-name = "shop._core"`.
        let compiles = |recipe: &[u8]| {
            extension(path) == "py"
                && ['"', '\''].iter().any(|quote| memmem::find(recipe, format!(".{stem}{quote}").as_bytes()).is_some())
        };
        let recipes = ancestors(path).flat_map(|folder| RECIPES.iter().filter_map(|recipe| join(folder, recipe)));
        self.after.list(folder_of(path)).has(is_origin)
            || recipes
                .filter(|recipe| recipe != file.path)
                .filter_map(|recipe| self.after.read(&recipe))
                .any(|it| writes(&it) || compiles(&it))
    }
}
