//! `git-audit completions`.

use std::io::Write;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::{Generator, Shell};

use super::destination::Output;
use super::{Cli, Status};

#[derive(clap::Args)]
pub struct Args {
    /// The shell to print the script for
    #[arg(ignore_case = true)]
    shell: Shell,
}

/// git's completion for bash calls `_git_audit`, with its own `words` and the place of `audit` among them.
/// That for zsh finds `_git-audit` by itself.
const BASH_UNDER_GIT: &str = r#"
_git_audit() {
    local at=${__git_cmd_idx:-1}
    local COMP_WORDS=(git-audit "${words[@]:at+1}") COMP_CWORD=$((cword - at))
    _git__audit git-audit "$cur" "${COMP_WORDS[COMP_CWORD-1]}"
    COMPREPLY=("${COMPREPLY[@]/%/ }")
}
"#;

pub fn run(args: Args) -> Result<Status> {
    let mut program = Cli::command().bin_name("git-audit");
    program.build();
    let mut script = Vec::new();
    args.shell.try_generate(&program, &mut script)?;
    let mut script = String::from_utf8(script)?;
    if args.shell == Shell::Bash {
        // clap_complete spells the hyphen of the program's name in two ways, so that no command's options match.
        script = script.replace("git__subcmd__audit", "git__audit") + BASH_UNDER_GIT;
    }
    let mut out = Output::plain(None)?;
    out.write_all(script.as_bytes())?;
    out.finish().map(|()| Status::Clean)
}
