//! "Bump x from A to B" against the key that the words name.

mod edited;
mod standing;

use std::cmp::Ordering;

use self::edited::{Edited, Found};
use self::standing::{Unchanged, standing};
use super::diff::describe;
use super::{Case, Check, Rule, Rulings, Stated};
use crate::files::{Name, value};
use crate::message::Sense;
use crate::model::path::file_name;
use crate::model::{Basis, EvidenceLine, Family, Form, Severity, Value};

pub static RULE: Rule = Rule {
    id: "values/mismatch",
    severity: Some(Severity::Warning),
    summary: "\"Bump x to B\" where the diff sets another value.",
    doc: "\
People look a version or a limit up in the log, and trust it.

    Upgrade the proxy to 1.252.2                <- the diff goes from 1.124.2 to 1.125.2
    Raise the quota from 12Gi to 16Gi           <- the diff sets 14Gi

A value is settled by its own key: the names on its line, the blocks around it and the file's path must hold the words
that the message uses, and none of those may be another key of that file. It is confirmed when that key takes the new
value and had the old one. Either may have a `v`, more digits (`4.51.0` for `4.51`) or other units (`4096Mi` for `4Gi`).
The value under a key that is not plainly the one meant is consistent. A comment, a report or a change log shows nothing.

The hook warns when the key takes another value; afterwards that is a note. It is always a note when the key keeps its
value, or had another one than the message says, and when the subject bumps a version and the diff changes no number.
Reverts, plans, values changed on a live system and versions pinned by hash are left alone.

Remedy: correct the message, or the value.",
    check: Check::Message(check),
};

/// The most values that are checked in one message.
const MOST: usize = 100;

/// A stated value, with what the rule needs to know of it.
struct Bump<'a> {
    value: &'a Value,
    /// That of the value, unless its list shows more.
    form: Form,
    name: Name,
    in_subject: bool,
    /// The changed files whose names its words spell.
    files: Vec<&'a str>,
    /// How the old value is said to compare with the new, by a verb such as "raise".
    direction: Option<Ordering>,
}

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let is_worth_it = |value: &&Value| !case.excuses.cover(value.form);
    let values: Vec<&Value> = case.at_most(MOST, "values", case.facts.values.iter().filter(is_worth_it)).collect();
    let Some(changes) = values.first().and_then(|_| case.evidence.changes()) else {
        return values.iter().for_each(|value| rulings.doubt(stated(value, value.form), "the diff cannot be read"));
    };
    let (edited, subject) = (Edited::new(case, changes), &case.facts.subject);
    let mut bumps = Vec::new();
    for value in values {
        let area = [&subject.tag, &subject.scope, &subject.kind].into_iter().flatten().map(String::as_str);
        // The name keeps its capitals, which separate the words of `appVersion`.
        let keys = value.name.split(' ').filter(|word| value.keys.iter().any(|key| key.eq_ignore_ascii_case(word)));
        let name = Name::new(&keys.collect::<Vec<_>>(), value.place.as_deref().unwrap_or_default(), area);
        let words = case.document.words_at(value.at);
        let ways = [(Sense::Upward, Ordering::Less), (Sense::Downward, Ordering::Greater)];
        let direction = ways.into_iter().find_map(|(sense, order)| words.speaks_of(sense).then_some(order));
        let files = changes
            .iter()
            .map(|it| it.path.as_str())
            .filter(|path| path.contains('.') && words.spells(file_name(path)))
            .collect();
        bumps.push(Bump {
            value,
            form: value.form,
            name,
            files,
            in_subject: value.at.line == subject.at.line,
            direction,
        });
    }
    let found: Vec<Found> = bumps.iter().map(|bump| edited.find(bump)).collect();
    // A list of "A → B" whose other entries are true describes this commit.
    let set =
        bumps.iter().zip(&found).filter(|(bump, found)| bump.value.from.is_some() && matches!(found, Found::Set(_)));
    let true_lines: Vec<u32> = set.map(|(bump, _)| bump.value.at.line).collect();
    for (bump, found) in bumps.iter_mut().zip(found) {
        let Value { from, at, .. } = bump.value;
        if from.is_some()
            && true_lines.iter().any(|line| line.abs_diff(at.line) == 1)
            && case.document.is_whole_item(*at)
        {
            bump.form = bump.form.max(Form::Sentence);
        }
        judge(case, rulings, bump, found, &edited);
    }
}

