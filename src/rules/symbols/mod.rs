//! Named things in code that are said to be added, removed or renamed.

mod absence;
mod proof;

use self::proof::{Proof, Search};
use super::diff::NamedFiles;
use super::versions::{Versions, text};
use super::{Case, Check, Rule, Rulings, Stated};
use crate::files::Searched;
use crate::files::paths::{self, Class};
use crate::model::wording::some_of;
use crate::model::{Basis, Change, Family, Form, Severity, Side, SymbolAction, SymbolKind};

pub static RULE: Rule = Rule {
    id: "symbols/missing",
    severity: Some(Severity::Warning),
    summary: "A function, type, test, flag, key, endpoint or dependency that the diff does not add, remove or rename as said.",
    doc: "\
A message that is written from memory of a long task often claims work that an earlier commit holds, that was never
staged, or that was done under another name.

    - Add `rate_limiter()`              <- no changed line has it

The claim is confirmed with the line that defines, adds or loses the name, and \"Update `retry()`\" with a definition
that changes. A use alone, or a line that is no definition while the sentence names other files, is consistent. Comments,
change logs and lock files prove nothing. It is contradicted where no changed line, path or enclosing block has the name
in any spelling, or where a new function or type is called and nothing in the tree defines it. The finding names the
recent commit that did the work, or in the hook the change that is not staged.

Only a verb with the name for its object is held against the diff. \"Add tests for `fetch()`\", \"Drop the `limit` upper
bound\" and \"The job removes `session_id`\" are not. A word that may be a product's name, or a name in the subject that is
not written as code, is contradicted only where a recent commit or an unstaged change did the work.

It is a warning for a function, type or test that is written as code, and that no recent commit accounts for. Of the rest
only the hook warns, since a message often recaps the commits just before it.

Remedy: stage the change, or correct the name, or drop the words.",
    check: Check::Message(check),
};

/// The most names that are checked in one message.
const MOST_NAMES: usize = 200;
/// The most files that are read for one commit. In a larger one, a name that is not found is not reported.
const MOST_FILES: usize = 400;

/// The same where all the words are loose, so that nothing can be reported.
const MOST_FILES_IF_LOOSE: usize = 10;

/// Why a claim is false.
struct FalseClaim {
    stated: Stated,
    proof: String,
    /// False for a recap of an earlier commit, and for a name that may be loosely spelled, or a dependency's.
    is_sure: bool,
    /// The unstaged file that would make it true.
    unstaged: Option<String>,
}

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let Some(changes) = (!case.facts.symbols.is_empty()).then(|| case.evidence.changes()).flatten() else { return };
    let searches = case.at_most(MOST_NAMES, "names in code", case.facts.symbols.iter());
    let named = NamedFiles::new(case);
    let searches: Vec<Search<'_>> = searches.map(|symbol| Search::new(symbol, named.beside(symbol.at))).collect();
    let proofs = find_proofs(case, changes, &searches, &named);
    let only_locks = changes.iter().any(|it| paths::is_lock(&it.path))
        && changes.iter().all(|it| paths::is_lock(&it.path) || paths::is_manifest(&it.path));
    let mut faults: Vec<(&Search<'_>, FalseClaim)> = Vec::new();
    for (search, proof) in searches.iter().zip(&proofs) {
        let symbol = search.symbol;
        let mut stated = Stated::in_form(Family::Symbols, symbol.at, symbol.form);
        if let Some(proof) = proof.as_ref().filter(|proof| proof.settles) {
            rulings.confirm(stated.of_result(proof.is_result), Basis::Tree, &proof.text).path =
                Some(proof.path.clone());
            continue;
        }
        if proof.is_none()
            && is_odd_one_out(search, &searches, &proofs)
            && absence::is_in_no_changed_file(case, changes, search)
        {
            stated.form = Form::Sentence;
        }
        // A commit that only moves locked versions quotes the work of other projects.
        let may_be_false = stated.form > Form::Loose
            && (!only_locks || symbol.kind == SymbolKind::Dependency)
            && !case.excuses.other_diffs;
        match may_be_false.then(|| fault(case, changes, search, proof.as_ref(), stated)).flatten() {
            Some(fault) => faults.push((search, fault)),
            None if let Some(proof) = proof => rulings.consistent(stated, &proof.text),
            None if symbol.may_be_word => {}
            None => rulings.doubt(stated, format!("no changed line shows that `{}` is {}", symbol.name, symbol.action)),
        }
    }
    if faults.is_empty() {
        return;
    }
    let names: Vec<String> = faults.iter().map(|(search, _)| format!("`{}`", search.symbol.name)).collect();
    let message = match &faults[..] {
        [(search, _)] => {
            format!("the message says that {} is {}, but the diff does not show it", names[0], search.symbol.action)
        }
        _ => format!("the diff does not show what the message says of {}", some_of(&names, 3)),
    };
    let mut unstaged: Vec<String> = faults.iter().filter_map(|(_, fault)| fault.unstaged.clone()).collect();
    unstaged.sort();
    unstaged.dedup();
    let help = match unstaged.is_empty() {
        true => "describe only what this commit changes, with the names that the code has".to_owned(),
        false => format!("stage {}, or drop the words", some_of(&unstaged, 3)),
    };
    let is_sure = faults.iter().any(|(_, fault)| fault.is_sure);
    let severity = if is_sure { Severity::Warning } else { case.hook_warning(&RULE) };
    let claims = faults.into_iter().map(|(_, fault)| (fault.stated, fault.proof));
    rulings.contradict_all(claims, Basis::Tree, severity, message).paths(unstaged).help(help);
}

