//! `style/conventional`.

use super::written_by_git;
use crate::message::Outline;
use crate::model::wording::one_line;
use crate::model::{At, Severity};
use crate::rules::{Case, Check, Rule, Rulings};

pub static RULE: Rule = Rule {
    id: "style/conventional",
    severity: None,
    summary: "The subject is not `type(scope): description`, or its type or scope is not allowed.",
    doc: "\
Release tools read the type to choose the next version and to write the change log, and pass over a commit that has none.

    Fixed the login page          no type
    feature(api): add paging      the type is `feat`
    feat(api)!: drop version 1    passes

`conventional = true` in `[style]` turns it on, and so do `types`, `scopes` and `require-scope`. Several scopes are
separated by commas. Merges, git's own revert subjects and `fixup!` commits are left alone.

Reword the subject.",
    check: Check::Message(check),
};

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    if written_by_git(case) {
        return;
    }
    let (style, outline) = (&case.config.style, case.document.outline());
    let types: Vec<&str> =
        if style.types.is_empty() { Outline::TYPES.into() } else { style.types.iter().map(AsRef::as_ref).collect() };
    let Some(header) = outline.header() else {
        rulings
            .flag(Severity::Error, "the subject is not in the form `type(scope): description`")
            .at(outline.subject.whole())
            .help(format!("begin it with a type, a colon and a space; the types are {}", types.join(", ")));
        return;
    };
    allowed(rulings, header.kind, "type", &types);
    let known: Vec<&str> = style.scopes.iter().map(AsRef::as_ref).collect();
    if header.scopes.is_empty() && style.require_scope {
        let choice = if known.is_empty() { String::new() } else { format!("; the scopes are {}", known.join(", ")) };
        let (kind, at) = header.kind;
        rulings
            .flag(Severity::Error, "the subject has no scope")
            .at(at)
            .help(format!("write `{kind}(scope):`{choice}"));
    } else if !known.is_empty() {
        header.scopes.into_iter().for_each(|scope| allowed(rulings, scope, "scope", &known));
    }
}

fn allowed(rulings: &mut Rulings<'_>, (word, at): (&str, At), what: &str, known: &[&str]) {
    if known.contains(&word) {
        return;
    }
    let finding = rulings.flag(Severity::Error, format!("`{}` is not an allowed {what}", one_line(word, 40)));
    finding.at(at).help(format!("the {what}s are {}", known.join(", ")));
    let word = one_line(word, 40).to_lowercase();
    let near = |known: &&&str| word.starts_with(**known) || strsim::damerau_levenshtein(&word, known) <= 1;
    finding.correction = known.iter().find(near).map(|&known| known.to_owned());
}
