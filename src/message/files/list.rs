//! Lists of files: under a heading, after a label on one line, or one entry with its description.

use nom::Parser;
use nom::branch::alt;
use nom::combinator::opt;
use nom::multi::separated_list1;

use super::heading::{self, Heading};
use super::{action, claims, ends_object, target};
use crate::message::lexicon::Sense::*;
use crate::message::path::{Named, in_repository, named, names_a_file};
use crate::message::stance::excludes;
use crate::message::text::{Block, Sentence, Text};
use crate::message::words::{NO_MATCH, Parsed, REACH, Words, any_of, aside, but, pause, separator, soon, token};
use crate::model::path::folder_of;
use crate::model::{FileAction, FileClaim, Form};

/// One member of an enumeration.
struct Member<'a> {
    named: Named<'a>,
    to: Option<Named<'a>>,
    /// What stands in parentheses after it.
    remark: Option<Words<'a>>,
    /// Whether it is a plain name, which only its place in the list makes a path.
    plain: bool,
}

/// `member = ( path | name ), [ target ], [ aside ]`
fn member<'a>(text: &Text<'a>, input: Words<'a>, plain_names: bool) -> Parsed<'a, Member<'a>> {
    let name = token(|token| {
        let path =
            (plain_names && !token.is(Nothing | Further | Test | Documentation) && action(token.senses).is_none())
                .then(|| in_repository(token.text))??;
        Some((Named { path, at: token.at() }, true))
    });
    let path = (|input| named(text, input)).map(|named| (named, false));
    let (rest, ((named, plain), to, remark)) =
        (alt((path, name)), opt(|input| target(text, input)), opt(aside)).parse(input)?;
    if plain && !ends_object(rest) { Err(NO_MATCH) } else { Ok((rest, Member { named, to, remark, plain })) }
}

