//! The one table of kinds of path. It goes by whole names, so `src/newsletter.py` is not a change log.

pub mod generated;
mod pattern;
pub mod secret;
pub mod stray;

use crate::files::{Content, language};
use crate::model::path::{bare_name, extension, file_name, folders, is_within};

/// What a file is for, as far as its path tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// A program, or a part of one.
    Source,
    /// Configuration or data that a program reads.
    Settings,
    /// A test, or data for one.
    Test,
    /// Prose, or a picture that goes with it.
    Document,
    /// A list of a project's dependencies.
    Manifest,
    /// The versions that a package manager chose.
    Lock,
    Unknown,
}

const LOCKS: &[&str] = &[
    ".terraform.lock.hcl",
    "bun.lockb",
    "go.sum",
    "go.work.sum",
    "gradle.lockfile",
    "npm-shrinkwrap.json",
    "package-lock.json",
    "package.resolved",
    "packages.lock.json",
    "pnpm-lock.yaml",
];
const MANIFESTS: &[&str] = &[
    "build.gradle",
    "build.gradle.kts",
    "build.sbt",
    "cargo.toml",
    "chart.yaml",
    "composer.json",
    "deno.json",
    "gemfile",
    "go.mod",
    "mix.exs",
    "package.json",
    "pipfile",
    "pom.xml",
    "pubspec.yaml",
    "pyproject.toml",
    "setup.cfg",
    "setup.py",
];
const MANIFEST_EXTENSIONS: &[&str] = &["csproj", "fsproj", "gemspec", "vbproj"];
const TEST_FOLDERS: &[&str] = &[
    "__fixtures__",
    "__mocks__",
    "__snapshots__",
    "__tests__",
    "corpus",
    "e2e",
    "fixture",
    "fixtures",
    "golden",
    "mocks",
    "snapshots",
    "spec",
    "specs",
    "test",
    "testcases",
    "testdata",
    "testing",
    "tests",
    "testsuite",
];
/// The words that mark a test when they begin or end a name: `test_a.py`, `a.spec.ts`, `unit-tests/`.
const TEST_AFFIXES: &[&str] = &["conftest", "e2e", "fixtures", "spec", "test", "tests", "tftest"];
const DOCUMENT_FOLDERS: &[&str] =
    &["book", "doc", "docs", "documentation", "guide", "guides", "man", "site", "website", "wiki", "www"];
const FIXTURE_FOLDERS: &[&str] =
    &["__fixtures__", "corpus", "fixture", "golden", "test-data", "test_data", "testcases", "testdata"];
const VENDOR_FOLDERS: &[&str] =
    &["3rdparty", "jniLibs", "prebuilt", "third-party", "third_party", "thirdparty", "vendor", "vendored"];
const SYSTEM_FOLDERS: &[&str] =
    &["bin", "dev", "etc", "lib", "lib64", "opt", "proc", "run", "sbin", "sys", "usr", "var"];
const EXAMPLE_FOLDERS: &[&str] = &["demo", "demos", "example", "examples", "playground", "sample", "samples"];
const AUTOMATION_FOLDERS: &[&str] = &["ci", "hack", "script", "scripts", "tools"];
const AUTOMATION_NAMES: &[&str] = &["book", "justfile", "makefile", "mkdocs", "taskfile", "tox"];
/// Documents that have no extension, or `.txt`.
const DOCUMENT_NAMES: &[&str] = &[
    "authors",
    "changelog",
    "changes",
    "contributing",
    "contributors",
    "copying",
    "history",
    "licence",
    "license",
    "maintainers",
    "news",
    "notice",
    "readme",
    "thanks",
    "todo",
];
const ARCHIVE_FOLDERS: &[&str] =
    &["archive", "archived", "attic", "backup", "backups", "deprecated", "graveyard", "node_modules", "old", "trash"];
const PASSING_FOLDERS: &[&str] = &[
    ".changes",
    ".changeset",
    "changelog",
    "changelog.d",
    "changelogs",
    "changes",
    "dist",
    "news",
    "newsfragments",
    "release-notes",
    "releasenotes",
    "temp",
    "tmp",
    "unreleased",
];
const TEMPLATE_FOLDERS: &[&str] = &["scaffold", "skeleton", "snippets", "template", "templates"];
const PICTURE_EXTENSIONS: &[&str] =
    &["drawio", "excalidraw", "gif", "jpeg", "jpg", "mmd", "pdf", "png", "puml", "svg", "webp"];
