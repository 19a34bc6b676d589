//! The one table of files that a program writes and that a repository does not normally keep.

use super::pattern::{ends_like, ends_like_any};
pub use crate::files::generated::Kind;
use crate::model::Severity::{self, Error, Warning};
use crate::model::path::folder_prefix;

/// The widest place in which people keep files of a kind on purpose, as the input of a test.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kept {
    /// Tools leave them among the fixtures as anywhere else.
    Nowhere,
    InFixtures,
    AmongTests,
}

/// A row of the table. [`ends_like`] explains the patterns.
pub struct Row {
    pub kind: Kind,
    /// What one such file is called.
    pub noun: &'static str,
    pub severity: Severity,
    pub kept: Kept,
    /// Folders, with all that they hold. `target/debug` is a folder `target` that holds `debug`.
    folders: &'static [&'static str],
    files: &'static [&'static str],
}

/// In the order of [`Kind`]. Kinds with no pattern are known by their content.
#[rustfmt::skip]
static TABLE: [Row; 19] = [
    Row { kind: Kind::State, noun: "Terraform state file", severity: Error, kept: Kept::AmongTests,
        folders: &["terraform.tfstate.d"],
        files: &["*.tfstate", "*.tfstate*.backup", "*.tfstate*.info"] },
    Row { kind: Kind::Plan, noun: "saved Terraform plan", severity: Error, kept: Kept::AmongTests,
        folders: &[],
        files: &["*.tfplan", "tfplan", "tfplan.json"] },
    Row { kind: Kind::Terragrunt, noun: "Terragrunt-generated file", severity: Error, kept: Kept::AmongTests,
        folders: &[],
        files: &[] },
    Row { kind: Kind::Cache, noun: "cache file", severity: Error, kept: Kept::InFixtures,
        folders: &[".terraform", ".terragrunt-cache", ".terragrunt-stack", ".pytest_cache", ".mypy_cache", ".ruff_cache",
            ".tox", ".nox", ".hypothesis", ".ipynb_checkpoints", ".sass-cache", ".parcel-cache", ".turbo/cache",
            ".dart_tool", ".zig-cache", "zig-cache", ".stack-work", ".ccls-cache", ".nyc_output", ".direnv", ".gradle/*/*"],
        files: &[".terragrunt-*-manifest", ".terragrunt-source-version", "terragrunt-debug.tfvars.json",
            "terragrunt*rendered.json", "terragrunt.rendered.hcl", ".eslintcache", ".phpunit.result.cache"] },
    Row { kind: Kind::Dependencies, noun: "installed dependency file", severity: Error, kept: Kept::InFixtures,
        folders: &["node_modules", "bower_components", ".pnpm-store", ".bundle/ruby"],
        files: &[] },
    Row { kind: Kind::Environment, noun: "virtual environment file", severity: Error, kept: Kept::InFixtures,
        folders: &[".venv/*", "site-packages", "*env/pyvenv.cfg", "*env/bin/activate", "*env/lib/python%*"],
        files: &["pyvenv.cfg"] },
    Row { kind: Kind::Bytecode, noun: "bytecode file", severity: Error, kept: Kept::AmongTests,
        folders: &["__pycache__"],
        files: &["*.pyc", "*.pyo", "*.class"] },
    Row { kind: Kind::Configured, noun: "generated file", severity: Error, kept: Kept::Nowhere,
        folders: &[],
        files: &[] },
    Row { kind: Kind::BuildOutput, noun: "build output file", severity: Warning, kept: Kept::AmongTests,
        folders: &["target/debug", "target/release", "target/classes", "target/maven-status", "target/.rustc_info.json",
            "bin/Debug", "bin/Release", "obj/Debug", "obj/Release", "obj/project.assets.json", "build/classes",
            "build/intermediates", "build/lib", "build/tmp", "build/static", "build/bdist.*", "build/CMakeCache.txt",
            "dist/*js", "dist/*/*.js", "dist/*.css", "dist/*.d.ts", "dist/*.whl", "dist/*.tar.gz", "dist/index.html",
            ".next", ".nuxt", ".svelte-kit", ".docusaurus", ".turbo", "CMakeFiles", "DerivedData", "*.egg-info", "*.dSYM"],
        files: &["*.o", "*.rlib", "*.rmeta", "*.tsbuildinfo", "CMakeCache.txt"] },
    Row { kind: Kind::TestOutput, noun: "test or coverage output file", severity: Warning, kept: Kept::InFixtures,
        folders: &["coverage/lcov*", "coverage/coverage-*.json", "coverage/clover.xml", "coverage/prettify.js",
            "coverage/.resultset.json", "htmlcov", "playwright-report", "test-results/.last-run.json",
            "test-results/*/error-context.md", "test-results/*/test-failed-%.png", "test-results/*/trace.zip",
            "target/surefire-reports", "allure-results", "__diff_output__"],
        files: &[".coverage", "coverage.out", "cover.out", "/coverage.xml", "/coverage.json", "/coverage.html", "lcov.info",
            "/junit.xml", "*.gcda", "*.gcno", "*.profraw", "*.snap.new", "*.pending-snap", "*.received.txt"] },
    Row { kind: Kind::Binary, noun: "compiled program", severity: Warning, kept: Kept::AmongTests,
        folders: &[],
        files: &[] },
    Row { kind: Kind::Database, noun: "local database file", severity: Warning, kept: Kept::AmongTests,
        folders: &[],
        files: &["*.db-wal", "*.db-shm", "*.db-journal", "*.sqlite*-wal", "*.sqlite*-shm", "*.sqlite*-journal", "dump.rdb"] },
    Row { kind: Kind::Log, noun: "log file", severity: Warning, kept: Kept::AmongTests,
        folders: &[],
        files: &["*.log", "*.log.%", "*.log.%%", "nohup.out", "*.stackdump"] },
    Row { kind: Kind::Runtime, noun: "pid, socket or lock file", severity: Warning, kept: Kept::InFixtures,
        folders: &[],
        files: &["*.pid", "*.sock", "*.startlock", "*daemon.lock", "*server.lock", "*sock.lock", "*pid.lock", "*sync.lock",
            "write.lock"] },
    Row { kind: Kind::Personal, noun: "per-user settings or history file", severity: Warning, kept: Kept::InFixtures,
        folders: &["xcuserdata", ".vs/*", "/.history/*", ".specstory/history", ".aider.tags.cache.v%"],
        files: &[".claude/settings.local.json", "/.claude.json", "CLAUDE.local.md", ".aider.*history*", ".idea/workspace.xml",
            ".idea/tasks.xml", ".idea/dataSources.local.xml", "*.suo", "*proj.user", "*.DotSettings.user", "*.pro.user",
            "*.sublime-workspace", "Session.vim", ".netrwhist", ".viminfo", ".*sh_history", ".python_history", ".Rhistory",
            ".byebug_history", "/local.properties"] },
    Row { kind: Kind::Capture, noun: "browser or profiler capture", severity: Warning, kept: Kept::AmongTests,
        folders: &[".playwright-mcp", ".playwright-cli"],
        files: &["*.har", "*.cpuprofile", "*.heapsnapshot", "*.hprof", "*.vspx", "*.diagsession", "perf.data",
            "callgrind.out.%*", "/Screenshot*%.png", "/Screen Shot *.png"] },
    Row { kind: Kind::Archive, noun: "archive", severity: Warning, kept: Kept::AmongTests,
        folders: &[],
        files: &["/*.zip", "/*.tar", "/*.tar.gz", "/*.tgz", "/*.7z", "/*.rar"] },
    Row { kind: Kind::Desktop, noun: "editor or desktop leftover", severity: Warning, kept: Kept::Nowhere,
        folders: &["__MACOSX"],
        files: &[".DS_Store", "Thumbs.db", "desktop.ini", "/*.lnk", "*:Zone.Identifier", ".*.swp", ".*.swo", ".#*", "#*#",
            ".~lock.*#", "~$*"] },
    Row { kind: Kind::Leftover, noun: "merge or backup leftover", severity: Warning, kept: Kept::InFixtures,
        folders: &[],
        files: &["*.orig", "*.rej", "*.bak", "*.bak%", "*.backup", "*.old", "*.tmp", "*~", "*.*.*-backup", "*.bak-%*",
            "*.backup-%*", "*_BACKUP_%*", "*_LOCAL_%*", "*_REMOTE_%*", "*_BASE_%%%*"] },
];

