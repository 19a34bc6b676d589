//! The man page and the shell completions.

use crate::support::{Repo, Run};

/// The names that a help text lists under "Commands:".
fn commands(help: &str) -> Vec<&str> {
    let list = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = list.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    names.filter(|name| !["", "help"].contains(name)).collect()
}

#[test]
fn the_page_has_every_command_option_and_rule() {
    let repo = Repo::new();
    let page = repo.audit(&["man"]).expect(0, ".TH GIT-AUDIT 1").stdout.replace("\\-", "-");
    let help = repo.shell("git audit -h").expect(0, "git-audit man --install").stdout.clone();
    assert!(commands(&help).contains(&"check"));
    for command in commands(&help) {
        assert!(page.contains(&format!("\ngit audit {command}")), "{command}");
        let listed = help.lines().find_map(|line| line.strip_prefix(&format!("  {command} "))).unwrap().trim();
        let help = repo.shell(&format!("git audit {command} --help")).expect(0, "Usage:").stdout.clone();
        assert!(help.starts_with(listed), "{command}: {help}");
        for option in help.split(|c: char| !c.is_alphanumeric() && c != '-').filter(|word| word.starts_with("--")) {
            assert!(page.contains(option), "{command} {option}");
        }
    }
    let rules = repo.audit(&["explain", "--markdown"]).stdout;
    let ids: Vec<&str> = rules.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next()).collect();
    assert!(ids.contains(&"files/listed") && ids.iter().all(|id| page.contains(id)));
    assert_eq!(page.matches("--jobs").count(), 1);
}

#[test]
fn each_shell_gets_a_script_and_an_unknown_one_the_list() {
    let repo = Repo::new();
    for shell in ["bash", "Zsh", "fish", "powershell", "elvish"] {
        repo.audit(&["completions", shell]).expect(0, "fail-on");
    }
    repo.audit(&["completions", "csh"]).expect(2, "bash, elvish, fish, powershell, zsh");
}

/// Runs a script with a link to the program in `../my prefix/bin`, first on PATH.
#[cfg(unix)]
fn linked(repo: &Repo, script: &str) -> Run {
    repo.shell(&format!(
        r#"prefix="$(cd .. && pwd)/my prefix" && mkdir -p "$prefix/bin" && ln -s "$(command -v git-audit)" "$prefix/bin"
        PATH=$prefix/bin:$PATH && unset MANPATH && {script}"#
    ))
}

#[test]
#[cfg(unix)]
fn the_page_is_installed_beside_the_folder_on_path() {
    let (repo, page) = (Repo::new(), "my prefix/share/man/man1/git-audit.1");
    linked(&repo, "git audit man --install && git audit man --install").expect(0, page);
    assert_eq!(std::fs::read_to_string(repo.scratch.path().join(page)).unwrap(), repo.audit(&["man"]).stdout);
    repo.shell(r#"program=$(command -v git-audit) && PATH= "$program" man --install"#).expect(2, "not on PATH");
    linked(&Repo::new(), r#"touch "$prefix/share" && git audit man --install"#).expect(2, "cannot make");
}

#[test]
#[cfg(unix)]
#[ignore = "needs man"]
fn git_shows_the_installed_page() {
    let shown = linked(&Repo::new(), "git audit man --install && MANOPT=--warnings git audit --help");
    assert_eq!(shown.expect(0, "git audit hook pre-receive").stderr, "");
}

#[test]
#[ignore = "needs bash-completion, zsh and fish"]
fn the_shells_complete_commands_and_values() {
    let repo = Repo::new();
    for (shell, file) in [("bash", "completions/git-audit"), ("zsh", "_git-audit"), ("fish", "git-audit.fish")] {
        repo.write(file, &repo.audit(&["completions", shell]).stdout);
    }
    let scripts = [
        (
            "bash",
            r#"export BASH_COMPLETION_USER_DIR=$PWD && source /usr/share/bash-completion/bash_completion
            COMP_LINE=$LINE COMP_POINT=${#LINE} COMP_WORDS=($LINE) && COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
            _completion_loader "$COMP_WORDS"
            function=$(complete -p "$COMP_WORDS") && function=${function##*-F }
            ${function%% *} "$COMP_WORDS" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
            echo "${COMPREPLY[@]}""#,
        ),
        (
            "zsh",
            r#"zmodload zsh/zpty && zpty typed zsh -fi
            zpty -w typed 'fpath=($PWD $fpath); autoload compinit; compinit -uD'
            zpty -w typed $LINE$'\t\C-aecho \C-e; exit'
            zpty -r typed"#,
        ),
        ("fish", "set -p fish_complete_path $PWD; complete -C $LINE"),
    ];
    for (shell, script) in scripts {
        // fish 3.6 does not hand git's subcommands on to their own scripts.
        for program in ["git-audit", "git audit"].into_iter().take(if shell == "fish" { 1 } else { 2 }) {
            for (typed, completed) in [("unins", "uninstall"), ("check --format sar", "sarif")] {
                let mut command = repo.command(shell);
                command.args(["-c", script]).env("LINE", format!("{program} {typed}")).env("HOME", repo.scratch.path());
                let run = Run::of(&mut command, b"");
                assert!(run.stdout.contains(completed), "{shell}: {program} {typed}: {}{}", run.stdout, run.stderr);
            }
        }
    }
}

#[test]
fn every_example_of_a_rule_is_a_code_block() {
    let page = Repo::new().audit(&["explain", "--markdown"]).stdout;
    let loose: Vec<&str> = page.lines().filter(|line| line.contains("  <- ") && !line.starts_with("    ")).collect();
    assert_eq!(loose, [""; 0]);
}
