//! "Docs only", and a `docs:` type, against what the diff changes.

use crate::files::paths::{self, Class};
use crate::files::{Difference, Line, difference, language};
use crate::message::{Mentions, Sense};
use crate::model::wording::counted;
use crate::model::{
    Basis, Change, Entry, EvidenceLine, Family, Finding, Form, Location, Promise, PromiseKind, Severity, Side,
};
use crate::rules::diff::accounted;
use crate::rules::{Case, Check, Rule, Rulings, Stated};

pub static RULE: Rule = Rule {
    id: "undisclosed/promise",
    severity: Some(Severity::Warning),
    summary: "\"Docs only\", or a `docs:` type, on a commit that changes code.",
    doc: "\
Reviewers and release tools skip a commit that calls itself documentation.

    docs: describe the mail setup           <- also changes the image tag in main.tf
    Comment-only change.                    <- one line of code changes too

\"Docs only\", \"comments only\", \"tests only\" and \"no code changes\" are claims that the diff settles. They are confirmed
where every other file differs only in its comments, and consistent where layout or the wording of sentences changes
too. A file of an unknown kind settles nothing. A contradiction is a note, since such words often speak of a part.

Under a `docs:` type only the hook warns. It warns if existing code or a setting changes, and the message mentions neither the
file nor a name on the changed line. Tests, examples and the settings of tools are left alone.

Remedy: commit the code on its own, or change the type.",
    check: Check::Message(check),
};

/// The most promises that are checked in one message.
const MOST: usize = 10;
/// The most files whose code is compared.
const MOST_FILES: usize = 200;

/// How one changed file stands to a promise.
enum Outcome {
    Kept,
    /// No plain breach, but more than was promised.
    Stretched,
    Unknown,
    /// With a line that shows it, and whether code that was there changes.
    Broken(Line, bool),
}

fn keeping(case: &Case<'_>, change: &Change, kind: PromiseKind) -> Outcome {
    let class = paths::class(&change.path);
    if kind == PromiseKind::TestsOnly && class == Class::Test {
        return Outcome::Kept;
    }
    let read = |entry: Option<Entry>| match entry {
        Some(entry) => entry.is_file().then(|| case.evidence.content(&change.path, entry))?,
        None => Some(Default::default()),
    };
    let compared = language(&change.path).filter(|_| class != Class::Unknown);
    let compared = compared.and_then(|language| Some(difference(language, &read(change.old)?, &read(change.new)?)));
    // People count settings and tests as code or not, as they please.
    let is_tolerated = match kind {
        _ if class == Class::Lock || paths::is_journal(&change.path) || paths::is_documentation(&change.path) => true,
        PromiseKind::NoCode => class != Class::Source || paths::is_automation(&change.path),
        PromiseKind::TestsOnly => class == Class::Manifest || paths::is_automation(&change.path),
        PromiseKind::DocsOnly | PromiseKind::CommentsOnly => {
            paths::is_example(&change.path) || paths::builds_documents(&change.path)
        }
    };
    match compared {
        None => Outcome::Unknown,
        Some(Difference::Comments) => Outcome::Kept,
        Some(Difference::Code { line, replaces }) if !is_tolerated => {
            // Some languages keep their tests beside the code, which then only grows.
            let may_be_tests = kind == PromiseKind::TestsOnly && !replaces && change.old.is_some();
            if may_be_tests { Outcome::Unknown } else { Outcome::Broken(line, replaces) }
        }
        Some(_) => Outcome::Stretched,
    }
}

/// Whether each change outside documents keeps the promise, the worst first. Those past the limit count as one unknown.
fn survey<'c>(
    case: &Case<'_>,
    changes: impl Iterator<Item = &'c Change>,
    kind: PromiseKind,
) -> Vec<(Outcome, &'c str)> {
    let mut found = Vec::new();
    for (count, change) in changes.filter(|change| paths::class(&change.path) != Class::Document).enumerate() {
        if !case.has_room(count, MOST_FILES, "source files compared with a promise") {
            found.push((Outcome::Unknown, change.path.as_str()));
            break;
        }
        found.push((keeping(case, change, kind), change.path.as_str()));
    }
    found.sort_by_key(|(keeping, _)| match keeping {
        Outcome::Broken(..) => 0,
        Outcome::Unknown => 1,
        Outcome::Stretched => 2,
        Outcome::Kept => 3,
    });
    found
}

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let mut promises = case.at_most(MOST, "promises", case.facts.promises.iter());
    if !promises.any(|promise| is_broken(case, rulings, promise)) && case.document.calls_itself_documentation() {
        under_docs_type(case, rulings);
    }
}

