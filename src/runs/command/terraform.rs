//! The command lines of Terraform, OpenTofu and Terragrunt.

use std::path::PathBuf;

use super::{Command, Kind, option_name};

/// With these, a plan is not that of the whole stack as its files stand.
const NARROWING: [&str; 8] =
    ["target", "target-file", "exclude", "exclude-file", "refresh-only", "source", "source-map", "terragrunt-source"];

const VERBS: [&str; 5] = ["plan", "apply", "destroy", "import", "state"];

pub fn recognise(program: &str, args: &[&str]) -> Option<Command> {
    let is_terragrunt = program == "terragrunt";
    if !is_terragrunt && program != "tofu" && program != "terraform" {
        return None;
    }
    // One dash is as good as two, and a value follows an equals sign or a space.
    let place = |name: &str| {
        args.iter().position(|arg| arg.starts_with('-') && option_name(arg).trim_start_matches('-') == name)
    };
    let value = |name: &str| {
        place(name).and_then(|at| args[at].split_once('=').map(|(_, value)| value).or(args.get(at + 1).copied()))
    };
    let has = |name: &str| place(name).is_some_and(|at| !args[at].ends_with("=false"));
    let is_verb = |at: &usize| {
        let may_be_value =
            *at > 0 && args[at - 1].starts_with("--") && args[at - 1] != "--" && !args[at - 1].contains('=');
        let precedes_verb = is_terragrunt && (may_be_value || matches!(args[*at], "run" | "run-all" | "stack"));
        VERBS.contains(&args[*at]) || !args[*at].starts_with('-') && !precedes_verb
    };
    let verb = (0..args.len()).find(is_verb).filter(|_| !has("help") && !has("h"))?;
    let kind = match args[verb..] {
        ["plan", ..] => Kind::Plan,
        ["apply", ..] if has("destroy") => Kind::Destroy,
        ["apply", ..] => Kind::Apply,
        ["destroy", ..] => Kind::Destroy,
        ["import", ..] => Kind::Import,
        ["state", "rm", ..] => Kind::Forget,
        ["state", "mv", ..] => Kind::Move,
        _ => return None,
    };
    let from_environment = || std::env::var_os("TG_WORKING_DIR").filter(|_| is_terragrunt).map(PathBuf::from);
    let folder = ["chdir", "working-dir", "terragrunt-working-dir"].into_iter().find_map(value).map(PathBuf::from);
    let plan_file = match kind {
        Kind::Plan => value("out"),
        _ => args[verb + 1..].last().copied().filter(|last| kind.applies() && !last.starts_with('-')),
    };
    Some(Command {
        kind,
        folder: folder.or_else(from_environment).unwrap_or_default(),
        narrowed: NARROWING.into_iter().any(has) || kind == Kind::Plan && has("destroy"),
        many: ["all", "a", "graph", "filter", "filter-affected"].into_iter().any(has)
            || args[..verb].iter().any(|arg| matches!(*arg, "run-all" | "stack")),
        detailed_status: has("detailed-exitcode"),
        plan_file: plan_file.map(PathBuf::from),
        ..Command::default()
    })
}
