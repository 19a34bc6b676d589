//! The shell text that `install` writes. It is the same on every machine, so it can be tracked.

use super::Hook;

pub const BEGIN: &str = "# Begin git-audit. `git-audit uninstall` removes the lines from here to its end.\n";
pub const END: &str = "# End git-audit.\n";
/// What is added to the name of the hooks folder for the folder that keeps the earlier hooks.
pub const KEPT_SUFFIX: &str = ".before-git-audit";
/// The git setting that says where the program is, for clients whose PATH lacks it.
pub const PROGRAM_SETTING: &str = "audit.program";

/// The hook that was there before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Earlier {
    /// pre-commit's own, which must not run again when a later copy of it runs ours.
    PreCommit,
    Other,
}

fn find_program() -> String {
    format!(
        r#"git_audit=git-audit
command -v "$git_audit" >/dev/null || git_audit=$(git config {PROGRAM_SETTING} || :)
if ! command -v "$git_audit" >/dev/null; then
  echo "$0: git-audit is not on PATH; install it, or remove it from this hook" >&2
  exit 2
fi
"#
    )
}

/// A whole hook. An earlier one runs first, since it may still change the message.
pub fn whole(hook: Hook, earlier: Option<Earlier>) -> String {
    let name = hook.name();
    let (mut chain, mut feed) = (String::new(), "exec");
    if let Some(earlier) = earlier {
        chain = format!("earlier=$(CDPATH='' cd -P -- \"$(dirname -- \"$0\")\" && pwd){KEPT_SUFFIX}/{name}\n");
        if hook != Hook::CommitMsg {
            // Both hooks need the refs. The full stop keeps the last line end.
            chain += "refs=$(cat && echo .)\n";
            feed = r#"printf %s "${refs%.}" |"#;
        }
        let once = if earlier == Earlier::PreCommit { r#" && [ -z "$PRE_COMMIT_RUNNING_LEGACY" ]"# } else { "" };
        let run = format!(r#"{feed} "$earlier" "$@" || exit"#);
        chain += &format!("if [ -x \"$earlier\" ]{once}; then\n  {}\nfi\n", run.trim_start_matches("exec "));
    }
    format!("#!/bin/sh\n{BEGIN}{chain}{}{feed} \"$git_audit\" hook {name} \"$@\"\n{END}", find_program())
}

/// Lines for the top of one of husky's scripts. They leave standard input as they found it.
pub fn block(hook: Hook) -> String {
    let run = format!(r#""$git_audit" hook {} "$@" || exit"#, hook.name());
    let run = match hook {
        Hook::CommitMsg => run,
        _ => format!(
            "git_audit_refs=$(cat)\necho \"$git_audit_refs\" | {run}\n\
             [ -z \"$git_audit_refs\" ] || exec <<EOF\n$git_audit_refs\nEOF"
        ),
    };
    format!("{BEGIN}{}{run}\n{END}", find_program())
}