const MEDIA_EXTENSIONS: &[&str] = &[
    "gif", "ico", "jar", "jpeg", "jpg", "mp3", "mp4", "otf", "pdf", "png", "ttf", "wasm", "wav", "webp", "woff",
    "woff2",
];
const COMPILED_EXTENSIONS: &[&str] = &["class", "dll", "dylib", "exe", "o", "pyc", "rlib", "rmeta", "so"];

fn among(table: &[&str], name: &str) -> bool {
    table.iter().any(|entry| entry.eq_ignore_ascii_case(name))
}

/// The class of a file. Prose is a document wherever it stands; any other file among tests is a test.
pub fn class(path: &str) -> Class {
    let (name, kind) = (file_name(path), language(path).map(|language| language.content));
    let stem = name.strip_suffix(".txt").unwrap_or(name);
    if is_lock(path) {
        Class::Lock
    } else if is_manifest(path) {
        Class::Manifest
    } else if kind == Some(Content::Prose) && extension(name) != "txt" || among(DOCUMENT_NAMES, stem) {
        Class::Document
    } else if is_test(path) {
        Class::Test
    } else {
        match kind {
            Some(Content::Code) => Class::Source,
            Some(Content::Data) => Class::Settings,
            _ if among(PICTURE_EXTENSIONS, extension(name)) || is_among_documents(path) => Class::Document,
            _ => Class::Unknown,
        }
    }
}

pub fn is_lock(path: &str) -> bool {
    extension(path) == "lock" || among(LOCKS, file_name(path))
}

pub fn is_manifest(path: &str) -> bool {
    let name = file_name(path);
    among(MANIFESTS, name)
        || among(MANIFEST_EXTENSIONS, extension(name))
        || extension(name) == "txt"
            && (name.starts_with("requirements") || folders(path).next() == Some("requirements"))
}

/// Whether a file is named as one that a tool starts from, so that nothing needs to import it.
pub fn is_entry_point(path: &str) -> bool {
    let name = bare_name(path);
    // Further down, an index only gathers its folder's exports.
    among(&["__main__", "_app", "app", "cli", "flake", "lib", "main", "page", "server"], name)
        || name == "index" && matches!(folders(path).next(), None | Some("src" | "lib"))
}

/// Whether a path is a test, or lies among tests and their data.
pub fn is_test(path: &str) -> bool {
    let has_affix = |name: &str| {
        let mut words = name.split(['.', '_', '-']).filter(|word| !word.is_empty());
        [words.next(), words.next_back()].into_iter().flatten().any(|word| among(TEST_AFFIXES, word))
    };
    let name = file_name(path);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    // `t/` is Perl's name for the folder, and only at the root.
    path.starts_with("t/")
        || has_affix(stem)
        || ["Test", "Tests", "Spec"].iter().any(|end| stem.ends_with(end))
        || folders(path).any(|folder| among(TEST_FOLDERS, folder) || has_affix(folder) || folder.ends_with("Tests"))
}

/// Whether a path is a document, or anything in a folder of documents, such as the code of a project's web site.
pub fn is_documentation(path: &str) -> bool {
    is_among_documents(path) || class(path) == Class::Document
}

fn is_among_documents(path: &str) -> bool {
    folders(path).any(|folder| among(DOCUMENT_FOLDERS, folder))
}

/// Whether a path lies in a folder of examples.
pub fn is_example(path: &str) -> bool {
    folders(path).any(|folder| among(EXAMPLE_FOLDERS, folder))
}

/// Whether a path serves the work on a project and not its users: a helper script, a workflow or a tool's settings.
pub fn is_automation(path: &str) -> bool {
    path.starts_with('.')
        || file_name(path).split('.').next().is_some_and(|stem| among(AUTOMATION_NAMES, stem))
        || folders(path).any(|folder| among(AUTOMATION_FOLDERS, folder))
}

