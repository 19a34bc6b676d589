//! The commands that a rejection prints do what it says.

use super::{REMOVES_A, STATE};
use crate::support::{Repo, Run};

/// The line of the output that begins with `start`.
#[track_caller]
fn printed<'a>(run: &'a Run, start: &str) -> &'a str {
    run.stderr.lines().map(str::trim).find(|line| line.starts_with(start)).unwrap_or_else(|| panic!("{run:#?}"))
}

/// Runs a printed command in `folder`, with an editor that changes nothing.
fn follow(repo: &Repo, folder: &str, command: &str) -> Run {
    repo.shell(&format!("cd {folder} && export GIT_EDITOR=true && {command}"))
}

fn changed(repo: &Repo) -> String {
    repo.git(&["show", "--format=", "--name-only"])
}

#[test]
fn unstaging_and_reusing_the_message_make_the_commit() {
    let message = "Explain b\n\n#12 asked for it.";
    for (folder, state) in [(".", "terraform.tfstate"), ("lib", "it's [x]/terraform.tfstate"), (".", "-a\tb/x.tfstate")]
    {
        let repo = Repo::hooked(&[]);
        repo.write("b.tf", "# 2\n").write(state, STATE).git(&["add", "."]);
        let run = repo.attempt(&["-C", folder, "commit", "-m", message]);
        run.stopped("generated/undisclosed");
        assert!(run.stderr.lines().count() < 20, "{}", run.stderr);
        // Another try overwrites git's own copy of the message.
        repo.attempt(&["commit", "-m", "Something else"]).stopped("generated/undisclosed");
        follow(&repo, folder, printed(&run, "git restore --staged")).silent();
        follow(&repo, folder, printed(&run, "git commit -e -F")).expect(0, "Explain b");
        assert_eq!((changed(&repo), repo.git(&["log", "-1", "--format=%B"])), ("b.tf".into(), message.into()));
        assert_eq!(repo.read(state), STATE);
    }
}

#[test]
fn unstaging_works_in_a_first_commit_and_in_an_amend() {
    let (first, amend) = (Repo::new(), Repo::hooked(&[]));
    first.audit(&["install"]).expect(0, "");
    first.write("b.tf", "# 2\n").write("terraform.tfstate", STATE).git(&["add", "."]);
    amend.write("b.tf", "# 2\n").write("terraform.tfstate", STATE).commit("First words");
    for (repo, option, count) in [(first, "-q", "1"), (amend, "--amend", "2")] {
        let run = repo.attempt(&["commit", option, "-m", "Explain b"]);
        follow(&repo, ".", printed(&run, "git restore --staged")).silent();
        follow(&repo, ".", printed(&run, "git commit -e -F")).expect(0, "Explain b");
        assert_eq!((changed(&repo), repo.git(&["rev-list", "--count", "HEAD"])), ("b.tf".into(), count.into()));
    }
}

#[test]
fn a_mass_deletion_under_all_is_undone_by_one_short_command() {
    let repo = Repo::hooked(&[]);
    (0..300).for_each(|n| _ = repo.write(&format!("part{}/f{n}.tf", n % 3), format!("# {n}\n")));
    repo.commit("Stock up");
    repo.remove("part0").remove("part1").remove("part2").write("new.tf", "# new\n").git(&["add", "new.tf"]);
    let run = repo.attempt(&["commit", "-am", "Fix b"]);
    assert!(run.stopped("undisclosed/mass-deletion").expect(1, "without --all").stderr.len() < 2000);
    follow(&repo, ".", printed(&run, "git add --update && git restore --staged")).silent();
    follow(&repo, ".", printed(&run, "git commit -e -F")).expect(0, "Fix b");
    assert_eq!(changed(&repo), "new.tf");
}

#[test]
fn the_printed_trailer_waives_once_it_has_a_reason() {
    let repo = Repo::hooked(&[]);
    let run = repo.write("b.tf", "# 2\n").attempt(&["commit", "-am", REMOVES_A]);
    let trailer = printed(&run, "Audit-Waive:");
    repo.attempt(&["commit", "-qam", REMOVES_A, "-m", trailer]).stopped("files/listed");
    let reasoned = trailer.replace("<reason>", "the file goes in the next commit");
    repo.write(".git-audit.toml", "forbid-waiver-trailers = true\n");
    assert!(
        !repo.attempt(&["commit", "-qam", REMOVES_A, "-m", &reasoned]).stopped("files/listed").stderr.contains(trailer)
    );
    repo.remove(".git-audit.toml").attempt(&["commit", "-qam", REMOVES_A, "-m", &reasoned]).silent();
}

