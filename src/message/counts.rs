//! Numbers of files and lines, pasted diffstats, and the lengths of files.

use nom::Parser;
use nom::combinator::opt;
use nom::multi::many_m_n;
use nom::sequence::preceded;

use super::lexicon::Sense::*;
use super::lexicon::Senses;
use super::path::{named, names_a_file};
use super::text::{Block, Sentence, Text};
use super::token::{Token, digits};
use super::words::{Parsed, Words, but, separator, token, token_if};
use crate::model::{At, Count, Form, Length, Unit};

#[derive(Clone, Copy)]
struct Amount {
    number: u64,
    /// True for `+7`, and false for `-7`.
    adds: Option<bool>,
    rough: bool,
}

/// `amount = [ "~" | "+" | "-" ], number, [ "k" ], [ "+" ]`
fn amount(word: &str) -> Option<Amount> {
    let unsigned = word.strip_prefix(['+', '-', '−', '~', '≈']).unwrap_or(word);
    let bare = unsigned.trim_end_matches(['+', 'k', 'K']);
    Some(Amount {
        number: digits(bare)? * if unsigned.contains(['k', 'K']) { 1000 } else { 1 },
        adds: word.starts_with(['+', '-', '−']).then(|| word.starts_with('+')),
        rough: word.starts_with(['~', '≈']) || bare.len() < unsigned.len(),
    })
}

/// `unit = FileNoun | LineUnit | DiffUnit | FolderUnit`
fn units() -> Senses {
    FileNoun | LineUnit | DiffUnit | FolderUnit
}

/// An amount with what it counts.
struct Counted<'a> {
    amount: Amount,
    adjectives: Vec<&'a Token<'a>>,
    noun: Senses,
    participle: Option<&'a Token<'a>>,
}

/// `counted = amount, { word }, unit, [ [ Be ], participle ]`
fn counted(input: Words<'_>) -> Parsed<'_, Counted<'_>> {
    let spelled = |token: &Token<'_>| token.number().map(|number| Amount { number, adds: None, rough: false });
    let others = Mark | units() | Numeral | Preposition | Determiner | And | Or | Be | Relative | Further;
    let adjective = token_if(move |token| !token.is(others) && amount(token.text).is_none());
    let noun = units().map(|noun| noun.senses);
    let participle = preceded(opt(Be), token_if(|token| token.is(Past) && token.is(Edit | Affected)));
    let number = token(move |token| amount(token.text).or_else(|| spelled(token)));
    (number, many_m_n(0, 3, adjective), noun, opt(participle))
        .map(|(amount, adjectives, noun, participle)| Counted { amount, adjectives, noun, participle })
        .parse(input)
}

fn plain(unit: Unit, number: u64, form: Form, at: At) -> Count {
    Count { unit, number, about: false, suffix: None, kind: Vec::new(), within: None, form, at }
}

/// Whether a verb adds or removes.
fn adds(verb: &Token<'_>) -> Option<bool> {
    verb.is(Add | New | Remove).then(|| !verb.is(Remove))
}

fn unit(noun: Senses, adds: Option<bool>) -> Unit {
    match adds {
        _ if noun.has(DiffUnit) && noun.has(TakesAway) => Unit::Deletions,
        _ if noun.has(DiffUnit) => Unit::Insertions,
        _ if noun.has(FolderUnit) => Unit::Folders,
        Some(true) if noun.has(FileNoun) => Unit::FilesAdded,
        Some(false) if noun.has(FileNoun) => Unit::FilesRemoved,
        None if noun.has(FileNoun) => Unit::Files,
        Some(true) => Unit::Insertions,
        Some(false) => Unit::Deletions,
        None => Unit::Lines,
    }
}

