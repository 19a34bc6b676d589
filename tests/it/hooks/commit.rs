//! `commit-msg` under the many ways of making a commit.

use super::{REMOVES_A, STATE};
use crate::support::{BINARY, Repo, Run, raised};

const LISTED: &str = "files/listed";

#[test]
fn errors_block_warnings_pass_and_a_clean_commit_is_silent() {
    for init in [&[][..], &["--object-format=sha256"], &["--ref-format=reftable"]] {
        let repo = Repo::hooked(init);
        repo.write("b.tf", "# 2\n").attempt(&["commit", "-qam", REMOVES_A]).stopped(LISTED);
        assert_eq!(repo.git(&["log", "--format=%s"]), "Start");
        repo.attempt(&["commit", "-qam", "Remove a.tf"]).expect(0, "warning[files/stated]");
        repo.remove("a.tf").attempt(&["commit", "-qam", REMOVES_A]).silent();
        repo.attempt(&["commit", "-q", "--amend", "-m", REMOVES_A]).silent();
        repo.attempt(&["commit", "-q", "--allow-empty", "-m", "Run the pipeline again"]).silent();
    }
}

#[test]
fn the_comment_prefix_is_the_configured_one() {
    for (key, prefix) in [("core.commentChar", ";"), ("core.commentString", "//")] {
        let repo = Repo::hooked(&[]);
        repo.write(".git-audit.toml", "[[style.pattern]]\nrequire = '#12 needs this'\nforbid = 'deleted'\n");
        let typed = format!("Tidy up\n\n#12 needs this\n{prefix} deleted: a.tf\n");
        repo.edit(&["commit", "-q", "--allow-empty"], &typed).stopped("style/pattern");
        repo.edit(&["-c", &format!("{key}={prefix}"), "commit", "-q", "--allow-empty"], &typed).silent();
        repo.git(&["config", "core.commentChar", "%"]);
        repo.git(&["config", key, prefix]);
        repo.edit(&["commit", "-q", "--allow-empty"], &typed).silent();
    }
}

#[test]
fn an_automatic_comment_character_is_read_off_the_template() {
    let repo = Repo::hooked(&[]);
    repo.git(&["config", "core.commentChar", "auto"]);
    repo.write(".git-audit.toml", "[[style.pattern]]\nrequire = '#12'\nforbid = 'branch'\n");
    repo.edit(&["commit", "-q", "--allow-empty", "-em", "Tidy up\n\n#12 needs this"], "").silent();
    repo.edit(&["commit", "-q", "--allow-empty"], "Tidy up\n\n#12 is dropped\n").stopped("style/pattern");
}

#[test]
fn nothing_under_the_scissors_is_a_claim() {
    let repo = Repo::hooked(&[]);
    repo.write(".git-audit.toml", "[style]\nrequire-issue = true\n");
    repo.write("b.tf", format!("/*\nCloses #5\n{REMOVES_A}*/\n"));
    let run = repo.edit(&["commit", "-qav"], "Explain b\n");
    assert!(!run.stopped("style/issue").stderr.contains(LISTED));
    repo.edit(&["commit", "-qav"], "Explain b\n\nRefs #6\n").silent();
}

#[test]
fn an_amend_is_judged_against_the_parent() {
    let repo = Repo::hooked(&[]);
    repo.attempt(&["commit", "-q", "--amend", "-m", "Start\n\nFiles added:\n- a.tf"]).silent();
    repo.remove("a.tf").commit(REMOVES_A);
    repo.edit(&["commit", "-q", "--amend"], "Reword\n\n").silent();
    repo.write("b.tf", "# 2\n").attempt(&["commit", "-qa", "--amen", "--reset-author", "-m", REMOVES_A]).silent();
    repo.git(&["config", "alias.again", "commit -q --amend"]);
    repo.attempt(&["again", "-m", REMOVES_A]).silent();
    repo.attempt(&["again", "-m", "Tidy up\n\nFiles removed:\n- lib/c.tf"]).stopped(LISTED);
}

