//! The tests that a folder defines for a runner, and whether a command reaches them all.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::Path;

use super::command::{Command, Framework, TestCommand, split};
use crate::files::{Skip, TestCase, paths, test_cases};
use crate::model::path::{extension, file_name, folder_of, folders, is_within, join};

/// In bytes. A larger file is generated.
const LARGEST: u64 = 2 << 20;

/// In the path of a Rust or Go file, these say that it may not be compiled here.
const PLATFORMS: [&str; 12] =
    ["windows", "unix", "linux", "macos", "darwin", "freebsd", "android", "ios", "wasm", "js", "amd64", "arm64"];

/// What a whole run would have run. A test that it might not is left out of the count.
#[derive(Default)]
pub struct Suite {
    pub tests: u64,
    /// How many folders hold them.
    pub folders: usize,
    /// Whether the command, a setting or a focus marker leaves some of them out.
    pub is_narrowed: bool,
}

impl Suite {
    /// `files` are the paths under `folder`, where the command starts.
    pub fn read(folder: &Path, files: &[String], command: &TestCommand) -> Self {
        let framework = command.framework;
        let (mut suite, mut test_files) = (Self::default(), Vec::new());
        for path in files.iter().filter(|path| is_searched(framework, path)) {
            let tests = defined_in(framework, path, &text(&folder.join(path)));
            // A later test of the same name may replace an earlier one.
            suite.tests += tests.iter().map(|test| (&test.group, &test.name)).collect::<BTreeSet<_>>().len() as u64;
            suite.is_narrowed |= tests.iter().any(|test| test.focus.is_some());
            test_files.extend((!tests.is_empty()).then_some(path.as_str()));
        }
        suite.folders = test_files.iter().map(|path| folder_of(path)).collect::<BTreeSet<_>>().len();
        let reaches_all = |paths: &[String]| {
            let named: Vec<String> = paths.iter().filter_map(|path| join("", project_folder(path))).collect();
            let is_named = |file: &str| named.iter().any(|path| is_within(file, path));
            paths.is_empty()
                || named.contains(&String::new())
                || !test_files.is_empty() && test_files.iter().all(|it| is_named(it))
        };
        if command.is_declared {
            let is_narrowed =
                !command.paths.iter().all(|path| folder.join(path).is_dir()) && !reaches_all(&command.paths);
            return Self { is_narrowed, ..Self::default() };
        }
        let has_nested_tests = |manifest: &str| {
            let mut nested = files.iter().filter(|path| file_name(path) == manifest && *path != manifest);
            nested.any(|path| test_files.iter().any(|file| is_within(file, folder_of(path))))
        };
        suite.is_narrowed |= !reaches_all(&command.paths)
            || match framework {
                Framework::Go => has_nested_tests("go.mod"),
                Framework::Cargo => match toml_value(&folder.join("Cargo.toml"), &["workspace"]) {
                    Some(workspace) => !command.all_members && leaves_members_out(folder, &workspace),
                    None => has_nested_tests("Cargo.toml"),
                },
                Framework::Pytest => {
                    let configured = recognise(&format!("pytest {}", pytest_setting(folder, "addopts")));
                    let test_paths = pytest_setting(folder, "testpaths");
                    let test_paths: Vec<String> = split(&test_paths).into_iter().map(str::to_owned).collect();
                    let has_pattern = test_paths.iter().any(|path| path.contains('*'));
                    configured.is_some_and(|it| it.narrowed)
                        || command.paths.is_empty() && !has_pattern && !reaches_all(&test_paths)
                }
                Framework::JavaScript => {
                    command.is_script && script_is_narrowed(folder) || is_dry_run_of_mocha(folder, files)
                }
                Framework::Rspec => [".rspec", ".rspec-local"].iter().any(|file| {
                    recognise(&format!("rspec {}", options_in(&text(&folder.join(file))))).is_some_and(|it| it.narrowed)
                }),
                _ => false,
            };
        suite
    }
}

/// The text of a file; empty if it cannot be read, or is no ordinary source.
fn text(file: &Path) -> String {
    let is_source = file.metadata().is_ok_and(|it| it.is_file() && it.len() <= LARGEST);
    let content = if is_source { fs::read(file).unwrap_or_default() } else { Vec::new() };
    String::from_utf8_lossy(&crate::files::as_utf8(&content)).into_owned()
}

