//! Named things that are said to be added, removed or renamed: "Add `retry()`", "Drop the unused --fast flag".

mod name;
mod object;

use nom::Parser;
use nom::combinator::opt;

use self::name::{Shape, is_mere_word, names};
use self::object::{MOST_NAMES, Object, called, description, enumeration, object};
use super::form::Outline;
use super::lexicon::Sense::*;
use super::lexicon::Senses;
use super::text::{Block, Sentence, Text};
use super::token::Token;
use super::voice::{LONGEST_LABEL, credits_another_commit, is_own, place, tells_of_commit};
use super::words::{Words, aside, separator, some};
use crate::model::SymbolAction::{self, Added, Changed, Removed, Renamed};
use crate::model::{self, Form, SymbolKind};

/// The most places into which one verb moves things.
const MOST_DESTINATIONS: usize = 4;

type Symbols = Vec<model::Symbol>;

/// The facts of one object, which `rest` follows.
fn symbols<'a>(
    sentence: Sentence<'a>,
    object: &Object<'a>,
    rest: Words<'a>,
    action: SymbolAction,
    form: Form,
) -> Symbols {
    // What is added "from" a file comes out of it.
    let phrase_end = rest.skip(description(rest).len());
    let within = place(sentence, phrase_end).filter(|_| action != Added || !phrase_end.starts(Origin));
    let symbol = |name: &name::Name<'_>| {
        // Most messages update something, so only what is spelled as code is looked for.
        let kind = object.kind_of(name).filter(|_| action != Changed || name.shape > Shape::Word)?;
        let is_in_manifest = object.has_noun && within.is_some_and(crate::files::paths::is_manifest);
        Some(model::Symbol {
            name: name.text.to_owned(),
            action,
            to: None,
            kind,
            within: within.map(str::to_owned),
            form: if object.is_plainly(name) { form } else { Form::Loose },
            may_be_use: rest.starts(Toward | Origin | On | Before | After)
                || object.called.is_none() && rest.starts(In),
            may_be_word: kind == SymbolKind::Word || name.shape == Shape::Word && !is_in_manifest,
            list: None,
            at: name.at,
        })
    };
    object.names.iter().filter_map(symbol).collect()
}

/// `objects = object, { [ aside ], ( separator | With ), object }`
fn objects<'a>(sentence: Sentence<'a>, mut input: Words<'a>, action: SymbolAction, mut form: Form) -> Symbols {
    let mut found = Vec::new();
    while found.len() < MOST_NAMES {
        let rest = match object(sentence.text.source, input) {
            Ok((rest, object)) => {
                found.extend(symbols(sentence, &object, rest, action, form));
                rest
            }
            Err(_) => input
                .past(Determiner)
                .skip(input.past(Determiner).until(Mark | Preposition | And | Relative | Including).len()),
        };
        // What follows may be a new clause, whose verb the lexicon lacks.
        form = Form::Loose;
        input = match (opt(aside), separator).parse(rest) {
            Ok((next, _)) if !next.starts(Verb) || next.starts(KindNoun) => next,
            _ if action == Added && rest.starts(With) || rest.starts(Including) => rest.skip(1).past(Including),
            _ => break,
        };
    }
    found
}

/// `renaming = object, [ Be ], [ Rename ], ( To | Arrow ), code-name`
fn renaming<'a>(sentence: Sentence<'a>, input: Words<'a>, form: Form) -> Option<model::Symbol> {
    let source = sentence.text.source;
    let (rest, old) = object(source, input.past(Origin)).ok()?;
    let (rest, (.., new)) = (opt(Be), opt(Rename), To | Arrow, names(source)).parse(rest).ok()?;
    let ([_], [new]) = (&old.names[..], &new[..]) else { return None };
    let mut symbol = symbols(sentence, &old, rest, Renamed, form).pop()?;
    (symbol.to, symbol.at.span.1) = (Some(new.text.to_owned()), new.at.span.1);
    Some(symbol)
}

