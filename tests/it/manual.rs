//! The README and `docs/`: their commands run, their output is real, and their generated pages are current.

use std::path::{Path, PathBuf};

use crate::support::{Repo, Run, example};

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(Path::new(ROOT).join(path)).unwrap()
}

pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

fn pages() -> impl Iterator<Item = PathBuf> {
    let docs = files_under(&Path::new(ROOT).join("docs"))
        .into_iter()
        .filter(|path| path.extension().is_some_and(|e| e == "md"));
    docs.chain(["README.md", "CHANGELOG.md"].map(|page| Path::new(ROOT).join(page)))
}

/// The history that `samples/replay.sh` builds.
fn sample() -> Repo {
    let mut repo = Repo::new();
    Run::of(repo.command("bash").arg(format!("{ROOT}/samples/replay.sh")).arg("../sample"), b"").expect(0, "");
    repo.path.set_file_name("sample");
    repo
}

fn shell(repo: &Repo, line: &str) -> Run {
    Run::of(
        repo.command("bash")
            .args(["-c", line])
            .env("HOME", repo.scratch.path())
            .env_remove("TF_CLI_CONFIG_FILE")
            .env("GITHUB_STEP_SUMMARY", "../summary"),
        b"",
    )
}

#[test]
fn commands_run() {
    let mut count = 0;
    for page in pages() {
        let text = read(&page);
        let lines = text.split("```sh\n").skip(1).flat_map(|block| block.split("```").next().unwrap().lines());
        // `man --install` and the completions write outside the repository; the tests of the command line cover them.
        let lines: Vec<&str> = lines
            .filter(|line| {
                line.starts_with("git")
                    && line.contains("audit ")
                    && !line.contains("man ")
                    && !line.contains("completions")
            })
            .collect();
        let Some(repo) = (!lines.is_empty()).then(sample) else { continue };
        ["v1.2.0", "v2.4.0"].iter().for_each(|tag| _ = repo.git(&["tag", tag]));
        for line in lines {
            let run = shell(&repo, line);
            // The sample has no tracker, so these get as far as saying so.
            let offline = (line.contains(" sync") || line.contains("tracker")) && !run.stderr.contains("Usage:");
            assert!(run.code < 2 || offline, "{}: {line}\n{}", page.display(), run.stderr);
            count += 1;
        }
    }
    assert!(count > 20);
}

/// Runs the commands of the session under `heading`, and compares what each prints. `[…]` stands for the rest.
#[track_caller]
fn replay(repo: &Repo, page: &str, heading: &str) {
    let session = format!("\n{}", example(&read(page), heading));
    assert!(session.starts_with("\n$ "), "{page} has no session under {heading}");
    for step in session.split("\n$ ").skip(1) {
        let (command, shown) = step.split_once('\n').unwrap();
        let printed = shell(repo, &format!("exec 2>&1; {command}")).stdout;
        match shown.split_once("[…]") {
            Some((start, _)) => assert!(printed.starts_with(start), "{page}: {command}\n{printed}"),
            None => assert_eq!(printed.trim_end(), shown.trim_end(), "{page}: {command}"),
        }
    }
}

#[test]
fn output_is_real() {
    replay(&sample(), "docs/getting-started.md", "## Read the result");
}

#[test]
fn the_example_for_an_application_is_real() {
    let manifest = |version| format!("{{\n  \"dependencies\": {{\n    \"axios\": \"{version}\"\n  }}\n}}\n");
    let repo = Repo::new();
    repo.write("package.json", manifest("1.7.2")).write("src/upload.ts", "export {};\n").commit("Begin");
    repo.audit(&["install"]).expect(0, "");
    repo.write("package.json", manifest("1.7.4")).write("src/retry.ts", "export const retry = 3;\n");
    repo.write("src/upload.ts", "import { retry } from './retry';\n");
    replay(&repo, "README.md", "## For an application team");
}

#[test]
#[ignore = "needs OpenTofu"]
fn the_example_for_infrastructure_is_real() {
    let repo = Repo::new();
    repo.write("main.tf", "resource \"terraform_data\" \"db\" {}\nresource \"terraform_data\" \"replica\" {}\n");
    repo.write(".gitignore", "*.tfstate*\n").commit("Begin");
    shell(&repo, "tofu apply -auto-approve && git-audit install").expect(0, "2 added");
    repo.write("main.tf", "resource \"terraform_data\" \"db\" { input = \"large\" }\n");
    replay(&repo, "README.md", "## For an infrastructure team");
    shell(&repo, "git commit -qam 'Resize the database and remove the replica'").expect(0, "");
}

#[test]
fn the_example_configuration_works() {
    let repo = sample();
    repo.write(".git-audit.toml", example(&read("docs/configuration.md"), "# Configuration"));
    repo.audit(&[]).expect(1, "waived[files/stated]").expect(1, "error[counts/mismatch]").expect(1, "2 waived");
}

#[test]
fn generated_pages_are_current() {
    let repo = Repo::new();
    for (page, args) in [("docs/rules.md", ["explain", "--markdown"]), ("docs/schema.json", ["init", "--schema"])] {
        assert!(repo.audit(&args).stdout == read(page), "run: git-audit {} >{page}", args.join(" "));
    }
}

#[test]
fn links_lead_somewhere() {
    for page in pages() {
        let text = read(&page);
        let prose: String = text.split('`').step_by(2).collect();
        for target in prose
            .split("](")
            .skip(1)
            .map(|rest| rest.split([')', '#']).next().unwrap())
            .filter(|target| !target.contains("://"))
        {
            assert!(
                page.with_file_name(if target.is_empty() { "." } else { target }).exists(),
                "{}: {target}",
                page.display()
            );
        }
    }
}