#[test]
#[cfg(target_os = "linux")]
fn what_only_looks_like_an_amend_is_judged_against_head() {
    let repo = Repo::hooked(&[]);
    repo.write(".git-audit.toml", "[rules]\n\"files/listed\" = \"error\"\n")
        .write("new.tf", "# new\n")
        .commit("Begin\n\nFiles added:\n- new.tf");
    repo.write("b.tf", "# 2\n").attempt(&["commit", "-qaC", "HEAD"]).stopped(LISTED);
    repo.attempt(&["commit", "-qam", "--amend", "-m", "Files added:\n- new.tf"]).stopped(LISTED);
    // True against HEAD, but an amend leaves no trace of the file.
    repo.remove("new.tf")
        .remove(".git-audit.toml")
        .attempt(&["commit", "-qa", "--amend", "-m", "Tidy\n\nFiles removed:\n- new.tf"])
        .expect(0, "the commit has no new.tf, before or after");
}

#[test]
fn where_the_base_is_in_doubt_only_what_fails_against_both_blocks() {
    let repo = Repo::stocked(&[]);
    repo.remove("a.tf").commit("First words");
    let hook = |date: &str, message: &str| {
        let mut command = repo.command(BINARY);
        Run::of(command.args(["hook", "commit-msg", "-"]).env("GIT_AUTHOR_DATE", date), message.as_bytes())
    };
    let (same, later) = (repo.git(&["log", "-1", "--format=@%ad", "--date=raw"]), "@1900000000 +0000");
    hook(later, REMOVES_A).silent();
    hook(later, "Tidy up\n\nFiles removed:\n- b.tf").stopped(LISTED);
    repo.write("b.tf", "# 2\n").git(&["add", "b.tf"]);
    hook(&same, REMOVES_A).silent();
    hook(later, "First words\n\nFiles removed:\n- a.tf").silent();
    hook(&same, "Tidy up\n\nFiles removed:\n- b.tf").stopped(LISTED);
    hook(later, "Tidy up\n\nFiles removed:\n- lib/c.tf").stopped(LISTED);
}

#[test]
fn the_index_is_the_one_that_git_will_commit() {
    let repo = Repo::hooked(&[]);
    repo.write("terraform.tfstate", STATE).remove("a.tf").git(&["add", "terraform.tfstate"]);
    repo.attempt(&["commit", "-qm", REMOVES_A]).stopped(LISTED).stopped("generated/undisclosed");
    repo.attempt(&["commit", "-qm", REMOVES_A, "a.tf"]).silent();
    repo.git(&["rm", "-q", "--cached", "terraform.tfstate"]);
    repo.git(&["add", "--intent-to-add", "terraform.tfstate"]);
    repo.write("b.tf", "# 2\n").git(&["add", "b.tf"]);
    repo.attempt(&["commit", "-qm", "Explain b"]).silent();
}

#[test]
fn a_first_commit_is_compared_with_the_empty_tree() {
    for init in [&[][..], &["--object-format=sha256"], &["--ref-format=reftable"]] {
        let repo = Repo::init(init);
        repo.audit(&["install"]).expect(0, "");
        repo.write("a.tf", "# a\n").git(&["add", "."]);
        repo.attempt(&["commit", "-qm", REMOVES_A]).stopped(LISTED);
        repo.attempt(&["commit", "-qm", "Add a.tf\n\nFiles added:\n- a.tf"]).silent();
        repo.git(&["checkout", "-q", "--orphan", "other"]);
        repo.attempt(&["commit", "-qm", "Add a.tf\n\nFiles added:\n- a.tf"]).silent();
    }
}

/// `side` deletes many files and adds a state file; both branches change `b.tf` if there is to be a conflict.
fn diverged(conflict: bool) -> Repo {
    let repo = Repo::hooked(&[]);
    (0..150).for_each(|n| _ = repo.write(&format!("old/{n}.tf"), format!("# {n}\n")));
    repo.commit("Stock up");
    repo.git(&["switch", "-qc", "side"]);
    repo.remove("old").write("terraform.tfstate", STATE).write("b.tf", "# side\n").commit("Work on the side");
    repo.git(&["switch", "-q", "main"]);
    repo.write(if conflict { "b.tf" } else { "a.tf" }, "# main\n").commit("Work on main");
    repo
}