/// The verbs that can have a name in code for their object.
fn verbs() -> Senses {
    Add | New | Supply | Regroup | Rename | Remove | Replace | Modify | Fix | Improve
}

/// Whether a verb leaves no doubt that a name comes or goes.
fn is_plain(verb: &Token<'_>) -> bool {
    verb.is(Add | New | Remove | Rename) && !verb.is(Undoing | Regroup)
}

/// What a verb does to a name.
fn action_of(verb: &Token<'_>) -> Option<SymbolAction> {
    let actions = [
        (Add | New | Supply | Regroup, Added),
        (Senses::from(Rename), Renamed),
        (Remove | Replace, Removed),
        (Modify | Fix | Improve, Changed),
    ];
    actions.into_iter().find(|(senses, _)| verb.is(*senses)).map(|(_, action)| action)
}

/// What the verb that begins `input` says of the names after it.
fn after_verb<'a>(sentence: Sentence<'a>, input: Words<'a>) -> Option<Symbols> {
    let (rest, verb) = verbs().parse(input).ok()?;
    // In "#12 moved `x`" the work is that pull request's.
    if sentence.words.before(input).last().is_some_and(|subject| subject.text.starts_with('#')) {
        return None;
    }
    let is_firm = is_plain(verb) && tells_of_commit(sentence, input) && !credits_another_commit(sentence);
    let form = if is_firm { Form::Sentence } else { Form::Loose };
    let mut found = match action_of(verb)? {
        Renamed => vec![renaming(sentence, rest, form)?],
        Changed
            if verb.is(Modify)
                && sentence.has(To | Arrow)
                && let Some(renamed) = renaming(sentence, rest, form) =>
        {
            vec![renamed]
        }
        action => objects(sentence, rest, action, form),
    };
    let substitute = rest.skip(rest.until(With | By | Stop | Semicolon).len());
    if verb.is(Replace) && substitute.starts(With | By) {
        found.extend(objects(sentence, substitute.skip(1), Added, form));
    }
    if verb.is(Regroup) {
        let destinations = rest.places(Toward).take(MOST_DESTINATIONS);
        found.extend(destinations.flat_map(|(_, to)| objects(sentence, to.skip(1), Added, form)));
    }
    // What moves is defined in its new place.
    found.iter_mut().for_each(|symbol| symbol.may_be_use &= !verb.is(Regroup));
    Some(found)
}

/// A clause that opens with names: "`retry()` is removed", or an entry under "New functions:".
fn after_names<'a>(sentence: Sentence<'a>, input: Words<'a>) -> Option<Symbols> {
    (input.starts(Code | HttpMethod) || !is_mere_word(input.first()?.text)).then_some(())?;
    let (rest, names) = enumeration(sentence.text.source, input).ok().filter(|(_, it)| it[0].shape > Shape::Word)?;
    let (rest, nouns) = some(2, KindNoun)(rest).ok()?;
    let mut object =
        Object { names, called: called(nouns), has_noun: !nouns.is_empty(), is_head: true, is_next_to_verb: true };
    let read = |object: &Object<'_>, action, form| match action {
        Renamed => renaming(sentence, input, form).map(|symbol| vec![symbol]),
        _ => Some(symbols(sentence, object, rest, action, form)),
    };
    let verb = rest.past(Be | Filler | OpenParen).0.first();
    let passive = verb.filter(|verb| (verb.is(Past | New) || rest.starts(Be)) && verb.stance.is_asserted());
    if let Some(action) = passive.and_then(action_of) {
        return read(&object, action, Form::Loose);
    }
    // "`retry()` improvements:" heads a list of changes to it.
    if sentence.is_label() && sentence.block != Block::Item && sentence.opens_with(input) {
        return read(&object, Changed, Form::Loose);
    }
    let lead = sentence
        .lead()
        .filter(|_| sentence.block == Block::Item && sentence.opens && sentence.opens_with(input) && rest.at_pause())?;
    let label = lead.words.short_of(Mark).since(Stop);
    // A list of tests is one of new tests, unless it tells how they ran.
    let is_new_test = object.names[0].kind() == Some(SymbolKind::Test) && !sentence.has(TestOutcome);
    let action = match label.iter().find(|word| is_plain(word)).and_then(action_of) {
        Some(action) => action,
        None if is_new_test => Added,
        // "- `retry()`: waits longer" describes a change to it.
        None if rest.starts(Colon | Dash) && !sentence.has(TestOutcome) => Changed,
        None => return None,
    };
    let says_no_more = label.len() <= LONGEST_LABEL
        && label.iter().all(|word| is_plain(word) || word.is(KindNoun | NameQualifier | Numeral | Digit | Symbol))
        && label.iter().any(is_plain)
        && !credits_another_commit(sentence);
    let noun = label.short_of(Add | New | Remove | Rename | Symbol);
    object.called = object.called.or(called(noun).filter(|_| says_no_more));
    let mut found = read(&object, action, if says_no_more { Form::Sentence } else { Form::Loose })?;
    found.iter_mut().for_each(|symbol| symbol.list = Some(lead.words[0].start));
    Some(found)
}