/// Whether a runner looks for tests in this file by default.
fn is_searched(framework: Framework, path: &str) -> bool {
    if !framework.extensions().contains(&extension(path)) {
        return false;
    }
    let stem = file_name(path).rsplit_once('.').map_or("", |(stem, _)| stem);
    let is_in = |names: &[&str]| folders(path).any(|folder| names.contains(&folder));
    let is_for_platform = || path.split(['/', '_', '.']).any(|word| PLATFORMS.contains(&word));
    let is_named = match framework {
        Framework::Cargo => !is_for_platform() && !is_in(&["benches"]),
        Framework::Go => stem.ends_with("_test") && !is_for_platform(),
        Framework::Pytest => stem.starts_with("test_") || stem.ends_with("_test"),
        Framework::Unittest => stem.starts_with("test") || stem.ends_with("_test"),
        // Tests in a browser have a runner of their own.
        Framework::JavaScript => {
            (stem.ends_with(".test") || stem.ends_with(".spec") || is_in(&["__tests__", "test"]))
                && !is_in(&["e2e", "cypress", "node_modules"])
        }
        Framework::Rspec => stem.ends_with("_spec"),
        Framework::Rails => stem.ends_with("_test") && !path.starts_with("test/system/"),
        Framework::Jvm => path.contains("src/test/") && !stem.ends_with("IT"),
        Framework::Dotnet => paths::is_test(path),
    };
    // Java's packages are often called `example`.
    let is_example = paths::is_example(path.split("src/").next().unwrap_or(path));
    is_named
        && !is_example
        && !paths::is_fixture(path)
        && !paths::is_vendored(path)
        && !folders(path).any(|it| it.starts_with('.'))
}

fn defined_in(framework: Framework, path: &str, text: &str) -> Vec<TestCase> {
    if framework == Framework::Cargo && !text.contains("test") || text.contains("@playwright/test") {
        return Vec::new();
    }
    let is_python = matches!(framework, Framework::Pytest | Framework::Unittest);
    // Rust and Go do not compile a test whose condition is false, so it is not even counted as skipped.
    let may_be_absent =
        |test: &TestCase| test.skip == Skip::Sometimes && matches!(framework, Framework::Cargo | Framework::Go);
    let mut tests = test_cases(path, text.as_bytes());
    tests.retain(|test| {
        !test.is_part && !may_be_absent(test) && (!is_python || test.group.is_empty() || test.group.contains("Test"))
    });
    tests
}

/// A solution or a project of .NET stands for its folder.
fn project_folder(path: &str) -> &str {
    if matches!(extension(path), "sln" | "slnx" | "csproj") { folder_of(path) } else { path }
}

fn toml_value(file: &Path, keys: &[&str]) -> Option<toml::Value> {
    let whole = toml::Value::Table(text(file).parse().ok()?);
    keys.iter().try_fold(&whole, |value, key| value.get(key)).cloned()
}

/// Without `--workspace`, Cargo tests the default members, or else the root package if there is one.
fn leaves_members_out(folder: &Path, workspace: &toml::Value) -> bool {
    let members = workspace.get("members");
    match workspace.get("default-members") {
        Some(default) => Some(default) != members,
        None => {
            let has_others = members
                .and_then(toml::Value::as_array)
                .is_some_and(|all| all.iter().any(|it| it.as_str() != Some(".")));
            has_others && toml_value(&folder.join("Cargo.toml"), &["package"]).is_some()
        }
    }
}

fn recognise(line: &str) -> Option<Command> {
    Command::recognise(&split(line).into_iter().map(OsString::from).collect::<Vec<_>>(), None)
}

/// The words of a setting in all of pytest's configuration files in a folder.
fn pytest_setting(folder: &Path, key: &str) -> String {
    let mut words = Vec::new();
    for (file, keys) in [
        ("pyproject.toml", &["tool", "pytest", "ini_options", key][..]),
        ("pyproject.toml", &["tool", "pytest", key]),
        ("pytest.toml", &["pytest", key]),
    ] {
        let value = toml_value(&folder.join(file), keys);
        let items = value.iter().flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
        words.extend(items.filter_map(toml::Value::as_str).map(str::to_owned));
    }
    for file in ["pytest.ini", ".pytest.ini", "tox.ini", "setup.cfg"] {
        let text = text(&folder.join(file));
        let mut lines =
            text.lines().filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with(['#', ';']));
        if let Some(first) = lines.find_map(|line| line.strip_prefix(key)?.trim_start().strip_prefix('=')) {
            words.extend(
                [first].into_iter().chain(lines.take_while(|line| line.starts_with([' ', '\t']))).map(str::to_owned),
            );
        }
    }
    words.join(" ")
}

/// The lines of a file of options, without its comments.
fn options_in(text: &str) -> String {
    text.lines().filter(|line| !line.trim_start().starts_with('#')).collect::<Vec<_>>().join(" ")
}

/// A dry run reports every test as passed.
fn is_dry_run_of_mocha(folder: &Path, files: &[String]) -> bool {
    let mut settings = files.iter().filter(|path| path.starts_with(".mocharc")).map(|path| text(&folder.join(path)));
    settings.any(|text| text.contains("dry-run") || text.contains("dryRun"))
}

/// Whether the `test` script of the package gives a runner an option that may leave tests out.
fn script_is_narrowed(folder: &Path) -> bool {
    let package: serde_json::Value = serde_json::from_str(&text(&folder.join("package.json"))).unwrap_or_default();
    let steps = package["scripts"]["test"].as_str().unwrap_or_default().split(['&', '|', ';']);
    // Several scripts such as `test:unit` may together be the whole.
    steps
        .filter_map(|step| recognise(&format!("env {step}")))
        .any(|it| it.narrowed && it.tests.is_some_and(|it| !it.is_script))
}
