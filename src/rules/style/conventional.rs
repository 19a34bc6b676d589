//! `style/conventional`.

use std::ops::Range;

use super::{Line, lines, written_by_git};
use crate::model::Severity;
use crate::model::wording::one_line;
use crate::rules::{Case, Report, Rule};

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
    check: Some(check),
};

const TYPES: [&str; 11] =
    ["build", "chore", "ci", "docs", "feat", "fix", "perf", "refactor", "revert", "style", "test"];

fn check(case: &Case<'_>, report: &mut Report) {
    if written_by_git(case) {
        return;
    }
    let (style, (subject, _)) = (&case.config.style, lines(case));
    let types: Vec<&str> =
        if style.types.is_empty() { TYPES.into() } else { style.types.iter().map(AsRef::as_ref).collect() };
    let Some((kind, scopes)) = split(subject.text) else {
        report
            .flag(Severity::Error, "the subject is not in the form `type(scope): description`")
            .at(subject.whole())
            .help(format!("begin it with a type, a colon and a space; the types are {}", types.join(", ")));
        return;
    };
    allowed(report, &subject, kind.clone(), "type", &types);
    let known: Vec<&str> = style.scopes.iter().map(AsRef::as_ref).collect();
    match scopes {
        None if style.require_scope => {
            let choice =
                if known.is_empty() { String::new() } else { format!("; the scopes are {}", known.join(", ")) };
            let help = format!("write `{}(scope):`{choice}", &subject.text[kind.clone()]);
            report.flag(Severity::Error, "the subject has no scope").at(subject.part(kind)).help(help);
        }
        Some(scopes) if !known.is_empty() => {
            let mut start = scopes.start;
            for scope in subject.text[scopes].split(',') {
                let from = start + scope.len() - scope.trim_start().len();
                allowed(report, &subject, from..from + scope.trim().len(), "scope", &known);
                start += scope.len() + 1;
            }
        }
        _ => {}
    }
}

/// Where the type and the scopes stand in `type(scopes)!: description`.
fn split(subject: &str) -> Option<(Range<usize>, Option<Range<usize>>)> {
    let (head, _) = subject.split_once(": ")?;
    let head = head.strip_suffix('!').unwrap_or(head);
    let (kind, scopes) = match head.split_once('(') {
        Some((kind, rest)) => (kind, Some(rest.strip_suffix(')')?)),
        None => (head, None),
    };
    let sound = !kind.is_empty()
        && !kind.contains([' ', '\t', ')', '!', ':'])
        && scopes.is_none_or(|scopes| !scopes.trim().is_empty() && !scopes.contains(['(', ')']));
    sound.then(|| (0..kind.len(), scopes.map(|_| kind.len() + 1..head.len() - 1)))
}

fn allowed(report: &mut Report, subject: &Line<'_>, bytes: Range<usize>, what: &str, known: &[&str]) {
    let word = &subject.text[bytes.clone()];
    if known.contains(&word) {
        return;
    }
    let finding = report.flag(Severity::Error, format!("`{}` is not an allowed {what}", one_line(word, 40)));
    finding.at(subject.part(bytes)).help(format!("the {what}s are {}", known.join(", ")));
    let word = one_line(word, 40).to_lowercase();
    let near = |known: &&&str| word.starts_with(**known) || strsim::damerau_levenshtein(&word, known) <= 1;
    finding.correction = known.iter().find(near).map(|&known| known.to_owned());
}