/// `count = [ Edit ], [ Roughly ], counted, [ ( In | Origin ), folder ]`
fn count<'a>(sentence: Sentence<'a>, before: Words<'a>, input: Words<'a>) -> Option<Count> {
    let (rest, Counted { amount, adjectives, noun, participle }) = counted(input).ok()?;
    let lead_in = before.short_of(Determiner | Roughly);
    let verb = lead_in.last().filter(|verb| verb.is(Edit | Revert));
    let new = adjectives.iter().any(|it| it.is(New)).then_some(true);
    // "Split the guide in three files" counts the pieces.
    if noun.has(FileNoun | FolderUnit) && lead_in.ends(In | Toward) && lead_in.last_clause().has(Regroup) {
        return None;
    }
    let unit = unit(noun, amount.adds.or(participle.and_then(adds)).or(new).or(verb.and_then(adds)));
    let folder = preceded((In | Origin, opt(Article)), |input| named(sentence.text, input)).parse(rest).ok();
    let folder = folder.filter(|(_, folder)| noun.has(FileNoun) && !names_a_file(folder.path));

    let firm = is_of_the_diff(sentence, before, input, folder.map_or(rest, |(after, _)| after), noun.has(FileNoun))
        && (verb.is_some() || participle.is_some())
        && !matches!(unit, Unit::Folders | Unit::Lines);
    let signs_follow = (Comma, token(|token| signed_pair(token, Form::Loose))).parse(rest).is_ok();
    let is_diffstat =
        unit == Unit::Files && adjectives.is_empty() && (signs_follow || participle.is_some_and(|it| it.is(Diffstat)));
    let form = match firm {
        _ if is_diffstat && is_own_diffstat(sentence, before, input) && rest.at_pause() => Form::Listed,
        true => Form::Sentence,
        false => Form::Loose,
    };
    let suffix = adjectives.last().map(|last| last.text.trim_start_matches('*')).filter(|it| it.starts_with('.'));
    let kind = adjectives.iter().filter(|word| !word.is(PathQualifier | Edit) || word.is(GeneratedWord));
    Some(Count {
        about: amount.rough || before.ends_as((Roughly, opt(Plain))),
        suffix: suffix.map(str::to_owned),
        kind: kind.map(|word| word.text.to_lowercase()).collect(),
        within: folder
            .filter(|(after, _)| !after.starts_as((separator, Dotted)))
            .map(|(_, folder)| folder.path.trim_end_matches('/').to_owned()),
        ..plain(unit, amount.number, form, input.before(rest).at())
    })
}

/// Whether the count that begins `input` and ends before `rest` is the object of the statement's verb ("Delete 3
/// files"), or is the whole statement ("3 files added").
fn is_of_the_diff(sentence: Sentence<'_>, before: Words<'_>, input: Words<'_>, rest: Words<'_>, files: bool) -> bool {
    let opening = sentence.statement().before(input);
    let governed = opening.starts(Edit | Revert) && opening.short_of(Determiner | Roughly).len() == 1;
    let alone = (opening.is_empty() || before.ends(Colon) && before.len() <= 3) && !sentence.pasted;
    // "Delete 3 files from the server" is not about the diff, and "removes 90 lines from each run" describes a program.
    // Files that are added "to" something are entries of a list.
    let listed = files && opening.starts(Add) && rest.starts(To) && !rest.starts_as((To, opt(Determiner), Tracking));
    let whole = rest.at_pause() || rest.starts(And | For | With | Relative | Of | To | Across | Diffstat) && !listed;
    let of_a_run = rest.until(Mark).holds(but(Each | Cleared | Environment, Stack | Plural));
    let asserted = input[0].stance.is_asserted() && !input[0].is(Code) && !of_a_run;
    asserted && whole && (governed || alone)
}

/// Whether "N files changed" is a diffstat of this whole commit: not a quotation, and not of a part or of another range.
fn is_own_diffstat(sentence: Sentence<'_>, before: Words<'_>, input: Words<'_>) -> bool {
    let stance = sentence.stance;
    before.only(Mark | Diffstat | In)
        && !input[0].is(Quoted)
        && stance.happened()
        && !(sentence.pasted && is_example(sentence))
}

/// Whether pasted output is that of some other diff.
fn is_example(sentence: Sentence<'_>) -> bool {
    /// Lines of one paste, or sentences after it.
    const REACH: usize = 50;
    let mut paste = sentence.earlier().take(REACH).take_while(|line| line.pasted);
    if let Some(command) = paste.find(|line| line.words.starts(Prompt)) {
        return !command.words.skip(1).until(Bar).iter().all(|word| word.is(Diffstat) || word.text.starts_with("--"));
    }
    // Prose that goes on after it discusses it. A trailer, another count or a tool's signature does not.
    let is_prose = |later: Sentence<'_>| {
        let second = later.words.skip(1);
        later.block == Block::Paragraph
            && !later.pasted
            && !second.is_empty()
            && !second.starts(Colon | Digit | GeneratedWord)
    };
    let label = sentence.label();
    !(label.len() <= 6 && label.has(Diffstat)) && (label.ends(Colon) || sentence.later().take(REACH).any(is_prose))
}