/// Whether a sentence can hold a claim that [`parse`] keeps.
fn may_claim(sentence: &Sentence<'_>) -> bool {
    let is_firm = || sentence.words.places(verbs()).any(|(_, it)| is_plain(&it[0]) && tells_of_commit(*sentence, it));
    let may_rename = sentence.has(Rename | Modify) && sentence.has(To | Arrow);
    match sentence.block {
        Block::Item => true,
        Block::Verbatim => false,
        _ if sentence.is_label() => true,
        block => sentence.has(verbs()) && (block == Block::Subject || sentence.has(Code) || may_rename || is_firm()),
    }
}

pub fn parse(text: &Text<'_>) -> Symbols {
    let mut all = Vec::new();
    for sentence in text.sentences().filter(may_claim) {
        let later_clauses = sentence.words.places(Comma | Semicolon | Dash).map(|(_, mark)| mark.skip(1));
        let clauses = std::iter::once(sentence.statement()).chain(later_clauses.filter(|_| sentence.has(Past)));
        let clauses = clauses.filter(|clause| clause.first().is_some_and(is_own));
        let mut found: Symbols = clauses.filter_map(|clause| after_names(sentence, clause)).flatten().collect();
        let verbs = sentence.words.places(verbs()).filter(|(_, input)| is_own(&input[0]) && !input[0].is(Code));
        found.extend(verbs.filter_map(|(_, input)| after_verb(sentence, input)).flatten());
        // "Add a new `x`" has two verbs for one name. The first counts.
        found.sort_by_key(|symbol| symbol.at.span.0);
        found.dedup_by_key(|symbol| symbol.at.span.0);
        for symbol in found.iter_mut().filter(|it| sentence.stance.trial && it.kind != SymbolKind::Test) {
            symbol.form = Form::Loose;
        }
        // Each name costs the reading of files. Outside a list most loose ones describe something else, so they must be
        // in backticks, or in the subject and spelled as code.
        if sentence.block != Block::Item && !sentence.is_label() {
            let in_backticks = |it: &model::Symbol| text.source[..it.at.range().start].ends_with('`');
            let is_in_title = |it: &model::Symbol| sentence.block == Block::Subject && !it.may_be_word;
            found.retain(|it| it.form > Form::Loose || it.to.is_some() || in_backticks(it) || is_in_title(it));
        }
        // The step of a squash opens with a type and a scope, which look like a call: `docs(book):`.
        found.retain(|it| {
            !Outline::TYPES.contains(&it.name.as_str())
                || !text.source[it.at.range()].ends_with(')') && !text.source[it.at.range().end..].starts_with('(')
        });
        all.append(&mut found);
    }
    all
}