#[test]
fn a_merge_does_not_answer_for_the_incoming_branch() {
    diverged(false).attempt(&["merge", "-q", "--no-edit", "side"]).silent();
    diverged(false).edit(&["merge", "-q", "--edit", "side"], "").silent();
    for conclude in [&["commit", "-q", "--no-edit"][..], &["commit", "-q"], &["merge", "--continue"]] {
        let repo = diverged(true);
        repo.attempt(&["merge", "side"]).expect(1, "CONFLICT");
        repo.write("b.tf", "# both\n").git(&["add", "b.tf"]);
        assert_eq!(repo.edit(conclude, "").expect(0, "").stderr, "");
        repo.attempt(&["commit", "-q", "--amend", "--no-edit"]).silent();
        assert!(raised(&repo.check("HEAD")).is_empty());
    }
}

#[test]
fn squashes_reverts_and_autosquash_subjects_pass() {
    let repo = Repo::hooked(&[]);
    repo.git(&["switch", "-qc", "side"]);
    repo.write("tmp.tf", "# t\n").commit("Begin\n\nFiles added:\n- tmp.tf");
    repo.remove("tmp.tf").remove("a.tf").commit(format!("{REMOVES_A}- tmp.tf\n"));
    repo.git(&["switch", "-q", "main"]);
    repo.git(&["merge", "--squash", "side"]);
    repo.attempt(&["commit", "-q", "--no-edit"]).silent();
    repo.remove("b.tf").commit("Remove b.tf\n\nFiles removed:\n- b.tf");
    repo.git(&["tag", "target"]);
    repo.write("lib/c.tf", "# 2\n").attempt(&["commit", "-qa", "--fixup=target"]).silent();
    repo.write("lib/c.tf", "# 3\n").edit(&["commit", "-qa", "--squash=target"], "").silent();
    repo.write("lib/c.tf", "# 4\n").edit(&["commit", "-qa", "--fixup=amend:target"], "").silent();
    repo.edit(&["commit", "-q", "--fixup=reword:target"], "").silent();
    repo.git(&["revert", "-n", "target"]);
    repo.attempt(&["commit", "-q", "--no-edit"]).silent();
}

#[test]
fn a_reword_in_a_rebase_is_an_amend() {
    let repo = Repo::hooked(&[]);
    repo.remove("a.tf").commit("First words");
    repo.write("b.tf", "# 2\n").commit("Explain b");
    let reword = ["-c", "sequence.editor=sed -i.old 1s/pick/reword/", "rebase", "-q", "-i", "HEAD~2"];
    assert_eq!(repo.edit(&reword, format!("{REMOVES_A}\n")).expect(0, "").stderr, "");
    repo.edit(&reword, "Tidy up\n\nFiles removed:\n- b.tf\n\n").stopped(LISTED).expect(1, "--amend");
}

#[test]
fn work_trees_and_nested_repositories_use_their_own_head_and_index() {
    let repo = Repo::hooked(&[]);
    repo.git(&["worktree", "add", "-q", "../linked"]);
    repo.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", "./", "module"]);
    repo.git(&["clone", "-q", ".", "nested"]);
    repo.remove("a.tf").git(&["add", "a.tf"]);
    for folder in ["../linked", "module", "nested"] {
        repo.audit(&["-C", folder, "install"]).expect(0, "installed");
        let inner = format!("{folder}/lib");
        repo.write(&format!("{folder}/b.tf"), "# 2\n")
            .attempt(&["-C", &inner, "commit", "-qam", REMOVES_A])
            .stopped(LISTED);
        repo.remove(&format!("{folder}/a.tf")).attempt(&["-C", &inner, "commit", "-qam", REMOVES_A]).silent();
    }
    repo.attempt(&["commit", "-qam", REMOVES_A]).silent();
}

#[test]
fn split_sparse_and_compressed_indexes_are_read() {
    let setups =
        ["update-index --split-index", "sparse-checkout set --sparse-index other", "update-index --index-version 4"];
    for setup in setups {
        let repo = Repo::hooked(&[]);
        repo.git(&["config", "advice.sparseIndexExpanded", "false"]);
        repo.git(&setup.split(' ').collect::<Vec<_>>());
        repo.remove("a.tf").attempt(&["commit", "-qam", "Tidy up\n\nFiles removed:\n- lib/c.tf"]).stopped(LISTED);
        repo.attempt(&["commit", "-qm", REMOVES_A, "a.tf"]).silent();
    }
}