#[test]
fn a_wrong_number_is_corrected() {
    let repo = Repo::hooked(&[]);
    repo.write(".git-audit.toml", "rules.counts = 'warning'\n").commit("Configure");
    repo.write("a.tf", "# 2\n").write("b.tf", "# 2\n");
    let message = "Explain both\n\n 9 files changed, 2 insertions(+), 2 deletions(-)";
    repo.attempt(&["commit", "-qam", message]).expect(0, "counts/mismatch").expect(0, "should be: 2");
}

#[test]
fn a_bad_configuration_names_its_line_and_keeps_the_message() {
    let repo = Repo::hooked(&[]);
    for (config, cause) in [("[rules]\n'files/listd' = 'off'\n", "line 2: unknown rule"), ("\n\nstyle = [\n", "line 3")]
    {
        repo.write(".git-audit.toml", config);
        let run = repo.edit(&["commit", "--allow-empty"], "A long message\n\nThat took a while.\n");
        run.expect(1, &format!(".git-audit.toml, {cause}"));
        repo.remove(".git-audit.toml");
        follow(&repo, ".", printed(&run, "git commit -e -F")).expect(0, "A long message");
    }
    repo.audit(&["hook", "commit-msg", "nowhere"]).expect(2, "cannot read nowhere");
}

#[test]
fn a_message_or_path_cannot_act_on_the_terminal() {
    let repo = Repo::hooked(&[]);
    repo.write("\x1b[2J/terraform.tfstate", STATE).git(&["add", "."]);
    let run = repo.attempt(&["commit", "-m", "Explain \x07 b\u{202e}"]);
    assert!(!run.stopped("generated/undisclosed").stderr.contains(['\x1b', '\x07', '\u{202e}']));
}

#[test]
fn the_corrected_message_is_offered_and_the_waiver_comes_last() {
    let repo = Repo::hooked(&[]);
    repo.write(".git-audit.toml", "[rules]\ncounts = 'error'\n").commit("Configure");
    repo.write("a.tf", "# 2\n").write("b.tf", "# 2\n").write("lib/c.tf", "# 2\n").git(&["add", "a.tf", "b.tf"]);
    let message = "Explain more\n\n9 files changed.";
    assert!(!repo.attempt(&["commit", "-m", message]).stopped("counts/mismatch").stderr.contains("corrected"));
    let run = repo.attempt(&["commit", "-am", message]);
    assert!(run.expect(1, "corrected message (line 3: 9 -> 3)").stderr.ends_with("counts/mismatch <reason>\n"));
    follow(&repo, ".", printed(&run, "git commit -e -F")).expect(0, "Explain more");
    assert_eq!(repo.git(&["log", "-1", "--format=%b"]), "3 files changed.");
}

#[test]
fn no_waiver_is_offered_beside_state() {
    let repo = Repo::hooked(&[]).with_origin(&[]);
    repo.write("terraform.tfstate", STATE).git(&["add", "."]);
    let commit = repo.attempt(&["commit", "-m", REMOVES_A]);
    repo.commit(REMOVES_A);
    for run in [commit, repo.attempt(&["push", "origin", "main"])] {
        assert!(!run.stopped("generated/undisclosed").stderr.to_lowercase().contains("waive"), "{}", run.stderr);
    }
}

#[test]
fn a_strict_hook_stops_each_commit_with_warnings_once() {
    let repo = Repo::stocked(&[]);
    repo.audit(&["install", "pre-push", "--strict"]).expect(2, "commit-msg");
    repo.audit(&["install", "--strict"]).expect(0, "stops a commit once");
    let commit = |message| repo.attempt(&["commit", "-qam", message]);
    repo.write("b.tf", "# 2\n");
    commit("Update a.tf").expect(1, "make the same commit again").expect(1, "git commit -e -F");
    // Other content and another warning each make another commit.
    repo.write("b.tf", "# 3\n");
    commit("Update a.tf").expect(1, "warning[files/stated]");
    commit("Update lib/c.tf").expect(1, "warning[files/stated]");
    commit("Update lib/c.tf").expect(0, "warning[files/stated]");
    repo.write("b.tf", "# 4\n");
    (0..2).for_each(|_| _ = commit(REMOVES_A).stopped("files/listed"));
    commit("Update b.tf").silent();
    repo.audit(&["uninstall"]).expect(0, "");
    repo.audit(&["install"]).expect(0, "");
    repo.write("b.tf", "# 5\n");
    commit("Update a.tf").expect(0, "warning[files/stated]");
}
