//! How each language and tool refers to files. To add one, add a row.

use super::guard::Guard;
use super::lookup::{self, Site, Wanted};
use super::pattern::Pattern;
use super::{modules, scripts};
use crate::model::path::{extension, file_name, folders};

/// The references in one kind of file.
pub struct Reader {
    /// The names of its languages, as the table of languages has them.
    pub languages: &'static [&'static str],
    /// Which files of those languages it reads.
    pub reads: fn(&str) -> bool,
    /// The extensions of the files that it can refer to; none where it can be any.
    pub reaches: &'static [&'static str],
    /// Whether it refers to those files only by their folder.
    pub by_folder: bool,
    /// Whether a name says that it is the project's own, as a package's does. A bare file name may be found elsewhere.
    pub has_packages: bool,
    pub guard: Guard,
    pub rows: &'static [Row],
}

/// One way to refer to a file.
pub struct Row {
    pub find: Find,
    pub lookup: Lookup,
}

/// Where a target may be; `None` if it is no file of the repository.
pub type Lookup = fn(&Site<'_>, &str) -> Option<Wanted>;

pub enum Find {
    Line(Pattern),
    /// A line with several targets. The function gets the first and the rest of the line, and lists them all.
    List(Pattern, fn(&str, &str) -> Vec<String>),
    /// The values that a query selects in a YAML file.
    Key(&'static str),
}

const fn line(pattern: &'static str, lookup: Lookup) -> Row {
    Row { find: Find::Line(Pattern(pattern)), lookup }
}

const fn list(pattern: &'static str, targets: fn(&str, &str) -> Vec<String>, lookup: Lookup) -> Row {
    Row { find: Find::List(Pattern(pattern), targets), lookup }
}

const fn key(query: &'static str, lookup: Lookup) -> Row {
    Row { find: Find::Key(query), lookup }
}

fn in_folder(path: &str, names: &[&str]) -> bool {
    folders(path).any(|folder| names.contains(&folder))
}

const ANY: Reader = Reader {
    languages: &["YAML"],
    reads: |_| true,
    reaches: &[],
    by_folder: false,
    has_packages: false,
    guard: Guard::Near(&[]),
    rows: &[],
};

/// The first reader that fits a file reads it.
pub static READERS: [Reader; 19] = [
    Reader {
        languages: &["JavaScript", "TypeScript", "Vue", "Svelte", "Astro"],
        has_packages: true,
        reaches: &[
            "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte", "astro", "json", "css", "scss",
            "less", "svg", "png", "jpg", "webp",
        ],
        guard: Guard::Near(&[
            "try {",
            "existsSync",
            "@ts-ignore",
            "@ts-expect-error",
            "declare module",
            ".catch(",
            "expect(",
            "assert",
        ]),
        rows: &[
            line("from \"{}\"", scripts::module_with_exports),
            line("import \"{}\"", scripts::module),
            line("import(~\"{}\"~)", scripts::module),
            line("require(~\"{}\"~)", scripts::module),
        ],
        ..ANY
    },
    Reader {
        languages: &["Python"],
        has_packages: true,
        reaches: &["py"],
        guard: Guard::Near(&["try:", "raises(", "Raises(", "suppress(", "find_spec(", "type: ignore"]),
        rows: &[list("^from {} import", modules::python_names, modules::python), line("^import {}", modules::python)],
        ..ANY
    },
    Reader {
        languages: &["Rust"],
        reaches: &["rs"],
        guard: Guard::ModulePath,
        rows: &[
            line("mod {};", modules::rust),
            line("include_str!(\"{}\")", lookup::beside),
            line("include_bytes!(\"{}\")", lookup::beside),
        ],
        ..ANY
    },
    Reader {
        languages: &["Go"],
        has_packages: true,
        reaches: &["go"],
        by_folder: true,
        guard: Guard::GoImports,
        rows: &[
            line("\t\"{}\"$", modules::go),
            line("import \"{}\"", modules::go),
            line("\"{github.com/}\"$", modules::go),
            list("//go:embed {}", modules::embedded_files, lookup::beside),
        ],
        ..ANY
    },
    Reader {
        languages: &["Java", "Kotlin", "Scala", "Groovy"],
        has_packages: true,
        reaches: &["java", "kt", "scala", "groovy"],
        rows: &[line("^import {}", modules::jvm), line("^import static {}", modules::jvm)],
        ..ANY
    },
    Reader {
        languages: &["Ruby"],
        reaches: &["rb"],
        guard: Guard::Near(&["begin", "exist?", "rescue"]),
        rows: &[
            line("require_relative~\"{}\"", modules::ruby_relative),
            line("require_relative(\"{}\")", modules::ruby_relative),
            line("require \"{}\"", modules::ruby),
            line("autoload :*,~\"{}\"", modules::ruby),
        ],
        ..ANY
    },
    Reader {
        languages: &["C", "C++", "Objective-C"],
        reaches: &["h", "hh", "hpp", "hxx", "cuh", "inc", "inl", "ipp", "tcc"],
        guard: Guard::Preprocessor,
        rows: &[line("include \"{}\"", modules::header), line("include <{}>", modules::public_header)],
        ..ANY
    },
    Reader {
        languages: &["MSBuild"],
        reads: |path| extension(path).ends_with("proj"),
        guard: Guard::Near(&["Exists(", "<Target ", "<AutoGen>"]),
        rows: &[
            line("<Compile Include=\"{}\"", lookup::windows),
            line("<ClCompile Include=\"{}\"", lookup::windows),
            line("<ClInclude Include=\"{}\"", lookup::windows),
            line("<Content Include=\"{}\"", lookup::windows),
            line("<EmbeddedResource Include=\"{}\"", lookup::windows),
            line("<Page Include=\"{}\"", lookup::windows),
            line("<ProjectReference Include=\"{}\"", lookup::windows),
            line("<Resource Include=\"{}\"", lookup::windows),
        ],
        ..ANY
    },
    Reader {
        languages: &["XML"],
        reads: |path| extension(path) == "resx",
        rows: &[line("<value>{..\\};", lookup::windows)],
        ..ANY
    },
    Reader {
        languages: &["Terraform"],
        reads: |path| matches!(extension(path), "tf" | "tofu") || file_name(path) == "terragrunt.hcl",
        guard: Guard::Near(&["fileexists(", "try(", "can("]),
        rows: &[
            line("source~=~\"{.}\"", lookup::terraform_module),
            line("file(~\"{}\"", lookup::terraform_file),
            line("templatefile(~\"{}\"", lookup::terraform_file),
            line("filebase64(~\"{}\"", lookup::terraform_file),
        ],
        ..ANY
    },
    Reader {
        languages: &["Nix"],
        guard: Guard::Near(&["pathExists", "tryEval"]),
        rows: &[line("{./}", lookup::nix), line("{../}", lookup::nix)],
        ..ANY
    },
    Reader {
        languages: &["Dockerfile"],
        rows: &[
            list("^COPY {}", lookup::copied_files, lookup::build_context),
            list("^ADD {}", lookup::copied_files, lookup::build_context),
        ],
        ..ANY
    },
    // Kustomize
    Reader {
        reads: |path| file_name(path).starts_with("kustomization."),
        rows: &[
            key("resources", lookup::kustomize),
            key("bases", lookup::kustomize),
            key("components", lookup::kustomize),
            key("crds", lookup::kustomize),
            key("configurations", lookup::kustomize),
            key("generators", lookup::kustomize),
            key("transformers", lookup::kustomize),
            key("patchesStrategicMerge", lookup::kustomize),
            key("patches/path", lookup::kustomize),
            key("patchesJson6902/path", lookup::kustomize),
            key("replacements/path", lookup::kustomize),
            key("configMapGenerator/files", lookup::kustomize),
            key("configMapGenerator/envs", lookup::kustomize),
            key("helmCharts/valuesFile", lookup::kustomize),
        ],
        ..ANY
    },
    // Helm's charts and Helmfile
    Reader {
        reads: |path| matches!(file_name(path), "Chart.yaml" | "helmfile.yaml"),
        rows: &[key("dependencies/repository", lookup::file_url), key("releases/values", lookup::beside)],
        ..ANY
    },
    // Compose
    Reader {
        // A role of Ansible copies its Compose file to a host, beside other files than these.
        reads: |path| {
            file_name(path).trim_start_matches("docker-").split(['.', '-']).next() == Some("compose")
                && !in_folder(path, &["templates", "files"])
        },
        rows: &[
            key("include", lookup::above),
            key("include/path", lookup::above),
            key("configs/*/file", lookup::above),
            key("services/*/build", lookup::above),
            key("services/*/build/context", lookup::above),
            key("services/*/build/dockerfile", lookup::anywhere),
            key("services/*/extends/file", lookup::above),
            key("services/*/volumes", lookup::mounted_file),
        ],
        ..ANY
    },
    // CI workflows
    Reader {
        reads: |path| {
            [".github/workflows/", ".github/actions/", ".gitea/", ".forgejo/", ".gitlab", ".circleci/", ".woodpecker"]
                .iter()
                .any(|start| path.starts_with(start))
        },
        guard: Guard::Near(&["[ -f", "[ -x", "[ -e", "test -", "hashFiles(", "|| true", "paths:", "paths-ignore:"]),
        rows: &[
            line("uses: {./}", lookup::action),
            key("include/local", lookup::from_root),
            line("{./}", lookup::script),
            line("{scripts/}", lookup::script),
            line("{.github/}", lookup::script),
            line("bash {}", lookup::script),
            line("python {}", lookup::script),
            line("python3 {}", lookup::script),
            line("node {}", lookup::script),
        ],
        ..ANY
    },
    // Ansible
    Reader {
        reads: |path| {
            in_folder(path, &["tasks", "handlers", "playbooks"])
                || matches!(file_name(path).split(['.', '-', '_']).next(), Some("playbook" | "site"))
        },
        guard: Guard::Near(&["remote_src", "ignore_errors", "failed_when"]),
        rows: &[
            key("**/import_tasks", lookup::ansible),
            key("**/include_tasks", lookup::ansible),
            key("**/include_tasks/file", lookup::ansible),
            key("**/include", lookup::ansible_include),
            key("**/import_playbook", lookup::ansible),
            key("**/include_vars", lookup::ansible),
            key("**/include_vars/file", lookup::ansible),
            key("**/vars_files", lookup::ansible),
            key("**/template/src", lookup::ansible),
            key("**/copy/src", lookup::ansible),
            line("lookup(\"template\",~\"{}\"~)", lookup::ansible),
            line("lookup(\"file\",~\"{}\"~)", lookup::ansible),
        ],
        ..ANY
    },
    // Helm's templates
    Reader {
        reads: |path| in_folder(path, &["templates"]),
        guard: Guard::Near(&["if ", "with "]),
        rows: &[line(".Files.Get \"{}\"", lookup::above), line(".Template.BasePath \"{/}\"", lookup::helm_template)],
        ..ANY
    },
    // The scripts of a package
    Reader {
        languages: &["JSON"],
        reads: |path| file_name(path) == "package.json",
        reaches: &["js", "mjs", "cjs", "ts", "sh"],
        rows: &[line("node {}", lookup::script), line("tsx {}", lookup::script), line("bash {}", lookup::script)],
        ..ANY
    },
];
