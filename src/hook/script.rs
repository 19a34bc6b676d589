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
pub enum EarlierHook {
    /// pre-commit's own, which must not run again when a later copy of it runs ours.
    PreCommit,
    /// That of Git LFS, which uploads files, and so must wait for the verdict.
    Lfs,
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

/// Git LFS sets up its own `pre-push` when it is first used, but gives up in silence if there is one. Its files would
/// then never be uploaded.
const LFS_IN_USE: &str = r#"[ -d "$(git rev-parse --git-common-dir)/lfs/objects" ] && command -v git-lfs >/dev/null"#;

/// A whole hook. An earlier one runs first, since it may still change the message.
pub fn whole(hook: Hook, earlier: Option<EarlierHook>) -> String {
    let name = hook.name();
    // Each program needs the refs. The full stop keeps the last line end.
    let (refs, feed) = match hook {
        Hook::CommitMsg => ("", ""),
        _ => ("refs=$(cat && echo .)\n", r#"printf %s "${refs%.}" | "#),
    };
    let run_if = |test: &str, program: &str| format!("if {test}; then\n  {feed}{program} \"$@\" || exit\nfi\n");
    let run_earlier = |also: &str| {
        let place = format!(r#"earlier=$(CDPATH='' cd -P -- "$(dirname -- "$0")" && pwd){KEPT_SUFFIX}/{name}"#);
        format!("{place}\n{}", run_if(&format!(r#"[ -x "$earlier" ]{also}"#), r#""$earlier""#))
    };
    let ours = format!("{}{feed}\"$git_audit\" hook {name} \"$@\" || exit\n", find_program());
    let steps = match earlier {
        Some(EarlierHook::PreCommit) => run_earlier(r#" && [ -z "$PRE_COMMIT_RUNNING_LEGACY" ]"#) + &ours,
        Some(EarlierHook::Other) => run_earlier("") + &ours,
        Some(EarlierHook::Lfs) => ours + &run_earlier(""),
        None if hook == Hook::PrePush => ours + &run_if(LFS_IN_USE, "git lfs pre-push"),
        None => ours,
    };
    format!("#!/bin/sh\n{BEGIN}{refs}{steps}{END}")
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
