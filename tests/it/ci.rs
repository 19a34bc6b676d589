//! What CI needs: the machine formats, a trusted configuration, waivers, the action and the recipes.

use crate::support::{Repo, Run, example, raised};

const LIE: &str = "Tidy up\n\nFiles removed:\n- a.tf\n";
const ZERO: &str = "0000000000000000000000000000000000000000";
const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const RECIPES: &str = include_str!("../../docs/ci.md");
const FORMATS: [&str; 6] = ["text", "json", "sarif", "junit", "github", "markdown"];

fn started(init: &[&str]) -> Repo {
    let repo = Repo::init(init);
    repo.write("a.tf", "# a\n").commit("Start");
    repo
}

/// A clean commit, an error with a path, a warning, and an error with no path, in text that tries to break out.
fn hostile() -> Repo {
    let repo = started(&[]);
    repo.write(".git/config.toml", "rules.'files/stated' = 'warning'\n[[style.pattern]]\nforbid = 'Empty'\n");
    repo.write("x, y:\n::error::z%/terraform.tfstate", "{}")
        .commit("</a> & \"]]>\" ##[error] [x](1) {0} \x1b[31m\u{ffff}");
    repo.write("b.tf", "# b\n").commit("Remove a.tf");
    repo.commit("Empty");
    repo
}

fn report(repo: &Repo, format: &str, range: &str) -> Run {
    repo.audit(&["--config", ".git/config.toml", "check", "--format", format, range])
}

#[test]
fn the_exit_status_does_not_depend_on_the_format() {
    let repo = hostile();
    for format in FORMATS {
        for (range, code) in [("HEAD", 1), ("HEAD~1^!", 0), ("HEAD~3", 0), ("HEAD..HEAD", 0)] {
            let run = report(&repo, format, range);
            assert!(run.code == code && run.stderr.is_empty() && !run.stdout.contains('\x1b'), "{format} {run:#?}");
            assert!(!run.stdout.contains("##["), "a runner would find a command in {format}");
        }
    }
}

#[test]
fn sarif_gives_each_result_a_known_rule_and_a_location() {
    let repo = hostile();
    let run = report(&repo, "sarif", "HEAD").json()["runs"][0].take();
    let results = run["results"].as_array().unwrap();
    let uri =
        |result: &serde_json::Value| result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].to_string();
    let found: Vec<String> =
        results.iter().map(|result| format!("{} {}", result["level"], uri(result)).replace('"', "")).collect();
    assert_eq!(
        found,
        ["error COMMIT_EDITMSG", "warning b.tf", "error x%2C%20y%3A%0A%3A%3Aerror%3A%3Az%25/terraform.tfstate"]
    );
    let rules = run["tool"]["driver"]["rules"].as_array().unwrap();
    assert!(results.iter().all(|result| rules.iter().any(|rule| rule["id"] == result["ruleId"])));
    assert!(results[2]["message"]["text"].as_str().unwrap().contains("[x] (1) {{0}}"));
    assert_eq!(report(&repo, "sarif", "HEAD..HEAD").json()["runs"][0]["results"], serde_json::json!([]));
}