#[test]
fn line_ends_and_encodings_change_nothing() {
    let repo = Repo::hooked(&[]);
    repo.write("café.tf", "# c\n").commit("Open");
    repo.remove("a.tf")
        .edit(&["commit", "-qa", "--cleanup=verbatim", "--no-status"], REMOVES_A.replace('\n', "\r\n"))
        .silent();
    let latin = b"Close\n\nFiles removed:\n- caf\xe9.tf\n";
    repo.edit(&["commit", "-q", "--allow-empty"], latin).stopped(LISTED).expect(1, "café.tf");
    repo.git(&["config", "i18n.commitEncoding", "ISO-8859-1"]);
    repo.edit(&["commit", "-q", "--allow-empty"], latin).stopped(LISTED).expect(1, "café.tf");
    repo.remove("café.tf").edit(&["commit", "-qa"], latin).silent();
}

#[test]
#[cfg(target_os = "linux")]
fn an_empty_message_is_left_to_git() {
    let repo = Repo::hooked(&[]);
    repo.write("terraform.tfstate", STATE).git(&["add", "."]);
    assert!(!repo.edit(&["commit", "-q"], "").expect(1, "empty commit message").stderr.contains("error["));
}

#[test]
fn a_commit_that_changes_the_configuration_gets_the_verdict_of_check() {
    let repo = Repo::hooked(&[]);
    repo.write(".git-audit.toml", "[rules]\nfiles = 'warning'\n").git(&["add", "."]);
    repo.attempt(&["commit", "-qm", REMOVES_A]).expect(0, "warning[files/listed]");
    assert_eq!(raised(&repo.check("HEAD")), ["warning files/listed"]);
    repo.remove(".git-audit.toml").attempt(&["commit", "-qam", REMOVES_A]).stopped(LISTED);
}

#[test]
fn a_saved_plan_comes_from_the_environment_or_a_setting() {
    let repo = Repo::hooked(&[]);
    repo.write("../plan.txt", "Plan: 0 to add, 1 to change, 4 to destroy.\n");
    let commit = |plan: &str, destroyed: u8| {
        let message = format!("Tune b\n\nPlan: 0 to add, 1 to change, {destroyed} to destroy.");
        Run::of(
            repo.command("git").args(["commit", "-q", "--allow-empty", "-m", &message]).env("GIT_AUDIT_PLAN", plan),
            b"",
        )
    };
    commit("", 0).silent();
    commit("../plan.txt", 0).expect(1, "error[plan/");
    commit("../plan.txt", 4).silent();
    commit("missing.txt", 0).expect(1, "cannot read missing.txt").expect(1, "git commit -e -F");
    repo.git(&["config", "audit.plan", "../plan.txt"]);
    commit("", 0).expect(1, "error[plan/");
    repo.shell("touch -t 202001010000 ../plan.txt").silent();
    commit("", 0).silent();
    repo.remove("../plan.txt");
    commit("", 0).silent();
}

#[test]
fn a_listed_change_that_is_not_staged_stops_the_commit() {
    let repo = Repo::hooked(&[]);
    let list = "Tidy up\n\nFiles changed:\n- a.tf\n- b.tf";
    repo.write("b.tf", "# 2\n").write("a.tf", "# 2\n").git(&["add", "b.tf"]);
    repo.attempt(&["commit", "-qm", list]).stopped(LISTED).expect(1, "a.tf is changed in the work tree");
    repo.git(&["restore", "a.tf"]);
    repo.attempt(&["commit", "-qm", list]).expect(0, "warning[files/listed]");
}

#[test]
fn what_only_the_hook_warns_of_is_later_a_note_unless_the_configuration_asks() {
    let repo = Repo::hooked(&[]);
    repo.write("b.tf", "# 2\n").write("tmp.txt", "later\n").git(&["add", "."]);
    repo.attempt(&["commit", "-qm", "Explain b"]).expect(0, "warning[undisclosed/stray]");
    assert_eq!(repo.check("HEAD")["findings"][0]["severity"], "note");
    repo.write(".git-audit.toml", "[rules]\n\"undisclosed/stray\" = \"warning\"\n");
    assert_eq!(raised(&repo.check("HEAD")), ["warning undisclosed/stray"]);
}