/// Whether a file defines a CI pipeline, or an action that one uses.
pub fn is_pipeline(path: &str) -> bool {
    const FOLDERS: &[&str] = &[
        ".buildkite",
        ".circleci",
        ".forgejo/workflows",
        ".gitea/workflows",
        ".github/actions",
        ".github/workflows",
        ".gitlab/ci",
        ".woodpecker",
    ];
    const NAMES: &[&str] = &[
        "appveyor",
        "azure-pipelines",
        "bitbucket-pipelines",
        "cirrus",
        "cloudbuild",
        "drone",
        "gitlab-ci",
        "travis",
        "woodpecker",
    ];
    let is_named = among(&["yaml", "yml"], extension(path)) && among(NAMES, bare_name(path));
    let is_inside = path.starts_with('.') && FOLDERS.iter().any(|folder| is_within(path, folder));
    is_named || file_name(path) == "Jenkinsfile" || is_inside && class(path) != Class::Document
}

/// Whether a file is a step in the schema or data of a database.
pub fn is_migration(path: &str) -> bool {
    const FOLDERS: &[&str] = &["alembic", "liquibase", "migrate", "migration", "migrations"];
    // Code that runs migrations lives in such folders too, but only a step has a number or is SQL.
    let is_step = || {
        let is_numbered = |name: &str| name.bytes().filter(u8::is_ascii_digit).count() >= 2;
        extension(path) == "sql" || is_numbered(file_name(path)) || folders(path).next().is_some_and(is_numbered)
    };
    (folders(path).any(|folder| among(FOLDERS, folder)) && is_step() || bare_name(path) == "migrations")
        && matches!(class(path), Class::Source | Class::Settings | Class::Unknown)
        && !is_documentation(path)
}

/// Whether a file is code that, by its name or folder, defines or migrates a database.
pub fn is_database_code(path: &str) -> bool {
    const NAMES: &[&str] = &["database", "db", "migrate", "migration", "migrations", "schema"];
    class(path) == Class::Source && folders(path).take(1).chain([bare_name(path)]).any(|name| among(NAMES, name))
}

/// Whether a file says how something is set up, so that even an addition to it changes behaviour.
pub fn is_configuration(path: &str) -> bool {
    class(path) == Class::Settings || among(&["hcl", "nix", "tf", "tofu"], extension(path))
}

/// Whether a path lies in a folder of the data that tests read.
pub fn is_fixture(path: &str) -> bool {
    folders(path).any(|folder| among(FIXTURE_FOLDERS, folder) || folder.ends_with("fixtures"))
}

/// Whether a path is a test or data for one, and no part of a deployed environment that is called `test`.
pub fn is_made_for_tests(path: &str) -> bool {
    const ENVIRONMENTS: &[&str] =
        &["clusters", "env", "environments", "envs", "inventories", "live", "overlays", "stacks"];
    let environment =
        path.match_indices('/').map(|(end, _)| &path[..end]).find(|it| among(ENVIRONMENTS, file_name(it)));
    is_test(environment.unwrap_or(path))
}

/// Whether a path lies in a folder of other people's code.
pub fn is_vendored(path: &str) -> bool {
    folders(path).any(|folder| among(VENDOR_FOLDERS, folder))
}

/// Whether a name leaves open what a file holds. People save the output of a tool under any name but that of a program's
/// source, a page or a picture, so only these files need opening to look for state and keys.
pub fn may_be_anything(path: &str) -> bool {
    match language(path) {
        Some(language) => {
            let is_bare_text = extension(path) == "txt" && class(path) != Class::Document;
            language.content == Content::Data
                || is_bare_text
                || among(&["hcl", "tf", "tfvars", "tofu"], extension(path))
        }
        None => !is_never_text(path),
    }
}

/// Whether a file is media or a compiler's output, which git never merges by line.
pub fn is_never_text(path: &str) -> bool {
    is_media(path) || among(COMPILED_EXTENSIONS, extension(path))
}

/// Whether a file is a picture, a sound, a font or an archive of code.
pub fn is_media(path: &str) -> bool {
    among(MEDIA_EXTENSIONS, extension(path))
}