/// The best proof of each claim. Each file is read once, the likeliest first, and none after the last claim is settled.
fn find_proofs(
    case: &Case<'_>,
    changes: &[Change],
    searches: &[Search<'_>],
    named: &NamedFiles<'_>,
) -> Vec<Option<Proof>> {
    let by_path = |search: &Search<'_>| changes.iter().find_map(|change| search.by_path(change));
    let mut proofs: Vec<Option<Proof>> = searches.iter().map(by_path).collect();
    let mut files: Vec<&Change> = changes.iter().collect();
    files.sort_by_cached_key(|change| match paths::class(&change.path) {
        Class::Source | Class::Manifest => 0,
        Class::Settings | Class::Unknown => 1,
        Class::Test => 2,
        Class::Document | Class::Lock => 3,
    });
    files.sort_by_key(|change| !named.has(&change.path) || paths::is_test(&change.path));
    let is_firm = searches.iter().any(|search| search.symbol.form > Form::Loose || search.symbol.list.is_some());
    for change in files.into_iter().take(if is_firm { MOST_FILES } else { MOST_FILES_IF_LOOSE }) {
        let path = change.path.as_str();
        let is_open = |(search, proof): &(&Search<'_>, &mut Option<Proof>)| {
            !proof.as_ref().is_some_and(|it| it.settles) && search.concerns(path)
        };
        let mut open: Vec<_> = searches.iter().zip(&mut proofs).filter(is_open).collect();
        // The other version is read only if this one has a name.
        let [before, after] = [(Side::Before, change.old), (Side::After, change.new)].map(|(side, entry)| {
            open.iter().any(|(search, _)| search.side() == side).then(|| text(case, path, entry)).flatten()
        });
        let own = |search: &Search<'_>| if search.side() == Side::Before { &before } else { &after };
        open.retain(|(search, _)| own(search).as_ref().is_some_and(|text| search.name.may_be_in(text)));
        if !open.is_empty()
            && let Some(before) = before.or_else(|| text(case, path, change.old))
            && let Some(after) = after.or_else(|| text(case, path, change.new))
        {
            let versions = [&before, &after].map(|text| Searched::new(path, text));
            for (search, proof) in open {
                let found = search.in_file(path, &versions);
                *proof = if found.as_ref().is_some_and(|it| it.settles) { found } else { proof.take().or(found) };
            }
        }
    }
    proofs
}

/// Whether a name opens an entry of a list, most of whose entries are confirmed. Such a list describes this commit.
fn is_odd_one_out(search: &Search<'_>, all: &[Search<'_>], proofs: &[Option<Proof>]) -> bool {
    let list = search.symbol.list;
    let others = all
        .iter()
        .zip(proofs)
        .filter(|(other, _)| other.symbol.list == list && other.symbol.kind == search.symbol.kind);
    let settled: Vec<bool> = others.map(|(_, proof)| proof.as_ref().is_some_and(|it| it.settles)).collect();
    list.is_some()
        && search.symbol.kind == SymbolKind::Test
        && 2 * settled.iter().filter(|it| **it).count() >= settled.len()
}

/// What shows that an unconfirmed claim is false, if anything does.
fn fault(
    case: &Case<'_>,
    changes: &[Change],
    search: &Search<'_>,
    near: Option<&Proof>,
    stated: Stated,
) -> Option<FalseClaim> {
    let (name, action) = (&search.symbol.name, search.symbol.action);
    // Where the message gives the file, what other files do is no excuse.
    let its_file = changes.iter().find(|change| search.is_its_file(&change.path));
    let near = near.filter(|near| its_file.is_none() || search.is_its_file(&near.path));
    let is_missing = changes.len() <= MOST_FILES
        && match near {
            Some(_) => absence::is_never_defined(case, changes, search) == Some(true),
            None => absence::is_untouched(case, changes, search),
        };
    let lack = match (near, its_file) {
        (Some(near), _) => format!("{}, but nothing in the commit defines it", near.text),
        (None, Some(file)) => format!("no changed line of {} has `{name}`", file.path),
        (None, None) => format!("no changed line has `{name}`"),
    };
    let is_only_used = near.is_some() && search.needs_definition() && action == SymbolAction::Added;
    if !is_missing && !is_only_used {
        return None;
    }
    let concerns = |path: &str| search.concerns(path);
    if let Some(Proof { path, .. }) = search.settled_by(Versions::unstaged(case, concerns)) {
        return Some(FalseClaim {
            stated,
            proof: format!("`{name}` is {action} in {path}, which is not staged"),
            is_sure: true,
            unstaged: Some(path),
        });
    }
    // A documentation commit reports on other work, and names what its pages are about.
    let is_of_code = its_file.is_some_and(|file| paths::class(&file.path) != Class::Document);
    if !is_missing || case.document.calls_itself_documentation() && !is_of_code {
        return None;
    }
    let (proof, is_sure) = match Versions::in_recent_commit(case, concerns, |files| search.settled_by(files)) {
        // A list that does not say "new" may well name a test that is there.
        Some(_) if search.symbol.form == Form::Loose => return None,
        Some((commit, proof)) => (format!("{lack}; it was {action} earlier, in {}: {commit}", proof.path), false),
        None if search.symbol.may_be_word => return None,
        None if changes.is_empty() => (lack, false),
        // A flag or a key may belong to a dependency that the commit updates.
        None if case.document.is_code(search.symbol.at) => (lack, search.needs_definition()),
        // A subject is short of room, and names things as people say them.
        None if search.symbol.at.line == case.facts.subject.at.line => return None,
        None => (lack, false),
    };
    Some(FalseClaim { stated, proof, is_sure, unstaged: None })
}
