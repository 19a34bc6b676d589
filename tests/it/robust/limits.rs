//! Past a limit an item is refused by name, its claims are unverifiable, and the run goes on.

use git_audit::model::limits;

use super::{AUTHOR, BUCKET, IMPORT, assert_refused, capped, commit, file, import, last, repeated, store, verdicts};
use crate::support::{Repo, raised};

const FALSE_LIST: &str = "\n\nFiles removed:\n- src/gone.rs\n";

#[test]
fn a_message_of_a_megabyte_is_read_to_its_end() {
    let repo = Repo::new();
    repo.commit(format!("Tidy\n\n{}{FALSE_LIST}", "Some words that claim nothing at all.\n".repeat(28_000)));
    assert_eq!(raised(&last(&repo)), ["error files/listed"]);
}

#[test]
fn a_message_past_the_limit_is_refused_and_the_run_goes_on() {
    let repo = Repo::new();
    let message = format!("Tidy{FALSE_LIST}{}", "word\n".repeat(limits::MESSAGE / 5));
    repo.commit(format!("Begin{FALSE_LIST}"));
    repo.commit(&message);
    assert_refused(&repo, "the message is longer than the limit of 4 MiB");
    capped(&repo, &["check"]).expect(1, "2 commits audited: 1 error");
    capped(&repo, &["facts"]).expect(0, "limit of 4 MiB").expect(0, "src/gone.rs");
    repo.write("message", message);
    capped(&repo, &["facts", "--message", "message"]).expect(2, "limit of 4 MiB");
    capped(&repo, &["hook", "commit-msg", "message"]).expect(0, "limit of 4 MiB");
}

#[test]
fn a_blob_past_the_limit_is_refused_loose_or_packed() {
    let repo = Repo::new();
    repo.write("data.txt", "a\n".repeat(limits::BLOB as usize / 2 + 1))
        .commit("Add data\n\n 1 file changed, 3 insertions(+)");
    for _ in ["loose", "packed"] {
        let record = assert_refused(&repo, "data.txt: it is larger than the limit of 32 MiB");
        assert_eq!(verdicts(&record), ["confirmed", "unverifiable"]);
        repo.git(&["repack", "-adq"]);
    }
}

#[test]
fn deep_or_huge_terraform_is_refused() {
    let value = |text: String| format!("{BUCKET}locals {{\n  a = {text}\n}}\n");
    let nested = |open: &str, close: &str| value(format!("{}1{}", open.repeat(100_000), close.repeat(100_000)));
    let deep =
        [("[", "]"), ("(", ")"), ("{a=", "}"), ("f(", ")"), ("\"${", "}\""), ("a?1:", ""), ("!", ""), ("a[", "]")];
    let files = deep.into_iter().map(|(open, close)| ("main.tf", nested(open, close))).chain([
        ("main.tf", format!("{BUCKET}{}", "a {\n".repeat(100_000))),
        ("main.tf", format!("{BUCKET}{}", "# remark\n".repeat(limits::HCL_SIZE / 9))),
        ("main.tf.json", format!("{{\"logs\":{}", "[".repeat(100_000))),
    ]);
    for (name, text) in files {
        let repo = Repo::new();
        import(&repo, &commit(AUTHOR, IMPORT.as_bytes(), &file(format!("stacks/shop/{name}"), text)));
        assert_eq!(verdicts(&assert_refused(&repo, name)), ["unverifiable"]);
    }
    let chains = ["1+", "a.", "a[0].", "a[*].", "a&&"].map(|link| value(format!("{}b", link.repeat(100_000))));
    for text in chains.into_iter().chain([value(format!("{}1{}", "[".repeat(50), "]".repeat(50)))]) {
        let repo = Repo::new();
        import(&repo, &commit(AUTHOR, IMPORT.as_bytes(), &file("stacks/shop/main.tf", text)));
        let record = last(&repo);
        assert!(verdicts(&record) == ["consistent"] || record["unchecked"].is_array(), "{record}");
    }
}

#[test]
fn cycles_of_modules_end() {
    let repo = Repo::new();
    let call = "module \"again\" {\n  source = \"./\"\n}\n";
    // Terraform refuses a name that is declared twice, but each copy is a path to follow.
    repo.write("stacks/shop/main.tf", format!("{BUCKET}{call}")).write("stacks/shop/copy.tf", call);
    repo.write("stacks/shop/terragrunt.hcl", "terraform {\n  source = \"../shop\"\n}\n");
    let import = |depth, name| {
        repo.commit(
            IMPORT.replace("- aws_s3_bucket.logs", &format!("- {}aws_s3_bucket.{name}", "module.again.".repeat(depth))),
        )
    };
    import(limits::MODULE_DEPTH, "logs");
    assert_eq!(verdicts(&last(&repo)), ["consistent"]);
    for depth in [0, limits::MODULE_DEPTH] {
        import(depth, "absent");
        assert_eq!(verdicts(&last(&repo)), ["contradicted"]);
    }
    import(limits::MODULE_DEPTH + 1, "logs");
    assert_eq!(verdicts(&assert_refused(&repo, "deeper than the limit of 32")), ["unverifiable"]);
}

