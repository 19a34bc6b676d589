//! A verb with a path as its object or as its place, or a path with what happened to it.

use nom::Parser;
use nom::combinator::{cond, opt};
use nom::multi::separated_list1;

use super::{action, claims, ends_object, is_account, target};
use crate::message::lexicon::Sense::*;
use crate::message::path::{Named, named, names_a_file};
use crate::message::text::{Sentence, Text};
use crate::message::token::Token;
use crate::message::words::{NO_MATCH, Parsed, Words, any_of, aside, but, plain_but, separator, some};
use crate::model::{FileAction, FileClaim, Form};

/// What a sentence says of some paths.
struct Said<'a> {
    /// Each with its new path, if it has one.
    paths: Vec<(Named<'a>, Option<Named<'a>>)>,
    action: FileAction,
    /// Whether the words so far leave no doubt that they are about these files in this commit.
    firm: bool,
    site: bool,
}

/// `objects = { PathQualifier }, { word }, object, { separator, object }`, where
/// `object = { PathQualifier }, path, [ PathNoun ], [ target ], [ aside ]`
fn objects<'a>(text: &Text<'a>, input: Words<'a>, action: FileAction) -> Parsed<'a, Said<'a>> {
    let qualifiers = |input: Words<'a>| {
        let qualifies = |token: &&Token<'_>| token.is(PathQualifier | Colon) || token.number().is_some();
        Ok((input.skip(input.iter().take(4).take_while(qualifies).count()), ()))
    };
    let others = plain_but(2, Preposition | And | Relative | Conjunction | Edit | Unchanged | BareFileName);
    let (input, ((), others, paren)) = (qualifiers, others, opt(OpenParen)).parse(input)?;
    let moved = cond(action == FileAction::Renamed, opt(|input| target(text, input)));
    let object = (qualifiers, |input| named(text, input), opt(PathNoun), moved, opt(PathNoun), opt(aside));
    let (rest, mut paths) =
        separated_list1(separator, object.map(|((), path, _, to, ..)| (path, to.flatten()))).parse(input)?;
    // "Move a and b to c/" moves both.
    let folder = paths.last().and_then(|(_, to)| *to).filter(|to| !names_a_file(to.path));
    paths.iter_mut().for_each(|(_, to)| *to = to.or(folder));
    Ok((rest, Said { paths, action, firm: others.is_empty() && paren.is_none(), site: false }))
}

/// Whether what follows the paths leaves the claim about the files themselves, not about their names in some text.
fn stands(action: FileAction, rest: Words<'_>) -> bool {
    let of_git = |link| (link, opt(Article), Tracking);
    ends_object(rest)
        || match action {
            FileAction::Changed | FileAction::Renamed => rest.starts_as(but(To | With | For | After, Through)),
            FileAction::Added => rest.starts_as(any_of!(but(With, Through), For | Covering, of_git(To))),
            FileAction::Removed => rest.starts_as(of_git(Origin)),
            FileAction::Untouched => rest.starts(On | In | Or | Yet),
        }
}

/// Whether the verb that begins `input` opens the sentence, or continues one that another such verb opens.
fn leads(sentence: Sentence<'_>, input: Words<'_>) -> bool {
    let before = sentence.statement().before(input);
    let tense = |verb: &Token<'_>| (verb.is(Third), verb.is(Past));
    let of_purpose = |(_, rest): (Words<'_>, Words<'_>)| !rest.skip(1).starts(Dotted | Digit);
    sentence.opens_with(input)
        || before.first().is_some_and(|first| first.is(Edit) && tense(first) == tense(&input[0]))
            && before.ends(And | Comma | Semicolon)
            && !before.has(Relative | OpenParen | Colon | Dash)
            && !before.places(To).any(of_purpose)
}

/// Whether the verb that begins `input` is the author's plain statement about the diff.
fn is_stated(sentence: Sentence<'_>, input: Words<'_>) -> bool {
    let verb = &input[0];
    let may_be_behaviour = verb.is(Third) || verb.is(Add) && !verb.is(Past | Committing | Undoing);
    verb.stance.is_asserted()
        && !verb.is(Gerund)
        && leads(sentence, input)
        && (!may_be_behaviour || is_account(sentence))
}

/// `active = file-verb, objects | file-verb, ( To | In ), objects | Rename, { word }, Origin, { word }, path, target`
fn active<'a>(sentence: Sentence<'a>, input: Words<'a>) -> Parsed<'a, Said<'a>> {
    let (text, (object, verb)) = (sentence.text, (Edit | New | Unchanged).parse(input)?);
    let action = action(verb.senses).filter(|_| !verb.stance.negated && !verb.is(Quoted)).ok_or(NO_MATCH)?;
    // "Added to README.md" changes that file.
    if object.starts(To | In) {
        return objects(text, object.skip(1), FileAction::Changed)
            .map(|(rest, said)| (rest, Said { firm: false, ..said }));
    }
    if let Ok((rest, said)) = objects(text, object, action) {
        let firm = said.firm && stands(action, rest) && is_stated(sentence, input);
        return Ok((rest, Said { firm, ..said }));
    }
    let words = || plain_but(4, Origin);
    (Rename, words(), Origin, words(), |input| named(text, input), opt(aside), |input| target(text, input))
        .map(|(_, _, _, _, from, _, to)| Said { paths: vec![(from, Some(to))], action, firm: false, site: false })
        .parse(input)
}

