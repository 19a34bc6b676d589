//! The kinds of generated file, and how each is recognised.

use memchr::memmem;

use crate::model::Severity;
use crate::model::path::{extension, file_name, folder_of};
use crate::terraform::is_configuration;

/// A kind of file that a program writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Terragrunt,
    State,
    Plan,
    Cache,
    Dependencies,
    Environment,
    Bytecode,
    /// Named by `generated.patterns`.
    Configured,
    BuildOutput,
    Binary,
    Database,
    Log,
    Runtime,
    Leftover,
}

impl Kind {
    /// What one such file is called.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Terragrunt => "Terragrunt-generated file",
            Self::State => "Terraform state file",
            Self::Plan => "saved Terraform plan",
            Self::Cache => "cache file",
            Self::Dependencies => "installed dependency file",
            Self::Environment => "virtual environment file",
            Self::Bytecode => "bytecode file",
            Self::Configured => "generated file",
            Self::BuildOutput => "build output file",
            Self::Binary => "compiled program",
            Self::Database => "local database file",
            Self::Log => "log file",
            Self::Runtime => "pid, socket or lock file",
            Self::Leftover => "editor, merge or backup leftover",
        }
    }

    /// The kinds from `BuildOutput` on are sometimes committed on purpose.
    pub fn severity(self) -> Severity {
        if self <= Self::Configured { Severity::Error } else { Severity::Warning }
    }

    /// Words by which a message owns up to such files without naming them.
    pub(super) fn words(self) -> &'static [&'static str] {
        match self {
            Self::Terragrunt | Self::Configured => &[],
            Self::State => &["tfstate"],
            Self::Plan => &["tfplan"],
            Self::Cache => &["vendor", "vendored"],
            Self::Dependencies | Self::Environment => &["vendor", "vendored", "vendoring", "bundled"],
            Self::Bytecode => &["bytecode", "pyc", "precompiled"],
            Self::BuildOutput => &[
                "build", "rebuild", "built", "bundle", "compiled", "artifact", "release", "publish", "deploy",
                "coverage", "vendor",
            ],
            Self::Binary => {
                &["binary", "binaries", "executable", "prebuilt", "precompiled", "vendor", "vendored", "bundled"]
            }
            Self::Database => &["seed", "sample", "demo", "prebuilt", "bundled", "fixture", "example"],
            Self::Log => &["sample", "example", "transcript"],
            Self::Runtime => &[],
            Self::Leftover => &["backup", "archive"],
        }
    }

    /// The folder that makes a path generated, with its kind.
    pub(super) fn folder(path: &str) -> Option<(&str, Self)> {
        let folder = folder_of(path);
        let ends = folder.match_indices('/').map(|(at, _)| at).chain([folder.len()]);
        ends.map(|end| &path[..end]).find_map(|above| {
            let below = &path[(above.len() + 1).min(path.len())..];
            let within = |starts: &[&str]| starts.iter().any(|start| below.starts_with(start));
            let kind = match file_name(above) {
                "terraform.tfstate.d" => Self::State,
                ".terraform" | ".terragrunt-cache" | ".terragrunt-stack" | ".pytest_cache" | ".mypy_cache"
                | ".ruff_cache" | ".tox" | ".nox" | ".hypothesis" | ".ipynb_checkpoints" | ".sass-cache"
                | ".parcel-cache" | ".turbo" | ".dart_tool" | ".zig-cache" | "zig-cache" | ".stack-work"
                | ".ccls-cache" | ".nyc_output" | ".direnv" => Self::Cache,
                ".gradle" if below.contains('/') => Self::Cache,
                "node_modules" | "bower_components" | ".pnpm-store" => Self::Dependencies,
                ".venv" | "site-packages" => Self::Environment,
                "venv" | "env" | "virtualenv"
                    if within(&[
                        "bin/activate",
                        "bin/pip",
                        "bin/python",
                        "lib/python",
                        "Lib/site-",
                        "Scripts/",
                        "pyvenv.cfg",
                        "include/",
                    ]) =>
                {
                    Self::Environment
                }
                "__pycache__" => Self::Bytecode,
                "target"
                    if within(&[
                        "debug/",
                        "release/",
                        "classes/",
                        "test-classes/",
                        "surefire-reports/",
                        "maven-",
                        ".rustc_info",
                        "CACHEDIR",
                    ]) =>
                {
                    Self::BuildOutput
                }
                "bin" | "obj" if within(&["Debug/", "Release/", "project.assets.json"]) => Self::BuildOutput,
                "build"
                    if within(&["classes/", "intermediates/", "lib/", "tmp/", "static/", "bdist", "CMakeCache"]) =>
                {
                    Self::BuildOutput
                }
                "coverage" if within(&["lcov", "coverage-final", "clover.xml"]) => Self::BuildOutput,
                "dist"
                    if matches!(
                        extension(below),
                        "js" | "mjs" | "cjs" | "map" | "css" | "whl" | "gz" | "html" | "ts"
                    ) =>
                {
                    Self::BuildOutput
                }
                ".next" | ".nuxt" | ".svelte-kit" | ".docusaurus" | "CMakeFiles" | "htmlcov" | "DerivedData"
                | "xcuserdata" => Self::BuildOutput,
                "__MACOSX" => Self::Leftover,
                name if name.ends_with(".egg-info") || name.ends_with(".dSYM") => Self::BuildOutput,
                _ => return None,
            };
            Some((above, kind))
        })
    }

    pub(super) fn by_name(path: &str) -> Option<Self> {
        let (name, extension) = (file_name(path), extension(path));
        if matches!(name, ".gitignore" | ".gitkeep" | ".keep")
            && Self::folder(path).is_none_or(|(_, kind)| kind == Self::BuildOutput)
        {
            return None;
        }
        if let Some((_, kind)) = Self::folder(path) {
            return Some(kind);
        }
        let running =
            ["daemon", "server", "sock", "pid", "sync", "write", "run"].iter().any(|word| name.contains(word));
        Some(match extension {
            "tfstate" => Self::State,
            "backup" | "info" if name.contains(".tfstate") => Self::State,
            "tfplan" => Self::Plan,
            "pyc" | "pyo" | "class" => Self::Bytecode,
            "o" | "rlib" | "rmeta" | "tsbuildinfo" | "gcda" | "gcno" | "profraw" => Self::BuildOutput,
            "db" | "sqlite" | "sqlite3" if name != "Thumbs.db" => return None,
            "db-wal" | "db-shm" | "db-journal" | "sqlite-wal" | "sqlite-shm" | "sqlite3-wal" | "sqlite3-shm"
            | "sqlite-journal" | "rdb" => Self::Database,
            "log" if !name.to_ascii_lowercase().starts_with("change") => Self::Log,
            "pid" | "sock" | "startlock" => Self::Runtime,
            "lock" if running => Self::Runtime,
            "swp" | "swo" | "orig" | "rej" | "bak" | "backup" | "old" | "tmp" if name != "Cargo.toml.orig" => {
                Self::Leftover
            }
            _ => match name {
                "tfplan" | "tfplan.json" => Self::Plan,
                ".terragrunt-module-manifest"
                | ".terragrunt-source-manifest"
                | ".terragrunt-source-version"
                | "terragrunt-debug.tfvars.json"
                | "terragrunt_rendered.json"
                | "terragrunt.rendered.json"
                | "terragrunt.rendered.hcl"
                | ".eslintcache" => Self::Cache,
                "pyvenv.cfg" => Self::Environment,
                ".coverage" | "coverage.out" | "CMakeCache.txt" => Self::BuildOutput,
                "nohup.out" => Self::Log,
                ".DS_Store" | "Thumbs.db" => Self::Leftover,
                _ if name.ends_with('~')
                    || name.starts_with(".#")
                    || name.starts_with('#') && name.ends_with('#')
                    || name.starts_with(".~lock.")
                    || name.starts_with("~$") =>
                {
                    Self::Leftover
                }
                _ if ["_BACKUP_", "_LOCAL_", "_REMOTE_", "_BASE_"].iter().any(|mark| {
                    name.split_once(mark).is_some_and(|(_, pid)| pid.starts_with(|c: char| c.is_ascii_digit()))
                }) =>
                {
                    Self::Leftover
                }
                _ if extension.ends_with("-backup")
                    || extension.starts_with("backup-")
                    || extension.starts_with("bak-") =>
                {
                    Self::Leftover
                }
                _ if name.contains(".log.") && extension.bytes().all(|b| b.is_ascii_digit()) => Self::Log,
                _ => return None,
            },
        })
    }

    /// Whether a file of this name is worth opening. Most added files are not.
    pub(super) fn may_show_in_content(path: &str) -> bool {
        let (name, extension) = (file_name(path), extension(path));
        is_configuration(name)
            || name.contains("state") && extension == "json"
            || name.contains("plan") && matches!(extension, "json" | "zip")
            || matches!(
                extension,
                "" | "hcl"
                    | "tfvars"
                    | "exe"
                    | "out"
                    | "bin"
                    | "test"
                    | "so"
                    | "dylib"
                    | "dll"
                    | "plan"
                    | "db"
                    | "sqlite"
                    | "sqlite3"
                    | "duckdb"
                    | "state"
            )
    }

    pub(super) fn by_content(path: &str, content: &[u8]) -> Option<Self> {
        let head = &content[..content.len().min(512)];
        let has = |bytes: &[u8], text: &str| memmem::find(bytes, text.as_bytes()).is_some();
        let magic = |starts: &[&[u8]]| starts.iter().any(|start| content.starts_with(start));
        let first_line = head.split(|&b| b == b'\n').next().unwrap_or_default().trim_ascii_end();
        let json = head.trim_ascii_start().starts_with(b"{") && !has(head, "ENC[") && !has(head, "encrypted_data");
        Some(match () {
            () if first_line.ends_with(b"Generated by Terragrunt. Sig: nIlQXj57tbuaRZEa")
                || first_line.starts_with(b"# Generated by Terragrunt. Sig:") =>
            {
                Self::Terragrunt
            }
            () if json && has(head, "\"terraform_version\"") && has(head, "\"lineage\"") => Self::State,
            () if json && has(head, "\"terraform_version\"") && has(content, "\"planned_values\"") => Self::Plan,
            () if magic(&[b"PK\x03\x04"]) && has(content, "tfstate") && has(content, "tfplan") => Self::Plan,
            () if magic(&[
                b"\x7fELF",
                b"\xcf\xfa\xed\xfe",
                b"\xce\xfa\xed\xfe",
                b"\xca\xfe\xba\xbe",
                b"MZ\x90\x00",
            ]) =>
            {
                Self::Binary
            }
            () if magic(&[b"SQLite format 3\0"]) || extension(path) == "duckdb" => Self::Database,
            () => return None,
        })
    }
}