#[test]
fn the_search_for_many_addresses_in_much_terraform_is_bounded() {
    let repo = Repo::new();
    let message = format!("[shop] Import\n\nImported:\n{}", repeated(2000, |n| format!("- aws_vpc.absent{n}\n")));
    import(&repo, &commit(AUTHOR, message.as_bytes(), &file("stacks/shop/main.tf", "# remark\n".repeat(400_000))));
    let record = last(&repo);
    assert!(record["unchecked"].to_string().contains("too many for so many files"), "{}", record["unchecked"]);
    assert_eq!((verdicts(&record)[0], verdicts(&record)[1999]), ("contradicted", "unverifiable"));
}

#[test]
fn a_tree_that_is_too_deep_is_refused() {
    let repo = Repo::new();
    import(&repo, &commit(AUTHOR, FALSE_LIST.as_bytes(), &file("a/".repeat(limits::TREE_DEPTH + 1) + "b", "")));
    assert_refused(&repo, "deeper than the limit of 512");
}

#[test]
#[ignore = "slow without optimisation"]
fn four_small_trees_that_name_a_trillion_paths_are_refused() {
    let repo = Repo::new();
    let (mut mode, mut id) = ("100644", store(&repo, "blob", b""));
    for _ in 0..4 {
        let raw: Vec<u8> = (0..20).map(|at| u8::from_str_radix(&id[2 * at..][..2], 16).unwrap()).collect();
        let tree = (0..1000).flat_map(|name| [format!("{mode} {name:03}\0").as_bytes(), &raw].concat());
        id = store(&repo, "tree", &tree.collect::<Vec<_>>());
        mode = "40000";
    }
    repo.git(&["update-ref", "HEAD", &repo.git(&["commit-tree", "-m", &format!("Tidy{FALSE_LIST}"), &id])]);
    assert_refused(&repo, "paths");
}

#[test]
fn a_huge_pattern_is_refused_with_its_line() {
    let repo = Repo::new();
    repo.commit("Begin");
    let long = "a".repeat(limits::PATTERN + 1);
    for (subject, path, cause) in [
        (&*long, "a", "limit of 4096 bytes"),
        ("a", &long, "limit of 4096 bytes"),
        ("((a{1000}){1000}){1000}", "a", "size limit"),
        (&format!("{}a{}", "(".repeat(2000), ")".repeat(2000)), "a", "bad pattern"),
        ("a", &format!("{}a{}", "{".repeat(2000), "}".repeat(2000)), ".git-audit.toml"),
    ] {
        repo.write(".git-audit.toml", format!("[[contract]]\nsubject = '{subject}'\npaths = ['{path}']\n"));
        capped(&repo, &["check"]).expect(2, cause).expect(2, ".git-audit.toml, line ");
    }
}

#[test]
fn repetitive_messages_take_linear_work() {
    let repo = Repo::new();
    let sources = |n| file(format!("src/{n}.rs"), "a\n");
    import(
        &repo,
        &commit(
            AUTHOR,
            b"Begin",
            &(0..300).flat_map(sources).chain(file("stacks/shop/main.tf", BUCKET)).collect::<Vec<_>>(),
        ),
    );
    for (head, piece) in [
        ("Files removed:\n", "- src/*N.rs\n"),
        ("Files not touched:\n", "- src/N.rs\n"),
        ("", "Remove src/1.rs. Add src/xN.rs.\n"),
        ("", "commit abcdefN "),
        ("Closes ", "#N, "),
        ("Imported:\n", "- aws_vpc.aN\n"),
        ("", "Plan: N to add, 0 to change, 0 to destroy.\n"),
        ("", "Imported 3 resources.\n"),
        ("", "([{`\""),
        ("Files removed:\n- ", "a/"),
    ] {
        let body = repeated(100_000 / piece.len(), |n| piece.replace('N', &n.to_string()));
        let id = super::store(
            &repo,
            "commit",
            format!(
                "{}\n\n[shop] Tidy\n\n{head}{body}",
                repo.git(&["cat-file", "commit", "HEAD"]).split("\n\n").next().unwrap()
            )
            .as_bytes(),
        );
        assert!(capped(&repo, &["check", &id]).stdout.contains("1 commit audited"), "{piece}");
    }
}