/// Rules on a promise in words, and says whether the diff breaks it.
fn is_broken(case: &Case<'_>, rulings: &mut Rulings<'_>, promise: &Promise) -> bool {
    let stated = Stated::in_form(Family::Undisclosed, promise.at, promise.form).of_this_commit(true);
    let Some(changes) = case.evidence.changes().filter(|changes| !changes.is_empty()) else {
        rulings.doubt(stated, "the diff does not show it");
        return false;
    };
    let found = survey(case, changes.iter(), promise.kind);
    match found.first() {
        None if promise.kind == PromiseKind::TestsOnly => rulings.doubt(stated, "only documents change"),
        None | Some((Outcome::Kept, _)) => {
            let what = if promise.kind == PromiseKind::TestsOnly { "no code outside tests" } else { "no code" };
            rulings.confirm(
                stated,
                Basis::Tree,
                format!("{what} changes in the {}", counted(changes.len(), "changed file")),
            );
        }
        Some((Outcome::Stretched, path)) => {
            rulings.consistent(stated, format!("{path} changes in more than its comments"))
        }
        Some((Outcome::Unknown, path)) => rulings.doubt(stated, format!("cannot tell what changes in {path}")),
        Some((Outcome::Broken(..), path)) => {
            let message = format!("the message says \"{}\"", case.document.quote(promise.at));
            let finding =
                rulings.contradict(stated, Basis::Tree, Severity::Note, message, format!("{path} changes code"));
            show_breaches(finding, changes, &found);
            return promise.form > Form::Loose;
        }
    }
    false
}

/// Documentation of code lives in code, and so do its tools. What hides under `docs:` is logic and settings that go unnamed.
fn under_docs_type(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let (changes, words) = (case.own_changes(), case.document.words());
    let is_unnamed = |change: &&Change| {
        matches!(paths::class(&change.path), Class::Source | Class::Settings)
            && change.old.is_some()
            && change.new.is_some()
            && !paths::is_automation(&change.path)
            && !Mentions::new(&change.path.replace(['/', '_', '.'], " ")).speaks_of(Sense::Documentation)
            && !words.accounts_for(&change.path)
    };
    let mut found = survey(case, changes.iter().filter(is_unnamed), PromiseKind::DocsOnly);
    found.retain(|(keeping, path)| {
        matches!(keeping, Outcome::Broken(line, replaces) if (*replaces || paths::is_configuration(path)) && !words.speaks_of_line(&line.text))
    });
    if !found.is_empty() && !case.excuses.other_diffs {
        let finding =
            rulings.flag(case.hook_warning(&RULE), "the subject calls this documentation").at(case.facts.subject.at);
        show_breaches(finding, changes, &found);
    }
}

fn show_breaches(finding: &mut Finding, changes: &[Change], found: &[(Outcome, &str)]) {
    let broken = found.iter().filter_map(|(keeping, path)| match keeping {
        Outcome::Broken(Line { side: Side::After, number, .. }, _) => {
            Some((*path, EvidenceLine::at(Location::new(*path, *number), "changes")))
        }
        Outcome::Broken(Line { number, .. }, _) => {
            Some((*path, format!("{path} loses code from line {number}").into()))
        }
        _ => None,
    });
    let (paths, lines): (Vec<&str>, Vec<EvidenceLine>) = broken.unzip();
    finding.message += &format!(", but the commit changes code in {}", counted(paths.len(), "file"));
    finding.evidence = lines.into_iter().take(3).collect();
    finding
        .evidence(accounted(changes, &paths))
        .unwanted(paths)
        .help("commit the code on its own, or say what it changes");
}