/// Whether a file is a shell script, or has no extension to say that it is none.
pub fn may_be_shell_script(path: &str) -> bool {
    among(&["", "bash", "sh", "zsh"], extension(path))
}

/// Whether a file is in a language whose programs are run by their `#!` line.
pub fn may_be_script(path: &str) -> bool {
    may_be_shell_script(path) || among(&["pl", "py", "rb"], extension(path))
}

/// Whether a file is code that a CI job may run to build a project.
pub fn is_build_script(path: &str) -> bool {
    const LANGUAGES: &[&str] =
        &["Batch", "CMake", "Dockerfile", "Groovy", "Make", "Nix", "PowerShell", "Shell", "Terraform"];
    language(path).is_some_and(|it| LANGUAGES.contains(&it.name))
}

/// Whether a file is a README, or what one is made from.
pub fn is_readme(path: &str) -> bool {
    path.to_ascii_lowercase().contains("readme")
}

/// Whether the target of a link is an absolute path outside the folders that every system has.
pub fn is_machine_specific(target: &str) -> bool {
    let top = target.strip_prefix('/').map(|below| below.split('/').next().unwrap_or_default());
    top.is_some_and(|top| !SYSTEM_FOLDERS.contains(&top))
        || target.starts_with("/var/folders/")
        || target.get(1..2) == Some(":")
}

/// Whether a file is kept without being built: vendored, archived, a fixture, or code to be copied into other projects.
pub fn is_set_aside(path: &str) -> bool {
    let is_named = |names| folders(path).any(|folder| among(names, folder.trim_matches(['.', '_'])));
    let is_code = || language(path).is_some_and(|language| language.content == Content::Code);
    is_vendored(path) || is_fixture(path) || is_named(ARCHIVE_FOLDERS) || is_named(TEMPLATE_FOLDERS) && is_code()
}

/// Whether nobody would miss a file: tools make it, or it is a fragment of the change log, which a release consumes.
pub fn is_disposable(path: &str) -> bool {
    generated::by_name(path).is_some()
        || folders(path).any(|folder| among(PASSING_FOLDERS, folder) || folder.ends_with("-dist"))
}

/// Whether a file lists what some tool ignores, as `.gitignore` and `.dockerignore` do.
pub fn is_ignore_file(path: &str) -> bool {
    path.ends_with("ignore")
}

pub fn is_encrypted(path: &str) -> bool {
    among(&["age", "enc", "gpg"], extension(path))
}

/// Whether a file sets up the tool that makes a site of the documents.
pub fn builds_documents(path: &str) -> bool {
    among(&[".readthedocs.yaml", ".readthedocs.yml", "book.toml", "mkdocs.yaml", "mkdocs.yml"], file_name(path))
}

/// Whether a file keeps a record of work, and so repeats what commit messages say: a change log or a tracker's export.
pub fn is_journal(path: &str) -> bool {
    let name = file_name(path);
    let stem = name.split(['.']).next().unwrap_or(name);
    extension(name) == "jsonl"
        || among(&["changelog", "changes", "history", "news"], stem) && class(path) == Class::Document
}

#[cfg(test)]
mod tests {
    use super::{Class, class};

    #[test]
    fn a_class_goes_by_whole_names() {
        let table = [
            (Class::Source, "src/newsletter.py src/doctor/run.py src/contest.rs app/t/page.tsx src/changes.go"),
            (Class::Settings, "conf/blocklist.yaml docker/compose.yaml"),
            (Class::Test, "tests/a.py a/b_test.go web/a.spec.ts t/t0001-init.sh Shop.Tests/Cart.cs src/CartTest.java"),
            (Class::Document, "README LICENSE.txt docs/a.txt tests/README.md notes/plan.md logo.png"),
            (Class::Manifest, "package.json requirements-dev.txt web/Cargo.toml"),
            (Class::Lock, "Cargo.lock web/pnpm-lock.yaml go.sum"),
            (Class::Unknown, "allowed.txt model.bin"),
        ];
        for (wanted, paths) in table {
            paths.split(' ').for_each(|path| assert_eq!(class(path), wanted, "{path}"));
        }
    }
}