/// `status = "A" | "M" | "D" | "R" | file-verb, FileModeWord`: what git prints before a path.
fn status(input: Words<'_>) -> Parsed<'_, FileAction> {
    let letter = token(|token| match token.text {
        "A" => Some(FileAction::Added),
        "M" => Some(FileAction::Changed),
        "D" => Some(FileAction::Removed),
        "R" | "R100" => Some(FileAction::Renamed),
        _ => None,
    });
    alt((letter, (token(|verb| action(verb.senses)), FileModeWord).map(|(action, _)| action))).parse(input)
}

/// `marker = ( New | participle | Unchanged | Negation, Modify, [ Needed ] ), [ FileNoun | Filler ]`, up to a mark.
fn marker(description: Words<'_>) -> Option<FileAction> {
    let denial = (Negation, Modify, opt(Needed)).map(|_| FileAction::Untouched);
    let word = (New | Past | Unchanged)
        .map_opt(|word| action(word.senses).filter(|_| !word.is(Rename | Undoing | NotInCommit)));
    let (rest, action) = alt((denial, word)).parse(description.past(Mark)).ok()?;
    (rest.at_pause() || rest.starts(FileNoun | Filler)).then_some(action)
}

/// Whether a description begins as an account of an edit does.
fn describes_edit(description: Words<'_>) -> bool {
    let verb = description.past(Mark);
    description.starts(Colon | Dash) && verb.starts(Edit) && !verb.starts(Third | Gerund | Code | Quoted)
}

/// Whether what stands after a path, in parentheses or not, takes the claim back.
///
/// "(if needed)", "(gitignored)", "| - |", "none", "no edits", "still works", "updated automatically"
fn takes_back(words: Words<'_>) -> bool {
    let phrase = words.past(Mark).until(Mark);
    let unedited = (but(Negation, NoLonger), soon(REACH, NoLonger, Edit | Needed | Committing | Inspected));
    words.head(6).has(Supposition)
        || words.has(NotInCommit)
        || words.starts(Bar) && words.has(Dash) && words.only(Mark)
        || phrase.starts_as(any_of!((Nothing, pause), unedited, soon(2, Mark, Yet), Indirectly))
        || phrase.ends(Indirectly)
}

/// Whether an entry says that its file was only read.
fn is_for_reference(entry: Words<'_>) -> bool {
    entry.holds((ReadOnly, opt(Only), pause))
}

/// Whether a label says that the files under it are left out of this change. "Not yet wired in" does not.
fn leaves_alone(label: Sentence<'_>) -> bool {
    excludes(label.words) && label.words.until(OpenParen).has(ChangeNoun | Modify | Alone | Doubt)
}

/// How plainly an entry with this description speaks of the diff.
fn form(sentence: Sentence<'_>, heading: Option<Heading>, entry: Words<'_>, description: Words<'_>) -> Form {
    let untouched = heading.is_some_and(|heading| heading.action == Some(FileAction::Untouched));
    let hedged = !description.at_pause() || takes_back(description) || is_for_reference(sentence.words);
    // A list of what is left alone stands under a label that excludes, and git's output is verbatim.
    let stance = entry[0].stance;
    let stands = untouched || stance.happened() && !stance.trial;
    let excepted = entry.has(Exception | Only | Conjunction | Partly) && (untouched || entry.has(Unchanged));
    if hedged || excepted || !stands || sentence.words.starts(Quoted) {
        return Form::Loose;
    }
    let bare = description.only(Mark);
    let form = match heading.map(|heading| (heading.action, heading.of_files)) {
        Some((Some(_), of_files)) if of_files || bare => Form::Listed,
        Some((None | Some(FileAction::Changed), _)) => Form::Sentence,
        Some(_) if !description.starts(Colon) => Form::Sentence,
        _ if describes_edit(description) && !sentence.label().has(Foreign) => Form::Sentence,
        _ => Form::Loose,
    };
    heading.map_or(form, |heading| form.min(heading.most))
}

/// `list = [ inline ], [ status ], member, { separator, member }, [ description ]`
///
/// Adds the claims of a sentence that is an entry of a list, or a label with its list. False if it is neither.
pub fn parse(sentence: Sentence<'_>, found: &mut Vec<FileClaim>) -> bool {
    let verbatim = sentence.block == Block::Verbatim;
    let is_entry = verbatim || sentence.block == Block::Item && sentence.opens;
    let above = is_entry.then(|| heading::above(sentence)).flatten();
    let (heading, entry) = match heading::inline(sentence) {
        _ if verbatim && !above.is_some_and(|above| above.of_files) => return false,
        Some((heading, entry)) => (Some(heading), entry),
        None if is_entry => (above, sentence.words),
        None => return false,
    };
    let of_files = heading.is_some_and(|heading| heading.of_files);
    let (input, printed) =
        status(entry).ok().filter(|_| above.is_some()).map_or((entry, None), |(rest, it)| (rest, Some(it)));
    let parsed = separated_list1(separator, |input| member(sentence.text, input, of_files)).parse(input);
    // A plain name is a path only beside a real one, or alone.
    let Some((description, members)) =
        parsed.ok().filter(|(rest, all)| !all[0].plain || all.len() == 1 && rest.is_empty())
    else {
        return false;
    };
    // "stacks/db: Plan: 1 to add" describes a run, even where it follows a list of files.
    if description.head(3).has(PlanStage) && description.has(Digit | NoChanges) && !names_a_file(members[0].named.path)
    {
        return false;
    }
    let form = form(sentence, heading, entry, description);
    // Under "Added:", "a.rs: a helper" and "a.rs - the `helper`" add to the file.
    let of_a_part = !description.only(Mark)
        && (description.starts(Colon) || description.iter().any(|it| it.is(Code) && !it.is(Dotted)));
    let headed = heading.and_then(|heading| heading.action).filter(|_| of_files || !of_a_part);
    let stated = printed.or(marker(description)).or(headed);
    // Under "Not changed:", such an entry says nothing of the rest of its file.
    let is_denied = heading.is_some_and(|heading| heading.action == Some(FileAction::Untouched));
    let (stated, form) =
        if is_denied && stated.is_none() { (Some(FileAction::Untouched), Form::Loose) } else { (stated, form) };
    let excluded = heading.is_none() && sentence.labels().any(leaves_alone);
    let mut folder = None;
    for Member { named, to, remark, plain } in members {
        // `a.rs:10-20 (deleted)` speaks of those lines, and under "Added:", "a.rs (3 cases)" adds to the file.
        let marked = remark.and_then(marker).filter(|_| !sentence.text.source[named.at.range()].contains(':'));
        let stated = stated.filter(|&it| it != FileAction::Added || remark.is_none() || of_files || heading.is_none());
        let default = if excluded { FileAction::Untouched } else { FileAction::Changed };
        let action = to.map(|_| FileAction::Renamed).or(marked).or(stated).unwrap_or(default);
        let arrow_in_prose = to.is_some() && stated != Some(FileAction::Renamed) && !of_files;
        let most = match plain {
            _ if arrow_in_prose || marked.is_none() && remark.is_some_and(takes_back) => Form::Loose,
            true => Form::Sentence,
            false => Form::Listed,
        };
        let beside = || folder.map(str::to_owned);
        found.extend(claims(named, action, to, form.min(most)).map(|it| FileClaim {
            among_files: of_files,
            beside: beside(),
            ..it
        }));
        folder = folder.or(Some(folder_of(named.path)).filter(|folder| !folder.is_empty()));
    }
    true
}
