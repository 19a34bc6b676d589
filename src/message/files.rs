//! Paths said to be added, removed, renamed, changed or left alone, in lists and in sentences.

mod heading;
mod list;
mod scene;
mod sentence;

use nom::Parser;
use nom::combinator::opt;
use nom::sequence::preceded;

use super::lexicon::Sense::*;
use super::lexicon::Senses;
use super::path::{Named, braced_rename, expand_braces, named};
use super::text::{Block, Sentence, Text};
use super::words::{Parsed, Words, any_of, both};
use crate::model::{At, FileAction, FileClaim, Form, StatedEdit};

/// What a verb, or a word of a heading, says happens to a file.
fn action(word: Senses) -> Option<FileAction> {
    let actions = [
        (Add | New, FileAction::Added),
        (Senses::from(Remove), FileAction::Removed),
        (Senses::from(Rename), FileAction::Renamed),
        (Senses::from(Modify), FileAction::Changed),
        (Senses::from(Unchanged), FileAction::Untouched),
    ];
    actions.into_iter().find(|(senses, _)| word.has(*senses)).map(|(_, action)| action)
}

/// `target = ( "→" | Toward | In | As ), [ Article ], path`
fn target<'a>(text: &Text<'a>, input: Words<'a>) -> Parsed<'a, Named<'a>> {
    preceded((Arrow | Toward | As, opt(Article)), |input| named(text, input)).parse(input)
}

/// Whether what follows a path leaves that path the whole object of its verb.
fn ends_object(rest: Words<'_>) -> bool {
    rest.at_pause() && !rest.starts(Arrow) || rest.starts(And | Conjunction | Relative | Filler | As)
}

/// Whether a sentence stands in no list, or in one that gives an account of the commit. Under "Features:" or "The
/// script:", "Updates a.txt" is what a program does.
fn is_account(sentence: Sentence<'_>) -> bool {
    sentence.block != Block::Item
        || sentence.label().is_empty()
        || sentence.label().holds(any_of!(ChangeNoun | Diffstat, both(Fix, Third)))
}

/// A claim on each path that `named` stands for.
fn claims(named: Named<'_>, action: FileAction, to: Option<Named<'_>>, form: Form) -> impl Iterator<Item = FileClaim> {
    let at = to.map_or(named.at, |to| At { span: (named.at.span.0, to.at.span.1), ..named.at });
    let (paths, action, to) = match braced_rename(named.path) {
        Some((old, new)) => (vec![old], FileAction::Renamed, Some(new)),
        None => (expand_braces(named.path), action, to.map(|to| to.path.to_owned())),
    };
    paths.into_iter().map(move |path| FileClaim {
        path,
        action,
        to: to.clone(),
        form,
        site: false,
        in_item: false,
        among_files: false,
        beside: None,
        at,
    })
}

pub fn parse(text: &Text<'_>) -> Vec<FileClaim> {
    let mut found = Vec::new();
    // Under a heading that speaks of files, a plain word may be a folder.
    for sentence in text
        .sentences()
        .filter(|it| it.has(Dotted | BareFileName | DocumentName) || it.lead().is_some_and(|lead| lead.has(FileNoun)))
    {
        let first = found.len();
        if !list::parse(sentence, &mut found) && sentence.block != Block::Verbatim {
            sentence::parse(sentence, &mut found);
        }
        let more = scene::parse(sentence, &found[first..]);
        found.extend(more);
        found[first..].iter_mut().for_each(|claim| claim.in_item = sentence.block == Block::Item);
    }
    // The footer of a commit converted from Mercurial calls a copy a rename.
    if let Some(footer) = found.first().and_then(|_| text.source.find("\n--HG--")) {
        found.iter_mut().filter(|claim| claim.at.range().start > footer).for_each(|claim| claim.form = Form::Loose);
    }
    found
}

/// `edit = Edit, word, { word }`, as an item of a list that gives an account of the commit.
fn edit(sentence: Sentence<'_>) -> Option<StatedEdit> {
    let (object, verb) = Edit.parse(sentence.statement()).ok()?;
    let closes_an_issue = verb.is(Closing) && object.len() <= 3 && object.past(IssueNoun).starts(Joined);
    let asserted = verb.stance.is_asserted() && !verb.is(Code) && !sentence.has(TrialLabel | NotInCommit);
    (asserted && !object.at_pause() && !closes_an_issue && is_account(sentence)).then(|| {
        let paths = object.places(Dotted | BareFileName).filter_map(|(_, input)| named(sentence.text, input).ok());
        StatedEdit {
            action: action(verb.senses).unwrap_or(FileAction::Changed),
            paths: paths.map(|(_, named)| named.path.to_owned()).collect(),
            at: sentence.statement().at(),
        }
    })
}

pub fn edits(text: &Text<'_>) -> Vec<StatedEdit> {
    text.with(Edit).filter(|sentence| sentence.block == Block::Item && sentence.opens).filter_map(edit).collect()
}