/// `signed = ( "+" | "-" ), number`
fn signed(word: &str, form: Form, at: At) -> Option<Count> {
    let Amount { number, adds, rough } = amount(word)?;
    Some(Count { about: rough, ..plain(if adds? { Unit::Insertions } else { Unit::Deletions }, number, form, at) })
}

/// `signed-pair = signed, "/", signed`
fn signed_pair(token: &Token<'_>, form: Form) -> Option<[Count; 2]> {
    let (first, second) = token.text.split_once('/')?;
    Some([signed(first, form, token.at())?, signed(second, form, token.at())?])
        .filter(|[one, other]| one.unit != other.unit)
}

/// `labelled = FileNoun, participle, ":", number`, and nothing else.
fn labelled(sentence: Sentence<'_>) -> Option<Count> {
    let (rest, (noun, verb, _, number)) = (FileNoun, Add | Remove | Modify, Colon, Digit).parse(sentence.words).ok()?;
    let form = if number.stance.is_asserted() { Form::Sentence } else { Form::Loose };
    rest.only(Mark).then_some(plain(unit(noun.senses, adds(verb)), number.number()?, form, number.at()))
}

/// `length = path, ( "(" | "," | ":" | "—" | With ), [ New, [ FileNoun ], "," ], [ Roughly ], amount, LineUnit`
fn length(sentence: Sentence<'_>, before: Words<'_>, input: Words<'_>) -> Option<Length> {
    let links = OpenParen | Comma | Colon | Dash | Bar | With | New | FileNoun | Roughly;
    let (rest, Counted { amount, adjectives, noun, participle }) = counted(input).ok()?;
    let path = before.short_of(links);
    let (_, file) = named(sentence.text, path.tail(1)).ok().filter(|(_, file)| names_a_file(file.path))?;
    let bare = noun.has(LineUnit) && amount.adds.is_none() && adjectives.is_empty() && participle.is_none();
    // "a.py, b.py (500 lines)" may be their sum, and "(500 lines → 200)" is a change.
    let own = path.len() < before.len()
        && !path.before(path.tail(1)).short_of(Comma | And).ends(Dotted)
        && !rest.starts(Arrow);
    (bare && own && (rest.at_pause() || rest.starts(Of | Preposition))).then(|| Length {
        path: file.path.to_owned(),
        lines: amount.number,
        about: amount.rough || before.ends(Roughly),
        form: if input[0].stance.is_asserted() && rest.at_pause() { Form::Sentence } else { Form::Loose },
        at: input.before(rest).at(),
    })
}

pub fn parse(text: &Text<'_>) -> (Vec<Count>, Vec<Length>) {
    let (mut counts, mut lengths) = (Vec::new(), Vec::new());
    for sentence in text.with(Digit | Numeral) {
        counts.extend(labelled(sentence));
        // The numbers after "N files changed," belong to the same diffstat.
        let mut diffstat = false;
        for (before, input) in sentence.words.places(Digit | Numeral) {
            let (first, rest) = (&input[0], input.skip(1));
            let only_label = |words: Words<'_>| words.only(Mark | Diffstat | LineUnit);
            let alone = first.is(Dotted) && only_label(before) && only_label(rest) && first.stance.is_asserted();
            if let Some(pair) = signed_pair(first, if diffstat || alone { Form::Listed } else { Form::Loose }) {
                counts.extend(pair);
            } else if let Some(length) = length(sentence, before, input).filter(|_| sentence.block != Block::Verbatim) {
                lengths.push(length);
            } else if let Some(mut count) = count(sentence, before, input) {
                if diffstat && matches!(count.unit, Unit::Insertions | Unit::Deletions) {
                    count.form = Form::Listed;
                }
                diffstat |= count.form == Form::Listed;
                counts.extend((sentence.block != Block::Verbatim || count.unit != Unit::Lines).then_some(count));
            } else if diffstat {
                counts.extend(signed(first.text, Form::Listed, first.at()));
            }
        }
    }
    (counts, lengths)
}