fn stated(value: &Value, form: Form) -> Stated {
    Stated::in_form(Family::Values, value.at, form).of_this_commit(true).of_result(true)
}

fn judge(case: &Case<'_>, rulings: &mut Rulings<'_>, bump: &Bump<'_>, found: Found, edited: &Edited<'_>) {
    let (Value { name, from, to, at, .. }, stated) = (bump.value, stated(bump.value, bump.form));
    // Any other text in a file may be a secret.
    let may_print = |real: &str| value::is_plain(real) || real == to || from.as_deref() == Some(real);
    let shown = |real: &str| if may_print(real) { real.to_owned() } else { "another value".to_owned() };
    let mut severity = Severity::Note;
    let (message, proof, fix) = match found {
        Found::Set(place) => {
            rulings.confirm(stated, Basis::Tree, format!("{place} now has {to}"));
            return;
        }
        _ if bump.form == Form::Loose => return,
        Found::OtherOld(place, old) => {
            let said = from.as_deref().unwrap_or_default();
            let proof = format!("goes from {} to {to}", shown(&old));
            (
                format!("the message says it was {said}, but it was {}", shown(&old)),
                EvidenceLine::at(place, proof),
                Some((said, old)),
            )
        }
        _ if let Some((place, old, new)) = edited.other_value(bump) => {
            severity = case.hook_warning(&RULE);
            let proof = match old.filter(|old| may_print(old)) {
                Some(old) => format!("goes from {old} to {}", shown(&new)),
                None => format!("now has {}", shown(&new)),
            };
            (
                format!("the message says {to}, but the diff sets {}", shown(&new)),
                EvidenceLine::at(place, proof),
                Some((to.as_str(), new)),
            )
        }
        _ if let Some((standing, place)) = standing(case, bump, edited, matches!(found, Found::Elsewhere(_))) => {
            let (truth, proof) = match standing {
                Unchanged::Old => (
                    "the commit leaves it as it was",
                    format!("still has {}", from.as_deref().unwrap_or("another value")),
                ),
                Unchanged::New => ("it had that value before", format!("already had {to}")),
            };
            let message = format!("the message says {name} goes to {to}, but {truth}");
            (message, EvidenceLine::at(place, proof), None)
        }
        Found::Elsewhere(place) => {
            return rulings.consistent(stated, format!("{place} now has {to}, which may be what is meant"));
        }
        Found::Nowhere if is_version_bump(case, bump) && edited.sets_no_number(to) => {
            (format!("the message says {to}, but the diff sets no version"), describe(edited.changes), None)
        }
        Found::Nowhere if value::is_word(to) => return,
        Found::Nowhere => {
            return rulings.doubt(stated, format!("no added line has {to}, but it may be written in another way"));
        }
    };
    let path = proof.location.as_ref().map(|location| location.path.clone());
    let finding = rulings.contradict(stated, Basis::Tree, severity, message, proof).paths(path);
    finding.help(if fix.is_some() {
        "correct the message, or the value"
    } else {
        "stage the change, or correct the message"
    });
    if let Some((said, real)) = fix
        && may_print(&real)
        && let Some(part) = case.document.locate(*at, value::bare(said))
    {
        // No edit: the message may have the value that was meant, and the file a typo.
        finding.correction(case.document.reworded(*at, part, &real));
    }
}

/// "Bump x to 1.2" as the subject, unlike "add a header to 1.2" or "update the release notes to 1.2".
fn is_version_bump(case: &Case<'_>, bump: &Bump<'_>) -> bool {
    let words = case.document.words_at(bump.value.at);
    bump.in_subject
        && value::is_version(&bump.value.to)
        && (words.speaks_of(Sense::VersionBump) || words.speaks_of(Sense::Modify) && bump.name.is_short())
        && !words.speaks_of(Sense::Documentation)
}
