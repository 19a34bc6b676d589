//! The object of a verb, where that is a name in code: "the unused `retry()` and `wait()` helpers".

use nom::Parser;
use nom::combinator::opt;

use super::name::{Name, Shape, names};
use crate::message::lexicon::Sense::*;
use crate::message::token::Token;
use crate::message::voice::file;
use crate::message::words::{NO_MATCH, Parsed, Words, aside, separator, some};
use crate::model::SymbolKind;

/// The most words that may stand between a verb and a name, or between a name and its kind.
const REACH: usize = 4;
/// The most names in one enumeration.
pub const MOST_NAMES: usize = 30;

/// Names that share a verb and a kind.
pub struct Object<'a> {
    pub names: Vec<Name<'a>>,
    /// What the words beside them call them.
    pub called: Option<SymbolKind>,
    /// Whether a noun after them says so.
    pub has_noun: bool,
    /// Whether they are themselves the object: so in "the `retry` flag", not in "the `retry` upper bound".
    pub is_head: bool,
    /// Whether only qualifiers part them from the verb.
    pub is_next_to_verb: bool,
}

impl Object<'_> {
    /// What one of its names is. `None` if the words are plainly about something else.
    pub fn kind_of(&self, name: &Name<'_>) -> Option<SymbolKind> {
        use SymbolKind as Kind;
        Some(match (self.called, name.kind()) {
            // A path of a host looks like an endpoint.
            (called, Some(Kind::Endpoint)) if called != Some(Kind::Endpoint) && !self.is_head => return None,
            // "The `Clock` tests" are tests of it.
            (Some(Kind::Test), kind) if kind != Some(Kind::Test) && !name.text.starts_with("test") => return None,
            (_, Some(kind @ (Kind::Flag | Kind::Endpoint))) => kind,
            (Some(Kind::Dependency), _) if self.is_head => Kind::Dependency,
            (Some(Kind::Use), _) if self.is_head && name.shape == Shape::Word => Kind::Use,
            _ if !self.is_head || name.shape == Shape::Word => Kind::Word,
            (Some(Kind::Name | Kind::Use), None) | (None, None) => Kind::Word,
            (Some(Kind::Name) | None, Some(kind)) | (Some(kind), _) => kind,
        })
    }

    /// Whether one of its names is plainly what the verb is said of.
    pub fn is_plainly(&self, name: &Name<'_>) -> bool {
        let is_name = match name.shape {
            Shape::Route => self.called == Some(SymbolKind::Endpoint),
            Shape::Word => self.called == Some(SymbolKind::Dependency),
            _ => true,
        };
        self.is_head && self.is_next_to_verb && is_name
    }
}

/// What the last of some words calls a thing.
pub fn called(words: Words<'_>) -> Option<SymbolKind> {
    let kinds = [
        (FunctionKind, SymbolKind::Function),
        (TypeKind, SymbolKind::Type),
        (Test, SymbolKind::Test),
        (FlagKind, SymbolKind::Flag),
        (KeyKind, SymbolKind::Key),
        (EndpointKind, SymbolKind::Endpoint),
        (DependencyKind, SymbolKind::Dependency),
        (UseKind, SymbolKind::Use),
        (KindNoun, SymbolKind::Name),
    ];
    kinds.into_iter().find(|(sense, _)| words.ends(*sense)).map(|(_, kind)| kind)
}

/// Whether a noun phrase ends before these words.
fn ends_phrase(rest: Words<'_>) -> bool {
    rest.at_pause()
        || rest.starts(Preposition | And | Or | Slash | Relative | Conjunction | Filler | Condition | Equals)
}

/// Whether a word between a name and its kind leaves the name the object, as "local" and "MCP" do.
fn qualifies(word: &Token<'_>) -> bool {
    word.is(KindNoun | NameQualifier) || word.text.bytes().all(|byte| byte.is_ascii_uppercase())
}

/// The words at the start that may describe a name or its kind.
pub fn description(words: Words<'_>) -> Words<'_> {
    // "Tests ensuring `x`" and "Fix: add `x`" go on with another verb.
    let is_verb = |at: usize| {
        words[at].is(Add | Remove | Rename) && !words[at].is(KindNoun | Regroup)
            || words[at].is(Gerund) && !words[at].is(KindNoun) && words.head(at).ends(KindNoun)
    };
    let describes =
        |&at: &usize| !ends_phrase(words.skip(at)) && !words[at].is(Code | Symbol | Be | Negation) && !is_verb(at);
    words.head((0..REACH).take_while(describes).count())
}

/// `enumeration = code-name, { [ aside ], separator, code-name }`
pub fn enumeration<'a>(source: &'a str, input: Words<'a>) -> Parsed<'a, Vec<Name<'a>>> {
    let (mut rest, mut found) = names(source)(input)?;
    let qualifiers = || some(REACH, Determiner | NameQualifier);
    while found.len() < MOST_NAMES
        && let Ok((after, (.., more))) = (opt(aside), separator, qualifiers(), names(source)).parse(rest)
        && (more[0].shape == Shape::Word) == (found[0].shape == Shape::Word)
    {
        found.extend(more);
        rest = after;
    }
    Ok((rest, found))
}

/// `object = { word }, [ ":" | "(" ], enumeration, [ { word }, KindNoun ]`
pub fn object<'a>(source: &'a str, input: Words<'a>) -> Parsed<'a, Object<'a>> {
    let input = input.past(Colon | Determiner | Numeral);
    let words = description(input).len();
    let is_spelled_out = words > 0 && input.skip(words).starts(Colon | OpenParen);
    for skipped in 0..=words + usize::from(is_spelled_out) {
        let before = input.head(skipped).short_of(Colon);
        let Ok((rest, names)) = enumeration(source, input.skip(skipped)) else { continue };
        let described = description(rest);
        let nouns = described.head(described.len() - described.since(KindNoun).len());
        let (rest, is_next) = (rest.skip(nouns.len()), nouns.iter().all(qualifies));
        let is_package = nouns.is_empty() && among_dependencies(rest);
        let called = called(nouns).or(is_package.then_some(SymbolKind::Dependency)).or(called(before));
        if names[0].shape > Shape::Word || is_next && is_named_by_kind(&input[skipped], nouns, rest) {
            let (is_head, is_next_to_verb) =
                (is_package || is_next && ends_phrase(rest), before.only(KindNoun | NameQualifier));
            return Ok((rest, Object { names, called, has_noun: !nouns.is_empty(), is_head, is_next_to_verb }));
        }
    }
    Err(NO_MATCH)
}

/// Whether what follows a mere word may make it a name: "the serde dependency", "a Symmetry trait", "the json import",
/// "electron-log for".
fn is_named_by_kind(word: &Token<'_>, nouns: Words<'_>, rest: Words<'_>) -> bool {
    let is_name = match nouns.0 {
        [] => among_dependencies(rest) || word.is(Joined | Dotted) && ends_phrase(rest),
        [noun] if noun.is(KeyKind | UseKind) && !noun.is(Plural) && ends_phrase(rest) => true,
        _ => nouns.ends(DependencyKind) || word.is(Capital | Joined | Dotted),
    };
    is_name && !word.is(KindNoun | NameQualifier | Determiner | Preposition)
}

/// `[ version ], ( To | Origin | As ), { word }, ( DependencyKind | manifest )`
fn among_dependencies(rest: Words<'_>) -> bool {
    (opt(Digit), To | Origin | As).parse(rest).is_ok_and(|(rest, _)| {
        let place = rest.head(REACH).until(Mark);
        place.has(DependencyKind) || place.iter().filter_map(file).any(crate::files::paths::is_manifest)
    })
}