/// Names that fit a pattern and are written by hand, or keep an empty folder.
const HAND_WRITTEN: &[&str] = &[".gitkeep", ".keep", "Cargo.toml.orig", "change*.log", "Change*.log", "CHANGE*.log"];

impl Kind {
    pub fn row(self) -> &'static Row {
        &TABLE[self as usize]
    }

    /// State and plans hold every secret of a stack in plain text.
    pub fn holds_secrets(self) -> bool {
        matches!(self, Self::State | Self::Plan)
    }
}

/// What the name of a file shows it to be, with the generated folder that holds it, or else the path itself.
pub fn by_name(path: &str) -> Option<(Kind, &str)> {
    let in_folder = |end: usize| {
        let mut patterns = TABLE.iter().flat_map(|row| row.folders.iter().map(|pattern| (row.kind, pattern)));
        let (kind, pattern) = patterns.find(|(_, pattern)| ends_like(&path[..end], pattern))?;
        let levels_inside = pattern.trim_start_matches('/').matches('/').count();
        Some((kind, path[..end].rsplitn(levels_inside + 1, '/').last()?))
    };
    let as_file = || TABLE.iter().find(|row| ends_like_any(path, row.files)).map(|row| (row.kind, path));
    let found = path.match_indices('/').map(|(end, _)| end).chain([path.len()]).find_map(in_folder).or_else(as_file);
    found.filter(|_| !is_hand_written(path))
}