/// `untouched = Negation, Modify, [ Needed ], [ To | In ], objects | Leave, objects, Alone`
///
/// The negation must stand right before the verb: "No functional changes to a.rs" does change it.
fn untouched<'a>(sentence: Sentence<'a>, input: Words<'a>) -> Parsed<'a, Said<'a>> {
    let paths = |input| objects(sentence.text, input, FileAction::Untouched);
    let denied = (Negation, opt(Filler), Modify, opt(Needed), opt(To | In), paths).map(|(.., said)| said);
    let (rest, said) = denied.or((Leave, paths, Alone).map(|(_, said, _)| said)).parse(input)?;
    let before = sentence.statement().before(input);
    if !(before.only(Do | It) || leads(sentence, input)) || input[0].is(Quoted | NoLonger) {
        return Err(NO_MATCH);
    }
    let is_own = input[0].stance.is_asserted() && (!input[0].is(Third) || is_account(sentence));
    Ok((rest, Said { firm: said.firm && is_own && stands(FileAction::Untouched, rest), ..said }))
}

/// `site = Edit, { word }, In, objects | Add, { word }, Toward, objects | Remove, { word }, Origin, objects | Fix, objects`
///
/// A typo is fixed, and a test added, where it stands; a crash in one file may be fixed in another.
fn site<'a>(sentence: Sentence<'a>, input: Words<'a>) -> Parsed<'a, Said<'a>> {
    /// Tokens that may say what is edited.
    const LONGEST: usize = 6;
    let (object, verb) = Edit.parse(input)?;
    let what = object.head(LONGEST).until(Preposition | Mark | Relative | Conjunction | Be | Dotted | BareFileName);
    let link = object.skip(what.len());
    let links = link.starts(In)
        || verb.is(Add) && link.starts(Toward) && !what.has(Pointer)
        || verb.is(Remove) && link.starts(Origin);
    let stated = is_stated(sentence, input);
    let place = match links {
        _ if verb.stance.negated || verb.is(Quoted) || !stated && !verb.is(Fix) => return Err(NO_MATCH),
        true if !what.is_empty() || verb.is(Fix) => link.skip(1),
        false if stated && verb.is(Fix) && what.only(PathQualifier) && !link.starts(Colon) => object,
        _ => return Err(NO_MATCH),
    };
    let (rest, said) = objects(sentence.text, place, FileAction::Changed)?;
    // In "Fix the crash reported in a.md" and "Fix it and note that in a.md", the place is another verb's.
    let own_place = !what.ends(Past) && !what.places(And).any(|(_, rest)| rest.len() > 2 || rest.has(Verb));
    let site =
        own_place && said.firm && stated && ends_object(rest) && said.paths.iter().all(|(it, _)| names_a_file(it.path));
    let in_place = verb.is(Add) && what.ends(Test) && link.starts(In) || verb.is(Fix) && what.has(Typo);
    Ok((rest, Said { firm: site && in_place, site, ..said }))
}

/// `passive = objects, { Be | Negation | Filler }, participle, [ target ]`
fn passive<'a>(sentence: Sentence<'a>, input: Words<'a>) -> Parsed<'a, Said<'a>> {
    let paths = |input| objects(sentence.text, input, FileAction::Changed);
    let links = some(3, CloseParen | Be | Filler | Leave | Negation);
    let (rest, (mut said, links, verb, to)) =
        (paths, links, Past, opt(|input| target(sentence.text, input))).parse(input)?;
    said.action = match (action(verb.senses).ok_or(NO_MATCH)?, links.has(Negation)) {
        (FileAction::Changed, true) => FileAction::Untouched,
        (_, true) => return Err(NO_MATCH),
        (action, false) => action,
    };
    said.paths.iter_mut().for_each(|path| path.1 = to.filter(|_| said.action == FileAction::Renamed));
    // "a.tf was removed" may be history, and "a.tf removed the flag" is no passive.
    let now = said.action == FileAction::Untouched
        || links.is_empty()
        || said.action == FileAction::Removed && links.has(Perfect);
    let opens = sentence.statement().before(input).only(PathQualifier | Digit | Colon);
    said.firm &= opens && now && !links.has(Was | CloseParen) && rest.at_pause() && input[0].stance.is_asserted();
    Ok((rest, said))
}

pub fn parse(sentence: Sentence<'_>, found: &mut Vec<FileClaim>) {
    let mut left = sentence.words.len();
    for (_, input) in sentence.words.places(Edit | New | Unchanged | Leave | Negation | Dotted) {
        let parsed = match &input[0] {
            _ if input.len() > left => continue,
            first if first.is(Dotted) && !sentence.has(Past) => continue,
            first if first.is(Dotted) => passive(sentence, input),
            first if first.is(Code) => continue,
            first if first.is(Leave | Negation) => untouched(sentence, input),
            _ => active(sentence, input).or_else(|_| site(sentence, input)),
        };
        let Ok((rest, Said { paths, action, firm, site })) = parsed else { continue };
        // "a.py is unchanged, apart from its imports".
        let firm = firm && !(action == FileAction::Untouched && rest.has(Exception | Only | Conjunction | Partly));
        for (named, to) in paths {
            let form =
                if firm && (action != FileAction::Renamed || to.is_some()) { Form::Sentence } else { Form::Loose };
            found.extend(claims(named, action, to, form).map(|claim| FileClaim { site, ..claim }));
        }
        left = rest.len();
    }
}
