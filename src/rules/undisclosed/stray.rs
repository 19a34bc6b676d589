//! Scratch files that come along with other work.

use crate::files::paths::generated::is_scratch;
use crate::model::Severity;
use crate::model::wording::counted;
use crate::rules::diff::accounted;
use crate::rules::{Case, Check, Rule, Rulings};

pub static RULE: Rule = Rule {
    id: "undisclosed/stray",
    severity: Some(Severity::Warning),
    summary: "A new scratch file that the message does not mention.",
    doc: "\
`git add -A` takes whatever lies in the work tree.

    Add the parser                  <- also adds tmp.txt, or debug.py at the root

Remedy: keep the file out of the commit, or say why it belongs here.",
    check: Check::Silence(check),
};

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    if case.own_changes().len() < 2 || case.commit.parents.is_empty() {
        return;
    }
    let new = case.new_files().map(|(path, _)| path);
    let paths: Vec<&str> = new.filter(|path| is_scratch(path) && !case.document.words().names_file(path)).collect();
    if !paths.is_empty() {
        let message = format!("adds {} that the message does not mention", counted(paths.len(), "scratch file"));
        rulings
            .flag(case.hook_warning(&RULE), message)
            .evidence(accounted(case.own_changes(), &paths))
            .unwanted(paths)
            .help("keep them out of the commit, or say why they belong here");
    }
}