/// Whether a file has the name under which Terraform writes its state.
pub fn is_state_name(path: &str) -> bool {
    path.ends_with(".tfstate")
}

/// Whether a file is worth reading past the size limit, since a large stack's state or plan may be saved under its name.
pub fn may_be_large_state(path: &str) -> bool {
    ends_like_any(path, &["*.json", "*state*", "*plan*"])
}

/// Whether a file may tell Terragrunt what to generate in the folders below it.
pub fn is_generator_input(path: &str) -> bool {
    path.ends_with(".hcl")
}

pub fn is_hand_written(path: &str) -> bool {
    ends_like_any(path, HAND_WRITTEN)
}

/// What a test runner or Terraform leaves wherever it runs, with the widest place in which people keep it.
#[rustfmt::skip]
const LEFT_BY_TOOLS: &[(&str, Kept)] = &[
    ("__pycache__", Kept::Nowhere), (".*_cache", Kept::Nowhere), (".terra*", Kept::InFixtures),
    ("terraform.tfstate*", Kept::InFixtures), ("tfplan", Kept::InFixtures),
];

/// Whether a generated file or folder lies where people keep its kind as a sample.
pub fn is_sample(kind: Kind, unit: &str) -> bool {
    // Its own name, such as `test-results`, does not make a place for it.
    let folder = folder_prefix(unit);
    let by_tool = LEFT_BY_TOOLS.iter().find(|(pattern, _)| ends_like(unit, pattern));
    let is_fixture = super::is_fixture(folder) || super::is_vendored(folder) && !kind.holds_secrets();
    match by_tool.map_or(kind.row().kept, |&(_, kept)| kept) {
        Kept::Nowhere => false,
        Kept::InFixtures => is_fixture,
        Kept::AmongTests => is_fixture || super::is_made_for_tests(folder),
    }
}

#[cfg(test)]
mod tests {
    use super::{Kind, TABLE, by_name};

    #[test]
    fn the_table_is_in_the_order_of_the_kinds() {
        assert!(TABLE.iter().enumerate().all(|(place, row)| row.kind as usize == place));
    }

    #[test]
    fn a_name_gives_the_kind_and_its_folder() {
        assert_eq!(by_name("web/node_modules/a/dist/a.js"), Some((Kind::Dependencies, "web/node_modules")));
        assert_eq!(by_name("a/target/debug/deps/x.d"), Some((Kind::BuildOutput, "a/target")));
        assert_eq!(by_name(".history/a_1.py"), Some((Kind::Personal, ".history")));
        assert_eq!(by_name("a/terraform.tfstate.1700.backup"), Some((Kind::State, "a/terraform.tfstate.1700.backup")));
        for path in
            ["src/target/x86.rs", "src/coverage/mod.rs", "dist/debian/rules", "a/b.zip", "change.log", "Cargo.lock"]
        {
            assert_eq!(by_name(path), None, "{path}");
        }
    }
}