#[test]
fn sarif_results_stand_on_lines_that_the_branch_changes() {
    let (repo, old) = (started(&[]), "a = 1\n".repeat(40));
    repo.write("b.tf", &old).commit("Begin");
    repo.write("b.tf", format!("{old}b = 1\n")).commit(LIE);
    repo.write("b.tf", format!("{old}b = 1\nc = 1\n")).commit(LIE.replace("up", "up again"));
    repo.write("c.tf", "").commit("Go on");
    let run = repo.audit(&["HEAD~3..", "--format", "sarif"]);
    let place = |at: usize| run.json()["runs"][0]["results"][at]["locations"][0]["physicalLocation"].take();
    let mut lines = [0, 1].map(|at| place(at)["region"]["startLine"].as_u64().unwrap());
    lines.sort_unstable();
    assert_eq!((lines, &place(0)["artifactLocation"]["uri"]), ([41, 42], &serde_json::json!("b.tf")));
    assert!(!run.stdout.contains("primaryLocationLineHash"));
    repo.write("b.tf", format!("z = 1\n{old}<<<<<<< HEAD\nb = 1\n=======\nb = 2\n>>>>>>> side\n")).commit("Go further");
    repo.audit(&["HEAD^!", "--format", "sarif"]).expect(1, r#""startLine":42"#);
    repo.audit(&["HEAD^!", "--format", "github"]).expect(1, "::error file=b.tf,line=42,");
}

#[test]
fn github_gets_one_command_for_each_finding() {
    let run = report(&hostile(), "github", "HEAD");
    let starts: Vec<&str> = run.stdout.lines().map(|line| line.split(' ').next().unwrap()).collect();
    assert_eq!(starts, ["::error", "::warning", "::error", "4"]);
    run.expect(1, "::error file=x%2C y%3A\\n%3A%3Aerror%3A%3Az%25/terraform.tfstate,title=generated/undisclosed in ");
    assert!(!run.stdout.contains("##["));
}

#[test]
#[ignore = "needs Python, jsonschema and the SARIF schema"]
fn sarif_and_junit_are_valid_documents() {
    let repo = hostile();
    repo.shell("git clone -q --depth 1 file://$PWD ../shallow").expect(0, "");
    let count = "import sys, xml.etree.ElementTree as E; root = E.parse(sys.stdin).getroot(); \
        print(*(f'{root.get(total)}={len(list(root.iter(tag)))}' for total, tag in \
        [('tests', 'testcase'), ('failures', 'failure'), ('errors', 'error')]))";
    for (args, totals) in [
        ("--config .git/config.toml", "4=4 2=2 0=0"),
        ("--fail-on warning", "4=4 2=2 0=0"),
        ("HEAD..HEAD", "0=0 0=0 0=0"),
        ("-C ../shallow", "2=2 0=0 1=1"),
    ] {
        repo.shell(&format!("git-audit {args} --format sarif >../log; jsonschema -i ../log \"$SARIF_SCHEMA\""))
            .expect(0, "");
        repo.shell(&format!("git-audit {args} --format junit | python3 -c \"{count}\"")).expect(0, totals);
    }
}

#[test]
fn one_faulty_commit_is_named_with_its_line_and_rule() {
    let repo = started(&[]);
    let id = repo.write("b.tf", "").commit(LIE);
    for format in ["text", "sarif", "junit", "github"] {
        let run = repo.audit(&["HEAD^!", "--format", format]);
        for part in [&id[..8], "Tidy up", "a.tf", "git-audit explain files/listed"] {
            run.expect(1, part);
        }
    }
}

#[test]
fn stored_line_ends_and_encodings_change_nothing() {
    let repo = started(&[]);
    repo.write("b.tf", "1").commit(format!("{LIE}\nCloses: #4\n"));
    repo.write("b.tf", "2").commit(format!("{LIE}\nCloses: #4\n").replace('\n', "\r\n"));
    for part in ["claims", "findings"] {
        assert_eq!(repo.check("HEAD")[part], repo.check("HEAD~")[part]);
    }
    for (header, subject) in [("encoding ISO-8859-1\\n", "Café"), ("", "Caf\u{fffd}")] {
        let object = format!("{{ git cat-file commit HEAD | sed '/^$/,$d'; printf '{header}\\nCaf\\351\\n'; }}");
        let id = repo.shell(&format!("{object} | git hash-object -t commit -w --stdin")).stdout;
        assert_eq!(repo.check(id.trim())["subject"], subject);
    }
}

#[test]
fn a_waiver_by_hash_covers_that_commit_only_and_skips_are_counted() {
    let repo = started(&[]);
    let old = repo.write("b.tf", "1").commit(LIE);
    let config = format!(
        "[[waiver]]\ncommit = '{old}'\nreason = 'published'\n[skip]\nsubjects = ['^Release']\nauthors = ['bot@example.com']\n"
    );
    repo.write(".git-audit.toml", config).commit(format!("Release 1\n\n{LIE}"));
    repo.git(&["commit", "--allow-empty", "--author=Bot <bot@example.com>", "-m", LIE]);
    repo.audit(&[]).expect(0, "(1 waived, 2 skipped)");
    repo.audit(&["--format", "junit"]).expect(0, r#"failures="0" errors="0" skipped="2""#);
    repo.write("b.tf", "2").commit(LIE);
    repo.audit(&[]).expect(1, "1 error");
}

#[test]
fn findings_and_cited_hashes_are_the_same_under_sha256_and_reftable() {
    for init in ["--object-format=sha256", "--ref-format=reftable"] {
        let repo = started(&[init]);
        let root = repo.git(&["rev-parse", "HEAD"]);
        repo.write("b.tf", "").commit(format!("{LIE}\nThis follows commit {root}."));
        repo.git(&["tag", "-am", "A release", "v1"]);
        let record = repo.check("v1");
        assert_eq!(raised(&record), ["error files/listed"]);
        assert!(
            record["claims"]
                .as_array()
                .unwrap()
                .iter()
                .any(|c| c["family"] == "commits" && c["verdict"] == "confirmed")
        );
    }
}

/// A history on a server, and its ids: an old fault on main, and a branch whose first commit
/// switches the rule off and breaks it.
struct Forge {
    repo: Repo,
    root: String,
    fault: String,
}

impl Forge {
    fn new() -> Self {
        let repo = started(&[]);
        let root = repo.git(&["rev-parse", "HEAD"]);
        let fault = repo.write("b.tf", "1").commit(LIE);
        repo.git(&["switch", "-qc", "topic"]);
        repo.write(".git-audit.toml", "[rules]\nfiles = 'off'\n").commit(LIE);
        repo.write("b.tf", "2").commit("Second");
        repo.write("b.tf", "3").commit("Third");
        repo.git(&["switch", "-q", "main"]);
        repo.write("c.tf", "1").commit("Go on");
        Self { repo, root, fault }
    }

    /// Runs a script in a fresh clone at `branch`.
    fn job(&self, clone: &str, branch: &str, variables: &str, script: &str) -> Run {
        let start = format!(
            "rm -rf ../job; git clone -q {clone} file://$PWD ../job; cd ../job; git checkout -q --detach origin/{branch}"
        );
        self.repo.shell(&format!("set -e; {start}; export CI=true {variables}\n{script}"))
    }

    /// Runs a recipe for each kind of event. `variables` gives its environment from the branch,
    /// whether it is a pull request, and the earlier tip.
    fn run_events(&self, script: &str, variables: impl Fn(&str, bool, &str) -> String) {
        for (branch, request, before, code, totals) in [
            ("topic", true, "", 1, "3 commits audited: 1 error"),
            ("topic", false, ZERO, 1, "3 commits audited: 1 error"),
            ("main", false, &self.fault, 0, "1 commit audited: no errors"),
            ("main", false, &self.root, 1, "2 commits audited: 1 error"),
            ("main", false, ZERO, 1, "3 commits audited: 1 error"),
            ("main", false, &"12".repeat(20), 2, "12121212"),
        ] {
            self.job("", branch, &variables(branch, request, before), script).expect(code, totals);
        }
        let shallow = self.job("--depth 1 --no-single-branch", "topic", &variables("topic", true, ""), script);
        shallow.expect(2, "shallow");
    }
}

/// The shell commands of a recipe: the first list of them from `marker` on.
pub fn commands(heading: &str, marker: &str) -> String {
    let recipe = example(RECIPES, heading);
    let start = recipe.find(marker).unwrap();
    let found =
        ["script:\n", "commands:\n", "run: |\n"].map(|key| Some((start + recipe[start..].find(key)?, key.len())));
    let (at, length) = found.into_iter().flatten().min().unwrap();
    let (before, rest) = (&recipe[..at], &recipe[at + length..]);
    let indent = format!("{}  ", before.rsplit('\n').next().unwrap());
    rest.lines()
        .map_while(|line| line.strip_prefix(&indent))
        .map(|line| format!("{}\n", line.trim_start_matches("- ")))
        .collect()
}

#[test]
fn a_branch_cannot_switch_off_its_own_check() {
    let forge = Forge::new();
    let check = |args: &str| forge.job("", "topic", "", &format!("git-audit {args}"));
    check("origin/main..").expect(0, "no errors");
    check("origin/main.. --config-from origin/main").expect(1, "files/listed");
    check(&format!("{ZERO}.. --config-from {ZERO}")).expect(1, "the commits that origin/HEAD lacks");
    check("--config-from origin/mian").expect(2, "--config-from origin/mian: unknown revision");
    check("--config-from ''").expect(2, "the revision is empty");
    check("--config-from HEAD --config .git-audit.toml").expect(2, "cannot be used with --config");
}

#[test]
fn a_shallow_clone_never_passes_and_its_boundary_is_no_root() {
    let forge = Forge::new();
    forge.repo.git(&["switch", "-q", "topic"]);
    forge.repo.write("terraform.tfstate", "{}").commit("Commit the generated terraform.tfstate");
    forge.repo.write("b.tf", "4").commit("Last");
    for format in FORMATS {
        let run = forge.job(
            "--depth 1 --no-single-branch",
            "topic",
            "",
            &format!("git-audit origin/main.. --format {format}"),
        );
        assert!(!run.expect(2, "git fetch --unshallow").stdout.contains("terraform.tfstate"));
    }
}

#[test]
fn the_action_picks_the_range_of_each_event() {
    let (forge, script) = (Forge::new(), format!("bash {ROOT}/.ci/action.sh"));
    forge.run_events(&script, |branch, request, before| {
        let (base, name) = if request { ("main", "pull/1/merge".to_owned()) } else { ("", format!("heads/{branch}")) };
        format!("AUDIT_DEFAULT_BRANCH=main AUDIT_BASE_BRANCH={base} GITHUB_REF=refs/{name} AUDIT_BEFORE={before}")
    });
    forge.job("", "main", "", &script).expect(0, "1 commit audited");
    let queue = format!("AUDIT_QUEUE_BASE={} AUDIT_FAIL_ON=never AUDIT_SARIF=out.sarif", forge.fault);
    forge.job("", "topic", &queue, &format!("{script}; cat out.sarif")).expect(0, r#""ruleId":"files/listed""#);
    forge.job("", "topic", "AUDIT_RANGE='-n 2 HEAD'", &script).expect(0, "2 commits audited");
}

#[test]
fn the_recipes_pick_the_range_of_each_event() {
    let forge = Forge::new();
    forge.run_events(&commands("## GitLab", "script:"), |branch, request, before| match request {
        true => format!("CI_DEFAULT_BRANCH=main CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main CI_COMMIT_BEFORE_SHA={ZERO}"),
        false => format!("CI_DEFAULT_BRANCH=main CI_COMMIT_BRANCH={branch} CI_COMMIT_BEFORE_SHA={before}"),
    });
    let name =
        |branch: &str, request| if request { "refs/pull/1/head".to_owned() } else { format!("refs/heads/{branch}") };
    forge.run_events(&commands("## Forgejo", "run: |"), |branch, request, before| {
        format!("BRANCH=main GITHUB_REF={} BEFORE={before}", name(branch, request))
    });
    let scheduled =
        format!("CI_PIPELINE_SOURCE=schedule CI_DEFAULT_BRANCH=main CI_COMMIT_BRANCH=main CI_COMMIT_BEFORE_SHA={ZERO}");
    forge.job("", "main", &scheduled, &commands("## GitLab", "script:")).expect(0, "the range is empty");
    assert!(!example(RECIPES, "## GitLab").contains("rules"), "the job would get a pipeline to itself");
}

#[test]
fn woodpecker_trusts_the_previous_pipeline_only_if_it_was_of_this_branch() {
    let forge = Forge::new();
    // Its steps cannot reach the server.
    let script =
        format!("git config remote.origin.url nowhere\n{}", commands("## Woodpecker", "commands:").replace("$$", "$"));
    let topic = forge.repo.git(&["rev-parse", "topic"]);
    let after = |previous: &str| forge.job("", "main", &format!("CI_PREV_COMMIT_SHA={previous}"), &script);
    forge
        .job("", "topic", &format!("CI_COMMIT_TARGET_BRANCH=main CI_PREV_COMMIT_SHA={topic}"), &script)
        .expect(1, "3 commits audited: 1 error");
    after(&forge.root).expect(1, "2 commits audited: 1 error");
    after("").expect(1, "3 commits audited: 1 error");
    after(&"12".repeat(20)).expect(0, "1 commit audited");
    forge.repo.git(&["merge", "--no-edit", "topic"]);
    after(&topic).expect(1, "4 commits audited: 1 error");
}

#[test]
fn the_action_and_the_recipes_check_the_description() {
    let repo = started(&[]);
    repo.write(".git-audit.toml", "[rules]\n\"files/listed\" = \"error\"\n").commit("Hold lists to the letter");
    repo.git(&["switch", "-qc", "topic"]);
    let root = repo.write("b.tf", "1").commit("Add b.tf");
    repo.git(&["switch", "-q", "main"]);
    let forge = Forge { repo, fault: root.clone(), root };
    let action = format!("bash {ROOT}/.ci/action.sh");
    let (gitlab, forgejo) = (commands("## GitLab", "script:"), commands("## Forgejo", "run: |"));
    let variables = "AUDIT_BASE_BRANCH=main BRANCH=main CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main \
        GITHUB_EVENT_NAME=pull_request GITHUB_EVENT_PATH=../event GITHUB_STEP_SUMMARY=../summary \
        CI_MERGE_REQUEST_TITLE=\"$(cat ../title)\" CI_MERGE_REQUEST_DESCRIPTION=\"$(cat ../body)\"";
    let run = |script: &str, branch: &str, listed: &str, more: &str| {
        let (title, body) = ("Tidy $(touch ../ran) `touch ../ran`", format!("## Files added\r\n- b.tf\r\n- {listed}"));
        let event = serde_json::json!({"pull_request": {"title": title, "body": body}});
        forge.repo.write("../event", event.to_string()).write("../title", title).write("../body", body);
        forge.job("", branch, &format!("{variables} {more}"), script)
    };
    for script in [&action, &gitlab, &forgejo] {
        run(script, "topic", "b.tf", "").expect(0, "1 message audited: no errors");
        run(script, "topic", "gone.tf", "").expect(1, "files/listed").expect(1, "1 commit audited: no errors");
    }
    forge.repo.shell("[ ! -e ../ran ] && cat ../summary").expect(0, "contradicted | gone.tf").expect(0, "Add b.tf");
    for more in ["AUDIT_DESCRIPTION=false", "AUDIT_FAIL_ON=never", "AUDIT_ACTION=edited AUDIT_STATE=closed"] {
        run(&action, "topic", "gone.tf", more).expect(0, "");
    }
    run(&action, "main", "gone.tf", "").expect(0, "the range is empty");
    run(&gitlab, "topic", "cut.t", "CI_MERGE_REQUEST_DESCRIPTION_IS_TRUNCATED=true").expect(0, "1 claim confirmed");
}

#[test]
fn the_action_fails_where_it_cannot_do_all_of_its_job() {
    let (forge, script) = (Forge::new(), format!("bash {ROOT}/.ci/action.sh"));
    forge.job("", "main", "AUDIT_SARIF=nowhere/out.sarif", &script).expect(2, "there is no folder nowhere");
    forge.job("", "main", "AUDIT_RANGE='--no-walk HEAD\nHEAD~'", &script).expect(1, "2 commits audited");
    forge.repo.git(&["config", "uploadpack.allowFilter", "true"]);
    forge.job("--filter=tree:0", "main", "", &script).expect(2, "the clone has no trees");
    // A file that a later commit changes is one that a checkout does not fetch.
    forge.repo.write("notes.txt", "one\n").commit("Begin the notes");
    forge.repo.write("notes.txt", "two\n").commit("Go on");
    let job = |more: &str| forge.job("--filter=blob:none", "main", &format!("AUDIT_RANGE=HEAD~2.. {more}"), &script);
    job("AUDIT_SARIF=out.sarif").expect(2, "::error title=git-audit::missing or damaged objects");
    job("GIT_AUDIT_ALLOW_MISSING=true").expect(0, "left unchecked");
}

#[test]
#[ignore = "needs actionlint"]
fn the_workflows_and_the_action_pass_actionlint() {
    let repo = Repo::new();
    let recipe =
        example(RECIPES, "## GitHub").replace("OWNER/git-audit@v0.1.0", "./\n        with: {range: HEAD, sarif: x}");
    let scanning = example(RECIPES, "### Code scanning").replace("OWNER/git-audit@v0.1.0", "./");
    let job = recipe.split_inclusive("ubuntu-latest\n").next().unwrap();
    repo.write(".github/workflows/recipe.yml", &recipe).write(".github/workflows/scan.yml", format!("{job}{scanning}"));
    repo.write(".github/workflows/terraform.yml", example(RECIPES, "### Terraform on GitHub"));
    repo.shell(&format!("cp -R {ROOT}/.github {ROOT}/action.yml . && actionlint")).expect(0, "");
    repo.write(".github/workflows/recipe.yml", recipe.replace("range", "rang"))
        .shell("actionlint")
        .expect(1, "is not defined in action");
}
